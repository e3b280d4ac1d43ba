"""Data files, and the grammar files of other programs. docs/formats.md describes them."""

from graphot.formats.lexicon import read_lexicon
from graphot.formats.reading import OnlyDataError, is_list, read_data, read_grammar, read_rows
from graphot.formats.table import safe_cell
from graphot.formats.values import read_priors, read_values
from graphot.formats.writing import DATA_FORMATS, GRAMMAR_FORMATS, format_of, write_data, write_grammar

__all__ = [
    "DATA_FORMATS",
    "GRAMMAR_FORMATS",
    "OnlyDataError",
    "format_of",
    "is_list",
    "read_data",
    "read_grammar",
    "read_lexicon",
    "read_priors",
    "read_rows",
    "read_values",
    "safe_cell",
    "write_data",
    "write_grammar",
]
