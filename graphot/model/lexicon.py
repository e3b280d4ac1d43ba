"""What a rule file says about its lexicon."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from graphot.model.data import Datum, Lexicon
from graphot.model.errors import DataError
from graphot.model.levels import Level
from graphot.model.symbols import EMPTY

STEM = "_"
AFTER, BEFORE, WITH, ALONE = "after", "before", "with", "alone"

_CONDITIONED = re.compile(f"(.+) / (?:({AFTER}|{BEFORE}|{WITH}) (.+)|({ALONE}))")


class Key(NamedTuple):
    """The left side of an entry: the `name` of one or more morphemes, and any `condition` on what is `listed`."""

    name: str
    condition: str = ""
    listed: str = ""

    @classmethod
    def read(cls, text: str) -> Key:
        match = _CONDITIONED.fullmatch(text)
        return cls(match[1], match[2] or match[4], match[3] or "") if match else cls(text)

    def lists(self, item: str) -> bool:
        return item == self.listed or item in self.listed.split()

    def __str__(self) -> str:
        return f"{self.name} / {self.condition} {self.listed}".strip() if self.condition else self.name


def sides_of(morph: str, level: Level) -> tuple[str | None, str]:
    """What a morph has before its stem, if it has a place for that, and what it has after."""
    if STEM not in morph or level.kind != "segments" or any(STEM in own for own in level.inventory.spellings):
        return None, morph
    if morph.count(STEM) > 1:
        raise DataError(f"'{morph}' has more than one {STEM} for its stem.")
    before, after = morph.split(STEM)
    return before, after


def canonical_morph(level: Level, morph: str) -> str:
    before, after = sides_of(morph, level)
    if before is None:
        return level.canonical(after)
    sides = ("" if (text := level.canonical(side)) == EMPTY else text for side in (before, after))
    return (f" {STEM} " if level.spaced else STEM).join(sides).strip()


@dataclass(frozen=True)
class LexiconPlan:
    """Where a lexicon comes from, and how it is then filtered and extended.

    With `odds`, induction first cuts phrases into words, and keeps the cuts within those odds of the best.
    `affixes` pairs a feature such as `num=PL` (or "" for the rest) with the morphs that its affixes may have.
    `abstract` pairs an abstract segment with the segment whose alternation it stands for.
    """

    entries: Lexicon = field(default_factory=dict)
    induce: bool = False
    margin: int = 3
    odds: int = 0
    affixes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    abstract: tuple[tuple[str, str], ...] = ()
    evidence: tuple[Datum, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, dict[Key, tuple[str, ...]]]:
        """The entries of each morpheme, or of each run of morphemes."""
        found: dict[str, dict[Key, tuple[str, ...]]] = {}
        for text, morphs in self.entries.items():
            found.setdefault((key := Key.read(text)).name, {})[key] = morphs
        return found

    @cached_property
    def is_plain(self) -> bool:
        """Whether each entry is for one morpheme, wherever that stands, and takes its place."""
        return not any(" " in key or "+" in key or STEM in "".join(morphs) for key, morphs in self.entries.items())
