"""A grammar's state: a value and a stratum for each constraint. It is how Python asks the engine for winners."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from graphot.engine.elimination import CONSTRAINT, IGNORED, DecisionRule, Workspace, weight_of
from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.engine.ragged import Ragged
from graphot.engine.sampling import optimal_arcs
from graphot.model.scales import Scale
from graphot.model.settings import DECISIONS
from graphot.model.spec import Assignment, Training


@dataclass(frozen=True)
class Ranking:
    """Stratum 0 is the highest. `fixed` pairs a higher constraint's index with a lower one's.

    A learner's ranking also has her `noise` and her `training`. `unmet` gives values to the constraints that it does
    not name, if they are not to have their starting values. A fit's `scales` shift its weights for some data.
    """

    names: tuple[str, ...]
    values: np.ndarray
    strata: np.ndarray
    plasticities: np.ndarray
    decision: str = "ot"
    fixed: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))
    noise: float | None = None
    training: Training | None = field(default=None, repr=False)
    unmet: tuple[Assignment, ...] = field(default=(), repr=False)
    scales: tuple[Scale, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, values: dict[str, float], strata: dict[str, int] | None = None, decision: str = "ot") -> Ranking:
        """A ranking with these values and, if there are several, strata.

        >>> graphot.Ranking.of({"Max": 1, "Dep": 2}, strata={"Dep": 1}).tiers()
        [['Max'], ['Dep']]
        """
        layers = np.array([(strata or {}).get(name, 0) for name in values], int)
        return cls(tuple(values), np.array(list(values.values()), float), layers, np.ones(len(values)), decision)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each constraint's place in `names` and `values`."""
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def rule(self) -> DecisionRule:
        """The decision mechanism, as kernels take it."""
        return DecisionRule(DECISIONS.index(self.decision), int(self.strata.max(initial=0)) + 1)

    @property
    def maxent(self) -> bool:
        """Whether candidates are drawn by their probability."""
        return self.decision.endswith("maxent")

    @cached_property
    def weights(self) -> dict[str, float]:
        """What a mark counts for within its tier: 1 under OT."""
        if self.decision == "ot":
            return dict.fromkeys(self.names, 1.0)
        weigh, decision = weight_of.py_func, self.rule.decision  # type: ignore[attr-defined]
        return {name: weigh(decision, value) for name, value in zip(self.names, self.values.tolist(), strict=True)}

    def tiers(self) -> list[list[str]]:
        """The constraints from the top down, with tied ones together.

        >>> ranking = graphot.Ranking.of({"Max": 2, "Dep": 1, "NoCoda": 1})
        >>> ranking.tiers()
        [['Max'], ['Dep', 'NoCoda']]
        """
        tiers: dict[tuple[int, float], list[str]] = {}
        for name, stratum, value in zip(self.names, self.strata.tolist(), self.values.tolist(), strict=True):
            tiers.setdefault((stratum, -value), []).append(name)
        return [tiers[key] for key in sorted(tiers)]

    def pools(self, names: Iterable[str]) -> list[list[str]]:
        """These constraints from the top down, with those together whose marks are added up.

        >>> ranking = graphot.Ranking.of({"Max": 2, "Dep": 1, "NoCoda": 1})
        >>> ranking.pools(["NoCoda", "Max"])
        [['Max'], ['NoCoda']]
        """
        wanted, pools = set(names), dict[int, list[str]]()
        for place, tier in enumerate(self.tiers()):
            key = place if self.decision == "ot" else int(self.strata[self.index[tier[0]]])
            pools.setdefault(key, []).extend(name for name in tier if name in wanted)
        return list(filter(None, pools.values()))

    def records(self) -> np.ndarray:
        """The constraints as kernels take them, without noise.

        >>> ranking = graphot.Ranking.of({"Max": 2, "Dep": 1, "NoCoda": 1})
        >>> ranking.records()["value"].tolist()
        [2.0, 1.0, 1.0]
        """
        records = np.zeros(len(self.names), CONSTRAINT)
        records["value"] = records["disharmony"] = self.values
        records["stratum"], records["plasticity"], records["spread"] = self.strata, self.plasticities, 1
        return records

    def survivors(self, pack: Pack, lattices: np.ndarray) -> Ragged:
        """The arcs of the optimal paths of some lattices, in a pack that numbers constraints as `names` does.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> pack, part = evaluation.ranking.packed(evaluation.lattice)
        >>> len(part.survivors(pack, [0]).items) < len(pack.arcs)
        True
        """
        lattices = np.asarray(lattices, np.int64)
        room = (pack.extents["arc"][lattices + 1] - pack.extents["arc"][lattices]).sum()
        starts, arcs = np.empty(len(lattices) + 1, np.int64), np.empty(room, np.int32)
        optimal_arcs(pack, lattices, self.records(), self.rule, Workspace.sized_for(pack), starts, arcs)
        return Ragged(starts, arcs[: starts[-1]])

    def packed(self, lattice: Lattice, answer: int | None = None) -> tuple[Pack, Ranking]:
        """A pack of one lattice, and the part of this ranking that it numbers. Unknown constraints play no part.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> pack, part = evaluation.ranking.packed(evaluation.lattice)
        >>> sorted(part.names)
        ['*VoicedCoda', 'Ident(voi)', 'Max']
        """
        pack = Pack.of(lattice, answer)
        pack.renumber(lattice.legend, names := tuple(pack.constraints(lattice.legend)))
        return pack, self.part(names)

    def part(self, names: Sequence[str]) -> Ranking:
        """The same for these constraints, in this order. One that it does not know plays no part.

        >>> graphot.Ranking.of({"Max": 2, "Dep": 1, "NoCoda": 1}).part(["Dep", "Max"]).values.tolist()
        [1.0, 2.0]
        """
        numbers = np.array([self.index.get(name, len(self.names)) for name in names], int)
        values, strata = np.append(self.values, 0)[numbers], np.append(self.strata, IGNORED)[numbers]
        return Ranking(tuple(names), values, strata, np.ones(len(names)), self.decision)

    def only(self, names: Iterable[str]) -> Ranking:
        """The same with these constraints in one stratum, and all others ignored.

        >>> ranking = graphot.Ranking.of({"Max": 2, "Dep": 1, "NoCoda": 1})
        >>> ranking.only(["Dep"]).strata.tolist()
        [-1, 0, -1]
        """
        strata = np.full(len(self.names), IGNORED)
        strata[[self.index[name] for name in names]] = 0
        return replace(self, strata=strata)

    def winners(self, lattice: Lattice) -> Lattice:
        """The part of a lattice that holds exactly its optimal paths.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> evaluation.lattice.count(), evaluation.ranking.winners(evaluation.lattice).count()
        (6, 1)
        """
        pack, local = self.packed(lattice)
        return lattice.only(local.survivors(pack, np.zeros(1)).items)
