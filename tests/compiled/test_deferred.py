"""Data whose lattices are built on demand, against the same data when their lattices are kept."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from free_grammars import FreeGrammar

import graphot
from graphot.analysis import maxent
from graphot.compiled import building, cache
from graphot.engine.winners import Winners
from graphot.model import limits

pytestmark = pytest.mark.slow


@pytest.fixture
def compiled(monkeypatch):
    """Gives a copy of a grammar whose data are deferred or kept, whatever their size."""
    monkeypatch.setattr(cache, "cache_folder", lambda name: None)

    def made(grammar, deferred):
        monkeypatch.setattr(building, "defers", lambda *_: deferred)
        copy = grammar.using(grammar.data)
        assert (copy.compiled.compiled_data().deferred is not None) == deferred
        return copy

    return made


def with_data(seed, count=6):
    free = FreeGrammar(seed)
    return free, free.grammar.using(free.data(count))


@pytest.mark.parametrize("seed", range(8))
def test_winners_have_the_same_marks_and_ties(compiled, seed):
    free, grammar = with_data(seed)
    both = [compiled(grammar, deferred).compiled.compiled_data() for deferred in (False, True)]
    winners = [Winners(own.pack, len(own.homes), own.deferred) for own in both]
    for ranking in (ranking for _ in range(3) for ranking in free.rankings()):
        found = []
        for own, each in zip(both, winners, strict=True):
            lattices = np.append(own.attempts(), own.agenda.table["parse"][:, 0])
            each.evaluate(ranking, lattices)
            costs = [each.profile(lattice) @ list(ranking.weights.values()) for lattice in lattices]
            found.append([*each.ties[lattices], *(costs if len(set(ranking.values)) > 3 else ())])
        assert found[1] == pytest.approx(found[0])


@pytest.mark.parametrize(
    "settings",
    [{}, {"parsing": "eip", "steps": 20}, {"parsing": "grip"}, {"decision": "hg", "start": 3}, {"decision": "maxent"}],
    ids=str,
)
def test_learners_end_with_the_same_values_on_average(compiled, settings):
    grammar = graphot.load("syllables").using([("CVC", "CV"), ("VCV", "CV.CV"), ("CCV", "CV")])
    runs = [
        compiled(grammar, deferred).learn(**{"learners": 300, "steps": 60, "tests": 50} | settings)
        for deferred in (False, True)
    ]
    kept, built = (np.array([learner.values for learner in run.learners]) for run in runs)
    error = np.hypot(kept.std(axis=0), built.std(axis=0)) / np.sqrt(len(kept))
    assert (np.abs(kept.mean(axis=0) - built.mean(axis=0)) <= 4 * error + 1e-9).all()
    assert np.abs(built.mean(axis=0) - runs[1].record.result.start.values).max() > 10 * error.min()


def test_a_family_has_the_members_that_the_data_meet(compiled):
    grammar = graphot.load("liaison-deduced")
    kept, built = (compiled(grammar, deferred) for deferred in (False, True))
    assert built.constraints == kept.constraints
    ranking = kept.learn(learners=1, steps=500).ranking()
    found = []
    for own in (kept.compiled.compiled_data(), built.compiled.compiled_data()):
        winners = Winners(own.pack, len(own.homes), own.deferred)
        for seed in range(20):
            noisy = ranking.values + np.random.default_rng(seed).normal(0, 2, len(ranking.values))
            winners.evaluate(graphot.Ranking.of(dict(zip(ranking.names, noisy, strict=True))), own.attempts())
            found.append([(winners.ties[at], winners.profile(at).tolist()) for at in own.attempts()])
    assert found[:20] == found[20:]


@pytest.mark.parametrize("spread", [1, 400], ids=["usual weights", "past the range of a float"])
@pytest.mark.parametrize("seed", range(4))
def test_sums_over_all_paths_and_their_gradient(compiled, seed, spread):
    grammar, found = with_data(seed)[1], []
    weights = np.random.default_rng(seed).normal(1, 1, len(grammar.constraints)) * spread
    for deferred in (False, True):
        own = compiled(grammar, deferred).compiled.compiled_data()
        lattices, amounts = own.attempts(), np.zeros(len(own.pack.log_counts))
        amounts[lattices] = 1 + np.arange(len(lattices))
        masses, marks = maxent.Masses(own, ThreadPoolExecutor(1))(weights, lattices, amounts)
        found.append([*masses[lattices], *marks])
    assert found[1] == pytest.approx(found[0], rel=1e-9, abs=1e-7)


@pytest.mark.parametrize("lines", ["", "fix Dep >> Max\nfreeze Lin"], ids=["free", "fixed"])
def test_a_fit_from_a_sample_reaches_the_same_maximum(compiled, lines):
    free = FreeGrammar(0)
    grammar = graphot.parse(f"{free.text.replace('may change', 'may change voice')}\n{lines}")
    words = dict.fromkeys(free.word() for _ in range(400))
    grammar = grammar.using([(w, free.rng.choice(grammar.evaluate(w).best(6)).forms[-1]) for w in words])
    kept, built = (compiled(grammar, deferred).fit(restarts=0) for deferred in (False, True))
    assert built.details["converged"] and built.details["iterations"] < kept.details["iterations"]
    assert built.log_likelihood == pytest.approx(kept.log_likelihood, abs=0.05)
    assert built.probabilities == pytest.approx(kept.probabilities, abs=0.005)


def test_solve_check_and_a_stored_run(compiled, tmp_path):
    grammar = graphot.load("syllables").using([("CVC", "CV"), ("VCV", "CV.CV"), ("CCV", "CV")])
    kept, built = (compiled(grammar, deferred) for deferred in (False, True))
    assert built.solve()[0].necessary == kept.solve()[0].necessary != []
    assert built.check().candidates == kept.check().candidates
    listed = grammar.using([("CVCVCV", "CV.CV.CV")])
    assert compiled(listed, True).check().candidates == compiled(listed, False).check().candidates
    assert not built.check().inert
    run = graphot.Store(tmp_path / "runs.db").learn(built, learners=2)
    assert [path.forms for path in run.learners[0].paths] == [(d.input, d.output) for d in grammar.data]


def test_deferred_data_come_back_from_the_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda name: tmp_path)
    monkeypatch.setattr(building, "defers", lambda *_: True)
    grammar = with_data(0)[1]
    first = grammar.learn(learners=1, steps=200)
    monkeypatch.setattr(cache, "compile_data", None)
    assert (
        grammar.using(grammar.data).learn(learners=1, steps=200).ranking().values.tolist()
        == first.ranking().values.tolist()
    )


def test_a_lattice_that_finds_no_room_stops_the_run(compiled, monkeypatch):
    grammar = compiled(with_data(0)[1], True)
    monkeypatch.setattr(limits, "LATTICE_ARCS", 1_000)
    with pytest.raises(graphot.LimitError, match="negative weight"):
        grammar.learn(learners=1, steps=20, decision="hg", start=-5)


def test_data_that_cannot_fit_are_refused_after_a_sample(monkeypatch, tmp_path):
    free = FreeGrammar(2)
    words = dict.fromkeys(free.word().replace("+", "") for _ in range(300))
    calls, add = [], building.Packer.append
    monkeypatch.setattr(building.Packer, "append", lambda *arguments: calls.append(1) or add(*arguments))
    monkeypatch.setattr(limits, "DATA_BYTES", 100_000)
    with pytest.raises(graphot.LimitError, match=r"(?s)would take about.*fewer data.*may change"):
        free.grammar.using([(word, word) for word in words]).learn()
    assert len(calls) <= 12 < len(words)
