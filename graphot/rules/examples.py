"""Reads the blocks that list forms: data, expected winners and tableaus."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from lark import Tree

from graphot import formats
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import LimitError, RuleError, suggestion
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.spec import Expectation, Tableaus
from graphot.rules.lines import Line, Statement, text_of, tokens_in
from graphot.rules.steps import canonical, read_marks


def _datum(line: Line) -> tuple[list[Any], Any, list[Any]]:
    """A line's forms, its count, and its arrows."""
    *parts, count = line.parse("datum").children
    arrows = [part for part in parts if isinstance(part, Tree)]
    return [part for part in parts if part not in arrows], count, tokens_in(*arrows)


def read_data(statement: Statement, levels: Sequence[Level], files: Files) -> Iterator[Datum]:
    if files.sealed:
        return  # A stored run has its data as they were read.
    if statement.parts[0]:
        yield from formats.read_data(
            files, files.beside(statement.line.place.file, text_of(statement.parts[0])), levels
        )
    for line in statement.body:
        forms, count, arrows = _datum(line)
        if count is None and len(forms) == 3 and "=>" not in arrows and forms[2].replace(".", "", 1).isdecimal():
            count = forms.pop()
        last = len(levels) - 1
        numbers = {1: [last], 2: [0, last], len(levels): list(range(len(levels)))}.get(len(forms))
        if numbers is None:
            raise line.error(f"A datum is an overt form, an input with its output, or all {len(levels)} levels' forms.")
        if not 0 <= (weight := float(str(count or 1).replace(",", "."))) < 1e15:
            raise line.error("A count lies between 0 and 10^15.", count)
        given = {
            level: canonical(levels[level], form, line)
            for level, form in zip(numbers, forms, strict=True)
            if form != "?"
        }
        if not given:
            raise line.error("A datum needs a form.")
        yield Datum(given, weight, place=line.place)


def read_inputs(lines: Sequence[Line], level: Level) -> Iterator[str]:
    for line in lines:
        forms, count, arrows = _datum(line)
        if count or arrows:
            line.refuse("Inputs are forms alone. Pairs and counts belong under 'data'.")
        yield from (canonical(level, form, line) for form in forms)


def read_expectations(statement: Statement, levels: Sequence[Level], derives: bool) -> Iterator[Expectation]:
    """In a grammar that `derives`, the forms between the first and the last are those of steps."""
    rank = statement.line.code[tokens_in(statement.parts[0])[0].start_pos :] if statement.parts[0] else ""
    for line in statement.body:
        forms, count, _ = _datum(line)
        if (len(forms) < 2 if derives else len(forms) not in (2, len(levels))) or count:
            raise line.error(
                "An expectation is 'input => output', or has each level's form. A tie is 'input => one or another'."
            )
        source, *inner, last = forms
        outputs = [last.update(value=text) for text in last.split(" or ")] if last.type == "FORM" else [last]
        known = [(at, form) for at, form in enumerate(inner, 1) if form != "?"]
        yield Expectation(
            canonical(levels[0], source, line),
            tuple(canonical(levels[-1], output, line) for output in outputs),
            rank,
            line.place,
            () if derives else tuple((at, canonical(levels[at], form, line)) for at, form in known),
            tuple(_step_form(levels, form, line) for _, form in known) if derives else (),
        )


def _step_form(levels: Sequence[Level], token: Any, line: Line) -> str:
    """A form of the last level that can read it."""
    for level in reversed(levels[2:]):
        with suppress(RuleError):
            return canonical(level, token, line)
    return canonical(levels[1], token, line)


def read_tableaus(
    statements: Sequence[Statement], levels: Sequence[Level], names: Sequence[str], short_names: Mapping[str, str]
) -> tuple[Tableaus, list[str], list[Datum]]:
    """The candidates, the names of their columns, and the pairs that have a pointing finger."""
    columns = {name: column for column, name in enumerate(dict.fromkeys(names))}
    rows: list[tuple[str, ...]] = []
    cells, winners = [], []
    for statement in statements:
        source = canonical(levels[0], statement.parts[0], statement.line)
        if not statement.body:
            raise statement.line.error("A tableau needs candidates, on indented lines below it.")
        for line in statement.body:
            hand, *forms, marks = line.parse("row").children
            if len(forms) != len(levels) - 1:
                raise line.error(
                    f"A candidate has a form for each of {' => '.join(level.name for level in levels[1:])}."
                )
            for written, times in read_marks(marks, line):
                name = short_names.get(written, written)
                if names and name not in columns:
                    message = f"'{name}' is not among the file's constraints.{suggestion(name, names)}"
                    raise RuleError(message, line.place.pointing_at(name))
                cells.append((len(rows), columns.setdefault(name, len(columns)), times))
            if (len(rows) + 1) * len(columns) > limits.TABLEAU_CELLS:
                raise LimitError(f"The tableaus are past the limit of {limits.TABLEAU_CELLS:,} cells.", line.place)
            rows.append(
                (source, *(canonical(level, form, line) for level, form in zip(levels[1:], forms, strict=True)))
            )
            if hand:
                winners.append(Datum({0: source, len(forms): rows[-1][-1]}, place=line.place))
    violations = np.zeros((len(rows), len(columns)), float if any(times % 1 for *_, times in cells) else np.int32)
    for row, column, times in cells:
        violations[row, column] += times
    return Tableaus(rows, violations), list(columns), winners
