"""Rewrite rules that apply at the same time, with their contexts read from the input.

A state knows what each left context has seen. A right context is a promise: applying a rule promises that its context
will follow, and passing over an obligatory rule promises that it will not. A path ends only if it keeps all its
promises, so each set of applications is exactly one path. Where several rules would make the same change with the same
marks, each promises that no earlier one fits, so that the change is one path too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from graphot.engine.tags import ENTAILED, Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.pairing import Indices, aligned
from graphot.gen.patterns import DEAD, Matcher
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.inventory import Inventory
from graphot.model.steps import ANYWHERE, Marks, Step, Texts
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BOUNDARIES,
    EDGE,
    EMPTY,
    STRESS_ROLES,
    STRESSES,
    Chain,
    Either,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
)


@dataclass(frozen=True)
class Rule:
    """`focus -> result / left _ right`. `changes` gives the results for each string that the focus can be.

    `stuck` are the segments that the inventory has no result for.
    """

    place: Place
    focus: tuple[SymbolClass, ...]
    changes: dict[Texts, tuple[Texts, ...]]
    left: Pattern = ANYWHERE
    right: Pattern = ANYWHERE
    optional: bool = True
    marks: Marks = ()
    stuck: Texts = ()
    indices: Indices | None = None

    @property
    def overtakes(self) -> int:
        """The most segments that pass another."""
        if self.indices:
            digits = "".join(self.indices.result)
            order = [self.indices.focus.index(digit) for digit in digits]
            return len(self.focus) - 1 if order != sorted(order) else 0
        segments = (
            [[t for t in side if t not in BOUNDARIES] for side in (old, new)]
            for old, results in self.changes.items()
            for new in results
        )
        return int(any(len(old) == 2 and old != new == old[::-1] for old, new in segments))


class Promise(NamedTuple):
    rule: int
    read: int
    state: int
    wanted: bool


class Scan(NamedTuple):
    """`gap` is false once the gap before the next symbol is dealt with; `used` once the next anchor has its rule."""

    lefts: tuple[int, ...]
    promises: frozenset[Promise] = frozenset()
    gap: bool = True
    hidden: Symbol | None = None
    used: bool = False


class Rewriter:
    def __init__(self, step: Rewrite, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> None:
        self.sub_gen, self.rules, self.anchors = sub_gen, step.rules, step.anchors
        self.alphabet, self.work = (*alphabet, EDGE), 0
        anchor = (SymbolClass.of(*step.anchors),) if step.anchors else ()
        lefts: dict[Pattern, Matcher] = {}
        rights: dict[Pattern, Matcher] = {}
        for rule in self.rules:
            if rule.left not in lefts:
                lefts[rule.left] = Matcher(rule.left, alphabet, rule.place, anywhere=True)
            if rule.right not in rights:
                rights[rule.right] = Matcher(Chain((*anchor, rule.right)), alphabet, rule.place)
        numbers = {pattern: number for number, pattern in enumerate(lefts)}
        self.lefts, self.left_of = list(lefts.values()), [numbers[rule.left] for rule in self.rules]
        self.rights = [rights[rule.right] for rule in self.rules]
        self.stand_ins = self._stand_ins([*lefts.values(), *rights.values()])
        self.applications = [self._listed(rule) for rule in self.rules]
        self.lefts_after = cache(self._lefts_after)
        self.twins = list(self._twins())
        self.copies = {symbol: sub_gen.pair(symbol, symbol) for symbol in self.alphabet}

    def machine(self) -> Machine:
        start = Scan(tuple(left.after(left.start, EDGE) for left in self.lefts))
        try:
            machine = self.sub_gen.builder.explore(start, self._moves)
        except LimitError as error:
            sizes = [len(self.lefts[left]) * len(right) for left, right in zip(self.left_of, self.rights, strict=True)]
            advice = " Shorten the contexts, or put 'then' between rules that need not apply at the same time."
            raise LimitError(error.message + advice, self.rules[sizes.index(max(sizes))].place) from None
        return machine.minimized()

    def _twins(self) -> Iterator[dict[tuple[Form, Form], list[int]]]:
        """For each rule, those of its changes that earlier rules make with the same marks, and those rules."""
        makers: dict[object, list[int]] = {}
        for number, (rule, applications) in enumerate(zip(self.rules, self.applications, strict=True)):
            twins = {}
            for before, written, _ in applications:
                known = makers.setdefault((before, written, frozenset(rule.marks), rule.indices), [])
                if earlier := [other for other in known if other != number]:
                    twins[before, written] = earlier
                known.append(number)
            yield twins

    def _stand_ins(self, matchers: list[Matcher]) -> dict[Symbol, Symbol]:
        """Segments that no context or obligatory focus tells apart lead to the same state, which is found once."""
        foci = {found for rule in self.rules if not rule.optional for found in rule.focus}
        firsts: dict[tuple[object, ...], Symbol] = {}
        return {
            s: firsts.setdefault((s.is_boundary and s, *(m.label(s) for m in matchers), *(s in c for c in foci)), s)
            for s in self.alphabet
        }

    def _listed(self, rule: Rule) -> list[tuple[Form, Form, list[Tag]]]:
        try:
            return list(self._applications(rule))
        except LimitError as error:
            raise LimitError(error.message, rule.place) from None

    def _applications(self, rule: Rule) -> Iterator[tuple[Form, Form, list[Tag]]]:
        sub_gen = self.sub_gen
        members = [[symbol for symbol in self.alphabet[:-1] if symbol in found] for found in rule.focus]
        if prod(map(len, members)) > limits.RULE_EXPANSIONS:
            raise LimitError(f"The rule stands for more than {limits.RULE_EXPANSIONS:,} changes.")
        for before in product(*members):
            for texts in rule.changes.get(tuple(symbol.text for symbol in before), ()):
                results = [sub_gen.below.inventory.spellings.get(text, Symbol(text)) for text in texts]
                indices = rule.indices if rule.indices and len(rule.indices.result) == len(texts) else None
                links = ((olds, new) for olds, new in aligned(before, results, indices) if new is not None)
                after = tuple(self._placed(before[olds[0]] if olds else None, results[new]) for olds, new in links)
                if rule.optional and after == before and (not indices or indices.focus == indices.result):
                    continue
                old, new = (sub_gen.above.spell(before) if before else EMPTY), sub_gen.below.spell(after)
                kind = ENTAILED if sub_gen.serial and not rule.optional else "rule"
                tags = sub_gen.mapping(old, new, rule.marks, kind, rule.place.line)
                for written, marks in sub_gen.correspond(before, after, indices):
                    self._spend(8)
                    yield before, written, tags + marks

    def _placed(self, old: Symbol | None, new: Symbol) -> Symbol:
        """A changed segment keeps its place in the structure, and its stress unless the rule writes one."""
        if old is None or self.sub_gen.below.kind != "segments":
            return new
        if old.is_boundary or new.is_boundary:
            return old if old.text == new.text else new
        return new.given(*(old.without(*STRESS_ROLES) if new.roles else old).roles)

    def _spend(self, work: int) -> None:
        """Moves that come to nothing add no arcs, so the limit on arcs alone would not stop them."""
        self.work += work
        if self.work > limits.TRANSDUCER_ARCS // 2:
            raise LimitError("These rules need too large a transducer.")

    def _moves(self, at: Scan) -> Iterator[Move]:
        self._spend(len(self.rules) // 4 + len(self.alphabet))
        reached = [state in left.accepting and not at.used for left, state in zip(self.lefts, at.lefts, strict=True)]
        ready = [
            number
            for number, rule in enumerate(self.rules)
            if reached[self.left_of[number]] and (rule.focus or (at.gap and self._has_gap(number, at.hidden)))
        ]
        due = [number for number in ready if not self.rules[number].optional]
        no_insertion = [self._promise(number, False) for number in due if not self.rules[number].focus]
        no_change = [self._promise(number, False) for number in due if self.rules[number].focus]
        passing = cache(lambda symbol: self._advance(at, no_insertion + no_change, (symbol,)))
        possible = cache(lambda symbol: not at.promises or self._advance(at, [], (symbol,)))
        applying = cache(
            lambda number, read, twins: self._applied(at, no_insertion if read else [], number, read, twins)
        )
        for symbol in self.alphabet:
            if following := passing(self.stand_ins[symbol]):
                yield from (((symbol,), written, marks, following) for written, marks in self.copies[symbol])
        for number in ready:
            self._spend(len(self.applications[number]))
            for before, written, tags in self.applications[number]:
                if before and not possible(self.stand_ins[before[0]]):
                    continue
                twins = tuple(other for other in self.twins[number].get((before, written), ()) if other in ready)
                if following := applying(number, tuple(map(self.stand_ins.__getitem__, before)), twins):
                    yield before, written, tags, following

    def _applied(self, at: Scan, new: list[Promise], number: int, read: Form, twins: tuple[int, ...]) -> Scan | None:
        following = self._advance(at, new, read)
        made = [self._promise(number, True), *(self._promise(twin, True)._replace(wanted=False) for twin in twins)]
        if not following or (promises := self._settled([*following.promises, *made])) is None:
            return None
        return following._replace(promises=promises, gap=bool(read), used=bool(self.anchors))

    def _has_gap(self, number: int, boundary: Symbol | None) -> bool:
        """The two sides of a boundary that a rule looks through are one gap: the one before it."""
        return boundary is None or self.lefts[self.left_of[number]].sees(boundary) or self.rights[number].sees(boundary)

    def _promise(self, number: int, wanted: bool) -> Promise:
        return Promise(number, len(self.rules[number].focus) if wanted else 0, self.rights[number].start, wanted)

    def _settled(self, promises: list[Promise]) -> frozenset[Promise] | None:
        """The promises that are still open, or None if one is broken."""
        still = []
        for promise in promises:
            complete = promise.read == len(self.rules[promise.rule].focus)
            matched = complete and promise.state in self.rights[promise.rule].accepting
            if not matched and promise.state != DEAD:
                still.append(promise)
            elif matched != promise.wanted:
                return None
        return frozenset(still)

    def _advance(self, at: Scan, new: list[Promise], symbols: Form) -> Scan | None:
        promises = self._settled([*at.promises, *new])
        self._spend(len(symbols) * (2 + len(promises or ())) + len(new))
        for symbol in symbols:
            if promises is not None:
                promises = self._settled([self._keep(promise, symbol) for promise in promises])
            if promises is None or (symbol == EDGE and any(promise.wanted for promise in promises)):
                return None
            hidden = symbol if symbol.is_boundary else None
            at = Scan(
                self.lefts_after(at.lefts, symbol), promises, True, hidden, at.used and symbol.text not in self.anchors
            )
        return at

    def _lefts_after(self, states: tuple[int, ...], symbol: Symbol) -> tuple[int, ...]:
        self._spend(len(self.lefts) // 2)
        return tuple(left.after(state, symbol) for left, state in zip(self.lefts, states, strict=True))

    def _keep(self, promise: Promise, symbol: Symbol) -> Promise:
        rule = self.rules[promise.rule]
        if promise.read == len(rule.focus):
            return promise._replace(state=self.rights[promise.rule].after(promise.state, symbol))
        fits = symbol != EDGE and symbol in rule.focus[promise.read]
        return promise._replace(read=promise.read + 1) if fits else promise._replace(state=DEAD)


@dataclass(frozen=True)
class Rewrite(Step):
    """Rules that apply at the same time. With `anchors`, only one applies just before each such boundary.

    If `deduced`, the lexicon's alternations are still to be added as optional rules.
    """

    rules: tuple[Rule, ...] = ()
    anchors: Texts = ()
    deduced: bool = False

    corresponds = True

    @property
    def fuses(self) -> bool:
        return any(digits[1:] for rule in self.rules if rule.indices for digits in rule.indices.result)

    @property
    def splits(self) -> bool:
        indices = ("".join(rule.indices.result) for rule in self.rules if rule.indices)
        return any(len({*digits}) < len(digits) for digits in indices)

    @cached_property
    def overtakes(self) -> int:
        return max((rule.overtakes for rule in self.rules), default=0)

    def patterns(self) -> list[tuple[Pattern, Place]]:
        lines: dict[Place, list[Pattern]] = {}
        for rule in self.rules:
            lines.setdefault(rule.place, []).append(Chain((rule.left, *rule.focus, rule.right)))
        return [(Either(tuple(patterns)), place) for place, patterns in lines.items()]

    def leaves(self, before: Structure) -> Structure:
        written = self.written()
        stresses = [role for text in written for role in STRESSES.get(text[1:][-1:], ())]
        return before.given([*before.present, *written.intersection(BOUNDARIES), *stresses])

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        return {rule.place: list(rule.stuck) for rule in self.rules if rule.stuck}

    def choices(self) -> list[str]:
        changes = (
            (old, new)
            for rule in self.rules
            if rule.optional
            for old, results in rule.changes.items()
            for new in results
        )
        return [*{text for old, new in changes for text in {*old} ^ {*new}}]

    def written(self) -> set[str]:
        return {text for rule in self.rules for results in rule.changes.values() for r in results for text in r}

    @property
    def size(self) -> int:
        return sum(len(results) for rule in self.rules for results in rule.changes.values())

    def marks(self) -> list[tuple[str, Place]]:
        return [(name, rule.place) for rule in self.rules for name, _ in rule.marks]

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, Rewrite) or other.anchors:
            return None
        return replace(self, rules=self.rules + other.rules, deduced=self.deduced or other.deduced)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        return Rewriter(self, sub_gen, alphabet).machine()
