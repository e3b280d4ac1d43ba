"""What a grammar of one level says of some words: their probabilities, their marks, and how those fit any ratings."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphot.analysis.phonotactics import Phonotactics, segments_of
from graphot.analysis.prediction import Predicted, Prediction, asked, predict
from graphot.compiled.sources import Data, file_of
from graphot.compiled.speaker import Speaker
from graphot.engine.noise import generator
from graphot.formats.word_list import Listed, read_word_list
from graphot.model import limits
from graphot.model.errors import DataError, GraphotError, SettingsError
from graphot.model.levels import Level
from graphot.model.symbols import EMPTY, Symbol

if TYPE_CHECKING:
    from graphot.draw.figure import Figure

TEMPERATURES = np.geomspace(0.05, 200, 400)


class Scored(NamedTuple):
    """`output` is the word, whose `input` is nothing. `observed` is its share of the tokens. Its `penalty` is the sum
    of the weights of its `violations`, among which are none for its length."""

    input: str
    output: str
    count: float  # type: ignore[assignment]
    observed: float | None
    probability: float
    log_probability: float
    penalty: float
    violations: dict[str, int]
    rating: float | None


class Correlation(NamedTuple):
    """Pearson's `r` is between the ratings and exp(-penalty / `temperature`), at its highest. `rho` is Spearman's."""

    r: float
    rho: float
    temperature: float


@dataclass(frozen=True, repr=False)
class WordScores(Prediction):
    """The prediction of a grammar of one level: a row for each word, in the order given."""

    rows: Sequence[Scored]  # type: ignore[assignment]

    @property
    def impossible(self) -> list[Predicted]:
        """Every word has some chance."""
        return []

    @property
    def log_likelihood(self) -> float:
        """Σ count × ln(probability)."""
        return math.fsum(row.count * row.log_probability for row in self.rows)

    @cached_property
    def correlation(self) -> Correlation | None:
        """With the ratings, if there are some that differ."""
        rated = np.array([(row.rating, row.penalty) for row in self.rows if row.rating is not None]).reshape(-1, 2).T
        if len(rated[0]) < 3 or not np.ptp(rated, axis=1).all():
            return None
        from scipy.stats import rankdata

        ratings, penalties = rated[0], rated[1] - rated[1].min()
        r, temperature = max((np.corrcoef(ratings, np.exp(-penalties / own))[0, 1], own) for own in TEMPERATURES)
        rho = np.corrcoef(rankdata(ratings), rankdata(-penalties.round(9)))[0, 1]
        return Correlation(float(r), float(rho), float(temperature))

    def draw(self) -> Figure:
        """The ratings against the scores.

        >>> words = graphot.discover(["pa", "ta"] * 50 + ["pata"] * 20).grammar
        >>> words.predict({"pa": 7, "papa": 6, "apt": 1}).draw().save("ratings.svg")
        """
        from graphot.draw.prediction import draw_ratings

        if not (fit := self.correlation):
            raise DataError(
                "There is nothing to draw without a column 'rating', and words that differ in it and in score."
            )
        rated = [(row.penalty, row.rating, row.output) for row in self.rows if row.rating is not None]
        return draw_ratings([(math.exp(-x / fit.temperature), y, name) for x, y, name in rated], fit.r, fit.temperature)

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        rated = ["rating"] if any(row.rating is not None for row in self.rows) else []
        rows = [
            [
                row.output,
                *([row.rating] if rated else []),
                row.probability,
                row.penalty,
                ", ".join(name if times == 1 else f"{times} {name}" for name, times in row.violations.items()),
            ]
            for row in self.rows
        ]
        return ["word", *rated, "probability", "penalty", "violations"], rows

    def _remarks(self) -> list[str]:
        fit = self.correlation
        return (
            [f"With the ratings, r = {fit.r:.3f} at the temperature {fit.temperature:.3g}, and ρ = {fit.rho:.3f}."]
            if fit
            else []
        )


def phonotactics_of(speaker: Speaker, temperature: float = 1) -> Phonotactics:
    spec = speaker.grammar.written
    if spec.last:
        raise SettingsError(f"{spec.name} has several levels. Words are drawn from a grammar that has one.")
    if speaker.settings.decision != "maxent" or speaker.settings.noise:
        raise SettingsError(f"{spec.name} has one level, so it needs the setting 'decision maxent', and no noise.")
    return Phonotactics(spec, {name: weight / temperature for name, weight in speaker.ranking().weights.items()})


def _listed(speaker: Speaker, data: Data | None) -> list[Listed]:
    """In Python, words are a list, or a dict that gives each its rating."""
    if data is None:
        return [Listed(own.output, own.count, None, own.place) for own in speaker.grammar.data]
    if file := file_of(data, speaker.grammar.files.reading):
        return read_word_list(*file)
    assert isinstance(data, Iterable)
    words = list(data)
    if not all(isinstance(word, str) for word in words):
        raise DataError("Words are a file, a table, a list of forms, or a dict that gives each form its rating.")
    return [Listed(word, 1.0, float(data[word]) if isinstance(data, dict) else None, None) for word in words]


def _segments(level: Level, word: Listed) -> list[int]:
    try:
        return segments_of(level, word.form)
    except GraphotError as error:
        raise type(error)(error.message, word.place) from None


def _spelled(level: Level, word: Iterable[int]) -> str:
    return level.spell([Symbol(level.inventory.segments[at]) for at in word])


def _scores(model: Phonotactics, words: Sequence[Sequence[int]], listed: Sequence[Listed]) -> WordScores:
    (logs, penalties, marks), tokens = model.scored(words), sum(own.tokens for own in listed)
    names = sorted((name for name in marks if model.weights[name]), key=lambda name: -model.weights[name])
    table, rows = np.array([marks[name] for name in names]).reshape(len(names), len(words)).T, []
    for word, own, log, penalty, row in zip(words, listed, logs.tolist(), penalties.tolist(), table, strict=True):
        violations = {names[at]: int(row[at]) for at in np.flatnonzero(row)}
        figures = own.tokens, own.tokens / tokens if tokens else None, math.exp(log), log, penalty
        rows.append(Scored(EMPTY, _spelled(model.level, word), *figures, violations, own.rating))
    return WordScores(rows)


def score_words(speaker: Speaker, data: Data | None, more: Iterable[str] | None, temperature: float) -> WordScores:
    """Of some data and `more` words; by default of the grammar's own."""
    if not 1e-6 <= temperature <= 1e6:
        raise SettingsError("`temperature` lies between 0.000001 and 1,000,000.")
    named = [Listed(word, 0.0, None, None) for word in ([more] if isinstance(more, str) else more or ())]
    if not (listed := [*(_listed(speaker, data) if data is not None or not named else ()), *named]):
        raise DataError(f"The grammar {speaker.grammar.name} has nothing to score. Name words, or give it `data`.")
    words = [_segments(speaker.grammar.levels[0], own) for own in listed]
    return _scores(phonotactics_of(speaker, temperature), words, listed)


def sample_words(speaker: Speaker, count: int, length: int | None, known: Data | None) -> WordScores:
    """Words that are neither the grammar's own nor among the `known` ones."""
    limits.check_count("count", count, limits.SAMPLED_WORDS)
    limits.check_count("length", length, limits.DISCOVERED_LENGTH)
    model, level, log = phonotactics_of(speaker), speaker.grammar.levels[0], logging.getLogger("graphot")
    listed = [*_listed(speaker, None), *(_listed(speaker, known) if known is not None else ())]
    if not listed:
        log.warning("The grammar has no words of its own, so some of these may exist. Name those that do with `data`.")
    words = model.sample(
        count, length, {tuple(_segments(level, own)) for own in listed}, generator(speaker.settings.seed)
    )
    if len(words) < count:
        log.warning("Only %s new words were drawn. Any others are too unlikely.", f"{len(words):,}")
    return _scores(model, words, [Listed("", 0.0, None, None)] * len(words))


def predictions(
    speaker: Speaker,
    data: Data | None,
    inputs: Iterable[str] | None,
    temperature: float,
    draws: int | None,
    partial_order: bool = False,
) -> Prediction:
    """Of words if the grammar has one level, and otherwise of outputs."""
    if speaker.grammar.written.last:
        return predict(*asked(speaker, data, inputs), temperature, draws, partial_order)
    if draws or partial_order:
        raise SettingsError("A grammar of one level gives exact probabilities, with no `draws` and no partial order.")
    return score_words(speaker, data, inputs, temperature)
