"""Reads the strata and cophonologies of a rule file, and which of its sub-GENs are serial."""

from collections.abc import Callable, Sequence
from typing import Any

from graphot.model.errors import RuleError, suggestion
from graphot.model.schedule import Schedule, Stratum
from graphot.model.spec import Spec
from graphot.model.symbols import UNSYLLABIFIED, SymbolClass, is_of_morphemes, mentions
from graphot.rules.lines import RANKED_APART, Line, Statement, tokens_in
from graphot.rules.steps import is_serial

WORDS = "words"

LevelFinder = Callable[[Any, Any, Line], int]
"""Gives the level that a sub-GEN leads to, from the names of its two levels."""


def read_schedule(statements: Sequence[Statement], spec: Spec, mapping: LevelFinder) -> Schedule:
    serial = {mapping(s.parts[0], s.parts[1], s.line): s for s in statements if s.kind == "gen" and is_serial(s.body)}
    stated = _stated(statements)
    level = _level_of(list(stated.values()), spec, mapping) if stated else 0
    for at, statement in (*serial.items(), *((level, s) for s in stated.values())):
        _check_repeatable(spec, at, statement.line)
    for at, statement in serial.items():
        _check_syllables_wanted(spec, at, statement.line)
    added = [statement for statement in statements if statement.kind == "add"]
    for statement in added:
        if statement.within not in stated or stated[statement.within].kind != "stratum":
            raise statement.line.error("'add' is indented below a line such as 'stratum Word'.")
    strata = [_stratum(s, added, spec) for s in stated.values() if s.kind == "stratum"]
    firsts: dict[str, str] = {}
    for statement in added:
        for token in tokens_in(*statement.parts):
            if firsts.setdefault(str(token), statement.within) != statement.within:
                raise statement.line.error(f"The stratum {firsts[token]} adds these already.", token)
    classes = {name: _morphemes(s.parts[0], s.line, spec) for name, s in stated.items() if s.kind == "cophonology"}
    if classes and not strata:
        strata = [Stratum(spec.levels[level].name)]
    return Schedule(tuple(sorted(serial)), level, _with_words(strata, stated), classes)


def _stated(statements: Sequence[Statement]) -> dict[str, Statement]:
    """A later file may state one again, and it keeps its place."""
    stated: dict[str, Statement] = {}
    for statement in (s for s in statements if s.kind in RANKED_APART):
        known = stated.get(name := str(statement.parts[0]))
        if known and known.line.place.file == statement.line.place.file:
            raise statement.line.error(f"There is a {known.kind} {name} already.", statement.parts[0])
        if "(" in name or ")" in name:
            raise statement.line.error("This name cannot have brackets.", statement.parts[0])
        stated[name] = statement
    return stated


def _level_of(stated: list[Statement], spec: Spec, mapping: LevelFinder) -> int:
    kinds = [level.kind for level in spec.levels]
    named = {mapping(s.parts[1], s.parts[2], s.line): s for s in stated if s.parts[1]}
    if len(named) > 1:
        raise [*named.values()][1].line.error("All strata and cophonologies are those of one sub-GEN.")
    levels = list(named) or [at for at in range(1, len(kinds)) if kinds[at - 1] == kinds[at] == "segments"]
    if not levels or kinds[levels[0]] != "segments":
        raise stated[0].line.error("This needs a sub-GEN between two levels of segments.")
    if levels[1:]:
        example = f"{stated[0].kind} {stated[0].parts[0]} on {' => '.join(spec.level_names[levels[0] - 1 :][:2])}"
        raise stated[0].line.error(f"Say which sub-GEN this is for, as in '{example}'.")
    return levels[0]


def _check_repeatable(spec: Spec, level: int, line: Line) -> None:
    above, below = spec.levels[level - 1 : level + 1]
    if above.kind != below.kind or any(step.looks_up for step in spec.gens[level - 1]):
        raise line.error(f"The forms of {below.name} are not like those of {above.name}, so no winner can be an input.")
    if above.inventory.bases:
        raise line.error("A derivation cannot be compared with another word. Use a cyclic stratum, or a base alone.")


def _check_syllables_wanted(spec: Spec, level: int, line: Line) -> None:
    """No syllable is built unless a constraint asks for it, and then those on syllables would see nothing."""
    patterns = [p for c in spec.constraints if c.test and c.home.level == level for p in c.test.patterns()]
    for step in spec.gens[level - 1]:
        if step.is_gradual and step.cuts_syllables and not mentions(patterns, (UNSYLLABIFIED,)):
            message = (
                "To build a syllable is a change here, and no constraint asks for one. "
                "Add one such as 'Parse : unsyllabified', or end this line with 'freely'."
            )
            raise RuleError(message, step.place)


def _morphemes(name: Any, line: Line, spec: Spec) -> SymbolClass:
    if not (found := spec.classes.get(str(name))) or not is_of_morphemes(found):
        hint = suggestion(str(name), [*spec.levels[0].inventory.morphemes, WORDS])
        raise line.error(f"This takes a class of morphemes, such as a 'morphemes' line lists.{hint}", name)
    return found


def _stratum(statement: Statement, added: list[Statement], spec: Spec) -> Stratum:
    """It adds the morphemes that are listed under its own name too."""
    name, cyclic = str(statement.parts[0]), statement.parts[3] or ""
    tokens = [(token, own.line) for own in added if own.within == name for token in tokens_in(*own.parts)]
    classes = [_morphemes(token, line, spec) for token, line in tokens if token != WORDS]
    classes += [spec.classes[name]] if name in spec.levels[0].inventory.morphemes else []
    first_cycle: Any = "affix" if "affix" in cyclic else "root" if cyclic else ""
    return Stratum(name, SymbolClass.union(classes), first_cycle, any(token == WORDS for token, _ in tokens))


def _with_words(strata: list[Stratum], stated: dict[str, Statement]) -> tuple[Stratum, ...]:
    """Unless the file says where words meet, that is in the last of several strata."""
    first = next((at for at, stratum in enumerate(strata) if stratum.joins_words), None)
    if first is None:
        return (*strata[:-1], strata[-1]._replace(joins_words=True)) if strata[1:] else tuple(strata)
    if late := next((stratum for stratum in strata[first + 1 :] if stratum.adds.kinds), None):
        raise stated[late.name].line.error(f"No affix can enter after {strata[first].name}, which adds words.")
    return tuple(stratum._replace(joins_words=at >= first) for at, stratum in enumerate(strata))
