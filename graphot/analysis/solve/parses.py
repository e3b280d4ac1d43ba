"""`solve` for a grammar that evaluates all its levels at once."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from graphot.analysis.solve.analysis import Analysis
from graphot.analysis.solve.arguments import Witnesses
from graphot.analysis.solve.conditions import conditions_in
from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.profiles import TooManyError, contending, path_with
from graphot.analysis.solve.search import Hypothesis, Search
from graphot.analysis.solve.solution import CUT_SHORT, Solution, SolveOptions, data_to_solve, question, with_analyses
from graphot.analysis.solve.space import Witness
from graphot.analysis.solve.spaces import space_of
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.engine.deferred import STORED
from graphot.engine.elimination import IGNORED
from graphot.engine.ranking import Ranking
from graphot.graph.evaluation import Evaluation
from graphot.graph.paths import Path
from graphot.model import limits
from graphot.model.data import Datum, Request
from graphot.model.errors import LimitError

MOST_LISTED, MOST_LISTED_STATES = 2_000, 5_000


class _OfParses(Analysis):
    def __init__(self, speaker: Speaker, search: Search, hypothesis: Hypothesis, bias: str | None) -> None:
        super().__init__(search.space, bias, search.evidence.homes)
        self._grammar, self._search, self._hypothesis = speaker.grammar, search, hypothesis
        self._pairs = np.array([hypothesis.parses[datum].pair for datum in sorted(hypothesis.parses)])

    @cached_property
    def paths(self) -> list[Path]:
        return self._search.evidence.best_parses(self._search.space.ranking(self._hypothesis.values), self._pairs)

    @cached_property
    def ties(self) -> list[int]:
        evidence = self._search.evidence
        evidence.winners.evaluate(self._search.space.ranking(self._hypothesis.values), evidence.parses[self._pairs])
        return [int(ties) for ties in evidence.winners.ties[evidence.parses[self._pairs]]]

    def _wanted(self, datum: int) -> np.ndarray:
        pair, marks = self._hypothesis.parses[datum]
        return self._search.winners.profile(self._search.evidence.parses[pair], marks)

    def _against(self, datum: int, way: int, rivals: np.ndarray, values: np.ndarray | None = None) -> Witnesses:
        wanted = self._wanted(datum)
        rivals = rivals[(rivals != wanted).any(axis=1)]
        conditions = conditions_in(self._space.beats(wanted, rivals))
        return {
            own: partial(self._compared, datum, way, rival, values)
            for own, rival in zip(conditions, rivals, strict=True)
        }

    def _compared(self, datum: int, way: int, rival: np.ndarray, values: np.ndarray | None) -> tuple[Path, Path]:
        """The rival is found again: as the winner under these values, or else by its marks."""
        winner, space, grammar = self.paths[datum], self._space, self._grammar
        is_heard = self._search.evidence.direction == "comprehension" or way
        top, bottom = (grammar.levels.index(winner.levels[at]) for at in (0, -1))
        candidates = grammar.candidates(
            Request.of(top, bottom, {bottom: winner.forms[-1]} if is_heard else {top: winner.forms[0]})
        )
        if values is not None:
            return winner, Evaluation(candidates, space.ranking(values), grammar.levels).best(1)[0]
        return winner, path_with(
            dict(zip(space.start.names, rival.tolist(), strict=True)), candidates.whole(), grammar.levels
        )

    def _listed(self) -> tuple[Witnesses, np.ndarray]:
        evidence, winners, known = self._search.evidence, self._search.winners, Witnesses()
        profiles = [self._wanted(datum)[None] for datum in range(len(self._pairs))]
        sizes, deferred = np.diff(winners.pack.extents["state"]), evidence.compiled.deferred
        room = MOST_LISTED_STATES
        for (datum, way), lattice in np.ndenumerate(evidence.attempts[self._pairs]):
            is_flat = sizes[lattice] == 2
            if (is_flat or room > 0) and not (deferred and deferred.rows[lattice] != STORED):
                room -= int(sizes[lattice])
                with suppress(TooManyError):
                    marks = contending(winners.pack, lattice, self._space, limits.COUNT if is_flat else MOST_LISTED, 0)
                    profiles.append(np.array([winners.profile(lattice, row) for row in marks]))
                    known = self._against(datum, way, profiles[-1]) | known
        return known, np.concatenate(profiles)

    def _losses(self, values: np.ndarray, constraint: int) -> Witnesses:
        evidence, winners, found = self._search.evidence, self._search.winners, Witnesses()
        data = np.flatnonzero(self._marked[:, constraint])
        attempts = evidence.attempts[self._pairs[data]]
        winners.evaluate(self._space.ranking(values), np.unique(attempts))
        self._search.resume(self._hypothesis)
        for at, way in self._search.losing(self._pairs[data]):
            found = self._against(int(data[at]), way, winners.profile(attempts[at, way])[None], values) | found
        return found

    @cached_property
    def _marked(self) -> np.ndarray:
        """Whether each datum's winner could lose on each constraint."""
        compiled = self._search.evidence.compiled
        bundles = compiled.pack.bundles, *([compiled.deferred.product.bundles] if compiled.deferred else [])
        rewards = any(own["times"].min(initial=0) < 0 for own in bundles)
        return np.array([self._wanted(datum) != 0 for datum in range(len(self._pairs))]) | rewards

    def _holds_without(self, values: np.ndarray, constraint: int) -> bool:
        ranking = self._space.ranking(values)
        strata = np.where(np.arange(len(values)) == constraint, IGNORED, ranking.strata)
        return bool(self._search.evidence.right(replace(ranking, strata=strata), self._pairs).all())

    def _plainest(self) -> Ranking:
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


def solve_parses(speaker: Speaker, chosen: Sequence[Datum], options: SolveOptions) -> Solution:
    """For some of the grammar's data."""
    grammar, settings = speaker.grammar, speaker.settings
    chosen = data_to_solve(chosen, settings, options)
    evidence = Evidence(grammar.spec, grammar.compiled_data(settings.direction), settings.direction, chosen)
    space = space_of(starting_ranking(grammar.written, settings, evidence.homes))
    search, data = Search(evidence, space, settings, options.seconds), range(len(evidence.data))
    groups = [evidence.owners[pairs].tolist() for pairs in evidence.variants.values()]
    groups = [group for group in groups if all(len(evidence.pairs_of(datum)) == 1 for datum in group)]
    variable = [question(evidence.data[group[0]], evidence.direction)[0] for group in groups]
    solution = Solution([], evidence.levels, space.start.decision, variable=variable)
    # Variants nearly always conflict, and those with few parses show it soonest.
    groups.sort(key=lambda group: search.sizes[group].sum())
    if not all(map(search.first, groups)) or not (first := search.first(data)):
        return replace(solution, conflict=[evidence.data[datum] for datum in _narrowed(search)])
    return with_analyses(
        solution, first, search.every(data), lambda own: _OfParses(speaker, search, own, options.bias), options
    )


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
