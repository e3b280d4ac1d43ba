import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exact_reference import Toy, profile

import graphot
from graphot.analysis.maxent import Likelihood
from graphot.analysis.solve.evidence import Evidence

CHOICE = "level In |_| of wholes\nlevel Out [_] of wholes\ntableau x\n  a : A\n  b : B\ntableau y\n  a : A\n  b : B\n"


def choice(more="", data=(("x", "a", 1), ("x", "b", 3))):
    return graphot.parse(CHOICE + more).using(data)


def chance(toy, names, weights, form, output):
    masses = [(p.forms[-1], math.exp(-np.dot(weights, profile(p, names)))) for p in toy.candidates[form]]
    return sum(mass for said, mass in masses if said == output) / sum(mass for _, mass in masses)


@pytest.mark.parametrize("overt", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_likelihood_agrees_with_listed_candidates_and_gradient_with_finite_differences(seed, overt):
    toy, rng = Toy(seed, strata=False), np.random.default_rng(seed)
    grammar = graphot.parse(toy.text + "\ninputs\n" + "".join(f"  {form}\n" for form in toy.candidates))
    grammar = grammar.using([output if overt else (form, output) for form, output in toy.data() if output])
    evidence = Evidence(grammar.compiled.spec, grammar.compiled.compiled_data(), "production", grammar.data)
    likelihood, names = Likelihood(evidence, ThreadPoolExecutor(1)), list(evidence.compiled.homes)
    weights, counts = rng.normal(1, 2, len(names)), rng.uniform(1, 9, len(grammar.data))
    expected = []
    for datum in grammar.data:
        chances = [chance(toy, names, weights, f, datum.output) for f in (toy.candidates if overt else [datum.input])]
        expected.append(math.log(np.mean([each for each in chances if each])))
    value, gradient = likelihood(weights, counts)
    assert value == pytest.approx(counts @ expected)
    steps = 1e-5 * np.eye(len(names))
    slopes = [(likelihood(weights + step, counts)[0] - likelihood(weights - step, counts)[0]) / 2e-5 for step in steps]
    assert gradient == pytest.approx(slopes, abs=1e-5)


def test_without_a_prior_the_fit_matches_the_frequencies():
    fit = choice().fit(sd=math.inf)
    assert fit.weights["A"] - fit.weights["B"] == pytest.approx(math.log(3), abs=1e-5)
    assert fit.probabilities == pytest.approx([0.25, 0.75], abs=1e-5)
    assert fit.error == pytest.approx(0.375, abs=1e-5)
    expected = math.log(0.25) + 3 * math.log(0.75)
    figures = [fit.log_likelihood, fit.details["aic"], fit.details["bic"]]
    assert figures == pytest.approx([expected, 4 - 2 * expected, 2 * math.log(4) - 2 * expected])
    assert fit.learners[0].produced.tolist() == [False, True]


def test_weights_are_negative_only_on_request():
    assert choice().fit().weights["B"] == 0
    weights = choice().fit(negative=True).weights
    assert weights["B"] == pytest.approx(-weights["A"], abs=1e-4) and weights["B"] < -0.5


def test_a_fixed_ranking_holds_against_the_data():
    weights = choice("fix B >> A\n").fit(mean=2).weights
    assert weights["B"] >= weights["A"] == pytest.approx(2, abs=1e-3)
    assert choice("fix A >> B\n").fit().weights == pytest.approx(choice().fit().weights, abs=1e-4)


def test_a_frozen_constraint_keeps_its_value():
    fit = choice("start B = 5\nfreeze B\n").fit(sd=math.inf)
    assert fit.weights == pytest.approx({"A": 5 + math.log(3), "B": 5}, abs=1e-4)
    assert fit.details["parameters"] == 1


def test_priors_come_from_a_file(tmp_path):
    (tmp_path / "priors.tsv").write_text("A\t2\t4\nB\t7\t0.25\n", encoding="utf-8")
    a, b = choice().fit(priors=tmp_path / "priors.tsv", variances=True).weights.values()
    # At the optimum, each prior pulls as hard as the data do.
    surplus = 4 / (1 + math.exp(a - b)) - 1
    assert [(a - 2) / 4, (b - 7) / 0.25] == pytest.approx([surplus, -surplus], abs=1e-4)


def test_cross_validation_predicts_each_input_from_the_others():
    data = [("x", "a", 1), ("x", "b", 3), ("y", "a", 1), ("y", "b", 1)]
    held = choice(data=data).fit(sd=math.inf, folds=2).details["cross_validation"]
    assert held["log_likelihood"] == pytest.approx(4 * math.log(0.5) + math.log(0.25) + math.log(0.75), abs=1e-4)


@pytest.mark.slow
def test_bon_is_learned_with_its_hidden_structure():
    grammar = graphot.load("bon")
    fit = grammar.fit(sd=100, restarts=3)
    assert fit.error < 0.02
    for datum, path in zip(grammar.data, fit.learners[0].paths, strict=True):
        assert path in grammar.evaluate(datum.input, datum.output, ranking=fit.ranking()).winners


def test_gouskovas_russian_prepositions(shared):
    fit = graphot.load(shared / "samples" / "gouskova_russian_preps.txt").fit(sd=1e5**0.5)
    assert list(fit.weights.values()) == pytest.approx([6.2359, 0.3723, 0, 0.2436, 0, 0.7362, 4.2566, 1.7212], abs=0.02)


def test_the_sample_of_maxent_ot(shared):
    fit = graphot.load(shared / "samples" / "maxentot_sample.csv").fit(sd=10)
    assert fit.log_likelihood == pytest.approx(-1.444645, abs=1e-5)
    assert fit.probabilities == pytest.approx([0.5138, 0.4862, 0.9440], abs=1e-4)


@pytest.mark.slow
def test_the_command_stores_a_run_that_others_can_use(cli):
    fitted = cli("fit", "devoicing", "--sd", "inf", "--json")
    assert fitted["error"] < 1e-4 and fitted["log_likelihood"] > -1e-4
    stored = graphot.Store("graphot.db").load(fitted["run"])
    assert dict(zip(stored.ranking().names, stored.ranking().values, strict=True)) == pytest.approx(fitted["weights"])
    assert cli("eval", "devoicing", "bid", "--run", fitted["run"], "--json")["winners"][0]["forms"] == ["bid", "bit"]
    assert "Log-likelihood" in cli("fit", "bon", "--folds", "3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sd", "0"], "spread"),
        (["--mean", "nan"], "mean"),
        (["--folds", "4"], "too few"),
        (["--folds", "1"], "at least 2"),
        (["--strata", "serial"], "cannot have strata"),
        (["--variances"], "file of priors"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    assert message in cli("fit", "bon", *options, status=2)
