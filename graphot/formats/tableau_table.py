"""Reads tableaus from a table, in any of the layouts of `tableau_layout`."""

from collections.abc import Iterator

import numpy as np

from graphot.formats.brackets import split_candidates
from graphot.formats.cells import grid
from graphot.formats.columns import find_count
from graphot.formats.listing import Listing, checked_marks, rounded_marks, unique
from graphot.formats.table import Row, Table, heading, is_number
from graphot.formats.tableau_layout import BLANKS, FLAGS, STARS, TableauLayout
from graphot.model.data import Datum
from graphot.model.errors import Place

_FLAGGED = dict.fromkeys(("x", "w", "y", "yes", "true", "opt", "☞", "->", "→", "✓", "*", "+"), 1.0)
_FLAGGED |= dict.fromkeys(("l", "n", "no", "false", "-"), 0.0)

ROWS_AT_ONCE = 1_000


def read_tableaus(table: Table, layout: TableauLayout) -> Listing:
    constraints = _constraints(table, layout)
    listing = Listing(table.name, names=list(constraints.values()))
    listing.short_names = [layout.short.cell(column) for column in constraints]
    candidates: list[Row] = []
    frequencies: list[tuple[int, int, float, Row]] = []
    outputs: list[str] = []
    overt, width = "", len(layout.header.cells)
    for owner, row in _owned(table, layout, listing.inputs):
        table.check_width(row, width)
        overt = table.text(row, layout.output) or (
            overt if layout.hidden is not None and not row.cell(layout.input) else ""
        )
        form = overt if layout.hidden is None else table.text(row, layout.hidden)
        if not (form and overt) and (form or any(map(row.cell, constraints))):
            raise table.error("This row lacks its candidate. An empty form is written ∅.", row)
        if row.cell(layout.frequency) not in BLANKS and (count := _frequency(table, layout, row)):
            if not overt:
                raise table.error("This row has a frequency but no candidate.", row)
            count *= table.count(row, layout.weight) if layout.weight is not None else 1
            frequencies.append((owner, len(outputs), count, row))
        if form:
            candidates.append(row)
            listing.owners.append(owner)
            listing.paths.append((form, overt))
            outputs.append(overt)
    if layout.hidden is None:
        listing.paths = split_candidates(outputs)
    if table.files.reading.pool and not layout.per_overt_form:
        _number_repeats(listing)
    marks = listing.marks = rounded_marks(_all_marks(table, candidates, constraints), Place(table.name), table.files)
    if marks.min(initial=0) < 0 == marks.max(initial=0) and not table.files.reading.rewards:
        table.note(
            "All marks are negative, so they are read as penalties. `rewards` takes them as written.", layout.header
        )
        listing.marks = -marks
    if empty := set(range(len(listing.inputs))) - set(listing.owners):
        form = listing.inputs[min(empty)]
        raise table.error("This input has no candidates.", next(r for r in layout.body if r.cell(layout.input) == form))
    listing.attested = list(_attested(table, layout, listing, frequencies))
    return listing


def _frequency(table: Table, layout: TableauLayout, row: Row) -> float:
    """Under a heading such as `winner`, a sign or a word may stand for the number."""
    cell = row.cell(layout.frequency).lower()
    if cell in _FLAGGED and heading(layout.header.cell(layout.frequency)) in ("", *FLAGS):
        return _FLAGGED[cell]
    return table.count(row, layout.frequency)


def _all_marks(table: Table, rows: list[Row], constraints: dict[int, str]) -> np.ndarray:
    """Each different cell is read once. Marks are kept in the smallest kind of number that holds them."""
    columns, known = list(constraints), dict.fromkeys(BLANKS, 0.0)
    marks = np.zeros((len(rows), len(columns)), np.int8)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = rows[start : start + ROWS_AT_ONCE]
        numbers, texts = grid([row.cells for row in block], columns)
        values = np.zeros(len(texts))
        for number in np.flatnonzero(np.bincount(numbers.ravel())).tolist():
            if texts[number] not in known:
                row, column = np.argwhere(numbers == number)[0]
                known[texts[number]] = _marks(table, block[row], columns[column], constraints[columns[column]])
            values[number] = known[texts[number]]
        kind = float if (values % 1).any() else np.int32 if np.abs(values).max(initial=0) > 127 else np.int8
        marks = marks.astype(np.promote_types(marks.dtype, kind), copy=False)
        marks[start : start + len(block)] = values.astype(kind)[numbers]
    return marks


def _marks(table: Table, row: Row, column: int, constraint: str) -> float:
    """A number, or stars as a printed tableau has them."""
    cell = row.cell(column)
    if not is_number(cell) and STARS.fullmatch(cell) and cell != "!":
        value: float = int(cell.strip("! ")) if cell[0].isdecimal() else cell.count("*") + cell.count("∗")
    else:
        value = table.number(row, column, f"number of violations of {constraint}")
    return checked_marks(value, table.place(row))


def _number_repeats(listing: Listing) -> None:
    """In a pooled tableau each row stays a candidate with a frequency of its own, as it does in maxent.ot."""
    rows: dict[int, list[int]] = {}
    for row, owner in enumerate(listing.owners):
        rows.setdefault(owner, []).append(row)
    for own in rows.values():
        for row, form in zip(own, unique(listing.paths[row][-1] for row in own), strict=True):
            listing.paths[row] = (*listing.paths[row][:-1], form)


def _constraints(table: Table, layout: TableauLayout) -> dict[int, str]:
    header = layout.header
    if layout.body and (rest := [row for row in table.rows if row.line > layout.body[-1].line][1:]):
        table.note("Skipped: all that follows the end of the tableaus.", rest[0])
    if layout.lacks_frequencies:
        message = "If these are tableaus, head one column 'frequency'. If they are data, give a grammar too."
        table.files.refuse(table.error(message, header))
    if not layout.named and find_count(header) in (0, 1):
        raise table.error(
            "The frequencies are not in the third column, so head the others 'input' and 'output'.", header
        )
    for column, name in layout.constraints.items():
        if not name and any(row.cell(column) for row in layout.body):
            raise table.error(f"Column {column + 1} has violations, but no constraint's name.", header)
    return {column: table.text(header, column) or name for column, name in layout.constraints.items() if name}


def _owned(table: Table, layout: TableauLayout, inputs: list[str]) -> Iterator[tuple[int, Row]]:
    """Each row with its tableau's number, adding the tableaus' inputs to `inputs`.

    Where inputs are left blank, a filled one starts a tableau. Where every row has its input, a row joins the input's
    last tableau, unless it starts to list that one's candidates again. If they are to be pooled, an input has one.
    """
    filled = all(row.cell(layout.input) for row in layout.body)
    latest: dict[str, int] = {}
    seen: set[tuple[int, str]] = set()
    owner, above, pool, repeats = -1, "", table.files.reading.pool, list[Row]()
    for row in layout.body:
        form, output = table.text(row, layout.input), row.cell(layout.output)
        if form and form != above:
            owner = latest.get(form, -1) if filled or pool else -1
            if owner < 0 or ((owner, output) in seen and not (layout.per_overt_form or pool)):
                repeats += [row] if form in latest else []
                owner = latest[form] = len(inputs)
                inputs.append(form)
        if owner < 0:
            raise table.error("The first candidate has no input.", row)
        above = form
        seen.add((owner, output))
        yield owner, row
    if repeats:
        form, more = repeats[0].cell(layout.input), f" So do {len(repeats) - 1:,} more." if repeats[1:] else ""
        table.note(f"'{form}' begins a second tableau here, named '{form} (2)'.{more} `pool` joins them.", repeats[0])


def _attested(
    table: Table, layout: TableauLayout, listing: Listing, frequencies: list[tuple[int, int, float, Row]]
) -> Iterator[tuple[int, Datum]]:
    """`frequencies` has a tableau, the first candidate at or after the row, the count and the row."""
    counted: dict[tuple[int, tuple[str, ...]], float] = {}
    for owner, candidate, count, row in frequencies:
        path = listing.paths[candidate] if candidate < len(listing.paths) else ()
        if layout.hidden is not None and (not path or row.cell(layout.output) not in ("", path[-1])):
            raise table.error("This overt form has a probability, but no parse.", row)
        forms = {2: path[-1]} if layout.hidden is not None else dict(enumerate(path, 1))
        key = owner, tuple(forms.values())
        if layout.per_overt_form and key in counted:
            if counted[key] != count:
                raise table.error(f"An earlier parse of {path[-1]} has another probability; they must agree.", row)
            continue
        counted[key] = count
        yield owner, Datum(forms, count, place=table.place(row))
