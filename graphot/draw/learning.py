"""Plots of how learners got on: their errors, and their ranking values over time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from graphot.draw.figure import BLUE, COLOURS, GREY, RED, Figure, plot
from graphot.learning.results import Learner
from graphot.learning.run import RunRecord
from graphot.model.errors import SettingsError, suggestion
from graphot.model.selection import select
from graphot.model.text import printable

MOST_CURVES = 200
MOVERS = 12
MOST_LINES = 60


def draw_curves(learners: Sequence[Learner]) -> Figure:
    """One panel for the learners who succeed and one for those who fail, each with their mean in a thick line."""
    from matplotlib.ticker import FuncFormatter

    watched = [learner for learner in learners if np.isfinite(learner.curve[:, 1]).any()]
    if not watched:
        raise SettingsError("This run has no learning curves: its learners have seen no data one by one.")
    groups = [
        (verb, colour, group)
        for verb, colour, success in (("Successful", BLUE, True), ("Unsuccessful", RED, False))
        if (group := [learner for learner in watched if learner.success == success])
    ]
    with plot(1 + 3.2 * len(groups), 3) as figure:
        panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (verb, colour, group) in zip(panels, groups, strict=True):
            for learner in group[:MOST_CURVES]:
                axes.plot(
                    *learner.curve[:, :2].T, color=colour, linewidth=0.5, alpha=max(0.15, len(group) ** -0.3 / 1.3)
                )
            axes.plot(*_mean(group, 1), color=colour, linewidth=2, marker="o", markersize=2.5, label="mean")
            if len((held_out := _mean(group, 2))[0]):
                axes.plot(*held_out, color="black", linestyle="--", linewidth=1.2, label="mean on held-out data")
                axes.legend()
            axes.set_title(f"{verb}: {len(group):,} of {len(watched):,} learners", fontsize=10)
            _label_steps(axes)
        panels[0].set(ylabel="Error", ylim=(0, None), xlim=(0, None))
        panels[0].yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    return Figure(figure)


def _mean(learners: Sequence[Learner], column: int) -> tuple[np.ndarray, np.ndarray]:
    """A learner who stopped early counts with her last error from then on."""
    curves = [rows for learner in learners if len(rows := learner.curve[np.isfinite(learner.curve[:, column])])]
    if not curves:
        return np.empty(0), np.empty(0)
    steps = max(curves, key=lambda rows: rows[-1, 0])[:, 0]
    return steps, np.mean([np.interp(steps, rows[:, 0], rows[:, column]) for rows in curves], axis=0)


def _label_steps(axes: Any) -> None:
    axes.set_xlabel("Data seen")
    axes.locator_params(axis="x", nbins=4, integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def draw_values(run: RunRecord, constraints: Iterable[str], learner: int) -> Figure:
    """A learner's values of the constraints that these names, templates or groups select."""
    ranking, columns = run.ranking(learner), dict[int, None]()
    for target in [constraints] if isinstance(constraints, str) else constraints:
        names = [target] if target in ranking.index else select(run.grammar.written, target, run.grammar.homes)
        if not (found := [ranking.index[name] for name in names if name in ranking.index]):
            raise SettingsError(f"The run has no constraint '{target}'.{suggestion(target, ranking.names)}")
        columns |= dict.fromkeys(found)
    return _values(run.learner(learner), ranking.names, list(columns) or None, run.settings.weighted)


def _values(learner: Learner, names: Sequence[str], columns: Sequence[int] | None, weighted: bool) -> Figure:
    """The values of some constraints over time; by default, of those that went furthest from their start."""
    if learner.snapshots is None or len(learner.snapshots) < 2:
        hint = " A large run keeps them for its first learners only." if learner.number > 1 else ""
        raise SettingsError(f"The run has no values over time for learner {learner.number}.{hint}")
    values, steps, title = learner.snapshots, learner.curve[:, 0], f"Learner {learner.number}"
    if columns is None:
        count = len(names) if len(names) <= 20 else MOVERS
        columns = np.argsort(-np.abs(values - values[0]).max(axis=0), kind="stable")[:count].tolist()
        title += f": the {count} of {len(names):,} constraints that moved most" if count < len(names) else ""
    if not 1 <= len(columns) <= MOST_LINES:
        raise SettingsError(f"A picture has room for 1 to {MOST_LINES} constraints, not for {len(columns):,}.")
    columns = sorted(columns, key=lambda column: values[-1, column])
    height = max(3.0, 0.19 * len(columns))
    with plot(5, height) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1))
        styles = cycle((colour, line) for line in ("-", "--", ":") for colour in (*COLOURS, "black"))
        lines = [
            axes.plot(steps, values[:, column], color=colour, linestyle=line, linewidth=1.3)[0]
            for column, (colour, line) in zip(columns, styles, strict=False)
        ]
        low, high = axes.get_ylim()
        places = _spread((values[-1, columns] - low) / (high - low), 0.17 / height)
        for column, line, place in zip(columns, lines, places, strict=True):
            leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (0, 0.5), "patchA": None}
            axes.annotate(
                printable(names[column]),
                (steps[-1], values[-1, column]),
                (1.07, place),
                textcoords="axes fraction",
                va="center",
                color=line.get_color(),
                arrowprops=leader,
                annotation_clip=False,
            )
        axes.set(ylabel="Weight" if weighted else "Ranking value", xlim=(0, steps[-1]))
        axes.set_title(title, fontsize=10, loc="left")
        _label_steps(axes)
    return Figure(figure)


def _spread(wanted: np.ndarray, gap: float) -> np.ndarray:
    """Rising positions between 0 and 1, as near to those `wanted` as they can be when `gap` apart."""
    from scipy.optimize import isotonic_regression

    offsets = gap * np.arange(len(wanted))
    return np.clip(isotonic_regression(wanted - offsets).x, 0, 1 - offsets[-1] - gap / 2) + offsets
