"""Predictions, standard errors, comparisons and scales, against a logistic regression."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import graphot

RNG = np.random.default_rng(18)
MARKS = RNG.uniform(-1, 2, (60, 3)).round(3)
STYLES = RNG.integers(0, 3, 60)
YES = RNG.binomial(30, 1 / (1 + np.exp(-(MARKS @ [1.0, 0.5, 0.0] + 0.4 * STYLES * MARKS[:, 0]))))


def regression(design, yes=YES, trials=30):
    """By Newton's method: the coefficients, their standard errors, and the log-likelihood."""
    betas = np.zeros(design.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-design @ betas))
        information = design.T @ (design * (trials * chances * (1 - chances))[:, None])
        betas += np.linalg.solve(information, design.T @ (yes - trials * chances))
    return (
        betas,
        np.sqrt(np.diag(np.linalg.inv(information))),
        yes @ np.log(chances) + (trials - yes) @ np.log1p(-chances),
    )


@pytest.fixture
def model(tmp_path):
    def load(columns=(0, 1, 2), marks=MARKS):
        lines = ["Input,Output,Frequency," + ",".join("ABC"[at] for at in columns)]
        for number, (row, yes) in enumerate(zip(marks[:, list(columns)], YES, strict=True)):
            lines += [f"w{number},yes,{yes}" + ",0" * len(row), f"w{number},no,{30 - yes}," + ",".join(map(str, row))]
        (file := tmp_path / f"model{len([*tmp_path.iterdir()])}.csv").write_text("\n".join(lines))
        return graphot.load(file)

    return load


FREE = {"sd": math.inf, "negative": True}


def test_standard_errors_and_tests_are_those_of_a_regression(model):
    found, (betas, errors, whole) = model().fit(**FREE, leave_out=True).estimates.table, regression(MARKS)
    assert found.weight.tolist() == pytest.approx(betas, abs=1e-4)
    assert found.se.tolist() == pytest.approx(errors, rel=1e-3)
    assert found.high.tolist() == pytest.approx(betas + 1.96 * errors, abs=1e-3)
    gains = np.array([whole - regression(np.delete(MARKS, at, 1))[2] for at in range(3)])
    assert found.p.tolist() == pytest.approx(chi2.sf(2 * gains, 1), rel=1e-3)


def test_weights_that_the_data_cannot_tell_apart_have_no_error(model):
    found = model(marks=MARKS[:, [0, 0, 1]]).fit(**FREE).estimates
    assert [row.se is None for row in found] == [True, True, False]
    assert found[2].se == pytest.approx(regression(MARKS[:, :2])[1][1], rel=1e-3)


def test_nested_fits_get_a_ratio_test(model, tmp_path, cli):
    store = graphot.Store(tmp_path / "graphot.db")
    for grammar in (model([0]), model(), model([0, 1], MARKS[::-1])):
        store.save(grammar.fit(**FREE))
    small, large, other = cli("runs", "compare", 1, 2, 3, "--json")["runs"]
    likelihoods = regression(MARKS[:, :1])[2], regression(MARKS)[2]
    assert (large["against"], large["df"], small["p"], other["p"]) == (1, 2, None, None)
    assert large["chi_square"] == pytest.approx(2 * (likelihoods[1] - likelihoods[0]), abs=1e-4)
    assert large["aicc"] == pytest.approx(6 - 2 * likelihoods[1] + 24 / (1800 - 4), abs=1e-4)
    assert store.query("SELECT aicc FROM fits WHERE run = 2").rows == [(pytest.approx(large["aicc"]),)]
    assert store.compare(1, 2).table.bic_weight.sum() == pytest.approx(1)
    store.save(model().using([("w1", "yes")]).fit())
    assert "different data" in cli("runs", "compare", 1, 4, status=2)


def test_a_fit_shows_nothing_of_learning(cli):
    cli("fit", "devoicing")
    for shown in (cli("runs", "show"), str(cli("runs", "show", "--json")), cli("runs", "compare", 1)):
        assert not any(word in shown.lower() for word in ("success", "update", "parsing"))


def rows_with(column, values):
    pairs = ((form, count) for yes in YES for form, count in (("yes", yes), ("no", 30 - yes)))
    return pd.DataFrame(
        {"input": f"w{at // 2 % 20}", "output": form, "count": count, column: values[at // 2]}
        for at, (form, count) in enumerate(pairs)
    )


@pytest.mark.parametrize("kind", ["by", "times"])
def test_a_scale_is_an_interaction_in_a_regression(model, tmp_path, kind):
    marks, values = MARKS[np.arange(60) % 20], np.arange(60) // 20
    data = rows_with("style", [f"s{own}" for own in values] if kind == "by" else values + 0.5)
    fit = model().using(data).fit(**FREE, scale=f"A {kind} style")
    shifts = [marks[:, 0] * (values == own) for own in (1, 2)] if kind == "by" else [marks[:, 0] * (values + 0.5)]
    betas, errors, likelihood = regression(np.column_stack([marks, *shifts]))
    assert fit.estimates.table.weight.tolist() == pytest.approx(betas, abs=1e-3)
    assert fit.estimates.table.se.tolist() == pytest.approx(errors, rel=2e-3)
    store = graphot.Store(tmp_path / "runs.db")
    store.save(model().using(data).fit(**FREE))
    stored = store.load(store.save(fit))
    again = model().predict(ranking=stored.ranking(), data=data)
    for found in (fit, fit.predict(), stored.predict(), stored.predict(data), again):
        assert found.log_likelihood == pytest.approx(likelihood, abs=1e-4)
    assert store.compare(1, 2).table.df.tolist()[1] == len(shifts)
    assert graphot.analysis.fit.refit(stored.record).result.details["log_likelihood"] == pytest.approx(likelihood)


@pytest.mark.parametrize("numbers", [(1950, 1980, 2010), (1e5, 3e6, 2e7), (1e-6, 2e-6, 4e-6)])
def test_the_error_of_a_slope_does_not_depend_on_the_size_of_its_column(model, numbers):
    marks, values = MARKS[np.arange(60) % 20], np.array(numbers)[np.arange(60) // 20]
    fit = model().using(rows_with("size", values)).fit(**FREE, scale="A times size")
    errors = regression(np.column_stack([marks, marks[:, 0] * values / values.max()]))[1]
    assert fit.estimates.table.se.tolist() == pytest.approx(errors / [1, 1, 1, values.max()], rel=0.01)


def test_large_marks_have_small_errors(model):
    found = model(marks=(MARKS * [1e5, 1e3, 1e3]).round()).fit(**FREE).estimates.table.se
    assert (found * [1e5, 1e3, 1e3]).tolist() == pytest.approx(regression(MARKS)[1], rel=0.01)


def test_inputs_alone_are_predicted_for_their_style(model):
    fit = model().using(rows_with("style", ["slow"] * 20 + ["fast"] * 40)).fit(scale="A by style")
    found = fit.predict(pd.DataFrame({"input": "w1", "style": ["slow", "fast"]}))
    known = {(row.output, row.group): row.probability for row in fit.predict() if row.input == "w1"}
    assert {(row.output, row.group): row.probability for row in found} == pytest.approx(known)


def test_weights_that_leave_a_constraint_out_are_refused(model):
    with pytest.raises(graphot.SettingsError, match="no weight for C"):
        model().predict(ranking={"A": 1, "B": 2}, decision="maxent")


def test_data_that_differ_in_a_hidden_form_differ(tmp_path):
    text = "level A\nlevel B\nlevel C\ntableau x\n  h => a : One\n  i => a : Two\n  i => b\n"
    text += "data\n  x => h => a : {}\n  x => i => a"
    store, fits = graphot.Store(tmp_path / "runs.db"), [graphot.parse(text.format(count)).fit() for count in (2, 9)]
    assert [row.hidden for row in fits[0].predict()] == ["h", "i", ""]
    with pytest.raises(graphot.SettingsError, match="different data"):
        repr(store.compare(*map(store.save, fits)))


def test_a_scale_names_what_it_lacks(model):
    grammar = model().using(rows_with("style", ["slow"] * 30 + ["fast"] * 30))
    with pytest.raises(graphot.DataError, match=r"'styl'.*'style'"):
        grammar.fit(scale="A by styl")
    with pytest.raises(graphot.DataError, match="no style 'calm'"):
        grammar.fit(scale="A by style").predict(rows_with("style", ["calm"] * 60))


def test_the_grid_picks_the_prior_with_the_best_held_out_likelihood(model):
    fit = model().fit(grid={"sd": [0.01, 1, 100]})
    each = [model().fit(sd=sd, folds=5).details["cross_validation"]["log_likelihood"] for sd in (0.01, 1, 100)]
    assert fit.grid.log_likelihood.tolist() == pytest.approx(each)
    assert fit.details["options"]["sd"] == (0.01, 1, 100)[np.argmax(each)]


def test_other_tableaus_and_inputs_without_counts(tmp_path, cli):
    head = "Input,Output,Frequency,NoCoda,Max\n"
    (tmp_path / "a.csv").write_text(head + "mak,ma,7,0,1\nmak,mak,3,1,0\nwug,wu,0,0,1\nwug,wug,0,1,0\n")
    (tmp_path / "b.csv").write_text("Input,Output,Frequency,Max,NoCoda\nzib,zi,5,1,0\nzib,zib,5,0,1\n")
    (tmp_path / "c.csv").write_text("Input,Output,Frequency,Dep,NoCoda\nzib,zi,5,1,0\nzib,zib,5,0,1\n")
    test = cli("fit", "a.csv", "--sd", "inf", "--test", "b.csv", "--json")["test"]
    assert test["log_likelihood"] == pytest.approx(5 * math.log(0.7 * 0.3), abs=1e-4)
    rows = cli("predict", "a.csv", "--run", 1, "--plot", "fit.svg", "--json")["rows"]
    assert [(row["output"], row["observed"]) for row in rows] == [
        ("ma", 0.7),
        ("mak", 0.3),
        ("wu", None),
        ("wug", None),
    ]
    assert [row["probability"] for row in rows] == pytest.approx([0.7, 0.3] * 2, abs=1e-4)
    warm = cli("predict", "a.csv", "--run", 1, "--data", "b.csv", "--temperature", 2, "--json")["rows"]
    assert warm[0]["probability"] == pytest.approx(1 / (1 + math.sqrt(3 / 7)), abs=1e-4)
    assert "differ in their constraints" in cli("predict", "a.csv", "--run", 1, "--data", "c.csv", status=2)
    assert "<svg" in (tmp_path / "fit.svg").read_text("utf-8")


@pytest.mark.parametrize("name", ["devoicing", "bon", "coda-asymmetry"])
@pytest.mark.parametrize(("decision", "noise"), [("maxent", 0), ("ot", 0), ("hg", 0), ("ot", 2), ("maxent", 1)])
def test_predictions_are_the_distribution_of_evaluation(name, decision, noise):
    grammar = graphot.load(name)
    form, values = grammar.data[0].input, {own: 1 + at % 2 for at, own in enumerate(grammar.constraints)}
    options = {"ranking": values, "decision": decision, "noise": noise}
    expected = grammar.distribution(form, **options)
    found = grammar.predict([(form, output, 0) for output in list(expected)[:5]], **options)
    assert bool(found.draws) == bool(noise)
    assert [row.probability for row in found] == pytest.approx([*expected.values()][:5], abs=0.01 if noise else 1e-9)


def test_a_datum_without_a_path_has_no_chance(tmp_path, cli):
    (tmp_path / "new.csv").write_text("input,output,count\ndid,dit,2\ndid,bbb,1\n")
    (tmp_path / "inputs.csv").write_text("input\ndid\n")
    found = cli("predict", "devoicing", "--data", "new.csv", "--noise", 0, "--json")
    assert [row["probability"] for row in found["rows"]] == [1, 0]
    assert (found["log_likelihood"], found["impossible"]) == (None, 1)
    assert cli("predict", "devoicing", "--data", "inputs.csv", "--noise", 0, "--json")["rows"][0]["output"] == "dit"


def test_a_form_alone_has_the_probability_that_a_fit_gives_it():
    fit = graphot.load("devoicing").using(["bit", "dit", "bid"]).fit()
    assert [row.probability for row in fit.predict()] == pytest.approx(fit.probabilities)
