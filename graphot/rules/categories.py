"""Reads the categories that have edges, and the constraints that align them."""

from typing import Any

from lark import Token

from graphot.gen.constraints.alignment import Align, AlignEdges
from graphot.gen.operators.edges import Category, FindEdge
from graphot.model.constraints import Test
from graphot.model.steps import UNSTATED
from graphot.model.symbols import BASE, BRACKET_ROLES, MORPHEME_CLASS, REDUPLICANT, Symbol, SymbolClass, is_of_morphemes
from graphot.rules.patterns import CATEGORIES, Scope
from graphot.rules.tiers import tier_of


def category_of(tree: Any, scope: Scope) -> Category:
    if isinstance(tree, Token) and tree in CATEGORIES and tree not in scope.classes:
        return Category(str(tree))  # type: ignore[arg-type]
    found, inventory = scope.one(tree), scope.level.inventory
    if found.roles and found.roles <= {*BRACKET_ROLES}:
        return Category("foot", SymbolClass.having("footed"), found)
    if tier := tier_of(found, inventory):
        return Category("autosegment", found, tier=tier)
    if found.roles and found.roles <= {BASE, REDUPLICANT, *(MORPHEME_CLASS + name for name in inventory.reduplicants)}:
        return Category("phrase" if is_of_morphemes(found) else "segment", found)
    return Category("morpheme" if is_of_morphemes(found) else "segment", found)


def read_alignment(parts: list[Any], above: Scope, below: Scope) -> Test:
    """Without `with`, the edge is the word's, and of `root` and `affix` each segment counts."""
    what, side, other, other_side, counting, all_or_none = parts
    left, counted = side == "left", below.one(counting)
    if below.level.kind != "segments" and not (other or all_or_none):
        return Align(below.one(what), left, counted)
    each, some = category_of(what, below), category_of(other, below) if other else Category("word")
    by_members = each.kind in ("segment", "foot") or (
        not other and each.members.roles <= {"root", "affix"} and each.members.roles
    )
    if by_members and some.kind == "word" and (other_side or side) == side and not all_or_none:
        return Align(each.brackets or each.members, left, counted)
    for category, tree in ((each, what), (some, other)):
        if category.kind == "segment" and any(Symbol(text).is_boundary for text in category.members.texts()):
            raise below.line.error("Name the category that has this boundary: word, morpheme, syllable or foot.", tree)
    edges = FindEdge(UNSTATED, each, left, False), FindEdge(UNSTATED, some, (other_side or side) == "left", True)
    return AlignEdges(*edges, counted, not all_or_none)
