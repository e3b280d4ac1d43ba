"""The step that changes a tier, and the marks of its changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from operator import add
from typing import Any

from graphot.engine.tags import ENTAILED, Tag
from graphot.gen.machine import Machine
from graphot.gen.operators.tape import OTHER, Bearer, Event, Freedom, Tape, TapeAutomaton, are_alike
from graphot.gen.sub_gen import SubGen, patterns_from
from graphot.model.faith import TierFaith
from graphot.model.grouping import grouped
from graphot.model.steps import Step, Texts
from graphot.model.symbols import EMPTY, FLOATING, GHOST, LONG, TRACE, Symbol, classes_in
from graphot.model.tiers import Association, Tier

NOTES = {
    "delete": f"{{value}} → {EMPTY}",
    "insert": f"{EMPTY} → {{value}}",
    "fuse": "{value} {value} → {value}",
    "link": "link {value} to {bearer}",
    "unlink": "unlink {value} from {bearer}",
}


@dataclass(frozen=True)
class Associate(Step):
    tier: Tier
    may: Freedom = field(default_factory=Freedom)

    corresponds = has_own_turn = associates = True

    @property
    def places(self) -> Texts:
        return self.tier.roles

    @property
    def edits(self) -> bool:
        return self.tier.kind == "feature"

    @property
    def removes(self) -> bool:
        return False

    def sees(self, trace: Symbol) -> bool:
        return GHOST in trace.roles or (FLOATING in trace.roles and bool(self.tier.links(trace).values))

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, Associate) or other.tier.name != self.tier.name:
            return None
        return replace(self, may=Freedom(*map(add, self.may, other.may, strict=True)))

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        return Associator(self, sub_gen).machine(alphabet)


class Associator:
    def __init__(self, step: Associate, sub_gen: SubGen) -> None:
        self.step, self.tier, self.sub_gen = step, step.tier, sub_gen
        classes = (found for pattern in patterns_from(sub_gen.spec, sub_gen.level) for found in classes_in(pattern))
        asked = (found.roles for found in classes if found.mentions((*self.tier.roles, FLOATING)))
        # What must be kept of an autosegment's morpheme.
        self.telling = {*Symbol("", (*set[str]().union(*asked),)).morpheme}
        tests = ((c.name, c.test) for c in sub_gen.constraints)
        self.faith = [
            (name, test) for name, test in tests if isinstance(test, TierFaith) and test.tier == self.tier.name
        ]

    def machine(self, alphabet: Sequence[Symbol]) -> Machine:
        met = {value: None for symbol in alphabet for value in self._links(symbol).values}
        likes = {
            value: [*{value: None} | {own: None for own in met if are_alike(own, value)}] for value in self.tier.values
        }
        may = Freedom(*(tuple(own for value in values for own in likes[value]) for values in self.step.may))
        kinds: dict[Any, list[Symbol]] = {OTHER: []} | grouped(alphabet, partial(self._kind, likes))
        bearers = [kind for kind in kinds if isinstance(kind, Bearer)]
        automaton = TapeAutomaton(may._replace(insert=self.step.may.insert), bearers)
        start: Any = (Tape(), 0) if self.sub_gen.serial else Tape()
        moves: Any = automaton.serial_moves if self.sub_gen.serial else automaton.moves
        return self.sub_gen.builder.explore_kinds(start, kinds, moves, self._result, self.step.place)

    def _links(self, symbol: Symbol) -> Association:
        """With each value followed by the telling roles of its morpheme."""
        links = self.tier.links(symbol)
        pairs = zip(links.values, self.tier.morphemes(symbol), strict=True)
        return links._replace(
            values=tuple(" ".join([value, *sorted(self.telling.intersection(roles))]) for value, roles in pairs)
        )

    def _kind(self, likes: dict[str, list[str]], symbol: Symbol) -> Bearer | str:
        links = self._links(symbol)
        if symbol.is_boundary or symbol.text not in self.tier.shapes:
            return Bearer(links, floats=FLOATING in symbol.roles) if links.values else OTHER
        options, own = list(self.tier.shapes[symbol.text]), self.tier.inherent(symbol.text)
        resyllabified = any(step.cuts_syllables for step in self.sub_gen.later(self.step))
        if self.tier.kind == "mora" and "onset" in symbol.roles and not resyllabified:
            options = [()]
        if (remade := self.tier.links(symbol).values not in own) and self.tier.kind == "feature":
            options = own
        return Bearer(
            links, tuple(row for values in options for row in product(*map(likes.__getitem__, values))), False, remade
        )

    def _result(self, old: Symbol | None, outcome: Any) -> Iterator[tuple[Symbol | None, list[Tag]]]:
        if old is None:
            yield outcome and self.tier.floating(outcome.split()[0]).given(*outcome.split()[1:]), []
            return
        events = zip(outcome.events, outcome.changes, strict=True) if outcome else ()
        tags = [tag for event, is_change in events for tag in self._tags(old, event, is_change, outcome.members)]
        if old.is_boundary:
            yield None if FLOATING in old.roles else old, tags
        else:
            new = self._relinked(old, outcome.links) if outcome else old
            yield from ((written[0], tags + marks) for written, marks in self.sub_gen.pair(old, new))

    def _relinked(self, old: Symbol, links: Association) -> Symbol:
        if old.text not in self.tier.shapes:
            return self.tier.bare(old)
        parts = [value.split() for value in links.values]
        new = self.tier.linked(old, links._replace(values=tuple(part[0] for part in parts)))
        if "coda" in old.roles and LONG not in old.roles and old.text not in self.sub_gen.below.inventory.vowels:
            new = new.without(LONG)
        return self.tier.owned(new, [part[1:] for part in parts]) if self.telling else new

    def _tags(self, bearer: Symbol, event: Event, is_change: bool, members: tuple[int, ...]) -> list[Tag]:
        kind, (value, *morpheme), sub_gen = event[0], event[1].split(), self.sub_gen
        alone, bearer = self.tier.alone(bearer, value, morpheme), bearer.without(GHOST, TRACE)
        counted = [
            name for name, test in self.faith if test.event == kind and alone in test.scope and bearer in test.bearer
        ]
        marks = [] if sub_gen.is_copy(bearer) else [tag for name in counted for tag in sub_gen.mark(name)]
        note = NOTES.get(kind, "").format(value=value, bearer=bearer.text)
        number = int("".join(map(str, (1, *members))))  # It tells like autosegments apart.
        noted = ENTAILED if sub_gen.serial and not is_change else "tier"
        return (sub_gen.note(noted, note, None, number) if note else []) + marks
