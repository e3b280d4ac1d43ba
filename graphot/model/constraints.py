"""What constraints count. A name with {fields} is a template, and defines a family."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from graphot.model.errors import Place
from graphot.model.symbols import ANY_SEGMENT, Kind, Pattern, SymbolClass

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
class Ban:
    """One mark wherever a match of the pattern ends. Segments outside the tier are invisible."""

    pattern: Pattern
    tier: SymbolClass = ANY_SEGMENT

    def patterns(self) -> list[Pattern]:
        return [self.pattern, self.tier]


@dataclass(frozen=True)
class Align:
    """For each target, one mark for each counted symbol between it and that edge of its word."""

    target: SymbolClass
    left: bool
    counting: SymbolClass = ANY_SEGMENT

    def patterns(self) -> list[Pattern]:
        return [self.target, self.counting]


@dataclass(frozen=True)
class Faith:
    """A constraint on corresponding symbols: `max`, `dep`, `ident`, `linearity`, or a `change` from `scope` to `to`."""

    kind: str
    scope: SymbolClass = ANY_SEGMENT
    features: tuple[str, ...] = ()
    to: SymbolClass = ANY_SEGMENT

    def patterns(self) -> list[Pattern]:
        return [self.scope, self.to]

    @property
    def looks_ahead(self) -> bool:
        """Whether its segments are in the output, and so have the positions that later steps give them."""
        return self.kind not in ("max", "linearity")


@dataclass(frozen=True)
class Family:
    """Marks that an operator assigns; `kind` is a key of FAMILY_FIELDS."""

    kind: str

    def patterns(self) -> list[Pattern]:
        return []


@dataclass(frozen=True)
class Conjunction:
    """One mark for each segment, syllable or word in which both are violated."""

    first: str
    second: str
    domain: str = "segment"

    def patterns(self) -> list[Pattern]:
        return [SymbolClass((Kind(having=("nucleus",)),))] if self.domain == "syllable" else []


Test = Ban | Align | Faith | Family | Conjunction


@dataclass(frozen=True)
class Constraint:
    """Without a test, a constraint has only the marks that rules or tableaus give it."""

    name: str
    home: Home
    test: Test | None = None
    place: Place | None = None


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
