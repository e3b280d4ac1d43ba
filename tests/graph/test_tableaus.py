"""Tableaus and why-not, against tableaus worked by hand and against brute force."""

import math
import random
import shutil
import subprocess
import unicodedata
from html.parser import HTMLParser

import pytest

import graphot

ODD = ["<b>&amp;</b>", "a_b^c #1 $x$ 50%", "\\input{x} ~{}", "*|ɔn| /ɔ̃/"]


def flat(tmp_path, names, rows, form="in"):
    """A grammar in OTSoft's format. Its constraints are ranked in the order given."""
    lines = ["\t\t\t" + "\t".join(names)] * 2
    for number, (output, marks) in enumerate(rows.items()):
        lines.append("\t".join([form * (not number), output, "1" * (not number), *map(str, marks)]))
    (tmp_path / "flat.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return graphot.load(tmp_path / "flat.txt"), {name: 100.0 - number for number, name in enumerate(names)}


def cells(tableau):
    return [["░" * cell.shaded + cell.text for cell in row] for row in tableau.grid.rows]


def test_fatal_marks_shading_and_arrows():
    assert cells(graphot.load("devoicing").tableau("bid", ["pit", "bi"], target="bid")) == [
        ["☞", "/bit/", "", "", "←*"],
        ["", "/pit/", "", "", "**!"],
        ["", "/bi/", "*!", "░", "░"],
        ["✓", "/bid/", "", "*!→", "░"],
    ]


def test_a_target_that_wins_moves_nothing():
    tableau = graphot.load("devoicing").tableau("bid", target="bit")
    assert (cells(tableau)[0][0], tableau.arrows) == ("✓☞", {})


def test_the_comparative_form_sets_the_target_against_the_rest():
    tableau = graphot.load("devoicing").tableau("bid", ["bi"], target="bid", comparative=True)
    assert cells(tableau) == [["✓", "/bid/", "", "", ""], ["~☞", "/bit/", "", "L", "W"], ["~", "/bi/", "W", "L", ""]]


def test_tied_constraints_pool_their_marks(tmp_path):
    grammar, _ = flat(tmp_path, ["A", "B", "C"], {"w": [1, 0, 0], "tie": [0, 1, 0], "x": [0, 3, 0], "y": [9, 0, 1]})
    tableau = grammar.tableau("in", ranking={"A": 9, "B": 9, "C": 1})
    assert [[row[0], *row[2:]] for row in cells(tableau)] == [
        ["☞", "*", "", ""],
        ["☞", "", "*", ""],
        ["", "", "**!*", "░"],
        ["", "9!", "", "░*"],
    ]
    assert "A  ┆" in tableau.text()
    assert grammar.why_not("in", "tie", ranking={"A": 9, "B": 9, "C": 1}).outcome == "ties"


def test_figure_4_11_as_a_tableau_has_only_the_constraints_that_matter():
    tableau = graphot.load("bon-figures").tableau("good actor", best=1, target="bɔnaktœʁ")
    assert tableau.arrows == {"*|ɔ̃| /ɔn/": -1, "*/V.V/": 1}
    assert tableau.constraints == list(tableau.arrows)
    assert "2 of 16 candidates" in tableau.text()


@pytest.mark.parametrize("start", [0, 1000])
def test_maxent_probabilities_are_over_all_candidates(start):
    grammar, rng = graphot.load("bon"), random.Random(1)
    options = {"decision": "maxent", "ranking": {name: start + rng.uniform(-1, 3) for name in grammar.constraints}}
    paths = grammar.evaluate("good actor", **options).best(128)
    costs = [sum(options["ranking"][c] * n for c, n in path.violations.items()) for path in paths]
    masses = dict.fromkeys((path.forms[-1] for path in paths), 0.0)
    for path, cost in zip(paths, costs, strict=True):
        masses[path.forms[-1]] += math.exp(min(costs) - cost)
    likeliest = sorted(masses.values(), reverse=True)[:4]
    tableau = grammar.tableau("good actor", best=4, **options)
    assert tableau.figures["cost"] == pytest.approx([costs[paths.index(row)] for row in tableau.rows])
    assert tableau.figures["p"] == pytest.approx([mass / sum(masses.values()) for mass in likeliest])


def test_weighted_strata_have_a_cost_each():
    tableau = graphot.load("bon").tableau("good actor", decision="hg", strata="serial")
    costs = list(zip(*tableau.figures.values(), strict=True))
    assert len(costs[0]) == 4
    assert costs == sorted(costs)


def test_text_is_aligned_despite_combining_marks():
    lines = [line for line in graphot.load("bon").tableau("good actor").text().splitlines() if "│" in line]
    columns = {sum(not unicodedata.combining(letter) for letter in line[: line.index("│")]) for line in lines}
    assert (len(lines), len(columns)) == (11, 1)


@pytest.fixture
def odd(tmp_path):
    rows = {f"[{name}]": [int(n == number) for n in range(4)] for number, name in enumerate(ODD)}
    grammar, ranking = flat(tmp_path, ODD, rows, "<script>")
    return grammar, grammar.tableau("<script>", ranking=ranking, target=f"[{ODD[0]}]")


def test_names_stay_text_in_html(odd):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, _):
            assert tag in ("div", "p", "table", "tr", "th", "td")

        def handle_data(self, text):
            texts.append(text)

    for page in (odd[0]._repr_html_(), odd[1].html()):
        texts = []
        Reader().feed(page)
        assert all(name in " ".join(texts) for name in [*ODD, "<script>"])


@pytest.mark.skipif(not (shutil.which("xelatex") and shutil.which("pdftotext")), reason="needs xelatex and pdftotext")
def test_latex_compiles_and_names_stay_text(odd, tmp_path):
    graphot.load("bon").tableau("good actor", target="bɔ̃aktœʁ").save(tmp_path / "wide.tex")
    document = odd[1].latex(standalone=True).replace(r"\end{document}", r"\input{wide}\end{document}")
    (tmp_path / "main.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["xelatex", "-halt-on-error", "main"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
    log = (tmp_path / "main.log").read_text(errors="replace")
    assert "Missing character" not in log
    assert "Overfull" not in log
    text = subprocess.check_output(["pdftotext", "-layout", "main.pdf", "-"], cwd=tmp_path).decode()
    assert all(name in text for name in [*ODD[:3], "☞", "✓", "bɔnaktœʁ"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_why_not_names_the_constraint_at_which_the_last_path_goes(seed):
    grammar = graphot.load("bon")
    order = random.Random(seed).sample(grammar.constraints, len(grammar.constraints))
    ranking = {name: -place for place, name in enumerate(order)}
    alive, fates = grammar.evaluate("good actor").best(128), {}
    for name in order:
        fewest = min(path.violations.get(name, 0) for path in alive)
        fates |= {(level, form): name for path in alive for level, form in enumerate(path.forms)}
        alive = [path for path in alive if path.violations.get(name, 0) == fewest]
    fates |= dict.fromkeys(pair for path in alive for pair in enumerate(path.forms))
    for (level, form), fate in fates.items():
        assert grammar.why_not("good actor", {grammar.levels[level]: form}, ranking=ranking).constraint == fate


def test_why_not_under_weights_names_the_heaviest_harm(tmp_path):
    grammar, _ = flat(tmp_path, ["A", "B", "C"], {"w": [1, 0, 0], "x": [0, 1, 2]})
    answer = grammar.why_not("in", "x", decision="hg", ranking={"A": 5, "B": 3, "C": 2})
    assert answer.constraints == ["C", "B"]
    assert "costs 2 more" in answer.reason
    assert grammar.why_not("in", "z").outcome == "impossible"


def test_why_not_on_the_command_line(cli):
    answer = cli("why-not", "bon-figures", "good actor", "[bɔnaktœʁ]", "--json")
    assert [answer[key] for key in ("constraint", "level", "sub_gen")] == ["*|ɔ̃| /ɔn/", "SF", "UF => SF"]
    answer = cli("why-not", "devoicing", "bid", "id", "--json")
    assert [answer[key] for key in ("outcome", "sub_gen", "path")] == ["impossible", "UF => SF", None]
    assert "does win" in cli("why-not", "devoicing", "bid", "bid", "--rank", "Ident(voi), Max")
    assert "Ident(voi)" in cli("why-not", "devoicing", "bit", "bid", "--from", "SF")


def test_tableau_on_the_command_line(cli, tmp_path):
    rows = cli("tableau", "devoicing", "bid", "bi", "--json")["rows"]
    assert [(row["forms"], row["optimal"]) for row in rows] == [(["bid", "bit"], True), (["bid", "bi"], False)]
    assert r"\begin{tabular}" in cli("tableau", "devoicing", "bid", "--format", "latex")
    cli("tableau", "devoicing", "bid", "-o", "t.html")
    assert 'charset="utf-8"' in (tmp_path / "t.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--best", "0"], "from 1 to"),
        (["--format", "rtf"], "text, latex or html"),
        (["-o", "t.doc"], "must end in"),
        (["-o", "nowhere/t.txt"], "cannot be written"),
        (["id"], "No path"),
        (["bi", "--to", "bit"], "already given"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, message):
    assert message in cli("tableau", "devoicing", "bid", *arguments, status=2)


def test_an_input_that_comprehension_does_not_search_cannot_beat_the_winner():
    grammar = graphot.parse("extends devoicing\ninputs\n  bid\n")
    assert grammar.why_not("bit", "bit", start="SF").outcome == "impossible"
    with pytest.raises(graphot.NoPathError, match="known inputs"):
        grammar.tableau("bit", ["bit"], start="SF")
