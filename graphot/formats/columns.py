"""Which column of a data table holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphot.formats.table import TITLE_ROWS, Row, Table, heading, is_number
from graphot.model.levels import Level

# Where a header has two words of one list, the earlier one counts and the other column is kept as a note.
UNDERLYING = ("underlying", "underlyingform", "underlyingrepresentation", "ur", "uf")
SURFACE = ("surface", "surfaceform", "surfacerepresentation", "sf")
INPUTS = ("input", "inputform", "meaning", "ssf", *UNDERLYING, "string1")
OUTPUTS = ("output", "outputform", "overt", "overtform", "form", "sr", *SURFACE, "pf", "candidate", "winner", "string2")
COUNTS = (
    "count",
    "frequency",
    "frequencies",
    "freq",
    "weight",
    "tokens",
    "probability",
    "prob",
    "obsprob",
    "obs",
    "n",
    "p",
)
NOTES = ("id", "item", "speaker", "subject", "participant", "language", "note", "comment", "gloss", "source")
REMARKS = (*NOTES, "remark", "example", "description")

_COUNT = re.compile(
    r"(?<![a-z])(freq|(count|token|occurrence|proportion)s?(?![a-z])|observed|probabilit|percent|n.?obs$)"
)
_MEASURE = re.compile(r"(.+?)(?:in)?(hz|hertz|bark)")
_UNITS = {"hz": "Hz", "hertz": "Hz", "bark": "Bark"}


@dataclass
class Columns:
    """Column numbers. `forms` and `units` are keyed by level; a level with a unit is given as a measurement."""

    width: int
    forms: dict[int, int] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)
    count: int | None = None
    carrier: int | None = None
    header: Row | None = None

    @property
    def used(self) -> set[int]:
        return {column for column in (*self.forms.values(), self.count, self.carrier) if column is not None}

    def name(self, column: int) -> str:
        return (self.header and self.header.cell(column)) or f"column {column + 1}"


def headed(header: Row, words: Sequence[str]) -> list[int]:
    """The columns that one of these words heads, in the singular or the plural."""
    names = {word + plural for word in words for plural in ("", "s", "es")}
    return [at for at, cell in enumerate(header.cells) if heading(cell) in names]


def _headings(row: Row) -> list[str]:
    """What is starred is a constraint's name, whatever its letters spell."""
    return ["" if cell.startswith("*") else heading(cell) for cell in row.cells]


def find_word(row: Row, words: Sequence[str], taken: Sequence[int | None] = ()) -> int | None:
    """The column headed by the first of these words that is there, in the singular or the plural."""
    heads = _headings(row)
    found = (column for word in words for column, head in enumerate(heads) if word in (head, head.removesuffix("s")))
    return next((column for column in found if column not in taken), None)


def find_count(row: Row, taken: Sequence[int | None] = ()) -> int | None:
    """Also finds a longer heading, such as `Token frequency (corpus)`."""
    loose = [heading(cell) for cell in row.cells if _COUNT.search(cell.lower())]
    return find_word(row, [*COUNTS, *loose], taken)


def find_columns(table: Table, levels: Sequence[Level]) -> Columns:
    """By the header, which may have a title above it. Without one: input, output, count."""
    for index, row in enumerate(table.rows[:TITLE_ROWS]):
        if row.cell(1) and is_number(row.cell(2)):
            break
        title = len(row.cells) == 1 and any(len(below.cells) > 1 for below in table.rows[index + 1 : TITLE_ROWS + 1])
        if title or any(map(is_number, row.cells)):
            continue
        columns = _named(row, levels)
        first = all(len(above.cells) == 1 for above in table.rows[:index]) and (not index or len(row.cells) > 1)
        # A single heading could as well be a form, above all a short one or one beside a transcription.
        first = first and all(map(str.isascii, row.cells))
        if len(columns.used) > 1 or any(_is_heading(row.cells[column], levels, first) for column in columns.used):
            return _completed(columns, row, table, levels)
    width = max(len(row.cells) for row in table.rows)
    if width == 1:
        return Columns(width, {len(levels) - 1: 0})
    return Columns(width, {0: 0, len(levels) - 1: 1}, count=2)


def _is_heading(cell: str, levels: Sequence[Level], first: bool) -> bool:
    names = [level.name for level in levels] + [level.continuum.name for level in levels if level.continuum]
    return cell in names or (first and (len(cell) > 3 or cell in ("UR", "SR", "UF", "SF", "PF")))


def _named(row: Row, levels: Sequence[Level]) -> Columns:
    columns = Columns(len(row.cells), header=row)
    heads = _headings(row)

    def claim(level: int, words: Sequence[str]) -> None:
        if level not in columns.forms and (column := find_word(row, words, list(columns.used))) is not None:
            columns.forms[level] = column

    for number, level in enumerate(levels):
        for column, head in enumerate(heads):
            measure = _MEASURE.fullmatch(head)
            quantity, unit = (measure[1], _UNITS[measure[2]]) if measure else (head, "")
            if level.continuum and quantity == heading(level.continuum.name) and not columns.units.get(number):
                columns.forms[number], columns.units[number] = column, unit
        if level.name in row.cells:
            columns.forms.setdefault(number, row.cells.index(level.name))
    for number, level in enumerate(levels):
        name = heading(level.name)
        claim(
            number, [name or level.name, *(word for group in (UNDERLYING, SURFACE) if name in group for word in group)]
        )
    claim(0, INPUTS)
    claim(len(levels) - 1, OUTPUTS)
    columns.count = find_count(row, list(columns.used))
    if columns.units:
        columns.carrier = find_word(row, ["carrier"])
    return columns


def _completed(columns: Columns, header: Row, table: Table, levels: Sequence[Level]) -> Columns:
    heads = _headings(header)
    for column in columns.used:
        if heads.count(heads[column]) > sum(heads[other] == heads[column] for other in columns.used):
            raise table.error(f"Two columns are headed '{header.cells[column]}'.", header)
    unknown = [column for column, head in enumerate(heads) if head and column not in columns.used and head not in NOTES]
    last, names = len(levels) - 1, ", ".join(level.name for level in levels)
    if not columns.forms and len(unknown) == 2:
        columns.forms = {0: unknown[0], last: unknown[1]}
    if last and not any(columns.forms):
        raise table.error(f"No column holds the outputs. Head one 'output', or name a level: {names}.", header)
    if len(columns.forms) == 1 and unknown and unknown[0] < min(columns.forms.values()):
        raise table.error(
            f"Is '{header.cells[unknown[0]]}' the input? If so, head it 'input', or name a level: {names}. "
            "If the overt forms are all there is, put it after them.",
            header,
        )
    return columns
