"""The probabilities that a grammar gives to some data, beside their shares in those data."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from graphot import formats
from graphot.analysis.chances import Chances
from graphot.compiled.data import spelled
from graphot.compiled.sources import Data, checked, file_of, python_rows
from graphot.compiled.speaker import Speaker
from graphot.engine.ranking import Ranking
from graphot.graph.tabular import Tabular
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import Files
from graphot.model.grouping import grouped
from graphot.model.scales import Scale
from graphot.model.selection import select
from graphot.model.spec import Spec
from graphot.model.text import counted, some
from graphot.rules.loader import Loader

if TYPE_CHECKING:
    from graphot.draw.figure import Figure

DRAWS_IN_ALL = 1_000_000


class Predicted(NamedTuple):
    """`observed` is the output's share of its input's tokens, or None if that has none. `error` is the standard error
    of a probability that comes from draws. `group` has the values that a fit's scales go by, and `hidden` any
    forms that the datum has between its input and its output."""

    input: str
    output: str
    count: float  # type: ignore[assignment]
    observed: float | None
    probability: float
    error: float
    group: str
    hidden: str


@dataclass(frozen=True, repr=False)
class Prediction(Tabular[Predicted]):
    """A row for each datum, in the order given. Without `draws` the probabilities are exact."""

    draws: int = 0

    @property
    def log_likelihood(self) -> float:
        """Σ count × ln(probability); minus infinity if an attested output has no chance."""
        return math.fsum(
            row.count * (math.log(row.probability) if row.probability else -math.inf) for row in self.rows if row.count
        )

    @property
    def impossible(self) -> list[Predicted]:
        """The attested rows that have no chance, or that were never drawn."""
        return [row for row in self.rows if row.count and not row.probability]

    @property
    def error(self) -> float | None:
        """The chance of a wrong output, for a datum that is drawn by its count."""
        tokens = sum(row.count for row in self.rows)
        return sum(row.count * (1 - row.probability) for row in self.rows) / tokens if tokens else None

    def draw(self) -> Figure:
        """Observed shares against probabilities.

        >>> graphot.load("devoicing").predict(decision="maxent").draw().save("prediction.svg")
        """
        from graphot.draw.prediction import draw_prediction

        return draw_prediction(
            [
                (r.probability, r.observed, r.error, f"{r.input} → {r.output}")
                for r in self.rows
                if r.observed is not None
            ]
        )

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        unused = {
            "error": not self.draws,
            **{key: not any(getattr(row, key) for row in self.rows) for key in ("group", "hidden")},
        }
        kept = [at for at, name in enumerate(Predicted._fields) if not unused.get(name)]
        return [Predicted._fields[at] for at in kept], [[row[at] for at in kept] for row in self.rows]

    def _remarks(self) -> list[str]:
        remarks = [f"Probabilities are from {counted(self.draws, 'draw')} for each input."] if self.draws else []
        if impossible := self.impossible:
            forms, why = (
                some([f"{row.input} {row.output}".strip() for row in impossible], 3),
                "never drawn" if self.draws else "impossible",
            )
            return [*remarks, f"There is no log-likelihood, since {len(impossible):,} of the data are {why}: {forms}."]
        return (
            remarks
            if self.error is None
            else [*remarks, f"Log-likelihood {self.log_likelihood:.4f}, error {self.error:.2%}."]
        )


def asked(speaker: Speaker, data: Data | None, inputs: Iterable[str] | None) -> tuple[Speaker, list[Datum]]:
    """The rows to predict, and the speaker for them: other tableaus bring their own candidates."""
    grammar, spec = speaker.grammar, speaker.grammar.written
    rows = [Datum({0: text}, 0) for text in ([inputs] if isinstance(inputs, str) else inputs or ())]
    if data is None:
        return speaker, rows or (_listed_rows(spec) if spec.tableaus and not _scales(speaker) else _own_rows(spec))
    if not (file := file_of(data, grammar.files.reading)):
        return speaker, [*python_rows(data, spec), *rows]
    other, own = _tableaus_in(*file) if spec.tableaus else None, {constraint.name for constraint in spec.constraints}
    # A table of data whose further columns are numbers looks like tableaus too.
    if not other or not any(c.name in own or c.name in spec.short_names for c in other.constraints):
        return speaker, [*formats.read_rows(*file, spec.levels, [own.column for own in _scales(speaker)]), *rows]
    ranking, names = (
        speaker.ranking(),
        {c.name: spec.short_names.get(c.name, c.name) for c in other.constraints},
    )
    if odd := sorted({*names.values()} - own) or sorted({*ranking.names} - {*names.values()}):
        raise DataError(
            f"These tableaus and those of {spec.name} differ in their constraints: {some(odd)}.", Place(file[1])
        )
    constraints = tuple(replace(c, name=names[c.name]) for c in other.constraints)
    parts = {name: getattr(other, name) for name in ("levels", "tableaus", "data")}
    return Speaker(
        grammar.changed(**parts, constraints=constraints), replace(ranking, training=None, scales=_scales(speaker))
    ), [
        *_listed_rows(other),
        *rows,
    ]


def _tableaus_in(files: Files, name: str) -> Spec | None:
    try:
        spec = formats.read_grammar(files, name)
    except formats.OnlyDataError:
        return None
    if spec is None and not formats.is_list(files, name):
        spec = Loader(name, files).spec()
    return replace(spec, data=checked(spec, spec.data)) if spec and spec.tableaus else None


def _scales(speaker: Speaker) -> tuple[Scale, ...]:
    return speaker.values.scales if isinstance(speaker.values, Ranking) else ()


def _own_rows(spec: Spec) -> list[Datum]:
    heard, listed = (
        set(spec.inputs_from("data")),
        spec.inputs_from("listed", "mapped") or ([] if spec.data else spec.inputs_from("expected")),
    )
    return [*spec.data, *(Datum({0: text}, 0) for text in listed if text not in heard)]


def _listed_rows(spec: Spec) -> list[Datum]:
    """Every output of every tableau, with the data that have it."""
    assert spec.tableaus is not None
    known = grouped(spec.data, lambda datum: (datum.input, datum.output))
    pairs = dict.fromkeys((forms[0], forms[-1]) for forms in spec.tableaus.forms)
    listed = [
        datum for pair in pairs for datum in known.pop(pair, None) or [Datum({0: pair[0], spec.last: pair[1]}, 0)]
    ]
    return [*listed, *(datum for own in known.values() for datum in own)]


def predict(
    speaker: Speaker,
    rows: Sequence[Datum],
    temperature: float = 1,
    draws: int | None = None,
    partial_order: bool = False,
) -> Prediction:
    spec, scales = speaker.grammar.written, _scales(speaker)
    if not rows:
        raise DataError(f"The grammar {spec.name} has nothing to predict. Name inputs, or give it `data`.")
    if not 1e-6 <= temperature <= 1e6 or (temperature != 1 and not speaker.settings.maxent):
        raise SettingsError("`temperature` lies between 0.000001 and 1,000,000, and is only for MaxEnt.")
    _check_weights(speaker)
    limits.check_count("draws", draws, limits.DRAWS)
    rows = [spelled(spec, part) for row in rows for part in (scales and row.parts) or [row]]
    if scales and not any(scale.column in row.extra for row in rows for scale in scales):
        message = "These data have no column '%s', so the weights are not shifted."
        logging.getLogger("graphot").warning(message, scales[0].column)
        scales = ()
    inputs = len({row.input or row.output for row in rows})
    draws = (
        0 if partial_order or not speaker.settings.noise else draws or min(max(DRAWS_IN_ALL // inputs, 1_000), 100_000)
    )
    found: dict[int, list[Predicted]] = {}

    def scales_of(row: Datum) -> tuple[Scale, ...]:
        return () if _is_input(row) and not row.extra else scales

    kinds = [(_is_input(row), *(scale.value_of(row) for scale in scales_of(row))) for row in rows]
    for numbers in grouped(range(len(rows)), kinds.__getitem__).values():
        own = scales_of(first := rows[numbers[0]])
        chances = Chances(speaker, draws, partial_order, temperature, [(s.target, s.shift_of(first)) for s in own])
        group = ", ".join(first.extra[scale.column] for scale in own)
        found |= zip(numbers, _predicted(chances, [rows[at] for at in numbers], group), strict=True)
    return Prediction([row for at in range(len(rows)) for row in found[at]], draws)


def _check_weights(speaker: Speaker) -> None:
    """A constraint that some weights leave out would keep the value that learners start from."""
    spec, given = speaker.grammar.written, speaker.values
    if speaker.settings.weighted and isinstance(given, Mapping) and not (spec.ranks or spec.settings.start == 0):
        homes, targets = speaker.grammar.homes, [*given, *(own.target for own in spec.starts)]
        weighed = {name for target in targets for name in select(spec, target, homes)}
        if missing := [name for name in homes if name not in weighed]:
            raise SettingsError(f"The ranking has no weight for {some(missing)}. To leave one out, give it 0.")


def _is_input(row: Datum) -> bool:
    return row.forms.keys() == {0}


def _predicted(chances: Chances, rows: list[Datum], group: str) -> list[list[Predicted]]:
    """For each row, itself or, if it is an input alone, its likeliest outputs."""
    last, direction = chances.speaker.grammar.written.last, chances.speaker.settings.direction
    asked = [
        [Datum(row.forms | {last: form}, 0) for form in chances.outputs(row.output)] if _is_input(row) else [row]
        for row in rows
    ]
    probabilities, tokens = iter(chances.of([row for own in asked for row in own])), dict[str, float]()
    side = "output" if direction == "comprehension" else "input"
    for row in rows:
        tokens[getattr(row, side)] = tokens.get(getattr(row, side), 0) + row.count

    def predicted(row: Datum) -> Predicted:
        chance, total = next(probabilities), tokens.get(getattr(row, side))
        error = math.sqrt(chance * (1 - chance) / chances.draws) if chances.draws else 0.0
        return Predicted(
            row.input,
            row.output,
            float(row.count),
            row.count / total if total else None,
            chance,
            error,
            group,
            " ".join([*row.forms.values()][1:-1]),
        )

    return [list(map(predicted, own)) for own in asked]
