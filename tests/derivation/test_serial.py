"""One change at a time: what a change is, ties, and derivations without an end."""

import math

import pytest

import graphot


def serial(gen, constraints, rank=""):
    head = "level UF |_|\nlevel SF /_/\nclass V = a i\nclass C = p t\ngen UF => SF\n  one change at a time\n"
    return graphot.parse(f"{head}{gen}\nconstraints\n{constraints}\n{rank and 'rank ' + rank}")


def route(grammar, form, **options):
    return [step.output for step in grammar.evaluate(form, **options).winners[0].passes]


def test_a_repair_that_needs_two_changes_is_not_made():
    grammar = serial("  may delete", "  Final : C #\n  Max : max", "Final >> Max")
    assert route(grammar, "pat") == ["pa", "pa"]
    assert route(grammar, "patp") == ["patp"]
    assert list(grammar.evaluate("patp", strata="parallel", noise=0).outputs) == ["pa"]


def test_ties_branch():
    derivation = serial("  may delete V", "  *VV : V V\n  Max : max", "*VV >> Max").evaluate("paiptia", noise=0)
    assert derivation.outputs == pytest.approx(dict.fromkeys(["papti", "papta", "pipti", "pipta"], 0.25))
    assert derivation.ties == 4


def test_a_tone_spreads_by_one_link():
    constraints = "  Specify : [V -tone]\n  Dep : dep links of tone\ntier tone = H on V"
    assert route(serial("  may spread H", constraints, "Specify >> Dep"), "pátata") == ["pátáta", "pátátá", "pátátá"]


def test_a_feature_that_spreads_takes_the_place_of_another_at_once():
    gen = "  may spread back\n  may unlink back\n  may delete back"
    constraints = """  Align : align back right with word right counting V
  Float : floating
  Max : max back
features back
  a      +
  i      -
tier back = +back -back on V"""
    assert route(serial(gen, constraints, "Float >> Align >> Max"), "patapi") == ["patapa", "patapa"]


def test_a_word_never_gets_a_second_main_stress():
    constraints = (
        '  Parse : [V unfooted]\n  Trochee : "(" C [V unstressed]\n  FtBin : "(" C V ")"\n  R : V ")" . C\nspelling ipa'
    )
    grammar = serial("  syllabify C V freely\n  foot", constraints, "FtBin, Trochee >> Parse >> R")
    assert route(grammar, "ˈpatapa")[-1] == "pa.(ˈta.pa)"
    assert {path.forms[-1].count("ˈ") for path in grammar.evaluate("ˈpatapa").steps[0].best(100)} == {1}


def test_typed_syllables_are_there_from_the_start():
    grammar = serial("  syllabify (C) V (C) without removal", "  Parse : unsyllabified", "Parse")
    assert route(grammar, "pa.tap.a") == ["pa.tap.a"]
    assert route(grammar, "pa.⟨t⟩") == ["pat", "pat"]


def test_a_circle_is_shown():
    grammar = serial("  may a -> i\n  may i -> a", "  Stay : a -> a\n  Rest : i -> i")
    with pytest.raises(graphot.EndlessError, match="circle: pa → pi → pa"):
        grammar.evaluate("pa")


def test_growth_is_shown():
    grammar = serial("  may insert a", "  Dep : dep\nstart Dep = -1\nsettings\n  decision hg")
    with pytest.raises(graphot.EndlessError, match="keeps growing: a → aa → aaa"):
        grammar.evaluate("a")


def test_maxent_sums_over_circles():
    """From pa she stops with s, or goes to pi, where she stops with t or comes back."""
    grammar = serial("  may a -> i\n  may i -> a", "  *a : a\n  Ident : ident")
    outputs = grammar.evaluate("pa", decision="maxent", ranking={"*a": 1, "Ident": 0.5}).outputs
    s, t = 1 / (1 + math.exp(1 - 0.5)), 1 / (1 + math.exp(-1 - 0.5))
    assert outputs["pa"] == pytest.approx(s / (1 - (1 - s) * (1 - t)), abs=1e-12)
    assert sum(outputs.values()) == pytest.approx(1)


def test_syllables_that_nothing_asks_for_are_refused():
    with pytest.raises(graphot.RuleError, match=r"unsyllabified.*freely"):
        serial("  syllabify (C) V (C)", "  NoCoda : coda")


HIATUS = "  may delete V\n  syllabify (C) V (V) freely", "  Long : offglide\n  Onset : . nucleus\n  Max : max"


def test_a_form_without_dots_is_one_syllable_where_others_have_them():
    expected = "Max, Long >> Onset\nexpect\n  pata => pa.ta\n  patata => patata\n  pai => "
    assert serial(*HIATUS, expected + "pa.i").check().passed
    assert not serial(*HIATUS, expected + "pai").check().passed
    strata = serial(*HIATUS).using([("pata", "pa.ta"), ("patata", "patata"), ("pai", "pai")]).solve()[0].strata
    assert "Long" in strata[-1] and "Onset" in strata[0]
