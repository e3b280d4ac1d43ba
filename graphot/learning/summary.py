"""What a population's results come to."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from graphot.graph.paths import Path
from graphot.learning.results import Learner, Result
from graphot.model.data import Datum


class Choice(NamedTuple):
    """A path, the `learners` whose best parse it is, their `share` of all, and how many also `produce` the datum."""

    path: Path
    learners: int
    share: float
    produce: int


class Pair(NamedTuple):
    """A datum with its paths, the most common first."""

    datum: Datum
    choices: list[Choice]


def pairs_of(result: Result) -> list[Pair]:
    learners = [learner for learner in result.learners if learner.paths]
    pairs = []
    for index, datum in enumerate(result.data):
        chosen = Counter(learner.paths[index] for learner in learners)
        right = Counter(learner.paths[index] for learner in learners if learner.produced[index])
        choices = [Choice(path, count, count / len(learners), right[path]) for path, count in chosen.most_common()]
        pairs.append(Pair(datum, choices))
    return pairs


def ranks(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """One more than the number of constraints above each: in a higher stratum, or in its own with a higher value."""
    # Complex numbers sort by their real part and then by their imaginary part.
    keys = np.empty(len(values), complex)
    keys.real, keys.imag = strata, -values
    return np.sort(keys).searchsorted(keys) + 1


def success_interval(learners: Sequence[Learner]) -> tuple[float, float]:
    """The 95% score interval of the success rate (Wilson 1927), which stays sound at 0% and at 100%.

    scipy.stats has it too, but importing that would add 50 MB and over half a second to every run.
    """
    if not learners:
        return 0.0, 1.0
    count, successes, z = len(learners), sum(bool(one.success) for one in learners), NormalDist().inv_cdf(0.975)
    middle, half = successes + z * z / 2, z * math.sqrt(successes * (count - successes) / count + z * z / 4)
    low, high = ((middle + side * half) / (count + z * z) for side in (-1, 1))
    return low if successes else 0.0, high if successes < count else 1.0


def mean_of(learners: Sequence[Learner], figure: str) -> float | None:
    """The mean of one of the learners' figures, or None if none of them has it."""
    known = [value for learner in learners if (value := getattr(learner, figure)) is not None]
    return float(np.mean(known)) if known else None


def varies(learners: Sequence[Learner]) -> bool:
    """Whether they have a distance that is not just their error."""
    return any(learner.distance not in (None, learner.error) for learner in learners)


def figures_of(learners: Sequence[Learner]) -> dict[str, Any]:
    low, high = success_interval(learners) if learners else (None, None)
    means = {"mean_error": mean_of(learners, "error"), "success_rate": mean_of(learners, "success")}
    return {"learners": len(learners), **means, "success_low": low, "success_high": high}
