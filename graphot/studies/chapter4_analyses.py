"""The analyses of "bon" that van Leussen (2020, chapter 4) names, and which of them a ranking gives."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from graphot.api.grammar import Grammar
from graphot.engine.ranking import Ranking
from graphot.graph.paths import Path

Analysis = tuple[str, ...]
"""For good actor, good husband and good car: the adjective's morphemes and underlying form, and the surface form."""

_HUSBAND, _HUSBAND_SCHWA = "bon-M bɔ̃+∅ bɔ̃.ma.ʁi", "bon-M bɔ̃+ə bɔ̃.ma.ʁi"
_CAR, _CAR_SCHWA = "bon-F bɔn+∅ bɔn.vwa.tyʁ", "bon-F bɔn+ə bɔ.nə.vwa.tyʁ"

SIX: dict[str, Analysis] = {
    "PU": ("bon-M bɔn+∅ bɔ.nak.tœʁ", _HUSBAND, _CAR),
    "PG": ("bon-F bɔn+∅ bɔ.nak.tœʁ", _HUSBAND, _CAR),
    "SN": ("bon-M bɔ̃+∅ bɔ.nak.tœʁ", _HUSBAND, _CAR),
    "PUə": ("bon-M bɔn+ə bɔ.nak.tœʁ", _HUSBAND_SCHWA, _CAR),
    "PGə": ("bon-F bɔn+∅ bɔ.nak.tœʁ", _HUSBAND_SCHWA, _CAR),
    "SNə": ("bon-M bɔ̃+ə bɔ.nak.tœʁ", _HUSBAND_SCHWA, _CAR),
}
NAMED = SIX | {
    "Dell": ("bon-M bɔn+∅ bɔ.nak.tœʁ", "bon-M bɔn+∅ bɔ̃.ma.ʁi", _CAR_SCHWA),
    "SN with feminine schwa": (*SIX["SN"][:2], _CAR_SCHWA),
    "SN with deleted feminine schwa": (*SIX["SN"][:2], "bon-F bɔn+ə bɔn.vwa.tyʁ"),
}
_NAMES = {analysis: name for name, analysis in NAMED.items()}


def name_of(paths: Sequence[Path]) -> str:
    """The analysis's name, or its forms if it has none."""
    analysis = tuple(f"{m.split()[0]} {uf.split('#')[0]} {sf}" for _, m, uf, sf, _ in (path.forms for path in paths))
    return _NAMES.get(analysis, "; ".join(analysis))


def given_by(grammar: Grammar, ranking: Ranking) -> frozenset[str]:
    """What a ranking gives without noise: several analyses where paths tie, and none if an output can be wrong."""
    winners = [grammar.evaluate(datum.input, ranking=ranking).winners for datum in grammar.data]
    right = all(p.forms[-1] == datum.output for datum, paths in zip(grammar.data, winners, strict=True) for p in paths)
    return frozenset(map(name_of, product(*winners)) if right else ())


def census(grammar: Grammar, start: Ranking, speakers: Iterable[np.ndarray]) -> Counter[frozenset[str]]:
    """How many speakers have each set of analyses. A speaker is rows of values for `start`'s constraints."""
    compiled, counts = grammar.compiled.compiled_data(), Counter[frozenset[str]]()
    lattices, known = compiled.attempts(), dict[tuple[bytes, ...], frozenset[str]]()

    def analyses(values: np.ndarray) -> frozenset[str]:
        ranking = replace(start, values=values)
        # Rankings are many and their outcomes few, so only a new set of surviving arcs is read as paths.
        if (key := tuple(part.tobytes() for part in ranking.survivors(compiled.pack, lattices))) not in known:
            known[key] = given_by(grammar, ranking)
        return known[key]

    for rows in speakers:
        counts[frozenset().union(*map(analyses, rows))] += 1
    return counts
