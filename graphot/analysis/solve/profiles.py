"""Violation profiles of packed lattices: the winner's, and those of all paths that could win."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from graphot.analysis.solve.space import Space
from graphot.engine.enumeration import arc_marks
from graphot.engine.jit import kernel
from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.engine.winners import span
from graphot.graph.paths import Path, read_paths
from graphot.model.errors import LimitError
from graphot.model.levels import Level


class TooManyError(LimitError):
    """An answer is too long to work out in full."""


def contending(pack: Pack, lattice: int, space: Space, most: int, sifted: float = math.inf) -> np.ndarray:
    """The profiles that win under some ranking or weighting, with a column for each of the lattice's.

    The end of an optimal path is optimal among the ends that leave the same state. So each state keeps only the
    profiles that can win there, and candidates are never listed. Sifting takes quadratic
    time, so a caller that can live with some bounded profiles says how many at most are `sifted` at one state.
    """
    arrays = {"state": pack.first_arcs, "arc": pack.arcs, "bundle": pack.bundles, "column": pack.columns}
    first_arcs, arcs, bundles, columns = (array[span(pack, lattice, name)] for name, array in arrays.items())
    local, kept = space.within(columns["constraint"])
    seats = np.searchsorted(kept, columns["constraint"])
    marks = np.zeros((len(arcs), local.size), np.int32)
    _arc_marks(arcs, bundles, seats, marks)
    first, targets = first_arcs.tolist(), arcs["target"].tolist()
    ends = {len(first) - 1: np.zeros((1, local.size), np.int32)}
    for state in reversed(range(len(first) - 1)):
        profiles = np.concatenate([marks[arc] + ends[targets[arc]] for arc in range(first[state], first[state + 1])])
        if local.size:
            profiles = profiles[np.unique(profiles.view(f"V{4 * local.size}"), return_index=True)[1]]
        # Profiles with few marks come first, because they are the quickest to show that another is bounded.
        profiles = profiles[np.argsort(profiles.sum(axis=1), kind="stable")] if local.size else profiles[:1]
        ends[state] = profiles[local.viable(profiles, local.given, most)] if len(profiles) <= sifted else profiles
        if len(ends[state]) > most:
            raise TooManyError(f"Over {most:,} candidates, or parts of candidates, can win.")
    return ends[0][:, seats]


def path_with(parts: Mapping[str, int], lattice: Lattice, levels: Sequence[Level]) -> Path:
    """A path whose marks have so many parts, in a lattice that has few different profiles."""
    names, marks = arc_marks(lattice)
    arcs = {0: {tuple(parts.get(name, 0) for name in names): tuple[int, ...]()}}
    for arc, (source, target) in enumerate(zip(lattice.sources.tolist(), lattice.targets.tolist(), strict=True)):
        for owed, path in arcs[source].items():
            arcs.setdefault(target, {}).setdefault(tuple((owed - marks[arc]).tolist()), (*path, arc))
    return next(read_paths(lattice, [arcs[lattice.final][(0,) * len(names)]], levels))


@kernel
def _arc_marks(arcs: np.ndarray, bundles: np.ndarray, seats: np.ndarray, marks: np.ndarray) -> None:
    for arc in range(len(arcs)):
        index = arcs[arc].bundle
        while index:
            marks[arc, seats[bundles[index].column]] += np.int32(bundles[index].times)
            index = bundles[index].parent
