"""The marks of the winners of many lattices."""

import numpy as np

from graphot.engine.deferred import Deferred, Lattices, check_room, fetch, opened, stored
from graphot.engine.elimination import DecisionRule, Workspace, eliminate, lattice_in
from graphot.engine.jit import kernel
from graphot.engine.packing import Pack
from graphot.engine.ranking import Ranking


def span(pack: Pack, lattice: int, part: str = "column") -> slice:
    """Where a lattice has its columns, or another part, in the pack's arrays."""
    return slice(*pack.extents[part][lattice : lattice + 2].tolist())


class Winners:
    """The winners of a pack's lattices. Each lattice keeps those of the last ranking that it was judged by."""

    def __init__(self, pack: Pack, constraints: int, deferred: Deferred | None = None) -> None:
        self.pack, self.constraints, (self._source, self._work) = pack, constraints, opened(pack, deferred)
        self.marks, self.ties = np.zeros(len(pack.columns), np.int32), np.zeros(len(pack.extents) - 1)
        self.paths = np.full((len(self.ties), np.diff(pack.extents["state"]).max()), -1, np.int32)
        self._gaps = np.zeros(constraints, np.int32)

    def evaluate(self, ranking: Ranking, lattices: np.ndarray) -> None:
        records, rule = ranking.records(), ranking.rule
        _find_winners(self._source, lattices, records, rule, self._work, self.marks, self.ties, self.paths)
        check_room(self._source)

    def violating(self, constraint: int | None) -> np.ndarray:
        """The lattices in which a constraint has a column; for None, all."""
        if constraint is None:
            return np.arange(len(self.ties))
        columns = np.flatnonzero(self.pack.columns["constraint"] == constraint)
        return np.searchsorted(self.pack.extents["column"], columns, side="right") - 1

    def profile(self, lattice: int, marks: np.ndarray | None = None) -> np.ndarray:
        """The winner's marks, or other marks for the lattice's columns, with a place for every constraint."""
        profile, columns = np.zeros(self.constraints, np.int32), span(self.pack, lattice)
        profile[self.pack.columns["constraint"][columns]] = self.marks[columns] if marks is None else marks
        return profile

    def match(self, wholes: np.ndarray, parts: np.ndarray, marks: np.ndarray | None = None) -> np.ndarray:
        """Whether each winner has the profile of the winner of a part of its lattice, or that part's `marks`."""
        same = np.empty(len(wholes), bool)
        _same_profiles(self.pack, wholes, self.marks, parts, self.marks if marks is None else marks, self._gaps, same)
        return same


@kernel
def _find_winners(
    source: Lattices,
    lattices: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    work: Workspace,
    marks: np.ndarray,
    ties: np.ndarray,
    paths: np.ndarray,
) -> None:
    """For each lattice: how many optimal paths tie, the marks of the first and, if the lattice is stored, its arcs.

    `marks` runs beside the pack's columns; `ties` and `paths` have a row for each of its lattices.
    """
    ways = work.log_mass
    for lattice in lattices:
        pack, number = fetch(source, lattice, constraints, rule, 0.0, work)
        part, own = lattice_in(pack, number), marks[stored(source).extents[lattice].column :]
        alive, reached, length = eliminate(part, constraints, rule, work), np.int64(0), 0
        for column in range(len(part.columns)):
            own[column] = 0
        for state in range(len(part.first_arcs)):
            ways[state] = state == 0
        for step in range(paths.shape[1]):
            paths[lattice, step] = -1
        for index in range(alive):
            arc = part.arcs[work.alive[index]]
            ways[arc.target] += ways[work.origin[index]]
            if work.origin[index] == reached:
                paths[lattice, min(length, paths.shape[1] - 1)], bundle = work.alive[index], arc.bundle
                reached, length = np.int64(arc.target), length + 1
                while bundle:
                    own[part.bundles[bundle].column] += np.int32(part.bundles[bundle].times)
                    bundle = part.bundles[bundle].parent
        ties[lattice] = ways[len(part.first_arcs) - 1]


@kernel
def _same_profiles(
    pack: Pack,
    wholes: np.ndarray,
    whole_marks: np.ndarray,
    parts: np.ndarray,
    part_marks: np.ndarray,
    gaps: np.ndarray,
    same: np.ndarray,
) -> None:
    """Compare the profiles of lattices with those of lattices that are part of them. `gaps` has a zero for each
    constraint, and is left so."""
    for row in range(len(wholes)):
        for column in range(pack.extents[parts[row]].column, pack.extents[parts[row] + 1].column):
            gaps[pack.columns[column].constraint] = part_marks[column]
        same[row] = True
        for column in range(pack.extents[wholes[row]].column, pack.extents[wholes[row] + 1].column):
            same[row] &= gaps[pack.columns[column].constraint] == whole_marks[column]
            gaps[pack.columns[column].constraint] = 0
