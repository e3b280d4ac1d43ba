"""The levels that a rule file declares, and what their forms are made of."""

from collections.abc import Sequence
from typing import Any

from graphot.model import limits
from graphot.model.errors import LimitError, Place, RuleError
from graphot.model.inventory import Inventory
from graphot.model.levels import Continuum, Level
from graphot.rules.lines import Line, Statement, tokens_in


def read_continuum(statement: Statement) -> Continuum:
    name, *numbers, unit = statement.parts
    low, high, step = (float(number.replace(",", ".")) for number in numbers)
    if not (-1e12 < low < high < 1e12 and 1e-6 <= step <= high - low):
        raise statement.line.error("A continuum runs upwards, by a step above zero that fits in it.", numbers[0])
    if (high - low) / step > limits.CONTINUUM_STEPS:
        raise LimitError(f"A continuum has at most {limits.CONTINUUM_STEPS:,} steps.", statement.line.place)
    return Continuum(str(name), low, high, step, str(unit or ""))


def read_levels(
    statements: Sequence[Statement], inventory: Inventory, continua: Sequence[Continuum], file: str
) -> tuple[Level, ...]:
    declared: dict[str, Statement] = {}
    for statement in (s for s in statements if s.kind == "level"):
        name = str(statement.parts[0])
        if name in declared and declared[name].line.place.file == statement.line.place.file:
            raise statement.line.error(f"There is a level {name} already.", statement.parts[0])
        declared[name] = statement
    for base in (s.parts[0] for s in statements if s.kind == "base"):
        if declared:
            raise next(iter(declared.values())).line.error(f"The levels are those of {base.name}, which is extended.")
        return base.levels
    listed = any(statement.kind == "tableau" for statement in statements)
    if listed and not declared:
        return Level("Input"), Level("Output")
    least = 2 if listed or any(statement.kind == "gen" for statement in statements) else 1
    if not least <= len(declared) <= limits.LEVELS:
        message = f"A grammar has from {least} to {limits.LEVELS} levels, each on a line such as 'level UF |_|'."
        raise RuleError(message, Place(file))
    default = "wholes" if listed else "segments" if inventory.segments else "names"
    kinds, scales, levels = _implied_kinds(statements), _scales(statements, continua, declared), []
    for name, statement in declared.items():
        _, brackets, kind, spaced = statement.parts
        left, right = (brackets or "_").split("_")
        made_of: Any = str(kind or kinds.get(name.lower(), "names" if name in scales and not listed else default))
        levels.append(Level(name, (left, right), made_of, bool(spaced), inventory, scales.get(name)))
    return tuple(levels)


def _implied_kinds(statements: Sequence[Statement]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for statement in (s for s in statements if s.kind == "gen"):
        names = [part.lower() for part in statement.parts]
        verbs = {line.step.data for line in statement.body}
        if "look_up" in verbs:
            kinds.setdefault(names[0], "names")
        if verbs & {"agree", "linearize"}:
            kinds |= dict.fromkeys(names[: 1 if "look_up" in verbs else 2], "words")
    return kinds


def _sides(block: str, line: Line) -> tuple[list[Any], list[Any]]:
    """What a line names on the upper side of its arrow, which is all if it has none, and on the lower."""
    if block == "gen":
        parts = line.step.children
        if line.step.data == "rule":
            return tokens_in(parts[1], parts[3]), tokens_in(parts[2])
        return tokens_in(*(part for part in parts if getattr(part, "data", None) != "marks")), []
    _, test, _, members, _ = line.parse("constraint").children
    if test is not None and test.data == "mapping":
        return tokens_in(test.children[0]), tokens_in(test.children[1], members)
    return tokens_in(test, members), []


def _scales(
    statements: Sequence[Statement], continua: Sequence[Continuum], levels: dict[str, Statement]
) -> dict[str, Continuum]:
    """A continuum belongs to the levels on whose side of an arrow it is named, or else to the last."""
    words: dict[str, set[str]] = {name.lower(): set() for name in levels}
    for statement in (s for s in statements if s.kind in ("gen", "constraints") and s.parts[0] and continua):
        above, below = statement.parts[0].lower(), (statement.parts[1] or statement.parts[0]).lower()
        for line in statement.body:
            for name, tokens in zip((above, below), _sides(statement.kind, line), strict=True):
                words.get(name, set()).update(map(str, tokens))
    scales: dict[str, Continuum] = {}
    for continuum in continua:
        for name in [name for name in levels if continuum.name in words[name.lower()]] or list(levels)[-1:]:
            if scales.setdefault(name, continuum) is not continuum:
                raise levels[name].line.error(
                    f"A level has one continuum, but this has both {scales[name].name} and {continuum.name}."
                )
    return scales
