"""Distributions over paths: uniform among tied winners (Algorithm 4), or in proportion to exp(-cost) for MaxEnt."""

import math

import numpy as np

from graphot.engine.elimination import (
    EXPONENTIAL_MAXENT,
    MAXENT,
    ROUNDING,
    DecisionRule,
    PackedLattice,
    Workspace,
    eliminate,
    is_one_path,
    lattice_in,
    price,
    prune,
    prune_again,
    weight_of,
)
from graphot.engine.jit import inlined, kernel, pasted, routine, signed
from graphot.engine.noise import uniform
from graphot.engine.packing import Pack

NEGLIGIBLE = 40.0
HUGE = 20.0
"""Beside a weight of exp(HUGE), a float has too few digits left for the small ones."""


@pasted
def distribute(
    pack: Pack, lattice: int, constraints: np.ndarray, rule: DecisionRule, temperature: float, work: Workspace
) -> tuple[int, float]:
    """Leave the paths that can be chosen in `work.alive`; return the number of arcs and the log of the paths' mass.

    At temperature 0 those are the optimal paths, each with mass 1; otherwise all, with mass exp(-cost/temperature).
    `work.share` is the chance of taking each arc from its origin, and `work.log_mass[0]` minus the log of a cheapest
    path's chance.
    """
    part = lattice_in(pack, lattice)
    if temperature:
        alive = _likely(part, pack.log_counts[lattice], constraints, rule.decision, temperature, work)
    else:
        alive = eliminate(part, constraints, rule, work)
        if is_one_path(work.origin, alive):
            for index in range(alive):
                work.share[index] = 1.0
            work.log_mass[0] = 0.0
            return alive, 0.0
    return alive, _normalize(part, alive, temperature > 0, work)


@routine
def _likely(
    part: PackedLattice, log_count: float, constraints: np.ndarray, decision: int, temperature: float, work: Workspace
) -> int:
    """Drop the arcs that all paths together could not give a share that a float would notice.

    Huge exponential weights leave only the paths that tie on them. Those then cancel, and are left out of the costs.
    """
    alive, ceiling, slack = signed(0), math.inf, NEGLIGIBLE + log_count
    while True:
        peak = _peak(part, constraints, ceiling) if decision == EXPONENTIAL_MAXENT else 0.0
        scale, total = peak if peak > HUGE else 0.0, 0.0
        for column in range(len(part.columns)):
            height = constraints[part.columns[column].constraint].disharmony
            heat = temperature * part.columns[column].scale
            work.weight[column] = weight_of(decision, height - scale) / heat if height < ceiling else 0.0
            total += abs(work.weight[column]) * part.columns[column].reach
        margin = slack * math.exp(-scale) + total * ROUNDING
        alive = prune_again(part, alive, margin, work) if alive else prune(part, margin, work)
        if not scale:
            break
        ceiling = peak - HUGE / 2
    if ceiling < math.inf:
        price(part.bundles, work.weight, work.cost)
    return alive


@inlined
def _peak(part: PackedLattice, constraints: np.ndarray, ceiling: float) -> float:
    peak = -math.inf
    for column in range(len(part.columns)):
        if peak < constraints[part.columns[column].constraint].disharmony < ceiling:
            peak = constraints[part.columns[column].constraint].disharmony
    return peak


@routine
def _normalize(part: PackedLattice, alive: int, priced: bool, work: Workspace) -> float:
    """Each state keeps its cheapest cost apart from the log of its mass relative to that, so that neither large
    weights nor large counts leave the range or swallow the other."""
    share, to_go, log_mass = work.share, work.to_go, work.log_mass
    to_go[len(part.first_arcs) - 1] = log_mass[len(part.first_arcs) - 1] = 0.0
    end = alive
    while end:
        state, start, cheapest = work.origin[end - 1], end, math.inf
        while start and work.origin[start - 1] == state:
            start -= 1
            arc = part.arcs[work.alive[start]]
            share[start] = to_go[arc.target] + (work.cost[arc.bundle] if priced else 0.0)
            cheapest = cheapest if cheapest < share[start] else share[start]
        best, total = math.inf, 0.0
        for index in range(start, end):
            share[index] = share[index] - cheapest - log_mass[part.arcs[work.alive[index]].target]
            best = best if best < share[index] else share[index]
        for index in range(start, end):
            gap = share[index] - best
            share[index] = 1.0 if gap == 0 else math.exp(-gap) if gap < NEGLIGIBLE else 0.0
            total += share[index]
        to_go[state], log_mass[state] = cheapest, -best
        if total != 1.0:
            log_mass[state] += math.log(total)
            for index in range(start, end):
                share[index] /= total
        end = start
    return log_mass[0] - to_go[0]


@inlined
def temperature_of(rule: DecisionRule) -> float:
    return 1.0 if rule.decision >= MAXENT else 0.0


@inlined
def choose(arcs: np.ndarray, alive: int, work: Workspace, rng: np.ndarray) -> int:
    """Draw one path from a distribution, leave its arcs in `work.alive`, and return their number."""
    state = length = index = 0
    while index < alive:
        if work.origin[index] == state:
            if work.share[index] < 1.0:
                draw = uniform(rng) - work.share[index]
                while draw >= 0 and index + 1 < alive and work.origin[index + 1] == state:
                    index += 1
                    draw -= work.share[index]
            work.alive[length] = work.alive[index]
            state = signed(arcs[work.alive[index]].target)
            length += 1
        index += 1
    return length


@inlined
def spells(pack: Pack, lattice: int, path: np.ndarray, length: int, form: np.ndarray) -> bool:
    """Whether a path spells this form. After its letters, that has ~n for each letter n that it leaves out."""
    at, position = pack.extents[lattice], 0
    if len(form) and form[len(form) - 1] < 0:
        return _spells_in_part(pack.letters[at.letter :], pack.letter_ends[at.arc :], path[:length], form)
    for step in range(length):
        arc = at.arc + path[step]
        for index in range(signed(pack.letter_ends[arc - 1]) if path[step] else 0, signed(pack.letter_ends[arc])):
            if position == len(form) or pack.letters[at.letter + index] != form[position]:
                return False
            position += 1
    return position == len(form)


@routine
def _spells_in_part(letters: np.ndarray, ends: np.ndarray, path: np.ndarray, form: np.ndarray) -> bool:
    position = 0
    for arc in path:
        for index in range(signed(ends[arc - 1]) if arc else 0, signed(ends[arc])):
            letter, last = signed(letters[index]), len(form) - 1
            if letter == form[position]:
                position += 1
                continue
            while last >= 0 and form[last] < 0 and form[last] != ~letter:
                last -= 1
            if last < 0 or form[last] >= 0:
                return False
    return form[position] < 0


@inlined
def mean_marks(part: PackedLattice, alive: int, work: Workspace) -> None:
    """Leave each column's expected number of marks under a distribution in `work.weight`."""
    flow, carried = work.to_go, work.cost
    for state in range(len(part.first_arcs)):
        flow[state] = state == 0
    for bundle in range(len(part.bundles)):
        carried[bundle] = 0.0
    for column in range(len(part.columns)):
        work.weight[column] = 0.0
    for index in range(alive):
        arc, amount = part.arcs[work.alive[index]], flow[work.origin[index]] * work.share[index]
        flow[arc.target] += amount
        carried[arc.bundle] += amount
    for index in range(len(part.bundles) - 1, 0, -1):
        if carried[index]:
            bundle = part.bundles[index]
            carried[bundle.parent] += carried[index]
            work.weight[bundle.column] += carried[index] * bundle.times
    for column in range(len(part.columns)):
        work.weight[column] /= part.columns[column].scale


@kernel
def optimal_arcs(
    pack: Pack,
    lattices: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    work: Workspace,
    starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """The arcs of all optimal paths of each lattice, as ragged rows."""
    starts[0] = 0
    for row in range(len(lattices)):
        alive = eliminate(lattice_in(pack, lattices[row]), constraints, rule, work)
        for index in range(alive):
            out[starts[row] + index] = work.alive[index]
        starts[row + 1] = starts[row] + alive


@kernel
def arc_chances(pack: Pack, lattice: int, constraints: np.ndarray, rule: DecisionRule, work: Workspace) -> int:
    """`distribute` without noise, for Python."""
    return distribute(pack, lattice, constraints, rule, temperature_of(rule), work)[0]


@kernel
def expectations(
    pack: Pack,
    lattices: np.ndarray,
    amounts: np.ndarray,
    constraints: np.ndarray,
    work: Workspace,
    log_masses: np.ndarray,
    marks: np.ndarray,
) -> None:
    """For MaxEnt: each lattice's log partition sum, and its expected marks times its amount, added to `marks`."""
    for row in range(len(lattices)):
        part, rule = lattice_in(pack, lattices[row]), DecisionRule(MAXENT, 1, -math.inf)
        alive, log_masses[row] = distribute(pack, lattices[row], constraints, rule, 1.0, work)
        if amounts[row]:
            mean_marks(part, alive, work)
            for column in range(len(part.columns)):
                marks[part.columns[column].constraint] += amounts[row] * work.weight[column]
