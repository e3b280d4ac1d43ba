"""The ranking that each step of a derivation is evaluated under."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from graphot.derivation.deriver import Deriver, State
from graphot.engine.elimination import IGNORED
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.engine.tags import Mark
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.evaluation import Evaluation
from graphot.model.schedule import in_ranking


class Ranker:
    """`rank` gives the `whole` grammar's ranking, with the members of families that some marks have.

    One constraint of it may be `ignored`.
    """

    def __init__(
        self, deriver: Deriver, rank: Callable[[Iterable[Mark]], Ranking], seed: int = 0, ignored: str = ""
    ) -> None:
        self.deriver, self._rank, self.seed, self.whole = deriver, rank, seed, rank(())
        self.met: dict[str, Mark] = {}
        self._parts, self._ignored = dict[str, Ranking](), ignored

    def meet(self, state: State, marks: Sequence[Mark]) -> None:
        self.met |= {mark.constraint: mark for mark in marks}
        if any(in_ranking(mark.constraint, state.ranking) not in self.whole.index for mark in marks):
            self.whole, self._parts = self._rank(self.met.values()), {}

    def ranking(self, state: State, candidates: Lattice | Unbuilt) -> Ranking:
        """That of a state's stratum, in which the constraints have their plain names."""
        self.meet(state, candidates.marks())
        if state.ranking not in self._parts:
            parted = dict(zip(self.whole.names, map(self.deriver.schedule.parted, self.whole.names), strict=True))
            part = self.whole.part([name for name, (_, ranking) in parted.items() if ranking == state.ranking])
            names, strata = (
                tuple(parted[name][0] for name in part.names),
                np.unique(part.strata, return_inverse=True)[1],
            )
            strata = np.where(np.array(part.names) == self._ignored, IGNORED, strata) if self._ignored else strata
            self._parts[state.ranking] = replace(part, names=names, strata=strata, noise=self.whole.noise)
        return self._parts[state.ranking]

    def evaluation(self, state: State, output: str | None = None) -> Evaluation:
        """Of one step and without noise: of all its candidates, or of those with an output."""
        candidates, deriver = self.deriver.candidates(state, output), self.deriver
        ranking = replace(self.ranking(state, candidates), noise=0)
        return Evaluation(candidates, ranking, deriver.levels, deriver.goal(state))
