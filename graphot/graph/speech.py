"""What speakers say."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.engine.speech import drawn_paths
from graphot.graph.paths import Path, read_paths
from graphot.model.levels import Level


class Speech:
    """Draws candidates from a lattice, each under its ranking's noise. A path that recurs is read only once."""

    def __init__(self, lattice: Lattice, levels: Sequence[Level]) -> None:
        self.lattice = lattice
        self._read = cache(lambda arcs: next(read_paths(lattice, [arcs], levels)))

    def paths(self, ranking: Ranking, draws: int, rng: np.random.Generator) -> list[tuple[Path, int]]:
        return [(self._read(arcs), count) for arcs, count in drawn_paths(self.lattice, ranking, draws, rng).items()]

    def forms(self, level: Level, ranking: Ranking, draws: int, rng: np.random.Generator) -> Counter[str]:
        return tally(self.paths(ranking, draws, rng), level)


def tally(drawn: Iterable[tuple[Path, int]], level: Level) -> Counter[str]:
    """How often each form on a level was drawn."""
    counts: Counter[str] = Counter()
    for path, count in drawn:
        counts[path.form_on(level)] += count
    return counts
