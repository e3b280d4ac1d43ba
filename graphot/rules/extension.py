"""Finds grammar files, and merges a rule file with the one that it extends."""

from dataclasses import replace

import numpy as np

from graphot import formats
from graphot.model import limits
from graphot.model.errors import DataError, suggestion
from graphot.model.files import BUNDLED, Files, bundled_folder
from graphot.model.selection import declared, select
from graphot.model.spec import Spec, Tableaus
from graphot.rules.lines import Line, Statement, statements, text_of

# A file that has one of these statements replaces all of that kind that it inherits.
_REPLACED = ("data", "data_wanted", "rank", "strata", "inputs")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in bundled_folder().glob("*.ot"))


def locate(name: str, files: Files, near: str = "") -> str:
    """A file of that name if there is one, or else the bundled grammar."""
    nearby = [files.beside(near, option) if near else option for option in (name, f"{name}.ot")]
    for option in (*nearby, f"{BUNDLED}{name}.ot"):
        if option != near and files.exists(option):
            return option
    raise DataError(f"There is no file or bundled grammar '{name}'.{suggestion(name, bundled_names())}")


def merged(file: str, files: Files, within: tuple[str, ...] = ()) -> list[Statement]:
    """The statements of a file and of all that it extends, with each `...` replaced by the inherited lines.

    Another program's grammar has no statements, so it stands there whole, as one of the kind `base`.
    """
    own, inherited = statements(files, file), []
    for statement in (s for s in own if s.kind == "extends"):
        if statement is not own[0]:
            raise statement.line.error("A file extends one other file, in its first statement.")
        try:
            parent = locate(text_of(statement.parts[0]), files, file)
        except DataError as error:
            raise statement.line.error(error.message, statement.parts[0]) from None
        if parent in within or len(within) >= limits.NESTING:
            raise statement.line.error(f"The files extend one another in a circle, or more than {limits.NESTING} deep.")
        base = None if parent.startswith(BUNDLED) else formats.read_grammar(files, parent)
        inherited = [Statement("base", [base], statement.line)] if base else merged(parent, files, (*within, file))
    replaced = {("expect", ""), *((s.kind, s.within) for s in own if s.kind in _REPLACED)}
    inherited = [statement for statement in inherited if (statement.kind, statement.within) not in replaced]
    seen = set()
    for statement in own:
        if statement.kind in ("gen", "lexicon"):
            if (key := (statement.kind, *statement.parts)) in seen:
                raise statement.line.error("This block is in the file twice. Put all of its lines in one.")
            seen.add(key)
            older = [s for s in inherited if (s.kind, *s.parts) == key]
            inherited = [s for s in inherited if (s.kind, *s.parts) != key]
            statement.body = [new for line in statement.body for new in _expanded(line, older)]
    return inherited + own


def on_base(spec: Spec, base: Spec) -> Spec:
    """A rule file's grammar with the candidates and values of the other program's grammar that it extends.

    The file's own `rank` and `fix` lines go before the values that it inherits.
    """
    assert spec.tableaus and base.tableaus
    own, inherited = spec.tableaus.violations, base.tableaus.violations
    violations = np.vstack([np.pad(inherited, ((0, 0), (0, own.shape[1] - inherited.shape[1]))), own])
    homes, ranked = declared(spec), set[str]()
    for order in (*spec.ranks, *spec.fixed):
        ranked.update(
            name for tier in order.tiers for target in tier for name in select(spec, target, homes, order.place)
        )
    return replace(
        spec,
        tableaus=Tableaus(base.tableaus.forms + spec.tableaus.forms, violations),
        starts=(*(start for start in base.starts if start.target not in ranked), *spec.starts),
        plasticities=base.plasticities + spec.plasticities,
        fixed=base.fixed + spec.fixed,
    )


def _expanded(line: Line, older: list[Statement]) -> list[Line]:
    if line.code.strip() not in ("...", "…"):
        return [line]
    if not older:
        raise line.error("'...' stands for this block's lines in the file that is extended, but there are none.")
    return older[0].body
