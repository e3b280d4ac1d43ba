"""Plain data tables: input, output and count, or the forms of any levels."""

import re
from collections.abc import Sequence

from graphot.formats.brackets import level_of
from graphot.formats.columns import INPUTS, NOTES, Columns, find_columns, find_word
from graphot.formats.table import TITLE_ROWS, Row, Table, delimited, heading, is_number, safe_cell, spell_number
from graphot.model.data import Datum
from graphot.model.errors import DataError
from graphot.model.levels import Level


def read_inputs(table: Table, levels: Sequence[Level], further: Sequence[str]) -> list[Datum]:
    """Empty, unless the table has a column of inputs, and besides that only notes and `further` ones."""
    widest = max((len(row.cells) for row in table.rows), default=0)
    for header in (row for row in table.rows[:TITLE_ROWS] if len(row.cells) == widest):
        column = find_word(header, [*INPUTS, heading(levels[0].name)])
        others = [cell for at, cell in enumerate(header.cells) if at != column and cell not in further]
        if column is not None and all(heading(cell).startswith((*NOTES, "remark")) for cell in others):
            extra = {cell: at for at, cell in enumerate(header.cells) if cell in further}
            return [
                Datum(
                    {0: table.text(row, column)},
                    0,
                    {cell: row.cell(at) for cell, at in extra.items()},
                    table.place(row),
                )
                for row in table.below(header, [column])
            ]
    return []


def read_data_table(table: Table, levels: Sequence[Level]) -> list[Datum]:
    if not table.rows:
        return []
    columns = find_columns(table, levels)
    header, used = columns.header, columns.used
    rows = table.below(header, columns.forms.values()) if header else table.rows
    columns.forms = _by_brackets(rows, columns, levels)
    _refuse_ambiguity(table, rows, columns, levels)
    names: dict[str, int] = {}
    for column in range(columns.width):
        if column not in used:
            name = columns.name(column)
            names[f"{name} (column {column + 1})" if name in names else name] = column
    if header and columns.count is None:
        _note_numbers(table, header, rows, names)
    data = []
    for row in rows:
        table.check_width(row, columns.width)
        extra = {name: row.cell(column) for name, column in names.items()}
        data.append(Datum(_forms(table, row, columns, levels), _count(table, row, columns), extra, table.place(row)))
    return data


def _by_brackets(rows: list[Row], columns: Columns, levels: Sequence[Level]) -> dict[int, int]:
    """Without a header, a column whose forms all have the brackets of one level is of that level."""
    if columns.header:
        return columns.forms
    found = {}
    for level, column in columns.forms.items():
        named = {level_of(row.cell(column), levels) for row in rows}
        only = named.pop() if len(named) == 1 else None
        found[level if only is None else only] = column
    return found if len(found) == len(columns.forms) and any(found) else columns.forms


def _refuse_ambiguity(table: Table, rows: list[Row], columns: Columns, levels: Sequence[Level]) -> None:
    if {row.cell(columns.count) for row in rows} == {"", "1"}:
        blank = next(row for row in rows if not row.cell(columns.count))
        raise table.error("Other rows have the count 1 and this has none. Write 1, or 0 for a loser.", blank)
    if columns.width == 1 and not columns.header and not levels[-1].continuum:
        counted = all(re.fullmatch(r"\S+ .+ [\d.]+", row.cells[0]) for row in rows)
        if counted or {word.lower() for word in rows[0].cells[0].split()} >= {"input", "output"}:
            raise table.error("Part the columns with tabs, commas or semicolons: a form may have spaces.", rows[0])


def _note_numbers(table: Table, header: Row, rows: list[Row], unused: dict[str, int]) -> None:
    """A column of numbers may be meant as the counts, unless it only says yes or no."""
    for name, column in unused.items():
        cells = {row.cell(column) for row in rows}
        if heading(name) not in NOTES and all(map(is_number, cells)) and not cells <= {"0", "1"}:
            table.note(f"Each row counts once. If '{name}' holds the counts, head it 'count'.", header)
            return


def _count(table: Table, row: Row, columns: Columns) -> float:
    cell = row.cell(columns.count)
    if columns.count is None or not cell:
        return 1.0
    if not columns.header and not is_number(cell):
        advice = "Other columns need a header, such as: input, output, count."
        raise table.error(f"The third column holds counts, and '{cell}' is not a number. {advice}", row)
    return table.count(row, columns.count)


def _forms(table: Table, row: Row, columns: Columns, levels: Sequence[Level]) -> dict[int, str]:
    forms = {}
    for level, column in sorted(columns.forms.items()):
        form = table.text(row, column)
        if form and level in columns.units:
            if is_number(form):
                form = spell_number(table.number(row, column, "measurement")) + columns.units[level]
            elif not form[0].isdigit() and columns.name(column) != levels[level].name:
                raise table.error(f"The measurement must be a number, not '{form}'.", row)
            if columns.carrier is not None and not row.cell(columns.carrier):
                raise table.error("The carrier is missing.", row)
            form = f"{row.cell(columns.carrier)} {form}".strip()
        if form:
            forms[level] = form
        elif level in (min(columns.forms), max(columns.forms)):
            raise table.error(f"The form of {levels[level].name} is missing. An empty form is written ∅.", row)
    return forms


def write_data_table(data: Sequence[Datum], levels: Sequence[Level], delimiter: str) -> list[str]:
    numbers = sorted({number for datum in data for number in datum.forms}) or sorted({0, len(levels) - 1})
    extras = list(dict.fromkeys(name for datum in data for name in datum.extra))
    # Any grammar understands these two words, whatever its levels are called.
    words = {0: "input", len(levels) - 1: "output"}
    named = {level.name.lower() for level in levels}
    heads = [words[n] if n in words and words[n] not in named else levels[n].name for n in numbers]
    rows = [[*heads, "count", *extras]]
    for datum in data:
        forms = [datum.forms.get(number, "") for number in numbers]
        if not forms[0] or not forms[-1]:
            first, last = levels[numbers[0]].name, levels[numbers[-1]].name
            raise DataError(f"Every row of this table needs a form of {first} and one of {last}.", datum.place)
        rows.append([*forms, spell_number(datum.count), *(datum.extra.get(name, "") for name in extras)])
    return delimited(([safe_cell(cell) for cell in row] for row in rows), delimiter)
