"""The ways in which Python users give data, lexicons and values, and the guard on the files that hold them."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from graphot import formats
from graphot.learning.course import tidied
from graphot.model.data import Datum, Lexicon
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import Files, Reading
from graphot.model.levels import find_level
from graphot.model.spec import Spec

Data = str | os.PathLike[str] | Iterable[Any]
"""A file; a DataFrame; a dict from inputs to outputs; or rows, each a Datum, (input, output), (input, output, count),
an overt form, or a dict of forms by level name with an optional `count`."""

LexiconSource = str | os.PathLike[str] | Mapping[str, Sequence[str]]


MOST_TOKENS = 1e15
"""The bound on a count. Below it, whole counts are exact and their sums stay finite."""


def data_from(source: Data, spec: Spec, reading: Reading | None = None) -> tuple[Datum, ...]:
    return checked(spec, _read(source, spec, reading))


def checked(spec: Spec, data: Iterable[Datum]) -> tuple[Datum, ...]:
    """Data from any source, ready for use."""
    data = tuple(data)
    if huge := next((datum for datum in data if datum.count >= MOST_TOKENS), None):
        raise DataError(f"A count must be below {MOST_TOKENS:,.0f}.", huge.place)
    return tidied(spec, data)


def _read(source: Data, spec: Spec, reading: Reading | None) -> Iterable[Datum]:
    if isinstance(source, str | os.PathLike):
        return formats.read_data(Files(reading=reading), os.fspath(source), spec.levels)
    if hasattr(source, "to_csv"):
        # pandas numbers the columns that have no names, and those numbers are no row of data.
        named = any(isinstance(name, str) for name in getattr(source, "columns", ()))
        files = Files({"DataFrame": source.to_csv(sep="\t", index=False, header=named).encode()})
        return formats.read_data(files, "DataFrame", spec.levels)
    rows = source.items() if isinstance(source, Mapping) else source
    return (_datum(row, spec, Place("data", number, 0, str(row))) for number, row in enumerate(rows, 1))


def values_from(source: Any) -> dict[str, float]:
    """Values by constraint name, from a dict or a pandas Series."""
    if not hasattr(source, "items"):
        raise SettingsError("ranking takes a learner's ranking or values by name. For an order, use rank='A >> B'.")
    for name, value in source.items():
        if not (isinstance(name, str) and isinstance(value, Real) and math.isfinite(value)):
            raise SettingsError(f"A ranking gives each constraint's name a finite number, which {name!r} lacks.")
    return {name: float(value) for name, value in source.items()}


def _datum(row: Any, spec: Spec, place: Place) -> Datum:
    if isinstance(row, Datum):
        return row
    if isinstance(row, str):
        return Datum({spec.last: row}, place=place)
    if isinstance(row, Mapping):
        forms = {find_level(spec.levels, name): str(form) for name, form in row.items() if name != "count"}
        count = row.get("count", 1)
    elif isinstance(row, Sequence) and len(row) in (2, 3) and all(isinstance(form, str | Real) for form in row[:2]):
        forms, count = {0: str(row[0]), spec.last: str(row[1])}, row[2] if len(row) == 3 else 1
    else:
        forms, count = {}, 1
    if not forms or not isinstance(count, Real) or not 0 <= float(count) < math.inf:
        raise DataError("A datum is (input, output), or (input, output, count) with a count of 0 or more.", place)
    return Datum(forms, float(count), place=place)


def lexicon_from(source: LexiconSource, reading: Reading | None = None) -> Lexicon:
    if isinstance(source, Mapping):
        return {
            morpheme: (morphs,) if isinstance(morphs, str) else tuple(morphs) for morpheme, morphs in source.items()
        }
    return formats.read_lexicon(Files(reading=reading), os.fspath(source))


def refuse_overwriting(sources: Iterable[str], target: str | os.PathLike[str]) -> None:
    """Output may replace earlier output, but not what it was made from, and not a database."""
    if not os.path.isfile(target):
        return
    place = Place(os.fspath(target))
    if any(os.path.exists(name) and os.path.samefile(name, target) for name in sources):
        raise DataError("This file is being read, and would be lost. Write to another.", place)
    with suppress(OSError), open(target, "rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            raise DataError("This file is a database, and would be lost. Write to another.", place)
