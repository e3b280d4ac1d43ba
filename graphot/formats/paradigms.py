"""The words that a grammar is discovered from: a paradigm table, a list of meanings and forms, or forms alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import mean
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from graphot.formats.columns import OUTPUTS, REMARKS, find_count, find_word, headed
from graphot.formats.table import TITLE_ROWS, Row, Table, heading, is_number, read_table
from graphot.model.errors import DataError, Place, suggestion
from graphot.model.files import Files

MEANINGS = ("meaning", "input", "morpheme", "gloss")
FORMS = (*OUTPUTS, "word", "transcription", "ipa")
LABELS = ("stem", "root", "lexeme", "lemma", "meaning", "gloss", "translation", "english", "label", "item", "id")
ALIKE = 55
"""The similarity, in per cent, from which two cells look like forms of one word."""

_EMPTY = re.compile(r"[-–—_?*.…\s]*|n/a|#?N/A|NA|NaN")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|/([^/]*)/")
_GLOSSED = re.compile(r"[^-=]+([-=][^-=]+)+")
_VARIANTS = re.compile(r"\s*[~∼,;]\s*|\s+/\s+|(?<=[^\s/])/(?=[^\s/])")

Meaning = tuple[str, ...]


class Word(NamedTuple):
    """`cell` says in words where the form stands. A form alone has no morphemes."""

    meaning: Meaning
    form: str
    tokens: float
    place: Place
    cell: str

    def error(self, message: str) -> DataError:
        return DataError(f"{self.cell}: {message}", self.place.pointing_at(self.form))


@dataclass
class Words:
    """`gaps` are the meanings whose cells are empty. In a `table`, each meaning is a stem and a column."""

    attested: list[Word] = field(default_factory=list)
    gaps: list[Meaning] = field(default_factory=list)
    table: bool = False


def read_words(files: Files, name: str, by: str | None = None) -> dict[str, Words]:
    """The words for each value of the column `by`. Without one, all are under the empty name."""
    table = read_table(files, name)
    if not table.rows:
        raise DataError("There are no words in this file.", Place(name))
    header = next((row for row in table.rows[:TITLE_ROWS] if len(row.cells) > 1), table.rows[0])
    part = None if by is None else find_word(header, [heading(by)])
    if by is not None and part is None:
        raise table.error(f"There is no column '{by}'.{suggestion(by, header.cells)}", header)
    reader = _list_of(table, header, part) or _Paradigms.of(table, header, part)
    language = find_word(header, ["language"])
    if by is None and language is not None and len({row.cell(language) for row in reader.rows}) > 1:
        raise table.error("The words are of several languages. Name that column with `by`.", header)
    found: dict[str, Words] = {}
    for row in reader.rows:
        if by is not None and not row.cell(part):
            raise table.error(f"This row has no {by}.", row)
        words = found.setdefault(row.cell(part), Words(table=isinstance(reader, _Paradigms)))
        for meaning, column, tokens, cell in reader.cells(row):
            forms = variants(table.text(row, column))
            words.attested += [Word(meaning, form, tokens, table.place(row), cell) for form in forms if tokens]
            words.gaps += [meaning] if meaning and not forms else []
    if empty := [own for own, words in (found or {"": Words()}).items() if not words.attested]:
        raise DataError(f"There are no forms{f' for {empty[0]}' if empty[0] else ''} in this file.", Place(name))
    return found


def variants(cell: str) -> list[str]:
    """The forms of a cell, without their brackets."""
    forms = (_unbracketed(form) for form in _VARIANTS.split(_unbracketed(cell)) if not _EMPTY.fullmatch(cell))
    return list(dict.fromkeys(form for form in forms if not _EMPTY.fullmatch(form)))


def _unbracketed(text: str) -> str:
    return (match[1] or match[2] or "").strip() if (match := _BRACKETED.fullmatch(text)) else text


def _name(text: str) -> str:
    """A morpheme's name, as a level of names spells it."""
    return re.sub(r" ?([+/]) ?", r"\1", " ".join(text.split()))


@dataclass(frozen=True)
class _List:
    table: Table
    rows: list[Row]
    meaning: int | None
    form: int
    count: int | None
    width: int
    cuts: str = "+"

    def cells(self, row: Row) -> Iterator[tuple[Meaning, int, float, str]]:
        self.table.check_width(row, self.width)
        text = _name(self.table.text(row, self.meaning))
        meaning = tuple(re.split(f"[{self.cuts}]", text)) if self.meaning is not None else ()
        if not all(meaning):
            raise self.table.error("A meaning is the names of its morphemes, with + between them.", row)
        tokens = self.table.count(row, self.count) if self.count is not None and row.cell(self.count) else 1.0
        yield meaning, self.form, tokens, f"The form of {text}" if meaning else "This form"


def _list_of(table: Table, header: Row, part: int | None) -> _List | None:
    """None for a paradigm table."""
    form, meaning, rows = find_word(header, FORMS), find_word(header, MEANINGS), table.rows
    width = max(len(row.cells) for row in rows)
    if form is None:
        counted = width > 1 and all(is_number(row.cell(width - 1)) for row in rows if len(row.cells) == width)
        if width == 1 and all(re.fullmatch(r".+ \d+", row.cell(0)) for row in rows[1:] or rows):
            raise table.error("Put a tab or a comma between a word and its count.", rows[-1])
        if width - counted == 1:
            return _List(table, rows, None, 0, 1 if counted else None, width)
        if width - counted == 2 and any("+" in row.cell(0) for row in rows):
            listed = "+" in header.cell(0) or ratio(header.cell(1), rows[1].cell(1)) >= ALIKE
            if not listed:
                raise table.error("Head the two columns of a list 'meaning' and 'form'.", header)
            return _List(table, rows, 0, 1, 2 if counted else None, width)
        return None
    count = find_count(header, [form, meaning])
    rows = table.below(header, [own for own in (form, meaning) if own is not None])
    others = [at for at in range(len(header.cells)) if at not in (form, meaning, count, part)]
    is_cut = any("+" in row.cell(meaning) for row in rows)
    if not is_cut and 4 * sum(bool(_GLOSSED.fullmatch(row.cell(meaning))) for row in rows) > len(rows):
        return _List(table, rows, meaning, form, count, len(header.cells), "-=")
    if not is_cut and any(_resemblance(rows, at, [form]) >= ALIKE for at in others):
        return None
    if not is_cut and meaning is not None and heading(header.cells[meaning]).startswith("gloss"):
        table.note("No gloss has + between morphemes, so these are taken as forms alone.", header)
        meaning = None
    return _List(table, rows, meaning, form, count, len(header.cells))


def _resemblance(rows: Sequence[Row], column: int, others: Sequence[int]) -> float:
    """How like the nearest other cell of its row a column's cell is, on average."""
    scores = (max(ratio(row.cell(column), row.cell(at)) for at in others) for row in rows[:200] if row.cell(column))
    return mean([*scores] or [0]) if others else 0


@dataclass(frozen=True)
class _Paradigms:
    """`stems` has each row's name by its line, and `columns` the name of each column of forms."""

    table: Table
    rows: list[Row]
    stems: dict[int, str]
    columns: dict[int, str]

    @classmethod
    def of(cls, table: Table, header: Row, part: int | None) -> _Paradigms:
        rows = table.below(header, [0, 1])
        if rows and all(len(row.cells) == len(header.cells) + 1 for row in rows) and find_word(header, LABELS) is None:
            header = Row(header.line, ["", *header.cells])  # As R writes the names of its rows.
        label = find_word(header, LABELS, [part])
        notes = headed(header, (*REMARKS, *LABELS))
        columns = [at for at in range(len(header.cells)) if at not in (*notes, part)]
        if label is None:
            label = columns[0]
            if header.cell(label):
                _refuse_forms_as_headings(table, header, columns[1:])
            if header.cell(label) and _resemblance(rows, label, columns[1:]) >= ALIKE:
                table.note("No column names the stems, so each is named after its first form.", header)
            else:
                columns = columns[1:]
        for row in rows:
            table.check_width(row, len(header.cells))
        columns = [at for at in columns if header.cell(at) or any(row.cell(at) for row in rows)]
        for at in [at for at in columns if _is_category(rows, at, [own for own in columns if own != at])]:
            table.note(f"The column '{header.cell(at)}' does not look like forms, and is passed over.", header)
            columns.remove(at)
        names = _headings(table, header, columns)
        return cls(table, rows, _stems(table, rows, label, names, part), names)

    def cells(self, row: Row) -> Iterator[tuple[Meaning, int, float, str]]:
        stem = self.stems[row.line]
        return (((stem, name), at, 1.0, f"The cell of {stem} under {name}") for at, name in self.columns.items())


def _is_category(rows: Sequence[Row], column: int, others: Sequence[int]) -> bool:
    """Such as a part of speech: its few values are repeated, and are unlike the forms beside them."""
    values = [form for row in rows for form in variants(row.cell(column))]
    is_repeated = 0 < 2 * len({*values}) <= len(values)
    return bool(others) and is_repeated and _resemblance(rows, column, others) < ALIKE / 2


def _refuse_forms_as_headings(table: Table, header: Row, columns: Sequence[int]) -> None:
    cells, letters = (
        [header.cell(at) for at in columns],
        {*"".join(row.cell(at) for row in table.rows[1:] for at in columns)},
    )
    alike = len(cells) > 1 and mean(ratio(*pair) for pair in combinations(cells, 2)) >= ALIKE
    if alike and all(len({*cell} - letters) < 3 and not re.search(r"[\d\s.A-Z]", cell) for cell in cells):
        message = "These look like forms. A table begins with a row of headings: 'stem', and one for each inflection."
        raise table.error(message, header)


def _headings(table: Table, header: Row, columns: Sequence[int]) -> dict[int, str]:
    names = {at: _name(table.text(header, at)) for at in columns}
    for at, name in names.items():
        if not name:
            raise table.error(f"Column {at + 1} has no heading. One row of headings names all the columns.", header)
        if [*names.values()].count(name) > 1:
            raise table.error(f"Two columns are headed '{name}'.", header)
    if not names:
        raise table.error("No column holds forms. A table has a row for each stem and a column for each form.", header)
    return names


def _stems(table: Table, rows: list[Row], label: int, columns: dict[int, str], part: int | None) -> dict[int, str]:
    stems, lines = {}, dict[tuple[str, str], Row]()
    for row in rows:
        own = table.text(row, label)
        if label in columns:
            own = next((form for at in columns for form in variants(row.cell(at))), "")
        if not (stem := _name(own)):
            raise table.error(f"This row has no name in column {label + 1}.", row)
        if stem in columns.values():
            raise table.error(f"'{stem}' names both a row and a column.", row)
        first = lines.setdefault((row.cell(part), stem), row)
        if first.cells != row.cells:
            if label not in columns:
                advice = "Name two stems differently, or put variants in one cell with ~ between them."
                raise table.error(f"Line {first.line} is named '{stem}' too. {advice}", row)
            stem = f"{stem}-{row.line}"
        stems[row.line] = stem
    return stems
