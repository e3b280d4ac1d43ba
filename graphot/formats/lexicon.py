"""Lexicons: a table of morphemes and their morphs."""

import re
from collections.abc import Collection, Mapping

from graphot.formats.columns import find_word
from graphot.formats.table import TITLE_ROWS, Row, read_table
from graphot.model.data import Lexicon
from graphot.model.errors import DataError, Place
from graphot.model.files import Files
from graphot.model.words import Word

MORPHEMES = ("morpheme", "key", "meaning", "lexeme", "gloss", "input")
MORPHS = ("morph", "allomorph", "value", "form", "underlying", "underlyingform", "ur", "uf", "output")

_FEATURE = re.compile(r"(\w+)\[([^\s\[\]]+)\]")
_VAN_LEUSSEN = re.compile(r'(?:[“"]([^“”"]+)[”"]|(?=\w+\[))((?:\.?\w+\[[^\s\[\]]+\])*)_(\w+)')


def read_lexicon(files: Files, name: str, fixed: Mapping[str, Collection[str]] | None = None) -> Lexicon:
    """Each morpheme's morphs, in the file's order. The empty morph stays `∅`.

    Van Leussen's `“an”.g[M].num[PL]_N` becomes `N{an.g=M num=PL}`. His notation does not say which attributes are
    fixed, so `fixed` gives them for each part of speech. By default they are those that all its stems have.
    """
    table = read_table(files, name)
    rows, key, value, width = table.rows, 0, 1, 2
    for row in rows[:TITLE_ROWS]:
        words = Row(row.line, row.cells[0].split()) if len(row.cells) == 1 else row
        morpheme, morph = find_word(words, MORPHEMES), find_word(words, MORPHS)
        if morpheme is not None and morph is not None:
            rows = table.below(row, (morpheme, morph))
            key, value, width = morpheme, morph, len(words.cells)
            break
    if not rows:
        raise DataError("The lexicon is empty.", Place(name))
    for row in rows:
        table.check_width(row, width)
        if not table.text(row, key) or not table.text(row, value):
            raise table.error("A row has a morpheme and one morph. The empty morph is written ∅.", row)
    respelled = _from_van_leussen({row.cell(key) for row in rows}, fixed or {})
    morphs: dict[str, dict[str, None]] = {}
    for row in rows:
        morphs.setdefault(respelled.get(row.cell(key), row.cell(key)), {})[row.cell(value)] = None
    return {morpheme: tuple(found) for morpheme, found in morphs.items()}


def _from_van_leussen(keys: set[str], fixed: Mapping[str, Collection[str]]) -> dict[str, str]:
    parsed = {
        key: (match[3], match[1] or "", dict(_FEATURE.findall(match[2])))
        for key in keys
        if (match := _VAN_LEUSSEN.fullmatch(key))
    }
    shared: dict[str, set[str]] = {}
    for pos, concept, features in parsed.values():
        if concept:
            shared[pos] = shared.get(pos, set(features)) & set(features)
    words = {}
    for key, (pos, concept, features) in parsed.items():
        inherent = fixed.get(pos, shared[pos]) if concept else ()
        pairs = sorted(features.items())
        own, selected = (tuple(pair for pair in pairs if (pair[0] in inherent) == side) for side in (True, False))
        words[key] = str(Word(pos, concept, own, selected))
    return words
