"""The forward-backward algorithm over each form's own small graph, composed with one transducer that all share."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, kernel, signed, unsigned

FLOOR = 1e-150
"""No share is taken to be less than this, so that none is lost to underflow."""

TRUSTED = 1e130
"""A sum is void if a share could count so much later on that the floor might matter."""


class Front(NamedTuple):
    """Form i has the nodes from `firsts[i]` to `firsts[i + 1]`. A node has the arcs from its `entering` to the next
    one's, which come from earlier nodes and write labels."""

    firsts: np.ndarray
    entering: np.ndarray
    labels: np.ndarray
    sources: np.ndarray


class Back(NamedTuple):
    """The entries for a label and a state begin at `starts[label * states + state]`. Those of label 0, which reads
    nothing, lead to higher states."""

    states: int
    starts: np.ndarray
    targets: np.ndarray


class Tables(NamedTuple):
    """For each node and back state: the mass that has `arrived`, the same once it has `spread` along the entries that
    read nothing, and what each is worth. All are 0 but for the `counts` states that are `active`.

    A node's masses are shares of exp(its `scale`), and were divided by their `peak` to get there.
    """

    arrived: np.ndarray
    spread: np.ndarray
    arrived_worth: np.ndarray
    spread_worth: np.ndarray
    active: np.ndarray
    counts: np.ndarray
    scales: np.ndarray
    peaks: np.ndarray

    @classmethod
    def sized_for(cls, front: Front, back: Back) -> Tables:
        shape = int(np.diff(front.firsts).max()), back.states
        arrived, spread, arrived_worth, spread_worth = np.zeros((4, *shape))
        by_node = np.zeros(shape[0], int), np.zeros(shape[0]), np.zeros(shape[0])
        return cls(arrived, spread, arrived_worth, spread_worth, np.empty(shape, np.uint32), *by_node)


@inlined
def _push(back: Back, masses: np.ndarray, row: int, mass: float, after: np.ndarray) -> None:
    mass = max(mass, FLOOR)
    for entry in range(unsigned(back.starts[row]), unsigned(back.starts[row + 1])):
        after[back.targets[entry]] += mass * masses[entry]


@inlined
def _pull(back: Back, masses: np.ndarray, row: int, flow: float, worth: np.ndarray, flows: np.ndarray) -> float:
    """`_push` in reverse: what the mass is worth, from what those after it are."""
    total = 0.0
    for entry in range(unsigned(back.starts[row]), unsigned(back.starts[row + 1])):
        later = worth[back.targets[entry]]
        total += masses[entry] * later
        flows[entry] += flow * later
    return total


@inlined
def _gather(
    front: Front, back: Back, own: np.ndarray, shared: np.ndarray, first: int, node: int, tables: Tables
) -> None:
    """As in composition, an arc of the front that writes nothing never follows an entry that reads nothing."""
    arcs, arrived, scale = (
        range(front.entering[first + node], front.entering[first + node + 1]),
        tables.arrived,
        -math.inf,
    )
    for arc in arcs:
        scale = max(scale, tables.scales[front.sources[arc] - first] + math.log(own[arc]))
    for arc in arcs:
        source, label = front.sources[arc] - first, front.labels[arc]
        factor = math.exp(tables.scales[source] - scale) * own[arc]
        for state in tables.active[source, : tables.counts[source]]:
            if label:
                _push(back, shared, label * back.states + state, tables.spread[source, state] * factor, arrived[node])
            elif arrived[source, state]:
                arrived[node, state] += max(arrived[source, state] * factor, FLOOR)
    tables.scales[node] = scale


@inlined
def _settle(back: Back, shared: np.ndarray, node: int, tables: Tables) -> None:
    arrived, spread, active, count, peak = tables.arrived[node], tables.spread[node], tables.active[node], 0, 0.0
    for state in range(unsigned(back.states)):
        mass = arrived[state] + spread[state]
        if mass:
            spread[state], active[count], peak = mass, state, peak + mass
            count += 1
            _push(back, shared, signed(state), mass, spread)
    for state in active[:count]:
        arrived[state] /= peak
        spread[state] /= peak
    tables.counts[node], tables.peaks[node] = count, peak
    tables.scales[node] += math.log(peak)


@kernel
def forward_backward(
    front: Front,
    back: Back,
    own: np.ndarray,
    shared: np.ndarray,
    forms: np.ndarray,
    amounts: np.ndarray,
    tables: Tables,
    logs: np.ndarray,
    own_flows: np.ndarray,
    shared_flows: np.ndarray,
) -> None:
    """Each form's log mass, or NaN, where the front's arcs have masses of their `own` and the back's `shared` ones.

    A flow is the derivative, by one of those masses, of the log masses times their amounts.
    """
    arrived, spread, arrived_worth, spread_worth, active, counts, scales, peaks = tables
    for index in range(len(forms)):
        first, amount, most = front.firsts[forms[index]], amounts[index], 0.0
        last = front.firsts[forms[index] + 1] - first - 1
        for node in range(last + 1):
            if node:
                _gather(front, back, own, shared, first, node, tables)
            else:
                arrived[0, 0], scales[0] = 1.0, 0.0
            _settle(back, shared, node, tables)
        for node in range(last, -1, -1):
            worth, later = arrived_worth[node], spread_worth[node]
            for state in active[node, : counts[node]][::-1]:
                later[state] += (node == last) + _pull(
                    back, shared, state, spread[node, state] * amount, later, shared_flows
                )
                worth[state] += later[state]
                most += worth[state] / peaks[node]
            for arc in range(front.entering[first + node], front.entering[first + node + 1] if counts[node] else 0):
                source, label, total = front.sources[arc] - first, front.labels[arc], 0.0
                step = math.exp(scales[source] - scales[node])
                factor = step * own[arc]
                for state in active[source, : counts[source]]:
                    if label:
                        mass = spread[source, state]
                        gain = _pull(
                            back, shared, label * back.states + state, mass * factor * amount, worth, shared_flows
                        )
                        spread_worth[source, state] += gain * factor
                    else:
                        mass, gain = arrived[source, state], worth[state]
                        arrived_worth[source, state] += gain * factor
                    total += mass * gain
                own_flows[arc] += total * step * amount
                most += total * step
            for state in active[node, : counts[node]]:
                arrived[node, state] = spread[node, state] = worth[state] = later[state] = 0.0
        logs[index] = scales[last] if most < TRUSTED else math.nan
