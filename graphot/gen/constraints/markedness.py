"""Constraints on a level, as transducers that copy a form and mark it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from graphot.gen.machine import Move
from graphot.gen.patterns import Matcher
from graphot.gen.stages import Stage
from graphot.gen.sub_gen import SubGen
from graphot.model.constraints import Constraint, Surroundings, Test
from graphot.model.errors import RuleError
from graphot.model.files import Files
from graphot.model.symbols import (
    ANY_SEGMENT,
    BOUNDARIES,
    EDGE,
    TRACE,
    Chain,
    Maybe,
    Pattern,
    Symbol,
    SymbolClass,
    classes_in,
)
from graphot.model.tiers import Tier


@dataclass(frozen=True)
class Ban(Test):
    """One mark wherever a match of the pattern ends. Segments outside the `tier` are invisible.

    On a tier of `autosegments`, the pattern sees those in the place of their bearers.
    """

    pattern: Pattern
    tier: SymbolClass = ANY_SEGMENT
    autosegments: Tier | None = None

    def patterns(self) -> list[Pattern]:
        if (tier := self.autosegments) is None:
            return [self.pattern, self.tier]
        linked = SymbolClass.having(*map(tier.role, tier.values))
        return [self.pattern, *(Maybe(found & linked) for found in classes_in(self.pattern))]

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        segments, place = around.level.inventory.segments, constraint.place
        if around.level.kind != "segments" or not place:
            return
        if not _can_match(self.pattern, {*segments, *BOUNDARIES, EDGE.text}):
            files.note("This constraint is never violated, since no segment has the values that it names.", place)
        elif not _can_match(self.pattern, {*self.tier.texts(segments), *BOUNDARIES, EDGE.text}):
            files.refuse(RuleError("This can never apply: its pattern needs a segment that is not on its tier.", place))

    def build(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Stage]:
        tier = self.autosegments
        seen = {s: tier.begun_by(s) if tier and not _is_plain_boundary(s) else [s] for s in (*alphabet, EDGE)}
        matcher = Matcher(
            self.pattern, [*{s: None for own in seen.values() for s in own}], constraint.place, True, self.tier
        )
        mark = cache(lambda times: sub_gen.mark(constraint.name, times, constraint.home))

        def moves(state: int) -> Iterator[Move]:
            for symbol, own in seen.items():
                following, times = state, 0
                for piece in own:
                    following = matcher.after(following, piece)
                    times += following in matcher.accepting and matcher.sees(piece)
                yield (symbol,), (symbol,), mark(times), following

        machine = sub_gen.builder.explore(matcher.after(matcher.start, EDGE), moves, constraint.place)
        return [Stage(sub_gen.level, machine, constraint.place)]


def _is_plain_boundary(symbol: Symbol) -> bool:
    return symbol.is_boundary and TRACE not in symbol.roles


def _can_match(pattern: Pattern, texts: set[str]) -> bool:
    if isinstance(pattern, SymbolClass):
        return any(kind.texts is None or texts.intersection(kind.texts) for kind in pattern.kinds)
    if isinstance(pattern, Maybe):
        return True
    return (all if isinstance(pattern, Chain) else any)(_can_match(part, texts) for part in pattern.parts)
