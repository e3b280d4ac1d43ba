"""Arithmetic on the fields of a family's names, as in `start *|{a}| /{b}/ = 95 if a == b else 105`."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from lark import Token, Tree

from graphot.model.constraints import FIELD
from graphot.model.errors import suggestion
from graphot.rules.lines import Line, text_of

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max, "sqrt": math.sqrt, "log": math.log}


def formula(tree: Any, template: str, line: Line) -> float | Callable[[dict[str, str]], float]:
    """A number, or a function of the template's fields if it has any."""
    fields = FIELD.findall(template)
    for part in Tree("formula", [tree]).iter_subtrees():
        for index, token in enumerate(part.children):
            known = list(_FUNCTIONS) if part.data == "call" and not index else fields
            if isinstance(token, Token) and token.type == "VARIABLE" and token not in known:
                hint = suggestion(token, known)
                raise line.error(f"'{token}' is not a field of the name, nor a function.{hint}", token)
    return partial(_number, tree, line) if fields else _number(tree, line, {})


def _number(tree: Any, line: Line, fields: dict[str, str]) -> float:
    try:
        number = float(_value(tree, fields))
    except ArithmeticError, TypeError, ValueError, RecursionError:
        number = math.nan
    if not abs(number) <= 1e12:
        values = "".join(f" for {name} = {value}" for name, value in fields.items())
        raise line.error(f"The formula gives no usable number{values}.", tree)
    return number


def _value(tree: Any, fields: dict[str, str]) -> Any:
    if isinstance(tree, Token):
        text = fields[tree] if tree.type == "VARIABLE" else text_of(tree)
        try:
            return float(text)
        except ValueError:
            return text
    parts = tree.children
    if tree.data == "choice":
        holds = _OPERATIONS[parts[2]](_value(parts[1], fields), _value(parts[3], fields))
        return _value(parts[0 if holds else 4], fields)
    if tree.data == "call":
        return _FUNCTIONS[parts[0]](*(_value(part, fields) for part in parts[1:]))
    left = 0.0 if tree.data == "signed" else float(_value(parts[0], fields))
    return _OPERATIONS[parts[-2]](left, float(_value(parts[-1], fields)))
