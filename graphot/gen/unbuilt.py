"""Candidates whose lattice is too large to build. Only the part that holds the best of them ever is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import takewhile
from operator import matmul
from typing import NamedTuple, cast

import numpy as np

from graphot.engine.best import NoRoomError, Searcher
from graphot.engine.lattice import CycleError, Lattice
from graphot.engine.product import INPUT, OUTPUT, SOURCE, TARGET, Transducer, longest
from graphot.engine.ranking import Ranking
from graphot.engine.tags import Mark
from graphot.gen.coarse import coarsened, growth
from graphot.gen.composer import Composer
from graphot.gen.machine import Machine
from graphot.gen.stages import Stage, blaming, fused, machines_of
from graphot.model.data import Request
from graphot.model.symbols import SymbolClass

ROOM = 300_000
"""A composition is carried out if it is sure to have no more arcs than this."""

LITTLE = 1.2
INFORMED = 150_000
EFFORT = 40_000


class Reach(NamedTuple):
    """The forms that come out of some transducers, as far as can be told without composing them."""

    machines: Sequence[Machine]

    def lengths(self, counting: SymbolClass) -> range:
        symbols = 0
        for number, machine in enumerate(self.machines):
            counted = machine.writes(counting) if machine is self.machines[-1] else machine.arcs[:, OUTPUT] > 0
            symbols = longest(machine.arcs, counted, symbols, not number).max()
        return range(symbols + 1)


def fitted(head: Machine, stages: Sequence[Stage]) -> list[Stage]:
    """The stages, each with a transducer that is large enough for all that can reach it from the `head`."""
    machines, made = [head], []
    for stage in stages:
        with blaming(stage.place):
            made.append(stage._replace(machine=stage.transducer(Reach(machines)), fitted_to=None))
        if not stage.judges:
            machines += machines_of(made[-1:])
    return made


def fits(left: Machine, right: Machine) -> bool:
    return left.most_arcs(right) <= ROOM


class Unbuilt:
    """The candidates of a request from the top of its span down. `whole` builds them all after all, if it can.

    `head` is the given form, composed with as many steps as fit, and `stages` are all that must still follow.
    """

    def __init__(self, composer: Composer, request: Request, whole: Callable[[], Lattice]) -> None:
        self.composer, self.legend, self.whole = composer, composer.legend, whole
        given, cascade = dict(request.given), composer.cascade
        head = composer.start(request).saying(request.top)
        stages, self._closed = cascade.judges(request.top) if request.symbols is None else [], request.bottom in given
        for level in range(request.top + 1, request.bottom + 1):
            wanted = (
                [Stage(level, composer.spelled(level, given[level], request.shown).trimmed())] if level in given else []
            )
            head, stages = self._composed(head, stages)
            if stages:
                own = cascade.apart(level)
                stages = [*stages, *(s for s in own if not s.judges), *wanted, *(s for s in own if s.judges)]
            elif head:
                # A conjunction is far smaller for one form than for all, and tells a deletion by what is read.
                head = Machine(head.arcs[:, [SOURCE, OUTPUT, OUTPUT, TARGET]], head.tags, head.builder)
                head, stages = self._composed(head, cascade.steps(level) + wanted)
                first, *stages = cascade.rebuilt(level, [Stage(level, head), *stages, *cascade.judges(level)])
                head = first.transducer(head)
        self.head, self.stages = head, fitted(head, stages) if head else []

    def _composed(self, head: Machine, stages: list[Stage]) -> tuple[Machine, list[Stage]]:
        """The head with as many of the stages as fit, and the others."""
        while head and stages and fits(head, stages[0].transducer(head)):
            head, stages = self.composer.through(head, stages[:1]), stages[1:]
        return head, stages

    def marks(self) -> list[Mark]:
        """All that its paths have, and perhaps more."""
        return self.legend.marks(
            np.concatenate([machine.tags.items for machine in (self.head, *machines_of(self.stages))])
        )

    def count(self) -> int:
        """Constraints neither add candidates nor remove any, so GEN alone has as many."""
        head = self.head
        if steps := machines_of([stage for stage in self.stages if not stage.judges]):
            try:
                head = self._machine(Searcher([head, *self._with_tail(steps)], self.legend).whole())
            except NoRoomError, CycleError:
                return self.whole().count()
        return self.composer.finite(head).count()

    def has_path(self) -> bool:
        if not all((self.head, *machines_of(self.stages))):
            return False
        if all(stage.judges for stage in self.stages):
            return True
        return self._front(Ranking.of({mark.constraint: 0.0 for mark in self.marks()}), 1) is not None

    def front(self, ranking: Ranking, wanted: int) -> Lattice:
        """A lattice of, among others, all paths that are as good as the `wanted` best."""
        return cast(Lattice, self._front(ranking, wanted))

    def _front(self, ranking: Ranking, wanted: int) -> Lattice | None:
        """A coarse search finds the arcs of the head that such paths take, and a second one has only those to try."""
        head, stages, labels = self._coarse
        try:
            if not (found := self._best(*_informed(head, stages, ranking), ranking, wanted)):
                return None
            used = np.flatnonzero(np.isin(labels, found.arcs[:, INPUT]))
            head = Machine(self.head.arcs[used], self.head.tags.taken(used), head.builder)
            return self.composer.finite(self._best(head, machines_of(self.stages), ranking, wanted))
        except NoRoomError, CycleError:
            return self.whole()

    @cached_property
    def _coarse(self) -> tuple[Machine, list[Stage], np.ndarray]:
        return coarsened(self.head, self.stages)

    def _best(self, head: Machine, machines: Sequence[Machine], ranking: Ranking, wanted: int) -> Machine:
        return self._machine(Searcher([head, *self._with_tail(machines)], self.legend).best(ranking, wanted))

    def _machine(self, paths: Transducer) -> Machine:
        return Machine(paths.arcs, paths.tags, self.composer.builder)

    def _with_tail(self, machines: Sequence[Machine]) -> list[Machine]:
        """The same, with a form that is given at the bottom composed with as many as fit."""
        machines = list(machines)
        while self._closed and len(machines) > 1 and fits(*machines[-2:]):
            machines[-2:] = [machines[-2] @ machines[-1]]
        return machines


def _informed(head: Machine, stages: Sequence[Stage], ranking: Ranking) -> tuple[Machine, list[Machine]]:
    """The search foresees only the marks of the head. So that takes in the next constraints that there is room for:
    first those that hardly enlarge it, and then the highest, and then the marks of a comparison with a base."""
    heights = {name: height for height, tier in enumerate(reversed(ranking.tiers()), 1) for name in tier}
    judges = [
        (growth(head, stage.transducer(head)), stage)
        for stage in takewhile(lambda stage: stage.judges and not stage.chained, stages)
    ]

    def worth(judge: tuple[float, Stage]) -> tuple[bool, int]:
        marks = head.builder.legend.marks(judge[1].transducer(head).tags.items)
        return judge[0] < LITTLE, max((heights.get(mark.constraint, 0) for mark in marks), default=0)

    size, taken, left = float(len(head)), list[Stage](), list[Stage]()
    for factor, stage in sorted(judges, key=worth, reverse=True):
        if room := size * factor <= max(INFORMED, LITTLE * len(head)):
            size *= factor
        (taken if room else left).append(stage)
    head = reduce(matmul, machines_of(fused(taken, EFFORT)), head)
    rest = list(stages[len(judges) :])
    chain = list(takewhile(lambda stage: stage.chained, rest))
    others = rest[len(chain) :]
    while chain and chain[0].telling and len(head) <= INFORMED:
        head @= chain.pop(0).transducer(head)
    return head, machines_of(fused([*chain, *left, *others], EFFORT))
