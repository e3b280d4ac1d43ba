"""Follows structure down a grammar's steps, so that nothing looks for a role or a boundary where there can be none.

Where syllables are needed and no step has built any, they are read from the dots that forms are typed with.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphot.model.constraints import Ban, Conjunction, Constraint, Faith
from graphot.model.errors import Place, RuleError
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.operators import Foot, Listing, ReadSyllables, Rewrite, Step
from graphot.model.spec import Spec
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BOUNDARIES,
    BRACKET_ROLES,
    FOOT_ROLES,
    MORPHEME_ROLES,
    STRESS_ROLES,
    SYLLABLE_ROLES,
    Chain,
    Maybe,
    Pattern,
    SymbolClass,
    mentions,
)

_SOURCES = {
    **dict.fromkeys(SYLLABLE_ROLES, "'syllabify' gives it, until 'erase .'"),
    **dict.fromkeys((*FOOT_ROLES, *BRACKET_ROLES, *STRESS_ROLES), "'foot' gives it, until it is erased"),
    **dict.fromkeys(MORPHEME_ROLES, "segments have it from the sub-GEN below their first level on"),
}


def nuclei_of(level: Level, classes: dict[str, SymbolClass]) -> SymbolClass | None:
    """The class V, or else the syllabic segments. None unless the grammar has other segments too."""
    inventory = level.inventory
    syllabic = [segment for segment, value in inventory.features.get("syllabic", {}).items() if value == "+"]
    members = classes["V"].texts(inventory.segments) if "V" in classes else syllabic
    return SymbolClass.of(*members) if 0 < len(members) < len(inventory.segments) else None


def with_structure(spec: Spec, files: Files) -> Spec:
    """The grammar with a step wherever typed syllables must be read. What can never apply is refused."""
    spec = replace(spec, gens=tuple(_reading_syllables(spec)))
    for place, problem in _problems(spec, typed_stress=True):
        files.refuse(RuleError(f"This can never apply: {problem}.", place))
    if not _shows(spec, "12"):
        for place, problem in _problems(spec, typed_stress=False):
            files.note(f"This applies only to forms that are typed with their stress. In others, {problem}.", place)
    for constraint in _active(spec):
        if isinstance(test := constraint.test, Ban) and constraint.place:
            _check_members(test, spec.levels[constraint.home.level], constraint.place, files)
    return spec


def _active(spec: Spec, level: int | None = None) -> list[Constraint]:
    kept = (c for c in spec.constraints if c.test and c.name not in spec.dropped)
    return [constraint for constraint in kept if level in (None, constraint.home.level)]


def _typed(level: Level, stress: bool) -> Structure:
    """What a form can have as it is typed or listed."""
    roles = STRESS_ROLES if stress and level.kind == "segments" and level.inventory.stress else ()
    return Structure().given([*BOUNDARIES, *roles])


def _entering(spec: Spec, level: int, above: Structure) -> Structure:
    return above.given(MORPHEME_ROLES) if spec.levels[level - 1].kind == "segments" else above


def _after(step: Step, before: Structure, level: Level, stress: bool) -> Structure:
    return _typed(level, stress) if step.rewrites_whole else step.leaves(before)


def _reading_syllables(spec: Spec) -> Iterator[tuple[Step, ...]]:
    structure, nuclei = _typed(spec.levels[0], True), nuclei_of(spec.levels[0], spec.classes)
    # Until they are checked, the dots of a typed form could be missing, and a deletion could hide that.
    checked = False
    for level, gen in enumerate(spec.gens, 1):
        steps: list[Step] = []
        constraints, first = _active(spec, level), 0
        for step in (*gen, None):
            place = _wanting_syllables(step, constraints)
            readable = "." in structure and "nucleus" not in structure and spec.levels[level].kind == "segments"
            if place and readable and nuclei and (steps or spec.levels[level - 1].kind == "segments"):
                if not checked and first < len(steps):
                    steps.insert(first, ReadSyllables(place, nuclei))
                steps.append(ReadSyllables(place, nuclei, dots_words=isinstance(step, Foot)))
                structure = steps[-1].leaves(structure) if isinstance(step, Foot) else structure
                checked = True
            if step:
                steps.append(step)
                structure = _after(step, structure, spec.levels[level], True)
                if step.rewrites_whole or (isinstance(step, Rewrite) and "." in step.written()):
                    first, checked = len(steps), False
        yield tuple(steps)


def _wanting_syllables(step: Step | None, constraints: list[Constraint]) -> Place | None:
    """The line that needs syllables before a step or, for None, at the end of the sub-GEN."""
    if isinstance(step, Foot):
        return step.place
    wanted = list(step.patterns()) if step else []
    for constraint in constraints:
        assert constraint.test and constraint.place
        early = isinstance(constraint.test, Faith) and not constraint.test.looks_ahead
        if (step.corresponds and early) if step else not early:
            wanted += [(pattern, constraint.place) for pattern in constraint.test.patterns()]
    return next((place for pattern, place in wanted if mentions([pattern], SYLLABLE_ROLES)), None)


def _problems(spec: Spec, typed_stress: bool) -> Iterator[tuple[Place, str]]:
    structure = _typed(spec.levels[0], typed_stress)
    for number, level in enumerate(spec.levels):
        steps = spec.gens[number - 1] if number else ()
        stages = [_entering(spec, number, structure) if number else structure]
        for at, step in enumerate(steps):
            for pattern, place in step.patterns():
                if lack := stages[-1].lack(pattern):
                    yield place, _absent(lack, "before this step")
            if isinstance(step, Listing):
                yield from _unsyllabified(step, steps[at + 1 : at + 2], level)
            stages.append(_after(step, stages[-1], level, typed_stress))
        structure = stages[-1]
        for constraint in _active(spec, number):
            assert constraint.test and constraint.place
            if isinstance(constraint.test, Faith):
                problem = _unfaithful(constraint.name, constraint.test, steps, stages)
            elif lack := structure.lack(Chain(tuple(constraint.test.patterns()))):
                # Dots are enough to show a conjunction its domain.
                dotted = isinstance(constraint.test, Conjunction) and "." in structure and _shows(spec, ".")
                problem = None if dotted else _absent(lack, f"on {level.name}")
            else:
                problem = None
            if problem:
                yield constraint.place, problem


def _unfaithful(name: str, test: Faith, steps: Sequence[Step], stages: list[Structure]) -> str | None:
    """Why no step of a sub-GEN can give the constraint a mark, if structure is the reason."""
    # Footing changes stress and nothing else.
    counted = [at for at, s in enumerate(steps) if s.corresponds and (test.kind == "change" or not isinstance(s, Foot))]
    if not counted:
        marked = (mark for step in steps if isinstance(step, Listing) for row in step.rows for mark, _ in row[2])
        if any(step.rewrites_whole for step in steps) and name not in marked:
            return "listed mappings and 'look up' do not say which segments correspond. Give the marks in their rows"
        return None
    lacks = []
    for at in counted:
        known = stages[at]
        for later, stage in zip(steps[at:], stages[at + 1 :], strict=True) if test.looks_ahead else ():
            if later.rewrites_whole:
                break
            known = Structure(stage.present | known.present)
        lacks.append(known.lack(Chain(tuple(test.patterns()))))
    if not all(lacks):
        return None
    return _absent(str(lacks[0]), "in this sub-GEN" if test.looks_ahead else "before the step that makes the change")


def _absent(name: str, where: str) -> str:
    if name in BOUNDARIES:
        return f"'{name}' has been erased {where}"
    return f"none of its segments is '{name}' {where} ({_SOURCES.get(name, 'no step gives it')})"


def _unsyllabified(listing: Listing, following: Sequence[Step], level: Level) -> Iterator[tuple[Place, str]]:
    for step in (step for step in following if isinstance(step, ReadSyllables)):
        for _, output, _, place in listing.rows:
            shape = "".join(s.text if s.is_boundary else "V" if s in step.nucleus else "C" for s in level.read(output))
            syllables = re.sub("[^CV.#]", "", shape).split(".") if "C" in shape or "V" in shape else []
            if not all("V" in syllable and not re.search("VC+V", syllable) for syllable in syllables):
                yield place, f"line {step.place.line} needs syllables, and '{output}' does not show them with dots"


def _shows(spec: Spec, signs: str) -> bool:
    """Whether a form that the file gives may have one of these signs."""
    inputs = [*spec.inputs, *(e.input for e in spec.expectations), *(d.forms[0] for d in spec.data if 0 in d.forms)]
    morphs = [morph for morphs in spec.lexicon.entries.values() for morph in morphs]
    listed = [row[1] for gen in spec.gens for step in gen if isinstance(step, Listing) for row in step.rows]
    return spec.lexicon.induce or any(sign in text for text in (*inputs, *morphs, *listed) for sign in signs)


def _check_members(test: Ban, level: Level, place: Place, files: Files) -> None:
    if level.kind != "segments":
        return
    segments = {*level.inventory.segments, *BOUNDARIES}
    if not _can_match(test.pattern, segments):
        files.note("This constraint is never violated, since no segment has the values that it names.", place)
    elif not _can_match(test.pattern, {*test.tier.texts(level.inventory.segments), *BOUNDARIES}):
        files.refuse(RuleError("This can never apply: its pattern needs a segment that is not on its tier.", place))


def _can_match(pattern: Pattern, texts: set[str]) -> bool:
    if isinstance(pattern, SymbolClass):
        return any(kind.texts is None or texts.intersection(kind.texts) for kind in pattern.kinds)
    if isinstance(pattern, Maybe):
        return True
    return (all if isinstance(pattern, Chain) else any)(_can_match(part, texts) for part in pattern.parts)
