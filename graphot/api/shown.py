"""How evaluations, grammars and runs show themselves. The drawing libraries are imported only when they are used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from graphot.graph import evaluation
from graphot.model.errors import DataError, NoPathError, SettingsError, suggestion
from graphot.model.levels import find_level
from graphot.model.selection import select

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from graphot.analysis.why_not import WhyNot
    from graphot.api.grammar import Grammar
    from graphot.api.run import Run
    from graphot.draw.figure import Figure
    from graphot.draw.tableau import Tableau

Rival = str | Mapping[str, str]
"""A form at the far end of the span; `LEVEL=FORM`; or forms by level name."""

SANKEYS = 4
DATA_FOR_TRANSDUCER = 20


class Evaluation(evaluation.Evaluation):
    def tableau(self, best: int | None = None, *, comparative: bool = False, all_constraints: bool = False) -> Tableau:
        """The `best` candidates: by default all of up to twenty, or else ten."""
        from graphot.draw.tableau import Tableau, chosen_rows

        return Tableau(self, chosen_rows(self, best, (), None), None, comparative, all_constraints)

    def _repr_html_(self) -> str:
        return self.tableau().html()


class _Contest:
    """The evaluation of a form, and of those of its candidates that a user names, under one and the same ranking."""

    def __init__(self, grammar: GrammarDisplay, form: str | nx.DiGraph, options: Mapping[str, Any]) -> None:
        settings = {key: value for key, value in options.items() if key not in ("to", "start", "until", "via")}
        self.grammar, self.form, self.options = cast("Grammar", grammar).under(**settings), form, options
        self.whole = cast("Grammar", grammar).evaluate(form, **options)

    def forms(self, rival: Rival) -> dict[int, str]:
        return {level: self.whole.levels[level].canonical(form) for level, form in self._given(rival).items()}

    def _given(self, rival: Rival) -> dict[int, str]:
        levels = self.whole.levels
        if not isinstance(rival, str | Mapping) or not (rival or rival == ""):
            raise SettingsError(f"A candidate is a form, or a dict of forms by level name, and not {rival!r}.")
        if not isinstance(rival, str):
            return {find_level(levels, name): form for name, form in rival.items()}
        name, equals, form = rival.partition("=")
        if equals and name.strip().lower() in (level.name.lower() for level in levels):
            return {find_level(levels, name.strip()): form}
        if not isinstance(self.form, str):
            return {len(levels) - 1: rival}
        request = self.grammar.request(self.form, None, self.options.get("start"), self.options.get("until"))
        return {request.bottom if request.given[0][0] == request.top else request.top: rival}

    def name(self, rival: Rival) -> str:
        levels = self.whole.levels
        return " ".join(levels[n].bracketed(levels[n].bare(form)) for n, form in sorted(self._given(rival).items()))

    def part(self, rival: Rival) -> Evaluation:
        from graphot.analysis.why_not import is_outsider

        levels, given = self.whole.levels, self._given(rival)
        if isinstance(self.form, str):
            span = (self.options.get(key) for key in ("to", "start", "until", "via"))
            request = self.grammar.request(self.form, *span)
            forms = dict(request.given)
            for level, form in given.items():
                if not request.top <= level <= request.bottom:
                    raise SettingsError(f"The level {levels[level].name} is outside the span.")
                if forms.setdefault(level, levels[level].canonical(form)) != levels[level].canonical(form):
                    raise SettingsError(
                        f"The form on {levels[level].name} is already given. Name one on another level: LEVEL=FORM."
                    )
            lattice = self.grammar.lattice(request.of(request.top, request.bottom, forms))
        else:
            from graphot.graph.trellis import lattice_of, through

            named = {levels[level].name: levels[level].bare(form) for level, form in given.items()}
            lattice, _ = lattice_of(through(self.form, named), self.options.get("to"))
        part = Evaluation(lattice, self.whole.ranking, levels)
        if is_outsider(self.whole, part):
            raise NoPathError(f"Comprehension searches the known inputs, and none gives {self.name(rival)}.")
        return part

    def trellis(self, best: int | None) -> nx.DiGraph:
        from graphot.draw.trellis import EDGES, checked_best
        from graphot.graph.trellis import through

        if isinstance(self.form, str):
            return self.grammar.trellis(self.form, limit=0 if best else EDGES, best=checked_best(best), **self.options)
        last, to = self.whole.levels[-1], self.options.get("to")
        return self.form if to is None else through(self.form, {last.name: last.bare(to)})


class GrammarDisplay:
    """The part of Grammar that shows and explains.

    `form` may be a trellis. `options` are those of `evaluate`: the span, a `ranking`, and settings such as `rank`.
    """

    def tableau(
        self,
        form: str | nx.DiGraph,
        candidates: Iterable[Rival] = (),
        *,
        best: int | None = None,
        target: Rival | None = None,
        comparative: bool = False,
        all_constraints: bool = False,
        **options: Any,
    ) -> Tableau:
        """The `best` candidates, or the winner and the best path to each of the `candidates`.

        The best path to the `target` gets a tick, and arrows show how a learner who heard it would change.
        """
        from graphot.draw.tableau import Tableau, chosen_rows

        contest = _Contest(self, form, options)
        rivals = [candidates] if isinstance(candidates, str | Mapping) else candidates
        named = [contest.part(rival).best(1)[0] for rival in rivals]
        parse = None if target is None else contest.part(target).best(1)[0]
        rows = chosen_rows(contest.whole, best, named, parse)
        return Tableau(contest.whole, rows, parse, comparative, all_constraints)

    def why_not(self, form: str | nx.DiGraph, loser: Rival, **options: Any) -> WhyNot:
        """The constraint and level that eliminate the `loser`, or the sub-GEN that cannot make it."""
        from graphot.analysis.why_not import impossible, why_not

        contest = _Contest(self, form, options)
        try:
            return why_not(contest.name(loser), contest.whole, contest.part(loser), contest.forms(loser))
        except NoPathError as error:
            return impossible(contest.name(loser), contest.whole, error, contest.grammar.written.tableaus is not None)

    def draw_trellis(self, form: str | nx.DiGraph, *, best: int | None = None, **options: Any) -> Figure:
        """The trellis with its marks and optimal paths; of a large one, the part with the `best` paths."""
        from graphot.draw.trellis import draw_trellis

        contest = _Contest(self, form, options)
        return draw_trellis(contest.trellis(best), contest.whole.ranking, best)

    def draw_elimination(
        self, form: str | nx.DiGraph, *, step: int | None = None, best: int | None = None, **options: Any
    ) -> Figure:
        """What is left of the trellis after each constraint, or after one `step`."""
        from graphot.draw.trellis import draw_elimination

        contest = _Contest(self, form, options)
        return draw_elimination(contest.trellis(best), contest.whole, step, best)

    def draw_parse(self, form: str | nx.DiGraph, target: Rival, *, best: int | None = None, **options: Any) -> Figure:
        """The path that is produced against the best path to the `target`, and the constraints that would move."""
        from graphot.draw.trellis import draw_parse

        contest = _Contest(self, form, options)
        return draw_parse(contest.trellis(best), contest.whole, contest.part(target), best)

    def draw_transducer(self, level: str, form: str | None = None, *, step: int | None = None) -> Figure:
        """The sub-GEN into a level, or one `step` of it, for the symbols of an input (by default, of the data)."""
        from graphot.draw.transducer import draw_transducer
        from graphot.gen.compiler import Compiler, known_inputs, seeds_for
        from graphot.model.symbols import Symbol

        grammar = cast("Grammar", self)
        spec = grammar.spec
        if spec.tableaus:
            raise SettingsError(f"The candidates of {spec.name} are listed, so it has no transducers.")
        if not (index := find_level(spec.levels, level.rpartition("=>")[2].strip())):
            raise SettingsError(f"No sub-GEN leads to {level}, which is the first level.")
        inputs = known_inputs(spec) if form is None else (form,)
        inputs = inputs[:1] if len(inputs) > DATA_FOR_TRANSDUCER else inputs
        seeds = seeds_for(spec, [grammar.request(text) for text in inputs])
        if form is None and spec.levels[0].kind == "segments":
            seeds.setdefault(0, set()).update(map(Symbol, spec.levels[0].inventory.segments))
        if not seeds:
            raise SettingsError("A transducer is built for the symbols of an input, and there are no data: name one.")
        return draw_transducer(Compiler(spec, seeds).cascade, index, step)

    def _repr_html_(self) -> str:
        from graphot.draw.summary import grammar_summary

        return grammar_summary(cast("Grammar", self).written)


class RunDisplay:
    """The part of Run that draws."""

    def draw_curves(self) -> Figure:
        """Each learner's error over time, with those who succeed apart from those who fail."""
        from graphot.draw.learning import draw_curves

        return draw_curves(cast("Run", self).learners)

    def draw_values(self, constraints: Iterable[str] = (), *, learner: int = 1) -> Figure:
        """A learner's ranking values over time. `constraints` are names, templates or groups such as `markedness`."""
        from graphot.draw.learning import draw_values

        run = cast("Run", self)
        ranking, columns = run.ranking(learner), dict[int, None]()
        for target in [constraints] if isinstance(constraints, str) else constraints:
            names = [target] if target in ranking.index else select(run.grammar.written, target, run.grammar.homes)
            if not (found := [ranking.index[name] for name in names if name in ranking.index]):
                raise SettingsError(f"The run has no constraint '{target}'.{suggestion(target, ranking.names)}")
            columns |= dict.fromkeys(found)
        chosen = next(one for one in run.learners if one.number == learner)
        return draw_values(chosen, ranking.names, list(columns) or None, run.settings.weighted)

    def draw_sankey(self, form: str | None = None, to: str | None = None, *, successful: bool = False) -> Figure:
        """The learners' analyses of the commonest data, or of those with this input (or overt form) and output."""
        from graphot.draw.sankey import draw_sankey

        run = cast("Run", self)
        data, levels = run.result.data, run.grammar.written.levels
        learners = [learner for learner in run.learners if learner.paths and (learner.success or not successful)]
        if not learners:
            raise SettingsError(f"The run has no {'successful ' * successful}learners with analyses to draw.")
        numbers = sorted(range(len(data)), key=lambda number: -data[number].count)
        for text, end in ((form, min), (to, max)):
            if text is not None:
                ends = {number: (end(data[number].forms), data[number].forms) for number in numbers}
                spelled = {level: levels[level].canonical(text) for level in {level for level, _ in ends.values()}}
                numbers = [number for number, (level, forms) in ends.items() if forms[level] == spelled[level]]
                if not numbers:
                    hint = suggestion(text, {forms[level] for level, forms in ends.values()})
                    raise DataError(f"The run has no such datum with '{text}'.{hint}")
        analyses = [[learner.paths[number] for learner in learners] for number in numbers[:SANKEYS]]
        caption = f"Best parses of {len(learners):,} {'successful ' * successful}learner{'s' * (len(learners) > 1)}"
        return draw_sankey(
            analyses, caption + f"; the {SANKEYS} commonest of {len(numbers):,} data" * (len(numbers) > SANKEYS)
        )

    def categorization(self, **options: Any) -> pd.DataFrame:
        """How often each value of a continuum is heard as each category; see `graphot.api.categorization`."""
        from graphot.api.categorization import categorization

        return categorization(cast("Run", self), **options)

    def draw_categorization(self, **options: Any) -> Figure:
        """The curves of `categorization`, whose options it takes."""
        from graphot.api.categorization import draw_categorization

        return draw_categorization(cast("Run", self), **options)

    def _repr_html_(self) -> str:
        from graphot.draw.summary import run_summary

        return run_summary(repr(self).strip("<>"), cast("Run", self).result)
