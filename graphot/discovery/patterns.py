"""A context as the rule language writes it, and the name of the constraint against it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from graphot.discovery.contexts import BOUNDARY, CONSONANTS, LEFT, NEXT, RIGHT, SAME, SYMBOL, VOWELS, Context, Views

EXTRA_MEMBER = 0.15
"""In choosing a class for some segments, what each other member counts against the length of its description."""


class Slot(NamedTuple):
    """The nearest segment of a `tier`, or the edge, is one of the `members`. It may have to be across a `boundary`,
    or the `same` as the focus. `text` is another way to write its members."""

    tier: int
    members: int
    boundary: bool = False
    same: bool = False
    text: str = ""


Sides = dict[int, list[Slot]]
"""The slots on the left and on the right, from the focus outwards."""


def sides_of(views: Views, context: Context) -> Sides:
    sides: Sides = {LEFT: [], RIGHT: []}
    for number, natural in context:
        if (view := views[number]).side:
            slots, at = sides[view.side], len(view.steps) - 1
            slots += [Slot(tier, views.tiers[tier]) for tier in view.steps[len(slots) :]]
            allowed = views.classes.all[natural].members & (slots[at].members | 1 << views.classes.edge)
            slots[at] = slots[at]._replace(
                members=allowed if view.shows == SYMBOL else slots[at].members,
                boundary=slots[at].boundary or view.shows == BOUNDARY,
                same=slots[at].same or view.shows == SAME,
            )
    for slots in sides.values():
        for at, slot in enumerate(slots):
            if at < len(slots) - 1 or slot.boundary or slot.same:
                slots[at] = slot._replace(members=slot.members & views.classes.everything)
    return sides


def with_first(sides: Sides, side: int, members: int, text: str = "") -> Sides:
    return sides | {side: [sides[side][0]._replace(members=members, text=text), *sides[side][1:]]}


def covering(views: Views, members: int, others: int) -> str:
    """A natural class with these members and none of the `others`, or else their list."""
    classes, heard = views.classes, (1 << views.classes.sounds.heard) - 1
    fitting = (
        own for own in classes.all[1 : classes.inside] if not members & ~own.members and not own.members & others
    )
    best = min(
        fitting, key=lambda own: own.cost + EXTRA_MEMBER * (own.members & heard & ~members).bit_count(), default=None
    )
    return best.text if best else classes.text(members)


def with_conditions(text: str, condition: str) -> str:
    """A class, narrowed by a role or a value."""
    if text.startswith("{"):
        return f"{{{' '.join(with_conditions(own, condition) for own in _items(text[1:-1]))}}}"
    return f"[{condition}]" if text == "segment" else f"[{text.strip('[]')} {condition}]"


def _slot_text(views: Views, slot: Slot) -> str:
    return slot.text or views.classes.text(slot.members)


def side_text(views: Views, slots: Sequence[Slot], side: int, through: bool = False) -> str:
    """A pattern that names one + looks through no other, unless it is to be written `through` them."""
    pieces = []
    for slot in slots:
        skipped = views.classes.text(views.classes.everything & ~views.tiers[slot.tier]) if slot.tier != NEXT else ""
        if slot.tier > CONSONANTS and slot.members == views.tiers[slot.tier]:
            skipped = "segment"
        if skipped:
            pieces.append(f"{{{skipped.strip('{}')} +}}*" if through else f"{skipped}*")
        if slot.boundary:
            pieces.append("+")
        if through and not skipped:
            pieces.append("+*")
        pieces.append(_slot_text(views, slot))
    return " ".join(pieces[::side])


def pattern_text(views: Views, sides: Sides, focus: str, is_vowel: bool, exact: bool = False) -> str:
    slots = [*sides[LEFT], *sides[RIGHT]]
    on_tier = is_vowel and bool(slots) and all(slot.tier == VOWELS for slot in slots)
    if on_tier:
        sides = {side: [slot._replace(tier=NEXT) for slot in own] for side, own in sides.items()}
    through = exact and any(slot.boundary for slot in slots)
    parts = side_text(views, sides[LEFT], LEFT, through), focus, side_text(views, sides[RIGHT], RIGHT, through)
    tier = f" on tier {views.classes.sounds.vowel_class}" if on_tier else ""
    return " ".join(filter(None, parts)) + tier


def name_of(views: Views, pattern: str) -> str:
    """Such as *[-sonorant +voice]#. A consonant before another, or before the edge, ends its syllable: ]σ."""
    sounds = views.classes.sounds
    consonant, vowel = re.escape(sounds.consonant_class), re.escape(sounds.vowel_class)
    pattern, _, tier = pattern.partition(" on tier ")
    name = re.sub(rf" (?:\+\* )?\{{{consonant} #\}}$", " ]σ", pattern)
    name = re.sub(rf"(?:segment\*|{consonant}\*|{vowel}\*|\{{[^{{}}]*\}}\*|\[[^\]]*\]\*)", "…", name.replace("+* ", ""))
    name = re.sub(r"\{([^{}]*)\}", lambda found: f"({'|'.join(_items(found[1]))})", name).replace("segment", "X")
    return "*" + ("…" if tier else " " if sounds.spaced else "").join(_items(name)).replace('"', "")


def _items(pattern: str) -> list[str]:
    return re.findall(r"(?:\[[^\]]*\]|\S)+", pattern)
