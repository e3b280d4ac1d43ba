"""Words and morphemes as feature bundles, written `N{an.g=M num=PL}*` (van Leussen 2020, §5.2.4)."""

import re
from functools import lru_cache
from typing import NamedTuple

from graphot.model.errors import DataError

Feature = tuple[str, str]

_WORD = re.compile(r"([^\s{},+]+)\s*\{([^{}]*)\}\s*(\*?)")
_FEATURE = re.compile(r"(^|\.|\s)\s*(\w+)\s*=\s*([^\s.=]+)")


class Word(NamedTuple):
    """A word, or a morpheme of one. An affix has no concept; fixed features never leave theirs."""

    pos: str
    concept: str = ""
    fixed: tuple[Feature, ...] = ()
    selected: tuple[Feature, ...] = ()
    head: bool = False

    def __str__(self) -> str:
        stem = self.concept + "".join(f".{attribute}={value}" for attribute, value in self.fixed)
        inside = " ".join([stem, *(f"{attribute}={value}" for attribute, value in self.selected)]).strip()
        return f"{self.pos}{{{inside}}}{'*' if self.head else ''}"

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(sorted(self.fixed + self.selected))


@lru_cache(maxsize=1 << 17)
def read_word(text: str) -> Word:
    match = _WORD.fullmatch(text.strip())
    if not match:
        raise DataError(f"'{text.strip()}' is not a word such as N{{car.g=F num=SG}}*.")
    pos, inside, star = match.groups()
    found = list(_FEATURE.finditer(inside))
    concept = inside[: found[0].start()] if found else inside
    if found and _FEATURE.sub("", inside[found[0].start() :]).strip():
        raise DataError(f"In '{text.strip()}', only features such as num=SG may follow the concept.")
    if len({feature[2] for feature in found}) < len(found):
        raise DataError(f"'{text.strip()}' has two values for one attribute.")
    fixed = sorted((feature[2], feature[3]) for feature in found if feature[1] == ".")
    selected = sorted((feature[2], feature[3]) for feature in found if feature[1] != ".")
    return Word(pos, concept.strip(), tuple(fixed), tuple(selected), bool(star))
