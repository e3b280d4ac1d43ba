"""Reads `tier` statements, and the lines of a `gen` block that change a tier."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from graphot.gen.operators.association import Associate
from graphot.gen.operators.tape import Freedom
from graphot.model.inventory import Inventory
from graphot.model.symbols import FLOATING, GEMINATE, LONG, WEIGHT_ROLES, WRITTEN, Symbol, SymbolClass
from graphot.model.tiers import MORAS, Melody, Tier
from graphot.rules.lines import Statement, tokens_in
from graphot.rules.patterns import Scope

_ACCENTS = {"H": "\u0301", "M": "\u0304", "L": "\u0300"}
_CONTOURS = {"HL": "\u0302", "LH": "\u030c", "MH": "\u1dc4", "LM": "\u1dc5", "ML": "\u1dc6", "HM": "\u1dc7"}
_CONTOURS |= {"LHL": "\u1dc8", "HLH": "\u1dc9"}
_OF_ACCENTS = {"".join(map(_ACCENTS.__getitem__, tones)): accent for tones, accent in _CONTOURS.items()}
TIER_CLASSES = ("floating", "shared", "continued", "contour", "rising", "falling", "bimoraic", GEMINATE, *WEIGHT_ROLES)
MOST_TONES, LONGEST_CONTOUR = 6, 3


def declared_tier(statement: Statement, inventory: Inventory) -> Tier:
    """A tier that has no bearers yet."""
    (name, pieces, _, _, most), line = statement.parts, statement.line
    values = tuple(dict.fromkeys(str(token) for token in pieces.children))
    if _feature_of(values, inventory):
        tier = Tier(str(name), "feature", values, 1)
    elif {*values} <= {*MORAS}:
        tier = Tier(str(name), "mora", values[:1], 2)
    else:
        tier = Tier(str(name), "tone", tuple(value.partition("=")[0] for value in values), LONGEST_CONTOUR)
        if len(values) > MOST_TONES:
            raise line.error(f"A tier has at most {MOST_TONES} tones.", pieces)
    if clash := next((value for value in (name, *tier.values) if value in inventory.spellings), None):
        raise line.error(f"'{clash}' is a segment, so it cannot also stand for autosegments.", pieces)
    if most and not 1 <= int(most) <= tier.most:
        raise line.error(f"A bearer of this tier has from 1 to {tier.most} autosegments.", most)
    return replace(tier, most=int(most or (1 if tier.kind == "tone" and len(values) == 1 else tier.most)))


def _feature_of(values: Melody, inventory: Inventory) -> tuple[str, dict[str, str]] | None:
    """The feature that has all these values, and what its chart calls each."""
    for name, chart in inventory.features.items():
        own = {(value + name if value in "+-" else value): value for value in chart.values()}
        if {*values} <= own.keys():
            return name, {value: own[value] for value in values}
    return None


def tier_classes(tiers: Sequence[Tier]) -> dict[str, SymbolClass]:
    classes = {"floating": SymbolClass.having(FLOATING)} if tiers else {}
    for tier in tiers:
        rows = tier.sequences.items()
        own = {tier.name: [*map(tier.role, tier.values)], "shared": [*tier.sharing], "continued": [tier.sharing[0]]}
        own |= {f"{tier.name}-{name}": own[name] for name in ("shared", "continued")}
        if tier.kind == "tone":
            falls = {role: tier.values.index(row[-1]) - tier.values.index(row[0]) for role, row in rows}
            own |= {value: [tier.role(value)] for value in tier.values}
            own["contour"] = [role for role, row in rows if row[1:]]
            own["falling"] = [role for role, fall in falls.items() if fall > 0]
            own["rising"] = [role for role, fall in falls.items() if fall < 0]
        elif tier.kind == "mora":
            own |= dict.fromkeys(MORAS, own[tier.name]) | {role: [role] for role in (GEMINATE, *WEIGHT_ROLES)}
            own["bimoraic"] = [role for role, row in rows if row[1:]]
        for name, roles in own.items():
            classes[name] = SymbolClass.union([classes.get(name, SymbolClass(())), SymbolClass.having(*roles)])
    return classes


def with_bearers(tier: Tier, statement: Statement, bearers: SymbolClass, inventory: Inventory) -> Tier:
    (_, pieces, members, default, _), line = statement.parts, statement.line
    if bearers.roles or not (texts := [text for text in inventory.segments if Symbol(text) in bearers]):
        raise line.error("Bearers are segments, whatever their position. A constraint can keep others free.", members)
    if default and tier.kind != "tone":
        raise line.error("Only a tier of tones can say how a bearer without any is written.", default)
    if tier.kind == "feature":
        return replace(tier, shapes={text: _featured(text, tier, texts, inventory) for text in texts})
    rows = [(), *tier.sequences.values()]
    if tier.kind == "tone":
        accents = dict(_accent(token, statement) for token in pieces.children)
        marks = {row: _contour([accents[tone] for tone in row]) for row in rows}
        marks[()] = _contour([_accent(default, statement)[1]] if default else [])
        return replace(tier, shapes={text: {row: Symbol(text, marks[row]) for row in rows} for text in texts})
    if not inventory.vowels:
        raise line.error("To tell a long vowel from a geminate, the grammar needs a class V.", members)
    sizes = {text: (1, 2) if text in inventory.vowels else (0, 1) for text in texts}
    shapes = {
        text: {row: Symbol(text, (LONG,) if len(row) == long else ()) for row in rows if len(row) in (short, long)}
        for text, (short, long) in sizes.items()
    }
    return replace(tier, shapes=shapes)


def _accent(token: Any, statement: Statement) -> tuple[str, str]:
    """A tone's name, and the accent that is written for it."""
    name, _, example = token.partition("=")
    accent = "".join(filter(unicodedata.combining, unicodedata.normalize("NFD", example))) or _ACCENTS.get(name)
    if not accent:
        message = f"'{name}' is not H, M, L, μ or a value such as +nasal. Give another tone with its accent: {name}=a̋."
        raise statement.line.error(message, token)
    return name, accent


def _contour(accents: list[str]) -> tuple[str, ...]:
    """The role that writes some tones. Those that have no accent of their own are written one above another."""
    written = "".join(accent for accent, _ in groupby(accents))
    return (WRITTEN + _OF_ACCENTS.get(written, written),) if written else ()


def _featured(text: str, tier: Tier, bearers: list[str], inventory: Inventory) -> dict[Melody, Symbol]:
    """What a segment is with each value, and with none: itself if it can be, or else the nearest bearer."""
    feature, values = _feature_of(tier.values, inventory) or ("", {})
    alike = {own: [s for s in others if s in bearers] for (own,), others in inventory.alike(text, [feature]).items()}
    own = inventory.features[feature].get(text)
    alike[own] = [text]
    unlinked = [value for value in (own, "-", None) if value not in values.values() and alike.get(value)]
    rows: dict[Melody, str | None] = {(): unlinked[0]} if unlinked else {}
    rows |= {(name,): value for name, value in values.items() if alike.get(value)}
    return {row: Symbol(alike[value][0]) for row, value in rows.items()}


def tier_of(found: SymbolClass, inventory: Inventory) -> Tier | None:
    """The tier that a class names autosegments of, if it does."""
    for tier in inventory.tiers if found.kinds else ():
        if all({*kind.having} & {*map(tier.role, tier.values)} for kind in found.kinds):
            return tier
    return None


def tier_step(tree: Any, scope: Scope, *changes: str) -> Associate | None:
    """The step that allows these changes, if a line names autosegments."""
    tokens = tokens_in(tree)
    for tier in scope.level.inventory.tiers:
        names = {value: (value,) for value in tier.values} | {tier.name: tier.values}
        names |= dict.fromkeys(MORAS, tier.values) if tier.kind == "mora" else {}
        if named := [token for token in tokens if token in names]:
            if len(named) < len(tokens):
                raise scope.line.error("A line changes segments, or the autosegments of one tier.", tree)
            values = tuple(value for token in named for value in names[token])
            return Associate(scope.line.place, tier, Freedom(**dict.fromkeys(changes, values)))
    return None
