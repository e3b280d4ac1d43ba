"""The learning loop (van Leussen 2020, Algorithm 1), for every decision mechanism, parser and update rule."""

import math
from typing import Any, NamedTuple

import numpy as np

from graphot.compiled.data import Agenda
from graphot.engine.deferred import Lattices, fetch, latest, stored
from graphot.engine.elimination import OT, DecisionRule, Workspace, lattice_in
from graphot.engine.jit import inlined, kernel, pasted, routine
from graphot.engine.noise import gaussian, uniform
from graphot.engine.sampling import choose, distribute, mean_marks, spells
from graphot.learning.updates import UpdateRule, update
from graphot.model.settings import ORDERS, PARSINGS

RIP, RRIP, EIP, GRIP = range(len(PARSINGS))
BY_PRODUCTION, BY_PARSE, BY_VALUES = range(len(ORDERS))
EIP_TRIES = 1_000

TRAINING, HELD_OUT = range(2)

MEMORY = np.dtype([(name, np.int64) for name in ("clock", "touched", "lattice", "length", "steps", "stop")])
"""A new `clock` time means fresh noise. `lattice` and `length` describe the last path drawn; others may set `stop`."""


class Draw(NamedTuple):
    """How a path is chosen. At temperature 0 it is a best one, and otherwise in proportion to exp(-cost/temperature).

    One that `averages` chooses none, and gives the target the mean marks of all.
    """

    rule: DecisionRule
    noise: float
    temperature: float
    averages: bool


class LoopSettings(NamedTuple):
    """The settings, as a kernel takes them. She speaks by the draw `usual`, and is checked by the draw `best`."""

    usual: Draw
    best: Draw
    step: UpdateRule
    steps: int
    epochs: int
    decay: float
    parsing: int
    order: int
    compare_paths: bool
    temperature: float
    cooling: float
    check: int
    tests: int


class LearnerState(NamedTuple):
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
def _disturb(columns: np.ndarray, learner: LearnerState, noise: float, rng: np.ndarray) -> None:
    """Noise is drawn only for the constraints of a lattice, and once for each time on the clock."""
    now = learner.memory[0].clock
    for column in range(len(columns)):
        constraint = learner.constraints[columns[column].constraint]
        if constraint.drawn != now:
            constraint.drawn = now
            constraint.disharmony = constraint.value + (noise * gaussian(rng) if noise else 0.0)


@inlined
def _draw_in_place(
    source: Lattices, lattice: int, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray
) -> float:
    """Leave one path in `work.alive`, and return the log of the number that tied."""
    _disturb(lattice_in(stored(source), lattice).columns, learner, draw.noise, rng)
    pack, number = fetch(source, lattice, learner.constraints, draw.rule, draw.temperature, work)
    part = lattice_in(pack, number)
    alive, mass = distribute(pack, number, learner.constraints, draw.rule, draw.temperature, work)
    if draw.averages:
        mean_marks(part, alive, work)
        for column in range(len(part.columns)):
            _count(learner, part.columns[column].constraint, 0.0, work.weight[column])
    else:
        learner.memory[0].lattice = lattice
        learner.memory[0].length = choose(part.arcs, alive, work, rng) if mass or draw.temperature else alive
    return mass


@routine
def _draw(source: Lattices, lattice: int, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray) -> float:
    """Only the commonest draw is worth a copy of the code; all others share this one."""
    return _draw_in_place(source, lattice, learner, draw, work, rng)


@inlined
def _spells(source: Lattices, agenda: Agenda, form: int, learner: LearnerState, work: Workspace) -> bool:
    symbols = agenda.forms[agenda.form_starts[form] : agenda.form_starts[form + 1]]
    pack, number = latest(source, learner.memory[0].lattice)
    return spells(pack, number, work.alive, learner.memory[0].length, symbols)


@inlined
def _count(learner: LearnerState, index: int, own: float, target: float) -> None:
    constraint = learner.constraints[index]
    if not constraint.touched:
        constraint.touched, learner.touched[learner.memory[0].touched] = 1, index
        learner.memory[0].touched += 1
    constraint.own += own
    constraint.target += target


@routine
def _tally(source: Lattices, path: np.ndarray, learner: LearnerState, own: float) -> None:
    """Count the marks of the last path drawn, as the learner's own (1) or as the target's (0)."""
    pack, number = latest(source, learner.memory[0].lattice)
    part = lattice_in(pack, number)
    for step in range(learner.memory[0].length):
        index = part.arcs[path[step]].bundle
        while index:
            bundle = part.bundles[index]
            _count(learner, part.columns[bundle.column].constraint, bundle.times * own, bundle.times * (1 - own))
            index = bundle.parent


@inlined
def _forget(learner: LearnerState) -> None:
    for index in learner.touched[: learner.memory[0].touched]:
        constraint = learner.constraints[index]
        constraint.own = constraint.target = 0.0
        constraint.touched = 0
    learner.memory[0].touched = 0


@pasted
def _comprehend(
    source: Lattices,
    agenda: Agenda,
    task: Any,
    learner: LearnerState,
    plan: LoopSettings,
    draw: Draw,
    work: Workspace,
    rng: np.ndarray,
) -> int:
    """Parse an overt form, take the parse as the target, and return the reading that it has."""
    _draw(source, task.parse, learner, draw, work, rng)
    _tally(source, work.alive, learner, 0.0)
    learner.memory[0].clock += plan.parsing != RIP
    reading = task.first
    while not _spells(source, agenda, agenda.readings[reading].form, learner, work):
        reading += 1
    return reading


@pasted
def _begin(
    source: Lattices,
    agenda: Agenda,
    task: Any,
    learner: LearnerState,
    plan: LoopSettings,
    draw: Draw,
    work: Workspace,
    rng: np.ndarray,
) -> int:
    """Start on a task under fresh noise, and return the lattice to choose an answer from."""
    _forget(learner)
    learner.memory[0].clock += 1
    if task.end - task.first == 1:
        return agenda.readings[task.first].lattice
    return agenda.readings[_comprehend(source, agenda, task, learner, plan, draw, work, rng)].lattice


@inlined
def _note_heights(columns: np.ndarray, learner: LearnerState, by_values: bool) -> None:
    for column in range(len(columns)):
        constraint = learner.constraints[columns[column].constraint]
        constraint.height = constraint.value if by_values else constraint.disharmony


@pasted
def _parse(
    source: Lattices,
    agenda: Agenda,
    task: Any,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """Count the target's marks; false if none is found."""
    memory = learner.memory[0]
    if plan.parsing == GRIP:
        # Biró (2013). Under OT the temperature is a height in the hierarchy: constraints above it filter the parses,
        # and what is left counts equally. Under weights it is that of a Boltzmann distribution.
        heat, (decision, strata, _) = plan.temperature - plan.cooling * memory.steps, plan.usual.rule
        if decision == OT:
            draw = Draw(DecisionRule(decision, strata, heat), 0.0, 0.0, True)
        else:
            draw = Draw(plan.usual.rule, 0.0, max(heat, 1e-6), True)
        _draw(source, task.parse, learner, draw, work, rng)
        return True
    expected = plan.parsing == EIP and not task.informed
    for tries in range(1, EIP_TRIES + 1):
        memory.clock += plan.parsing != RIP
        # Without noise, a draw among the parses is exactly what further tries would come to.
        expected &= tries < EIP_TRIES or plan.usual.noise > 0
        _draw(source, memory.lattice if expected else task.parse, learner, plan.usual, work, rng)
        if not expected or _spells(source, agenda, task.answer, learner, work):
            _tally(source, work.alive, learner, 0.0)
            return True
    return False


@pasted
def _correct(
    source: Lattices,
    agenda: Agenda,
    task: Any,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """Count the marks of the path just drawn and of its target, and note which constraints are higher."""
    columns = lattice_in(stored(source), learner.memory[0].lattice).columns
    _tally(source, work.alive, learner, 1.0)
    _note_heights(columns, learner, plan.order == BY_VALUES)
    if task.end - task.first == 1 and not _parse(source, agenda, task, learner, plan, work, rng):
        return False
    if plan.order == BY_PARSE:
        _disturb(columns, learner, plan.usual.noise, rng)
        _note_heights(columns, learner, plan.order == BY_VALUES)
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
    source: Lattices,
    agenda: Agenda,
    task: Any,
    learner: LearnerState,
    plan: LoopSettings,
    strict: np.bool_,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """To be `strict`ly right, every best path must be: then as many paths tie among the parses as among all."""
    if task.first == task.end:
        return False
    draw = plan.best if strict else plan.usual
    ties = _draw(source, _begin(source, agenda, task, learner, plan, draw, work, rng), learner, draw, work, rng)
    right = _spells(source, agenda, task.answer, learner, work)
    if right and strict and ties > 0 and task.end - task.first == 1 and not task.informed:
        return _draw(source, task.parse, learner, draw, work, rng) > ties - 1e-9
    return right


@pasted
def _error(
    source: Lattices,
    agenda: Agenda,
    cumulative: np.ndarray,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
) -> float:
    if not cumulative[len(cumulative) - 1]:
        return math.nan
    wrong, ways = 0, agenda.table.shape[1]
    for test in range(plan.tests):
        wrong += not _is_right(
            source, agenda, agenda.table[_pick(cumulative, rng), test % ways], learner, plan, np.bool_(False), work, rng
        )
        if learner.memory[0].stop:
            break
    return wrong / plan.tests


@pasted
def _knows_all(
    source: Lattices,
    agenda: Agenda,
    count: int,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    for datum in range(count):
        for way in range(agenda.table.shape[1]):
            if not _is_right(source, agenda, agenda.table[datum, way], learner, plan, np.bool_(True), work, rng):
                return False
    return True


@kernel
def learn(
    source: Lattices,
    agenda: Agenda,
    cumulative: np.ndarray,
    fixed: np.ndarray,
    learner: LearnerState,
    plan: LoopSettings,
    log: Log,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """Train and test one learner. True if a check found that she knows all the data."""
    memory, tasks, count = learner.memory[0], agenda.table, len(log.produced)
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
                lattice = _begin(source, agenda, task, learner, plan, plan.usual, work, rng)
                # With a constant in it, this copy of the code has no branch for averaging.
                usual = Draw(plan.usual.rule, plan.usual.noise, plan.usual.temperature, False)
                _draw_in_place(source, lattice, learner, usual, work, rng)
                right = _spells(source, agenda, task.answer, learner, work)
                wrong, tried = wrong + (not right), tried + 1
                whole = plan.compare_paths or task.informed or task.end - task.first > 1
                if (not right or whole) and _correct(source, agenda, task, learner, plan, work, rng):
                    step = UpdateRule(rule, plasticity, by_marks, share_by_marks, leak)
                    update(learner.constraints, learner.touched[: memory.touched], fixed, step, right, rng)
            memory.steps += 1
            if plan.check and memory.steps % plan.check == 0:
                knows = _knows_all(source, agenda, count, learner, plan, work, rng)
        log.curve[moment, TRAINING] = wrong / tried if tried else math.nan
        last = knows or moment == len(log.moments) - 1
        for kind in range(TRAINING if last else HELD_OUT, HELD_OUT + 1):
            log.errors[kind] = _error(source, agenda, cumulative[kind], learner, plan, work, rng)
        log.curve[moment, HELD_OUT] = log.errors[HELD_OUT]
        for index in range(log.snapshots.shape[1]):
            log.snapshots[moment, index] = learner.constraints[index].value
        if last:
            break
    for datum in range(0 if memory.stop else count):
        log.produced[datum] = _is_right(source, agenda, tasks[datum, 0], learner, plan, np.bool_(True), work, rng)
        _draw(source, tasks[datum, 0].parse, learner, plan.best, work, rng)
        for step_number in range(memory.length):
            log.parses[datum, step_number] = work.alive[step_number]
    return knows


@kernel
def count_answers(
    source: Lattices,
    agenda: Agenda,
    tasks: np.ndarray,
    starts: np.ndarray,
    draws: np.ndarray,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Put each question so many times, and count how often each of its tasks gets the answer that it wants."""
    for question in range(len(draws)):
        first = tasks[starts[question]]
        for _ in range(draws[question] if first.first < first.end else 0):
            lattice = _begin(source, agenda, first, learner, plan, plan.usual, work, rng)
            _draw(source, lattice, learner, plan.usual, work, rng)
            for task in range(starts[question], starts[question + 1]):
                counts[task] += _spells(source, agenda, tasks[task].answer, learner, work)
            if learner.memory[0].stop:
                return
