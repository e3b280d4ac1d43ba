"""Praat's OTGrammar and OTMulti."""

from itertools import combinations, product

from graphot.formats.brackets import (
    CONVENTIONS,
    NO_BRACKETS,
    at_brackets,
    bracketed,
    brackets_of,
    join_candidate,
    split_candidates,
)
from graphot.formats.listing import Listing, candidates, values
from graphot.formats.praat_text import Values, header
from graphot.formats.table import quoted, spell_number
from graphot.model.errors import DataError, suggestion
from graphot.model.levels import Level
from graphot.model.settings import Settings
from graphot.model.spec import Spec

STRATEGIES = {
    "OptimalityTheory": "ot",
    "HarmonicGrammar": "hg",
    "LinearOT": "linear-ot",
    "ExponentialHG": "exponential-hg",
    "MaximumEntropy": "maxent",
    "PositiveHG": "positive-hg",
    "ExponentialMaximumEntropy": "exponential-maxent",
}
FEWEST_MARKS, MOST_MARKS = -(2**15), 2**15 - 1
STRATUM_GAP = 20.0
"""Ten times the usual noise, so that strata written as rankings do not overlap."""


def read_otgrammar(source: Values, version: int) -> Listing:
    listing = _read_constraints(source, version)
    size = len(listing.names)
    for _ in range(source.integer("the number of fixed rankings")):
        high, low = (source.integer("a constraint's number", 1, size) - 1 for _ in range(2))
        listing.fixed.append((high, low))
    outputs = []
    for owner in range(source.integer("the number of tableaus", 1)):
        listing.inputs.append(source.string("an input"))
        for _ in range(source.integer("the number of candidates", 1)):
            outputs.append(source.string("a candidate"))
            listing.owners.append(owner)
            listing.marks.append(read_marks(source, size))
    source.end()
    listing.paths = split_candidates(outputs)
    return listing


def read_otmulti(source: Values, version: int) -> Listing:
    listing = _read_constraints(source, version)
    owners: dict[str, int] = {}
    shape = None
    for _ in range(source.integer("the number of candidates", 1)):
        forms = at_brackets(text := source.string("a candidate"))
        if len(forms) == 1 and brackets_of(forms[0]) == NO_BRACKETS:
            forms = text.split()
        shape = shape or list(map(brackets_of, forms))
        if len(forms) < 2 or list(map(brackets_of, forms)) != shape:
            raise source.error("Candidates need two or more levels, the same in each, as in |rad| /rat/ [rat].")
        listing.owners.append(owners.setdefault(forms[0], len(owners)))
        listing.paths.append(tuple(forms[1:]))
        listing.marks.append(read_marks(source, len(listing.names)))
    source.end()
    listing.inputs = list(owners)
    if shape and any(pair in CONVENTIONS for pair in shape):
        plain = ["Input", *["Hidden"] * (len(shape) - 2), "Output"]
        listing.level_names = [CONVENTIONS.get(pair, name) for pair, name in zip(shape, plain, strict=True)]
    return listing


def read_marks(source: Values, size: int) -> list[int]:
    what = f"a violation for each of the {size} constraints"
    return source.integers(size, what, FEWEST_MARKS, MOST_MARKS)


def _read_constraints(source: Values, version: int) -> Listing:
    if version > 2:
        raise source.error(f"This is version {version} of the format; versions up to 2 can be read.")
    strategy = source.enumeration("a decision strategy, such as <OptimalityTheory>") if version else "OptimalityTheory"
    if strategy not in STRATEGIES:
        raise source.error(f"There is no decision strategy <{strategy}>.{suggestion(strategy, STRATEGIES)}")
    leak = source.real("the leak") if version > 1 else 0.0
    if not 0 <= leak <= 1:
        raise source.error(f"The leak lies between 0 and 1, so it cannot be {leak:g}.")
    listing = Listing(source.name, settings=Settings(decision=STRATEGIES[strategy], leak=leak))
    for number in range(1, source.integer("the number of constraints", 1) + 1):
        listing.names.append(source.string("a constraint's name") or f"Constraint {number}")
        listing.starts.append(source.real("the constraint's ranking"))
        source.real("the constraint's disharmony")  # What noise made of the ranking at the last evaluation.
        listing.plasticities.append(source.real("the constraint's plasticity") if version > 1 else 1.0)
    return listing


def write_otgrammar(spec: Spec, notes: list[str]) -> list[str]:
    lines = _write_constraints(spec, "OTGrammar 2", notes)
    numbers = {constraint.name: number for number, constraint in enumerate(spec.constraints, 1)}
    fixed = dict.fromkeys(
        pair for order in spec.fixed for tiers in combinations(order.tiers, 2) for pair in product(*tiers)
    )
    lines += ["", f"{len(fixed)} fixed rankings", *(f"   {numbers[high]} {numbers[low]}" for high, low in fixed)]
    tableaus = candidates(spec)
    lines += ["", f"{len(tableaus)} tableaus"]
    for number, (form, rows) in enumerate(tableaus.items(), 1):
        lines.append(f"input [{number}]: {quoted(spec.levels[0].bracketed(form))} {len(rows)}")
        for index, (path, marks) in enumerate(rows, 1):
            lines.append(f"   candidate [{index}]: {_row(join_candidate(bracketed(spec.levels[1:], path)), marks)}")
    return lines


def write_otmulti(spec: Spec, notes: list[str]) -> list[str]:
    lines = _write_constraints(spec, "OTMulti 2", notes)
    levels = _told_apart(spec, notes)
    rows = [((form, *path), marks) for form, tableau in candidates(spec).items() for path, marks in tableau]
    lines += ["", f"{len(rows)} candidates"]
    for forms, marks in rows:
        shown = bracketed(levels, forms)
        if tuple(at_brackets(text := " ".join(shown))) != shown:
            raise DataError(f"OTMulti cannot hold the candidate {text}: its brackets do not show where its forms end.")
        lines.append(_row(text, marks))
    return lines


def _told_apart(spec: Spec, notes: list[str]) -> list[Level]:
    """Praat selects candidates by substring, so it needs different brackets on each level."""
    given = [level.brackets for level in spec.levels]
    spare = [pair for pair in (("|", "|"), ("/", "/"), ("<", ">"), ("[", "]"), *CONVENTIONS) if pair not in given]
    levels = []
    for number, level in enumerate(spec.levels):
        pair = level.brackets
        if pair not in CONVENTIONS or pair in given[number + 1 :]:
            if not spare:
                raise DataError(f"OTMulti tells levels apart by brackets, and none are left for {level.name}.")
            pair = ("[", "]") if number == spec.last and ("[", "]") in spare else spare[0]
            spare = [other for other in spare if other != pair]
            notes.append(f"OTMulti tells levels apart by brackets, so {level.name} is written {'…'.join(pair)}.")
        levels.append(Level(level.name, pair))
    return levels


def _write_constraints(spec: Spec, kind: str, notes: list[str]) -> list[str]:
    if not spec.constraints or not (spec.tableaus and spec.tableaus.forms):
        raise DataError("Praat's grammars need at least one constraint and one listed candidate.")
    strategy = next(name for name, decision in STRATEGIES.items() if decision == spec.settings.decision)
    lines = [*header(kind), f"<{strategy}>", f"{spell_number(spec.settings.leak)} ! leak"]
    lines.append(f"{len(spec.constraints)} constraints")
    rows = zip(spec.constraints, _rankings(spec, notes), values(spec, spec.plasticities, 1), strict=True)
    for number, (constraint, ranking, plasticity) in enumerate(rows, 1):
        numbers = " ".join(map(spell_number, (ranking, ranking, plasticity)))
        lines.append(f"constraint [{number}]: {quoted(constraint.name)} {numbers}")
    return lines


def _rankings(spec: Spec, notes: list[str]) -> list[float]:
    """Starting values, with each stratum lifted clear of those below it so that the winners stay the same."""
    starts = values(spec, spec.starts, spec.settings.start)
    rankings = dict(zip((constraint.name for constraint in spec.constraints), starts, strict=True))
    if spec.strata and not spec.settings.weighted:
        floor = -float("inf")
        for tier in filter(None, reversed(spec.strata.tiers)):
            lift = max(floor - min(rankings[name] for name in tier), 0)
            rankings |= {name: rankings[name] + lift for name in tier}
            floor = max(rankings[name] for name in tier) + STRATUM_GAP
    if list(rankings.values()) != starts:
        notes.append(f"Rankings were raised to put {STRATUM_GAP:g} between the strata.")
    return list(rankings.values())


def _row(candidate: str, marks: list[float]) -> str:
    if any(own % 1 for own in marks):
        raise DataError(f"Praat holds only whole numbers of violations, and '{candidate}' has others.")
    if min(marks) < FEWEST_MARKS or max(marks) > MOST_MARKS:
        raise DataError(f"Praat holds at most {MOST_MARKS:,} violations in a cell, and '{candidate}' has more.")
    return " ".join([quoted(candidate), *map(str, marks)])
