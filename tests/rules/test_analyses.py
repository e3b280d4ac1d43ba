"""The bundled analyses of a phonology course: the marks of each source's chief rivals, from its definitions."""

import re

import pytest
from places import ROOT

import graphot

# For each grammar: an input, a candidate, and all marks of that candidate's best path.
RIVALS = {
    "indonesian": [
        ("məN+pilih", "məmilih", {"Uniformity": 1, "IdentOI(nas)": 1, "Ident(voice)": 1}),
        ("məN+pilih", "məmpilih", {"*NC̥": 1}),
        ("məN+pilih", "məmbilih", {"Ident(ObsVce)": 1, "Ident(voice)": 1}),
        ("məN+pilih", "məməpilih", {"Dep": 1}),
        ("məN+bəli", "məməli", {"Uniformity": 1, "IdentOI(nas)": 1}),
        ("əmpat", "əmat", {"RootLin": 1, "Uniformity": 1, "IdentOI(nas)": 1, "Ident(voice)": 1}),
    ],
    "campa": [
        ("iN+koma+i", "iŋ.ko.ma.ti", {"Onset": 1, "Dep": 1}),
        ("iN+koma+i", "iŋ.ko.mai", {"Onset": 1, "Align-R": 1}),
        ("iN+koma+i", "iŋ.ko.ma.i", {"Onset": 2}),
        ("iN+koma+i", "tiŋ.ko.ma.ti", {"Align-L": 1, "Dep": 2}),
        ("iN+tʃʰik+i", "iɲ.tʃʰik.ti", {"CodaCond": 1, "Onset": 1, "Dep": 1}),
    ],
    "tagalog": [
        ("um+gradwet", "um.grad.wet", {"NoCoda": 3}),
        ("um+gradwet", "gum.rad.wet", {"NoCoda": 3, "Edgemost": 1, "Contiguity": 1}),
        ("um+gradwet", "gru.mad.wet", {"NoCoda": 2, "Edgemost": 2, "Contiguity": 1}),
        ("um+gradwet", "grad.wu.met", {"NoCoda": 2, "Edgemost": 5, "Contiguity": 1}),
    ],
    "berber": [
        ("ildi", "il.di", {"*M/Liquid": 1, "*M/D": 1, "*P/High": 2, "Onset-initial": 1, "Leftmost": 3}),
        ("ildi", "il̩.di", {"*M/High": 1, "*M/D": 1, "*P/High": 1, "*P/Liquid": 1, "Leftmost": 4}),
        ("txznt", "tx̩.zn̩t", {"*M/Z": 1, "*M/T": 2, "*P/S": 1, "*P/Nasal": 1, "Leftmost": 4}),
        ("txznt", "tx̩z.nt̩", {"*M/Nasal": 1, "*M/Z": 1, "*M/T": 1, "*P/S": 1, "*P/T": 1, "Leftmost": 5}),
    ],
    "nootka": [
        ("RED+tʃims", "tʃi+tʃims", {"NoCoda": 2, "Max-BR": 2}),
        ("RED+tʃims", "tʃims+tʃims", {"NoCoda": 4}),
        ("RED+tʃims", "tʃi+tʃi", {"Max-IO": 2}),
        ("RED+tʃims", "tʃis+tʃims", {"NoCoda": 3, "Max-BR": 1, "Contiguity-BR": 1}),
    ],
    "diyari": [
        ("RED+tʲilparku", "ˈtʲilpaˈtʲilparku", {"Parse-σ": 1, "Max-BR": 3}),
        ("RED+tʲilparku", "ˈtʲilparˈtʲilparku", {"Final-V": 1, "Parse-σ": 1, "Max-BR": 2}),
        ("RED+tʲilparku", "ˈtʲilparkuˈtʲilparku", {"Parse-σ": 2}),
        ("RED+tʲilparku", "ˈtʲilkuˈtʲilparku", {"Contiguity-BR": 1, "Parse-σ": 1, "Max-BR": 3}),
        ("RED+tʲilparku", "ˈparkuˈtʲilparku", {"Anchor-BR": 1, "Parse-σ": 1, "Max-BR": 3}),
    ],
    "overapplication": [
        ("paN+RED+putul", "pamumutul", {"Ident-IO(nasal)": 1, "NoCoda": 1, "Max-BR": 3}),
        ("paN+RED+putul", "pamuputul", {"Ident-BR(nasal)": 1, "NoCoda": 1, "Max-BR": 3}),
        ("paN+RED+putul", "pampuputul", {"*NC": 1, "NoCoda": 2, "Max-BR": 3}),
    ],
    "mende": [
        ("felama+HL", "félàmà", {"Align-L": 1, "Dep-link": 3}),
        ("felama+HL", "félámà", {"Align-L": 2, "Dep-link": 3}),
        ("felama+HL", "félàma", {"Specify": 1, "Align-L": 1, "Dep-link": 2}),
        ("mbu+HL", "mbû", {"*Contour": 1, "Dep-link": 2}),
        ("mbu+HL", "mbú", {"Max-T": 1, "Dep-link": 1}),
        ("mbu+HL", "mbúL", {"*Float": 1, "Dep-link": 1}),
        ("nyaha+LHL", "nyǎhà", {"*NonfinalContour": 1, "*Contour": 1, "Align-L": 1, "Dep-link": 3}),
    ],
    "shona": [
        ("hóvé", "hóvé", {}),
        ("né+hóvé", "né+hòvè", {"Max(T)": 1, "Max(A)": 2}),
        ("né+hóvé", "né+hóvé", {"OCP": 1, "Align-L": 1}),
        ("né+hóvé", "né+hòvé", {"Anchor-L": 1, "Align-L": 2, "Max(A)": 1}),
        ("né+hóvé", "nè+hóvé", {"Max(T)": 1, "Align-L": 1, "Max(A)": 1}),
    ],
    "lengthening": [
        ("kasnus", "kaːnus", {"Dep-μ": 2, "Max": 1, "NoDelink": 1, "*LongV": 1, "μ-Left": 9}),
        ("kasnus", "ka.nus", {"Dep-μ": 2, "Max": 1, "Max-μ": 1, "NoDelink": 1, "μ-Left": 8}),
        ("kasnus", "kanːus", {"Dep-μ": 2, "Max": 1, "NoDelink": 1, "*Geminate": 1, "μ-Left": 10}),
        ("snurus", "nurus", {"Dep-μ": 1, "Max": 1, "μ-Left": 8}),
    ],
    "nasal-spreading": [
        ("pəŋawasan", "pəŋawasan", {"Spread-R": 6}),
        ("pəŋawasan", "pəŋãwasan", {"Spread-R": 5, "*NasalV": 1}),
        ("pəŋawasan", "pəŋãw̃ãsan", {"Spread-R": 3, "*NasalV": 2, "*NasalGlide": 1}),
        ("pəŋawasan", "pəŋãw̃ãs̃ãn", {"Spread-R": 1, "*NasalV": 3, "*NasalGlide": 1, "*NasalFricative": 1}),
    ],
    "japanese": [
        ("ʃin+ta", "ʃinta", {"*NT": 1}),
        ("ʃin+ta", "ʃinda", {"Ident(voice)": 1}),
        ("sampo", "sambo", {"Ident(voice)": 1, "Ident(voice)-Sino": 1}),
        ("beddo", "betto", {"Ident(voice)": 2, "Ident(voice)-Foreign": 2}),
    ],
    "truncation": [
        ("læri{Truncated} ~ |læri|", "lær", {"*ær": 1, "Max-BT": 1, "Max-IO": 1}),
        ("læri{Truncated} ~ |læri|", "lɑr", {"Ident-BT(back)": 1, "Ident-IO(back)": 1, "Max-BT": 1, "Max-IO": 1}),
        ("kær", "kɑr", {"Ident-IO(back)": 1}),
    ],
}


@pytest.mark.parametrize("name", RIVALS)
def test_the_analysis_is_short_and_passes_its_check(name):
    report = graphot.load(name).check()
    assert report.passed and report.expectations >= 5 and not report.notes and not report.pressing
    assert len((ROOT / "grammars" / f"{name}.ot").read_text("utf-8").splitlines()) <= 60


@pytest.mark.parametrize("name", RIVALS)
def test_the_chief_rivals_have_the_marks_of_the_source(name):
    grammar = graphot.load(name)
    for form, rival, marks in RIVALS[name]:
        assert marks in [path.violations for path in grammar.evaluate(form, rival).winners], rival


@pytest.mark.parametrize("name", RIVALS)
def test_each_expected_winner_is_one_candidate(name):
    grammar = graphot.load(name)
    assert {grammar.evaluate(expected.input).ties for expected in grammar.compiled.written.expectations} == {1}


def test_a_base_is_the_winner_under_the_ranking_at_hand():
    grammar, form = graphot.load("truncation"), "læri{Truncated} ~ |læri|"
    assert grammar.evaluate(form).winners[0].forms == ("læri{Truncated} ~ læ.ri", "lær")
    without = grammar.with_constraint("*æ", lambda state, symbol: (None, symbol == "æ"))
    assert without.evaluate(form, rank="*æ").winners[0].forms == ("læri{Truncated} ~ lɑ.ri", "lɑr")
    assert grammar.evaluate("hær", start="SF").winners[0].forms[0] == "hæri{Truncated} ~ hæ.ri"
    assert grammar.using([("læri", "lɑri"), (form, "lɑr")]).data[1].input == "læri{Truncated} ~ lɑri"
    with pytest.raises(graphot.DataError, match=r"\|læri\|, which has no output in the data"):
        grammar.using([(form, "lær")])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "form", "output"), [("mende", "kenyama+HL", "kényàmà"), ("nootka", "RED+suħ", "susuħ")]
)
def test_learners_acquire_it_from_overt_data(name, form, output):
    grammar = graphot.load(name)
    run = grammar.learn(learners=10, rank="all", seed=1)
    assert not any(set(datum.output) & set(".+") for datum in grammar.data)
    assert len(set(grammar.ranking(rank="all").values)) == 1
    assert run.success_rate >= 0.9
    said = grammar.evaluate(form, ranking=run.ranking(), noise=0).winners[0].forms[-1]
    assert re.sub("[.+]", "", said) == output


@pytest.mark.slow
@pytest.mark.parametrize("name", RIVALS)
def test_the_analysis_is_solved_learned_stored_and_drawn(name, tmp_path):
    expected = graphot.load(name).compiled.written.expectations[:2]
    pairs = [(own.input, re.sub("[.+#()]", "", own.outputs[0])) for own in expected]
    grammar, (form, output) = graphot.load(name, data=pairs), pairs[-1]
    assert grammar.solve()
    store = graphot.Store(tmp_path / "runs.db")
    store.save(grammar.learn(steps=5_000))
    run = store.load()
    assert grammar.why_not(form, output, ranking=run.ranking(), noise=0).outcome == "wins"
    assert run.distributions(draws=500).query("observed > 0").learned.min() > 0.9
    assert grammar.evaluate(output, start="SF").having({0: grammar.data[-1].input})
    assert "₁" in grammar.tableau(form, [output], indices=True).text()
    assert b"<svg" in grammar.draw_parse(form, output).render()
