"""`graphot convert`: what is written is read back, by the rule parser or by Praat, and must be the same grammar."""

import random
from collections import Counter

import numpy as np
import pytest

import graphot
from graphot import convert
from graphot.formats import write_grammar
from graphot.model.constraints import Constraint, Home
from graphot.model.data import Datum
from graphot.model.levels import Level
from graphot.model.spec import Assignment, Order, Spec, Tableaus

RANKED = """
extends bon-schwa
rank markedness >> faithfulness
fix *|ə| /∅/ >> *|∅| /ə/ >> */∅/ [ə]
start */∅/ [ə] = 100
start *⟨FM⟩ = -3.25
plasticity on SF = 0.5
freeze *[ə]
drop */ə/ [∅]
strata into UF >> into SF
settings
  noise 1e-9
  by-marks yes
"""


def candidates(grammar, form):
    paths = grammar.evaluate(form).best(10_000)
    return Counter((path.forms, frozenset(path.violations.items())) for path in paths)


def winners(grammar, form, **options):
    return sorted(path.forms for path in grammar.evaluate(form, **options).winners)


def state(ranking):
    return (
        ranking.names,
        ranking.decision,
        *(part.tolist() for part in (ranking.values, ranking.strata, ranking.plasticities)),
        sorted(ranking.fixed.tolist()),
    )


def test_a_rule_file_of_tableaus_is_the_same_grammar(tmp_path):
    grammar = graphot.parse(RANKED)
    done = convert(grammar, path := tmp_path / "listed.ot")
    again = graphot.load(path)
    assert done[:2] == ("rules", {"candidates": 384, "constraints": 19})
    assert state(again.ranking()) == state(grammar.ranking())
    assert (again.levels, again.compiled.homes, again.data) == (grammar.levels, grammar.compiled.homes, grammar.data)
    assert again.settings == grammar.settings
    for datum in grammar.data:
        assert candidates(again, datum.input) == candidates(grammar, datum.input)


@pytest.mark.parametrize("seed", range(60))
def test_any_names_and_forms_survive_a_rule_file(tmp_path, seed):
    draw = random.Random(seed)
    pieces = [*'ab1?%",:=*-☞≫⇒()[]{}|/#∅', "=>", ">>", " ", "  ", "\t", "\xa0", " : ", ", ", " = ", "{x}", "2 ", "..."]
    pieces += ["from ", " or ", "all", "on Output", "data", "level "]

    def texts(count):
        found = {}
        while len(found) < count:
            found["".join(draw.choices(pieces, k=draw.randint(1, 3))).strip() or "a"] = None
        return list(found)

    names, (top, *rest) = texts(4), texts(7)
    forms = [(top, rest[n], rest[n + 3]) for n in range(3)]
    marks = np.array([[draw.choice([0, 1, 2, -1, 999_999]) for _ in names] for _ in forms])
    data = (Datum({0: top, 2: rest[3]}, 0.125), Datum({2: rest[4]}), Datum({1: rest[0], 2: rest[3]}, 3e14))
    spec = Spec(
        "odd",
        (Level("Input"), Level("Hidden"), Level("Output")),
        tuple(Constraint(name, Home(2, False)) for name in names),
        tableaus=Tableaus(forms, marks),
        starts=tuple(map(Assignment, names, [1e-7, 100, -2.5, 1 / 3], strict=True)),
        fixed=(Order(((names[1],), (names[0],))),),
        strata=Order((tuple(names[:2]), tuple(names[2:]))),
        data=data,
    )
    path = tmp_path / "odd.ot"
    assert write_grammar(spec, path) == []
    again = graphot.load(path)
    assert (again.compiled.spec.tableaus.forms, again.compiled.spec.tableaus.violations.tolist()) == (
        forms,
        marks.tolist(),
    )
    assert again.data == data
    assert state(again.ranking()) == (tuple(names), "ot", [1e-7, 100, -2.5, 1 / 3], [0, 0, 1, 1], [1] * 4, [[1, 0]])


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["ot", "OTGrammar", "OTMulti"])
@pytest.mark.parametrize("name", ["bon-dell", "bon-tranel", "devoicing"])
def test_winners_stay_the_same(tmp_path, name, extension):
    grammar = graphot.load(name)
    convert(name, path := tmp_path / f"copy.{extension}")
    again = graphot.load(path)
    kept, given = ([e._replace(place=None) for e in g.compiled.spec.expectations] for g in (again, grammar))
    assert kept == (given if extension == "ot" else [])
    for expectation in grammar.compiled.spec.expectations:
        assert winners(again, expectation.input) == winners(grammar, expectation.input)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"strata": "serial"}, {"decision": "hg"}, {"rank": "*[ə] >> into UF"}])
def test_praat_picks_a_learners_winners(praat, tmp_path, options):
    grammar = graphot.load("bon-schwa")
    values = dict(zip(grammar.constraints, np.random.default_rng(1).uniform(1, 99, 20).tolist(), strict=True))
    convert(grammar, tmp_path / "bon.OTGrammar", ranking=values, **options)
    script = """Read from file: "bon.OTGrammar"
        for input to 3
            winner = Get winner: input
            text$ = Get candidate: input, winner
            appendInfoLine: text$
        endfor"""
    for datum, theirs in zip(grammar.data, praat(script).splitlines(), strict=True):
        paths = winners(grammar, datum.input, ranking=values, **options)
        assert theirs in [rf"[{pf}] \-> ⟨{morphemes}⟩ |{uf}| /{sf}/" for _, morphemes, uf, sf, pf in paths]


def test_the_members_of_families_are_written_by_name(tmp_path):
    text = """
        level UF |_|
        level SF /_/
        class C = b p
        gen UF => SF
          must C -> any C
        constraints on UF => SF
          *{in}→{out} : each mapping
        start *{in}→{out} = 5 if in == out else 7
        inputs
          b
    """
    grammar = graphot.parse(text)
    convert(grammar, path := tmp_path / "a.OTGrammar")
    ranking = graphot.load(path).ranking()
    assert dict(zip(ranking.names, ranking.values, strict=True)) == {"*b→b": 5, "*b→p": 7}


def test_overt_forms_bring_their_inputs(tmp_path):
    convert(graphot.parse("extends devoicing\ninputs\n  pi\nrestore 1\ndata\n  pi"), path := tmp_path / "a.ot")
    assert {forms[0] for forms in graphot.load(path).compiled.spec.tableaus.forms} == {"pi"}


def test_the_command(cli, tmp_path):
    done = cli("convert", "bon", "one.txt", "--input", "“good car”", "--json")
    assert (done["format"], done["counts"]) == ("otsoft", {"candidates": 128, "constraints": 19})
    notes = " ".join(done["notes"])
    assert "2 of the data, whose forms no listed candidate has" in notes
    assert "1 of the 1 data, which fit no candidate or several" in notes
    assert "3 data" in cli("convert", "bon", "bon.PairDistribution")
    assert graphot.load("bon", data=tmp_path / "bon.PairDistribution").data == graphot.load("bon").data


def test_a_stored_learners_ranking(cli, tmp_path):
    run = graphot.load("bon").learn(learners=2, steps=200, decision="hg")
    graphot.Store(tmp_path / "graphot.db").save(run)
    cli("convert", "bon", "learned.OTGrammar", "--run", 1, "--learner", 2)
    assert state(graphot.load(tmp_path / "learned.OTGrammar").ranking()) == state(run.ranking(2))


@pytest.mark.parametrize("extension", ["PairDistribution", "Distributions", "csv", "txt"])
@pytest.mark.parametrize("text", ["Input\tOutput\tcount\n=a\tNA\t2.5\nb\t007\t1\n", "Output\tcount\nbit\t1\nbid\t3\n"])
def test_data_files(cli, tmp_path, extension, text):
    (tmp_path / "data").write_text(text)
    cli("convert", "data", f"there.{extension}")
    cli("convert", f"there.{extension}", "back.tsv")
    assert (tmp_path / "back.tsv").read_text().replace("'=", "=") == text


def test_a_bare_list_of_overt_forms(cli, tmp_path):
    (tmp_path / "words").write_text("bit\nbid\n")
    assert cli("convert", "words", "words.Distributions", "--json")["counts"]["data"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bon", "a.ot", "--limit", 300), "128 candidates of 'good car' take the tableaus past the limit of 300"),
        (("bon", "a.doc"), "shows no format"),
        (("bon", "a", "--format", "otgramar"), "Did you mean 'otgrammar'"),
        (("bon", "no/folder/a.ot"), "cannot be written"),
        (("bon", "a.ot", "--input", "good dog"), "dog"),
        (("bon", "a.tsv", "--rank", "*⟨FM⟩"), "holds only data"),
        (("pairs.tsv", "a.OTGrammar"), "needs a grammar"),
        (("pairs.tsv", "./pairs.tsv"), "would be lost"),
        (("mine.ot", "mine.ot"), "would be lost"),
        (("mine.ot", "a.ot"), "names no inputs"),
        (("broken.ot", "a.tsv"), "broken.ot, line 2"),
        (("missing", "a.tsv"), "no file or bundled grammar"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, arguments, message):
    files = {
        "pairs.tsv": "a\tb\nc\td\n",
        "mine.ot": "level A\nlevel B\ngen A => B\n  may a -> b : X\n",
        "broken.ot": "level A\nlevl B\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert message in cli("convert", *arguments, status=2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_rule_file_of_only_tableaus_is_not_taken_for_a_table():
    assert winners(graphot.parse("tableau a\n  b : A, B\n  c : A, C\n  d : B, C\nrank A >> B"), "a") == [("a", "d")]


def test_hidden_levels_without_brackets_are_reported(tmp_path):
    grammar = graphot.parse("level A\nlevel B\nlevel C\nlevel D\ntableau a\n  b => c => d : X")
    assert "hidden levels are written as one" in " ".join(convert(grammar, tmp_path / "a.OTGrammar").notes)
    assert "hidden levels" not in " ".join(convert("bon", tmp_path / "a.OTGrammar").notes)


def test_praat_learns_from_the_files_written(praat, tmp_path):
    convert("bon", tmp_path / "bon.OTMulti", decision="hg")
    convert("bon", tmp_path / "bon.PairDistribution")
    praat("""random_initializeWithSeedUnsafelyButPredictably (1)
        grammar = Read from file: "bon.OTMulti"
        Read from file: "bon.PairDistribution"
        plusObject: grammar
        Learn: 2, "Weighted uncancelled", "forward", 1, 3000, 1, 1, 0, 0
        selectObject: grammar
        Save as text file: "learned"
        """)
    learned = graphot.load(tmp_path / "learned")
    for datum in graphot.load("bon").data:
        assert {forms[-1] for forms in winners(learned, datum.input)} == {datum.output}
