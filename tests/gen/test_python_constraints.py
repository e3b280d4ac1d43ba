"""Constraints that are given as a function or a pynini transducer."""

import pynini
import pytest
from derivations import candidates, grammar_of

import graphot

STEPS = ["may change voice", "may delete", "syllabify C* V C*"]


def voiced_after_coda(after_coda, symbol):
    if symbol in (".", "+"):
        return after_coda, 0
    return symbol.matches("coda"), bool(after_coda) and symbol.matches("[+voice onset]")


def letters():
    return pynini.union(*"tdniu")


@pytest.mark.parametrize(
    ("machine", "pattern"),
    [
        (voiced_after_coda, "coda [+voice onset]"),
        (lambda last, symbol: (symbol, symbol == "#" and last == "d"), "d #"),
        (pynini.union(*"tniu", pynini.cross("d", "*")).closure(), "d"),
        (pynini.union(*"tniu", pynini.accep("d", weight=1)).closure(), "d"),
        (pynini.cdrewrite(pynini.cross("d", "*"), "n", "", pynini.union(letters(), "*").closure()), "n d"),
        (pynini.union(letters(), pynini.accep(".", weight=1)).closure(), "segment . segment"),
    ],
)
def test_it_gives_the_marks_of_the_pattern_that_says_the_same(machine, pattern):
    expected = candidates(grammar_of(STEPS, {"X": pattern}), "tun+did")
    assert any(marks for _, marks in expected)
    assert candidates(grammar_of(STEPS).with_constraint("X", machine), "tun+did") == expected


def test_a_run_with_one_is_stored_and_read_without_its_code(tmp_path):
    grammar = grammar_of([*STEPS[:2], "syllabify C V (C)"], {"Max": "max", "Ident": "ident"}).with_constraint(
        "X", voiced_after_coda
    )
    grammar = grammar.using([("tundi", "tun.ti"), ("di", "di")])
    graphot.Store(tmp_path / "runs.db").save(grammar.learn())
    run = graphot.Store(tmp_path / "runs.db").load()
    assert run.ranking().tiers()[-1] == ["Ident"]
    assert run.grammar.evaluate("tundi", "tun.di").winners[0].violations == {"X": 1}


def test_two_constraints_of_one_name_share_no_cached_lattices():
    plain = grammar_of(STEPS).using([("di", "ti")])
    marks = [
        plain.with_constraint("X", lambda state, symbol, n=n: (0, n * (symbol == "d"))).compiled.compiled_data()
        for n in (1, 2)
    ]
    assert [compiled.pack.columns["reach"].max() for compiled in marks] == [1, 2]


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        ("coda", "a function of a state and a symbol"),
        (lambda state, symbol: 1, "return a hashable state and a number"),
        (lambda state, symbol: (0, 0.5), "whole numbers"),
        (lambda state, symbol: ((state or 0) + 1, 0), "too many states"),
        (lambda state, symbol: (0, symbol.matches("[+vioce]")), "no feature 'vioce'"),
        (lambda state, symbol: (0, symbol.matches("stressed")), "can never apply"),
        (pynini.union(*"td").closure(), "cannot read 'n'"),
        (letters(), "must accept every form"),
        (pynini.union(letters(), pynini.accep("d", weight=0.5)).closure(), "whole and not negative"),
    ],
)
def test_one_that_cannot_be_meant_is_refused(machine, message):
    with pytest.raises(graphot.GraphotError, match=message):
        grammar_of(STEPS).with_constraint("X", machine)
