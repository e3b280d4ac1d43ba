"""Tableaus: a few candidates of an evaluation, against the constraints that matter to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from graphot.engine.costs import cost_of, verdict
from graphot.engine.ranking import Ranking
from graphot.graph.grid import Cell, Column, Grid
from graphot.graph.indices import indexed_forms
from graphot.graph.paths import Path
from graphot.graph.printing import Printable
from graphot.model.text import counted

MOST_STARS = 5


class Chances(NamedTuple):
    """What MaxEnt says of the rows: columns of `figures`, and where paths add up, which rows are `likeliest`."""

    figures: dict[str, list[float]]
    likeliest: list[bool] | None = None
    caveats: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class Tableau(Printable):
    """`rows` begin with a winner. `target` is the row that should have won, towards which a learner would move.

    A `comparative` tableau sets the target, or else the winner, against each other row (Prince 2002).
    One with `indices` shows which segments correspond, and the links of each autosegment. A
    `caption` goes before its title.
    """

    rows: list[Path]
    ranking: Ranking
    candidates: int
    ties: int
    chances: Chances
    target: Path | None = None
    comparative: bool = False
    all_constraints: bool = False
    indices: bool = False
    caption: str = ""

    @cached_property
    def tiers(self) -> list[list[str]]:
        """The columns. Once candidates are left out, so are the constraints that treat those shown alike."""
        ranking, names = self.ranking, {name for row in self.rows for name in row.violations}
        if self.all_constraints:
            names = set(ranking.names)
        elif 1 < len(self.rows) < self.candidates:
            names = {name for name in names if any(row.excess(self.rows[0], name) for row in self.rows)}
        return ranking.pools(names)

    @property
    def constraints(self) -> list[str]:
        """The headings of its columns of marks."""
        return [name for tier in self.tiers for name in tier]

    @property
    def _weighted(self) -> bool:
        return self.ranking.decision != "ot"

    @cached_property
    def verdicts(self) -> list[int | None]:
        """For each row, the number of the tier at which it loses; None for a winner."""
        if self.chances.likeliest is not None:
            return [None if wins else 0 for wins in self.chances.likeliest]
        places = {name: place for place, tier in enumerate(self.tiers) for name in tier}
        found = (verdict(row.violations, self.rows[0].violations, self.ranking) for row in self.rows)
        return [lost and next(places[name] for name in lost.tier if name in places) for lost in found]

    @cached_property
    def arrows(self) -> dict[str, int]:
        """1 for a constraint that prefers the target to the winner, and so would rise; -1 for one that would fall."""
        if self.target is None or self.verdicts[self.rows.index(self.target)] is None:
            return {}
        differences = {name: self.rows[0].excess(self.target, name) for name in self.constraints}
        return {name: 1 if marks > 0 else -1 for name, marks in differences.items() if marks}

    @cached_property
    def figures(self) -> dict[str, list[float]]:
        """Under weights, each row's cost in each stratum, hidden columns included; under MaxEnt, its probability.

        Where paths add up, `p` is that of the row's output. If that has several `paths`, `own p` is the row's part.
        """
        ranking = self.ranking
        strata = ranking.pools(ranking.names) or [[]] if self._weighted else []
        figures = {
            f"cost {number}" if strata[1:] else "cost": [
                cost_of({name: row.violations.get(name, 0) for name in stratum}, ranking) for row in self.rows
            ]
            for number, stratum in enumerate(strata, 1)
        }
        return figures | self.chances.figures

    def _marks(self, number: int) -> list[Cell]:
        """The mark that puts a row behind the winner is fatal, and whatever can no longer matter is shaded."""
        row, winner, found, cells = self.rows[number], self.rows[0], self.verdicts[number], []
        losses = [other for other in self.verdicts if other is not None]
        decided = found if found is not None else max(losses) if losses and self.ties == 1 else len(self.tiers)
        for place, tier in enumerate(self.tiers):
            fatal = None
            if place == found and not self._weighted:
                fatal = _fatal_mark(row, winner, tier)
            for name in tier:
                marks = row.violations.get(name, 0)
                text = _stars(marks, fatal[1] if fatal and fatal[0] == name else None, self._weighted)
                if self.arrows.get(name) == 1 and number == 0:
                    text = f"←{text}"
                elif self.arrows.get(name) == -1 and row == self.target:
                    text = f"{text}→"
                cells.append(Cell(text, place > decided))
        return cells

    def _preferences(self, row: Path, desired: Path) -> list[Cell]:
        differences = (row.excess(desired, name) for name in self.constraints)
        return [
            Cell("LW"[marks > 0] + (str(abs(marks)) if self._weighted and abs(marks) != 1 else "") if marks else "")
            for marks in differences
        ]

    def forms_of(self, row: Path) -> list[str]:
        """A row's forms as it shows them.

        >>> tableau = graphot.load("indonesian").tableau("məN+pilih", best=1, indices=True)
        >>> tableau.forms_of(tableau.rows[0])
        ['|m₁ə₂N₃+p₄i₅l₆i₇h₈|', '/m₁ə₂+m₃,₄i₅l₆i₇h₈/']
        """
        if self.indices:
            return indexed_forms(row)
        return [level.bracketed(form) for level, form in zip(row.levels, row.forms, strict=True)]

    def _forms(self) -> tuple[str, list[str], list[list[str]]]:
        """The forms that all rows share, which make the title; and the headings and cells of the others."""
        first, forms = self.rows[0], list(map(self.forms_of, self.rows))
        varied = [i for i in range(len(first.forms)) if any(own[i] != forms[0][i] for own in forms)]
        varied = varied or [len(first.forms) - 1]
        title = " ".join(form for i, form in enumerate(forms[0]) if i not in varied)
        headings, cells = [first.levels[i].name for i in varied], [[own[i] for i in varied] for own in forms]
        if any(routes := _routes(self.rows, [(*own,) for own in forms])):
            return title, [*headings, "by"], [[*own, route] for own, route in zip(cells, routes, strict=True)]
        return title, headings, cells

    @cached_property
    def grid(self) -> Grid:
        """Its cells, which all formats share."""
        title, headings, forms = self._forms()
        columns = [Column("", "none"), *(Column(heading, "none") for heading in headings)]
        for tier in self.tiers:
            tied = not self._weighted or bool(self.tiers[1:])
            columns += [Column(name, "tied" if index and tied else "solid", True) for index, name in enumerate(tier)]
        columns += map(Column, self.figures)
        rows = []
        if self._weighted:
            weights = (Cell(f"{self.ranking.weights[name]:.4g}") for name in self.constraints)
            rows.append([*[Cell()] * len(headings), Cell("weight"), *weights, *[Cell()] * len(self.figures)])
        desired = self.rows.index(self.target) if self.target and self.comparative else 0
        for number in sorted(range(len(self.rows)), key=lambda number: number != desired):
            row = self.rows[number]
            signs = {
                "~": self.comparative and number != desired,
                "✓": row == self.target,
                "☞": self.verdicts[number] is None,
            }
            sign = "".join(sign for sign, applies in signs.items() if applies)
            marks = self._preferences(row, self.rows[desired]) if self.comparative else self._marks(number)
            figures = (
                Cell(f"{values[number]:.{3 if name in ('p', 'own p') else 6}g}")
                for name, values in self.figures.items()
            )
            rows.append([Cell(sign), *map(Cell, forms[number]), *marks, *figures])
        return Grid(": ".join(filter(None, (self.caption, title))), columns, rows, self._note())

    @property
    def grids(self) -> list[Grid]:
        """Its one `grid`."""
        return [self.grid]

    def _note(self) -> str:
        notes = []
        if len(self.rows) < self.candidates:
            each = ", the best of each output" if "paths" in self.figures else ""
            notes.append(f"{len(self.rows):,} of {self.candidates:,} candidates{each}")
        if self.ties > self.verdicts.count(None):
            notes.append(f"{self.ties:,} are optimal")
        if hidden := len(self.ranking.names) - len(self.constraints):
            notes.append(f"left out: {counted(hidden, 'constraint')} that cannot tell these apart")
        return "; ".join([*notes, *self.chances.caveats])


def _fatal_mark(row: Path, winner: Path, tier: Sequence[str]) -> tuple[str, float]:
    """The constraint that has it, and how many of its marks go before. Tied constraints pool their marks: those that
    the winner shares cancel first, and then its others cancel from the left."""
    differences = {name: row.excess(winner, name) for name in tier}
    spare = -sum(marks for marks in differences.values() if marks < 0)
    for name in tier:
        if differences[name] > spare:
            break
        spare -= max(differences[name], 0)
    return name, winner.violations.get(name, 0) + spare


def _stars(marks: float, before_fatal: float | None, as_number: bool) -> str:
    if marks % 1 or (before_fatal or 0) % 1:
        return str(marks) + "!" * (before_fatal is not None)
    if before_fatal is None:
        return "" if not marks else str(marks) if as_number or not 0 < marks <= MOST_STARS else "*" * int(marks)
    if not 0 <= before_fatal < marks <= MOST_STARS:
        return f"{marks}!"
    return "*" * int(before_fatal + 1) + "!" + "*" * int(marks - before_fatal - 1)


def _routes(rows: Sequence[Path], forms: Sequence[tuple[str, ...]]) -> list[str]:
    """For rows that show the same forms, the steps that set each apart."""
    common: dict[tuple[str, ...], Counter[str]] = {}
    steps = [Counter(step.text for step in row.steps) for row in rows]
    for shown, own in zip(forms, steps, strict=True):
        common[shown] = common.get(shown, own) & own
    return [", ".join((own - common[shown]).elements()) for shown, own in zip(forms, steps, strict=True)]
