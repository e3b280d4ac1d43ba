"""Correspondence, morphemes and bases against enumeration, with each constraint as its definition has it."""

import random
from collections import Counter
from itertools import combinations, compress, islice, product

import pytest
from derivations import (
    Segment,
    candidates,
    edits,
    grammar_of,
    interruptions,
    inversions,
    positions,
    row,
    segments_of,
    syllabifications,
    value,
)

LINES = ["may change voice", "may delete", "may insert i", "may swap", "may fuse C", "may split n"]
MOST = 3_000

FAITH = {
    "Max": "max",
    "Max-root-C": "max C in root",
    "Max-initial": "max at the start of morpheme",
    "Dep": "dep",
    "Dep-onset": "dep in onset",
    "Ident": "ident",
    "Voice-onset": "ident voice in onset",
    "Voice-first": "ident voice in output initial-syllable",
    "Voice-loan": "ident voice in Loan",
    "Devoice": "[+voice] -> [-voice]",
    "Max-nasal": "max feature nasal",
    "Dep-voice": "dep feature [+voice]",
    "Uniformity": "uniformity",
    "Integrity": "integrity",
    "Linearity": "linearity",
    "RootLin": "strict linearity within root",
    "Anchor-L": "anchor left",
    "Anchor-root": "anchor root right with syllable right",
    "Contiguity-O": "output contiguity",
    "Contiguity-root": "output contiguity in root",
    "Align": "align root right with syllable right, all or none",
    "Align-suffix": "align suffix left with word left counting V",
}


def faith_marks(word, made, syllables):
    places, root = positions(syllables), [at for at, old in enumerate(word) if 0 in old.morphemes]
    pieces = {at: [n for n, new in enumerate(made) if at in new.sources] for at in range(len(word))}
    pairs = [(word[at], made[n], n) for at, own in pieces.items() for n in own]
    voiced = [(old, n) for old, new, n in pairs if value(old.text, "voice") != value(new.text, "voice")]
    ends = {sum(map(len, syllables[: n + 1])) - 1 for n in range(len(syllables))}
    crossed = inversions([new.sources for new in made])
    fused = [pair for new in made for pair in combinations(new.sources, 2)]
    in_root, in_suffix = ([n for n, new in enumerate(made) if number in new.morphemes] for number in (0, 1))
    return {
        "Max": sum(not own for own in pieces.values()),
        "Max-root-C": sum(not pieces[at] and word[at].text in "tdn" for at in root),
        "Max-initial": sum(not pieces[at] for at in (0, len(root))),
        "Dep": sum(not new.sources for new in made),
        "Dep-onset": sum(not new.sources and place == "o" for new, place in zip(made, places, strict=True)),
        "Ident": sum(old.text != new.text for old, new, _ in pairs),
        "Voice-onset": sum(places[n] == "o" for _, n in voiced),
        "Voice-first": sum(n < len(syllables[0]) for _, n in voiced),
        "Voice-loan": sum(1 in old.morphemes for old, _ in voiced),
        "Devoice": sum(old.text in "dn" and new.text == "t" for old, new, _ in pairs),
        "Max-nasal": sum(word[at].text == "n" and all(made[n].text != "n" for n in own) for at, own in pieces.items()),
        "Dep-voice": sum(new.text in "dn" and all(word[at].text not in "dn" for at in new.sources) for new in made),
        "Uniformity": sum(len(new.sources) > 1 for new in made),
        "Integrity": sum(max(len(own) - 1, 0) for own in pieces.values()),
        "Linearity": len(crossed),
        "RootLin": sum(a in root and b in root for a, b in crossed + fused),
        "Anchor-L": 0 not in pieces[0],
        "Anchor-root": not ends.intersection(pieces[root[-1]]),
        "Contiguity-I": interruptions([bool(own) for own in pieces.values()]),
        "Contiguity-O": interruptions([bool(new.sources) for new in made]),
        "Contiguity-root": interruptions([any(at in root for at in new.sources) for new in made]),
        "Align": bool(in_root) and in_root[-1] not in ends,
        "Align-suffix": sum(new.text in "iu" for new in made[: in_suffix[0]]) if in_suffix else 0,
    }


def random_steps(rng, lines, most):
    return [rng.sample(lines, rng.randint(1, 3)) for _ in range(rng.randint(1, most))]


def derived(word, steps):
    """None if there are too many."""
    made = [word]
    for lines in steps:
        if len(made := list(islice((new for old in made for new in edits(old, lines)), MOST))) == MOST:
            return None
    return made


def lines_of(steps):
    return [line for lines in steps for line in ["then", *lines]][1:]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_faithfulness_compares_input_and_output_whatever_lies_between(seed):
    rng, made = random.Random(seed), None
    while made is None:
        steps = random_steps(rng, LINES, 3)
        if sum({"may fuse C": 3, "may split n": 2, "may swap": 1}.get(line, 0) for line in lines_of(steps)) > 4:
            continue  # Their transducers take seconds to build.
        root, suffix = rng.choice(["ti", "nit", "und", "i", "in", "dun"]), rng.choice(["t", "n", "di", "u"])
        made = derived(word := segments_of(f"{root}+{suffix}"), steps)
    used, faith = {line for lines in steps for line in lines}, FAITH | {"Contiguity-I": "input contiguity"}
    if "may insert i" in used:  # Whether an inserted segment is in a morpheme has tests of its own.
        faith = {name: test for name, test in faith.items() if not name.startswith("Align")}
    expected = Counter(
        row(".".join(syllables), {name: n for name, n in faith_marks(word, own, syllables).items() if name in faith})
        for own in made
        for syllables in syllabifications("".join(new.text for new in own))
    )
    lines, form, more = [*lines_of(steps), "syllabify C* V C*"], f"{root}+{suffix}{{Loan}}", "morphemes Loan\n"
    assert candidates(grammar_of(lines, faith, more), form) == expected
    assert candidates(grammar_of(lines, {}, more), form).total() == expected.total()


BASE = {
    "Max": "max",
    "Dep": "dep",
    "Voice": "ident voice",
    "Voice-onset": "ident voice in onset",
    "Dep-nasal": "dep feature nasal",
    "Linearity": "linearity",
    "Anchor-L": "anchor left",
    "Anchor-R": "anchor right",
    "Contiguity-B": "input contiguity",
    "Contiguity-R": "output contiguity",
}


def base_marks(base, copy, places):
    """Segments with one source correspond. `places` are those of the copy's segments."""
    where = {old.sources: n for n, old in enumerate(base) if old.sources}
    partners = [where.get(new.sources) for new in copy]
    pairs = [(base[at], copy[n], places[n]) for n, at in enumerate(partners) if at is not None]
    voiced = [place for old, new, place in pairs if value(old.text, "voice") != value(new.text, "voice")]
    return {
        "Max": len(base) - len(pairs),
        "Dep": len(copy) - len(pairs),
        "Voice": len(voiced),
        "Voice-onset": voiced.count("o"),
        "Dep-nasal": sum(new.text == "n" for new in copy) - sum(old.text == new.text == "n" for old, new, _ in pairs),
        "Linearity": len(inversions([[at] for at in partners if at is not None])),
        "Anchor-L": bool(base) and partners[:1] != [0],
        "Anchor-R": bool(base) and partners[-1:] != [len(base) - 1],
        "Contiguity-B": interruptions([at in partners for at in range(len(base))]),
        "Contiguity-R": interruptions([at is not None for at in partners]),
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_a_reduplicant_is_faithful_to_its_base_and_owes_the_input_nothing(seed):
    rng = random.Random(seed)
    lines = rng.sample(["may change voice", "may delete", "may swap"], rng.randint(1, 2))
    stem, is_prefix = rng.choice(["din", "ud", "dit" if "may swap" in lines else "nitu"]), seed % 2
    word, expected = segments_of(stem), Counter()
    for kept in product((True, False), repeat=len(word)):
        copy = [segment._replace(copy=True) for segment in compress(word, kept)]
        for made in edits([*copy, *word] if is_prefix else [*word, *copy], lines):
            base = [new for new in made if not new.copy]
            own = {
                "Max-IO": len(word) - len(base),
                "Ident-IO": sum(new.text != word[new.sources[0]].text for new in base),
                "Linearity-IO": len(inversions([new.sources for new in base])),
            }
            for syllables in syllabifications("".join(new.text for new in made)):
                places = [place for place, new in zip(positions(syllables), made, strict=True) if new.copy]
                marks = base_marks(base, [new for new in made if new.copy], places)
                expected[row(".".join(syllables), marks | own)] += 1
    faith = {name: f"{test} between base and reduplicant" for name, test in BASE.items()}
    faith |= {"Max-IO": "max", "Dep-IO": "dep", "Ident-IO": "ident", "Linearity-IO": "linearity"}
    grammar = grammar_of(["copy RED", *lines, "syllabify C* V C*"], faith)
    assert candidates(grammar, f"RED+{stem}" if is_prefix else f"{stem}+RED") == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_derived_word_is_faithful_to_the_other_word(seed):
    rng = random.Random(seed)
    lines = rng.sample(["may change voice", "may delete", "may swap"], rng.randint(1, 3))
    # Each base has the places in the input that its segments stand for.
    form, text, sources = rng.choice([("tid+u", "tit", "012"), ("tund+i", "dun", "012"), ("nid", "unid", " 012")])
    base = [Segment(letter, () if at == " " else (int(at),)) for letter, at in zip(text, sources, strict=True)]
    expected = Counter(
        row(".".join(syllables), base_marks(base, made, positions(syllables)))
        for made in edits(segments_of(form), lines)
        for syllables in syllabifications("".join(new.text for new in made))
    )
    faith = {name: f"{test} between base and word" for name, test in BASE.items()}
    grammar = grammar_of([*lines, "syllabify C* V C*"], faith)
    assert candidates(grammar, f"{form} ~ {text}") == expected
    assert not any(marks for _, marks in candidates(grammar, form))


def distance(gap, others, counted, gradient):
    """From one gap between segments to the nearest of the others."""
    found = [sum(counted[min(gap, other) : max(gap, other)]) for other in others] or [sum(counted) + 1]
    return min(found) if gradient else min(*found, 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_alignment_measures_from_each_edge_to_the_nearest(seed):
    rng, categories = random.Random(seed), ["word", "syllable", "root", "prefix", "morpheme", "n", "V"]
    tests = [
        (rng.choice(categories), rng.random() < 0.5, rng.choice(categories), rng.random() < 0.5, counting, gradient)
        for counting, gradient in product(("segment", "V"), (True, False))
    ]
    root, expected = segments_of("un+" + rng.choice(["tind", "dituni", "it"]))[2:], Counter()
    for at in range(len(root) + 1):
        for made in edits([*root[:at], *segments_of("un"), *root[at:]], ["may delete"] if len(root) < 5 else []):
            text = "".join(new.text for new in made)
            for syllables in syllabifications(text):
                own = [[n for n, new in enumerate(made) if number in new.morphemes] for number in (0, 1)]
                prefix, stem = ([(places[0], places[-1] + 1)] if places else [] for places in own)
                cuts = [sum(map(len, syllables[:n])) for n in range(len(syllables) + 1)]
                spans = {"word": [(0, len(text))][: len(text)], "syllable": list(zip(cuts, cuts[1:], strict=False))}  # noqa: RUF007
                spans |= {"root": stem, "prefix": prefix, "morpheme": prefix + stem}
                spans |= {
                    name: [(n, n + 1) for n in range(len(text)) if text[n] in of]
                    for name, of in (("n", "n"), ("V", "iu"))
                }
                marks = {}
                for number, (each, right, some, to_right, counting, gradient) in enumerate(tests):
                    counted, others = (
                        [counting == "segment" or s in "iu" for s in text],
                        [s[to_right] for s in spans[some]],
                    )
                    marks[f"A{number}"] = sum(distance(span[right], others, counted, gradient) for span in spans[each])
                expected[row(".".join(syllables), marks)] += 1
    sides = "left", "right"
    constraints = {
        f"A{number}": f"align {each} {sides[right]} with {some} {sides[to_right]} counting {counting}"
        + ("" if gradient else ", all or none")
        for number, (each, right, some, to_right, counting, gradient) in enumerate(tests)
    }
    lines = ["may move prefix", *(["may delete"] if len(root) < 5 else []), "syllabify C* V C*"]
    grammar = grammar_of(lines, constraints, "morphemes prefix = un\n")
    assert candidates(grammar, "un+" + "".join(segment.text for segment in root)) == expected


@pytest.mark.parametrize("form", ["titu", "tit#undi", "i#i#t", "ndi+tuni", "t#i"])
def test_first_and_last_syllables_are_those_of_each_word(form):
    found = candidates(grammar_of(["syllabify C* V C*"], {"First": "initial-syllable", "Last": "final-syllable"}), form)
    assert found
    for output, marks in found:
        words = [[part for part in word.split(".") if {*part} & {*"iu"}] for word in output.split("#")]
        counts = {name: sum(len(parts[at]) for parts in words if parts) for name, at in (("First", 0), ("Last", -1))}
        assert row(output, counts) == (output, marks)
