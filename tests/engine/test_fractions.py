"""Marks that are no whole numbers."""

import json
import math
import sqlite3
from contextlib import closing

import pytest

import graphot

RULES = """
level UF |_|
level SF /_/
segments a b c
gen UF => SF
  may a -> b : 0.1 Effort, 0.2 Care
  may a -> c : 0.3 Effort
constraints
  *a : a
settings
  noise 0
"""
TABLE = "Input,Output,Frequency,NoCoda,Max\nmak,ma,7,0,0.5\nmak,mak,3,1,0\nlot,lo,2,0,1.25\nlot,lot,8,1,0\n"


@pytest.fixture
def table(tmp_path):
    (file := tmp_path / "fractions.csv").write_text(TABLE)
    return graphot.load(file)


@pytest.mark.parametrize("decision", ["ot", "hg"])
def test_ties_are_exact(decision):
    evaluation = graphot.parse(RULES).evaluate("aaa", rank="*a", decision=decision)
    assert evaluation.ties == 8
    assert {"Effort": 0.3, "Care": 0.6} in [path.violations for path in evaluation.winners]


def test_tied_constraints_pool_whole_marks_with_fractions():
    assert list(graphot.parse(RULES).evaluate("a").outputs) == ["b", "c"]


def test_maxent_weighs_a_fraction_as_such():
    outputs = graphot.parse(RULES).evaluate("a", ranking={"*a": 1, "Effort": 2, "Care": 5}, decision="maxent").outputs
    masses = {"a": math.exp(-1), "b": math.exp(-1.2), "c": math.exp(-0.6)}
    assert outputs == pytest.approx({form: mass / sum(masses.values()) for form, mass in masses.items()})


def test_a_fit_and_a_learner_find_the_weights_that_match(table):
    most = (math.log(7 / 3) + math.log(4)) / 0.75
    expected = {"NoCoda": math.log(7 / 3) + most / 2, "Max": most}
    assert table.fit(sd=math.inf).weights == pytest.approx(expected, abs=1e-3)
    run = table.learn(learners=1, decision="maxent", start=0, steps=200_000, plasticity=0.1, decay=0.3)
    assert run.ranking().weights == pytest.approx(expected, abs=0.25)


def test_weights_can_do_what_no_ranking_does(table):
    assert not table.solve(commonest=True)
    weights = table.solve(commonest=True, decision="positive-hg")[0].weights
    assert 0.5 * weights["Max"] < weights["NoCoda"] < 1.25 * weights["Max"]


def test_fractions_are_shown_stored_and_converted(table, tmp_path):
    assert "1.25!" in table.tableau("lot", rank="Max").text()
    graphot.Store(tmp_path / "runs.db").save(table.fit())
    assert (0.5,) in graphot.Store(tmp_path / "runs.db").query("SELECT marks FROM path_violations").rows
    for name in ("again.ot", "again.txt"):
        graphot.convert(tmp_path / "fractions.csv", tmp_path / name)
        assert graphot.load(tmp_path / name).evaluate("lot", "lo").winners[0].violations == {"Max": 1.25}
    with pytest.raises(graphot.DataError, match="Praat holds only whole numbers"):
        graphot.convert(tmp_path / "fractions.csv", tmp_path / "again.OTGrammar")


def test_a_trellis_keeps_its_fractions():
    grammar = graphot.parse(RULES)
    assert grammar.evaluate(grammar.trellis("aa"), rank="*a").ties == 4


def test_marks_that_rounding_would_lose_are_refused(tmp_path):
    (file := tmp_path / "far.csv").write_text(
        TABLE.replace("0.5", "0.001").replace("1.25", "0.002").replace(",1,0", ",900000,0")
    )
    with pytest.raises(graphot.LimitError, match="power of ten"):
        graphot.load(file)


def test_in_a_grammar_that_was_stored_before_a_fraction_is_part_of_a_name(tmp_path):
    text = RULES.replace("0.1 Effort, 0.2 Care", '"0.1 Effort"').replace("0.3 Effort", "Care")
    graphot.Store(tmp_path / "old.db").learn(graphot.parse(text).using([("a", "b")]), learners=1)
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        old.execute("UPDATE file SET content = ?", [text.replace('"', "").encode()])
        old.execute("UPDATE grammar SET reading = ?", [json.dumps({"sheet": None, "pool": False, "rewards": False})])
    assert "0.1 Effort" in graphot.Store(tmp_path / "old.db").load().grammar.constraints
