"""Chooses one underlying form for each morph, by expectation and maximization under MaxEnt.

A morph's form must serve all its words at once. Without that, a learner would list allomorphs and learn no phonology.
"""

from typing import NamedTuple

import numpy as np

from graphot.analysis.maxent import AnyLikelihood
from graphot.analysis.optimum import Prior, optimum

ROUNDS, SWEEPS, ITERATIONS = 6, 2, 5
IMPOSSIBLE = 1e-30


class Readings(NamedTuple):
    """A row for each way to give a word's morphs their forms: the `words`, the `data` that are those pairs of input
    and output, or -1 where GEN has none, and the `options` chosen, and then -1. `morphs` has each option's morph."""

    words: np.ndarray
    data: np.ndarray
    options: np.ndarray
    morphs: np.ndarray


class Chooser:
    def __init__(self, readings: Readings, likelihood: AnyLikelihood, tokens: np.ndarray, prior: Prior) -> None:
        self._readings, self._likelihood, self._tokens, self._prior = readings, likelihood, tokens, prior
        self._size, self._firsts = len(likelihood.inputs), np.flatnonzero(np.diff(readings.morphs, prepend=-1))
        # An option that is further from the first guess is a little less likely.
        self._ranks = np.arange(len(readings.morphs)) - self._firsts[readings.morphs]
        self._groups = [
            np.unique(own[own >= 0] * len(tokens) + readings.words[own >= 0], return_inverse=True)
            for own in readings.options.T
        ]

    def _chances(self, weights: np.ndarray) -> np.ndarray:
        return np.maximum(np.append(np.exp(self._likelihood.logs(weights)[:, 0]), 0)[self._readings.data], IMPOSSIBLE)

    def _scores(self, beliefs: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """For each option, the log-likelihood of its morph's words under the beliefs about the other morphs."""
        options, scores = self._readings.options, -0.01 * self._ranks
        factors = np.append(beliefs, 1)[options]
        for slot, (pairs, rows) in enumerate(self._groups):
            others = (np.delete(factors, slot, axis=1).prod(axis=1) * chances)[options[:, slot] >= 0]
            logs = np.log(np.maximum(np.bincount(rows, others, len(pairs)), IMPOSSIBLE)) - np.log(IMPOSSIBLE)
            scores = scores + np.bincount(pairs // len(self._tokens), logs, len(scores))
        return scores

    def _beliefs(self, scores: np.ndarray) -> np.ndarray:
        morphs = self._readings.morphs
        odds = np.exp(scores - np.maximum.reduceat(scores, self._firsts)[morphs])
        return odds / np.add.reduceat(odds, self._firsts)[morphs]

    def counts(self, beliefs: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """How many tokens are expected to be of each datum."""
        words, data, options, _ = self._readings
        masses = np.append(beliefs, 1)[options].prod(axis=1) * chances
        shares = masses / np.maximum(np.bincount(words, masses), 1e-300)[words] * self._tokens[words]
        return np.bincount(data[data >= 0], shares[data >= 0], self._size)

    def fitted(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights that these lead to, and whether each option is then chosen."""
        beliefs = self._beliefs(-0.01 * self._ranks)
        for _ in range(ROUNDS):
            chances = self._chances(weights)
            for _ in range(SWEEPS):
                beliefs = (beliefs + self._beliefs(self._scores(beliefs, chances))) / 2
            weights = self.refitted(self.counts(beliefs, chances), weights, ITERATIONS)
        return weights, self._chosen(weights, beliefs)

    def refitted(self, counts: np.ndarray, weights: np.ndarray, iterations: int) -> np.ndarray:
        return optimum(self._likelihood, counts, self._prior, weights, iterations, lambda done: None).weights

    def _chosen(self, weights: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        """The morphs of one slot after another are settled, so that no two change on the strength of each other."""
        morphs, chances = self._readings.morphs, self._chances(weights)
        for column in [*self._readings.options.T[::-1]] * 2:
            order = np.lexsort((-self._scores(beliefs, chances), morphs))
            best = np.bincount(order[self._firsts], minlength=len(morphs))
            beliefs = np.where(np.isin(morphs, morphs[column[column >= 0]]), best, beliefs)
        return np.isin(np.arange(len(morphs)), np.lexsort((-beliefs, morphs))[self._firsts])

    def choices(self, chosen: np.ndarray) -> list[int]:
        """For each morph, the place of the chosen option among its own."""
        return self._ranks[chosen].tolist()

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """The readings that have only chosen options."""
        return np.flatnonzero(np.append(chosen, True)[self._readings.options].all(axis=1))

    def fit_of(self, weights: np.ndarray, chosen: np.ndarray) -> float:
        logs = np.full(len(self._tokens), np.log(IMPOSSIBLE))
        rows = self.rows(chosen)
        logs[self._readings.words[rows]] = np.log(self._chances(weights))[rows]
        return float(self._tokens @ logs)
