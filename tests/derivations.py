"""Candidates by brute force, as lists of segments that know their sources. It shares no code with graphot."""

import re
from collections import Counter
from itertools import combinations, pairwise, product
from typing import NamedTuple

import graphot
from graphot.graph.paths import read_paths

CHART = {"t": "--0", "d": "+-0", "n": "++0", "i": "00-", "u": "00+"}
FEATURES = ("voice", "nasal", "back")
HEAD = (
    "level UF |_|\nlevel SF /_/\nfeatures voice nasal back\n"
    + "".join(f"  {segment} {' '.join(values)}\n" for segment, values in CHART.items())
    + "class C = t d n\nclass V = i u\n"
)


class Segment(NamedTuple):
    """`sources` are places in the input, and `morphemes` the numbers of those that it is in."""

    text: str
    sources: tuple = ()
    morphemes: frozenset = frozenset()
    copy: bool = False


def grammar_of(steps, constraints=None, more=""):
    lines = [f"{name} : {test}" for name, test in (constraints or {}).items()]
    blocks = {"gen UF => SF": steps, "constraints": lines}
    text = "".join(title + "".join(f"\n  {line}" for line in own) + "\n" for title, own in blocks.items())
    return graphot.parse(HEAD + more + text)


def paths_of(grammar, form):
    try:
        lattice = grammar.compiled.lattice(grammar.compiled.request(form))
    except graphot.NoPathError:
        return []
    return read_paths(lattice, lattice.paths(), grammar.compiled.written.levels)


def candidates(grammar, form):
    """Every path's output, without the boundaries of morphemes, and its marks."""
    return Counter(row(re.sub("[∅+]", "", path.forms[-1]), path.violations) for path in paths_of(grammar, form))


def row(output, marks):
    return output, tuple(sorted((name, int(times)) for name, times in marks.items() if times))


def segments_of(form):
    letters = [(letter, number) for number, morph in enumerate(form.split("+")) for letter in morph]
    return [Segment(letter, (at,), frozenset({number})) for at, (letter, number) in enumerate(letters)]


def value(text, feature):
    return CHART[text][FEATURES.index(feature)]


def voicings(segment, allowed):
    texts = {"t": "td", "d": "dt"}.get(segment.text, segment.text) if "may change voice" in allowed else segment.text
    return [segment._replace(text=text) for text in texts]


def edits(word, allowed):
    """All results of one step with these lines."""

    def inserted(at):
        if "may insert i" not in allowed:
            return [[]]
        return [[], [Segment("i")]]

    def pieces(one):
        covering = (pair for pair in product(CHART, repeat=2))
        own = [(feature, found) for feature in FEATURES if (found := value(one.text, feature)) != "0"]
        return [
            [one._replace(text=text) for text in pair]
            for pair in covering
            if all(any(value(text, feature) == found for text in pair) for feature, found in own)
        ]

    def fusions(one, other):
        blends = [t for t in CHART if all(value(t, f) in (value(one.text, f), value(other.text, f)) for f in FEATURES)]
        sources = tuple(dict.fromkeys(one.sources + other.sources))
        fused = (Segment(text, sources, one.morphemes | other.morphemes, one.copy) for text in blends)
        return list(dict.fromkeys(new for segment in fused for new in voicings(segment, allowed)))

    def onward(at):
        for gap in inserted(at):
            if at == len(word):
                yield gap
                continue
            one, other = word[at], word[at + 1] if at + 1 < len(word) else None
            ways = [([new], 1) for new in voicings(one, allowed)]
            ways += [([], 1)] if "may delete" in allowed and not one.copy else []
            ways += [(pair, 1) for pair in pieces(one)] if "may split n" in allowed and one.text == "n" else []
            if other and "may swap" in allowed and one.text != other.text:
                ways += [(list(pair), 2) for pair in product(voicings(other, allowed), voicings(one, allowed))]
            if other and "may fuse C" in allowed and {one.text, other.text} <= {*"tdn"}:
                ways += [([new], 2) for new in fusions(one, other)]
            for made, size in ways:
                yield from ([*gap, *made, *rest] for rest in onward(at + size))

    return onward(0)


def syllabifications(text, template="[tdn]*[iu][tdn]*"):
    if not text:
        yield []
    for size in range(1, len(text) + 1):
        if re.fullmatch(template, text[:size]):
            yield from ([text[:size], *rest] for rest in syllabifications(text[size:], template))


def positions(syllables):
    shapes = (re.fullmatch("([tdn]*)([iu])([tdn]*)", syllable).groups() for syllable in syllables)
    return "".join("o" * len(onset) + "n" + "c" * len(coda) for onset, _, coda in shapes)


def interruptions(flags):
    """The places where a run of true values ends, and another follows later."""
    return max(sum(now and not before for before, now in pairwise([False, *flags])) - 1, 0)


def inversions(rows):
    """The pairs of numbers, from different rows, that are in the wrong order."""
    return [(b, a) for left, right in combinations(rows, 2) for a in left for b in right if a > b]
