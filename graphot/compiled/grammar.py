"""A grammar as the algorithms take it: it turns requests into lattices, and keeps what it has compiled."""

from __future__ import annotations

import logging
import os
from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

from graphot.compiled.building import compile_data
from graphot.compiled.cache import cached_data, settled_spec
from graphot.compiled.data import MOST_READINGS, CompiledData, parse_request
from graphot.compiled.derivations import compile_derivations
from graphot.compiled.planning import Need
from graphot.compiled.ranking import constraints_apart, schedule_under
from graphot.compiled.sources import Data, LexiconSource, checked, data_from, lexicon_from
from graphot.compiled.trained import Given, as_trained, check_constraints
from graphot.derivation.deriver import Deriver
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.formats.table import quoted
from graphot.gen.compiler import MANY_REQUESTS, Compiler
from graphot.gen.flat import FlatCompiler
from graphot.gen.operators.listing import Transduce
from graphot.gen.seeds import seeds_for
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.paths import distinct_forms
from graphot.model.constraints import FIELD, Home
from graphot.model.data import Datum, Request
from graphot.model.errors import DataError, NoPathError, Place, RuleError, SettingsError
from graphot.model.files import Files, Reading
from graphot.model.levels import find_level
from graphot.model.selection import declared
from graphot.model.settings import Settings
from graphot.model.spec import InputSource, Spec
from graphot.rules.automata import with_constraint
from graphot.rules.extension import locate
from graphot.rules.loader import load_spec

MOST_KEPT = 8


class Span(NamedTuple):
    """A form is on the level `start`, and `to` is one on the level `until`; `via` gives forms on levels between them.

    By default the span runs from the first level to the last, or back if it starts at the last.
    """

    to: str | None = None
    start: str | None = None
    until: str | None = None
    via: Mapping[str, str] | None = None


WHOLE = Span()


class CompiledGrammar:
    """`written` is the grammar as its files and options give it; `spec` is that with its lexicon induced and listed.

    `sources` names every file that it was read from. `given` says whether a user replaced its data or its lexicon.
    """

    def __init__(
        self, written: Spec, file: str, files: Files, sources: Iterable[str] = (), given: Iterable[str] = ()
    ) -> None:
        self.written, self.file, self.files, self.sources = written, file, files, {*files.contents, *sources}
        self.name, self.levels, self.data, self.given = written.name, written.levels, written.data, frozenset(given)
        self._variants: dict[object, CompiledGrammar] = {}
        self._compilers: deque[Compiler] = deque(maxlen=MOST_KEPT)
        self._derivers: dict[int, Deriver] = {}
        self._compiled: dict[tuple[str, Need], CompiledData] = {}

    @classmethod
    def read(cls, file: str, files: Files, name: str = "") -> CompiledGrammar:
        spec = load_spec(file, files)
        return cls(replace(spec, name=name or spec.name, data=checked(spec, spec.data)), file, files)

    def using(
        self, data: Data | None = None, lexicon: LexiconSource | None = None, induce_from: Data | None = None
    ) -> CompiledGrammar:
        """The same grammar with other data, a listed lexicon, or more pairs to induce its lexicon from."""
        spec = self.written
        if (lexicon is not None or induce_from is not None) and not spec.lexical_level:
            raise SettingsError(
                f"The grammar {spec.name} has no use for a lexicon: none of its sub-GENs has 'look up'."
            )
        if data is not None:
            spec = replace(spec, data=data_from(data, spec, self.files.reading))
        if lexicon is not None:
            spec = replace(
                spec, lexicon=replace(spec.lexicon, entries=lexicon_from(lexicon, self.files.reading), induce=False)
            )
        if induce_from is not None:
            if not spec.lexicon.induce:
                raise SettingsError("Pairs to induce from are of no use where the lexicon is listed.")
            spec = replace(
                spec, lexicon=replace(spec.lexicon, evidence=data_from(induce_from, spec, self.files.reading))
            )
        named = (os.fspath(given) for given in (data, lexicon, induce_from) if isinstance(given, str | os.PathLike))
        given = [name for name, part in (("data", data), ("lexicon", lexicon)) if part is not None]
        return CompiledGrammar(spec, self.file, self.files, [*self.sources, *named], [*self.given, *given])

    def changed(self, **parts: Any) -> CompiledGrammar:
        if all(getattr(self.written, name) == part for name, part in parts.items()):
            return self
        return CompiledGrammar(replace(self.written, **parts), self.file, self.files, self.sources, self.given)

    def under(self, ranking: Given, settings: Settings) -> CompiledGrammar:
        """The grammar as a ranking was trained on it, and with a constraint for each stratum that a name is in."""
        trained = ranking if isinstance(ranking, Ranking) else None
        training = trained and trained.training
        if training and (grammar := self._read_like(training.reading)) is not self:
            return grammar.under(ranking, settings)
        apart = self.written.apart | constraints_apart(self.written, settings)
        apart |= training.spec.apart if training else {}
        schedule = schedule_under(self.written, settings)
        key = training, trained and trained.names, schedule.parallel, *apart
        if key not in self._variants:
            spec = self.written
            if training and training.spec is not vars(self).get("spec"):
                spec = as_trained(spec, training, self.given, lambda: self.spec.lexicon.entries)
            if trained:
                check_constraints(spec, trained)
            if len(self._variants) >= MOST_KEPT:
                self._variants.clear()
            parts = {name: getattr(spec, name) for name in ("data", "lexicon", "further_inputs", "constraints", "gens")}
            self._variants[key] = self.changed(**parts, apart=apart, schedule=schedule)
        return self._variants[key]

    def _read_like(self, other: Reading) -> CompiledGrammar:
        """The same, with its tableaus pooled or taken as rewards if the other reading did that."""
        reading = self.files.reading.like(other)
        if not self.written.tableaus or reading == self.files.reading:
            return self
        if reading not in self._variants:
            files = Files(self.files.contents, sealed=True, reading=reading)
            again = replace(load_spec(self.file, files), name=self.name, data=self.data)
            self._variants[reading] = CompiledGrammar(again, self.file, files, self.sources, self.given)
        return self._variants[reading]

    def with_gen(self, level: str, fst: Any) -> CompiledGrammar:
        """The same grammar with a `pynini.Fst` as its sub-GEN into a level."""
        index, gens = find_level(self.written.levels, level), list(self.written.gens)
        if not index or not gens:
            raise RuleError(f"No sub-GEN leads to the level {level}.")
        gens[index - 1] = (Transduce(Place("the transducer"), fst.copy()),)
        if idle := [c.name for c in self.written.constraints if c.home == Home(index, True)]:
            message = "A transducer from Python gives no marks, so these are never violated: %s."
            logging.getLogger("graphot").warning(message, ", ".join(dict.fromkeys(idle)))
        return self.changed(gens=tuple(gens))

    def with_constraint(self, name: str, machine: Any, start: Hashable, level: str | None) -> CompiledGrammar:
        index = self.written.last if level is None else find_level(self.written.levels, str(level))
        spec = with_constraint(self.written, name, index, machine, start)
        return self.changed(constraints=spec.constraints, gens=spec.gens)

    @cached_property
    def spec(self) -> Spec:
        spec = self.written
        if spec.lexicon.induce and not (spec.data or spec.lexicon.evidence or spec.lexicon.entries):
            message = f"The grammar {spec.name} induces its lexicon from data: name a file with `data`."
            raise DataError(f"{message} {spec.data_hint}".strip())
        return settled_spec(spec)

    @cached_property
    def homes(self) -> dict[str, Home]:
        """Where each constraint gives its marks. A family has the members that the data meet."""
        families = (
            self.data and not self.written.tableaus and any(FIELD.search(c.name) for c in self.written.constraints)
        )
        need: Need = "unbounded" if self.written.schedule else "best"
        return self.compiled_data(need=need).homes if families else declared(self.written)

    def compiled_data(
        self, direction: str | None = None, test: Sequence[Datum] = (), need: Need = "best"
    ) -> CompiledData:
        """The lattices of the data and of any `test` data, compiled or taken from the cache.

        They serve any decision mechanism unless only the `unbounded` candidates are needed.
        """
        self.check_levels()
        direction = direction or self.written.settings.direction
        if self.written.schedule:
            return self._derived(direction, test, "unbounded" if need == "unbounded" else "all")
        if need == "all" and (usual := self.compiled_data(direction, test)).deferred is None:
            return usual
        key: tuple[str, Need] = direction, "best" if need == "unbounded" and not self.written.tableaus else need
        if test:
            return cached_data(self.spec, test, *key)
        if key not in self._compiled:
            self._compiled[key] = cached_data(self.spec, (), *key)
        return self._compiled[key]

    def check_levels(self) -> None:
        if not self.written.last:
            raise SettingsError(
                f"{self.name} has one level, so it maps no input to an output. It scores words with predict, and draws "
                "them with sample; discover fits its weights."
            )

    def with_paths_only(self, direction: str = "production") -> CompiledGrammar:
        """The same without the data that have no path."""
        try:
            self.compiled_data(direction)
        except NoPathError:
            tasks = compile_data(self.spec, (), direction, failures=[]).agenda.table[:, 0]
            return self.changed(data=tuple(compress(self.data, tasks["end"] > tasks["first"])))
        return self

    def _derived(self, direction: str, test: Sequence[Datum], need: Need) -> CompiledData:
        key = repr((direction, [datum.forms for datum in test])), need
        if key not in self._compiled:
            self._compiled[key] = compile_derivations(self.spec, test, direction, need == "unbounded")
        return self._compiled[key]

    def inputs(self, *sources: InputSource) -> list[str]:
        """The inputs that these parts of the grammar name. An overt form alone has those that can lead to it."""
        overt = [parse_request(datum) for datum in self.data if len(datum.forms) == 1 and 0 not in datum.forms]
        compiler = cache(lambda: self.compiler(*overt))

        def readings(datum: Datum) -> Iterable[str]:
            if len(datum.forms) > 1:
                return ()
            return map(self.levels[0].spell, distinct_forms(compiler().lattice(parse_request(datum)), 0, MOST_READINGS))

        return self.written.inputs_from(*sources, readings=readings)

    def request(self, form: str, span: Span = WHOLE) -> Request:
        to, start, until, via = span
        self.check_levels()
        levels, last = self.written.levels, self.written.last
        first = 0 if start is None else find_level(levels, start)
        end = (0 if first == last else last) if until is None else find_level(levels, until)
        given = {find_level(levels, name): text for name, text in (via or {}).items()} | {first: form}
        if to is not None:
            given[end] = to
        if wrong := [text for text in given.values() if not isinstance(text, str)]:
            raise SettingsError(f"A form is text, and {wrong[0]!r} is not.")
        top, bottom = sorted((first, end))
        if top == bottom or not all(top <= level <= bottom for level in given):
            raise SettingsError(
                f"The span from {levels[first].name} to {levels[end].name} needs two levels, and all given forms in it."
            )
        return Request.of(top, bottom, {level: levels[level].canonical(text) for level, text in given.items()})

    @cached_property
    def _flat(self) -> FlatCompiler:
        return FlatCompiler(self.spec)

    def compiler(self, *requests: Request) -> Compiler | FlatCompiler:
        """A compiler that can serve these requests. Recent ones are kept, with the transducers they have built."""
        self.check_levels()
        if self.spec.tableaus:
            return self._flat
        seeds = seeds_for(self.spec, requests)
        if not (compiler := next((known for known in self._compilers if known.cascade.seeds.cover(seeds)), None)):
            self._compilers.appendleft(compiler := Compiler(self.spec, seeds, len(requests) > MANY_REQUESTS))
        return compiler

    def derives(self, request: Request) -> bool:
        return self.written.schedule.derives(request.top, request.bottom)

    def deriver(self, bottom: int) -> Deriver:
        if bottom not in self._derivers:
            self._derivers[bottom] = Deriver(self.spec, bottom)
        return self._derivers[bottom]

    def lattice(self, request: Request) -> Lattice:
        return self.compiler(request).lattice(request)

    def candidates(self, request: Request) -> Lattice | Unbuilt:
        return self.compiler(request).candidates(request)


def load_grammar(
    name: str | os.PathLike[str], reading: Reading, apriori: str | os.PathLike[str] | None = None
) -> CompiledGrammar:
    """A priori rankings come in through a rule file, which is stored with a run as any other is."""
    files = Files(reading=reading)
    grammar = CompiledGrammar.read(locate(os.fspath(name), files), files)
    if apriori is None:
        return grammar
    lines = f"extends {quoted(os.fspath(name))}\napriori from {quoted(os.fspath(apriori))}\n"
    files.contents["<apriori>"] = lines.encode()
    return CompiledGrammar.read("<apriori>", files, grammar.name).changed(expectations=grammar.written.expectations)
