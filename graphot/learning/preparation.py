"""Makes a run ready: its settings, its held-out data, its constraints and their starting values."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.planning import need_of
from graphot.compiled.ranking import constraints_apart, schedule_under, starting_ranking
from graphot.compiled.sources import Data, data_from
from graphot.compiled.trained import check_constraints, noise_under, unmet_values, with_python_constraints
from graphot.engine.noise import generator
from graphot.formats.companions import read_schedule
from graphot.learning.results import Result
from graphot.learning.run import RunRecord
from graphot.model.constraints import Home
from graphot.model.data import Datum, inputs_of
from graphot.model.errors import SettingsError
from graphot.model.files import Files
from graphot.model.settings import Settings
from graphot.model.spec import Spec


def prepare(
    grammar: CompiledGrammar,
    test: Data | None = None,
    after: RunRecord | None = None,
    settings: Settings | None = None,
    **changes: Any,
) -> RunRecord:
    """A run that has no learners yet. Its data are compiled, so that a datum without a path stops it here.

    `test` are data that are only tested on. With `after`, each learner goes on from one of that run's.
    """
    settings = settings or grammar.written.settings
    if after is not None:
        if not after.result.finished:
            raise SettingsError("The run to go on from is unfinished. Resume it first.")
        if after.grammar.written.level_names != grammar.written.level_names:
            raise SettingsError(
                f"The run to go on from is of the grammar {after.grammar.name}, whose levels are not {grammar.name}'s."
            )
        spec = with_python_constraints(grammar.written, after.grammar.written)
        grammar = grammar.changed(constraints=spec.constraints, gens=spec.gens)
        check_constraints(grammar.written, after.ranking())
        if "lexicon" in after.grammar.given - grammar.given and grammar.written.lexical_level:
            grammar = grammar.using(lexicon=grammar.written.lexicon.entries | after.grammar.written.lexicon.entries)
        if any(changes.get(name) not in (None, "") for name in ("start", "rank")):
            logging.getLogger("graphot").warning("start and rank apply only to constraints that are new in this phase.")
        settings = _inherited_settings(grammar, settings, after, changes.get("decision"))
    settings = settings.changed(**with_schedule_read(with_order_as_rank(changes)))
    settings.check_for_learning()
    earlier = after.trained_on() if after else ()
    tested = () if test is None else data_from(test, grammar.written, grammar.files.reading)
    if settings.held_out:
        seen, held = _split(grammar.data, settings, earlier)
        # An induced lexicon is induced again, so that it knows nothing of the held-out data.
        grammar, tested = grammar.using(seen), (*tested, *held)
    apart = (after.grammar.written.apart if after else {}) | constraints_apart(grammar.written, settings)
    schedule = schedule_under(grammar.written, settings)
    if schedule and (settings.parsing == "grip" or settings.order == "parse"):
        raise SettingsError(
            "A derivation is parsed by rip, rrip or eip, and its order is that of production or values."
        )
    grammar = grammar.changed(apart=apart, further_inputs=inputs_of(tested), schedule=schedule)
    compiled = grammar.compiled_data(settings.direction, tested, need_of(settings.decision))
    homes = dict(compiled.homes)
    homes |= {name: home for name, home in (after.homes() if after else {}).items() if name not in homes}
    homes = {name: home for name, home in homes.items() if name not in apart and _is_kept(grammar.written, name, home)}
    _report_tests(grammar, tested, earlier, compiled.pathless)
    details: dict[str, object] = {"pathless": compiled.pathless} if compiled.pathless else {}
    start = starting_ranking(grammar.written, settings, homes)
    run = RunRecord(grammar, Result("learn", settings, start, grammar.data, tested, details=details), after)
    if after and run.unmet:
        values = unmet_values(grammar.written, settings, homes, after.ranking())
        run.result.start = replace(start, values=np.array([values[name] for name in homes], float))
    return run


def _is_kept(spec: Spec, name: str, home: Home) -> bool:
    """Not an earlier phase's constraint that has another name here, since strata have come or gone."""
    return name in spec.schedule.names(spec.schedule.parted(name)[0], home.level)


def _inherited_settings(
    grammar: CompiledGrammar, settings: Settings, after: RunRecord, decision: str | None
) -> Settings:
    """What makes a learner's grammar goes with her, unless the new file says something else than the old one did."""
    trained, stated = after.settings, after.grammar.written.settings
    kept = {
        name: getattr(trained, name) for name in ("start", "rank") if getattr(settings, name) == getattr(stated, name)
    }
    if not settings.states("noise") or settings.noise == stated.noise:
        kept["noise"] = noise_under(grammar.written, trained, decision)
    return settings.changed(learners=len(after.learners), decision=trained.decision, strata=trained.strata, **kept)


def _report_tests(
    grammar: CompiledGrammar, test: tuple[Datum, ...], earlier: tuple[Datum, ...], pathless: list[str]
) -> None:
    logger, levels = logging.getLogger("graphot"), grammar.levels
    if pathless:
        logger.warning("%s", about_pathless(pathless, len(test)))
    trained = {tuple(datum.forms.items()) for datum in (*grammar.data, *earlier)} if test else set()
    # Tokens on a continuum recur by chance.
    seen = [d for d in test if tuple(d.forms.items()) in trained and not any(levels[n].continuum for n in d.forms)]
    if seen:
        logger.warning("%s of the %s test data are not held out: learners train on them too.", len(seen), len(test))


def about_pathless(reasons: Sequence[str], tests: int) -> str:
    more = [f"… and {len(reasons) - 3:,} more"] if reasons[3:] else []
    head = f"{len(reasons):,} of the {tests:,} test data have no path, and count as errors:"
    return "\n  ".join([head, *reasons[:3], *more])


def with_schedule_read(changes: dict[str, Any]) -> dict[str, Any]:
    """A schedule that does not begin with its trials names a file."""
    schedule = changes.get("schedule")
    if isinstance(schedule, os.PathLike) or (
        isinstance(schedule, str) and not re.fullmatch(r"\s*(-?[\d.]+(\s[^/\\]*)?)?", schedule)
    ):
        return changes | {"schedule": read_schedule(Files(), os.fspath(schedule))}
    return changes


def with_order_as_rank(changes: dict[str, Any]) -> dict[str, Any]:
    """A `start` that is an order, such as 'markedness >> faithfulness', is the setting `rank`."""
    start = changes.get("start")
    if not isinstance(start, str) or not (">>" in start or "≫" in start):
        return changes
    if changes.get("rank"):
        raise SettingsError("The starting order is given twice, as start and as rank.")
    return {name: value for name, value in changes.items() if name != "start"} | {"rank": start}


def _split(data: tuple[Datum, ...], settings: Settings, earlier: tuple[Datum, ...]) -> tuple[list[Datum], list[Datum]]:
    """All data with one input stay together, and none of an `earlier` phase is held out, or they would not be new."""
    end = (
        (lambda datum: datum.output)
        if settings.direction == "comprehension"
        else (lambda datum: datum.input or datum.output)
    )
    inputs = list(dict.fromkeys(map(end, data)))
    count = max(round(len(inputs) * settings.held_out), 1)
    if count >= len(inputs):
        raise SettingsError(f"Holding out {settings.held_out:.0%} of {len(inputs)} inputs leaves none to learn from.")
    known = set(map(end, earlier))
    new = [inputs[index] for index in generator(settings.seed).permutation(len(inputs)) if inputs[index] not in known]
    if len(new) < count:
        raise SettingsError(
            f"{count} of the {len(inputs)} inputs are to be held out, but an earlier phase trained on all "
            f"but {len(new)}. Hold them out from the first phase on, or test on new data."
        )
    held = set(new[:count])
    return [datum for datum in data if end(datum) not in held], [datum for datum in data if end(datum) in held]
