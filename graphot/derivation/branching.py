"""All that can become of an input under one ranking, without noise.

Tied winners are equally likely, and under MaxEnt each candidate has its probability. So a derivation is a Markov chain
whose ends absorb, and one linear system gives the probability of each (Staubs and Pater 2016).
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from operator import gt
from typing import NamedTuple

import numpy as np

from graphot.derivation.deriver import Deriver, State, Successor
from graphot.derivation.ranker import Ranker
from graphot.derivation.tables import StepTable, best_lattice, table_of
from graphot.engine.elimination import Workspace
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.engine.sampling import arc_chances
from graphot.gen.unbuilt import Unbuilt
from graphot.model import limits
from graphot.model.errors import EndlessError, LimitError
from graphot.model.symbols import Form

NEGLIGIBLE = 1e-12
MOST_LOST = 0.01
"""The share of the probability that may go unfollowed before an answer is refused."""

AT_A_TIME = 16
FEW, LIKELIEST = 200, 2_000
CIRCLING = 1e9


class Branch(NamedTuple):
    """The chance of all candidates that lead to one state, and the likeliest of them."""

    chance: float
    move: Successor


def outgrows(state: State, start: State, deriver: Deriver) -> bool:
    """No grammar needs so many segments to repair a form one change at a time."""
    return deriver.is_serial(state) and len(state.form) > 40 and _size(state.form) > 4 * _size(start.whole) + 40


def _size(form: Form) -> int:
    return sum(not symbol.is_boundary for symbol in form)


def growth(deriver: Deriver, states: Sequence[State]) -> EndlessError:
    """For some states in a row."""
    forms = [deriver.spelled(state) for state in states]
    return EndlessError(
        f"The derivation has no end, since the form keeps growing: {' → '.join(forms[:5])} → … "
        f"After {len(states) - 1:,} steps it has {_size(states[-1].form):,} segments."
    )


def circle(deriver: Deriver, states: Sequence[State]) -> EndlessError:
    """For some states in a row, of which one comes twice."""
    end = next(at for at, state in enumerate(states) if state in states[:at])
    return EndlessError(
        f"The derivation has no end, since it goes in a circle: {' → '.join(map(deriver.spelled, states[: end + 1]))}."
    )


def leading_to(ends: Iterable[State], following: Mapping[State, Iterable[State]]) -> set[State]:
    """The states from which some way leads to one of the `ends`."""
    before: dict[State, list[State]] = {}
    for state, others in following.items():
        for other in others:
            before.setdefault(other, []).append(state)
    waiting, found = list(ends), set[State]()
    while waiting:
        found.update(earlier := before.pop(waiting.pop(), ()))
        waiting += earlier
    return found


def trapped(following: Mapping[State, Iterable[State]]) -> list[State]:
    """The states from which no way leads to one that has no entry."""
    free = leading_to((other for others in following.values() for other in others if other not in following), following)
    return [state for state in following if state not in free]


def likeliest_routes(
    start: State, branches: Mapping[State, Mapping[State, Branch]]
) -> Callable[[State], list[Successor]]:
    """Gives the likeliest way to a state."""
    last: dict[State, Successor | None] = {}
    order = count()
    heap: list[tuple[float, int, State, Successor | None]] = [(0.0, next(order), start, None)]
    while heap:
        cost, _, state, move = heapq.heappop(heap)
        if last.setdefault(state, move) is move:
            for following, branch in branches.get(state, {}).items():
                heapq.heappush(heap, (cost - math.log(min(branch.chance, 1)), next(order), following, branch.move))

    def route(state: State) -> list[Successor]:
        moves = []
        while move := last[state]:
            moves.append(move)
            state = move.state
        return moves[::-1]

    return route


def _chances(lattice: Lattice, ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """The arcs that may be taken, and the chance of each from its source."""
    pack, local = ranking.packed(lattice)
    work = Workspace.sized_for(pack)
    alive = arc_chances(pack, 0, local.records(), local.rule, work)
    return work.alive[:alive], work.share[:alive]


class Branching:
    """`branches` has those of each state that was evaluated, and `candidates` the number of candidates of them all."""

    def __init__(self, ranker: Ranker, start: State) -> None:
        self.ranker, self.deriver, self.start = ranker, ranker.deriver, start
        self.branches: dict[State, dict[State, Branch]] = {}
        self.candidates, self._arcs, self._numbers = 0, 0, {start: 0}
        self._links: list[tuple[int, int, float]] = []
        self._follow_likely() if ranker.whole.maxent else self._follow_all()

    def _open(self) -> list[State]:
        return [state for state in self._numbers if state not in self.branches and not self.deriver.has_ended(state)]

    @property
    def _is_full(self) -> bool:
        sizes = len(self.branches), len(self._links), self._arcs
        return any(map(gt, sizes, (limits.DERIVED_FORMS, limits.DERIVED_BRANCHES, limits.DERIVED_ARCS), strict=True))

    def _follow_all(self) -> None:
        """The longest forms go first, so that growth shows before ties have multiplied."""
        waiting = [self.start]
        while waiting:
            waiting.sort(key=lambda state: len(state.form))
            self.deriver.expect(waiting[-8 * AT_A_TIME :])
            known, states, waiting = len(self._numbers), waiting[-AT_A_TIME:], waiting[:-AT_A_TIME]
            self._refuse_growth(states[-1])
            self._evaluate(states)
            waiting += (state for state in islice(self._numbers, known, None) if not self.deriver.has_ended(state))
            # All that wait must be evaluated, and they will cost what the others have.
            if self._is_full or self._arcs * (1 + len(waiting) / len(self.branches)) > limits.DERIVED_ARCS:
                raise self._too_many("So many candidates tie that")
        if stuck := trapped(self.branches):
            raise self._circle(stuck[0])

    def _follow_likely(self) -> None:
        while True:
            visits = self._visits()
            chances = {state: visits[self._numbers[state]] for state in self._open()}
            grown = {state: chances.pop(state) for state in list(chances) if outgrows(state, self.start, self.deriver)}
            if sum(grown.values()) > MOST_LOST:
                self._refuse_growth(max(grown, key=grown.__getitem__))
            # Past what is lost to growth anyway, more work adds little.
            if sum(chances.values()) <= max(NEGLIGIBLE, sum(grown.values())) or self._is_full:
                break
            likely = heapq.nlargest(max(len(self.branches) // 4, AT_A_TIME), chances, chances.__getitem__)
            self._evaluate([state for state in likely if chances[state] > chances[likely[0]] * 1e-4])
        if self.lost > MOST_LOST:
            raise self._too_many(f"With {self.lost:.0%} of the probability still open,")

    def _too_many(self, cause: str) -> LimitError:
        longest = max(self.branches, key=lambda state: _size(state.form))
        forms = " → ".join(map(self.deriver.spelled, self._states_to(longest)[:6]))
        return LimitError(
            f"{cause} the derivation has passed {len(self._numbers):,} forms, as in {forms} → … {limits.NARROW}"
        )

    def _refuse_growth(self, state: State) -> None:
        if outgrows(state, self.start, self.deriver):
            raise growth(self.deriver, self._states_to(state))

    def _circle(self, state: State) -> EndlessError:
        states = self._states_to(state)
        while states[-1] not in states[:-1]:
            own = self.branches[states[-1]]
            states.append(max(own, key=lambda following: own[following].chance))
        return circle(self.deriver, states)

    def _states_to(self, state: State) -> list[State]:
        return [self.start, *(move.following for move in self.routes()(state))]

    def _evaluate(self, states: list[State]) -> None:
        """Steps with few candidates are listed together. Of any other, the engine finds the ones that matter."""
        few = self.branches and self.candidates <= FEW * len(self.branches) and len(states) > 1
        tables = {}
        with suppress(LimitError):
            tables = dict(zip(states, self.deriver.tables(states, False), strict=True)) if few else {}
        for state in states:
            if self._is_full:
                return
            if table := tables.get(state):
                self.candidates, self._arcs = self.candidates + len(table.lattice), self._arcs + len(table.lattice)
                self._branch(state, table, 1.0)
            else:
                self._branch(state, *self._possible(state))

    def _possible(self, state: State) -> tuple[StepTable, float]:
        """The candidates that may be chosen, or the likeliest of very many, and their share of the probability."""
        evaluation, form = self.ranker.evaluation(state), self.deriver.spelled(state)
        self.candidates += evaluation.candidates
        self._arcs += len(source.head if isinstance(source := evaluation.source, Unbuilt) else source)
        if not evaluation.ranking.maxent:
            return table_of(evaluation.optimal, f"candidates of {form} tie"), 1.0
        likely = evaluation.lattice.only(_chances(evaluation.lattice, evaluation.ranking)[0])
        if likely.count() <= limits.STEP_CANDIDATES:
            return table_of(likely, ""), 1.0
        part = replace(evaluation, source=best_lattice(replace(evaluation, source=likely), LIKELIEST))
        return table_of(part.lattice, ""), evaluation.probability_of(best := part.best(1)[0]) / part.probability_of(
            best
        )

    def _branch(self, state: State, table: StepTable, share: float) -> None:
        rows, chances = _chances(table.lattice, self.ranker.ranking(state, table.lattice))
        own = self.branches[state] = {}
        for index in np.argsort(-chances, kind="stable").tolist():
            if (chance := share * float(chances[index])) > NEGLIGIBLE / 1e3:
                move = self.deriver.move(state, table, rows[index])
                known = own.get(move.following, Branch(0.0, move))
                own[move.following] = Branch(known.chance + chance, known.move)
        source, numbers = self._numbers[state], self._numbers
        self._links += [
            (source, numbers.setdefault(other, len(numbers)), branch.chance) for other, branch in own.items()
        ]

    def _visits(self) -> np.ndarray:
        """How often each state is reached, on average."""
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        size, (sources, targets, chances) = len(self._numbers), np.array(self._links).reshape(-1, 3).T
        flows = csc_array((chances, (targets.astype(int), sources.astype(int))), (size, size))
        try:
            visits = splu(csc_array(eye_array(size) - flows)).solve(np.eye(1, size)[0])
        except RuntimeError:
            raise self._circle((trapped(self.branches) or [self.start])[0]) from None
        if np.abs(visits).max() > CIRCLING:
            raise self._circle(list(self._numbers)[np.abs(visits).argmax()])
        return visits.clip(0)

    @cached_property
    def ends(self) -> list[State]:
        return list(filter(self.deriver.has_ended, self._numbers))

    @cached_property
    def chances(self) -> dict[State, float]:
        """The probability of each end."""
        if len(self._links) == len(self.branches) and not self.ranker.whole.maxent:
            return dict.fromkeys(self.ends, 1.0)
        visits = self._visits()
        return {state: min(float(visits[self._numbers[state]]), 1.0) for state in self.ends}

    @property
    def lost(self) -> float:
        """The probability of the derivations that were not followed to their end."""
        return max(1 - math.fsum(self.chances.values()), 0.0)

    def routes(self) -> Callable[[State], list[Successor]]:
        return likeliest_routes(self.start, self.branches)
