"""How a grammar's sub-GENs are applied again to their own winners: in strata and cycles, or a change at a time."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from graphot.model.symbols import SymbolClass

PARALLEL = ("parallel", "none")
"""The values of the setting `strata` that make a grammar evaluate all at once."""


class Stratum(NamedTuple):
    """It `adds` the morphemes of a class. A cyclic one has its first cycle on the bare 'root', or with an 'affix'."""

    name: str
    adds: SymbolClass = SymbolClass(())
    first_cycle: Literal["", "root", "affix"] = ""
    joins_words: bool = False


@dataclass(frozen=True)
class Schedule:
    """The sub-GENs into the `serial` levels make one change at a time. The one into `level` has the `strata`.

    Each stratum, and each class of morphemes among the `cophonologies`, has a ranking of its own. Its constraints are
    named like `Max (Word)`. A `parallel` schedule is set aside, and leaves the ranking of the last stratum.
    """

    serial: tuple[int, ...] = ()
    level: int = 0
    strata: tuple[Stratum, ...] = ()
    cophonologies: dict[str, SymbolClass] = field(default_factory=dict)
    parallel: bool = False

    def __bool__(self) -> bool:
        return bool(self.serial or self.strata) and not self.parallel

    def is_serial(self, level: int) -> bool:
        return level in self.serial and not self.parallel

    def repeats(self, level: int) -> bool:
        """Whether the sub-GEN into a level is given its own winners."""
        return bool(self) and (level in self.serial or 0 < level == self.level)

    def derives(self, top: int, bottom: int) -> bool:
        """Whether a span has such a sub-GEN."""
        return any(map(self.repeats, range(top + 1, bottom + 1)))

    @cached_property
    def rankings(self) -> tuple[str, ...]:
        return *(stratum.name for stratum in self.strata), *self.cophonologies

    def names(self, constraint: str, level: int) -> list[str]:
        """Those that a constraint of a level has in a ranking of the whole grammar."""
        is_ranked_apart = self and 0 < level == self.level
        return [in_ranking(constraint, name) for name in self.rankings] if is_ranked_apart else [constraint]

    def parted(self, name: str) -> tuple[str, str]:
        """A name without that of its stratum or cophonology, and that one."""
        plain, _, ranking = name.removesuffix(")").rpartition(" (")
        return (plain, ranking) if plain and name[-1] == ")" and ranking in self.rankings else (name, "")

    def position(self, name: str) -> int:
        """That of a constraint's ranking, from 1 on; 0 if it is in no stratum."""
        return ("", *self.rankings).index(self.parted(name)[1])


def in_ranking(constraint: str, ranking: str) -> str:
    return f"{constraint} ({ranking})" if ranking else constraint
