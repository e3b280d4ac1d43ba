"""Parsers, settings and starting states, on tableaus small enough to work out by hand."""

import dataclasses
import math

import numpy as np
import pytest
from places import ROOT

import graphot
from graphot.model.settings import DECISIONS, ORDERS, PARSINGS, UPDATES

# The learner says "no". Her datum "yes" has two parses, and only the one that violates A can ever win.
HIDDEN = """
level In
level Hidden
level Out
constraints
  A
  B
  N
tableau x
  a => yes : A
  b => yes : B, N
  n => no : N
data
  x => yes
"""
ONE_STEP = {"steps": 1, "tests": 1, "update": "symmetric-all"}


def moves(text, values, **settings):
    """A row for each learner, of how far her constraints have moved."""
    grammar = graphot.parse(text + "".join(f"start {name} = {value}\n" for name, value in values.items()))
    run = grammar.learn(**{"learners": 1, **ONE_STEP, **settings})
    return np.array([learner.values for learner in run.learners]) - run.record.result.start.values


def shares(rows):
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    return dict(zip(map(tuple, kinds.tolist()), counts / len(rows), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parsing", "by_a", "by_b"),
    [
        # She errs when A is over N, half the time; A is then over B too in two of the three orders.
        ("rip", 1 / 6, 1 / 3),
        # A fresh ranking has A on top one time in three.
        ("rrip", 1 / 3, 1 / 6),
        # Parse b is bounded by "no", so she never produces it.
        ("eip", 1 / 2, 0),
    ],
)
def test_which_parse_is_the_target(parsing, by_a, by_b):
    found = shares(moves(HIDDEN, {}, parsing=parsing, learners=2_000))
    expected = {(0, 0, 0): 1 / 2, (-1, 0, 1): by_a, (0, -1, 0): by_b}
    assert found == pytest.approx({move: share for move, share in expected.items() if share}, abs=0.04)


def test_eip_gives_up_on_what_she_never_says():
    assert not moves(HIDDEN, {"A": 200}, parsing="eip").any()


@pytest.mark.parametrize(("temperature", "expected"), [(1, [-0.5, -0.5, 0.5]), (0, [0, -1, 0])])
def test_grip_averages_the_parses_that_the_constraints_above_its_temperature_leave(temperature, expected):
    """The temperature starts from the highest value, A's; the noise puts A just above that for half the learners."""
    found = shares(
        moves(HIDDEN, {"A": 110}, parsing="grip", noise=1e-9, by_marks=True, temperature=temperature, learners=200)
    )
    assert found[tuple(expected)] == pytest.approx(1 if temperature else 0.5, abs=0.15)


def test_grip_cools():
    """The first datum meets both parses. By the second the temperature is below A, which leaves only b."""
    options = {"parsing": "grip", "noise": 0, "temperature": 1, "steps": 2}
    assert moves(HIDDEN, {"A": 110}, cooling=0, **options).tolist() == [[-2, -2, 2]]
    assert moves(HIDDEN, {"A": 110}, cooling=5, **options).tolist() == [[-1, -2, 1]]


def test_grip_under_weights_takes_a_boltzmann_mean():
    a, b = math.exp(-4 / 2), math.exp(-(1 + 2) / 2)
    found = moves(HIDDEN, {"A": 4, "B": 1, "N": 2}, parsing="grip", decision="hg", noise=0, temperature=2)
    assert found[0] == pytest.approx(np.array([-a, -b, a]) / (a + b))


@pytest.mark.slow
def test_order_says_whose_ranking_is_asked():
    """She errs when A is above B. A falls under Magri's rule only if it is also above B in the ranking asked."""
    text = "tableau x\n  ☞ yes : A\n  no : B\n"
    options = {"update": "magri", "learners": 2_000}
    moved = {order: moves(text, {"B": 100.001}, order=order, **options).any(axis=1).mean() for order in ORDERS}
    assert moved == pytest.approx({"production": 1 / 2, "parse": 1 / 4, "values": 0}, abs=0.04)


def test_comparing_paths_updates_where_the_outputs_agree():
    text = HIDDEN.replace("B, N", "B").replace("n => no : N", "n => no : A, B, N")
    assert not moves(text, {}, learners=50).any()
    assert moves(text, {}, learners=2_000, compare="path").any(axis=1).mean() == pytest.approx(0.5, abs=0.04)


SIMPLE = "constraints\n  A\n  B\n  C\ntableau x\n  ☞ yes : 2 A\n  no : B, 3 C\n"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [-1, 1, 1]),
        ({"by_marks": True}, [-2, 1, 3]),
        ({"update": "weighted-uncancelled"}, [-1, 0.5, 0.5]),
        ({"update": "weighted-uncancelled", "by_marks": True}, [-1, 0.25, 0.75]),
        ({"update": "weighted-uncancelled", "decision": "hg"}, [-2, 0.5, 1.5]),
        ({"steps": 8, "epochs": 4, "decay": 0.5, "plasticity": 2}, [-7.5, 7.5, 7.5]),
    ],
)
def test_step_sizes(settings, expected):
    assert moves(SIMPLE, {"A": 1_000}, **settings)[0] == pytest.approx(expected)


def test_a_listener_learns_from_her_own_errors():
    text = "tableau x\n  yes : A\ntableau y\n  yes : B\ndata\n  x => yes\n"
    found = {way: moves(text, {"A": 200}, direction=way).tolist() for way in ("production", "comprehension", "both")}
    assert found == {"production": [[0, 0]], "comprehension": [[-1, 1]], "both": [[-1, 1]]}


def test_a_check_stops_a_learner_who_knows_all():
    (learner,) = (
        graphot.parse(SIMPLE + "start A = 115").learn(learners=1, noise=0, update="symmetric-all", check=3).learners
    )
    assert (learner.steps, learner.success) == (9, True)


@pytest.mark.parametrize("update", UPDATES)
def test_frozen_constraints_stay(update):
    grammar = graphot.parse("extends bon\nfreeze into PF, */V.V/")
    run = grammar.learn(learners=2, steps=300, tests=1, update=update)
    frozen = np.array([name.startswith("*/") and name != "*/n./" for name in run.record.result.start.names])
    for learner in run.learners:
        assert frozen.sum() == 5
        assert (learner.values[frozen] == 100).all()
        assert (learner.values[~frozen] != 100).any()


@pytest.mark.parametrize("update", UPDATES)
def test_fixed_rankings_hold(update):
    chain = ["*⟨bon-M⟩ |bɔ̃|", "*|ɔ̃| /ɔn/", "*/V.V/"]
    run = graphot.parse(f"extends bon\nfix {' >> '.join(chain)}").learn(
        learners=5, steps=500, plasticity=0.1, update=update
    )
    for learner in run.learners:
        high, middle, low = (learner.values[run.record.result.start.index[name]] for name in chain)
        assert high > middle + 1e-10 > low + 2e-10


def test_markedness_over_faithfulness():
    grammar = graphot.load("bon")
    top, bottom = grammar.ranking(rank="markedness >> faithfulness").tiers()
    assert (set(top), len(bottom)) == ({"*⟨FM⟩", "*/n./", "*/V.V/"}, 16)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        *(({"update": rule, "decision": "hg"}, f"{rule} .* hg") for rule in ("edcd", "edcd-vacation", "demotion-only")),
        ({"parsing": "eip", "noise": 0}, "eip .* ot without noise"),
        ({"decision": "maxent", "strata": "serial"}, "maxent .* strata"),
        ({"update": "magry"}, "Did you mean 'magri'"),
        ({"nois": 1}, "Did you mean 'noise'"),
        ({"noise": -1}, "noise lies between"),
        ({"noise": "nan"}, "noise lies between"),
        ({"steps": 1.5}, "whole number"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(graphot.SettingsError, match=words):
        graphot.load("bon").learn(**settings)


@pytest.mark.parametrize("decision", DECISIONS)
@pytest.mark.parametrize("parsing", PARSINGS)
def test_every_mechanism_learns_with_every_parser(decision, parsing):
    grammar = graphot.parse(HIDDEN + "start A = 4\nstart B = 20")
    run = grammar.learn(decision=decision, parsing=parsing, start=3, update="symmetric-all", learners=3, steps=2_000)
    assert run.success_rate == 1


@pytest.mark.parametrize("parsing", PARSINGS)
def test_results_follow_the_seed_and_not_the_jobs(parsing):
    def outcome(**options):
        run = graphot.load("bon").learn(parsing=parsing, steps=200, **{"learners": 9, **options})
        return [(learner.values.tolist(), learner.error, learner.paths) for learner in run.learners]

    alone = outcome(jobs=1)
    assert alone == outcome(jobs=3)
    assert alone[:2] == outcome(learners=2)
    assert alone != outcome(seed=1)
    assert alone[0] != alone[1]


def test_the_manual_has_every_setting_with_its_default_and_choices():
    page = (ROOT / "docs" / "learning.md").read_text("utf-8")
    for setting in dataclasses.fields(graphot.Settings):
        default = setting.default
        shown = "no" if default is False else default if isinstance(default, str) else f"{default:g}"
        assert " ".join(f"| `{setting.name.replace('_', '-')}` | {shown} |".split()) in page
        assert all(f"`{choice}`" in page or choice == default for choice in setting.metadata["choices"])
