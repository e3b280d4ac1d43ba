"""Correspondence, morphemes and tiers where they meet levels, lexicons, data and mistakes."""

import pytest

import graphot

SEGMENTS = "class V = a i\nfeatures voice\n  t -\n  d +\nclass C = t d n\n"
TWO = "level UF |_|\nlevel SF /_/\n" + SEGMENTS
THREE = "level UF |_|\nlevel MF <_>\nlevel SF /_/\n" + SEGMENTS
TONE, MORA = "tier tone = H L on V\n", "tier mora = μ on V C\n"


def parse(head, steps, *constraints):
    return graphot.parse(
        f"{head}gen UF => SF\n"
        + "".join(f"  {line}\n" for line in steps.split("; ") if line)
        + "constraints\n"
        + "".join(f"  {line}\n" for line in constraints)
    )


def marks(grammar, form, output):
    return grammar.evaluate(form, output).winners[0].violations


def test_a_change_that_is_undone_earns_nothing_unless_a_level_lies_between():
    assert marks(parse(TWO, "must t -> d; then; must d -> t", "Ident : ident"), "ta", "ta") == {}
    levels = THREE + "gen UF => MF\n  must t -> d\ngen MF => SF\n  must d -> t\n"
    blocks = "constraints on UF => MF\n  Ident : ident\nconstraints on MF => SF\n  Ident : ident\n"
    assert marks(graphot.parse(levels + blocks), "ta", "ta") == {"Ident": 2}


@pytest.mark.parametrize(
    ("rule", "form", "output", "expected"),
    [
        ("t₁ d₂ -> d₁,₂", "atda", "ada", {"Uniformity": 1, "Ident": 1}),
        ("t@1 + d@2 -> + t@12", "at+da", "a+ta", {"Uniformity": 1, "Ident": 1}),
        ("t d -> d", "atda", "ada", {"Max": 1}),
        ("C₁ C₂ -> [+voice]₁₂", "atta", "ada", {"Uniformity": 1, "Ident": 2}),
        ("a₁ -> a₁ i₁", "ta", "tai", {"Integrity": 1, "Ident": 1}),
        ("C₁V₂C₃ -> C₃V₂C₁", "tan", "nat", {"Linearity": 3}),
        ("t₁ a n₂ -> n₂ a", "tan", "na", {"Linearity": 1, "Max": 1}),
    ],
)
def test_a_rules_indices_say_what_corresponds(rule, form, output, expected):
    names = ("Max", "Dep", "Ident", "Uniformity", "Integrity", "Linearity")
    assert marks(parse(TWO, f"must {rule}", *(f"{name} : {name.lower()}" for name in names)), form, output) == expected


def test_a_segment_with_a_subscript_is_no_index():
    assert parse(TWO + "segments h₂\n", "must h₂ -> a").evaluate("th₂").winners[0].forms[-1] == "ta"


def test_what_is_inserted_in_the_base_and_in_its_copy_corresponds():
    between = "between base and reduplicant"
    grammar = parse(TWO, "copy RED; may insert i", f"Max-BR : max {between}", f"Dep-BR : dep {between}", "Dep : dep")
    assert marks(grammar, "RED+tna", "tina+tina") == {"Dep": 1}
    assert marks(grammar, "RED+tna", "tina+tna") == {"Dep-BR": 1}
    assert marks(grammar, "RED+tna", "tna+tina") == {"Dep": 1, "Max-BR": 1}


def test_a_reduplicant_that_moves_copies_what_follows_it_and_never_nothing():
    grammar = parse(TWO, "copy RED; may move RED", "Max-BR : max between base and reduplicant")
    assert {path.forms[-1] for path in grammar.evaluate("RED+tan").winners} == {"tan+tan", "t+an+an", "ta+n+n"}


def test_an_affix_is_no_correspondent_of_what_only_the_base_has():
    grammar = parse(
        TWO, "may insert d", *(f"{name} : {name.lower()} between base and word" for name in ("Max", "Dep", "Ident"))
    )
    assert marks(grammar, "ta+i ~ tad", "ta+i") == {"Max": 1, "Dep": 1}
    assert marks(grammar, "ta+i ~ tad", "tad+i") == {"Dep": 1}
    assert grammar.why_not("ta+i ~ tad", "na").outcome == "impossible"


def test_each_level_can_be_compared_with_the_base():
    test = "  {} : ident between base and word\n"
    steps = "gen UF => MF\n  may change voice\ngen MF => SF\n  may change voice\n"
    grammar = graphot.parse(f"{THREE}{steps}constraints on UF => MF\n{test.format('A')}constraints\n{test.format('B')}")
    assert grammar.evaluate("tad+i ~ tat", "tadi", via={"MF": "tadi"}).winners[0].violations == {"A": 1, "B": 1}


def test_a_lexicon_brings_classes_tones_copies_and_bases():
    text = f"""level M <_>
{TWO}{TONE}morphemes Loan
gen M => UF
  look up
gen UF => SF
  copy RED
  may change voice
  may link H
lexicon
  one = dad{{Loan}}
  two = dad~tad
  high = H
  many = RED
constraints
  Loan   : ident in Loan
  Base   : ident between base and word
  Max-BR : max between base and reduplicant
  Float  : floating
  Voice  : d
  Ident  : ident
rank Loan, Base, Max-BR, Float >> Voice >> Ident
expect
  one+high => dád
  two      => tad
  many+one => tatdad
"""
    assert graphot.parse(text).check().passed


def test_a_deleted_bearer_leaves_its_tone_and_hides_nothing_from_later_rules():
    grammar = parse(TWO + TONE, "must i -> ∅; then; must t n -> d; may link tone", "Float : floating")
    assert grammar.evaluate("tínà").winners[0].forms[-1] == "dâ"


def test_stringent_and_fixed_families_come_from_a_scale():
    head = TWO + "scale S = a > i > t d\n"
    lines = (
        "Up-{x} : x for x in S or higher",
        "Down-{x} : x for x in S or lower",
        "Fix-{x} : x for x in S, lowest first",
    )
    grammar = parse(head, "", *lines)
    stringent = {"Up-i": 1, "Up-t,d": 2, "Down-t,d": 1, "Down-i": 2, "Down-a": 2}
    assert marks(grammar, "ti", "ti") == stringent | {"Fix-i": 1, "Fix-t,d": 1}
    ranking = grammar.ranking()
    assert [(ranking.names[a], ranking.names[b]) for a, b in ranking.fixed] == [
        ("Fix-t,d", "Fix-i"),
        ("Fix-i", "Fix-a"),
    ]


def test_words_that_became_keywords_keep_their_meaning():
    assert marks(parse(TWO + "class integrity = t d\n", "", "X : integrity"), "atad", "atad") == {"X": 2}
    names = "level A\nlevel B\ngen A => B\n  may link -> anchor\n  may move -> prefix\n"
    names += "constraints\n  X : anchor\n  Y : prefix\n"
    assert marks(graphot.parse(names), "link move", "anchor prefix") == {"X": 1, "Y": 1}


def test_a_boundary_that_a_rule_may_delete_counts():
    text = TWO + "gen UF => SF\n  may + -> ∅ : Faith\nexpect\n  ta+na => tana\n"
    assert not graphot.parse(text).check().passed
    assert graphot.parse(text).using([("ta+na", "tana")]).compiled.compiled_data().parse(0).count() == 1


def test_one_output_in_two_spellings_is_no_variation():
    grammar = parse(TWO, "syllabify (C) V (V) (C)", "Onset : . nucleus")
    with pytest.raises(graphot.DataError, match="may be the same form"):
        grammar.using([("tata", "tata"), ("tata", "ta.ta")]).learn()
    assert grammar.using([("tai", "tai"), ("tai", "ta.i")]).learn().mean_distance is not None


@pytest.mark.parametrize("name", ["tagalog", "japanese", "truncation"])
def test_listed_tableaus_have_the_expected_winners_in_full(name, tmp_path):
    graphot.convert(name, tmp_path / "listed.ot")
    report = graphot.load(tmp_path / "listed.ot").check()
    assert report.passed and report.expectations == len(graphot.load(name).compiled.written.expectations)


def test_a_ranking_brings_its_constraint_from_python():
    grammar = parse(TWO, "may delete", "Max : max").using([("tad", "ta")])
    run = grammar.with_constraint("*d", lambda state, symbol: (0, symbol == "d")).learn()
    assert grammar.evaluate("tad", ranking=run.ranking(), noise=0).winners[0].forms[-1] == "ta"
    assert grammar.learn(after=run, steps=1).mean_error < 0.05


def test_the_diagram_has_a_line_for_each_link(cli):
    figure = graphot.load("mende").draw_tiers("nikili+HL")
    assert len(figure.drawing.axes[0].lines) == 3
    assert cli("draw", "tiers", "shona", "né+hóvé", "--to", "né+hóvé", "--json") == {"file": "tiers.svg"}
    assert cli("tableau", "shona", "hóvé", "--indices", "--json")["rows"][0]["indexed"][1] == "/h₁ó₂v₃é₄/ H(o₂ e₄)"
    assert "no tiers" in cli("draw", "tiers", "devoicing", "bid", status=2)


@pytest.mark.parametrize(
    ("more", "steps", "constraint", "message"),
    [
        (MORA, "may aː -> a", "", "A rule changes segments"),
        (MORA, "may a -> aː", "", "A rule changes segments"),
        (TONE, "must floating -> ∅", "", "A rule changes segments"),
        (TONE, "may delete H a", "", "segments, or the autosegments of one tier"),
        (TONE, "may insert á", "", "inserted bare"),
        (TONE, "may change tone", "", "changes by 'may spread'"),
        (TONE, "may link H rightwards", "", "Only spreading has a direction"),
        (TONE, "", "max links of V", "Links are those of a tier"),
        (TONE, "copy RED", "max H between base and reduplicant", "ident tone"),
        (TONE + "segments á\n", "", "", "this tier makes it"),
        (TONE + "tier pitch = H on V\n", "", "", "There is a tier for these"),
        ("tier tone = X on V\n", "", "", "with its accent"),
        ("tier tone = H on nucleus\n", "", "", "Bearers are segments"),
        ("", "may spread H", "", "takes a tier"),
        ("", "may move t", "", "takes a class of morphemes"),
        ("", "copy t", "", "is a segment"),
        ("", "may a₁ -> i₂", "", "has the index 2"),
        ("", "may a₁ i₁ -> a₁", "", "no two have the same"),
        ("", "may delete", "max between base and reduplicant", "There is no reduplicant"),
        ("", "copy RED", "uniformity between base and reduplicant", "never violated"),
        ("", "may delete", "max in output C", "no position in the output"),
        ("", "may insert", "dep in input C", "no position in the input"),
        ("", "may delete", "max within root", "Only 'linearity' and 'uniformity'"),
        ("", "may delete", "max morpheme", "It is a category"),
        ("", "erase .", "align root right with syllable right", "can never apply"),
        ("", "", "x for x in V, highest first", "need names of their own"),
        ("scale S = a > V\n", "", "", "on two steps"),
        ("morphemes Loan = taq\n", "", "", "unknown symbol 'q'"),
    ],
)
def test_a_mistake_is_named(more, steps, constraint, message):
    with pytest.raises(graphot.RuleError, match=message):
        parse(TWO + more, steps, *([f"X : {constraint}"] if constraint else []))


@pytest.mark.parametrize(
    ("upper", "lower", "more", "message"),
    [
        ("erase +", "may move prefix", "", "'\\+' has been erased"),
        ("erase +", "copy RED", "", "'\\+' has been erased"),
        ("", "copy RED", "constraints on UF => MF\n  X : max between base and reduplicant\n", "'copy' makes one"),
        ("", "may delete", "constraints\n  C : contiguity\n  X : both C and C\n", "cannot be conjoined"),
    ],
)
def test_what_could_never_apply_is_refused(upper, lower, more, message):
    with pytest.raises(graphot.RuleError, match=message):
        graphot.parse(f"{THREE}gen UF => MF\n  {upper}\ngen MF => SF\n  {lower}\n{more}")


def test_a_total_copy_of_a_long_base_is_found():
    evaluation = graphot.load("nootka").evaluate("RED+tʃimsaːtakʷiħsa", rank="Max-IO, Dep-IO, Dep-BR, Max-BR")
    assert [winner.forms[-1].replace(".", "") for winner in evaluation.winners] == ["tʃimsaːtakʷiħsa+tʃimsaːtakʷiħsa"]


def test_a_copy_that_can_differ_in_too_many_ways_is_refused(monkeypatch):
    grammar = parse(TWO, "copy RED; may change", "Id : ident between base and reduplicant")
    monkeypatch.setattr("graphot.model.limits.RULE_EXPANSIONS", 40)
    with pytest.raises(graphot.LimitError, match="can differ in too many ways"):
        grammar.evaluate("RED+tadi")
