"""Several runs side by side: a grid of settings, or stored runs that are being compared."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from graphot.compiled.grammar import CompiledGrammar
from graphot.learning.preparation import prepare, with_order_as_rank, with_schedule_read
from graphot.learning.run import RunRecord
from graphot.learning.summary import figures_of, mean_of, varies
from graphot.model.errors import SettingsError

SettingsGrid = Mapping[str, Iterable[Any]]
"""The values to try for each setting."""

MOST_RUNS = 10_000
SUCCESS = ("success_rate", "success_low", "success_high")
OF_FITS = {"decision", "direction", "strata", "seed"}
"""The only settings that a fit has."""


def comparison(runs: Sequence[RunRecord]) -> list[dict[str, Any]]:
    """For each run, the settings in which the runs differ, and its results."""
    if runs and all(run.result.kind == "fit" for run in runs):
        from graphot.analysis.inference import fit_comparison  # It needs scipy, which is slow to import.

        return fit_comparison(runs)
    about = [{"name": run.name, **_conditions(run)} for run in runs]
    differing = [key for key in about[0] if len({own[key] for own in about}) > 1] if runs else []
    shown = dict.fromkeys(["name", *differing] if any(run.name for run in runs) else differing)
    means = {"held_out_error": "held_out_error"} if any(run.result.test for run in runs) else {}
    means |= {"mean_distance": "distance"} if any(varies(run.learners) for run in runs) else {}
    return [
        {"run": run.number or position, **{key: own[key] for key in shown}, **figures_of(run.learners)}
        | ({} if run.result.kind == "learn" else dict.fromkeys(SUCCESS))
        | {column: mean_of(run.learners, figure) for column, figure in means.items()}
        for position, (run, own) in enumerate(zip(runs, about, strict=True), 1)
    ]


def _conditions(run: RunRecord) -> dict[str, Any]:
    settings = dataclasses.asdict(run.settings)
    del settings["learners"]
    return {
        "status": "finished" if run.result.finished else "unfinished",
        "kind": run.result.kind,
        "grammar": run.grammar.name,
        "data": len(run.result.data),
        "after": run.parent and run.parent.number,
        **settings,
        **({} if run.result.kind == "learn" else dict.fromkeys(settings.keys() - OF_FITS)),
    }


def planned(grammar: CompiledGrammar, grid: SettingsGrid, **options: Any) -> list[RunRecord]:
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
            grammar.written.settings.changed(**with_schedule_read(with_order_as_rank({name: value})))
        if (size := size * len(values)) > MOST_RUNS:
            raise SettingsError(f"The grid has more than {MOST_RUNS:,} combinations.")
    cells = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return [prepare(grammar, **{**options, **cell}) for cell in cells]
