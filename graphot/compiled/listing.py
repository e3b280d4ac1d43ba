"""Writes grammars and data in other programs' formats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphot import formats
from graphot.compiled.data import homes_in, parse_request
from graphot.compiled.grammar import CompiledGrammar, load_grammar
from graphot.compiled.speaker import Speaker
from graphot.compiled.trained import Given
from graphot.engine.lattice import Lattice
from graphot.engine.ranking import Ranking
from graphot.graph.paths import read_paths
from graphot.model import limits
from graphot.model.constraints import Constraint
from graphot.model.data import Request
from graphot.model.errors import LimitError, RuleError, SettingsError
from graphot.model.files import Files, Reading, refuse_overwriting
from graphot.model.levels import Level
from graphot.model.selection import declared
from graphot.model.spec import Assignment, Order, Spec, Tableaus

_PLAIN_LEVELS = (Level("Input"), Level("Output"))


class Conversion(NamedTuple):
    """What was written. `notes` say what the format could not hold, or held in another way."""

    format: str
    counts: dict[str, int]
    notes: list[str]


def convert(
    source: CompiledGrammar | str,
    target: str,
    format: str | None,
    inputs: Sequence[str],
    limit: int,
    reading: Reading,
    ranking: Given,
    **settings: Any,
) -> Conversion:
    """Write a grammar, or the grammar or data in a file."""
    for_tableaus = bool(inputs) or any(value is not None for value in (ranking, *settings.values()))
    if isinstance(source, str):
        file, files = source, Files(reading=reading)
        try:
            source = load_grammar(file, reading)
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
    speaker, name = Speaker(source, ranking, **settings), formats.format_of(target, format)
    if name in formats.DATA_FORMATS:
        if for_tableaus:
            raise SettingsError(f"{name} holds only data, so there are no inputs or ranking to choose.")
        return Conversion(name, {"data": len(source.data)}, formats.write_grammar(source.written, target, name))
    spec, notes = _listed(speaker, [inputs] if isinstance(inputs, str) else inputs, limit)
    notes += formats.write_grammar(spec, target, name)
    assert spec.tableaus is not None
    return Conversion(name, {"candidates": len(spec.tableaus.forms), "constraints": len(spec.constraints)}, notes)


def _listed(speaker: Speaker, inputs: Sequence[str], limit: int) -> tuple[Spec, list[str]]:
    """The grammar as writers take it: with its candidates listed, and with exact names in all that ranks them."""
    grammar, spec, changes, notes = speaker.grammar, speaker.grammar.spec, speaker.changes, list[str]()
    if spec.tableaus is None or inputs:
        if not (inputs := [*map(spec.levels[0].canonical, inputs)] or grammar.inputs("listed", "expected", "data")):
            raise SettingsError(
                f"The grammar {spec.name} names no inputs to list tableaus for. Give some with `inputs`."
            )
        lattices = _lattices(grammar, list(dict.fromkeys(map(speaker.with_base, inputs))), limit)
        whole = Lattice.chained(lattices)
        homes = homes_in(spec, whole.marks())
        tableaus, ranking = _enumerated(lattices, spec.levels, list(homes)), speaker.ranking(whole)
        if spec.tableaus is None:
            spec = _spelled_out(speaker, tableaus, notes)
            notes.append(f"Left out: the rules. Their candidates are listed for {len(lattices):,} of the inputs.")
    else:
        homes, ranking = declared(spec), speaker.ranking()
        kept = [constraint.name in homes for constraint in spec.constraints]
        tableaus = replace(spec.tableaus, violations=spec.tableaus.violations[:, kept])
    known = [set(forms) for forms in zip(*tableaus.forms, strict=True)]
    data = [datum for datum in spec.data if all(form in known[level] for level, form in datum.forms.items())]
    if spec.tableaus is None and any(parse_request(datum)[:2] != (0, spec.last) for datum in data):
        notes.append("Some data span only some levels, but a listed candidate has the marks of all its levels.")
    if len(data) < len(spec.data):
        notes.append(f"Left out: {len(spec.data) - len(data):,} of the data, whose forms no listed candidate has.")
    reranked = speaker.values is not None or bool(changes)
    expected = [e for e in spec.expectations if e.input in known[0] and not (e.rank or reranked)]
    if len(expected) < len(spec.expectations):
        lost = len(spec.expectations) - len(expected)
        notes.append(f"Left out: {lost:,} of the expectations, which are for other rankings or inputs.")
    listed = Spec(
        spec.name,
        spec.levels,
        tuple(map(Constraint, homes, homes.values(), strict=True)),
        tableaus=tableaus,
        data=tuple(data),
        expectations=tuple(expected),
        settings=spec.settings.changed(**changes).changed(rank="", strata="", decision=ranking.decision),
        short_names={short: name for short, name in spec.short_names.items() if name in homes},
    )
    if ranking.noise != listed.settings.noise:
        listed = replace(listed, settings=listed.settings.changed(noise=ranking.noise))
    return _ranked(listed, ranking), notes


def _spelled_out(speaker: Speaker, tableaus: Tableaus, notes: list[str]) -> Spec:
    """The grammar with its data and expected winners written as the listed candidates are, boundaries and all."""
    spec, listed = speaker.grammar.spec, dict[tuple[str | None, int], dict[str, None]]()
    for forms in tableaus.forms:
        for level, form in enumerate(forms):
            for source in (forms[0], None):
                listed.setdefault((source, level), {})[form] = None

    def matches(source: str | None, level: int, form: str) -> list[str]:
        own = listed.get((source, level), {})
        return [form] if form in own else [k for k in own if spec.levels[level].given_as(k, [form]) == form]

    data = []
    for datum in spec.data:
        options = {level: matches(datum.forms.get(0), level, form) for level, form in datum.forms.items()}
        if all(len(own) < 2 for own in options.values()):
            data.append(replace(datum, forms=datum.forms | {level: own[0] for level, own in options.items() if own}))
    if hidden := len(spec.data) - len(data):
        notes.append(f"Left out: {hidden:,} of the data, which several listed forms match. Add a level with 'erase'.")
    expected = []
    for own in spec.expectations:
        if ((source := speaker.with_base(own.input)), 0) in listed:
            winners = {path.forms[-1] for path in speaker.evaluate(source).winners}
            found = [matches(source, spec.last, form) or [form] for form in own.outputs]
            outputs = tuple(form for forms in found for form in sorted(winners.intersection(forms)) or forms[:1])
            own = own._replace(input=source, outputs=outputs)
        expected.append(own)
    return replace(spec, data=tuple(data), expectations=tuple(expected))


def _lattices(grammar: CompiledGrammar, inputs: Sequence[str], limit: int) -> list[Lattice]:
    """Candidates are counted before any is listed, so that too many are refused at once."""
    requests = {form: Request.of(0, grammar.spec.last, {0: form}) for form in inputs}
    compiler, lattices, total = grammar.compiler(*requests.values()), [], 0
    for form, request in requests.items():
        lattices.append(compiler.lattice(request))
        total += (count := lattices[-1].count())
        if total > limit:
            raise LimitError(
                f"The {count:,} candidates of '{form}' take the tableaus past the limit of {limit:,}. "
                "Choose inputs with `inputs`, or raise `limit`."
            )
    return lattices


def _enumerated(lattices: Sequence[Lattice], levels: Sequence[Level], names: Sequence[str]) -> Tableaus:
    count, columns = sum(lattice.count() for lattice in lattices), {name: n for n, name in enumerate(names)}
    if count * len(names) > limits.TABLEAU_CELLS:
        raise LimitError(
            f"{count:,} candidates by {len(names):,} constraints is past the limit of {limits.TABLEAU_CELLS:,} cells."
        )
    forms, violations = [], np.zeros((count, len(names)), np.int32 if lattices[0].legend.scale == 1 else float)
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
        starts=tuple(map(Assignment, names, ranking.values.tolist(), strict=True)),
        plasticities=tuple(map(Assignment, names, ranking.plasticities.tolist(), strict=True)),
        fixed=tuple(Order(((names[high],), (names[low],))) for high, low in ranking.fixed.tolist()),
        strata=Order(tuple(tiers)) if len(tiers) > 1 else None,
    )
