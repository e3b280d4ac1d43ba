"""A trained grammar as one thing: what a learner's ranking brings with it when it is asked about any form."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

from graphot.compiled.ranking import (
    assembled,
    assigned,
    check_orders,
    depths_of,
    reranked,
    starting_ranking,
    starting_values,
)
from graphot.engine.ranking import Ranking
from graphot.gen.constraints.automata import Automaton
from graphot.model.constraints import Home, matcher
from graphot.model.data import Lexicon
from graphot.model.errors import SettingsError
from graphot.model.schedule import in_ranking
from graphot.model.selection import home_of
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Spec, Training
from graphot.model.text import some
from graphot.rules.automata import with_table

Given = Ranking | Mapping[str, float] | None
"""A learner's ranking, or values for some constraints."""


def settings_with(spec: Spec, given: Given, changes: Mapping[str, Any]) -> Settings:
    """The settings that a ranking was trained under, or else the file's, with a user's changes."""
    if not isinstance(given, Ranking):
        return spec.settings.changed(**changes)
    own = (given.training or spec).settings.changed(decision=given.decision, noise=given.noise)
    return own.changed(noise=noise_under(spec, own, changes.get("decision"))).changed(**changes)


def noise_under(spec: Spec, trained: Settings, decision: str | None) -> float:
    """A learner keeps her noise, unless she is moved to or from MaxEnt."""
    stated = spec.settings.changed(decision=decision or trained.decision)
    return float(trained.noise) if stated.maxent == trained.maxent and stated.noise != trained.noise else stated.noise


def ranking_with(spec: Spec, homes: Mapping[str, Home], given: Given, changes: Mapping[str, Any]) -> Ranking:
    """A ranking of these constraints. A `rank` among the changes overrides the values given, and those all else."""
    settings = settings_with(spec, given, changes)
    if given is None:
        return starting_ranking(spec, settings, homes)
    check_orders(spec, changes.get("rank"), changes.get("strata"))
    if isinstance(given, Ranking):
        start = settings_with(spec, given, {**changes, "rank": None})
        values = _trained_values(spec, start, homes, given)
        depths = (
            depths_of(spec, settings, homes) if changes.get("strata") else _trained_depths(spec, start, homes, given)
        )
    else:
        # A name of its own goes before a family or a group.
        targets = sorted(given, key=lambda target: _precision(spec, target, homes))
        values = starting_values(spec, settings.changed(rank="") if changes.get("rank") else settings, homes)
        values |= assigned(spec, [Assignment(target, given[target]) for target in targets], homes)
        depths = depths_of(spec, settings, homes)
    settings = settings.changed(rank=changes.get("rank") or "")
    ranking = assembled(spec, settings, homes, reranked(spec, settings, homes, values), depths)
    return replace(ranking, training=given.training, unmet=given.unmet) if isinstance(given, Ranking) else ranking


def _precision(spec: Spec, target: str, homes: Mapping[str, Home]) -> tuple[bool, bool]:
    plain, ranking = spec.schedule.parted(target)
    plain = spec.short_names.get(plain, plain)
    return any(name in homes for name in (plain, *spec.schedule.names(plain, spec.schedule.level))), bool(ranking)


def _with_known(spec: Spec, homes: Mapping[str, Home], ranking: Ranking) -> dict[str, Home]:
    known = {name: home for name in ranking.names if (home := homes.get(name) or home_of(spec, name))}
    return known | dict(homes)


def earlier_place(spec: Spec, name: str, ranking: Ranking) -> int | None:
    """That of a constraint in a ranking that may have had other strata. Without any, it has the last one's value."""
    last = [in_ranking(name, stratum.name) for stratum in spec.schedule.strata[-1:]]
    return next((ranking.index[own] for own in (name, spec.unqualified(name), *last) if own in ranking.index), None)


def _trained_values(spec: Spec, settings: Settings, homes: Mapping[str, Home], ranking: Ranking) -> dict[str, float]:
    values = {}
    for name in homes:
        if (index := earlier_place(spec, name, ranking)) is not None:
            values[name] = float(ranking.values[index])
    if len(values) < len(homes):
        unmet = unmet_values(spec, settings, _with_known(spec, homes, ranking), ranking)
        values = {name: values.get(name, unmet[name]) for name in homes}
    return values


def unmet_values(spec: Spec, settings: Settings, homes: Mapping[str, Home], ranking: Ranking) -> dict[str, float]:
    """What each constraint would have if training had known it and never moved it."""
    values = starting_values(spec, settings, homes)
    if not ranking.unmet:
        return values
    # A constraint keeps the file's value if it is frozen, or if the file has gained both since.
    plasticities, stated = assigned(spec, spec.plasticities, homes), assigned(spec, spec.starts, homes)
    trained = ranking.training.spec if ranking.training else spec
    for name, value in assigned(trained, ranking.unmet, homes).items():
        if plasticities.get(name) != 0 and (name not in stated or home_of(trained, name)):
            values[name] = value
    return values


def _trained_depths(spec: Spec, settings: Settings, homes: Mapping[str, Home], ranking: Ranking) -> dict[str, float]:
    """A constraint that the ranking lacks joins those that its strata treat alike, or else comes between two."""
    tops: dict[int, int] = {}
    for name, stratum in sorted(zip(ranking.names, ranking.strata.tolist(), strict=True), key=itemgetter(1)):
        tops.setdefault(spec.schedule.position(name), stratum)
    own = {name: int(ranking.strata[at]) - tops[spec.schedule.position(name)] for name, at in ranking.index.items()}
    depths = {name: float(own[name]) for name in homes if name in own}
    if len(depths) == len(homes):
        return depths
    ruled = depths_of(spec, settings, _with_known(spec, homes, ranking))
    strata = {ruled[name]: depth for name, depth in own.items() if name in ruled}
    order = sorted({*ruled.values()})
    for name in homes.keys() - depths.keys():
        above = max((stratum for depth, stratum in strata.items() if depth < ruled[name]), default=-1)
        depths[name] = strata.get(ruled[name], above + (order.index(ruled[name]) + 1) / (len(order) + 1))
    return depths


def check_constraints(spec: Spec, ranking: Ranking) -> None:
    """A constraint that was renamed since training would lose its value, and nobody would notice."""
    plain = (ranking.training.spec if ranking.training else spec).unqualified
    trained = list(dict.fromkeys(map(plain, ranking.names)))
    known = {c.name for c in ranking.training.spec.constraints} if ranking.training else set(trained)
    gone = [name for name in trained if home_of(spec, name) is None]
    new = [
        name
        for name in dict.fromkeys(constraint.name for constraint in spec.constraints)
        if name not in known and name not in spec.dropped and not any(map(matcher(name).fullmatch, trained))
    ]
    if gone and len(gone) == len(trained):
        raise SettingsError(
            f"That ranking is of another grammar: it has {_quoted(gone)}, and none of {spec.name}'s constraints"
            + (f", such as {_quoted(new)}." if new else ".")
        )
    if gone and new:
        raise SettingsError(
            f"The ranking was trained with {_quoted(gone)}, but {spec.name} has {_quoted(new)} instead. "
            "Restore the name, or train again. To replace a constraint on purpose, keep the old one and 'drop' it."
        )
    if new and ranking.training:
        logging.getLogger("graphot").warning("Training never met %s, so no value was learned.", _quoted(new))


def _quoted(names: list[str]) -> str:
    return some([f"'{name}'" for name in names], 3)


def with_python_constraints(spec: Spec, trained: Spec) -> Spec:
    """No file has the constraints that a grammar was given in Python, so they come with what was trained on them."""
    for constraint in trained.constraints:
        is_defined = any(own.name == constraint.name and own.test for own in spec.constraints)
        if isinstance(test := constraint.test, Automaton) and not is_defined:
            spec = with_table(spec, constraint.name, constraint.home.level, [*test.classes], test.spelled, test.rows)
    return spec


def as_trained(spec: Spec, training: Training, given: Collection[str], own_lexicon: Callable[[], Lexicon]) -> Spec:
    """A grammar with the data and the lexicon that it was trained with, unless others were `given` in their place.

    It keeps any words that it has gained since. An induced lexicon, `own_lexicon`, is only made if it has some.
    """
    trained = training.spec
    same_levels = spec.level_names == trained.level_names
    if not same_levels or not (spec.name == trained.name or spec.lexicon.induce or "lexicon" in training.given):
        return spec
    spec = with_python_constraints(spec, trained)
    heard = trained.inputs_from("data", "further")
    if trained.lexicon.entries and spec.lexical_level and "lexicon" not in given:
        has_new = "data" in given and not {*heard} >= {*spec.inputs_from("data")}
        words = own_lexicon() if has_new or not spec.lexicon.induce else spec.lexicon.entries
        spec = replace(spec, lexicon=replace(spec.lexicon, entries=words | trained.lexicon.entries, induce=False))
    if "data" in given:
        return replace(spec, further_inputs=tuple(heard))
    return replace(spec, data=trained.data, further_inputs=trained.further_inputs)
