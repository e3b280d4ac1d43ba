"""Reads the lines of a `constraints` block. Each kind of test in syntax.lark has a reader here, by its name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lark import Token, Tree

from graphot.gen.constraints.conjunction import Conjunction
from graphot.gen.constraints.markedness import Ban
from graphot.model import limits
from graphot.model.constraints import FAMILY_FIELDS, FIELD, Constraint, Family, Home, Test, fill
from graphot.model.errors import suggestion
from graphot.model.symbols import ANY_SEGMENT, Chain, Either, Maybe, SymbolClass, can_be_empty
from graphot.rules import faithfulness
from graphot.rules.categories import read_alignment
from graphot.rules.lines import text_of, tokens_in
from graphot.rules.patterns import Scope

Reader = Callable[[list[Any], Scope, Scope], Test]
"""Makes a test from the parts of its line, and from what names mean on the level above and on its own."""


class Syntax(NamedTuple):
    """A test that `compares` two levels belongs in a block on a mapping, unless it may stand `anywhere`."""

    read: Reader
    compares: bool
    anywhere: bool


TESTS: dict[str, Syntax] = {}

_NAMES_TOO = ("anchor", "uniformity", "integrity", "contiguity")
"""A file may use these words for a class or a name of its own."""


def defines(kind: str, compares: bool = False, anywhere: bool = False) -> Callable[[Reader], Reader]:
    return lambda reader: TESTS.setdefault(kind, Syntax(reader, compares, anywhere)).read


Scale = dict[str, SymbolClass]
"""Its steps by their names, from the highest down."""


class Definition(NamedTuple):
    """What a line defines. If it is a fixed `hierarchy`, its constraints are from the top down."""

    constraints: list[Constraint]
    hierarchy: bool = False


def read_constraints(
    above: Scope, below: Scope, level: int, mapping: bool | None, scales: dict[str, Scale]
) -> Definition:
    """The constraint on a line, or one for each member of the class or step of the scale after `for`.

    If the block does not say whether it is about a level or a `mapping`, the definition does.
    """
    line = below.line
    title, tree, variable, members, along = line.parse("constraint").children
    name = text_of(title)
    if title.startswith("# "):
        raise line.error("A comment begins with %. If this is a constraint's name, put it in quotes.", title)
    if tree is not None and tree.data in _NAMES_TOO and not tokens_in(tree) and _is_name(tree.data, below):
        tree = Tree("ban", [Tree("pattern", [Token("WORD", tree.data)]), None])
    if tree is not None:
        _check_kind(tree, below, mapping)
    home = Home(level, bool(tree and TESTS[tree.data].compares) if mapping is None else mapping)
    if variable is None:
        test = None if tree is None else TESTS[tree.data].read(tree.children, above, below)
        _check_fields(title, test, (), below)
        return Definition([Constraint(name, home, test, line.place)])
    way, constraints = along.split()[-2:] if along else [], []
    if way and f"{{{variable}}}" not in name:
        raise line.error(f"The constraints of a scale need names of their own, as in {name}-{{{variable}}}.", title)
    for text, found in _values(members, way, scales, below).items():
        classes = below.classes | {str(variable): found}
        test = TESTS[tree.data].read(tree.children, replace(above, classes=classes), replace(below, classes=classes))
        _check_fields(title, test, (str(variable),), below)
        constraints.append(Constraint(fill(name, {str(variable): text}), home, test, line.place))
    return Definition(constraints, "first" in way)


def _values(members: Any, way: list[str], scales: dict[str, Scale], scope: Scope) -> Scale:
    """What the variable of a family stands for, by name."""
    if not (isinstance(members, Token) and members in scales):
        if way:
            raise scope.line.error("This needs a scale, such as 'scale Sonority = a > i u > m n'.", members)
        return {text: SymbolClass.of(text) for text in scope.one(members).texts(scope.level.inventory.segments) if text}
    steps = list(scales[members].items())[:: -1 if any(word.strip(",") in ("lowest", "lower") for word in way) else 1]
    if any(word in ("higher", "lower") for word in way):
        return {name: SymbolClass.union(found for _, found in steps[: at + 1]) for at, (name, _) in enumerate(steps)}
    return dict(steps)


def _is_name(word: str, scope: Scope) -> bool:
    return word in scope.classes or scope.level.kind != "segments"


def _check_kind(tree: Any, scope: Scope, mapping: bool | None) -> None:
    first, syntax = tree.children[0].children[0] if tree.data == "ban" else None, TESTS[tree.data]
    keywords = [*(kind for kind in TESTS if kind not in ("ban", "mapping", "family", "each_mapping")), *FAMILY_FIELDS]
    keywords = [word for word in keywords if not (word in _NAMES_TOO and _is_name(word, scope))]
    if isinstance(first, Token) and first not in scope.classes and first.lower() in keywords and first.type == "WORD":
        raise scope.line.error(f"'{first}' is not a class. Did you mean '{first.lower()}'?", first)
    if mapping is None or syntax.anywhere or mapping == syntax.compares:
        return
    block = f"constraints on {scope.level.name}" if mapping else f"constraints on … => {scope.level.name}"
    what = "looks at one level" if mapping else "compares two levels"
    hint = suggestion(first, keywords) if isinstance(first, Token) else ""
    raise scope.line.error(f"This constraint {what}, so it belongs under '{block}'.{hint}", tree)


def _check_fields(title: Token, test: Test | None, variables: tuple[str, ...], scope: Scope) -> None:
    allowed = variables + (test.fields() if test else ())
    if test and not {*FIELD.findall(text_of(title))} <= {*allowed}:
        fields = ", ".join(f"{{{field}}}" for field in allowed) or "no fields without 'for x in …'"
        raise scope.line.error(f"This name can have {fields}.", title)


defines("max", compares=True)(partial(faithfulness.read_presence, lost=True))
defines("dep", compares=True)(partial(faithfulness.read_presence, lost=False))
defines("mapping", compares=True)(faithfulness.read_mapping)
defines("ident", compares=True)(faithfulness.read_ident)
defines("linearity", compares=True)(faithfulness.read_linearity)
defines("uniformity", compares=True)(faithfulness.read_uniformity)
defines("integrity", compares=True)(faithfulness.read_integrity)
defines("contiguity", compares=True)(faithfulness.read_contiguity)
defines("anchor", compares=True)(faithfulness.read_anchor)
defines("align")(read_alignment)
defines("family", anywhere=True)(lambda parts, above, below: Family(str(parts[0])))
defines("each_mapping", compares=True, anywhere=True)(lambda parts, above, below: Family("each mapping"))


@defines("both", anywhere=True)
def _conjunction(parts: list[Any], above: Scope, below: Scope) -> Test:
    return Conjunction(text_of(parts[0]), text_of(parts[1]), (parts[2] or "segment").split()[-1])


@defines("ban")
def _ban(parts: list[Any], above: Scope, below: Scope) -> Test:
    pattern = Either(tuple(scope.pattern(parts[0]) for scope in below.assignments(parts[0])))
    if can_be_empty(pattern):
        raise below.line.error("Every part of this pattern can be left out, so it would match everywhere.", parts[0])
    if tier := next((tier for tier in below.level.inventory.tiers if tier.name == parts[1]), None):
        return Ban(pattern, autosegments=tier)
    return Ban(pattern, below.one(parts[1]))


@defines("length")
def _length(parts: list[Any], above: Scope, below: Scope) -> Test:
    """A word of so many segments, or each segment past that many."""
    if int(parts[1]) > limits.FORM_SYMBOLS:
        raise below.line.error(f"A form has at most {limits.FORM_SYMBOLS:,} symbols.", parts[1])
    (edge,), segments = below.items(Token("WORD", "#")), [ANY_SEGMENT] * int(parts[1])
    rest = [Maybe(ANY_SEGMENT, repeated=True), ANY_SEGMENT] if parts[0].endswith("over") else [edge]
    return Ban(Chain((edge, *segments, *rest)))
