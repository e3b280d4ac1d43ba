"""Tables as other programs and people lay them out. All data here are synthetic."""

import datetime
import math
from pathlib import Path

import openpyxl
import pytest

import graphot
from graphot.formats.values import read_priors
from graphot.model.files import Files

BODY = "kap,ka,30,0,1\nkap,kap,10,1,0\n"
LETTERS = "level UF\nlevel SF\nsegments a b c d\ngen UF => SF\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def tableau(text, **options):
    grammar = graphot.load(saved(text), **options)
    marks = [path.violations for path in grammar.evaluate("kap").best(9)]
    return grammar.constraints, [datum.count for datum in grammar.data], sorted(marks, key=str)


@pytest.mark.parametrize("third", ["Obs", "Frequency", "Heard"])
@pytest.mark.parametrize("name", ["*p", "*N", "Weight", "*hr", "HR", "*pf", "Gloss", "P", "Form"])
def test_a_constraints_name_is_never_a_heading(third, name):
    text = f"Input,Output,{third},{name},Max\n{BODY}"
    assert tableau(text)[:2] == ([name, "Max"], [30, 10])
    assert [d.count for d in graphot.parse(LETTERS.replace("a b", "k a p")).using("t.txt").data] == [30, 10]


def test_frequencies_are_found_elsewhere_by_a_plain_heading_or_else_asked_for():
    assert tableau("Input,Output,Weight-to-Stress,Max,Frequency\nkap,ka,0,1,30\nkap,kap,1,0,10")[1] == [30, 10]
    with pytest.raises(graphot.DataError, match="head one column 'frequency'"):
        tableau("Input,Output,Onset,*p\nkap,ka,0,1\nkap,kap,1,0")


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("m1,m2,m3,m4,m5,m6\n,,,NoCoda,Max\n" + BODY, [30, 10]),
        ("m1,m2,m3,m4,m5\n,,,NoCoda,Max\n" + BODY, [30, 10]),
        (",,,NoCoda,Max\n,,,NC,M\nkap,ka,1,,*\n,kap,,*!,\n", [1]),
        (",,,NoCoda,Max\n,,,NoCoda,Max\nkap,ka,1,0,-1\n,kap,,-1,0\n", [1]),
        (",,,NoCoda,Max\n,,,NoCoda,Max\n" + BODY + "[end of tableaux]\n[minimal weight],1\n", [30, 10]),
        ("input,candidate,obs.prob,tab.prob,NoCoda,Max\nkap,ka,0.75,40,0,1\nkap,kap,0.25,40,1,0\n", [30, 10]),
        ("input,output,opt,NoCoda,Max\nkap,ka,,,1\n,kap,,1,\n", []),
        ("input,output,opt,NoCoda,Max\nkap,ka,x,,1\n,kap,,1,\n", [1]),
    ],
)
def test_other_layouts(text, counts):
    assert tableau(text.replace(",", "\t")) == (["NoCoda", "Max"], counts, [{"Max": 1}, {"NoCoda": 1}])


def test_negative_marks_are_penalties_with_a_note_and_stay_as_they_were_read(caplog):
    text = "Input,Output,Frequency,A,B\nkap,ka,3,0,-1\nkap,kap,1,-2,0\n"
    assert tableau(text)[2] == [{"A": 2}, {"B": 1}] and "read as penalties" in caplog.text
    assert tableau(text, rewards=True)[2] == [{"A": -2}, {"B": -1}]
    (store := graphot.Store("runs.db")).save(graphot.load("t.txt", rewards=True).fit())
    assert store.load().grammar.evaluate("kap").winners[0].violations == {"A": -2}


def test_a_repeated_input_gets_a_note_and_can_be_pooled(cli):
    saved("Input,Output,Frequency,A,B\nx,a,1,0,1\nx,b,0,1,0\ny,a,1,0,1\ny,b,0,1,0\nx,a,0,0,1\nx,b,1,1,0\n")
    assert "`pool` joins them" in graphot.load("t.txt").check().notes[0]
    assert cli("fit", "t.txt", "--pool", "--sd", "inf", "--json")["log_likelihood"] == pytest.approx(-3 * math.log(3))


@pytest.mark.parametrize("heading", ["variance", "Var", "sigma^2", "σ²"])
def test_priors_are_read_as_their_heading_says(heading):
    grammar = graphot.load(saved(f"Input,Output,Frequency,A,B\n{BODY}"))
    weights = grammar.fit(priors=saved(f"constraint\tmu\t{heading}\nall\t0\t0.25\n", "p.tsv")).weights
    assert weights == grammar.fit(sd=0.5).weights
    with pytest.raises(graphot.DataError, match="not variances"):
        grammar.fit(priors=saved("constraint\tmu\tsd\nA\t0\t1\n", "p.tsv"), variances=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ab\tab\ncd\tcd\ninput\toutput\nda\tda\n", "line 1: This looks like a row"),
        ("ab\ncd\nSF\nda\n", "line 1: This looks like a row"),
        ('input\toutput\n"ab\tab\ncd\tcd\nda"\tda\n', 'line 2: The quote (") here is closed only on line 4'),
        ('ab\n"cd\nda\nba"\n', "line 2: The quote"),
        ("Trials\tPlastMark\tPlastFaith\tNoiseMark\tNoiseFaith\n9\t1\t1\t2\t2\n", "learning schedule"),
        ("\tA\tB\nA\t\t1\nB\t\t\n", "a priori rankings"),
    ],
)
def test_no_row_is_lost_without_a_word(text, cause):
    with pytest.raises(graphot.DataError) as caught:
        graphot.parse(LETTERS).using(saved(text))
    assert cause in str(caught.value)


def test_a_note_of_several_lines_is_one_cell():
    data = graphot.parse(LETTERS).using(saved('input,output,note\nab,ab,"rare,\nand old"\ncd,cd,\n')).data
    assert [datum.extra["note"] for datum in data] == ["rare, and old", ""]


SHORT = "\t\t\tNo final consonant\tKeep segments\n\t\t\tNFC\tMx\nkap\tka\t8\t\t1\n\tkap\t2\t1\n"


def test_short_names_work_everywhere_and_are_kept():
    grammar = graphot.load(saved(SHORT))
    assert grammar.evaluate("kap", rank="Mx").winners[0].forms[1] == "kap"
    assert grammar.evaluate("kap", ranking={"NFC": 200}).winners[0].forms[1] == "ka"
    assert grammar.fit(priors={"Mx": (5, 1e-3)}).weights["Keep segments"] == pytest.approx(5, abs=1e-2)
    graphot.convert("t.txt", "rules.ot")
    graphot.convert("rules.ot", "again.txt")
    assert Path("again.txt").read_bytes().startswith(b"\t\t\tNo final consonant\tKeep segments\r\n\t\t\tNFC\tMx\r\n")


def test_faithfulness_is_told_by_name_in_listed_tableaus(cli):
    names = ["Ident(F)", "Id(F)", "Faith", "MAX", "Dep-V", "Map", "*Map(a,b)", "F:low", "*Coda", "Idle"]
    saved("\t\t\t" + "\t".join(names) + "\nx\ta\t1\t1\n\tb\t\t\t1\n")
    assert cli("check", "t.txt", "--json")["faithfulness"] == names[:-2]
    saved(SHORT)
    assert "No constraint is in the group" in cli("learn", "t.txt", "--rank", "markedness >> faithfulness", status=2)


@pytest.mark.slow
@pytest.mark.parametrize("base", ["t.txt", "t.OTGrammar", "t.csv"])
def test_a_rule_file_extends_any_grammar(base):
    if saved(SHORT) != base:
        graphot.convert("t.txt", base)
    text = f"extends {base}\nrank Keep segments >> No final consonant\ntableau ta\n  ta\n  t : Keep segments\n"
    grammar = graphot.load(saved(text + "expect\n  kap => kap\n  ta => ta\ndata\n  kap => kap", "more.ot"))
    assert grammar.check().passed
    (store := graphot.Store("runs.db")).save(grammar.fit())
    Path(base).unlink()
    assert store.load().grammar.check().passed


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for span in merged:
            sheet.merge_cells(span)
    book.save("book.xlsx")
    return "book.xlsx"


def test_workbooks_with_several_sheets_merged_cells_or_a_date(cli):
    grammar, head = saved(LETTERS, "g.ot"), ["input", "output", "count"]
    workbook(one=[head, ["ab", "ab", 1]], two=[head, ["cd", "cd", 2], ["da", "da", 2]])
    assert "Name one with --sheet" in cli("check", grammar, "--data", "book.xlsx", status=2)
    assert cli("check", grammar, "--data", "book.xlsx", "--sheet", "two", "--json")["data"] == 2
    assert "no sheet 'three'" in cli("check", grammar, "--data", "book.xlsx", "--sheet", "three", status=2)
    data = graphot.load(grammar, workbook(["A2:A3", "C2:C3"], one=[head, ["ab", "ab", 4], [None, "a"]])).data
    assert [(datum.input, datum.output, datum.count) for datum in data] == [("ab", "ab", 4), ("ab", "a", 4)]
    march = datetime.datetime(2027, 3, 1)
    assert graphot.load(grammar, workbook(one=[[*head, "day"], ["ab", "ab", 1, march]])).data
    with pytest.raises(graphot.DataError, match="into the date or time 2027-03-01"):
        graphot.load(workbook(one=[[*head, "A"], [march, "a", 1, 0], [None, "b", 0, 1]]))


@pytest.mark.parametrize(
    "text", ['File type = "ooTextFile"\nObject class = "Distributions"\n1 ""\n1\n"/(L1 L) L/" 1\n', "/(L1 L) L/\n"]
)
def test_forms_go_to_the_level_that_their_brackets_name(text):
    grammar = graphot.load("metrical", saved(text))
    assert grammar.data[0].forms == {1: "(L1 L) L"}
    assert grammar.learn(learners=1, steps=2000, plasticity=1).mean_error < 0.05


def test_convert_takes_the_suites_pairs_and_fills_every_input_for_maxent():
    graphot.convert(saved('"ooTextFile"\nPairDistribution\n1 pairs\n"x"\t"ka"\t3\t1\tkap\n'), "pairs.tsv")
    assert Path("pairs.tsv").read_text().splitlines()[1] == "kap\tka\t3\t1"
    graphot.convert(saved(SHORT), "out.csv")
    assert Path("out.csv").read_text().splitlines()[1:] == ["kap,ka,8,0,1", "kap,kap,2,1,0"]


def counts(text):
    return [datum.count for datum in graphot.parse(LETTERS + "  may delete").using(saved(text)).data]


@pytest.mark.parametrize("heads", ["subject,n", "trial,n", "id,weight", "age,p", "log frequency,count", "x,N obs"])
def test_among_data_the_column_that_is_headed_as_counts_has_them(heads):
    assert counts(f"input,output,{heads}\nab,a,101,20\nab,ab,101,3\n") == [20, 3]


def test_numbers_that_may_be_counts_are_pointed_out(caplog):
    assert counts("input,output,Anzahl\nab,a,20\nab,ab,3\n") == [1, 1]
    assert "If 'Anzahl' holds the counts" in caplog.text


def test_a_count_that_may_be_in_thousands_is_refused():
    with pytest.raises(graphot.DataError, match=r"write 1200 or 1\.2"):
        counts("ab\ta\t1.200\nab\tab\t3\n")


@pytest.mark.parametrize("name", ["Count", "Token-Faith"])
def test_a_constraint_does_not_take_the_place_of_plain_counts(name):
    assert tableau(f"Input,Output,Responses,{name},Max\n{BODY}")[:2] == ([name, "Max"], [30, 10])


def test_a_first_candidate_may_have_only_blanks():
    assert tableau(f"Input,Output,Frequency,A,B\nkap,a,NA,NA,NA\n{BODY}")[2] == [{"A": 1}, {"B": 1}, {}]


@pytest.mark.parametrize("head", ["sd^2", "sd²", "s2", "sd squared", "prior var"])
def test_any_way_to_head_a_variance_is_one(head):
    assert read_priors(Files(), saved(f"constraint,mean,{head}\nMax,1,4\n")) == {"Max": (1, 2)}


def test_an_unknown_kind_of_spread_is_refused():
    with pytest.raises(graphot.DataError, match="standard deviation or a variance"):
        read_priors(Files(), saved("constraint,mean,precision\nMax,1,4\n"))


@pytest.mark.parametrize("margin", ["", "\t"])
def test_far_columns_of_a_wide_tableau_are_read_as_near_ones(tmp_path, margin):
    cells = {"": 0, "1": 1, " 2 ": 2, "**!": 2, "300": 300, "NA": 0, "\xa03": 3}
    names = "\t\t\t" + "\t".join(f"C{number}" for number in range(21))
    rows = [[*cells][shift:] + [*cells] * 2 + [*cells][:shift] for shift in range(len(cells))]
    lines = ["\t".join(["" if at else "in", f"out{at}", "" if at else "1", *row]) for at, row in enumerate(rows)]
    (tmp_path / "t.txt").write_text("".join(f"{margin}{line}\n" for line in [names, names, *lines]), encoding="utf-8")
    read = graphot.load(tmp_path / "t.txt").compiled.spec.tableaus.violations
    assert read.tolist() == [[cells[cell] for cell in row] for row in rows]


def test_a_wide_table_of_a_priori_rankings_is_recognised(tmp_path):
    names = [f"C{number}" for number in range(12)]
    (tmp_path / "t.txt").write_text("\n".join(["\t" + "\t".join(names), *names]), encoding="utf-8")
    with pytest.raises(graphot.DataError, match="a priori"):
        graphot.load(tmp_path / "t.txt")
