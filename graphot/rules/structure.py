"""Follows structure down a grammar's steps, so that nothing looks for a role or a boundary where there can be none.

Where syllables are needed and no step has built any, they are read from the dots that forms are typed with.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from graphot.gen.operators.editing import Edit
from graphot.gen.operators.prosody import Foot, ReadSyllables
from graphot.model.constraints import Constraint, Surroundings, Test
from graphot.model.errors import Place, RuleError
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.spec import Spec
from graphot.model.steps import Step
from graphot.model.structure import Structure, absent
from graphot.model.symbols import (
    BOUNDARIES,
    MORPHEME_ROLES,
    STRESS_ROLES,
    SYLLABLE_ROLES,
    Symbol,
    SymbolClass,
    mentions,
)


def nuclei_of(level: Level, classes: dict[str, SymbolClass]) -> SymbolClass | None:
    """The class V, or else the syllabic segments. None unless the grammar has other segments too."""
    inventory = level.inventory
    syllabic = [segment for segment, value in inventory.features.get("syllabic", {}).items() if value == "+"]
    members = classes["V"].texts(inventory.segments) if "V" in classes else syllabic
    return SymbolClass.of(*members) if 0 < len(members) < len(inventory.segments) else None


def with_structure(spec: Spec, files: Files) -> Spec:
    """The grammar with a step wherever typed syllables must be read. What can never apply is refused."""
    spec = replace(spec, gens=tuple(_reading_syllables(spec)))
    typed = list(_surroundings(spec, typed_stress=True))
    for number, around in enumerate(typed):
        for constraint, test in _active(spec, number):
            test.check(constraint, around, files)
    for place, problem in _problems(spec, typed):
        files.refuse(RuleError(f"This can never apply: {problem}.", place))
    for gen in spec.gens:
        _check_nuclei(gen, files)
    if not _shows(spec, "12ˈˌ"):
        for place, problem in _problems(spec, _surroundings(spec, typed_stress=False)):
            files.note(f"This applies only to forms that are typed with their stress. In others, {problem}.", place)
    return spec


def _active(spec: Spec, level: int) -> list[tuple[Constraint, Test]]:
    return [(c, c.test) for c in spec.constraints if c.test and c.home.level == level and c.name not in spec.dropped]


def _typed(level: Level, stress: bool) -> Structure:
    """What a form can have as it is typed or listed."""
    roles = STRESS_ROLES if stress and level.kind == "segments" and level.inventory.stress else ()
    return Structure().given([*BOUNDARIES, *roles])


def _after(step: Step, before: Structure, level: Level, stress: bool) -> Structure:
    return _typed(level, stress) if step.rewrites_whole else step.leaves(before)


def _with_earlier_winners(spec: Spec, level: int, before: Structure, stress: bool) -> Structure:
    """The input of a sub-GEN that is applied again can have all that its output can."""
    after = before
    for step in spec.gens[level - 1] if spec.schedule.repeats(level) else ():
        if not isinstance(step, ReadSyllables):
            after = _after(step, after, spec.levels[level], stress)
    return before.merged(after)


def _reading_syllables(spec: Spec) -> Iterator[tuple[Step, ...]]:
    structure, nuclei = _typed(spec.levels[0], True), nuclei_of(spec.levels[0], spec.classes)
    # Until they are checked, the dots of a typed form could be missing, and a deletion could hide that.
    checked = False
    for level, gen in enumerate(spec.gens, 1):
        steps: list[Step] = []
        constraints, first = _active(spec, level), 0
        structure = _with_earlier_winners(spec, level, structure, True)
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
                if step.rewrites_whole or "." in step.written():
                    first, checked = len(steps), False
        yield tuple(steps)


def _wanting_syllables(step: Step | None, constraints: list[tuple[Constraint, Test]]) -> Place | None:
    """The line that needs syllables before a step or, for None, at the end of the sub-GEN."""
    if isinstance(step, Foot):
        return step.place
    wanted = list(step.patterns()) if step else []
    for constraint, test in constraints:
        early = test.early_patterns()
        late = [pattern for pattern in test.patterns() if not any(pattern is other for other in early)]
        if constraint.place and (step is None or step.corresponds):
            wanted += [(pattern, constraint.place) for pattern in (early if step else late)]
    return next((place for pattern, place in wanted if mentions([pattern], SYLLABLE_ROLES)), None)


def _surroundings(spec: Spec, typed_stress: bool) -> Iterator[Surroundings]:
    """Those of each level in turn."""
    stages, dotted = [_typed(spec.levels[0], typed_stress)], _shows(spec, ".")
    yield Surroundings(spec.levels[0], (), stages, spec.constraints, dotted)
    for number, ((above, level), steps) in enumerate(zip(pairwise(spec.levels), spec.gens, strict=True), 1):
        first = stages[-1].given(MORPHEME_ROLES) if above.kind == "segments" else stages[-1]
        stages = [_with_earlier_winners(spec, number, first, typed_stress)]
        for step in steps:
            stages.append(_after(step, stages[-1], level, typed_stress))
        yield Surroundings(level, steps, stages, spec.constraints, dotted)


def _problems(spec: Spec, surroundings: Iterable[Surroundings]) -> Iterator[tuple[Place, str]]:
    for number, around in enumerate(surroundings):
        for at, step in enumerate(around.steps):
            for pattern, place in step.patterns():
                if lack := around.stages[at].lack(pattern):
                    yield place, absent(lack, "before this step")
            yield from _unsyllabified(step, around.steps[at + 1 : at + 2], around.level)
        for constraint, test in _active(spec, number):
            if constraint.place and (problem := test.problem(constraint.name, around)):
                yield constraint.place, problem


def _check_nuclei(gen: Sequence[Step], files: Files) -> None:
    """Typed dots stay where they are, so they cannot follow a nucleus that comes or goes."""
    for edit, reading in combinations(gen, 2):
        if isinstance(edit, Edit) and isinstance(reading, ReadSyllables):
            needs = f"Nothing after this step builds anew the syllables that {reading.place.brief} needs"
            if any(Symbol(text) in reading.nucleus for text in edit.insert):
                files.refuse(RuleError(f"{needs}, so a new nucleus has none. Add 'syllabify'.", edit.place))
            elif any(Symbol(text) in edit.delete for text in reading.nucleus.texts()):
                files.note(f"{needs}, so a nucleus is deleted only with its whole syllable.", edit.place)


def _unsyllabified(listing: Step, following: Sequence[Step], level: Level) -> Iterator[tuple[Place, str]]:
    for step in (step for step in following if isinstance(step, ReadSyllables)):
        for output, place in listing.outputs():
            shape = "".join(s.text if s.is_boundary else "V" if s in step.nucleus else "C" for s in level.read(output))
            syllables = re.sub("[^CV.#]", "", shape).split(".") if "C" in shape or "V" in shape else []
            if not all("V" in syllable and not re.search("VC+V", syllable) for syllable in syllables):
                yield place, f"{step.place.brief} needs syllables, and '{output}' does not show them with dots"


def _shows(spec: Spec, signs: str) -> bool:
    """Whether a form that the file gives may have one of these signs."""
    inputs = spec.inputs_from("listed", "expected", "data")
    morphs = [morph for morphs in spec.lexicon.entries.values() for morph in morphs]
    listed = [form for gen in spec.gens for step in gen for form, _ in step.outputs()]
    return spec.lexicon.induce or any(sign in text for text in (*inputs, *morphs, *listed) for sign in signs)
