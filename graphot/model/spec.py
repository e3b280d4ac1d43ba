"""A grammar as it was written down, whichever kind of file it came from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from graphot.model.constraints import Constraint, Home, matcher
from graphot.model.data import Datum
from graphot.model.errors import Place
from graphot.model.levels import Level
from graphot.model.lexicon import LexiconPlan
from graphot.model.operators import Step
from graphot.model.settings import Settings
from graphot.model.symbols import SymbolClass

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Tableaus:
    """Listed candidates: each has a form on every level, and a row of `violations` with a column per constraint."""

    forms: list[tuple[str, ...]]
    violations: np.ndarray


class Order(NamedTuple):
    """`A >> B, C`: tiers from the top down. Each entry is a name, a template, or a group such as `markedness`."""

    tiers: tuple[tuple[str, ...], ...]
    place: Place | None = None


class Assignment(NamedTuple):
    """A number for the constraints that `target` selects, or a formula over the fields of its template."""

    target: str
    value: float | Callable[[dict[str, str]], float]
    place: Place | None = None


class Expectation(NamedTuple):
    """The outputs that an input's winners should have, under the file's ranking or under `rank`.

    `via` gives forms that the winners should have on inner levels.
    """

    input: str
    outputs: tuple[str, ...]
    rank: str = ""
    place: Place | None = None
    via: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Spec:
    """`gens[i]` maps level i to level i + 1. A grammar has either those or `tableaus`.

    `short_names` maps a constraint's other name to its own. `further_inputs` are known to comprehension though no
    datum has them. The constraints in `apart` have their homes in several strata, and are one constraint in each.
    """

    name: str
    levels: tuple[Level, ...]
    constraints: tuple[Constraint, ...] = ()
    gens: tuple[tuple[Step, ...], ...] = ()
    tableaus: Tableaus | None = None
    lexicon: LexiconPlan = field(default_factory=LexiconPlan)
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    restore: int | None = None
    dropped: tuple[str, ...] = ()
    ranks: tuple[Order, ...] = ()
    fixed: tuple[Order, ...] = ()
    strata: Order | None = None
    starts: tuple[Assignment, ...] = ()
    plasticities: tuple[Assignment, ...] = ()
    data: tuple[Datum, ...] = ()
    data_hint: str = ""
    expectations: tuple[Expectation, ...] = ()
    settings: Settings = field(default_factory=Settings)
    classes: dict[str, SymbolClass] = field(default_factory=dict)
    short_names: dict[str, str] = field(default_factory=dict)
    further_inputs: tuple[str, ...] = ()
    apart: dict[str, tuple[Home, ...]] = field(default_factory=dict)

    @property
    def last(self) -> int:
        return len(self.levels) - 1

    def qualified(self, name: str, home: Home) -> str:
        """A constraint's name, with its level after it if it is one of those that are `apart`."""
        if not (homes := self._homes_apart(name)):
            return name
        near = [other for other in homes if other.level == home.level] or homes[:1]
        level = self.levels[near[0].level].name
        if len(near) > 1 and home.mapping:
            return f"{name} ({self.levels[home.level - 1].name} => {level})"
        return f"{name} ({level})"

    def unqualified(self, name: str) -> str:
        if not self.apart:
            return name
        plain = name.rpartition(" (")[0]
        return plain if any(self.qualified(plain, home) == name for home in self._homes_apart(plain)) else name

    def _homes_apart(self, name: str) -> tuple[Home, ...]:
        return next((homes for template, homes in self.apart.items() if matcher(template).fullmatch(name)), ())


@dataclass(frozen=True, eq=False)
class Training:
    """What a ranking was learned with: the grammar, with its data and its lexicon listed, and the settings."""

    spec: Spec
    settings: Settings
