"""Finds the contexts that pick out some places and spare others. Each is the definition of a markedness constraint.

A beam search adds one condition at a time. The places that a context covers are summed by the symbol in each view,
and those sums are multiplied by the table of classes, which scores every further condition at once.
"""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from graphot.discovery.contexts import FOCUS, SYMBOL, Context, Views
from graphot.engine.jit import inlined, kernel, routine

MOST_CONDITIONS = 6
TRIED_AT_ONCE = 600_000

NODE = np.dtype(
    [
        *((name, np.float64) for name in ("score", "wanted", "unwanted", "cost")),
        ("size", np.int64),
        ("views", np.int32, MOST_CONDITIONS),
        ("classes", np.int32, MOST_CONDITIONS),
    ]
)


class Places(NamedTuple):
    """`symbols[place, view]` is what each place has in each view. To cover it gains `wanted` and loses `unwanted`."""

    symbols: np.ndarray
    wanted: np.ndarray
    unwanted: np.ndarray


class Found(NamedTuple):
    context: Context
    gain: float


class _Tables(NamedTuple):
    """A view has the classes from its `firsts` to its `ends`. `together` says which two views a context can have."""

    members: np.ndarray
    class_costs: np.ndarray
    view_costs: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray
    together: np.ndarray
    savings: np.ndarray


class _Room(NamedTuple):
    beams: np.ndarray
    by_symbol: np.ndarray
    by_class: np.ndarray
    is_open: np.ndarray


class Inducer:
    def __init__(self, views: Views) -> None:
        classes = views.classes
        spans = [
            (1, classes.inside) if own.shows == FOCUS else (1, len(classes.all)) if own.shows == SYMBOL else (0, 1)
            for own in views
        ]
        self._tables = _Tables(
            classes.table,
            # Of two classes that do as well, the larger says more.
            np.array([own.cost - own.members.bit_count() / 100_000 for own in classes.all], np.float32),
            np.array([own.cost for own in views]),
            np.array([first for first, _ in spans]),
            np.array([end for _, end in spans]),
            np.array([[one.goes_with(other) for other in views] for one in views]),
            np.array([[one.saving(other) for other in views] for one in views]),
        )
        self._room = _Room(
            np.zeros((2, 1), NODE),
            np.zeros((len(views), len(classes.table), 2), np.float32),
            np.zeros((2, len(classes.all)), np.float32),
            np.zeros(len(views), np.bool_),
        )

    def contexts(
        self, places: Places, most: int, beam: int, along: Sequence[int] = (), least: float = 0.0
    ) -> list[Found]:
        """The best few that gain more than the `least`, less their own cost. They fit with the views `along`."""
        best, together = np.zeros(most, NODE), self._tables.together
        best["score"] = least
        allowed = (together[list(along)] | (np.arange(len(together)) == np.array(along)[:, None])).all(axis=0)
        _search(places, self._tables, allowed, self._room._replace(beams=np.zeros((2, beam), NODE)), best)
        found = sorted((own for own in best if own["wanted"]), key=lambda own: -own["score"])
        conditions = (zip(own["views"].tolist(), own["classes"].tolist(), strict=True) for own in found)
        return [
            Found(tuple(sorted(islice(each, own["size"]))), float(own["score"]))
            for own, each in zip(found, conditions, strict=True)
        ]

    def simplest(self, places: Places, views: Sequence[int], most: int) -> list[Found]:
        """The best contexts with a condition on each of these views, from as many simple classes as can be tried."""
        costs, size = self._tables.class_costs, len(self._tables.members)
        classes = np.argsort(costs[1:], kind="stable")[: round(TRIED_AT_ONCE ** (1 / len(views)))] + 1
        cells = np.ravel_multi_index(tuple(places.symbols[:, views].T), [size] * len(views))
        gains = np.bincount(cells, places.wanted - places.unwanted, size ** len(views)).astype(np.float32)
        for _ in views:
            gains = gains.reshape(size, -1).T @ self._tables.members[:, classes]
        gains = gains.reshape([len(classes)] * len(views))
        for own in np.ix_(*[costs[classes]] * len(views)):
            gains -= own
        gains = gains.reshape(len(classes), -1)
        found = []
        for first in np.argsort(-gains.max(axis=1), kind="stable")[:most].tolist():
            best = int(gains[first].argmax())
            chosen = classes[[first, *np.unravel_index(best, [len(classes)] * (len(views) - 1))]]
            found.append(Found(tuple(zip(views, chosen.tolist(), strict=True)), float(gains[first, best])))
        return [own for own in found if own.gain > 0]


@inlined
def _promise(wanted: float, unwanted: float) -> float:
    """A guess at what a context will gain once further conditions have rid it of the unwanted places."""
    return wanted * math.sqrt(wanted / (wanted + unwanted))


@routine
def _offer(
    nodes: np.ndarray,
    parent: Any,
    view: int,
    natural: int,
    wanted: float,
    unwanted: float,
    cost: float,
    score: float,
) -> float:
    """Keep a context in place of the worst, or of one that covers the same. Returns the score to beat from now on."""
    worst = 0
    for at in range(len(nodes)):
        if abs(nodes[at].wanted - wanted) + abs(nodes[at].unwanted - unwanted) < 1e-5 * wanted:
            worst = at
            break
        if nodes[at].score < nodes[worst].score:
            worst = at
    node = nodes[worst]
    if score > node.score + 1e-7:
        node.score, node.wanted, node.unwanted, node.cost, node.size = score, wanted, unwanted, cost, parent.size
        for at in range(parent.size):
            node.views[at], node.classes[at] = parent.views[at], parent.classes[at]
        if view >= 0:
            node.views[node.size], node.classes[node.size] = view, natural
            node.size += 1
    bar = math.inf
    for at in range(len(nodes)):
        bar = min(bar, nodes[at].score)
    return bar


@routine
def _tally(places: Places, tables: _Tables, node: Any, by_symbol: np.ndarray) -> None:
    by_symbol[:] = 0
    for place in range(len(places.wanted)):
        symbols, covered = places.symbols[place], True
        for at in range(node.size):
            if not tables.members[symbols[node.views[at]], node.classes[at]]:
                covered = False
                break
        if covered:
            wanted, unwanted = places.wanted[place], places.unwanted[place]
            for view in range(len(symbols)):
                by_symbol[view, symbols[view], 0] += wanted
                by_symbol[view, symbols[view], 1] += unwanted


@routine
def _sum_classes(members: np.ndarray, by_symbol: np.ndarray, end: int, by_class: np.ndarray) -> None:
    for kind in range(2):
        sums = by_class[kind, :end]
        sums[:] = 0
        for symbol in range(len(by_symbol)):
            amount, row = by_symbol[symbol, kind], members[symbol, :end]
            for natural in range(len(sums) if amount else 0):
                sums[natural] += amount * row[natural]


@routine
def _refine(tables: _Tables, node: Any, room: _Room, beam: np.ndarray, best: np.ndarray, bars: tuple) -> tuple:
    """Offer each context with one more condition. `bars` are the scores to beat among the best and in the beam."""
    best_bar, beam_bar = bars
    for view in range(len(room.is_open)):
        if room.is_open[view]:
            _sum_classes(tables.members, room.by_symbol[view], tables.ends[view], room.by_class)
            base = node.cost + tables.view_costs[view]
            for condition in range(node.size):
                base -= tables.savings[node.views[condition], view]
            for natural in range(tables.firsts[view], tables.ends[view]):
                wanted, cost = room.by_class[0, natural], base + tables.class_costs[natural]
                unwanted = room.by_class[1, natural]
                if wanted - cost > best_bar and wanted > 0 and unwanted < node.unwanted * 0.9999:
                    if wanted - unwanted - cost > best_bar:
                        best_bar = _offer(best, node, view, natural, wanted, unwanted, cost, wanted - unwanted - cost)
                    if unwanted and wanted - cost > beam_bar and _promise(wanted, unwanted) - cost > beam_bar:
                        promise = _promise(wanted, unwanted) - cost
                        beam_bar = _offer(beam, node, view, natural, wanted, unwanted, cost, promise)
    return best_bar, beam_bar


@kernel
def _search(places: Places, tables: _Tables, allowed: np.ndarray, room: _Room, best: np.ndarray) -> None:
    """No context gains more than the places that it wants, less its cost, so those that cannot are not followed."""
    root = room.beams[0, 0]
    for place in range(len(places.wanted)):
        root.wanted += places.wanted[place]
        root.unwanted += places.unwanted[place]
    bar = _offer(best, root, -1, 0, root.wanted, root.unwanted, 0.0, root.wanted - root.unwanted)
    for depth in range(MOST_CONDITIONS):
        beam, following, beam_bar = room.beams[depth % 2], room.beams[1 - depth % 2], -math.inf
        for at in range(len(beam)):
            following[at].score, following[at].wanted, following[at].unwanted = -math.inf, 0.0, 0.0
        for at in range(len(beam)):
            node = beam[at]
            if node.wanted > 0 and node.wanted - node.cost > bar:
                for view in range(len(allowed)):
                    room.is_open[view] = allowed[view]
                    for condition in range(node.size):
                        room.is_open[view] &= tables.together[node.views[condition], view]
                _tally(places, tables, node, room.by_symbol)
                bar, beam_bar = _refine(tables, node, room, following, best, (bar, beam_bar))
