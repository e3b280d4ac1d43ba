"""Mistakes in rule files get a place and a plain sentence, and no text whatever gets a traceback."""

import random
import re

import pytest
from places import ROOT

import graphot
from graphot.model.files import bundled_folder

HEAD = """level UF |_|
level SF /_/
class V = a e i o
class C = d l n s t w
features voice nasal
  t - 0
  d + 0
  n + +
"""
GEN = "gen UF => SF\n  may delete\n"


def refusal(text, form=None, kind=graphot.RuleError):
    with pytest.raises(kind) as caught:
        grammar = graphot.parse(text)
        if form is not None:
            grammar.evaluate(form)
    return caught.value


@pytest.mark.parametrize(
    ("before", "line", "at", "says"),
    [
        ("", "clas X = a", "clas", "Did you mean 'class'?"),
        ("", "# a remark", "#", "begins with '%'"),
        ("", "gen UF -> SF", "->", "joined by '=>'"),
        ("", "gen UF => FS", "FS", "There is no level 'FS'"),
        ("", "may t -> d", "may", "is indented"),
        (GEN, "level SF [_]", "SF", "already"),
        (GEN, "class X = {a, e}", "{a", "without brackets"),
        (GEN, "alias a = e", "a =", "cannot be an alias"),
        (GEN, "rank Mx", "Mx", "There is no constraint 'Mx'"),
        (GEN, "expect under Mx", "Mx", "There is no constraint 'Mx'"),
        (GEN, "features high", "features", "indented line for each segment"),
        (GEN + "features high\n  i +\n", "  u ++", "u", "'++' cannot be one"),
        (GEN, "  t -> d", "t", "'may' if it is optional"),
        (GEN, "  may t => d", "=>", "arrow is '->'"),
        (GEN, "  may t > d / _ V", "/", "arrow is '->'"),
        (GEN + "constraints\n", "  Cluster : *CC", "*", "without a '*'"),
        (GEN, "  may t -> d / V", "", "needs a '_'"),
        (GEN, "  may t ->", "", "Write ∅"),
        (GEN, "  may t -> x", "x", "not a known segment"),
        (GEN, "  may V -> C", "C", "Put 'any' before it"),
        (GEN, "  may n -> [-voice]", "n", "changes no segment"),
        (GEN, "  may [+voice -> t", "->", "A '[' has no ']'"),
        (GEN, "  may delete : Max", ":", "take no marks"),
        (GEN, "  may delete t / _ #", "/", "write a rule"),
        (GEN, "  may insert #", "#", "one or more segments"),
        (GEN, "  may insert a, at most 0", "0", "from 1 to"),
        (GEN, "  may change voiec", "voiec", "Did you mean 'voice'?"),
        (GEN, "  syllabify (C) (V)", "C", "The nucleus is"),
        (GEN + "constraints\n", "  X : Coda", "Coda", "Did you mean 'coda'?"),
        (GEN + "constraints\n", "  X : Vowel", "Vowel", "There is no class 'Vowel'"),
        (GEN + "constraints\n", "  X : nasal", "nasal", "Did you mean '[+nasal]'?"),
        (GEN + "constraints\n", "  X : Max", "Max", "Did you mean 'max'?"),
        (GEN + "constraints\n", "  X : C*", "C", "would match everywhere"),
        (GEN + "constraints\n", "  X : both A and X", "A", "'A' is not a pattern"),
        (GEN + "constraints\n", "  X-{y} : x for x in V", "X", "can have {x}"),
        (GEN + "constraints on SF\n", "  X : max V", "V", "belongs under 'constraints on … => SF'"),
        (GEN + "data\n", "  ta -> da", "ta", "joined by '=>'"),
        (GEN + "inputs\n", "  ta => da", "ta", "forms alone"),
    ],
)
def test_a_mistake_is_pointed_at_and_explained(before, line, at, says):
    error = refusal(HEAD + before + line + "\n")
    assert says in error.message
    assert error.place.line == (HEAD + before).count("\n") + 1
    assert line[error.place.column - 1 :].startswith(at) and (at or error.place.column == len(line) + 1)


def test_a_misspelt_mark_is_no_new_constraint_where_the_constraints_are_listed():
    assert "Did you mean 'Max'?" in refusal("constraints\n  Max\ntableau a\n  b : Mxa\n").message


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "  may t -> d / a " + "segment " * 25 + "_",
        "  must t -> d / _ " + "segment " * 25 + "a",
        "  may " + "segment " * 12 + "-> ∅",
        "  may t -> " + "any segment " * 12,
        "  may t -> d / " + "(" * 500 + "a" + ")" * 500 + " _",
        "  may t -> d / " + '( ")" ' * 500 + "a" + ")" * 500 + " _",
        "  may t -> d : 1000001 Ident",
        "  may t -> d : " + "x" * 30_000,
        "constraints\n  X : a " + "segment " * 25,
        "constraints\n  X : " + "(C) (V) " * 2_000 + "a",
        "segments " + " ".join(f"s{n}" for n in range(980)) + "\nconstraints" + "\n  X{x} : x for x in segment" * 11,
        "  may t -> d\n" + "\n".join(["  may segment segment segment segment segment -> a"] * 2),
        "continuum F = 0 to 1000 by 0.001",
        "segments " + " ".join(f"s{number}" for number in range(2_000)),
    ],
    ids=lambda line: line[:30],
)
def test_past_a_limit_the_rule_is_named(line):
    text = HEAD + "gen UF => SF\n  may e -> i\n" + line
    assert refusal(text, "tatedi" * 6, graphot.LimitError).place.line == text.count("\n") + 1


def test_long_formulas_and_templates_are_no_trouble():
    text = HEAD + GEN + "constraints\n  " + "x" * 60 + " : max\n"
    assert "no usable number" in refusal(text + "start all = " + "-" * 5_000 + "1").message
    assert "no constraint" in refusal(text + "rank " + "".join(f"{{a{n}}}" for n in range(30)) + "y").message


PAGE = (ROOT / "docs" / "rules.md").read_text("utf-8")
SAMPLES = [text for text in re.findall(r"(?ms)^```ot[^\n]*\n(.*?)^```", PAGE) if "extends" not in text]
SAMPLES += [(bundled_folder() / f"{name}.ot").read_text("utf-8") for name in ("bon", "syllables", "opacity")]
WORDS = sorted({word for text in SAMPLES for word in text.split()})
ODD = [
    *'()[]{}"%*#+.√∅_/,:=?0-αβ\t\u00a0\u0303\u2028²',
    '""',
    "\n",
    "\n  ",
    "1e999",
    "9" * 400,
    "...",
    "{x²}",
    "extends",
]


def mutant(rng):
    """A working file with a few words, signs or lines changed."""
    pieces = re.findall(r"\s+|\w+|.", rng.choice(SAMPLES))
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, kind = rng.randrange(len(pieces)), rng.randrange(7)
        own = rng.choice(pieces)
        line = "\n" + rng.choice(rng.choice([*SAMPLES, *["".join(pieces)] * 20]).split("\n")) + "\n"
        new = ["", rng.choice(ODD), rng.choice(WORDS), f" {rng.choice(WORDS)} ", own, f" {own} ", line][kind]
        if kind == 6:
            at = rng.choice([index for index, piece in enumerate(pieces) if "\n" in piece] or [at])
        pieces[at : at + (kind == 0 or (kind < 6 and rng.random() < 0.5))] = [new]
    return "".join(pieces)


def is_accepted(text):
    try:
        repr(graphot.parse(text).check())
    except graphot.GraphotError as error:
        assert str(error)
        return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_damaged_files_are_read_or_refused(seed):
    rng = random.Random(seed)
    accepted = sum(is_accepted(mutant(rng)) for _ in range(100))
    assert 5 < accepted < 95


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: text.replace("ü", "u\u0308").replace("ş", "s\u0327").encode(),
        lambda text: text.replace("\n  ", "\n\t").replace("\n", "  \n\n").encode(),
        lambda text: text.replace(" ", "\u00a0").replace("=>", "=>\u200b").encode(),
        lambda text: text.replace("=>", "⇒").replace(">>", "≫").replace("[-", "[−").encode(),
    ],
)
def test_files_as_people_save_them(saved, tmp_path):
    (tmp_path / "turkish.ot").write_bytes(saved((bundled_folder() / "turkish.ot").read_text("utf-8")))
    assert repr(graphot.load(tmp_path / "turkish.ot").check()) == repr(graphot.load("turkish").check())
