"""Lattices that are too large or too many to keep. Each is built when it is evaluated, as far as the ranking needs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphot.engine.best import DIGITS, ENDLESS, find_digits, foresee
from graphot.engine.elimination import DecisionRule, Workspace
from graphot.engine.jit import by_kind, inlined, kernel, routine, signed
from graphot.engine.packing import ARC, BUNDLE, EXTENT, Pack
from graphot.engine.product import SOURCE, TARGET, Product, Transducer
from graphot.engine.ragged import Ragged
from graphot.engine.search import GOAL, Frontier, Prices, advance, begin, gather
from graphot.model import limits
from graphot.model.errors import LimitError

STORED = -1
BUNDLES_A_LINK = 6

# For a node of the lattice that is being written: its number of exits, its first link among those kept, its number as
# a state, and a place on the stack.
_NODE = np.dtype([(name, np.int32) for name in ("exits", "kept", "number", "stack")])


@dataclass(frozen=True)
class Deferred:
    """In the pack, each of these lattices is only a stand-in, which has its columns and no marks.

    `rows` has a row number for each lattice of the pack, or STORED. For each row, `entries` has the state where the
    first of the `stages` starts. Beside the pack's columns are the `marks` of one path of each. `seats` has each
    constraint's column in the `product`, and `spellings` has the letters of each label that the last stage writes.
    """

    stages: list[Transducer]
    product: Product
    rows: np.ndarray
    entries: np.ndarray
    marks: np.ndarray
    seats: np.ndarray
    spellings: Ragged

    @cached_property
    def heads(self) -> tuple[Product, np.ndarray]:
        """The product with each form's arcs in the first stage priced apart, and the state after each form's last."""
        product, firsts = self.product, self.product.first_arcs()
        starts = self.stages[0].arcs[self.stages[0].arcs[:, SOURCE] == 0, TARGET]
        ends = np.append(starts[1:], product.starts[1])
        arcs = np.arange(firsts[1], firsts[ends[-1]])
        rows = len(product.bundles) + arcs - np.repeat(firsts[starts], firsts[ends] - firsts[starts])
        return product.priced_apart(slice(arcs[0], arcs[-1] + 1), rows), ends[np.searchsorted(starts, self.entries)]


class Builder(NamedTuple):
    """A pack with its deferred lattices, and one thread's room for building them. `built` has the latest, and
    `places` the column there for each of the product's.

    Once a lattice has found too little room, its number is left in `failed`, and no further one is built.
    """

    pack: Pack
    product: Product
    rows: np.ndarray
    entries: np.ndarray
    ends: np.ndarray
    firsts: np.ndarray
    to_go: np.ndarray
    marks: np.ndarray
    seats: np.ndarray
    weights: np.ndarray
    places: np.ndarray
    spellings: Ragged
    last_stage: int
    frontier: Frontier
    prices: Prices
    kept: np.ndarray
    nodes: np.ndarray
    ordered: np.ndarray
    built: Pack
    failed: np.ndarray

    @classmethod
    def of(cls, pack: Pack, deferred: Deferred) -> Builder:
        """Memory is taken only as it is written to."""
        (product, ends), links = deferred.heads, limits.LATTICE_ARCS
        product = product._replace(starts=product.starts.copy())
        nodes, letters = links // limits.LINKS_A_NODE, links * int(deferred.spellings.sizes().max())
        built = Pack(
            np.zeros(2, EXTENT),
            np.empty(nodes + 1, np.uint32),
            np.empty(links, ARC),
            np.empty(links, np.uint8),
            np.zeros(links * BUNDLES_A_LINK, BUNDLE),
            pack.columns,
            np.empty(links, np.uint32),
            np.empty(letters, np.int32),
            pack.cells[:0],
            np.zeros(1),
        )
        return cls(
            pack,
            product,
            deferred.rows,
            deferred.entries,
            ends,
            product.first_arcs(),
            np.empty(((ends - deferred.entries).max(), DIGITS)),
            deferred.marks,
            deferred.seats,
            np.zeros(len(product.columns)),
            np.zeros(len(product.columns), int),
            deferred.spellings,
            len(product.arcs) - len(deferred.stages[-1].arcs),
            Frontier.sized_for(product, DIGITS, nodes, links),
            Prices(np.empty((product.arcs["price"].max() + 1, DIGITS)), np.empty(DIGITS), np.empty(DIGITS), False),
            np.empty((links, 2), np.int32),
            np.empty(nodes, _NODE),
            np.empty(links, np.int32),
            built,
            np.full(1, STORED),
        )


Lattices = Pack | Builder
"""Where kernels get lattices from."""


def opened(pack: Pack, deferred: Deferred | None) -> tuple[Lattices, Workspace]:
    """For one thread."""
    if deferred is None:
        return pack, Workspace.sized_for(pack)
    builder = Builder.of(pack, deferred)
    built = builder.built
    return builder, Workspace.sized_for(
        pack, state=len(built.first_arcs), arc=len(built.arcs), bundle=len(built.bundles)
    )


def check_room(source: Lattices) -> None:
    """For after a kernel, whose results are void if this raises."""
    if isinstance(source, Builder) and source.failed[0] != STORED:
        source.failed[0] = STORED
        raise LimitError(
            f"One input's candidates need more than {limits.LATTICE_ARCS:,} arcs, even without those that cannot win. "
            f"Under MaxEnt or a negative weight none can be left out. {limits.NARROW}"
        )


def lattice_for(
    source: Lattices, lattice: int, constraints: np.ndarray, rule: DecisionRule, work: Workspace
) -> tuple[Pack, int]:
    """`fetch` for Python, with all paths."""
    if isinstance(source, Pack) or source.rows[lattice] == STORED:
        return (source if isinstance(source, Pack) else source.pack), lattice
    _build_whole(source, lattice, constraints, rule, work)
    check_room(source)
    return source.built, 0


@routine
def _build(
    builder: Builder, lattice: int, constraints: np.ndarray, rule: DecisionRule, temperature: float, work: Workspace
) -> None:
    """At temperature 0 only the best paths can be chosen, and otherwise all."""
    product, frontier, row = builder.product, builder.frontier, builder.rows[lattice]
    (costs, slack, cap, _), extents, seats = builder.prices, builder.built.extents, builder.seats
    extents[0].column = first = builder.pack.extents[lattice].column
    extents[1].column = end = builder.pack.extents[lattice + 1].column
    columns, marks, slack = (
        builder.pack.columns[first:end],
        builder.marks[first:end],
        slack[: 0 if temperature else DIGITS],
    )
    for column in range(len(columns)):
        builder.places[seats[columns[column].constraint]] = column
    digits = find_digits(
        product.bundles, columns, constraints, rule, work, costs, slack, seats, builder.weights, marks, cap
    )
    prices = Prices(costs, slack[:digits], cap, False)
    product.starts[0] = builder.entries[row]
    foresee(product, builder.firsts, builder.entries[row], builder.ends[row], costs, prices.slack, builder.to_go)
    for digit in range(digits):
        cap[digit] -= builder.to_go[0, digit]
    begin(product, prices.slack, frontier)
    advance(product, prices, frontier, cap, signed(ENDLESS))
    count = gather(product, prices, frontier, cap, builder.kept, costs[:0])[0]
    if frontier.tally[0].full or not _write(builder, count, _arrange(builder, count), work.to_go):
        builder.failed[0] = lattice


@inlined
def _arrange(builder: Builder, count: int) -> int:
    """Number the nodes from the goal back, each after all that it leads to, and order the links by their sources.

    Returns the number of states.
    """
    links, kept, nodes, first_arcs = builder.frontier.links, builder.kept, builder.nodes, builder.built.first_arcs
    for index in range(count):
        source = nodes[links[kept[index, 0]].source]
        source.exits, source.kept = 0, count
    states = 1
    for index in range(count - 1, -1, -1):
        source = nodes[links[kept[index, 0]].source]
        states += source.exits == 0
        source.exits += 1
        source.number, nodes[kept[index, 1]].kept = source.exits, index
    nodes[0].stack, nodes[GOAL].number = GOAL, 0
    waiting, state, arc = 1, states, count
    while waiting:
        waiting, state = waiting - 1, state - 1
        node = nodes[waiting].stack
        # Until now `number` has kept the count of exits. From now on `exits` is the place for the next of them.
        arc -= nodes[node].number
        nodes[node].number, nodes[node].exits, first_arcs[state] = state, arc, arc
        index = signed(nodes[node].kept)
        while index < count and kept[index, 1] == node:
            before = links[kept[index, 0]].source
            nodes[before].exits -= 1
            if not nodes[before].exits:
                nodes[waiting].stack = before
                waiting += 1
            index += 1
    for index in range(count):
        source = nodes[links[kept[index, 0]].source]
        builder.ordered[source.exits] = index
        source.exits += 1
    return states


@inlined
def _write(builder: Builder, count: int, states: int, paths: np.ndarray) -> bool:
    """Pack the links that were kept. False if their marks find too little room."""
    built, product, frontier, (starts, letters) = builder.built, builder.product, builder.frontier, builder.spellings
    bundles, spoken = 1, 0
    for state in range(states):
        paths[state] = state == 0
    for arc in range(count):
        number, target = builder.kept[builder.ordered[arc], 0], builder.kept[builder.ordered[arc], 1]
        link, parent = frontier.links[number], 0
        for step in range(link.first, link.end):
            index = signed(product.arcs[frontier.steps[step]].bundle)
            while index:
                if bundles == len(built.bundles):
                    return False
                old, new = product.bundles[index], built.bundles[bundles]
                new.parent, new.column, new.times = parent, builder.places[old.column], old.times
                parent, bundles, index = bundles, bundles + 1, signed(old.parent)
        last = frontier.steps[link.end - 1]
        label = product.arcs[last].output if last >= builder.last_stage else 0
        for letter in range(starts[label], starts[label + 1]):
            built.letters[spoken] = letters[letter]
            spoken += 1
        source, state = builder.nodes[link.source].number, builder.nodes[target].number
        built.arcs[arc].target, built.arcs[arc].bundle, built.letter_ends[arc] = state, parent, spoken
        built.lasts[arc] = arc + 1 == built.first_arcs[source + 1]
        paths[state] += paths[source]
    end = built.extents[1]
    end.state, end.arc, end.bundle, end.letter = states, count, bundles, spoken
    built.log_counts[0] = np.log(paths[states - 1])
    return True


@kernel
def _build_whole(builder: Builder, lattice: int, constraints: np.ndarray, rule: DecisionRule, work: Workspace) -> None:
    _build(builder, lattice, constraints, rule, 1.0, work)


@inlined
def _latest(builder: Builder, lattice: int) -> tuple[Pack, int]:
    if builder.rows[lattice] == STORED or builder.failed[0] != STORED:
        return builder.pack, signed(lattice)
    return builder.built, signed(0)


@inlined
def _fetch(
    builder: Builder, lattice: int, constraints: np.ndarray, rule: DecisionRule, temperature: float, work: Workspace
) -> tuple[Pack, int]:
    if builder.rows[lattice] != STORED and builder.failed[0] == STORED:
        _build(builder, lattice, constraints, rule, temperature, work)
    return _latest(builder, lattice)


stored = by_kind({Pack: inlined(lambda pack: pack), Builder: inlined(lambda builder: builder.pack)})
"""The pack that has a lattice's columns."""

fetch = by_kind({Pack: inlined(lambda pack, lattice, *_: (pack, lattice)), Builder: _fetch})
"""The pack that has all of a lattice's paths that can be chosen, and its number there."""

latest = by_kind({Pack: inlined(lambda pack, lattice: (pack, lattice)), Builder: _latest})
"""The same again for the lattice that was fetched last."""
