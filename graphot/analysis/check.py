"""Checks a grammar for its author: its data, its expected winners, its constraints and its bound on insertion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from graphot.analysis.inertness import unviolable, violated
from graphot.analysis.partial_order import Unranked
from graphot.compiled.building import compile_data
from graphot.compiled.cache import cached_data
from graphot.compiled.data import CompiledData, homes_in, shown_in
from graphot.compiled.ranking import starting_ranking
from graphot.engine.deferred import STORED
from graphot.engine.lattice import Lattice
from graphot.engine.packing import Packer
from graphot.engine.tags import Mark, Note
from graphot.engine.winners import span
from graphot.gen.compiler import Compiler, compiler_for
from graphot.gen.flat import FlatCompiler
from graphot.gen.seeds import seeds_for
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.evaluation import MOST_WINNERS, Evaluation
from graphot.graph.paths import Path, distinct_forms
from graphot.model.bases import with_base
from graphot.model.data import Request, Shown
from graphot.model.errors import GraphotError, LimitError, NoPathError, RuleError
from graphot.model.selection import declared
from graphot.model.settings import Settings
from graphot.model.spec import Expectation, Spec
from graphot.model.steps import BEYOND_BOUND
from graphot.model.text import counted, some

MORE_PER_GAP = 2
SHOWN = 10
KEPT = 8
COSTLY = 10

Inertness = Literal["unviolable", "unviolated", "constant"]
_INERTNESS: dict[Inertness, str] = {
    "unviolable": "Can never matter, since no candidate of any input violates them",
    "unviolated": "Do not matter for the inputs checked, since none of their candidates violates them",
    "constant": "Do not matter for the inputs checked, since all candidates of an input violate them equally",
}


class Pressure(NamedTuple):
    """The outputs of an input's winners, and those when more segments may be inserted in a gap."""

    input: str
    rank: str
    winners: tuple[str, ...]
    with_more: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Report:
    """`unparsable` are data and inputs without a path, and `unmet` the expectations that fail.

    `inert`, `pressing`, `unranked` and `unchanged` are warnings, and `notes` those given on reading the files.
    `candidates` is the count of the input with the largest lattice, or of the longest input where lattices are too
    large to keep. Of data with such lattices, so many inputs are `untried` against the insertion bound.
    `schedule` says how the grammar derives its forms, if it does. A step is then a lattice, and a candidate an arc.
    """

    name: str
    levels: list[str]
    constraints: list[str]
    data: int
    lattices: int
    arcs: int
    candidates: int
    unparsable: list[GraphotError]
    expectations: int
    unmet: list[GraphotError]
    inert: dict[str, Inertness]
    pressing: list[Pressure]
    faithfulness: list[str]
    unchanged: dict[str, list[str]]
    notes: list[str]
    untried: int
    schedule: list[str] = field(default_factory=list)
    unranked: list[Unranked] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether all data and inputs have a path, and all expectations are met."""
        return not (self.unparsable or self.unmet)

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> Iterator[str]:
        """The sizes and the warnings.

        >>> next(graphot.load("devoicing").check().summary())
        'devoicing: UF => SF'
        """
        yield f"{self.name}: {' => '.join(self.levels)}"
        yield from self.schedule
        yield f"Constraints: {len(self.constraints):,}" + (f" ({some(self.constraints)})" if self.constraints else "")
        if self.constraints:
            faithful = set(self.faithfulness)
            markedness = [name for name in self.constraints if name not in faithful]
            yield f"Markedness: {some(markedness) or 'none'}. Faithfulness: {some(self.faithfulness) or 'none'}."
        if self.lattices and self.schedule:
            yield f"Steps: {self.lattices:,}, with {counted(self.arcs, 'candidate')} in all"
        elif self.lattices:
            largest = f"; the largest input has {counted(self.candidates, 'candidate')}" if self.candidates else ""
            yield f"Lattices: {self.lattices:,}, with {self.arcs:,} arcs in all{largest}"
        elif self.passed:
            yield "No input was evaluated: add 'inputs', 'expect' or 'data'."
        if self.data or self.unparsable:
            yield f"Data: {self.data:,}; data and inputs without a path: {len(self.unparsable):,}"
        if self.expectations:
            yield f"Expected winners: {self.expectations - len(self.unmet):,} of {self.expectations:,} are right"
        for kind, heading in _INERTNESS.items():
            if names := [name for name, found in self.inert.items() if found == kind]:
                yield f"{heading}: {some(names)}"
        for place, segments in self.unchanged.items():
            yield f"The inventory has no result for these in {place}: {', '.join(segments)}"
        for source, rank, winners, with_more in self.pressing[:SHOWN]:
            yield (
                f"Presses against the insertion bound: {source}{f' under {rank}' if rank else ''} gives "
                f"{some(winners)}, but {some(with_more)} with {MORE_PER_GAP} more segments a gap"
            )
        if self.pressing[SHOWN:]:
            yield f"… and so do {len(self.pressing) - SHOWN:,} more"
        yield from map(str, self.unranked[:SHOWN])
        if self.unranked[SHOWN:]:
            yield f"… and so do {len(self.unranked) - SHOWN:,} more"
        if self.untried:
            yield f"Too large to try against the insertion bound: {counted(self.untried, 'more input')}"

    def __repr__(self) -> str:
        return "\n".join([*self.summary(), *map(str, self.unparsable + self.unmet)])


class _Producer:
    """Evaluates whole paths from the given inputs."""

    def __init__(self, spec: Spec, settings: Settings, inputs: Sequence[str]) -> None:
        self.spec, self.settings, self.inputs = spec, settings, inputs
        self._kept = lru_cache(KEPT)(self._candidates)

    @cached_property
    def compiler(self) -> Compiler | FlatCompiler:
        return compiler_for(self.spec, [Request.of(0, self.spec.last, {0: text}) for text in self.inputs])

    def _candidates(self, request: Request) -> Lattice | Unbuilt:
        seeds = seeds_for(self.spec, [request]) if self.spec.levels[0].inventory.bases else None
        is_new = seeds and isinstance(self.compiler, Compiler) and not self.compiler.cascade.seeds.cover(seeds)
        return (compiler_for(self.spec, [request]) if is_new else self.compiler).candidates(request)

    def lattice(self, forms: dict[int, str], shown: Shown = ()) -> Lattice | Unbuilt:
        return self._kept(Request(0, self.spec.last, tuple(sorted(forms.items())), shown))

    def with_base(self, text: str, rank: str = "") -> str:
        return with_base(
            self.spec.levels[0], text, lambda base: self.forms(self.evaluate({0: base}, rank), self.spec.last)
        )

    def evaluate(self, forms: dict[int, str], rank: str = "", shown: Shown = ()) -> Evaluation:
        lattice = self.lattice(forms | {0: self.with_base(forms[0], rank)}, shown)
        homes = homes_in(self.spec, lattice.marks())
        settings = self.settings.changed(rank=rank) if rank else self.settings
        ranking, open_ended = starting_ranking(self.spec, settings, homes), self.spec.last not in forms
        return Evaluation(lattice, ranking, self.spec.levels, self.spec.last, open_ended, settings.seed)

    def forms(self, evaluation: Evaluation, level: int, most: int = MOST_WINNERS) -> set[str]:
        """What the winners have on a level. Far more than `most` forms are cut short with an ellipsis."""
        try:
            return set(map(self.spec.levels[level].spell, distinct_forms(evaluation.optimal, level, 10 * most)))
        except LimitError:
            return {winner.forms[level] for winner in evaluation.winners} | {"…"}


class _Inputs:
    """What the lattices of the data and of the other inputs show.

    `marked` has the constraints that are violated, with whether they tell two candidates of an input apart. Where that
    cannot be seen, they are taken to. `sizes` has the arcs of each input that has a path, or None if they are not kept.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec, self.homes, self.marked, self.arcs = spec, declared(spec), dict[str, bool](), list[int]()
        self.sizes: dict[str, int | None] = {}
        self.deferred: list[str] = []
        self.unparsable: list[GraphotError] = []

    def add_data(self, settings: Settings) -> None:
        compiled = _compiled(self.spec, settings, self.unparsable)
        pack, self.homes = compiled.pack, compiled.homes
        self.marked, self.arcs = violated(pack, list(self.homes)), np.diff(pack.extents["arc"]).tolist()
        deferred = compiled.deferred.rows != STORED if compiled.deferred else np.zeros(len(self.arcs), bool)
        varying = set[int]()
        for number in np.flatnonzero(deferred).tolist():
            varying.update(pack.columns["constraint"][span(pack, number)].tolist())
        self.marked |= {name: True for number, name in enumerate(self.homes) if number in varying}
        for datum, task, number in zip(self.spec.data, compiled.agenda.table[:, 0], _attempts(compiled), strict=True):
            if 0 in datum.forms and task["end"] > task["first"]:
                self.sizes[datum.forms[0]] = None if deferred[number] else self.arcs[number]
        self.deferred = [text for text, size in self.sizes.items() if size is None]

    def add_others(self, producer: _Producer, texts: list[str]) -> None:
        """An expected input without a path is reported with its expectation."""
        packer, marks, expected = Packer(), list[Mark](), self.spec.inputs_from("expected")
        for text in texts:
            try:
                lattice = producer.lattice({0: text})
            except NoPathError as error:
                self.unparsable += [] if text in expected else [error]
                continue
            if isinstance(lattice, Unbuilt):
                marks += lattice.marks()
                self.arcs.append(len(lattice.head))
                self.sizes[text] = None
            else:
                packer.add(lattice)
                self.arcs.append(len(lattice))
                self.sizes[text] = len(lattice)
        self.marked |= dict.fromkeys((mark.constraint for mark in marks), True)
        if len(packer):
            legend, pack = producer.compiler.legend, packer.pack()
            for name, varies in violated(pack, list(legend.constraints)).items():
                self.marked[name] = varies or self.marked.get(name, False)
            marks += pack.marks(legend)
        self.homes = self.homes | {
            name: home for name, home in homes_in(self.spec, marks).items() if name in self.marked
        }

    def largest(self) -> str:
        """The longest, if some lattices are not kept."""
        if None in self.sizes.values():
            return max(self.sizes, key=lambda text: sum(not s.is_boundary for s in self.spec.levels[0].read(text)))
        return max(self.sizes, key=lambda text: self.sizes[text] or 0)


def check(spec: Spec, settings: Settings, notes: Sequence[str]) -> Report:
    """Expectations and the insertion bound are tried under the starting ranking. Data need only have a path."""
    inputs, heard, expected = _Inputs(spec), dict.fromkeys(spec.inputs_from("data")), spec.inputs_from("expected")
    if spec.data:
        inputs.add_data(settings)
    others = [text for text in dict.fromkeys([*spec.known_inputs(), *expected]) if text not in heard]
    if spec.levels[0].inventory.bases:
        others = list(dict.fromkeys(map(_Producer(spec, settings, [""]).with_base, others)))
    producer = _Producer(spec, settings, [*others, *heard])
    inputs.add_others(producer, others)
    homes, arcs = inputs.homes, inputs.arcs
    candidates = producer.lattice({0: inputs.largest()}).count() if inputs.sizes else 0
    untried = {*inputs.deferred[COSTLY:]} - {*expected}
    forms = [dict(own.via) | {spec.last: output} for own in spec.expectations for output in own.outputs]
    shown = shown_in(spec, forms)
    unmet = list(filter(None, (_unmet(producer, expectation, shown) for expectation in spec.expectations)))
    return Report(
        spec.name,
        spec.level_names,
        list(homes),
        len(spec.data),
        len(arcs),
        sum(arcs),
        candidates,
        sorted(inputs.unparsable, key=lambda error: error.place or ()),
        len(spec.expectations),
        unmet,
        _inert(spec, list(homes), inputs.marked, bool(arcs)),
        list(_pressing(producer, [text for text in inputs.sizes if text not in untried])),
        [name for name, home in homes.items() if home.mapping],
        unchanged_in(spec),
        list(notes),
        len(untried) if with_more_room(spec).gens != spec.gens else 0,
    )


def unchanged_in(spec: Spec) -> dict[str, list[str]]:
    return {
        str(place): segments
        for level, gen in zip(spec.levels[1:], spec.gens, strict=False)
        for step in gen
        for place, segments in (step if spec.schedule else step.at_once()).unchanged(level.inventory).items()
    }


def _compiled(spec: Spec, settings: Settings, failures: list[GraphotError]) -> CompiledData:
    """From the cache, where learning will find it too, unless some datum fails."""
    try:
        return cached_data(spec, (), settings.direction)
    except NoPathError:
        return compile_data(spec, (), settings.direction, failures=failures)


def _attempts(compiled: CompiledData) -> list[int]:
    """A datum without a path has no reading, and gets lattice 0."""
    return np.append(compiled.agenda.readings["lattice"], 0)[compiled.agenda.table["first"][:, 0]].tolist()


def _inert(spec: Spec, names: list[str], marked: dict[str, bool], evaluated: bool) -> dict[str, Inertness]:
    never = {name for name in names if name not in marked}
    if never and not spec.tableaus:
        try:
            never = unviolable(spec, never & declared(spec).keys()) if spec.levels[0].kind == "segments" else set()
        except LimitError:
            if not evaluated:
                raise
            never = set()
    return {
        name: "unviolable" if name in never else "constant" if name in marked else "unviolated"
        for name in names
        if name in never or (evaluated and not marked.get(name))
    }


def _unmet(producer: _Producer, expectation: Expectation, shown: Shown) -> GraphotError | None:
    """An expected form that cannot lack the boundaries that others have `shown` has left them out."""
    levels, last = producer.spec.levels, producer.spec.last
    given = {0: expectation.input, **dict(expectation.via)}
    wanted = {level: {form} for level, form in expectation.via} | {last: {*expectation.outputs}}

    def as_wanted(level: int, form: str) -> str:
        signs = [sign for at, sign in shown if at == level]
        return form if form == "…" else levels[level].given_as(form, wanted[level], signs)

    try:
        evaluation = producer.evaluate({0: expectation.input}, expectation.rank)
        made = {level: producer.forms(evaluation, level, len(forms) + SHOWN) for level, forms in wanted.items()}
        found = {level: {as_wanted(level, form) for form in forms} for level, forms in made.items()}
        if found == wanted:
            return None
        missing = next((form for form in expectation.outputs if form not in found[last]), expectation.outputs[0])
        best = producer.evaluate(given | {last: missing}, expectation.rank, shown).winners[0]
    except NoPathError as error:
        return _unmet(producer, expectation, ()) if shown else NoPathError(error.message, expectation.place)
    strays = (w for w in evaluation.winners if any(as_wanted(at, w.forms[at]) not in own for at, own in wanted.items()))
    rival = next(strays, evaluation.winners[0])
    gives = some([levels[last].bracketed(form) for form in sorted(made[last])])
    verb = "ties with" if missing in found[last] and all(wanted[at] <= found[at] for at in given if at) else "loses to"
    return RuleError(
        f"{levels[0].bracketed(expectation.input)} gives {gives}. "
        f"The expected {_marked(best, evaluation)} {verb} {_marked(rival, evaluation)}.",
        expectation.place,
    )


def _marked(path: Path, evaluation: Evaluation) -> str:
    """A path with its marks, from the highest constraint down."""
    names = (name for tier in evaluation.ranking.tiers() for name in tier if name in path.violations)
    marks = [name if path.violations[name] == 1 else f"{path.violations[name]} {name}" for name in names]
    return f"{path} ({some(marks) or 'no marks'})"


def with_more_room(spec: Spec) -> Spec:
    return replace(spec, gens=tuple(tuple(step.with_room(MORE_PER_GAP) for step in gen) for gen in spec.gens))


def _pressing(producer: _Producer, inputs: list[str]) -> Iterator[Pressure]:
    """A winner presses against the bound if the optimal paths change when the bound is raised."""
    spec, levels = producer.spec, producer.spec.levels
    if with_more_room(spec).gens == spec.gens:
        return
    freer = _Producer(with_more_room(spec), producer.settings, inputs)
    trials = [(text, "") for text in inputs] + [(e.input, e.rank) for e in spec.expectations if e.input in inputs]
    for text, rank in dict.fromkeys(trials):
        then = freer.evaluate({0: text}, rank)
        tags = map(then.optimal.legend.tags.__getitem__, np.unique(then.optimal.tags.items).tolist())
        if not (then.adds_up or any(isinstance(tag, Note) and tag.kind == BEYOND_BOUND for tag in tags)):
            continue
        now = producer.evaluate({0: text}, rank)
        outputs = [sorted(map(levels[-1].bracketed, producer.forms(e, spec.last))) for e in (now, then)]
        if now.ties != then.ties or outputs[0] != outputs[1]:
            yield Pressure(levels[0].bracketed(text), rank, tuple(outputs[0]), tuple(outputs[1]))
