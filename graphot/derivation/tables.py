"""The candidates of the forms that a derivation meets, as lattices or listed side by side."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphot.engine.bounding import unbounded_rows
from graphot.engine.costs import best_first
from graphot.engine.enumeration import TooManyPathsError, listed
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import FormSymbol, Note
from graphot.gen.compiler import Compiler
from graphot.gen.machine import Move
from graphot.gen.operators.copying import PAIRING
from graphot.gen.plan import planned
from graphot.gen.seeds import Seeds
from graphot.gen.stages import machines_of
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.evaluation import Evaluation
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import LimitError
from graphot.model.grouping import grouped
from graphot.model.spec import Spec
from graphot.model.symbols import BASE, CHANGED, EDGE, INDEX, REDUPLICANT, Form, Symbol

KEPT, KEPT_TABLES = 256, 5_000
FEW_ARCS, GROWTHS = 1_000, 5
BATCH_ARCS = 60_000
BATCH_SYMBOLS = 5_000

Key = tuple[int, int, Form]
"""The two ends of a span, and a form at its top."""


class StepTable(NamedTuple):
    """A lattice with one arc for each candidate, and a row of `marks` for each, in columns with these `names`."""

    lattice: Lattice
    marks: np.ndarray
    names: list[str]


def table_of(lattice: Lattice, what: str) -> StepTable:
    """All paths of a lattice."""
    if lattice.count() > limits.STEP_CANDIDATES:
        raise LimitError(f"More than {limits.STEP_CANDIDATES:,} {what}, which is too many to follow each.")
    arcs, marks, names = listed(lattice, False)
    return StepTable(Lattice.flat(lattice.tags.joined(arcs), lattice.legend), marks, names)


def best_of_each_change(lattice: Lattice, top: int) -> Lattice:
    """Of a serial step, where each change may go with many parses: those that none with the same change bounds."""
    legend, items = lattice.legend, lattice.tags.items
    reads = offsets(np.array([type(tag) is FormSymbol and tag.level == top for tag in legend.tags])[items])
    owners, before = np.repeat(np.arange(len(lattice)), lattice.tags.sizes()), reads[lattice.tags.starts]
    places = [0] * (lattice.final + 1)
    for source, target, length in zip(
        lattice.sources.tolist(), lattice.targets.tolist(), np.diff(before).tolist(), strict=True
    ):
        places[target] = places[source] + length
    changes = np.flatnonzero(legend.changes(Ragged(np.arange(len(items) + 1), items)))
    at = np.array(places)[lattice.sources[owners[changes]]] + reads[changes] - before[owners[changes]]
    kinds = np.bincount(owners[changes], 1 + at * len(legend.tags) + items[changes], len(lattice))
    return Lattice.flat(lattice.tags.joined(listed(lattice, True, kinds).arcs), legend)


def best_lattice(evaluation: Evaluation, count: int) -> Lattice:
    """The best candidates side by side."""
    front = evaluation.front(count)
    paths = Ragged.of(list(islice(best_first(front, evaluation.ranking), count)))
    return Lattice.flat(front.tags.joined(paths), front.legend)


class Tabulator:
    """Keeps a compiler for each level that evaluations start from, and the tables that hold only unbounded rows."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._compilers: dict[int, Compiler] = {}
        self._unbounded: dict[Key, StepTable | None] = {}
        self._candidates = lru_cache(KEPT)(Compiler.candidates)
        self._growths = 0
        self._arcs_a_symbol: dict[int, float] = {}
        self._planned, self._lasting = cache(lambda level: planned(spec, level)), cache(_lasting)

    def as_input(self, symbols: Iterable[Symbol]) -> Form:
        return tuple(map(self._lasting, symbols))

    def candidates(self, request: Request) -> Lattice | Unbuilt:
        return self._candidates(self._compiler(request.top, request.bottom, [request.symbols or ()]), request)

    def expect(self, keys: Iterable[Key]) -> None:
        """Build once for all the symbols that some evaluations will need."""
        for (top, bottom), own in grouped(keys, lambda key: key[:2]).items():
            self._compiler(top, bottom, [form for *_, form in own])

    def _compiler(self, top: int, bottom: int, forms: Sequence[Form]) -> Compiler:
        """A new one takes in all that the last one could write, if that is little or if it has often had to grow."""
        forms = [form[:-1] if form[-1:] == (CHANGED,) else form for form in forms]
        symbols, known = set[Symbol]().union(*forms), self._compilers.get(top)
        steps = (step for level in range(top + 1, bottom + 1) for step in self._planned(level))
        whole = any(step.reads_forms and step.is_needed([*symbols]) for step in steps)
        seeds = Seeds({top: symbols}, {top: {*forms}} if whole else {})
        if not (known and known.cascade.seeds.cover(seeds)):
            if known and not whole:
                made = known.cascade.alphabet(bottom) if self.spec.schedule.repeats(bottom) else ()
                symbols |= known.cascade.seeds.symbols[top]
                self._growths += 1
                arcs = sum(map(len, machines_of(known.cascade.steps(bottom))))
                if (arcs < FEW_ARCS or self._growths > GROWTHS) and not self.spec.levels[bottom].inventory.tiers:
                    symbols.update(self.as_input(made))
            known = self._compilers[top] = Compiler(self.spec, seeds, parts=known.cascade.parts if known else None)
        return known

    def tables(self, keys: Sequence[Key], unbounded: bool) -> list[StepTable | None]:
        if len(self._unbounded) > KEPT_TABLES:
            self._unbounded.clear()
        known = self._unbounded if unbounded else {}
        missing = (key for key in dict.fromkeys(keys) if key not in known)
        for (top, bottom), group in grouped(missing, lambda key: key[:2]).items():
            forms = [form for *_, form in group]
            compiler, waiting, longest = self._compiler(top, bottom, forms), iter(forms), max(map(len, forms)) + 1
            for first in waiting:
                room = min(BATCH_ARCS / self._arcs_a_symbol.get(top, BATCH_ARCS), BATCH_SYMBOLS)
                batch = [first, *islice(waiting, int(room / longest))]
                tables = self._tables(compiler, top, bottom, batch, unbounded)
                known |= {(top, bottom, form): table for form, table in zip(batch, tables, strict=True)}
        return [known[key] for key in keys]

    def _tables(
        self, compiler: Compiler, top: int, bottom: int, forms: list[Form], unbounded: bool
    ) -> list[StepTable | None]:
        """The forms are composed side by side, each behind a note with its number."""
        notes = [Note(top, "form", str(number)) for number in range(len(forms))]

        def moves(at: tuple[int, int] | None) -> Iterator[Move]:
            if at is None:
                yield from (((), (), [note], (number, 0)) for number, note in enumerate(notes))
            else:
                symbol = forms[at[0]][at[1] : at[1] + 1] or (EDGE,)
                yield symbol, symbol, [], (at[0], at[1] + 1)

        head, legend = compiler.builder.explore(None, moves).saying(top), compiler.legend
        if not (machine := compiler.descend(head, top, bottom)):
            return [None] * len(forms)
        self._arcs_a_symbol[top], lattice = len(machine) / len(head), compiler.finite(machine)
        try:
            arcs, marks, names = listed(lattice, unbounded)
        except TooManyPathsError:
            if len(forms) == 1:
                raise self._too_many(top, forms[0], unbounded) from None
            return [self._tables(compiler, top, bottom, [form], unbounded)[0] for form in forms]
        firsts = lattice.tags.items[lattice.tags.starts[arcs.items[arcs.starts[:-1]]]]
        bare = lattice.tags.without(numbers := [legend.number(note) for note in notes])
        tables: list[StepTable | None] = []
        for form, number in zip(forms, numbers, strict=True):
            rows = np.flatnonzero(firsts == number)
            rows = rows[unbounded_rows(marks[rows])] if unbounded else rows
            if len(rows) > limits.STEP_CANDIDATES:
                raise self._too_many(top, form, unbounded)
            flat = Lattice.flat(bare.joined(arcs.taken(rows)), legend)
            tables.append(StepTable(flat, marks[rows], names) if len(rows) else None)
        return tables

    def _too_many(self, top: int, form: Form, unbounded: bool) -> LimitError:
        level = self.spec.levels[top]
        which = "that can win" if unbounded else "(under MaxEnt or a negative weight, all count)"
        return LimitError(
            f"This follows each candidate of a step, and {level.bracketed(level.spell(form))} has too many {which}. "
            f"{limits.NARROW}"
        )


def _lasting(symbol: Symbol) -> Symbol:
    """A copy corresponds to its base, and a segment has its index, only in the evaluation that gave them that."""
    return symbol.without(BASE, REDUPLICANT, *symbol.tagged(INDEX), *symbol.tagged(PAIRING["reduplicant"]))
