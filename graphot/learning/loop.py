"""The learning loop (van Leussen 2020, Algorithm 1), for every decision mechanism, parser and update rule."""

import math
from typing import Any, NamedTuple

import numpy as np

from graphot.engine.elimination import OT, Judge, Work, part_of
from graphot.engine.jit import inlined, kernel, pasted, routine
from graphot.engine.noise import gaussian, uniform
from graphot.engine.packing import Pack
from graphot.engine.sampling import choose, distribute, mean_marks, says, temperature_of
from graphot.learning.course import Lessons
from graphot.learning.updates import Step, update
from graphot.model.settings import ORDERS, PARSINGS

RIP, RRIP, EIP, GRIP = range(len(PARSINGS))
BY_PRODUCTION, BY_PARSE, BY_VALUES = range(len(ORDERS))
EIP_TRIES = 1_000
BEST, MEAN = -1.0, -2.0

TRAINING, HELD_OUT = range(2)

MEMORY = np.dtype([(name, np.int64) for name in ("clock", "touched", "lattice", "length", "steps", "stop")])
"""A new `clock` time means fresh noise. `lattice` and `length` describe the last path drawn; others may set `stop`."""


class Plan(NamedTuple):
    """The settings, as a kernel takes them."""

    judge: Judge
    step: Step
    steps: int
    epochs: int
    decay: float
    noise: float
    parsing: int
    order: int
    compare_paths: bool
    temperature: float
    cooling: float
    check: int
    tests: int


class Mind(NamedTuple):
    """One learner. `touched` lists the constraints that her own path or the target violates."""

    constraints: np.ndarray
    touched: np.ndarray
    memory: np.ndarray


class Log(NamedTuple):
    """What is recorded: errors on training and held-out data and the values at each of `moments`, the final errors,
    and for each datum the arcs of its best parse and whether she produces it."""

    moments: np.ndarray
    curve: np.ndarray
    snapshots: np.ndarray
    errors: np.ndarray
    parses: np.ndarray
    produced: np.ndarray


@inlined
def _disturb(columns: np.ndarray, mind: Mind, noise: float, rng: np.ndarray) -> None:
    """Noise is drawn only for the constraints of a lattice, and once for each time on the clock."""
    now = mind.memory[0].clock
    for column in range(len(columns)):
        constraint = mind.constraints[columns[column].constraint]
        if constraint.drawn != now:
            constraint.drawn = now
            constraint.disharmony = constraint.value + (noise * gaussian(rng) if noise else 0.0)


@inlined
def _draw_in_place(
    pack: Pack, lattice: int, mind: Mind, judge: Judge, noise: float, heat: float, work: Work, rng: np.ndarray
) -> float:
    """Leave one path in `work.alive`, and return the log of the number that tied.

    Noise of BEST gives a best path even under MaxEnt. Noise of MEAN gives no path, but adds the mean marks of all
    paths at the temperature `heat` to the target's.
    """
    part = part_of(pack, lattice)
    _disturb(part.columns, mind, max(noise, 0.0), rng)
    temperature = heat if noise < 0 else temperature_of(judge)
    alive, mass = distribute(pack, lattice, mind.constraints, judge, temperature, work)
    if noise == MEAN:
        mean_marks(part, alive, work)
        for column in range(len(part.columns)):
            _count(mind, part.columns[column].constraint, 0.0, work.weight[column])
    else:
        mind.memory[0].lattice = lattice
        mind.memory[0].length = choose(part.arcs, alive, work, rng) if mass or temperature else alive
    return mass


@routine
def _draw(
    pack: Pack, lattice: int, mind: Mind, judge: Judge, noise: float, heat: float, work: Work, rng: np.ndarray
) -> float:
    """Only the commonest draw is worth a copy of the code; all others share this one."""
    return _draw_in_place(pack, lattice, mind, judge, noise, heat, work, rng)


@inlined
def _says(pack: Pack, lessons: Lessons, form: int, mind: Mind, work: Work) -> bool:
    symbols = lessons.forms[lessons.form_starts[form] : lessons.form_starts[form + 1]]
    return says(pack, mind.memory[0].lattice, work.alive, mind.memory[0].length, symbols)


@inlined
def _count(mind: Mind, index: int, own: float, target: float) -> None:
    constraint = mind.constraints[index]
    if not constraint.touched:
        constraint.touched, mind.touched[mind.memory[0].touched] = 1, index
        mind.memory[0].touched += 1
    constraint.own += own
    constraint.target += target


@routine
def _tally(pack: Pack, path: np.ndarray, mind: Mind, own: float) -> None:
    """Count the marks of the last path drawn, as the learner's own (1) or as the target's (0)."""
    part = part_of(pack, mind.memory[0].lattice)
    for step in range(mind.memory[0].length):
        index = part.arcs[path[step]].bundle
        while index:
            bundle = part.bundles[index]
            _count(mind, part.columns[bundle.column].constraint, bundle.times * own, bundle.times * (1 - own))
            index = bundle.parent


@inlined
def _forget(mind: Mind) -> None:
    for index in mind.touched[: mind.memory[0].touched]:
        constraint = mind.constraints[index]
        constraint.own = constraint.target = 0.0
        constraint.touched = 0
    mind.memory[0].touched = 0


@pasted
def _comprehend(
    pack: Pack, lessons: Lessons, task: Any, mind: Mind, plan: Plan, noise: float, work: Work, rng: np.ndarray
) -> int:
    """Parse an overt form, take the parse as the target, and return the reading that it has."""
    _draw(pack, task.parse, mind, plan.judge, noise, 0.0, work, rng)
    _tally(pack, work.alive, mind, 0.0)
    mind.memory[0].clock += plan.parsing != RIP
    reading = task.first
    while not _says(pack, lessons, lessons.readings[reading].form, mind, work):
        reading += 1
    return reading


@pasted
def _begin(
    pack: Pack, lessons: Lessons, task: Any, mind: Mind, plan: Plan, noise: float, work: Work, rng: np.ndarray
) -> int:
    """Start on a task under fresh noise, and return the lattice to choose an answer from."""
    _forget(mind)
    mind.memory[0].clock += 1
    if task.end - task.first == 1:
        return lessons.readings[task.first].lattice
    return lessons.readings[_comprehend(pack, lessons, task, mind, plan, noise, work, rng)].lattice


@inlined
def _note_heights(columns: np.ndarray, mind: Mind, by_values: bool) -> None:
    for column in range(len(columns)):
        constraint = mind.constraints[columns[column].constraint]
        constraint.height = (constraint.value if by_values else constraint.disharmony) - 1e10 * constraint.stratum


@pasted
def _parse(pack: Pack, lessons: Lessons, task: Any, mind: Mind, plan: Plan, work: Work, rng: np.ndarray) -> bool:
    """Count the target's marks; false if none is found."""
    memory = mind.memory[0]
    if plan.parsing == GRIP:
        # Biró (2013). Under OT the temperature is a height in the hierarchy: constraints above it filter the parses,
        # and what is left counts equally. Under weights it is that of a Boltzmann distribution.
        heat, ranked = plan.temperature - plan.cooling * memory.steps, plan.judge.decision == OT
        judge = Judge(plan.judge.decision, plan.judge.strata, heat if ranked else -math.inf)
        _draw(pack, task.parse, mind, judge, MEAN, 0.0 if ranked else max(heat, 1e-6), work, rng)
        return True
    expected = plan.parsing == EIP and not task.informed
    for tries in range(1, EIP_TRIES + 1):
        memory.clock += plan.parsing != RIP
        # Without noise, a draw among the parses is exactly what further tries would come to.
        expected &= tries < EIP_TRIES or plan.noise > 0
        _draw(pack, memory.lattice if expected else task.parse, mind, plan.judge, plan.noise, 0.0, work, rng)
        if not expected or _says(pack, lessons, task.answer, mind, work):
            _tally(pack, work.alive, mind, 0.0)
            return True
    return False


@pasted
def _correct(pack: Pack, lessons: Lessons, task: Any, mind: Mind, plan: Plan, work: Work, rng: np.ndarray) -> bool:
    """Count the marks of the path just drawn and of its target, and note which constraints are higher."""
    columns = part_of(pack, mind.memory[0].lattice).columns
    _tally(pack, work.alive, mind, 1.0)
    _note_heights(columns, mind, plan.order == BY_VALUES)
    if task.end - task.first == 1 and not _parse(pack, lessons, task, mind, plan, work, rng):
        return False
    if plan.order == BY_PARSE:
        _disturb(columns, mind, plan.noise, rng)
        _note_heights(columns, mind, plan.order == BY_VALUES)
    return True


@inlined
def _pick(cumulative: np.ndarray, rng: np.ndarray) -> int:
    draw, low, size = uniform(rng) * cumulative[len(cumulative) - 1], 0, len(cumulative)
    while size > 1:
        half = size >> 1
        low += half * (cumulative[np.uint64(low + half - 1)] <= draw)
        size -= half
    return low


@routine
def _is_right(
    pack: Pack, lessons: Lessons, task: Any, mind: Mind, plan: Plan, noise: float, work: Work, rng: np.ndarray
) -> bool:
    """Without noise, every tied winner must be right: then as many paths tie among the parses as among all."""
    if task.first == task.end:
        return False
    lattice = _begin(pack, lessons, task, mind, plan, noise, work, rng)
    ties = _draw(pack, lattice, mind, plan.judge, noise, 0.0, work, rng)
    right = _says(pack, lessons, task.answer, mind, work)
    if right and noise == BEST and ties > 0 and task.end - task.first == 1 and not task.informed:
        return _draw(pack, task.parse, mind, plan.judge, noise, 0.0, work, rng) > ties - 1e-9
    return right


@pasted
def _error(
    pack: Pack, lessons: Lessons, cumulative: np.ndarray, mind: Mind, plan: Plan, work: Work, rng: np.ndarray
) -> float:
    if not cumulative[len(cumulative) - 1]:
        return math.nan
    wrong, ways = 0, lessons.tasks.shape[1]
    for test in range(plan.tests):
        wrong += not _is_right(
            pack, lessons, lessons.tasks[_pick(cumulative, rng), test % ways], mind, plan, plan.noise, work, rng
        )
        if mind.memory[0].stop:
            break
    return wrong / plan.tests


@pasted
def _knows_all(pack: Pack, lessons: Lessons, count: int, mind: Mind, plan: Plan, work: Work, rng: np.ndarray) -> bool:
    for datum in range(count):
        for way in range(lessons.tasks.shape[1]):
            if not _is_right(pack, lessons, lessons.tasks[datum, way], mind, plan, BEST, work, rng):
                return False
    return True


@kernel
def learn(
    pack: Pack,
    lessons: Lessons,
    cumulative: np.ndarray,
    fixed: np.ndarray,
    mind: Mind,
    plan: Plan,
    log: Log,
    work: Work,
    rng: np.ndarray,
) -> bool:
    """Train and test one learner. True if a check found that she knows all the data."""
    memory, tasks, count = mind.memory[0], lessons.tasks, len(log.produced)
    rule, plasticity, by_marks, share_by_marks, leak = plan.step
    epoch, knows = 1, False
    for moment in range(len(log.moments)):
        wrong = tried = 0
        while memory.steps < log.moments[moment] and not knows and not memory.stop:
            while memory.steps * plan.epochs >= epoch * plan.steps:
                epoch, plasticity = epoch + 1, plasticity * plan.decay
            datum = _pick(cumulative[TRAINING], rng)
            for way in range(tasks.shape[1]):
                task = tasks[datum, way]
                lattice = _begin(pack, lessons, task, mind, plan, plan.noise, work, rng)
                _draw_in_place(pack, lattice, mind, plan.judge, plan.noise, 0.0, work, rng)
                right = _says(pack, lessons, task.answer, mind, work)
                wrong, tried = wrong + (not right), tried + 1
                whole = plan.compare_paths or task.informed or task.end - task.first > 1
                if (not right or whole) and _correct(pack, lessons, task, mind, plan, work, rng):
                    step = Step(rule, plasticity, by_marks, share_by_marks, leak)
                    update(mind.constraints, mind.touched[: memory.touched], fixed, step, right, rng)
            memory.steps += 1
            if plan.check and memory.steps % plan.check == 0:
                knows = _knows_all(pack, lessons, count, mind, plan, work, rng)
        log.curve[moment, TRAINING] = wrong / tried if tried else math.nan
        last = knows or moment == len(log.moments) - 1
        for kind in range(TRAINING if last else HELD_OUT, HELD_OUT + 1):
            log.errors[kind] = _error(pack, lessons, cumulative[kind], mind, plan, work, rng)
        log.curve[moment, HELD_OUT] = log.errors[HELD_OUT]
        for index in range(log.snapshots.shape[1]):
            log.snapshots[moment, index] = mind.constraints[index].value
        if last:
            break
    for datum in range(0 if memory.stop else count):
        log.produced[datum] = _is_right(pack, lessons, tasks[datum, 0], mind, plan, BEST, work, rng)
        _draw(pack, tasks[datum, 0].parse, mind, plan.judge, BEST, 0.0, work, rng)
        for step_number in range(memory.length):
            log.parses[datum, step_number] = work.alive[step_number]
    return knows


@kernel
def count_answers(
    pack: Pack,
    lessons: Lessons,
    tasks: np.ndarray,
    starts: np.ndarray,
    draws: np.ndarray,
    mind: Mind,
    plan: Plan,
    work: Work,
    rng: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Put each question so many times, and count how often each of its tasks gets the answer that it wants."""
    for question in range(len(draws)):
        first = tasks[starts[question]]
        for _ in range(draws[question] if first.first < first.end else 0):
            lattice = _begin(pack, lessons, first, mind, plan, plan.noise, work, rng)
            _draw(pack, lattice, mind, plan.judge, plan.noise, 0.0, work, rng)
            for task in range(starts[question], starts[question + 1]):
                counts[task] += _says(pack, lessons, tasks[task].answer, mind, work)
            if mind.memory[0].stop:
                return
