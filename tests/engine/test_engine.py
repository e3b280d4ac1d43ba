"""The transducers and the engine together, against enumeration."""

import math
import random
from collections import Counter

import networkx as nx
import numba
import numpy as np
import pytest
from enumeration import RandomGrammar
from scipy import stats

import graphot
from graphot.engine.noise import gaussian, stream

CASES = [(seed, levels) for levels, seeds in ((3, 24), (4, 16), (6, 12), (12, 12)) for seed in range(seeds)]


def bag(candidates):
    return Counter((forms, frozenset(marks.items())) for forms, marks in candidates)


def found(paths):
    return bag((path.forms, path.violations) for path in paths)


def assert_agrees(evaluation, reference, candidates, decision="ot"):
    winners = reference.winners(candidates, decision)
    assert (evaluation.candidates, evaluation.ties) == (len(candidates), len(winners))
    assert found(evaluation.winners) <= bag(winners)
    assert len(evaluation.winners) == min(len(winners), 100)


def case(seed, levels):
    """The first grammar from this seed on that is small enough to enumerate."""
    while not all((reference := RandomGrammar(seed, levels)).candidates(meaning) for meaning in ("x+y", "y+x+x")):
        seed += 1000
    return reference, graphot.parse(reference.text())


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "levels"), CASES)
def test_every_request_agrees_with_enumeration(seed, levels):
    reference, grammar = case(seed, levels)
    candidates = reference.candidates("y+x+x")
    for decision in ("ot", "hg", "positive-hg"):
        assert_agrees(grammar.evaluate("y+x+x", decision=decision), reference, candidates, decision)

    ordered = grammar.evaluate("y+x+x").best(len(candidates) + 1)
    assert found(ordered) == bag(candidates)
    costs = [reference.cost(path.violations) for path in ordered]
    assert costs == sorted(costs)

    forms = random.Random(seed).choice(candidates)[0]
    parses = [(f, marks) for f, marks in candidates if f[-1] == forms[-1]]
    assert_agrees(grammar.evaluate("y+x+x", forms[-1]), reference, parses)
    through = [(f, marks) for f, marks in parses if f[1] == forms[1]]
    assert_agrees(grammar.evaluate("y+x+x", forms[-1], via={"L1": forms[1]}), reference, through)
    readings = parses + [(f, marks) for f, marks in reference.candidates("x+y") if f[-1] == forms[-1]]
    assert_agrees(grammar.evaluate(forms[-1], start=f"L{levels - 1}"), reference, readings)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "levels"), CASES[::3])
def test_the_trellis_has_the_same_candidates(seed, levels):
    reference, grammar = case(seed, levels)
    candidates = reference.candidates("y+x+x")
    edges = {((f"L{i}", f[i]), (f"L{i + 1}", f[i + 1])) for f, _ in candidates for i in range(levels - 1)}
    # A trellis is read off few paths, and grown level by level for many.
    for limit in (10_000, len(candidates) - 1):
        trellis = grammar.trellis("y+x+x", limit=limit)
        if trellis.graph["complete"]:
            assert set(trellis.edges) == edges
            assert_agrees(grammar.evaluate(trellis), reference, candidates)
        else:
            assert limit < 10_000 and set(trellis.edges) <= edges


@pytest.mark.parametrize(("seed", "levels"), CASES[::4])
def test_tied_paths_are_equally_likely_and_maxent_is_exact(seed, levels):
    reference, grammar = case(seed, levels)
    candidates = reference.candidates("y+x+x")
    tied = [(forms, 1) for forms, _ in reference.winners(candidates)]
    weighed = [(forms, math.exp(-sum(reference.cost(marks, "hg")))) for forms, marks in candidates]
    for masses, settings in ((tied, {}), (weighed, {"decision": "maxent", "strata": "none"})):
        expected = Counter()
        for forms, mass in masses:
            expected[forms[-1]] += mass / sum(mass for _, mass in masses)
        shares = grammar.distribution("y+x+x", noise=0, draws=20_000, **settings)
        assert shares.keys() <= expected.keys()
        assert {form: shares.get(form, 0) for form in expected} == pytest.approx(dict(expected), abs=0.015)


def tableau(violations, values):
    rows = (", ".join(f"{n} C{c}" for c, n in enumerate(row) if n) for row in violations)
    lines = ["constraints", *(f"  C{c}" for c in range(len(values))), "tableau in"]
    lines += [f"  out{i} : {marks}".rstrip(": ") for i, marks in enumerate(rows)]
    return graphot.parse("\n".join([*lines, *(f"start C{c} = {value}" for c, value in enumerate(values))]))


@pytest.mark.slow
@pytest.mark.parametrize("columns", [3, 70, 600])
@pytest.mark.parametrize("marks", [(0, 1), (-2, 0, 3), (0, 999, 100_000)])
def test_any_number_of_constraints_and_marks(columns, marks):
    rng = np.random.default_rng(columns)
    values = rng.permutation(columns)
    order = np.argsort(-values)
    violations = np.tile(rng.choice(marks, columns), (40, 1))
    # The candidates differ only low in the hierarchy, which takes the engine several rounds to reach.
    violations[:, order[-3:]] = rng.choice(marks, (40, 3))
    best = min(row[order].tolist() for row in violations)
    expected = {f"out{i}" for i, row in enumerate(violations) if row[order].tolist() == best}
    assert {winner.forms[1] for winner in tableau(violations, values).evaluate("in").winners} == expected


@pytest.mark.parametrize("decision", ["exponential-hg", "exponential-maxent"])
def test_exponential_weights_far_apart_still_decide(decision):
    grammar = tableau([[1, 1, 0], [1, 0, 2], [1, 0, 1]], [900, 200, 100])
    assert [winner.forms[1] for winner in grammar.evaluate("in", decision=decision).winners] == ["out2"]


def test_sums_that_differ_only_by_rounding_tie():
    assert tableau([[1, 1, 0], [0, 0, 1]], [0.1, 0.2, 0.3]).evaluate("in", decision="hg").ties == 2


def test_maxent_does_not_underflow():
    shares = tableau([[50, 0], [50, 1]], [1000, math.log(3)]).distribution("in", decision="maxent", noise=0)
    assert shares == pytest.approx({"out0": 0.75, "out1": 0.25}, abs=0.01)


def chain_of_levels(levels):
    """Each level may change any vowel after another, and has a constraint on sequences."""
    lines = [*(f"level L{i}" for i in range(levels)), "class V = a i"]
    for i in range(1, levels):
        lines += [f"gen L{i - 1} => L{i}", f"  may a -> i / V _ : Raise{i}", f"  may i -> a / _ V : Lower{i}"]
        lines += [f"constraints on L{i}", f"  *ai{i} : a i"]
    return graphot.parse("\n".join(lines))


def test_many_levels_cost_no_more_than_the_trellis():
    grammar = chain_of_levels(12)
    trellis, evaluation = grammar.trellis("aiaia", limit=100_000), grammar.evaluate("aiaia")
    assert trellis.graph["complete"]
    assert len(evaluation.lattice) <= trellis.number_of_edges()
    assert grammar.evaluate(trellis).candidates == evaluation.candidates > 10**11


def test_long_inputs_cost_no_more_than_their_length():
    short, long = (chain_of_levels(5).evaluate("ai" * repeats) for repeats in (10, 40))
    assert len(long.lattice) < 5 * len(short.lattice)
    assert long.candidates > 2**200


def test_an_edited_trellis_is_evaluated_as_it_stands():
    grammar = graphot.load("devoicing")
    trellis = grammar.trellis("bid")
    assert isinstance(trellis, nx.DiGraph)
    trellis.remove_node(("SF", "bit"))
    assert grammar.evaluate(trellis).winners[0].forms == ("bid", "pit")
    trellis.add_edge(("UF", "bid"), ("SF", "bidi"), violations={"Dep": 1})
    assert grammar.evaluate(trellis).winners[0].forms == ("bid", "bidi")
    assert grammar.evaluate(trellis, rank="Dep").winners[0].forms == ("bid", "pit")
    trellis.add_edge(("SF", "pit"), ("UF", "bid"))
    with pytest.raises(graphot.DataError, match="cycle"):
        grammar.evaluate(trellis)


@pytest.mark.slow
def test_noise_is_normal_into_the_tails():
    @numba.njit
    def fill(rng, out):
        for index in range(len(out)):
            out[index] = gaussian(rng)

    draws = np.empty(4_000_000)
    fill(stream(0), draws)
    edges = np.array([-np.inf, *np.arange(-4.2, 4.3, 0.1), np.inf])
    assert stats.chisquare(np.histogram(draws, edges)[0], np.diff(stats.norm.cdf(edges)) * len(draws)).pvalue > 0.001
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.002


def test_footings_stay_apart_when_a_later_step_hides_them():
    grammar = graphot.parse("level A\nlevel B\nsegments L\ngen A => B\n  foot\n  erase ( ) stressed")
    assert grammar.evaluate("LL").candidates == 6


def test_a_count_of_any_size_is_printed(cli, tmp_path):
    segments = " ".join(map(chr, range(0x4E00, 0x4E00 + 30)))
    text = (
        f"level A\nlevel B\nsegments {segments}\ngen A => B\n  may insert segment, at most 4\nconstraints\n  Dep : dep"
    )
    (tmp_path / "g.ot").write_text(text, encoding="utf-8")
    count = sum(30**size for size in range(5)) ** 901
    assert cli("eval", "g.ot", "一" * 900, "--json")["candidates"] == count


@pytest.mark.parametrize("candidates", [16, 45, 300])
def test_a_wide_tableau_under_every_kind_of_decision(candidates):
    rng = np.random.default_rng(candidates)
    violations, values = rng.choice([0, 0, 0, 1, 2, -1], (candidates, 25)), rng.permutation(25) / 16
    grammar = tableau(violations, values)
    for decision, costs in (
        ("ot", violations[:, np.argsort(-values)].tolist()),
        ("hg", (violations @ values).tolist()),
    ):
        expected = [f"out{row}" for row, cost in enumerate(costs) if cost == min(costs)]
        assert [winner.forms[1] for winner in grammar.evaluate("in", decision=decision).winners] == expected
    masses, shares = np.exp(-violations @ values), grammar.distribution("in", decision="maxent", noise=0)
    assert [shares.get(f"out{row}", 0) for row in range(candidates)] == pytest.approx(masses / masses.sum(), abs=0.01)
