"""Takes the indices off a rule such as `a₁ i₂ -> e₁,₂`."""

import re
from typing import Any

from lark import Token, Tree

from graphot.gen.pairing import Indices
from graphot.model.symbols import BOUNDARIES
from graphot.rules.lines import tokens_in
from graphot.rules.patterns import Scope

_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "@")


def without_indices(target: Any, result: Any, scope: Scope) -> tuple[Any, Any, Indices | None]:
    """An index is a subscript digit, or a digit after @, unless a segment or a class is spelled with such a sign."""
    names = "".join((*scope.level.inventory.spellings, *scope.classes))
    ways = [way for sign, way in (("[₀-₉]", "[₀-₉]+"), ("@", r"@\d+")) if not re.search(sign, names)]
    if scope.level.kind != "segments" or not ways:
        return target, result, None
    index = re.compile(f"({'|'.join(ways)})")
    if not any(token.type == "WORD" and index.search(token) for token in tokens_in(target, result)):
        return target, result, None
    (target, focus), (result, made) = (_split(tree, index, scope) for tree in (target, result))
    digits = [digit for digit in focus if digit]
    if any(digit[1:] for digit in digits) or len({*digits}) < len(digits):
        raise scope.line.error(
            "Before the arrow, each segment has one index at most, and no two have the same.", target
        )
    if strays := [digit for digit in "".join(made) if digit not in digits]:
        raise scope.line.error(f"No segment before the arrow has the index {strays[0]}.", result)
    return target, result, Indices(focus, made)


def _split(tree: Any, index: re.Pattern[str], scope: Scope) -> tuple[Any, tuple[str, ...]]:
    """The tree without its indices, and those of each position."""
    parts: list[Any] = []
    digits: dict[int, str] = {}
    for child in tree.children:
        is_word = isinstance(child, Token) and child.type == "WORD"
        for at, piece in enumerate(index.split(child) if is_word else [child]):
            after_comma = is_word and not at and piece.isdecimal() and piece != "0" and len(parts) in digits
            if at % 2 or after_comma:
                digits[len(parts)] = digits.get(len(parts), "") + piece.translate(_PLAIN)
            elif piece:
                parts.append(child.update(value=piece) if is_word else piece)
    found: list[str] = []
    for at, part in enumerate([None, *parts]):
        size = _size(scope, part) if at else 0
        if at in digits and not (size and _is_segment(part)):
            raise scope.line.error("An index goes right after a segment, a class or a bundle.", tree)
        found += [*[""] * (size - 1), "".join(dict.fromkeys(digits.get(at, "")))][:size]
    return Tree(tree.data, parts), tuple(found)


def _size(scope: Scope, part: Any) -> int:
    return len(scope.items(part)) if isinstance(part, Token) else 1


def _is_segment(part: Any) -> bool:
    return not (isinstance(part, Token) and part.strip('"')[-1:] in BOUNDARIES)
