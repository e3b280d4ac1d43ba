"""What the rest of graphot may ask of a step of a sub-GEN. The steps themselves are in gen/operators."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from graphot.model.errors import Place
from graphot.model.inventory import Inventory
from graphot.model.structure import Structure
from graphot.model.symbols import (
    Chain,
    Pattern,
    Symbol,
)

Marks = tuple[tuple[str, float], ...]
"""Names of constraints, or templates for names, each with a number of marks."""

Texts = tuple[str, ...]

ANYWHERE = Chain()

UNSTATED = Place("")
"""The place of a step that follows from others."""

BEYOND_BOUND = "beyond the bound"


@dataclass(frozen=True)
class Step(ABC):
    """A kind of step overrides `build`, and whichever of the other answers are wrong for it.

    Faithfulness counts the changes of a step that `corresponds`. One that `rewrites_whole` makes each form anew, and
    one that works `word_by_word` looks at no context. One that `reads_forms` is built for the very forms that reach
    it. One that `has_own_turn` applies at a fixed point of its sub-GEN, wherever its line is, and one that `associates`
    changes a tier. `families` are the kinds of `Family` that it gives marks to.
    """

    place: Place

    corresponds: ClassVar[bool] = False
    reads_forms: ClassVar[bool] = False
    has_own_turn: ClassVar[bool] = False
    associates: ClassVar[bool] = False
    rewrites_whole: ClassVar[bool] = False
    word_by_word: ClassVar[bool] = False
    reads_words: ClassVar[bool] = False
    looks_up: ClassVar[bool] = False
    cuts_syllables: ClassVar[bool] = False
    families: ClassVar[Texts] = ()

    @abstractmethod
    def build(self, sub_gen: Any, alphabet: Sequence[Symbol]) -> Any:
        """Its transducer, a `Machine` that reads these symbols, as a part of a `SubGen`."""

    def parts(self) -> tuple[Step, ...]:
        """The steps whose transducers are built for it, and applied one after another."""
        return (self,)

    def sees(self, trace: Symbol) -> bool:
        """Whether its transducer reads a trace. Those that it does not read pass through it."""
        return self.rewrites_whole or self.reads_forms

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return True

    @property
    def places(self) -> Texts:
        """The roles that it gives to segments by their position."""
        return ()

    @property
    def edits(self) -> bool:
        """Whether it may change which segments a form has."""
        return self.corresponds and not self.places

    @property
    def removes(self) -> bool:
        """Whether a segment may be left without one of its own."""
        return self.edits

    @property
    def tells_morphemes_apart(self) -> bool:
        return False

    @property
    def fuses(self) -> bool:
        return False

    @property
    def splits(self) -> bool:
        return False

    @property
    def overtakes(self) -> int:
        """The most segments that it lets pass another."""
        return 0

    @property
    def size(self) -> int:
        """The number of changes that its lines were expanded into."""
        return 0

    @property
    def hides_prosody(self) -> bool:
        return False

    @property
    def refusal(self) -> str:
        """Why a form that has no path through this step has none, if more can be said than that."""
        return ""

    def inputs(self) -> list[str]:
        """The forms that it names as its inputs."""
        return []

    def outputs(self) -> list[tuple[str, Place]]:
        """The forms that it names as its outputs."""
        return []

    def marks(self) -> list[tuple[str, Place]]:
        """The constraints that its lines give marks to."""
        return []

    def written(self) -> set[str]:
        """The symbols that its lines name as results."""
        return set()

    def choices(self) -> list[str]:
        """The forms that it chooses among, or the symbols that it may but need not change."""
        return [form for form, _ in self.outputs()]

    def joined(self, other: Step) -> Step | None:
        """One step for this and the one on the next line, if they apply together."""
        return None

    @property
    def is_gradual(self) -> bool:
        """Whether it builds prosodic structure one piece at a time, and keeps what is there."""
        return False

    def at_once(self) -> Step:
        """The same for a sub-GEN that does not make one change at a time."""
        return self

    def with_room(self, more: int) -> Step:
        """The same with a higher bound on insertion. What only that allows has a note of the kind BEYOND_BOUND."""
        return self

    def patterns(self) -> list[tuple[Pattern, Place]]:
        """What each of its lines looks for in a form."""
        return []

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        """For each line that changes features, the segments that the inventory has no result for."""
        return {}

    def leaves(self, before: Structure) -> Structure:
        """The structure that forms can have after this step."""
        return before
