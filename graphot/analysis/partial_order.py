"""What follows from the rankings that a file states, when it leaves others open."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from graphot.analysis.serial_typology import serial_typology
from graphot.analysis.solve.conditions import Condition, conditions_in, members, union, unmet
from graphot.analysis.typology import Typology, typology
from graphot.compiled.grammar import WHOLE
from graphot.compiled.ranking import stated_order
from graphot.compiled.speaker import Speaker
from graphot.derivation.result import Derivation
from graphot.engine.ranking import Ranking
from graphot.graph.evaluation import Evaluation
from graphot.graph.paths import Path
from graphot.model import limits
from graphot.model.constraints import Home
from graphot.model.errors import LimitError, NoPathError, SettingsError
from graphot.model.selection import home_of
from graphot.model.spec import Spec
from graphot.model.symbols import Symbol
from graphot.model.text import some

MOST_STATES, MOST_INPUTS = 200_000, 40

Outcome = Evaluation | Derivation
Pending = frozenset[Condition]


class Refinements:
    """The total orders that agree with a partial one, all equally likely. `above` has each constraint's higher ones."""

    def __init__(self, above: list[int]) -> None:
        self._above = above
        self._related = [
            own | union(1 << low for low, high in enumerate(above) if high >> at & 1) for at, own in enumerate(above)
        ]
        self._count, self._after, self._states = cache(self._counted), cache(self._ranked), 0

    def share(self, conditions: list[Condition]) -> Fraction:
        """Of those that meet the conditions."""
        pending = frozenset(own for own in conditions if own.loser)
        return sum(self._after((1 << len(self._above)) - 1, pending).values(), Fraction())

    def _parts(self, left: int, in_a_row: bool) -> list[int]:
        """The finest parts that are all unranked with one another or, `in_a_row`, all ranked."""
        parts = []
        while left:
            part, last = left & -left, 0
            while part != last:
                links = (~self._related[at] if in_a_row else self._related[at] for at in members(part & ~last))
                part, last = part | union(links) & left, part
            parts.append(part)
            left &= ~part
        return sorted(parts, key=lambda part: min(self._above[at].bit_count() for at in members(part)))

    def _tops(self, left: int) -> list[int]:
        if (states := self._states + 1) > MOST_STATES:
            raise LimitError(
                "The partial order leaves too much open to count its rankings. Rank more of the constraints."
            )
        self._states = states
        return [1 << at for at in members(left) if not self._above[at] & left]

    def _counted(self, left: int) -> int:
        if left.bit_count() < 2:
            return 1
        if len(parts := self._parts(left, False)) > 1:
            mixes = math.factorial(left.bit_count()) // math.prod(math.factorial(own.bit_count()) for own in parts)
            return mixes * math.prod(map(self._count, parts))
        if len(parts := self._parts(left, True)) > 1:
            return math.prod(map(self._count, parts))
        return sum(self._count(left & ~top) for top in self._tops(left))

    def _ranked(self, left: int, pending: Pending) -> dict[Pending, Fraction]:
        """The chance that these constraints break no condition, by the conditions that they leave open."""
        active = union(own.winner | own.loser for own in pending)
        if not (left := union(part for part in self._parts(left, False) if part & active)):
            return {pending: Fraction(1)}
        if len(parts := self._parts(left, True)) > 1:
            first, *later = (part for part in parts if part & active)
            steps = [(union(later), own, chance) for own, chance in self._after(first, pending).items()]
        else:
            tops = (top for top in self._tops(left) if not any(own.loser & top for own in pending))
            steps = [
                (left & ~top, frozenset(unmet(pending, top)), Fraction(self._count(left & ~top), self._count(left)))
                for top in tops
            ]
        found: dict[Pending, Fraction] = {}
        for rest, own, chance in steps:
            for last, further in self._after(rest, own).items():
                found[last] = found.get(last, Fraction()) + chance * further
        return found


def _order_of(speaker: Speaker, ranking: Ranking) -> list[int]:
    spec = speaker.grammar.written
    homes = {name: home_of(spec, name) or Home(0, False) for name in ranking.names}
    return stated_order(spec, speaker.settings, homes, ranking)


def _contenders(speaker: Speaker, text: str) -> Typology:
    if speaker.grammar.written.schedule:
        return serial_typology(speaker, [text], True, None, "together")
    return typology(speaker.grammar, [text], True, None, speaker.settings)


def frequencies(speaker: Speaker, text: str) -> dict[str, float]:
    """Each output's share of the total orders that the stated rankings allow (Anttila 1997), from the highest down."""
    grammar, found = speaker.grammar, dict[str, float]()
    if speaker.settings.weighted or speaker.values is not None:
        raise SettingsError(
            "A partial order is that of the file's rankings under OT, and not of weights or of a learner."
        )
    text, total = speaker.with_base(text), Fraction()
    languages = _contenders(speaker, text)
    refinements = Refinements(_order_of(speaker, languages[0].space.start))
    for language in languages:
        if share := refinements.share(conditions_in(language.conditions())):
            total += share
            sample = Speaker(grammar, language.ranking, noise=0, strata=speaker.changes.get("strata"))
            for form, own in sample.distribution(text, WHOLE, None, 1).items():
                found[form] = found.get(form, 0) + float(share) * own
    if total != 1:
        raise LimitError(f"Under some of the rankings that the file allows, the derivation of {text} has no end.")
    return dict(sorted(found.items(), key=lambda item: -item[1]))


class Unranked(NamedTuple):
    """An input's `winners` need `higher` above `lower`, which nothing states. Otherwise the `rivals` would win."""

    input: str
    rank: str
    winners: list[str]
    higher: str
    lower: str
    rivals: list[str]

    def __str__(self) -> str:
        under = f" under {self.rank}" if self.rank else ""
        return (
            f"Depends on a ranking that is not stated: {self.input}{under} gives {some(self.winners)}, "
            f"but can give {some(self.rivals)} if {self.lower} is above {self.higher}"
        )


def _some_inputs(spec: Spec) -> Iterable[str]:
    """A grammar that names none is tried on the shortest strings."""
    level = spec.levels[0]
    if spec.expectations or spec.inputs or spec.data or spec.tableaus or level.kind != "segments":
        return spec.inputs or (() if spec.expectations else spec.inputs_from("data"))
    return (level.spell(own) for length in (1, 2, 3) for own in product(map(Symbol, level.alphabet), repeat=length))


def unranked_in(speaker: Speaker) -> Iterator[Unranked]:
    """For the expected winners under OT; and for some other inputs, if several `rank` lines may leave a gap."""
    spec, given = speaker.grammar.written, speaker.changes.get("rank", "")
    listed = islice(_some_inputs(spec), MOST_INPUTS) if spec.ranks[1:] else ()
    trials = [*((own.input, own.rank or given) for own in spec.expectations), *((text, given) for text in listed)]
    for text, rank in () if speaker.settings.weighted else dict.fromkeys(trials):
        own = Speaker(speaker.grammar, None, **speaker.changes | {"rank": rank or None})
        with suppress(NoPathError, LimitError):  # `check` reports those by itself.
            yield from _unranked(own, text, own.outcome(text))


def _unranked(speaker: Speaker, text: str, outcome: Outcome) -> Iterator[Unranked]:
    """One for each other set of outputs that an order which the file allows is found to give."""
    ranking, levels = replace(outcome.ranking, noise=0), speaker.grammar.levels
    above, seen, has_other_paths = _order_of(speaker, ranking), {_outputs(outcome)}, False

    def shown(own: Outcome) -> list[str]:
        return [levels[-1].bracketed(form) for form in sorted(_outputs(own))]

    def trials() -> Iterator[Ranking]:
        yield from _promotions(ranking, above, outcome.winners)
        if has_other_paths and outcome.candidates <= limits.STEP_CANDIDATES:
            with suppress(LimitError):
                yield from _one_for_each_winner(speaker, text)

    for trial in trials():
        other = (
            replace(outcome, ranking=trial)
            if isinstance(outcome, Evaluation)
            else Speaker(speaker.grammar, trial).derive(text)
        )
        has_other_paths |= other.winners != outcome.winners
        if _outputs(other) not in seen and (pair := _pair(outcome, other, ranking, trial)):
            seen.add(_outputs(other))
            yield Unranked(
                levels[0].bracketed(text), speaker.changes.get("rank", ""), shown(outcome), *pair, shown(other)
            )


def _promotions(ranking: Ranking, above: list[int], winners: list[Path]) -> Iterator[Ranking]:
    """Each constraint that a winner violates, as high as it may be. A path that survives all these survives any order,
    since fewer constraints above a fatal one leave only more rivals."""
    places = np.argsort(np.lexsort((-ranking.values, ranking.strata)))
    is_total = len({*zip(ranking.strata.tolist(), ranking.values.tolist(), strict=True)}) == len(places)
    for at in sorted({ranking.index[name] for path in winners for name in path.violations}, key=places.__getitem__):
        if not (is_total and above[at].bit_count() == places[at]):
            tiers = np.full(len(places), 2)
            tiers[list(members(above[at]))], tiers[at] = 0, 1
            yield replace(ranking, values=-(tiers * len(places) + places).astype(float))


def _one_for_each_winner(speaker: Speaker, text: str) -> Iterator[Ranking]:
    """Where several paths have one output, it can be lost in ways that no single promotion shows."""
    languages = _contenders(speaker, text)
    space = languages[0].space
    pairs = [(high, low) for low, own in enumerate(_order_of(speaker, space.start)) for high in members(own)]
    stated = space.above(np.array(pairs, np.int64).reshape(-1, 2))
    for language in languages:
        if (values := space.satisfy(np.concatenate([stated, language.conditions()]))) is not None:
            yield replace(space.ranking(values), noise=0)


def _outputs(outcome: Outcome) -> frozenset[str]:
    return frozenset(winner.forms[-1] for winner in outcome.winners)


def _pair(outcome: Outcome, other: Outcome, ranking: Ranking, trial: Ranking) -> tuple[str, str] | None:
    """The highest constraint for a winner that is lost, and the highest against it, at the step where they part."""
    kept = _outputs(other)
    winner = next((path for path in outcome.winners if path.forms[-1] not in kept), outcome.winners[0])
    rival = next((path for path in other.winners if path.forms[-1] != winner.forms[-1]), other.winners[0])
    for own, theirs in zip(
        *([step.violations for step in path.passes] or [path.violations] for path in (winner, rival)), strict=False
    ):
        higher, lower = (
            [name for tier in order.tiers() for name in tier if one.get(name, 0) < two.get(name, 0)]
            for order, one, two in ((ranking, own, theirs), (trial, theirs, own))
        )
        if higher and lower:
            return higher[0], lower[0]
    return None
