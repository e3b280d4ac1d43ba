"""An identification experiment on a run's learners: what they hear at each step of a continuum, as they learn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from graphot.compiled.data import parse_request
from graphot.compiled.speaker import Speaker
from graphot.engine.lattice import Lattice
from graphot.engine.noise import generator
from graphot.graph.speech import Speech
from graphot.learning.run import RunRecord
from graphot.model.data import Request
from graphot.model.errors import NoPathError, SettingsError
from graphot.model.levels import Continuum, find_level

if TYPE_CHECKING:
    import pandas as pd


MOMENTS = (0, 0.05, 0.25, 1)

Frame = tuple[str | None, ...]
"""The names in a stimulus, with None in the place of its value."""


def categorization_of(
    run: RunRecord, level: str | None, steps: Sequence[int] | None, carrier: str | None, draws: int, noise: float | None
) -> pd.DataFrame:
    """Stimuli are the data's carriers, or the one given, with each value, evaluated over the data's span."""
    import pandas as pd

    if draws < 1 or min(steps or [0]) < 0:
        raise SettingsError("Categorization needs at least one draw, and steps of 0 or more.")
    experiment, noise = _Experiment(run, level, carrier), run.settings.changed(noise=noise).noise
    rng, shares = generator(run.settings.seed), {}
    for step, states in _states(run, steps).items():
        for value, stimuli in experiment.stimuli.items():
            # Learners and carriers take turns, so that the cost is that of the larger number, not of their product.
            turns = min(max(len(states), len(stimuli)), draws)
            counts: Counter[str] = Counter()
            for turn in range(turns):
                stimulus, values = stimuli[turn % len(stimuli)], states[turn % len(states)]
                counts += stimulus.responses(values, noise, draws // turns, rng)
            shares[step, float(value)] = {name: count / counts.total() for name, count in counts.items()}
    table = pd.DataFrame.from_dict(shares, orient="index").fillna(0.0).sort_index()
    table = table.rename_axis(index=["step", "value"], columns="category")
    # Categories go in the order in which they lie along the continuum.
    centres = table.mul(table.index.get_level_values("value"), axis=0).sum() / table.sum()
    table = table[centres.sort_values().index].melt(value_name="share", ignore_index=False).reset_index()
    return table.assign(heard=table["value"].isin(experiment.heard))


def continuum_of(run: RunRecord) -> tuple[int, Continuum]:
    """The continuum that the data give, with its level."""
    for index, level in reversed(list(enumerate(run.grammar.levels))):
        if level.continuum and any(index in datum.forms for datum in run.result.data):
            return index, level.continuum
    raise SettingsError(f"Categorization curves need data on a 'continuum', and {run.grammar.name} has none.")


def _states(run: RunRecord, steps: Sequence[int] | None) -> dict[int, list[np.ndarray]]:
    """The learners' values at each moment. Before the end, only those of the learners who have snapshots."""
    if not run.learners:
        raise SettingsError("The run has no learners yet.")
    last = max(learner.steps for learner in run.learners)
    watched = [(learner.curve[:, 0], learner.snapshots) for learner in run.learners if learner.snapshots is not None]
    states = {}
    for step in steps or [round(share * last) for share in MOMENTS]:
        if step >= last or not watched:
            states[last] = [learner.values for learner in run.learners]
            continue
        rows = [(times, values, np.searchsorted(times, step, "right") - 1) for times, values in watched]
        states[int(max(times[row] for times, _, row in rows))] = [values[row] for _, values, row in rows]
    return states


class _Experiment:
    """`stimuli` has, for each value of the continuum that some path has, a stimulus for each carrier."""

    def __init__(self, run: RunRecord, level: str | None, carrier: str | None) -> None:
        grammar, levels = run.grammar, run.grammar.levels
        source, scale = continuum_of(run)
        data = [datum for datum in run.result.data if source in datum.forms]
        ends = {end for datum in data for end in parse_request(datum)[:2]}
        far = min(ends) if source == max(ends) else max(ends)
        target = source + (1 if far > source else -1) if level is None else find_level(levels, level)
        if target == source:
            raise SettingsError(
                f"{levels[source].name} is the continuum's own level. Name the level of the categories."
            )
        top, bottom = min(source, far, target), max(source, far, target)
        forms = [datum.forms[source] for datum in data] if carrier is None else [f"{carrier} {scale.bins[0]}"]
        frames = _frames(map(levels[source].canonical, forms), scale)
        names = {name for datum in data for name in datum.forms[source].split()}
        self.heard = [float(value) for value in scale.bins if value in names]
        requests = {
            (value, frame): Request.of(top, bottom, {source: " ".join(name or value for name in frame)})
            for value in scale.bins
            for frame in frames
        }
        compiler = grammar.compiler(*requests.values())
        self.stimuli: dict[str, list[_Stimulus]] = {}
        for (value, frame), request in requests.items():
            with suppress(NoPathError):
                stimulus = _Stimulus(run, compiler.lattice(request), frame, target)
                self.stimuli.setdefault(value, []).append(stimulus)
        if not self.stimuli:
            raise NoPathError(f"No path has a value of {scale.name} with {carrier or 'the carriers of the data'}.")


def _frames(forms: Iterable[str], scale: Continuum) -> list[Frame]:
    bins = set(scale.bins)
    frames = dict.fromkeys(tuple(None if name in bins else name for name in form.split()) for form in forms)
    if any(frame.count(None) != 1 for frame in frames):
        raise SettingsError(f"Categorization curves need stimuli that have one value of {scale.name} each.")
    return list(frames)


class _Stimulus:
    def __init__(self, run: RunRecord, lattice: Lattice, frame: Frame, level: int) -> None:
        self.speech, self.frame, self.level = Speech(lattice, run.grammar.levels), frame, run.grammar.levels[level]
        start = run.trained(run.result.start.values)
        self.start = Speaker(run.grammar, start).ranking(lattice)
        self.met = [index for index, name in enumerate(self.start.names) if name in start.index]
        self.columns = [start.index[self.start.names[index]] for index in self.met]

    def responses(self, learned: np.ndarray, noise: float, draws: int, rng: np.random.Generator) -> Counter[str]:
        """The constraints that a learner has not met keep their starting values."""
        values = self.start.values.copy()
        values[self.met] = learned[self.columns]
        counts: Counter[str] = Counter()
        ranking = replace(self.start, values=values, noise=noise)
        for form, count in self.speech.forms(self.level, ranking, draws, rng).items():
            counts[self.level.bracketed(" ".join(name for name in form.split() if name not in self.frame))] += count
        return counts
