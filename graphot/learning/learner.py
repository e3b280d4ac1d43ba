"""One learner's run: everything it needs in one object, which threads share and a cluster's workers are sent once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from graphot.compiled.data import Agenda
from graphot.engine.deferred import Deferred, Lattices, check_room, opened
from graphot.engine.elimination import Workspace
from graphot.engine.noise import generator, stream
from graphot.engine.packing import Pack
from graphot.engine.ranking import Ranking
from graphot.engine.routes import Routes
from graphot.learning.distance import Questions, likeliest_answers, likeliest_derived
from graphot.learning.loop import count_answers, learn
from graphot.learning.results import Learner
from graphot.learning.state import GRIP, HELD_OUT, MEMORY, TRAINING, Draw, LearnerState, Log, LoopSettings
from graphot.learning.updates import UpdateRule
from graphot.model.settings import ORDERS, PARSINGS, UPDATES, Settings
from graphot.model.stages import Stage, read_stages

Batch = list[tuple[Learner, np.ndarray]]

MOMENTS = 20
SNAPSHOT_VALUES = 200_000


def learner_state(records: np.ndarray, memory: np.ndarray | None = None) -> LearnerState:
    return LearnerState(records, np.zeros(len(records) + 16, np.int64), new_memory() if memory is None else memory)


def new_memory() -> np.ndarray:
    """The spare records keep two threads' memories off one cache line."""
    return np.zeros(4, MEMORY)


@dataclass(frozen=True)
class Trainer:
    """`counts` are those of the data and then of the `held_out` test data. `phase` counts the runs before this one,
    and `inherited`, if they are any, has a row of starting values for each of the last one's learners. A schedule
    needs to know which constraints are `faithful`."""

    pack: Pack
    agenda: Agenda
    counts: np.ndarray
    held_out: int
    start: Ranking
    settings: Settings
    inherited: np.ndarray | None = None
    phase: int = 0
    deferred: Deferred | None = None
    routes: Routes | None = None
    faithful: np.ndarray | None = None

    @cached_property
    def plan(self) -> LoopSettings:
        settings, parsing = self.settings, PARSINGS.index(self.settings.parsing)
        by_marks = settings.by_marks or settings.weighted
        step = UpdateRule(
            UPDATES.index(settings.update),
            float(settings.plasticity),
            by_marks,
            settings.by_marks,
            settings.leak,
            settings.gap,
        )
        # Under OT, GRIP's temperature is a height, which starts above the highest constraint.
        peak = float(self.start.values.max(initial=0)) if parsing == GRIP and not settings.weighted else 0.0
        return LoopSettings(
            usual=Draw(self.start.rule, float(settings.noise), float(settings.maxent), False),
            best=Draw(self.start.rule, 0.0, 0.0, False),
            step=step,
            parsing=parsing,
            order=ORDERS.index(settings.order),
            compare_paths=settings.compare == "path",
            temperature=peak + settings.temperature,
            decay=float(settings.decay),
            **{name: getattr(settings, name) for name in ("steps", "epochs", "cooling", "check", "tests")},
        )

    @property
    def _parted(self) -> list[np.ndarray]:
        """The counts of the training data and of the held-out data, each with zeros for the others."""
        held = np.arange(len(self.counts)) >= len(self.counts) - self.held_out
        return [self.counts * ~held, self.counts * held]

    @cached_property
    def cumulative(self) -> np.ndarray:
        return np.cumsum(self._parted, axis=1)

    @cached_property
    def questions(self) -> list[Questions | None]:
        return [Questions.of(self.agenda, counts) if counts.any() else None for counts in self._parted]

    @cached_property
    def moments(self) -> np.ndarray:
        evenly = np.linspace(0, self.settings.steps, MOMENTS + 1).round().astype(np.int64)
        return np.union1d(evenly, np.array([end for end, _ in self._stages], np.int64))

    @cached_property
    def _stages(self) -> list[tuple[int, Stage]]:
        """Each with the step that it ends at. Their trials are shares of the steps."""
        stages = read_stages(self.settings.schedule)
        ends = list(accumulate(stage.trials for stage in stages))
        return [(end * self.settings.steps // ends[-1], stage) for end, stage in zip(ends, stages, strict=True)]

    def _learn(
        self, source: Lattices, routes: Routes | None, state: LearnerState, log: Log, work: Workspace, rng: np.ndarray
    ) -> bool:
        """With a schedule, the loop is entered once for each stage, and the constraints carry its numbers."""
        data, plan, done = (source, routes, self.agenda, self.cumulative, self.start.fixed, state), self.plan, 0
        if not self._stages:
            return learn(*data, plan, log, work, rng)
        kinds = np.zeros(len(self.start.names), int) if self.faithful is None else self.faithful.astype(int)
        for end, stage in self._stages:
            part, noise = slice(done, done := int(np.searchsorted(log.moments, end, "right"))), max(stage.noises)
            plasticity = max(stage.plasticities)
            state.constraints["plasticity"] = (
                self.start.plasticities * np.take(stage.plasticities, kinds) / (plasticity or 1)
            )
            state.constraints["spread"] = np.take(stage.noises, kinds) / (noise or 1)
            plan = plan._replace(
                usual=plan.usual._replace(noise=noise), step=plan.step._replace(plasticity=plasticity), epochs=1
            )
            own = log._replace(moments=log.moments[part], curve=log.curve[part], snapshots=log.snapshots[part])
            if learn(*data, plan, own, work, rng):
                return True
        return False

    def teach(self, numbers: Sequence[int], memory: np.ndarray | None = None) -> Batch:
        """These learners, each with the arcs of her parses in place of their paths. Each has her own random stream,
        so it makes no difference who is taught where. Another thread can watch and stop them through `memory`."""
        settings, (source, work), start = self.settings, opened(self.pack, self.deferred), self.start.records()
        count, moments = len(self.counts) - self.held_out, self.moments
        longest = int(np.diff(self.pack.extents["state"])[self.agenda.table["parse"][:count, 0]].max())
        routes, learners = self.routes and self.routes.apart(self.pack), []
        longest = longest if routes is None else min(len(routes.to_go), len(routes.route))
        for number in numbers:
            state = learner_state(start.copy(), memory)
            state.memory["steps"] = state.memory["touched"] = 0
            if self.inherited is not None:
                state.constraints["value"] = self.inherited[(number - 1) % len(self.inherited)]
            # Snapshots are kept for as many of the first learners as a bounded table has room for.
            watched = number == 1 or number * len(start) * len(moments) <= SNAPSHOT_VALUES
            curve = np.full((len(moments), 2), np.nan)
            snapshots = np.empty((len(moments), len(start) if watched or settings.average > 0 else 0))
            log = Log(
                moments, curve, snapshots, np.empty(2), np.full((count, longest), -1, np.int32), np.zeros(count, bool)
            )
            rng = stream(settings.seed, self.phase, number)
            knows = self._learn(source, routes, state, log, work, rng)
            if settings.average and not knows:
                self._average(source, routes, state, log, work, rng)
            distances = [self._distance(kind, source, routes, state, log, work, rng) for kind in (TRAINING, HELD_OUT)]
            check_room(source)
            if state.memory["stop"][0]:
                break
            values, produced = state.constraints["value"].copy(), log.produced
            if settings.maxent:
                ranking = replace(self.start, values=values)
                if routes is None:
                    produced = likeliest_answers(source, work, self.agenda, ranking, produced)
                else:
                    produced = likeliest_derived(self.pack, routes, self.agenda, ranking)[:count]
            steps, error = int(state.memory["steps"][0]), float(log.errors[TRAINING])
            judged = error if (distance := distances[TRAINING]) is None else distance
            reached = np.searchsorted(moments, steps) + 1
            learner = Learner(
                number,
                values,
                error,
                success=knows if settings.check else judged < settings.success,
                steps=steps,
                held_out_error=float(log.errors[HELD_OUT]) if self.held_out else None,
                curve=np.column_stack([np.minimum(moments, steps), curve])[:reached],
                snapshots=snapshots[:reached] if watched else None,
                produced=produced,
                distance=distances[TRAINING],
                held_out_distance=distances[HELD_OUT],
            )
            learners.append((learner, log.parses))
        return learners

    def _distance(
        self,
        kind: int,
        source: Lattices,
        routes: Routes | None,
        state: LearnerState,
        log: Log,
        work: Workspace,
        rng: np.ndarray,
    ) -> float | None:
        """On the training or the held-out data."""
        if (questions := self.questions[kind]) is None:
            return None
        if not questions.vary:
            return float(log.errors[kind])
        if self.settings.criterion == "error":
            return None

        def ask(draws: np.ndarray) -> np.ndarray:
            counts, (tasks, starts, *_) = np.zeros(len(questions.tasks)), questions
            count_answers(source, routes, self.agenda, tasks, starts, draws, state, self.plan, work, rng, counts)
            return counts

        return questions.sampled_distance(ask, self.settings.tests, generator(int(rng[0])))

    def answered(self, draws: int) -> np.ndarray:
        """The share of so many draws in which the starting ranking gives each datum's answer."""
        questions, (source, work) = (
            Questions.of(self.agenda, np.ones(len(self.counts))),
            opened(self.pack, self.deferred),
        )
        state, rng = learner_state(self.start.records()), stream(self.settings.seed)
        counts, each = np.zeros(len(questions.tasks)), np.full(len(questions.starts) - 1, draws)
        count_answers(
            source, None, self.agenda, questions.tasks, questions.starts, each, state, self.plan, work, rng, counts
        )
        check_room(source)
        return counts[questions.answers[:, 0]] / draws

    def _average(
        self, source: Lattices, routes: Routes | None, state: LearnerState, log: Log, work: Workspace, rng: np.ndarray
    ) -> None:
        """She keeps the mean of her recent values, which the last few data cannot sway, and is tested again."""
        recent = log.moments >= (1 - self.settings.average) * self.settings.steps
        state.constraints["value"] = log.snapshots[recent].mean(axis=0)
        end = log._replace(moments=log.moments[-1:], curve=np.empty((1, 2)), snapshots=log.snapshots[-1:])
        learn(source, routes, self.agenda, self.cumulative, self.start.fixed, state, self.plan, end, work, rng)
