"""The ranking that a grammar starts with, from its file's statements and the settings."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from graphot.engine.ranking import Ranking
from graphot.model.constraints import FIELD, Home, matcher
from graphot.model.errors import RuleError, SettingsError
from graphot.model.schedule import PARALLEL, Schedule
from graphot.model.selection import check_groups, is_group, select
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Order, Spec
from graphot.rules.lines import read_order

SPACING = 10.0


def starting_ranking(spec: Spec, settings: Settings, homes: Mapping[str, Home]) -> Ranking:
    check_orders(spec, settings.rank, settings.strata)
    return assembled(spec, settings, homes, starting_values(spec, settings, homes), depths_of(spec, settings, homes))


def check_orders(spec: Spec, rank: str | None, strata: str | None) -> None:
    for source, text in (("rank", rank), ("strata", None if strata in ("serial", *PARALLEL) else strata)):
        if text:
            order = read_order(text, source)
            check_groups(spec, (target for tier in order.tiers for target in tier), order.place)


def starting_values(spec: Spec, settings: Settings, homes: Mapping[str, Home]) -> dict[str, float]:
    """Each source overrides those before it: the start, the file's order, its values, and the setting `rank`."""
    values = dict.fromkeys(homes, settings.start)
    heights = _heights(spec, spec.ranks + spec.fixed, homes) if spec.ranks or not settings.gap else {}
    values |= {name: settings.start + SPACING * height for name, height in heights.items()}
    values = reranked(spec, settings, homes, values | assigned(spec, spec.starts, homes))
    for higher, lower in reversed(_pairs(spec, spec.fixed, homes)) if settings.gap else ():
        values[higher] = max(values[higher], values[lower] + settings.gap)
    return values


def reranked(spec: Spec, settings: Settings, homes: Mapping[str, Home], values: dict[str, float]) -> dict[str, float]:
    """The values with the order of the setting `rank` above all others."""
    if not settings.rank:
        return values
    heights = _heights(spec, [read_order(settings.rank, "rank")], homes)
    floors: dict[int, float] = {}
    for name, value in values.items():
        if name not in heights:
            position = spec.schedule.position(name)
            floors[position] = max(value, floors.get(position, value))
    return values | {
        name: floors.get(spec.schedule.position(name), settings.start) + SPACING * height
        for name, height in heights.items()
    }


def assembled(
    spec: Spec, settings: Settings, homes: Mapping[str, Home], values: Mapping[str, float], depths: Mapping[str, float]
) -> Ranking:
    """A ranking with these values, and a stratum for each of the depths."""
    keys = [(spec.schedule.position(name), depths[name]) for name in homes]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    strata, parted = np.array([numbers[key] for key in keys], np.int64), len(numbers) > len(dict(keys))
    if settings.maxent and parted:
        raise SettingsError(f"{settings.decision} draws from one sum of weights, so it cannot have strata.")
    if settings.rank and parted:
        _warn_if_overruled(read_order(settings.rank, "rank"), depths)
    plasticities = dict.fromkeys(homes, 1.0) | assigned(spec, spec.plasticities, homes)
    index = {name: position for position, name in enumerate(homes)}
    fixed = [(index[higher], index[lower]) for higher, lower in _pairs(spec, spec.fixed, homes)]
    return Ranking(
        tuple(homes),
        np.array([values[name] for name in homes], float),
        strata,
        np.array(list(plasticities.values()), float),
        settings.decision,
        np.array(fixed, np.int64).reshape(-1, 2),
        float(settings.noise),
    )


def _warn_if_overruled(order: Order, depths: Mapping[str, float]) -> None:
    for upper, lower in pairwise([name for name in tier if name in depths] for tier in order.tiers):
        if pair := next(((high, low) for high in upper for low in lower if depths[high] > depths[low]), None):
            logging.getLogger("graphot").warning("The strata keep %s below %s, whatever the rank says.", *pair)


def _tiers(spec: Spec, order: Order, homes: Mapping[str, Home]) -> list[list[str]]:
    """A constraint that is named outright leaves any group or family that would put it elsewhere."""

    def is_name(target: str) -> bool:
        return target in homes or not (is_group(spec, target) or FIELD.search(target))

    selected = [[(target, select(spec, target, homes, order.place)) for target in tier] for tier in order.tiers]
    named = Counter(name for tier in selected for target, names in tier if is_name(target) for name in names)
    if twice := [name for name, times in named.items() if times > 1]:
        raise RuleError(f"'{twice[0]}' is in the order twice.", order.place)
    taken, tiers = set(named), []
    for tier in selected:
        found = (name for target, names in tier for name in names if is_name(target) or name not in taken)
        tiers.append(list(dict.fromkeys(found)))
        taken.update(tiers[-1])
    return tiers


def _awaits_members(spec: Spec, targets: Sequence[str]) -> bool:
    """Whether a tier is for members of a family, which have their height before any of them is met."""
    families = {FIELD.sub("…", c.name): c.home for c in spec.constraints if not spec.tableaus and FIELD.search(c.name)}
    exact = {constraint.name for constraint in spec.constraints if not FIELD.search(constraint.name)}
    return any(
        select(spec, target, families) if is_group(spec, target) else families and target not in exact
        for target, _ in map(spec.schedule.parted, targets)
        if target not in spec.dropped
    )


def _rankings(
    spec: Spec, orders: Sequence[Order], homes: Mapping[str, Home]
) -> list[tuple[list[Order], Mapping[str, Home]]]:
    """For each stratum and cophonology, and for the rest of the grammar, its orders and its constraints."""
    schedule = spec.schedule
    if not schedule.rankings:
        return [(list(orders), homes)]
    wanted = [{schedule.parted(target)[1] for tier in order.tiers for target in tier} for order in orders]
    return [
        (
            [
                order
                for order, names in zip(orders, wanted, strict=True)
                if names & {"", name or schedule.strata[-1].name}
            ],
            {own: home for own, home in homes.items() if schedule.parted(own)[1] == name},
        )
        for name in ("", *schedule.rankings)
    ]


def _heights(spec: Spec, orders: Sequence[Order], homes: Mapping[str, Home]) -> dict[str, int]:
    return {name: height for part in _rankings(spec, orders, homes) for name, height in _climbed(spec, *part).items()}


def _climbed(spec: Spec, orders: Sequence[Order], homes: Mapping[str, Home]) -> dict[str, int]:
    """Each constraint is as low as the orders allow, and at least one step above those that they do not name."""
    below: dict[object, list[object]] = {}
    waiting: set[object] = set()
    for number, order in enumerate(orders):
        tiers = _tiers(spec, order, homes)
        for depth, tier in enumerate(tiers):
            next_tier = [(number, depth + 1)] if depth + 1 < len(tiers) else []
            below[number, depth] = [*tier, *next_tier]
            if not tier and _awaits_members(spec, order.tiers[depth]):
                waiting.add((number, depth))
            for name in tier:
                below.setdefault(name, []).extend(next_tier)
    heights: dict[object, int] = {}
    try:
        for node in TopologicalSorter(below).static_order():
            heights[node] = max((heights[lower] for lower in below[node]), default=0) + (
                isinstance(node, str) or node in waiting
            )
    except CycleError as error:
        circle = [node for node in reversed(error.args[1]) if isinstance(node, str)]
        advice = " A line that holds in one stratum alone is indented below it." if spec.schedule.rankings else ""
        names = " >> ".join([*dict.fromkeys(circle), *circle[:1]])
        raise RuleError(f"The rankings go in a circle: {names}.{advice}", orders[-1].place) from None
    return {node: height for node, height in heights.items() if isinstance(node, str)}


def _pairs(spec: Spec, orders: Sequence[Order], homes: Mapping[str, Home]) -> list[tuple[str, str]]:
    """Each constraint with those just below it, from the top down, so that one pass can restore them all."""
    heights = _heights(spec, orders, homes)
    tiers = (_tiers(spec, order, own) for orders, own in _rankings(spec, orders, homes) for order in orders)
    steps = (step for own in tiers for step in pairwise(filter(None, own)))
    return sorted(
        ((high, low) for highs, lows in steps for high in highs for low in lows), key=lambda p: -heights[p[0]]
    )


def stated_order(spec: Spec, settings: Settings, homes: Mapping[str, Home], ranking: Ranking) -> list[int]:
    """For each constraint of a starting ranking, the bits of those that the file or the setting `rank` puts above it.

    Two that `rank` or `fix` lines name are ranked only if the lines lead from one to the other. Any others are ranked
    by their values. Constraints of different strata of a derivation never meet.
    """
    index, lines = ranking.index, spec.ranks + spec.fixed
    given = _heights(spec, [read_order(settings.rank, "rank")], homes) if settings.rank else {}
    by_lines = _heights(spec, lines, homes).keys() - given.keys() - assigned(spec, spec.starts, homes).keys()
    lined, positions = np.isin(ranking.names, list(by_lines)), np.array(list(map(spec.schedule.position, homes)))
    highers: dict[int, list[int]] = {}
    for higher, lower in _pairs(spec, lines, homes):
        highers.setdefault(index[lower], []).append(index[higher])
    above, strata, values = [0] * len(homes), ranking.strata, ranking.values
    for at in np.lexsort((-values, strata)).tolist():
        is_higher = (strata == strata[at]) & (values > values[at])
        is_stated = ~lined | (not lined[at]) | np.isin(np.arange(len(homes)), highers.get(at, []))
        for other in np.flatnonzero(
            (positions == positions[at]) & ((strata < strata[at]) | (is_higher & is_stated))
        ).tolist():
            above[at] |= above[other] | 1 << other
    return above


def assigned(spec: Spec, assignments: Sequence[Assignment], homes: Mapping[str, Home]) -> dict[str, float]:
    values = {}
    for target, value, place in assignments:
        for name in select(spec, target, homes, place):
            match = callable(value) and matcher(spec.schedule.parted(target)[0]).fullmatch(spec.unqualified(name))
            values[name] = value(match.groupdict() if match else {}) if callable(value) else value
    return values


def depths_of(spec: Spec, settings: Settings, homes: Mapping[str, Home]) -> dict[str, int]:
    """A number for each constraint's stratum, which grows downwards."""
    if settings.strata == "serial":
        # A listener meets each mapping before the level above it; a speaker meets it before the level below.
        upward = settings.direction == "comprehension"
        return {name: home.mapping - home.level if upward else home.level for name, home in homes.items()}
    order = spec.strata
    if settings.strata:
        order = None if settings.strata in PARALLEL else read_order(settings.strata, "strata")
    tiers = _tiers(spec, order, homes) if order else []
    return dict.fromkeys(homes, len(tiers)) | {name: depth for depth, tier in enumerate(tiers) for name in tier}


def schedule_under(spec: Spec, settings: Settings) -> Schedule:
    schedule = spec.schedule
    return replace(schedule, parallel=settings.strata in PARALLEL) if schedule.serial or schedule.strata else schedule


def constraints_apart(spec: Spec, settings: Settings) -> dict[str, tuple[Home, ...]]:
    """The names that are defined in several strata, with their homes. A stratum judges only the marks that arise in
    it, so such a name is a constraint of its own in each."""
    homes: dict[str, dict[Home, None]] = {}
    for constraint in spec.constraints:
        homes.setdefault(constraint.name, {})[constraint.home] = None
    return {
        name: tuple(own)
        for name, own in homes.items()
        if len(own) > 1 and len({depths_of(spec, settings, {name: home})[name] for home in own}) > 1
    }
