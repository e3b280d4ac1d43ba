"""Weighting conditions, solved as linear inequalities.

A condition is the loser's marks minus the winner's, and its weighted sum must be above zero. Weights can be scaled
up, so "at least 1" asks no more than that.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, count, islice

import numpy as np
from scipy.optimize import linprog, nnls

from graphot.analysis.solve.simplex import NEGATIVE_COST, ExactWeights, least_weights
from graphot.analysis.solve.space import Space, Witness
from graphot.engine.ranking import Ranking
from graphot.model.errors import LimitError
from graphot.model.spec import Assignment

SIGNED = ("hg", "maxent")
"""The decision mechanisms under which a weight can be negative."""

NOTHING = 1e-10
FINE = 1e-6
MOST_WEIGHT = 1e12
TOO_FINE = "Weights may fit, but they would have to be too far apart to compute with. Try `decision` ot."


class Weightings(Space):
    decision = "hg"

    @property
    def signed(self) -> bool:
        return self.start.decision in SIGNED

    @cached_property
    def given(self) -> np.ndarray:
        return np.vstack([self.above(self.fixed), np.eye(0 if self.signed else self.size, self.size)])

    @cached_property
    def _nudge(self) -> np.ndarray:
        """A direction in which no two profiles cost the same."""
        return np.random.default_rng(0).random(self.size)

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        return super().drawn(rng) - self.signed * rng.random() ** 3

    def beats(self, winner: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        differences = (rivals - winner)[(rivals != winner).any(axis=1)].astype(float)
        if self.strata.any():
            differences *= self.strata == np.where(differences, self.strata, self.strata.max()).min(axis=1)[:, None]
        return differences

    def _mixture(self, conditions: np.ndarray) -> tuple[np.ndarray, float]:
        """The mixture of conditions that is nearest to zero, and how near.

        If it is zero they cannot all be positive; if not, it points to weights that make them so (Gordan's theorem).
        A search asks this thousands of times, and least squares answers far sooner than a linear program is set up.
        """
        system = np.vstack([conditions.T, np.ones(len(conditions))])
        try:
            return nnls(system, np.arange(self.size + 1) == self.size, maxiter=100 * sum(system.shape))
        except RuntimeError:
            raise LimitError(TOO_FINE) from None

    def satisfy(self, conditions: np.ndarray) -> np.ndarray | None:
        if not len(conditions):
            return self._nudge
        mixture, distance = self._mixture(conditions)
        if distance < NOTHING and _cancels(mixture, conditions):
            return None
        weights = mixture @ conditions
        margin = (conditions @ weights).min()
        if distance < FINE or margin <= 0:
            if (least := _exactly(conditions, mixture).weights) is None:
                return None
            weights, margin = least, 1
        return weights / margin + self._nudge / (2 * np.abs(conditions).sum(axis=1).max())

    def clash(self, conditions: np.ndarray) -> np.ndarray:
        mixture = self._mixture(conditions)[0]
        return _support(mixture) if _cancels(mixture, conditions) else _exactly(conditions, mixture).clash

    def viable(self, profiles: np.ndarray, conditions: np.ndarray, most: int) -> np.ndarray:
        def can_win(index: int) -> bool:
            own = self.beats(profiles[index], profiles)
            bounded = not self.signed and (own <= 0).all(axis=1).any()
            return not bounded and self.satisfy(np.vstack([conditions, own])) is not None

        winning = (index for index in range(len(profiles)) if can_win(index))
        return np.fromiter(islice(winning, most + 1), np.int64)

    def _least(self, conditions: np.ndarray) -> np.ndarray:
        """The linear program: the least sum of weights, in which a negative one counts a hundredfold."""
        if not len(conditions):
            return np.zeros(self.size)
        costs = np.repeat([1, NEGATIVE_COST], self.size)
        solved = linprog(costs, np.hstack([-conditions, conditions]), -np.ones(len(conditions)))
        if solved.success and (conditions @ (weights := solved.x[: self.size] - solved.x[self.size :]) > 0.5).all():
            return weights
        if (least := _exactly(conditions, self._mixture(conditions)[0]).weights) is None:
            raise LimitError(TOO_FINE)
        return least

    def plainest(self, conditions: np.ndarray) -> Ranking:
        """Small whole numbers, so that every winner is ahead by at least 1."""
        least = self._least(conditions)
        scales = chain(range(1, 32), (2.0**power for power in count(5)))
        weights = next(whole for scale in scales if (conditions @ (whole := np.round(scale * least)) > 0).all())
        # A constraint that no condition has would get the least weight that there is.
        unmet = Assignment("all", 0.0 if self.signed or self._exponential else 1.0)
        return replace(self.start, values=np.log(weights) if self._exponential else weights + 0.0, unmet=(unmet,))

    @property
    def _exponential(self) -> bool:
        return self.start.decision.startswith("exponential")

    def _weights(self, plainest: Ranking) -> np.ndarray:
        return np.round(np.exp(plainest.values)) if self._exponential else plainest.values

    def named_weights(self, plainest: Ranking) -> dict[str, float]:
        return dict(zip(plainest.names, self._weights(plainest).tolist(), strict=True))

    def trials(self, plainest: Ranking, conditions: np.ndarray) -> Iterator[tuple[np.ndarray, int | None]]:
        """A rival that ties with the winner gets ahead of it on one side or the other."""
        step = min(1e-5, 0.5 / np.abs(conditions).sum(axis=1).max(initial=1))
        for side in (step, -step):
            yield self._weights(plainest) + side * self._nudge, None

    def necessary(self, witness: Witness) -> np.ndarray:
        def reversing(pair: np.ndarray, conditions: np.ndarray) -> np.ndarray | None:
            return self.satisfy(np.vstack([conditions, self.above(pair[None, ::-1])]))

        above = (self.strata[:, None] == self.strata) & ~np.eye(self.size, dtype=bool)
        for pair in np.argwhere(above):
            if above[*pair] and (values := witness(partial(reversing, pair))) is not None:
                above &= values[:, None] > values
        return above


def _support(mixture: np.ndarray) -> np.ndarray:
    return np.flatnonzero(mixture > NOTHING / 1000)


def _cancels(mixture: np.ndarray, conditions: np.ndarray) -> bool:
    """A mixture can be near zero merely because its parts are small. A true clash cancels in every column."""
    shares, rows = mixture[_support(mixture)], conditions[_support(mixture)]
    return bool((np.abs(shares @ rows) <= 1e-9 * (shares @ np.abs(rows))).all())


def _exactly(conditions: np.ndarray, mixture: np.ndarray) -> ExactWeights:
    verdict = least_weights(conditions, _support(mixture))
    if verdict.weights is not None and np.abs(verdict.weights).max(initial=0) > MOST_WEIGHT:
        raise LimitError(TOO_FINE)
    return verdict
