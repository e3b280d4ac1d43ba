"""What may be asked of a constraint on corresponding segments. The constraints themselves are in gen/constraints."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

from graphot.model.constraints import Surroundings, Test
from graphot.model.inventory import Inventory
from graphot.model.steps import Step
from graphot.model.structure import Structure, absent
from graphot.model.symbols import (
    ANY_SEGMENT,
    BASE,
    FOOT_ROLES,
    STRESS_ROLES,
    SYLLABLE_ROLES,
    TRACE,
    Chain,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
    classes_in,
)

Relation = Literal["output", "reduplicant", "word"]
"""What is compared: a sub-GEN's input with its output, or a base with its reduplicant or with a derived word."""

Duty = Literal["", "fails", "holds", "spare"]
"""Of the pieces of a split segment, the first to keep it `holds`. Those before it fail, and later ones are spare."""


class Correspondent(NamedTuple):
    """A segment of the first form or of the `second`, which is `matched` if it has a correspondent.

    `olds` are the segment itself, or for one of the second form its correspondents.
    """

    second: bool
    olds: Form
    matched: bool


class Scanner(NamedTuple):
    """Reads the segments of a word from the state None. `read` takes a state and what `sees` makes of a segment, and
    returns the next state and a number of marks."""

    sees: Callable[[Correspondent], Hashable]
    read: Callable[[Any, Any], tuple[Hashable, int]]


@dataclass(frozen=True)
class Faith(Test):
    """Compares corresponding symbols. The `scope` is a class of the first form's segments, in the position that they
    have in the second. `before` and `after` limit it by the one form or the other alone. For the first, a role may come
    from a step that finds an `edge`.

    Footing changes stress, which only some kinds count. One that `wants_one` is met by any piece of a split segment.
    """

    scope: SymbolClass = ANY_SEGMENT
    before: SymbolClass | None = field(default=None, kw_only=True)
    after: SymbolClass | None = field(default=None, kw_only=True)
    edge: Step | None = field(default=None, kw_only=True)
    relation: Relation = field(default="output", kw_only=True)

    counts_stress: ClassVar[bool] = False
    wants_one: ClassVar[bool] = False

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        """None stands for the missing side of an insertion or a deletion."""
        return False

    def marks(self, olds: Form, new: Symbol | None, inventory: Inventory) -> int | None:
        """For a segment and all that it corresponds to. None if a guess about it has proved wrong."""
        if len(olds) < 2:
            return self.violated_by(olds[0] if olds else None, new, inventory)
        return sum(self.violated_by(old, new, inventory) for old in olds)

    def marks_of_piece(self, old: Symbol, new: Symbol | None, duty: Duty, inventory: Inventory) -> int | None:
        """For a piece of a split segment. None if it does not do its duty."""
        return 0 if duty == "spare" or self.violated_by(old, new, inventory) == (duty == "fails") else None

    def violated_by_swap(self, first: Symbol, second: Symbol) -> bool:
        return False

    def scanners(self, sources: Sequence[Symbol], overtaking: int) -> list[Scanner]:
        """For marks that depend on a segment's neighbours. So many `overtaking` segments can pass another."""
        return []

    @property
    def scans(self) -> tuple[bool, bool]:
        """Whether it scans the first form, and the second, whatever the order of their segments."""
        return False, False

    @property
    def heeds_order(self) -> bool:
        return False

    def labelling(self) -> tuple[list[Step], list[Step]]:
        """The steps that give the two forms roles which only it needs."""
        return [self.edge] if self.edge else [], []

    @property
    def tells_morphemes_apart(self) -> bool:
        return any(step.tells_morphemes_apart for steps in self.labelling() for step in steps)

    @cached_property
    def roles(self) -> set[str]:
        """The roles that its marks depend on."""
        return {role for pattern in self.patterns() for found in classes_in(pattern) for role in found.roles}

    def content(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        """What matters of a segment besides its classes. `new` is given once it is known which segment that is."""
        return old.text

    def view(self, old: Symbol, new: Symbol | None, inventory: Inventory) -> Hashable:
        """The same for two segments of the first form only if they earn the same marks in every position."""
        kinds = tuple(kind.texts is None or old.text in kind.texts for kind in self.scope.kinds)
        roles = tuple(role for role in old.roles if role in self.roles)
        return kinds, roles, self.before and old in self.before, self.content(old, new, inventory)

    @cached_property
    def _positions(self) -> set[str]:
        return self.scope.roles & {*SYLLABLE_ROLES, *(() if self.counts_stress else (*FOOT_ROLES, *STRESS_ROLES))}

    def placed(self, old: Symbol, here: Symbol) -> Symbol:
        """A segment in the position that it has come to. If `before` or `after` rules it out, it is in no class."""
        if (self.before and old not in self.before) or (self.after and here not in self.after):
            return old.given(TRACE)
        if not self._positions:
            return old
        return old.without(*self._positions).given(*self._positions.intersection(here.roles))

    @property
    def can_be_conjoined(self) -> bool:
        return self.relation == "output" and not any(self.scans)

    def patterns(self) -> list[Pattern]:
        labelled = (pattern for steps in self.labelling() for step in steps for pattern, _ in step.patterns())
        base = SymbolClass.having(BASE) if self.relation == "reduplicant" else None
        return [self.scope, *filter(None, (self.before, self.after, base)), *labelled]

    def early_patterns(self) -> list[Pattern]:
        if self.relation != "output":
            return []
        labelled = (pattern for step in self.labelling()[0] for pattern, _ in step.patterns())
        return super().early_patterns() or [*filter(None, [self.before]), *labelled]

    def problem(self, name: str, around: Surroundings) -> str | None:
        steps, stages = around.steps, around.stages
        if self.relation != "output":
            return super().problem(name, around)
        counted = [at for at, step in enumerate(steps) if step.edits or (step.corresponds and self.counts_stress)]
        if not counted:
            marked = (mark for step in steps for mark, _ in step.marks())
            if any(step.rewrites_whole for step in steps) and name not in marked:
                return (
                    "listed mappings and 'look up' do not say which segments correspond. Give the marks in their rows"
                )
            return None
        first = next(at for at, step in enumerate(steps) if step.corresponds or step.edits)
        early = self.early_patterns() if self.looks_ahead else filter(None, [self.before])
        if lack := stages[first].lack(Chain((*early,))):
            return absent(lack, "before this sub-GEN's first change")
        lacks = []
        for at in counted[-1:] if self.looks_ahead else counted:
            known = stages[at]
            for later, stage in zip(steps[at:], stages[at + 1 :], strict=True) if self.looks_ahead else ():
                if later.rewrites_whole:
                    break
                known = Structure(stage.present | known.present)
            lacks.append(known.lack(Chain(tuple(p for p in self.patterns() if p is not self.before))))
        where = "in this sub-GEN's output" if self.looks_ahead else "before the step that makes the change"
        return absent(str(lacks[0]), where) if all(lacks) else None


@dataclass(frozen=True)
class TierFaith(Test):
    """One mark for each such `event` of an autosegment of the `scope`, on a `bearer` of a class."""

    tier: str
    event: str
    scope: SymbolClass
    bearer: SymbolClass

    looks_ahead = False

    def patterns(self) -> list[Pattern]:
        return [self.scope, self.bearer]

    def problem(self, name: str, around: Surroundings) -> str | None:
        edits = [at for at, step in enumerate(around.steps) if step.edits]
        lack = around.stages[edits[-1] + 1 if edits else 0].lack(self.scope & self.bearer)
        return lack and absent(lack, "when the tier changes, which is right after the segments do")
