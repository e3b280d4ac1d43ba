"""The figures and tableaus of van Leussen (2020, chapters 2 and 4)."""

import math
from collections import Counter

import pytest

import graphot
from graphot.studies.chapter4_analyses import SIX, given_by

THREE_LEVELS = """
level One
level Two
level Three
gen One => Two
  1A => 2A
  1A => 2B
constraints on Two
  *2B : 2B
  *2A : 2A
gen Two => Three
  2A => 3A
  2A => 3B : *2A-3B
  2B => 3B
  2B => 3C : *2B-3C
"""


def forms(evaluation):
    return sorted(winner.forms for winner in evaluation.winners)


def test_figure_2_7():
    grammar, values = graphot.load("devoicing"), {"Max": 102, "Ident(voi)": 101, "*VoicedCoda": 100}
    shares = grammar.distribution("bid", ranking=values, noise=2)
    assert shares == pytest.approx({"bid": 0.5495, "bit": 0.2997, "bi": 0.1509}, abs=0.008)


@pytest.mark.parametrize(("distance", "noise"), [(0, 2), (1, 2), (5, 2), (1, 0.5)])
def test_two_constraints_swap_as_the_error_function_says(distance, noise):
    grammar = graphot.parse("tableau x\n  kept : B\n  swapped : A")
    shares = grammar.distribution("x", ranking={"A": 100 + distance}, noise=noise)
    assert shares["swapped"] == pytest.approx((1 - math.erf(distance / (2 * noise))) / 2, abs=0.006)


@pytest.mark.parametrize("strata", ["serial", "on Two >> into Three"])
def test_figures_2_11_and_2_12(strata):
    grammar = graphot.parse(THREE_LEVELS)
    values = {"*2B": 2, "*2A": 1, "*2A-3B": 4, "*2B-3C": 3}
    assert grammar.evaluate("1A").candidates == 4
    assert forms(grammar.evaluate("1A", ranking=values, strata=strata)) == [("1A", "2A", "3A")]
    assert forms(grammar.evaluate("1A", until="Two", ranking=values)) == [("1A", "2A")]
    assert forms(grammar.evaluate("2A", start="Two", ranking=values)) == [("2A", "3A")]


def test_strata_evaluate_level_by_level_where_a_parallel_grammar_does_not():
    grammar = graphot.parse(THREE_LEVELS.replace("2A => 3A", "2A => 3A : *2A-3A"))
    values = {"*2A-3B": 9, "*2A-3A": 8, "*2B": 2, "*2A": 1, "*2B-3C": 0}
    assert forms(grammar.evaluate("1A", ranking=values)) == [("1A", "2B", "3B")]
    assert forms(grammar.evaluate("1A", ranking=values, strata="serial")) == [("1A", "2A", "3A")]


def test_figure_4_3():
    trellis = graphot.load("bon-figures").trellis("good actor")
    assert sorted(Counter(level for level, _ in trellis).values()) == [1, 2, 2, 2, 2]
    assert trellis.number_of_edges() == 14


def test_figures_4_4_to_4_9():
    evaluation = graphot.load("bon-figures").evaluate("good actor")
    assert evaluation.candidates == 16
    assert [(*turn.constraints, turn.paths) for turn in evaluation.elimination()] == [
        ("*⟨bon-M⟩ |bɔn|", 12),
        ("*/ɔ̃/ [ɔn]", 9),
        ("*⟨FM⟩", 3),
        ("*⟨bon-M⟩ |bɔ̃|", 3),
        ("*|ɔ̃| /ɔn/", 1),
    ]
    assert forms(evaluation) == [("good actor", "bon-M acteur", "bɔ̃#aktœʁ", "bɔ̃.ak.tœʁ", "bɔ̃aktœʁ")]


def test_figure_4_10():
    parse = graphot.load("bon-figures").evaluate("good actor", "bɔnaktœʁ")
    assert (parse.candidates, [turn.paths for turn in parse.elimination()]) == (8, [6, 3, 1])
    assert forms(parse) == [("good actor", "bon-M acteur", "bɔ̃#aktœʁ", "bɔ.nak.tœʁ", "bɔnaktœʁ")]


def test_figure_4_11():
    grammar = graphot.load("bon-figures")
    start = grammar.ranking()
    run = grammar.learn(learners=1, steps=1, noise=0, parsing="rip", update="symmetric-all")
    moves = dict(zip(start.names, run.ranking().values - start.values, strict=True))
    assert [moves[name] for (name,) in start.tiers()] == [0, 0, 0, 0, -1, 0, 0, 0, 0, 1]


def test_bon_has_128_paths_and_32_to_each_output():
    grammar = graphot.load("bon")
    assert (len(grammar.constraints), len(graphot.load("bon-schwa").constraints)) == (19, 20)
    for datum in grammar.data:
        assert Counter(path.forms[-1] for path in grammar.evaluate(datum.input).best(999)).most_common()[-1][1] == 32
        assert grammar.evaluate(datum.input).candidates == 128


@pytest.mark.parametrize(("strata", "tranel"), [("none", {"PG"}), ("serial", set())])
def test_dells_analysis_is_serial_and_tranels_is_not(strata, tranel):
    for name, expected in ("bon-dell", {"Dell"}), ("bon-tranel", tranel):
        grammar = graphot.load(name)
        assert given_by(grammar, grammar.ranking(strata=strata)) & {"Dell", "PG"} == expected


def test_figure_4_12():
    order = (
        "*⟨bon-F⟩ |bɔ̃| >> *⟨FM⟩ >> *|ɔn| /ɔ̃/ >> *⟨M⟩ |ə| >> *⟨F⟩ |ə| >> */V.V/ >> *|ɔ̃| /ɔn/ >> *|∅| /ə/ >> *|ə| /∅/ >> "
        "*/∅/ [ə] >> */ɔn/ [ɔ̃] >> */ɔ̃/ [ɔn] >> */ə/ [∅] >> *⟨F⟩ |∅| >> *⟨bon-F⟩ |bɔn| >> *⟨bon-M⟩ |bɔn| >> */n./ >> "
        "*⟨M⟩ |∅| >> *⟨bon-M⟩ |bɔ̃|"
    )
    grammar = graphot.load("bon")
    assert given_by(grammar, grammar.ranking(rank=order)) == {"PU"}


def measured(study, learners):
    return {figure.name: figure.measured for figure in graphot.replicate(study, learners=learners)}


@pytest.mark.slow
def test_the_six_analyses_and_random_rankings():
    figures = graphot.replicate("bon-analyses", learners=100)
    six, schwa, working = figures[2:5]
    assert (six.measured, set(six.note.split(", ")), schwa.measured) == (6, set(SIX), 32)
    assert working.measured == pytest.approx(0.6, abs=0.2)


@pytest.mark.slow
def test_success_rates():
    """The margin is that of 50 learners, and leaves each published contrast standing."""
    rates = measured("bon-learners", 50)
    assert max(rates[f"rip, {update}"] for update in ("symmetric-all", "magri", "edcd")) < 5
    published = {"rip, weighted-uncancelled": 24, "rrip, weighted-uncancelled": 83, "rrip, symmetric-all": 39}
    assert {name: rates[name] for name in published} == pytest.approx(published, abs=22)
    assert rates["rrip, magri"] == pytest.approx(45, abs=22)
    assert rates["rrip, magri, order parse"] < 5


def test_random_learners_all_find_one_of_the_six():
    shares = measured("bon-table", 20)
    assert sum(shares[f"random: {name}"] for name in SIX) == pytest.approx(100)


def replicated(cli, study):
    figures = cli("replicate", study, "--learners", 12, "--json")["figures"]
    return {figure["name"]: figure["measured"] for figure in figures}


@pytest.mark.slow
def test_grip_rescues_the_symmetric_rule_and_not_demotion(cli):
    rates = replicated(cli, "bon-grip")
    assert rates["cooling 0.01, symmetric-all"] > 75
    assert rates["cooling 0.01, edcd"] == rates["noise 2, weighted-uncancelled"] == 0


def test_only_the_weighted_rule_learns_with_a_constraint_against_schwa(cli):
    rates = replicated(cli, "bon-schwa")
    assert rates["weighted-uncancelled"] > 50 > max(rates["symmetric-all"], rates["magri"], rates["edcd"])


@pytest.mark.slow
def test_weights_learn_what_rankings_mostly_cannot(cli):
    rates = replicated(cli, "bon-weights")
    assert rates["hg, weighted-uncancelled, bon"] > 75  # Under OT it is a quarter.
    assert rates["positive-hg, bon: analyses found beyond OT's six"] == 0
