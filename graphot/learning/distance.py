"""How far a speaker's outputs are from the data's, where an input has several.

The distance is the share of her answers that would have to change for them to be distributed as the data's are (total
variation). Where the data do not vary, that is her error.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np

from graphot.compiled.data import Agenda
from graphot.engine.deferred import Lattices, lattice_for
from graphot.engine.elimination import Workspace
from graphot.engine.outputs import SAME, Letters, Outputs
from graphot.engine.packing import Pack
from graphot.engine.ragged import offsets
from graphot.engine.ranking import Ranking
from graphot.engine.routes import Routes

MOST_QUESTIONS = 40


class Questions(NamedTuple):
    """What the data ask. Question i has the answers from `starts[i]` to `starts[i + 1]`, each with a task and its
    share of all tokens. For each datum and direction, `answers` has its answer, or -1 if it has no count."""

    tasks: np.ndarray
    starts: np.ndarray
    shares: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, agenda: Agenda, counts: np.ndarray) -> Questions:
        asked: dict[object, dict[bytes, list[tuple[int, int]]]] = {}
        for row, tasks in enumerate(agenda.table.tolist()):
            for way, (_, first, end, answer, _) in enumerate(tasks if counts[row] else ()):
                question = int(agenda.readings["lattice"][first]) if end - first == 1 else ("datum", row)
                asked.setdefault((way, question), {}).setdefault(agenda.form(answer).tobytes(), []).append((row, way))
        cells = [own for question in asked.values() for own in question.values()]
        answers = np.full(agenda.table.shape, -1)
        for number, own in enumerate(cells):
            answers[tuple(zip(*own, strict=True))] = number
        tokens = np.array([sum(counts[row] for row, _ in own) for own in cells])
        tasks = np.array([agenda.table[own[0]] for own in cells], agenda.table.dtype)
        return cls(tasks, offsets(list(map(len, asked.values()))), tokens / tokens.sum(), answers)

    @property
    def vary(self) -> bool:
        return len(self.tasks) >= len(self.starts)

    def _distances(self, probabilities: np.ndarray) -> np.ndarray:
        """Of each question, for a speaker who gives its answers with these probabilities."""
        totals = np.add.reduceat(self.shares, self.starts[:-1]).repeat(np.diff(self.starts))
        return (1 - np.add.reduceat(np.minimum(self.shares / totals, probabilities), self.starts[:-1])).clip(0)

    def exact_distance(self, probabilities: np.ndarray) -> float:
        """From the probability of each datum in each direction."""
        counted = self.answers >= 0
        summed = np.bincount(self.answers[counted], probabilities[counted], len(self.tasks))
        return float(np.add.reduceat(self.shares, self.starts[:-1]) @ self._distances(summed))

    def sampled_distance(self, ask: Callable[[np.ndarray], np.ndarray], tests: int, rng: np.random.Generator) -> float:
        """`ask` puts each question so many times, and counts the answers.

        One draw tells nothing of a distribution, so a question that varies gets `tests` draws; of many, a sample does.
        Those with one answer share that number of draws.
        """
        sizes, weights = np.diff(self.starts), np.add.reduceat(self.shares, self.starts[:-1])
        draws = np.zeros(len(sizes), np.int64)

        def sample(kind: np.ndarray, picks: int) -> None:
            draws[kind] = rng.multinomial(picks, weights[kind] / weights[kind].sum())
            weights[kind] = draws[kind] * weights[kind].sum() / picks

        if (sizes == 1).any():
            sample(sizes == 1, tests)
        if (sizes > 1).sum() > MOST_QUESTIONS:
            sample(sizes > 1, MOST_QUESTIONS)
        draws[sizes > 1] = np.where(weights[sizes > 1] > 0, tests, 0)
        return float(weights @ self._distances(ask(draws) / np.maximum(draws, 1).repeat(sizes)))


def likeliest_answers(
    source: Lattices,
    work: Workspace,
    agenda: Agenda,
    ranking: Ranking,
    by_best_path: np.ndarray,
    sure: Container[int] = (),
) -> np.ndarray:
    """Under MaxEnt, whether each datum has the likeliest output, given whether it has that of the best path.

    For some data the caller may be `sure` that those are the same.
    """
    right, records, winners = by_best_path.copy(), ranking.records(), dict[int, list[Letters] | None]()
    for row, (_, first, end, answer, informed) in enumerate(agenda.table[: len(right), 0].tolist()):
        if end - first != 1 or informed or row in sure:
            continue
        if (lattice := int(agenda.readings["lattice"][first])) not in winners:
            winners[lattice] = _winners(
                Outputs(*lattice_for(source, lattice, records, ranking.rule, work), ranking, work)
            )
        if (forms := winners[lattice]) is not None:
            right[row] = bool(forms) and all(agenda.matches(answer, form) for form in forms)
    return right


def _winners(outputs: Outputs) -> list[Letters] | None:
    """The likeliest form, or two that tie. None if the best path is likelier than all others together."""
    if outputs.log_mass < np.log(2) - SAME:
        return None
    forms = outputs.likeliest(2).forms
    return [form for form, chance in forms if chance >= forms[0][1] * (1 - SAME)]


def likeliest_derived(pack: Pack, routes: Routes, agenda: Agenda, ranking: Ranking) -> np.ndarray:
    """The same for derivations. An output must be likelier than each other datum's, and than all the rest together."""
    tasks, inputs = agenda.table[:, 0].copy(), agenda.table["first"][:, 0]
    chances = np.exp(routes.likelihood(pack, tasks, ranking, np.zeros(len(tasks)))[0])
    answers = np.unique(tasks["answer"], return_index=True)[1]
    rivals, best = 1 - np.bincount(inputs[answers], chances[answers]), np.zeros(inputs.max() + 1)
    np.maximum.at(best, inputs, chances)
    level = np.bincount(inputs[answers], (chances >= best[inputs] * (1 - SAME))[answers])
    return (chances == best[inputs]) & (level[inputs] == 1) & (chances > rivals[inputs])
