"""The states that a derivation can be in, the candidates of each, and the state that each candidate leads to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from graphot.derivation.cycles import Cycle, Cycler, phrase_of
from graphot.derivation.tables import Key, StepTable, Tabulator
from graphot.engine.lattice import Lattice
from graphot.engine.tags import CHANGES, FormSymbol, Legend, Note
from graphot.gen.operators.gradual import position_of
from graphot.gen.plan import needs_syllables_first
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.paths import Pass, Path, read_tags
from graphot.model.data import Request
from graphot.model.errors import NoPathError
from graphot.model.marks import exact
from graphot.model.schedule import in_ranking
from graphot.model.spec import Spec
from graphot.model.symbols import CHANGED, Form


class State(NamedTuple):
    """Some `words` on a level. The first of the `cycles` is under way; if it is `parsing`, it makes no change yet."""

    level: int
    words: tuple[Form, ...]
    cycles: tuple[Cycle, ...] = ()
    parsing: bool = False

    @property
    def ranking(self) -> str:
        """The name of the stratum or cophonology that evaluates it, if any."""
        return self.cycles[0].ranking if self.cycles else ""

    @property
    def at(self) -> int:
        return max(self.cycles[0].word, 0) if self.cycles else 0

    @property
    def form(self) -> Form:
        """The input of its evaluation."""
        return self.words[self.at]

    @property
    def whole(self) -> Form:
        """With all the morphemes that are still to come."""
        words = self.words
        for cycle in self.cycles[1:]:
            words = cycle.entered(words)
        return phrase_of(words)

    def saying(self, form: Form) -> tuple[Form, ...]:
        return *self.words[: self.at], form, *self.words[self.at + 1 :]


class Successor(NamedTuple):
    """A candidate of a state, by its tags, and the state that follows if it wins."""

    state: State
    following: State
    tags: np.ndarray
    legend: Legend


class Deriver:
    """For derivations that end on the level `bottom`."""

    def __init__(self, spec: Spec, bottom: int) -> None:
        self.spec, self.levels, self.bottom, self.schedule = spec, spec.levels, bottom, spec.schedule
        self.tabulator = Tabulator(spec)
        self._cycler = cache(lambda level: Cycler(spec, level))
        self._parses_first = cache(lambda level: self.schedule.is_serial(level) and needs_syllables_first(spec, level))

    def start(self, top: int, text: str) -> State:
        return self._arrived(top, self.levels[top].read(text))

    def has_ended(self, state: State) -> bool:
        return state.level == self.bottom

    def is_serial(self, state: State) -> bool:
        return self.schedule.is_serial(state.level + 1)

    def goal(self, state: State) -> int:
        """The level that its evaluation leads to. Sub-GENs in a row that are not repeated are evaluated together."""
        later = (level for level in range(state.level + 1, self.bottom) if self.schedule.repeats(level + 1))
        return state.level + 1 if state.cycles else next(later, self.bottom)

    def spelled(self, state: State) -> str:
        """The input of its evaluation, or the output if it has ended."""
        return self.levels[state.level].spell(state.form)

    def request(self, state: State) -> Request:
        top, bottom, symbols = self._key(state)
        return Request(top, bottom, ((top, self.spelled(state)),), (), symbols)

    def candidates(self, state: State, output: str | None = None) -> Lattice | Unbuilt:
        """All of them, or those with an output."""
        request = self.request(state)
        if output is not None:
            request = request._replace(given=(*request.given, (request.bottom, output)))
        try:
            return self.tabulator.candidates(request)
        except NoPathError as error:
            if output is None and state.cycles:
                where = f"at {state.ranking}" if state.ranking else "one change at a time"
                error.message = f"A derivation cannot go on from {request.given[0][1]}, {where}. {error.message}"
            raise

    def tables(self, states: Sequence[State], unbounded: bool) -> list[StepTable | None]:
        """Each state's candidates side by side, or None if it has none."""
        return self.tabulator.tables(list(map(self._key, states)), unbounded)

    def expect(self, states: Iterable[State]) -> None:
        self.tabulator.expect(map(self._key, states))

    def _key(self, state: State) -> Key:
        return state.level, self.goal(state), (*state.form, CHANGED) if state.parsing else state.form

    def move(self, state: State, table: StepTable, row: int) -> Successor:
        return self.move_by(state, table.lattice.tags.row(row).copy(), table.lattice.legend)

    def move_by(self, state: State, tags: np.ndarray, legend: Legend) -> Successor:
        goal, own = self.goal(state), list(map(legend.tags.__getitem__, tags.tolist()))
        said = [tag.symbol for tag in own if type(tag) is FormSymbol and tag.level == goal and tag.symbol.text]
        if not state.cycles:
            return Successor(state, self._arrived(goal, tuple(said)), tags, legend)
        form = self.tabulator.as_input(said)
        goes_on = self.is_serial(state) and (
            state.parsing
            or any(type(tag) is Note and tag.kind in CHANGES for tag in own)
            or _segments(form) != _segments(state.form)
        )
        if goes_on:
            return Successor(state, State(state.level, state.saying(form), state.cycles), tags, legend)
        return Successor(state, self._cycled(state.level, state.saying(form), state.cycles[1:]), tags, legend)

    def _arrived(self, level: int, form: Form) -> State:
        if level == self.bottom or not self.schedule.repeats(level + 1):
            return State(level, (form,))
        return self._cycled(level, *self._cycler(level + 1).cycles(form))

    def _cycled(self, level: int, words: tuple[Form, ...], cycles: tuple[Cycle, ...]) -> State:
        if not cycles:
            return self._arrived(level + 1, phrase_of(words))
        state = State(level, cycles[0].entered(words), cycles)
        if self._parses_first(level + 1) and not all(s.is_boundary or position_of(s) for s in state.form):
            parsing = state._replace(parsing=True)
            return parsing if self.tables([parsing], True)[0] else state
        return state

    def candidate(self, move: Successor) -> Path:
        return read_tags(move.tags.tolist(), move.legend, self.levels)

    def path(self, text: str, moves: Sequence[Successor]) -> Path:
        """A whole derivation from an input."""
        top = moves[0].state.level
        symbols, violations, notes, passes = {top: self.levels[top].read(text)}, dict[str, float](), list[Note](), []
        for move in moves:
            own, state = self.candidate(move), move.state
            symbols |= dict(enumerate(own.symbols[1:], state.level + 1))
            symbols[self.goal(state)] = phrase_of(state.saying(own.symbols[-1]))
            marks = {in_ranking(name, state.ranking): times for name, times in own.violations.items()}
            violations |= {name: exact(violations.get(name, 0) + times) for name, times in marks.items()}
            notes += own.steps
            passes.append(Pass(own.levels[-1].name, state.ranking, own.forms[0], own.forms[-1], marks))
        levels = self.levels[top : self.bottom + 1]
        forms = tuple(level.spell(form) for level, form in zip(levels, symbols.values(), strict=True))
        return Path(forms, violations, tuple(notes), levels, tuple(symbols.values()), tuple(passes))


def _segments(form: Form) -> list[str]:
    return [symbol.text for symbol in form if not symbol.is_boundary]
