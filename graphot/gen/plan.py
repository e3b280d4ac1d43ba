"""All steps of a sub-GEN in the order in which they apply: those that its lines state, and those that follow."""

from collections.abc import Iterator, Sequence

from graphot.gen.constraints.faithfulness import ORDER
from graphot.gen.operators.association import Associate
from graphot.gen.operators.copying import Adjoin, AttachBase, Copy
from graphot.gen.operators.editing import Erase
from graphot.gen.operators.morphemes import DropSigns, FindRoots, MoveAffix, Number
from graphot.gen.operators.prosody import Prosodify
from graphot.gen.operators.spell_out import SpellOut
from graphot.gen.operators.weight import Double, FindEnd, KeepMoraic, Unsyllabify, Weigh
from graphot.gen.scanning import order_is_open
from graphot.gen.sub_gen import faith_in, patterns_from
from graphot.model.spec import Spec
from graphot.model.steps import UNSTATED, Step, Texts
from graphot.model.symbols import (
    AFFIX_ROLES,
    ANY_SEGMENT,
    END_ROLES,
    FOOT_ROLES,
    INDEX,
    MORPHEME_NUMBER,
    MORPHEME_ROLES,
    SYLLABLE_ROLES,
    WEIGHT_ROLES,
    Pattern,
    SymbolClass,
    classes_in,
    mentions,
)


def planned(spec: Spec, level: int) -> list[Step]:
    written, above = spec.gens[level - 1], spec.levels[level - 1]
    if not spec.schedule.is_serial(level):
        written = tuple(step.at_once() for step in written)
    if above.kind == "names" and spec.levels[level].kind == "segments" and not spec.lexicon.is_plain:
        written = tuple(SpellOut(step.place) if step.looks_up else step for step in written)
    cut = max((at + 1 for at, step in enumerate(written) if step.rewrites_whole), default=0)
    if spec.levels[level].kind != "segments":
        return [*_opening(spec, level), *written] if above.kind == "segments" else list(written)
    opening = [*_opening(spec, level), *_unbuilding(spec, level)] if above.kind == "segments" else []
    return [*opening, *_syllabic(spec, level, written[:cut]), *_changing(spec, level, written[cut:])]


def _opening(spec: Spec, level: int) -> list[Step]:
    patterns, inventory = patterns_from(spec, level), spec.levels[level].inventory
    roots = mentions(patterns, (*MORPHEME_ROLES, "root-initial-syllable")) or inventory.bases
    return [DropSigns(UNSTATED), FindRoots(UNSTATED, roots, mentions(patterns, AFFIX_ROLES))]


def _unbuilding(spec: Spec, level: int) -> list[Step]:
    """An earlier winner's syllables and feet go, if they will be built anew and nothing looks at them before that."""
    if not spec.schedule.repeats(level):
        return []
    faith = [pattern for _, test in faith_in(spec, level, "output") for pattern in test.patterns()]
    what: Texts = (".",) if _rebuilt(spec, level, "nucleus") and not needs_syllables_first(spec, level) else ()
    if (patterns := _rebuilt(spec, level, "footed")) and not _sees([*patterns, *faith], FOOT_ROLES, "()"):
        what += ("(", ")")
    return [Erase(UNSTATED, what)] if what else []


def needs_syllables_first(spec: Spec, level: int) -> bool:
    """Whether a sub-GEN that syllabifies freely looks at the syllables of its input too."""
    return _sees(_rebuilt(spec, level, "nucleus"), SYLLABLE_ROLES, ".")


def _rebuilt(spec: Spec, level: int, role: str) -> list[Pattern]:
    """What is looked for in a sub-GEN's input, or before its step that gives a role anew. Nothing if none does."""
    gen = spec.gens[level - 1]
    builders = (at for at, step in enumerate(gen) if isinstance(step, Prosodify) and role in step.places)
    if (end := next((at for at in builders if not gen[at].is_gradual), None)) is None:
        return []
    tests = (c.test for c in spec.constraints if c.test and c.home.level == level and c.name not in spec.dropped)
    early = [pattern for test in tests for pattern in test.early_patterns()]
    return [ANY_SEGMENT, *early, *(pattern for step in gen[:end] for pattern, _ in step.patterns())]


def _sees(patterns: list[Pattern], roles: tuple[str, ...], boundaries: str) -> bool:
    texts = {text for pattern in patterns for found in classes_in(pattern) for text in found.texts()}
    return mentions(patterns, roles) or not texts.isdisjoint(boundaries)


def _changing(spec: Spec, level: int, written: Sequence[Step]) -> list[Step]:
    """Affixes move and are copied first. The tiers change right after the segments have."""
    steps = [step for step in written if not step.has_own_turn]
    end = max((at + 1 for at, step in enumerate(steps) if step.edits), default=0)
    early: list[Step] = [step for kind in (MoveAffix, Copy) for step in written if isinstance(step, kind)]
    late: list[Step] = [Adjoin(UNSTATED)] if end and any(isinstance(step, Copy) for step in early) else []
    for tier in spec.levels[level].inventory.tiers:
        stated = [step for step in written if isinstance(step, Associate) and step.tier.name == tier.name]
        late += stated or ([Associate(UNSTATED, tier)] if end or early else [])
    steps = _syllabic(spec, level, [*early, *steps[:end], *late, *steps[end:]])
    return [*_numbering(spec, level), *_labelled(spec, level, steps)]


def _numbering(spec: Spec, level: int) -> Iterator[Step]:
    moves_again = spec.schedule.repeats(level) and any(isinstance(step, MoveAffix) for step in spec.gens[level - 1])
    if moves_again or any(c.test and c.test.tells_morphemes_apart and c.home.level >= level for c in spec.constraints):
        yield Number(UNSTATED, MORPHEME_NUMBER)
    if spec.indexed:
        yield Number(UNSTATED, INDEX)
    if faith_in(spec, level, "word"):
        yield AttachBase(UNSTATED)


def _syllabic(spec: Spec, level: int, steps: Sequence[Step]) -> list[Step]:
    """With what follows from syllables, after each step that makes them or may have unsettled them."""
    moras, patterns = spec.levels[level].inventory.moras, patterns_from(spec, level)
    found: list[Step] = [Weigh(UNSTATED, moras)] if moras and mentions(patterns, WEIGHT_ROLES) else []
    ends = ((ANY_SEGMENT, True), (SymbolClass.having("root"), True), (ANY_SEGMENT, False))
    found += [
        FindEnd(UNSTATED, role, *end) for role, end in zip(END_ROLES, ends, strict=True) if mentions(patterns, (role,))
    ]
    made: list[Step] = []
    for at, step in enumerate(steps):
        is_moraic = isinstance(step, Associate) and step.tier is moras
        if moras and (step.edits or step.cuts_syllables or is_moraic):
            made.append(Unsyllabify(UNSTATED))
        made += (
            [Double(UNSTATED, moras), step, KeepMoraic(UNSTATED, moras)] if moras and step.cuts_syllables else [step]
        )
        if step.places == SYLLABLE_ROLES or (is_moraic and not any(later.cuts_syllables for later in steps[at:])):
            made += found
    return made


def _labelled(spec: Spec, level: int, steps: list[Step]) -> list[Step]:
    """With the steps that give roles for faithfulness alone: before the first change, and after the last."""
    tests = [test for _, test in faith_in(spec, level, "output")]
    changes = [at for at, step in enumerate(steps) if step.corresponds or step.edits]
    if not changes:
        return steps
    before = list(dict.fromkeys(step for test in tests for step in test.labelling()[0]))
    after = list(dict.fromkeys(step for test in tests for step in test.labelling()[1]))
    end = max(at + 1 for at, step in enumerate(steps) if step.edits or step.places)
    steps = [*steps[: changes[0]], *before, *steps[changes[0] : end], *after, *steps[end:]]
    if order_is_open(steps) and any(test.heeds_order for test in tests):
        steps.insert(next(at for at, step in enumerate(steps) if step.corresponds), Number(UNSTATED, ORDER))
    return steps


def reads_forms(spec: Spec) -> bool:
    """Whether its transducers are built for whole forms, and not only for their symbols."""
    return any(step.reads_forms for level in range(1, len(spec.gens) + 1) for step in planned(spec, level))
