"""A run's results as tables. The columns are those of the database's views, so code moves easily between the two."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphot.engine.noise import generator
from graphot.engine.speech import drawn_paths
from graphot.graph.evaluation import Evaluation
from graphot.graph.paths import read_paths
from graphot.learning.summary import ranks
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import NoPathError, SettingsError

if TYPE_CHECKING:
    import pandas as pd

    from graphot.api.run import Run

MOST_SPEAKERS = 1_000


class Output(NamedTuple):
    """An output's share of its input's tokens in the data, and in the learners' speech."""

    input: str
    output: str
    observed: float
    learned: float
    held_out: bool


def frame(columns: Any, rows: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=list(columns))


def rankings(run: Run) -> pd.DataFrame:
    start, strata = run.result.start, (run.result.start.strata + 1).tolist()
    rows = [
        (learner.number, *cells)
        for learner in run.learners
        for cells in zip(
            start.names, learner.values.tolist(), ranks(learner.values, start.strata).tolist(), strata, strict=True
        )
    ]
    return frame(("learner", "constraint_name", "value", "rank", "stratum"), rows)


def curves(run: Run) -> pd.DataFrame:
    rows = [
        (learner.number, int(step), *errors) for learner in run.learners for step, *errors in learner.curve.tolist()
    ]
    return frame(("learner", "step", "error", "held_out_error"), rows)


def history(run: Run) -> pd.DataFrame:
    rows = [
        (learner.number, int(step), *cells)
        for learner in run.learners
        if learner.snapshots is not None
        for step, values in zip(learner.curve[:, 0].tolist(), learner.snapshots.tolist(), strict=True)
        for cells in zip(run.result.start.names, values, strict=True)
    ]
    return frame(("learner", "step", "constraint_name", "value"), rows)


def paths(run: Run) -> pd.DataFrame:
    """After the view's columns comes one for each level. A level with a column's name gets ' form' after it."""
    columns, levels = ["learner", "datum", "input", "output", "count", "path", "produced"], run.grammar.levels
    shown = {}
    for path in {path for learner in run.learners for path in learner.paths}:
        forms = {level.name: form for level, form in zip(path.levels, path.forms, strict=True)}
        shown[path] = str(path), [forms.get(level) for level in levels]
    data = [(number, datum.input, datum.output, datum.count) for number, datum in enumerate(run.result.data, 1)]
    rows = [
        (learner.number, *datum, text, produced, *forms)
        for learner in run.learners
        for datum, (text, forms), produced in zip(
            data, map(shown.__getitem__, learner.paths), learner.produced.tolist(), strict=False
        )
    ]
    return frame(columns + [f"{level} form" if level in columns else level for level in levels], rows)


def outputs(run: Run, learner: int | None, draws: int | None) -> list[Output]:
    """Each input's draws are shared out among the learners. Under comprehension, the input is the form heard."""
    settings, grammar, side = run.settings, run.grammar, -1 if run.settings.direction == "comprehension" else 0
    observed: dict[tuple[Request, bool], Counter[str]] = {}
    for held_out, data in ((False, run.result.data), (True, run.result.test)):
        for datum in (datum for datum in data if datum.input):
            given = sorted(datum.forms.items())
            request = Request(given[0][0], given[-1][0], (given[side],))
            observed.setdefault((request, held_out), Counter())[given[-1 - side][1]] += datum.count  # type: ignore[assignment]
    if not observed:
        raise SettingsError("The run's data are overt forms alone, so they have no distribution for each input.")
    numbers = [known.number for known in run.learners[:MOST_SPEAKERS]] if learner is None else [learner]
    speakers = [run.ranking(number) for number in numbers or [1]]
    draws = min(max(1_000_000 // len(observed), 200), 100_000) if draws is None else draws
    if draws < 1:
        raise SettingsError("A distribution needs at least one draw.")
    limits.check_count("draws", draws, limits.DRAWS)
    each, rng, rows = -(-draws // len(speakers)), generator(settings.seed), []
    compiler, levels = grammar.compiler(*(request for request, _ in observed)), grammar.written.levels
    total = len(speakers) * (each if settings.noise else 1)
    for (request, held_out), counts in observed.items():
        said: Counter[str] = Counter()
        try:
            lattice, drawn = compiler.lattice(request), Counter[tuple[int, ...]]()
        except NoPathError:
            pass  # A held-out input may have a word that the learners never met.
        else:
            for ranking in speakers:
                if settings.noise:
                    drawn.update(drawn_paths(lattice, ranking, each, rng))
                else:
                    evaluation = Evaluation(lattice, ranking, levels, request.top if side else request.bottom)
                    rare = counts.keys() - evaluation.outputs.keys()
                    said.update(evaluation.outputs | {f: evaluation.probability({evaluation.answer: f}) for f in rare})
            for path, times in zip(read_paths(lattice, drawn, levels), drawn.values(), strict=True):
                said[path.forms[-1 - side]] += times
        rows += [
            Output(request.given[0][1], form, counts[form] / counts.total(), said[form] / total, held_out)
            for form in sorted(counts | said, key=lambda form: (-counts[form], -said[form]))
        ]
    return rows


def mean_ranking(run: Run) -> list[tuple[str, float, float, float]]:
    """Each constraint with its mean value, that value's standard deviation, and its mean rank, from the top down."""
    start = run.result.start
    if not run.learners:
        return []
    values = np.array([learner.values for learner in run.learners])
    places = np.mean([ranks(own, start.strata) for own in values], axis=0)
    rows = list(zip(start.names, values.mean(0).tolist(), values.std(0).tolist(), places.tolist(), strict=True))
    return [rows[index] for index in np.lexsort((-values.mean(0), start.strata))]
