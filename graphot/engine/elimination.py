"""Graph elimination (van Leussen 2020, §4.3.2), many constraints at a time.

Each round gives some constraints weights, finds the cheapest cost from each state to the end, and keeps the arcs
that lie on a cheapest path. What survives is again a lattice, whose paths are exactly those that are best so far, so
rounds can follow each other down the hierarchy. Under OT the weights are the units of a mixed-radix number: one mark
outweighs all the marks that lower constraints can give, and sums stay exact.
"""

import math
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, routine, signed, unsigned
from graphot.engine.packing import EXTENT, Pack
from graphot.engine.places import find_places
from graphot.model.settings import DECISIONS

OT, HG, LINEAR_OT, POSITIVE_HG, EXPONENTIAL_HG, MAXENT, EXPONENTIAL_MAXENT = range(len(DECISIONS))

EXACT = 2.0**52
# Each column of cells costs time, and the first few leave few candidates.
SIEVE = 2.0**22
ROUNDING = 1e-13
FIRST_ROUND = 0, 0, 0
_RESTART = np.array([-math.inf, math.inf])

CONSTRAINT = np.dtype(
    [(name, np.float64) for name in ("value", "disharmony", "plasticity", "height", "own", "target")]
    + [("drawn", np.int64), ("stratum", np.int16), ("touched", np.int16), ("spread", np.float32)]
)
"""A learner's constraint. The engine reads `disharmony` and `stratum`; the rest is for learning.

Her noise is multiplied by its `spread`.
"""

IGNORED = -1
"""The stratum of a constraint that plays no part."""


class DecisionRule(NamedTuple):
    """How to decide. Under OT, constraints with a disharmony at or below `floor` are ignored."""

    decision: int = OT
    strata: int = 1
    floor: float = -math.inf


class Workspace(NamedTuple):
    """Room for evaluating any lattice of a pack. The result is `alive`: arcs in order, each leaving its `origin`."""

    alive: np.ndarray
    origin: np.ndarray
    share: np.ndarray
    cost: np.ndarray
    to_go: np.ndarray
    log_mass: np.ndarray
    live: np.ndarray
    member: np.ndarray
    place: np.ndarray
    height: np.ndarray
    radix: np.ndarray
    unit: np.ndarray
    weight: np.ndarray

    @classmethod
    def sized_for(cls, pack: Pack, **least: int) -> Workspace:
        parts = EXTENT.names or ()
        return cls.of(**{part: max(np.diff(pack.extents[part]).max(), least.get(part, 0)) for part in parts})

    @classmethod
    def of(cls, **sizes: int) -> Workspace:
        def room(part: str, kind: type) -> np.ndarray:
            # The spare room keeps two threads' arrays off one cache line.
            return np.zeros(sizes.get(part, 0) + 64, kind)

        by_arc = room("arc", np.uint32), room("arc", np.uint32), room("arc", float)
        by_column = *(room("column", np.uint32) for _ in range(2)), *(room("column", float) for _ in range(4))
        by_state = room("state", float), room("state", float), room("state", np.bool_)
        return cls(*by_arc, room("bundle", float), *by_state, *by_column)


class PackedLattice(NamedTuple):
    """One lattice of a pack."""

    first_arcs: np.ndarray
    arcs: np.ndarray
    lasts: np.ndarray
    bundles: np.ndarray
    columns: np.ndarray
    cells: np.ndarray


@inlined
def lattice_in(pack: Pack, lattice: int) -> PackedLattice:
    at, end = pack.extents[lattice], pack.extents[lattice + 1]
    return PackedLattice(
        pack.first_arcs[at.state : end.state],
        pack.arcs[at.arc : end.arc],
        pack.lasts[at.arc : end.arc],
        pack.bundles[at.bundle : end.bundle],
        pack.columns[at.column : end.column],
        pack.cells[at.cell : end.cell],
    )


@inlined
def eliminate(part: PackedLattice, constraints: np.ndarray, rule: DecisionRule, work: Workspace) -> int:
    """Leave the arcs of all optimal paths in `work.alive`, and return their number."""
    alive, at = signed(0), FIRST_ROUND
    while len(part.arcs) >= len(part.first_arcs):  # A single path needs no judging.
        at, slack = weigh_round(
            part.columns, constraints, rule, at, EXACT if alive or not len(part.cells) else SIEVE, work
        )
        if not at[2]:
            break
        alive = prune_again(part, alive, slack, work) if alive else prune(part, slack, work)
        if is_one_path(work.origin, alive):
            break
    return alive if alive else _keep_all(part, work)


@inlined
def weigh_round(
    columns: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    at: tuple[int, int, int],
    most: float,
    work: Workspace,
) -> tuple[tuple[int, int, int], float]:
    """Leave the weights of the next round in `work.weight`, and return how far it got and its slack.

    It is `at` the next stratum, the next place in the present one, and that one's size: 0 after the last round.
    """
    stratum, top, count = signed(at[0]), signed(at[1]), signed(at[2])
    while top == count:
        if stratum == rule.strata:
            return (stratum, signed(0), signed(0)), 0.0
        count, top = _gather(columns, constraints, stratum, rule.floor, work), 0
        stratum += 1
        if rule.decision == OT or _is_exponential(rule.decision):
            find_places(work.height, count, work.place, work.unit)
        for index in range(count if rule.decision == OT else 0):
            work.radix[work.place[index]] += columns[work.member[index]].reach
    if rule.decision == OT:
        return (stratum, _weigh_by_rank(top, count, most, work), count), 0.0
    top, slack = _weigh_by_value(columns, rule.decision, top, count, work)
    return (stratum, top, count), slack


@inlined
def _gather(columns: np.ndarray, constraints: np.ndarray, stratum: int, floor: float, work: Workspace) -> int:
    """List a stratum's columns. All others get no weight."""
    count = unsigned(0)
    for column in range(len(columns)):
        constraint = constraints[columns[column].constraint]
        work.member[count], work.height[count] = column, constraint.disharmony
        work.weight[column], work.radix[column] = 0.0, 1.0
        count += unsigned((constraint.stratum == stratum) & (constraint.disharmony > floor))
    return signed(count)


@inlined
def _weigh_by_rank(top: int, count: int, most: float, work: Workspace) -> int:
    """Weigh as many places from `top` down as sums up to `most` keep apart, and return the first that is left."""
    end, size = top + 1, work.radix[unsigned(top)]
    while end < count and size * work.radix[unsigned(end)] <= most:
        size *= work.radix[unsigned(end)]
        end += 1
    size = 1.0
    for place in range(end - 1, top - 1, -1):
        work.unit[unsigned(place)], size = size, size * work.radix[unsigned(place)]
    for index in range(count):
        place = work.place[index]
        work.weight[work.member[index]] = work.unit[place] * ((top <= place) & (place < end))
    return end


@inlined
def _is_exponential(decision: int) -> bool:
    return decision in (EXPONENTIAL_HG, EXPONENTIAL_MAXENT)


@inlined
def weight_of(decision: int, disharmony: float) -> float:
    if decision == LINEAR_OT:
        return max(disharmony, 0.0)
    if decision == POSITIVE_HG:
        return max(disharmony, 1.0)
    if decision in (EXPONENTIAL_HG, EXPONENTIAL_MAXENT):
        return math.exp(min(disharmony, 600.0))
    return disharmony


@inlined
def _weigh_by_value(columns: np.ndarray, decision: int, top: int, count: int, work: Workspace) -> tuple[int, float]:
    """Weigh a stratum, and return the first place that is left and the difference in cost that counts as a tie.

    Exponential weights can be too far apart for one sum, so the much smaller ones get another round.
    """
    exponential = _is_exponential(decision)
    peak, end, total = 0.0, count, 0.0
    for index in range(count if exponential else 0):
        if work.place[index] == top:
            peak = work.height[index]
    for index in range(count):
        column = work.member[index]
        work.weight[column] = 0.0
        if not exponential or work.place[index] >= top:
            work.weight[column] = weight_of(decision, work.height[index] - peak)
            total += abs(work.weight[column]) * columns[column].reach
            if exponential and work.weight[column] < 1e-6:
                end = min(end, signed(work.place[index]))
    return end, total * ROUNDING


@inlined
def price(bundles: np.ndarray, weights: np.ndarray, costs: np.ndarray) -> None:
    """The cost of every bundle under the columns' weights."""
    costs[0] = 0.0
    for index in range(unsigned(1), unsigned(len(bundles))):
        bundle = bundles[index]
        costs[index] = costs[bundle.parent] + bundle.times * weights[bundle.column]


@routine
def _price_cells(part: PackedLattice, work: Workspace) -> None:
    """The same for the arcs' own bundles, from the columns that have a weight."""
    count, sums = unsigned(len(part.arcs)), work.share
    for arc in range(count):
        sums[arc] = 0.0
    for column in range(len(part.columns)):
        weight, first = work.weight[column], unsigned(column) * count
        if weight != 0:
            for arc in range(count):
                sums[arc] += weight * part.cells[first + arc]
    for arc in range(count):
        work.cost[part.arcs[arc].bundle] = sums[arc]


@inlined
def prune(part: PackedLattice, slack: float, work: Workspace) -> int:
    """Keep the arcs that cost at most `slack` more than the best way on. Only a first round looks at every arc."""
    first, arcs, cost, to_go, live = part.first_arcs, part.arcs, work.cost, work.to_go, work.live
    if len(part.cells):
        _price_cells(part, work)
    else:
        price(part.bundles, work.weight, work.cost)
    final = len(first) - 1
    to_go[final] = 0.0
    # One loop with no branch: a state's last arc raises the running minimum to infinity before it lowers it.
    best, source, arc = 0.0, unsigned(final), unsigned(len(arcs))
    while arc:
        arc -= unsigned(1)
        total, floor = cost[arcs[arc].bundle] + to_go[arcs[arc].target], _RESTART[part.lasts[arc]]
        best = best if best > floor else floor
        best = best if best < total else total
        source -= unsigned(part.lasts[arc])
        to_go[source] = best
    for state in range(final):
        live[state] = state == 0
    alive = 0
    for state in range(final):
        if live[state]:
            for arc in range(first[state], first[state + 1]):
                if cost[arcs[arc].bundle] + to_go[arcs[arc].target] <= to_go[state] + slack:
                    work.alive[alive], work.origin[alive], live[arcs[arc].target] = arc, state, True
                    alive += 1
    return alive


@inlined
def prune_again(part: PackedLattice, alive: int, slack: float, work: Workspace) -> int:
    """A later round, which prices only the few survivors."""
    state = -1
    for index in range(alive - 1, -1, -1):
        arc = part.arcs[work.alive[index]]
        total, bundle = work.to_go[arc.target], arc.bundle
        while bundle:
            total += part.bundles[bundle].times * work.weight[part.bundles[bundle].column]
            bundle = part.bundles[bundle].parent
        if work.origin[index] != state or total < work.to_go[state]:
            state = signed(work.origin[index])
            work.to_go[state], work.live[state] = total, state == 0
        work.share[index] = total
    kept = 0
    for index in range(alive):
        state = signed(work.origin[index])
        if work.live[state] and work.share[index] <= work.to_go[state] + slack:
            work.alive[kept], work.origin[kept] = work.alive[index], state
            work.live[part.arcs[work.alive[index]].target] = True
            kept += 1
    return kept


@inlined
def _keep_all(part: PackedLattice, work: Workspace) -> int:
    for state in range(len(part.first_arcs) - 1):
        for arc in range(part.first_arcs[state], part.first_arcs[state + 1]):
            work.alive[arc], work.origin[arc] = arc, state
    return len(part.arcs)


@inlined
def is_one_path(origin: np.ndarray, alive: int) -> bool:
    forks = 0
    for index in range(1, alive):
        forks += origin[index] == origin[index - 1]
    return forks == 0
