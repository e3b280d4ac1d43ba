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
from graphot.engine.forward_backward import FLOOR, Back, Front, Tables, forward_backward
from graphot.engine.product import END, OUTPUT, SOURCE, TARGET, Product, Transducer, longest
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import Legend
from graphot.model import limits
from graphot.model.errors import LimitError

ARC_WORK = 100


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
            marks += csr_array(
                (at["times"] / product.columns["scale"][at["column"]], (owners, seats[at["column"]])), marks.shape
            )
            bundle = at["parent"]
        return cls(csr_array((np.ones(len(entries)), (entries, kinds))), marks)


class Sums:
    """`names` are the constraints, in the order of the weights."""

    def __init__(self, deferred: Deferred, legend: Legend, names: list[str]) -> None:
        self._legend, self._index = legend, {name: number for number, name in enumerate(names)}
        stages = deferred.stages
        least, best = math.inf, len(stages)
        for split in range(len(stages), 0, -1):
            labels = np.unique(stages[split - 1].arcs[:, OUTPUT])
            try:
                back = self._back(labels[labels > 0], stages[split:])
            except NoRoomError:
                break
            # Each stage that goes to the back saves work, until one comes that multiplies its states.
            if (work := self._work(stages[:split], deferred.entries, back[0])) > 2 * least:
                break
            if work <= least:
                least, best, (self.back, self._back_terms) = work, split, back
        self.front, self._front_terms = self._front(stages[:best], deferred.entries)

    def _work(self, stages: list[Transducer], entries: np.ndarray, back: Back) -> float:
        """About how many additions a form takes at most. The fronts of all forms must fit."""
        searcher = Searcher(stages, self._legend, max(limits.SUMMED_LINKS // len(entries), 1))
        try:
            links = searcher.links({0: entries[len(entries) // 2]})
        except NoRoomError:
            return math.inf
        sizes = np.diff(back.starts[:: back.states]) + ARC_WORK
        return float((sizes[0] + back.states) * links.targets.max() + sizes[searcher.labels(links)[1]].sum())

    def _terms(self, entries: np.ndarray, steps: Ragged, product: Product) -> Terms:
        names = list(self._legend.constraints)
        seats = np.array([self._index.get(names[number], 0) for number in product.columns["constraint"]], int)
        return Terms.of(entries, steps, product, seats, len(self._index))

    def _back(self, labels: np.ndarray, stages: list[Transducer]) -> tuple[Back, Terms]:
        arcs = np.column_stack([np.zeros_like(labels), labels, labels, labels == END]).astype(np.int32)
        searcher = Searcher([Transducer(arcs, Ragged.of([()] * len(arcs))), *stages], self._legend, limits.SUMMED_LINKS)
        searcher.product.many[0] = len(labels) + 1  # A link that stopped halfway would need a state for its label.
        links = searcher.links()
        read, states = searcher.labels(links)[0], int(links.targets.max()) + 1
        product = searcher.product
        del searcher
        places = np.argsort(
            np.argsort(_depths(links.sources[read == 0], links.targets[read == 0], states), kind="stable")
        )
        rows = read.astype(np.int64) * states + places[links.sources]
        keys, entries = np.unique(rows * states + places[links.targets], return_inverse=True)
        starts = np.searchsorted(keys // states, np.arange((labels.max() + 1) * states + 1)).astype(np.uint32)
        back = Back(states, starts, (keys % states).astype(np.uint32))
        return back, self._terms(entries, links.steps, product)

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
            raise LimitError(f"A fit sums over all candidates, and these are too many. {limits.NARROW}") from None
        firsts = offsets([int(part.targets.max()) + 1 for part in parts])
        shifts = np.repeat(firsts[:-1], [len(part.sources) for part in parts])
        sources, targets = (np.concatenate([part[end] for part in parts]) + shifts for end in (0, 1))
        forms = np.repeat(np.arange(len(parts)), np.diff(firsts))
        places = np.argsort(np.lexsort((_depths(sources, targets, firsts[-1]), forms)))
        order = np.argsort(places[targets], kind="stable")
        entering = np.searchsorted(places[targets][order], np.arange(firsts[-1] + 1))
        front = Front(firsts, entering, np.concatenate(labels)[order], places[sources][order])
        return front, self._terms(np.argsort(order), Ragged.stacked([part.steps for part in parts]), searcher.product)

    def priced(self, weights: np.ndarray) -> Priced:
        with np.errstate(over="ignore"):
            kinds = [np.exp(-(terms.marks @ weights)).clip(FLOOR) for terms in (self._front_terms, self._back_terms)]
        return Priced(kinds[0], kinds[1], self._front_terms.counts @ kinds[0], self._back_terms.counts @ kinds[1])

    def summed(self, priced: Priced, rows: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log mass of each of these forms, or NaN, and the sum of their expected marks, each times its amount."""
        masses, flows = np.empty(len(rows)), (np.zeros(len(priced.front)), np.zeros(len(priced.back)))
        tables = Tables.sized_for(self.front, self.back)
        forward_backward(self.front, self.back, priced.front, priced.back, rows, amounts, tables, masses, *flows)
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


def _depths(sources: np.ndarray, targets: np.ndarray, nodes: int) -> np.ndarray:
    """The length of the longest way to each node, from anywhere."""
    arcs = np.zeros((nodes + len(sources), 4), np.int32)
    arcs[:, SOURCE] = np.append(np.zeros(nodes), sources[::-1] + 1)
    arcs[:, TARGET] = np.append(np.arange(nodes), targets[::-1]) + 1
    return longest(arcs, np.ones(len(arcs), bool), 0, True)[1:]
