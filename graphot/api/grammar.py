"""A grammar, and all that can be asked of it. What is slow to import waits for the method that needs it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from graphot.analysis.why_not import WhyNot, why_not, why_not_derived
from graphot.api.keywords import methods_refusing_unknown
from graphot.api.run import Fit, Run
from graphot.compiled.contest import Contest, Rival, derived_tableaus
from graphot.compiled.grammar import CompiledGrammar, Span, load_grammar
from graphot.compiled.sources import Data, LexiconSource, data_sets
from graphot.compiled.speaker import Speaker
from graphot.compiled.surveys import surveys_of
from graphot.compiled.trained import Given
from graphot.derivation.result import Derivation, StepTableaus
from graphot.engine.ranking import Ranking
from graphot.graph.evaluation import Evaluation
from graphot.graph.survey import Surveys
from graphot.graph.tableau import Tableau
from graphot.learning.preparation import prepare
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.data import Datum, Lexicon
from graphot.model.files import Files, Reading
from graphot.model.settings import Settings
from graphot.rules.chart import FeatureChart, chart_for

if TYPE_CHECKING:
    import networkx as nx
    import pynini

    from graphot.analysis.check import Report
    from graphot.analysis.dominance import Dominance
    from graphot.analysis.fit import Priors
    from graphot.analysis.prediction import Prediction
    from graphot.analysis.richness import Allowed
    from graphot.analysis.solve.solution import Solution
    from graphot.analysis.typology import Contender, Typology
    from graphot.analysis.word_scores import WordScores
    from graphot.draw.figure import Figure
    from graphot.draw.trellis import Trellis
    from graphot.learning.population import Progress

File = str | os.PathLike[str]


def load(
    name: File,
    data: Data | None = None,
    lexicon: LexiconSource | None = None,
    induce_from: Data | None = None,
    *,
    sheet: str | None = None,
    pool: bool = False,
    rewards: bool = False,
    apriori: File | None = None,
) -> Grammar:
    """The grammar in a rule file or another program's file, or the bundled grammar of that name.

    `data`, `lexicon` and `induce_from` are as for `Grammar.using`. For tables, `sheet` names the sheet of a workbook,
    `pool` joins the tableaus that have one input, and `rewards` takes marks that are all negative as they are written.
    `apriori` is OTSoft's table of a priori rankings.

    >>> graphot.load("devoicing")
    <Grammar devoicing: UF => SF; 1 data>
    """
    return Grammar(load_grammar(name, Reading(sheet, pool, rewards), apriori).using(data, lexicon, induce_from))


def parse(text: str, name: str = "grammar") -> Grammar:
    """The grammar that this text of a rule file describes.

    >>> grammar = graphot.parse('''
    ... level UF |_|
    ... level SF /_/
    ... segments a t
    ... gen UF => SF
    ...   may delete t
    ... constraints
    ...   Max : max
    ...   NoCoda : t #
    ... rank NoCoda >> Max
    ... ''')
    >>> grammar.evaluate("tat")
    ☞ |tat| /ta/
    of 4 candidates
    """
    return Grammar(CompiledGrammar.read(f"<{name}>", Files({f"<{name}>": text.encode()}), name))


@methods_refusing_unknown
class Grammar:
    """A grammar with its data, as `load` and `parse` make it. No method changes it.

    The methods that evaluate a form share their keywords. The form is on the level `start`, by default the first. The
    span ends at the level `until`, by default at the other end. `to` is a form at that end, and `via` gives forms by
    the name of their level. `ranking` is a learner's ranking, or values for some constraints. `rank`, `strata`,
    `decision` and `noise` override the `Settings` of the file and of the ranking. With `strata="parallel"`, a stratal
    or serial grammar is evaluated at once.
    """

    def __init__(self, compiled: CompiledGrammar) -> None:
        self.compiled = compiled

    def _wrap(self, compiled: CompiledGrammar) -> Grammar:
        return self if compiled is self.compiled else Grammar(compiled)

    @property
    def name(self) -> str:
        """The name of its file, without the folder and the ending."""
        return self.compiled.name

    @property
    def levels(self) -> list[str]:
        """The names of its levels, from the top down."""
        return self.compiled.written.level_names

    @property
    def constraints(self) -> list[str]:
        """The names of its constraints. A family has the members that the data meet."""
        return list(self.compiled.homes)

    @property
    def data(self) -> tuple[Datum, ...]:
        """Each has an `input`, an `output` and a `count`."""
        return self.compiled.data

    @property
    def lexicon(self) -> Lexicon:
        """Each morpheme's morphs, whether they are listed or induced."""
        return self.compiled.spec.lexicon.entries

    @property
    def settings(self) -> Settings:
        """The settings that its file gives, and the defaults of the others."""
        return self.compiled.written.settings

    def using(
        self, data: Data | None = None, lexicon: LexiconSource | None = None, induce_from: Data | None = None
    ) -> Grammar:
        """The same grammar with other data, a listed lexicon, or more pairs to induce its lexicon from.

        >>> graphot.load("devoicing").using([("bid", "bit", 3), ("bid", "bid", 1)])
        <Grammar devoicing: UF => SF; 2 data>
        """
        return Grammar(self.compiled.using(data, lexicon, induce_from))

    def with_gen(self, level: str, fst: pynini.Fst) -> Grammar:
        """The same grammar with a transducer as its sub-GEN into a level.

        >>> import pynini
        >>> grammar = graphot.load("devoicing").with_gen("SF", pynini.cross("bid", "bi"))
        >>> grammar.evaluate("bid").winners[0].forms
        ('bid', 'bi')
        """
        return Grammar(self.compiled.with_gen(level, fst))

    def with_constraint(
        self,
        name: str,
        machine: Callable[[Any, Any], tuple[Any, int]] | pynini.Fst,
        *,
        start: Hashable = None,
        level: str | None = None,
    ) -> Grammar:
        """The same grammar with a constraint on a `level`, by default the last, in place of any of that name.

        The `machine` is a function that takes a state, from `start` on, and a symbol, and returns the next state and a
        number of marks. Or it is a `pynini.Fst` whose weights, and the stars that it writes, are marks.

        >>> def even(seen, symbol):
        ...     return (0, seen) if symbol == "#" else (1 - seen, 0)
        >>> graphot.load("devoicing").with_constraint("Even", even, start=0).evaluate("bid", rank="Even")
        ☞ |bid| /bi/
        of 6 candidates
        """
        return Grammar(self.compiled.with_constraint(name, machine, start, level))

    def features(self, query: str | None = None) -> FeatureChart:
        """The values of all segments, or of those that a segment, a class or a bundle stands for.

        >>> list(graphot.load("assimilation").features("[+nasal]").segments)
        ['m', 'n', 'ŋ']
        """
        return chart_for(self.compiled.levels[0].inventory, self.compiled.written.classes, query)

    def check(
        self,
        *,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        direction: str | None = None,
    ) -> Report:
        """Sizes, data without a path, failed expectations and warnings.

        >>> graphot.load("devoicing").check().passed
        True
        """
        from graphot.analysis.check import check
        from graphot.analysis.partial_order import unranked_in
        from graphot.analysis.serial_check import check_derivations

        self.compiled.check_levels()
        speaker = Speaker(self.compiled, rank=rank, strata=strata, decision=decision, direction=direction)
        if speaker.grammar.written.schedule:
            report = check_derivations(speaker, self.compiled.files.notes)
        else:
            report = check(speaker.grammar.spec, speaker.settings, self.compiled.files.notes)
        return dataclasses.replace(report, unranked=list(unranked_in(speaker)))

    def gen(
        self,
        form: str,
        *,
        start: str | None = None,
        until: str | None = None,
        sample: int = 10,
        seed: int = 0,
        strata: str | None = None,
    ) -> Surveys:
        """For each level that the form leads to, the number of candidates so far and a `sample` of their forms.

        >>> [survey.candidates for survey in graphot.load("bon").gen("good actor")]
        [2, 8, 32, 128]
        """
        return surveys_of(Speaker(self.compiled, strata=strata), form, Span(None, start, until), sample, seed)

    def ranking(
        self,
        values: Given = None,
        *,
        start: float | None = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Ranking:
        """The starting ranking, or the one with these values.

        >>> graphot.load("devoicing").ranking(rank="*VoicedCoda >> Max").tiers()
        [['*VoicedCoda'], ['Max'], ['Ident(voi)']]
        """
        return Speaker(self.compiled, values, start=start, rank=rank, strata=strata, decision=decision).ranking()

    def evaluate(
        self,
        form: str | nx.DiGraph,
        to: str | None = None,
        *,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        noise: float | None = None,
    ) -> Evaluation | Derivation:
        """The optimal paths of a form, of a pair or of a trellis; or a stratal or serial grammar's derivation.

        >>> graphot.load("devoicing").evaluate("bid", rank="Ident(voi), Max")
        ☞ |bid| /bid/
        of 6 candidates
        """
        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision, noise=noise)
        return speaker.outcome(form, Span(to, start, until, via))

    def distribution(
        self,
        form: str,
        *,
        start: str | None = None,
        until: str | None = None,
        level: str | None = None,
        draws: int = 100_000,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        noise: float | None = None,
        seed: int | None = None,
    ) -> dict[str, float]:
        """The probability of each form on a `level`, by default the far end of the span.

        Without noise they are exact; under noise they are shares of the `draws`.

        >>> graphot.load("devoicing").distribution("bid", noise=0)
        {'bit': 1.0}
        """
        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision, noise=noise, seed=seed)
        return speaker.distribution(form, Span(None, start, until), level, draws)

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
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Trellis:
        """The candidates as a networkx graph; if that has over `limit` edges, only the part with the `best` paths.

        >>> graphot.load("bon").trellis("good actor")
        <Trellis: 1 Meaning, 2 Morphemes, 4 UF, 4 SF, 4 PF forms; 42 edges>
        """
        from graphot.draw.trellis import Trellis

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision)
        return Trellis(speaker.trellis(form, Span(to, start, until, via), limit, best))

    def tableau(
        self,
        form: str | nx.DiGraph,
        candidates: Iterable[Rival] = (),
        *,
        best: int | None = None,
        target: Rival | None = None,
        comparative: bool = False,
        all_constraints: bool = False,
        indices: bool = False,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        noise: float | None = None,
    ) -> Tableau | StepTableaus:
        """The `best` candidates, or the winner and the best path to each of the `candidates`.

        A candidate is a form at the far end of the span, `LEVEL=FORM`, or a dict of forms by level name. The best
        path to the `target` gets a tick, and arrows show how a learner who heard it would change. `indices`
        shows which segments correspond, and the links of each autosegment. A derivation has a tableau for each step.

        >>> graphot.load("devoicing").tableau("bid", ["bid", "bi"])
        |bid|
          SF    │ Max │ *VoicedCoda │ Ident(voi)
        ────────┼─────┼─────────────┼────────────
        ☞ /bit/ │     │             │░░░░░*░░░░░░
          /bid/ │     │     *!      │░░░░░░░░░░░░
          /bi/  │ *!  │░░░░░░░░░░░░░│░░░░░░░░░░░░
        3 of 6 candidates
        """
        compiled = self.compiled.changed(indexed=bool(indices))
        speaker = Speaker(compiled, ranking, rank=rank, strata=strata, decision=decision, noise=noise)
        layout = {"comparative": comparative, "all_constraints": all_constraints, "indices": indices}
        if speaker.derives(form, span := Span(to, start, until, via)):
            return derived_tableaus(speaker, str(form), span, candidates, best, target, **layout)
        return Contest(speaker, form, span).tableau(candidates, best, target, **layout)

    def why_not(
        self,
        form: str | nx.DiGraph,
        loser: Rival,
        *,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        noise: float | None = None,
    ) -> WhyNot:
        """The constraint and level that eliminate the `loser`, or the sub-GEN that cannot make it.

        >>> graphot.load("devoicing").why_not("bid", "bi").constraint
        'Max'
        """
        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision, noise=noise)
        if speaker.derives(form, span := Span(to, start, until, via)):
            return why_not_derived(speaker.derive(form, span._replace(to=None)), loser)
        return why_not(Contest(speaker, form, span), loser)

    def draw_trellis(
        self,
        form: str | nx.DiGraph,
        *,
        best: int | None = None,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Figure:
        """The trellis with its marks and optimal paths; of a large one, the part with the `best` paths.

        >>> graphot.load("bon").draw_trellis("good actor").save("trellis.svg")
        """
        from graphot.draw.trellis import draw_contest, draw_derivation

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision)
        if speaker.derives(form, span := Span(to, start, until, via)):
            return draw_derivation(speaker.derive(form, span), best)
        return draw_contest(Contest(speaker, form, span), best)

    def draw_elimination(
        self,
        form: str | nx.DiGraph,
        *,
        step: int | None = None,
        best: int | None = None,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Figure:
        """What is left of the trellis after each constraint, or after one `step`.

        >>> graphot.load("bon").draw_elimination("good actor", step=1).save("elimination.svg")
        """
        from graphot.draw.trellis import draw_elimination

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision)
        return draw_elimination(Contest(speaker, form, Span(to, start, until, via)), step, best)

    def draw_parse(
        self,
        form: str | nx.DiGraph,
        target: Rival,
        *,
        best: int | None = None,
        to: str | None = None,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Figure:
        """The path that is produced against the best path to the `target`, and the constraints that would move.

        >>> graphot.load("devoicing").draw_parse("bid", "bi").save("parse.svg")
        """
        from graphot.draw.trellis import draw_derived_parse, draw_parse

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision)
        if speaker.derives(form, span := Span(to, start, until, via)):
            return draw_derived_parse(speaker.derive(form, span), target, best)
        return draw_parse(Contest(speaker, form, span), target, best)

    def draw_tiers(
        self,
        form: str,
        to: str | None = None,
        *,
        start: str | None = None,
        until: str | None = None,
        via: Mapping[str, str] | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Figure:
        """The autosegmental diagram of the winner, or of the best path `to` a form.

        >>> graphot.load("mende").draw_tiers("felama+HL").save("tiers.svg")
        """
        from graphot.draw.tiers import draw_tiers

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision)
        return draw_tiers(speaker.outcome(form, Span(to, start, until, via)).winners[0])

    def draw_transducer(self, level: str, form: str | None = None, *, step: int | None = None) -> Figure:
        """The sub-GEN into a level, or one `step` of it, for the symbols of an input (by default, of the data).

        >>> graphot.load("devoicing").draw_transducer("SF", "bid").save("transducer.dot")
        """
        from graphot.draw.transducer import draw_transducer

        return draw_transducer(self.compiled, level, form and Speaker(self.compiled).with_base(form), step)

    def solve(
        self,
        all: bool = False,
        *,
        limit: int | None = None,
        commonest: bool = False,
        bias: str | None = None,
        seconds: float = limits.SOLVER_SECONDS,
        strata: str | None = None,
        decision: str | None = None,
        direction: str | None = None,
    ) -> Solution:
        """An analysis that fits the data, or `all` of them up to a `limit`, or else data that conflict.

        With `decision="positive-hg"` it finds weights, and with `"hg"` they may be negative. With `commonest`, each
        input keeps only its commonest output. The search gives up after so many `seconds` of processor time.
        The `bias` "biased" or "low-faithfulness" asks for a restrictive ranking. Without data, it takes `expect` lines.

        >>> len(graphot.load("bon").solve(all=True))
        6
        """
        from graphot.analysis.solve.solving import SolveOptions, solve, with_data_to_solve

        options, grammar = SolveOptions(all, limit, commonest, seconds, bias), with_data_to_solve(self.compiled, bias)
        return solve(Speaker(grammar, strata=strata, decision=decision, direction=direction), grammar.data, options)

    def solve_each(
        self,
        data: File | Mapping[str, Data],
        by: str = "language",
        *,
        all: bool = False,
        limit: int | None = None,
        commonest: bool = False,
        bias: str | None = None,
        seconds: float = limits.SOLVER_SECONDS,
        strata: str | None = None,
        decision: str | None = None,
        direction: str | None = None,
    ) -> dict[str, Solution]:
        """`solve` for several data sets, which share their lattices. A file is divided `by` one of its columns.

        >>> sets = {"devoicing": [("bid", "bit")], "both": [("bid", "bit"), ("bid", "bi")]}
        >>> {name: bool(found) for name, found in graphot.load("devoicing").solve_each(sets).items()}
        {'devoicing': True, 'both': False}
        """
        from graphot.analysis.solve.solving import SolveOptions, solve, with_data_to_solve

        options = SolveOptions(all, limit, commonest, seconds, bias)
        sets = data_sets(self.compiled.written, self.compiled.files.reading, data, by)
        sets = {name: with_data_to_solve(self.compiled.changed(data=own), bias).data for name, own in sets.items()}
        speaker = Speaker(
            self.compiled.using(chain(*sets.values())), strata=strata, decision=decision, direction=direction
        )
        return {name: solve(speaker, own, options) for name, own in sets.items()}

    def typology(
        self,
        inputs: Iterable[str] | None = None,
        *,
        hidden: bool = False,
        ties: str = "together",
        limit: int | None = None,
        strata: str | None = None,
        decision: str | None = None,
        seed: int | None = None,
    ) -> Typology:
        """The languages that some ranking or weighting yields for these inputs; by default the grammar's own.

        Languages differ in their outputs or, if `hidden`, anywhere in their paths. With `ties="apart"`, each of several
        tied outputs makes a language of its own.

        >>> graphot.load("devoicing").typology(["bid"])
        3 languages, for bid
        bi
        bit
        bid
        """
        from graphot.analysis.serial_typology import serial_typology
        from graphot.analysis.typology import typology

        speaker = Speaker(self.compiled, strata=strata, decision=decision, seed=seed)
        if speaker.grammar.written.schedule or ties != "together":
            return serial_typology(speaker, inputs, hidden, limit, ties)
        return typology(speaker.grammar, inputs, hidden, limit, speaker.settings)

    def contenders(
        self,
        form: str,
        *,
        limit: int | None = None,
        strata: str | None = None,
        decision: str | None = None,
        seed: int | None = None,
    ) -> list[Contender]:
        """The candidates of an input that are not harmonically bounded; at most `limit` of them.

        >>> graphot.load("devoicing").contenders("bid")
        [|bid| /bi/, |bid| /bit/, |bid| /bid/]
        """
        languages = self.typology([form], hidden=True, limit=limit, strata=strata, decision=decision, seed=seed)
        return [winner for language in languages for winner in language.winners.values()]

    def fit(
        self,
        *,
        sd: float = 10.0,
        mean: float = 0.0,
        priors: Priors | None = None,
        variances: bool = False,
        negative: bool = False,
        folds: int = 0,
        restarts: int | None = None,
        iterations: int = 1_000,
        errors: bool | None = None,
        leave_out: bool = False,
        scale: str | Iterable[str] = (),
        grid: Mapping[str, Iterable[float]] | None = None,
        test: Data | None = None,
        jobs: int | None = None,
        progress: Progress = lambda share: None,
        strata: str | None = None,
        direction: str | None = None,
        seed: int | None = None,
    ) -> Fit[Grammar]:
        """The MaxEnt weights that make the data most probable, under a Gaussian prior for each.

        `priors` gives some constraints their own mean and standard deviation (or variance, with `variances`).
        `folds` asks for cross-validation, and `restarts` for further tries from random weights; by default a small
        problem with hidden structure gets a few. A small fit has standard `errors` unasked. `leave_out` tests each
        constraint by a fit without it. A `scale` is like "faithfulness by style". Of a `grid` of values for `sd` and
        `mean`, cross-validation picks the best. The weights are tried on any `test` data.

        >>> fit = graphot.load("devoicing", data=[("bid", "bit", 30), ("bid", "bid", 10)]).fit()
        >>> [round(probability, 2) for probability in fit.probabilities]
        [0.74, 0.25]
        """
        from graphot.analysis.fit import FitOptions, best_of_grid, fit, tested

        settings = self.settings.changed(strata=strata, direction=direction, seed=seed)
        scales = [scale] if isinstance(scale, str) else list(scale)
        options = FitOptions(sd, mean, negative, folds, restarts, iterations, errors, leave_out, scales)

        def fitted(own: FitOptions) -> RunRecord:
            return fit(self.compiled, own, priors, variances, jobs, progress, settings)

        run = best_of_grid(fitted, options, grid, self.data) if grid else fitted(options)
        return Fit(run if test is None else tested(run, test), self._wrap)

    def predict(
        self,
        data: Data | None = None,
        *,
        inputs: Iterable[str] | None = None,
        temperature: float = 1.0,
        draws: int | None = None,
        partial_order: bool = False,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        noise: float | None = None,
        seed: int | None = None,
    ) -> Prediction:
        """The probabilities of some `data`, by default its own, and of the likeliest outputs of some `inputs`.

        They are exact without noise, and otherwise come from so many `draws` for each input. A `temperature` divides
        MaxEnt's weights. With `partial_order`, they are shares of the total orders that the file's rankings allow.
        A grammar of one level scores words, which may be a dict with their ratings.

        >>> grammar = graphot.load("devoicing", data=[("bid", "bit", 30), ("bid", "bid", 10)])
        >>> [round(row.probability, 2) for row in grammar.predict([("did", "dit")], ranking=grammar.fit().weights)]
        [0.74]
        """
        from graphot.analysis.word_scores import predictions

        speaker = Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision, noise=noise, seed=seed)
        return predictions(speaker, data, inputs, temperature, draws, partial_order)

    def sample(
        self,
        count: int = 20,
        *,
        length: int | None = None,
        data: Data | None = None,
        ranking: Given = None,
        seed: int | None = None,
    ) -> WordScores:
        """So many different words from a grammar of one level, which are not among its own or these `data`.

        >>> words = graphot.discover(["pa", "ta", "pata", "tapa", "tata"]).grammar.sample(3, length=4)
        >>> [len(row.output) for row in words]
        [4, 4, 4]
        """
        from graphot.analysis.word_scores import sample_words

        return sample_words(Speaker(self.compiled, ranking, seed=seed), count, length, data)

    def dominance(
        self, *, ranking: Given = None, rank: str | None = None, strata: str | None = None, noise: float | None = None
    ) -> Dominance:
        """For each pair of constraints, the probability that noise leaves them in the order of their values.

        >>> round(graphot.load("devoicing").dominance(noise=10)[0].probability, 2)
        0.76
        """
        from graphot.analysis.dominance import dominance

        return dominance(Speaker(self.compiled, ranking, rank=rank, strata=strata, noise=noise))

    def allows(
        self,
        forms: str | Iterable[str] | None = None,
        *,
        length: int | None = None,
        ranking: Given = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
    ) -> Allowed:
        """Whether any input gives each of some `forms`; or else all the forms up to a `length` that some input gives.

        >>> [row.allowed for row in graphot.load("devoicing").allows(["bit", "bid"])]
        [True, False]
        """
        from graphot.analysis.richness import allowed

        return allowed(Speaker(self.compiled, ranking, rank=rank, strata=strata, decision=decision), forms, length)

    def learn(
        self,
        *,
        test: Data | None = None,
        after: Run[Grammar] | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        progress: Progress = lambda done: None,
        settings: Settings | None = None,
        learners: int | None = None,
        steps: int | None = None,
        noise: float | None = None,
        plasticity: float | None = None,
        decay: float | None = None,
        epochs: int | None = None,
        schedule: File | None = None,
        gap: float | None = None,
        start: float | str | None = None,
        rank: str | None = None,
        strata: str | None = None,
        decision: str | None = None,
        update: str | None = None,
        parsing: str | None = None,
        direction: str | None = None,
        compare: str | None = None,
        order: str | None = None,
        by_marks: bool | None = None,
        leak: float | None = None,
        average: float | None = None,
        temperature: float | None = None,
        cooling: float | None = None,
        check: int | None = None,
        tests: int | None = None,
        success: float | None = None,
        criterion: str | None = None,
        held_out: float | None = None,
        seed: int | None = None,
    ) -> Run[Grammar]:
        """Train a population of learners. The keywords from `learners` on override the `settings`, or the file's.

        `test` are data that are only tested on. With `after`, each learner goes on from one of that run's. The work is
        shared among `jobs` cores, or sent to a Dask `scheduler`. `progress` is told how many learners are done.

        >>> len(graphot.load("bon").learn(learners=5, update="magri").learners)
        5
        """
        given = locals()
        changes = {setting.name: given[setting.name] for setting in dataclasses.fields(Settings)}
        record = prepare(self.compiled, test, after.record if after else None, settings, **changes)
        record.complete(jobs, scheduler, progress)
        return Run(record, self._wrap)

    def _repr_html_(self) -> str:
        from graphot.draw.summary import grammar_summary

        return grammar_summary(self.compiled.written)

    def __repr__(self) -> str:
        return f"<Grammar {self.name}: {' => '.join(self.levels)}; {len(self.data):,} data>"
