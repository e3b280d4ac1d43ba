"""The sub-GEN that an operator is part of, and the marks that its constraints give to the operator's choices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import groupby

from graphot.engine.tags import Mark, Note, Tag
from graphot.gen.correspondence import Correspondence, Way
from graphot.gen.machine import FstBuilder, Machine
from graphot.gen.pairing import Indices
from graphot.model.constraints import Family, Home, fill, matcher
from graphot.model.faith import Faith, Relation
from graphot.model.grouping import grouped
from graphot.model.marks import exact
from graphot.model.spec import Spec
from graphot.model.steps import Marks, Step
from graphot.model.symbols import Pattern, Symbol


class SubGen:
    """The mapping into `level`, by some `steps`. While one of those is built, `forms` gives all that reach it."""

    forms: Callable[[], Machine]
    _correspondence: Correspondence
    _at: int

    def __init__(self, spec: Spec, level: int, builder: FstBuilder, steps: Sequence[Step] = ()) -> None:
        self.spec, self.level, self.builder, self.steps = spec, level, builder, steps
        self.above, self.below = spec.levels[level - 1], spec.levels[level]
        self.constraints = [constraint for constraint in spec.constraints if constraint.home.level == level]
        self.serial, self.repeated = spec.schedule.is_serial(level), spec.schedule.repeats(level)
        self._families = grouped(self.constraints, lambda c: c.test.kind if isinstance(c.test, Family) else "")
        self._dropped = cache(self._is_dropped)

    def faith(self, relation: Relation) -> list[tuple[str, Faith]]:
        return faith_in(self.spec, self.level, relation)

    def stages(self, forms: Callable[[], Machine]) -> Iterator[tuple[Step, SubGen]]:
        """Each step, with the sub-GEN as that sees it. Correspondence starts anew after one that rewrites whole."""
        for correspondence in self._correspondences:
            for at, step in enumerate(correspondence.steps):
                during = copy(self)
                during._correspondence, during._at, during.forms = correspondence, at, forms
                yield step, during

    @cached_property
    def _correspondences(self) -> list[Correspondence]:
        runs = (list(run) for _, run in groupby(self.steps, lambda step: step.rewrites_whole))
        return [Correspondence(steps, self.faith("output"), self.below.inventory, self.mark) for steps in runs]

    def mark(self, name: str, times: float = 1, home: Home | None = None) -> list[Tag]:
        if not times or self._dropped(name):
            return []
        home = home or Home(self.level, True)
        return [Mark(self.spec.qualified(name, home), exact(times), home)]

    def _is_dropped(self, name: str) -> bool:
        return any(matcher(template).fullmatch(name) for template in self.spec.dropped)

    def has_family(self, kind: str) -> bool:
        return kind in self._families

    def family(self, kind: str, **fields: str) -> list[Tag]:
        return [
            tag
            for member in self._families.get(kind, ())
            for tag in self.mark(fill(member.name, fields), 1, member.home)
        ]

    def note(self, kind: str, before: str, after: str | None = None, number: int = 0) -> list[Tag]:
        return [Note(self.level, kind, before, after, number)]

    def mapping(self, before: str, after: str, marks: Marks, kind: str, number: int = 0) -> list[Tag]:
        """The tags for using one rule, listed row or lexical entry."""
        fields = {"in": before, "out": after}
        own = [tag for name, times in marks for tag in self.mark(fill(name, fields), times)]
        return self.note(kind, before, after, number) + own + self.family("each mapping", **fields)

    def later(self, step: Step) -> Sequence[Step]:
        """The steps of the sub-GEN that come after this one."""
        return next((self.steps[at + 1 :] for at, known in enumerate(self.steps) if known is step), ())

    def pair(self, old: Symbol | None, new: Symbol | None) -> list[Way]:
        """What is written for a change of one symbol, with its faithfulness marks. None is the missing side."""
        return self._correspondence.pair(self._at, old, new)

    def correspond(
        self, before: Sequence[Symbol], after: Sequence[Symbol], indices: Indices | None = None
    ) -> Iterator[Way]:
        """The same for a change of several."""
        return self._correspondence.correspond(self._at, before, after, indices)

    def swapped(self, first: Symbol, second: Symbol) -> list[Tag]:
        return self._correspondence.swapped(self._at, first, second)

    def is_copy(self, symbol: Symbol) -> bool:
        """Whether it is of a reduplicant that this sub-GEN has made."""
        return bool(self._correspondence.copied.intersection(symbol.roles))

    def opening(self, alphabet: Sequence[Symbol]) -> Iterator[Machine]:
        """The transducers that correspondence needs before the step."""
        return self._correspondence.opening(self._at, self.builder, alphabet)

    def closing(self, alphabet: Sequence[Symbol]) -> Iterator[Machine]:
        """The transducers that correspondence needs after the step."""
        return self._correspondence.closing(self._at, self.builder, alphabet)


def faith_in(spec: Spec, level: int, relation: Relation) -> list[tuple[str, Faith]]:
    tests = ((c.name, c.test) for c in spec.constraints if c.home.level == level and c.name not in spec.dropped)
    return [(name, test) for name, test in tests if isinstance(test, Faith) and test.relation == relation]


def patterns_from(spec: Spec, level: int) -> list[Pattern]:
    """All that the sub-GEN into a level and later ones look for."""
    tests = (c.test for c in spec.constraints if c.test and c.home.level >= level)
    patterns = [pattern for test in tests for pattern in test.patterns()]
    return patterns + [pattern for gen in spec.gens[level - 1 :] for step in gen for pattern, _ in step.patterns()]
