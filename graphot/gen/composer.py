"""Composes given forms with the cascade of transducers, downwards or upwards."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from graphot.engine.lattice import CycleError, Lattice
from graphot.engine.product import INPUT, SOURCE, TARGET
from graphot.engine.tags import Note
from graphot.gen.cascade import Cascade, Parts
from graphot.gen.machine import Machine, Move
from graphot.gen.operators.copying import PAIRING
from graphot.gen.seeds import Seeds, is_closed, searched_inputs, structure_source
from graphot.gen.stages import Stage, blaming
from graphot.gen.sub_gen import faith_in
from graphot.model.data import Request, Shown
from graphot.model.errors import LimitError, NoPathError
from graphot.model.spec import Spec
from graphot.model.symbols import BOUNDARIES, EDGE, MORPHEME_BREAK, WORD_BREAK, Form, Symbol, is_sign

# With fewer levels that look at context, composition cannot grow enough for whole forms to be the better way.
DEEP = 4
SMALL = 2_000
# Up to this many arcs, trying whole forms as well takes less time than a few learners can save by it.
TINY = 400

LEXICAL = ("+", "#")
"""The boundaries that GEN does not make. There would be no end to the inputs that have them where none is heard."""


class Composer:
    """Serves the requests that it was prepared for, and any others with no new symbols."""

    def __init__(self, spec: Spec, seeds: Seeds, many: bool = False, parts: Parts | None = None) -> None:
        self.spec, self.cascade = spec, Cascade(spec, seeds, 2_000_000 if many else 20_000, parts)
        self.builder, self.legend, self.many = self.cascade.builder, self.cascade.builder.legend, many
        self._range, self._spellings = cache(self._range_of), cache(self._spellings_on)
        self._boundaries = cache(self._boundaries_on)
        # A pair's parse is made from its input's production, which was usually asked for just before.
        self._produced = lru_cache(1)(self._produce)

    @cached_property
    def closed(self) -> bool:
        return is_closed(self.spec)

    def step(self, level: int, form: Form) -> Lattice | None:
        """All mappings from one form into `level`."""
        machine = self.through(self.builder.acceptor([form]), self.cascade.between(level - 1, level))
        return self.finite(machine) if machine else None

    def origins(self, level: int, text: str) -> list[Form]:
        """A typed form, with the roles that its symbols have on this level."""
        return self.exactly(level, text).outputs().forms()

    def _spellings_on(self, level: int) -> dict[int, list[tuple[Symbol, tuple[int, ...]]]]:
        """A level's symbols with their letters, by the first of those."""
        spellings: dict[int, list[tuple[Symbol, tuple[int, ...]]]] = {}
        for symbol in self.cascade.alphabet(level):
            if letters := self.legend.spell(level, [symbol]):
                spellings.setdefault(letters[0], []).append((symbol, letters))
        return spellings

    def omitted(self, level: int, text: str, shown: Shown = ()) -> list[Symbol]:
        """The symbols of a level that a given form matches anywhere, since it says nothing of them."""
        if not (boundaries := self._boundaries(level)):
            return []
        counted = [sign for at, sign in shown if at == level]
        if all(symbol.spelling in counted for symbol in boundaries):
            return []
        texts = self.spec.levels[level].omitted(text, counted)
        return [s for s in boundaries if not s.spelling or s.spelling in texts or (is_sign(s) and s.text not in text)]

    def _boundaries_on(self, level: int) -> list[Symbol]:
        return [symbol for symbol in self.cascade.alphabet(level) if symbol.is_boundary]

    def spelled(self, level: int, text: str, shown: Shown = ()) -> Machine:
        """Accepts all that is written like a form, whatever its symbols and their roles, and whatever it omits."""
        spellings, wanted = self._spellings(level), self.legend.spell(level, self.spec.levels[level].read(text))
        spans = [
            (at, symbol, at + len(letters))
            for at, first in enumerate(wanted)
            for symbol, letters in spellings.get(first, ())
            if wanted[at : at + len(letters)] == letters
        ]
        spans += [(at, symbol, at) for symbol in self.omitted(level, text, shown) for at in range(len(wanted) + 1)]
        return self.builder.spanning(spans, len(wanted))

    def exactly(self, level: int, text: str) -> Machine:
        """A form that paths start from. It leaves syllables and feet open only if it cannot be meant as it is typed."""
        source = structure_source(self.spec, level)
        if source is None:
            return self.builder.acceptor([self.spec.levels[level].read(text)])
        for signs in (BOUNDARIES, LEXICAL):
            if forms := self.spelled(level, text, tuple((level, sign) for sign in signs)) @ self._range(source, level):
                break
        return self._as_roots(forms, level)

    def start(self, request: Request) -> Machine:
        """The first form of a request."""
        return self.exactly(*request.given[0]) if request.symbols is None else self.builder.acceptor([request.symbols])

    def _range_of(self, top: int, level: int) -> Machine:
        """Every form on a level that the sub-GENs below `top` can make, from anything that they are for."""
        if self.closed:
            return self._known(level)
        machine = self.builder.copier(self.cascade.alphabet(top))
        for stage in (stage for below in range(top + 1, level + 1) for stage in self.cascade.steps(below)):
            machine = (machine @ stage.machine).outputs()  # type: ignore[operator]
        return machine

    def _as_roots(self, forms: Machine, level: int) -> Machine:
        """At the top of a span, a form that no longer shows its morphemes counts as a root. Otherwise each way to cut
        it would be a path."""
        alphabet = self.cascade.alphabet(level)
        if MORPHEME_BREAK in alphabet or not any("affix" in symbol.roles for symbol in alphabet):
            return forms
        return forms @ self.builder.copier([symbol for symbol in alphabet if "affix" not in symbol.roles])

    def through(self, machine: Machine, stages: Sequence[Stage], budget: float = math.inf) -> Machine:
        for stage in stages:
            if machine and len(machine) <= budget:
                with blaming(stage.place):
                    machine @= self._transducer(stage, machine)
        return machine

    def _produce(self, request: Request) -> Machine:
        """From a request's only form. An earlier winner has been given its level's marks already."""
        first, machine = request.given[0][0], self.start(request)
        if first == request.top:
            machine = self.through(
                machine.saying(first), self.cascade.constraints(first) if request.symbols is None else ()
            )
        return self.descend(machine, first, request.bottom)

    def lower(self, request: Request) -> Machine:
        """From the first given form down."""
        given = dict(request.given)
        first, *stops = sorted({*given, request.bottom})
        if any(faith_in(self.spec, level, relation) for level in stops for relation in PAIRING):
            return self._filtered_first(request)
        machine = self._produced(request.opening(stops[0] if stops else first))
        for above, level in pairwise([first, *stops]):
            machine = machine if above == first else self.descend(machine, above, level)
            if level in given and machine:
                machine @= self.spelled(level, given[level], request.shown)
        return machine

    def _filtered_first(self, request: Request) -> Machine:
        """Comparing with a base can multiply the arcs many times over, so a given form thins them out before that."""
        given, first = dict(request.given), request.given[0][0]
        machine = self._produce(request.opening(first))
        for level in range(first + 1, request.bottom + 1):
            stages = self.cascade.into(level)
            wanted = [Stage(level, self.spelled(level, given[level], request.shown))] if level in given else []
            machine = self.through(machine, sorted([*stages, *wanted], key=lambda stage: stage.chained))
        return machine

    def descend(self, start: Machine, top: int, bottom: int) -> Machine:
        """Composition grows with the number of levels, and whole forms with the length of the input."""
        if bottom == top + 1 and self.spec.schedule.repeats(bottom):
            return self._step_by_step(start, bottom)
        if sum(map(self._has_context, range(top + 1, bottom + 1))) >= DEEP:
            return self._raced(start, top, bottom)
        composed = self.through(start, self.cascade.between(top, bottom))
        if self._is_toy(composed, top, bottom):
            return self._smallest(composed, self._joined(start, top, bottom, SMALL))
        return composed

    def _step_by_step(self, start: Machine, level: int) -> Machine:
        """A derivation's transducers are built again as its symbols grow, so only constraints are composed ahead."""
        if not (made := self.through(start, self.cascade.steps(level))):
            return made
        first, *judges = self.cascade.rebuilt(level, [Stage(level, made), *self.cascade.judges(level)])
        return self.through(first.transducer(made), self.cascade.parts.fused(tuple(judges)))

    def _raced(self, start: Machine, top: int, bottom: int) -> Machine:
        """Both ways are tried under a growing budget, so that the cost stays within a small factor of the better."""
        budget = SMALL
        while True:
            composed = self.through(start, self.cascade.between(top, bottom), budget)
            if self._is_toy(composed, top, bottom):
                return self._smallest(composed, self._joined(start, top, bottom, SMALL))
            if not composed or len(composed) <= TINY:
                return composed
            joined = self._joined(start, top, bottom, 8 * budget)
            if len(composed) <= budget:
                return self._smallest(composed, joined)
            if joined is not None:
                return joined
            budget *= 4

    def _is_toy(self, composed: Machine, top: int, bottom: int) -> bool:
        return bool(composed) and len(composed) <= TINY and bottom - top > 2 and not self.many

    def _smallest(self, composed: Machine, joined: Machine | None) -> Machine:
        return joined if joined and len(self.finite(joined)) < len(self.finite(composed)) else composed

    def _has_context(self, level: int) -> bool:
        stages = (stage for stage in self.cascade.into(level) if not stage.word_by_word)
        return any(stage.machine is None or stage.machine.states > 2 for stage in stages)

    def _joined(self, machine: Machine, top: int, bottom: int, budget: float) -> Machine | None:
        """The thesis's trellis: on each level, all derivations of a form meet in one state before they go on."""
        for level in range(top + 1, bottom + 1):
            machine = self.through(machine, self.cascade.between(level - 1, level), budget)
            if len(machine) > budget:
                return None
            if machine and level < bottom:
                self.finite(machine)
                forms = machine.outputs()
                if forms.lattice().count() * 8 > budget:
                    return None
                machine @= self.builder.delay(forms.forms())
        return machine

    def upper(self, request: Request) -> Machine:
        """From the first given form up. Any form that the top can have will do, as long as that leaves an end to the
        candidates; otherwise, and on a level that is not made of segments, only the known inputs are searched."""
        (first, text), top = request.given[0], request.top
        is_open = top or (self.spec.levels[0].kind == "segments" and not self.spec.inputs)
        attempts = [False] if is_open and not self.closed else []
        if searched_inputs(self.spec):
            attempts.append(True)
        if not attempts:
            why = (
                " With tiers, copies or morphemes that are told apart, it cannot try all strings."
                if self.closed
                else ""
            )
            raise NoPathError(f"Comprehension needs inputs to choose from: list them with 'inputs', or give data.{why}")
        for closed in attempts:
            forms = self._known(top) if closed else self._as_roots(self._range(max(top - 1, 0), top), top)
            if not closed and self.spec.restore is not None:
                forms @= self._bound(top, len(self.spec.levels[first].read(text)) + self.spec.restore)
            shown = request.shown + tuple((first, sign) for sign in LEXICAL if not closed)
            try:
                heard = self.spelled(first, text, shown)
                machine = (self._by_production if self.closed else self._ascend)(heard, first, top, forms)
                if machine:
                    self.finite(machine)
                break
            except UnboundedError:
                if closed == attempts[-1]:
                    raise
        return machine

    def _by_production(self, heard: Machine, first: int, top: int, forms: Machine) -> Machine:
        """The paths of the few forms that GEN can turn into the one heard."""
        machine = heard
        for stage in (stage for level in range(first, top, -1) for stage in reversed(self.cascade.steps(level))):
            machine = machine @ stage.machine.inverse if machine and stage.machine else machine
        if not (machine and forms and (fitting := forms @ machine.inverse)):
            return self.builder.untagged([])
        start = self.through(fitting.inverse.outputs().saying(top), self.cascade.constraints(top))
        stages = [*self.cascade.between(top, first), Stage(first, heard)]
        return self.through(start, sorted(stages, key=lambda stage: stage.chained and stage.level == first))

    def _ascend(self, machine: Machine, first: int, top: int, forms: Machine) -> Machine:
        for stage in reversed(self.cascade.between(top, first)):
            if machine and stage.fitted_to:
                machine @= self._range(stage.level - 1, stage.level)
                machine = self.through(machine, [stage])
            elif machine and stage.machine is not None:
                machine @= stage.machine.inverse
        return self.through((machine @ forms).saying(top), self.cascade.constraints(top)) if machine else machine

    @cached_property
    def _inputs(self) -> Machine:
        return self.builder.acceptor(map(self.spec.levels[0].read, searched_inputs(self.spec)))

    def _known(self, level: int) -> Machine:
        machine = self._inputs
        for below in range(1, level + 1):
            machine = self.through(machine, self.cascade.steps(below)).outputs()
        return machine

    def _bound(self, level: int, length: int) -> Machine:
        """Accepts forms of up to `length` segments that have no two boundaries side by side."""

        def moves(at: tuple[int, bool]) -> Iterator[Move]:
            count, after_boundary = at
            for symbol in (*self.cascade.alphabet(level), EDGE):
                loose = symbol in (MORPHEME_BREAK, WORD_BREAK)
                if not (loose and after_boundary) and (symbol.is_boundary or count < length):
                    yield (symbol,), (symbol,), [], (count + (not symbol.is_boundary), loose)

        return self.builder.explore((0, True), moves)

    def _transducer(self, stage: Stage, machine: Machine) -> Machine:
        try:
            return stage.transducer(machine)
        except CycleError:
            raise self._unbounded(machine) from None

    def finite(self, machine: Machine) -> Lattice:
        try:
            return machine.lattice()
        except CycleError:
            raise self._unbounded(machine) from None

    def _unbounded(self, machine: Machine) -> LimitError:
        from scipy.sparse import coo_array, csgraph

        sources, targets = machine.arcs[:, SOURCE], machine.arcs[:, TARGET]
        graph = coo_array((machine.arcs[:, INPUT] + 1, (sources, targets)), shape=(machine.states,) * 2)
        parts = csgraph.connected_components(graph, connection="strong")[1]
        tags = (
            self.legend.tags[tag] for tag in machine.tags.taken((parts[sources] == parts[targets]).nonzero()[0]).items
        )
        note = next((tag for tag in tags if isinstance(tag, Note)), None)
        cause = f"{note.text}, on the way to {self.spec.levels[note.level].name}," if note else "an erased boundary"
        return UnboundedError(
            f"There is no end to the candidates, because {cause} can repeat without bound. "
            "For comprehension, list the 'inputs' or state a bound such as 'restore 1'."
        )


class UnboundedError(LimitError):
    """The candidates have no end."""
