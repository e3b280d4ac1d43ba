"""Iterated learning (van Leussen 2020, §5.5.2): each generation learns from what the one before it says."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphot.compiled.data import tidied
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.speaker import Speaker
from graphot.engine.noise import generator
from graphot.graph.speech import Speech
from graphot.learning.population import Progress
from graphot.learning.preparation import prepare
from graphot.learning.run import RunRecord
from graphot.learning.summary import mean_of
from graphot.model import limits
from graphot.model.data import Datum, Request
from graphot.model.errors import NoPathError, SettingsError
from graphot.model.levels import Level
from graphot.model.settings import Settings
from graphot.model.symbols import Symbol

MOST_TOKENS = 10_000_000


class Generation(NamedTuple):
    """`speech` is what this generation says, as the next one hears it. Generation 0 has only that: the first data.

    `kept` is how much of the first data it still has: 1 if it has their outputs in their shares, 0 if none of them.
    """

    chain: int
    number: int
    speech: tuple[Datum, ...]
    kept: float
    run: RunRecord | None = None

    @property
    def error(self) -> float | None:
        return mean_of(self.run.learners, "error") if self.run else None


class Usage(NamedTuple):
    """How a generation says one input. `mean` and `sd` are those of its values on a continuum, if it has any."""

    chain: int
    generation: int
    input: str
    outputs: dict[str, float]
    mean: float | None
    sd: float | None


def generations_of(
    grammar: CompiledGrammar,
    generations: int,
    chains: int,
    tokens: int,
    transmission_noise: float,
    settings: Settings,
    jobs: int | None,
    progress: Progress,
) -> Iterator[Generation]:
    """Each chain in turn, from generation 0 on."""
    spec = grammar.written
    if generations < 1 or chains < 1 or not 1 <= tokens <= MOST_TOKENS:
        raise SettingsError(f"Iterated learning needs a generation, a chain, and from 1 to {MOST_TOKENS:,} tokens.")
    limits.check_count("generations", generations)
    limits.check_count("chains", chains)
    if not all(datum.input for datum in spec.data):
        raise SettingsError("Speakers need something to say, so each datum must have an input as well as an output.")
    if not 0 <= transmission_noise < math.inf:
        raise SettingsError(f"Transmission noise is a standard deviation, so it cannot be {transmission_noise}.")
    if transmission_noise and not any(spec.levels[max(datum.forms)].continuum for datum in spec.data):
        raise SettingsError("Transmission noise moves values on a continuum, and the data's outputs are on none.")
    frequencies: Counter[Request] = Counter()
    for datum in spec.data:
        frequencies.update({_production(datum): datum.count})
    for chain in range(1, chains + 1):
        yield Generation(chain, 0, spec.data, 1.0)
        current = grammar
        for number in range(1, generations + 1):
            rng = generator(settings.seed, chain, number)
            run = prepare(current, settings=settings.changed(seed=int(rng.integers(10**12))))
            run.complete(jobs)
            speech = tidied(spec, _speech(run, frequencies, tokens, transmission_noise, rng))
            if not speech:
                raise SettingsError(
                    f"Generation {number} knows none of the words that it was to say. Give more tokens."
                )
            yield Generation(chain, number, speech, _kept(spec.data, speech), run)
            current = grammar.using(speech)
            progress((chain - 1) * generations + number)


def usages_of(generation: Generation, levels: Sequence[Level]) -> Iterator[Usage]:
    for request, outputs in _shares(generation.speech).items():
        moments = _moments(levels[request.bottom], outputs)
        yield Usage(generation.chain, generation.number, request.given[0][1], outputs, *moments)


def _production(datum: Datum) -> Request:
    return Request.of(min(datum.forms), max(datum.forms), {min(datum.forms): datum.input})


def _speech(
    run: RunRecord, frequencies: Counter[Request], tokens: int, blur: float, rng: np.random.Generator
) -> Iterator[Datum]:
    grammar, weights = run.grammar, np.array(list(frequencies.values()), float)
    compiler, speakers = (
        grammar.compiler(*frequencies),
        [Speaker(grammar, run.ranking(one.number)) for one in run.learners],
    )
    for request, draws in zip(frequencies, rng.multinomial(tokens, weights / weights.sum()).tolist(), strict=True):
        if not draws:
            continue
        said, level = Counter[str](), grammar.levels[request.bottom]
        try:
            speech = None if grammar.derives(request) else Speech(compiler.lattice(request), grammar.levels)
            shares = rng.multinomial(draws, [1 / len(speakers)] * len(speakers)).tolist()
            for speaker, own in (pair for pair in zip(speakers, shares, strict=True) if pair[1]):
                said += (
                    speech.forms(level, speaker.ranking(speech.lattice), own, rng)
                    if speech
                    else speaker.said(request, own, rng)
                )
        except NoPathError:
            continue  # It has a word that this generation never heard, and so the word is lost.
        for output, count in _blurred(said, level, blur, rng).items():
            yield Datum({**dict(request.given), request.bottom: output}, float(count))


def _blurred(said: Counter[str], level: Level, blur: float, rng: np.random.Generator) -> Counter[str]:
    """A value that is moved past an end of the continuum is heard at that end."""
    if not blur or not (scale := level.continuum):
        return said
    positions, heard = {text: index for index, text in enumerate(scale.bins)}, Counter[str]()
    for output, count in said.items():
        columns = []
        for symbol in level.read(output):
            if symbol.text in positions:
                moved = rng.normal(positions[symbol.text], blur / scale.step, count).round().clip(0, len(positions) - 1)
                columns.append([Symbol(scale.bins[index], symbol.roles) for index in moved.astype(int).tolist()])
            else:
                columns.append([symbol] * count)
        for form, times in (Counter(zip(*columns, strict=True)) or {(): count}).items():
            heard[level.spell(form)] += times
    return heard


def _shares(data: Sequence[Datum]) -> dict[Request, dict[str, float]]:
    counts: dict[Request, Counter[str]] = {}
    for datum in data:
        counts.setdefault(_production(datum), Counter()).update({datum.output: datum.count})
    return {key: {form: n / own.total() for form, n in own.most_common()} for key, own in counts.items()}


def _kept(first: Sequence[Datum], speech: Sequence[Datum]) -> float:
    """The overlap of the two distributions of each input, weighted by the input's frequency."""
    before, now, kept = _shares(first), _shares(speech), 0.0
    for datum in first:
        request = _production(datum)
        kept += datum.count * min(now.get(request, {}).get(datum.output, 0) / before[request][datum.output], 1)
    return kept / sum(datum.count for datum in first)


def _moments(level: Level, outputs: dict[str, float]) -> tuple[float | None, float | None]:
    bins = set(level.continuum.bins) if level.continuum else set()
    found = [
        (float(s.text), share) for form, share in outputs.items() if bins for s in level.read(form) if s.text in bins
    ]
    if not found:
        return None, None
    values, weights = np.array(found).T
    mean = float(np.average(values, weights=weights))
    return mean, math.sqrt(np.average((values - mean) ** 2, weights=weights))
