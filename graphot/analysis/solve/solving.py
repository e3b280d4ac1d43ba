"""Which data `solve` takes, and which search."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from graphot.analysis.solve.derivations import solve_derivations
from graphot.analysis.solve.parses import solve_parses
from graphot.analysis.solve.solution import Solution, SolveOptions
from graphot.compiled.data import tidied
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.speaker import Speaker
from graphot.model.data import Datum, Request
from graphot.model.errors import GraphotError


def with_data_to_solve(grammar: CompiledGrammar, bias: str | None) -> CompiledGrammar:
    """A grammar without data has its expected winners. With a bias, a form alone is its own input where it can be."""
    spec = grammar.written
    if not spec.data:
        expected = (
            Datum({0: own.input, **dict(own.via), spec.last: output}, place=own.place)
            for own in spec.expectations
            for output in own.outputs
            if not own.rank
        )
        return grammar.changed(data=tidied(spec, expected))
    if bias is None or spec.levels[0].kind != "segments":
        return grammar
    return grammar.changed(data=tidied(spec, (_as_own_input(grammar, datum) for datum in spec.data)))


def _as_own_input(grammar: CompiledGrammar, datum: Datum) -> Datum:
    first, last = grammar.levels[0], grammar.written.last
    if datum.forms.keys() == {last}:
        with suppress(GraphotError):
            forms = {0: first.canonical(grammar.levels[last].unparsed(datum.output)), last: datum.output}
            if not grammar.written.schedule:
                grammar.candidates(Request.of(0, last, forms))
            return replace(datum, forms=forms)
    return datum


def solve(speaker: Speaker, data: Sequence[Datum], options: SolveOptions) -> Solution:
    return (solve_derivations if speaker.grammar.written.schedule else solve_parses)(speaker, data, options)
