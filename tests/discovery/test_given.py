"""`discover` with a GEN and constraints that are given."""

import random
from itertools import product

import pytest

import graphot

DEVOICING = """
level UF |_|
level SF /_/
class V = a e i
class C = p b t d k g
features from ipa
gen UF => SF
  may change voice in C
  may delete C
constraints
  *Final : [C +voice] #
  *VTV   : V [-voice] V
  Max    : max
  Ident  : ident voice
"""
WORDS = {"a": "tak", "a+pl": "tage", "b": "bit", "b+pl": "bide", "c": "dep", "c+pl": "depe", "d": "kat", "d+pl": "kate"}


def gives(found, words):
    grammar = graphot.parse(found.rules)
    heard = {meaning: {path.forms[-1] for path in grammar.evaluate(meaning).winners} for meaning in words}
    last = grammar.compiled.levels[-1]
    return all({last.given_as(own, [form]) for own in heard[meaning]} == {form} for meaning, form in words.items())


def test_only_the_lexicon_and_the_ranking_are_found():
    found = graphot.discover(WORDS, grammar=graphot.parse(DEVOICING + "rank Ident >> *Final\nexpect\n  bad => bad"))
    assert found.lexicon == {"a": "tag", "b": "bid", "c": "dep", "d": "kat", "pl": "e"}
    assert set(found.grammar.constraints) == {"*Final", "*VTV", "Max", "Ident"}
    assert found.settings.decision == "ot" and gives(found, WORDS) and "g → k" in repr(found)


def test_a_grammars_own_lexicon_is_replaced():
    rules = "level Sense of names" + DEVOICING + "gen Sense => UF\n  look up\nlexicon\n  a = bib\n"
    assert graphot.discover(WORDS, grammar=graphot.parse(rules)).lexicon["a"] == "tag"


def test_strata_are_ranked_apart():
    found = graphot.discover(WORDS, grammar=graphot.parse(DEVOICING + "stratum Stem\nstratum Word\n"))
    assert found.error == 0 and gives(found, WORDS)


def test_a_fixed_ranking_holds_and_weights_stand_in():
    found = graphot.discover(WORDS, grammar=graphot.parse(DEVOICING + "fix Ident >> *Final\nfix Ident >> *VTV"))
    assert found.settings.decision == "maxent" and found.error > 0 and "No ranking" in repr(found)


def test_a_form_that_gen_cannot_reach_is_unexplained():
    found = graphot.discover(WORDS | {"e": "tik", "e+pl": "take"}, grammar=graphot.parse(DEVOICING))
    assert len(found.unexplained) == 1 and found.unexplained["meaning"][0] in ("e", "e+pl")


def test_only_the_variant_that_is_not_given_is_unexplained():
    found = graphot.discover([*WORDS.items(), ("a+pl", "tige")], grammar=graphot.parse(DEVOICING))
    assert found.unexplained.values.tolist() == [["a+pl", "tige", "tage"]]


def test_mistakes_are_named():
    with pytest.raises(graphot.DataError, match=r"form of e.*unknown symbol 'x'"):
        graphot.discover(WORDS | {"e": "tax"}, grammar=graphot.parse(DEVOICING))
    with pytest.raises(graphot.SettingsError, match="needs a GEN"):
        graphot.discover(WORDS, grammar=graphot.parse("tableau a\n  b : X"))


@pytest.mark.parametrize("seed", range(5))
def test_random_languages_of_stress_and_length(seed):
    grammar = graphot.load("stress-length")
    rank = " >> ".join(random.Random(seed).sample(list(grammar.constraints), 6))
    shapes, level = ["{}a", "{}aː", "ˈ{}a", "ˈ{}aː"], grammar.compiled.levels[-1]
    words = {
        f"r{r}+s{s}": level.unparsed(
            grammar.evaluate(f"{root.format('p')}+{suffix.format('k')}", rank=rank).winners[0].forms[-1]
        )
        for (r, root), (s, suffix) in product(enumerate(shapes), repeat=2)
    }
    found = graphot.discover(words, grammar=grammar)
    assert found.settings.decision == "ot" and gives(found, words)


@pytest.mark.slow
def test_tesars_languages(shared, cli):
    printed = cli(
        "discover",
        shared / "paradigms" / "paka.tsv",
        "--grammar",
        "stress-length",
        "--by",
        "language",
        "-o",
        "l.ot",
        "--json",
    )
    assert len(printed["sets"]) == 24 and printed["error"] == 0
    assert graphot.load("l-7.ot").settings.decision == "ot"
