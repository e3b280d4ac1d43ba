"""An analysis of a data set: its paths, a grammar that yields them, and what they prove about any such grammar."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from graphot.analysis.solve.arguments import Arguments, Witnesses, arguments_from
from graphot.analysis.solve.bias import Kinds, restrictive_tiers, restrictiveness
from graphot.analysis.solve.conditions import completed, conditions_in, highest_places
from graphot.analysis.solve.demotion import Rankings
from graphot.analysis.solve.space import Space, Witness
from graphot.draw.figure import Figure
from graphot.draw.hasse import hasse
from graphot.engine.ranking import Ranking
from graphot.formats.rule_file import order_text
from graphot.graph.paths import Path
from graphot.model.constraints import Home
from graphot.model.errors import SettingsError


class Analysis(ABC):
    """One path for each datum, such that all are optimal together. Paths with the same marks count as one."""

    def __init__(self, space: Space, bias: str | None, homes: Mapping[str, Home]) -> None:
        self._space, self._bias = space, bias
        self._is_faithful = np.array([homes[name].mapping for name in space.start.names], bool)

    @property
    @abstractmethod
    def paths(self) -> list[Path]:
        """The optimal path of each datum."""

    @property
    @abstractmethod
    def ties(self) -> list[int]:
        """For each datum, the number of its paths that have the same marks as the one in `paths`."""

    @abstractmethod
    def _plainest(self) -> Ranking: ...

    @abstractmethod
    def _witness(self) -> Witness: ...

    @abstractmethod
    def _listed(self) -> tuple[Witnesses, np.ndarray]:
        """The conditions from the rivals that are cheap to list, and the marks of those and of the winners."""

    def _losses(self, values: np.ndarray, constraint: int) -> Witnesses:
        """The conditions that are not listed, and that a constraint breaks under these values."""
        return {}

    @abstractmethod
    def _holds_without(self, values: np.ndarray, constraint: int) -> bool: ...

    @cached_property
    def _complete(self) -> tuple[Witnesses, np.ndarray]:
        """Conditions that are enough: under any ranking that meets them, no rival wins."""
        if self._space.decision != "ot":
            raise SettingsError("Ranking `arguments` and a `bias` are for OT, and not for weights.")
        listed, profiles = self._listed()
        known: Witnesses = dict.fromkeys(conditions_in(self._space.given)) | listed
        for constraint in range(self._space.size):
            while new := self._new_losses(known, constraint):
                known |= new
        return known, profiles

    def _new_losses(self, known: Witnesses, constraint: int) -> Witnesses:
        conditions = [own for own in known if own.loser]
        trials = (completed(tiers, conditions, self._space.size) for tiers in highest_places(conditions, constraint))
        return next(filter(None, (self._losses(values, constraint) for values in trials)), {})

    @cached_property
    def ranking(self) -> Ranking:
        """Values that yield the analysis, for `Grammar.evaluate`."""
        if self._bias is None:
            return self._plainest()
        (known, profiles), space = self._complete, self._space
        assert isinstance(space, Rankings)
        return space.tiered(
            restrictive_tiers(list(known), space.size, Kinds.of(self._is_faithful, profiles), self._bias)
        )

    @property
    def restrictiveness(self) -> int:
        """The number of pairs in which its ranking has a markedness constraint above a faithfulness constraint."""
        return restrictiveness(self.ranking.values, self._is_faithful)

    @cached_property
    def arguments(self) -> Arguments:
        """What the data prove about the ranking, each with its winners and losers."""
        known, space = self._complete[0], self._space
        assert isinstance(space, Rankings)
        witness, names = self._witness(), space.start.names
        lowest = (witness(partial(space.satisfy, last=at)) for at in range(space.size))
        idle = [names[at] for at, values in enumerate(lowest) if values is not None and self._holds_without(values, at)]
        return Arguments(arguments_from(known, names, self.ranking.values.tolist()), idle)

    @property
    def strata(self) -> list[list[str]]:
        """The constraints from the top down. Under OT, any order within a stratum will do."""
        return self.ranking.tiers()

    @property
    def weights(self) -> dict[str, float] | None:
        """Whole numbers under which every winner is ahead by 1 or more; None under OT."""
        return self._space.named_weights(self.ranking)

    @cached_property
    def necessary(self) -> list[tuple[str, str]]:
        """The pairs (higher, lower) that hold in every ranking or weighting that yields the analysis, without those
        that follow from two others: the edges of its Hasse diagram."""
        above, names = self._space.necessary(self._witness()), self._space.start.names
        return [
            (names[higher], names[lower])
            for higher, lowers in enumerate(above)
            for lower in np.flatnonzero(lowers & ~above[lowers].any(axis=0))
        ]

    def hasse(self) -> Figure:
        """The Hasse diagram of the necessary rankings.

        >>> graphot.load("bon").solve()[0].hasse().save("rankings.dot")
        """
        return hasse({"": self.necessary})

    def __repr__(self) -> str:
        return "\n".join([ranking_line(self.strata, self.weights), *path_lines(self.paths, self.ties)])


def path_lines(paths: Sequence[Path], ties: Sequence[int]) -> Iterator[str]:
    for path, count in zip(paths, ties, strict=True):
        yield f"{path}" + (f"  (and {count - 1:,} more with the same marks)" if count > 1 else "")


def ranking_line(strata: list[list[str]], weights: dict[str, float] | None) -> str:
    if weights is None:
        return order_text(strata)
    return ", ".join(f"{name} = {weights[name]:.0f}" for stratum in strata for name in stratum)
