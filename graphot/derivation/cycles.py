"""Takes a form apart into the cycles that build it up again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from graphot.gen.cascade import built
from graphot.gen.machine import FstBuilder
from graphot.gen.operators.gradual import position_of
from graphot.gen.operators.morphemes import LISTED_AFFIX, LISTED_ROOT, FindRoots, Number, joined_by, parts_of
from graphot.gen.operators.prosody import Syllabify
from graphot.gen.plan import planned
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import DataError
from graphot.model.schedule import Schedule, Stratum
from graphot.model.spec import Spec
from graphot.model.symbols import (
    MORPHEME_BREAK,
    MORPHEME_CLASS,
    MORPHEME_NUMBER,
    MORPHEME_ROLES,
    POSITIONS,
    ROOT_SIGN,
    SIGN,
    STRAY_BRACKETS,
    SYLLABLE_BREAK,
    UNSYLLABIFIED,
    WORD_BREAK,
    Form,
    Symbol,
    SymbolClass,
)

PHRASE = -1
_FOLLOWING = {"onset": ("onset", "nucleus"), "coda": ("coda", "coda")}
_FOLLOWING |= dict.fromkeys(("nucleus", "offglide"), ("coda", "offglide"))
"""The position after each other one, of a consonant and of a vowel."""


class Addition(NamedTuple):
    """What goes `before` and `after` a word."""

    word: int
    before: Form
    after: Form


class Cycle(NamedTuple):
    """Evaluates one `word`, or else the PHRASE, under a `ranking`, once some morphemes are `added`."""

    ranking: str = ""
    word: int = 0
    added: tuple[Addition, ...] = ()

    def entered(self, words: Sequence[Form]) -> tuple[Form, ...]:
        made = list(words)
        for word, before, after in self.added:
            made[word] = *before, *made[word], *after
        return (phrase_of(made),) if self.word == PHRASE else tuple(made)


class Morph(NamedTuple):
    """A morph with the break that joins it to its stem. Its `sample` is a segment with all its classes."""

    addition: Addition
    sample: Symbol


def phrase_of(words: Sequence[Form]) -> Form:
    """Words that have their syllables keep them apart."""
    if len(words) == 1:
        return words[0]
    starts = [(SYLLABLE_BREAK,) if at and any(map(position_of, words[at - 1])) else () for at in range(len(words))]
    return joined_by(WORD_BREAK, [(*start, *word) for start, word in zip(starts, words, strict=True)])


class Cycler:
    """For a sub-GEN that is applied again."""

    def __init__(self, spec: Spec, level: int) -> None:
        self.spec, self.level, steps = spec, level, planned(spec, level)
        self.stratal = level == spec.schedule.level
        self._finding = next((step for step in steps if isinstance(step, FindRoots)), None)
        numbering = [step for step in steps if isinstance(step, Number) and step.sign == MORPHEME_NUMBER]
        finding = self._finding and replace(self._finding, wanted=self._finding.wanted or self.stratal)
        self._steps = [finding, *numbering] if finding else []
        self._builder = FstBuilder(spec.levels)
        self._nuclei = next((step.nucleus for step in steps if isinstance(step, Syllabify) and step.gradual), None)

    def cycles(self, form: Form) -> tuple[tuple[Form, ...], tuple[Cycle, ...]]:
        """The words before the first cycle, and the cycles."""
        for word in parts_of(form, WORD_BREAK) if self.stratal else ():
            self._check_root(word)
        form = self._prepared(form)
        if not self.stratal:
            return (self._without_roots(form),), (Cycle(),)
        schedule, words = self.spec.schedule, parts_of(form, WORD_BREAK)
        entering = [self._entering(number, word) for number, word in enumerate(words)]
        cycles: list[Cycle] = []
        for at, stratum in enumerate(schedule.strata):
            own = [
                _cycles(schedule, stratum, number, [morph for entry, morph in morphs if entry == at])
                for number, morphs in enumerate(entering)
                if morphs[0][0] <= at
            ]
            if stratum.joins_words and len(words) > 1:
                lasts = [each.pop() for each in own if each[-1].ranking == stratum.name]
                own.append([Cycle(stratum.name, PHRASE, tuple(added for last in lasts for added in last.added))])
            cycles += (cycle for each in own for cycle in each)
        return ((),) * len(words), tuple(cycles)

    def _check_root(self, word: Form) -> None:
        """By default the first morph is the root. If a stratum lists it and not a later one, it may be a prefix."""
        if any(symbol == ROOT_SIGN or LISTED_ROOT in symbol.roles for symbol in word):
            return
        strata, spell = self.spec.schedule.strata, self.spec.levels[self.level - 1].spell
        morphs = [m for m in parts_of(word, MORPHEME_BREAK) if not any(LISTED_AFFIX.intersection(s.roles) for s in m)]
        entries = [next((own for own in strata if _sample(morph, "suffix") in own.adds), None) for morph in morphs]
        if None in entries[1:] and (entry := entries[0]) and (entry.first_cycle or entry != strata[0]):
            raise DataError(
                f"In '{spell(word)}', {spell(morphs[0])} enters at {entry.name}, and could be a prefix or the root. "
                "List it under 'morphemes prefix' or 'morphemes root', or put √ before the root."
            )

    def _prepared(self, form: Form) -> Form:
        """With the roles that depend on the whole form, which no later step could find again."""
        for step in self._steps:
            if step.is_needed(alphabet := sorted(set(form))):
                sub_gen, machine = SubGen(self.spec, self.level, self._builder), self._builder.acceptor([form])
                sub_gen.forms = machine.outputs
                form = (machine @ built(step, sub_gen, alphabet)).forms(1)[0]
        made, footed = [], False
        for symbol in _with_typed_syllables(form, self._nuclei) if self._nuclei else form:
            footed = symbol.text == "(" or (footed and symbol.text != ")")
            roles = ["footed"] if footed else []
            roles += [UNSYLLABIFIED] if self._nuclei and not position_of(symbol) else []
            made.append(symbol if symbol.is_boundary or not roles else symbol.given(*roles))
        return tuple(made)

    def _without_roots(self, form: Form) -> Form:
        """Roles that nothing looks for would only enlarge the transducers."""
        if not self._finding or self._finding.wanted:
            return form
        return tuple(symbol.without(*MORPHEME_ROLES) for symbol in form)

    def _entering(self, number: int, word: Form) -> list[tuple[int, Morph]]:
        """A word's morphs with their strata: the root, then the suffixes, then the prefixes."""
        forms, strata = parts_of(word, MORPHEME_BREAK), self.spec.schedule.strata
        root = next((at for at, form in enumerate(forms) if any("root" in s.roles for s in form)), 0)
        entries: dict[int, tuple[int, Morph]] = {}
        for at in (*range(root, len(forms)), *reversed(range(root))):
            form, inner = self._without_roots(forms[at]), entries.get(at + (1 if at < root else -1), (0, None))[0]
            sides = ((*form, MORPHEME_BREAK), ()) if at < root else ((), (MORPHEME_BREAK, *form) if at > root else form)
            morph = Morph(Addition(number, *sides), _sample(forms[at], "prefix" if at < root else "suffix"))
            entry = next((entry for entry, stratum in enumerate(strata) if morph.sample in stratum.adds), inner)
            if entry < inner:
                spell = self.spec.levels[self.level - 1].spell
                raise DataError(
                    f"In '{spell(word)}', {spell(form)} enters at {strata[entry].name}, but the morpheme that it is "
                    f"added to enters only at {strata[inner].name}."
                )
            entries[at] = entry, morph
        return list(entries.values())


def _with_typed_syllables(form: Form, nuclei: SymbolClass) -> Iterator[Symbol]:
    """In a form with dots, what stands between two is a syllable if it has a nucleus and no angle brackets."""
    for number, part in enumerate(parts := parts_of(form, SYLLABLE_BREAK)):
        is_stray = any(symbol.text in STRAY_BRACKETS for symbol in part)
        position = "onset" if parts[1:] and not is_stray and any(symbol in nuclei for symbol in part) else ""
        yield from [SYLLABLE_BREAK] if number else []
        for symbol in (symbol for symbol in part if symbol.text not in STRAY_BRACKETS):
            if position and not symbol.is_boundary:
                position = _FOLLOWING[position][symbol in nuclei]
            yield symbol.given(*POSITIONS[position]) if position and not symbol.is_boundary else symbol


def _sample(form: Form, side: str) -> Symbol:
    """A morph without segments still has the classes that it names in braces."""
    roles = {role for symbol in form for role in symbol.morpheme}
    roles |= {MORPHEME_CLASS + s.text[1:-1] for s in form if SIGN in s.roles and s.text[0] == "{"}
    return Symbol("segment").given(*roles, *(() if "root" in roles else ("affix", side)))


def _cycles(schedule: Schedule, stratum: Stratum, word: int, morphs: list[Morph]) -> list[Cycle]:
    """Those of a word in a stratum. Each has the cophonology of its outermost morph that has one."""
    cycles = []
    for _, group in groupby(_numbered(schedule, stratum, morphs), lambda numbered: numbered[0]):
        _, rankings, added = zip(*group, strict=True)
        cycles.append(Cycle(next(filter(None, reversed(rankings)), stratum.name), word, added))
    return cycles or [Cycle(stratum.name, word)]


def _numbered(schedule: Schedule, stratum: Stratum, morphs: list[Morph]) -> Iterator[tuple[int, str, Addition]]:
    """Each morph's cycle, its cophonology and its addition. An affix with a cophonology always ends a cycle."""
    number = 0
    for addition, sample in morphs:
        ranking = next((name for name, members in schedule.cophonologies.items() if sample in members), "")
        yield number, ranking, addition
        is_first = not addition.before and addition.after[:1] != (MORPHEME_BREAK,)
        number += stratum.first_cycle == "root" if is_first else bool(stratum.first_cycle or ranking)
