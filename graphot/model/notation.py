"""What a typed form says beyond its letters: stress marks, geminates, classes of morphemes and shared autosegments."""

from collections.abc import Sequence
from itertools import groupby

from graphot.model import limits
from graphot.model.errors import DataError, LimitError
from graphot.model.inventory import STRESS_MARKS, Inventory
from graphot.model.symbols import (
    ECHO,
    FLOATING,
    GEMINATE,
    LONG,
    MORPHEME_BREAK,
    MORPHEME_CLASS,
    SIGN,
    STRAY_BRACKETS,
    STRESS_ROLES,
    SYLLABIC,
    SYLLABLE_BREAK,
    TRACE,
    UNSYLLABIFIED,
    WORD_BREAK,
    Form,
    Symbol,
)
from graphot.model.tiers import Association

BASE_SIGN = "~"


def understood(form: Form, inventory: Inventory) -> Form:
    """The symbols of a typed form, with the roles that they have from one another."""
    if inventory.stress and any(symbol.text in STRESS_MARKS and SIGN in symbol.roles for symbol in form):
        form = _stressed(form, inventory)
    if inventory.plain:
        return form
    form = _classed(_with_geminates(form, inventory), inventory)
    for tier in inventory.tiers:
        form = tier.shared(form)
        run = 0
        for symbol in (symbol for symbol in form if symbol.text in tier.shapes or tier.links(symbol).values):
            if (run := run + 1 if FLOATING in symbol.roles else 0) > limits.DISPLACED:
                raise LimitError(f"At most {limits.DISPLACED} autosegments can float between two bearers.")
    return form


def _is_peak(symbol: Symbol, inventory: Inventory) -> bool:
    return not symbol.is_boundary and (
        not inventory.vowels or symbol.text in inventory.vowels or SYLLABIC in symbol.roles
    )


def _stressed(form: Form, inventory: Inventory) -> Form:
    """A mark stresses the next peak. Among syllables that are parted by dots, it also does for one."""
    made: list[Symbol] = []
    mark = ""
    for symbol in form:
        if SIGN in symbol.roles and symbol.text in STRESS_MARKS:
            if mark:
                break
            mark = symbol.text
            if SYLLABLE_BREAK in form and made and (not made[-1].is_boundary or made[-1].text == ")"):
                made.append(SYLLABLE_BREAK)
        elif mark and _is_peak(symbol, inventory):
            made.append(symbol.without(*STRESS_ROLES).given(*STRESS_MARKS[mark]))
            mark = ""
        elif mark and symbol == SYLLABLE_BREAK:
            break
        else:
            made.append(symbol)
    if mark:
        raise DataError(f"In '{''.join(s.spelling for s in form)}', a syllable should follow the stress mark {mark}.")
    return tuple(made)


def with_stress_marks(form: Form, inventory: Inventory) -> list[Symbol]:
    """A mark goes before the stressed syllable. Without dots, that has one consonant, or all at the start of a word."""
    made: list[Symbol] = []
    for symbol in form:
        if "stressed" in symbol.roles:
            at = len(made)
            while at and made[at - 1].text not in ".(" and not _is_peak(made[at - 1], inventory):
                at -= 1
            if SYLLABLE_BREAK not in form and WORD_BREAK in made[at:]:
                at = len(made) - made[::-1].index(WORD_BREAK)
            elif at and made[at - 1].text not in ".(" and at < len(made):
                at = len(made) - (not made[-1].is_boundary or ECHO in made[-1].roles)
                at -= at < len(made) and ECHO in made[at].roles
            made.insert(at, Symbol("ˈ" if "main" in symbol.roles else "ˌ", (SIGN, TRACE)))
        made.append(symbol.without(*STRESS_ROLES))
    return made


def with_stray_brackets(form: Sequence[Symbol]) -> list[Symbol]:
    """Each run of unsyllabified segments stands in angle brackets."""
    made: list[Symbol] = []
    opening, closing = (Symbol(text, (TRACE,)) for text in STRAY_BRACKETS)
    for is_stray, group in groupby(form, lambda symbol: UNSYLLABIFIED in symbol.roles):
        run = list(group)
        made += [opening, *run, closing] if is_stray else run
    return made


def _with_geminates(form: Form, inventory: Inventory) -> Form:
    """In at.ːa, the length mark after the dot gives the consonant before it a mora, and is its echo."""
    symbols, moras = list(form), inventory.moras
    for at, symbol in enumerate(form):
        if moras and ECHO in symbol.roles:
            first = max((before for before in range(at) if not form[before].is_boundary), default=None)
            if first is None or form[first].text in inventory.vowels or SYLLABLE_BREAK not in form[first:at]:
                raise DataError(f"In '{''.join(s.spelling for s in form)}', a length mark has no segment to lengthen.")
            if form[first].text in moras.shapes:
                symbols[first] = moras.linked(form[first], Association(moras.values)).without(LONG).given(GEMINATE)
            symbols[at] = Symbol(form[first].text).given(ECHO, TRACE, "onset")
    return tuple(symbols)


def _classed(form: Form, inventory: Inventory) -> Form:
    """Each morph has the classes that list it, and those that it names in braces. One that only floats is an affix."""
    made: list[Symbol] = []
    for is_break, group in groupby(form, lambda symbol: symbol in (MORPHEME_BREAK, WORD_BREAK)):
        morph = list(group)
        parts = [symbol for symbol in morph if _is_substance(symbol)]
        names = inventory.classes_of(parts)
        names += tuple(symbol.text[1:-1] for symbol in morph if SIGN in symbol.roles and symbol.text[0] == "{")
        names += ("affix",) if all(part.is_boundary for part in parts) else ()
        roles = [MORPHEME_CLASS + name for name in names]
        made += morph if is_break else [s.given(*roles) if _is_substance(s) else s for s in morph]
    return tuple(made)


def _is_substance(symbol: Symbol) -> bool:
    return not symbol.is_boundary or FLOATING in symbol.roles
