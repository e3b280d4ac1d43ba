"""Builds only that part of a composition in which the best paths lie.

A node is a state of each stage. Nodes are taken from the cheapest on (Dijkstra's algorithm), and those that cost more
than a whole path are never left. That is right only if no arc lowers a cost, so the caller gives only digits in which
none does. With no digits at all, it builds the whole composition.

A link joins two nodes by one arc of each of some neighbouring stages: the first reads nothing, and each further one
reads what the one before it wrote. As in OpenFst's sequence filter, a link that ends above the stage where the last one
began could have come first, and is left out. So each derivation is one path.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, kernel, routine, signed, unsigned
from graphot.engine.product import END, Product, arcs_reading
from graphot.engine.queue import DONE, UNSEEN, Queue, lower, order, take

GOAL, START = range(2)
NONE = -1

# After a node's states come the stage that the next link must reach. Where many arcs lead to many, a link stops
# halfway, at a node that also has the stage that is to go on, the label for it, and the stage where the link began.
NEED, STAGE, LABEL, BEGAN = range(-4, 0)

LINK = np.dtype([(name, np.int32) for name in ("source", "other", "first", "end")])
# For each stage of a link that is being made: its next arc, the end of its arcs, the row of `sums` that has the cost
# so far, and whether a stage up to here had many arcs.
CURSOR = np.dtype([(name, np.int64) for name in ("at", "end", "sum", "wide")])
TALLY = np.dtype([(name, np.int64) for name in ("nodes", "links", "steps", "mask", "taken", "full")])


class Prices(NamedTuple):
    """A row of `costs` for each price, and each digit's `slack`. No path is wanted that costs more than `cap`.

    Without `losers`, only the cheapest links into each node are kept.
    """

    costs: np.ndarray
    slack: np.ndarray
    cap: np.ndarray
    losers: bool


class Frontier(NamedTuple):
    """What a search has built. A node has a row of `keys`, and its `last` link, each of which leads to an `other` one
    into the same node. A link's arcs are among the `steps`. The tally is `full` if there was too little room."""

    keys: np.ndarray
    last: np.ndarray
    slots: np.ndarray
    links: np.ndarray
    steps: np.ndarray
    forward: Queue
    backward: Queue
    tally: np.ndarray
    key: np.ndarray
    cursors: np.ndarray
    sums: np.ndarray

    @classmethod
    def sized_for(cls, product: Product, digits: int, nodes: int, links: int) -> Frontier:
        """Memory is taken only as it is written to."""
        stages = len(product.starts)
        return cls(
            np.empty((nodes, stages + 4), np.int32),
            np.empty(nodes, np.int32),
            np.empty(1 << max(2 * nodes, 1024).bit_length(), np.int32),
            np.empty(links, LINK),
            np.empty(links * min(stages, 4) + stages, np.int32),
            Queue.sized_for(nodes, digits),
            Queue.sized_for(nodes, digits),
            np.zeros(4, TALLY),
            np.zeros(stages + 4, np.int32),
            np.zeros(stages + 16, CURSOR),
            np.zeros((stages + 16, digits)),
        )


@inlined
def _slot(frontier: Frontier, key: np.ndarray) -> int:
    """Where the table has the node with this key, or room for it."""
    code, mask = signed(0), unsigned(frontier.tally[0].mask)
    for part in range(unsigned(len(key))):
        code = (code + key[part]) * 0x2545F4914F6CDD1D
    slot = unsigned(code >> 32) & mask
    while frontier.slots[slot] != NONE:
        node, part = unsigned(frontier.slots[slot]), unsigned(0)
        while part < len(key) and frontier.keys[node, part] == key[part]:
            part += unsigned(1)
        if part == len(key):
            break
        slot = (slot + unsigned(1)) & mask
    return slot


@routine
def _resize(frontier: Frontier, slots: int) -> None:
    frontier.tally[0].mask = slots - 1
    for slot in range(slots):
        frontier.slots[slot] = NONE
    for node in range(START, frontier.tally[0].nodes):
        frontier.slots[_slot(frontier, frontier.keys[node])] = node


@inlined
def _node(frontier: Frontier) -> int:
    """The node that has the frontier's `key`, which is made if it is new."""
    tally, slot = frontier.tally[0], _slot(frontier, frontier.key)
    node = signed(frontier.slots[slot])
    if node == NONE:
        node = frontier.slots[slot] = tally.nodes
        tally.nodes += 1
        for part in range(len(frontier.key)):
            frontier.keys[node, part] = frontier.key[part]
        frontier.last[node], frontier.forward.place[node] = NONE, UNSEEN
        if 2 * node > tally.mask:
            _resize(frontier, 2 * tally.mask + 2)
    return node


@routine
def begin(product: Product, slack: np.ndarray, frontier: Frontier) -> None:
    """Start anew, with each stage in its first state."""
    tally, key = frontier.tally[0], frontier.key
    tally.nodes = START
    tally.links = tally.steps = tally.taken = tally.full = frontier.forward.size[0] = 0
    frontier.last[GOAL], frontier.forward.place[GOAL] = NONE, UNSEEN
    _resize(frontier, 1024)
    for part in range(len(key)):
        key[part] = product.starts[part] if part < len(product.starts) else 0
    for digit in range(len(slack)):
        frontier.sums[0, digit] = 0.0
    lower(frontier.forward, _node(frontier), frontier.sums[0], slack)


@inlined
def _link(frontier: Frontier, source: int, ends: bool, first: int, last: int, cost: np.ndarray, prices: Prices) -> None:
    """Add the link whose arcs the cursors have just passed, from the `first` stage to the `last`."""
    tally, queue = frontier.tally[0], frontier.forward
    if tally.nodes == len(frontier.last) or tally.links == len(frontier.links):
        tally.full = 1
    if tally.full or tally.steps + last - first >= len(frontier.steps):
        tally.full = 1
        return
    target = GOAL if ends else _node(frontier)
    verdict = -1 if queue.place[target] == UNSEEN else order(cost, queue.costs[target], prices.slack)
    if verdict < 0 and queue.place[target] != DONE:
        lower(queue, target, cost, prices.slack)
        if not prices.losers:
            frontier.last[target] = NONE
            for digit in range(len(prices.slack) if ends else 0):
                prices.cap[digit] = cost[digit]
    if verdict <= 0 or prices.losers:
        link = frontier.links[tally.links]
        link.source, link.other, link.first = source, frontier.last[target], tally.steps
        frontier.last[target] = tally.links
        tally.links += 1
        for stage in range(first, last + 1):
            frontier.steps[tally.steps] = frontier.cursors[unsigned(stage)].at - 1
            tally.steps += 1
        link.end = tally.steps


@inlined
def _follow(product: Product, prices: Prices, frontier: Frontier, node: int, first: int, at: int, end: int) -> None:
    """Make all links from a node that begin with one of these arcs of the `first` stage."""
    own, key, cursors, sums, last = (
        frontier.keys[node],
        frontier.key,
        frontier.cursors,
        frontier.sums,
        len(product.starts) - 1,
    )
    stage, began, need = first, own[BEGAN] if own[LABEL] else first, own[NEED]
    before, wide = unsigned(0), end - at >= product.many[first]
    while True:
        while at == end:
            key[unsigned(stage)] = own[unsigned(stage)]
            if stage == first:
                return
            stage -= 1
            cursor = cursors[unsigned(stage)]
            at, end, before, wide = cursor.at, cursor.end, unsigned(cursor.sum), cursor.wide != 0
        arc, row = product.arcs[unsigned(at)], before
        if arc.price:
            row = unsigned(stage + 1)
            for digit in range(unsigned(len(prices.slack))):
                sums[row, digit] = sums[before, digit] + prices.costs[unsigned(arc.price), digit]
            if order(sums[row], prices.cap, prices.slack) > 0:
                at = signed(arc.skip)
                continue
        at += 1
        key[unsigned(stage)], cursor = arc.target, cursors[unsigned(stage)]
        cursor.at = at
        if arc.output and stage < last:
            low, high = arcs_reading(product, own[unsigned(stage + 1)], arc.output)
            if low == high:
                continue
            many = high - low >= product.many[unsigned(stage + 1)]
            if not (many and wide):
                cursor.end, cursor.sum, cursor.wide = end, before, wide
                stage, at, end, before, wide = stage + 1, low, high, row, wide | many
                continue
            key[NEED], key[STAGE], key[LABEL], key[BEGAN] = (
                need if need > stage + 1 else 0,
                stage + 1,
                arc.output,
                began,
            )
        elif stage >= need:
            key[NEED], key[STAGE], key[LABEL], key[BEGAN] = began, 0, 0, 0
        else:
            continue
        _link(frontier, node, arc.output == END and stage == last, first, stage, sums[row], prices)


@routine
def advance(product: Product, prices: Prices, frontier: Frontier, limit: np.ndarray, patience: int) -> bool:
    """Leave each node that costs no more than `limit`. False if the goal is reached and that takes more than
    `patience` nodes in all."""
    tally, queue = frontier.tally[0], frontier.forward
    while queue.size[0] and not tally.full and order(queue.costs[queue.heap[0]], limit, prices.slack) <= 0:
        if tally.taken >= patience and queue.place[GOAL] == DONE:
            return False
        node = take(queue, prices.slack)
        tally.taken += 1
        if node == GOAL:
            continue
        own = frontier.keys[node]
        for stage in range(len(product.starts)):
            frontier.key[stage] = own[stage]
        for digit in range(len(prices.slack)):
            frontier.sums[0, digit] = queue.costs[node, digit]
        for stage in range(own[STAGE], own[STAGE] + 1 if own[LABEL] else len(product.starts)):
            at, end = arcs_reading(product, own[stage], own[LABEL])
            if at < end:
                _follow(product, prices, frontier, node, stage, at, end)
    return True


@routine
def gather(
    product: Product, prices: Prices, frontier: Frontier, limit: np.ndarray, kept: np.ndarray, dropped: np.ndarray
) -> tuple[int, int]:
    """List the links on paths that cost no more than `limit`, each as (link, target), from the goal back.

    Each of the other links into their nodes is on a path of its own, and `dropped` gets the costs of those paths.
    Here a node's cost is that of the best path through it. Returns the lengths of the two lists.
    """
    queue, before, total, slack = frontier.backward, frontier.forward.costs, frontier.sums[0], prices.slack
    for node in range(frontier.tally[0].nodes):
        queue.place[node] = UNSEEN
    count = others = queue.size[0] = 0
    if frontier.last[GOAL] != NONE:
        lower(queue, signed(GOAL), before[GOAL], slack)
    while queue.size[0]:
        node = take(queue, slack)
        number = frontier.last[node]
        while number != NONE:
            link = frontier.links[number]
            for digit in range(len(slack)):
                total[digit] = queue.costs[node, digit] - before[node, digit] + before[link.source, digit]
                for step in range(link.first, link.end):
                    total[digit] += prices.costs[product.arcs[frontier.steps[step]].price, digit]
            if not prices.losers or order(total, limit, slack) <= 0:
                kept[count, 0], kept[count, 1] = number, node
                count += 1
                place = queue.place[link.source]
                if place == UNSEEN or (place != DONE and order(total, queue.costs[link.source], slack) < 0):
                    lower(queue, signed(link.source), total, slack)
            elif others < len(dropped):
                for digit in range(len(slack)):
                    dropped[others, digit] = total[digit]
                others += 1
            number = link.other
    return count, others


@kernel
def search(
    product: Product,
    prices: Prices,
    frontier: Frontier,
    anew: bool,
    limit: np.ndarray,
    patience: int,
    kept: np.ndarray,
    dropped: np.ndarray,
) -> tuple[bool, int, int]:
    """`advance` and `gather`, for Python. Unless it starts `anew`, it goes on where it stopped."""
    if anew:
        begin(product, prices.slack, frontier)
    done = advance(product, prices, frontier, limit, patience)
    count, others = gather(product, prices, frontier, limit, kept, dropped)
    return done, count, others
