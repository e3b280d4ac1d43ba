"""Candidates that are searched, against the same candidates when they are all built."""

import random
from collections import Counter
from itertools import islice

import pytest
from enumeration import RandomGrammar
from free_grammars import FreeGrammar, searched

import graphot
from graphot.engine.costs import verdict
from graphot.gen import unbuilt
from graphot.graph.evaluation import Evaluation
from graphot.graph.paths import read_paths


def listed(evaluation):
    return Counter(read_paths(evaluation.optimal, islice(evaluation.optimal.paths(), 3_000), evaluation.levels))


def assert_same(grammar, request, ranking):
    whole = Evaluation(grammar.compiled.lattice(request), ranking, grammar.compiled.levels)
    found = Evaluation(searched(grammar, request), ranking, whole.levels)
    assert (found.candidates, found.ties) == (whole.candidates, whole.ties)
    assert found.ties > 3_000 or listed(found) == listed(whole)
    for own, other in zip(found.best(12), whole.best(12), strict=True):
        assert verdict(own.violations, other.violations, ranking) is None


@pytest.mark.parametrize("room", [0, 2_000, 300_000], ids=["nothing composed", "some", "all steps"])
@pytest.mark.parametrize("seed", range(16))
def test_winners_ties_counts_and_best_paths(seed, room, monkeypatch):
    monkeypatch.setattr(unbuilt, "ROOM", room)
    monkeypatch.setattr(unbuilt, "INFORMED", room // 10)
    free = FreeGrammar(seed)
    request = free.grammar.compiled.request(free.word())
    for ranking in free.rankings():
        assert_same(free.grammar, request, ranking)
    loser = Evaluation(free.grammar.compiled.lattice(request), ranking, free.grammar.compiled.levels).best(30)[-1]
    pair = request.of(0, request.bottom, {0: loser.forms[0], request.bottom: loser.forms[-1]})
    assert_same(free.grammar, pair, next(free.rankings()))


@pytest.mark.parametrize("seed", range(10))
def test_winners_under_rules_and_a_lexicon_are_those_of_enumeration(seed, monkeypatch):
    monkeypatch.setattr(unbuilt, "ROOM", 0)
    toy = RandomGrammar(seed, 4)
    grammar = graphot.parse(toy.text())
    grammar = grammar.using([("x+y", toy.candidates("x+y", 10**5)[0][0][-1])])
    source, expected = searched(grammar, grammar.compiled.request("x+y")), toy.candidates("x+y", 10**5)
    assert source.count() == len(expected)
    found = Evaluation(source, grammar.ranking(), grammar.compiled.levels)
    winners = Counter((forms, frozenset(marks.items())) for forms, marks in toy.winners(expected))
    assert Counter((path.forms, frozenset(path.violations.items())) for path in listed(found).elements()) == winners


def test_a_search_builds_little_and_a_negative_weight_stops_it_from_pruning():
    free = FreeGrammar(0)
    source, rng = searched(free.grammar, free.grammar.compiled.request("tadika")), random.Random(0)
    weights = {name: rng.uniform(1, 9) for name in free.grammar.constraints}
    assert source.front(graphot.Ranking.of(weights, decision="hg"), 1).count() < 100 < source.count()
    assert source.front(graphot.Ranking.of(weights | {"Dep": -20}, decision="hg"), 1).count() == source.count()


def test_a_form_that_a_level_cannot_have_has_no_path(monkeypatch):
    monkeypatch.setattr(unbuilt, "ROOM", 0)
    monkeypatch.setattr("graphot.gen.compiler.Compiler.is_large", lambda *_: True)
    assert FreeGrammar(2).grammar.why_not("ta", "t.a").outcome == "impossible"
