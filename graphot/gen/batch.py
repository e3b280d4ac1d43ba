"""Many requests with forms on the same levels, for which one set of transducers is composed while it is searched."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby

import numpy as np

from graphot.engine.best import NoRoomError, Searcher
from graphot.engine.lattice import CycleError, Lattice
from graphot.engine.product import INPUT, MANY, SOURCE, TARGET, Product, Transducer
from graphot.engine.ragged import Ragged
from graphot.gen.compiler import Compiler
from graphot.gen.machine import Machine
from graphot.gen.stages import Stage, fused, machines_of
from graphot.gen.unbuilt import fitted
from graphot.model import limits
from graphot.model.constraints import FIELD
from graphot.model.data import Request

EFFORT = 2_000_000
LITTLE_EFFORT = 4_000
CHUNK = 500


class RequestBatch:
    """`head` has the `forms` on the level `top` side by side, each from one of its `entries`.

    With a lexicon, each is composed down to its morphs there, since a search foresees only the marks of the head.
    """

    def __init__(self, compiler: Compiler, top: int, bottom: int, forms: Sequence[str]) -> None:
        self.compiler, self.top, self.bottom, cascade = compiler, top, bottom, compiler.cascade
        self.middle = min(max(compiler.spec.lexical_level, top), max(bottom - 1, top))
        upper = cascade.constraints(top) + cascade.between(top, self.middle)
        heads = ((form, compiler.through(compiler.exactly(top, form).saying(top), upper)) for form in forms)
        self._heads = {form: head for form, head in heads if head}
        self.head, entries = self._side_by_side([*self._heads.values(), compiler.builder.acceptor([()])])
        self.entries = dict(zip(self._heads, entries.tolist(), strict=False))
        self._stages = fitted(self.head, [s for level in range(self.middle, bottom) for s in cascade.apart(level + 1)])

    def serves(self, request: Request) -> bool:
        (first, form), *others = request.given
        fitting = (first, request.top, request.bottom) == (self.top, self.top, self.bottom)
        return fitting and form in self.entries and all(level > self.middle for level, _ in others)

    def _side_by_side(self, machines: Sequence[Machine]) -> tuple[Machine, np.ndarray]:
        whole, entries = Transducer.side_by_side(machines)
        return Machine(whole.arcs, whole.tags, self.compiler.builder), entries

    @cached_property
    def stages(self) -> list[Transducer]:
        """All that a form passes through, the head included."""
        return [self.head, *_merged(self._stages)]

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.stages, self.compiler.legend, limits.LATTICE_ARCS)

    @cached_property
    def product(self) -> Product:
        return self._searcher.product.with_reach(self.stages)

    def columns(self, form: str) -> np.ndarray:
        """Those of the product's columns that a form's candidates may violate.

        Of a family, a grammar has only the members that its data meet, so with one they are looked for.
        """
        if any(FIELD.search(constraint.name) for constraint in self.compiler.spec.constraints):
            with suppress(NoRoomError):
                return self.product.columns[self._searcher.columns(self._searcher.links({0: self.entries[form]}))]
        return self.product.columns

    @property
    def spellings(self) -> Ragged:
        """The letters of each label on the last level."""
        builder, alphabet = self.compiler.builder, set(self.compiler.cascade.alphabet(self.bottom))
        return Ragged.of(
            [builder.legend.spell(self.bottom, [s] if s in alphabet else []) for s in builder.labels.symbols]
        )

    def lattices(self, requests: Sequence[Request]) -> Iterator[Lattice | None]:
        """Whole lattices for requests that have forms on the same levels; None for one that has none, or no room."""
        levels = [level for level, _ in requests[0].given]
        # A form thins out the paths before they are compared with a base.
        between = [
            _merged([s for s in self._stages if (above, False) < (s.level, s.chained) <= (level, False)])
            for above, level in zip(levels, [*levels[1:], self.bottom + 1], strict=True)
        ]
        for start in range(0, len(requests), CHUNK):
            chunk, stages, entries = requests[start : start + CHUNK], list[Transducer](), {}
            for number, level in enumerate(levels):
                given = [(request.given[number][1], request.shown) for request in chunk]
                forms = [self.compiler.spelled(level, *form) if number else self._heads[form[0]] for form in given]
                side_by_side, entries[len(stages)] = self._side_by_side(forms)
                stages += [side_by_side, *between[number]]
            searcher = Searcher(stages, self.compiler.legend, limits.LATTICE_ARCS)
            for number in range(len(chunk)):
                yield self._lattice(searcher, {stage: own[number] for stage, own in entries.items()})

    def _lattice(self, searcher: Searcher, entries: dict[int, int]) -> Lattice | None:
        try:
            paths = searcher.whole(entries)
            sources, targets = paths.arcs[:, SOURCE], paths.arcs[:, TARGET]
            return Lattice.spliced(sources, targets, paths.tags, self.compiler.legend) if len(sources) else None
        except NoRoomError, CycleError:
            return None


def _merged(stages: Sequence[Stage]) -> list[Machine]:
    """Constraints become one transducer with the step before them, unless that has many arcs for one symbol, which
    would multiply theirs. Steps are composed only where that adds little."""
    made: list[Stage] = []
    for judges, run in groupby(stages, lambda stage: stage.judges):
        own = fused(run, EFFORT if judges else LITTLE_EFFORT)
        made[-1:] = (
            fused([*made[-1:], *own], EFFORT) if judges and made and not _is_wide(made[-1]) else [*made[-1:], *own]
        )
    machines = machines_of(made)
    for number in reversed(range(len(machines) - 1)):
        machines[number] = machines[number].writing_only(set(machines[number + 1].alphabet(INPUT)).__contains__)
    return machines


def _is_wide(stage: Stage) -> bool:
    assert stage.machine is not None
    arcs = stage.machine.arcs
    return bool(
        np.unique(arcs[:, SOURCE].astype(np.int64) << 32 | arcs[:, INPUT], return_counts=True)[1].max(initial=0) >= MANY
    )
