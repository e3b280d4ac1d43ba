"""The errors that a user can cause. Each names its place, if it has one."""

import difflib
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple


class Place(NamedTuple):
    """A spot in a user's file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    @property
    def brief(self) -> str:
        return f"line {self.line}" if self.line else self.file

    def pointing_at(self, word: str) -> Place:
        return self._replace(column=self.text.find(word) + 1)

    def excerpt(self) -> str:
        """The line, cut to fit a screen, with a caret under the column."""
        skip = max(self.column - 80, 0)
        line = self.text.replace("\t", " ")[skip : skip + 160]
        if not self.column:
            return f"\n    {line}" if line else ""
        indent = sum(not unicodedata.combining(letter) for letter in line[: self.column - 1 - skip])
        return f"\n    {line}\n    {' ' * indent}^"


class GraphotError(Exception):
    """The root of all errors that are the input's fault and not the program's."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}{self.place.excerpt()}" if self.place else self.message


class RuleError(GraphotError):
    """A grammar does not make sense."""


class DataError(GraphotError):
    """A file or a form cannot be read or written."""


class NoPathError(GraphotError):
    """No candidate has the forms asked for. `level` is where the last path was lost."""

    level: int = 0


class LimitError(GraphotError):
    """A request is past one of the limits in `graphot.model.limits`, or has no end."""


class EndlessError(LimitError):
    """A derivation goes in a circle, or its form keeps growing."""


class SettingsError(GraphotError):
    """A setting has a bad value, or does not go with another."""


class StoreError(GraphotError):
    """A database cannot be opened, written or queried."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
