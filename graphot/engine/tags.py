"""What arcs carry: marks, the symbols of each level, and notes on the choices made."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphot.engine.ragged import Ragged, offsets
from graphot.model.constraints import Home
from graphot.model.levels import Level
from graphot.model.symbols import DIACRITIC, Symbol


class Mark(NamedTuple):
    constraint: str
    times: float
    home: Home


class FormSymbol(NamedTuple):
    """The next symbol of the form on a level."""

    level: int
    symbol: Symbol


class Note(NamedTuple):
    """A choice on the way to a level. It keeps two derivations of the same forms apart.

    A change has what was there `before` and `after` it. Any other choice has only a name, as its `before`.
    """

    level: int
    kind: str
    before: str
    after: str | None = None
    number: int = 0

    @property
    def text(self) -> str:
        return self.before if self.after is None else f"{self.before} → {self.after}"


CHANGES = ("edit", "rule", "tier", "move", "prosody")
"""The kinds of note that a serial sub-GEN allows one of at a time."""

ENTAILED = "entailed"
"""The kind that a note has there if its change is obligatory, or comes with another."""

Tag = Mark | FormSymbol | Note

NO_LEVEL = -1
TAG = np.dtype([("constraint", np.int32), ("times", np.int32), ("level", np.int32), ("spelling", np.int32)])


_LETTER = re.compile(f".{DIACRITIC}*[12]?")


class Legend:
    """Numbers the tags of a set of lattices, and the constraints and spellings in them.

    Forms are the same if they are written the same. So on a level whose symbols are `run_together` they are compared
    by their letters, and t followed by s is the form that the affricate ts is. The `table` counts each
    mark as `scale` parts.
    """

    def __init__(self, tags: Iterable[Tag] = (), run_together: Iterable[int] = (), scale: int = 1) -> None:
        self.tags: list[Tag] = []
        self.run_together, self.scale = sorted(run_together), scale
        self.constraints: dict[str, int] = {}
        self.letters: dict[str, int] = {}
        self._spellings: dict[tuple[int, ...], int] = {}
        self._letters_of: dict[bool, dict[Symbol, list[int]]] = {}
        self._numbers: dict[Tag, int] = {}
        self._table, self._recorded, self._spelled = np.empty(0, TAG), 0, Ragged.of([])
        for tag in tags:
            self.number(tag)

    @classmethod
    def of(cls, levels: Iterable[Level], scale: int) -> Legend:
        return cls((), (number for number, level in enumerate(levels) if level.runs_together), scale)

    def number(self, tag: Tag) -> int:
        number = self._numbers.setdefault(tag, len(self.tags))
        if number == len(self.tags):
            self.tags.append(tag)
        return number

    def marks(self, numbers: np.ndarray) -> list[Mark]:
        """The different marks among the tags with these numbers."""
        return [tag for tag in map(self.tags.__getitem__, np.unique(numbers).tolist()) if isinstance(tag, Mark)]

    def changes(self, tags: Ragged) -> np.ndarray:
        """The number of changes that each row notes."""
        counted = np.array([isinstance(tag, Note) and tag.kind in CHANGES for tag in self.tags], bool)
        return np.diff(offsets(counted[tags.items])[tags.starts])

    def spell(self, level: int, form: Iterable[Symbol]) -> tuple[int, ...]:
        """The numbers of a form's letters."""
        known = self._letters_of.setdefault(level in self.run_together, {})
        for symbol in (form := tuple(form)):
            if symbol not in known:
                apart = level in self.run_together and not symbol.is_boundary
                texts = _LETTER.findall(symbol.spelling) if apart else filter(None, [symbol.spelling])
                known[symbol] = [self.letters.setdefault(text, len(self.letters)) for text in texts]
        return tuple([letter for symbol in form for letter in known[symbol]])

    def spellings(self) -> Ragged:
        """The letters of each `spelling` in the table."""
        if missing := len(self._spellings) + 1 - len(self._spelled.starts):
            new = [*islice(reversed(self._spellings), missing)][::-1]
            self._spelled = Ragged.stacked([self._spelled, Ragged.of(new)])
        return self._spelled

    def table(self) -> np.ndarray:
        """The tags as records, for kernels. A field that does not apply is -1."""
        if len(self._table) < len(self.tags):
            self._table = np.concatenate([self._table, np.empty(len(self.tags), TAG)])
        if new := self.tags[self._recorded :]:
            self._table[self._recorded : len(self.tags)] = [self._record(tag) for tag in new]
            self._recorded = len(self.tags)
        return self._table[: self._recorded]

    def _record(self, tag: Tag) -> tuple[int, int, int, int]:
        if isinstance(tag, Mark):
            parts = round(tag.times * self.scale)
            return self.constraints.setdefault(tag.constraint, len(self.constraints)), parts, NO_LEVEL, -1
        if isinstance(tag, FormSymbol) and tag.symbol.spelling:
            letters = self.spell(tag.level, [tag.symbol])
            return -1, 0, tag.level, self._spellings.setdefault(letters, len(self._spellings))
        return -1, 0, NO_LEVEL, -1
