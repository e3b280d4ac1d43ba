"""The ways in which Python users give data, lexicons and values."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from graphot import formats
from graphot.compiled.data import tidied
from graphot.compiled.trained import Given
from graphot.engine.ranking import Ranking
from graphot.model.data import Datum, Lexicon
from graphot.model.errors import DataError, Place, SettingsError, suggestion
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


def file_of(source: Data, reading: Reading | None) -> tuple[Files, str] | None:
    """None for rows that are given in Python."""
    if isinstance(source, str | os.PathLike):
        return Files(reading=reading), os.fspath(source)
    if not hasattr(source, "to_csv"):
        return None
    # pandas numbers the columns that have no names, and those numbers are no row of data.
    named = any(isinstance(name, str) for name in getattr(source, "columns", ()))
    return Files({"DataFrame": source.to_csv(sep="\t", index=False, header=named).encode()}), "DataFrame"


def _read(source: Data, spec: Spec, reading: Reading | None) -> Iterable[Datum]:
    return formats.read_data(*file, spec.levels) if (file := file_of(source, reading)) else python_rows(source, spec)


def python_rows(source: Any, spec: Spec) -> Iterable[Datum]:
    rows = source.items() if isinstance(source, Mapping) else source
    return (_datum(row, spec, Place("data", number, 0, str(row))) for number, row in enumerate(rows, 1))


class Weights(dict[str, float]):
    """A fit's weights by name. Given as a ranking, they bring with them the rest of the fit's grammar."""

    ranking: Ranking


def values_from(source: Any) -> Given:
    """A ranking, or values by constraint name from a dict or a pandas Series."""
    if source is None or isinstance(source, Ranking):
        return source
    if not hasattr(source, "items"):
        raise SettingsError("ranking takes a learner's ranking or values by name. For an order, use rank='A >> B'.")
    for name, value in source.items():
        if not (isinstance(name, str) and isinstance(value, Real) and math.isfinite(value)):
            raise SettingsError(f"A ranking gives each constraint's name a finite number, which {name!r} lacks.")
    if isinstance(source, Weights):
        values = dict(zip(source.ranking.names, source.ranking.values, strict=True)) | source
        if len(values) == len(source.ranking.names):
            return replace(source.ranking, values=np.array(list(values.values()), float))
        raise SettingsError(f"The fit has no constraint '{list(values)[-1]}'.")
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


def data_sets(
    spec: Spec, reading: Reading, data: str | os.PathLike[str] | Mapping[str, Data], column: str
) -> dict[str, tuple[Datum, ...]]:
    if not isinstance(data, Mapping):
        file, rows = os.fspath(data), dict[str, list[Datum]]()
        for datum in formats.read_data(Files(reading=reading), file, spec.levels):
            if column not in datum.extra:
                hint = suggestion(column, datum.extra)
                raise DataError(f"Besides forms and counts, there is no column '{column}'.{hint}", Place(file))
            rows.setdefault(datum.extra[column], []).append(datum)
        data = rows
    sets = {name: data_from(own, spec, reading) for name, own in data.items()}
    if empty := [name for name, own in sets.items() if not own]:
        raise DataError(f"The data set '{empty[0]}' is empty.")
    return sets
