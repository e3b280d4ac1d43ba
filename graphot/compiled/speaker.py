"""A grammar under one way of ranking it, and what it makes of a form."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from graphot.compiled.data import homes_in
from graphot.compiled.grammar import WHOLE, CompiledGrammar, Span
from graphot.compiled.sources import values_from
from graphot.compiled.trained import Given, ranking_with, settings_with
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.gen.compiler import Compiler
from graphot.gen.seeds import searched_inputs
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.evaluation import MOST_FORMS, Evaluation
from graphot.model import limits
from graphot.model.bases import with_base
from graphot.model.errors import SettingsError
from graphot.model.levels import find_level

if TYPE_CHECKING:
    import networkx as nx


class Speaker:
    """Has the `values` given, or else the file's. `changes` override the file's settings and those of training."""

    def __init__(self, grammar: CompiledGrammar, values: Given = None, **changes: Any) -> None:
        self.values = values_from(values)
        self.changes = {name: value for name, value in changes.items() if value is not None}
        self.settings = settings_with(grammar.written, self.values, self.changes)
        self.grammar = grammar.under(self.values, self.settings)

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
        from graphot.graph.trellis import trellis_for

        evaluation, request = self.evaluate(form, span), self.grammar.request(self.with_base(form), span)
        compiler = self.grammar.compiler(request)
        trellis = trellis_for(evaluation, request, compiler if isinstance(compiler, Compiler) else None, limit, best)
        trellis.graph["ranking"] = evaluation.ranking
        return trellis

    def distribution(self, form: str, span: Span, level: str | None, draws: int) -> dict[str, float]:
        request, evaluation = self.grammar.request(form, span), replace(self.evaluate(form, span), draws=draws)
        index = evaluation.answer if level is None else find_level(self.grammar.levels, level)
        if not request.top <= index <= request.bottom or draws < 1:
            raise SettingsError("A distribution needs at least one draw, and a level within the span.")
        limits.check_count("draws", draws, limits.DRAWS)
        forms = evaluation.distribution(index, draws if evaluation.ranking.noise else MOST_FORMS).forms
        if (total := sum(forms.values())) < 0.999:
            message = "Of too many forms, the %s that are listed have %.3g of the probability."
            logging.getLogger("graphot").warning(message, f"{len(forms):,}", total)
        return forms
