"""Forms that correspond to a base: a reduplicant (McCarthy and Prince 1995) and a derived word (Benua 1995).

A segment of the base and its correspondent have the same number, which they keep through all later steps.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile
from typing import Any, NamedTuple

from graphot.gen.machine import Machine
from graphot.gen.operators.morphemes import MoveAffix, WholeForms
from graphot.gen.pairing import closest
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import DataError, Place
from graphot.model.faith import Relation
from graphot.model.notation import BASE_SIGN
from graphot.model.steps import Step
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BASE,
    EDGE,
    FOOT_ROLES,
    INDEX,
    MORPHEME_BREAK,
    OTHER_WORD,
    PASSING,
    REDUPLICANT,
    SIGN,
    SYLLABLE_ROLES,
    TRACE,
    WORD_BREAK,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
)

PAIRING: dict[Relation, str] = {"reduplicant": "=", "word": "≈"}
"""The sign of the role that has that number, for each relation."""

UNPAIRED = -1
"""The number of a segment of the input that the base lacks. One that has no number has been inserted."""


@dataclass(frozen=True)
class Copy(WholeForms):
    """A prefix that is a reduplicant gets the segments that follow it in its word, and a suffix those before it."""

    edits = True
    removes = False
    places = (REDUPLICANT,)

    def parts(self) -> tuple[Step, ...]:
        return self, Omit(self.place)

    def patterns(self) -> list[tuple[Pattern, Place]]:
        return [(SymbolClass.having("prefix"), self.place), (SymbolClass.of("+"), self.place)]

    def joined(self, other: Step) -> Step | None:
        return self if isinstance(other, Copy) else None

    def leaves(self, before: Structure) -> Structure:
        return before.given([BASE])

    def results(self, form: Form, sub_gen: SubGen) -> Iterable[Form]:
        places = [at for at, symbol in enumerate(form) if symbol.text in sub_gen.below.inventory.reduplicants]
        if not places:
            return [form]
        at, *others = places
        neighbours = {*form[max(at - 1, 0) : at], *form[at + 1 : at + 2]}
        if others or not all(symbol.is_boundary for symbol in neighbours):
            shown = sub_gen.above.spell(form)
            raise DataError(f"A form has one reduplicant, which is a morpheme of its own. '{shown}' is not so.")
        way = range(at - 1, -1, -1) if "suffix" in form[at].roles else range(at + 1, len(form))
        base = sorted(
            place for place in takewhile(lambda place: form[place] != WORD_BREAK, way) if not form[place].is_boundary
        )
        if not base and any(isinstance(step, MoveAffix) for step in sub_gen.steps):
            return []
        if not base:
            raise DataError(f"In '{sub_gen.above.spell(form)}', the reduplicant's word has nothing for it to copy.")
        symbols, copies = list(form), []
        for number, place in enumerate(base, 1):
            symbol = form[place].given(f"{PAIRING['reduplicant']}{number}")
            own = (
                *symbol.morpheme,
                *symbol.tagged(PASSING),
                *symbol.tagged(PAIRING["word"]),
                *SYLLABLE_ROLES,
                *FOOT_ROLES,
            )
            copies.append(symbol.without(*own).given(*form[at].morpheme))
            symbols[place] = symbol.given(BASE)
        return [(*symbols[:at], *copies, *symbols[at + 1 :])]


@dataclass(frozen=True)
class Omit(Step):
    """A reduplicant may leave out any of the segments that it has copied."""

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def results(symbol: Symbol) -> list[Any]:
            return [((symbol,), []), ((), [])] if REDUPLICANT in symbol.roles else [((symbol,), [])]

        return sub_gen.builder.replacer(alphabet, results)


class Adjoining(NamedTuple):
    """The side of the last segment that has a morpheme, and the one that the segments since then have `joined`."""

    side: str = ""
    joined: str | None = None


@dataclass(frozen=True)
class Adjoin(Step):
    """A segment that is inserted inside the base or the reduplicant is of it, and one at its edge may be."""

    places = (REDUPLICANT,)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        own = [{*symbol.morpheme} for symbol in alphabet if REDUPLICANT in symbol.roles and BASE not in symbol.roles]
        roles = {"": (), BASE: (BASE,)} | ({REDUPLICANT: tuple(set.intersection(*own))} if own else {})

        def kind_of(symbol: Symbol) -> Any:
            if symbol.is_boundary:
                return EDGE if symbol == WORD_BREAK else "boundary"
            return next(
                (side for side in (BASE, REDUPLICANT) if side in symbol.roles), "" if symbol.morpheme else "new"
            )

        def moves(at: Adjoining, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Any], Adjoining]]:
            if kind == "boundary":
                yield (), [], at
            elif kind == "new":
                for side in roles:
                    if side == at.joined or at.joined is None or (side != at.side and at.joined in (at.side, "")):
                        yield roles[side], [], Adjoining(at.side, side)
            else:
                side = "" if kind == EDGE else kind
                if at.joined in (None, at.side, side) or (not at.joined and side != at.side):
                    yield (), [], Adjoining(side)

        return sub_gen.builder.labeller(Adjoining(), alphabet, kind_of, moves, self.place)


@dataclass(frozen=True)
class AttachBase(WholeForms):
    """The other word's segments go before the form, as traces. They are paired with those of the run of morphemes
    around a root that the other word is most like."""

    def results(self, form: Form, sub_gen: SubGen) -> Iterable[Form]:
        if not (signs := [symbol for symbol in form if SIGN in symbol.roles]):
            return [form]
        if signs[1:]:
            raise DataError(f"A form has one base, but '{sub_gen.above.spell(form)}' has more.")
        form = tuple(symbol for symbol in form if symbol != signs[0])
        symbols = [symbol if symbol.is_boundary else symbol.given(f"{PAIRING['word']}{UNPAIRED}") for symbol in form]
        text = signs[0].text.partition(BASE_SIGN)[2].strip()
        if sub_gen.above.bare(text) != text:
            raise DataError(f"The output of {text} is not known here. Add it to the data, or write it after the ~.")
        base = [symbol for symbol in sub_gen.below.read(text) if not symbol.is_boundary]

        def compared(places: list[int]) -> tuple[int, int, list[tuple[int, int]]]:
            cost, pairs = closest(base, [form[at] for at in places], sub_gen.below.inventory.vowels)
            return cost, len(places), [(own, places[at]) for own, at in pairs]

        for number, (own, at) in enumerate(min(map(compared, _stems(form)), default=(0, 0, []))[2], 1):
            symbols[at] = form[at].given(role := f"{PAIRING['word']}{number}")
            base[own] = base[own].given(role, *form[at].morpheme, *form[at].tagged(INDEX))
        return [(*(symbol.given(OTHER_WORD, TRACE) for symbol in base), *symbols)]

    def patterns(self) -> list[tuple[Pattern, Place]]:
        return [(SymbolClass.having("root"), self.place)]


def _stems(form: Form) -> Iterator[list[int]]:
    """The places of the segments of each run of morphemes that has a root."""
    breaks = [-1, *(at for at, symbol in enumerate(form) if symbol in (MORPHEME_BREAK, WORD_BREAK)), len(form)]
    for start, end in combinations(breaks, 2):
        places = [at for at in range(start + 1, end) if not form[at].is_boundary]
        if any("root" in form[at].roles for at in places):
            yield places
