"""What was discovered, as plain data that a run keeps among its details."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from graphot.analysis.maxent import Likelihood
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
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
    def of(cls, details: Mapping[str, Any]) -> "Findings":
        lists = {name: [kind(**row) for row in details[name]] for name, kind in _ROWS.items()}
        return cls(details["lexicon"], details["error"], **lists)


_ROWS = {"allomorphs": ListedAllomorph, "alternations": Alternation, "unexplained": Unexplained, "predictions": Filled}


def grammar_of(text: str, name: str) -> CompiledGrammar:
    return CompiledGrammar.read(file := f"{name}.ot", Files({file: text.encode()}), name)


def run_of(grammar: CompiledGrammar, findings: Findings, seed: int) -> RunRecord:
    """A run with one learner, who has the file's ranking."""
    settings = grammar.written.settings.changed(learners=1, noise=0, steps=0, seed=seed)
    evidence = Evidence(grammar.spec, grammar.compiled_data("production"), "production", grammar.data)
    ranking = starting_ranking(grammar.written, settings, evidence.homes)
    if settings.maxent:
        with ThreadPoolExecutor(1) as pool:
            paths, produced = Likelihood(evidence, pool).outcome(ranking)
    else:
        pairs = evidence.firsts[:-1]
        paths, produced = evidence.best_parses(ranking, pairs), evidence.right(ranking, pairs)
    error = findings.error
    learner = Learner(
        1, ranking.values, error, error < settings.success, paths=paths, produced=produced, distance=error
    )
    return RunRecord(grammar, Result(KIND, settings, replace(ranking), grammar.data, (), [learner], findings.details()))
