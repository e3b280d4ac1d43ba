"""Settles what a grammar leaves to its data: the values of attributes, the lexicon, and rules deduced from it."""

from dataclasses import replace

from graphot.lexicon.alternations import with_deduced_rules
from graphot.lexicon.induction import Inducer, allowed_morphs
from graphot.model.data import Lexicon
from graphot.model.errors import DataError
from graphot.model.lexicon import LexiconPlan, canonical_morph
from graphot.model.spec import Spec
from graphot.model.symbols import Form, Symbol
from graphot.model.words import read_word


def settled(spec: Spec) -> Spec:
    """The same grammar with its lexicon and rules listed in full. Settling it again changes nothing."""
    if spec.levels[0].kind == "words":
        spec = replace(spec, attributes=_attributes(spec) | spec.attributes)
    if not spec.lexical_level:
        return with_deduced_rules(spec)
    plan = spec.lexicon
    entries = _canonical(spec, plan.entries)
    if plan.induce:
        entries = Inducer(spec, (*spec.data, *plan.evidence)).lexicon() | entries
    for morpheme, morphs in entries.items():
        allowed = allowed_morphs(spec, morpheme)
        kept = tuple(morph for morph in morphs if allowed is None or morph in allowed)
        entries[morpheme] = tuple(dict.fromkeys(kept + _abstract(spec, kept)))
    return with_deduced_rules(replace(spec, lexicon=LexiconPlan(entries)))


def _attributes(spec: Spec) -> dict[str, tuple[str, ...]]:
    meanings = {datum.forms[0] for datum in (*spec.data, *spec.lexicon.evidence) if 0 in datum.forms}
    words = {s.text for meaning in (*meanings, *spec.inputs) for s in spec.levels[0].read(meaning) if not s.is_boundary}
    values: dict[str, tuple[str, ...]] = {}
    for attribute, value in sorted({feature for word in words for feature in read_word(word).features}):
        values[attribute] = (*values.get(attribute, ()), value)
    return values


def _canonical(spec: Spec, entries: Lexicon) -> Lexicon:
    above, below = spec.levels[spec.lexical_level - 1 :][:2]
    canonical: Lexicon = {}
    for morpheme, morphs in entries.items():
        try:
            key = above.canonical(morpheme)
            canonical[key] = (*canonical.get(key, ()), *(canonical_morph(below, morph) for morph in morphs))
        except DataError as error:
            raise DataError(f"In the lexicon's entry for {morpheme}: {error.message}") from None
    return canonical


def _abstract(spec: Spec, morphs: tuple[str, ...]) -> tuple[str, ...]:
    """Where two morphs differ only in a segment at one edge, a morph with the abstract segment there (§5.4.4)."""
    level = spec.levels[spec.lexical_level]
    forms = [level.read(morph) for morph in morphs] if spec.lexicon.abstract else []
    added: list[Form] = []
    for abstract, concrete in spec.lexicon.abstract:
        added += [(*form, Symbol(abstract)) for form in forms if (*form, Symbol(concrete)) in forms]
        added += [(Symbol(abstract), *form) for form in forms if (Symbol(concrete), *form) in forms]
    return tuple(map(level.spell, added))
