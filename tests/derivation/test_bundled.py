"""The bundled stratal and serial analyses, against what their sources say."""

import pytest
from places import ROOT

import graphot
from graphot.studies.interactions import INTERACTIONS, MODELS, language

# For each grammar: an input, a step, a candidate of that step, and all its marks.
RIVALS = {
    "raising": [
        ("raɪt+ər", 1, "raɪtər", {"Clipping": 1, "*VTV": 1}),
        ("raɪt+ər", 1, "raɪɾər", {"Ident(son)": 1, "*Flap": 1}),
        ("raɪt+ər", 3, "raɪɾər", {"Ident(mid)": 1, "Ident(son)": 1, "*Flap": 1}),
        ("raɪt+ər", 3, "rʌɪtər", {"ClearDiph": 1, "*VTV": 1}),
    ],
    "levantine": [
        ("fihim+na", 2, "fi.(ˈhim).na", {"*i": 1, "Rightmost": 1}),
        ("fihim+na", 2, "(ˈfhim).na", {"Max": 1, "*Complex": 1, "Rightmost": 1}),
        ("fihim+na{Object}", 2, "(ˈfhim).na", {"Max-V́": 1, "Max": 1, "*Complex": 1, "Rightmost": 1}),
    ],
    "coda-asymmetry": [
        ("patka", 1, "pat.ka", {"CodaCond": 1}),
        ("patka", 1, "paH.ka", {"HavePlace": 1, "Max(place)": 1}),
        ("patka", 1, "pat.Ha", {"CodaCond": 1, "HavePlace": 1, "Max(place)": 1}),
        ("patka", 2, "pa.ka", {"Max": 1}),
    ],
    "syncope": [
        ("wanamari", 1, "wna.ma.ri", {"Parse": 3, "Max": 1, "*Complex": 1}),
        ("wanamari", 1, "(wa.ˌna).ma.ri", {"Parse": 2, "*V-Weak": 1}),
        ("wanamari", 2, "(ˌwna).ma.ri", {"Parse": 2, "Max": 1, "*Complex": 1}),
    ],
    "serial-feet": [
        ("σσσσσ", 1, "σσσσσ", {"Parse": 5, "FootLeft": 1, "FootRight": 1, "Head(ω)": 1}),
        (
            "σσσσσ",
            2,
            "(σ2σ)σ(σσ2)",
            {"Parse": 1, "Trochee": 1, "Iamb": 1, "NonFinality": 1, "AllFeetL": 3, "AllFeetR": 3},
        ),
    ],
}


@pytest.mark.parametrize("name", RIVALS)
def test_the_analysis_is_short_and_passes_its_check(name):
    report = graphot.load(name).check()
    assert report.passed and report.expectations >= 3 and not report.notes and not report.pressing
    assert len((ROOT / "grammars" / f"{name}.ot").read_text("utf-8").splitlines()) <= 60


@pytest.mark.parametrize("name", RIVALS)
def test_the_chief_rivals_have_the_marks_of_the_source(name):
    for form, step, rival, marks in RIVALS[name]:
        evaluation = graphot.load(name).evaluate(form).steps[step - 1]
        assert [path.violations for path in evaluation.best(1_000) if path.forms[-1] == rival] == [marks], rival


def test_no_ranking_deletes_the_second_of_two_consonants():
    grammar = graphot.load("coda-asymmetry")
    outputs = {output for own in grammar.typology(["patka"], ties="apart") for output in own.outputs.values()}
    assert outputs == {"pat.ka", "paH.ka", "pa.ka"}
    assert not grammar.using([("patka", "pata")]).solve()
    assert any("pa.ta" in own.outputs["patka"] for own in grammar.typology(["patka"], strata="parallel"))


def test_an_opaque_form_is_lost_where_its_cause_is_still_there():
    grammar = graphot.load("raising")
    answer = grammar.why_not("raɪt+ər", "raɪɾər")
    assert (answer.step, answer.stratum, answer.constraint) == (1, "Stem", "Clipping")
    assert grammar.solve() and not grammar.solve(strata="parallel")


def test_the_serial_typology_of_feet_is_the_published_one(shared):
    def coded(form):
        return form.replace("(σ2σ)", "Tt").replace("(σσ2)", "iI").replace("(σ2)", "F").replace("σ", "s")

    published = (shared / "typologies" / "serial-feet.tsv").read_text("utf-8").splitlines()[1:]
    found = [[*map(coded, own.outputs.values())] for own in graphot.load("serial-feet").typology()]
    assert len(found) == 263 and sorted(found) == sorted(line.split() for line in published)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("interaction", INTERACTIONS)
def test_only_strata_give_the_opaque_interactions(model, interaction):
    grammar, fits = language(model, interaction), model == "stratal" or not interaction.startswith("counter")
    assert bool(grammar.solve()) == fits
    rate = grammar.learn(learners=20).success_rate
    assert rate >= 0.9 if fits else rate == 0
