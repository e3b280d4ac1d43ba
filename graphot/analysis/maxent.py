"""Batch MaxEnt with hidden structure.

A datum's probability is the mass of the paths that fit it, over the mass of all paths. The derivative of its log is
therefore the marks expected among all paths minus those expected among the fitting ones, and one pass over each
lattice gives both exactly.
"""

from __future__ import annotations

import math
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import CompiledData
from graphot.engine.deferred import STORED, lattice_for, opened
from graphot.engine.elimination import CONSTRAINT, DecisionRule, Workspace
from graphot.engine.outputs import SAME
from graphot.engine.ranking import Ranking
from graphot.engine.sampling import expectations
from graphot.engine.sums import Sums
from graphot.graph.paths import Path
from graphot.learning.distance import likeliest_answers, likeliest_derived

PARTS = 16
ARCS_IN_A_PART = 50_000
DEFERRED_ARCS = 100
TIE = 1e-4


class Masses:
    """Sums over the paths of some of the compiled lattices."""

    def __init__(self, compiled: CompiledData, pool: Executor) -> None:
        self._compiled, self._pool, pack, deferred = compiled, pool, compiled.pack, compiled.deferred
        self._sums = deferred and Sums(deferred, compiled.legend, list(compiled.homes))
        self._sizes = np.diff(pack.extents["arc"]) + (DEFERRED_ARCS * (deferred.rows != STORED) if deferred else 0)
        self._work = [Workspace.sized_for(pack) for _ in range(self._parts(self._sizes.sum()))]

    def _parts(self, arcs: int) -> int:
        """They do not depend on the number of cores, so neither does the rounding of their sum."""
        return min(arcs // ARCS_IN_A_PART + 1, PARTS)

    def __call__(self, weights: np.ndarray, lattices: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log mass of each of these lattices, and the sum of their expected marks, each times its amount.

        Amounts and masses have a place for every lattice.
        """
        pack, deferred, sums = self._compiled.pack, self._compiled.deferred, self._sums
        records, masses = np.zeros(len(weights), CONSTRAINT), np.zeros(len(amounts))
        records["disharmony"], priced = weights, sums and sums.priced(weights)

        def work_on(part: tuple[np.ndarray, Workspace]) -> np.ndarray:
            lattices, work = part
            found, marks = np.empty(len(lattices)), np.zeros(len(weights))
            expectations(pack, lattices, amounts[lattices], records, work, found, marks)
            masses[lattices] = found
            if deferred and sums and priced:
                lattices = lattices[deferred.rows[lattices] != STORED]
                masses[lattices], more = sums.summed(priced, deferred.rows[lattices], amounts[lattices])
                marks += self._exactly(lattices, records, amounts, masses) if np.isnan(masses[lattices]).any() else more
            return marks

        step = self._parts(self._sizes[lattices].sum())
        parts = [(lattices[part::step].copy(), self._work[part]) for part in range(step)]
        marks = np.sum(list((self._pool.map if step > 1 else map)(work_on, parts)), axis=0)
        return masses, marks

    def _exactly(
        self, lattices: np.ndarray, records: np.ndarray, amounts: np.ndarray, masses: np.ndarray
    ) -> np.ndarray:
        """Weights of several hundred can leave the range of a float, and then each lattice is built."""
        (source, work), marks = opened(self._compiled.pack, self._compiled.deferred), np.zeros(len(records))
        for lattice in lattices.tolist():
            pack, number = lattice_for(source, lattice, records, DecisionRule(), work)
            at = slice(lattice, lattice + 1)
            expectations(pack, np.array([number]), amounts[at], records, work, masses[at], marks)
        return marks


class Likelihood:
    """The log-probabilities of a data set. An overt form is equally likely to come from each input that it may have."""

    def __init__(self, evidence: Evidence, pool: Executor) -> None:
        self.evidence, self.size = evidence, len(evidence.homes)
        self._masses, self._all = Masses(evidence.compiled, pool), evidence.lattices(np.arange(len(evidence.owners)))
        self._last = np.array([math.nan]), np.empty(0)

    @property
    def compiled(self) -> CompiledData:
        return self.evidence.compiled

    @property
    def inputs(self) -> list[int]:
        """For each datum, a number that it shares with those of its input."""
        return self.evidence.attempts[self.evidence.firsts[:-1], 0].tolist()

    @property
    def is_hidden(self) -> bool:
        """Whether some datum has several paths."""
        return len(self.evidence.owners) > len(self.evidence.data) or bool((self.evidence.sizes > 1).any())

    def outcome(self, ranking: Ranking) -> tuple[list[Path], np.ndarray]:
        """Each datum's best path, and whether it has the likeliest output.

        No search is needed if it is likelier than all others together, or hardly likelier than one path of another
        form: weights are not fitted so closely that this is more than a tie.
        """
        evidence, compiled, weights = self.evidence, self.compiled, ranking.values
        logs, masses = self.logs(weights)[:, 0], self.masses(weights)
        pairs = np.lexsort((-self.shares(weights)[:, 0], evidence.owners))[evidence.firsts[:-1]]
        paths, right, attempts = (
            evidence.best_parses(ranking, pairs),
            evidence.right(ranking, pairs),
            evidence.attempts[pairs, 0],
        )
        costs = np.array([evidence.winners.profile(attempt) @ weights for attempt in attempts])
        sure = np.where(right, logs > np.log(0.5) + SAME, logs < -costs - masses[attempts] + TIE)
        lattices, work = opened(compiled.pack, compiled.deferred)
        return paths, likeliest_answers(
            lattices, work, compiled.agenda, ranking, right, set(np.flatnonzero(sure).tolist())
        )

    def _logs(self, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-probability of each datum and direction, and the share that each pair has in it."""
        evidence = self.evidence
        logs = masses[evidence.parses, None] - masses[evidence.attempts]
        totals = np.logaddexp.reduceat(logs, evidence.firsts[:-1])
        return totals - np.log(np.diff(evidence.firsts))[:, None], np.exp(logs - totals[evidence.owners])

    def masses(self, weights: np.ndarray) -> np.ndarray:
        """The log mass of each lattice."""
        if not np.array_equal(weights, self._last[0]):
            self._last = weights.copy(), self._masses(weights, self._all, np.zeros(len(self.evidence.winners.ties)))[0]
        return self._last[1]

    def logs(self, weights: np.ndarray) -> np.ndarray:
        """The log-probability of each datum, with a column for each direction."""
        return self._logs(self.masses(weights))[0].clip(max=0)

    def shares(self, weights: np.ndarray) -> np.ndarray:
        return self._logs(self.masses(weights))[1]

    def __call__(self, weights: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood of the data with these counts, and its gradient."""
        evidence = self.evidence
        flows = counts[evidence.owners, None] * np.ones(evidence.attempts.shape)
        if len(evidence.owners) > len(counts):
            flows *= self.shares(weights)
        amounts = np.bincount(evidence.attempts.ravel(), flows.ravel(), len(evidence.winners.ties))
        amounts[evidence.parses] -= flows.sum(axis=1)
        masses, gradient = self._masses(weights, np.flatnonzero(amounts), amounts)
        if counts.all() and len(evidence.owners) == len(counts):
            self._last = weights.copy(), masses
        return float(counts @ self._logs(masses)[0].sum(axis=1)), gradient

    def curvature(self, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """A rough second derivative for each weight: the variance of its marks, if they were tosses of a coin."""
        evidence, pack = self.evidence, self.evidence.compiled.pack
        tokens = np.bincount(evidence.attempts[:, 0], counts[evidence.owners], len(pack.extents) - 1)
        tosses = np.bincount(pack.columns["constraint"], tokens.repeat(np.diff(pack.extents["column"])), self.size)
        marks = np.abs(self._masses(weights, np.flatnonzero(tokens), tokens)[1])
        return marks * np.abs(1 - marks / np.maximum(tosses, 1e-300)) + tosses / 1000


class DerivedLikelihood:
    """The same for data that are derived in steps. A datum's probability is that of all its derivations together."""

    is_hidden = True

    def __init__(self, compiled: CompiledData, start: Ranking) -> None:
        assert compiled.derivations is not None
        self.compiled, self._start, (routes, self._path) = compiled, start, compiled.derivations
        self._routes, self._tasks = routes.apart(compiled.pack), compiled.agenda.table[:, 0].copy()
        self.inputs: list[int] = self._tasks["first"].tolist()

    def _likelihood(self, weights: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._routes.likelihood(self.compiled.pack, self._tasks, replace(self._start, values=weights), counts)

    def logs(self, weights: np.ndarray) -> np.ndarray:
        return self._likelihood(weights, np.zeros(len(self._tasks)))[0].clip(max=0)[:, None]

    def __call__(self, weights: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        """Data that have no derivation are left out."""
        logs, gradient = self._likelihood(weights, counts)
        return float(counts @ np.where(np.isfinite(logs), logs, 0)), gradient

    def curvature(self, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.full(len(weights), counts.sum() / 4)

    def outcome(self, ranking: Ranking) -> tuple[list[Path], np.ndarray]:
        pack, routes = self.compiled.pack, self._routes
        closest = (routes.closest(pack, task["parse"], task["answer"], ranking) for task in self._tasks)
        paths = [self._path(row, arcs) for row, arcs in enumerate(closest)]
        return paths, likeliest_derived(pack, routes, self.compiled.agenda, ranking)


AnyLikelihood = Likelihood | DerivedLikelihood
