"""The sub-GEN that an operator is part of, and the marks that its constraints give to the operator's choices."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, product, takewhile, zip_longest

from graphot.engine.tags import Mark, Note, Tag
from graphot.gen.guesses import GUESSINGS, IN_FOOT, IN_SYLLABLE, NO_GUESSES, Guesses, Guessing
from graphot.gen.machine import FstBuilder
from graphot.model.constraints import Faith, Family, Home, fill, matcher
from graphot.model.spec import Spec
from graphot.model.steps import Marks, Step
from graphot.model.symbols import Form, Symbol, mentions

Correspondence = tuple[Symbol | None, Symbol | None]


def _segments(symbols: Sequence[Symbol]) -> list[Symbol]:
    return [symbol for symbol in symbols if not symbol.is_boundary]


def transposed(before: Sequence[Symbol], after: Sequence[Symbol]) -> bool:
    old, new = ([symbol.text for symbol in _segments(side)] for side in (before, after))
    return len(old) == 2 and old != new == old[::-1]


def aligned(before: Sequence[Symbol], after: Sequence[Symbol]) -> list[Correspondence]:
    """Which symbols correspond, in the order of `after`. A boundary corresponds only to another boundary."""
    segments = _matched(_segments(before), _segments(after), transposed(before, after))
    boundaries = _matched([old for old in before if old.is_boundary], [new for new in after if new.is_boundary])
    pairs: list[Correspondence] = []
    for symbol in after:
        waiting = boundaries if symbol.is_boundary else segments
        while waiting[0][1] is None:
            pairs.append(waiting.pop(0))
        pairs.append(waiting.pop(0))
    return pairs + segments + boundaries


def _matched(before: Sequence[Symbol], after: Sequence[Symbol], swapped: bool = False) -> list[Correspondence]:
    """Equal symbols at the two ends, and the others from the left. Any that are left over are deleted or inserted."""
    if swapped:
        return list(zip(before[::-1], after, strict=True))
    shortest, head, tail = min(len(before), len(after)), 0, 0
    while head < shortest and before[head].text == after[head].text:
        head += 1
    while head + tail < shortest and before[-1 - tail].text == after[-1 - tail].text:
        tail += 1
    old, new = len(before) - tail, len(after) - tail
    return [*zip_longest(before[:old], after[:new]), *zip(before[old:], after[new:], strict=True)]


class SubGen:
    """The mapping into `level`."""

    def __init__(self, spec: Spec, level: int, builder: FstBuilder) -> None:
        self.spec, self.level, self.builder = spec, level, builder
        self.above, self.below = spec.levels[level - 1], spec.levels[level]
        self.constraints = [constraint for constraint in spec.constraints if constraint.home.level == level]
        self._faith = [(c.name, c.test) for c in self.constraints if isinstance(c.test, Faith)]
        self.pair, self._dropped = cache(self._pair), cache(self._is_dropped)

    def mark(self, name: str, times: int = 1, home: Home | None = None) -> list[Tag]:
        if not times or self._dropped(name):
            return []
        home = home or Home(self.level, True)
        return [Mark(self.spec.qualified(name, home), int(times), home)]

    def _is_dropped(self, name: str) -> bool:
        return any(matcher(template).fullmatch(name) for template in self.spec.dropped)

    def has_family(self, kind: str) -> bool:
        return any(constraint.test == Family(kind) for constraint in self.constraints)

    def family(self, kind: str, **fields: str) -> list[Tag]:
        members = (c for c in self.constraints if isinstance(c.test, Family) and c.test.kind == kind)
        return [tag for member in members for tag in self.mark(fill(member.name, fields), 1, member.home)]

    def note(self, kind: str, before: str, after: str | None = None, number: int = 0) -> list[Tag]:
        return [Note(self.level, kind, before, after, number)]

    def mapping(self, before: str, after: str, marks: Marks, kind: str, number: int = 0) -> list[Tag]:
        """The tags for using one rule, listed row or lexical entry."""
        fields = {"in": before, "out": after}
        own = [tag for name, times in marks for tag in self.mark(fill(name, fields), times)]
        return self.note(kind, before, after, number) + own + self.family("each mapping", **fields)

    def later(self, step: Step) -> Sequence[Step]:
        """The steps of the sub-GEN that come after this one."""
        steps = self.spec.gens[self.level - 1]
        return next((steps[at + 1 :] for at, known in enumerate(steps) if known is step), ())

    def guesses(self, step: Step) -> Guesses:
        """What can become of a segment that this step writes, as far as a constraint depends on its position."""
        later = list(takewhile(lambda other: not other.rewrites_whole, self.later(step)))
        return self._guesses(IN_SYLLABLE, later), self._guesses(IN_FOOT, later)

    def _guesses(self, guessing: Guessing, later: list[Step]) -> tuple[str, ...]:
        between = list(takewhile(lambda other: other.places != guessing.roles, later))
        patterns = (pattern for _, test in self._faith for pattern in test.patterns())
        if len(between) == len(later) or not mentions(patterns, guessing.roles):
            return ()
        deleting = any(other.deletes for other in between)
        return (*guessing.positions, guessing.doomed) if deleting else tuple(guessing.positions)

    def correspond(
        self, before: Sequence[Symbol], after: Sequence[Symbol], guesses: Guesses = NO_GUESSES
    ) -> Iterator[tuple[Form, list[Tag]]]:
        """What is written for a change, with its faithfulness marks; once for each way to guess."""
        order = self.swapped(*_segments(before)) if transposed(before, after) else []
        for pairs in product(*(self.pair(old, new, guesses) for old, new in aligned(before, after))):
            yield tuple(new for new, _ in pairs if new), order + [tag for _, tags in pairs for tag in tags]

    def swapped(self, first: Symbol, second: Symbol) -> list[Tag]:
        return [tag for name, test in self._faith if test.violated_by_swap(first, second) for tag in self.mark(name)]

    def _pair(
        self, old: Symbol | None, new: Symbol | None, guesses: Guesses = NO_GUESSES
    ) -> list[tuple[Symbol | None, list[Tag]]]:
        """The marks of one correspondence; where they depend on a position that is still to come, for each guess."""
        made = [guessing.made_for(old) if old else None for guessing in GUESSINGS]
        if new is None or new.is_boundary:
            doomed = all(guess in (None, guessing.doomed) for guess, guessing in zip(made, GUESSINGS, strict=True))
            return [(new, self._marks(old, new))] if doomed else []
        options = [(guess,) if guess else free or (None,) for guess, free in zip(made, guesses, strict=True)]
        marks = {way: self._marks(old, new, *way) for way in product(*options)}
        ways = {}
        matter = [
            made[at] or any(found != marks[(*way[:at], own[0], *way[at + 1 :])] for way, found in marks.items())
            for at, own in enumerate(options)
        ]
        for way, found in marks.items():
            ways[new.given(*filter(None, compress(way, matter)))] = found
        return [*ways.items()]

    def _marks(
        self, old: Symbol | None, new: Symbol | None, in_syllable: str | None = None, in_foot: str | None = None
    ) -> list[Tag]:
        if in_syllable:
            old, new = (symbol and IN_SYLLABLE.placed(symbol, in_syllable) for symbol in (old, new))
        tags = []
        for name, test in self._faith:
            source, result = old, new
            if in_foot and not test.counts_stress:
                source, result = (symbol and IN_FOOT.placed(symbol, in_foot) for symbol in (old, new))
            elif in_foot and new and new not in test.scope:
                # Footing marks a change of stress itself, unless the segment has by then left the scope.
                result = IN_FOOT.placed(new, in_foot)
            tags += self.mark(name, test.violated_by(source, result, self.below.inventory))
        return tags
