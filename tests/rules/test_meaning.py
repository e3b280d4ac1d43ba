"""A line of a rule file means what it says, or is an error."""

from itertools import product

import pytest

import graphot
from graphot.model.files import Files
from graphot.rules.loader import load_spec

HEAD = "level UF |_|\nlevel SF /_/\nclass V = a o ə\nclass C = p t k m n b s\n"


def grammar(steps, constraints="", head=HEAD):
    def block(lines):
        return "".join(f"  {line}\n" for line in lines.split("; "))

    return graphot.parse(f"{head}gen UF => SF\n{block(steps)}constraints\n{block(constraints)}")


def made(grammar, form):
    evaluation = grammar.evaluate(form)
    return sorted(((path.forms[-1], path.violations) for path in evaluation.best(evaluation.candidates)), key=str)


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ("may t -> ∅ / _ # : Max; may t -> ∅ / a _ : Max", 2),
        ("may t -> ∅ / _ # : Max; must C -> ∅ / a _ : Max", 1),
        ("may t -> ∅ / _ p : Max; may t -> ∅ / a _ : Max", 2),
        ("may ∅ -> a / t _; may ∅ -> a / _ #", 2),
        ("may t -> ∅ / _ # : Max; may t -> ∅ / a _ : Other", 3),
        ("at => a : Max; at => a : Max", 1),
    ],
)
def test_the_same_change_with_the_same_marks_is_one_candidate(rules, count):
    assert grammar(rules).evaluate("at").candidates == count


@pytest.mark.parametrize(
    ("rule", "output", "marks"),
    [
        ("n + p -> m b", "amba", {"Ident": 2}),
        ("n + p -> m + b", "am+ba", {"Ident": 2}),
        ("n + p -> p + n", "ap+na", {"Linearity": 1}),
        ("n + p -> n", "ana", {"Max": 1}),
        ("+ -> ə", "anəpa", {"Dep": 1}),
        ("n + {p t} -> m {b s}", "amba", {"Ident": 2}),
    ],
)
def test_a_boundary_is_no_segment(rule, output, marks):
    faithful = "Max : max; Dep : dep; Ident : ident; Linearity : linearity"
    assert made(grammar(f"must {rule}", faithful), "an+pa") == [(output, marks)]


def test_any_part_of_a_pattern_can_follow_any_other():
    parts = ["[C]", "{p t}", "(V)", "V*", "[C]*", '"t"', "t", "#"]
    for first, second in product(parts, repeat=2):
        pattern = f"a {first} {second}"
        assert grammar(f"may t -> p / _ {pattern}", f"X : {pattern}").constraints == ["X"]


@pytest.mark.parametrize("count", ["1,5", "1/2", "½", "+2", "2x", "1e2"])
def test_a_count_of_marks_is_never_part_of_a_name(count):
    with pytest.raises(graphot.RuleError, match=r"as in 2 or 0\.5"):
        grammar(f"may a -> o : {count} Effort")
    assert grammar(f'may a -> o : "{count} Effort"').constraints == [f"{count} Effort"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "position", ["stressed", "unstressed", "main", "secondary", "footed", "unfooted", "[footed onset]"]
)
@pytest.mark.parametrize("between", ["", "then; may delete k; "])
def test_faithfulness_in_a_position_is_counted_as_if_the_structure_came_first(position, between):
    changes, structure = "may o -> ə; may t -> s; ", "syllabify (C) V; foot; "
    constraint = f"Ident : ident in {position}"
    late, early = grammar(changes + between + structure, constraint), grammar(between + structure + changes, constraint)
    assert made(late, "tokotoka") == made(early, "tokotoka")
    assert any(marks for _, marks in made(late, "tokotoka"))


def test_typed_syllables_are_syllables():
    feet = grammar("foot without secondary stress", "NoCoda : coda")
    assert made(feet, "pat.ka") == [
        (form, {"NoCoda": 1}) for form in ("(pa1t).ka", "(pa1t.ka)", "(pat.ka1)", "pat.(ka1)")
    ]
    assert made(feet, "pat") == [("(pa1t)", {"NoCoda": 1})]
    deleting = grammar("may delete t k", "NoCoda : coda; Max : max in onset")
    assert dict(made(deleting, "pat#ka")) == {
        "pat#ka": {"NoCoda": 1},
        "pa#ka": {},
        "pat#a": {"NoCoda": 1, "Max": 1},
        "pa#a": {"Max": 1},
    }
    assert made(grammar("pata => pat.a; pata => pa.ta", "NoCoda : coda"), "pata") == [
        ("pa.ta", {}),
        ("pat.a", {"NoCoda": 1}),
    ]
    for unsyllabified in feet, deleting, grammar("may delete", "NoCoda : coda"):
        with pytest.raises(graphot.NoPathError, match="needs syllables"):
            unsyllabified.evaluate("patka")
    with pytest.raises(graphot.DataError, match="needs a class V"):
        grammar("foot", head="level UF\nlevel SF\nsegments p a\n").evaluate("pa.pa")


def test_a_form_is_what_is_written_however_it_divides():
    affricate = grammar("may a -> ∅ / t _ s : Max", "*a : a", "level UF\nlevel SF\nsegments a t s ts\n")
    run = affricate.using([("tas", "ts")]).learn(learners=1, steps=500)
    assert run.success_rate == 1 and run.learners[0].paths[0].forms == ("tas", "ts")
    assert affricate.why_not("tas", "ts", rank="*a").outcome == "wins"


def test_listed_candidates_of_segments_can_be_learned():
    text = "level UF of segments\nlevel SF of segments\nsegments a t\ntableau tat\n  -> ta : Max\n  tat : *Coda"
    assert graphot.parse(text).learn(learners=1, steps=500).success_rate == 1


NEVER = [
    ("may delete", "X : stressed", "'stressed' on SF"),
    ("may delete", "X : align foot left", "'foot' on SF"),
    ("may change", "X : ident in stressed", "'stressed' in this sub-GEN"),
    ("may delete; syllabify (C) V; foot", "X : max in footed", "'footed' before the step"),
    ("syllabify (C) V; foot; may change C", "X : ident C in stressed", "'stressed' in this sub-GEN"),
    ("syllabify (C) V (C)", "X : [V coda]", "'coda' on SF"),
    ("syllabify (C) V (C); erase .", "X : coda", "'coda' on SF"),
    ("syllabify (C) V; foot without secondary stress", "X : secondary", "'secondary' on SF"),
    ("erase +", "X : V + V", "'+' has been erased"),
    ("may t -> s / _ footed; syllabify (C) V; foot", "", "'footed' before this step"),
    ("may delete", "X : t t on tier V", "not on its tier"),
    ("pat => pa", "X : max", "do not say which segments correspond"),
    ("pata => pata", "X : coda", "does not show them with dots"),
]


@pytest.mark.parametrize(("steps", "constraint", "cause"), NEVER)
def test_what_can_never_apply_is_refused_unless_it_is_stored(steps, constraint, cause):
    with pytest.raises(graphot.RuleError, match="can never apply") as caught:
        grammar(steps, constraint)
    assert cause in caught.value.message and caught.value.place.line
    text = f"{HEAD}gen UF => SF\n  " + steps.replace("; ", "\n  ") + f"\nconstraints\n  {constraint}"
    assert load_spec("g.ot", Files({"g.ot": text.encode()}, sealed=True)).name == "g"


@pytest.mark.parametrize(
    ("steps", "constraint", "note"),
    [
        ("may t -> ∅ : MAX", "Max", "nothing gives it a mark. Did you mean 'MAX'?"),
        ("may delete", "X : [V C]", "no segment has the values"),
        ("may delete; syllabify (C) V; foot", "X : max in stressed", "typed with their stress"),
    ],
)
def test_what_is_idle_gets_a_note(steps, constraint, note, caplog):
    assert note in grammar(steps, constraint).check().notes[0] and note in caplog.text


def test_a_name_that_rules_give_marks_to_is_faithfulness():
    made = grammar("may t -> ∅ : Max", "Max; *t : t")
    assert made.check().faithfulness == ["Max"]
    assert made.evaluate("t", rank="faithfulness >> markedness").winners[0].forms == ("t", "t")


@pytest.mark.parametrize(
    "line", ["rank faithfulness >> markedness", "start on UF = 0", "drop on UF => SF", "strata into UF"]
)
def test_an_empty_group_is_an_error(line):
    with pytest.raises(graphot.RuleError, match="No constraint is in the group"):
        grammar("may delete", f"*t : t\n{line}")


def test_an_empty_group_in_an_option_is_an_error_and_an_overruled_rank_a_warning(caplog):
    with pytest.raises(graphot.RuleError, match="No constraint is in the group 'faithfulness'"):
        grammar("may delete", "*t : t").evaluate("t", rank="faithfulness")
    grammar("may delete", "*t : t; Max : max").evaluate("t", rank="Max >> *t", strata="*t >> Max")
    assert "The strata keep Max below *t" in caplog.text


@pytest.mark.parametrize(
    "names", [("study/g.ot", "study/base.ot"), ("study\\g.ot", "study\\base.ot"), ("C:\\s\\g.ot", "C:\\s\\base.ot")]
)
def test_a_stored_grammar_opens_whichever_system_named_its_files(names, monkeypatch):
    import ntpath
    import os

    files = Files(dict(zip(names, (b"extends base", f"{HEAD}gen UF => SF".encode()), strict=True)), sealed=True)
    assert len(load_spec(names[0], files).levels) == 2
    with monkeypatch.context() as windows:
        windows.setattr(os, "path", ntpath)
        assert files.beside(names[0], "base.ot") == names[1]


@pytest.mark.parametrize(
    ("rule", "form", "result"),
    [
        ("must b # -> p #", "tab tab", "tap#tap"),
        ("must b . -> p .", "tab.tab", "tap.tap"),
        ("must # a -> # t a", "a a", "ta#ta"),
        ("must b # -> p", "tab tab", "taptab"),
    ],
)
def test_a_boundary_that_a_rule_leaves_is_found_at_the_ends_too(rule, form, result):
    assert made(grammar(rule, "Max : max"), form)[0][0] == result


def test_typed_dots_cannot_follow_a_nucleus_that_comes_or_goes(caplog):
    with pytest.raises(graphot.RuleError, match="Add 'syllabify'"):
        grammar("may insert ə", "NoCoda : coda")
    forms = {form for form, _ in made(grammar("may delete", "NoCoda : coda"), "pa.o")}
    assert forms == {"pa.o", "a.o", "pa.", "a.", ".o", "."}
    assert "deleted only with its whole syllable" in caplog.text


@pytest.mark.parametrize("position", ["foot", "main-foot"])
def test_a_position_that_no_segment_can_have_is_refused(position):
    with pytest.raises(graphot.RuleError, match="can never apply"):
        grammar("may b -> p; syllabify (C) V (C); foot", f"Ident : ident in {position}")


def test_a_position_that_only_typed_stress_could_give_is_pointed_out(caplog):
    grammar("may b -> p; syllabify (C) V (C); foot", "Ident : ident in [onset stressed]")
    assert "applies only to forms that are typed with their stress" in caplog.text


NAMES = "level A\nlevel B\ngen A => B\n"


@pytest.mark.parametrize(
    "row", ["a => b : *a=>b", "a ⇒ b : *a=>b", "a  b : *a=>b", '"a" "b" : *a=>b', "☞ a\t=>\tb : *a=>b"]
)
def test_a_listed_mapping_can_be_laid_out_in_many_ways(row):
    assert made(graphot.parse(f"{NAMES}  {row}"), "a") == [("b", {"*a=>b": 1})]


@pytest.mark.parametrize("word", ["foot", "erase", "syllabify", "look up", "may"])
def test_a_listed_form_can_be_a_keyword(word):
    assert made(graphot.parse(f"{NAMES}  {word} => b"), word) == [("b", {})]


def test_a_count_in_a_column_of_its_own_is_no_form():
    assert graphot.parse(f"{NAMES}  a => b\ndata\n  a ⇒ b  3").data[0].count == 3


def test_a_mark_does_not_name_a_continuum():
    text = "level UF\nlevel SF\nlevel Ac\nsegments a i\ncontinuum F1 = 300 to 500 by 100 Hz\n"
    text += "gen UF => SF\n  ai => aa : F1\ngen SF => Ac\n  may {a, i} -> any F1\nconstraints on UF\n  *i : i"
    assert graphot.parse(text).evaluate("ai", until="SF").winners[0].violations == {"*i": 1, "F1": 1}
