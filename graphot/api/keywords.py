"""The keywords that the public functions take."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TypedDict

from graphot.model.errors import SettingsError, suggestion


class Changes(TypedDict, total=False):
    """Values for some of the `Settings`."""

    learners: int
    steps: int
    noise: float
    plasticity: float
    decay: float
    epochs: int
    schedule: str
    gap: float
    start: float | str
    rank: str
    strata: str
    decision: str
    update: str
    parsing: str
    direction: str
    compare: str
    order: str
    by_marks: bool
    leak: float
    average: float
    temperature: float
    cooling: float
    check: int
    tests: int
    success: float
    criterion: str
    held_out: float
    seed: int


def refusing_unknown[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """A misspelled keyword becomes a SettingsError that suggests the right one."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def checked(*values: P.args, **keywords: P.kwargs) -> T:
        if unknown := [name for name in keywords if name not in known]:
            raise SettingsError(f"{function.__name__} has no setting '{unknown[0]}'.{suggestion(unknown[0], known)}")
        return function(*values, **keywords)

    return checked


def methods_refusing_unknown[T](kind: type[T]) -> type[T]:
    for name, member in list(vars(kind).items()):
        if inspect.isfunction(member) and not name.startswith("_"):
            setattr(kind, name, refusing_unknown(member))
    return kind
