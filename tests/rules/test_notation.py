"""Forms as linguists write them, and forms that leave their boundaries out."""

import unicodedata

import pytest

import graphot

HEAD = "level UF |_|\nlevel SF /_/\nclass V = a i\nclass C = p t s n\n"
FEET = HEAD + "gen UF => SF\n  syllabify (C) (C) V (V) (C)\n  foot\n"
SYLLABLES = (
    HEAD
    + """gen UF => SF
  syllabify (C) V (V) (C)
constraints
  Onset       : . nucleus
  NoCoda      : coda
  NoDiphthong : offglide
"""
)
TIERS = HEAD + "spelling ipa\ntier tone = H M L on V\ntier mora = μ on V C\ngen UF => SF\n"


def canonical(text, form):
    return graphot.parse(text).compiled.levels[-1].canonical(form)


@pytest.mark.parametrize(
    ("typed", "digits", "marks"),
    [
        ("ˈpata", "pa1ta", "ˈpata"),
        ("paˈsta", "pasta1", "pasˈta"),
        ("ˌpa.taˈsti.na", "pa2.ta.sti1.na", "ˌpa.ta.ˈsti.na"),
        ("(pa2.ta).(sti1)", "(pa2.ta).(sti1)", "(ˌpa.ta).(ˈsti)"),
        ("ˈ(pa.ta)", "(pa1.ta)", "(ˈpa.ta)"),
        ("pat ˈsta+ˌi", "pat#sta1+i2", "pat#ˈsta+ˌi"),
    ],
)
def test_stress_is_read_both_ways_and_written_as_the_file_does(typed, digits, marks):
    for form in (typed, digits, marks):
        assert canonical(FEET, form) == canonical(FEET + "expect\n  pa => (pa1)\n", form) == digits
        assert canonical(FEET + "spelling ipa\n", form) == canonical(FEET + "expect\n  pa => (ˈpa)\n", form) == marks


def test_a_mark_that_is_a_segment_stays_one():
    assert canonical(FEET + "segments ˈ n̩\nexpect\n  ˈn̩ => ˈn̩\n", "ˈpa1n̩") == "ˈpa1n̩"


@pytest.mark.parametrize("form", ["páːtǐ", "ˈpâː.ti᷄", "at.ːa", "patːa", "pa+HL", "pá|tá", "pá‿+tá", "paμ", "sn̩.ta"])
def test_a_form_is_written_as_it_is_read(form):
    form = unicodedata.normalize("NFC", form)
    for typed in (form, unicodedata.normalize("NFD", form), form.replace("ː", ":"), form.replace("μ", "µ")):
        assert canonical(TIERS, typed) == form


def test_every_output_reads_back_as_itself():
    steps = "  may delete V\n  may spread tone\n  may link μ\n  may insert μ\n  syllabify (C) V (C)\n  foot\n"
    grammar = graphot.parse(TIERS + steps)
    for path in grammar.evaluate("pátːi+L").best(300):
        assert grammar.compiled.levels[-1].canonical(path.forms[-1]) == path.forms[-1]
    for form, chance in grammar.distribution("pátːi", decision="maxent", noise=0).items():
        assert grammar.compiled.levels[-1].canonical(form) == form and chance > 0


@pytest.mark.parametrize(
    ("text", "form", "message"),
    [
        (SYLLABLES, "ˈpa", "Stress needs a 'foot' step"),
        (SYLLABLES, "pn̩", "needs the statement 'spelling ipa'"),
        (SYLLABLES, "pá", "bearer on a 'tier'"),
        (SYLLABLES, "pa{Loan}", "No 'morphemes' line has the class {Loan}"),
        (SYLLABLES, "pa ~ pa", "between base and word"),
        (FEET, "paˈ", "a syllable should follow"),
        (FEET, "pa.ˈt.ta", "a syllable should follow"),
        (TIERS, "ːpa", "no segment to lengthen"),
        (TIERS, "paHLHLH", "At most 4 autosegments"),
    ],
)
def test_a_form_that_cannot_be_read_says_why(text, form, message):
    with pytest.raises(graphot.GraphotError, match=message):
        graphot.parse(text).evaluate(form)


def test_a_form_without_boundaries_of_a_kind_matches_any():
    grammar = graphot.parse(FEET)

    def matches(form):
        return {path.forms[-1] for path in grammar.evaluate("pa+ta", form).winners}

    assert matches("pa1ta") == {"(pa1+).ta", "(pa1+.ta)", "(pa1+t).a", "(pa1+t.a)"}
    assert matches("pa1.ta") == {"(pa1+).ta", "(pa1+.ta)"}
    assert matches("(pa1ta)") == {"(pa1+.ta)", "(pa1+t.a)"}
    evaluation = grammar.evaluate("pa+ta", decision="maxent")
    assert evaluation.probability({1: "pa1ta"}) == pytest.approx(4 / evaluation.candidates)


@pytest.mark.parametrize(
    ("data", "parses"),
    [
        ([("pai", "pai"), ("pata", "pata")], [2, 2]),
        ([("pai", "pai"), ("pata", "pa.ta")], [1, 1]),
        ([("pai", "pa.i"), ("pata", "pata")], [1, 2]),
    ],
)
def test_data_that_show_dots_mean_it_where_they_can(data, parses):
    grammar = graphot.parse(SYLLABLES).using(data)
    assert [grammar.compiled.compiled_data().parse(number).count() for number in range(2)] == parses
    for decision in ("ot", "maxent"):
        run = grammar.learn(decision=decision, steps=3_000)
        assert run.mean_error < 0.02 and all(run.paths.produced)


def test_an_expected_form_without_dots_is_one_syllable_only_beside_dotted_ones():
    ranked = SYLLABLES + "rank NoDiphthong >> Onset\nexpect\n  pai => pai\n"
    assert graphot.parse(ranked).check().passed
    assert not graphot.parse(ranked + "  pata => pa.ta\n").check().passed
    assert graphot.parse(ranked.replace("=> pai", "=> pa.i") + "  pata => pata\n").check().passed


def test_a_learner_is_wrong_only_in_what_the_datum_shows():
    grammar = graphot.parse(SYLLABLES + "rank NoDiphthong >> Onset\nfreeze all\n")
    errors = [
        grammar.using([("pai", heard), ("pata", other)]).learn(noise=0).mean_error
        for heard, other in (("pai", "pata"), ("pai", "pa.ta"))
    ]
    assert errors[0] == 0 and errors[1] == pytest.approx(0.5, abs=0.1)
