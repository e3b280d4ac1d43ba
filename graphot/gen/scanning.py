"""For faithfulness whose marks depend on a segment's neighbours: contiguity, and order after several steps."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from graphot.engine.tags import Tag
from graphot.gen.machine import FstBuilder, Machine
from graphot.model.faith import Correspondent, Duty, Faith, Scanner
from graphot.model.inventory import Inventory
from graphot.model.steps import Step
from graphot.model.symbols import EDGE, PASSING, WORD_BREAK, Form, Symbol

LOST = f"{PASSING}lost"
"""The role of a segment of the input that is guessed to have no correspondent."""


class Foreseen(Faith):
    """No constraint, but the check of a guess: a segment is deleted just if it was to be LOST."""

    looks_ahead = False
    wants_one = True

    def marks(self, olds: Form, new: Symbol | None, inventory: Inventory) -> int | None:
        return 0 if all((LOST in old.roles) == (new is None) for old in olds) else None

    def marks_of_piece(self, old: Symbol, new: Symbol | None, duty: Duty, inventory: Inventory) -> int | None:
        is_right = new is None if duty == "fails" else duty == "spare" or (new is not None and LOST not in old.roles)
        return 0 if is_right else None

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        return LOST in old.roles


def scanning(
    builder: FstBuilder,
    alphabet: Sequence[Symbol],
    scanner: Scanner,
    correspondent: Callable[[Symbol], Correspondent | None],
    mark: Callable[[int], list[Tag]],
    word_by_word: bool = True,
) -> Machine:
    """Copies forms, with the marks that a scanner gives to the correspondents that their symbols stand for."""

    def kind_of(symbol: Symbol) -> Hashable:
        segment = correspondent(symbol)
        return EDGE if symbol == WORD_BREAK and word_by_word else segment and (scanner.sees(segment),)

    def moves(state: Hashable, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Tag], Hashable]]:
        following, times = (None, 0) if kind == EDGE else scanner.read(state, kind[0]) if kind else (state, 0)
        yield (), mark(times), following

    return builder.labeller(None, alphabet, kind_of, moves)


def overtaking(steps: Sequence[Step]) -> int:
    """The most segments that can pass another. One that is fused or split counts as two."""
    return sum(step.overtakes for step in steps) << sum(step.splits or step.fuses for step in steps)


def order_is_open(steps: Sequence[Step]) -> bool:
    """Whether a step may alter what an earlier one has swapped."""
    first = next((at for at, step in enumerate(steps) if step.overtakes), len(steps))
    return any(step.edits for step in steps[first + 1 :])
