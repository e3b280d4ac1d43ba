"""Works out what a rule `focus -> result / left _ right` makes of each string that its focus can be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from math import prod
from operator import contains
from typing import Any

from lark import Tree

from graphot.gen.operators.rewriting import Rule
from graphot.gen.pairing import Indices
from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.levels import Level
from graphot.model.steps import Marks, Texts
from graphot.model.symbols import FLOATING, SYLLABLE_ROLES, WRITTEN, Chain, Symbol, SymbolClass
from graphot.rules.indices import without_indices
from graphot.rules.patterns import ROLES, Scope, conditions

Outcome = Callable[[Texts], Sequence[str]]
"""What one position of a result can be, given the segments of the focus."""


def read_rules(parts: list[Any], marks: Marks, scope: Scope, below: Level) -> tuple[Rule, ...]:
    """One rule for each way to give values to the line's variables."""
    mood, target, result, context = parts
    target, result, indices = without_indices(target, result, scope)
    line, rules, size = scope.line, [], 0
    stuck: dict[str, None] = {}
    for valued in scope.assignments(target, result, context):
        focus = valued.string(target)
        members = [tuple(filter(None, found.texts(scope.level.inventory.segments))) for found in focus]
        outcomes = _outcomes(result, focus, members, replace(valued, level=below), stuck, indices)
        if not focus and not outcomes:
            raise line.error("This rule changes nothing into nothing.", target)
        changes = {}
        for before in product(*members):
            choices = [outcome(before) for outcome in outcomes]
            size += max(prod(map(len, choices)), 1)
            if max(size, prod(map(len, members))) > limits.RULE_EXPANSIONS:
                raise LimitError(f"The rule stands for more than {limits.RULE_EXPANSIONS:,} changes.", line.place)
            # Where the inventory has no such result, the focus stays as it is.
            changes[before] = tuple(product(*choices)) or (before,)
        left, right = (valued.pattern(side) for side in (context.children if context else (None, None)))
        rule = Rule(line.place, focus, changes, left, right, mood.children[0] == "may", marks, tuple(stuck), indices)
        rules.append(_with_edges_as_context(rule))
    idle = all(results == (before,) for rule in rules for before, results in rule.changes.items())
    if idle and not indices and any(True for tree in (target, result) for _ in tree.find_data("bundle")):
        line.refuse("This rule changes no segment: the inventory has none with the values that it needs.", target)
    if stuck:
        line.note(f"The inventory has no result for {', '.join(stuck)}, which this rule therefore leaves unchanged.")
    return tuple(rules)


def _with_edges_as_context(rule: Rule) -> Rule:
    """`d # -> t #` is `d -> t / _ #`. Only a context finds a boundary at the end of a form, where none is written."""
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if len(rule.focus) < 2 or not {*rule.focus[end].texts()} <= {"#", ".", ""} or not rule.focus[end].texts():
            continue
        if all(after and after[end] == before[end] for before, results in rule.changes.items() for after in results):
            changes = {before[rest]: tuple(r[rest] for r in results) for before, results in rule.changes.items()}
            edge = rule.focus[end]
            left, right = (rule.left, Chain((edge, rule.right))) if end else (Chain((rule.left, edge)), rule.right)
            indices = rule.indices and Indices(*(side[rest] for side in rule.indices))
            rule = replace(rule, focus=rule.focus[rest], changes=changes, left=left, right=right, indices=indices)
    return rule


def _outcomes(
    result: Any,
    focus: Sequence[SymbolClass],
    members: list[Texts],
    scope: Scope,
    stuck: dict[str, None],
    indices: Indices | None,
) -> list[Outcome]:
    """The segments of the result go with those of the focus that have their index, and the others in turn, whatever
    boundaries lie between."""
    positions: list[tuple[Any, SymbolClass | None]] = []
    segments = [at for at, found in enumerate(focus) if _is_segment(found) and not (indices and indices.focus[at])]
    indexed = [[indices.focus.index(digit) for digit in digits] for digits in indices.result] if indices else []

    def sources_of(position: int) -> list[int]:
        return indexed[position] if position < len(indexed) else []

    for part in result.children:
        taken = sum(_is_segment(found) and not sources_of(at) for at, (_, found) in enumerate(positions))
        if _is(part, "bundle") and (taken < len(segments) or sources_of(len(positions))):
            positions.append((part, None))
        else:
            positions += [(part, found) for found in scope.string(part.children[0] if _is(part, "each") else part)]
    if _changes_tier(focus, [found for _, found in positions]):
        raise scope.line.error(
            "A rule changes segments. Lines such as 'may unlink' and 'may link' change tiers.", result
        )
    named = [found for _, found in positions]
    reordered = len(named) == len(focus) and {*named} == {*focus} and len({*focus}) == len(focus)
    outcomes: list[Outcome] = []
    sources = iter(segments)
    for position, (part, found) in enumerate(positions):
        own = sorted(sources_of(position), key=lambda at: focus[at] != found)
        at = own[0] if own else next(sources, len(members)) if _is_segment(found) else position
        if found is None:
            outcomes.append(_setting(at, part, scope, stuck))
            continue
        texts = _spellings(found, scope.level)
        pairs = at < len(members) and len(members[at]) == len(texts)
        if _is(part, "each") or len(texts) <= 1:
            outcomes.append(partial(_always, texts))
        elif not own and focus.count(found) == 1 and (reordered or not pairs):
            outcomes.append(partial(_paired, focus.index(found), {text: [text] for text in texts}))
        elif pairs:
            outcomes.append(partial(_paired, at, {old: [new] for old, new in zip(members[at], texts, strict=True)}))
        else:
            raise scope.line.error(
                "A class in the result is paired, member by member, with one of the same size before the arrow. "
                "Put 'any' before it to allow each of its members.",
                part,
            )
    return outcomes


def _changes_tier(focus: Sequence[SymbolClass], result: Sequence[SymbolClass | None]) -> bool:
    """Whether a rule says that a tone, a length or a floating autosegment comes or goes. With its bearer, it may go."""

    def of_tiers(classes: Iterable[SymbolClass | None]) -> set[str]:
        roles = {role for found in classes for role in (found.roles if found else ())}
        return roles - {*ROLES, *SYLLABLE_ROLES, *Symbol("", (*roles,)).morpheme}

    before, after = of_tiers(focus), of_tiers(result)
    written = {role for role in before if role.startswith(WRITTEN)}
    return FLOATING in before or not after <= before or (any(result) and not written <= after)


def _is_segment(found: SymbolClass | None) -> bool:
    texts = found.texts() if found else ()
    return not texts or not all(Symbol(text).is_boundary for text in texts)


def _is(part: Any, kind: str) -> bool:
    return isinstance(part, Tree) and part.data == kind


def _always(texts: Texts, before: Texts) -> Texts:
    return texts


def _paired(at: int, results: dict[str, list[str]], before: Texts) -> list[str]:
    return results.get(before[at], [before[at]])


def _spellings(found: SymbolClass, level: Level) -> Texts:
    kinds = ((level.inventory.segments if kind.texts is None else kind.texts, kind.having) for kind in found.kinds)
    symbols = (Symbol(text, roles) for texts, roles in kinds for text in texts if text)
    return tuple(dict.fromkeys(symbol.without(*symbol.tagged(WRITTEN)).spelling for symbol in symbols))


def _setting(at: int, bundle: Any, scope: Scope, stuck: dict[str, None]) -> Outcome:
    """The segments that have the bundle's values and are otherwise most like the focus's. One with none is `stuck`."""
    wanted: dict[str, set[str | None]] = {}
    for token in conditions(bundle):
        if not (found := scope.values(token)):
            raise scope.line.error("A bundle after the arrow holds only the feature values to set.", token)
        wanted[found[0]] = found[1]

    @cache
    def changed(segment: str) -> list[str]:
        alike = scope.level.inventory.alike(segment, list(wanted)).items()
        fitting = [
            s for values, group in alike if all(map(contains, wanted.values(), values, strict=True)) for s in group
        ]
        if not fitting and not Symbol(segment).is_boundary:
            stuck[segment] = None
        if segment not in fitting and len(fitting) > 1:
            message = f"'{segment}' could become {' or '.join(fitting)}: the features do not tell which."
            if segment in scope.level.inventory.from_ipa:
                scope.line.note(f"{message} Each is a candidate.")
            else:
                scope.line.refuse(message, bundle)
        return fitting if fitting and segment not in fitting else [segment]

    return lambda before: changed(before[at])
