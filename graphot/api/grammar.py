"""A grammar, and all that can be asked of it."""

from __future__ import annotations

import logging
import os
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphot.api.authoring import AuthoringHelp
from graphot.api.exact import ExactAnswers
from graphot.api.inputs import Data, LexiconSource, checked, data_from, lexicon_from, values_from
from graphot.api.shown import Evaluation, GrammarDisplay
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.gen.compiler import Compiler, seeds_for
from graphot.gen.flat import FlatCompiler
from graphot.gen.induction import lexical_level
from graphot.graph.evaluation import MOST_FORMS
from graphot.learning.cache import course_for, settled_spec
from graphot.learning.course import Course, homes_in
from graphot.learning.start import constraints_apart
from graphot.learning.trained import as_trained, check_constraints, ranking_with, settings_with
from graphot.model import limits
from graphot.model.constraints import FIELD, Home
from graphot.model.data import Datum, Lexicon, Request
from graphot.model.errors import DataError, Place, RuleError, SettingsError
from graphot.model.files import Files, Reading
from graphot.model.levels import find_level
from graphot.model.operators import Transduce
from graphot.model.selection import declared
from graphot.model.settings import Settings
from graphot.model.spec import Spec
from graphot.rules.extension import locate
from graphot.rules.loader import load_spec

if TYPE_CHECKING:
    import networkx as nx

    from graphot.api.run import Run
    from graphot.api.shown_trellis import Trellis

Values = Ranking | Mapping[str, float] | None
"""A learner's ranking, or values for some constraints. The others keep their starting values."""


def load(
    name: str | os.PathLike[str],
    data: Data | None = None,
    lexicon: LexiconSource | None = None,
    induce_from: Data | None = None,
    *,
    sheet: str | None = None,
    pool: bool = False,
    rewards: bool = False,
) -> Grammar:
    """The grammar in a rule file or another program's file, or the bundled grammar of that name."""
    files = Files(reading=Reading(sheet, pool, rewards))
    return Grammar.read(locate(os.fspath(name), files), files).using(data, lexicon, induce_from)


def parse(text: str, name: str = "grammar") -> Grammar:
    """The grammar that this text of a rule file describes."""
    return Grammar.read(f"<{name}>", Files({f"<{name}>": text.encode()}), name)


class Grammar(AuthoringHelp, ExactAnswers, GrammarDisplay):
    """`written` is the grammar as its files and options give it; `spec` is that with its lexicon induced and listed.

    `sources` names every file that it was read from, data and lexicon included.
    """

    def __init__(
        self, written: Spec, file: str, files: Files, sources: Iterable[str] = (), given: Iterable[str] = ()
    ) -> None:
        self._given = frozenset(given)
        self._variants: dict[object, Grammar] = {}
        self.written, self.file, self.files, self.sources = written, file, files, {*files.contents, *sources}
        self._compilers: deque[Compiler] = deque(maxlen=8)
        self._courses: dict[str, Course] = {}

    @classmethod
    def read(cls, file: str, files: Files, name: str = "") -> Grammar:
        spec = load_spec(file, files)
        return cls(replace(spec, name=name or spec.name, data=checked(spec, spec.data)), file, files)

    def using(
        self, data: Data | None = None, lexicon: LexiconSource | None = None, induce_from: Data | None = None
    ) -> Grammar:
        """The same grammar with other data, a listed lexicon, or more pairs to induce its lexicon from."""
        spec = self.written
        if (lexicon is not None or induce_from is not None) and not lexical_level(spec):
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
        return Grammar(spec, self.file, self.files, [*self.sources, *named], [*self._given, *given])

    def _changed(self, **parts: Any) -> Grammar:
        if all(getattr(self.written, name) == part for name, part in parts.items()):
            return self
        return Grammar(replace(self.written, **parts), self.file, self.files, self.sources, self._given)

    def under(self, ranking: Values = None, **settings: Any) -> Grammar:
        """The grammar as a ranking was trained on it, and with a constraint for each stratum that a name is in."""
        trained = ranking if isinstance(ranking, Ranking) else None
        training = trained and trained.training
        apart = self.written.apart | constraints_apart(self.written, settings_with(self.written, trained, settings))
        apart |= training.spec.apart if training else {}
        key = training, trained and trained.names, *apart
        if key not in self._variants:
            if trained:
                check_constraints(self.written, trained)
            spec = self.written
            if training and training.spec is not vars(self).get("spec"):
                spec = as_trained(spec, training.spec, self._given, lambda: self.lexicon)
            if len(self._variants) >= 8:
                self._variants.clear()
            parts = {"data": spec.data, "lexicon": spec.lexicon, "further_inputs": spec.further_inputs}
            self._variants[key] = self._changed(**parts, apart=apart)
        return self._variants[key]

    def with_gen(self, level: str, fst: Any) -> Grammar:
        """The same grammar with a `pynini.Fst` as its sub-GEN into a level."""
        index, gens = find_level(self.written.levels, level), list(self.written.gens)
        if not index or not gens:
            raise RuleError(f"No sub-GEN leads to the level {level}.")
        gens[index - 1] = (Transduce(Place("the transducer"), fst.copy()),)
        if idle := [c.name for c in self.written.constraints if c.home == Home(index, True)]:
            message = "A transducer from Python gives no marks, so these are never violated: %s."
            logging.getLogger("graphot").warning(message, ", ".join(dict.fromkeys(idle)))
        return self._changed(gens=tuple(gens))

    @cached_property
    def spec(self) -> Spec:
        spec = self.written
        if spec.lexicon.induce and not (spec.data or spec.lexicon.evidence or spec.lexicon.entries):
            message = f"The grammar {spec.name} induces its lexicon from data: name a file with --data."
            raise DataError(f"{message} {spec.data_hint}".strip())
        return settled_spec(spec)

    @property
    def name(self) -> str:
        return self.written.name

    @property
    def levels(self) -> list[str]:
        return [level.name for level in self.written.levels]

    @property
    def data(self) -> tuple[Datum, ...]:
        return self.written.data

    @property
    def settings(self) -> Settings:
        return self.written.settings

    @property
    def lexicon(self) -> Lexicon:
        return self.spec.lexicon.entries

    @cached_property
    def homes(self) -> dict[str, Home]:
        """Where each constraint gives its marks. A family has the members that the data meet."""
        families = (
            self.data and not self.written.tableaus and any(FIELD.search(c.name) for c in self.written.constraints)
        )
        return self.course().homes if families else declared(self.written)

    @property
    def constraints(self) -> list[str]:
        return list(self.homes)

    def course(self, direction: str | None = None) -> Course:
        """The data's lattices, compiled or taken from the cache."""
        direction = direction or self.settings.direction
        if direction not in self._courses:
            self._courses[direction] = course_for(self.spec, (), direction)
        return self._courses[direction]

    def request(
        self,
        form: str,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
    ) -> Request:
        """`form` is on the level `start` and `to` on the level `until`; `via` gives forms on levels between them.

        By default the span runs from the first level to the last, or back if it starts at the last.
        """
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
        if self.spec.tableaus:
            return self._flat
        seeds = seeds_for(self.spec, requests)
        if not (compiler := next((known for known in self._compilers if known.serves(seeds)), None)):
            self._compilers.appendleft(compiler := Compiler(self.spec, seeds, many=len(requests) > 100))
        return compiler

    def lattice(self, request: Request) -> Lattice:
        return self.compiler(request).lattice(request)

    def ranking(self, values: Values = None, lattice: Lattice | None = None, **settings: Any) -> Ranking:
        """The starting ranking under these settings, for the constraints of a lattice or else of the whole grammar."""
        if lattice is None:
            homes = (grammar := self.under(values, **settings)).homes
        else:
            grammar, homes = self, homes_in(self.written, lattice.legend, np.unique(lattice.tags.items).tolist())
        given = values if values is None or isinstance(values, Ranking) else values_from(values)
        return ranking_with(grammar.written, homes, given, settings)

    def evaluate(
        self,
        form: str | nx.DiGraph,
        to: str | None = None,
        *,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Values = None,
        **settings: Any,
    ) -> Evaluation:
        """The optimal paths of a form, a pair or a trellis. Settings override the file's and the ranking's."""
        grammar, seed = self.under(ranking, **settings), settings_with(self.written, ranking, settings).seed
        if isinstance(form, str) or not hasattr(form, "edges"):
            request = self.request(form, to, start, until, via)
            lattice, levels = grammar.lattice(request), self.written.levels
            first = 0 if start is None else find_level(levels, start)
            answer = request.bottom if first == request.top else request.top
            open_ended = answer not in dict(request.given)
        else:
            from graphot.graph.trellis import lattice_of

            lattice, levels = lattice_of(form, to)
            names = [level.name for level in levels]
            answer, open_ended = names.index(form.graph.get("outputs") or names[-1]), to is None
        return Evaluation(lattice, grammar.ranking(ranking, lattice, **settings), levels, answer, open_ended, seed)

    def trellis(
        self,
        form: str,
        to: str | None = None,
        *,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        limit: int = 10_000,
        best: int = 20,
        **ranking: Any,
    ) -> Trellis:
        """The candidates as a networkx graph; if that has over `limit` edges, only the part with the `best` paths."""
        from graphot.api.shown_trellis import Trellis
        from graphot.graph.trellis import fill

        request = self.request(form, to, start, until, via)
        evaluation = self.evaluate(form, to, start=start, until=until, via=via, **ranking)
        settings = {name: value for name, value in ranking.items() if name != "ranking"}
        grammar = self.under(ranking.get("ranking"), **settings)
        compiler, trellis = grammar.compiler(request), Trellis(ranking=evaluation.ranking)
        fill(trellis, evaluation, request, compiler if isinstance(compiler, Compiler) else None, limit, best)
        return trellis

    def distribution(
        self,
        form: str,
        *,
        start: str | None = None,
        until: str | None = None,
        level: str | None = None,
        draws: int = 100_000,
        ranking: Values = None,
        **settings: Any,
    ) -> dict[str, float]:
        """The probability of each form on a level (by default the far end of the span).

        Without noise they are exact; under noise they are shares of the draws.
        """
        request = self.request(form, None, start, until)
        evaluation = replace(self.evaluate(form, start=start, until=until, ranking=ranking, **settings), draws=draws)
        index = evaluation.answer if level is None else find_level(self.written.levels, level)
        if not request.top <= index <= request.bottom or draws < 1:
            raise SettingsError("A distribution needs at least one draw, and a level within the span.")
        limits.check_count("draws", draws, limits.DRAWS)
        forms = evaluation.distribution(index, draws if evaluation.ranking.noise else MOST_FORMS).forms
        if (total := sum(forms.values())) < 0.999:
            message = "Of too many forms, the %s that are listed have %.3g of the probability."
            logging.getLogger("graphot").warning(message, f"{len(forms):,}", total)
        return forms

    def learn(self, **options: Any) -> Run:
        """Train a population. Options are those of `Settings` and of `graphot.api.run.learn`."""
        from graphot.api.run import learn

        return learn(self, **options)

    def __repr__(self) -> str:
        return f"<Grammar {self.name}: {' => '.join(self.levels)}; {len(self.data):,} data>"
