"""The learning loop (van Leussen 2020, Algorithm 1), for every decision mechanism, parser and update rule."""

import math
from typing import Any

import numpy as np

from graphot.compiled.data import Agenda
from graphot.engine.deferred import Lattices, stored
from graphot.engine.elimination import OT, DecisionRule, Workspace, lattice_in
from graphot.engine.jit import inlined, kernel, pasted, routine
from graphot.engine.noise import uniform
from graphot.engine.routes import ENDED, Routes
from graphot.learning.deriving import derive, parse, study, surely_derives
from graphot.learning.state import (
    BY_PARSE,
    BY_VALUES,
    EIP,
    EIP_TRIES,
    GRIP,
    HELD_OUT,
    RIP,
    TRAINING,
    Draw,
    LearnerState,
    Log,
    LoopSettings,
    count_marks,
    disturb,
    draw_in_place,
    draw_path,
    forget,
    has_spelled,
    note_heights,
)
from graphot.learning.updates import UpdateRule, update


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
    draw_path(source, task.parse, learner, draw, work, rng)
    count_marks(source, work.alive, learner, 0.0)
    learner.memory[0].clock += plan.parsing != RIP
    reading = task.first
    while not has_spelled(source, agenda, agenda.readings[reading].form, learner, work):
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
    forget(learner)
    learner.memory[0].clock += 1
    if task.end - task.first == 1:
        return agenda.readings[task.first].lattice
    return agenda.readings[_comprehend(source, agenda, task, learner, plan, draw, work, rng)].lattice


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
        draw_path(source, task.parse, learner, draw, work, rng)
        return True
    expected = plan.parsing == EIP and not task.informed
    for tries in range(1, EIP_TRIES + 1):
        memory.clock += plan.parsing != RIP
        # Without noise, a draw among the parses is exactly what further tries would come to.
        expected &= tries < EIP_TRIES or plan.usual.noise > 0
        draw_path(source, memory.lattice if expected else task.parse, learner, plan.usual, work, rng)
        if not expected or has_spelled(source, agenda, task.answer, learner, work):
            count_marks(source, work.alive, learner, 0.0)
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
    count_marks(source, work.alive, learner, 1.0)
    note_heights(columns, learner, plan.order == BY_VALUES)
    if task.end - task.first == 1 and not _parse(source, agenda, task, learner, plan, work, rng):
        return False
    if plan.order == BY_PARSE:
        disturb(columns, learner, plan.usual.noise, rng)
        note_heights(columns, learner, plan.order == BY_VALUES)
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
    routes: Routes | None,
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
    if routes is not None:
        if strict:
            return surely_derives(stored(source), routes, task, learner, draw, work, rng)
        return derive(stored(source), routes, task.parse, learner, draw, work, rng)[0] == ENDED - task.answer
    ties = draw_path(source, _begin(source, agenda, task, learner, plan, draw, work, rng), learner, draw, work, rng)
    right = has_spelled(source, agenda, task.answer, learner, work)
    if right and strict and ties > 0 and task.end - task.first == 1 and not task.informed:
        return draw_path(source, task.parse, learner, draw, work, rng) > ties - 1e-9
    return right


@pasted
def _error(
    source: Lattices,
    routes: Routes | None,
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
            source,
            routes,
            agenda,
            agenda.table[_pick(cumulative, rng), test % ways],
            learner,
            plan,
            np.bool_(False),
            work,
            rng,
        )
        if learner.memory[0].stop:
            break
    return wrong / plan.tests


@pasted
def _knows_all(
    source: Lattices,
    routes: Routes | None,
    agenda: Agenda,
    count: int,
    learner: LearnerState,
    plan: LoopSettings,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    for datum in range(count):
        for way in range(agenda.table.shape[1]):
            if not _is_right(
                source, routes, agenda, agenda.table[datum, way], learner, plan, np.bool_(True), work, rng
            ):
                return False
    return True


@kernel
def learn(
    source: Lattices,
    routes: Routes | None,
    agenda: Agenda,
    cumulative: np.ndarray,
    fixed: np.ndarray,
    learner: LearnerState,
    plan: LoopSettings,
    log: Log,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """Train and test one learner. True if a check found that she knows all the data.

    Only a grammar that derives has `routes`. The branches for them are not compiled for any other.
    """
    memory, tasks, count = learner.memory[0], agenda.table, len(log.produced)
    rule, plasticity, by_marks, share_by_marks, leak, gap = plan.step
    epoch, knows = 1, False
    for moment in range(len(log.moments)):
        wrong = tried = 0
        while memory.steps < log.moments[moment] and not knows and not memory.stop:
            while memory.steps * plan.epochs >= epoch * plan.steps:
                epoch, plasticity = epoch + 1, plasticity * plan.decay
            datum = _pick(cumulative[TRAINING], rng)
            for way in range(tasks.shape[1]):
                task = tasks[datum, way]
                if routes is not None:
                    step = UpdateRule(rule, plasticity, by_marks, share_by_marks, leak, gap)
                    right = study(stored(source), routes, task, fixed, learner, plan, step, work, rng)
                    wrong, tried = wrong + (not right), tried + 1
                    continue
                lattice = _begin(source, agenda, task, learner, plan, plan.usual, work, rng)
                # With a constant in it, this copy of the code has no branch for averaging.
                usual = Draw(plan.usual.rule, plan.usual.noise, plan.usual.temperature, False)
                draw_in_place(source, lattice, learner, usual, work, rng)
                right = has_spelled(source, agenda, task.answer, learner, work)
                wrong, tried = wrong + (not right), tried + 1
                whole = plan.compare_paths or task.informed or task.end - task.first > 1
                if (not right or whole) and _correct(source, agenda, task, learner, plan, work, rng):
                    step = UpdateRule(rule, plasticity, by_marks, share_by_marks, leak, gap)
                    update(learner.constraints, learner.touched[: memory.touched], fixed, step, right, rng)
            memory.steps += 1
            if plan.check and memory.steps % plan.check == 0:
                knows = _knows_all(source, routes, agenda, count, learner, plan, work, rng)
        log.curve[moment, TRAINING] = wrong / tried if tried else math.nan
        last = knows or moment == len(log.moments) - 1
        for kind in range(TRAINING if last else HELD_OUT, HELD_OUT + 1):
            log.errors[kind] = _error(source, routes, agenda, cumulative[kind], learner, plan, work, rng)
        log.curve[moment, HELD_OUT] = log.errors[HELD_OUT]
        for index in range(log.snapshots.shape[1]):
            log.snapshots[moment, index] = learner.constraints[index].value
        if last:
            break
    for datum in range(0 if memory.stop else count):
        log.produced[datum] = _is_right(
            source, routes, agenda, tasks[datum, 0], learner, plan, np.bool_(True), work, rng
        )
        if routes is not None:
            for step_number in range(
                parse(stored(source), routes, tasks[datum, 0], learner, plan.best, np.bool_(False), work, rng)
            ):
                log.parses[datum, step_number] = routes.route[step_number, 1]
            continue
        draw_path(source, tasks[datum, 0].parse, learner, plan.best, work, rng)
        for step_number in range(memory.length):
            log.parses[datum, step_number] = work.alive[step_number]
    return knows


@kernel
def count_answers(
    source: Lattices,
    routes: Routes | None,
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
            if routes is not None:
                lead = derive(stored(source), routes, first.parse, learner, plan.usual, work, rng)[0]
                for task in range(starts[question], starts[question + 1]):
                    counts[task] += lead == ENDED - tasks[task].answer
                continue
            lattice = _begin(source, agenda, first, learner, plan, plan.usual, work, rng)
            draw_path(source, lattice, learner, plan.usual, work, rng)
            for task in range(starts[question], starts[question + 1]):
                counts[task] += has_spelled(source, agenda, tasks[task].answer, learner, work)
            if learner.memory[0].stop:
                return
