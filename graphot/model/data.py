"""Learning data, and the one request that every evaluation makes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from graphot.model.errors import Place
from graphot.model.symbols import Form

Lexicon = dict[str, tuple[str, ...]]
"""Each morpheme's morphs, as they are spelled."""

Shown = tuple[tuple[int, str], ...]
"""Boundaries, each with the number of a level."""


@dataclass(frozen=True)
class Datum:
    """The forms that a learner is given, by level number, and how often. `extra` keeps a table's other columns.

    If it stands for rows that differ in those, they are its `parts`.
    """

    forms: dict[int, str]
    count: float = 1.0
    extra: dict[str, str] = field(default_factory=dict)
    place: Place | None = field(default=None, compare=False)
    parts: tuple[Datum, ...] = field(default=(), repr=False)

    @property
    def input(self) -> str:
        """The form on the highest level given; empty if the overt form is all there is."""
        return self.forms[min(self.forms)] if len(self.forms) > 1 else ""

    @property
    def output(self) -> str:
        return self.forms[max(self.forms)]


def inputs_of(data: Iterable[Datum]) -> tuple[str, ...]:
    """The different forms that the data have on the first level."""
    return tuple(dict.fromkeys(datum.forms[0] for datum in data if 0 in datum.forms))


class Request(NamedTuple):
    """All paths from level `top` to level `bottom` that have the `given` forms.

    Production gives the top, comprehension the bottom, and parsing both. A form that has no boundary of some kind
    matches any, unless that boundary is `shown` on its level. A form at the top that an earlier evaluation has made
    comes with its `symbols`, which have roles that no text shows.
    """

    top: int
    bottom: int
    given: tuple[tuple[int, str], ...]
    shown: Shown = ()
    symbols: Form | None = None

    def opening(self, bottom: int) -> Request:
        """The request of its first form alone, down to a level."""
        return Request(self.top, bottom, self.given[:1], (), self.symbols)

    @classmethod
    def of(cls, top: int, bottom: int, forms: dict[int, str]) -> Request:
        return cls(top, bottom, tuple(sorted(forms.items())))
