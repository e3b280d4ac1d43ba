"""Which row of a table of tableaus is its header, and which column holds what.

OTSoft, maxent.ot's CSV, HGR and the hidden-structure CSV all have columns for input, output and frequency, and then one
for each constraint. A constraint can have any name, so position decides wherever it can, and a heading only otherwise.
"""

import re
from collections import Counter
from dataclasses import dataclass

from graphot.formats.columns import INPUTS, NOTES, OUTPUTS, find_count, find_word
from graphot.formats.table import TITLE_ROWS, Row, Table, heading, is_number

BLANKS = ("", "NA")  # R writes NA for an empty cell.
FLAGS = ("winner", "optimal", "opt", "optimum")
STARS = re.compile(r"[*∗!\s]+|\d+\s*!")

_REMARKS = ("note", "notes", "comment", "comments", "remarks", "gloss")
# Past the third column, only these cannot be a constraint's name.
_PLAINLY_COUNTS = re.compile(r"freq|count|token|observed|probabilit")
_MOST_USUAL_MARKS = 5
_END = "[end of tableaux]"


@dataclass(frozen=True)
class TableauLayout:
    """Column numbers, with the header and the rows below it. `short` is OTSoft's second row, of abbreviations.

    If the columns are not `named`, they count by position.
    """

    header: Row
    short: Row
    body: list[Row]
    constraints: dict[int, str]
    input: int
    output: int
    frequency: int
    hidden: int | None
    weight: int | None
    named: bool

    @property
    def per_overt_form(self) -> bool:
        """Whether a frequency is an overt form's, repeated on each of its parses, as in HGR."""
        return self.hidden is not None or heading(self.header.cell(self.frequency)) == "probability"

    @property
    def lacks_frequencies(self) -> bool:
        """Whether the header names input and output, and the column after them may as well be a constraint's."""
        front = Row(0, self.header.cells[:3])
        return not self.named and None not in (find_word(front, INPUTS), find_word(front, OUTPUTS))

    @property
    def reads_as_data(self) -> bool:
        """Whether a plain data table would mean the same, with the marks as its further columns."""
        complete = all(row.cell(self.input) and row.cell(self.frequency) for row in self.body)
        same = [find_word(self.header, INPUTS), find_word(self.header, OUTPUTS)] == [self.input, self.output]
        # Among data, a column that is headed as the counts goes before one that only looks like them.
        count, others = find_count(self.header), list(self.constraints)
        if count is None or count == self.frequency:
            headed = count is not None
        elif _heads_counts(self.header.cell(self.frequency)):
            headed = heading(self.header.cell(count)) in ("count", "frequency", "freq", "tokens")
        else:
            headed = others == [count] or _holds_counts(self.header, self.body, [count])
        plain = same and headed and not self.per_overt_form and self.weight is None
        return self.lacks_frequencies or (complete and self.named and plain)


def find_layout(table: Table) -> TableauLayout | None:
    """None if the table is not a tableau."""
    header = _header(table.rows[:TITLE_ROWS])
    if header is None:
        return None
    otsoft = not any(header.cells[:2])
    if not otsoft and any(map(is_number, header.cells[:3])):
        return None
    rows = [row for row in table.rows if row.line > header.line and row.cells != header.cells]
    # OT-Help's settings follow this line.
    end = next((at for at, row in enumerate(rows) if row.cells[0].lower() == _END), len(rows))
    layout = _layout(header, rows[:end])
    return layout if otsoft or _has_rivals(layout) else None


def _is_mark(cell: str) -> bool:
    return is_number(cell) or bool(STARS.fullmatch(cell))


def _header(top: list[Row]) -> Row | None:
    wide = [row for row in top if len(row.cells) > 3 and not all(map(_is_mark, filter(None, row.cells[3:])))]
    wide = wide or [row for row in top[:1] if not any(row.cells[:3])]  # OTSoft's names may be numbers.
    if len(wide) > 1 and _is_above_header(wide, top):
        wide = wide[1:]
    header = max(wide, key=lambda row: (not any(map(is_number, row.cells)), len(row.cells)), default=None)
    if header is None or any(is_number(cell) for row in top[: top.index(header)] for cell in row.cells[2:]):
        return None
    return header


def _is_above_header(wide: list[Row], top: list[Row]) -> bool:
    """Whether the first of the wide rows is something else, such as a list of morphemes, with the header under it."""
    first, second = wide[:2]
    if not any(first.cells[:2]) or find_word(first, INPUTS) is not None:
        return False
    if find_word(second, INPUTS) is not None and find_word(second, OUTPUTS) is not None:
        return True
    numbered = len({re.sub(r"\d+", "", cell) for cell in first.cells}) == 1
    overhanging = all(len(row.cells) < len(first.cells) for row in top if row.line > first.line)
    has_short_names = any(not any(row.cells[:3]) for row in wide[2:3])
    return not any(second.cells[:3]) and (numbered or overhanging or has_short_names)


def _layout(header: Row, body: list[Row]) -> TableauLayout:
    numeric = {column for column in range(len(header.cells)) if _holds_marks(body, column)}
    found = _roles(header, body, numeric)
    roles, others = found or [0, 1, 2], [*(found or ()), *numeric]
    hidden = find_word(header, ("hidden", "hr"), others) if found else None
    weight = find_word(header, ("tabprob",)) if found else None
    short = Row(0, [])
    if body and hidden is None:
        marks = [cell for column, cell in enumerate(body[0].cells) if cell not in BLANKS and column not in roles]
        words = not (body[0].cell(roles[1]) and all(map(_is_mark, marks))) and not any(map(is_number, body[0].cells))
        if (words and not any(map(_is_mark, marks))) or not any(body[0].cells[:3]):
            short, body = body[0], body[1:]
    # R and pandas put row numbers first, under no heading.
    notes = [
        n for n, cell in enumerate(header.cells) if (heading(cell) in _REMARKS and n not in numeric) or not (cell or n)
    ]
    columns = [column for column in range(len(header.cells)) if column not in (*roles, hidden, weight, *notes)]
    constraints = {column: header.cell(column) or short.cell(column) for column in columns}
    return TableauLayout(header, short, body, constraints, roles[0], roles[1], roles[2], hidden, weight, bool(found))


def _holds_marks(body: list[Row], column: int) -> bool:
    cells = [
        cell
        for at, row in enumerate(body[:200])
        if (cell := row.cell(column)) not in BLANKS and (at or any(row.cells[:3]))
    ]
    return bool(cells) and all(map(_is_mark, cells))


def _roles(header: Row, body: list[Row], numeric: set[int]) -> list[int] | None:
    """The columns of input, output and frequency, if the header names them."""
    if not any(header.cells[:2]):
        return None
    marks = [column for column in numeric if column > 2]
    source, output = find_word(header, INPUTS, marks), find_word(header, OUTPUTS, marks)
    if source is None or output is None:
        return None
    taken = [source, output, find_word(header, ("hidden", "hr"), list(numeric)), find_word(header, ("tabprob",))]
    texts = [column for column, cell in enumerate(header.cells) if heading(cell) in _REMARKS and column not in numeric]
    # The frequencies are in the first column that is left, which is mostly the third.
    free = [n for n, cell in enumerate(header.cells) if n not in (*taken, *texts) and (cell or n)]
    if not free:
        return None
    first = free[0]
    if _heads_counts(header.cells[first]):
        return [source, output, first]
    holds_counts = _holds_counts(header, body, free) and heading(header.cells[first]) not in NOTES
    others = [
        n for n in range(len(header.cells)) if n not in free or not _PLAINLY_COUNTS.search(header.cells[n].lower())
    ]
    if (later := find_count(header, others)) is not None and (not holds_counts or _holds_counts(header, body, [later])):
        return [source, output, later]
    return [source, output, first] if holds_counts else None


def _heads_counts(cell: str) -> bool:
    return find_count(Row(0, [cell])) == 0 or heading(cell) in ("", *FLAGS)


def _holds_counts(header: Row, body: list[Row], columns: list[int]) -> bool:
    """Whether the first of these columns has numbers that the marks of a constraint would hardly be."""

    def sizes(column: int) -> list[float]:
        cells = (row.cell(column).replace(",", ".") for row in body)
        return [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]

    own, most = sizes(columns[0]), max((size for column in columns[1:] for size in sizes(column)), default=0)
    unusual = any(size % 1 or size > max(most, _MOST_USUAL_MARKS) for size in own)
    return unusual and not header.cells[columns[0]].startswith("*")


def _has_rivals(layout: TableauLayout) -> bool:
    """Data with a further column of numbers look like a tableau, but seldom give most inputs several outputs."""
    sample = layout.body[:200]
    marks = [cell for row in sample for column in layout.constraints if (cell := row.cell(column)) not in BLANKS]
    inputs = Counter(row.cell(layout.input) for row in layout.body)
    # Most inputs are left blank, or most have a second row.
    rivalled = 3 * inputs[""] >= len(layout.body) or 3 * len(inputs) <= 2 * len(layout.body)
    return rivalled and 2 * sum(map(_is_mark, marks)) > len(marks)
