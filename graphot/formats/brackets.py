"""Other programs put several levels in one string, told apart only by brackets and arrows."""

import re
from collections.abc import Iterable, Sequence

from graphot.model.files import normal
from graphot.model.levels import Level

Brackets = tuple[str, str]

ARROW = r"\->"
NO_BRACKETS = ("", "")
CONVENTIONS = {
    ('"', '"'): "Meaning",
    ("“", "”"): "Meaning",
    ("‘", "’"): "Meaning",
    ("<", ">"): "Morphemes",
    ("⟨", "⟩"): "Morphemes",
    ("|", "|"): "Underlying",
    ("/", "/"): "Surface",
    ("[", "]"): "Overt",
}

_ARROW = re.compile(r"\\->|→|(?<=\s)-?->(?=\s)")


def _enclosed(left: str, right: str) -> str:
    others = re.escape("".join(opener for opener, _ in CONVENTIONS if opener != left))
    return rf"{re.escape(left)}.{{0,2000}}?{re.escape(right)}(?=[\s{others}]|$)"


_FORM = re.compile("|".join([*(_enclosed(*pair) for pair in CONVENTIONS), r"\S+"]))


def brackets_of(form: str) -> Brackets:
    return (form[0], form[-1]) if len(form) > 1 and (form[0], form[-1]) in CONVENTIONS else NO_BRACKETS


def shared_brackets(forms: Iterable[str]) -> Brackets:
    """The brackets that enclose every form and occur nowhere else in them."""
    found = {
        NO_BRACKETS if any(bracket in form[1:-1] for bracket in brackets_of(form)) else brackets_of(form)
        for form in set(forms)
    }
    return found.pop() if len(found) == 1 else NO_BRACKETS


def at_arrows(text: str) -> list[str]:
    return [part.strip() for part in _ARROW.split(text)]


def at_brackets(text: str) -> list[str]:
    """The forms in `day |rad| /rat/ [rat]`. Neighbouring words without brackets are one form."""
    forms: list[str] = []
    for part in at_arrows(text):
        bare = False
        for form in _FORM.findall(part):
            if bare and brackets_of(form) == NO_BRACKETS:
                forms[-1] += " " + form
            else:
                forms.append(form)
            bare = brackets_of(form) == NO_BRACKETS
    return forms


def split_candidates(candidates: Sequence[str]) -> list[tuple[str, ...]]:
    r"""Each candidate's forms, overt last, if all have the shape `[L1 L] \-> /(L1) L/` or `/(L1) L/ [L1 L]`."""
    if all(len(at_arrows(candidate)) == 2 for candidate in candidates):
        pairs = [at_arrows(candidate) for candidate in candidates]
        if not all(brackets_of(right) == ("[", "]") != brackets_of(left) for left, right in pairs):
            pairs = [pair[::-1] for pair in pairs]
        hidden = _bracketed([pair[0] for pair in pairs]) or [(pair[0],) for pair in pairs]
        return [(*forms, pair[1]) for forms, pair in zip(hidden, pairs, strict=True)]
    return _bracketed(candidates) or [(candidate,) for candidate in candidates]


def _bracketed(texts: Sequence[str]) -> list[tuple[str, ...]] | None:
    """The texts' forms, if each has the same series of different brackets."""
    shape = [brackets_of(form) for text in texts[:1] for form in at_brackets(text)]
    if len(shape) < 2 or NO_BRACKETS in shape or len(set(shape)) < len(shape):
        return None
    paths = [tuple(at_brackets(text)) for text in texts]
    return paths if all(list(map(brackets_of, path)) == shape for path in paths) else None


def join_candidate(forms: Sequence[str]) -> str:
    """The reverse of `split_candidates`."""
    return f"{forms[-1]} {ARROW} {' '.join(forms[:-1])}" if len(forms) > 1 else forms[0]


def bracketed(levels: Sequence[Level], forms: Iterable[str]) -> tuple[str, ...]:
    return tuple(level.bracketed(level.bare(form)) for level, form in zip(levels, forms, strict=True))


def level_of(form: str, levels: Sequence[Level]) -> int | None:
    """The one level whose brackets the form has."""
    numbers = [number for number, level in enumerate(levels) if level.bare(form) != normal(form).strip()]
    return numbers[0] if len(numbers) == 1 else None
