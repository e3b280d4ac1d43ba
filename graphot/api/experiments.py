"""Runs that belong together: a grid of settings, or generations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from graphot.api.grammar import Grammar
from graphot.api.keywords import Changes
from graphot.api.run import Run
from graphot.compiled.sources import Data
from graphot.graph.tabular import frame
from graphot.learning.population import Progress
from graphot.simulation.generations import Generation, Usage, generations_of, usages_of
from graphot.simulation.grids import SettingsGrid, comparison, planned

if TYPE_CHECKING:
    import pandas as pd


class Experiment(list[Run[Grammar]]):
    """A list of runs, which shows itself as a table."""

    @property
    def table(self) -> pd.DataFrame:
        """For each run, the settings in which the runs differ, and its results."""
        rows = comparison([run.record for run in self])
        return frame(rows[0] if rows else (), rows)

    def __repr__(self) -> str:
        return self.table.to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False, max_rows=100)


def experiment(
    grammar: Grammar,
    grid: SettingsGrid,
    jobs: int | None = None,
    scheduler: Any = None,
    *,
    test: Data | None = None,
    after: Run[Grammar] | None = None,
    **settings: Unpack[Changes],
) -> Experiment:
    """Train a population for each combination of the grid's settings. Other keywords are those of `Grammar.learn`.

    >>> graphot.experiment(graphot.load("bon"), {"noise": [1, 2]}, learners=3).table["noise"].tolist()
    [1.0, 2.0]
    """
    records = planned(grammar.compiled, grid, test=test, after=after.record if after else None, **settings)
    for record in records:
        record.complete(jobs, scheduler)
    return Experiment(Run(record, Grammar) for record in records)


@dataclass(frozen=True, repr=False)
class Lineage:
    """The `generations` that `iterate` has passed a grammar's language down. Generation 0 stands for the first data."""

    grammar: Grammar
    generations: list[Generation]

    @property
    def runs(self) -> list[Run[Grammar]]:
        """The run of each generation, chain after chain."""
        return [Run(generation.run, Grammar) for generation in self.generations if generation.run]

    @property
    def usages(self) -> list[Usage]:
        """How each generation says each input."""
        return [usage for each in self.generations for usage in usages_of(each, self.grammar.compiled.levels)]

    @property
    def table(self) -> pd.DataFrame:
        """For each generation, its error on the data that it learned from, and how much of the first data it keeps."""
        rows = [(each.chain, each.number, each.error, each.kept) for each in self.generations]
        return frame(("chain", "generation", "error", "kept"), rows)

    @property
    def outputs(self) -> pd.DataFrame:
        """The share of each output of each input, in each generation."""
        rows = [(*usage[:3], *output) for usage in self.usages for output in usage.outputs.items()]
        return frame(("chain", "generation", "input", "output", "share"), rows)

    @property
    def drift(self) -> pd.DataFrame:
        """The mean and standard deviation of each input on its continuum, in each generation."""
        rows = [(*usage[:3], usage.mean, usage.sd) for usage in self.usages if usage.mean is not None]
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
    **settings: Unpack[Changes],
) -> Lineage:
    """Pass a language down through generations, in independent `chains`.

    A generation is one learner, unless the setting `learners` says otherwise. It says `tokens` forms, for inputs drawn
    by their frequency in the first data, and these are all that the next one hears: an induced lexicon is induced
    anew. `transmission_noise` is the standard deviation, in its own unit, of what is added to a value on a continuum.

    >>> len(graphot.iterate(graphot.load("bon"), generations=3, tokens=100).runs)
    3
    """
    changed = grammar.settings.changed(learners=1).changed(**settings)
    found = generations_of(grammar.compiled, generations, chains, tokens, transmission_noise, changed, jobs, progress)
    return Lineage(grammar, list(found))
