"""The search for derivations of the data, from their inputs and final outputs alone, that can all win at once.

It commits to one input's derivation at a time, the most direct first. Where an input has none, it jumps back to the
last commitment without which it had one (Gaschnig 1979). It is exact: no step that can win is left out.
"""

from __future__ import annotations

import logging
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from graphot.analysis.solve.analysis import Analysis
from graphot.analysis.solve.arguments import Witnesses
from graphot.analysis.solve.conditions import conditions_in
from graphot.analysis.solve.search import Restart
from graphot.analysis.solve.solution import CUT_SHORT, Solution, SolveOptions, data_to_solve, with_analyses
from graphot.analysis.solve.space import Witness
from graphot.analysis.solve.unfolding import Unfolder, Unfolding, with_unfolder
from graphot.compiled.data import homes_in, require_data
from graphot.compiled.derivations import outputs_by_input
from graphot.compiled.speaker import Speaker
from graphot.derivation.branching import Branching
from graphot.derivation.deriver import State
from graphot.derivation.network import Wanted
from graphot.derivation.ranker import Ranker
from graphot.engine.ranking import Ranking
from graphot.graph.paths import Path
from graphot.model.data import Datum
from graphot.model.errors import LimitError

FIRST_PATIENCE = 30.0

Derived = dict[str, Unfolding]
"""Each input's derivations, in the order of commitment. The last has the conditions of them all."""


class _Search:
    """`reached` has the inputs that the last search has had to look at."""

    def __init__(self, unfolder: Unfolder, outputs: dict[str, list[Wanted]], deadline: float, seconds: float) -> None:
        self.unfolder, self.deriver, self.outputs = unfolder, unfolder.deriver, outputs
        self._deadline, self._seconds = deadline, seconds
        self._starts = {text: self.deriver.start(0, text) for text in outputs}
        self._failures, self.reached = Counter[str](), set[str]()
        self._distances: dict[tuple[str, State], int] = {}
        unfolder.prepare(self._starts.values())

    def _derivations(self, text: str, conditions: np.ndarray) -> Iterator[Unfolding]:
        """Those that end in all of an input's outputs, and in nothing else."""
        wanted, stack = self.outputs[text], [Unfolding.of(self._starts[text], conditions)]
        while stack:
            if time.thread_time() > self._deadline:
                raise LimitError(f"The search has not ended after {self._seconds:g} seconds: raise `seconds`.")
            if (unfolding := stack.pop()).waiting:
                options = self.unfolder.unfolded(unfolding)
                right = (own for own in options if all(any(w.matches(end) for w in wanted) for end in own.ends))
                stack += sorted(right, key=lambda own: -max((self._distance(text, s) for s in own.waiting), default=-1))
            elif all(any(map(output.matches, unfolding.ends)) for output in wanted) and not unfolding.is_trapped:
                yield unfolding

    def _distance(self, text: str, state: State) -> int:
        if (text, state) not in self._distances:
            self._distances[text, state] = min(own.distance(own.letters(state)) for own in self.outputs[text])
        return self._distances[text, state]

    def first(self, inputs: Sequence[str]) -> Derived | None:
        """It starts afresh now and then, with the inputs that failed most often first."""
        patience = FIRST_PATIENCE
        while True:
            try:
                return next(self.every(inputs, patience), None)
            except Restart:
                patience *= 1.5

    def every(self, inputs: Sequence[str], patience: float = np.inf) -> Iterator[Derived]:
        order = sorted(inputs, key=lambda text: (-self._failures[text], len(text)))
        conditions, chosen = [self.unfolder.space.given], list[Unfolding]()
        options, is_new, self.reached = [self._derivations(order[0], conditions[0])], True, {order[0]}
        while options:
            if found := next(options[-1], None):
                if len(options) == len(order):
                    yield dict(zip(order, [*chosen, found], strict=True))
                    is_new = False
                    continue
                chosen.append(found)
                conditions.append(found.conditions)
                self.reached.add(order[len(chosen)])
                options.append(self._derivations(order[len(chosen)], found.conditions))
                is_new = True
                continue
            text, depth = order[len(chosen)], len(chosen)
            if is_new:
                self._failures[text] += 1
                depth = bisect_left(conditions, True, hi=depth, key=lambda own: not any(self._derivations(text, own)))
            if depth and (patience := patience - 1) < 0:
                raise Restart
            del options[depth:], conditions[depth:], chosen[max(depth - 1, 0) :]
            is_new = False

    def conflict(self) -> set[str]:
        """After a search that found nothing: inputs that conflict, though any fewer do not."""
        conflict = self.reached
        try:
            for text in sorted(conflict, key=lambda text: (-len(text), text)):
                if text in conflict and len(conflict) > 1 and not self.first(sorted(conflict - {text})):
                    conflict = self.reached
        except LimitError:
            logging.getLogger("graphot").warning(CUT_SHORT)
        return conflict


class _OfDerivations(Analysis):
    def __init__(self, search: _Search, data: Sequence[Datum], derived: Derived, bias: str | None) -> None:
        space, spec = search.unfolder.space, search.deriver.spec
        super().__init__(space, bias, homes_in(spec, search.unfolder.ranker.met.values()))
        self._search, self._data, self._derived = search, data, derived
        self._conditions = next(reversed(derived.values())).conditions

    @cached_property
    def paths(self) -> list[Path]:
        paths = []
        for datum in self._data:
            wanted = next(own for own in self._search.outputs[datum.input] if own.text == datum.output)
            route = next(own for own in self._derived[datum.input].routes() if wanted.matches(own[-1].following))
            paths.append(self._search.deriver.path(datum.input, route))
        return paths

    @property
    def ties(self) -> list[int]:
        return [1] * len(self._data)

    def _plainest(self) -> Ranking:
        return self._space.plainest(self._conditions)

    def _listed(self) -> tuple[Witnesses, np.ndarray]:
        """All that can win are listed."""
        known, profiles, candidate = Witnesses(), [np.zeros(self._space.size, np.int32)], self._search.deriver.candidate
        steps = {state: own for derived in self._derived.values() for state, own in derived.branches.items()}
        for state, branches in steps.items():
            move = next(iter(branches.values())).move
            for winner, loser, rival in self._search.unfolder.rivals(state, move):
                profiles += [winner, loser]
                for condition in conditions_in(self._space.beats(winner, loser[None])):
                    known.setdefault(condition, partial(lambda *moves: tuple(map(candidate, moves)), move, rival))
        return known, np.array(profiles)

    def _holds_without(self, values: np.ndarray, constraint: int) -> bool:
        """A constraint that alone bounds a rival is needed too, so the data are derived again."""
        ranker, outputs = self._search.unfolder.ranker, self._search.outputs
        ranking = self._space.ranking(values)
        without = Ranker(ranker.deriver, lambda _: ranking, ignored=ranking.names[constraint])
        try:
            ends = {text: Branching(without, own.start).ends for text, own in self._derived.items()}
        except LimitError:
            return False
        return all({*ends[text]} == {*self._derived[text].ends} for text in outputs)

    def _witness(self) -> Witness:
        return lambda satisfy: satisfy(self._conditions)


def solve_derivations(speaker: Speaker, data: Sequence[Datum], options: SolveOptions) -> Solution:
    require_data(spec := speaker.grammar.spec)
    data, ranker, seconds = data_to_solve(data, speaker.settings, options), speaker.ranker(spec.last), options.seconds
    outputs, deadline = outputs_by_input(ranker.deriver, data, speaker.settings.direction), time.thread_time() + seconds
    variable = [text for text, wanted in outputs.items() if wanted[1:]]
    solution = Solution([], spec.levels, ranker.whole.decision, variable=variable)

    def solved(unfolder: Unfolder) -> Solution:
        search = _Search(unfolder, outputs, deadline, seconds)
        if not (first := search.first(list(outputs))):
            conflict = search.conflict()
            return replace(solution, conflict=[datum for datum in data if datum.input in conflict])
        every = search.every(list(outputs))
        return with_analyses(
            solution, first, every, lambda own: _OfDerivations(search, data, own, options.bias), options
        )

    return with_unfolder(ranker, solved)
