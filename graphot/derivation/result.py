"""The outcome of deriving a form under a ranking."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from graphot.derivation.branching import Branching
from graphot.derivation.closest import closest
from graphot.derivation.deriver import State, Successor
from graphot.derivation.speech import drawn_outputs
from graphot.engine.costs import verdict
from graphot.engine.noise import generator
from graphot.engine.outputs import SAME
from graphot.engine.ranking import Ranking
from graphot.graph.evaluation import DRAWS, MOST_WINNERS, SHOWN, WHOLE_TABLEAU, Evaluation
from graphot.graph.grid import Cell, Column, Grid
from graphot.graph.paths import Path
from graphot.graph.printing import Printable
from graphot.graph.tableau import Tableau
from graphot.model.errors import NoPathError
from graphot.model.symbols import STRAY_BRACKETS
from graphot.model.text import aligned_rows, counted

UNSEEN = 1e-9


def step_name(number: int, state: State) -> str:
    return f"step {number}" + (f" ({state.ranking})" if state.ranking else "")


@dataclass(frozen=True, repr=False)
class StepTableaus(Printable, Sequence[Tableau]):
    """A sequence with the tableau of each step of a derivation. They are shown after a `summary` of the `paths`."""

    tableaus: list[Tableau]
    paths: list[Path]
    summary: Grid

    def __len__(self) -> int:
        return len(self.tableaus)

    def __getitem__(self, index: int) -> Tableau:  # type: ignore[override]
        return self.tableaus[index]

    @property
    def grids(self) -> list[Grid]:
        """The cells of the summary and of each tableau."""
        return [self.summary, *(tableau.grid for tableau in self.tableaus)]


class Derivation:
    """What a stratal or serial grammar makes of an input. It has the `winners`, `ties`, `outputs` and `candidates` of
    an `Evaluation`. If it was asked for a form `to` end in, it is the derivation of that which is closest to winning.

    `branching` has all the steps that follow from the `input`, and `routes` those of each winner.
    """

    def __init__(self, branching: Branching, text: str, to: str | None = None) -> None:
        self.branching, self.input, self.to = branching, text, to
        self._ranker, self._deriver = branching.ranker, branching.deriver
        ends = islice(self.winning.values(), MOST_WINNERS)
        self.routes = list(map(branching.routes(), ends)) if to is None else [closest(branching, to)]

    @cached_property
    def winning(self) -> dict[str, State]:
        """The final outputs that win, each with the likeliest state that has it."""
        branching, ends = self.branching, dict[str, State]()
        for state in (
            sorted(branching.ends, key=lambda end: -branching.chances[end]) if self.ranking.maxent else branching.ends
        ):
            ends.setdefault(self._deriver.spelled(state), state)
        if self.ranking.maxent:
            chances = self.outputs if self.outputs.keys() <= ends.keys() else self._exact
            ends = {form: ends[form] for form, own in chances.items() if own >= max(chances.values()) * (1 - SAME)}
        return ends

    @property
    def ranking(self) -> Ranking:
        """That of all strata, whose constraints have names such as `Max (Word)`."""
        return self._ranker.whole

    @property
    def candidates(self) -> int:
        """The number of candidates of all the steps that were evaluated."""
        return self.branching.candidates

    @property
    def ties(self) -> int:
        """The number of final outputs that win."""
        return len(self.winning) if self.to is None else 1

    @cached_property
    def winners(self) -> list[Path]:
        """One derivation for each of those outputs, up to a hundred. Its `passes` are its steps."""
        return [self._deriver.path(self.input, route) for route in self.routes]

    @cached_property
    def steps(self) -> list[Evaluation]:
        """The evaluation of each step of the first winner."""
        return [self._ranker.evaluation(move.state) for move in self.routes[0]]

    @cached_property
    def _exact(self) -> dict[str, float]:
        chances = Counter[str]()
        for state, chance in self.branching.chances.items():
            chances[self._deriver.spelled(state)] += chance  # type: ignore[assignment]
        return dict(chances.most_common())

    @cached_property
    def outputs(self) -> dict[str, float]:
        """The final outputs from the likeliest down, each with the probability of all its derivations together.

        Without noise they are exact. Under noise they come from draws, in which a derivation keeps its noise."""
        if not self.ranking.noise:
            return self._exact
        said = drawn_outputs(self._ranker, self.branching.start, DRAWS, generator(self._ranker.seed))
        return {form: count / DRAWS for form, count in said.most_common()}

    def caveats(self) -> list[str]:
        """What a reader of the probabilities should know.

        >>> graphot.load("coda-asymmetry").evaluate("patka", decision="maxent").caveats()
        []
        """
        if not self.ranking.maxent:
            return []
        if self.ranking.noise:
            return [f"probabilities are from {DRAWS:,} draws under noise {self.ranking.noise:g}"]
        lost = self.branching.lost
        return (
            [f"unlikely derivations were not followed: probabilities may be up to {lost:.2g} too low"]
            if lost > UNSEEN
            else []
        )

    def _remark(self, move: Successor) -> str:
        """How a step fares against its rivals."""
        branches = self.branching.branches.get(move.state, {})
        if self.ranking.maxent:
            return f"p = {branches[move.following].chance:.4g}" if move.following in branches else ""
        if move.following in branches:
            return f"ties with {counted(len(branches) - 1, 'other form')}" if len(branches) > 1 else ""
        evaluation = self._ranker.evaluation(move.state)
        own = self._deriver.candidate(move).violations
        return "loses" if verdict(own, evaluation.best(1)[0].violations, evaluation.ranking) else ""

    def _rows(self, route: list[Successor], marks: bool) -> Iterator[list[str]]:
        order = [name for tier in self.ranking.tiers() for name in tier]
        for number, (move, own) in enumerate(zip(route, self._deriver.path(self.input, route).passes, strict=True), 1):
            counts = ((self._deriver.schedule.parted(n)[0], own.violations[n]) for n in order if n in own.violations)
            listed = ", ".join(name if times == 1 else f"{name} ×{times}" for name, times in counts if marks)
            stratum = own.stratum or (own.level if self._deriver.bottom - route[0].state.level > 1 else "")
            remarks = "; ".join(filter(None, (self._remark(move), listed and f"violates {listed}")))
            yield [str(number), stratum, own.input, own.output, remarks]

    def summary(self, marks: bool = False) -> str:
        """The first winners with their steps, and each step's marks if they are wanted.

        >>> print(graphot.load("coda-asymmetry").evaluate("patka").summary().splitlines()[0])
        ☞ |patka| → paH.ka → /pa.ka/
        """
        lines = []
        for winner, route in islice(zip(self.winners, self.routes, strict=True), SHOWN):
            rows = [[f"{n} {name}".strip(), source, "→", *rest] for n, name, source, *rest in self._rows(route, marks)]
            lines += [f"☞ {winner}", *(f"  {line}" for line in aligned_rows(rows))]
        if self.ties > SHOWN:
            lines.append(f"… and {self.ties - SHOWN:,} more that tie")
        if self.ranking.maxent and self.to is None:
            bracketed = self._deriver.levels[self._deriver.bottom].bracketed
            lines += [f"{chance:10.4g}  {bracketed(form)}" for form, chance in islice(self.outputs.items(), SHOWN)]
        steps = counted(len(self.branching.branches), "step")
        return "\n".join([*lines, *self.caveats(), f"of {counted(self.candidates, 'candidate')} in {steps}"])

    def tableau(
        self,
        best: int | None = None,
        *,
        named: Sequence[str] = (),
        comparative: bool = False,
        all_constraints: bool = False,
        indices: bool = False,
    ) -> StepTableaus:
        """A tableau of the `best` candidates for each step. A `named` form is shown wherever it is a candidate.

        >>> [tableau.rows[0].forms[-1] for tableau in graphot.load("coda-asymmetry").evaluate("patka").tableau()]
        ['paH.ka', 'pa.ka', 'pa.ka']
        """
        layout = {"comparative": comparative, "all_constraints": all_constraints, "indices": indices}
        steps: dict[State, tuple[int, list[Path]]] = {}
        for route in self.routes[:SHOWN]:
            for number, move in enumerate(route, 1):
                steps.setdefault(move.state, (number, []))[1].append(self._deriver.candidate(move))
        rivals = {form: {state: self._best_to(state, form) for state in steps} for form in named}
        if missing := next((form for form, found in rivals.items() if not any(found.values())), None):
            raise NoPathError(f"'{missing}' is a candidate at no step. To see a derivation of it, make it the target.")
        tableaus = []
        for state, (number, taken) in steps.items():
            evaluation = self._ranker.evaluation(state)
            shown = best or (1 if named else WHOLE_TABLEAU if evaluation.candidates <= WHOLE_TABLEAU else SHOWN)
            rows = [*taken, *filter(None, (found[state] for found in rivals.values()))]
            target = None if self.to is None else taken[0]
            made = evaluation.tableau(shown if best is None else best, named=rows, target=target, **layout)
            tableaus.append(replace(made, caption="S" + step_name(number, state)[1:]))
        return StepTableaus(tableaus, self.winners, self._grid())

    def _best_to(self, state: State, form: str) -> Path | None:
        """Unsyllabified segments have brackets that no transducer writes, so those are compared afterwards."""
        level = self._deriver.levels[self._deriver.goal(state)]
        plain = level.spell([symbol for symbol in level.read(form) if symbol.text not in STRAY_BRACKETS])
        try:
            paths = self._ranker.evaluation(state, plain).best(MOST_WINNERS if level.inventory.strays else 1)
        except NoPathError:
            return None
        return next(
            (
                path
                for path in paths
                if level.given_as(path.forms[-1], [level.canonical(form)]) == level.canonical(form)
            ),
            None,
        )

    def _grid(self) -> Grid:
        rows = [row for route in self.routes[:SHOWN] for row in self._rows(route, False)]
        headings = "step", "stratum", "input", "output", ""
        kept = [at for at in range(len(headings)) if any(row[at] for row in rows)]
        columns = [Column(headings[at], "solid" if at else "none") for at in kept]
        title = "; ".join(map(str, self.winners[:SHOWN]))
        return Grid(title, columns, [[Cell(row[at]) for at in kept] for row in rows], "; ".join(self.caveats()))

    def _repr_html_(self) -> str:
        return self.tableau().html()

    def __repr__(self) -> str:
        return self.summary()
