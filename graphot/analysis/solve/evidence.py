"""A grammar's data as exact methods need them: pairs of lattices, and the winners in each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, count

import numpy as np

from graphot.compiled.cache import cached_data
from graphot.compiled.data import MOST_READINGS, CompiledData
from graphot.engine.costs import verdict
from graphot.engine.ranking import Ranking
from graphot.engine.winners import Winners
from graphot.graph.paths import Path, distinct_forms
from graphot.learning.learner import Trainer
from graphot.learning.population import ParseReader
from graphot.model.constraints import Home
from graphot.model.data import Datum
from graphot.model.errors import SettingsError
from graphot.model.settings import Settings
from graphot.model.spec import Spec

MOST_STEPS = 50_000


class Evidence:
    """A datum is one pair, or one for each input that an overt form could have.

    For each pair, `owners` has its datum, `rows` its task and `parses` the lattice of the paths that fit it. For each
    pair and direction, `attempts` has the lattice of all their rivals.
    """

    def __init__(self, spec: Spec, compiled: CompiledData, direction: str, data: Sequence[Datum]) -> None:
        """`data` are some or all of the grammar's, which were `compiled`."""
        self.data, self.levels, self.direction = data, spec.levels, direction
        places = {tuple(datum.forms.items()): row for row, datum in enumerate(spec.data)}
        tasks, rows, added = compiled.agenda.table[:, 0], [], list[Datum]()
        for number, datum in enumerate(data):
            row = places[tuple(datum.forms.items())]
            if tasks["end"][row] - tasks["first"][row] == 1:
                rows.append((number, row))
                continue
            for form in distinct_forms(compiled.parse(row), 0, MOST_READINGS):
                rows.append((number, len(spec.data) + len(added)))
                added.append(Datum({0: spec.levels[0].spell(form)} | datum.forms))
        if added:
            compiled = cached_data(spec, added, "production" if direction == "production" else "both")
        self.compiled, (self.owners, self.rows) = compiled, np.array(rows).T.copy()
        # An overt form is always a matter of production.
        ways = np.tile({"production": [0], "comprehension": [-1], "both": [0, 1]}[direction], (len(rows), 1))
        ways[self.rows >= len(spec.data)] = 0
        tasks = compiled.agenda.table[self.rows[:, None], ways]
        self.parses, self.attempts = tasks["parse"][:, 0].copy(), compiled.agenda.readings["lattice"][tasks["first"]]
        self.firsts = np.searchsorted(self.owners, np.arange(len(data) + 1))
        self._answers, self._reader = tasks["answer"], ParseReader(compiled, spec.levels)
        self.winners = Winners(compiled.pack, len(compiled.homes), compiled.deferred)

    @property
    def homes(self) -> Mapping[str, Home]:
        return self.compiled.homes

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of parses of each datum. With every constraint switched off, they all tie."""
        self.winners.evaluate(Ranking.of(dict.fromkeys(self.homes, 0.0)).only(()), self.parses)
        return np.bincount(self.owners, self.winners.ties[self.parses])

    def pairs_of(self, datum: int) -> range:
        return range(self.firsts[datum], self.firsts[datum + 1])

    def lattices(self, pairs: np.ndarray) -> np.ndarray:
        return np.union1d(self.parses[pairs], self.attempts[pairs])

    @cached_property
    def variants(self) -> dict[int, list[int]]:
        """For each lattice of rivals that the data give several answers for, a pair with each answer."""
        agenda, found = self.compiled.agenda, dict[int, dict[bytes, int]]()
        for (pair, way), answer in np.ndenumerate(self._answers):
            found.setdefault(int(self.attempts[pair, way]), {}).setdefault(agenda.form(answer).tobytes(), pair)
        return {attempt: list(pairs.values()) for attempt, pairs in found.items() if len(pairs) > 1}

    def right(self, ranking: Ranking, pairs: np.ndarray) -> np.ndarray:
        """Whether each pair has an optimal path, and no path ties with it that the data do not have."""
        winners, parses = self.winners, self.parses[pairs]
        winners.evaluate(ranking, self.lattices(pairs))
        right = np.ones(len(pairs), bool)
        for attempts in self.attempts[pairs].T.copy():
            right &= winners.match(attempts, parses)
            for index in np.flatnonzero(right & (winners.ties[parses] < winners.ties[attempts] * (1 - 1e-12))):
                right[index] = self._ties_are_attested(ranking, int(attempts[index]))
        return right

    def shares(self, ranking: Ranking) -> np.ndarray:
        """Each pair's share of the optimal paths, in the first direction."""
        winners, attempts = self.winners, self.attempts[:, 0].copy()
        winners.evaluate(ranking, np.union1d(self.parses, attempts))
        ties = winners.match(attempts, self.parses)
        # Where constraints share a rank, or under weights, paths with different marks can tie too.
        for pair in np.flatnonzero(~ties & (winners.ties[attempts] > 1)).tolist():
            own, best = (
                dict(compress(zip(ranking.names, row.tolist(), strict=True), row))
                for row in map(winners.profile, (self.parses[pair], attempts[pair]))
            )
            ties[pair] = verdict(own, best, ranking) is None
        return ties * winners.ties[self.parses] / winners.ties[attempts]

    def means(self, numbers: np.ndarray) -> np.ndarray:
        """For each datum, over its pairs."""
        return np.bincount(self.owners, numbers) / np.diff(self.firsts)

    def _ties_are_attested(self, ranking: Ranking, attempt: int) -> bool:
        winners, parses = self.winners, self.parses[self.variants.get(attempt, [])]
        winners.evaluate(ranking, parses)
        attested = winners.ties[parses][winners.match(np.full(len(parses), attempt), parses)].sum()
        return bool(attested >= winners.ties[attempt] * (1 - 1e-12))

    def learned(self, pairs: np.ndarray, start: Ranking, settings: Settings) -> Iterator[Ranking]:
        """The rankings of one learner after another, who each see these pairs equally often."""
        try:
            settings.check_for_learning()
        except SettingsError:
            settings = Settings(decision=settings.decision)
        settings = settings.changed(steps=min(settings.steps, MOST_STEPS), check=0, tests=1, criterion="error")
        counts = np.bincount(self.rows[pairs], minlength=len(self.compiled.agenda.table)).astype(float)
        trainer = Trainer(
            self.compiled.pack, self.compiled.agenda, counts, 0, start, settings, deferred=self.compiled.deferred
        )
        for number in count(1):
            yield replace(start, values=trainer.teach([number])[0][0].values)

    def best_parses(self, ranking: Ranking, pairs: np.ndarray) -> list[Path]:
        self.winners.evaluate(ranking, self.parses[pairs])
        arcs = self.winners.paths[self.compiled.agenda.table["parse"][:, 0]]
        unused = np.ones(len(arcs), bool)
        unused[self.rows[pairs]] = False
        arcs[unused] = -1
        paths = self._reader.paths(arcs)
        return [paths[row] for row in self.rows[pairs]]
