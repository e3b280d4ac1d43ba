"""The update rules. Each sees the constraints that either path violates, and moves their values.

A constraint is *up* if the learner's own path violates it more than the target does, and *down* if less.
"""

from typing import Any, NamedTuple

import numpy as np

from graphot.engine.jit import inlined, routine, signed
from graphot.engine.noise import uniform
from graphot.model.settings import UPDATES

(
    SYMMETRIC_ALL,
    SYMMETRIC_ALL_SKIPPABLE,
    SYMMETRIC_ONE,
    WEIGHTED_UNCANCELLED,
    WEIGHTED_ALL,
    MAGRI,
    WEIGHTED_ALL_UP_HIGH_DOWN,
    ALL_UP_HIGH_DOWN,
    ALL_UP_HIGH_DOWN_2012,
    DEMOTION_ONLY,
    EDCD,
    EDCD_VACATION,
    RANDOM,
) = range(len(UPDATES))

# GRIP's targets are means, so a difference can be a rounding error.
LEAST = 1e-9
NONE = -1


class UpdateRule(NamedTuple):
    """`by_marks` multiplies a constraint's step by its difference in marks; `share_by_marks` also counts it so."""

    rule: int
    plasticity: float
    by_marks: bool
    share_by_marks: bool
    leak: float
    gap: float


class Sides(NamedTuple):
    """How many constraints are up and down, and the highest of each, or NONE."""

    ups: float
    downs: float
    top_up: int
    top_down: int


@routine
def update(
    constraints: np.ndarray, touched: np.ndarray, fixed: np.ndarray, step: UpdateRule, right: bool, rng: np.ndarray
) -> None:
    """If the answer was `right`, only a difference in marks is an error."""
    sides, rule = _sides(constraints, touched, step), step.rule
    if right and not (sides.ups or sides.downs):
        return
    if rule == SYMMETRIC_ALL or (rule == SYMMETRIC_ALL_SKIPPABLE and sides.ups):
        _move_all(constraints, touched, step, 1.0, 1.0, signed(NONE))
    elif rule == SYMMETRIC_ONE:
        _symmetric_one(constraints, step, rng)
    elif rule == WEIGHTED_ALL:
        _weighted_all(constraints, touched, step)
    elif rule == RANDOM:
        _random(constraints, rng)
    elif rule == DEMOTION_ONLY and sides.downs:
        _move(constraints[sides.top_down], step, -1.0)
    elif not (sides.ups and sides.downs):
        return
    elif rule == WEIGHTED_UNCANCELLED:
        _move_all(constraints, touched, step, 1 / sides.ups, 1 / sides.downs, signed(NONE))
    elif rule in (MAGRI, WEIGHTED_ALL_UP_HIGH_DOWN):
        _all_up_undominated_down(constraints, touched, step, sides, sides.ups + (rule == MAGRI))
    elif rule in (ALL_UP_HIGH_DOWN, ALL_UP_HIGH_DOWN_2012):
        _all_up_highest_down(constraints, touched, step, sides, sides.ups + (rule == ALL_UP_HIGH_DOWN_2012))
    else:
        _edcd(constraints, touched, step, constraints[sides.top_up].value)
    if step.gap:
        keep_apart(constraints, fixed, step.gap)
    else:
        _honour(constraints, fixed, step.plasticity)


@inlined
def _side(constraint: Any) -> int:
    return (constraint.own - constraint.target > LEAST) - (constraint.target - constraint.own > LEAST)


@inlined
def _is_above(one: Any, other: Any) -> bool:
    return one.stratum < other.stratum or (one.stratum == other.stratum and one.height > other.height)


@inlined
def _sides(constraints: np.ndarray, touched: np.ndarray, step: UpdateRule) -> Sides:
    ups = downs = 0.0
    top_up = top_down = NONE
    for index in touched:
        constraint = constraints[index]
        amount = abs(constraint.own - constraint.target) if step.share_by_marks else 1.0
        if _side(constraint) > 0:
            ups += amount
            top_up = index if top_up == NONE or _is_above(constraint, constraints[top_up]) else top_up
        elif _side(constraint) < 0:
            downs += amount
            top_down = index if top_down == NONE or _is_above(constraint, constraints[top_down]) else top_down
    return Sides(ups, downs, top_up, top_down)


@inlined
def _shift(constraint: Any, step: UpdateRule, amount: float) -> None:
    constraint.value += step.plasticity * constraint.plasticity * (amount - abs(amount) * constraint.value * step.leak)


@inlined
def _move(constraint: Any, step: UpdateRule, share: float) -> None:
    _shift(constraint, step, share * abs(constraint.own - constraint.target) if step.by_marks else share)


@routine
def _move_all(
    constraints: np.ndarray, touched: np.ndarray, step: UpdateRule, up: float, down: float, pivot: int
) -> None:
    """Every up constraint rises by `up`, and every down one falls by `down`, unless a `pivot` is above it."""
    for index in touched:
        side = _side(constraints[index])
        if side > 0 or (side < 0 and (pivot == NONE or not _is_above(constraints[pivot], constraints[index]))):
            _move(constraints[index], step, up if side > 0 else -down)


@inlined
def _symmetric_one(constraints: np.ndarray, step: UpdateRule, rng: np.ndarray) -> None:
    if len(constraints):
        constraint = constraints[int(uniform(rng) * len(constraints))]
        _move(constraint, step, float(_side(constraint)))


@inlined
def _weighted_all(constraints: np.ndarray, touched: np.ndarray, step: UpdateRule) -> None:
    """As weighted-uncancelled, but marks that the two paths share are not cancelled first."""
    owns = targets = 0
    for index in touched:
        owns += constraints[index].own > 0
        targets += constraints[index].target > 0
    for index in touched[: len(touched) if owns else 0]:
        constraint = constraints[index]
        if constraint.target > 0:
            _shift(constraint, step, -(constraint.target if step.by_marks else 1.0) / targets)
        if constraint.own > 0:
            _shift(constraint, step, (constraint.own if step.by_marks else 1.0) / owns)


@inlined
def _all_up_undominated_down(
    constraints: np.ndarray, touched: np.ndarray, step: UpdateRule, sides: Sides, parts: float
) -> None:
    """Magri (2012): the down constraints that no up constraint dominates fall, and the up ones share what they lose."""
    pivot, demoted = sides.top_up, 0
    for index in touched:
        demoted += _side(constraints[index]) < 0 and not _is_above(constraints[pivot], constraints[index])
    _move_all(constraints, touched, step, demoted / parts, 1.0, pivot)


@inlined
def _all_up_highest_down(
    constraints: np.ndarray, touched: np.ndarray, step: UpdateRule, sides: Sides, parts: float
) -> None:
    _move_all(constraints, touched, step, 1 / parts, 0.0, signed(NONE))
    _move(constraints[sides.top_down], step, -1.0)


@inlined
def _edcd(constraints: np.ndarray, touched: np.ndarray, step: UpdateRule, pivot: float) -> None:
    """Tesar and Smolensky (1998). With vacation, all that is already below the pivot first makes room."""
    demoted = 0
    for index in touched:
        demoted += _side(constraints[index]) < 0 and constraints[index].value >= pivot
    for index in range(len(constraints) if step.rule == EDCD_VACATION else 0):
        if constraints[index].value < pivot:
            constraints[index].value -= demoted * step.plasticity * constraints[index].plasticity
    for index in touched:
        constraint = constraints[index]
        if _side(constraint) < 0 and constraint.value >= pivot and constraint.plasticity:
            constraint.value = pivot - step.plasticity * constraint.plasticity


@inlined
def _random(constraints: np.ndarray, rng: np.ndarray) -> None:
    """A fresh ranking, so spread out that noise does not reorder it."""
    for index in range(len(constraints)):
        if constraints[index].plasticity:
            constraints[index].value = uniform(rng) * 1e9


@inlined
def keep_apart(constraints: np.ndarray, fixed: np.ndarray, gap: float) -> None:
    """As in OTSoft, the higher of a fixed pair is pushed up. One that is frozen holds the lower down instead."""
    for pair in range(len(fixed) - 1, -1, -1):
        higher, lower = constraints[fixed[pair, 0]], constraints[fixed[pair, 1]]
        if higher.plasticity:
            higher.value = max(higher.value, lower.value + gap)
    for pair in range(len(fixed)):
        higher, lower = constraints[fixed[pair, 0]], constraints[fixed[pair, 1]]
        lower.value = min(lower.value, higher.value - gap)


@inlined
def _honour(constraints: np.ndarray, fixed: np.ndarray, plasticity: float) -> None:
    """As in Praat, the lower of a fixed pair steps down until it is below the higher again."""
    for pair in range(len(fixed) if plasticity else 0):
        excess = constraints[fixed[pair, 1]].value - constraints[fixed[pair, 0]].value
        constraints[fixed[pair, 1]].value -= max(np.floor(excess / plasticity + LEAST) + 1, 0.0) * plasticity
