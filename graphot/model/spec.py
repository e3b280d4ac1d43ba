"""A grammar as it was written down, whichever kind of file it came from."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from graphot.model.constraints import Constraint, Home, matcher
from graphot.model.data import Datum
from graphot.model.errors import Place
from graphot.model.files import Reading
from graphot.model.levels import Level
from graphot.model.lexicon import LexiconPlan
from graphot.model.marks import scale_of
from graphot.model.schedule import Schedule
from graphot.model.settings import Settings
from graphot.model.steps import Step
from graphot.model.symbols import SymbolClass

if TYPE_CHECKING:
    import numpy as np


InputSource = Literal["listed", "mapped", "expected", "data", "further"]


@dataclass(frozen=True)
class Tableaus:
    """Listed candidates: each has a form on every level, and a row of `violations` with a column per constraint."""

    forms: list[tuple[str, ...]]
    violations: np.ndarray

    @cached_property
    def scale(self) -> int:
        """The parts of a mark that the engine counts in."""
        if self.violations.dtype.kind != "f":
            return 1
        return scale_of(set(self.violations[self.violations % 1 != 0].tolist()))

    def __repr__(self) -> str:
        """Tells any two apart, which that of an array does not."""
        digest = hashlib.sha256(repr((self.forms, self.violations.dtype)).encode())
        digest.update(self.violations.ravel().data)
        return f"Tableaus({digest.hexdigest()})"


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

    `via` gives forms that the winners should have on inner levels, and `route` some that a derivation should pass.
    """

    input: str
    outputs: tuple[str, ...]
    rank: str = ""
    place: Place | None = None
    via: tuple[tuple[int, str], ...] = ()
    route: tuple[str, ...] = ()


@dataclass(frozen=True)
class Spec:
    """`gens[i]` maps level i to level i + 1. A grammar has either those or `tableaus`.

    `short_names` maps a constraint's other name to its own. `further_inputs` are known to comprehension though no
    datum has them. The constraints in `apart` have their homes in several strata, and are one constraint in each.
    If it is `indexed`, each segment of a candidate has the numbers of those of the input that it corresponds to.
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
    indexed: bool = False
    schedule: Schedule = field(default_factory=Schedule)
    rule_scale: int = 1

    @property
    def scale(self) -> int:
        """The parts of a mark that the engine counts in."""
        return self.tableaus.scale if self.tableaus else self.rule_scale

    @property
    def last(self) -> int:
        return len(self.levels) - 1

    @property
    def level_names(self) -> list[str]:
        return [level.name for level in self.levels]

    @property
    def lexical_level(self) -> int:
        """The level whose forms are made of morphs, or 0 if there is none."""
        return next((level for level, gen in enumerate(self.gens, 1) if any(step.looks_up for step in gen)), 0)

    def inputs_from(
        self, *sources: InputSource, readings: Callable[[Datum], Iterable[str]] = lambda _: ()
    ) -> list[str]:
        """The different inputs that these parts of the grammar name. A datum without one has its `readings`."""
        named: dict[InputSource, Iterable[str]] = {
            "listed": (forms[0] for forms in self.tableaus.forms) if self.tableaus else self.inputs,
            "mapped": (form for gen in self.gens[:1] for step in gen[:1] for form in step.inputs()),
            "expected": (expectation.input for expectation in self.expectations),
            "data": (form for d in self.data for form in ([d.forms[0]] if 0 in d.forms else readings(d))),
            "further": self.further_inputs,
        }
        return list(dict.fromkeys(form for source in sources for form in named[source]))

    def known_inputs(self) -> list[str]:
        """The finite set that comprehension searches."""
        return self.inputs_from("listed") or self.inputs_from("data", "further", "mapped")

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
        name = self.schedule.parted(name)[0]
        if not self.apart:
            return name
        plain = name.rpartition(" (")[0]
        return plain if any(self.qualified(plain, home) == name for home in self._homes_apart(plain)) else name

    def _homes_apart(self, name: str) -> tuple[Home, ...]:
        return next((homes for template, homes in self.apart.items() if matcher(template).fullmatch(name)), ())


@dataclass(frozen=True, eq=False)
class Training:
    """What a ranking was learned with: the grammar, with its data and its lexicon listed, and the settings.

    `reading` is how its tables were read, and `given` names those of its parts that were not its file's.
    """

    spec: Spec
    settings: Settings
    reading: Reading
    given: frozenset[str]
