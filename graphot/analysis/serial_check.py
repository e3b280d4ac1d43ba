"""`check` for a grammar that derives its forms in steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from graphot.analysis.check import Inertness, Pressure, Report, unchanged_in, with_more_room
from graphot.analysis.why_not import why_not_derived
from graphot.compiled.data import homes_in
from graphot.compiled.derivations import network_for, outputs_by_input, underivable
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.planning import need_of
from graphot.compiled.speaker import Speaker
from graphot.derivation.deriver import State
from graphot.derivation.result import Derivation
from graphot.model.errors import GraphotError, LimitError, NoPathError, RuleError
from graphot.model.schedule import Schedule
from graphot.model.spec import Expectation, Spec
from graphot.model.text import some


def check_derivations(speaker: Speaker, notes: Sequence[str]) -> Report:
    """Inputs are derived under the starting ranking. Data need only have a derivation under some ranking."""
    spec, derived, failed = speaker.grammar.spec, dict[tuple[str, str], Derivation](), list[GraphotError]()
    unmet = [problem for own in spec.expectations if (problem := _unmet(speaker, own, derived))]
    expected = spec.inputs_from("expected")
    for text in (text for text in spec.inputs_from("listed", "data", "mapped") if text not in expected):
        try:
            derived[text, ""] = speaker.derive(text)
        except (NoPathError, LimitError) as error:
            failed.append(error)
    failed += _underivable(speaker)
    marks = [mark for own in derived.values() for mark in own.branching.ranker.met.values()]
    homes, violated = homes_in(replace(spec, schedule=Schedule()), marks), {mark.constraint for mark in marks}
    inert: dict[str, Inertness] = {name: "unviolated" for name in homes if derived and name not in violated}
    return Report(
        spec.name,
        spec.level_names,
        list(homes),
        len(spec.data),
        sum(len(own.branching.branches) for own in derived.values()),
        sum(own.candidates for own in derived.values()),
        max((own.candidates for own in derived.values()), default=0),
        sorted(failed, key=lambda error: error.place or ()),
        len(spec.expectations),
        unmet,
        inert,
        list(_pressing(speaker, derived)),
        [name for name, home in homes.items() if home.mapping],
        unchanged_in(spec),
        list(notes),
        0,
        list(_described(spec)),
    )


def _described(spec: Spec) -> Iterator[str]:
    schedule = spec.schedule
    for level in schedule.serial:
        yield f"One change at a time: {spec.levels[level - 1].name} => {spec.levels[level].name}"
    if schedule.strata:
        yield f"Strata: {', '.join(own.name + (' (cyclic)' if own.first_cycle else '') for own in schedule.strata)}"
    if schedule.cophonologies:
        yield f"Cophonologies: {', '.join(schedule.cophonologies)}"


def _underivable(speaker: Speaker) -> Iterator[GraphotError]:
    spec, unbounded = speaker.grammar.spec, need_of(speaker.settings.decision) == "unbounded"
    deriver = speaker.grammar.deriver(spec.last)
    for text, wanted in outputs_by_input(deriver, spec.data).items():
        network = network_for(deriver, text, wanted, unbounded, 0)
        missing = [own.text for at, own in enumerate(wanted) if at not in network.ends.values()]
        for datum in (d for d in spec.data if d.input == text and d.output in missing) if missing else ():
            yield underivable(spec, datum, network, unbounded)


def _ranked(speaker: Speaker, grammar: CompiledGrammar, rank: str) -> Speaker:
    return Speaker(grammar, None, **speaker.changes | ({"rank": rank} if rank else {}))


def _unmet(
    speaker: Speaker, expectation: Expectation, derived: dict[tuple[str, str], Derivation]
) -> GraphotError | None:
    spec, (text, outputs, rank, place, _, route) = speaker.grammar.spec, expectation
    try:
        derived[text, rank] = derivation = _ranked(speaker, speaker.grammar, rank).derive(text)
    except (NoPathError, LimitError) as error:
        return type(error)(error.message, place)
    level = spec.levels[-1]
    found = {level.given_as(form, outputs) for form in derivation.winning}
    gives = f"{spec.levels[0].bracketed(text)} gives {some(list(map(level.bracketed, derivation.winning)))}"
    if missing := [output for output in outputs if output not in found]:
        return RuleError(f"{gives}. The expected {why_not_derived(derivation, missing[0]).reason}", place)
    if found != set(outputs):
        return RuleError(f"{gives}, which tie.", place)
    if not _passes(derivation, route):
        return RuleError(f"{gives}, but not by way of {', '.join(route)}. It goes {derivation.winners[0]}.", place)
    return None


def _passes(derivation: Derivation, forms: Sequence[str]) -> bool:
    """Whether the winners of some steps have these forms, in this order."""
    branching, deriver = derivation.branching, derivation.branching.deriver
    likeliest = {move.following for route in derivation.routes for move in route}
    waiting, seen = [(branching.start, 0)], set[tuple[State, int]]()
    while waiting and waiting[-1][1] < len(forms):
        state, done = waiting.pop()
        for following, branch in branching.branches.get(state, {}).items():
            path, after = deriver.candidate(branch.move), done
            for level, form in zip(path.levels[1:], path.forms[1:], strict=True):
                with suppress(GraphotError):  # A form of one level may not be readable on another.
                    after += after < len(forms) and level.given_as(form, [forms[after]]) == forms[after]
            if (following, after) not in seen and (following in likeliest or not derivation.ranking.maxent):
                seen.add((following, after))
                waiting.append((following, after))
    return bool(waiting)


def _pressing(speaker: Speaker, derived: dict[tuple[str, str], Derivation]) -> Iterator[Pressure]:
    """One change at a time, there is no bound to press against."""
    spec = speaker.grammar.spec
    gens = tuple(
        own if spec.schedule.is_serial(level) else freer
        for level, (own, freer) in enumerate(zip(spec.gens, with_more_room(spec).gens, strict=True), 1)
    )
    if gens == spec.gens:
        return
    grammar = speaker.grammar.changed(gens=gens)
    for (text, rank), now in derived.items():
        then = _ranked(speaker, grammar, rank).derive(text)
        before, after = (tuple(sorted(map(spec.levels[-1].bracketed, own.winning))) for own in (now, then))
        if before != after:
            yield Pressure(spec.levels[0].bracketed(text), rank, before, after)
