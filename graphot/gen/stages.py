"""The transducers that a form passes through, one after another."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, cast

from graphot.gen.machine import Machine
from graphot.model.errors import LimitError, Place
from graphot.model.symbols import SymbolClass


class Forms(Protocol):
    """What a transducer that depends on length needs to know of the forms that reach it."""

    def lengths(self, counting: SymbolClass) -> range: ...


class Stage(NamedTuple):
    """A transducer on the way to `level`. One that depends on the length of the form is built by `fitted_to`.

    One that `judges` only copies forms and marks them, so it can change places with others of that kind. One that is
    `unfinished` writes what only the next, a part of the same step, can read. Those that are `chained` judge only
    together and in their order, and are never composed in advance. Those of them that are `telling` give the marks, or
    narrow down which the others will allow.
    """

    level: int
    machine: Machine | None
    place: Place | None = None
    word_by_word: bool = False
    fitted_to: Callable[[Forms], Machine] | None = None
    refusal: str = ""
    judges: bool = False
    unfinished: bool = False
    chained: bool = False
    telling: bool = False

    def transducer(self, forms: Forms) -> Machine:
        return self.fitted_to(forms) if self.fitted_to else cast(Machine, self.machine)


@contextmanager
def blaming(place: Place | None, what: str = "") -> Any:
    """Give a limit that was passed its cause."""
    try:
        yield
    except LimitError as error:
        raise type(error)(f"{what} {error.message}".strip(), error.place or place) from None


def machines_of(stages: Iterable[Stage]) -> list[Machine]:
    """The transducers of those stages that do not depend on the length of the form."""
    return [stage.machine for stage in stages if stage.machine is not None]


def composed(stages: Iterable[Stage], most: float = math.inf) -> Machine:
    """Those of the stages that do not depend on the length of the form, as one transducer of at `most` so many arcs."""
    whole, *machines = machines_of(stages)
    for machine in machines:
        if len(whole) <= most and len(whole := whole @ machine) <= most:
            whole = whole.minimized()
    if len(whole) > most:
        raise LimitError(f"This needs more than {most:,} arcs.")
    return whole


def fused(stages: Iterable[Stage], effort: int) -> list[Stage]:
    """Compose neighbours in advance, as long as the result is sure to have no more arcs than `effort`."""
    made: list[Stage] = []
    for stage in stages:
        left, right = made[-1].machine if made else None, stage.machine
        if left is not None and right is not None and not (stage.chained or made[-1].chained):
            simple = made[-1].word_by_word and (stage.word_by_word or right.states <= 2)
            if simple or (not made[-1].word_by_word and left.most_arcs(right) <= effort):
                with blaming(stage.place):
                    made[-1] = joined([made[-1], stage], composed([made[-1], stage]))._replace(word_by_word=simple)
                continue
        made.append(stage)
    return made


def joined(stages: Sequence[Stage], machine: Machine) -> Stage:
    """The stage whose transducer does the work of these."""
    return Stage(stages[-1].level, machine, stages[-1].place, judges=all(stage.judges for stage in stages))
