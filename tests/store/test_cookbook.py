"""Each query in docs/sql.md gives the answer that plain Python works out from the run itself."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import pairwise
from statistics import mean

import pytest
from places import ROOT

import graphot

PAGE = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"^### (.*?)\n.*?```sql\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
A, B = "*⟨bon-M⟩ |bɔn|", "*⟨bon-M⟩ |bɔ̃|"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The latest run, and a plain SQLite connection to a database that has an earlier one too."""
    path, bon = tmp_path_factory.mktemp("cookbook") / "study.db", graphot.load("bon")
    runs = graphot.Store(path).experiment(bon, {"update": ["magri", "weighted-uncancelled"]}, learners=20, steps=4000)
    assert 0 < runs[1].success_rate < 1
    with closing(sqlite3.connect(path)) as connection:
        yield runs, connection


def values(run):
    return [dict(zip(run.record.result.start.names, learner.values.tolist(), strict=True)) for learner in run.learners]


def by_count(counts):
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def a_over_b(run):
    return [(number, own[A] - own[B]) for number, own in enumerate(values(run), 1) if own[A] > own[B]]


def highest(run):
    learners, rows = values(run), []
    for name in learners[0]:
        ranks = [1 + sum(value > own[name] for value in own.values()) for own in learners]
        rows.append((name, mean(own[name] for own in learners), min(ranks), max(ranks)))
    return sorted(rows, key=lambda row: -row[1])[:10]


def always_above(run):
    margins = {name: min(own[name] - own["*⟨M⟩ |∅|"] for own in values(run)) for name in run.record.result.start.names}
    return sorted((name, margin) for name, margin in margins.items() if margin > 0)


def telling(run):
    def average(name, success):
        return mean(own[name] for own, x in zip(values(run), run.learners, strict=True) if x.success == success)

    rows = [(name, average(name, True) - average(name, False)) for name in run.record.result.start.names]
    return sorted(rows, key=lambda row: -abs(row[1]))[:5]


def commonest_paths(run):
    counts = [Counter(str(learner.paths[at]) for learner in run.learners) for at in range(3)]
    return [(d.input, d.output, *own.most_common(1)[0]) for d, own in zip(run.record.result.data, counts, strict=True)]


def commonest_analyses(run):
    analyses = [tuple(learner.paths) for learner in run.learners]
    return [(count, analyses.index(analysis) + 1) for analysis, count in Counter(analyses).most_common()]


def underlying_forms(run):
    return by_count(Counter(learner.paths[0].forms[2] for learner in run.learners))


def wrong_pairs(run):
    def wrong(datum, learner):
        return (
            run.grammar.evaluate(datum.input, ranking=run.ranking(learner.number)).winners[0].forms[-1] != datum.output
        )

    rows = [(d.input, d.output, sum(wrong(d, learner) for learner in run.learners)) for d in run.record.result.data]
    return sorted((row for row in rows if row[2]), key=lambda row: -row[2])


def violated(run):
    return by_count(sum((Counter(path.violations) for path in run.learners[0].paths), Counter()))


def curves(run):
    return [
        (200 * at, success, mean(learner.curve[at, 1] for learner in run.learners if learner.success == success))
        for at in range(1, 21)
        for success in (0, 1)
    ]


def crossings(run):
    a, b = run.record.result.start.index[A], run.record.result.start.index[B]
    return [
        (learner.number, 200 * at, int(now))
        for learner in run.learners
        for at, (before, now) in enumerate(pairwise(learner.snapshots[:, a] > learner.snapshots[:, b]), 1)
        if now != before
    ]


def candidates(run):
    return sorted((" > ".join(path.forms),) for path in run.grammar.evaluate("good actor").best(1000))


def best_rule(runs):
    rows = sorted(("bon", run.settings.update, 20, run.success_rate) for run in runs)
    return sorted(rows, key=lambda row: -row[3])


ANSWERS = {
    "Which learners rank A over B?": a_over_b,
    "Which constraints are ranked highest on average?": highest,
    "What does every learner rank above A?": always_above,
    "Which constraints tell successful learners from the others?": telling,
    "Which path is most common for each pair?": commonest_paths,
    "Which analysis of all the data is most common?": commonest_analyses,
    "Which underlying forms do learners give an input?": underlying_forms,
    "Which pairs do learners get wrong?": wrong_pairs,
    "Which constraints do a learner's optimal paths violate?": violated,
    "How does the error fall, for successful learners and for the others?": curves,
    "When did two constraints cross?": crossings,
    "Which update rule does best, over all runs?": best_rule,
    "Which candidates does an input have?": candidates,
}


@pytest.mark.slow
@pytest.mark.parametrize("question", QUERIES | ANSWERS)
def test_cookbook(study, question):
    runs, connection = study
    answer = ANSWERS[question]
    expected = answer(runs if answer is best_rule else runs[-1])
    assert expected
    assert connection.execute(QUERIES[question]).fetchall() == [pytest.approx(row) for row in expected]
