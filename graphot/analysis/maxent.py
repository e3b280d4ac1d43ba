"""Batch MaxEnt with hidden structure.

A datum's probability is the mass of the paths that fit it, over the mass of all paths. The derivative of its log is
therefore the marks expected among all paths minus those expected among the fitting ones, and one pass over each
lattice gives both exactly.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import Executor
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import CompiledData
from graphot.engine.deferred import STORED, lattice_for, opened
from graphot.engine.elimination import CONSTRAINT, DecisionRule, Workspace
from graphot.engine.sampling import expectations
from graphot.engine.sums import Sums

PARTS = 16
ARCS_IN_A_PART = 50_000
DEFERRED_ARCS = 100
MEMORY = 15
ROUND = 50
COSTLY_ARCS = 2_000_000
MOST_SAMPLED = 200
NUDGE = 1e-4
LEAST_CURVATURE = 0.01
GAIN = 1e-3
"""A fit ends when a whole round lowers the loss by less than this for each weight."""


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


class Prior(NamedTuple):
    """What is asked of the weights: a Gaussian for each, bounds, and pairs whose first is at least the second."""

    means: np.ndarray
    sds: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    fixed: np.ndarray

    def penalty(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (weights - self.means) / self.sds
        return float(scores @ scores / 2), scores / self.sds


class Optimum(NamedTuple):
    """`loss` is the prior's penalty minus the log-likelihood."""

    weights: np.ndarray
    loss: float
    iterations: int
    converged: bool


def optimum(
    likelihood: Likelihood,
    counts: np.ndarray,
    prior: Prior,
    start: np.ndarray,
    iterations: int,
    progress: Callable[[float], None],
) -> Optimum:
    """A local maximum of the posterior.

    Where the data are costly and the weights few, a sample of the data gives a start and a curvature, from which a few
    passes over all of them are enough.
    """
    compiled, used = likelihood.evidence.compiled, np.flatnonzero(counts)
    size, costly = max(min(len(used) // 20, MOST_SAMPLED), 4 * len(start)), len(compiled.pack.arcs) > COSTLY_ARCS
    if not (compiled.deferred or costly) or len(used) < 3 * size or not (prior.lows < prior.highs).any():
        return _by_rounds(likelihood, counts, prior, start, iterations, progress)

    def sampled(size: int) -> np.ndarray:
        chances = np.minimum(counts * size / counts.sum(), 1)
        taken = np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0
        return np.divide(counts, chances, out=np.zeros(len(counts)), where=taken)

    near = _by_rounds(likelihood, sampled(size), prior, start, iterations, lambda done: progress(done / 4))
    curved = _hessian(likelihood, sampled(2 * size), near.weights) + np.diag(1 / prior.sds**2)
    return _by_curvature(likelihood, counts, prior, near.weights, curved, iterations, progress)


def _hessian(likelihood: Likelihood, counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of minus the log-likelihood, from differences of its gradient."""
    rise = likelihood(weights, counts)[1]
    rows = np.array([rise - likelihood(weights + step, counts)[1] for step in NUDGE * np.eye(len(weights))]) / NUDGE
    return (rows + rows.T) / 2


def _by_curvature(
    likelihood: Likelihood,
    counts: np.ndarray,
    prior: Prior,
    start: np.ndarray,
    hessian: np.ndarray,
    iterations: int,
    progress: Callable[[float], None],
) -> Optimum:
    """SLSQP, in coordinates in which the given curvature is the same in all directions. It corrects that as it goes."""
    free = prior.lows < prior.highs
    curvatures, directions = np.linalg.eigh(hessian[np.ix_(free, free)])
    basis = np.zeros((len(start), free.sum()))
    basis[free] = directions / np.sqrt(np.maximum(np.abs(curvatures), LEAST_CURVATURE))
    unit, bounded = np.eye(len(start)), free & np.isfinite(prior.lows)
    rows = np.vstack([unit[bounded], unit[prior.fixed[:, 0]] - unit[prior.fixed[:, 1]]])
    room = rows @ start - np.append(prior.lows[bounded], np.zeros(len(prior.fixed)))
    within = {"type": "ineq", "fun": lambda place: room + rows @ basis @ place, "jac": lambda _: rows @ basis}

    def loss(place: np.ndarray) -> tuple[float, np.ndarray]:
        (fit, rise), (penalty, slope) = likelihood(start + basis @ place, counts), prior.penalty(start + basis @ place)
        return penalty - fit, (slope - rise) @ basis

    steps = count(1)
    found = minimize(
        loss,
        np.zeros(free.sum()),
        method="SLSQP",
        jac=True,
        constraints=[within] if len(rows) else [],
        options={"maxiter": iterations, "ftol": GAIN},
        callback=lambda _: progress(1 - 0.75 * 0.9 ** next(steps)),
    )
    weights = (start + basis @ found.x).clip(prior.lows, prior.highs)
    if not found.success and found.nit < iterations:
        return _by_rounds(likelihood, counts, prior, weights, iterations - found.nit, progress)
    return _ended(likelihood, counts, prior, weights, found.nit, found.success)


def _by_rounds(
    likelihood: Likelihood,
    counts: np.ndarray,
    prior: Prior,
    start: np.ndarray,
    iterations: int,
    progress: Callable[[float], None],
) -> Optimum:
    """Rounds of L-BFGS-B.

    A constraint that every datum meets curves the loss far more than that of one rare morph, so each round first
    scales the weights to even that out. L-BFGS-B knows only bounds, so fixed rankings are an augmented Lagrangian:
    a penalty on each pair that is out of order, which is raised after each round until none is.
    """
    higher, lower = prior.fixed.T
    pulls, stiffness = np.zeros(len(higher)), float(counts.sum())

    def pulling(weights: np.ndarray) -> np.ndarray:
        return np.maximum(pulls + stiffness * (weights[lower] - weights[higher]), 0)

    def loss(scaled: np.ndarray, scale: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scale
        (fit, rise), (penalty, slope), pull = likelihood(weights, counts), prior.penalty(weights), pulling(weights)
        slope += np.bincount(lower, pull, len(weights)) - np.bincount(higher, pull, len(weights))
        return penalty - fit + pull @ pull / (2 * stiffness), (slope - rise) * scale

    weights, free = start.clip(prior.lows, prior.highs), (prior.lows < prior.highs).sum()
    done, reached, converged = 0, math.inf, not free
    while done < iterations and not converged:
        scale = 1 / np.sqrt(likelihood.curvature(weights, counts) + 1 / prior.sds**2 + 1e-12)
        bounds = Bounds(prior.lows / scale, prior.highs / scale)
        options = {"maxiter": min(ROUND, iterations - done), "ftol": 1e-15, "gtol": 1e-10, "maxcor": MEMORY}
        found = minimize(loss, weights / scale, (scale,), "L-BFGS-B", jac=True, bounds=bounds, options=options)
        weights, done = (found.x * scale).clip(prior.lows, prior.highs), done + max(found.nit, 1)
        moved, pulls = np.abs(pulling(weights) - pulls).max(initial=0) / stiffness, pulling(weights)
        converged, reached = bool(abs(reached - found.fun) < GAIN * free and moved < 1e-5), found.fun
        progress(done / iterations)
    return _ended(likelihood, counts, prior, weights, done, converged)


def _ended(
    likelihood: Likelihood, counts: np.ndarray, prior: Prior, weights: np.ndarray, done: int, converged: bool
) -> Optimum:
    for high, low in prior.fixed:
        weights[low] = max(min(weights[low], weights[high]), prior.lows[low])
    return Optimum(weights, prior.penalty(weights)[0] - likelihood(weights, counts)[0], done, bool(converged))
