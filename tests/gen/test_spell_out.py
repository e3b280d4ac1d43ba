"""Lexical entries that stand around their stems, or depend on their neighbours."""

import pytest

import graphot

RULES = """
level Meaning “_” of names
level UF |_|
class V = a i o
class C = k n s t
gen Meaning => UF
  look up
lexicon
  dog = tak
  cat = sa
  ox  = oks
  nom = i
  nom / after V = ka
  nom / with ox = on
  the = a_
  the / before V = an_
  my  = no_ti
  dog+my = kis
  cat+my / alone = nasi
"""


@pytest.mark.parametrize(
    ("meaning", "form"),
    [
        ("dog+nom", "tak+i"),
        ("cat+nom", "sa+ka"),
        ("ox+nom", "oks+on"),
        ("the+ox", "an+√oks"),
        ("cat+the", "a+√sa"),
        ("ox+my+the", "a+no+√oks+ti"),
        ("dog+my+nom", "kis+i"),
        ("cat+my", "nasi"),
        ("cat+my+nom", "no+√sa+ti+ka"),
    ],
)
def test_each_meaning_has_one_form(meaning, form):
    assert graphot.parse(RULES).distribution(meaning) == {form: 1}


def test_only_the_unknown_morpheme_is_blamed():
    with pytest.raises(graphot.GraphotError, match=r"nothing for 'cow'(?! or)"):
        graphot.parse(RULES).evaluate("cow+nom")
