"""Rows of cells, from delimited text or a workbook, as people save them."""

import csv
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from graphot.formats.cells import FORMULA, Codes
from graphot.formats.workbook import Date, is_workbook, sheet_rows
from graphot.model.errors import DataError, Place
from graphot.model.files import Files

TITLE_ROWS = 20
"""How far down a header is looked for."""

_SIGNS = str.maketrans("−－．，", "--.,")
_QUOTED = re.compile(r'"[^"\n]*"')
# The comma of `DET{the}, N{car}*` parts two words, not two cells.
_WORD_COMMA = re.compile(r"(\}\*?),(?= [^\s{},]+\{)")
_PLAIN = re.compile(r"[-+]?(\d++[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


Records = Iterator[tuple[int, list[str]]]
"""Rows as they were typed, each with its line."""


class Row(NamedTuple):
    """Stripped cells, without the blank ones at the end."""

    line: int
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """The rows of a file that are not blank."""

    name: str
    rows: list[Row]
    delimiter: str = "\t"
    files: Files = field(default_factory=Files)

    def place(self, row: Row) -> Place:
        return Place(self.name, row.line, 0, self.delimiter.join(row.cells))

    def error(self, message: str, row: Row) -> DataError:
        return DataError(message, self.place(row))

    def note(self, message: str, row: Row) -> None:
        self.files.note(message, self.place(row))

    def below(self, header: Row, columns: Collection[int]) -> list[Row]:
        """The rows under a header, less its repeats. Those above it are a title, unless they fill these columns."""
        title = [row for row in self.rows if row.line < header.line and row.cells != header.cells]
        for row in (row for row in title if all(map(row.cell, columns))):
            if len(row.cells) < min(len(header.cells), 2) and " " in row.cells[0]:
                continue
            if row.cells[0].endswith(":") or (len(row.cells) == 1 and (" " in row.cells[0] or len(title) == 1)):
                self.note(f"Skipped as a title, since the header is on line {header.line}.", row)
            else:
                message = (
                    f"This looks like a row of the table, but its header is on line {header.line}. Put that first."
                )
                self.files.refuse(self.error(message, row))
        return [row for row in self.rows if row.line > header.line and row.cells != header.cells]

    def text(self, row: Row, column: int | None) -> str:
        """A cell that holds a form or a name."""
        if isinstance(cell := row.cell(column), Date):
            advice = "Format its column as text, and type it again."
            self.files.refuse(
                self.error(f"The spreadsheet has turned a cell into the date or time {cell}. {advice}", row)
            )
        return cell

    def check_width(self, row: Row, width: int) -> None:
        if len(row.cells) > width:
            hint = f" Put a cell with '{self.delimiter}' in it in double quotes." if self.delimiter in ",;" else ""
            raise self.error(f"This row has {len(row.cells)} cells, but the table has {width} columns.{hint}", row)

    def number(self, row: Row, column: int, what: str) -> float:
        """A cell's value, with either decimal mark, thousands separators or a per cent sign."""
        cell = row.cell(column)
        if not is_number(cell):
            raise self.error(f"The {what} must be a number, not '{cell}'.", row)
        text = _digits(cell)
        grouped = _GROUPED.fullmatch(text)
        if grouped and not (_EITHER_WAY.fullmatch(text) and self._is_decimal(text, grouped[1], row)):
            text = text.replace(grouped[1], "")
        value = float(text.replace(",", ".")) / (100 if cell.endswith("%") else 1)
        if not math.isfinite(value):
            raise self.error(f"The {what} {cell} is too large.", row)
        return value

    def count(self, row: Row, column: int) -> float:
        value = self.number(row, column, "count")
        if (
            value % 1
            and not self._decimal_marks
            and _EITHER_WAY.fullmatch(cell := row.cell(column))
            and cell[-1] == "0"
        ):
            raise self.error(f"'{cell}' is ambiguous: write {cell.replace('.', '')} or {value:g}.", row)
        if value < 0:
            raise self.error(f"A count cannot be negative, but this one is {row.cell(column)}.", row)
        return value

    def _is_decimal(self, text: str, mark: str, row: Row) -> bool:
        """Whether 1,234 is a little over one. The table's other numbers may tell."""
        marks = self._decimal_marks or (set() if self.delimiter == ";" or mark == "," else {"."})
        if len(marks) != 1:
            whole, fraction = text.replace(mark, ""), text.replace(mark, ".")
            raise self.error(f"'{text}' is ambiguous: write {whole} or {fraction}0.", row)
        return mark in marks

    @cached_property
    def _decimal_marks(self) -> set[str]:
        cells = {cell for row in self.rows for cell in row.cells}
        clear = [cell for cell in cells if _PLAIN.fullmatch(cell) and not _EITHER_WAY.fullmatch(cell)]
        return {mark for mark in ".," for cell in clear if mark in cell}


def _digits(cell: str) -> str:
    return cell.removesuffix("%").strip().translate(_SIGNS)


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(text := _digits(cell)) or _GROUPED.fullmatch(text))


def spell_number(value: float) -> str:
    """The shortest spelling that reads back exactly, and that cannot be taken for thousands."""
    text = repr(float(value)).removesuffix(".0")
    return text + "0" if _EITHER_WAY.fullmatch(text) else text


def heading(cell: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.casefold())


def safe_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `read_table` takes the apostrophe off again."""
    return "'" + text if FORMULA.match(text.lstrip(" ")) and not _PLAIN.fullmatch(text) else text


def read_table(files: Files, name: str) -> Table:
    if kind := _companion(table := read_any_table(files, name)):
        files.refuse(DataError(f"This is OTSoft's {kind}", Place(name)))
    return table


def read_any_table(files: Files, name: str) -> Table:
    if is_workbook(files.content(name)):
        return Table(name, _rows(sheet_rows(files, name)), files=files)
    return _split_table(files, name)


def _companion(table: Table) -> str:
    """What a file is, if it is one that OTSoft keeps beside its tableaus."""
    first, *rest = table.rows or [Row(0, [])]
    if {"trials", "plastmark", "plastfaith"} <= {heading(cell) for cell in first.cells}:
        return "learning schedule. Give it as the `schedule` of a run."
    if len(rest) > 1 and first.cells == ["", *(row.cells[0] for row in rest)]:
        return "table of a priori rankings. Give it as `apriori`, with a grammar."
    return ""


def _split_table(files: Files, name: str) -> Table:
    text = files.text(name)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text)
    if delimiter == " ":
        text, delimiter = re.sub(r"(?<=\S) {2,}", "\t", text), "\t"
    if delimiter == "," and "}" in text:
        text = _WORD_COMMA.sub("\\1\0", text)
    quotes = '"' in text
    try:
        rows = _rows(_split(text, name, delimiter, quotes))
    except DataError:
        # Between tabs a lone quote is a letter, such as X-SAMPA's stress mark.
        if delimiter != "\t":
            raise
        rows, quotes = _rows(_split(text, name, delimiter, False)), False
    if quotes and (merged := _merged_rows(text.split("\n"), partial(_split, text, name, delimiter, True), delimiter)):
        message = f'The quote (") here is closed only on line {merged[1]}, which would make one row of them all.'
        advice = "If quotes are part of a form, double them and put the cell in quotes."
        files.refuse(DataError(f"{message} {advice}", Place(name, merged[0], 0, text.split("\n")[merged[0] - 1])))
    return Table(name, rows, delimiter, files)


def _merged_rows(lines: list[str], records: Callable[[], Records], delimiter: str) -> tuple[int, int] | None:
    """The first and last line of a record whose lines are each a whole row. A cell of several lines is not so."""
    for line, cells in records():
        if breaks := "".join(cells).strip().count("\n"):
            widths = {own.count(delimiter) for own in lines[line - 1 : line + breaks] if own.strip()}
            usual = max(len(other) for _, other in records()) - 1
            if widths == {usual} or (len(widths) == 1 and min(widths) >= max(len(cells) - 1, 1)):
                return line, line + breaks
    return None


def _delimiter(text: str) -> str:
    """Forms hold commas more often than semicolons, and never tabs. A space stands for two or more."""
    lines = [_QUOTED.sub("x", line).strip() for line in text.lstrip().split("\n", 400)[:400]]
    lines = [_WORD_COMMA.sub(r"\1", line) for line in lines if line]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t;,"}
    if not any(counts.values()):
        return " " if all("  " in line for line in lines) else "\t"
    return next(delimiter for delimiter, count in counts.items() if 2 * count >= max(counts.values()))


def _split(text: str, name: str, delimiter: str, quotes: bool) -> Records:
    if quotes:
        padding = " \xa0" if delimiter == "\t" else " \xa0\t"
        text = re.sub(f'"[{padding}]+(?=[{re.escape(delimiter)}\n]|$)', '"', text)
    reader = csv.reader(
        (line[0] for line in re.finditer(".*\n|.+", text)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"A quote is not closed, or a cell is too long ({error}).", Place(name, line)) from None


def _rows(records: Records) -> list[Row]:
    codes = Codes()
    rows = [Row(line, cells) for line, typed in records if (cells := codes.cells(typed))]
    # A table need not start in column A.
    margin = min((next(index for index, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows


def delimited(rows: Iterable[Sequence[str]], delimiter: str) -> list[str]:
    """Lines of text. Between commas, a semicolon or tab is quoted too, so that the delimiter cannot be mistaken."""
    special = re.compile('["\t]' if delimiter == "\t" else '["\t,;]')
    return [delimiter.join(quoted(cell) if special.search(cell) else cell for cell in row) for row in rows]


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
