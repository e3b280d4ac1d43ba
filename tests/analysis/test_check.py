"""`graphot check` and `graphot gen`, and the textbook grammars."""

from itertools import permutations, product
from pathlib import Path

import pytest

import graphot
from graphot.model.files import bundled_folder

CV = """
level UF |_|
level SF /_/
segments C V X
gen UF => SF
  may insert V
  syllabify (C) V (C)
constraints
  NoCoda : coda
  Dep    : dep
"""


@pytest.mark.parametrize("name", ["syllables", "turkish", "assimilation", "opacity"])
def test_textbook_grammars_pass_their_checks(name):
    report = graphot.load(name).check()
    assert report.passed and report.expectations >= 5
    assert (report.inert, report.pressing) == ({}, [])


def test_two_levels_cannot_express_the_opacity():
    text = (bundled_folder() / "opacity.ot").read_text("utf-8").partition("strata into")[0]
    text = text.replace("level Phrase [_]", "").replace("on Phrase", "on Word").replace("gen Word => Phrase", "")
    flap = "  may Stop -> ɾ : Ident(son)\n"
    flat = graphot.parse(text.replace(flap, "").replace("  erase +\n", flap + "  erase +\n"))

    def says(form, rank):
        return {winner.forms[-1] for winner in flat.evaluate(form, rank=rank).winners}

    ranks = [" >> ".join(order) for order in permutations(flat.constraints)]
    assert len(ranks) == 120 and flat.evaluate("ɹaɪt+əɹ", "ɹʌɪɾəɹ").candidates == 1
    assert not any("ɹʌɪɾəɹ" in says("ɹaɪt+əɹ", rank) for rank in ranks)


def test_a_failed_expectation_shows_both_rivals(cli):
    Path("cv.ot").write_text(CV + "rank Dep >> NoCoda\nexpect\n  CVC => CV.CV\n  CV => CV\n  CV => V\n")
    said = cli("check", "cv.ot", status=2)
    assert "cv.ot, line 13: |CVC| gives /CVC/. The expected |CVC| /CV.CV/ (Dep) loses to |CVC| /CVC/ (NoCoda)." in said
    assert "line 15: No path has |CV| and /V/" in said and "line 14" not in said
    assert len(graphot.load("cv.ot").check(rank="NoCoda >> Dep").unmet) == 1


@pytest.mark.parametrize(
    ("expected", "passes"), [("CVC or CV.CV", True), ("CVC", False), ("CVC or CV.CV or V.CVC", False)]
)
def test_a_tie_has_to_be_expected_exactly(expected, passes):
    assert graphot.parse(f"{CV}expect\n  CVC => {expected}\n").check().passed == passes


def test_inner_forms_are_expected_too():
    report = graphot.parse("extends opacity\nexpect\n  ɹaɪt+əɹ => ɹaɪtəɹ => ɹʌɪɾəɹ\n  ɹaɪt => ? => ɹʌɪt").check()
    assert [error.place.line for error in report.unmet] == [3]


def test_every_datum_and_input_without_a_path_is_reported():
    report = graphot.parse(CV + "inputs\n  X\n  C\ndata\n  CV => V\n  CVC => CVC\n  CC => CC\n").check()
    assert [error.place and error.place.line for error in report.unparsable] == [None, 15, 17]
    assert not graphot.parse(CV + "data\n  CV => V\n").check().passed


def test_constraints_that_cannot_matter_are_told_apart():
    constraints = ["*Complex : onset onset", "Max : max", "*X : X", "*CC : C C", "*C : C", "Both : both Max and Dep"]
    report = graphot.parse(CV + "".join(f"  {line}\n" for line in constraints) + "inputs\n  CVC\n  V\n").check()
    never = dict.fromkeys(["*Complex", "Max", "*X", "Both"], "unviolable")
    assert report.inert == never | {"*CC": "unviolated", "*C": "constant"}
    assert report.passed


@pytest.mark.parametrize(("bound", "pressing"), [(1, ["|C|"]), (2, [])])
def test_a_winner_presses_against_the_bound_only_if_more_would_change_it(bound, pressing):
    text = CV.replace("insert V", f"insert V, at most {bound}") + "  Onset : # V\n  Short : # C V #\n"
    report = graphot.parse(text + "rank NoCoda, Onset, Short >> Dep\ninputs\n  C\n  CVC\n").check()
    assert [pressure.input for pressure in report.pressing] == pressing
    assert all(pressure.with_more == ("/CV.V/",) for pressure in report.pressing)


def test_check_takes_tableaus(cli):
    Path("t.ot").write_text("constraints\n  A\n  B\n  C\n  D\ntableau x\n  -> y : A, C\n  z : B, C\nrank B >> A\n")
    found = cli("check", "t.ot", "--json")
    assert (found["levels"], found["constraints"], found["candidates"]) == (["Input", "Output"], list("ABCD"), 2)
    assert found["inert"] == {"C": "constant", "D": "unviolable"}
    assert "gives z" in cli("check", "t.ot", "--rank", "A >> B", status=2)


def test_check_takes_families_and_a_grammar_without_inputs(cli):
    assert cli("check", "liaison-1a", "--json")["constraints"] == graphot.load("liaison-1a").constraints
    assert "No input was evaluated" in cli("check", "metrical")


def test_gen_counts_and_then_samples(cli):
    levels = cli("gen", "opacity", "ɹaɪt+əɹ", "--json")["levels"]
    assert [(level["level"], level["candidates"]) for level in levels] == [("Word", 2), ("Phrase", 4)]
    assert {*levels[1]["sample"]} == {f"ɹ{v}{c}əɹ" for v, c in product(["aɪ", "ʌɪ"], "tɾ")}
    assert cli("gen", "devoicing", "bid", "--sample", "2").startswith("SF: 6 candidates, 6 forms\n")


def test_gen_samples_what_is_too_much_to_list():
    grammar = graphot.parse("level A\nlevel B\nsegments a b\ngen A => B\n  may change")
    (found,) = grammar.gen("a" * 80, sample=50)
    assert (found.candidates, found.forms, len(found.sample)) == (2**80, None, 50)
    assert 0.45 < "".join(found.sample).count("b") / 4000 < 0.55
    assert (
        found.sample == grammar.gen("a" * 80, sample=50)[0].sample != grammar.gen("a" * 80, sample=50, seed=1)[0].sample
    )


def test_gen_stops_where_nothing_is_made():
    text = "level A\nlevel B\nlevel C\nsegments a b\ngen A => B\n  may a -> b\ngen B => C\n  aa => b"
    assert [found.candidates for found in graphot.parse(text).gen("a")] == [2, 0]
