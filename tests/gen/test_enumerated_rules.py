"""The rule language against closed formulas, and against enumeration on plain strings."""

import random
import re
from collections import Counter
from itertools import combinations, islice, pairwise, product
from math import comb
from typing import NamedTuple

import pytest

import graphot
from graphot.graph.paths import read_paths

LEVELS = "level UF |_|\nlevel SF /_/\n"
CHART = {"t": "-00", "d": "+00", "i": "0--", "u": "0++", "y": "0-+"}
FEATURES = ("voice", "back", "round")
INVENTORY = (
    LEVELS
    + "features voice back round\n"
    + "".join(f"  {segment} {' '.join(values)}\n" for segment, values in CHART.items())
    + "class C = t d\nclass V = i u y\n"
)


def grammar_of(steps, constraints=()):
    blocks = {"gen UF => SF": steps, "constraints": constraints}
    text = "".join(title + "".join(f"\n  {line}" for line in lines) + "\n" for title, lines in blocks.items())
    return graphot.parse(INVENTORY + text)


def candidates(grammar, form):
    """Every path's output and marks."""
    try:
        lattice = grammar.compiled.lattice(grammar.compiled.request(form))
    except graphot.NoPathError:
        return Counter()
    paths = read_paths(lattice, lattice.paths(), grammar.compiled.written.levels)
    return Counter((path.forms[-1].replace("∅", ""), frozenset(path.violations.items())) for path in paths)


def row(output, marks):
    return output, frozenset((name, int(times)) for name, times in marks.items() if times)


@pytest.mark.parametrize("length", [0, 1, 5, 40])
@pytest.mark.parametrize(
    ("steps", "formula"),
    [
        (["may delete"], lambda n: 2**n),
        (["may change"], lambda n: 5**n),
        (["may insert i u"], lambda n: 3 ** (n + 1)),
        (["may insert V, at most 2"], lambda n: (1 + 3 + 9) ** (n + 1)),
        (["may swap"], lambda n: sum(comb(n - k, k) for k in range(n // 2 + 1))),
        (["may change back, round", "may delete"], lambda n: 2 ** (n - n // 2) * 4 ** (n // 2)),
        (["may change", "may delete", "may insert"], lambda n: 6 ** (2 * n + 1)),
        (["may delete", "then", "may delete"], lambda n: 3**n),
        (["syllabify C* V C*"], lambda n: 2 ** max(n // 2 - 1, 0) * (n != 1)),
    ],
)
def test_counts_follow_closed_formulas(steps, formula, length):
    grammar, form = grammar_of(steps), ("ti" * 20)[:length]
    assert (grammar.evaluate(form).candidates if formula(length) else len(candidates(grammar, form))) == formula(length)


class Link(NamedTuple):
    """An input segment and its output; either may be missing. `swapped` is on the first of an exchanged pair."""

    old: str
    new: str
    root: bool = False
    swapped: bool = False


def value(segment, feature):
    return CHART[segment][FEATURES.index(feature)]


def edits(word, root, gen):
    """All derivations of a word whose first `root` segments are its root."""

    def outputs(at):
        old = word[at]
        kept = [f for f in FEATURES if f not in gen["change"] or value(old, f) == "0"]
        alike = [new for new in CHART if all(value(old, f) == value(new, f) for f in kept)]
        return [Link(old, new, at < root) for new in alike]

    def onward(at):
        for size in range(gen["bound"] + 1):
            for inserted in product(gen["insert"], repeat=size):
                gap = [Link("", new, 0 < at < root) for new in inserted]
                if at == len(word):
                    yield gap
                    continue
                for link in outputs(at) + [Link(word[at], "", at < root)] * (word[at] in gen["delete"]):
                    yield from ([*gap, link, *rest] for rest in onward(at + 1))
                if gen["swap"] and word[at + 1 : at + 2] not in ("", word[at]):
                    for first, second in product(outputs(at), outputs(at + 1)):
                        yield from ([*gap, second._replace(swapped=True), first, *rest] for rest in onward(at + 2))

    return onward(0)


def syllabifications(text, template):
    if not text:
        yield []
    for size in range(1, len(text) + 1):
        if re.fullmatch(template, text[:size]):
            yield from ([text[:size], *rest] for rest in syllabifications(text[size:], template))


CONSTRAINTS = {
    "Max": "max",
    "Max-C-root": "max C in root",
    "Dep-V": "dep V",
    "Dep-root": "dep in root",
    "Dep-onset": "dep in onset",
    "Ident": "ident",
    "Voice": "ident voice",
    "Colour-root": "ident back, round in root",
    "Voice-onset": "ident(voice) in onset",
    "Devoice-coda": "[+voice coda] -> [-voice]",
    "Linearity": "linearity",
    "Onset": ". nucleus",
    "NoCoda": "coda",
    "Diphthong": "offglide",
    "FinalVoice": "[+voice] .",
    "Agree": "[α back] [-α back] on tier V",
    "Round": "[+round]",
    "Align": "align d right counting V",
    "OCP-{x}": "x x for x in C",
    "Segment": "both Voice and NoCoda in one segment",
    "Edge": "both FinalVoice and Ident",
    "Deleted": "both Max and Max-C-root",
    "Syllable": "both Onset and NoCoda in one syllable",
    "Twice": "both Round and Round in one word",
}


def marks_of(links, syllables):
    spoken, text = [link for link in links if link.new], "".join(syllables)
    shapes = [re.fullmatch("([td]*)([iuy]+)([td]*)", syllable).groups() for syllable in syllables]
    places = "".join("o" * len(onset) + "n" * len(nucleus) + "c" * len(coda) for onset, nucleus, coda in shapes)
    last = [index == len(syllable) - 1 for syllable in syllables for index in range(len(syllable))]
    placed, vowels = list(zip(spoken, places, strict=True)), re.sub("[td]", "", text)

    def changes(link, *features):
        return bool(link.old and link.new) and any(value(link.old, f) != value(link.new, f) for f in features)

    lost = sum(link.old in ("t", "d") and not link.new and link.root for link in links)
    return {
        "Max": len(links) - len(spoken),
        "Max-C-root": lost,
        "Dep-V": sum(not link.old and link.new in "iuy" for link in links),
        "Dep-root": sum(not link.old and link.root for link in links),
        "Dep-onset": sum(not link.old and place == "o" for link, place in placed),
        "Ident": sum(changes(link, *FEATURES) for link in links),
        "Voice": sum(changes(link, "voice") for link in links),
        "Colour-root": sum(changes(link, "back", "round") and link.root for link in links),
        "Voice-onset": sum(changes(link, "voice") and place == "o" for link, place in placed),
        "Devoice-coda": sum(link[:2] == ("d", "t") and place == "c" for link, place in placed),
        "Linearity": sum(link.swapped for link in links),
        "Onset": sum(not onset for onset, _, _ in shapes),
        "NoCoda": places.count("c"),
        "Diphthong": places.count("n") - len(shapes),
        "FinalVoice": sum(syllable.endswith("d") for syllable in syllables),
        "Agree": sum(value(a, "back") != value(b, "back") for a, b in pairwise(vowels)),
        "Round": len(re.findall("[uy]", text)),
        "Align": sum(len(re.findall("[iuy]", text[at:])) for at in range(len(text)) if text[at] == "d"),
        **{f"OCP-{c}": sum(a == b == c for a, b in pairwise(text)) for c in "td"},
        "Segment": sum(changes(link, "voice") and place == "c" for link, place in placed),
        "Edge": sum(link[:2] == ("t", "d") and final for link, final in zip(spoken, last, strict=True)),
        "Deleted": lost,
        "Syllable": sum(bool(coda and not onset) for onset, _, coda in shapes),
        "Twice": len(re.findall("[uy]", text)) > 1,
    }


TEMPLATES = {"(C) V (C)": "[td]?[iuy][td]?", "C* V C*": "[td]*[iuy][td]*", "(C) V (V) (C)": "[td]?[iuy]{1,2}[td]?"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_free_changes_and_their_marks_agree_with_enumeration(seed):
    rng = random.Random(seed)
    bound = rng.choice([1, 1, 2])
    word = "".join(rng.choices(list(CHART), k=4 - bound))
    root, template = rng.randint(1, len(word)), rng.choice(list(TEMPLATES))
    gen = {
        "change": rng.sample(FEATURES, rng.randint(1, 3)),
        "delete": rng.choice(["", "td", "tdiuy"]),
        "insert": rng.choice(["", "t", "i", "du"]),
        "bound": bound,
        "swap": rng.random() < 0.5,
    }
    steps = [f"may change {', '.join(gen['change'])}", *["may swap"] * gen["swap"]]
    steps += [f"may delete {' '.join(gen['delete'])}"] * bool(gen["delete"])
    steps += [f"may insert {' '.join(gen['insert'])}, at most {bound}"] * bool(gen["insert"])
    steps += ["erase +", f"syllabify {template}"]
    while len(derivations := list(islice(edits(word, root, gen), 2_000))) == 2_000:
        word = word[:-1]
        root = min(root, len(word))
    form = f"{word[:root]}+{word[root:]}"
    expected = Counter(
        row(".".join(syllables), marks_of(links, syllables))
        for links in derivations
        for syllables in syllabifications("".join(link.new for link in links), TEMPLATES[template])
    )
    assert candidates(grammar_of(steps, [f"{name} : {test}" for name, test in CONSTRAINTS.items()]), form) == expected
    assert candidates(grammar_of(steps), form).total() == expected.total()


@pytest.mark.parametrize(
    "steps",
    [
        ["syllabify (C) V (C)", "may change voice"],
        ["may change voice", "then", "may delete", "syllabify C* V C*"],
        ["may change voice", "may d -> ∅", "may C V -> u", "syllabify C* V C*"],
        ["may insert t", "may t -> + / _ V", "syllabify C* V C*"],
        ["syllabify (C) V (C)", "may change voice", "may coda -> ∅", "syllabify C* V C*"],
        ["may change voice", "may d -> ∅", "syllabify C* V C*", "foot"],
        ["may change voice", "syllabify C* V C*", "foot", "may V -> any {i1 u1}"],
    ],
)
def test_no_constraint_changes_the_candidates(steps):
    def outputs(constraints):
        found = candidates(grammar_of(steps, constraints), "tid+ut")
        return Counter(output for output, _ in found.elements())

    bare, names = outputs([]), ["Voice-onset", "Dep-onset", "Colour-root", "Devoice-coda"]
    assert bare
    for name in names:
        assert outputs([f"{name} : {CONSTRAINTS[name]}"]) == bare


class Rule(NamedTuple):
    must: bool
    focus: str
    result: str
    left: str
    right: str

    def __str__(self):
        mood = "must" if self.must else "may"
        return f"{mood} {self.focus or '∅'} -> {self.result or '∅'} / {self.left} _ {self.right}"

    def fits(self, word, at):
        def regex(pattern):
            pattern = pattern.replace(")", ")?").replace("{C #}", "(C|#)").replace(" ", "")
            return pattern.replace("C", "[td]").replace("V", "[iuy]")

        ahead = re.match(regex(self.focus + self.right), word[at:] + "#")
        return ahead and re.search(regex(self.left) + "$", "#" + word[:at])


def rewritings(word, rules, at=0):
    """At each gap and then at each segment, one rule that fits applies; or none, if none is obligatory."""

    def choices(inserting):
        fitting = [(n, rule) for n, rule in enumerate(rules) if rule.fits(word, at) and inserting == (not rule.focus)]
        made = [
            (rule.result, len(rule.focus), [f"R{n}"])
            for n, rule in fitting
            if rule.must or word[at : at + len(rule.focus)] != rule.result
        ]
        return made + [("" if inserting else word[at], 1, [])] * (not any(rule.must for _, rule in fitting))

    for inserted, _, first in choices(True):
        if at == len(word):
            yield inserted, first
            continue
        for written, size, second in choices(False):
            for rest, others in rewritings(word, rules, at + size):
                yield inserted + written + rest, first + second + others


def random_rule(rng):
    focus = rng.choice(["", "", "t", "i", "C", "V", "CV", "tt", "Vt"])
    left = rng.choice(["", "", "#", "V", "t", "V C*", "# (C)", "{C #}"])
    right = rng.choice(["", "", "#", "V", "i", "C* i", "C {C #}", "(V) t"])
    return Rule(rng.random() < 0.5, focus, rng.choice(["t", "i", "u", "ti", "d"] + [""] * bool(focus)), left, right)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_rules_and_their_order_agree_with_enumeration(seed):
    rng = random.Random(seed)
    blocks = [[random_rule(rng) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 2))]
    steps = [line for rules in blocks for line in ["then", *(f"{rule} : R{n}" for n, rule in enumerate(rules))]]
    grammar = grammar_of(steps[1:])
    for length in range(6 - len(blocks) * 3 // 2):
        word = "".join(rng.choices("ttiiu", k=length))
        derivations = [(word, [])]
        for rules in blocks:
            derivations = [(new, used + more) for old, used in derivations for new, more in rewritings(old, rules)]
        if len(derivations) < 3_000:
            assert candidates(grammar, word) == Counter(row(output, Counter(used)) for output, used in derivations)


@pytest.mark.parametrize("word", ["", "t", "itti", "ittdiu", "tidttui"])
def test_maximal_onsets_keep_the_parse_with_the_earliest_breaks(word):
    parses = list(syllabifications(word, "[td]{0,2}[iuy][td]*"))
    best = sorted(parses, key=lambda syllables: list(map(len, syllables)))[:1]
    found = candidates(grammar_of(["syllabify (C) (C) V C* with maximal onsets"]), word)
    assert found == Counter(row(".".join(syllables), {}) for syllables in best)


def test_deleting_either_of_two_equal_segments_is_two_candidates():
    subsets = Counter(row("t" * size, {}) for size in range(5) for _ in combinations("tttt", size))
    assert candidates(grammar_of(["may delete"]), "tttt") == candidates(grammar_of(["may t -> ∅"]), "tttt") == subsets
