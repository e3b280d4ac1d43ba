"""Learning from the command line and from Python: grids, phases, held-out data and the figures reported."""

import csv
import io
import math

import numpy as np
import pytest
from scipy import stats
from stored import QUICK, assert_same_run

import graphot
from graphot import SettingsError, Store
from graphot.api.experiments import experiment
from graphot.learning.results import Learner
from graphot.learning.summary import success_interval

FEW = "--learners=6", "--steps=300", "--tests=100"

CHOICE = """
level UF |_|
level SF /_/
class V = a i
class C = b d t p
gen UF => SF
  may d -> t : Ident
  may b -> p : "=Labial"
constraints on SF
  *d : d
"""


@pytest.fixture(scope="module")
def bon():
    return graphot.load("bon")


def test_learn_reports_what_python_finds(cli, bon):
    run, report = bon.learn(learners=6, **QUICK), cli("learn", "bon", *FEW, "--name=pilot", "--json")
    assert (report["run"], report["name"], report["errors"]) == (1, "pilot", run.errors)
    assert report["mean_error"] == pytest.approx(sum(run.errors) / 6)
    assert report["success_rate"] == sum(error < 0.05 for error in run.errors) / 6
    assert f"Mean error      {run.mean_error:.1%}" in cli("runs", "show", "pilot")
    assert cli("runs", "repeat", "pilot", "--json")["same"]


@pytest.mark.slow
def test_paths_are_each_learners_best_parse(cli, bon):
    cli("learn", "bon", *FEW)
    run, pairs = Store("graphot.db").load(), cli("paths", "--json")["pairs"]
    assert [(pair["input"], pair["output"]) for pair in pairs] == [(d.input, d.output) for d in bon.data]
    for pair in pairs:
        parses = [bon.evaluate(pair["input"], pair["output"], ranking=run.ranking(n)).winners for n in range(1, 7)]
        forms = [list(winner.forms) for (winner,) in parses]
        assert [path["share"] for path in pair["paths"]] == [forms.count(path["forms"]) / 6 for path in pair["paths"]]
        assert sum(path["learners"] for path in pair["paths"]) == 6
    shown = cli("paths", "1", "--form", "[bɔ̃maʁi]", "--learner", 2)
    assert f"100.0%  {run.learners[1].paths[1]}" in shown and "good car" not in shown
    assert "Did you mean 'good car'" in cli("paths", "--form", "good cat", status=2)
    assert "no learner 7" in cli("paths", "--learner", 7, status=2)


@pytest.mark.slow
def test_a_grid_has_the_runs_that_would_be_made_one_by_one(cli, bon):
    grid = {"update": ["magri", "symmetric-all"], "noise": [1, 2]}
    report = cli("learn", "bon", *FEW, "--grid=update=magri,symmetric-all", "--grid=noise=1,2", "--name=g", "--json")
    alone = [bon.learn(update=u, noise=n, learners=6, **QUICK) for u in grid["update"] for n in grid["noise"]]
    assert [run["errors"] for run in report["runs"]] == [run.errors for run in alone]
    runs = experiment(bon, grid, learners=6, **QUICK)
    for stored, twin, wanted in zip(Store("graphot.db").compare("g"), runs, alone, strict=True):
        assert_same_run(stored, wanted)
        assert_same_run(twin, wanted)
    assert list(runs.table.columns[:3]) == ["run", "noise", "update"]
    assert "is an experiment" in cli("paths", "g", status=2)
    cli("runs", "rename", "g", "rules")
    assert cli("runs", "compare", "rules", "--csv").count("magri") == 2
    assert cli("runs", "delete", "rules", "--json") == {"deleted": [1, 2, 3, 4]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--grid=noise"], "as in --grid noise=1,2"),
        (["--grid=nois=1,2"], "Did you mean 'noise'"),
        (["--grid=noise=1,"], "noise is a number"),
        (["--grid=noise=1,2", "--noise=3"], "given twice"),
        (["--grid=decision=ot,hg", "--update=edcd"], "needs a ranking"),
        (["--start=Max >> Ident(voi)", "--rank=Max"], "given twice"),
        (["--jobs=0"], "at least 1"),
        (["--test=absent.tsv"], "cannot be read"),
    ],
)
def test_a_bad_command_stores_nothing(cli, tmp_path, arguments, message):
    assert message in cli("learn", "devoicing", *arguments, status=2)
    assert not list(tmp_path.iterdir())


def test_start_is_a_value_or_an_order(cli):
    cli("learn", "devoicing", "--steps=0", "--grid=start=markedness >> faithfulness; Max, Ident(voi) >> markedness; 5")
    top = "SELECT run, constraint_name FROM rankings WHERE learner = 1 AND rank = 1 ORDER BY 1, 2"
    assert cli("sql", top, "--json")["rows"] == [[1, "*VoicedCoda"], [2, "Ident(voi)"], [2, "Max"], [3, "Max"]]
    assert cli("sql", "SELECT min(value) < 100 FROM rankings WHERE run = 3", "--json")["rows"] == [[1]]


@pytest.mark.slow
def test_a_phase_starts_where_the_last_one_ended(cli):
    cli("learn", "bon", *FEW, "--name=child")
    cli("learn", "bon", "--after=child", "--steps=300")
    adult = Store("graphot.db").load()
    assert [x.snapshots[0].tolist() for x in adult.learners] == [x.values.tolist() for x in adult.parent.learners]
    assert "whose levels are not" in cli("learn", "devoicing", "--after=child", status=2)


def test_a_constraint_from_an_earlier_phase_keeps_its_stratum():
    grammar = graphot.load("liaison-1a")
    first = grammar.learn(learners=1, strata="serial", **QUICK)
    fewer = grammar.using(grammar.data[:3])
    start = fewer.learn(after=first, **QUICK).record.result.start
    assert set(first.record.result.start.names) - set(fewer.constraints)
    assert [
        start.strata[start.index[name]] for name in first.record.result.start.names
    ] == first.record.result.start.strata.tolist()


def test_held_out_error_is_the_error_on_the_test_file(cli, tmp_path):
    (tmp_path / "g.ot").write_text(CHOICE + "data\n  da => ta\n", encoding="utf-8")
    (tmp_path / "test.tsv").write_text("di\tti\t3\ndad\tdad\t1\n")
    report = cli("learn", "g.ot", "--test=test.tsv", "--tests=5000", "--json")
    assert report["mean_error"] < 0.01 and report["held_out_error"] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("successes", "trials", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))]
)
def test_the_interval_is_wilsons(successes, trials, interval):
    """The figures are from Newcombe (1998), Table I."""
    learners = [Learner(number, np.zeros(0), 0, number < successes) for number in range(trials)]
    assert success_interval(learners) == pytest.approx(interval, abs=5e-5)


def test_distributions_agree_with_the_normal_distribution():
    grammar = graphot.parse(CHOICE).using([("da", "ta", 7), ("da", "da", 3)])
    run = grammar.learn(learners=3, steps=2000, plasticity=0.1, test=[("di", "ti")])
    margins = [
        x.values[run.record.result.start.index["*d"]] - x.values[run.record.result.start.index["Ident"]]
        for x in run.learners
    ]
    chances = stats.norm.cdf(margins, scale=run.settings.noise * math.sqrt(2))
    table = run.distributions(draws=30_000)
    assert table[["input", "output", "observed", "held_out"]].values.tolist() == [
        ["da", "ta", 0.7, False],
        ["da", "da", 0.3, False],
        ["di", "ti", 1.0, True],
        ["di", "di", 0.0, True],
    ]
    assert table.learned.tolist() == pytest.approx([chances.mean(), 1 - chances.mean()] * 2, abs=0.01)
    assert run.distributions(learner=2, draws=30_000).learned[0] == pytest.approx(chances[1], abs=0.01)
    with pytest.raises(SettingsError):
        run.distributions(draws=0)


def test_a_listeners_distributions_run_upwards():
    grammar = graphot.parse(CHOICE).using([("da", "ta", 1), ("ta", "ta", 3)])
    table = grammar.learn(learners=1, direction="comprehension", **QUICK).distributions(draws=100)
    assert table[["input", "output", "observed"]].values.tolist() == [["ta", "ta", 0.75], ["ta", "da", 0.25]]


def test_answers_stay_text_in_every_format(cli, tmp_path):
    (tmp_path / "g.ot").write_text(CHOICE + "data\n  ba => pa\n", encoding="utf-8")
    cli("learn", "g.ot", *FEW)
    query = """SELECT constraint_name AS "@name", -1.5, NULL, 'a,"b' || char(13), 1e999, x'ff'
    FROM constraints WHERE constraint_name = ?"""
    assert cli("sql", query, "=Labial", "--json")["rows"] == [["=Labial", -1.5, None, 'a,"b\r', "inf", "ff"]]
    header, row = csv.reader(io.StringIO(cli("sql", query, "=Labial", "--csv"), newline=""))
    assert (header[0], row) == ("'@name", ["'=Labial", "-1.5", "", 'a,"b\r', "inf", "ff"])
    assert cli("sql", query, "=Labial").splitlines()[2].startswith("=Labial")


@pytest.mark.slow
def test_the_database_may_be_named_before_a_subcommand(cli):
    for db in ("graphot.db", "other.db"):
        cli("learn", "devoicing", *FEW, "--db", db)
    cli("runs", "--db", "other.db", "delete", "1")
    assert (len(cli("runs", "--json")["rows"]), cli("runs", "--db", "other.db", "--json")["rows"]) == (1, [])
