"""A grammar under one way of ranking it, and what it makes of a form."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from graphot.compiled.data import homes_in
from graphot.compiled.derivations import ONLY_DOWNWARDS
from graphot.compiled.grammar import WHOLE, CompiledGrammar, Span
from graphot.compiled.sources import values_from
from graphot.compiled.trained import Given, ranking_with, settings_with
from graphot.derivation.branching import Branching
from graphot.derivation.ranker import Ranker
from graphot.derivation.result import Derivation
from graphot.derivation.speech import drawn_outputs
from graphot.engine.lattice import Lattice
from graphot.engine.noise import generator
from graphot.engine.ranking import Ranking
from graphot.engine.tags import Mark
from graphot.gen.compiler import Compiler
from graphot.gen.seeds import searched_inputs
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.evaluation import MOST_FORMS, Evaluation
from graphot.model import limits
from graphot.model.bases import with_base
from graphot.model.data import Request
from graphot.model.errors import SettingsError
from graphot.model.levels import find_level
from graphot.model.text import some
from graphot.rules.lines import read_order

if TYPE_CHECKING:
    import networkx as nx


class Speaker:
    """Has the `values` given, or else the file's. `changes` override the file's settings and those of training."""

    def __init__(self, grammar: CompiledGrammar, values: Given = None, **changes: Any) -> None:
        self.values = values_from(values)
        self.changes = {name: value for name, value in changes.items() if value is not None}
        self.settings = settings_with(grammar.written, self.values, self.changes)
        self.grammar = grammar.under(self.values, self.settings)
        self._rankers: dict[int, Ranker] = {}
        schedule = self.grammar.written.schedule
        if schedule.parallel and schedule.strata and "rank" in self.changes:
            last, named = schedule.strata[-1].name, chain(*read_order(self.changes["rank"], "rank").tiers)
            if idle := [name for name in named if schedule.parted(name)[1] not in ("", last)]:
                logging.getLogger("graphot").warning("In parallel only %s counts, and so not %s.", last, some(idle))

    def ranking(self, lattice: Lattice | Unbuilt | None = None) -> Ranking:
        """For the constraints of a lattice, or else of the whole grammar."""
        spec = self.grammar.written
        homes = self.grammar.homes if lattice is None else homes_in(spec, lattice.marks())
        return ranking_with(spec, homes, self.values, self.changes)

    def with_base(self, form: str) -> str:
        """An input with her output for the other word that it names, if it does."""

        def outputs(base: str) -> set[str]:
            return {winner.forms[-1] for winner in self.evaluate(base).winners}

        return with_base(self.grammar.levels[0], form, outputs) if isinstance(form, str) else form

    def derives(self, form: str | nx.DiGraph, span: Span = WHOLE) -> bool:
        """Whether a form's span is evaluated in steps."""
        return (
            bool(self.grammar.written.schedule)
            and isinstance(form, str)
            and self.grammar.derives(self.grammar.request(form, span))
        )

    def ranker(self, bottom: int) -> Ranker:
        spec = self.grammar.written

        def rank(marks: Iterable[Mark]) -> Ranking:
            return ranking_with(spec, homes_in(spec, marks), self.values, self.changes)

        if bottom not in self._rankers:
            self._rankers[bottom] = Ranker(self.grammar.deriver(bottom), rank, self.settings.seed)
        return self._rankers[bottom]

    def _downwards(self, form: str, span: Span) -> Request:
        request = self.grammar.request(form, span)
        if span.via or (span.start and find_level(self.grammar.levels, span.start) != request.top):
            raise SettingsError(ONLY_DOWNWARDS)
        return request

    def derive(self, form: str | nx.DiGraph, span: Span = WHOLE) -> Derivation:
        return self._derived(self._downwards(str(form), span))

    def _derived(self, request: Request) -> Derivation:
        ranker, (top, text) = self.ranker(request.bottom), request.given[0]
        return Derivation(
            Branching(ranker, ranker.deriver.start(top, text)), text, dict(request.given).get(request.bottom)
        )

    def outcome(self, form: str | nx.DiGraph, span: Span = WHOLE) -> Evaluation | Derivation:
        return self.derive(form, span) if self.derives(form, span) else self.evaluate(form, span)

    def said(self, request: Request, draws: int, rng: np.random.Generator) -> Counter[str]:
        """How often she derives each output from a request's one form."""
        ranker = self.ranker(request.bottom)
        return drawn_outputs(ranker, ranker.deriver.start(*request.given[0]), draws, rng)

    def shares(self, request: Request, draws: int, rng: np.random.Generator) -> dict[str, float]:
        """The same as probabilities, which are exact without noise."""
        if self.settings.noise:
            return {output: count / draws for output, count in self.said(request, draws, rng).most_common()}
        derivation = self._derived(request)
        for caveat in derivation.caveats():
            logging.getLogger("graphot").warning("%s.", caveat.capitalize())
        return derivation.outputs

    def evaluate(self, form: str | nx.DiGraph, span: Span = WHOLE) -> Evaluation:
        """Of a form or of a trellis."""
        if isinstance(form, str) or not hasattr(form, "edges"):
            request, levels = self.grammar.request(self.with_base(form), span), self.grammar.levels
            if request.given[0][0] and levels[0].inventory.bases:
                inputs = tuple(map(self.with_base, searched_inputs(self.grammar.written)))
                self.grammar = self.grammar.changed(inputs=inputs)
            lattice, first = (
                self.grammar.candidates(request),
                0 if span.start is None else find_level(levels, span.start),
            )
            answer = request.bottom if first == request.top else request.top
            open_ended = answer not in dict(request.given)
        else:
            from graphot.graph.trellis import lattice_of

            lattice, levels = lattice_of(form, span.to)
            names = [level.name for level in levels]
            answer, open_ended = names.index(form.graph.get("outputs") or names[-1]), span.to is None
        return Evaluation(lattice, self.ranking(lattice), levels, answer, open_ended, self.settings.seed)

    def trellis(self, form: str, span: Span = WHOLE, limit: int = 10_000, best: int = 20) -> nx.DiGraph:
        """All candidates if they need at most `limit` edges, or else the `best` ones."""
        from graphot.derivation.trellis import DerivationTrellis
        from graphot.graph.trellis import trellis_for

        if self.derives(form, span):
            derivation = self.derive(form, span)
            graph = DerivationTrellis(derivation.branching, derivation.input, derivation.routes[:best], best).graph
            graph.graph["ranking"] = derivation.ranking
            return graph
        evaluation, request = self.evaluate(form, span), self.grammar.request(self.with_base(form), span)
        compiler = self.grammar.compiler(request)
        trellis = trellis_for(evaluation, request, compiler if isinstance(compiler, Compiler) else None, limit, best)
        trellis.graph["ranking"] = evaluation.ranking
        return trellis

    def distribution(self, form: str, span: Span, level: str | None, draws: int) -> dict[str, float]:
        request, levels = self.grammar.request(form, span), self.grammar.levels
        index = None if level is None else find_level(levels, level)
        if not (index is None or request.top <= index <= request.bottom) or draws < 1:
            raise SettingsError("A distribution needs at least one draw, and a level within the span.")
        limits.check_count("draws", draws, limits.DRAWS)
        if self.derives(form, span):
            request = self._downwards(form, span)._replace(bottom=index or request.bottom)
            return (
                {request.given[0][1]: 1.0}
                if index == request.top
                else self.shares(request, draws, generator(self.settings.seed))
            )
        evaluation = replace(self.evaluate(form, span), draws=draws)
        index = evaluation.answer if index is None else index
        forms = evaluation.distribution(index, draws if evaluation.ranking.noise else MOST_FORMS).forms
        if (total := sum(forms.values())) < 0.999:
            message = "Of too many forms, the %s that are listed have %.3g of the probability."
            logging.getLogger("graphot").warning(message, f"{len(forms):,}", total)
        return forms
