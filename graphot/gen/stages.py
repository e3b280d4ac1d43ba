"""The transducers that a form passes through, one after another."""

from collections.abc import Callable, Iterable
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

from graphot.gen.machine import Machine
from graphot.model.errors import LimitError, Place


class Stage(NamedTuple):
    """A transducer on the way to `level`. One that depends on the length of the form is built by `fitted_to`."""

    level: int
    machine: Machine | None
    place: Place | None = None
    word_by_word: bool = False
    fitted_to: Callable[[Machine], Machine] | None = None
    refusal: str = ""


@contextmanager
def blaming(place: Place | None, what: str = "") -> Any:
    """Give a limit that was passed its cause."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{what} {error.message}".strip(), error.place or place) from None


def composed(stages: Iterable[Stage]) -> Machine:
    """Those of the stages that do not depend on the length of the form, as one transducer."""
    machines = (stage.machine for stage in stages if stage.machine is not None)
    return reduce(lambda left, right: (left @ right).minimized(), machines)
