"""Linear inequalities in exact fractions, for the few systems whose weights are too far apart for floats to judge."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

NEGATIVE_COST = 100


class ExactWeights(NamedTuple):
    """Weights under which every condition sums to at least 1, or else the conditions that rule any out."""

    weights: np.ndarray | None
    clash: np.ndarray


def least_weights(conditions: np.ndarray, first: np.ndarray) -> ExactWeights:
    """Fractions are slow, so it begins with the rows `first`, and adds others only as they turn out to be broken."""
    whole, rows = conditions.astype(np.int64).astype(object), first
    while True:
        columns = np.flatnonzero(conditions[rows].any(axis=0))
        found, clash = _solve(whole[np.ix_(rows, columns)])
        if found is None:
            return ExactWeights(None, rows[clash])
        weights = np.zeros(conditions.shape[1], object)
        weights[columns] = found
        if not len(broken := np.flatnonzero(whole @ weights < 1)):
            return ExactWeights(weights.astype(float), rows[:0])
        rows = np.union1d(rows, broken)


def _solve(conditions: np.ndarray) -> ExactWeights:
    """The simplex method with Bland's rule, on the dual of finding the least sum of weights.

    The dual mixes as much of the conditions as it can. If there is no end to that, some mixture sums to zero, and so
    they cannot all be positive. Otherwise its prices are the weights.
    """
    count, size = conditions.shape
    bounds = np.repeat([1, NEGATIVE_COST], size)[:, None]
    body = np.hstack([np.vstack([conditions.T, -conditions.T]), np.eye(2 * size, dtype=int), bounds])
    table = np.vstack([body, [-1] * count + [0] * (2 * size + 1)]).astype(object) * Fraction(1)
    basis = list(range(count, count + 2 * size))
    while len(gaining := np.flatnonzero(table[-1, :-1] < 0)):
        column = gaining[0]
        if not len(limiting := np.flatnonzero(table[:-1, column] > 0)):
            ray = [column, *(basis[row] for row in np.flatnonzero(table[:-1, column] < 0))]
            return ExactWeights(None, np.array(sorted(index for index in ray if index < count), np.int64))
        pivot = min(limiting, key=lambda row: (table[row, -1] / table[row, column], basis[row]))
        table[pivot] /= table[pivot, column]
        for row in np.flatnonzero(table[:, column]):
            if row != pivot:
                table[row] -= table[row, column] * table[pivot]
        basis[pivot] = column
    prices = table[-1, count:-1]
    return ExactWeights(prices[:size] - prices[size:], np.empty(0, np.int64))
