"""Constructs of the rule language, in cases where the right answer is easily got wrong."""

import pynini
import pytest

import graphot

LEVELS = "level UF |_|\nlevel SF /_/\n"
HEAD = LEVELS + "class V = a, e, ɔ, ɔ̃\nclass C = n, t, tʃ, ʃ, ʔ\n"


def made(text, form):
    """Each candidate's output, with its marks."""
    paths = (graphot.parse(text) if isinstance(text, str) else text).evaluate(form).best(1_000)
    return sorted(((path.forms[-1], path.violations) for path in paths), key=str)


def outputs(text, form):
    return [output for output, _ in made(text, form)]


def test_each_word_has_its_own_edges_but_a_morpheme_does_not():
    text = HEAD + "gen UF => SF\n  may insert ʔ"
    assert "a#ʔe" in outputs(text, "a e")
    assert (len(outputs(text, "a e")), len(outputs(text, "a+e"))) == (16, 8)


@pytest.mark.parametrize(
    ("rule", "form", "output", "marks"),
    [
        ("e n -> n", "en", "n", {"Max-V": 1}),
        ("ɔ n -> ɔ̃", "ɔn", "ɔ̃", {"Max-C": 1, "Ident": 1}),
        ("n -> e n", "n", "en", {"Dep-V": 1}),
        ("C V -> V C", "ta", "at", {"Linearity": 1}),
        ("V -> V V", "te", "tee", {"Dep-V": 1}),
    ],
)
def test_correspondence_in_a_rule(rule, form, output, marks):
    faith = "  Max-V : max V\n  Max-C : max C\n  Dep-V : dep V\n  Ident : ident\n  Linearity : linearity\n"
    assert made(f"{HEAD}gen UF => SF\n  must {rule}\nconstraints\n{faith}", form) == [(output, marks)]


def test_a_segment_stays_if_the_inventory_lacks_what_a_rule_would_make():
    text = LEVELS + "segments p b g a\nfeatures from IPA\ngen UF => SF\n  must [-sonorant] -> [- voice]"
    assert outputs(text, "baga") == ["paga"]


def test_features_that_do_not_apply_are_no_obstacle_in_the_ipa_but_a_chart_is_exact():
    ipa = LEVELS + "segments m n t a\nfeatures from ipa\ngen UF => SF\n  may change labial, coronal"
    assert (outputs(ipa, "n"), outputs(ipa, "m"), outputs(ipa, "a")) == (["m", "n"], ["m", "n"], ["a"])
    charts = (
        LEVELS + "features back\n  i -\n  u +\n  I 0\nfeatures voice\n  t -\n  d +\ngen UF => SF\n  may change back"
    )
    assert (outputs(charts, "t"), outputs(charts, "i")) == (["t"], ["i", "u"])
    assert outputs(charts, "I") == outputs(charts + ", voice", "I") == ["I", "i", "u"]


def test_a_privative_feature_can_be_lost():
    text = LEVELS + "features nasal\n  n +\n  d 0\ngen UF => SF\n  may change nasal\nconstraints\n  Oral : [-nasal]"
    assert made(text, "n") == [("d", {"Oral": 1}), ("n", {})]


def test_a_chart_overrides_the_ipa():
    text = LEVELS + "segments t n\nfeatures from ipa\nfeatures voice\n  n 0\ngen UF => SF\nconstraints\n  X : [0voice]"
    assert made(text, "tn") == [("tn", {"X": 1})]


def test_a_stressed_result_keeps_its_place_in_the_syllable():
    gen = "gen UF => SF\n  syllabify (C) V\n  foot\n  must a -> e1\nconstraints\n  X : nucleus"
    assert made(HEAD + gen, "ta") == [("(te1)", {"X": 1})]


def test_adding_to_a_class_does_not_make_its_name_a_segment():
    grammar = graphot.parse("extends devoicing\nclass V = V y")
    assert grammar.compiled.written.levels[0].inventory.segments == ("i", "b", "d", "p", "t", "y")


def test_rules_after_a_look_up_work_on_segments():
    text = "level M\nlevel UF\nsegments a n t\ngen M => UF\n  look up\n  must nt -> tt\nlexicon\n  bug = ant"
    assert outputs(text, "bug") == ["att"]


def test_a_continuum_belongs_to_the_level_that_has_its_values():
    text = (
        "level A\nlevel B\nlevel C\ncontinuum F = 1 to 3 by 1\ngen A => B\n  must i -> any F\ngen B => C\n  must F -> x"
    )
    assert [bool(level.continuum) for level in graphot.parse(text).compiled.written.levels] == [False, True, False]


PLAIN = HEAD + "gen UF => SF\nconstraints\n  Nasal : ɔ̃\n  Affricate : tʃ"


@pytest.mark.parametrize("token_type", ["byte", "utf8", "table"])
def test_a_pynini_transducer_is_a_sub_gen(token_type):
    pairs = [("ɔ n", "ɔ̃"), ("t", "tʃ"), *((segment, segment) for segment in ("t", "ɔ", "n", "ɔ̃"))]
    table = pynini.SymbolTable()
    for symbol in ("<eps>", "ɔ", "ɔ̃", "n", "t", "tʃ"):
        table.add_symbol(symbol)
    tokens = table if token_type == "table" else token_type
    pairs = pairs if tokens is table else [(old.replace(" ", ""), new) for old, new in pairs]
    fst = pynini.union(*(pynini.cross(*(pynini.accep(side, 3, token_type=tokens) for side in pair)) for pair in pairs))
    fst.closure()
    if tokens is table:
        fst.set_input_symbols(table).set_output_symbols(table)
    grammar = graphot.parse(PLAIN).with_gen("SF", fst)
    expected = [("tɔn", {}), ("tɔ̃", {"Nasal": 1}), ("tʃɔn", {"Affricate": 1}), ("tʃɔ̃", {"Affricate": 1, "Nasal": 1})]
    assert made(grammar, "tɔn") == expected
    assert made(grammar, "ɔ̃") == [("ɔ̃", {"Nasal": 1})]


def test_a_transducer_writes_whole_names():
    text = "level A of names\nlevel B of names\ngen A => B\nconstraints\n  X : went"
    grammar = graphot.parse(text).with_gen("B", pynini.cross("go#past", pynini.union("went", "go+ed")))
    assert made(grammar, "go past") == [("go+ed", {}), ("went", {"X": 1})]


@pytest.mark.parametrize(
    ("fst", "says"),
    [
        (pynini.Fst(), "empty"),
        (pynini.cross("t", "x"), "unknown symbol 'x'"),
        (pynini.accep("t") + pynini.cross("", "a").closure(), "no end"),
    ],
)
def test_a_bad_transducer_is_refused(fst, says):
    with pytest.raises(graphot.GraphotError, match=says):
        graphot.parse(PLAIN).with_gen("SF", fst).evaluate("t")
