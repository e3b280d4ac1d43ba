"""Which cycles a form passes, and what each of them sees."""

import pytest

import graphot

HEAD = """
level UF |_|
level SF /_/
class V = a i
class C = k t d
morphemes Late = ik
morphemes Early = at
morphemes prefix = ti
gen UF => SF
  may d -> t
  erase +
constraints
  *d    : d #
  Ident : ident
rank *d >> Ident
settings
  noise 0
"""
TWO = "stratum Stem\n  add Early\nstratum Word\n  add Late\n"


def cycles(text, form):
    return [(step.stratum, step.output) for step in graphot.parse(text).evaluate(form).winners[0].passes]


@pytest.mark.parametrize(
    ("strata", "form", "expected"),
    [
        ("stratum S", "kad+a+i", "S:kadai"),
        ("stratum S cyclic", "kad+a+i", "S:kat S:kata S:katai"),
        ("stratum S cyclic from the first affix", "kad+a+i", "S:kada S:kadai"),
        ("stratum S cyclic from the first affix", "kad", "S:kat"),
        (TWO, "kad+at+ik", "Stem:kadat Word:kadatik"),
        (TWO, "kad+ik+a", "Stem:kat Word:katika"),
        ("stratum S\nstratum W\n  add prefix", "ti+kadad+a", "S:kadada W:tikadada"),
        ("stratum S cyclic", "ti+kadad+a", "S:kadat S:kadata S:tikadata"),
        ("stratum W\nstratum P", "kad ad", "W:kat W:at P:kat#at"),
        ("stratum W\n  rank *d >> Ident\ncophonology Early\n  rank Ident >> *d", "kad+at+ad", "Early:kadat W:kadatat"),
    ],
)
def test_morphemes_enter_in_their_cycles(strata, form, expected):
    text = (HEAD.replace("rank *d >> Ident\n", "") if "rank" in strata else HEAD) + strata
    assert " ".join(f"{name}:{output.replace(' ', '#')}" for name, output in cycles(text, form)) == expected


def test_an_affix_cannot_enter_before_its_stem():
    with pytest.raises(graphot.DataError, match=r"at enters at Stem, but .* only at Word"):
        cycles(HEAD + TWO, "kad+ik+at")


def test_a_morpheme_that_may_be_a_late_prefix_is_not_taken_for_the_root():
    with pytest.raises(graphot.DataError, match="ik enters at Word, and could be a prefix or the root"):
        cycles(HEAD + TWO, "ik+kad")
    assert cycles(HEAD + TWO, "ik+√kad") == [("Stem", "kat"), ("Word", "ikkat")]
    assert cycles(HEAD + TWO, "ik") == [("Word", "ik")]


def test_in_parallel_all_morphemes_are_there_at_once():
    grammar = graphot.parse(HEAD + TWO)
    assert list(grammar.evaluate("kad+ik").outputs) == ["katik"]
    assert list(grammar.evaluate("kad+ik", strata="parallel").outputs) == ["kadik"]


def test_a_ranking_names_a_constraint_in_one_stratum_or_in_all():
    grammar = graphot.parse(HEAD + TWO)
    assert list(grammar.evaluate("kad", rank="Ident (Stem)").outputs) == ["kat"]
    assert list(grammar.evaluate("kad+ik", rank="Ident (Stem)").outputs) == ["kadik"]
    assert list(grammar.evaluate("kad", rank="Ident").outputs) == ["kad"]


def test_a_value_of_one_stratum_goes_before_that_of_all():
    ranking = graphot.parse(HEAD + "stratum S\n  start *d = 1\nstratum W\nstart *d = 500").ranking()
    assert [ranking.values[ranking.index[name]] for name in ("*d (S)", "*d (W)")] == [1, 500]


PROSODY = """
level UF |_|
level SF /_/
spelling ipa
class V = a o u
class C = l m s t
morphemes prefix = um
gen UF => SF
  may move prefix
  syllabify (C) V (C)
  foot without secondary stress
constraints
  Onset    : . nucleus
  Keep     : stressed -> unstressed
  Trochee  : "(" C* [V unstressed]
  Parse    : [V unfooted]
  Edgemost : align prefix left with word left counting segment
stratum Word
  rank Onset, Trochee >> Parse, Edgemost
stratum Phrase
  rank Onset >> Keep >> Trochee >> Parse, Edgemost
"""


def test_words_that_share_a_syllable_keep_their_own_feet():
    assert list(graphot.parse(PROSODY).evaluate("talos alas").winning) == ["(ˈta.lo).(ˈs#a.las)"]


def test_each_footing_of_a_phrase_is_one_candidate():
    step = graphot.parse(PROSODY).evaluate("talos alas").steps[-1]
    forms = [path.forms[-1] for path in step.best(1_000)]
    assert len(forms) == len(set(forms)) == step.candidates and {form.count("ˈ") for form in forms} == {2}


def test_an_infix_that_moves_out_leaves_its_root_whole():
    winners = graphot.parse(PROSODY).evaluate("um+sulat", rank="Edgemost (Phrase)").winning
    assert {form.count("+") for form in winners} == {1}


def test_the_closest_derivation_has_the_best_parse():
    assert graphot.parse(PROSODY).evaluate("talos", "taˈlos").winners[0].forms[-1] == "ta.(ˈlos)"
    loser = graphot.parse(PROSODY + "inputs\n  tatata").evaluate("tatata", "ˈtatata", rank="Trochee >> Parse")
    assert loser.winners[0].forms[-1] == "(ˈta.ta).ta"


def test_levels_above_and_below_are_steps_of_their_own():
    text = HEAD.replace("level UF", "level Meaning of names\nlevel UF").replace("class V", "level PF [_]\nclass V")
    text = text.replace("constraints\n  *d    : d #", "constraints on SF\n  *d : d #\nconstraints on UF => SF")
    text += "gen Meaning => UF\n  look up\nlexicon\n  dog = kad\ngen SF => PF\n  must a -> i\n"
    winner = graphot.parse(text + "stratum S on UF => SF\nstratum W").evaluate("dog").winners[0]
    assert winner.forms == ("dog", "kad", "kat", "kit")
    assert [(step.level, step.stratum) for step in winner.passes] == [("UF", ""), ("SF", "S"), ("SF", "W"), ("PF", "")]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["campa", "tagalog", "nootka", "shona", "mende", "japanese", "indonesian"])
def test_one_stratum_gives_what_no_stratum_does(name):
    plain, stratal = graphot.load(name), graphot.parse(f"extends {name}\nstratum Word on UF => SF")
    for expected in plain.compiled.written.expectations[:3]:
        one, other = (grammar.evaluate(expected.input).winners[0] for grammar in (plain, stratal))
        assert other.forms[-1] == one.forms[-1]
        assert other.violations == {f"{name} (Word)": marks for name, marks in one.violations.items()}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("stratum S\nstratum S", "stratum S already"),
        ("stratum S\n  add Lat", "class of morphemes.*'Late'"),
        ("stratum S\n  add V", "class of morphemes"),
        ("cophonology Loan", "class of morphemes"),
        ("stratum S\n  add words\nstratum W\n  add Late", "No affix can enter after S"),
        ("stratum S\n  add Late\nstratum W\n  add Late", "S adds these already"),
        ("stratum S\n  rank *d (W) >> Ident\nstratum W", "block of S, but it names a constraint of W"),
        ("stratum S\nrank *d(S) >> Ident", r"as in '\*d \(S\)'"),
        ("stratum S\n  *d >> Ident", "begins with 'rank'"),
        ("stratum S\nrank Ident >> *d", "circle.*indented"),
        ("stratum S\n  rank Idnt", "Idnt.*Ident"),
    ],
)
def test_a_mistake_is_named(lines, message):
    with pytest.raises(graphot.RuleError, match=message):
        graphot.parse(HEAD + lines).evaluate("kad")
