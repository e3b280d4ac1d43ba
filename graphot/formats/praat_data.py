"""Praat's PairDistribution and Distributions."""

import re
from collections.abc import Sequence

from graphot.formats.brackets import (
    ARROW,
    at_arrows,
    at_brackets,
    bracketed,
    join_candidate,
    level_of,
    split_candidates,
)
from graphot.formats.praat_text import Values, header
from graphot.formats.table import quoted, spell_number
from graphot.model.data import Datum
from graphot.model.errors import DataError
from graphot.model.levels import Level


def read_pair_distribution(source: Values, levels: Sequence[Level]) -> list[Datum]:
    data = []
    for _ in range(source.integer("the number of pairs")):
        first, place = source.string("a pair's input"), source.place()
        forms = _forms(first, source.string("a pair's output"), levels)
        data.append(Datum(forms, source.weight("the pair's weight"), place=place))
    source.end()
    return data


def read_distributions(source: Values, levels: Sequence[Level]) -> list[Datum]:
    """Where there are several columns, each datum has its column's label as the extra `column`."""
    size = source.integer("the number of columns")
    labels = [source.string("a column's label") or str(number + 1) for number in range(size)]
    data = []
    for _ in range(source.integer("the number of rows")):
        label, place = source.string("a row's label"), source.place()
        first, *rest = at_arrows(label)
        forms = _forms(first, f" {ARROW} ".join(rest), levels) if rest else _forms("", label, levels)
        for column in labels:
            data.append(Datum(forms, source.weight("a count"), {"column": column} if size > 1 else {}, place))
    source.end()
    return data


def _forms(first: str, second: str, levels: Sequence[Level]) -> dict[int, str]:
    """Input and output, unless their brackets say otherwise: a listener's pairs start from the overt form."""
    last = len(levels) - 1
    parts = at_brackets(first) + at_brackets(second)
    forms = _by_brackets(parts, levels)
    if not any(forms) or (first and len(forms) < 2):
        *hidden, output = split_candidates([second])[0] if last > 1 else (second,)
        forms = {0: first} if first else {}
        forms |= dict(enumerate(hidden, 1)) if len(hidden) == last - 1 else {}
        forms[last] = output
    return {number: _measured(form, levels[number]) for number, form in sorted(forms.items())}


def _by_brackets(forms: list[str], levels: Sequence[Level]) -> dict[int, str]:
    """Empty unless each form has the brackets of one level of its own."""
    found = {}
    for form in forms:
        if (number := level_of(form, levels)) is None or number in found:
            return {}
        found[number] = form
    return found


def _measured(form: str, level: Level) -> str:
    """Van Leussen writes a token as `[pVt,F1=4.10Bark]`."""
    return re.sub(rf",\s*{re.escape(level.continuum.name)}=", " ", form) if level.continuum else form


def _pair(datum: Datum, levels: Sequence[Level]) -> tuple[str, str]:
    numbers = sorted(datum.forms)
    forms = bracketed([levels[number] for number in numbers], map(datum.forms.__getitem__, numbers))
    top = len(numbers) == 2 or (len(numbers) > 2 and numbers[0] == 0)
    pair = (forms[0], join_candidate(forms[1:])) if top else ("", join_candidate(forms))
    if list(_forms(*pair, levels)) != numbers:
        names = ", ".join(levels[number].name for number in numbers)
        raise DataError(f"Praat's files could not show that this datum is of {names}. Write a table.", datum.place)
    return pair


def write_pair_distribution(data: Sequence[Datum], levels: Sequence[Level]) -> list[str]:
    rows = ["\t".join([*map(quoted, _pair(datum, levels)), spell_number(datum.count)]) for datum in data]
    return [*header("PairDistribution"), f"{len(rows)} pairs", *rows]


def write_distributions(data: Sequence[Datum], levels: Sequence[Level]) -> list[str]:
    lines = [*header("Distributions"), "numberOfColumns = 1", "columnLabels []:", '""', f"numberOfRows = {len(data)}"]
    for number, datum in enumerate(data, 1):
        if any(len(at_arrows(form)) > 1 for form in datum.forms.values()):
            raise DataError("In a Distributions file an arrow parts two forms, so no form may hold one.", datum.place)
        label = f" {ARROW} ".join(filter(None, _pair(datum, levels)))
        lines.append(f"row [{number}]: {quoted(label)}\t{spell_number(datum.count)}")
    return lines
