"""A run's results as tables. The columns are those of the database's views, so code moves easily between the two."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphot.compiled.data import shown_in
from graphot.compiled.speaker import Speaker
from graphot.engine.noise import generator
from graphot.graph.evaluation import Evaluation
from graphot.graph.speech import Speech
from graphot.graph.tabular import frame
from graphot.learning.run import RunRecord
from graphot.learning.summary import ranks
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import NoPathError, SettingsError

if TYPE_CHECKING:
    import pandas as pd


MOST_SPEAKERS = 1_000


class Output(NamedTuple):
    """An output's share of its input's tokens in the data, and in the learners' speech."""

    input: str
    output: str
    observed: float
    learned: float
    held_out: bool


def rankings(run: RunRecord) -> pd.DataFrame:
    start, strata = run.result.start, (run.result.start.strata + 1).tolist()
    rows = [
        (learner.number, *cells)
        for learner in run.learners
        for cells in zip(
            start.names, learner.values.tolist(), ranks(learner.values, start.strata).tolist(), strata, strict=True
        )
    ]
    return frame(("learner", "constraint_name", "value", "rank", "stratum"), rows)


def curves(run: RunRecord) -> pd.DataFrame:
    rows = [
        (learner.number, int(step), *errors) for learner in run.learners for step, *errors in learner.curve.tolist()
    ]
    return frame(("learner", "step", "error", "held_out_error"), rows)


def history(run: RunRecord) -> pd.DataFrame:
    rows = [
        (learner.number, int(step), *cells)
        for learner in run.learners
        if learner.snapshots is not None
        for step, values in zip(learner.curve[:, 0].tolist(), learner.snapshots.tolist(), strict=True)
        for cells in zip(run.result.start.names, values, strict=True)
    ]
    return frame(("learner", "step", "constraint_name", "value"), rows)


def paths(run: RunRecord) -> pd.DataFrame:
    """After the view's columns comes one for each level. A level with a column's name gets ' form' after it."""
    columns = ["learner", "datum", "input", "output", "count", "path", "produced"]
    levels = run.grammar.written.level_names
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


def outputs(run: RunRecord, learner: int | None, draws: int | None) -> list[Output]:
    """Each input's draws are shared out among the learners. Under comprehension, the input is the form heard."""
    settings, grammar, side = run.settings, run.grammar, -1 if run.settings.direction == "comprehension" else 0
    run.check_version()
    observed: dict[tuple[Request, bool], Counter[str]] = {}
    for held_out, data in ((False, run.result.data), (True, run.result.test)):
        for datum in (datum for datum in data if datum.input):
            given = sorted(datum.forms.items())
            request = Request(given[0][0], given[-1][0], (given[side],))
            observed.setdefault((request, held_out), Counter())[given[-1 - side][1]] += datum.count  # type: ignore[assignment]
    if not observed:
        raise SettingsError("The run's data are overt forms alone, so they have no distribution for each input.")
    numbers = [known.number for known in run.learners[:MOST_SPEAKERS]] if learner is None else [learner]
    rankings = [run.ranking(number) for number in numbers or [1]]
    speakers = [Speaker(grammar, ranking) for ranking in rankings] if grammar.written.schedule else []
    draws = min(max(1_000_000 // len(observed), 200), 100_000) if draws is None else draws
    if draws < 1:
        raise SettingsError("A distribution needs at least one draw.")
    limits.check_count("draws", draws, limits.DRAWS)
    each, rng, rows = -(-draws // len(rankings)), generator(settings.seed), []
    compiler, levels = grammar.compiler(*(request for request, _ in observed)), grammar.levels
    shown = shown_in(grammar.written, [datum.forms for datum in (*run.result.data, *run.result.test)])
    total = len(rankings) * (each if settings.noise else 1)
    for (request, held_out), counts in observed.items():
        said, answer = Counter[str](), request.top if side else request.bottom
        signs = [sign for level, sign in shown if level == answer] if answer else levels[0].shown("+#")
        heard = cache(partial(levels[answer].given_as, given=counts, shown=signs))
        with suppress(NoPathError):  # A held-out input may have a word that the learners never met.
            speech = None if grammar.derives(request) else Speech(compiler.lattice(request), levels)
            for number, ranking in enumerate(rankings):
                if speech is None:
                    for form, share in speakers[number].shares(request, each, rng).items():
                        said[heard(form)] += share * total / len(rankings)  # type: ignore[assignment]
                elif settings.noise:
                    for form, times in speech.forms(levels[answer], ranking, each, rng).items():
                        said[heard(form)] += times
                else:
                    evaluation = Evaluation(speech.lattice, ranking, levels, answer)
                    others = {form: share for form, share in evaluation.outputs.items() if heard(form) not in counts}
                    said.update(others | {form: evaluation.probability({answer: form}, signs) for form in counts})
        rows += [
            Output(request.given[0][1], form, counts[form] / counts.total(), said[form] / total, held_out)
            for form in sorted(counts | said, key=lambda form: (-counts[form], -said[form]))
        ]
    return rows


def mean_ranking(run: RunRecord) -> list[tuple[str, float, float, float]]:
    """Each constraint with its mean value, that value's standard deviation, and its mean rank, from the top down."""
    start = run.result.start
    if not run.learners:
        return []
    values = np.array([learner.values for learner in run.learners])
    places = np.mean([ranks(own, start.strata) for own in values], axis=0)
    rows = list(zip(start.names, values.mean(0).tolist(), values.std(0).tolist(), places.tolist(), strict=True))
    return [rows[index] for index in np.lexsort((-values.mean(0), start.strata))]
