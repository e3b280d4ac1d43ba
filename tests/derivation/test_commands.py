"""The commands, on a stratal and on a serial grammar."""

import shutil

import pytest

import graphot

CASES = [
    ("raising", "raɪt+ər", "rʌɪɾər", ["rʌɪtər", "rʌɪtər", "rʌɪɾər"]),
    ("coda-asymmetry", "patka", "paka", ["paH.ka", "pa.ka", "pa.ka"]),
]
each = pytest.mark.parametrize(("name", "form", "output", "steps"), CASES, ids=[case[0] for case in CASES])


@each
def test_eval_and_tableau_show_each_step(cli, name, form, output, steps):
    assert [step["output"] for step in cli("eval", name, form, "--json")["winners"][0]["steps"]] == steps
    assert len(cli("tableau", name, form, "--json")["tableaus"]) == len(steps)
    for layout in ("text", "html", "latex"):
        assert "Step 3" in cli("tableau", name, form, "--format", layout), layout


def test_why_not_names_the_step(cli):
    answer = cli("why-not", "coda-asymmetry", "patka", "paHka", "--json")
    assert (answer["step"], answer["constraint"]) == (2, "HavePlace")


@each
def test_a_solution_derives_the_data(name, form, output, steps):
    grammar = graphot.load(name)
    ranking = grammar.solve()[0].ranking
    assert all(grammar.why_not(d.input, d.output, ranking=ranking).outcome == "wins" for d in grammar.data)


@each
@pytest.mark.parametrize("parsing", ["rip", "rrip", "eip"])
def test_learners_find_the_hidden_steps(name, form, output, steps, parsing):
    grammar = graphot.load(name)
    run = grammar.learn(learners=20, rank="all", parsing=parsing)
    assert run.success_rate >= 0.8
    assert grammar.why_not(form, output, ranking=run.ranking(), noise=0).outcome == "wins"


@each
def test_the_steps_are_stored(cli, name, form, output, steps):
    cli("learn", name, "--learners", 1)
    store = graphot.Store("graphot.db")
    query = "SELECT s.output FROM path_steps s JOIN optimal_paths p USING (run, path_id) WHERE datum = {} ORDER BY step"
    datum = [own.input for own in graphot.load(name).data].index(form) + 1
    assert [row[0] for row in store.query(query.format(datum)).rows] == steps
    sums = "SELECT path_id, constraint_name, sum(marks) FROM {} GROUP BY 1, 2"
    assert store.query(sums.format("step_violations")).rows == store.query(sums.format("path_violations")).rows
    assert steps[0] in cli("paths")


def test_a_fit_gives_the_probabilities_of_the_data():
    counts = {"pat.ka": 20, "paH.ka": 30, "pa.ka": 50}
    grammar = graphot.load("coda-asymmetry").using([("patka", output, count) for output, count in counts.items()])
    outputs = grammar.evaluate("patka", ranking=grammar.fit().weights).outputs
    assert {output: 100 * outputs[output] for output in counts} == pytest.approx(counts, abs=1)


@each
@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_the_trellis_has_the_forms_of_each_step(cli, tmp_path, name, form, output, steps):
    cli("draw", "trellis", name, form, "-o", "steps.svg")
    assert all(step in (tmp_path / "steps.svg").read_text("utf-8") for step in steps)


def test_comprehension_says_what_it_needs(cli):
    assert "--strata parallel" in cli("eval", "coda-asymmetry", "paka", "--from", "SF", status=2)
