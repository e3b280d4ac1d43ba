"""What was discovered, as plain data that a run keeps among its details."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

from graphot.analysis.maxent import Likelihood
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.building import compile_data
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
from graphot.model.errors import NoPathError
from graphot.model.files import Files

KIND = "discover"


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
    """`error` is the share of the forms that are unexplained."""

    lexicon: dict[str, str]
    error: float
    allomorphs: Sequence[ListedAllomorph] = ()
    alternations: Sequence[Alternation] = ()
    unexplained: Sequence[Unexplained] = ()
    predictions: Sequence[Filled] = ()

    def details(self) -> dict[str, Any]:
        lists = {name: [row._asdict() for row in getattr(self, name)] for name in _ROWS}
        return {"lexicon": self.lexicon, "error": self.error, **lists}

    @classmethod
    def of(cls, details: Mapping[str, Any]) -> Findings:
        lists = {name: [kind(**row) for row in details[name]] for name, kind in _ROWS.items()}
        return cls(details["lexicon"], details["error"], **lists)


_ROWS = {"allomorphs": ListedAllomorph, "alternations": Alternation, "unexplained": Unexplained, "predictions": Filled}


def grammar_of(text: str, name: str) -> CompiledGrammar:
    return CompiledGrammar.read(file := f"{name}.ot", Files({file: text.encode()}), name)


def run_of(grammar: CompiledGrammar, seed: int) -> RunRecord:
    """A run with one learner, who has the file's ranking. It is yet to get its findings."""
    settings = grammar.written.settings.changed(learners=1, noise=0, steps=0, seed=seed)
    evidence = Evidence(grammar.spec, grammar.compiled_data("production"), "production", grammar.data)
    ranking = starting_ranking(grammar.written, settings, evidence.homes)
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
    try:
        run = run_of(grammar, seed)
    except NoPathError:
        tasks = compile_data(grammar.spec, (), "production", failures=[]).agenda.table[:, 0]
        return {own.input for own in compress(grammar.data, tasks["end"] <= tasks["first"])}, None
    right = {own.input for own in compress(grammar.data, run.learners[0].produced)}
    return {own.input for own in grammar.data} - right, run


def with_findings(run: RunRecord, findings: Findings) -> RunRecord:
    error = findings.error
    learner = replace(run.learners[0], error=error, distance=error, success=error < run.settings.success)
    return RunRecord(run.grammar, replace(run.result, learners=[learner], details=findings.details()))
