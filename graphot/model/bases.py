"""Inputs of the form `WORD ~ |OTHER|`, whose base is the output of another input."""

from collections.abc import Callable, Collection

from graphot.model.errors import DataError
from graphot.model.levels import Level
from graphot.model.notation import BASE_SIGN
from graphot.model.text import some


def with_base(level: Level, text: str, outputs: Callable[[str], Collection[str]]) -> str:
    """The same input with that output in the place of the other input, once `outputs` has told it."""
    if not (level.inventory.bases and level.kind == "segments" and BASE_SIGN in text):
        return text
    word, _, base = level.canonical(text).partition(f" {BASE_SIGN} ")
    if level.bare(base) == base:
        return text
    found = {
        level.spell([s for s in level.read(form) if not s.is_boundary]): form
        for form in sorted(outputs(level.bare(base)))
    }
    if len(found) != 1:
        has = f"has the outputs {some([*found.values()])}" if found else "has no output in the data"
        raise DataError(
            f"The base of {level.bracketed(word)} is {base}, which {has}. Write the one that is meant after the ~."
        )
    return level.canonical(f"{word} {BASE_SIGN} {next(iter(found.values()))}")
