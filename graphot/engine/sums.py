"""MaxEnt's sums over all paths of deferred lattices, which are never built for it.

The stages are parted in two. The front ones are composed with each form, into a small graph of its own. The back ones
are composed with each other, once. Under given weights, all back arcs between two states that read one label add up to
a single number, so that a label is a sparse matrix, and a form's sum is a product of those along its front.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphot.engine.best import Links, NoRoomError, Searcher
from graphot.engine.deferred import Deferred
from graphot.engine.jit import inlined, kernel, unsigned
from graphot.engine.product import END, OUTPUT, SOURCE, TARGET, Product, Transducer, longest
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import Legend
from graphot.model import limits
from graphot.model.errors import LimitError

FLOOR = 1e-150
"""No share is taken to be less than this, so that none is lost to underflow."""

TRUSTED = 1e130
"""A sum is void if a share could count so much later on that the floor might matter."""


class Front(NamedTuple):
    """Form i has the nodes from `firsts[i]` to `firsts[i + 1]`, and each node the arcs from its `exits` to the next
    one's. Arcs lead to later nodes, or write END."""

    firsts: np.ndarray
    exits: np.ndarray
    labels: np.ndarray
    targets: np.ndarray


class Back(NamedTuple):
    """Label i has the rows from `firsts[i]` to `firsts[i + 1]`. A row has a source, and the entries from its `starts`
    to the next one's. Label 0 reads nothing, and its rows are in an order in which they can follow each other."""

    firsts: np.ndarray
    sources: np.ndarray
    starts: np.ndarray
    targets: np.ndarray


class Terms(NamedTuple):
    """How often each entry has each kind of link, and the marks of each kind."""

    counts: csr_array
    marks: csr_array

    @classmethod
    def of(cls, entries: np.ndarray, steps: Ragged, product: Product, seats: np.ndarray, size: int) -> Terms:
        """For links with these `steps`, each of which belongs to an entry. `seats` number the product's columns."""
        kinds, sizes, bundles = np.zeros(len(entries), np.int64), steps.sizes(), product.bundles
        for step in range(sizes.max()):
            kinds *= len(bundles)
            kinds[sizes > step] += product.arcs["bundle"][steps.items[steps.starts[:-1][sizes > step] + step]]
            _, examples, kinds = np.unique(kinds, return_index=True, return_inverse=True)
        own = steps.taken(examples)
        owners, bundle = np.repeat(np.arange(len(examples)), own.sizes()), product.arcs["bundle"][own.items]
        marks = csr_array((len(examples), size))
        while len(owners := owners[bundle > 0]):
            at = bundles[bundle[bundle > 0]]
            marks += csr_array((at["times"].astype(float), (owners, seats[at["column"]])), marks.shape)
            bundle = at["parent"]
        return cls(csr_array((np.ones(len(entries)), (entries, kinds))), marks)


class Sums:
    """`names` are the constraints, in the order of the weights."""

    def __init__(self, deferred: Deferred, legend: Legend, names: list[str]) -> None:
        self._legend, self._index = legend, {name: number for number, name in enumerate(names)}
        stages = deferred.stages
        for split in range(min(2, len(stages)), len(stages) + 1):
            labels = np.unique(stages[split - 1].arcs[:, OUTPUT])
            try:
                self.back, self._back_terms, self.states = self._back(labels[labels > 0], stages[split:])
                break
            except NoRoomError:
                continue
        self.front, self._front_terms = self._front(stages[:split], deferred.entries)

    def _terms(self, entries: np.ndarray, steps: Ragged, product: Product) -> Terms:
        names = list(self._legend.constraints)
        seats = np.array([self._index[names[number]] for number in product.columns["constraint"]], int)
        return Terms.of(entries, steps, product, seats, len(self._index))

    def _back(self, labels: np.ndarray, stages: list[Transducer]) -> tuple[Back, Terms, int]:
        arcs = np.column_stack([np.zeros_like(labels), labels, labels, labels == END]).astype(np.int32)
        searcher = Searcher([Transducer(arcs, Ragged.of([()] * len(arcs))), *stages], self._legend, limits.SUMMED_LINKS)
        links = searcher.links()
        read, states = searcher.labels(links)[0], int(links.targets.max()) + 1
        product = searcher.product
        del searcher
        order = np.argsort(_depths(links.sources[read == 0], links.targets[read == 0], states), kind="stable")
        places = np.argsort(order)
        keys, entries = np.unique(
            (read.astype(np.int64) * states + places[links.sources]) * states + links.targets, return_inverse=True
        )
        rows, starts = np.unique(keys // states, return_index=True)
        firsts = np.searchsorted(rows // states, np.arange(labels.max() + 2))
        back = Back(firsts, order[rows % states], np.append(starts, len(keys)), (keys % states).astype(np.uint32))
        return back, self._terms(entries, links.steps, product), states

    def _front(self, stages: list[Transducer], entries: np.ndarray) -> tuple[Front, Terms]:
        searcher, parts, labels, size = Searcher(stages, self._legend, limits.LATTICE_ARCS), list[Links](), [], 0
        try:
            for entry in entries.tolist():
                parts.append(searcher.links({0: entry}))
                labels.append(searcher.labels(parts[-1])[1])
                size += len(labels[-1])
                if size * len(entries) > limits.SUMMED_LINKS * max(len(parts), min(len(entries), 20)):
                    raise NoRoomError
        except NoRoomError:
            raise LimitError("A fit sums over all candidates, and these are too many.") from None
        firsts = offsets([int(part.targets.max()) + 1 for part in parts])
        shifts = np.repeat(firsts[:-1], [len(part.sources) for part in parts])
        sources, targets = (np.concatenate([part[end] for part in parts]) + shifts for end in (0, 1))
        forms = np.repeat(np.arange(len(parts)), np.diff(firsts))
        places = np.argsort(np.lexsort((_depths(sources, targets, firsts[-1]), forms)))
        order = np.argsort(places[sources], kind="stable")
        exits = np.searchsorted(places[sources][order], np.arange(firsts[-1] + 1))
        front = Front(firsts, exits, np.concatenate(labels)[order], places[targets][order])
        return front, self._terms(np.argsort(order), Ragged.stacked([part.steps for part in parts]), searcher.product)

    def priced(self, weights: np.ndarray) -> Priced:
        with np.errstate(over="ignore"):
            kinds = [np.exp(-(terms.marks @ weights)).clip(FLOOR) for terms in (self._front_terms, self._back_terms)]
        return Priced(*kinds, self._front_terms.counts @ kinds[0], self._back_terms.counts @ kinds[1])

    def summed(self, priced: Priced, rows: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log mass of each of these forms, or NaN, and the sum of their expected marks, each times its amount."""
        nodes, masses = int(np.diff(self.front.firsts).max()), np.empty(len(rows))
        flows = np.zeros(len(priced.front)), np.zeros(len(priced.back))
        tables = Tables(*np.zeros((3, nodes, self.states)), np.zeros(self.states), np.zeros(nodes))
        _sum(self.front, self.back, priced.front, priced.back, rows, amounts, tables, masses, *flows)
        parts = zip((self._front_terms, self._back_terms), priced[:2], flows, strict=True)
        with np.errstate(invalid="ignore"):
            marks = [np.nan_to_num(kinds * (flow @ terms.counts)) @ terms.marks for terms, kinds, flow in parts]
        return masses, marks[0] + marks[1]


class Priced(NamedTuple):
    """The mass of each kind of link and of each entry, under some weights."""

    front_kinds: np.ndarray
    back_kinds: np.ndarray
    front: np.ndarray
    back: np.ndarray


class Tables(NamedTuple):
    """For each node and back state: the mass that has `arrived`, the same once it has `spread` along the arcs that read
    nothing, and the `worth` of what has arrived. A node's masses are shares of exp(its `scale`)."""

    arrived: np.ndarray
    spread: np.ndarray
    worth: np.ndarray
    spare: np.ndarray
    scales: np.ndarray


def _depths(sources: np.ndarray, targets: np.ndarray, nodes: int) -> np.ndarray:
    """The length of the longest way to each node, from anywhere."""
    arcs = np.zeros((nodes + len(sources), 4), np.int32)
    arcs[:, SOURCE] = np.append(np.zeros(nodes), sources[::-1] + 1)
    arcs[:, TARGET] = np.append(np.arange(nodes), targets[::-1]) + 1
    return longest(arcs, np.ones(len(arcs), bool), 0, True)[1:]


@inlined
def _push(back: Back, masses: np.ndarray, label: int, factor: float, before: np.ndarray, after: np.ndarray) -> None:
    for row in range(back.firsts[label], back.firsts[label + 1]):
        if before[back.sources[row]]:
            mass = max(before[back.sources[row]] * factor, FLOOR)
            for entry in range(unsigned(back.starts[row]), unsigned(back.starts[row + 1])):
                after[back.targets[entry]] += mass * masses[entry]


@inlined
def _pull(
    back: Back,
    masses: np.ndarray,
    label: int,
    factor: float,
    before: np.ndarray,
    later: np.ndarray,
    worth: np.ndarray,
    amount: float,
    flows: np.ndarray,
) -> float:
    """`_push` in reverse: from the worth of the `later` masses to that of those `before`. Returns that of the factor."""
    total = 0.0
    for row in range(back.firsts[label + 1] - 1, back.firsts[label] - 1, -1):
        mass = before[back.sources[row]]
        if mass:
            gain, flow = 0.0, mass * factor * amount
            for entry in range(unsigned(back.starts[row]), unsigned(back.starts[row + 1])):
                gain += masses[entry] * later[back.targets[entry]]
                flows[entry] += flow * later[back.targets[entry]]
            worth[back.sources[row]] += gain * factor
            total += gain * mass
    return total


@inlined
def _rescale(tables: Tables, node: int, scale: float) -> None:
    factor = math.exp(tables.scales[node] - scale)
    for state in range(len(tables.spare)):
        if tables.arrived[node, state]:
            tables.arrived[node, state] = max(tables.arrived[node, state] * factor, FLOOR)
    tables.scales[node] = scale


@inlined
def _forward(
    front: Front, back: Back, front_masses: np.ndarray, back_masses: np.ndarray, form: int, tables: Tables
) -> None:
    """As in composition, an arc of the front that writes nothing never follows one of the back that reads nothing."""
    first, (arrived, spread, _, spare, scales) = front.firsts[form], tables
    for node in range(front.firsts[form + 1] - first):
        scales[node] = -math.inf
        for state in range(len(spare)):
            arrived[node, state] = 0.0
    arrived[0, 0], scales[0] = 1.0, 0.0
    for node in range(front.firsts[form + 1] - first):
        peak = 0.0
        for state in range(len(spare)):
            peak = peak if peak > arrived[node, state] else arrived[node, state]
        if not peak:
            continue
        _rescale(tables, node, scales[node] + math.log(peak))
        for state in range(len(spare)):
            spread[node, state] = arrived[node, state]
        _push(back, back_masses, 0, 1.0, spread[node], spread[node])
        for arc in range(front.exits[first + node], front.exits[first + node + 1]):
            target, scale = front.targets[arc] - first, scales[node] + math.log(front_masses[arc])
            if scale > scales[target]:
                _rescale(tables, target, scale)
            factor = math.exp(scale - scales[target])
            if front.labels[arc]:
                _push(back, back_masses, front.labels[arc], factor, spread[node], arrived[target])
            for state in range(0 if front.labels[arc] else len(spare)):
                arrived[target, state] += arrived[node, state] and max(arrived[node, state] * factor, FLOOR)


@kernel
def _sum(
    front: Front,
    back: Back,
    front_masses: np.ndarray,
    back_masses: np.ndarray,
    forms: np.ndarray,
    amounts: np.ndarray,
    tables: Tables,
    masses: np.ndarray,
    front_flows: np.ndarray,
    back_flows: np.ndarray,
) -> None:
    """The forward-backward algorithm. A flow is the derivative of the log masses, times their amounts, by an entry."""
    arrived, spread, worth, spare, scales = tables
    for row in range(len(forms)):
        _forward(front, back, front_masses, back_masses, forms[row], tables)
        first, amount, peak = front.firsts[forms[row]], amounts[row], 0.0
        last = front.firsts[forms[row] + 1] - first - 1
        for state in range(len(spare)):
            worth[last, state] = 1.0
        for node in range(last - 1, -1, -1):
            for state in range(len(spare)):
                worth[node, state] = spare[state] = 0.0
            for arc in range(front.exits[first + node], front.exits[first + node + 1]):
                target, label, total = front.targets[arc] - first, front.labels[arc], 0.0
                if scales[node] == -math.inf or scales[target] == -math.inf:
                    continue
                step = math.exp(scales[node] - scales[target])
                factor = step * front_masses[arc]
                if label:
                    total = _pull(
                        back, back_masses, label, factor, spread[node], worth[target], spare, amount, back_flows
                    )
                for state in range(0 if label else len(spare)):
                    worth[node, state] += worth[target, state] * factor
                    total += worth[target, state] * arrived[node, state]
                front_flows[arc] += total * step * amount
            if scales[node] > -math.inf:
                _pull(back, back_masses, 0, 1.0, spread[node], spare, spare, amount, back_flows)
            for state in range(len(spare)):
                worth[node, state] += spare[state]
                peak += worth[node, state]
        masses[row] = scales[last] if peak < TRUSTED else math.nan
