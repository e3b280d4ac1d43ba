"""What single paths cost, exactly: for setting two side by side, and for listing them from the best down."""

import heapq
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from graphot.engine.elimination import ROUNDING
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.engine.tags import Mark
from graphot.model.marks import exact

Violations = Mapping[str, float]


class Verdict(NamedTuple):
    """The constraints of the highest tier that tells two paths apart, and how much worse the first does on them."""

    tier: list[str]
    excess: float


def cost_of(violations: Violations, ranking: Ranking) -> float:
    """The weighted sum of some marks."""
    return math.fsum(ranking.weights[name] * times for name, times in violations.items())


def verdict(path: Violations, winner: Violations, ranking: Ranking) -> Verdict | None:
    """None if they tie. Marks cancel before they are weighed, so that a huge shared weight hides nothing."""
    for tier in ranking.pools({*path, *winner}):
        terms = [ranking.weights[name] * exact(path.get(name, 0) - winner.get(name, 0)) for name in tier]
        if abs(excess := math.fsum(terms)) > ROUNDING * sum(map(abs, terms)):
            return Verdict(tier, excess)
    return None


def best_first(lattice: Lattice, ranking: Ranking) -> Iterator[tuple[int, ...]]:
    """The arcs of every path, from the most harmonic down, at a cost that grows only with the number taken.

    It is A* search, with each state's exact cost to the end as its estimate. Costs are integers of any size.
    """
    units = _units(lattice, ranking)
    parts = zip(lattice.legend.tags, lattice.legend.table()["times"].tolist(), strict=True)
    prices = [units.get(tag.constraint, 0) * times if isinstance(tag, Mark) else 0 for tag, times in parts]
    costs = [sum(map(prices.__getitem__, row)) for row in lattice.tags.rows()]
    exits, targets = lattice.exits(), lattice.targets.tolist()
    to_go = [0] * (lattice.final + 1)
    for state in reversed(range(lattice.final)):
        to_go[state] = min(costs[arc] + to_go[targets[arc]] for arc in exits[state])
    heap: list[tuple[int, tuple[int, ...], int]] = [(to_go[0], (), 0)]
    while heap:
        total, arcs, state = heapq.heappop(heap)
        if state == lattice.final:
            yield arcs
        for arc in exits[state]:
            heapq.heappush(heap, (total - to_go[state] + costs[arc] + to_go[targets[arc]], (*arcs, arc), targets[arc]))


def _units(lattice: Lattice, ranking: Ranking) -> dict[str, int]:
    """What a mark of each constraint costs, such that a higher tier or stratum outweighs all below it."""
    used = {mark.constraint for mark in lattice.marks()}
    groups: dict[tuple[int, float], dict[str, int]] = {}
    for name in used & ranking.index.keys():
        stratum, value = int(ranking.strata[ranking.index[name]]), float(ranking.values[ranking.index[name]])
        if ranking.decision == "ot":
            groups.setdefault((stratum, -value), {})[name] = 1
        else:
            weight = Fraction(f"{ranking.weights[name]:.14e}")
            groups.setdefault((stratum, 0), {})[name] = round(weight * 10**60)
    units: dict[str, int] = {}
    unit = 1
    for key in sorted(groups, reverse=True):
        units |= {name: weight * unit for name, weight in groups[key].items()}
        unit *= max(1, *map(abs, groups[key].values())) << 40
    return units
