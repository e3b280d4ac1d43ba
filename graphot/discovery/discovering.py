"""Reads what a user gives `discover`, and chooses the kind of discovery."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.sources import Data, file_of
from graphot.discovery.given import discover_with
from graphot.discovery.paradigms import discover_paradigms
from graphot.discovery.sounds import Sounds
from graphot.discovery.word_lists import discover_phonotactics
from graphot.formats.feature_table import read_features
from graphot.formats.paradigms import Words, read_words
from graphot.formats.table import delimited
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import Files, Reading
from graphot.model.settings import Settings


def _file_of(data: Data, sheet: str | None) -> tuple[Files, str]:
    """Rows that are given in Python are read as a list. A DataFrame's index counts if it has a name."""
    if any(getattr(getattr(data, "index", None), "names", ())):
        data = data.reset_index()  # type: ignore[union-attr]
    if file := file_of(data, Reading(sheet)):
        return file
    given: Any = data.items() if isinstance(data, Mapping) else data if isinstance(data, Iterable) else [data]
    rows = [(row,) if isinstance(row, str) else row for row in given]
    sizes = {
        len(row) if isinstance(row, tuple | list) and all(isinstance(own, str) for own in row[:2]) else 0
        for row in rows
    }
    if not (sizes == {1} or sizes <= {2, 3}):
        raise DataError(
            "A word is (meaning, form), or (meaning, form, count), or else all are forms alone. "
            "A paradigm table is a file or a DataFrame."
        )
    heading = ["form"] if sizes == {1} else ["meaning", "form", "count"]
    return Files(
        {"words": "\n".join(delimited([heading, *([*map(str, row)] for row in rows)], "\t")).encode()}
    ), "words"


def discover(
    data: Data,
    features: str | None,
    grammar: CompiledGrammar | None,
    tiers: Sequence[str] | None,
    most: int | None,
    by: str | None,
    sheet: str | None,
    seed: int,
    progress: Callable[[float], None],
) -> dict[str, RunRecord]:
    """A run for each value of the column `by`, or one under the empty name."""
    seed, (files, file) = Settings().changed(seed=seed).seed, _file_of(data, sheet)
    if features is not None and grammar is not None:
        raise SettingsError("A `grammar` has its own features, so it takes no chart of `features`.")
    parts = read_words(files, file, by)
    names = {part: f"{PurePath(file).stem}-{part}" if by else PurePath(file).stem for part in parts}
    limits.check_count("constraints", most, limits.DEFINITIONS, 0)
    chart, runs = read_features(Files(), features) if features is not None else {}, dict[str, RunRecord]()

    def tell(done: float) -> None:
        progress((len(runs) + done) / len(parts))

    if not any(word.meaning for words in parts.values() for word in words.attested):
        for part, words in parts.items():
            runs[part] = discover_phonotactics(
                words.attested, chart, grammar, tiers, most, names[part], seed, files, tell
            )
    elif tiers is not None or most is not None:
        raise SettingsError("A `tier` and a limit on `constraints` are for forms alone, and these have meanings.")
    elif grammar is not None:
        found = discover_with(grammar, {names[part]: words for part, words in parts.items()}, seed, progress)
        runs = {part: found[name] for part, name in names.items()}
    else:
        sounds = {part: Sounds(words.attested, chart, files) for part, words in parts.items()}
        for part, words in parts.items():
            runs[part] = discover_paradigms(words, sounds[part], names[part], seed, tell)
    for part, words in parts.items():
        _note_unfilled(words, runs[part], files)
    return runs


def _note_unfilled(words: Words, run: RunRecord, files: Files) -> None:
    known = {own["meaning"] for own in run.result.details["predictions"]} | {
        "+".join(w.meaning) for w in words.attested
    }
    if left := [own for own in map("+".join, words.gaps) if own not in known]:
        named = ", ".join(left[:3]) + (f" and {len(left) - 3:,} more" if len(left) > 3 else "")
        message = f"No form is predicted for {named}, since no word shows the root or one of the affixes."
        files.note(message, Place(words.attested[0].place.file))
