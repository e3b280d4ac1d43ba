"""A learner as kernels hold her, and the paths that she draws."""

from typing import NamedTuple

import numpy as np

from graphot.compiled.data import Agenda
from graphot.engine.deferred import Lattices, fetch, latest, stored
from graphot.engine.elimination import DecisionRule, Workspace, lattice_in
from graphot.engine.jit import inlined, routine
from graphot.engine.noise import gaussian
from graphot.engine.sampling import choose, distribute, mean_marks, spells
from graphot.learning.updates import UpdateRule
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
def disturb(columns: np.ndarray, learner: LearnerState, noise: float, rng: np.ndarray) -> None:
    """Noise is drawn only for the constraints of a lattice, and once for each time on the clock."""
    now = learner.memory[0].clock
    for column in range(len(columns)):
        constraint = learner.constraints[columns[column].constraint]
        if constraint.drawn != now:
            constraint.drawn = now
            constraint.disharmony = constraint.value + (noise * constraint.spread * gaussian(rng) if noise else 0.0)


@inlined
def draw_in_place(
    source: Lattices, lattice: int, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray
) -> float:
    """Leave one path in `work.alive`, and return the log of the number that tied."""
    disturb(lattice_in(stored(source), lattice).columns, learner, draw.noise, rng)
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
def draw_path(
    source: Lattices, lattice: int, learner: LearnerState, draw: Draw, work: Workspace, rng: np.ndarray
) -> float:
    """Only the commonest draw is worth a copy of the code; all others share this one."""
    return draw_in_place(source, lattice, learner, draw, work, rng)


@inlined
def has_spelled(source: Lattices, agenda: Agenda, form: int, learner: LearnerState, work: Workspace) -> bool:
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
def count_marks(source: Lattices, path: np.ndarray, learner: LearnerState, own: float) -> None:
    """Count the marks of the last path drawn, as the learner's own (1) or as the target's (0)."""
    pack, number = latest(source, learner.memory[0].lattice)
    part = lattice_in(pack, number)
    for step in range(learner.memory[0].length):
        index = part.arcs[path[step]].bundle
        while index:
            bundle = part.bundles[index]
            marks = np.float64(bundle.times) / part.columns[bundle.column].scale
            _count(learner, part.columns[bundle.column].constraint, marks * own, marks * (1 - own))
            index = bundle.parent


@inlined
def forget(learner: LearnerState) -> None:
    for index in learner.touched[: learner.memory[0].touched]:
        constraint = learner.constraints[index]
        constraint.own = constraint.target = 0.0
        constraint.touched = 0
    learner.memory[0].touched = 0


@inlined
def note_heights(columns: np.ndarray, learner: LearnerState, by_values: bool) -> None:
    for column in range(len(columns)):
        constraint = learner.constraints[columns[column].constraint]
        constraint.height = constraint.value if by_values else constraint.disharmony
