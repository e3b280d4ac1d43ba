"""What constraints count. A name with {fields} is a template, and defines a family."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from graphot.model.errors import Place, RuleError
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.steps import Step
from graphot.model.structure import Structure, absent
from graphot.model.symbols import Chain, Pattern, Symbol

FIELD = re.compile(r"\{([A-Za-z]\w*)\}", re.ASCII)

_FAITHFUL = re.compile(r"ide|id\(|fai|max|dep|\*?map|f:", re.IGNORECASE)

FAMILY_FIELDS = {
    "each mapping": ("in", "out"),
    "onset length": ("n",),
    "coda length": ("n",),
    "disagreement": ("pos", "attribute"),
    "unexpressed": ("pos", "attribute"),
    "fused": ("pos", "attribute"),
    "order": ("pos", "a", "b"),
}


class Home(NamedTuple):
    """Where a mark arises: on the form of a level, or in the mapping into that level."""

    level: int
    mapping: bool


@dataclass(frozen=True)
class Constraint:
    """Without a test, a constraint has only the marks that rules or tableaus give it."""

    name: str
    home: Home
    test: Test | None = None
    place: Place | None = None


class Surroundings(NamedTuple):
    """A level and the `steps` into it. `stages` has the structure before each step, and then that of the level.

    `constraints` are all of the grammar's. It is `dotted` if the forms that its file gives may have syllable breaks.
    """

    level: Level
    steps: Sequence[Step]
    stages: Sequence[Structure]
    constraints: Sequence[Constraint]
    dotted: bool


class Test:
    """What a constraint counts. A kind of constraint, in gen/constraints, overrides the answers that are wrong for it.

    It gives its marks in one of three ways: by a transducer of its own (`build`), from the marks of others (`rebuild`),
    or by being asked by the steps, as `Faith` and `Family` are. If it `looks_ahead`, its segments are in the output.
    """

    looks_ahead: ClassVar[bool] = True
    rebuilds: ClassVar[bool] = False

    def build(self, constraint: Constraint, sub_gen: Any, alphabet: Sequence[Symbol]) -> list[Any]:
        """The `Stage`s that copy a form of these symbols and mark it."""
        return []

    def rebuild(self, constraint: Constraint, sub_gen: Any, stages: list[Any]) -> list[Any]:
        """All the stages into its level, with its own marks added."""
        return stages

    @property
    def can_be_conjoined(self) -> bool:
        return True

    def fields(self) -> tuple[str, ...]:
        """The fields that its name may have."""
        return ()

    def patterns(self) -> list[Pattern]:
        """What it looks for in a form."""
        return []

    def early_patterns(self) -> list[Pattern]:
        """Those of its patterns that it looks for before a change."""
        return [] if self.looks_ahead else self.patterns()

    @property
    def tells_morphemes_apart(self) -> bool:
        return False

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        """Refuse what cannot be meant."""

    def problem(self, name: str, around: Surroundings) -> str | None:
        """Why the structure that it looks for can never be there, if that is so."""
        lack = around.stages[-1].lack(Chain(tuple(self.patterns())))
        return lack and absent(lack, f"on {around.level.name}")

    def violable_unseen(self, violable: set[str]) -> bool:
        """Whether it may be violated though no transducer that is built in advance has its marks."""
        return False


@dataclass(frozen=True)
class Family(Test):
    """Marks that a step assigns; `kind` is a key of FAMILY_FIELDS."""

    kind: str

    def fields(self) -> tuple[str, ...]:
        return FAMILY_FIELDS[self.kind]

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        if not any(self.kind in ("each mapping", *step.families) for step in around.steps):
            raise RuleError(f"Nothing in the sub-GEN into {around.level.name} has '{self.kind}'.", constraint.place)


def fill(template: str, fields: dict[str, str]) -> str:
    return FIELD.sub(lambda match: fields.get(match[1], match[0]), template)


def sounds_faithful(*names: str) -> bool:
    """OTSoft's test, for constraints that have no definition to tell by. Praat's small capitals are looked through."""
    return any(_FAITHFUL.match(re.sub(r"\\s\{|\}", "", name)) for name in names)


@lru_cache(maxsize=1024)
def matcher(template: str) -> re.Pattern[str]:
    """Matches the names of a family's members, with a group for each field."""
    first, *rest = FIELD.split(template)
    names, pattern = rest[::2], re.escape(first)
    for index, (name, text) in enumerate(zip(names, rest[1::2], strict=True)):
        piece = (f"(?P={name})" if name in names[:index] else f"(?P<{name}>.*?)") + re.escape(text)
        # Past the first few fields the earliest fit is final, or a long template could take forever to fail.
        pattern += f"(?>{piece})" if 2 <= index < len(names) - 1 else piece
    return re.compile(pattern)
