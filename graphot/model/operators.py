"""The steps that a sub-GEN is made of. docs/rules.md gives the syntax of each."""

from dataclasses import dataclass
from typing import Any, ClassVar

from graphot.model.errors import Place
from graphot.model.levels import Inventory
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BOUNDARIES,
    BRACKET_ROLES,
    FOOT_ROLES,
    STRESS_ROLES,
    STRESSES,
    SYLLABLE_ROLES,
    Chain,
    Either,
    Pattern,
    SymbolClass,
    classes_in,
)

Marks = tuple[tuple[str, int], ...]
"""Names of constraints, or templates for names, each with a number of marks."""

Texts = tuple[str, ...]

ANYWHERE = Chain()
NOTHING = SymbolClass(())


@dataclass(frozen=True)
class Step:
    """Faithfulness counts the changes of a step that `corresponds`. One that `rewrites_whole` makes each form anew."""

    place: Place

    corresponds: ClassVar[bool] = False
    rewrites_whole: ClassVar[bool] = False

    @property
    def refusal(self) -> str:
        """Why a form that has no path through this step has none, if more can be said than that."""
        return ""

    def patterns(self) -> list[tuple[Pattern, Place]]:
        """What each of its lines looks for in a form."""
        return []

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        """For each line that changes features, the segments that the inventory has no result for."""
        return {}

    def leaves(self, before: Structure) -> Structure:
        """The structure that forms can have after this step."""
        return before


@dataclass(frozen=True)
class Rule(Step):
    """`focus -> result / left _ right`. `changes` gives the results for each string that the focus can be.

    `stuck` are the segments that the inventory has no result for.
    """

    focus: tuple[SymbolClass, ...]
    changes: dict[Texts, tuple[Texts, ...]]
    left: Pattern = ANYWHERE
    right: Pattern = ANYWHERE
    optional: bool = True
    marks: Marks = ()
    stuck: Texts = ()


@dataclass(frozen=True)
class Rewrite(Step):
    """Rules that apply at the same time. With `anchors`, only one applies just before each such boundary.

    If `deduced`, the lexicon's alternations are still to be added as optional rules.
    """

    rules: tuple[Rule, ...] = ()
    anchors: Texts = ()
    deduced: bool = False

    corresponds = True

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

    def written(self) -> set[str]:
        return {text for rule in self.rules for results in rule.changes.values() for r in results for text in r}


@dataclass(frozen=True)
class Edit(Step):
    """Free changes anywhere. Each of `changes` is a class and the features it may change in (none: all)."""

    changes: tuple[tuple[SymbolClass, Texts], ...] = ()
    delete: SymbolClass = NOTHING
    insert: Texts = ()
    per_gap: int = 1
    swap: SymbolClass = NOTHING

    corresponds = True

    def patterns(self) -> list[tuple[Pattern, Place]]:
        classes = (self.delete, self.swap, *(scope for scope, _ in self.changes))
        return [(found, self.place) for found in classes if found != NOTHING]

    def unchanged(self, inventory: Inventory) -> dict[Place, list[str]]:
        targets: dict[str, set[str]] = {}
        for scope, features in self.changes:
            for segment in scope.texts(inventory.segments):
                targets.setdefault(segment, set()).update(features)
        stuck = [
            segment
            for segment, features in targets.items()
            if any(segment in inventory.features[name] for name in features)
            and not inventory.variants(segment, sorted(features))
        ]
        return {self.place: stuck} if stuck else {}

    def leaves(self, before: Structure) -> Structure:
        return before.given(before.present) if self.changes else before


@dataclass(frozen=True)
class Listing(Step):
    """Whole forms, each with a form that it maps to."""

    rows: tuple[tuple[str, str, Marks, Place], ...]

    rewrites_whole = True


@dataclass(frozen=True)
class Erase(Step):
    """Removes boundaries, or the stress of `secondary` or of all `stressed` symbols."""

    what: Texts

    def leaves(self, before: Structure) -> Structure:
        roles = {".": SYLLABLE_ROLES, "(": (*FOOT_ROLES, *BRACKET_ROLES), "stressed": STRESS_ROLES}
        return before.without(name for what in self.what for name in (what, *roles.get(what, ())))


@dataclass(frozen=True)
class Syllabify(Step):
    """`offglides` is what a nucleus may have after its first segment."""

    onset: Pattern
    nucleus: SymbolClass
    coda: Pattern
    maximal_onsets: bool = False
    offglides: Chain = ANYWHERE

    def leaves(self, before: Structure) -> Structure:
        after = before.without(SYLLABLE_ROLES).given(["."])
        parts = {"onset": self.onset, "nucleus": self.nucleus, "offglide": self.offglides, "coda": self.coda}
        for role, pattern in parts.items():
            members = SymbolClass.union(classes_in(pattern))
            after = after.given(
                [role], None if any(kind.texts is None for kind in members.kinds) else members.texts() or None
            )
        return after


@dataclass(frozen=True)
class ReadSyllables(Step):
    """Gives roles to the segments of syllables that are typed with dots. `dots_words` adds one between words."""

    nucleus: SymbolClass
    dots_words: bool = False

    @property
    def refusal(self) -> str:
        return (
            f"line {self.place.line} needs syllables that no step has built yet. "
            "Type them with dots and one nucleus each, or put 'syllabify' first"
        )

    def leaves(self, before: Structure) -> Structure:
        return before.given(["onset", "coda"]).given(["nucleus", "offglide"], self.nucleus.texts())


@dataclass(frozen=True)
class Foot(Step):
    secondary: bool = True

    corresponds = True

    def leaves(self, before: Structure) -> Structure:
        stresses = STRESS_ROLES if self.secondary else STRESSES["1"]
        after = before.without(STRESS_ROLES).given([*FOOT_ROLES, *BRACKET_ROLES, "(", ")"])
        return after.given(stresses, before.present.get("nucleus"))


@dataclass(frozen=True)
class Agree(Step):
    null: bool = True


@dataclass(frozen=True)
class Linearize(Step):
    pass


@dataclass(frozen=True)
class LookUp(Step):
    rewrites_whole = True


@dataclass(frozen=True)
class Transduce(Step):
    """A `pynini.Fst` that a user built."""

    fst: Any

    rewrites_whole = True
