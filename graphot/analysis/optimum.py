"""The weights under which a data set is likeliest, given a prior."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
from scipy.optimize import Bounds, minimize

from graphot.analysis.maxent import AnyLikelihood
from graphot.analysis.scaling import ScaledLikelihood

MEMORY = 15
ROUND = 50
GAIN = 1e-3
"""A fit ends when a whole round lowers the loss by less than this for each weight."""

COSTLY_ARCS = 2_000_000
MOST_SAMPLED = 200
NUDGE = 1e-4
LEAST_CURVATURE = 0.01

Objective = AnyLikelihood | ScaledLikelihood


class Smooth(Protocol):
    """A log-likelihood with its gradient, and a rough second derivative for each weight."""

    def __call__(self, weights: np.ndarray, counts: np.ndarray, /) -> tuple[float, np.ndarray]: ...

    def curvature(self, weights: np.ndarray, counts: np.ndarray, /) -> np.ndarray: ...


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

    def without(self, index: int) -> Prior:
        """With one weight held at zero, and out of its fixed rankings."""
        means, lows, highs = (
            np.where(np.arange(len(own)) == index, 0.0, own) for own in (self.means, self.lows, self.highs)
        )
        return Prior(means, self.sds, lows, highs, self.fixed[(self.fixed != index).all(axis=1)])

    def with_shifts(self, count: int, sd: float) -> Prior:
        """With further parameters, which may have either sign."""
        added = zip(self[:4], (0.0, sd, -np.inf, np.inf), strict=True)
        means, sds, lows, highs = (np.append(own, np.full(count, value)) for own, value in added)
        return Prior(means, sds, lows, highs, self.fixed)


class Optimum(NamedTuple):
    """`loss` is the prior's penalty minus the log-likelihood."""

    weights: np.ndarray
    loss: float
    iterations: int
    converged: bool


def is_costly(likelihood: Objective) -> bool:
    return bool(likelihood.compiled.deferred) or len(likelihood.compiled.pack.arcs) > COSTLY_ARCS


def optimum(
    likelihood: Objective,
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
    used = np.flatnonzero(counts)
    size = max(min(len(used) // 20, MOST_SAMPLED), 4 * len(start))
    if not is_costly(likelihood) or len(used) < 3 * size or not (prior.lows < prior.highs).any():
        return by_rounds(likelihood, counts, prior, start, iterations, progress)

    def sampled(size: int) -> np.ndarray:
        chances = np.minimum(counts * size / counts.sum(), 1)
        taken = np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0
        return np.divide(counts, chances, out=np.zeros(len(counts)), where=taken)

    near = by_rounds(likelihood, sampled(size), prior, start, iterations, lambda done: progress(done / 4))
    curved = _hessian(likelihood, sampled(2 * size), near.weights) + np.diag(1 / prior.sds**2)
    return _by_curvature(likelihood, counts, prior, near.weights, curved, iterations, progress)


def _hessian(likelihood: Objective, counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of minus the log-likelihood, from differences of its gradient."""
    rise = likelihood(weights, counts)[1]
    rows = np.array([rise - likelihood(weights + step, counts)[1] for step in NUDGE * np.eye(len(weights))]) / NUDGE
    return (rows + rows.T) / 2


def _by_curvature(
    likelihood: Objective,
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
        weights = start + basis @ place
        (fit, rise), (penalty, slope) = likelihood(weights, counts), prior.penalty(weights)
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
        return by_rounds(likelihood, counts, prior, weights, iterations - found.nit, progress)
    return _ended(likelihood, counts, prior, weights, found.nit, found.success)


def by_rounds(
    likelihood: Smooth,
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
    likelihood: Smooth, counts: np.ndarray, prior: Prior, weights: np.ndarray, done: int, converged: bool
) -> Optimum:
    for high, low in prior.fixed:
        weights[low] = max(min(weights[low], weights[high]), prior.lows[low])
    return Optimum(weights, prior.penalty(weights)[0] - likelihood(weights, counts)[0], done, bool(converged))
