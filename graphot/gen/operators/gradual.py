"""The parts of `syllabify` and `foot` that make each syllable or foot a change of its own.

One part goes before the free parse, and gives segments passing roles for the structure that they had. Another follows
it, and compares.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen
from graphot.model.steps import Step
from graphot.model.symbols import ECHO, EDGE, PASSING, POSITIONS, SYLLABLE_BREAK, UNSYLLABIFIED, Symbol, is_peak

WAS = f"{PASSING}was "
FREED = f"{WAS}freed"
"""The role of a segment whose syllable has just been removed."""

FIRST, SECOND = "first", "second"


def position_of(symbol: Symbol) -> str:
    """Its place in a syllable; empty for a segment that has just been inserted."""
    return next((role for role in (*reversed(POSITIONS), UNSYLLABIFIED) if role in symbol.roles), "")


def may_stray(symbol: Symbol) -> bool:
    return ECHO not in symbol.roles and _recalled(symbol) not in POSITIONS


def _recalled(symbol: Symbol) -> str:
    return next((role.removeprefix(WAS) for role in symbol.tagged(WAS)), "")


def _forgetting(symbol: Symbol) -> tuple[Symbol]:
    return (symbol.without(*symbol.tagged(WAS)),)


def _stress_of(symbol: Symbol) -> str:
    return "1" if "main" in symbol.roles else "2" if "stressed" in symbol.roles else "0"


def _bearers(alphabet: Sequence[Symbol]) -> set[Symbol]:
    """The segments that stand for their syllables."""
    dotted = any(position_of(symbol) for symbol in alphabet)
    return {symbol for symbol in alphabet if not symbol.is_boundary and (is_peak(symbol) or not dotted)}


@dataclass(frozen=True)
class RecallSyllables(Step):
    """Each syllable stays, or else it is removed. That is no change for one that has lost its nucleus."""

    removal: bool

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        note = sub_gen.note("prosody", "remove a syllable")

        def moves(fate: str) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                position = "" if symbol.is_boundary else position_of(symbol)
                if position not in POSITIONS:
                    written = symbol.given(WAS + position) if position else symbol
                    yield (symbol,), (written,), [], "" if symbol == SYLLABLE_BREAK else fate
                    continue
                if fate != "goes":
                    yield (symbol,), (symbol.given(WAS + position),), [], "stays"
                if fate != "stays" and (self.removal or not is_peak(symbol)):
                    yield (symbol,), (symbol.given(FREED),), note if is_peak(symbol) else [], "goes"

        return sub_gen.builder.explore("", moves, self.place)


@dataclass(frozen=True)
class CountSyllables(Step):
    """A syllable is built if one of its segments has a new place in it. That is free with an inserted one."""

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        note = sub_gen.note("prosody", "build a syllable")

        def moves(status: str) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                was, now = _recalled(symbol), position_of(symbol)
                if symbol in (SYLLABLE_BREAK, EDGE):
                    yield (symbol,), (symbol,), note if status == "built" else [], "same"
                elif symbol.is_boundary or ECHO in symbol.roles or now in (was, UNSYLLABIFIED) or status == "free":
                    yield (symbol,), _forgetting(symbol), [], status
                else:
                    yield (symbol,), _forgetting(symbol), [], "built" if was else "free"

        return sub_gen.builder.explore("same", moves, self.place)


@dataclass(frozen=True)
class RecallFeet(Step):
    """Takes the brackets off. If it is `gradual`, a syllable recalls its place in its foot, and its stress."""

    gradual: bool

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return any(symbol.text in ("(", ")") for symbol in alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        # A nucleus that was inserted between the brackets is not of the foot.
        footed = {symbol for symbol in _bearers(alphabet) if self.gradual and "footed" in symbol.roles}

        def moves(place: str) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                if symbol.text in ("(", ")"):
                    yield (symbol,), (), [], FIRST if self.gradual and symbol.text == "(" else ""
                elif place and symbol in footed:
                    yield (symbol,), (symbol.given(f"{WAS}{place} {_stress_of(symbol)}"),), [], SECOND
                else:
                    yield (symbol,), (symbol,), [], place

        return sub_gen.builder.explore("", moves, self.place)


@dataclass(frozen=True)
class CountFeet(Step):
    """A foot stays with its head, is built on unfooted syllables, or is removed. To get main stress is a change too."""

    removal: bool

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        bearers = _bearers(alphabet)

        def after(at: str, symbol: Symbol) -> Iterator[tuple[str, str]]:
            """The next state, and the change that is made."""
            (place, _, old), new = _recalled(symbol).partition(" "), _stress_of(symbol)
            if at in ("outside", "removed"):
                if not place or (place == SECOND and at == "removed"):
                    yield "outside", ""
                elif place == FIRST and self.removal:
                    yield "removed", "remove a foot"
            elif not place and at in ("opened", "built"):
                yield "built", "build a foot" if at == "opened" else ""
            elif (at, place) in (("opened", FIRST), ("kept", SECOND)) and (old == "0") == (new == "0"):
                yield "kept", "move the main stress" if (old, new) == ("2", "1") else ""

        def moves(at: str) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                ways: Any = [({"(": "opened", ")": "outside"}.get(symbol.text, at), "")]
                for following, change in after(at, symbol) if symbol in bearers else ways:
                    yield (symbol,), _forgetting(symbol), sub_gen.note("prosody", change) if change else [], following

        return sub_gen.builder.explore("outside", moves, self.place)
