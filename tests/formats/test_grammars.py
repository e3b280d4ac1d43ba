"""Other programs' grammars: small cases, round trips, seeded fuzzing, and Praat as the judge of what is written."""

import random
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from graphot.formats import read_data, read_grammar, write_grammar
from graphot.model.constraints import Constraint, Home
from graphot.model.data import Datum
from graphot.model.errors import DataError, GraphotError
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Order, Spec, Tableaus

needs_praat = pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")

PRAAT = r'''File type = "ooTextFile"
Object class = "OTGrammar 2"

<HarmonicGrammar> leak=9 50% ! a comment with 3 "values"
2 constraints
constraint [1]: "Max ""x""" 1/4 7 0.5
constraint [2]: "Foot
Bin" 100 100 1
1 fixed rankings 2 1
1 tableaus
input [1]: "|L L|" 2
  candidate [1]: "[L1 L] \-> /(L1) L/" 0 1
  candidate [2]: "[L1 L] \-> /(L1 L)/" -2 0
'''
MULTI = '"ooTextFile" "OTMulti 1" <OptimalityTheory> 1 "A" 1 1\n2 "day |rad| [rat]" 1\n"day |rat| [rat]" 0\n'
PAIRS = '"ooTextFile"\n"PairDistribution"\n2 pairs\n"a" "b" 1\n"a" "c" 2.5\n'
SUITE = 'constraint [1]: "A"\ninput [1]: "a" 2\n candidate [1]: "b" 1\n candidate [2]: "b" 0\n'
OTSOFT = "\t\t\tA\tB\n\t\t\ta\tb\nx\ty\t1\t1\n\tz\t\t\t1\nx\ty\t\t1\n\tz\t2\t\t1\n"
HGR = "input\toutput\thidden\tprobability\ttab.prob\tA\nx\ty\t(y)\t1\t0.5\t1\nx\ty\ty\t1\t0.5\t0\n"
NESTED = "UR,SR,p,HR,A\nx\n,y,0.5\n,,,(y),1\n,,,y,0\n"


def grammar(text):
    return read_grammar(Files({"f": text.encode()}), "f")


def counts(spec):
    return [(datum.forms, datum.count) for datum in spec.data]


def test_praats_grammar():
    spec = grammar(PRAAT)
    assert [level.bracketed(level.name) for level in spec.levels] == ["|Input|", "/Hidden/", "[Output]"]
    assert spec.tableaus.forms == [("L L", "(L1) L", "L1 L"), ("L L", "(L1 L)", "L1 L")]
    assert spec.tableaus.violations.tolist() == [[0, 1], [-2, 0]]
    assert spec.starts == (Assignment('Max "x"', 0.25), Assignment("Foot Bin", 100))
    assert spec.plasticities == (Assignment('Max "x"', 0.5),)
    assert spec.fixed == (Order((("Foot Bin",), ('Max "x"',))),)
    assert spec.settings == Settings(decision="hg", leak=0.5)


def test_otmulti_and_the_suite():
    assert grammar(MULTI).tableaus.forms == [("day", "rad", "rat"), ("day", "rat", "rat")]
    for text in SUITE, 'File type = "ooTextFile"\nObject class = "OTGrammar"\n' + SUITE:
        assert grammar(text).tableaus.forms == [("a", "b"), ("a", "b")]


def test_a_repeated_input_starts_a_tableau_only_where_the_format_says_so():
    assert counts(grammar(OTSOFT)) == [({0: "x", 1: "y"}, 1), ({0: "x (2)", 1: "z"}, 2)]
    flat = grammar("Input,Output,Frequency,A\nx,y,1,1\nw,y,1,\nx,z,,0\nw,z,0,1\n")
    assert [forms[0] for forms in flat.tableaus.forms] == ["x", "w", "x", "w"]


@pytest.mark.parametrize("text", [HGR, NESTED, "A,probability,hidden,output,input\n1,.5,(y),y,x\n0,.5,y,y,x\n"])
def test_an_overt_forms_probability_counts_once(text):
    spec = grammar(text)
    assert spec.tableaus.forms == [("x", "(y)", "y"), ("x", "y", "y")]
    assert spec.tableaus.violations.tolist() == [[1], [0]]
    assert counts(spec) == [({0: "x", 2: "y"}, 0.5)]
    assert read_data(Files({"f": text.encode()}), "f", spec.levels) == spec.data


def test_otsofts_abbreviations_are_optional_and_a_title_is_skipped():
    spec = grammar("Hiatus, again\n" + OTSOFT.replace("\t\t\ta\tb\n", "").replace("\t", ";"))
    assert spec.tableaus.violations.tolist() == [[1, 0], [0, 1]] * 2


@pytest.mark.parametrize("text", ["", "% a, b\nlevel UF |_|\n", "extends bon\n", "levl UF\ngen UF => SF\n"])
def test_a_rule_file_is_left_to_its_own_parser(text):
    assert grammar(text) is None


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (PRAAT.replace("-2 0", "1.7 0"), 13, "whole number"),
        (PRAAT.replace("-2 0", "40000 0"), 13, "32,767"),
        (PRAAT.replace("-2 0", "-2"), 13, "nothing follows"),
        (PRAAT.replace('|" 2', '|" 1'), 13, "more values"),
        (PRAAT.replace("2 constraints", "1 constraints"), 5, "declares 1"),
        (PRAAT.replace("rankings 2", "rankings 3"), 9, "from 1 to 2"),
        (PRAAT.replace("0.5", "0,5"), 6, "decimal points"),
        (PRAAT.replace("Harmonic", "Harmony"), 4, "HarmonicGrammar"),
        (MULTI.replace("|rat| ", ""), 3, "same in each"),
        (SUITE.replace('"b" 0', '"b" 0 1'), 4, "1 constraints"),
        (OTSOFT.replace("z\t2\t", "z\t2\thalf"), 6, "half"),
        (HGR.replace("y\ty\t1", "y\ty\t2"), 3, "must agree"),
        (NESTED + ",z,1\n", 6, "no parse"),
        ("Input,Output,A,B\nx,y,1,0\nx,z,0,1\n", 1, "frequency"),
        (PAIRS, 0, "holds data"),
        ("bid,bit,3\n", 0, "holds data"),
    ],
)
def test_a_faulty_grammar_is_refused_with_cause_and_line(text, line, cause):
    with pytest.raises(DataError, match=cause) as refusal:
        grammar(text)
    assert refusal.value.place[:2] == ("f", line)


@pytest.mark.slow
@pytest.mark.parametrize("text", [PRAAT, MULTI, PAIRS, SUITE, OTSOFT, HGR, NESTED])
def test_damaged_files_are_read_or_refused_by_name(text):
    draw = random.Random(9)
    pieces = [*'"!<>/%\n\t,; 019-.|[]', "1e999", "9" * 30, "1/0", r"\->", "", "", "ɔ̃"]
    refused = 0
    for _ in range(300):
        damaged = text
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(damaged) + 1)
            damaged = damaged[:at] + draw.choice(pieces) + damaged[at + draw.choice([0, 1, 5]) :]
        files = Files({"f": damaged.encode()})
        for read in read_grammar, lambda *file: read_data(*file, [Level("A"), Level("B")]):
            try:
                read(files, "f")
            except GraphotError as error:
                assert error.place.file == "f"
                assert error.place.line or not error.message.startswith("Expected")
                refused += 1
    assert refused


def random_spec(seed, depth=2):
    draw = random.Random(seed)
    levels = (Level("Input", ("|", "|")), Level("Hidden", ("/", "/")), Level("Output", ("[", "]")))
    levels = levels if depth == 3 else levels[::2]
    names = ['*Max "x"', "2 ! ɔ̃", "a, b; c", "=Dep"]
    forms = [(f"{i} ɛ", *(f'{c}"{i}{n}' for n in range(depth - 1))) for i in range(4) for c in "abc"]
    # Rows differ within a tableau, so that nothing ties.
    marks = [[draw.randint(0, 2), draw.randint(-1, 1), draw.randint(0, 1), row % 3] for row in range(len(forms))]
    return Spec(
        "random",
        levels,
        tuple(Constraint(name, Home(depth - 1, False)) for name in names),
        tableaus=Tableaus(forms, np.array(marks)),
        starts=tuple(Assignment(name, draw.uniform(1, 200)) for name in names),
        data=(Datum(dict(enumerate(forms[0])), 1.125),),
    )


@pytest.mark.parametrize("format", ["otgrammar", "otmulti", "otsoft", "maxent"])
@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_round_trip_keeps_all_that_is_not_reported(tmp_path, format, depth, seed):
    spec = random_spec(seed, depth)
    notes = " ".join(write_grammar(spec, path := tmp_path / "grammar", format))
    again = read_grammar(Files(), str(path))
    assert again.constraints == spec.constraints
    assert again.tableaus.forms == spec.tableaus.forms
    assert again.tableaus.violations.tolist() == spec.tableaus.violations.tolist()
    assert (again.starts == spec.starts) != ("starting values" in notes)
    assert (again.data == spec.data) != ("the data" in notes)


def test_rule_file(tmp_path):
    spec = replace(grammar(PRAAT), data=(Datum({0: "L L", 2: "L1 L"}, 60),))
    assert write_grammar(spec, path := tmp_path / "grammar.ot") == []
    assert [line for line in path.read_text().splitlines() if line] == [
        "level Input |_|",
        "level Hidden /_/",
        "level Output [_]",
        "constraints on Hidden => Output",
        '  "Max ""x"""',
        "constraints on Output",
        "  Foot Bin",
        "tableau L L",
        "  (L1) L => L1 L : Foot Bin",
        '  (L1 L) => L1 L : -2 "Max ""x"""',
        'start "Max ""x""" = 0.25',
        "start Foot Bin = 100",
        'plasticity "Max ""x""" = 0.5',
        'fix Foot Bin >> "Max ""x"""',
        "settings",
        "  decision hg",
        "  leak 0.5",
        "data",
        "  L L => L1 L : 60",
    ]


def test_what_a_format_cannot_hold_is_reported_or_refused(tmp_path):
    spec = replace(grammar(PRAAT), data=(Datum({0: "L L", 2: "L1 L"}),))
    notes = " ".join(write_grammar(spec, tmp_path / "a.txt"))
    assert all(part in notes for part in ("1 of the 1 data", "plasticities", "fixed rankings", "decision", "leak"))
    huge = replace(spec, tableaus=Tableaus(spec.tableaus.forms, spec.tableaus.violations * 40_000))
    with pytest.raises(DataError, match="32,767"):
        write_grammar(huge, tmp_path / "a.OTGrammar")
    with pytest.raises(DataError, match="no format"):
        write_grammar(spec, tmp_path / "a.doc")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def praat(path, *lines):
    script = path.with_name("check.praat")
    script.write_text("\n".join([f'Read from file: "{path}"', *lines, ""]), encoding="utf-8")
    run = subprocess.run(["praat", "--utf8", "--no-pref-files", "--run", script], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


@needs_praat
@pytest.mark.parametrize("format", ["otgrammar", "otmulti"])
@pytest.mark.parametrize("decision", ["ot", "hg", "strata"])
def test_praat_picks_the_same_winners(tmp_path, format, decision):
    spec = random_spec(5, 3)
    weights = np.array([start.value for start in spec.starts])
    order = list(np.argsort(-weights))
    if decision == "strata":
        order = order[-1:] + order[:-1]
        names = [spec.constraints[index].name for index in order]
        spec = replace(spec, strata=Order((tuple(names[:1]), tuple(names[1:]))))
    else:
        spec = replace(spec, settings=Settings(decision=decision))
    costs = [marks @ weights if decision == "hg" else tuple(marks[order]) for marks in spec.tableaus.violations]
    winners = [min(range(first, first + 3), key=costs.__getitem__) for first in range(0, 12, 3)]
    write_grammar(spec, path := tmp_path / "grammar", format)
    if format == "otgrammar":
        queries = [f"w = Get winner: {number + 1}\nappendInfoLine: w + {3 * number - 1}" for number in range(4)]
    else:
        queries = [f'w = Get winner: "|{number} ɛ|", ""\nappendInfoLine: w - 1' for number in range(4)]
    assert list(map(int, praat(path, *queries))) == winners


@needs_praat
@pytest.mark.parametrize(
    ("format", "query"), [("pairdistribution", "Get weight: 1"), ("distributions", "Get value: 1, 1")]
)
def test_praat_reads_the_data(tmp_path, format, query):
    write_grammar(random_spec(0), path := tmp_path / "data", format)
    assert praat(path, f"w = {query}", "appendInfoLine: w") == ["1.125"]
