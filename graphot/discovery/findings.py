"""What was discovered, as plain data that a run keeps among its details."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from graphot.analysis.chances import Chances
from graphot.analysis.maxent import DerivedLikelihood, Likelihood
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import parse_request
from graphot.compiled.grammar import WHOLE, CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.engine.outputs import SAME
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
from graphot.model.data import Datum
from graphot.model.errors import GraphotError
from graphot.model.files import Files
from graphot.model.settings import Settings

KIND = "discover"
VARIANTS, RARE = 3, 0.05


class Alternation(NamedTuple):
    """A `change` in an `environment`, which a `constraint` drives on a `level`, in so many `words`.

    The meaning `example` shows it, and has the form `rival` on that level where it does not happen.
    """

    change: str
    environment: str
    constraint: str
    level: str
    words: int
    example: str
    rival: str


class ListedAllomorph(NamedTuple):
    morpheme: str
    condition: str
    morph: str


class Unexplained(NamedTuple):
    """A `form` that is listed, since the grammar `derives` another for its `meaning`."""

    meaning: str
    form: str
    derived: str


class Filled(NamedTuple):
    """The `form` that is predicted for the `meaning` of an empty cell."""

    meaning: str
    form: str


@dataclass(frozen=True)
class Findings:
    """`forms` is the number of different pairs of a meaning and a form."""

    lexicon: dict[str, str]
    forms: int
    allomorphs: Sequence[ListedAllomorph] = ()
    alternations: Sequence[Alternation] = ()
    unexplained: Sequence[Unexplained] = ()
    predictions: Sequence[Filled] = ()

    @property
    def error(self) -> float:
        return len(self.unexplained) / self.forms

    def details(self) -> dict[str, Any]:
        lists = {name: [row._asdict() for row in getattr(self, name)] for name in ROWS}
        return {"lexicon": self.lexicon, "error": self.error, "forms": self.forms, **lists}

    @classmethod
    def of(cls, details: Mapping[str, Any]) -> Findings:
        lists = {name: [kind(**row) for row in details[name]] for name, kind in ROWS.items()}
        return cls(details["lexicon"], details["forms"], **lists)


ROWS: dict[str, Any] = {
    "allomorphs": ListedAllomorph,
    "alternations": Alternation,
    "unexplained": Unexplained,
    "predictions": Filled,
}


def edits_between[T: Hashable](before: Sequence[T], after: Sequence[T]) -> list[tuple[T | None, T | None]]:
    """What is replaced by what. None is the missing side of a deletion or an insertion."""
    numbers = {symbol: number for number, symbol in enumerate((*before, *after))}
    edits = Levenshtein.editops([numbers[own] for own in before], [numbers[own] for own in after])
    return [
        (None if own.tag == "insert" else before[own.src_pos], None if own.tag == "delete" else after[own.dest_pos])
        for own in edits
    ]


def said(speaker: Speaker, meaning: str) -> str:
    """Its likeliest output and any variants, without the structure that is not heard. Empty if it has none."""
    level, shares = speaker.grammar.levels[-1], Counter[str]()
    with suppress(GraphotError):
        for form, share in speaker.distribution(meaning, WHOLE, None, 1).items():
            shares[level.unparsed(form).replace("+", "")] += share  # type: ignore[assignment]
    return " ~ ".join(form for at, (form, share) in enumerate(shares.most_common(VARIANTS)) if not at or share >= RARE)


def grammar_of(text: str, name: str, data: Sequence[Datum] = ()) -> CompiledGrammar:
    """It is given the `data`, pairs of a meaning and a form, if its text does not have them."""
    grammar = CompiledGrammar.read(file := f"{name}.ot", Files({file: text.encode()}), name)
    return grammar.using([(own.input, own.output, own.count) for own in data]) if data and not grammar.data else grammar


def settings_of(grammar: CompiledGrammar, seed: int) -> Settings:
    return grammar.written.settings.changed(learners=1, noise=0, steps=0, seed=seed)


def run_of(grammar: CompiledGrammar, seed: int) -> RunRecord:
    """A run with one learner, who has the file's ranking. It is yet to get its findings."""
    settings, compiled = settings_of(grammar, seed), grammar.compiled_data("production")
    ranking = starting_ranking(grammar.written, settings, compiled.homes)
    if compiled.derivations:
        paths, produced = DerivedLikelihood(compiled, ranking).outcome(ranking)
        if not settings.maxent:
            produced = np.array(Chances(Speaker(grammar)).of(grammar.data)) > 1 - SAME
    else:
        evidence = Evidence(grammar.spec, compiled, "production", grammar.data)
        if settings.maxent:
            with ThreadPoolExecutor(1) as pool:
                paths, produced = Likelihood(evidence, pool).outcome(ranking)
        else:
            pairs = evidence.firsts[:-1]
            paths, produced = evidence.best_parses(ranking, pairs), evidence.right(ranking, pairs)
    learner = Learner(1, ranking.values, 0.0, True, paths=paths, produced=produced)
    return RunRecord(grammar, Result(KIND, settings, ranking, grammar.data, (), [learner]))


def missed(grammar: CompiledGrammar, seed: int) -> tuple[set[str], RunRecord | None]:
    """The inputs that it gives none of their forms, or a wrong one too. There is no run unless all data have a path."""
    reached = {own.input for own in grammar.data}
    if (kept := grammar.with_paths_only()) is not grammar:
        lost = {*map(parse_request, grammar.data)} - {*map(parse_request, kept.data)}
        return {request.given[0][1] for request in lost}, None
    run = run_of(grammar, seed)
    right = {own.input for own in compress(grammar.data, run.learners[0].produced)}
    return reached - right, run


def with_findings(run: RunRecord, findings: Findings) -> RunRecord:
    error = findings.error
    learner = replace(run.learners[0], error=error, distance=error, success=error < run.settings.success)
    return RunRecord(run.grammar, replace(run.result, learners=[learner], details=findings.details()))
