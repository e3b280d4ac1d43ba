"""OTSoft's a priori rankings and learning schedules."""

import numpy as np
import pytest

import graphot

TABLEAUS = "\t\t\tSpecific\tIdent\tMarked\n\t\t\tS\tId\tM\nta\tta\t1\t\t\t1\n\tt\t\t\t1\n"
APRIORI = "\tS\tId\tM\nS\t\t1\nId\nM\n"
SCHEDULE = "Trials\tPlastMark\tPlastFaith\tNoiseMark\tNoiseFaith\n300\t1\t0\t2\t2\n100\t0.1\t0\t2\t2\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("in.txt", TABLEAUS), ("apriori.txt", APRIORI), ("schedule.txt", SCHEDULE)):
        (tmp_path / name).write_text(text)


def test_the_higher_of_a_pair_is_pushed_up():
    grammar = graphot.load("in.txt", apriori="apriori.txt")
    assert grammar.ranking().values.tolist() == [120, 100, 100]
    for learner in grammar.learn().learners:
        specific, general, marked = learner.values
        assert general > 101 > marked and specific == pytest.approx(general + 20)


def test_files_and_rule_files_give_the_same_and_are_stored(cli, tmp_path):
    (tmp_path / "rules.ot").write_text('extends "in.txt"\napriori from "apriori.txt"\nschedule from "schedule.txt"\n')
    cli("learn", "in.txt", "--apriori", "apriori.txt", "--schedule", "schedule.txt")
    cli("learn", "rules.ot")
    for name in ("in.txt", "apriori.txt", "schedule.txt", "rules.ot"):
        (tmp_path / name).unlink()
    one, other = (graphot.Store("graphot.db").load(number) for number in (1, 2))
    assert one.rankings.equals(other.rankings) and one.settings.steps == 400
    assert cli("runs", "repeat", 1, "--json")["same"]


def test_a_stage_has_its_own_plasticity_for_each_kind():
    run = graphot.load("in.txt").learn(schedule="schedule.txt", learners=1, update="symmetric-all")
    history = run.history.pivot(index="step", columns="constraint_name", values="value")
    assert (history.Ident == 100).all() and history.Marked[300] < 100
    assert history.Marked[300] % 1 == 0 and 0 <= history.Marked[300] - history.Marked[400] < 1


def test_a_stage_has_its_own_noise_for_each_kind():
    """Ident is 3 above Marked, so an error needs noise that spans that."""
    grammar = graphot.parse('extends "in.txt"\nstart Ident = 103')
    errors = [
        grammar.learn(schedule=f"1 0 0 {noises}", tests=20_000).mean_error for noises in ("0 3", "3 0", "3 3", "0 0")
    ]
    assert errors == pytest.approx([0.1587, 0.1587, 0.2398, 0], abs=0.005)


def test_one_stage_is_a_run_without_a_schedule():
    one, other = (graphot.load("bon").learn(**own) for own in ({"schedule": "2000 1 2"}, {"steps": 2000}))
    assert np.array_equal(one.learners[0].values, other.learners[0].values)


@pytest.mark.parametrize("text", ["300 1", "0 1 2", "300 1 2,", "300 -1 2"])
def test_a_bad_stage_is_refused(text):
    with pytest.raises(graphot.SettingsError, match="no stage"):
        graphot.load("in.txt").learn(schedule=text)
