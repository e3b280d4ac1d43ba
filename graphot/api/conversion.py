"""Writes grammars and data in other programs' formats."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphot import formats
from graphot.api.grammar import Grammar, Values, load
from graphot.api.inputs import refuse_overwriting
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.graph.paths import distinct_forms, read_paths
from graphot.learning.course import MOST_READINGS, homes_in, parse_request
from graphot.model.constraints import Constraint
from graphot.model.data import Request
from graphot.model.errors import LimitError, RuleError, SettingsError
from graphot.model.files import Files, Reading
from graphot.model.levels import Level
from graphot.model.selection import declared
from graphot.model.spec import Assignment, Order, Spec, Tableaus

CANDIDATES = 200_000
CELLS = 50_000_000

_PLAIN_LEVELS = (Level("Input"), Level("Output"))


class Conversion(NamedTuple):
    """What was written. `notes` say what the format could not hold, or held in another way."""

    format: str
    counts: dict[str, int]
    notes: list[str]


def convert(
    source: Grammar | str | os.PathLike[str],
    target: str | os.PathLike[str],
    format: str | None = None,
    *,
    inputs: Sequence[str] = (),
    ranking: Values = None,
    limit: int = CANDIDATES,
    sheet: str | None = None,
    pool: bool = False,
    rewards: bool = False,
    **settings: Any,
) -> Conversion:
    """Write a grammar, or a file of data, in the `format` that is named or that the target's extension shows.

    A grammar is written as listed tableaus, of `inputs` or else of all the inputs that it names, with at most `limit`
    candidates in all. Its constraints have their starting values under these settings, or those of `ranking`.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    for_tableaus = bool(inputs or settings) or ranking is not None
    if not isinstance(source, Grammar):
        file, files = os.fspath(source), Files(reading=Reading(sheet, pool, rewards))
        try:
            source = load(file, sheet=sheet, pool=pool, rewards=rewards)
        except (formats.OnlyDataError, RuleError) as error:
            # A list of overt forms has no columns to be recognised by, so it was tried as a rule file.
            if isinstance(error, RuleError) and not (files.exists(file) and formats.is_list(files, file)):
                raise
            if for_tableaus:
                raise SettingsError(f"{file} holds only data, so it has no inputs or ranking to choose.") from None
            refuse_overwriting([file], target)
            data, name = formats.read_data(files, file, _PLAIN_LEVELS), formats.format_of(target, format, data=True)
            return Conversion(name, {"data": len(data)}, formats.write_data(data, _PLAIN_LEVELS, target, name))
    refuse_overwriting(source.sources, target)
    source, name = source.under(ranking, **settings), formats.format_of(target, format)
    if name in formats.DATA_FORMATS:
        if for_tableaus:
            raise SettingsError(f"{name} holds only data, so there are no inputs or ranking to choose.")
        return Conversion(name, {"data": len(source.data)}, formats.write_grammar(source.written, target, name))
    spec, notes = _listed(source, [inputs] if isinstance(inputs, str) else inputs, ranking, limit, settings)
    notes += formats.write_grammar(spec, target, name)
    assert spec.tableaus is not None
    return Conversion(name, {"candidates": len(spec.tableaus.forms), "constraints": len(spec.constraints)}, notes)


def _listed(
    grammar: Grammar, inputs: Sequence[str], values: Values, limit: int, changes: dict[str, Any]
) -> tuple[Spec, list[str]]:
    """The grammar as writers take it: with its candidates listed, and with exact names in all that ranks them."""
    spec, notes = grammar.spec, []
    if spec.tableaus is None or inputs:
        lattices = _lattices(grammar, list(map(spec.levels[0].canonical, inputs)) or _inputs(grammar), limit)
        whole = Lattice.chained(lattices)
        homes = homes_in(spec, whole.legend, np.unique(whole.tags.items).tolist())
        tableaus, ranking = _enumerated(lattices, spec.levels, list(homes)), grammar.ranking(values, whole, **changes)
        if spec.tableaus is None:
            notes.append(f"Left out: the rules. Their candidates are listed for {len(lattices):,} of the inputs.")
    else:
        homes, ranking = declared(spec), grammar.ranking(values, **changes)
        kept = [constraint.name in homes for constraint in spec.constraints]
        tableaus = replace(spec.tableaus, violations=spec.tableaus.violations[:, kept])
    known = [set(forms) for forms in zip(*tableaus.forms, strict=True)]
    data = [datum for datum in spec.data if all(form in known[level] for level, form in datum.forms.items())]
    if spec.tableaus is None and any(parse_request(datum)[:2] != (0, spec.last) for datum in data):
        notes.append("Some data span only some levels, but a listed candidate has the marks of all its levels.")
    if len(data) < len(spec.data):
        notes.append(f"Left out: {len(spec.data) - len(data):,} of the data, whose forms no listed candidate has.")
    reranked = values is not None or changes.keys() & {"rank", "strata", "decision", "start"}
    expected = [e for e in spec.expectations if e.input in known[0] and not (e.rank or reranked)]
    if len(expected) < len(spec.expectations):
        lost = len(spec.expectations) - len(expected)
        notes.append(f"Left out: {lost:,} of the expectations, which are for other rankings or inputs.")
    listed = Spec(
        spec.name,
        spec.levels,
        tuple(map(Constraint, homes, homes.values())),
        tableaus=tableaus,
        data=tuple(data),
        expectations=tuple(expected),
        settings=spec.settings.changed(**changes).changed(rank="", strata="", decision=ranking.decision),
        short_names={short: name for short, name in spec.short_names.items() if name in homes},
    )
    if ranking.noise != listed.settings.noise:
        listed = replace(listed, settings=listed.settings.changed(noise=ranking.noise))
    return _ranked(listed, ranking), notes


def _inputs(grammar: Grammar) -> list[str]:
    """Those that the file lists, expects something of, or has data for; an overt form has its readings."""
    spec = grammar.spec
    inputs = [*spec.inputs, *(expectation.input for expectation in spec.expectations)]
    inputs += [datum.forms[0] for datum in spec.data if 0 in datum.forms]
    if overt := [parse_request(datum) for datum in spec.data if len(datum.forms) == 1]:
        compiler = grammar.compiler(*overt)
        for request in overt:
            inputs += map(spec.levels[0].spell, distinct_forms(compiler.lattice(request), 0, MOST_READINGS))
    if not inputs:
        raise SettingsError(f"The grammar {spec.name} names no inputs to list tableaus for. Give some with --input.")
    return inputs


def _lattices(grammar: Grammar, inputs: Sequence[str], limit: int) -> list[Lattice]:
    """Candidates are counted before any is listed, so that too many are refused at once."""
    requests = {form: Request.of(0, grammar.spec.last, {0: form}) for form in inputs}
    compiler, lattices, total = grammar.compiler(*requests.values()), [], 0
    for form, request in requests.items():
        lattices.append(compiler.lattice(request))
        total += (count := lattices[-1].count())
        if total > limit:
            raise LimitError(
                f"The {count:,} candidates of '{form}' take the tableaus past the limit of {limit:,}. "
                "Choose inputs with --input, or raise --limit."
            )
    return lattices


def _enumerated(lattices: Sequence[Lattice], levels: Sequence[Level], names: Sequence[str]) -> Tableaus:
    count, columns = sum(lattice.count() for lattice in lattices), {name: n for n, name in enumerate(names)}
    if count * len(names) > CELLS:
        raise LimitError(f"{count:,} candidates by {len(names):,} constraints is past the limit of {CELLS:,} cells.")
    forms, violations = [], np.zeros((count, len(names)), np.int32)
    for row, path in enumerate(path for each in lattices for path in read_paths(each, each.paths(), levels)):
        forms.append(path.forms)
        for name, times in path.violations.items():
            violations[row, columns[name]] = times
    return Tableaus(forms, violations)


def _ranked(spec: Spec, ranking: Ranking) -> Spec:
    names, depths = ranking.names, ranking.strata.tolist()
    tiers = [tuple(n for n, depth in zip(names, depths, strict=True) if depth == at) for at in sorted(set(depths))]
    return replace(
        spec,
        starts=tuple(map(Assignment, names, ranking.values.tolist())),
        plasticities=tuple(map(Assignment, names, ranking.plasticities.tolist())),
        fixed=tuple(Order(((names[high],), (names[low],))) for high, low in ranking.fixed.tolist()),
        strata=Order(tuple(tiers)) if len(tiers) > 1 else None,
    )
