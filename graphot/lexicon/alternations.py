"""Rewrite rules deduced from the lexicon (van Leussen 2020, §5.2.5): any morph may become another of its morpheme.

A rule keeps only the part in which two morphs differ, and the place of that part, so it applies to other morphs too.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, takewhile
from operator import eq
from typing import NamedTuple

from graphot.gen.operators.rewriting import Rewrite, Rule
from graphot.model import limits
from graphot.model.errors import LimitError, Place, RuleError
from graphot.model.spec import Spec
from graphot.model.steps import ANYWHERE, Step, Texts
from graphot.model.symbols import EDGE, MORPHEME_BREAK, WORD_BREAK, Pattern, SymbolClass

BREAK = "+"


class Alternation(NamedTuple):
    """`left` and `right` are each a segment, BREAK for the edge of a morph, or empty for anything."""

    before: Texts
    after: Texts
    left: str
    right: str


def alternation(one: Texts, other: Texts) -> Alternation:
    """What turns one morph into the other: at the end if it can be, else at the start, else between two segments."""
    start, end = _shared(one, other), _shared(one[::-1], other[::-1])
    shortest = min(len(one), len(other))
    if not end or start == shortest:
        return Alternation(one[start:], other[start:], "", BREAK)
    if not start or end == shortest:
        return Alternation(one[:-end], other[:-end], BREAK, "")
    end = min(end, shortest - start)
    return Alternation(one[start:-end], other[start:-end], one[start - 1], one[-end])


def _shared(one: Texts, other: Texts) -> int:
    return sum(takewhile(bool, map(eq, one, other, strict=False)))


def with_deduced_rules(spec: Spec) -> Spec:
    def expanded(step: Step, level: int) -> Step:
        if not isinstance(step, Rewrite) or not step.deduced:
            return step
        if not 0 < spec.lexical_level <= level:
            raise RuleError("Rules are deduced from a lexicon, so 'look up' must come on an earlier level.", step.place)
        if step.anchors:
            raise RuleError("Deduced rules say where they apply. Part them from 'one rule at' by 'then'.", step.place)
        return replace(step, rules=(*step.rules, *_rules(spec, step.place)), deduced=False)

    return replace(spec, gens=tuple(tuple(expanded(s, level) for s in gen) for level, gen in enumerate(spec.gens)))


def _rules(spec: Spec, place: Place) -> Iterator[Rule]:
    level = spec.levels[spec.lexical_level]
    found: set[Alternation] = set()
    for morphs in set(spec.lexicon.entries.values()):
        forms = {tuple(symbol.text for symbol in level.read(morph)) for morph in morphs}
        found.update(alternation(*pair) for pair in permutations(forms, 2))
        if len(found) > limits.RULE_EXPANSIONS:
            raise LimitError(f"The lexicon has more than {limits.RULE_EXPANSIONS:,} alternations.", place)
    results: dict[tuple[Texts, str, str], list[Texts]] = {}
    for before, after, left, right in sorted(found):
        results.setdefault((before, left, right), []).append(after)
    for (before, left, right), afters in results.items():
        yield Rule(place, tuple(map(SymbolClass.of, before)), {before: tuple(afters)}, _context(left), _context(right))


def _context(text: str) -> Pattern:
    if text == BREAK:
        return SymbolClass.of(MORPHEME_BREAK.text, WORD_BREAK.text, EDGE.text)
    return SymbolClass.of(text) if text else ANYWHERE
