from itertools import product

import pytest
from exact_reference import INPUTS, Toy, outputs, profile

import graphot
from graphot.analysis import typology

SHOES = """
level Buyer |_| of wholes
level Shoe  [_] of wholes
tableau shop
  B : *Expensive, *Uncomfortable
  C : *Expensive, *Ugly
  D : *Expensive
  E : *Uncomfortable, *Ugly
  F : *Uncomfortable
  G : *Ugly
"""


def said(language):
    return tuple(frozenset(winner.outputs) for winner in language.winners.values())


def assert_yields(grammar, language):
    for form, winner in language.winners.items():
        evaluation = grammar.evaluate(form, ranking=language.ranking)
        assert (evaluation.ties, outputs(evaluation.winners)) == (winner.ties, set(winner.outputs))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_typologies_and_contenders_agree_with_trying_every_ranking(seed):
    toy = Toy(seed)
    languages, hidden = toy.grammar.typology(INPUTS), toy.grammar.typology(INPUTS, hidden=True)
    expected = {tuple(map(outputs, winners.values())) for winners in toy.winners.values()}
    assert (set(map(said, languages)), len(languages)) == (expected, len(expected))
    analyses = {tuple(profile(paths[0]) for paths in winners.values()) for winners in toy.winners.values()}
    assert sorted(tuple(map(profile, language.paths)) for language in hidden) == sorted(analyses)
    assert sum(language.analyses for language in languages) == len(analyses)
    for language in languages:
        assert_yields(toy.grammar, language)
    for form in INPUTS:
        found = sorted((profile(contender.path), contender.ties) for contender in toy.grammar.contenders(form))
        assert found == sorted({(profile(winners[form][0]), len(winners[form])) for winners in toy.winners.values()})


@pytest.mark.slow
@pytest.mark.parametrize("decision", ["positive-hg", "hg"])
@pytest.mark.parametrize("seed", range(4))
def test_weighted_typologies_agree_with_a_linear_program_over_all_candidates(seed, decision):
    toy, forms = Toy(seed, strata=False), ["ab", "b"]
    choices = [set(map(profile, toy.candidates[form])) for form in forms]
    languages = toy.grammar.typology(forms, hidden=True, decision=decision)
    found = sorted(tuple(map(profile, language.paths)) for language in languages)
    assert found == sorted(toy.weighted(forms, choices, decision == "hg"))
    for language in languages[:5]:
        assert_yields(toy.grammar, language)


def test_only_three_shoes_can_win():
    """Van Leussen (2020, Figure 2.2)."""
    assert sorted(contender.outputs for contender in graphot.parse(SHOES).contenders("shop")) == [
        ("D",),
        ("F",),
        ("G",),
    ]


def test_basic_syllable_theory():
    """Onsets are optional, or supplied by insertion or deletion; codas are allowed, or avoided in either way."""
    found = sorted(tuple(language.outputs.values()) for language in graphot.load("syllables").typology())
    assert found == sorted(product(["CV"], ["V", "CV", "∅"], ["CVC", "CV.CV", "CV"], ["CV.CV"]))


@pytest.mark.parametrize(
    ("name", "size"), [("hayes_tiny.txt", 4), ("phoment_tiny_padded.txt", 4), ("hayes_ilokano_hiatus.txt", 12)]
)
def test_hayes_typologies(shared, name, size):
    assert len(graphot.load(shared / "samples" / name).typology()) == size


def test_contenders_are_found_among_more_candidates_than_could_be_listed():
    grammar, word = graphot.load("metrical"), " ".join("L" * 20)
    contenders = {profile(contender.path, grammar.constraints) for contender in grammar.contenders(word)}
    assert grammar.evaluate(word).candidates > 10**9
    for first, second in product(grammar.constraints[::2], grammar.constraints[1::2]):
        ranking = {name: at for at, name in enumerate(grammar.constraints)} | {first: 50, second: 40}
        assert profile(grammar.evaluate(word, ranking=ranking).winners[0], grammar.constraints) in contenders


@pytest.mark.parametrize("decision", ["ot", "positive-hg"])
def test_a_typology_that_is_too_large_offers_a_sample(monkeypatch, decision):
    toy = Toy(1)
    everything = set(map(said, toy.grammar.typology(INPUTS, decision=decision)))
    monkeypatch.setattr(typology, "MOST_ANALYSES", 1)
    monkeypatch.setattr(typology, "FEW", 0)
    with pytest.raises(graphot.LimitError, match="`limit`"):
        toy.grammar.typology(INPUTS, decision=decision)
    sample = toy.grammar.typology(INPUTS, limit=3, decision=decision)
    assert (len(sample), sample.complete) == (3, False)
    assert set(map(said, sample)) <= everything
    for language in sample:
        assert_yields(toy.grammar, language)


def test_the_command(cli):
    assert [language["outputs"] for language in cli("typology", "syllables", "CV", "--json")["languages"]] == [
        {"CV": "CV"}
    ]
    cut = cli("typology", "syllables", "--limit", "4", "--json")
    assert (len(cut["languages"]), cut["complete"]) == (4, False)
    assert "9 languages." in cli("typology", "syllables")
    contenders = cli("typology", "devoicing", "bid", "--contenders", "--json")["contenders"]
    assert sorted(path["forms"][1] for path in contenders["bid"]) == ["bi", "bid", "bit"]
    assert "lists no inputs" in cli("typology", "metrical", status=2)


def test_languages_differ_by_their_whole_sets_of_tied_outputs():
    """Under *a, each a becomes any of 11 other segments, but for the forms with bb."""
    segments = " ".join("abcdefghijkl")
    grammar = graphot.parse(
        f"level UF\nlevel SF\nsegments {segments}\ngen UF => SF\n  may change\n"
        "constraints\n  *a : a\n  Ident : ident\n  *bb : b b"
    )
    found = {
        winner.more + len(winner.outputs)
        for language in grammar.typology("aaa")
        for winner in language.winners.values()
    }
    assert found == {1, 11**3 - (2 * 11 - 1)}
    assert any(language.outputs["aaa"].endswith(" ~ 1,307 more") for language in grammar.typology("aaa"))
