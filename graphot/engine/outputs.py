"""The probabilities of forms, each summed over all the paths that have it.

The likeliest forms are found by A* search over their beginnings. A beginning holds the probability of having spelled
it on the way to each state, and each state has a bound on what one way of going on from it can gather.
"""

from __future__ import annotations

import heapq
import math
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from graphot.engine.elimination import Workspace
from graphot.engine.jit import kernel
from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.ranking import Ranking
from graphot.engine.sampling import arc_chances

Letters = tuple[int, ...]

SILENT = END = -1
SAME = 1e-9
"""Probabilities that differ by less than this share count as equal."""

MOST_BEGINNINGS = 20_000
MOST_VISITS = 500_000_000


class Likeliest(NamedTuple):
    """Forms with their exact probabilities, from the highest down. Unless `proven`, a likelier one may be missing."""

    forms: list[tuple[Letters, float]]
    proven: bool


class Speller(NamedTuple):
    """An acyclic automaton whose arcs have at most one letter each, and a chance. The last state ends it."""

    first_arcs: np.ndarray
    targets: np.ndarray
    letters: np.ndarray
    chances: np.ndarray


class Outputs:
    """The noiseless distribution over a packed lattice. The pack numbers its constraints as the ranking does."""

    def __init__(self, pack: Pack, lattice: int, ranking: Ranking, work: Workspace | None = None) -> None:
        work = work or Workspace.sized_for(pack)
        alive = arc_chances(pack, lattice, ranking.records(), ranking.rule, work)
        self._pack, self._lattice = pack, lattice
        self._arcs, self._origins = work.alive[:alive].astype(np.int64), work.origin[:alive].astype(np.int64)
        self._chances = work.share[:alive].copy()
        self.log_mass: float = work.log_mass[0]
        """Minus the log of a best path's probability."""

    @cached_property
    def _speller(self) -> tuple[Speller, np.ndarray]:
        """With the letter that each of its numbers stands for. An arc's inner states come just after its origin."""
        (at, end), said = self._pack.extents[self._lattice : self._lattice + 2], letters_in(self._pack, self._lattice)
        lengths, targets = said.sizes()[self._arcs], self._pack.arcs["target"][at["arc"] + self._arcs]
        sizes = np.maximum(lengths, 1)
        inner = offsets(sizes - 1)
        states = np.arange(end["state"] - at["state"])
        states += inner[np.searchsorted(self._origins, states)]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        places = np.arange(len(owners)) - offsets(sizes)[owners]
        reached = self._origins[owners] + inner[owners] + places + 1
        sources = np.where(places == 0, states[self._origins[owners]], reached - 1)
        reached = np.where(places == sizes[owners] - 1, states[targets[owners]], reached)
        alphabet, spoken = np.unique(said.taken(self._arcs).items, return_inverse=True)
        letters = np.full(len(owners), SILENT)
        letters[lengths[owners] > 0] = spoken
        order, chances = np.argsort(sources, kind="stable"), np.where(places == 0, self._chances[owners], 1.0)
        first_arcs = np.searchsorted(sources[order], np.arange(states[-1] + 2))
        return Speller(first_arcs, reached[order], letters[order], chances[order]), alphabet

    def likeliest(self, most: int, least: float = 0.0) -> Likeliest:
        """Up to `most` forms, with a probability above `least`. If too many are about as likely, the search turns
        greedy: it then finishes each beginning that it takes up."""
        speller, alphabet = self._speller
        bounds, scores = np.empty(len(speller.first_arcs) - 1), np.zeros(len(alphabet))
        _bound(speller, bounds, scores)
        budget = min(MOST_BEGINNINGS + 50 * most, MOST_VISITS // len(speller.targets))
        masses, order, found = np.zeros(len(bounds)), count(), list[tuple[Letters, float]]()
        heap = [_Beginning(0.0, 0, 0, (), 1.0, np.zeros(1, np.int64), np.ones(1))]
        while heap and len(found) < most:
            beginning = heapq.heappop(heap)
            while beginning.letters[-1:] != (END,):
                budget -= 1
                _spread(speller, beginning.states, beginning.masses, (SILENT, *beginning.letters)[-1], masses)
                _score(speller, bounds, masses, scores)
                states = np.flatnonzero(masses)
                kept, hopeful = masses[states], np.flatnonzero(scores > least)
                ways = [*zip(hopeful.tolist(), scores[hopeful].tolist(), strict=True), (END, float(masses[-1]))]
                longer = [
                    _Beginning(
                        -round(math.log(score), 10),
                        beginning.shortness - 1,
                        next(order),
                        (*beginning.letters, letter),
                        score,
                        states,
                        kept,
                    )
                    for letter, score in ways
                    if score > least
                ]
                chosen = min(longer) if budget < 0 and longer else None
                for other in longer:
                    if other is not chosen:
                        heapq.heappush(heap, other)
                if chosen is None:
                    break
                beginning = chosen
            else:
                found.append((tuple(alphabet[list(beginning.letters[:-1])].tolist()), min(beginning.score, 1.0)))
        found.sort(key=lambda form: -round(math.log(form[1]), 10))
        return Likeliest(found, budget >= 0 or not heap or heap[0].score <= found[0][1] * (1 + SAME))


class _Beginning(NamedTuple):
    """`states` have these `masses` before the last letter. Of two that are as promising, the longer goes first."""

    priority: float
    shortness: int
    number: int
    letters: Letters
    score: float
    states: np.ndarray
    masses: np.ndarray


def letters_in(pack: Pack, lattice: int) -> Ragged:
    """The letters of each of a lattice's arcs."""
    at, end = pack.extents[lattice : lattice + 2]
    starts = np.append(0, pack.letter_ends[at["arc"] : end["arc"]]).astype(np.int64)
    return Ragged(starts, pack.letters[at["letter"] : end["letter"]])


def spelling(lattice: Lattice, said: Ragged, letters: Letters) -> Lattice | None:
    """The paths of a lattice that spell these letters, if there are any. `said` has those of its arcs."""
    strays = offsets(~np.isin(said.items, letters))[said.starts]
    arcs = np.flatnonzero(strays[1:] == strays[:-1])
    rows = zip(
        arcs.tolist(),
        lattice.sources[arcs].tolist(),
        lattice.targets[arcs].tolist(),
        said.taken(arcs).rows(),
        strict=True,
    )
    reached: dict[int, set[int]] = {0: {0}}
    steps = []
    for arc, source, target, own in rows:
        for at in reached.get(source, ()):
            if letters[at : at + len(own)] == own:
                reached.setdefault(target, set()).add(at + len(own))
                steps.append((arc, (source, at), (target, at + len(own))))
    states, kept = {(lattice.final, len(letters)): 0}, []
    for arc, start, end in reversed(steps):
        if end in states:
            kept.append((arc, states.setdefault(start, len(states)), states[end]))
    if not kept:
        return None
    arcs, sources, targets = np.array(kept[::-1]).T
    return Lattice.spliced(sources, targets, lattice.tags.taken(arcs), lattice.legend, states[0, 0])


@kernel
def _bound(speller: Speller, bounds: np.ndarray, scores: np.ndarray) -> None:
    """No form can gather more from a state than its silent arcs and those of one letter can. `scores` starts at 0."""
    bounds[len(bounds) - 1] = 1.0
    for state in range(len(bounds) - 2, -1, -1):
        silent = best = 0.0
        for arc in range(speller.first_arcs[state], speller.first_arcs[state + 1]):
            gain, letter = speller.chances[arc] * bounds[speller.targets[arc]], speller.letters[arc]
            if letter == SILENT:
                silent += gain
            else:
                scores[letter] += gain
                best = max(best, scores[letter])
        for arc in range(speller.first_arcs[state], speller.first_arcs[state + 1]):
            if speller.letters[arc] != SILENT:
                scores[speller.letters[arc]] = 0.0
        bounds[state] = silent + best


@kernel
def _spread(speller: Speller, states: np.ndarray, before: np.ndarray, letter: int, masses: np.ndarray) -> None:
    """The mass of each state after one more letter, or for SILENT after none."""
    for state in range(len(masses)):
        masses[state] = 0.0
    for index in range(len(states)):
        if letter == SILENT:
            masses[states[index]] = before[index]
            continue
        for arc in range(speller.first_arcs[states[index]], speller.first_arcs[states[index] + 1]):
            if speller.letters[arc] == letter:
                masses[speller.targets[arc]] += before[index] * speller.chances[arc]


@kernel
def _score(speller: Speller, bounds: np.ndarray, masses: np.ndarray, scores: np.ndarray) -> None:
    """Let the masses flow along silent arcs, and bound the probability of any form that goes on with each letter."""
    for letter in range(len(scores)):
        scores[letter] = 0.0
    for state in range(len(masses)):
        for arc in range(speller.first_arcs[state], speller.first_arcs[state + 1] if masses[state] else 0):
            flow, target = masses[state] * speller.chances[arc], speller.targets[arc]
            if speller.letters[arc] == SILENT:
                masses[target] += flow
            else:
                scores[speller.letters[arc]] += flow * bounds[target]
