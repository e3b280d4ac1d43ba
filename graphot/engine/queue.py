"""Costs of several digits, and a queue of nodes in their order.

A digit is the cost in one round of elimination. Two costs are told apart by the first digit in which they differ by
more than that round's `slack`.
"""

from typing import NamedTuple

import numpy as np

from graphot.engine.jit import inlined, signed, unsigned

UNSEEN, DONE = -1, -2


class Queue(NamedTuple):
    """A binary heap of `size[0]` nodes. Each node has a row of `costs`, and its `place` in the heap or one of the two
    other conditions."""

    costs: np.ndarray
    heap: np.ndarray
    place: np.ndarray
    size: np.ndarray

    @classmethod
    def sized_for(cls, nodes: int, digits: int) -> Queue:
        return cls(np.empty((nodes, digits)), np.empty(nodes, np.int32), np.empty(nodes, np.int32), np.zeros(16, int))


@inlined
def order(one: np.ndarray, other: np.ndarray, slack: np.ndarray) -> int:
    """-1 if the first cost is lower, 1 if it is higher, and 0 if they tie."""
    for digit in range(unsigned(len(slack))):
        if abs(one[digit] - other[digit]) > slack[digit]:
            return 1 if one[digit] > other[digit] else -1
    return 0


@inlined
def lower(queue: Queue, node: int, cost: np.ndarray, slack: np.ndarray) -> None:
    """Give a node that is not done a cost, which is less than any that it had."""
    at = signed(queue.place[node])
    if at == UNSEEN:
        at = queue.size[0]
        queue.size[0] += 1
    for digit in range(len(slack)):
        queue.costs[node, digit] = cost[digit]
    while at:
        above = queue.heap[(at - 1) >> 1]
        if order(cost, queue.costs[above], slack) >= 0:
            break
        queue.heap[at], queue.place[above] = above, at
        at = (at - 1) >> 1
    queue.heap[at], queue.place[node] = node, at


@inlined
def take(queue: Queue, slack: np.ndarray) -> int:
    """The cheapest node, which is now done."""
    heap, costs = queue.heap, queue.costs
    queue.size[0] = size = queue.size[0] - 1
    cheapest, last, at = heap[0], heap[size], 0
    while 2 * at + 1 < size:
        below = 2 * at + 1
        below += below + 1 < size and order(costs[heap[below + 1]], costs[heap[below]], slack) < 0
        if order(costs[heap[below]], costs[last], slack) >= 0:
            break
        heap[at], queue.place[heap[below]] = heap[below], at
        at = below
    heap[at], queue.place[last] = last, at
    queue.place[cheapest] = DONE
    return signed(cheapest)
