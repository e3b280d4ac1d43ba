"""What pictures say, that their labels keep apart, and that large things display as summaries."""

import shutil
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import graphot
from graphot.draw.figure import BLUE, RED, Figure, digraph, label, markup

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
ODD = '<b>&lt; \\N "x" $\\a_b$ ɔ̃ #|*]'


@pytest.fixture(scope="module")
def run():
    return graphot.load("bon").learn(learners=30, steps=2000, jobs=1)


def texts(figure, colour=None):
    found = (text for axes in figure.drawing.axes for text in axes.texts)
    return [text.get_text() for text in found if text.get_text() and colour in (None, text.get_color())]


def svg_texts(figure):
    return [text.text for text in ElementTree.fromstring(figure.render("svg")).findall(".//{*}text")]


def assert_labels_keep_apart(figure):
    renderer = FigureCanvasAgg(figure.drawing).get_renderer()
    figure.drawing.draw_without_rendering()
    labels = [text for text in figure.drawing.axes[0].texts if text.get_text()]
    boxes = [(text.get_text(), Text.get_window_extent(text, renderer).padded(-1)) for text in labels]
    assert len(boxes) > 5
    assert not [(one, other) for (one, a), (other, b) in combinations(boxes, 2) if a.overlaps(b)]


def thick_forms(figure, colour):
    """The forms that thick boxes of a colour hold."""
    from matplotlib.colors import to_rgba

    axes = figure.drawing.axes[0]
    boxes = [box.get_bbox() for box in axes.patches if box.get_edgecolor() == to_rgba(colour) and box.get_lw() > 1]
    return {t.get_text() for t in axes.texts for box in boxes if box.contains(*t.get_position()) and t.get_size() > 8}


def test_figure_4_3_shows_every_constraint_and_the_winner():
    grammar = graphot.load("bon-figures")
    figure = grammar.draw_trellis("good actor")
    assert set(grammar.constraints) <= set(texts(figure))
    assert thick_forms(figure, BLUE) == {"“good actor”", "⟨bon-M acteur⟩", "|bɔ̃#aktœʁ|", "/bɔ̃.ak.tœʁ/", "[bɔ̃aktœʁ]"}
    assert_labels_keep_apart(figure)


def test_figures_4_4_to_4_9_count_down_as_in_the_thesis():
    grammar = graphot.load("bon-figures")
    captions = [text for text in texts(grammar.draw_elimination("good actor")) if text.startswith("Step")]
    assert [int(caption.split()[-3]) for caption in captions] == [12, 9, 3, 3, 1]
    struck = texts(grammar.draw_elimination("good actor", step=3), RED)
    assert sorted(struck) == ["3", "6", "7", "8", "|bɔn#aktœʁ|", "⟨bon-F acteur⟩"]


def test_figure_4_11_lowers_constraint_5_and_raises_10():
    figure = graphot.load("bon-figures").draw_parse("good actor", "bɔnaktœʁ")
    assert [text for text in texts(figure) if "↑" in text or "↓" in text] == ["*|ɔ̃| /ɔn/  ↓ falls", "*/V.V/  ↑ rises"]
    assert thick_forms(figure, BLUE) == {"/bɔ.nak.tœʁ/", "[bɔnaktœʁ]"}
    assert thick_forms(figure, RED) == {"/bɔ̃.ak.tœʁ/", "[bɔ̃aktœʁ]"}


@pytest.mark.slow
@pytest.mark.parametrize("decision", ["ot", "hg", "maxent"])
def test_a_fully_connected_trellis_is_legible(decision):
    assert_labels_keep_apart(graphot.load("bon").draw_elimination("good actor", decision=decision))


def test_names_stay_text_in_a_trellis():
    graph = nx.DiGraph()
    graph.add_edge(("$A", ODD), ("B", "b"), violations={ODD: 1}, alternatives=[{"C": 2}])
    figure = graphot.Trellis(graph).draw()
    assert {ODD, "C×2", "$A"} <= set(texts(figure))
    assert not ElementTree.fromstring(figure.render("svg")).findall(".//{*}b")


@needs_dot
def test_names_stay_text_in_graphviz():
    graph = digraph()
    graph.node("1", label(ODD))
    graph.node("2", f"<{markup(ODD)}>")
    assert svg_texts(Figure(graph)) == [ODD, ODD]


@needs_dot
def test_a_transducer_shows_its_changes_and_marks():
    lines = " ".join(svg_texts(graphot.load("devoicing").draw_transducer("SF"))).split()
    assert "b : p Ident(voi) d : t Ident(voi)" in " ".join(lines)
    assert "d : ∅ Max" in " ".join(lines)


def test_without_graphviz_only_its_pictures_are_missing(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install graphviz" in cli("draw", "transducer", "devoicing", "SF", status=2)
    assert "install graphviz" in graphot.load("devoicing").draw_transducer("SF")._repr_mimebundle_()["text/plain"]
    cli("draw", "transducer", "devoicing", "SF", "-o", "gen.dot")
    cli("draw", "trellis", "devoicing", "bid")
    assert {path.name for path in tmp_path.iterdir()} == {"gen.dot", "trellis.svg"}


def test_curves_are_split_by_success(run):
    panels = run.draw_curves().drawing.axes
    for axes, success in zip(panels, (True, False), strict=True):
        finals = [learner.curve[-1, 1] for learner in run.learners if learner.success == success]
        assert [line.get_ydata()[-1] for line in axes.lines] == pytest.approx([*finals, sum(finals) / len(finals)])


def test_values_end_at_the_learner_s_ranking(run):
    figure, ranking = run.draw_values(["markedness"], learner=2), run.ranking(2)
    ends = {text.get_text(): text.xy[1] for text in figure.drawing.axes[0].texts}
    assert ends == {name: ranking.values[ranking.index[name]] for name in ("*⟨FM⟩", "*/n./", "*/V.V/")}
    assert_labels_keep_apart(run.draw_values())


def test_a_sankey_diagram_has_the_learners_shares(run):
    counts, figure = Counter(learner.paths[0].forms[2] for learner in run.learners), run.draw_sankey("good actor")
    assert {f"|{form}|  {count / 30:.0%}" for form, count in counts.items()} <= set(texts(figure))
    assert_labels_keep_apart(figure)
    with pytest.raises(graphot.DataError, match="Did you mean 'good actor'"):
        run.draw_sankey("good actr")


@pytest.mark.slow
def test_the_command_line_writes_each_format(cli, run, tmp_path):
    graphot.Store("graphot.db").save(run)
    for arguments, file, opening in [
        (["trellis", "bon", "good car", "--run", 1, "--learner", 2, "--best", 3], "a.pdf", b"%PDF"),
        (["elimination", "devoicing", "bid", "--step", 0], "b.png", b"\x89PNG"),
        (["parse", "devoicing", "bid", "bi"], "c.svg", b"<?xml"),
        (["curves"], "d.svg", b"<?xml"),
        (["values", 1, "--constraint", "*/V.V/"], "e.svg", b"<?xml"),
        (["sankey", "--input", "good car", "--successful"], "f.svg", b"<?xml"),
    ]:
        assert cli("draw", *arguments, "-o", file, "--json") == {"file": file}
        assert (tmp_path / file).read_bytes().startswith(opening)
    for arguments, message in [
        (["curves", "-o", "x.jpg"], "must end in"),
        (["values", "--learner", 99], "no learner 99"),
        (["values", "--constraint", "*/VV/"], "Did you mean"),
        (["elimination", "devoicing", "bid", "--step", 9], "steps 0 to 3"),
        (["trellis", "devoicing", "bid", "--best", 0], "from 1 to"),
        (["transducer", "devoicing", "UF"], "first level"),
        (["categorization"], "continuum"),
    ]:
        assert message in cli("draw", *arguments, status=2)


def test_listed_tableaus_are_drawn_too(shared):
    grammar = graphot.load(shared / "samples" / "vanleussen_french.OTMulti")
    assert_labels_keep_apart(grammar.draw_parse("bad wave", "mOvEzO~d"))
    with pytest.raises(graphot.SettingsError, match="no transducers"):
        grammar.draw_transducer("Overt")


@pytest.mark.slow
def test_corpus_sized_things_show_a_summary(shared):
    grammar = graphot.load("liaison", data=shared / "pfc/phrases.tsv", lexicon=shared / "pfc/lexicon.tsv")
    evaluation = grammar.evaluate(grammar.data[0].input)
    trellis = grammar.trellis(grammar.data[0].input)
    assert len(grammar._repr_html_()) < 10_000
    assert f"10 of {evaluation.candidates:,} candidates" in evaluation._repr_html_()
    assert f"{evaluation.candidates:,}" in trellis._repr_mimebundle_()["text/plain"]
    assert_labels_keep_apart(trellis.draw())


def test_a_broken_trellis_still_displays():
    trellis = graphot.load("bon-figures").trellis("good actor")
    trellis.remove_nodes_from([node for node in trellis if node[0] == "SF"])
    assert "image/svg+xml" in trellis._repr_mimebundle_()
    trellis.add_edge(("UF", "bɔn#aktœʁ"), ("Meaning", "good actor"))
    assert "cycle" in trellis._repr_mimebundle_()["text/plain"]
    assert list(graphot.Trellis()._repr_mimebundle_()) == ["text/plain"]


def test_swaps_are_drawn_as_part_of_their_step(tmp_path):
    grammar = graphot.parse("level UF\nlevel SF\nsegments a t\ngen UF => SF\n  may swap\n  may delete")
    grammar.draw_transducer("SF", step=1).save(tmp_path / "step.dot")
    assert "at : ta" in (tmp_path / "step.dot").read_text("utf-8")
    with pytest.raises(graphot.SettingsError, match="steps 1 to 1"):
        grammar.draw_transducer("SF", step=2)
