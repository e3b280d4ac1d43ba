"""Reads the lines of a `constraints` block. Each kind of test in syntax.lark has a reader here, by its name."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lark import Token

from graphot.gen.constraints.conjunction import Conjunction
from graphot.gen.constraints.faithfulness import Change, Dep, Ident, Linearity, Max
from graphot.gen.constraints.markedness import Align, Ban
from graphot.model.constraints import FAMILY_FIELDS, FIELD, Constraint, Family, Home, Test, fill
from graphot.model.errors import suggestion
from graphot.model.symbols import Either, SymbolClass, can_be_empty
from graphot.rules.lines import text_of
from graphot.rules.patterns import Scope

Reader = Callable[[list[Any], Scope, Scope], Test]
"""Makes a test from the parts of its line, and from what names mean on the level above and on its own."""


class Syntax(NamedTuple):
    """A test that `compares` two levels belongs in a block on a mapping, unless it may stand `anywhere`."""

    read: Reader
    compares: bool
    anywhere: bool


TESTS: dict[str, Syntax] = {}


def defines(kind: str, compares: bool = False, anywhere: bool = False) -> Callable[[Reader], Reader]:
    return lambda reader: TESTS.setdefault(kind, Syntax(reader, compares, anywhere)).read


def read_constraints(above: Scope, below: Scope, level: int, mapping: bool | None) -> Iterator[Constraint]:
    """The constraint on a line, or one for each member of the class after `for`.

    If the block does not say whether it is about a level or a `mapping`, the definition does.
    """
    line = below.line
    title, tree, variable, members = line.parse("constraint").children
    name = text_of(title)
    if title.startswith("# "):
        raise line.error("A comment begins with %. If this is a constraint's name, put it in quotes.", title)
    if tree is not None:
        _check_kind(tree, below, mapping)
    home = Home(level, bool(tree and TESTS[tree.data].compares) if mapping is None else mapping)
    if variable is None:
        test = None if tree is None else TESTS[tree.data].read(tree.children, above, below)
        _check_fields(title, test, (), below)
        yield Constraint(name, home, test, line.place)
        return
    for text in filter(None, below.one(members).texts(below.level.inventory.segments)):
        classes = below.classes | {str(variable): SymbolClass.of(text)}
        test = TESTS[tree.data].read(tree.children, replace(above, classes=classes), replace(below, classes=classes))
        _check_fields(title, test, (str(variable),), below)
        yield Constraint(fill(name, {str(variable): text}), home, test, line.place)


def _check_kind(tree: Any, scope: Scope, mapping: bool | None) -> None:
    first, syntax = tree.children[0].children[0] if tree.data == "ban" else None, TESTS[tree.data]
    keywords = [*(kind for kind in TESTS if kind not in ("ban", "mapping", "family", "each_mapping")), *FAMILY_FIELDS]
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


defines("max", compares=True)(lambda parts, above, below: Max(above.within(*parts)))
defines("dep", compares=True)(lambda parts, above, below: Dep(below.within(*parts)))
defines("ident", compares=True)(lambda parts, above, below: Ident(*above.features_in(*parts)))
defines("linearity", compares=True)(lambda parts, above, below: Linearity(above.within(*parts)))
defines("align")(lambda parts, above, below: Align(below.one(parts[0]), parts[1] == "left", below.one(parts[2])))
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
    return Ban(pattern, below.one(parts[1]))


@defines("mapping", compares=True)
def _mapping(parts: list[Any], above: Scope, below: Scope) -> Test:
    if not above.string(parts[0]):
        return Dep(below.one(parts[1]))
    if not below.string(parts[1]):
        return Max(above.one(parts[0]))
    return Change(above.one(parts[0]), below.one(parts[1]))
