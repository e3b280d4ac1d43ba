"""Chooses a writer, and says what its format could not hold."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphot.formats.brackets import bracketed, join_candidate, split_candidates
from graphot.formats.data_table import write_data_table
from graphot.formats.listing import values
from graphot.formats.otsoft import write_maxent, write_otsoft
from graphot.formats.praat_data import write_distributions, write_pair_distribution
from graphot.formats.praat_grammars import write_otgrammar, write_otmulti
from graphot.formats.rule_file import changed_settings, write_rules
from graphot.model.constraints import Constraint, Home, sounds_faithful
from graphot.model.data import Datum
from graphot.model.errors import DataError, Place, suggestion
from graphot.model.files import write_file
from graphot.model.levels import Level
from graphot.model.spec import Spec


class GrammarFormat(NamedTuple):
    """`holds` names the parts of a grammar that it has room for, besides tableaus; see `_parts`."""

    write: Callable[[Spec, list[str]], list[str]]
    holds: tuple[str, ...]
    line_end: str = "\n"


_PRAAT = ("starting values", "plasticities", "decision", "leak", "start")
_RULES = ("data", "level names", "starting values", "plasticities", "fixed rankings", "strata", "settings")
_HOMES = "division of the constraints by level"

GRAMMAR_FORMATS = {
    "otgrammar": GrammarFormat(write_otgrammar, (*_PRAAT, "fixed rankings")),
    "otmulti": GrammarFormat(write_otmulti, _PRAAT),
    "otsoft": GrammarFormat(write_otsoft, ("data", "short names"), "\r\n"),
    "maxent": GrammarFormat(write_maxent, ("data",)),
    "rules": GrammarFormat(write_rules, (*_RULES, "expectations", "short names", _HOMES)),
}
DATA_FORMATS: dict[str, Callable[[Sequence[Datum], Sequence[Level]], list[str]]] = {
    "pairdistribution": write_pair_distribution,
    "distributions": write_distributions,
    "tsv": partial(write_data_table, delimiter="\t"),
    "csv": partial(write_data_table, delimiter=","),
}


def write_grammar(spec: Spec, path: str | os.PathLike[str], format: str | None = None) -> list[str]:
    """Writes a grammar's tableaus, or its data if the format is one for data. Returns what was changed or left out."""
    name = format_of(path, format)
    if name in DATA_FORMATS:
        return [f"Left out: the grammar, as {name} holds only data.", *write_data(spec.data, spec.levels, path, name)]
    chosen, notes = GRAMMAR_FORMATS[name], list[str]()
    lines = chosen.write(spec, notes)
    if name not in ("rules", "otmulti") and _merges_levels(spec):
        notes.append(f"The hidden levels are written as one, since {name} tells them apart only by usual brackets.")
    lost = [part for part, present in _parts(spec).items() if present and part not in chosen.holds]
    if "settings" not in chosen.holds:
        lost += [f"setting {key}" for key in changed_settings(spec.settings) if key not in chosen.holds]
    if lost:
        notes.append(f"Left out, as {name} cannot hold them: the {', the '.join(lost)}.")
    _save(lines, path, chosen.line_end)
    return notes + (_lost_columns(spec.data, name) if "data" in chosen.holds else [])


def write_data(
    data: Sequence[Datum], levels: Sequence[Level], path: str | os.PathLike[str], format: str | None = None
) -> list[str]:
    """Writes data. Returns what was left out."""
    name = format_of(path, format, data=True)
    if name not in DATA_FORMATS:
        raise DataError(f"{name} needs a grammar. Data alone are written as {', '.join(DATA_FORMATS)}.")
    if not data:
        raise DataError(f"There are no data, and {name} holds nothing else.")
    _save(DATA_FORMATS[name](data, levels), path)
    return [] if name in ("tsv", "csv") else _lost_columns(data, name)


def format_of(path: str | os.PathLike[str], format: str | None, data: bool = False) -> str:
    """The format that is named, or else the one that the extension means for a grammar, or for `data` alone."""
    extensions = {"ot": "rules", "txt": "tsv"} if data else {"ot": "rules", "txt": "otsoft", "csv": "maxent"}
    known = [*GRAMMAR_FORMATS, *DATA_FORMATS]
    word = (format or Path(path).suffix).lower().lstrip(".")
    name = word if format and word in known else extensions.get(word, word)
    if name not in known:
        problem = f"There is no format '{format}'" if format else f"The name '{Path(path).name}' shows no format"
        raise DataError(f"{problem}. The formats are {', '.join(known)}.{suggestion(word, known)}")
    return name


def _merges_levels(spec: Spec) -> bool:
    if spec.tableaus is None or len(spec.levels) < 4:
        return False
    candidate = join_candidate(bracketed(spec.levels[1:], spec.tableaus.forms[0][1:]))
    return len(split_candidates([candidate])[0]) < spec.last


def _parts(spec: Spec) -> dict[str, bool]:
    return {
        "data": bool(spec.data),
        "level names": any(level.name not in ("Input", "Hidden", "Output") for level in spec.levels),
        "starting values": any(
            value != spec.settings.start for value in values(spec, spec.starts, spec.settings.start)
        ),
        "plasticities": any(value != 1 for value in values(spec, spec.plasticities, 1)),
        "fixed rankings": bool(spec.fixed),
        "strata": spec.strata is not None,
        "expectations": bool(spec.expectations),
        "short names": bool(spec.short_names),
        _HOMES: len({c.home for c in spec.constraints}) > 1 and not all(_is_at_home(c, spec) for c in spec.constraints),
    }


def _is_at_home(constraint: Constraint, spec: Spec) -> bool:
    """Whether a reader would put the constraint where it is, by its names alone."""
    shorts = (short for short, name in spec.short_names.items() if name == constraint.name)
    return constraint.home == Home(spec.last, sounds_faithful(constraint.name, *shorts))


def _lost_columns(data: Sequence[Datum], format: str) -> list[str]:
    names = dict.fromkeys(name for datum in data for name in datum.extra)
    return [f"Left out: the data's column '{name}', which {format} cannot hold." for name in names]


def _save(lines: list[str], path: str | os.PathLike[str], line_end: str = "\n") -> None:
    if broken := next((line for line in lines if "\n" in line or "\r" in line), None):
        raise DataError(f"A name or form has a line break in it: {broken!r}.", Place(os.fspath(path)))
    write_file(path, "".join(line + line_end for line in lines).encode())
