"""A run: what is kept of it, and how its learners are trained."""

from __future__ import annotations

import logging
from bisect import bisect_left
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any
from uuid import uuid4

import numpy as np

from graphot.compiled.data import CompiledData, tidied
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.planning import need_of
from graphot.compiled.trained import earlier_place
from graphot.engine.ranking import Ranking
from graphot.learning.learner import Trainer
from graphot.learning.population import Progress, population
from graphot.learning.results import Learner, Result
from graphot.learning.summary import Pair, pairs_of
from graphot.model.constraints import Home
from graphot.model.data import Datum
from graphot.model.errors import DataError, GraphotError, SettingsError, suggestion
from graphot.model.scales import Scale
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Training


@dataclass(repr=False, eq=False)
class RunRecord:
    """`grammar` has the data that the learners saw. `parent` is the run whose learners these went on from.

    Once it is stored it has a `number`, and may have a `name` and an `experiment`. A database knows it by `uuid`.
    """

    grammar: CompiledGrammar
    result: Result
    parent: RunRecord | None = None
    number: int | None = None
    name: str | None = None
    experiment: str | None = None
    version: str | None = None
    uuid: str = field(default_factory=lambda: uuid4().hex)

    @property
    def settings(self) -> Settings:
        return self.result.settings

    @property
    def learners(self) -> list[Learner]:
        return self.result.learners

    def learner(self, number: int) -> Learner:
        at = bisect_left(self.learners, number, key=lambda learner: learner.number)
        if at < len(self.learners) and self.learners[at].number == number:
            return self.learners[at]
        raise SettingsError(f"The run has no learner {number}; it has {self.settings.learners}, numbered from 1.")

    def ranking(self, learner: int = 1) -> Ranking:
        return self.trained(self.learner(learner).values)

    def trained(self, values: np.ndarray) -> Ranking:
        """The run's constraints with these values, and with all else that belongs to its grammar."""
        scales = tuple(Scale(*own) for own in self.result.details.get("scales", ()))
        return replace(self.result.start, values=values, training=self._training, unmet=self.unmet, scales=scales)

    @cached_property
    def _training(self) -> Training:
        spec = self.grammar.spec
        spec = replace(spec, data=tidied(spec, self.fitted_rows())) if "rows" in self.result.details else spec
        return Training(spec, self.settings, self.grammar.files.reading, self.grammar.given)

    @cached_property
    def unmet(self) -> tuple[Assignment, ...]:
        """A weight that a fit never met has its prior's mean; in a later phase too, unless that starts anew."""
        if self.result.kind == "fit":
            options = self.result.details["options"]
            means = [("all", options["mean"]), *((target, mean) for target, (mean, _) in options["priors"].items())]
            return tuple(Assignment(target, mean if options["negative"] else max(mean, 0)) for target, mean in means)
        earlier, own = self.parent, self.settings
        if earlier and (own.start, own.rank) == (earlier.settings.start, earlier.settings.rank):
            return earlier.unmet
        return ()

    def fitted_rows(self) -> list[Datum]:
        """Its data or, for a fit with scales, their rows."""
        data, rows = self.result.data, self.result.details.get("rows")
        return [Datum(data[at].forms, count, extra) for at, count, extra in rows] if rows else list(data)

    def compiled_data(self) -> CompiledData:
        """A stored grammar may be read in another way than it was trained in, and then its values do not fit it."""
        compiled = self._compiled()
        if tuple(compiled.homes) != self.result.start.names[: len(compiled.homes)]:
            raise SettingsError("This version of graphot gives the run's grammar other constraints. Start a new run.")
        return compiled

    def _compiled(self) -> CompiledData:
        need = need_of(self.settings.decision) if self.result.kind == "learn" else "best"
        return self.grammar.compiled_data(self.settings.direction, self.result.test, need)

    def check_version(self) -> None:
        if self.version not in (None, now := version("graphot")):
            message = "Run %s was started by graphot %s. This is %s, which may treat its grammar differently."
            logging.getLogger("graphot").warning(message, self.number, self.version, now)
            self.compiled_data()

    def data_with(self, form: str, error: type[GraphotError] = DataError) -> list[int]:
        """The numbers of the data that have a form, on any level."""
        spellings = set()
        for number, level in enumerate(self.grammar.levels):
            with suppress(GraphotError):  # A meaning need not be readable as sounds.
                spellings.add((number, level.canonical(form)))
        if found := [number for number, datum in enumerate(self.result.data) if spellings & datum.forms.items()]:
            return found
        known = (text for datum in self.result.data for text in datum.forms.values())
        raise error(f"None of the run's data has the form '{form}'.{suggestion(form, known)}")

    def analyses(self, form: str | None, learner: int | None) -> list[Pair]:
        self.grammar.check_levels()
        pairs = pairs_of(self.result if learner is None else replace(self.result, learners=[self.learner(learner)]))
        return pairs if form is None else [pairs[number] for number in self.data_with(form)]

    def complete(
        self,
        jobs: int | None = None,
        scheduler: Any = None,
        progress: Progress = lambda done: None,
        keep: Callable[[list[Learner]], None] = lambda learners: None,
    ) -> None:
        """Train the learners that are still missing. `keep` is given each few as they finish."""
        result, done = self.result, {learner.number for learner in self.learners}
        if result.finished:
            return
        compiled = self.compiled_data()
        numbers = [number for number in range(1, self.settings.learners + 1) if number not in done]
        counts = np.array([datum.count for datum in (*result.data, *result.test)])
        trainer = Trainer(
            compiled.pack,
            compiled.agenda,
            counts,
            len(result.test),
            result.start,
            self.settings,
            self._inherited(),
            self._phase,
            compiled.deferred,
            compiled.derivations and compiled.derivations.routes,
            np.array([home.mapping for home in self.homes().values()]) if self.settings.schedule else None,
        )
        batches = population(trainer, compiled, self.grammar.levels, numbers, jobs, scheduler, progress)
        try:
            with closing(batches):
                for learners in batches:
                    keep(learners)
                    result.learners += learners
        finally:
            result.learners.sort(key=lambda learner: learner.number)

    @property
    def _phase(self) -> int:
        return self.parent._phase + 1 if self.parent else 0

    def trained_on(self) -> tuple[Datum, ...]:
        return (*self.result.data, *(self.parent.trained_on() if self.parent else ()))

    def homes(self) -> dict[str, Home]:
        """Where each constraint gives its marks, also one that only an earlier phase met."""
        earlier = self.parent.homes() if self.parent else {}
        known = earlier | self._compiled().homes
        return {name: known.get(name, Home(0, False)) for name in self.result.start.names}

    def _inherited(self) -> np.ndarray | None:
        if self.parent is None:
            return None
        start, earlier = self.result.start, self.parent.result.start
        values = np.tile(start.values, (len(self.parent.learners), 1))
        sources = {at: earlier_place(self.grammar.written, name, earlier) for at, name in enumerate(start.names)}
        known = {at: source for at, source in sources.items() if source is not None}
        values[:, list(known)] = np.array([learner.values for learner in self.parent.learners])[:, list(known.values())]
        return values
