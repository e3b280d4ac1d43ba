"""Chapter 5's model: its candidates, and the lexicons and rules that it takes from the data."""

import itertools
import random

import pytest

import graphot
from graphot.lexicon.alternations import alternation
from graphot.lexicon.segmentation import likely_cuts
from graphot.lexicon.settling import settled
from graphot.studies.chapter5_corpus import Corpus
from graphot.studies.study import StudyOptions

pytestmark = pytest.mark.slow

NAMES = """
level Meaning of names
level UF |_|
segments a b c d
gen Meaning => UF
  look up
lexicon
"""


def paths(grammar, form, **span):
    evaluation = grammar.evaluate(form, **span)
    return evaluation.best(evaluation.candidates)


def test_figure_5_4_has_nine_forms_with_the_published_marks():
    found = paths(graphot.load("liaison-1d"), "ADJ{good}, N{man.g=M num=SG}*", until="MSF")
    genders = {" g=M": [], " g=F": ["Agree-ADJ-g"], "": ["Express-ADJ-g"]}
    numbers = {" num=SG": [], " num=PL": ["Agree-ADJ-num"], "": ["Express-ADJ-num"]}
    assert len(found) == 9
    assert {path.forms[1].split(",")[0]: path.violations for path in found} == {
        f"ADJ{{good{g}{n}}}": dict.fromkeys(genders[g] + numbers[n], 1) for g in genders for n in numbers
    }


def test_figure_5_7_has_39_forms_and_no_two_with_the_same_marks():
    found = paths(graphot.load("liaison-1d"), "ADJ{good g=M num=SG}, N{man.g=M num=SG}*", start="MSF", until="MF")
    marks = {path.forms[1]: frozenset(path.violations) for path in found}
    assert len(found) == len(marks) == len(set(marks.values())) == 13 * 3
    assert marks["ADJ{good}+ADJ{num=SG}+ADJ{g=M}, N{num=SG}+N{man.g=M}"] == {
        *("Analyze-N-g", "Analyze-N-concept", "*N(num < g)", "*N(num < concept)"),
        *("*ADJ(num < g)", "*ADJ(concept < g)", "*ADJ(concept < num)"),
    }


def random_pairs(rng):
    shapes = {name: "".join(rng.choices("abcd", k=rng.randint(1, 3))) for name in "vwxyz"}
    phrases = {tuple(rng.sample(list(shapes), rng.randint(1, 3))) for _ in range(6)}
    return [
        (" ".join(words), "".join(shapes[word] + rng.choice(["", "", "a", "b"]) for word in words))
        for words in sorted(phrases)
    ]


def aligned_by_brute_force(pairs, margin):
    """The lexicon of §5.2.5, or None if its anchors leave some pair without an alignment."""
    anchors = {}
    for word in {word for meaning, _ in pairs for word in meaning.split()}:
        forms = [form for meaning, form in pairs if word in meaning.split()]
        short = min(forms, key=len)
        parts = [short[i:j] for i in range(len(short) + 1) for j in range(i, len(short) + 1)]
        anchors[word] = max((part for part in parts if all(part in form for form in forms)), key=len)
    lexicon = {}
    for meaning, form in pairs:
        words, fitted = meaning.split(), False
        for cuts in itertools.combinations(range(1, len(form)), len(words) - 1):
            morphs = [form[i:j] for i, j in itertools.pairwise([0, *cuts, len(form)])]
            if all(anchors[w] in m and len(m) <= len(anchors[w]) + margin for w, m in zip(words, morphs, strict=True)):
                fitted = True
                for word, morph in zip(words, morphs, strict=True):
                    lexicon.setdefault(word, set()).add(morph)
        if not fitted:
            return None
    return lexicon


def test_induction_agrees_with_listing_every_alignment():
    compared = 0
    for margin in (1, 3):
        grammar = graphot.parse(f"{NAMES}  induce with margin {margin}")
        for seed in range(400):
            pairs = random_pairs(random.Random(seed))
            if expected := aligned_by_brute_force(pairs, margin):
                compared += 1
                assert {word: set(morphs) for word, morphs in grammar.using(pairs).lexicon.items()} == expected
    assert compared > 30


@pytest.mark.parametrize("lines", ["induce with margin 0", "induce\n  keep cuts with odds of 1 in 1"])
def test_induction_leaves_no_pair_without_a_parse(lines):
    grammar = graphot.parse(f"{NAMES}  {lines}")
    for seed in range(60):
        pairs = [*random_pairs(random.Random(seed)), ("v w x", "d"), ("y", "∅")]
        lexicon = grammar.using(pairs).lexicon
        for meaning, form in pairs:
            options = itertools.product(*(lexicon[word] for word in meaning.split()))
            assert form.strip("∅") in {"".join(morphs).replace("∅", "") for morphs in options}


def test_words_with_features_have_a_parse_whatever_their_forms():
    rng = random.Random(0)
    meanings = [datum.input for datum in graphot.load("liaison-1d").data]
    for name in ("liaison", "liaison-best"):
        pairs = [(meaning, "".join(rng.choices(["ta", "zi", "on", "ə"], k=3))) for meaning in rng.sample(meanings, 8)]
        grammar = graphot.load(name, pairs)
        assert all(grammar.evaluate(meaning, form).candidates for meaning, form in pairs)


def test_the_t_of_petit_may_belong_to_the_stem_the_ending_or_the_noun():
    lexicon = graphot.load("liaison-1a").lexicon
    assert set(lexicon["ADJ{small}"]) == {"pəti", "pətit"}
    assert {"∅", "t"} <= set(lexicon["ADJ{g=M}"])
    assert {"ɔm", "tɔm"} <= set(lexicon["N{man.g=M}"])


def test_likely_cuts_follow_the_other_phrases():
    phrases = [(["the"], "la"), (["the", "x"], "lakor"), (["the", "y"], "lamis"), (["the", "z"], "lapun")]
    for (_, form), (first, second) in list(zip(phrases, likely_cuts(phrases), strict=True))[1:]:
        assert first["la"] == second[form[2:]] == pytest.approx(1)
        assert first["l"] < 0.1


def test_long_odds_keep_more_morphs():
    pairs = [("v", "ab"), ("v w", "abcd"), ("v x", "abdd"), ("v y", "abcc")]
    short, long = (graphot.parse(f"{NAMES}  induce\n  keep cuts with odds of 1 in {n}").using(pairs) for n in (2, 9999))
    assert short.lexicon == {"v": ("ab",), "w": ("cd",), "x": ("dd",), "y": ("cc",)}
    assert set(long.lexicon["w"]) == {"bcd", "cd", "d"}


def test_odds_need_induction():
    with pytest.raises(graphot.RuleError, match="induce"):
        graphot.parse(f"{NAMES}  v = ab\n  keep cuts with odds of 1 in 5")


def test_affixes_are_limited_by_feature():
    lines = "lexicon\n  ...\n  affixes are ∅\n  affixes with num=PL are ∅ z"
    lexicon = graphot.parse(f"extends liaison-1d\n{lines}").lexicon
    assert (set(lexicon["ADJ{num=PL}"]), lexicon["ADJ{g=F}"]) == ({"∅", "z"}, ("∅",))


def test_a_latent_consonant_is_added_where_it_alternates_and_never_surfaces():
    grammar = graphot.load("liaison-2b", graphot.load("liaison-1a").data)
    assert set(grammar.lexicon["ADJ{small}"]) == {"pəti", "pətit", "pətiT"}
    assert "Tɔm" in grammar.lexicon["N{man.g=M}"]
    surface = {path.forms[1].replace(".", "") for path in paths(grammar, "pətiT#ɔm", start="UF", until="SF")}
    assert {"pətiɔm", "pətitɔm"} <= surface and not any("T" in form for form in surface)


@pytest.mark.parametrize(
    ("one", "other", "rule"),
    [
        ("peti", "petit", ("", "t", "", "+")),
        ("zami", "tami", ("z", "t", "+", "")),
        ("aami", "ami", ("a", "", "+", "")),
        ("bon", "bO", ("on", "O", "", "+")),
        ("man", "men", ("a", "e", "m", "n")),
        ("abba", "aba", ("b", "", "b", "a")),
        ("go", "went", ("go", "went", "", "+")),
    ],
)
def test_an_alternation_is_what_two_morphs_do_not_share(one, other, rule):
    before, after, left, right = alternation(tuple(one), tuple(other))
    assert ("".join(before), "".join(after), left, right) == rule


DEDUCING = """
level Meaning of names
level UF |_|
level SF /_/
segments a b c d
gen Meaning => UF
  look up
lexicon
  v = ab abc
  w = dd
gen UF => SF
  may alternate as the lexicon does
"""


def test_a_deduced_rule_applies_to_other_morphs():
    grammar = graphot.parse(DEDUCING)
    assert sorted(path.forms[2] for path in paths(grammar, "w w")) == ["dd#dd", "dd#ddc", "ddc#dd", "ddc#ddc"]
    assert "ab" in {path.forms[1] for path in paths(grammar, "abc", start="UF")}


def test_deduction_needs_a_lexicon():
    with pytest.raises(graphot.RuleError, match="look up"):
        graphot.parse("level UF\nlevel SF\nsegments a\ngen UF => SF\n  may alternate as the lexicon does").evaluate("a")


@pytest.mark.parametrize("name", ["liaison-deduced", "liaison-2b", "liaison-best"])
def test_settling_twice_changes_nothing(name):
    once = settled(graphot.load(name, graphot.load("liaison-1d").data).compiled.written)
    assert settled(once) == once


def test_a_lattice_grows_linearly_with_the_phrase():
    grammar, sizes = graphot.load("liaison-phrases"), []
    for adjectives in (1, 2, 3, 4):
        meaning = ", ".join(["DET{the}", *["ADJ{small}"] * adjectives, "N{friend.g=M num=PL}*"])
        sizes.append(len(grammar.compiled.lattice(grammar.compiled.request(meaning))))
    assert sizes[3] - sizes[2] <= 1.1 * (sizes[1] - sizes[0])


def test_most_learners_of_simulation_1a_succeed():
    assert graphot.load("liaison-1a").learn(learners=10).success_rate >= 0.6


def test_the_authors_files_hold_the_corpus_of_table_5_7(shared):
    corpus = Corpus(StudyOptions(corpus=str(shared / "pfc" / "original")))
    assert (len(corpus.phrases), sum(datum.count for datum in corpus.phrases)) == (2_259, 5_335)
    converted = graphot.load("liaison", shared / "pfc" / "phrases.tsv", shared / "pfc" / "lexicon.tsv")
    assert [datum.forms for datum in corpus.phrases] == [datum.forms for datum in converted.data]
    assert corpus.listed("liaison").lexicon == converted.lexicon


def test_a_corpus_study_says_where_to_get_the_corpus(cli, tmp_path):
    assert "github.com/jwvl/SSEN" in cli("replicate", "liaison-2a", status=2)
    assert "PFC_version05.txt" in cli("replicate", "liaison-2a", "--corpus", tmp_path, status=2)


def test_table_5_4_is_replicated(cli):
    figures = cli("replicate", "liaison-1b", "--learners", 8, "--json")["figures"]
    measured = {figure["name"]: figure["measured"] for figure in figures}
    assert 30 < measured["Lean: [bɔnəvwatyʁ]"] < 80 and measured["Lean: [lɔm]"] > 85


def test_an_averaging_learner_ends_with_the_mean_of_her_recent_values():
    grammar = graphot.load("liaison-1b")
    plain, averaged = (grammar.learn(learners=1, steps=2000, average=share).learners[0] for share in (0, 0.5))
    assert averaged.values == pytest.approx(plain.snapshots[plain.curve[:, 0] >= 1000].mean(axis=0))
    assert averaged.values != pytest.approx(plain.values)


def test_a_rare_word_does_not_lend_its_start_to_a_frequent_neighbour(shared):
    grammar = graphot.load("liaison", data=shared / "pfc" / "phrases.tsv")
    assert {"l", "la", "le", "lez", "lə"} <= set(grammar.lexicon["DET{ArtDef}"])
    assert max(map(len, grammar.lexicon.values())) < 20
