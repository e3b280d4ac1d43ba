"""What a learner does with a datum that she derives in steps, none of which she hears.

After an error she takes the closest derivation of the datum, and learns from each step of it that she would not take.
"""

from typing import Any

import numpy as np

from graphot.engine.elimination import Workspace, eliminate, lattice_in
from graphot.engine.jit import pasted, routine, signed
from graphot.engine.packing import Pack
from graphot.engine.routes import ASTRAY, ENDED, MOST_STEPS, Routes, follow, settle
from graphot.learning.state import (
    BY_VALUES,
    EIP,
    EIP_TRIES,
    RIP,
    Draw,
    LearnerState,
    LoopSettings,
    count_marks,
    disturb,
    draw_path,
    forget,
    note_heights,
)
from graphot.learning.updates import UpdateRule, update


@routine
def derive(
    pack: Pack, routes: Routes, first: int, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray
) -> tuple[int, int]:
    """Under fresh noise, which holds for all steps. Returns where the `route` that she leaves leads, and its length."""
    learner.memory[0].clock += 1
    lead = signed(first)
    for step in range(MOST_STEPS):
        draw_path(pack, lead, learner, draw, work, rng)
        routes.route[step, 0], routes.route[step, 1] = lead, pack.extents[lead].arc + work.alive[0]
        lead = routes.leads[routes.route[step, 1]]
        if lead < 0:
            return lead, step + 1
    return signed(ASTRAY), signed(0)


@routine
def surely_derives(
    pack: Pack, routes: Routes, task: Any, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray
) -> bool:
    """Whether she derives the datum whichever way each tie goes."""
    if derive(pack, routes, task.parse, learner, draw, work, rng)[0] != ENDED - task.answer:
        return False
    disturb(_columns(pack, routes, task.parse), learner, draw.noise, rng)
    seen, stack, waiting = routes.visits[0], routes.visits[1], 1
    for lattice in range(routes.ends[task.parse] - task.parse):
        seen[lattice] = lattice == 0
    stack[0] = task.parse
    while waiting:
        waiting -= 1
        lattice = signed(stack[waiting])
        for index in range(eliminate(lattice_in(pack, lattice), learner.constraints, draw.rule, work)):
            lead = routes.leads[pack.extents[lattice].arc + work.alive[index]]
            if lead < 0 and lead != ENDED - task.answer:
                return False
            if lead >= 0 and not seen[lead - task.parse]:
                seen[lead - task.parse], stack[waiting] = True, lead
                waiting += 1
    return True


@pasted
def _columns(pack: Pack, routes: Routes, first: int) -> np.ndarray:
    return pack.columns[pack.extents[first].column : pack.extents[routes.ends[first]].column]


@routine
def parse(
    pack: Pack,
    routes: Routes,
    task: Any,
    learner: LearnerState,
    draw: Draw,
    summed: np.bool_,
    work: Workspace,
    rng: np.ndarray,
) -> int:
    """Leave a derivation of the datum in `route`, and return its length: 0 if there is none."""
    disturb(_columns(pack, routes, task.parse), learner, draw.noise, rng)
    settle(pack, routes, task.parse, task.answer, learner.constraints, draw.rule, draw.temperature, summed, work, rng)
    return follow(pack, routes, task.parse, task.answer, summed, rng)


@routine
def _target(
    pack: Pack, routes: Routes, task: Any, learner: LearnerState, plan: LoopSettings, work: Workspace, rng: np.ndarray
) -> int:
    if plan.parsing == EIP and plan.usual.noise:
        for _ in range(EIP_TRIES):
            lead, length = derive(pack, routes, task.parse, learner, plan.usual, work, rng)
            if lead == ENDED - task.answer:
                return length
        return signed(0)
    learner.memory[0].clock += plan.parsing != RIP
    return parse(pack, routes, task, learner, plan.usual, np.bool_(plan.usual.temperature > 0), work, rng)


@routine
def study(
    pack: Pack,
    routes: Routes,
    task: Any,
    fixed: np.ndarray,
    learner: LearnerState,
    plan: LoopSettings,
    rule: UpdateRule,
    work: Workspace,
    rng: np.ndarray,
) -> bool:
    """Returns whether she was right. Under MaxEnt she learns in any case, and so follows the likelihood's gradient."""
    if task.first == task.end:
        return False
    right = derive(pack, routes, task.parse, learner, plan.usual, work, rng)[0] == ENDED - task.answer
    if right and not (plan.compare_paths or plan.usual.temperature):
        return True
    columns = _columns(pack, routes, task.parse)
    disturb(columns, learner, plan.usual.noise, rng)
    note_heights(columns, learner, False)
    length = _target(pack, routes, task, learner, plan, work, rng)
    for column in range(len(columns)):  # Her own steps are those that she would have taken just now.
        constraint = learner.constraints[columns[column].constraint]
        constraint.disharmony, constraint.drawn = constraint.height, learner.memory[0].clock
    note_heights(columns, learner, plan.order == BY_VALUES)
    for step in range(length):
        lattice, target = routes.route[step, 0], routes.route[step, 1]
        first_arc = pack.extents[lattice].arc
        forget(learner)
        draw_path(pack, lattice, learner, plan.usual, work, rng)
        if plan.usual.temperature or routes.leads[first_arc + work.alive[0]] != routes.leads[target]:
            count_marks(pack, work.alive, learner, 1.0)
            work.alive[0] = target - first_arc
            count_marks(pack, work.alive, learner, 0.0)
            update(learner.constraints, learner.touched[: learner.memory[0].touched], fixed, rule, True, rng)
    return right
