"""Iterated learning (van Leussen 2020, §5.5.2): each generation learns from what the one before it says."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphot.api.frames import frame
from graphot.api.grammar import Grammar
from graphot.api.run import Run
from graphot.engine.lattice import Lattice
from graphot.engine.noise import generator
from graphot.engine.ranking import Ranking
from graphot.engine.speech import drawn_paths
from graphot.graph.paths import read_paths
from graphot.learning.course import tidied
from graphot.learning.population import Progress
from graphot.model import limits
from graphot.model.data import Datum, Request
from graphot.model.errors import NoPathError, SettingsError
from graphot.model.levels import Level
from graphot.model.symbols import Symbol

if TYPE_CHECKING:
    import pandas as pd

MOST_TOKENS = 10_000_000


class Generation(NamedTuple):
    """`speech` is what this generation says, as the next one hears it. Generation 0 has only that: the first data.

    `kept` is how much of the first data it still has: 1 if it has their outputs in their shares, 0 if none of them.
    """

    chain: int
    number: int
    speech: tuple[Datum, ...]
    kept: float
    run: Run | None = None


class Usage(NamedTuple):
    """How a generation says one input. `mean` and `sd` are those of its values on a continuum, if it has any."""

    chain: int
    generation: int
    input: str
    outputs: dict[str, float]
    mean: float | None
    sd: float | None


@dataclass(frozen=True, repr=False)
class Lineage:
    grammar: Grammar
    generations: list[Generation]

    @property
    def runs(self) -> list[Run]:
        return [generation.run for generation in self.generations if generation.run]

    def rows(self) -> list[dict[str, Any]]:
        """For each generation, its error on the data that it learned from, and how much of the first data it keeps."""
        return [
            {"chain": chain, "generation": number, "error": run.mean_error if run else None, "kept": kept}
            for chain, number, _, kept, run in self.generations
        ]

    def usages(self) -> Iterator[Usage]:
        levels = self.grammar.written.levels
        for chain, number, speech, _, _ in self.generations:
            for request, outputs in _shares(speech).items():
                yield Usage(chain, number, request.given[0][1], outputs, *_moments(levels[request.bottom], outputs))

    @property
    def table(self) -> pd.DataFrame:
        """`rows` as a DataFrame."""
        return frame(("chain", "generation", "error", "kept"), self.rows())

    @property
    def outputs(self) -> pd.DataFrame:
        """The share of each output of each input, in each generation."""
        rows = [(*usage[:3], *output) for usage in self.usages() for output in usage.outputs.items()]
        return frame(("chain", "generation", "input", "output", "share"), rows)

    @property
    def drift(self) -> pd.DataFrame:
        """The mean and standard deviation of each input on its continuum, in each generation."""
        rows = [(*usage[:3], usage.mean, usage.sd) for usage in self.usages() if usage.mean is not None]
        return frame(("chain", "generation", "input", "mean", "sd"), rows)

    def __repr__(self) -> str:
        return self.table.to_string(index=False)


def iterate(
    grammar: Grammar,
    generations: int = 10,
    *,
    chains: int = 1,
    tokens: int = 10_000,
    transmission_noise: float = 0.0,
    jobs: int | None = None,
    progress: Progress = lambda done: None,
    **settings: Any,
) -> Lineage:
    """Pass a language down through generations, in independent `chains`.

    A generation is one learner, unless the setting `learners` says otherwise. It says `tokens` forms, for inputs drawn
    by their frequency in the first data, and these are all that the next one hears: an induced lexicon is induced
    anew. `transmission_noise` is the standard deviation, in its own unit, of what is added to a value on a continuum.
    """
    spec, changed = grammar.written, grammar.settings.changed(learners=1).changed(**settings)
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
    lineage = Lineage(grammar, [])
    for chain in range(1, chains + 1):
        lineage.generations.append(Generation(chain, 0, spec.data, 1.0))
        current = grammar
        for number in range(1, generations + 1):
            rng = generator(changed.seed, chain, number)
            run = current.learn(settings=changed.changed(seed=int(rng.integers(10**12))), jobs=jobs)
            speech = tidied(spec, _speech(run, frequencies, tokens, transmission_noise, rng))
            if not speech:
                raise SettingsError(
                    f"Generation {number} knows none of the words that it was to say. Give more tokens."
                )
            lineage.generations.append(Generation(chain, number, speech, _kept(spec.data, speech), run))
            current = grammar.using(speech)
            progress(len(lineage.runs))
    return lineage


def spoken(run: Run, lattice: Lattice, ranking: Ranking, draws: int, rng: np.random.Generator) -> Counter[str]:
    """How often a speaker says each output of a lattice, under the run's noise."""
    drawn, said = drawn_paths(lattice, ranking, draws, rng), Counter[str]()
    for path, count in zip(read_paths(lattice, drawn, run.grammar.written.levels), drawn.values(), strict=True):
        said[path.forms[-1]] += count
    return said


def _production(datum: Datum) -> Request:
    return Request.of(min(datum.forms), max(datum.forms), {min(datum.forms): datum.input})


def _speech(
    run: Run, frequencies: Counter[Request], tokens: int, blur: float, rng: np.random.Generator
) -> Iterator[Datum]:
    grammar, weights = run.grammar, np.array(list(frequencies.values()), float)
    compiler, rankings = grammar.compiler(*frequencies), [run.ranking(learner.number) for learner in run.learners]
    for request, draws in zip(frequencies, rng.multinomial(tokens, weights / weights.sum()).tolist(), strict=True):
        try:
            lattice = compiler.lattice(request) if draws else None
        except NoPathError:
            lattice = None  # It has a word that this generation never heard, and so the word is lost.
        if lattice is None:
            continue
        said: Counter[str] = Counter()
        for ranking, own in zip(rankings, rng.multinomial(draws, [1 / len(rankings)] * len(rankings)), strict=True):
            if own:
                said += spoken(run, lattice, grammar.ranking(ranking, lattice), int(own), rng)
        for output, count in _blurred(said, grammar.written.levels[request.bottom], blur, rng).items():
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
