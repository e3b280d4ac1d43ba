"""Derivations that may end in a wanted form, as packed tableaus whose arcs lead from one to the next.

A step's **regret** is how far it is from winning: under MaxEnt minus the log of its probability, under weights its
excess cost, and under OT how far the values must move. The closest derivation has the least regret in all.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from graphot.engine.elimination import (
    OT,
    DecisionRule,
    PackedLattice,
    Workspace,
    eliminate,
    lattice_in,
    price,
    weight_of,
)
from graphot.engine.jit import inlined, kernel, routine, signed
from graphot.engine.noise import stream, uniform
from graphot.engine.packing import Pack
from graphot.engine.ranking import Ranking

ASTRAY = -1
"""Where an arc leads from which no wanted form can be reached. One that ends in the form n leads to ENDED - n."""

ENDED = -2
MOST_STEPS = 2_000
SWEEPS = 5_000
LOSS, STEP, STRATUM = 1e-3, 1e-7, 1e6
"""The regret of losing at all; of any step, so that a circle of ties is left; and of passing a `strata` line."""


class Routes(NamedTuple):
    """Beside the pack's arcs, `leads` has the lattice that each leads to. An input's lattices are side by side, from
    its first to `ends[first]`. The other arrays are one thread's room for one input."""

    leads: np.ndarray
    ends: np.ndarray
    regrets: np.ndarray
    to_go: np.ndarray
    visits: np.ndarray
    route: np.ndarray

    @classmethod
    def of(cls, pack: Pack, leads: np.ndarray, ends: np.ndarray) -> Routes:
        arcs = pack.extents["arc"]
        most_arcs, lattices = (arcs[ends] - arcs[:-1]).max(), (ends - np.arange(len(ends))).max()
        room = np.empty(most_arcs), np.empty(lattices), np.empty((2, lattices)), np.empty((MOST_STEPS, 2), np.int64)
        return cls(leads, ends, *room)

    def apart(self, pack: Pack) -> Routes:
        """The same with room of its own."""
        return Routes.of(pack, self.leads, self.ends)

    def closest(self, pack: Pack, first: int, form: int, ranking: Ranking) -> list[int]:
        """The arcs of the closest derivation, in a pack that numbers constraints as the ranking does."""
        work, temperature = Workspace.sized_for(pack), float(ranking.maxent)
        length = _closest(pack, self, first, form, ranking.records(), ranking.rule, temperature, work, stream(0))
        return self.route[:length, 1].tolist()

    def likelihood(
        self, pack: Pack, tasks: np.ndarray, ranking: Ranking, amounts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Under MaxEnt, each task's log-probability, and the gradient of their sum with these amounts."""
        logs, gradient, work = np.empty(len(tasks)), np.zeros(len(ranking.names)), Workspace.sized_for(pack)
        _likelihood(pack, self, tasks, amounts, ranking.records(), ranking.rule, work, stream(0), logs, gradient)
        return logs, gradient


@inlined
def _add_marks(part: PackedLattice, arc: int, times: float, marks: np.ndarray) -> None:
    index = part.arcs[arc].bundle
    while index:
        column = part.bundles[index].column
        marks[column] += times * part.bundles[index].times / part.columns[column].scale
        index = part.bundles[index].parent


@inlined
def _gap(part: PackedLattice, arc: int, winner: int, constraints: np.ndarray, marks: np.ndarray) -> float:
    """From the highest constraint that prefers the winner down to the highest that prefers the arc, or to the lowest.

    Of two arcs with the same gap, the closer has fewer marks that the winner lacks, or else lacks more of the winner's.
    """
    for column in range(len(part.columns)):
        marks[column] = 0.0
    _add_marks(part, arc, 1.0, marks)
    _add_marks(part, winner, -1.0, marks)
    against, favour, lowest, worse, better = -math.inf, -math.inf, math.inf, 0.0, 0.0
    for column in range(len(part.columns)):
        constraint = constraints[part.columns[column].constraint]
        height = constraint.disharmony - STRATUM * constraint.stratum
        lowest = min(lowest, height)
        worse, better = worse + max(marks[column], 0.0), better + max(-marks[column], 0.0)
        if marks[column] > 0:
            against = max(against, height)
        elif marks[column] < 0:
            favour = max(favour, height)
    return max(against - max(favour, lowest), 0.0) + LOSS * (worse + 1 / (2 + better))


@routine
def _regret(
    part: PackedLattice,
    leads: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    temperature: float,
    work: Workspace,
    regrets: np.ndarray,
) -> None:
    """Of each arc of one step."""
    alive = eliminate(part, constraints, rule, work)
    winner, total = signed(work.alive[0]), 0.0
    if rule.decision != OT:
        for column in range(len(part.columns)):
            own = part.columns[column]
            work.weight[column] = weight_of(rule.decision, constraints[own.constraint].disharmony) / own.scale
        price(part.bundles, work.weight, work.cost)
    for arc in range(len(part.arcs)):
        if rule.decision != OT:
            regrets[arc] = max(work.cost[part.arcs[arc].bundle] - work.cost[part.arcs[winner].bundle], 0.0)
            total += math.exp(-regrets[arc]) if temperature else 0.0
        else:
            regrets[arc] = 0.0 if leads[arc] == ASTRAY else _gap(part, arc, winner, constraints, work.weight)
    added = math.log(total) if temperature else LOSS
    for arc in range(len(part.arcs)):
        regrets[arc] += added
    for index in range(0 if temperature else alive):
        regrets[work.alive[index]] = 0.0


@inlined
def _onward(routes: Routes, arc: int, first: int, first_arc: int, form: int) -> float:
    """The regret of an arc and of the rest of the way from it."""
    lead = routes.leads[arc]
    rest = routes.to_go[lead - first] if lead >= 0 else 0.0 if lead == ENDED - form else math.inf
    return routes.regrets[arc - first_arc] + rest


@inlined
def _together(one: float, other: float, summed: np.bool_) -> float:
    least = min(one, other)
    if summed and least < math.inf:
        return least - math.log1p(math.exp(least - max(one, other)))
    return least


@routine
def settle(
    pack: Pack,
    routes: Routes,
    first: int,
    form: int,
    constraints: np.ndarray,
    rule: DecisionRule,
    temperature: float,
    summed: np.bool_,
    work: Workspace,
    rng: np.ndarray,
) -> None:
    """Leave in `to_go` each step's least regret to the form or, if all ways are `summed`, minus their log-probability.

    The steps are swept until nothing changes. Ways that are equally close are told apart at random.
    """
    end, first_arc = routes.ends[first], pack.extents[first].arc
    for lattice in range(first, end):
        low, high = pack.extents[lattice].arc, pack.extents[lattice + 1].arc
        regrets, routes.to_go[lattice - first] = routes.regrets[low - first_arc :], math.inf
        _regret(lattice_in(pack, lattice), routes.leads[low:], constraints, rule, temperature, work, regrets)
        for arc in range(0 if summed else high - low):
            regrets[arc] += STEP * (1 + uniform(rng)) if routes.leads[low + arc] != ASTRAY else 0.0
    for _ in range(SWEEPS):
        changed = False
        for lattice in range(end - 1, first - 1, -1):
            least = math.inf
            for arc in range(pack.extents[lattice].arc, pack.extents[lattice + 1].arc):
                least = _together(least, _onward(routes, arc, first, first_arc, form), summed)
            changed |= least < routes.to_go[lattice - first] - 1e-12
            routes.to_go[lattice - first] = least
        if not changed:
            break


@routine
def follow(pack: Pack, routes: Routes, first: int, form: int, summed: np.bool_, rng: np.ndarray) -> int:
    """After `settle`, leave the closest way in `route`, or one drawn by its probability. Returns its length."""
    lattice, first_arc = first, pack.extents[first].arc
    for step in range(MOST_STEPS if routes.to_go[0] < math.inf else 0):
        best, least = 0, math.inf
        for arc in range(pack.extents[lattice].arc, pack.extents[lattice + 1].arc):
            own = _onward(routes, arc, first, first_arc, form)
            if own < math.inf:
                # The least of costs with Gumbel noise is drawn in proportion to exp(-cost).
                own += math.log(-math.log(1 - uniform(rng))) if summed else 0.0
                if own < least:
                    best, least = arc, own
        routes.route[step, 0], routes.route[step, 1] = lattice, best
        lattice = routes.leads[best]
        if lattice < 0:
            return step + 1
    return 0


@kernel
def _closest(
    pack: Pack,
    routes: Routes,
    first: int,
    form: int,
    constraints: np.ndarray,
    rule: DecisionRule,
    temperature: float,
    work: Workspace,
    rng: np.ndarray,
) -> int:
    settle(pack, routes, first, form, constraints, rule, temperature, np.bool_(False), work, rng)
    return follow(pack, routes, first, form, np.bool_(False), rng)


@inlined
def _visit(pack: Pack, routes: Routes, first: int, form: int) -> None:
    """How often the derivations of the form pass each step, on average, in the first row of `visits`."""
    end, first_arc, visits, arriving = routes.ends[first], pack.extents[first].arc, routes.visits[0], routes.visits[1]
    for lattice in range(end - first):
        visits[lattice], arriving[lattice] = 0.0, lattice == 0
    for _ in range(SWEEPS):
        moved = 0.0
        for lattice in range(first, end):
            amount, arriving[lattice - first] = arriving[lattice - first], 0.0
            visits[lattice - first] += amount
            moved += amount
            for arc in range(pack.extents[lattice].arc, pack.extents[lattice + 1].arc if amount else 0):
                if routes.leads[arc] >= 0:
                    share = math.exp(routes.to_go[lattice - first] - _onward(routes, arc, first, first_arc, form))
                    arriving[routes.leads[arc] - first] += amount * share
        if moved < 1e-12:
            break


@kernel
def _likelihood(
    pack: Pack,
    routes: Routes,
    tasks: np.ndarray,
    amounts: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    work: Workspace,
    rng: np.ndarray,
    logs: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """At each step, the marks expected of all candidates less those expected of the ones on the way to the form."""
    for row in range(len(tasks)):
        first, form = tasks[row].parse, tasks[row].answer
        settle(pack, routes, first, form, constraints, rule, 1.0, np.bool_(True), work, rng)
        logs[row], first_arc = -routes.to_go[0], pack.extents[first].arc
        if not amounts[row] or routes.to_go[0] == math.inf:
            continue
        _visit(pack, routes, first, form)
        for lattice in range(first, routes.ends[first]):
            part, low, amount = lattice_in(pack, lattice), pack.extents[lattice].arc, routes.visits[0, lattice - first]
            for column in range(len(part.columns)):
                work.weight[column] = 0.0
            for arc in range(len(part.arcs) if amount else 0):
                wanted = math.exp(routes.to_go[lattice - first] - _onward(routes, low + arc, first, first_arc, form))
                _add_marks(part, arc, math.exp(-routes.regrets[low + arc - first_arc]) - wanted, work.weight)
            for column in range(len(part.columns)):
                gradient[part.columns[column].constraint] += amounts[row] * amount * work.weight[column]
