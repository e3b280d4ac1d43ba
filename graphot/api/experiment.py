"""Several runs side by side: a grid of settings, or stored runs that are being compared."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

from graphot.api.frames import frame
from graphot.api.grammar import Grammar
from graphot.api.run import Run, prepare, with_order_as_rank
from graphot.model.errors import SettingsError

if TYPE_CHECKING:
    import pandas as pd

Grid = Mapping[str, Iterable[Any]]
"""The values to try for each setting."""

MOST_RUNS = 10_000


class Experiment(list[Run]):
    """A list of runs."""

    def rows(self) -> list[dict[str, Any]]:
        """For each run, the settings in which the runs differ, and its results."""
        about = [_conditions(run) for run in self]
        differing = [key for key in about[0] if len({own[key] for own in about}) > 1] if self else []
        tested = any(run.result.test for run in self)
        return [
            {"run": run.number or position}
            | ({"name": run.name} if any(other.name for other in self) else {})
            | {key: own[key] for key in differing}
            | figures(run)
            | ({"held_out_error": run.held_out_error} if tested else {})
            | ({"mean_distance": run.mean_distance} if any(map(varies, self)) else {})
            for position, (run, own) in enumerate(zip(self, about, strict=True), 1)
        ]

    @property
    def table(self) -> pd.DataFrame:
        """`rows` as a DataFrame."""
        rows = self.rows()
        return frame(rows[0] if rows else (), rows)

    def __repr__(self) -> str:
        return self.table.to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False, max_rows=100)


def _conditions(run: Run) -> dict[str, Any]:
    settings = dataclasses.asdict(run.settings)
    del settings["learners"]
    return {
        "status": "finished" if run.result.finished else "unfinished",
        "kind": run.result.kind,
        "grammar": run.grammar.name,
        "data": len(run.result.data),
        "after": run.parent and run.parent.number,
        **settings,
    }


def varies(run: Run) -> bool:
    """Whether the run has a distance that is not just its error."""
    return run.mean_distance is not None and any(learner.distance != learner.error for learner in run.learners)


def figures(run: Run) -> dict[str, Any]:
    low, high = run.success_interval
    means = {"mean_error": run.mean_error, "success_rate": run.success_rate, "success_low": low, "success_high": high}
    return {"learners": len(run.learners)} | (means if run.learners else dict.fromkeys(means))


def planned(grammar: Grammar, grid: Grid, **options: Any) -> Experiment:
    """A run without learners for each combination, so that a bad one is refused before any learning starts."""
    axes = {
        name.replace("-", "_"): list(values)
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [values]
        for name, values in grid.items()
    }
    size = 1
    for name, values in axes.items():
        if options.get(name) is not None:
            raise SettingsError(f"{name} is given twice: in the grid and by itself.")
        if not values:
            raise SettingsError(f"The grid has no values for {name}.")
        for value in values:
            grammar.settings.changed(**with_order_as_rank({name: value}))
        if (size := size * len(values)) > MOST_RUNS:
            raise SettingsError(f"The grid has more than {MOST_RUNS:,} combinations.")
    cells = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return Experiment(prepare(grammar, **{**options, **cell}) for cell in cells)


def experiment(
    grammar: Grammar, grid: Grid, jobs: int | None = None, scheduler: Any = None, **options: Any
) -> Experiment:
    """Train a population for each combination of the grid's settings. Other options are those of `Grammar.learn`."""
    return Experiment(run.complete(jobs, scheduler) for run in planned(grammar, grid, **options))
