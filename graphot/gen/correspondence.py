"""Correspondence from a sub-GEN's input to its output (McCarthy and Prince 1995), whatever steps lie between.

A constraint gives its marks at the last step that can alter them. Until then a segment has a passing role that stands
for its sources, and segments whose sources no open constraint tells apart share that role. So a sub-GEN that changes
segments in one step, and has no constraint on their positions, gives no such role at all.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, product

from graphot.engine.tags import Tag
from graphot.gen.machine import FstBuilder, Machine
from graphot.gen.pairing import Indices, aligned
from graphot.gen.scanning import LOST, Foreseen, order_is_open, overtaking, scanning
from graphot.gen.sources import InputSegment, Sources, fused, split
from graphot.model.faith import Correspondent, Faith
from graphot.model.inventory import Inventory
from graphot.model.steps import Step
from graphot.model.symbols import GHOST, PASSING, REDUPLICANT, SYLLABLE_ROLES, TRACE, Form, Symbol

Way = tuple[Form, list[Tag]]
"""What is written for a change, and its tags."""

Marker = Callable[[str, int], list[Tag]]

ORIGIN = f"{PASSING}origin "


class Correspondence:
    """For some `steps` in a row, none of which rewrites whole forms. A step is known by its number among them."""

    def __init__(
        self, steps: Sequence[Step], faith: Sequence[tuple[str, Faith]], inventory: Inventory, mark: Marker
    ) -> None:
        self._foresees = any(test.scans[0] for _, test in faith) and any(step.removes for step in steps)
        faith = [*faith, ("", Foreseen())] if self._foresees else faith
        self.steps, self.faith, self.inventory, self.mark = steps, faith, inventory, mark
        self.overtaking = overtaking(steps) if order_is_open(steps) else 0
        self._first = next((at for at, step in enumerate(steps) if step.corresponds), len(steps))
        self._last_edit = max((at for at, step in enumerate(steps) if step.edits), default=-1)
        self._due = [self._last_word(test) for _, test in faith]
        self._scanning = [
            n for n, (_, test) in enumerate(faith) if test.scans[1] or (test.heeds_order and self.overtaking)
        ]
        self._last_tier = max((at for at, step in enumerate(steps) if step.associates), default=-1)
        self._end = max([*self._due, self._last_tier])
        self.copied = {REDUPLICANT} & {role for step in steps for role in step.places}
        self._origins: dict[str, Sources] = {}
        self._roles: dict[Hashable, str] = {}
        self._ordering, self._placed = [(name, test) for name, test in faith if test.heeds_order], cache(self._placings)
        self.pair, self._tests = cache(self._pair), cache(self._tests_at)

    def _last_word(self, test: Faith) -> int:
        """The last step that can alter a constraint's marks."""
        roles = {*test.roles, REDUPLICANT} if test.looks_ahead else set()
        numbers = [at for at, step in enumerate(self.steps) if step.edits or roles.intersection(step.places)]
        if self._first == len(self.steps):
            return max(numbers) if self._last_edit >= 0 else -1
        return max([*numbers, self._first])

    def _tests_at(self, at: int) -> tuple[list[int], list[int]]:
        """The constraints that give their marks at a step, and those that stay open after it."""
        later = [n for n, due in enumerate(self._due) if due > at or (n in self._scanning and at <= self._end)]
        return [n for n, due in enumerate(self._due) if due == at], later

    def sources(self, at: int, symbol: Symbol) -> Sources:
        """Those of a symbol that a step reads. A reduplicant's segments have none in the input."""
        if at <= self._first:
            return () if self.copied.intersection(symbol.roles) else (InputSegment(symbol),)
        return next((self._origins[role] for role in symbol.roles if role in self._origins), ())

    def _pair(self, at: int, old: Symbol | None, new: Symbol | None) -> list[Way]:
        """The one way to write a change of one symbol, unless it goes against a duty."""
        return self._judged(at, self.sources(at, old) if old else (), old, new)

    def correspond(
        self, at: int, before: Sequence[Symbol], after: Sequence[Symbol], indices: Indices | None
    ) -> Iterator[Way]:
        links = aligned(before, after, indices)
        kept = [[old for old in olds if not before[old].is_boundary] for olds, new in links if new is not None]
        crossed = {(a, b) for left, right in combinations(kept, 2) for b in left for a in right if a < b}
        order = [tag for a, b in sorted(crossed) for tag in self.swapped(at, before[a], before[b])]
        pieces = [sum(old in olds for olds, _ in links) for old in range(len(before))]
        if all(len(olds) < 2 for olds, _ in links) and max(pieces, default=1) == 1:
            pairs = ((before[olds[0]] if olds else None, None if new is None else after[new]) for olds, new in links)
            yield from _joined(order, [self.pair(at, *pair) for pair in pairs])
            return
        wanting = [n for n, due in enumerate(self._due) if self.faith[n][1].wants_one and due >= at]
        for shares in product(
            *(split(self.sources(at, old), n, wanting) for old, n in zip(before, pieces, strict=True))
        ):
            taken, parts = [0] * len(before), list[list[Way]]()
            for places, new in links:
                olds, fresh = [before[old] for old in places], [before[old] for old in places if not taken[old]]
                sources = fused([source for old in places for source in shares[old][taken[old]]])
                made = None if new is None else self._merged(after[new], olds, fresh)
                ghosts = tuple(ghost for old in fresh[1:] for ghost in self._ghost(at, old))
                parts += [
                    [] if sources is None else self._judged(at, sources, next(iter(olds), None), made),
                    [(ghosts, [])],
                ]
                for old in places:
                    taken[old] += 1
            yield from _joined(order, parts)

    def _merged(self, new: Symbol, olds: list[Symbol], fresh: list[Symbol]) -> Symbol:
        """A segment is of the morphemes of all its sources, and has the links of the first that still has them."""
        own = {role for old in olds for tier in self.inventory.tiers for role in {*old.roles} - {*tier.bare(old).roles}}
        shared = (role for old in olds[1:] for role in old.roles if role not in own and role not in SYLLABLE_ROLES)
        links = (role for old in fresh[:1] for role in old.roles if role in own)
        return new.without(*own).given(*shared, *links)

    def swapped(self, at: int, first: Symbol, second: Symbol) -> list[Tag]:
        """Where a later step could undo a swap, the order is scanned at the end instead."""
        if self.overtaking:
            return []
        pairs = ((a, b) for a in self.sources(at, first) for b in self.sources(at, second) if not a.precedes(b))
        return [
            tag
            for a, b in pairs
            for tag in self._swap_marks(self._placed(a.symbol, first), self._placed(b.symbol, second))
        ]

    def _placings(self, source: Symbol, here: Symbol) -> tuple[Symbol, ...]:
        return tuple(test.placed(source, here) for _, test in self._ordering)

    def _swap_marks(self, ones: tuple[Symbol, ...], others: tuple[Symbol, ...]) -> list[Tag]:
        tests = zip(self._ordering, ones, others, strict=True)
        return [tag for (name, test), one, other in tests for tag in self.mark(name, test.violated_by_swap(one, other))]

    def _judged(self, at: int, sources: Sources, old: Symbol | None, new: Symbol | None) -> list[Way]:
        """A deleted segment earns all its marks at once, and so does a boundary."""
        here, (due, later) = new or old, self._tests(at)
        assert here is not None
        if here.is_boundary:
            own = (InputSegment(old),) if old else ()
            return [((new,) if new else (), self._marks(range(len(self.faith)), own, here, new) or [])]
        if (tags := self._marks(due if new else {*due, *later}, sources, here, new)) is None:
            return []
        if new is None:
            return [(self._ghost(at, here), tags)]
        if self._origins:
            new = new.without(*new.tagged(ORIGIN))
        return [((new.given(self._origin(at, sources, new, later)) if later else new,), tags)]

    def _ghost(self, at: int, deleted: Symbol) -> Form:
        """What a deleted segment leaves behind for the tiers that it has links to."""
        linked = at < self._last_tier and any(tier.links(deleted).values for tier in self.inventory.tiers)
        return (deleted.lasting().given(GHOST, TRACE),) if linked else ()

    def _marks(self, numbers: Iterable[int], sources: Sources, here: Symbol, new: Symbol | None) -> list[Tag] | None:
        if not sources and (new is None or self.copied.intersection(new.roles)):
            return []
        tags, whole = [], not any(source.duties for source in sources)
        for number in sorted(numbers):
            name, test = self.faith[number]
            olds = tuple([test.placed(source.symbol, here) for source in sources])
            if whole or not test.wants_one:
                counts = [test.marks(olds, new, self.inventory)]
            else:
                counts = [
                    test.marks_of_piece(old, new, duty, self.inventory)
                    if duty
                    else test.marks((old,), new, self.inventory)
                    for old, duty in zip(olds, (source.duty(number) for source in sources), strict=True)
                ]
            for times in counts:
                if times is None:
                    return None
                tags += self.mark(name, times) if times else []
        return tags

    def _origin(self, at: int, sources: Sources, new: Symbol | None, later: list[int]) -> str:
        final = new if at >= self._last_edit else None
        views = tuple(
            (
                not final and source.piece,
                tuple(duty for duty in source.duties if duty[0] in later),
                *(self.faith[number][1].view(source.symbol, final, self.inventory) for number in later),
            )
            for source in sources
        )
        role = self._roles.setdefault((at, final and final.text, views), f"{ORIGIN}{len(self._roles)}")
        self._origins.setdefault(role, sources)
        return role

    def opening(self, at: int, builder: FstBuilder, alphabet: Sequence[Symbol]) -> Iterator[Machine]:
        """What goes before a step: for the constraints that scan the input, a guess at what will be deleted."""

        def guesses(symbol: Symbol) -> list[Way]:
            return [((symbol,), []), ((symbol.given(LOST),), [])] if correspondent(symbol) else [((symbol,), [])]

        def correspondent(symbol: Symbol) -> Correspondent | None:
            is_own = not symbol.is_boundary and self.sources(at, symbol)
            return Correspondent(False, (symbol,), LOST not in symbol.roles) if is_own else None

        if at == self._first and self._foresees:
            yield (machine := builder.replacer(alphabet, guesses))
            for name, test in self.faith:
                for scanner in test.scanners(alphabet, 0) if test.scans[0] else ():
                    yield scanning(builder, machine.alphabet(), scanner, correspondent, partial(self.mark, name))

    def closing(self, at: int, builder: FstBuilder, alphabet: Sequence[Symbol]) -> Iterator[Machine]:
        """What follows a step: the marks that are due if it has not given them, and at the end those that scan."""
        if not self.steps[at].corresponds and self._tests(at)[0]:
            machine = builder.replacer(alphabet, lambda s: [((s,), [])] if s.is_boundary else self.pair(at, s, s))
            alphabet = machine.alphabet()
            yield machine
        if at != self._end:
            return
        sources = [source.symbol for symbol in alphabet for source in self.sources(len(self.steps) + 1, symbol)]
        for name, test in map(self.faith.__getitem__, self._scanning):
            for scanner in test.scanners(sources, self.overtaking):
                yield scanning(builder, alphabet, scanner, partial(self._correspondent, test), partial(self.mark, name))
        if any(GHOST in symbol.roles or symbol.tagged(PASSING) for symbol in alphabet):
            yield builder.replacer(alphabet, lambda s: [(() if GHOST in s.roles else (s.lasting(),), [])])

    def _correspondent(self, test: Faith, symbol: Symbol) -> Correspondent | None:
        olds = tuple(test.placed(source.symbol, symbol) for source in self.sources(len(self.steps) + 1, symbol))
        return None if symbol.is_boundary else Correspondent(True, olds, bool(olds))


def _joined(first: list[Tag], parts: list[list[Way]]) -> Iterator[Way]:
    for ways in product(*parts):
        yield tuple(symbol for form, _ in ways for symbol in form), first + [tag for _, tags in ways for tag in tags]
