"""Reads the definitions of constraints that compare two forms."""

from dataclasses import replace
from typing import Any, cast

from lark import Token, Tree

from graphot.gen.constraints.faithfulness import (
    Anchor,
    Change,
    Contiguity,
    Dep,
    DepFeature,
    Ident,
    Integrity,
    Linearity,
    Max,
    MaxFeature,
    Uniformity,
)
from graphot.gen.operators.edges import Category, FindEdge
from graphot.model.constraints import Test
from graphot.model.faith import Faith, TierFaith
from graphot.model.steps import UNSTATED
from graphot.model.symbols import ANY_SEGMENT, FOOT_ROLES, SYLLABLE_ROLES, SymbolClass, is_of_morphemes
from graphot.rules.categories import category_of
from graphot.rules.patterns import Scope
from graphot.rules.tiers import tier_of


def _limited(test: Faith, where: Any, above: Scope, below: Scope) -> Faith:
    """A constraint with the classes and the relation that the end of its line gives it."""
    (position, within, before, after, at_edge, category, between), line = where.children, below.line
    own = below if isinstance(test, Dep | DepFeature) else above
    for tree in filter(None, (position, within)):
        test = replace(test, scope=test.scope & own.one(tree))
    if within:
        if not isinstance(test, Linearity | Uniformity):
            raise line.error("Only 'linearity' and 'uniformity' count pairs 'within' a class. Write 'in'.", within)
        test = replace(test, within=True)
    if (before or at_edge) and isinstance(test, Dep):
        raise line.error("An inserted segment has no position in the input.", before or at_edge)
    if after and isinstance(test, Max):
        raise line.error("A deleted segment has no position in the output.", after)
    relation: Any = between.split()[-1] if between else "output"
    if between and (isinstance(test, Uniformity | Integrity) or (isinstance(test, Linearity) and test.strict)):
        raise line.error("A segment has one correspondent at most in a base, so this is never violated.", between)
    if relation == "reduplicant" and not below.level.inventory.reduplicants:
        raise line.error("There is no reduplicant. Add a step such as 'copy RED'.", between)
    test = replace(test, before=before and above.one(before), after=after and below.one(after), relation=relation)
    if at_edge:
        edge = FindEdge(UNSTATED, category_of(category, above), "start" in at_edge, False)
        test = replace(test, edge=edge, before=SymbolClass.having(edge.role) & (test.before or ANY_SEGMENT))
    early = test.before if test.looks_ahead else test.scope & (test.before or test.scope)
    if relation == "word" and early and early.mentions((*SYLLABLE_ROLES, *FOOT_ROLES)):
        raise line.error(
            "Of the other word, the segments with their stress, tone and length are known, but no positions."
        )
    return test


def _on_tier(event: str, what: Any, where: Any, scope: Scope) -> Test | None:
    """The constraint, if what it names are autosegments."""
    if not (tier := what and tier_of(scope.one(what), scope.level.inventory)):
        return None
    position, *others, between = where.children
    if between or any(others):
        hint = f" Between a base and its copy, write 'ident {tier.name}'." if between else ""
        raise scope.line.error(f"A constraint on autosegments can only be limited with 'in'.{hint}", where)
    return TierFaith(tier.name, event, scope.one(what), scope.one(position))


def _values(what: Any, scope: Scope) -> tuple[SymbolClass, ...]:
    """A feature's name stands for each of its values but minus."""
    features = scope.level.inventory.features
    if not (isinstance(what, Token) and (what in features or what not in scope.classes)):
        return (scope.one(what),)
    chart = scope.feature(what, what)
    values = sorted({*chart.values()} - {"-"})
    return tuple(SymbolClass.of(*(segment for segment in chart if chart[segment] == value)) for value in values)


def read_presence(parts: list[Any], above: Scope, below: Scope, lost: bool) -> Test:
    """Max, for what is `lost`, or else Dep."""
    (of, what, where), own = parts, above if lost else below
    if of == "feature":
        return _limited((MaxFeature if lost else DepFeature)(values=_values(what, own)), where, above, below)
    events = ("unlink", "link") if of else ("delete", "insert")
    if test := _on_tier(events[not lost], what, where, own):
        return test
    if of:
        raise own.line.error("Links are those of a tier or of its autosegments, as in 'max links of H'.", what)
    return _limited((Max if lost else Dep)(own.one(what)), where, above, below)


def read_mapping(parts: list[Any], above: Scope, below: Scope) -> Test:
    old, new, where = parts
    if not above.string(old):
        return _on_tier("insert", new, where, below) or _limited(Dep(below.one(new)), where, above, below)
    if not below.string(new):
        return _on_tier("delete", old, where, above) or _limited(Max(above.one(old)), where, above, below)
    return _limited(Change(above.one(old), below.one(new)), where, above, below)


def read_ident(parts: list[Any], above: Scope, below: Scope) -> Test:
    (scope, names), inventory = above.features_in(parts[0], None), below.level.inventory
    features = tuple(name for name in names if name in inventory.features)
    tiers = tuple(tier for tier in inventory.tiers if tier.name in names and tier.name not in features)
    return _limited(Ident(scope, features, tiers), parts[1], above, below)


def read_linearity(parts: list[Any], above: Scope, below: Scope) -> Test:
    if parts[1] and tier_of(above.one(parts[1]), above.level.inventory):
        raise above.line.error("Autosegments never change places, so this is never violated.", parts[1])
    return _limited(Linearity(above.one(parts[1]), strict=bool(parts[0])), parts[2], above, below)


def read_uniformity(parts: list[Any], above: Scope, below: Scope) -> Test:
    return _on_tier("fuse", parts[0], parts[1], above) or _limited(
        Uniformity(above.one(parts[0])), parts[1], above, below
    )


def read_integrity(parts: list[Any], above: Scope, below: Scope) -> Test:
    if parts[0] and tier_of(above.one(parts[0]), above.level.inventory):
        raise above.line.error("Autosegments are never split. 'dep links of' counts their spreading.", parts[0])
    return _limited(Integrity(above.one(parts[0])), parts[1], above, below)


def read_contiguity(parts: list[Any], above: Scope, below: Scope) -> Test:
    side, what, where = parts
    named = [tree for tree in (what, where.children[0]) if tree is not None]
    each = [tree for tree in named if tree == "morpheme" and tree not in above.classes]
    scope = above.within(*(None if tree in each else tree for tree in (what, where.children[0])))
    test = Contiguity(scope, side != "output", side != "input", bool(each) or is_of_morphemes(scope))
    return _limited(test, Tree("where", [None, *where.children[1:]]), above, below)


def read_anchor(parts: list[Any], above: Scope, below: Scope) -> Test:
    """Without a category, the edges are those of the word or, with a base, of the two forms that are compared."""
    what, side, other, other_side, where = parts
    if what and not other and category_of(what, above).kind == "autosegment":
        return cast(Test, _on_tier(f"leave {side}", what, where, above))
    whole = Category("phrase" if where.children[-1] else "word")
    first = whole if what is None else category_of(what, above)
    second = category_of(other, below) if other else whole if where.children[-1] else first
    if "autosegment" in (first.kind, second.kind):
        raise above.line.error("An autosegment is anchored to its own bearers, as in 'anchor H left'.", what or other)
    edges = (
        FindEdge(UNSTATED, first, side == "left", False),
        FindEdge(UNSTATED, second, (other_side or side) == "left", True),
    )
    return _limited(Anchor(first=edges[0], second=edges[1]), where, above, below)
