"""`check` for a grammar that derives its forms in steps."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from graphot.analysis.check import Inertness, Pressure, Report, unchanged_in, with_more_room
from graphot.analysis.why_not import why_not_derived
from graphot.compiled.data import homes_in, shown_in
from graphot.compiled.derivations import network_for, outputs_by_input, underivable, wanted_of
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.planning import need_of
from graphot.compiled.speaker import Speaker
from graphot.derivation.branching import Branching
from graphot.derivation.closest import closest
from graphot.derivation.deriver import Deriver, State
from graphot.derivation.network import Wanted
from graphot.derivation.result import Derivation
from graphot.model import limits
from graphot.model.errors import GraphotError, LimitError, NoPathError, RuleError
from graphot.model.schedule import Schedule
from graphot.model.spec import Expectation, Spec
from graphot.model.text import some

Derived = dict[tuple[str, str], Derivation]
"""By input, and by the ranking that an expectation states."""


def check_derivations(speaker: Speaker, notes: Sequence[str]) -> Report:
    """Inputs are derived under the starting ranking. Data need only have a derivation under some ranking."""
    spec, derived, failed = speaker.grammar.spec, Derived(), list[GraphotError]()
    outputs = [{spec.last: output} for own in spec.expectations for output in own.outputs]
    shown = [sign for _, sign in shown_in(spec, outputs)]
    unmet = [problem for own in spec.expectations if (problem := _unmet(speaker, own, derived, shown))]
    expected = {own.input for own in spec.expectations if not own.rank}
    for text in (text for text in spec.inputs_from("listed", "data", "mapped") if text not in expected):
        try:
            derived[text, ""] = speaker.derive(text)
        except (NoPathError, LimitError) as error:
            failed.append(error)
    failed += _underivable(speaker, derived)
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


def _underivable(speaker: Speaker, derived: Derived) -> Iterator[GraphotError]:
    spec, unbounded = speaker.grammar.spec, need_of(speaker.settings.decision) == "unbounded"
    deriver, errors = speaker.grammar.deriver(spec.last), dict[tuple[str, str], NoPathError]()
    for text, outputs in outputs_by_input(deriver, spec.data).items():
        branching = derived[text, ""].branching if (text, "") in derived else None
        ends = branching.ends if branching else ()
        if wanted := [output for output in outputs if not any(map(output.matches, ends))]:
            errors |= {(text, output): error for output, error in _missed(deriver, branching, text, wanted, unbounded)}
    for datum in spec.data:
        if error := errors.get((datum.input, datum.output)):
            yield NoPathError(error.message, datum.place)


def _missed(
    deriver: Deriver, branching: Branching | None, text: str, wanted: list[Wanted], unbounded: bool
) -> Iterator[tuple[str, NoPathError]]:
    """Where there are too many candidates to list those that can win, any derivation will do."""
    if branching and branching.candidates > limits.STEP_CANDIDATES:
        for output in wanted:
            try:
                closest(branching, output.text)
            except NoPathError as error:
                yield output.text, error
        return
    network = network_for(deriver, text, wanted, unbounded)
    missed = (own.text for at, own in enumerate(wanted) if at not in network.ends.values())
    yield from ((output, underivable(deriver.spec, text, output, network, unbounded)) for output in missed)


def _ranked(speaker: Speaker, grammar: CompiledGrammar, rank: str) -> Speaker:
    return Speaker(grammar, None, **speaker.changes | ({"rank": rank} if rank else {}))


def _unmet(speaker: Speaker, expectation: Expectation, derived: Derived, shown: Container[str]) -> GraphotError | None:
    spec, (text, outputs, rank, place, _, route) = speaker.grammar.spec, expectation
    try:
        derived[text, rank] = derivation = _ranked(speaker, speaker.grammar, rank).derive(text)
    except (NoPathError, LimitError) as error:
        return type(error)(error.message, place)
    level, deriver = spec.levels[-1], derivation.branching.deriver
    found = {level.given_as(form, outputs) for form in derivation.winning}
    gives = f"{spec.levels[0].bracketed(text)} gives {some(list(map(level.bracketed, derivation.winning)))}"
    if missing := [output for output in outputs if output not in found]:
        return RuleError(f"{gives}. The expected {why_not_derived(derivation, missing[0]).reason}", place)
    for output in outputs:
        wanted, ends = Wanted(deriver, output, shown), derivation.winning.values()
        if not any(map(wanted.matches, ends)) and not any(map(wanted_of(deriver, text, output, shown).matches, ends)):
            return RuleError(f"{gives}. The expected {level.bracketed(output)} has other boundaries.", place)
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


def _pressing(speaker: Speaker, derived: Derived) -> Iterator[Pressure]:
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
