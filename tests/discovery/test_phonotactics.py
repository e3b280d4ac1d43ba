"""Grammars of one level, against enumeration; and `discover` on forms alone."""

import math
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
from random_languages import word_list
from scipy.stats import spearmanr

import graphot
from graphot.engine import acceptors

RULES = """
level Word [_]
class V = a i
class C = t
constraints
  NoCoda   : [^V] {C #}
  Agree    : a i on tier V
  *Two     : length 2
  *Long    : length over 3
  *Segment : segment
start NoCoda = 1.5
start Agree = 0.7
start *Two = -1
start *Long = 3
start *Segment = 1.2
settings
  decision maxent
"""


def cost(word):
    codas, clashes = len(re.findall("t(?=t|$)", word)), word.replace("t", "").count("ai")
    return 1.5 * codas + 0.7 * clashes - (len(word) == 2) + 3 * max(len(word) - 3, 0) + 1.2 * len(word)


def strings(longest):
    return ["".join(letters) for size in range(longest + 1) for letters in product("ait", repeat=size)]


def test_probabilities_are_those_of_enumeration_and_sum_to_one():
    words = strings(9)
    masses = np.exp([-cost(word) for word in words])
    rows = graphot.parse(RULES).predict([word or "∅" for word in words])
    assert [row.probability for row in rows] == pytest.approx(masses / masses.sum(), rel=1e-7)
    assert sum(row.probability for row in rows) == pytest.approx(1, abs=1e-9)


def test_a_word_of_any_length_is_scored_with_its_marks():
    short, long = graphot.parse(RULES).predict(["tatit", "ta" * 400])
    assert (short.violations, short.penalty) == ({"NoCoda": 1, "Agree": 1}, pytest.approx(2.2))
    assert long.log_probability - short.log_probability == pytest.approx(cost("tatit") - cost("ta" * 400))


def test_expected_arcs_are_those_of_enumeration():
    rng = np.random.default_rng(1)
    following, masses, counts = rng.integers(0, 4, (4, 3)).astype(np.int32), rng.random((4, 4)), rng.random(5)
    logs, flows = acceptors.expected(following, masses, counts)
    wanted = np.zeros(masses.size)
    for size, count in enumerate(counts):
        paths = []
        for word in product(range(3), repeat=size):
            state, path = 0, []
            for symbol in word:
                path, state = [*path, 4 * state + symbol], following[state, symbol]
            paths.append([*path, 4 * state + 3])
        odds = masses.ravel()[paths].prod(axis=1)
        assert logs[size] == pytest.approx(math.log(odds.sum()))
        np.add.at(wanted, paths, (count * odds / odds.sum())[:, None])
    assert flows.ravel() == pytest.approx(wanted)


def test_words_are_drawn_by_their_probabilities():
    grammar = graphot.parse(RULES)
    firsts = Counter(grammar.sample(1, length=2, seed=seed)[0].output for seed in range(300))
    masses = {word: math.exp(-cost(word)) for word in strings(2) if len(word) == 2}
    assert all(
        firsts[word] / 300 == pytest.approx(mass / sum(masses.values()), abs=0.06) for word, mass in masses.items()
    )
    drawn = [row.output for row in grammar.sample(20, length=2, data=["ta", "aa"])]
    assert sorted(drawn) == sorted(masses.keys() - {"ta", "aa"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("*Long = 3\nstart *Segment = 1.2", "*Long = 0\nstart *Segment = 0.1", "cannot sum to one"),
        ("decision maxent", "decision ot", "decision maxent"),
        ("a i on tier V", "a + i", "patterns of segments"),
    ],
)
def test_what_has_no_probabilities_is_refused(old, new, message):
    with pytest.raises(graphot.GraphotError, match=message):
        graphot.parse(RULES.replace(old, new)).predict(["ta"])


@pytest.mark.parametrize(
    "command",
    ["eval ta", "tableau ta", "gen ta", "learn", "fit", "solve", "typology ta", "check", "allows ta", "convert x.txt"],
)
def test_other_commands_say_what_one_level_is_for(command, cli, tmp_path):
    (tmp_path / "one.ot").write_text(RULES + "data\n  ta\n")
    name, *rest = command.split()
    assert "one level" in cli(name, "one.ot", *rest, status=2)


PLANTED = ["no nasal before a voiceless sound", "no final voiced obstruent", "backness harmony", "sibilant harmony"]


@pytest.fixture(scope="module")
def planted():
    good, bad = word_list(7, PLANTED, 2_200)
    return graphot.discover(good[:2_000]), good[2_000:], bad


def test_planted_constraints_and_tiers_are_recovered(planted):
    found, unseen, bad = planted
    assert found.details["tiers"] == ["V", "[+strident]"]
    assert {"*[+nasal] [-voice]", "*[+voice -sonorant] #", "*[+back]…[-back]"} <= {*found.grammar.constraints}
    assert np.median([row.penalty for row in found.predict(unseen)]) < 1
    assert all(min(row.penalty for row in found.predict(own[:100])) > 2 for own in bad)


def test_the_file_gives_each_length_its_share(planted):
    found = planted[0]
    drawn = graphot.parse(found.rules).sample(3_000)
    known = {datum.output for datum in found.grammar.data}
    assert not known & {row.output for row in drawn}
    lengths = [np.mean([len(word.split()) for word in own]) for own in (known, [row.output for row in drawn])]
    assert lengths[1] == pytest.approx(lengths[0], abs=0.3)


def test_tiers_constraints_and_a_limit_can_be_given():
    words = word_list(7, PLANTED, 600)[0]
    found = graphot.discover(words, tier="[+strident]", constraints=2)
    assert len(found.details["constraints"]) == 2 and "V" not in found.details["tiers"]
    mine = f"level Word spaced\nsegments {' '.join({*' '.join(words).split()})}\nfeatures from ipa\nconstraints\n"
    mine += "  NT : [+nasal] [-voice]\n  Idle : [+syllabic]\n  Onset : # [+syllabic]\n"
    weights = {
        own["constraint"]: own["weight"]
        for own in graphot.discover(words, grammar=graphot.parse(mine), constraints=0).details["constraints"]
    }
    assert weights.keys() == {"NT", "Idle", "Onset"} and weights["NT"] > 2 and weights["Idle"] == 0
    assert "NT" in graphot.discover(words, grammar=graphot.parse(mine)).grammar.constraints


def test_a_common_word_counts_once(tmp_path):
    words = list(dict.fromkeys(word_list(7, PLANTED, 80)[0]))
    (tmp_path / "w.tsv").write_text("".join(f"{word}\t{1_000 // at}\n" for at, word in enumerate(words, 1)), "utf-8")
    assert graphot.discover(tmp_path / "w.tsv").details == graphot.discover(words).details


def test_the_ucla_learners_files_open_as_they_are(cli, tmp_path):
    (tmp_path / "features.txt").write_bytes(b"\tsyl\tson\r\nAA\t+\t+\r\nT\t-\t-\r\nN\t-\t+\r\nZH\t-\t0\r\n")
    (tmp_path / "words.txt").write_text("T AA\t300\nN AA\t200\nT AA N AA\t250\nN AA T AA\t250\n")
    (tmp_path / "test.txt").write_text("T AA T AA\tgood\tx\nT N AA AA\tbad\tx\n")
    (tmp_path / "rated.tsv").write_text("word\trating\nT AA\t7\nN AA N AA\t6,5\nAA T\t2\nT N\t1\nZH\t\n")
    cli("discover", "words.txt", "--features", "features.txt", "-o", "g.ot")
    good, bad = cli("predict", "g.ot", "--data", "test.txt", "--json")["rows"]
    assert good["output"] == "T AA T AA" and good["probability"] > 20 * bad["probability"] and bad["violations"]
    rated = cli("predict", "g.ot", "--data", "rated.tsv", "--plot", "r.svg", "--json")
    penalties = [-row["penalty"] for row in rated["rows"][:4]]
    assert rated["correlation"]["rho"] == pytest.approx(spearmanr([7, 6.5, 2, 1], penalties).statistic)
    assert "Rating" in (tmp_path / "r.svg").read_text()
    assert "unknown symbol" in cli("predict", "g.ot", "T Q", status=2)
    assert "CONSTRAINTS" in cli("runs", "show") and len(cli("sample", "g.ot", "-n", 3, "--json")["rows"]) == 3


@pytest.mark.slow
def test_shona_has_height_harmony_on_the_vowel_tier(shared):
    folder = shared / "phonotactics"
    found = graphot.discover(folder / "shona-words.txt", features=folder / "shona-features.txt")
    penalties = {
        row.output[2::4][:2]: row.penalty
        for row in found.predict([f"p {a} r {b} k a" for a in "aeiou" for b in "aeiou"])
    }
    assert "V" in found.details["tiers"]
    assert (
        min(penalties[own] for own in ("ae", "ie", "ue", "ei", "oi", "ao"))
        > max(penalties[own] for own in ("ai", "ii", "ee", "oe")) + 1
    )
