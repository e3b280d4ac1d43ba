"""A candidate's forms with the indices of correspondence, and with the links of their tiers."""

from itertools import count

from graphot.graph.paths import Path
from graphot.model.levels import Level
from graphot.model.notation import with_stress_marks
from graphot.model.symbols import INDEX, OTHER_WORD, TRACE, Form, Symbol

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def indexed_forms(path: Path) -> list[str]:
    """With their brackets. The path is one of a grammar that is `indexed`."""
    first = next((at for at, level in enumerate(path.levels) if level.kind == "segments"), None)
    forms = [level.bracketed(form) for level, form in zip(path.levels, path.forms, strict=True)]
    for at, (level, form) in enumerate(zip(path.levels, path.symbols, strict=True)):
        if level.kind == "segments":
            forms[at] = _indexed(_numbered(form, level) if at == first else form, level)
    return forms


def _numbered(form: Form, level: Level) -> Form:
    numbers = count(1)
    if any(symbol.tagged(INDEX) for symbol in form):
        return form
    return tuple(
        s if s.is_boundary or s.text in level.inventory.reduplicants else s.given(f"{INDEX}{next(numbers)}")
        for s in form
    )


def _index(symbol: Symbol) -> str:
    return ",".join(map(str, symbol.numbers(INDEX))).translate(_SUBSCRIPTS)


def _indexed(form: Form, level: Level) -> str:
    """After the form come another word that it is compared with, and each tier with the bearers of its autosegments."""

    def spelled(symbols: Form) -> str:
        marked = with_stress_marks(symbols, level.inventory) if level.inventory.ipa else symbols
        return level.spell([Symbol(symbol.spelling + _index(symbol)) for symbol in marked])

    own = tuple(symbol for symbol in form if OTHER_WORD not in symbol.roles)
    other = tuple(symbol.without(OTHER_WORD, TRACE) for symbol in form if OTHER_WORD in symbol.roles)
    parts = [level.bracketed(spelled(own)), *([f"~ {spelled(other)}"] if other else [])]
    for tier in level.inventory.tiers:
        links = (
            f"{found.value}({' '.join(own[at].text + _index(own[at]) for at in found.bearers)})"
            for found in tier.autosegments(own)
        )
        parts += links
    return " ".join(parts)
