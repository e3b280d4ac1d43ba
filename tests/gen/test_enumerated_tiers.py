"""Tiers against an enumeration of all associations, and the constructs in combination."""

import random
import re
import unicodedata
from collections import Counter
from itertools import combinations, pairwise, product
from typing import NamedTuple

import pytest
from derivations import candidates, grammar_of, paths_of, row, syllabifications

import graphot
from graphot.graph.paths import read_paths

ACCENTS = {"": "", "H": "\u0301", "L": "\u0300", "HL": "\u0302", "LH": "\u030c"}
TONES = "tier tone = H L on V, at most 2\n"
CHANGES = [
    "link tone",
    "unlink tone",
    "spread tone leftwards",
    "spread tone rightwards",
    "insert L",
    "delete tone",
    "fuse H",
]

CONSTRAINTS = {
    "Max": "max tone",
    "Max-H": "max H",
    "Dep": "dep tone",
    "Max-link": "max links of tone",
    "Dep-link-H": "dep links of H",
    "Uniformity": "uniformity tone",
    "Anchor-L": "anchor tone left",
    "Anchor-R": "anchor H right",
    "Ident": "ident tone",
    "OCP": "H H on tier tone",
    "Float": "floating",
    "Contour": "contour",
    "Toneless": "[V -tone]",
    "Long": "continued",
    "Align": "align H right with word right counting V",
}


class Tone(NamedTuple):
    """`bearers` are numbers of the input's vowels, and `sources` of its tones."""

    value: str
    bearers: tuple = ()
    sources: tuple = ()


INPUTS = {
    "títù": [Tone("H", (0,)), Tone("L", (1,))],
    "títúti": [Tone("H", (0, 1))],
    "tí+tú": [Tone("H", (0,)), Tone("H", (1,))],
    "tí|túti": [Tone("H", (0,)), Tone("H", (1,))],
    "titu+HL": [Tone("H"), Tone("L")],
    "H+tìtù": [Tone("H"), Tone("L", (0, 1))],
    "tǐ‿+tú": [Tone("L", (0,)), Tone("H", (0, 1))],
    "títutí": [Tone("H", (0,)), Tone("H", (2,))],
    "tî+H+tu": [Tone("H", (0,)), Tone("L", (0,)), Tone("H")],
}


def melodies(tones, allowed):
    """Each row of tones that is left after deletion and fusion, with no bearers yet."""
    for size in range(len(tones) + 1) if "delete tone" in allowed else [len(tones)]:
        for kept in combinations(range(len(tones)), size):
            for joins in product((False, True), repeat=max(size - 1, 0)):
                made = [Tone(tones[at].value, (), (at,)) for at in kept[:1]]
                for at, joined in zip(kept[1:], joins, strict=True):
                    if not joined:
                        made.append(Tone(tones[at].value, (), (at,)))
                    elif "fuse H" in allowed and made[-1].value == tones[at].value == "H":
                        made[-1] = made[-1]._replace(sources=(*made[-1].sources, at))
                    else:
                        break
                else:
                    yield made


def associations(melody, vowels, inserting, made=()):
    """Each tone floats or has a run of vowels. No lines cross, and no tone floats inside a contour."""
    linked = [tone for tone in made if tone.bearers]
    last = vowels.index(linked[-1].bearers[-1]) if linked else 0
    first = last + bool(linked and not made[-1].bearers)
    runs = [
        tuple(vowels[start:end]) for start in range(first, len(vowels)) for end in range(start + 1, len(vowels) + 1)
    ]
    runs = [run for run in runs if sum(run[0] in tone.bearers for tone in made) < 2]
    if melody:
        follows_inserted = made and not made[-1].sources and made[-1].value == melody[0].value
        own = [run for run in runs if not (follows_inserted and made[-1].bearers == run[:1])]
        for run in own if melody[0].sources[1:] else [(), *own]:
            yield from associations(melody[1:], vowels, inserting, (*made, melody[0]._replace(bearers=run)))
    else:
        yield made
    for run in runs if inserting else ():
        if not any(not tone.sources and tone.bearers[0] == run[0] for tone in made):
            yield from associations(melody, vowels, inserting, (*made, Tone("L", run)))


def is_allowed(tones, made, vowels, allowed):
    leftwards, rightwards = (f"spread tone {way}" in allowed for way in ("leftwards", "rightwards"))
    for tone in made:
        old = {bearer for at in tone.sources for bearer in tones[at].bearers if bearer in vowels}
        kept = [at for at, bearer in enumerate(tone.bearers) if bearer in old]
        if old - {*tone.bearers} and "unlink tone" not in allowed:
            return False
        if kept and ((kept[0] and not leftwards) or (kept[-1] < len(tone.bearers) - 1 and not rightwards)):
            return False
        is_new, spreads = tone.bearers and not kept, leftwards or rightwards
        if is_new and ((tone.sources and "link tone" not in allowed) or (tone.bearers[1:] and not spreads)):
            return False
    return True


def marks_of(tones, made, vowels):
    after = {at: tone for tone in made for at in tone.sources}

    def on(own, vowel):
        return [tone.value for tone in own if vowel in tone.bearers]

    def moved(at, end):
        return tones[at].bearers and after[at].bearers[end:][:1] != (tones[at].bearers[end],)

    return {
        "Max": len(tones) - len(after),
        "Max-H": sum(tone.value == "H" and at not in after for at, tone in enumerate(tones)),
        "Dep": sum(not tone.sources for tone in made),
        "Max-link": sum(at not in after or b not in after[at].bearers for at, t in enumerate(tones) for b in t.bearers),
        "Dep-link-H": sum(
            all(b not in tones[at].bearers for at in t.sources) for t in made if t.value == "H" for b in t.bearers
        ),
        "Uniformity": sum(len(tone.sources[1:]) for tone in made),
        "Anchor-L": sum(bool(moved(at, 0)) for at in after),
        "Anchor-R": sum(bool(moved(at, -1)) for at in after if tones[at].value == "H"),
        "Ident": sum(on(tones, vowel) != on(made, vowel) for vowel in vowels),
        "OCP": sum(one.value == other.value == "H" for one, other in pairwise(made)),
        "Float": sum(not tone.bearers for tone in made),
        "Contour": sum(len(on(made, vowel)) > 1 for vowel in vowels),
        "Toneless": sum(not on(made, vowel) for vowel in vowels),
        "Long": sum(len(tone.bearers[1:]) for tone in made),
        "Align": sum(len(vowels) - 1 - vowels.index(t.bearers[-1]) for t in made if t.value == "H" and t.bearers),
    }


def structure_of(path):
    """The tones of a candidate, each with the places of its vowels."""
    form, (tier,) = path.symbols[-1], path.levels[-1].inventory.tiers
    vowels = [at for at, symbol in enumerate(form) if symbol.text in "iu"]
    return tuple((found.value, tuple(map(vowels.index, found.bearers))) for found in tier.autosegments(form))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(72))
def test_associations_and_their_marks_agree_with_enumeration(seed):
    rng, (form, tones) = random.Random(seed), list(INPUTS.items())[seed % len(INPUTS)]
    allowed, deleting = rng.sample(CHANGES, rng.randint(1, 5)), rng.random() < 0.4
    letters, expected = re.sub("[^iu]", "", unicodedata.normalize("NFD", form)), Counter()
    for kept in product((True, False) if deleting else (True,), repeat=len(letters)):
        vowels = [at for at in range(len(letters)) if kept[at]]
        for melody in melodies(tones, allowed):
            for made in associations(melody, vowels, "insert L" in allowed):
                # An inserted tone is ordered among the floating ones in one way only.
                if is_allowed(tones, made, vowels, allowed) and not (
                    any(not t.sources for t in made) and any(not t.bearers for t in made)
                ):
                    links = tuple((tone.value, tuple(map(vowels.index, tone.bearers))) for tone in made)
                    pitches = ("".join(dict.fromkeys(t.value for t in made if v in t.bearers)) for v in vowels)
                    heard = "".join(letters[v] + ACCENTS[own] for v, own in zip(vowels, pitches, strict=True))
                    expected[links, *row(heard, marks_of(tones, made, vowels))] += 1
    lines = [f"may {change}" for change in allowed] + ["may delete V"] * deleting
    found = Counter(
        (structure_of(path), *row(re.sub("[tHL+∅]", "", unicodedata.normalize("NFD", path.forms[-1])), path.violations))
        for path in paths_of(grammar_of(lines, CONSTRAINTS, TONES), form)
        if not {"Dep", "Float"} <= path.violations.keys()
    )
    assert found == expected
    counts = [grammar_of(lines, constraints, TONES).evaluate(form).candidates for constraints in (CONSTRAINTS, {})]
    assert counts[0] == counts[1]


@pytest.mark.parametrize("word", ["titi", "tindu", "itun"])
def test_weight_and_geminates_follow_from_moras(word):
    constraints = {"Heavy": "heavy", "Light": "light", "Geminate": "geminate", "Onset": ". nucleus", "C": "C"}
    constraints |= {"Dep": "dep μ", "Dep-C": "dep", "Three": ". μ μ μ on tier mora", "Weightless": "[coda -μ]"}
    expected = Counter()
    for added in product(*(("", "μ") if letter in "iu" else ("", "μ", "μ=") for letter in word)):
        text = "".join(letter + more for letter, more in zip(word, added, strict=True))
        for syllables in syllabifications(text, "(=|[tdn])?[iu]μ?([tdn]μ?)?"):
            moras = [1 + syllable.count("μ") for syllable in syllables]
            marks = {"Heavy": sum(n > 1 for n in moras), "Light": moras.count(1), "Three": moras.count(3)}
            marks |= {"Geminate": text.count("="), "Dep": text.count("μ"), "C": len(re.findall("[tdn]", word))}
            marks |= {
                "Onset": sum(s[0] in "iu" for s in syllables),
                "Weightless": sum(s[-1] in "tdn" for s in syllables),
            }
            spelled = re.sub("(?<=[iu])μ|=", "ː", ".".join(syllables)).replace("μ", "")
            expected[row(spelled, marks)] += 1
    grammar = grammar_of(["may insert μ", "syllabify (C) V (C)"], constraints, "tier mora = μ on V C\n")
    assert candidates(grammar, word) == expected


def test_a_feature_spreads_as_a_tone_does_and_changes_its_bearers():
    constraints = {
        "Ident": "ident back",
        "Link": "dep links of back",
        "Max": "max back",
        "Two": "back back on tier back",
    }
    grammar = grammar_of(["may spread back", "may delete back"], constraints, "tier back = +back -back on V\n")
    spread = {"Ident": 1, "Link": 1, "Max": 1}
    assert candidates(grammar, "tu+ti") == Counter([row("tuti", {"Two": 1}), row("tutu", spread), row("titi", spread)])


COMBINED = {
    "copy RED": {
        "Max-BR": "max between base and reduplicant",
        "Ident-BR": "ident voice, tone between base and reduplicant",
        "Contiguity-BR": "contiguity between base and reduplicant",
        "Dep-BR": "dep between base and reduplicant",
    },
    "may move prefix": {"Edge": "align prefix left", "Contiguity": "contiguity in root"},
    "may spread H": {"Link": "dep links of H", "Toneless": "[V -H]"},
    "may delete H": {"Max-H": "max H", "OCP": "H H on tier tone"},
    "may fuse C": {"Uniformity": "uniformity", "CC": "C C"},
    "may delete V": {"Max": "max", "Anchor": "anchor root right with word right", "Float": "floating"},
    "may insert i": {"Dep": "dep", "NoCoda": "coda"},
    "may change voice": {"Ident": "ident voice in onset", "Voice": "d"},
    "may swap C": {"Linearity": "linearity", "TN": "t n"},
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_combined_constructs_have_the_marks_of_each_constraint_alone_and_a_search_finds_their_winners(
    seed, monkeypatch
):
    rng = random.Random(seed)
    lines = rng.sample(list(COMBINED), 3)
    lines = lines if seed % 2 or "copy RED" in lines else ["copy RED", *lines[1:]]
    constraints = {name: test for line in lines for name, test in COMBINED[line].items()}
    lines, more = [*lines, "syllabify C* V C*"], "tier tone = H on V\nmorphemes prefix = un\n"
    form = "RED+tnú" if "copy RED" in lines else "un+títd"
    grammar = grammar_of(lines, constraints, more)
    together = candidates(grammar, form)
    for name in rng.sample(list(constraints), 3):
        alone = Counter(
            (output, tuple(mark for mark in marks if mark[0] == name)) for output, marks in together.elements()
        )
        assert candidates(grammar_of(lines, {name: constraints[name]}, more), form) == alone
    order = rng.sample(list(constraints), len(constraints))
    best = min([dict(marks).get(name, 0) for name in order] for _, marks in together)
    winners = Counter({key: n for key, n in together.items() if [dict(key[1]).get(name, 0) for name in order] == best})
    monkeypatch.setattr(graphot.gen.compiler.Compiler, "is_large", lambda self, request: True)
    evaluation = grammar.evaluate(form, rank=" >> ".join(order))
    paths = read_paths(evaluation.optimal, evaluation.optimal.paths(), evaluation.levels)
    assert Counter(row(re.sub("[∅+]", "", path.forms[-1]), path.violations) for path in paths) == winners
    assert evaluation.candidates == together.total()


def test_an_autosegment_stays_of_its_morpheme():
    constraints = {
        "Float": "[floating prefix]",
        "Edge": "align [H prefix] right with word right counting V",
        "Link": "dep links of [H prefix]",
        "OnRoot": "dep links of H in root",
        "Two": "[H prefix] [H root] on tier tone",
    }
    grammar = grammar_of(["may link H", "may fuse H"], constraints, "tier tone = H on V\n")
    linked = {"Link": 1, "OnRoot": 1, "Two": 1}
    rows = [
        row("Htitutí", {"Float": 1, "Two": 1}),
        row("títutí", linked | {"Edge": 2}),
        row("titútí", linked | {"Edge": 1}),
    ]
    assert candidates(grammar, "H+titutí") == Counter([*rows, row("titutí", {})])
