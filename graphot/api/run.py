"""A run as users hold it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from graphot.analysis.locus import Loci, loci_of
from graphot.api.keywords import methods_refusing_unknown
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.sources import Data, Weights
from graphot.compiled.speaker import Speaker
from graphot.engine.ranking import Ranking
from graphot.graph.grid import block, paragraph
from graphot.graph.tabular import frame
from graphot.learning import tables
from graphot.learning.results import Learner
from graphot.learning.run import RunRecord
from graphot.learning.summary import Pair, mean_of, success_interval
from graphot.model.files import write_keeping_copy
from graphot.model.settings import Settings
from graphot.model.text import counted
from graphot.simulation.categorization import categorization_of, continuum_of

if TYPE_CHECKING:
    import pandas as pd

    from graphot.analysis.inference import Estimates
    from graphot.analysis.prediction import Prediction
    from graphot.analysis.richness import Generosity
    from graphot.draw.figure import Figure


@methods_refusing_unknown
class Run[G]:
    """A population of learners, from `Grammar.learn` or `Store.load`. Its `grammar` has the data that they saw.

    G is `Grammar`, which makes runs and so cannot be named here.
    """

    def __init__(self, record: RunRecord, wrap: Callable[[CompiledGrammar], G]) -> None:
        self.record, self._wrap, self.grammar = record, wrap, wrap(record.grammar)

    @property
    def parent(self) -> Run[G] | None:
        """The run whose learners these went on from, if there is one."""
        return None if self.record.parent is None else run_of(self.record.parent, self._wrap)

    @property
    def number(self) -> int | None:
        """Its number in the database that it was last stored in or read from."""
        return self.record.number

    @property
    def name(self) -> str | None:
        """Its name in that database, if it has one."""
        return self.record.name

    @property
    def experiment(self) -> str | None:
        """The stored experiment that it is part of, if any."""
        return self.record.experiment

    @property
    def settings(self) -> Settings:
        """All the settings that its learners had."""
        return self.record.settings

    @property
    def learners(self) -> list[Learner]:
        """Those that are finished, in the order of their numbers."""
        return self.record.learners

    @property
    def errors(self) -> list[float]:
        """Each learner's chance of a wrong answer, for a datum that is drawn by its frequency."""
        return [learner.error for learner in self.learners]

    @property
    def mean_error(self) -> float:
        """The mean of `errors`."""
        return math.nan if (mean := mean_of(self.learners, "error")) is None else mean

    @property
    def mean_distance(self) -> float | None:
        """How far the learners' outputs are from the data's distribution. Where the data do not vary, their error."""
        return mean_of(self.learners, "distance")

    @property
    def held_out_error(self) -> float | None:
        """The mean error on the data that the learners did not see, if there are any."""
        return mean_of(self.learners, "held_out_error")

    @property
    def held_out_distance(self) -> float | None:
        """The mean distance on those data."""
        return mean_of(self.learners, "held_out_distance")

    @property
    def success_rate(self) -> float:
        """The share of the learners whose distance or error is below the setting `success`."""
        return math.nan if (mean := mean_of(self.learners, "success")) is None else mean

    @property
    def success_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the success rate."""
        return success_interval(self.learners)

    @property
    def rankings(self) -> pd.DataFrame:
        """A row for each learner and constraint."""
        return tables.rankings(self.record)

    @property
    def curves(self) -> pd.DataFrame:
        """Each learner's error as she goes."""
        return tables.curves(self.record)

    @property
    def history(self) -> pd.DataFrame:
        """The values of the first learners' constraints as they go."""
        return tables.history(self.record)

    @property
    def paths(self) -> pd.DataFrame:
        """Each learner's best parse of each datum."""
        return tables.paths(self.record)

    def ranking(self, learner: int = 1) -> Ranking:
        """A learner's final ranking, which brings with it all that she was trained under. Learners count from 1.

        >>> bon = graphot.load("bon")
        >>> bon.evaluate("good actor", ranking=bon.learn().ranking(3)).winners[0].forms[-1]
        'bɔnaktœʁ'
        """
        return self.record.ranking(learner)

    def predict(
        self,
        data: Data | None = None,
        *,
        inputs: Iterable[str] | None = None,
        learner: int = 1,
        temperature: float = 1.0,
        draws: int | None = None,
    ) -> Prediction:
        """`Grammar.predict`, under a learner's ranking.

        >>> graphot.load("devoicing").fit().predict(inputs=["did"])[0].output
        'dit'
        """
        from graphot.analysis.word_scores import predictions

        return predictions(Speaker(self.record.grammar, self.ranking(learner)), data, inputs, temperature, draws)

    @cached_property
    def generosity(self) -> Generosity | None:
        """After learning from forms alone, how many other short forms the first learner allows."""
        from graphot.analysis.richness import generosity

        return generosity(self.record)

    def analyses(self, form: str | None = None, learner: int | None = None) -> list[Pair]:
        """Each datum with the paths that learners give it, the commonest first. `form` picks the data that have it.

        >>> ((datum, choices),) = graphot.load("bon").learn().analyses("good actor")
        >>> datum.output, sum(choice.learners for choice in choices)
        ('bɔnaktœʁ', 100)
        """
        return self.record.analyses(form, learner)

    def distributions(self, learner: int | None = None, draws: int | None = None) -> pd.DataFrame:
        """For each input, the outputs' shares in the data and in the speech of the population or of one learner.

        >>> list(graphot.load("bon").learn().distributions(draws=100).columns)
        ['input', 'output', 'observed', 'learned', 'held_out']
        """
        return frame(tables.Output._fields, tables.outputs(self.record, learner, draws))

    def categorization(
        self,
        level: str | None = None,
        steps: Sequence[int] | None = None,
        carrier: str | None = None,
        draws: int = 2_000,
        noise: float | None = None,
    ) -> pd.DataFrame:
        """The `share` of each `category` among the responses to each `value` of the continuum, after `step` data.

        Stimuli are the data's carriers, or the one given, with each value. Responses are read on `level`, by default
        the one next to the continuum. About `draws` responses make up each share. Each of `steps` is rounded down to a
        moment at which values were recorded. `heard` says whether the data have the value.

        >>> run = graphot.load("l2lp").learn(learners=1, steps=100)
        >>> list(run.categorization(carrier="chVca", steps=[100], draws=10).columns)
        ['step', 'value', 'category', 'share', 'heard']
        """
        return categorization_of(self.record, level, steps, carrier, draws, noise)

    def draw_categorization(
        self,
        level: str | None = None,
        steps: Sequence[int] | None = None,
        carrier: str | None = None,
        draws: int = 2_000,
        noise: float | None = None,
    ) -> Figure:
        """The curves of `categorization`, which has the same keywords.

        >>> run = graphot.load("l2lp").learn(learners=1, steps=100)
        >>> run.draw_categorization(carrier="chVca", steps=[100], draws=10).save("categories.svg")
        """
        from graphot.draw.categorization import categorization_curves

        shares = categorization_of(self.record, level, steps, carrier, draws, noise)
        return categorization_curves(shares, continuum_of(self.record)[1])

    def draw_curves(self) -> Figure:
        """Each learner's error over time, with those who succeed apart from those who fail.

        >>> graphot.load("bon").learn().draw_curves().save("curves.svg")
        """
        from graphot.draw.learning import draw_curves

        return draw_curves(self.learners)

    def draw_values(self, constraints: Iterable[str] = (), *, learner: int = 1) -> Figure:
        """A learner's ranking values over time. `constraints` are names, templates or groups such as `markedness`.

        >>> graphot.load("bon").learn().draw_values("markedness", learner=2).save("values.svg")
        """
        from graphot.draw.learning import draw_values

        return draw_values(self.record, constraints, learner)

    def draw_sankey(self, form: str | None = None, to: str | None = None, *, successful: bool = False) -> Figure:
        """The learners' analyses of the commonest data, or of those with this input (or overt form) and output.

        >>> graphot.load("bon").learn().draw_sankey("good actor").save("analyses.svg")
        """
        from graphot.draw.sankey import draw_sankey

        return draw_sankey(self.record, form, to, successful)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and other.record is self.record

    def __hash__(self) -> int:
        return hash(self.record)

    def _repr_html_(self) -> str:
        from graphot.draw.summary import run_summary

        return run_summary(repr(self).strip("<>"), self.record.result)

    def __repr__(self) -> str:
        figures = f"; mean error {self.mean_error:.1%}, {self.success_rate:.0%} succeed" if self.learners else ""
        if more := self.generosity:
            figures += f"; the first allows {more.others:,} unheard forms of up to {counted(more.length, 'segment')}"
        return f"<Run of {self.record.grammar.name}: {counted(len(self.learners), 'learner')}{figures}>"


class Fit[G](Run[G]):
    """A MaxEnt fit, as `Grammar.fit` gives it: a run with one learner."""

    @property
    def details(self) -> dict[str, Any]:
        """All its figures and options, as they are stored."""
        return self.record.result.details

    @property
    def weights(self) -> dict[str, float]:
        """Each constraint's weight. As a `ranking`, they are evaluated under MaxEnt."""
        weights = Weights((ranking := self.ranking()).weights)
        weights.ranking = ranking
        return weights

    @property
    def log_likelihood(self) -> float:
        """That of the data, without the prior."""
        return self.details["log_likelihood"]

    @property
    def error(self) -> float:
        """The chance of a wrong output, for a datum drawn by its frequency."""
        return self.learners[0].error

    @property
    def probabilities(self) -> list[float]:
        """The probability of each of the grammar's data, given its input."""
        return self.details["probabilities"]

    @property
    def estimates(self) -> Estimates:
        """Each weight with its standard error, its interval and any test of leaving it out."""
        from graphot.analysis.inference import estimates_of

        return estimates_of(self.record)

    @property
    def grid(self) -> pd.DataFrame:
        """The held-out figures of each prior that was tried."""
        return frame(("mean", "sd", "log_likelihood", "error"), self.details.get("grid", []))

    def _repr_html_(self) -> str:
        return block(paragraph(repr(self).strip("<>")), self.estimates._repr_html_())

    def __repr__(self) -> str:
        return f"<Fit of {self.record.grammar.name}: log-likelihood {self.log_likelihood:.6g}, error {self.error:.1%}>"


class Discovery[G](Run[G]):
    """What `discover` has found: a run whose `grammar` is the rule file. It shows itself as a report."""

    @property
    def details(self) -> dict[str, Any]:
        """All its findings, as they are stored."""
        return self.record.result.details

    @property
    def lexicon(self) -> dict[str, str]:
        """Each morpheme's underlying form. An affix that is not a plain suffix has `_` in the place of its stem."""
        return self.details["lexicon"]

    @property
    def error(self) -> float:
        """The share of the forms that the grammar does not explain."""
        return self.details["error"]

    @property
    def alternations(self) -> pd.DataFrame:
        """Each change, with its environment and the constraint that drives it."""
        return self._table("alternations")

    @property
    def allomorphs(self) -> pd.DataFrame:
        """The further allomorphs that the lexicon lists, each with its condition."""
        return self._table("allomorphs")

    @property
    def unexplained(self) -> pd.DataFrame:
        """The forms that the grammar does not derive, each with the one that it does."""
        return self._table("unexplained")

    @property
    def predictions(self) -> pd.DataFrame:
        """The forms of the empty cells."""
        return self._table("predictions")

    def _table(self, name: str) -> pd.DataFrame:
        from graphot.discovery.findings import ROWS

        return frame(ROWS[name]._fields, self.details[name])

    @property
    def rules(self) -> str:
        """The text of the rule file."""
        return self.record.grammar.files.text(self.record.grammar.file)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rule file. A different file that is there already may have been edited, so it is kept as a copy.

        >>> graphot.discover({"dog": "hunt", "dog+pl": "hunte"}).save("language.ot")
        >>> graphot.load("language.ot").evaluate("dog+pl").winners[0].forms[-1]
        'hunte'
        """
        write_keeping_copy(path, self.rules.encode())

    def _repr_html_(self) -> str:
        from graphot.discovery.report import as_html

        return as_html(self.record)

    def __repr__(self) -> str:
        from graphot.discovery.report import as_text

        return as_text(self.record)


def run_of[G](record: RunRecord, wrap: Callable[[CompiledGrammar], G]) -> Run[G]:
    kinds: dict[str, type[Run[G]]] = {"fit": Fit, "discover": Discovery}
    return kinds.get(record.result.kind, Run)(record, wrap)


categorization, draw_categorization = Run.categorization, Run.draw_categorization


def locus(
    run: Run[Any],
    forms: str | Iterable[str] = (),
    where: Mapping[str, object] | None = None,
    segments: str | Iterable[str] = (),
) -> Loci:
    """The share of a run's learners and pairs that put an alternation on each mapping.

    The pairs are those with one of the `forms` as their input or output, and with the values of `where` in further
    columns of the data; by default all. Without `segments`, the alternation is whatever differs between those pairs.

    >>> [found.name for found in graphot.locus(graphot.load("liaison-1a").learn()).loci]
    ['agreement', 'morphology', 'lexicon', 'phonology', 'phonetics']
    """
    return loci_of(run.record, forms, where, segments)
