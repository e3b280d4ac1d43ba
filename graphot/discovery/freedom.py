"""What GEN may do for a process, from any change of its kind down to that very change in its context."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from graphot.discovery.changes import AGREE, BECOME, DELETE, GONE, INSERT, SET, SWAP
from graphot.discovery.classes import bits, members_of, valued
from graphot.discovery.contexts import LEFT, RIGHT
from graphot.discovery.patterns import Sides, side_text, with_first
from graphot.discovery.statements import Statement
from graphot.model.grouping import grouped
from graphot.model.symbols import EMPTY

CHOICES, FEW_CHOICES = 20, 7
"""In bits for each word. The candidates of several strata multiply, so those have few, and so have many words."""


class Freedom(IntEnum):
    FREE, NARROW, IN_CONTEXT = range(3)


class Member(NamedTuple):
    """A process of a stratum."""

    statement: Statement
    freedom: Freedom

    @property
    def frees_features(self) -> bool:
        return self.freedom == Freedom.FREE and bool(self.statement.change.features)

    def choices(self, counts: np.ndarray) -> float:
        """In bits, what GEN has to choose in a word that has so many of each segment, and then of gaps."""
        statement, freedom = self
        if freedom == Freedom.IN_CONTEXT:
            return 0.0
        if self.frees_features or (freedom == Freedom.FREE and statement.kind in (DELETE, SWAP)):
            return float(counts[list(members_of(statement.major_class))].sum() * (1 + statement.is_place))
        return float(sum(counts[old] * np.log2(1 + max(own.bit_count(), 1)) for old, own in _made(statement).items()))


def affordable(statements: Sequence[Statement], counts: np.ndarray, most: float) -> list[Member]:
    """Each with as much freedom as keeps GEN's choices within the `most`."""
    members = [Member(own, Freedom.FREE) for own in statements]
    while sum(choices := [own.choices(counts) for own in members]) > most:
        at = choices.index(max(choices))
        members[at] = members[at]._replace(freedom=Freedom(members[at].freedom + 1))
    return members


def gen_lines(members: Sequence[Member]) -> list[str]:
    """Free changes of features are one line. A line follows `then` if it must see what earlier ones have made."""
    free = grouped((own.statement for own in members if own.frees_features), lambda own: own.major_class)
    lines, made = list[str](), 0
    for member in members:
        statement, freedom = member
        new = [_changing(free[statement.major_class])] if member.frees_features else _lines(statement, freedom)
        new = [line for line in new if line not in lines]
        if new and lines and (made & statement.focus or freedom == Freedom.IN_CONTEXT):
            new, made = ["then", *new], 0
        lines, made = lines + new, made | statement.made
    return lines


def _scope(statement: Statement) -> str:
    return (
        "" if statement.major_class == statement.classes.everything else statement.classes.text(statement.major_class)
    )


def _changing(statements: Sequence[Statement]) -> str:
    features, scope = dict.fromkeys(name for own in statements for name in own.features), _scope(statements[0])
    return f"may change {', '.join(features)}" + (f" in {scope}" if scope else "")


def _lines(statement: Statement, freedom: Freedom) -> list[str]:
    if freedom == Freedom.IN_CONTEXT:
        spreads = statement.kind == AGREE and statement.sides[statement.source][0].members & statement.focus
        if statement.source and statement.kind != SWAP and not spreads:
            return list(_by_source(statement))
        return [f"{rule} / {_context(statement, statement.sides)}" for rule in _rules(statement, True)]
    if statement.kind == INSERT:
        return [f"may insert {' '.join(map(statement.classes.literal, members_of(statement.made)))}"]
    if freedom == Freedom.FREE and statement.kind in (DELETE, SWAP):
        return [f"may delete {_scope(statement)}".strip() if statement.kind == DELETE else "may swap"]
    return _rules(statement, False)


def _made(statement: Statement) -> dict[int, int]:
    """What each focus may become."""
    by_focus = grouped(statement.results.items(), lambda pair: pair[0][0])
    return {old: bits(new for _, new in pairs if new != GONE) for old, pairs in by_focus.items()}


def _focus(statement: Statement, members: int, in_role: bool) -> str:
    if statement.kind == INSERT:
        return EMPTY
    return statement.in_role(text) if (text := statement.classes.text(members)) and in_role else text


def _rules(statement: Statement, in_role: bool) -> list[str]:
    """Without their context."""
    focus, classes = _focus(statement, statement.focus, in_role), statement.classes
    if statement.kind == SET:
        values = map(valued, statement.change.features, statement.change.values, strict=True)
        return [f"may {focus} -> [{' '.join(values)}]"]
    if statement.kind == SWAP:
        other = classes.text(statement.sides[RIGHT][0].members & classes.everything)
        return [f"may {focus}₁ {between}{other}₂ -> {other}₂ {between}{focus}₁" for between in ("", "+ ")]
    made = _made(statement)
    if all(own.bit_count() > 1 for own in made.values()):
        made = {old: own | 1 << old for old, own in made.items()}  # So that those which become each other share a line.
    lines = []
    for results, olds in grouped(made, made.__getitem__).items():
        result = (
            f"any {classes.listed(results)}"
            if results.bit_count() > 1
            else classes.listed(results)
            if results
            else EMPTY
        )
        lines.append(f"may {_focus(statement, bits(olds), in_role)} -> {result}")
    return lines


def _by_source(statement: Statement) -> Iterator[str]:
    """A rule for each result, beside the segments that it is the result for."""
    sources = grouped(statement.results, lambda pair: (statement.results[pair], pair[0]))
    groups = grouped(sorted(sources), lambda key: (key[0], bits(source for _, source in sources[key])))
    for (new, beside), keys in groups.items():
        context = _context(statement, with_first(statement.sides, statement.source, beside))
        focus = _focus(statement, bits(old for _, old in keys), True)
        yield f"may {focus} -> {statement.classes.literal(new)} / {context}"


def _context(statement: Statement, sides: Sides) -> str:
    """GEN reads it before any change, so it must also fit what the process itself has yet to change or delete."""
    texts = {}
    for side, slots in statement.beside_focus(sides).items():
        if statement.kind in (SET, AGREE, BECOME):
            slots = [own._replace(members=own.members | _becoming(statement, own.members)) for own in slots]
        has_boundary = any(slot.boundary for slot in slots)
        texts[side] = side_text(statement.views, slots, side, has_boundary)
        if statement.kind == DELETE and slots and not has_boundary:
            texts[side] = " ".join([f"{statement.classes.text(statement.focus)}*", texts[side]][::side])
    return f"{texts[LEFT]} _ {texts[RIGHT]}".strip()


def _becoming(statement: Statement, members: int) -> int:
    return bits(old for (old, _), new in statement.results.items() if members >> new & 1)
