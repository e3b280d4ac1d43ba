"""How often each constraint is above each other one, when noise is added to their values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from graphot.compiled.speaker import Speaker
from graphot.graph.tabular import Tabular
from graphot.model.errors import LimitError

MOST_CONSTRAINTS = 1_000


class Pairwise(NamedTuple):
    higher: str
    lower: str
    probability: float


@dataclass(frozen=True, repr=False)
class Dominance(Tabular[Pairwise]):
    """For each pair of constraints, the probability that the one with the `higher` value is above the `lower`."""

    noise: float = 0

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        return Pairwise._fields, self.rows

    def _remarks(self) -> list[str]:
        return [f"Under noise {self.noise:g}."]


def dominance(speaker: Speaker) -> Dominance:
    """The difference of two disharmonies is normal, with twice the noise's variance. Equal ones count a half."""
    ranking, noise, schedule = speaker.ranking(), float(speaker.settings.noise), speaker.grammar.written.schedule
    if len(ranking.names) > MOST_CONSTRAINTS:
        raise LimitError(f"Pairs are listed for at most {MOST_CONSTRAINTS:,} constraints.")

    def chance(higher: str, lower: str) -> float:
        high, low = ranking.index[higher], ranking.index[lower]
        gap = math.inf if ranking.strata[high] < ranking.strata[low] else ranking.values[high] - ranking.values[low]
        return math.erfc(-gap / (2 * noise)) / 2 if noise else 1.0 if gap else 0.5

    pairs = combinations([name for tier in ranking.tiers() for name in tier], 2)
    return Dominance([Pairwise(*own, chance(*own)) for own in pairs if len({*map(schedule.position, own)}) == 1], noise)
