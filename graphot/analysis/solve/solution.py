"""What `solve` finds: the analyses of a data set, or data that no grammar gets right together."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.search import Hypothesis, Search
from graphot.analysis.solve.space import Space, Witness
from graphot.analysis.solve.spaces import space_of
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.draw.figure import Figure
from graphot.draw.hasse import hasse
from graphot.engine.ranking import Ranking
from graphot.graph.paths import Path
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import LimitError, SettingsError
from graphot.model.levels import Level
from graphot.model.settings import Settings

MOST_ANALYSES = 1_000
CUT_SHORT = "The search was cut short, so fewer of these data may conflict too."

T = TypeVar("T")


class Analysis(ABC):
    """One path for each datum, such that all are optimal together. Paths with the same marks count as one."""

    def __init__(self, space: Space) -> None:
        self._space = space

    @property
    @abstractmethod
    def paths(self) -> list[Path]:
        """The optimal path of each datum."""

    @property
    @abstractmethod
    def ties(self) -> list[int]:
        """For each datum, the number of its paths that have the same marks as the one in `paths`."""

    @property
    @abstractmethod
    def ranking(self) -> Ranking:
        """Values that yield the analysis, for `Grammar.evaluate`."""

    @abstractmethod
    def _witness(self) -> Witness: ...

    @property
    def strata(self) -> list[list[str]]:
        """The constraints from the top down. Under OT, any order within a stratum will do."""
        return self.ranking.tiers()

    @property
    def weights(self) -> dict[str, float] | None:
        """Whole numbers under which every winner is ahead by 1 or more; None under OT."""
        return self._space.named_weights(self.ranking)

    @cached_property
    def necessary(self) -> list[tuple[str, str]]:
        """The pairs (higher, lower) that hold in every ranking or weighting that yields the analysis, without those
        that follow from two others: the edges of its Hasse diagram."""
        above, names = self._space.necessary(self._witness()), self._space.start.names
        return [
            (names[higher], names[lower])
            for higher, lowers in enumerate(above)
            for lower in np.flatnonzero(lowers & ~above[lowers].any(axis=0))
        ]

    def hasse(self) -> Figure:
        """The Hasse diagram of the necessary rankings.

        >>> graphot.load("bon").solve()[0].hasse().save("rankings.dot")
        """
        return hasse({"": self.necessary})

    def __repr__(self) -> str:
        return "\n".join([*path_lines(self.paths, self.ties), ranking_line(self.strata, self.weights)])


class _OfParses(Analysis):
    def __init__(self, search: Search, hypothesis: Hypothesis) -> None:
        super().__init__(search.space)
        self._search, self._hypothesis = search, hypothesis
        self._pairs = np.array([hypothesis.parses[datum].pair for datum in sorted(hypothesis.parses)])

    @cached_property
    def paths(self) -> list[Path]:
        return self._search.evidence.best_parses(self._search.space.ranking(self._hypothesis.values), self._pairs)

    @cached_property
    def ties(self) -> list[int]:
        evidence = self._search.evidence
        evidence.winners.evaluate(self._search.space.ranking(self._hypothesis.values), evidence.parses[self._pairs])
        return [int(ties) for ties in evidence.winners.ties[evidence.parses[self._pairs]]]

    @cached_property
    def ranking(self) -> Ranking:
        search = self._search
        search.resume(self._hypothesis)
        attempts = search.evidence.attempts[self._pairs]
        while True:
            ranking, before = search.space.plainest(self._hypothesis.conditions), self._hypothesis
            for values, constraint in search.space.trials(ranking, before.conditions):
                pairs = self._pairs[np.isin(attempts, search.winners.violating(constraint), kind="table").any(axis=1)]
                self._hypothesis = search.corrected(self._hypothesis, values, pairs) or self._hypothesis
            if self._hypothesis is before:
                return ranking

    def _witness(self) -> Witness:
        search, known = self._search, self._hypothesis

        def witness(satisfy: Callable[[np.ndarray], np.ndarray | None]) -> np.ndarray | None:
            nonlocal known
            known, holds = search.settled(known, satisfy)
            return known.values if holds else None

        search.resume(known)
        return witness


@dataclass(frozen=True, repr=False)
class Solution(Sequence[Analysis]):
    """A sequence of analyses. If it is empty, `conflict` has data that cannot all be right, though any fewer can.

    `variable` are the inputs that have several outputs in the data. `complete` is false if a limit cut the list short.
    """

    analyses: list[Analysis]
    levels: tuple[Level, ...]
    decision: str
    conflict: list[Datum] = field(default_factory=list)
    variable: list[str] = field(default_factory=list)
    complete: bool = True

    def __len__(self) -> int:
        return len(self.analyses)

    def __getitem__(self, index: int) -> Analysis:  # type: ignore[override]
        return self.analyses[index]

    def why_none(self) -> str:
        """The data that conflict, in words.

        >>> graphot.load("devoicing").using([("bid", "bit"), ("bid", "bid")]).solve().why_none().splitlines()[0]
        'No ranking fits the data. These 2 cannot be right together:'
        """
        what = "ranking" if self.decision == "ot" else "weighting"
        if len(self.conflict) == 1:
            lines = [f"No {what} fits the data. Each path of this datum is bounded, or ties with a wrong one:"]
        else:
            lines = [f"No {what} fits the data. These {len(self.conflict)} cannot be right together:"]
        for datum in self.conflict:
            forms = " ".join(self.levels[level].bracketed(form) for level, form in sorted(datum.forms.items()))
            lines.append(f"  {forms}" + (f"  ({datum.place})" if datum.place else ""))
        if self.variable:
            inputs = "1 input has" if len(self.variable) == 1 else f"{len(self.variable):,} inputs have"
            lines.append(
                f"The data vary: {inputs} several outputs, which one {what} gives only where candidates have the same "
                "marks. Keep each input's commonest output with `commonest`, or model the variation with fit or learn."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        more = [f"… and {len(self) - 10:,} more"] if len(self) > 10 else []
        return "\n\n".join([*map(repr, self.analyses[:10]), *more]) if self else self.why_none()


def path_lines(paths: Sequence[Path], ties: Sequence[int]) -> Iterator[str]:
    for path, count in zip(paths, ties, strict=True):
        yield f"{path}" + (f"  (and {count - 1:,} more with the same marks)" if count > 1 else "")


def ranking_line(strata: list[list[str]], weights: dict[str, float] | None) -> str:
    if weights is None:
        return " >> ".join("{" + ", ".join(stratum) + "}" for stratum in strata)
    return ", ".join(f"{name} = {weights[name]:.0f}" for stratum in strata for name in stratum)


def question(datum: Datum, direction: str) -> tuple[str, str]:
    """The form that a datum gives to start from, and the answer that it wants."""
    forms = datum.input or datum.output, datum.output
    return forms[::-1] if direction == "comprehension" else forms


def _answers(data: Sequence[Datum], direction: str) -> list[dict[str, float]]:
    """For each datum, the counts of all the answers that the data give to its question."""
    counts: dict[tuple[int, int, str], dict[str, float]] = {}
    rivals = []
    for datum in data:
        asked, answer = question(datum, direction)
        rivals.append(answers := counts.setdefault((min(datum.forms), max(datum.forms), asked), {}))
        answers[answer] = answers.get(answer, 0) + datum.count
    return rivals


def error_from_variation(data: Sequence[Datum], direction: str) -> tuple[float, float]:
    """The error of a speaker who always gives the commonest answer, and of one who matches the data's frequencies."""
    total, least, matching = sum(datum.count for datum in data), 0.0, 0.0
    for datum, answers in zip(data, _answers(data, direction), strict=True):
        if datum.count:
            tokens = sum(answers.values())
            least += datum.count / total * (1 - max(answers.values()) / tokens)
            matching += datum.count / total * (1 - answers[question(datum, direction)[1]] / tokens)
    return least, matching


def commonest(data: Sequence[Datum], direction: str) -> list[Datum]:
    """The data that have the commonest answer to their question; the first, if several are as common."""
    rivals = _answers(data, direction)
    return [
        d for d, own in zip(data, rivals, strict=True) if question(d, direction)[1] == max(own, key=own.__getitem__)
    ]


def data_to_solve(
    data: Sequence[Datum], settings: Settings, limit: int | None, only_commonest: bool, seconds: float
) -> Sequence[Datum]:
    limits.check_count("limit", limit)
    if not seconds > 0:
        raise SettingsError(f"seconds is above 0, not {seconds}.")
    return commonest(data, settings.direction) if only_commonest else data


def solve(
    speaker: Speaker,
    chosen: Sequence[Datum],
    every: bool,
    limit: int | None,
    only_commonest: bool,
    seconds: float,
) -> Solution:
    """One analysis of some of the grammar's data, or `every` one up to a limit."""
    grammar, settings = speaker.grammar, speaker.settings
    chosen = data_to_solve(chosen, settings, limit, only_commonest, seconds)
    evidence = Evidence(grammar.spec, grammar.compiled_data(settings.direction), settings.direction, chosen)
    space = space_of(starting_ranking(grammar.written, settings, evidence.homes))
    search, data = Search(evidence, space, settings, seconds), range(len(evidence.data))
    groups = [evidence.owners[pairs].tolist() for pairs in evidence.variants.values()]
    groups = [group for group in groups if all(len(evidence.pairs_of(datum)) == 1 for datum in group)]
    variable = [question(evidence.data[group[0]], evidence.direction)[0] for group in groups]
    solution = Solution([], evidence.levels, space.start.decision, variable=variable)
    # Variants nearly always conflict, and those with few parses show it soonest.
    groups.sort(key=lambda group: search.sizes[group].sum())
    if not all(map(search.first, groups)) or not (first := search.first(data)):
        return replace(solution, conflict=[evidence.data[datum] for datum in _narrowed(search)])
    found = up_to(search.every(data), limit) if every or limit else [first]
    analyses: list[Analysis] = [_OfParses(search, hypothesis) for hypothesis in found[:limit]]
    return replace(solution, analyses=analyses, complete=len(analyses) == len(found))


def up_to(analyses: Iterator[T], limit: int | None) -> list[T]:
    """All of them, or one more than the limit."""
    found: list[T] = []
    try:
        found.extend(islice(analyses, (limit or MOST_ANALYSES) + 1))
    except LimitError as error:
        raise LimitError(
            f"{error.message} Or ask for fewer with `limit`: it found {len(found):,}.", error.place
        ) from None
    if not limit and len(found) > MOST_ANALYSES:
        raise LimitError(f"There are over {MOST_ANALYSES:,} analyses. Ask for some with `limit`, which may be higher.")
    return found


def _narrowed(search: Search) -> list[int]:
    """Leave out each of the blamed data in turn, for good if the rest still conflict."""
    conflict = search.blamed
    try:
        for datum in sorted(conflict, key=lambda datum: -search.sizes[datum]):
            if datum in conflict and len(conflict) > 1 and not search.first(sorted(conflict - {datum})):
                conflict = search.blamed
    except LimitError:
        logging.getLogger("graphot").warning(CUT_SHORT)
    return sorted(conflict)
