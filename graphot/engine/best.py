"""The best paths of a product, for Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphot.engine.elimination import EXACT, FIRST_ROUND, DecisionRule, Workspace, price, weigh_round
from graphot.engine.jit import for_python, routine
from graphot.engine.product import INPUT, OUTPUT, Product, Transducer
from graphot.engine.queue import order
from graphot.engine.ragged import Ragged
from graphot.engine.ranking import Ranking
from graphot.engine.search import GOAL, Frontier, Prices, search
from graphot.engine.tags import Legend
from graphot.model import limits

DIGITS = 12
"""Rounds after these are left to elimination."""

MOST_DROPPED = 200_000
ENDLESS = 2**62


class NoRoomError(Exception):
    """A search has filled all the room that it was given."""


class Links(NamedTuple):
    """A graph that starts in state 0. Each link's `steps` are arcs of the product."""

    sources: np.ndarray
    targets: np.ndarray
    steps: Ragged


class Searcher:
    """Searches some transducers, one after another, from a state of the first."""

    def __init__(self, stages: Sequence[Transducer], legend: Legend, links: int = limits.SEARCH_LINKS) -> None:
        self.stages, (self.product, self._numbers) = stages, Product.of(stages, legend)
        self._arcs, self._tags = np.concatenate([s.arcs for s in stages]), Ragged.stacked([s.tags for s in stages])
        self._first_end, self._last_start = len(stages[0].arcs), len(self._arcs) - len(stages[-1].arcs)
        self.names, self.room = list(legend.constraints), (links // limits.LINKS_A_NODE + 16, links)
        self._whole: tuple[Frontier, np.ndarray] | None = None

    def whole(self, entries: Mapping[int, int] | None = None) -> Transducer:
        """All paths. `entries` gives some stages, by number, another state to start in than 0."""
        return self.paths(self.links(entries))

    def links(self, entries: Mapping[int, int] | None = None) -> Links:
        frontier, kept = self._whole = self._whole or self._room(0)
        product, prices = self.product._replace(starts=self.product.starts.copy()), _unpriced(self.product)
        for stage, state in (entries or {}).items():
            product.starts[stage] += state
        return self._links(
            frontier, kept, search(product, prices, frontier, True, prices.cap, ENDLESS, kept, prices.costs)[1]
        )

    def best(self, ranking: Ranking, wanted: int = 1) -> Transducer:
        """Among others, all paths that are as good as the `wanted` best."""
        product, costs, slack = self._guided(ranking)
        prices = Prices(costs, slack, np.full(len(slack), np.inf), wanted > 1)
        (frontier, kept), dropped = self._room(len(slack)), np.empty((MOST_DROPPED, len(slack)))
        count = search(product, prices, frontier, True, prices.cap, 0 if wanted > 1 else ENDLESS, kept, dropped)[1]
        limit = frontier.forward.costs[GOAL].copy()
        while wanted > 1 and count and not frontier.tally["full"][0]:
            # A limit from a part of the search may be far too high, so it is found again when the work doubles.
            patience = 2 * int(frontier.tally["taken"][0])
            done, count, others = search(product, prices, frontier, False, limit, patience, kept, dropped)
            missing = wanted - (count - len(np.unique(kept[:count, 1])) + 1)
            if not done:
                limit = frontier.forward.costs[GOAL].copy()
            elif missing <= 0 or not (others or frontier.forward.size[0]):
                break
            elif others:
                limit = dropped[np.lexsort(dropped[:others].T[::-1])[min(missing, others) - 1]].copy()
            else:
                limit = prices.cap
        return self.paths(self._links(frontier, kept, count))

    def _room(self, digits: int) -> tuple[Frontier, np.ndarray]:
        return Frontier.sized_for(self.product, digits, *self.room), np.empty((self.room[1], 2), np.int32)

    def _guided(self, ranking: Ranking) -> tuple[Product, np.ndarray, np.ndarray]:
        """The product with its prices and their slack. The first and last stages, with the given forms, foresee."""
        product = self.product.with_reach(self.stages)
        columns = product.columns
        part = ranking.part([self.names[number] for number in columns["constraint"].tolist()])
        columns["constraint"] = np.arange(len(columns))
        costs, slack = np.empty((len(product.bundles), DIGITS)), np.empty(DIGITS)
        work = Workspace.of(column=len(columns))
        digits = _find_digits(
            product.bundles,
            columns,
            part.records(),
            part.rule,
            work,
            costs,
            slack,
            np.arange(len(columns)),
            np.zeros(len(columns)),
            np.empty(0, np.int32),
            np.empty(DIGITS),
        )
        costs, slack, firsts = costs[:, :digits], slack[:digits], product.first_arcs()
        starts = [*product.starts.tolist(), len(product.states)]
        for stage in {0, len(product.starts) - 1} if digits else ():
            low, high = starts[stage : stage + 2]
            rows = len(costs) + np.arange(firsts[high] - firsts[low])
            product = product.priced_apart(slice(firsts[low], firsts[high]), rows)
            costs = np.concatenate([costs, np.empty((len(rows), digits))])
            _foresee(product, firsts, low, high, costs, slack, np.empty((high - low, digits)))
        return product, np.ascontiguousarray(costs), slack

    def _links(self, frontier: Frontier, kept: np.ndarray, count: int) -> Links:
        if frontier.tally["full"][0]:
            raise NoRoomError
        links, ends = frontier.links[kept[:count, 0]], np.empty((2, count), np.int32)
        # The goal, which is node 0, becomes the last state.
        numbers = np.zeros(frontier.tally["nodes"][0], np.int32)
        numbers[links["source"]] = 1
        numbers = np.cumsum(numbers, dtype=np.int32) - 1
        numbers[GOAL] = numbers[-1] + 1
        ends[0], ends[1] = numbers[links["source"]], numbers[kept[:count, 1]]
        bounds = np.append(frontier.links["first"][: frontier.tally["links"][0]], frontier.tally["steps"][0])
        return Links(ends[0], ends[1], Ragged(bounds, frontier.steps).taken(kept[:count, 0]))

    def columns(self, links: Links) -> np.ndarray:
        """The numbers of the product's columns in which these links have marks."""
        bundles, used = self.product.bundles, np.zeros(len(self.product.columns), bool)
        own = np.flatnonzero(np.bincount(self.product.arcs["bundle"][links.steps.items]))
        while len(own := own[own > 0]):
            used[bundles["column"][own]], own = True, bundles["parent"][own]
        return np.flatnonzero(used)

    def labels(self, links: Links) -> tuple[np.ndarray, np.ndarray]:
        """What each link reads in the first stage, and what it writes in the last."""
        starts, steps = links.steps
        firsts, lasts = self._numbers[steps[starts[:-1]]], self._numbers[steps[starts[1:] - 1]]
        inputs = np.where(firsts < self._first_end, self._arcs[firsts, INPUT], 0)
        return inputs, np.where(lasts >= self._last_start, self._arcs[lasts, OUTPUT], 0)

    def paths(self, links: Links) -> Transducer:
        steps = Ragged(links.steps.starts, self._numbers[links.steps.items].astype(np.int32))
        return Transducer(
            np.column_stack([links.sources, *self.labels(links), links.targets]), self._tags.joined(steps)
        )


def _unpriced(product: Product) -> Prices:
    return Prices(np.empty((len(product.bundles), 0)), np.empty(0), np.empty(0), False)


@routine
def find_digits(
    bundles: np.ndarray,
    columns: np.ndarray,
    constraints: np.ndarray,
    rule: DecisionRule,
    work: Workspace,
    costs: np.ndarray,
    slack: np.ndarray,
    seats: np.ndarray,
    weights: np.ndarray,
    marks: np.ndarray,
    cap: np.ndarray,
) -> int:
    """Price the bundles for each round of elimination, up to the first in which one is a reward; return how many.

    `seats` has the number that each constraint's column has in the bundles. `weights` has a 0 for each of those, and
    is left so. `cap` gets the cost of some `marks`, which are given by column.
    """
    at = FIRST_ROUND
    for digit in range(len(slack)):
        at, slack[digit] = weigh_round(columns, constraints, rule, at, EXACT, work)
        if not at[2]:
            return digit
        for column in range(len(columns)):
            weights[seats[columns[column].constraint]] = work.weight[column]
        price(bundles, weights, costs[:, digit])
        for column in range(len(columns)):
            weights[seats[columns[column].constraint]] = 0.0
        for bundle in range(len(bundles)):
            if costs[bundle, digit] < 0:
                return digit
        cap[digit] = 0.0
        for column in range(len(marks)):
            cap[digit] += marks[column] * work.weight[column]
    return len(slack)


_find_digits = for_python(find_digits)


@routine
def foresee(
    product: Product, firsts: np.ndarray, low: int, high: int, costs: np.ndarray, slack: np.ndarray, to_go: np.ndarray
) -> None:
    """Price each arc of the states from `low` to `high` at what it adds to the cheapest way on through those states.

    No path changes its place by that, and the search becomes A*. The states are swept until each has that way's cost
    in `to_go`. The arcs must be priced apart.
    """
    for state in range(low, high):
        for digit in range(len(slack)):
            to_go[state - low, digit] = np.inf if firsts[state] < firsts[state + 1] else 0.0
    changed = True
    while changed:
        changed = False
        for state in range(high - 1, low - 1, -1):
            for arc in product.arcs[firsts[state] : firsts[state + 1]]:
                for digit in range(len(slack)):
                    costs[arc.price, digit] = costs[arc.bundle, digit] + to_go[arc.target - low, digit]
                if order(costs[arc.price], to_go[state - low], slack) < 0:
                    changed = True
                    for digit in range(len(slack)):
                        to_go[state - low, digit] = costs[arc.price, digit]
    for state in range(low, high):
        for arc in product.arcs[firsts[state] : firsts[state + 1]]:
            for digit in range(len(slack)):
                costs[arc.price, digit] -= to_go[state - low, digit]


_foresee = for_python(foresee)
