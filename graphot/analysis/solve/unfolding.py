"""Derivations under all rankings at once. Each step parts the rankings by the candidates that they make win."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.spaces import space_of
from graphot.derivation.branching import Branch, likeliest_routes, outgrows, trapped
from graphot.derivation.deriver import State, Successor
from graphot.derivation.ranker import Ranker
from graphot.derivation.tables import StepTable
from graphot.model.schedule import in_ranking


class Unfolding(NamedTuple):
    """What has become of `start` under the rankings that meet the `conditions`.

    `branches` has the winners of the steps so far. The states that are `waiting` come next, and the `ends` are final.
    """

    start: State
    conditions: np.ndarray
    waiting: tuple[State, ...]
    branches: dict[State, dict[State, Branch]]
    ends: tuple[State, ...] = ()

    @classmethod
    def of(cls, start: State, conditions: np.ndarray) -> Unfolding:
        return cls(start, conditions, (start,), {})

    @property
    def is_trapped(self) -> bool:
        return bool(trapped(self.branches))

    def routes(self) -> list[list[Successor]]:
        """One to each end."""
        return list(map(likeliest_routes(self.start, self.branches), self.ends))


class _Step(NamedTuple):
    """A table's different `profiles`, which of them each row has, and the branches of those that have won so far."""

    table: StepTable
    profiles: np.ndarray
    kinds: np.ndarray
    branches: dict[int, dict[State, Branch]]


class _NewMembers(Exception):
    """A step has met members of a family that the space lacks."""


class Unfolder:
    def __init__(self, ranker: Ranker) -> None:
        self.ranker, self.deriver, self.space = ranker, ranker.deriver, space_of(ranker.whole)
        self._steps: dict[State, _Step | None] = {}

    def prepare(self, states: Iterable[State]) -> None:
        """Many steps are listed much faster together than one by one."""
        new, index = [state for state in dict.fromkeys(states) if state not in self._steps], self.space.start.index
        tables = self.deriver.tables(new, not self.space.signed)
        for state, table in zip(new, tables, strict=True):
            if table and any(in_ranking(name, state.ranking) not in index for name in table.names):
                self.ranker.meet(state, table.lattice.marks())
        if len(self.ranker.whole.names) > len(index):
            raise _NewMembers
        self._steps |= {state: table and self._step(state, table) for state, table in zip(new, tables, strict=True)}

    def _step(self, state: State, table: StepTable) -> _Step:
        marks, used = (
            np.zeros((len(table.marks), self.space.size), np.int32),
            np.flatnonzero(table.marks.any(axis=0)).tolist(),
        )
        columns = [self.space.start.index[in_ranking(table.names[at], state.ranking)] for at in used]
        marks[:, columns] = table.marks[:, used]
        numbers: dict[bytes, int] = {}
        kinds = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in marks])
        return _Step(table, marks[np.unique(kinds, return_index=True)[1]], kinds, {})

    def unfolded(self, unfolding: Unfolding) -> Iterator[Unfolding]:
        """One for each winner that its next step can have. None if that has no candidate, or has grown without end."""
        start, conditions, (state, *waiting), branches, ends = unfolding
        if state not in self._steps:
            self.prepare([state])
        if (step := self._steps[state]) is None or outgrows(state, start, self.deriver):
            return
        viable = self.space.viable(step.profiles, conditions, len(step.profiles))
        for kind in viable.tolist():
            own = self._branches(state, step, kind)
            new = [
                other for other in own if other != state and other not in branches and other not in (*waiting, *ends)
            ]
            further = self.space.beats(step.profiles[kind], step.profiles[viable]) if len(viable) > 1 else None
            yield Unfolding(
                start,
                conditions if further is None else np.concatenate([conditions, further]),
                (*(other for other in new if not self.deriver.has_ended(other)), *waiting),
                branches | {state: own},
                (*ends, *filter(self.deriver.has_ended, new)),
            )

    def rivals(self, state: State, move: Successor) -> Iterator[tuple[np.ndarray, np.ndarray, Successor]]:
        """For each other profile of a step: that of the move, its own, and a candidate that has it."""
        step = self._steps[state]
        assert step is not None
        kind = next(kind for kind, own in step.branches.items() if any(branch.move is move for branch in own.values()))
        for other, row in enumerate(np.unique(step.kinds, return_index=True)[1].tolist()):
            if other != kind:
                yield step.profiles[kind], step.profiles[other], self.deriver.move(state, step.table, row)

    def _branches(self, state: State, step: _Step, kind: int) -> dict[State, Branch]:
        if kind not in step.branches:
            moves = [self.deriver.move(state, step.table, row) for row in np.flatnonzero(step.kinds == kind).tolist()]
            step.branches[kind] = {move.following: Branch(1 / len(moves), move) for move in moves}
        return step.branches[kind]


def with_unfolder[T](ranker: Ranker, work: Callable[[Unfolder], T]) -> T:
    """The work begins again whenever it meets a constraint that was not known."""
    while True:
        try:
            return work(Unfolder(ranker))
        except _NewMembers:
            continue
