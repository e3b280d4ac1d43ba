"""Reads the lines of a `lexicon` block, whose syntax is in lexicon.lark."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphot import formats
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.lexicon import AFTER, BEFORE, Key, LexiconPlan, canonical_morph
from graphot.model.symbols import SymbolClass
from graphot.rules.lines import Line, text_of
from graphot.rules.patterns import Scope
from graphot.rules.steps import canonical


def read_lexicon(
    lines: Sequence[Line], above: Level, level: Level, classes: dict[str, SymbolClass], files: Files
) -> LexiconPlan:
    plan = LexiconPlan()

    def morphs(tokens: Sequence[Any], line: Line) -> tuple[str, ...]:
        return tuple(canonical(level, token, line, canonical_morph) for token in tokens)

    for line in lines:
        tree = line.parse("source")
        first, *rest = tree.children
        if tree.data == "entry":
            (listed,), key = rest, _key(first, Scope(level, classes, line)) if above.kind == "names" else text_of(first)
            texts = listed.split(",") if level.spaced or "," in listed else listed.split()
            plan.entries[key] = plan.entries.get(key, ()) + morphs([listed.update(value=text) for text in texts], line)
        elif tree.data == "induce":
            plan = replace(plan, induce=True, margin=int(first or plan.margin))
        elif tree.data == "odds":
            if not int(first):
                raise line.error("The odds are 1 in 1, for the best cuts only, or longer.", first)
            plan, odds_line = replace(plan, odds=int(first)), line
        elif tree.data == "lexicon_file":
            plan.entries.update(formats.read_lexicon(files, files.beside(line.place.file, text_of(first))))
        elif tree.data == "affixes":
            others = (limit for limit in plan.affixes if limit[0] != (first or ""))
            plan = replace(plan, affixes=(*others, (str(first or ""), morphs(rest, line))))
        else:
            abstract, concrete = morphs([first, *rest], line)
            plan = replace(plan, abstract=(*plan.abstract, (abstract, concrete)))
    if plan.odds and not plan.induce:
        raise odds_line.error("Cuts are made only in induction: add the line 'induce'.")
    return plan


def _key(token: Any, scope: Scope) -> str:
    """A class of neighbours is kept as its segments."""
    key = Key.read(text_of(token))
    if key.condition in (AFTER, BEFORE):
        column = scope.line.code.rindex(key.listed, 0, token.end_pos)
        line = replace(scope.line, code=" " * column + key.listed)
        found = replace(scope, line=line).one(line.parse("pattern"))
        if found.roles or not (members := found.texts(scope.level.inventory.segments)):
            raise scope.line.error(f"After '{key.condition}' stands a class of segments.", token)
        return str(key._replace(listed=" ".join(members)))
    if not key.condition and " / " in key.name and token.type != "QUOTED" and scope.level.kind == "segments":
        scope.line.note("A morph's condition is 'after CLASS', 'before CLASS', 'with MORPHEMES' or 'alone'.")
    return str(key)
