"""Tells the formats apart by their content, whatever a file is called."""

import re
from collections.abc import Sequence

from graphot.formats import suite
from graphot.formats.data_table import read_data_table, read_inputs
from graphot.formats.listing import Listing
from graphot.formats.praat_data import read_distributions, read_pair_distribution
from graphot.formats.praat_grammars import read_otgrammar, read_otmulti
from graphot.formats.praat_text import Values, is_praat
from graphot.formats.table import heading, read_table
from graphot.formats.tableau_layout import TableauLayout, find_layout
from graphot.formats.tableau_table import read_tableaus
from graphot.formats.workbook import is_workbook
from graphot.model.data import Datum
from graphot.model.errors import DataError, Place
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.spec import Spec

# After a tab or a comma, `level` could be a form in a table.
_STATEMENT = re.compile(r"^ *(?:(?:level|extends|tableau) +[^\s,;]|level\t+\w+\t+\W_\W|extends\t+\S+$)", re.MULTILINE)
_PRAAT_DATA = {"PairDistribution": read_pair_distribution, "Distributions": read_distributions}
_ONLY_DATA = "This file holds data, not a grammar: it has no constraints. Give it as data, with a grammar."
_NO_TABLEAUS = " In a table of tableaus, constraints have names, and most inputs have several candidates."


class OnlyDataError(DataError):
    """A file of data was given where a grammar is wanted."""


def is_list(files: Files, name: str) -> bool:
    """Whether a file is plain text without any of the statements that a rule file must have."""
    text = _text(files, name)
    return text is not None and not is_praat(text) and not _STATEMENT.search(text)


def read_grammar(files: Files, name: str) -> Spec | None:
    """Another program's grammar, or None if the file is none, and so may be a rule file."""
    text = _text(files, name)
    if text is not None and suite.is_distribution(text) and not _STATEMENT.search(text):
        raise OnlyDataError(_ONLY_DATA, Place(name))
    if text is not None and is_praat(text):
        return _praat_grammar(text, name).spec()
    if text is not None and _STATEMENT.search(text):
        return None
    if text is not None and suite.is_grammar(text):
        suite.check_counts(text, name)
        return suite.read_grammar(text, name).spec()
    table = read_table(files, name)
    if layout := find_layout(table):
        return read_tableaus(table, layout).spec()
    if text is None or 2 * sum(len(row.cells) > 1 and all(row.cells[:2]) for row in table.rows) > len(table.rows):
        raise OnlyDataError(_ONLY_DATA + _NO_TABLEAUS, Place(name))
    return None


def read_data(files: Files, name: str, levels: Sequence[Level]) -> tuple[Datum, ...]:
    """The data for a grammar with these levels. Forms are as typed; rows with a count of zero are no data."""
    data = tuple(datum for datum in _data(files, name, levels) if datum.count)
    if not data:
        raise DataError("The file has no data with a count above zero.", Place(name))
    return data


def read_rows(files: Files, name: str, levels: Sequence[Level], further: Sequence[str] = ()) -> list[Datum]:
    """The same with the rows that have no count. A list that is headed as inputs gives forms on the first level."""
    text = _text(files, name)
    if text is None or not (is_praat(text) or suite.is_distribution(text)):
        table = read_table(files, name)
        if inputs := read_inputs(table, levels, further):
            return inputs
    if not (rows := _data(files, name, levels)):
        raise DataError("The file has no rows.", Place(name))
    return rows


def _text(files: Files, name: str) -> str | None:
    """None for a workbook."""
    content = files.content(name)
    if content.startswith(b"ooBinaryFile"):
        raise DataError("This is one of Praat's binary files. In Praat, choose 'Save as text file'.", Place(name))
    return None if is_workbook(content) else files.text(name)


def _praat_grammar(text: str, name: str) -> Listing:
    source = Values(text, name)
    kind, version = source.object_class()
    if kind in _PRAAT_DATA:
        raise OnlyDataError(_ONLY_DATA, Place(name))
    if kind not in ("OTGrammar", "OTMulti"):
        raise source.error(f"Praat's {kind} is not a grammar; its OTGrammar and OTMulti are.")
    try:
        return (read_otgrammar if kind == "OTGrammar" else read_otmulti)(source, version)
    except DataError:
        suite.check_counts(text, name)
        # The Suite's grammars claim to be of Praat's first version, which has no decision strategy.
        if kind != "OTGrammar" or version or not suite.is_grammar(text) or re.search(r"(?m)^[^!\"\n]*<\w+>", text):
            raise
    return suite.read_grammar(text, name)


def _data(files: Files, name: str, levels: Sequence[Level]) -> list[Datum]:
    text = _text(files, name)
    if text is not None and suite.is_distribution(text):
        return suite.read_distribution(text, name, levels)
    if text is not None and is_praat(text):
        source = Values(text, name)
        kind, _ = source.object_class()
        if kind not in _PRAAT_DATA:
            raise source.error(f"Praat's {kind} holds no data; its PairDistribution and Distributions do.")
        return _PRAAT_DATA[kind](source, levels)
    table = read_table(files, name)
    layout = find_layout(table)
    if layout and not layout.reads_as_data and not _names_levels(layout, levels):
        return read_tableaus(table, layout).data(levels)
    return read_data_table(table, levels)


def _names_levels(layout: TableauLayout, levels: Sequence[Level]) -> bool:
    """A table of paths or of measured tokens can have as many numbers as a tableau, but not these headings."""
    heads = [heading(cell) for cell in layout.header.cells]
    if any(level.continuum and head.startswith(heading(level.continuum.name)) for level in levels for head in heads):
        return bool(layout.header.cell(1))
    named = sum(heading(level.name) in heads for level in levels)
    return layout.hidden is None and named > (2 if layout.named else 1)
