"""Reads the lines of a `gen` block."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from graphot.model import limits
from graphot.model import operators as op
from graphot.model.errors import DataError, LimitError, RuleError, suggestion
from graphot.model.levels import Level
from graphot.model.symbols import ANY_SEGMENT, BOUNDARIES, Chain, Maybe, Pattern, Symbol, SymbolClass, classes_in
from graphot.rules.changes import read_rules
from graphot.rules.lines import Line, text_of
from graphot.rules.patterns import Scope

_NUMBER_FIRST = re.compile(r"[-+−]?(?:[.,]?\d[\d.,/]*(?:[eE][-+]?\d+)?|[¼½¾⅓⅔])\s*[x×*]?\s+\S")
_ERASABLE = (*BOUNDARIES, "secondary", "stressed")


def read_steps(
    lines: Sequence[Line], above: Level, below: Level, classes: dict[str, SymbolClass]
) -> tuple[op.Step, ...]:
    """Neighbouring lines of one kind make one step, unless `then` parts them. Only the first reads the upper level."""
    steps: list[op.Step] = []
    joinable, changes = False, 0
    for line in lines:
        first = not steps or (joinable and len(steps) == 1 and isinstance(steps[0], op.Rewrite))
        step = _read_step(line, Scope(above if first else below, classes, line), above, below)
        if isinstance(step, op.Rewrite):
            changes += sum(len(results) for rule in step.rules for results in rule.changes.values())
            if changes > (most := 2 * limits.RULE_EXPANSIONS):
                raise LimitError(f"The rules of this sub-GEN stand for more than {most:,} changes.", line.place)
        if step and joinable and (joined := _joined(steps[-1], step)):
            steps[-1] = joined
        elif step:
            steps.append(step)
        joinable = step is not None
        if len(steps) > limits.GEN_STEPS:
            raise LimitError(f"A sub-GEN has at most {limits.GEN_STEPS} steps.", line.place)
    for step in steps:
        if isinstance(step, op.Rewrite) and not (step.rules or step.deduced):
            raise Line(step.place.text, step.place).error("Rules should follow this line.")
    return tuple(steps)


def read_marks(tree: Any, line: Line) -> op.Marks:
    marks: dict[str, int] = {}
    for times, label in (mark.children for mark in (tree.children if tree else ())):
        name = text_of(label)
        if label.type != "QUOTED" and _NUMBER_FIRST.match(name):
            line.refuse("Marks are counted in whole numbers. If this is all a name, put it in quotes.", label)
        marks[name] = marks.get(name, 0) + int(times or 1)
        if abs(marks[name]) > limits.MARKS:
            raise LimitError(f"That is past the limit of {limits.MARKS:,} marks.", line.place.pointing_at(label))
    return tuple(marks.items())


def canonical(level: Level, token: Any, line: Line) -> str:
    try:
        return level.canonical(text_of(token))
    except DataError as error:
        arrow = "->" in token or "→" in token
        raise line.error("Forms are joined by '=>'." if arrow else error.message, token) from None
    except LimitError as error:
        raise LimitError(error.message, line.place) from None


def _read_step(line: Line, scope: Scope, above: Level, below: Level) -> op.Step | None:
    place = line.place
    arrow = re.search("=>|⇒|->|→", line.code)
    is_rule = re.match(r"\s*(may|must)\s+[^\s=⇒]", line.code)
    if arrow and is_rule and arrow[0] in ("=>", "⇒") and above.kind == "segments":
        raise RuleError("A rule's arrow is '->'. '=>' joins whole forms.", place.pointing_at(arrow[0]))
    if re.search("=>|⇒", line.code) and not (arrow and is_rule and arrow[0] in ("->", "→")):
        _, *forms, marks = line.parse("row").children
        if len(forms) != 2:
            raise line.error("A listed mapping has one form on each side of '=>'.")
        row = (canonical(above, forms[0], line), canonical(below, forms[1], line), read_marks(marks, line), place)
        return op.Listing(place, (row,))
    tree = line.parse("step")
    parts = tree.children
    if tree.data in ("change", "delete", "insert", "swap"):
        if parts[0].children[0] == "must" or {scope.level.kind, below.kind} != {"segments"}:
            raise line.error(f"'{tree.data}' is a free choice among segments: it takes 'may', on a level of segments.")
        if colon := re.search(r"(?<=\s):", line.code):
            message = "Free changes take no marks here: constraints such as 'Max : max' count them."
            raise RuleError(message, place._replace(column=colon.end()))
        return _edit(tree.data, parts[1:], replace(scope, level=below))
    readers: dict[str, Callable[[], op.Step | None]] = {
        "rule": lambda: op.Rewrite(place, read_rules(parts[:4], read_marks(parts[4], line), scope, below)),
        "deduced": lambda: op.Rewrite(place, deduced=True),
        "anchors": lambda: op.Rewrite(place, (), _among(parts, BOUNDARIES, line)),
        "erase": lambda: op.Erase(place, _among(parts, _ERASABLE, line)),
        "syllabify": lambda: _syllabify(parts[0], bool(parts[1]), replace(scope, level=below)),
        "foot": lambda: op.Foot(place, secondary=not parts[0]),
        "agree": lambda: op.Agree(place, null=not parts[0]),
        "linearize": lambda: op.Linearize(place),
        "look_up": lambda: op.LookUp(place),
        "then": lambda: None,
    }
    return readers[tree.data]()


def _among(tokens: list[Any], allowed: Sequence[str], line: Line) -> tuple[str, ...]:
    for token in tokens:
        if token not in allowed:
            raise line.error(f"Only {' '.join(allowed)} can stand here.{suggestion(token, allowed)}", token)
    return tuple(map(str, tokens))


def _joined(first: op.Step, second: op.Step) -> op.Step | None:
    if isinstance(first, op.Rewrite) and isinstance(second, op.Rewrite) and not second.anchors:
        return replace(first, rules=first.rules + second.rules, deduced=first.deduced or second.deduced)
    if isinstance(first, op.Listing) and isinstance(second, op.Listing):
        return replace(first, rows=first.rows + second.rows)
    if isinstance(first, op.Edit) and isinstance(second, op.Edit):
        return op.Edit(
            first.place,
            first.changes + second.changes,
            SymbolClass.union([first.delete, second.delete]),
            tuple(dict.fromkeys(first.insert + second.insert)),
            max(step.per_gap for step in (first, second) if step.insert) if first.insert or second.insert else 1,
            SymbolClass.union([first.swap, second.swap]),
        )
    return None


def _edit(kind: str, parts: list[Any], scope: Scope) -> op.Edit:
    place = scope.line.place
    if kind == "change":
        return op.Edit(place, changes=(scope.features_in(*parts),))
    chosen = (
        ANY_SEGMENT if parts[0] is None else SymbolClass.union(c for p in parts[0].children for c in scope.string(p))
    )
    texts = chosen.texts(scope.level.inventory.segments)
    if not texts or any(Symbol(text).is_boundary for text in texts):
        raise scope.line.error(f"'{kind}' takes one or more segments. A rule can change boundaries.", parts[0])
    if kind != "insert":
        return op.Edit(place, delete=chosen) if kind == "delete" else op.Edit(place, swap=chosen)
    if not 1 <= (bound := int(parts[1] or 1)) <= limits.INSERTIONS:
        raise scope.line.error(f"The bound is from 1 to {limits.INSERTIONS} segments in each gap.", parts[1])
    return op.Edit(place, insert=texts, per_gap=bound)


def _syllabify(template: Any, maximal: bool, scope: Scope) -> op.Syllabify:
    items = scope.items(template)
    required = [(index, item) for index, item in enumerate(items) if isinstance(item, SymbolClass)]
    vowels = scope.classes.get("V", SymbolClass.of("V"))
    nuclei = required if len(required) == 1 else [(index, item) for index, item in required if item == vowels]
    if len(nuclei) != 1:
        raise scope.line.error(
            "The nucleus is the template's only obligatory part, or else the class V, once.", template
        )
    ((at, nucleus),) = nuclei
    segments = scope.level.inventory.segments

    def prolongs(item: Pattern) -> bool:
        texts = {text for found in classes_in(item) for text in found.texts(segments)}
        return isinstance(item, Maybe) and texts <= {*nucleus.texts(segments)}

    offglides = tuple(takewhile(prolongs, items[at + 1 :]))
    onset, coda = Chain(tuple(items[:at])), Chain(tuple(items[at + 1 + len(offglides) :]))
    return op.Syllabify(scope.line.place, onset, nucleus, coda, maximal, Chain(offglides))
