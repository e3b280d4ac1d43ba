"""Reads the lines of a `lexicon` block, whose syntax is in lexicon.lark."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphot import formats
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.lexicon import LexiconPlan
from graphot.rules.lines import Line, text_of
from graphot.rules.steps import canonical


def read_lexicon(lines: Sequence[Line], level: Level, files: Files) -> LexiconPlan:
    plan = LexiconPlan()

    def morphs(tokens: Sequence[Any], line: Line) -> tuple[str, ...]:
        return tuple(canonical(level, token, line) for token in tokens)

    for line in lines:
        tree = line.parse("source")
        first, *rest = tree.children
        if tree.data == "entry":
            (listed,), known = rest, plan.entries.get(text_of(first), ())
            texts = listed.split(",") if level.spaced or "," in listed else listed.split()
            plan.entries[text_of(first)] = known + morphs([listed.update(value=text) for text in texts], line)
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
