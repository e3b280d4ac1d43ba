"""Features from the IPA behave as a textbook's do."""

import pytest

import graphot

HEAD = "level UF\nlevel SF\nfeatures from ipa\nsegments "
PLAIN = "p t k b d g f s ʃ x z ʒ tʃ m n ŋ l r j w h ʔ i e a o u"
GERMAN = "iː ɪ eː ɛ aː a uː ʊ oː ɔ"
TURKISH = "i y ɯ u e ø a o"


def grammar(segments, step=""):
    return graphot.parse(f"{HEAD}{segments}\ngen UF => SF\n  {step}")


def results(made, form):
    evaluation = made.evaluate(form)
    return " ".join(sorted(path.forms[1] for path in evaluation.best(evaluation.candidates)))


@pytest.mark.parametrize(
    ("segments", "values", "changes"),
    [
        (TURKISH, "+round", "i y, ɯ u, e ø, a o"),
        (GERMAN, "+tense", "ɪ iː, ʊ uː, ɛ eː, ɔ oː"),
        (GERMAN + " ɛː", "-tense", "iː ɪ, uː ʊ, oː ɔ, aː aː"),
        ("t k n ɲ ŋ a", "+dorsal", "n ŋ, t k"),
        ("t d s z ʃ θ a", "+voice", "s z, ʃ ʃ, θ θ"),
        ("t d s ð a", "+voice", "t d, s s"),
        ("i e a o u j w r", "-syllabic", "i j, u w, e j, o w"),
        ("i ɪ e ɛ æ ɑ o aɪ", "-back", "ɑ æ"),
        ("b d t tˤ dˤ k a", "+pharyngeal", "t tˤ, b b, k k"),
        ("t k tɕ n ŋ a", "+nasal", "tɕ n, k ŋ"),
        ("a e i o u ö ü", "-back", "o ö, u ü"),
        (TURKISH, "+back", "i ɯ, y u, e a, ø o"),
        (TURKISH, "-back", "ɯ i, u y, a e, o ø"),
        (PLAIN, "+high", "e i, o u"),
        (PLAIN, "+back", "i u, e o"),
        (PLAIN, "-anterior", "s ʃ, z ʒ, t tʃ, p p"),
        (PLAIN, "+continuant", "p f, t s, k x, d z, tʃ ʃ"),
        (PLAIN, "-continuant", "f p, s t, x k, h ʔ"),
        (PLAIN, "+nasal", "b m, t n, g ŋ, l n, a a"),
        (PLAIN, "-nasal", "m b, n d, ŋ g"),
        (PLAIN, "+dorsal", "n ŋ, m ŋ, t k, b g, s x"),
        (PLAIN, "+labial", "n m, k p"),
        (PLAIN, "+laryngeal", "s h, t ʔ"),
        (PLAIN, "-syllabic", "i j, u w"),
        (PLAIN, "+syllabic", "j i, w u"),
        (PLAIN, "+voice", "p b, ʃ ʒ, f f, x x, tʃ tʃ"),
        ("t tʰ d dʱ", "+spread", "t tʰ, d dʱ"),
        ("i ɪ iː e ɛ a aː", "+long", "ɪ iː, a aː, e e"),
        ("i ɪ u ʊ e ɛ o ɔ", "-tense", "i ɪ, u ʊ, e ɛ, o ɔ"),
        ("a á à e é aː áː", "+hitone", "a á, à á, e é, aː áː"),
        ("a e ɛ̃ ã h h̃ n", "+nasal", "a ã, e ɛ̃, h h̃"),
        ("t tʲ k kʲ", "+high -back", "t tʲ, k kʲ"),
    ],
)
def test_a_change_gives_the_nearest_segment_that_has_the_values(segments, values, changes):
    made = grammar(segments, f"must segment -> [{values}]")
    wanted = dict(change.split() for change in changes.split(", "))
    assert {old: results(made, old) for old in wanted} == wanted


def test_free_changes_reach_the_nearest_segments():
    assert results(grammar(TURKISH, "may change back, round"), "i") == "i u y ɯ"
    assert results(grammar("p b k d n a", "may change voice"), "ka") == "ka"


def test_a_target_without_a_result_is_named(caplog):
    report = grammar("p b t d k a", "must [-sonorant] -> [+voice]").check()
    assert list(report.unchanged.values()) == [["k"]] and "no result for k" in caplog.text
    assert "line 6: k, a" in repr(grammar("p b t d k a", "may change voice").check())


@pytest.mark.parametrize(
    ("query", "members"),
    [
        ("[-sonorant]", "p t k b d g f s ʃ x z ʒ tʃ h ʔ"),
        ("[+spread]", "h"),
        ("[+constricted]", "ʔ"),
        ("[+dorsal]", "k g x ŋ j w"),
        ("[+labial]", "p b f m w"),
        ("[+coronal -anterior]", "ʃ ʒ tʃ"),
        ("[-consonantal -syllabic]", "j w h ʔ"),
        ("[+low]", "a"),
        ("[+syllabic +back]", "a o u"),
    ],
)
def test_natural_classes(query, members):
    assert " ".join(grammar(PLAIN).features(query).segments) == members


@pytest.mark.parametrize(
    ("segment", "plain", "differences"),
    [
        ("á", "a", "hitone hireg"),
        ("à", "a", "loreg"),
        ("ǎ", "a", "loreg rising"),
        ("a˥", "a", "hitone hireg"),
        ("ã́ː", "a", "nasal long hitone hireg"),
        ("a:", "a", "long"),
        ("h̃", "h", "nasal"),
        ("bʱ", "b", "spread"),
        ("ʧ", "tʃ", ""),
        ("t͡ʃʼ", "tʃ", "constricted"),
        ("ɡʷʰː", "g", "spread round long"),
        ("ⁿd", "d", "nasal"),
        ("ŋ̊", "ŋ", "voice"),
        ("ɚ", "ə", "coronal"),
        ("e̙", "e", "tense"),
        ("ɑ", "a", "back"),
    ],
)
def test_diacritics_compose(segment, plain, differences):
    marked, bare = grammar(f"{segment} {plain}").features().segments.values()
    assert [name for name in bare if marked[name] != bare[name]] == differences.split()


@pytest.mark.parametrize("segment", ["N", "tak", "$"])
def test_what_is_no_ipa_segment_needs_a_chart(segment):
    with pytest.raises(graphot.RuleError, match="is not one IPA segment"):
        grammar(segment)


def test_the_command_shows_a_chart_a_segment_or_a_bundle(cli, tmp_path):
    (tmp_path / "g.ot").write_text(f"{HEAD}s ʃ i\nclass Sib = [+strident]\ngen UF => SF", encoding="utf-8")
    assert "strident     +  +  -" in cli("features", "g.ot")
    assert cli("features", "g.ot", "ʃ", "--json")["segments"]["ʃ"]["anterior"] == "-"
    assert list(cli("features", "g.ot", "[Sib", "-anterior]", "--json")["segments"]) == ["ʃ"]
    assert cli("features", "y", "--json")["segments"]["y"]["round"] == "+"
    assert "no feature 'hihg'" in cli("features", "g.ot", "[+hihg]", status=2)
    assert "has no features" in cli("features", "devoicing", status=2)
