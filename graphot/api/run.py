"""A run: how it is started, and what it shows."""

from __future__ import annotations

import logging
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np

from graphot.api import frames
from graphot.api.grammar import Grammar
from graphot.api.inputs import Data, data_from
from graphot.api.shown import RunDisplay
from graphot.engine.noise import generator
from graphot.engine.ranking import Ranking
from graphot.learning.cache import course_for
from graphot.learning.course import Course
from graphot.learning.learner import Schooling
from graphot.learning.population import Progress, population
from graphot.learning.results import Learner, Result
from graphot.learning.start import constraints_apart, starting_ranking
from graphot.learning.summary import Pair, pairs_of, wilson_interval
from graphot.learning.trained import check_constraints, noise_under, unmet_values
from graphot.model.constraints import Home
from graphot.model.data import Datum, inputs_of
from graphot.model.errors import DataError, GraphotError, SettingsError, suggestion
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Training

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False, eq=False)
class Run(RunDisplay):
    """`grammar` has the data that the learners saw. `parent` is the run whose learners these went on from.

    A run has a `number` and may have a `name` and an `experiment` once it is stored. A database knows it by `uuid`.
    """

    grammar: Grammar
    result: Result
    parent: Run | None = None
    number: int | None = field(default=None, init=False)
    name: str | None = field(default=None, init=False)
    experiment: str | None = field(default=None, init=False)
    version: str | None = field(default=None, init=False)
    uuid: str = field(default_factory=lambda: uuid4().hex, init=False)

    @property
    def settings(self) -> Settings:
        return self.result.settings

    @property
    def learners(self) -> list[Learner]:
        return self.result.learners

    @property
    def errors(self) -> list[float]:
        return [learner.error for learner in self.learners]

    @property
    def mean_error(self) -> float:
        return _mean(self.errors)

    @property
    def mean_distance(self) -> float | None:
        """How far the learners' outputs are from the data's distribution. Where the data do not vary, their error."""
        return _mean_if_known([learner.distance for learner in self.learners])

    @property
    def held_out_distance(self) -> float | None:
        return _mean_if_known([learner.held_out_distance for learner in self.learners])

    @property
    def success_rate(self) -> float:
        return _mean([learner.success for learner in self.learners])

    @property
    def success_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the success rate."""
        return wilson_interval(sum(bool(learner.success) for learner in self.learners), len(self.learners))

    @property
    def held_out_error(self) -> float | None:
        """The mean error on the data that the learners did not see, if there are any."""
        return _mean_if_known([learner.held_out_error for learner in self.learners])

    @property
    def rankings(self) -> pd.DataFrame:
        """A row for each learner and constraint."""
        return frames.rankings(self)

    @property
    def curves(self) -> pd.DataFrame:
        """Each learner's error as she goes."""
        return frames.curves(self)

    @property
    def history(self) -> pd.DataFrame:
        """The values of the first learners' constraints as they go."""
        return frames.history(self)

    @property
    def paths(self) -> pd.DataFrame:
        """Each learner's best parse of each datum."""
        return frames.paths(self)

    def analyses(self, form: str | None = None, learner: int | None = None) -> list[Pair]:
        """Each datum with the paths that learners give it, the commonest first. `form` picks the data that have it."""
        result = self.result if learner is None else replace(self.result, learners=[self._learner(learner)])
        if form is None:
            return pairs_of(result)
        spellings = set()
        for number, level in enumerate(self.grammar.written.levels):
            with suppress(GraphotError):
                spellings.add((number, level.canonical(form)))
        if pairs := [pair for pair in pairs_of(result) if spellings & pair.datum.forms.items()]:
            return pairs
        known = (text for datum in result.data for text in datum.forms.values())
        raise DataError(f"None of the run's data has the form {form}.{suggestion(form, known)}")

    def distributions(self, learner: int | None = None, draws: int | None = None) -> pd.DataFrame:
        """For each input, the outputs' shares in the data and in the speech of the population or of one learner."""
        return frames.frame(frames.Output._fields, frames.outputs(self, learner, draws))

    def ranking(self, learner: int = 1) -> Ranking:
        """A learner's final ranking. Learners are numbered from 1."""
        return self.trained(self._learner(learner).values)

    def trained(self, values: np.ndarray) -> Ranking:
        """The run's constraints with these values, and with all else that belongs to its grammar."""
        return replace(self.result.start, values=values, training=self._training, unmet=self._unmet)

    @cached_property
    def _training(self) -> Training:
        return Training(self.grammar.spec, self.settings)

    @cached_property
    def _unmet(self) -> tuple[Assignment, ...]:
        """A later phase goes on with those of a fit, unless it has a start of its own."""
        if self.parent and all(
            getattr(self.settings, n) == getattr(self.parent.settings, n) for n in ("start", "rank")
        ):
            return self.parent._unmet
        return ()

    def _learner(self, number: int) -> Learner:
        at = bisect_left(self.learners, number, key=lambda learner: learner.number)
        if at < len(self.learners) and self.learners[at].number == number:
            return self.learners[at]
        raise SettingsError(f"The run has no learner {number}; it has {self.settings.learners}, numbered from 1.")

    def complete(
        self,
        jobs: int | None = None,
        scheduler: Any = None,
        progress: Progress = lambda done: None,
        keep: Callable[[list[Learner]], None] = lambda learners: None,
    ) -> Run:
        """Train the learners that are still missing. `keep` is given each few as they finish."""
        result, done = self.result, {learner.number for learner in self.learners}
        if result.finished:
            return self
        course = _course(self.grammar, result.test, self.settings)
        if tuple(course.homes) != result.start.names[: len(course.homes)]:
            raise SettingsError("This version of graphot gives the run's grammar other constraints. Start a new run.")
        numbers = [number for number in range(1, self.settings.learners + 1) if number not in done]
        counts = np.array([datum.count for datum in (*result.data, *result.test)])
        schooling = Schooling(
            course.pack,
            course.lessons,
            counts,
            len(result.test),
            result.start,
            self.settings,
            self._inherited(),
            self._phase,
        )
        batches = population(schooling, course, self.grammar.written.levels, numbers, jobs, scheduler, progress)
        try:
            with closing(batches):  # type: ignore[type-var]
                for learners in batches:
                    keep(learners)
                    result.learners += learners
        finally:
            result.learners.sort(key=lambda learner: learner.number)
        return self

    def again(self) -> Run:
        """A new run like this one, which gives the same results when it is completed. A fit is redone at once."""
        if self.result.kind == "fit":
            options: dict[str, Any] = dict(self.result.details["options"])  # type: ignore[call-overload]
            # A prior without a spread is stored as None.
            options["sd"] = options["sd"] or math.inf
            options["priors"] = {name: (mean, sd or math.inf) for name, (mean, sd) in options["priors"].items()}
            return self.grammar.fit(**options, **asdict(self.settings))
        return Run(self.grammar, replace(self.result, learners=[]), self.parent)

    @property
    def _phase(self) -> int:
        return self.parent._phase + 1 if self.parent else 0

    def _trained_on(self) -> tuple[Datum, ...]:
        return (*self.result.data, *(self.parent._trained_on() if self.parent else ()))

    def _homes(self) -> dict[str, Home]:
        """Where each constraint gives its marks, also one that only an earlier phase met."""
        earlier = self.parent._homes() if self.parent else {}
        known = earlier | _course(self.grammar, self.result.test, self.settings).homes
        return {name: known.get(name, Home(0, False)) for name in self.result.start.names}

    def _inherited(self) -> np.ndarray | None:
        if self.parent is None:
            return None
        start, earlier = self.result.start, self.parent.result.start
        values = np.tile(start.values, (len(self.parent.learners), 1))
        plain = self.grammar.written.unqualified
        sources = {at: earlier.index.get(name, earlier.index.get(plain(name))) for at, name in enumerate(start.names)}
        known = {at: source for at, source in sources.items() if source is not None}
        values[:, list(known)] = np.array([learner.values for learner in self.parent.learners])[:, list(known.values())]
        return values

    def __repr__(self) -> str:
        figures = f"; mean error {self.mean_error:.1%}, {self.success_rate:.0%} succeed" if self.learners else ""
        return f"<Run of {self.grammar.name}: {len(self.learners)} learners{figures}>"


def prepare(grammar: Grammar, test: Data | None = None, after: Run | None = None, **changes: Any) -> Run:
    """A run that has no learners yet. Its data are compiled, so that a datum without a path stops it here.

    `test` are data that are only tested on. With `after`, each learner goes on from one of that run's.
    """
    settings = changes.pop("settings", None) or grammar.settings
    if after is not None:
        if not after.result.finished:
            raise SettingsError("The run to go on from is unfinished. Resume it first.")
        if after.grammar.levels != grammar.levels:
            raise SettingsError(
                f"The run to go on from is of the grammar {after.grammar.name}, whose levels are not {grammar.name}'s."
            )
        check_constraints(grammar.written, after.ranking())
        if any(changes.get(name) not in (None, "") for name in ("start", "rank")):
            logging.getLogger("graphot").warning("start and rank apply only to constraints that are new in this phase.")
        settings = _inherited_settings(grammar, settings, after, changes.get("decision"))
    settings = settings.changed(**with_order_as_rank(changes))
    settings.check_for_learning()
    earlier = after._trained_on() if after else ()
    tested = () if test is None else data_from(test, grammar.written, grammar.files.reading)
    if settings.held_out:
        seen, held = _split(grammar.data, settings, earlier)
        # An induced lexicon is induced again, so that it knows nothing of the held-out data.
        grammar, tested = grammar.using(seen), (*tested, *held)
    apart = (after.grammar.written.apart if after else {}) | constraints_apart(grammar.written, settings)
    grammar = grammar._changed(apart=apart, further_inputs=inputs_of(tested))
    course = _course(grammar, tested, settings)
    homes = dict(course.homes)
    homes |= {name: home for name, home in (after._homes() if after else {}).items() if name not in homes}
    homes = {name: home for name, home in homes.items() if name not in apart}
    _report_tests(grammar, tested, earlier, course.pathless)
    details: dict[str, object] = {"pathless": course.pathless} if course.pathless else {}
    start = starting_ranking(grammar.written, settings, homes)
    run = Run(grammar, Result("learn", settings, start, grammar.data, tested, details=details), after)
    if after and run._unmet:
        values = unmet_values(grammar.written, settings, homes, after.ranking())
        run.result.start = replace(start, values=np.array([values[name] for name in homes]))
    return run


def _inherited_settings(grammar: Grammar, settings: Settings, after: Run, decision: str | None) -> Settings:
    """What makes a learner's grammar goes with her, unless the new file says something else than the old one did."""
    trained, stated = after.settings, after.grammar.settings
    kept = {
        name: getattr(trained, name) for name in ("start", "rank") if getattr(settings, name) == getattr(stated, name)
    }
    if not settings.states("noise") or settings.noise == stated.noise:
        kept["noise"] = noise_under(grammar.written, trained, decision)
    return settings.changed(learners=len(after.learners), decision=trained.decision, strata=trained.strata, **kept)


def _report_tests(grammar: Grammar, test: tuple[Datum, ...], earlier: tuple[Datum, ...], pathless: list[str]) -> None:
    logger, levels = logging.getLogger("graphot"), grammar.written.levels
    if pathless:
        logger.warning("%s", about_pathless(pathless, len(test)))
    trained = {tuple(datum.forms.items()) for datum in (*grammar.data, *earlier)} if test else set()
    # Tokens on a continuum recur by chance.
    seen = [d for d in test if tuple(d.forms.items()) in trained and not any(levels[n].continuum for n in d.forms)]
    if seen:
        logger.warning("%s of the %s test data are not held out: learners train on them too.", len(seen), len(test))


def about_pathless(reasons: Sequence[str], tests: int) -> str:
    more = [f"… and {len(reasons) - 3:,} more"] if reasons[3:] else []
    head = f"{len(reasons):,} of the {tests:,} test data have no path, and count as errors:"
    return "\n  ".join([head, *reasons[:3], *more])


def learn(
    grammar: Grammar,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress = lambda done: None,
    **options: Any,
) -> Run:
    return prepare(grammar, **options).complete(jobs, scheduler, progress)


def with_order_as_rank(changes: dict[str, Any]) -> dict[str, Any]:
    """A `start` that is an order, such as 'markedness >> faithfulness', is the setting `rank`."""
    start = changes.get("start")
    if not isinstance(start, str) or not (">>" in start or "≫" in start):
        return changes
    if changes.get("rank"):
        raise SettingsError("The starting order is given twice, as start and as rank.")
    return {name: value for name, value in changes.items() if name != "start"} | {"rank": start}


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if values else math.nan


def _mean_if_known(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return _mean(known) if known else None


def _course(grammar: Grammar, test: tuple[Datum, ...], settings: Settings) -> Course:
    return course_for(grammar.spec, test, settings.direction) if test else grammar.course(settings.direction)


def _split(data: tuple[Datum, ...], settings: Settings, earlier: tuple[Datum, ...]) -> tuple[list[Datum], list[Datum]]:
    """All data with one input stay together, and none of an `earlier` phase is held out, or they would not be new."""
    end = (
        (lambda datum: datum.output)
        if settings.direction == "comprehension"
        else (lambda datum: datum.input or datum.output)
    )
    inputs = list(dict.fromkeys(map(end, data)))
    count = max(round(len(inputs) * settings.held_out), 1)
    if count >= len(inputs):
        raise SettingsError(f"Holding out {settings.held_out:.0%} of {len(inputs)} inputs leaves none to learn from.")
    known = set(map(end, earlier))
    new = [inputs[index] for index in generator(settings.seed).permutation(len(inputs)) if inputs[index] not in known]
    if len(new) < count:
        raise SettingsError(
            f"{count} of the {len(inputs)} inputs are to be held out, but an earlier phase trained on all but {len(new)}. "
            "Hold them out from the first phase on, or test on new data."
        )
    held = set(new[:count])
    return [datum for datum in data if end(datum) not in held], [datum for datum in data if end(datum) in held]
