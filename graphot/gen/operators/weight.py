"""What follows from syllables: geminates and weight, where there are moras, and the syllables at a word's ends."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import Place
from graphot.model.steps import Step
from graphot.model.symbols import (
    ECHO,
    EDGE,
    GEMINATE,
    LONG,
    SYLLABLE_BREAK,
    SYLLABLE_ROLES,
    TRACE,
    WORD_BREAK,
    Pattern,
    Symbol,
    SymbolClass,
    is_peak,
)
from graphot.model.tiers import Tier

Labelling = Iterator[tuple[tuple[str, ...], list[Any], Any]]


@dataclass(frozen=True)
class Unsyllabify(Step):
    """A geminate is one long consonant again."""

    def sees(self, trace: Symbol) -> bool:
        return ECHO in trace.roles

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return any(ECHO in symbol.roles for symbol in alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def single(symbol: Symbol) -> Symbol:
            return symbol.without(GEMINATE).given(LONG) if GEMINATE in symbol.roles else symbol

        return sub_gen.builder.replacer(alphabet, lambda s: [(() if ECHO in s.roles else (single(s),), [])])


@dataclass(frozen=True)
class Double(Step):
    """Before syllables are cut, a consonant with a mora may be followed by its echo, for the next onset."""

    moras: Tier

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def results(symbol: Symbol) -> Iterator[tuple[tuple[Symbol, ...], list[Any]]]:
            if symbol.text in sub_gen.below.inventory.vowels or not self.moras.links(symbol).values:
                yield (symbol,), []
            else:
                yield (symbol.without(LONG),), []
                yield (symbol.without(LONG).given(GEMINATE), Symbol(symbol.text, (ECHO,))), []

        return sub_gen.builder.replacer(alphabet, results)


@dataclass(frozen=True)
class KeepMoraic(Step):
    """Keeps the syllables in which no mora is in two, and a break parts each geminate."""

    moras: Tier

    places = SYLLABLE_ROLES

    @property
    def refusal(self) -> str:
        return "a mora cannot be in two syllables"

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def moves(at: str) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                links = self.moras.links(symbol)
                if ECHO in symbol.roles:
                    if at == "echo" and "onset" in symbol.roles:
                        yield (symbol,), (symbol.given(TRACE),), [], "free"
                elif symbol == SYLLABLE_BREAK:
                    if at != "sharing":
                        yield (symbol,), (symbol,), [], "echo" if at == "geminate" else at
                elif at in ("free", "sharing"):
                    following = "geminate" if GEMINATE in symbol.roles else "sharing" if links.continuing else "free"
                    if not (GEMINATE in symbol.roles and links.continuing):
                        yield (symbol,), (symbol,), [], at if symbol.is_boundary else following

        return sub_gen.builder.explore("free", moves, self.place)


class Weighing(NamedTuple):
    """The weight that the nucleus was given, and the moras of its syllable so far."""

    weight: str = ""
    moras: int = 0


@dataclass(frozen=True)
class Weigh(Step):
    """A nucleus is heavy if its syllable has two moras or more, and otherwise light."""

    moras: Tier

    places = SYLLABLE_ROLES

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return _has_syllables(alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def kind_of(symbol: Symbol) -> Any:
            return EDGE if symbol == SYLLABLE_BREAK else (is_peak(symbol), len(self.moras.begun_by(symbol)))

        def moves(at: Weighing, kind: Any) -> Labelling:
            if kind != EDGE:
                for weight in ("light", "heavy") if kind[0] and not at.weight else ("",):
                    yield (weight,) if weight else (), [], Weighing(weight or at.weight, min(at.moras + kind[1], 2))
            elif not at.weight or (at.weight == "heavy") == (at.moras == 2):
                yield (), [], Weighing()

        return _afresh(
            sub_gen,
            alphabet,
            ("light", "heavy"),
            lambda bare: sub_gen.builder.labeller(Weighing(), bare, kind_of, moves),
        )


@dataclass(frozen=True)
class FindEnd(Step):
    """Gives a `role` to the segments of the first or last syllable in which a word has a nucleus of the `members`."""

    role: str
    members: SymbolClass
    first: bool

    places = SYLLABLE_ROLES

    def patterns(self) -> list[tuple[Pattern, Place]]:
        return [(self.members, self.place)]

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return _has_syllables(alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        def kind_of(symbol: Symbol) -> Any:
            if symbol.is_boundary:
                return EDGE if symbol == WORD_BREAK else symbol.text
            return "peak" if is_peak(symbol) and symbol in self.members else "margin"

        moves = self._first if self.first else self._last
        return _afresh(
            sub_gen, alphabet, (self.role,), lambda bare: sub_gen.builder.labeller("before", bare, kind_of, moves)
        )

    def _first(self, at: str, kind: Any) -> Labelling:
        """Each syllable is guessed to be the one, or else to have no such nucleus."""
        if kind in (EDGE, "."):
            if at != "guessed":
                yield (), [], "past" if kind == "." and at in ("found", "past") else "before"
        elif kind not in ("peak", "margin") or at == "past":
            yield (), [], at
        else:
            if at != "other":
                yield (self.role,), [], "found" if kind == "peak" or at == "found" else "guessed"
            if at in ("before", "other") and kind == "margin":
                yield (), [], "other"

    def _last(self, at: str, kind: Any) -> Labelling:
        """A syllable with a nucleus is guessed to be the one, or else to owe the word another."""
        if kind == EDGE:
            if at in ("before", "found", "past", "other"):
                yield (), [], "before"
        elif kind == ".":
            if at != "guessed":
                yield (), [], {"owing": "owed", "other": "before", "found": "past"}.get(at, at)
        elif kind not in ("peak", "margin") or at == "past":
            yield from [((), [], at)] if kind != "peak" else []
        else:
            if at in ("before", "owed", "guessed") or (at == "found" and kind == "margin"):
                yield (self.role,), [], "found" if kind == "peak" or at == "found" else "guessed"
            if at not in ("guessed", "found"):
                yield (), [], "owing" if kind == "peak" or at in ("owing", "owed") else "other"


def _has_syllables(alphabet: Sequence[Symbol]) -> bool:
    return any("nucleus" in symbol.roles for symbol in alphabet)


def _afresh(
    sub_gen: SubGen, alphabet: Sequence[Symbol], roles: tuple[str, ...], giving: Callable[[Sequence[Symbol]], Machine]
) -> Machine:
    bare = sub_gen.builder.replacer(alphabet, lambda symbol: [((symbol.without(*roles),), [])])
    return bare @ giving(bare.alphabet())
