"""What a newcomer types: each case gives the right result or a plain message, and is never misread in silence."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import graphot

PAIR = [("bid", "bit", 1)]


def pairs(grammar):
    return [(datum.input, datum.output, datum.count) for datum in grammar.data]


@pytest.mark.parametrize("data", [{"bid": "bit"}, pd.DataFrame(PAIR), pd.DataFrame([("bid", "bit")])])
def test_a_dict_and_a_frame_without_column_names_are_pairs(data):
    assert pairs(graphot.load("devoicing", data=data)) == PAIR


@pytest.mark.parametrize("data", [{"bid": ["bit", "bid"]}, [("bid", None)], [("bid", "bit", None)]])
def test_rows_that_are_no_data_are_refused(data):
    with pytest.raises(graphot.GraphotError, match="A datum is"):
        graphot.load("devoicing", data=data)


def test_counts_whose_sum_would_overflow_are_refused(cli, tmp_path):
    (tmp_path / "huge.tsv").write_text("bid\tbit\t1\ndid\tdit\t1e308\n")
    assert "line 2: A count must be below" in cli("fit", "devoicing", "--data", "huge.tsv", status=2)


def test_a_series_is_a_ranking():
    ranking = pd.Series({"Max": 1.0, "Ident(voi)": 200.0, "*VoicedCoda": 300.0})
    assert [path.forms[-1] for path in graphot.load("devoicing").evaluate("bid", ranking=ranking).winners] == ["bi"]


@pytest.mark.parametrize(
    ("ranking", "message"),
    [({"Max": float("nan")}, "finite number"), ({"Max": "high"}, "finite number"), ("Max >> Ident(voi)", "use rank=")],
)
def test_a_ranking_needs_numbers(ranking, message):
    with pytest.raises(graphot.GraphotError, match=message):
        graphot.load("devoicing").evaluate("bid", ranking=ranking)


@pytest.mark.parametrize("forms", [(5,), (["bid"],), ("bid", 5)])
def test_a_form_is_text(forms):
    with pytest.raises(graphot.GraphotError, match="A form is text"):
        graphot.load("devoicing").evaluate(*forms)


def test_the_run_of_an_unrelated_grammar_with_the_same_levels_is_refused(cli, tmp_path):
    (tmp_path / "other.ot").write_text("level UF\nlevel SF\nsegments a b\ngen UF => SF\n  may a -> b : Faith\n")
    cli("learn", "devoicing", "--learners", 1, "--steps", 10)
    assert "none of other's constraints" in cli("eval", "other.ot", "a", "--run", 1, status=2)
    (tmp_path / "heard.tsv").write_text("a\tb\n")
    assert "none of other's constraints" in cli("learn", "other.ot", "--data", "heard.tsv", "--after", 1, status=2)


def test_a_ranking_serves_members_of_a_family_that_its_learner_never_met():
    text = "level UF\nlevel SF\nsegments a b c\ngen UF => SF\n  may {a c} -> b : *{in}\ndata\n  a => b\n"
    grammar = graphot.parse(text)
    assert [path.forms[-1] for path in grammar.evaluate("c", ranking=grammar.ranking()).winners] == ["c"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("\t\t\t1\t2\n\t\t\t1\t2\npat\tpa\t1\t\t1\n\tpat\t\t2\n", ["1", "2"]),
        ("\t\t\tCoda\tMax\n\t\t\t1\t2\npat\tpa\t1\t\t1\n\tpat\t\t2\n", ["Coda", "Max"]),
        ("Input,Output,Frequency,Coda,Max\npat,pa,1,NA,1\npat,pat,0,2,NA\n", ["Coda", "Max"]),
    ],
    ids=["numbers as names", "numbers as abbreviations", "NA from R"],
)
def test_tableaus_as_other_programs_allow_them(tmp_path, text, names):
    (tmp_path / "tableaus").write_text(text)
    grammar = graphot.load(tmp_path / "tableaus")
    assert grammar.constraints == names
    assert pairs(grammar) == [("pat", "pa", 1)]
    assert grammar.evaluate("pat", "pa").winners[0].violations == {names[1]: 1}
    assert grammar.evaluate("pat", "pat").winners[0].violations == {names[0]: 2}


@pytest.mark.slow
def test_learn_says_when_variation_puts_success_out_of_reach(cli, tmp_path):
    (tmp_path / "varied.tsv").write_text("bid\tbit\t3\nbid\tbid\t1\nbi\tbi\t4\n")
    printed = cli("learn", "devoicing", "--data", "varied.tsv", "--learners", 1, "--steps", 10)
    # Half of the tokens vary: 1/2 × 1/4 for always saying bit, and 1/2 × 2 × 3/4 × 1/4 for matching.
    assert "at least 12.5%" in printed
    assert "18.8% for a learner who matches" in printed
    assert "vary" not in cli("learn", "devoicing", "--learners", 1, "--steps", 10)


def _version_into(stdout):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", "from graphot.cli import main; main()", "--version"]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=buffered)
    return done.returncode, done.stderr


def test_a_closed_pipe_ends_the_command_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert _version_into(pipe) == (1, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is always full")
def test_output_to_a_full_disk_gets_a_message():
    with open("/dev/full", "w") as full:
        assert _version_into(full) == (2, "The output cannot be written: No space left on device.\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("tableau", "tableaus.txt", "pat", "-o", "tableaus.txt"),
        ("tableau", "devoicing", "bid", "--data", "heard.txt", "-o", "heard.txt"),
        ("convert", "devoicing", "heard.txt", "--data", "heard.txt"),
        ("convert", "devoicing", "graphot.db", "--format", "tsv"),
    ],
)
def test_output_never_replaces_an_input_or_a_database(cli, tmp_path, command):
    (tmp_path / "tableaus.txt").write_text("\t\t\tCoda\npat\tpa\t1\n\tpat\t\t1\n")
    (tmp_path / "heard.txt").write_text("bid\tbit\n")
    cli("learn", "devoicing", "--learners", 1, "--steps", 10)
    files = [tmp_path / name for name in ("tableaus.txt", "heard.txt", "graphot.db")]
    before = [file.read_bytes() for file in files]
    assert "would be lost" in cli(*command, status=2)
    assert [file.read_bytes() for file in files] == before


def test_a_stored_learner_can_be_given_a_new_word(cli, tmp_path):
    rules = "level Meaning\nlevel UF\nlevel SF\nsegments a d t\ngen Meaning => UF\n  look up\n"
    rules += "gen UF => SF\n  may d -> t : Ident\nconstraints\n  *Final : d #\ndata\n  old => at\nlexicon\n  old = ad\n"
    (tmp_path / "wug.ot").write_text(rules)
    cli("learn", "wug.ot", "--learners", 1, "--steps", 200)
    (tmp_path / "wug.ot").write_text(rules + "  wug = dad\n")
    winners = cli("eval", "wug.ot", "wug", "--run", 1, "--json")["winners"]
    assert [winner["forms"] for winner in winners] == [["wug", "dad", "dat"]]


def test_the_dash_of_a_context_may_be_long():
    grammar = graphot.parse("level UF\nlevel SF\nsegments a i k t\ngen UF => SF\n  must t -> k / a__i\n")
    assert [path.forms[-1] for path in grammar.evaluate("tatiti").winners] == ["takiti"]


def test_a_form_with_some_of_its_dots_is_shown_with_all():
    grammar = graphot.parse("level A\nlevel B /_/\nsegments C V\ngen A => B\n  syllabify C V")
    with pytest.raises(graphot.NoPathError, match=r"only with other boundaries, as in /CV\.CV\.CV/"):
        grammar.evaluate("CVCVCV", "CV.CVCV")


def test_a_hash_does_not_begin_a_comment():
    with pytest.raises(graphot.RuleError, match="A comment begins with %"):
        graphot.parse("level A\nlevel B\nsegments a\ngen A => B\nconstraints\n  # markedness\n  *a : a")


def test_a_formula_without_a_result_is_not_a_blank(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["input", "output", "count"], ["bid", "bit", "=2+3"]):
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(graphot.DataError, match="C2 has a formula but no result"):
        graphot.load("devoicing", data=tmp_path / "data.xlsx")
