"""The L2LP model (van Leussen 2020, chapter 3), continua, and categorization curves."""

import math
from statistics import NormalDist

import pytest

import graphot
from graphot import categorization
from graphot.api.run import draw_categorization
from graphot.studies.chapter3 import limits


@pytest.fixture(scope="module")
def dutch():
    return graphot.load("l2lp").learn(learners=6)


@pytest.fixture(scope="module")
def spanish(dutch):
    grammar = graphot.load("l2lp-spanish")
    return {strata: grammar.learn(after=dutch, strata=strata) for strata in ("none", "into Acoustic")}


def test_a_stimulus_has_eighteen_paths_and_each_has_three_connections():
    evaluation = graphot.load("l2lp").evaluate("[chVca 4.0]", start="Acoustic")
    paths = evaluation.best(100)
    assert evaluation.candidates == len({path.forms for path in paths}) == 18
    assert {path.forms[0] for path in paths} == {"girl", "Czech.F"}
    (path,) = (path for path in paths if path.forms == ("girl", "chVca i", "chVca ɪ", "chVca 4.0"))
    assert path.violations == {"*⟨girl⟩ |chVca i|": 1, "*|i| /ɪ/": 1, "*/ɪ/ [4.0]": 1}
    values = dict(zip(evaluation.ranking.names, evaluation.ranking.values, strict=True))
    assert [values[name] for name in ("*|i| /i/", "*|i| /ɪ/", "*/ɪ/ [4.0]")] == [95, 105, 100]


def test_an_unknown_word_is_perceived_but_not_recognized():
    grammar = graphot.load("l2lp")
    winners = grammar.evaluate("blVp 400 Hz", start="Acoustic", until="Phonetic").winners
    assert {path.forms for path in winners} == {(f"blVp {vowel}", "blVp 4.1") for vowel in "iɪɛ"}
    with pytest.raises(graphot.NoPathError):
        grammar.evaluate("blVp 400 Hz", start="Acoustic")


def test_starting_values_come_from_a_formula_or_a_table(tmp_path):
    (tmp_path / "start.tsv").write_text("constraint\tvalue\n*/ɛ/ [4.0]\t50\n", encoding="utf-8")
    (tmp_path / "tuned.ot").write_text(
        'extends l2lp\nstart */i/ [{f}] = 90 + 10 * abs(f - 3.3)\nstart from "start.tsv"', encoding="utf-8"
    )
    grammar = graphot.load(tmp_path / "tuned.ot")
    heard = [grammar.evaluate(f1, start="Acoustic", until="Phonetic") for f1 in ("3.5", "4.0", "4.4")]
    assert [{path.forms[0] for path in evaluation.winners} for evaluation in heard] == [{"i"}, {"ɛ"}, {"ɪ", "ɛ"}]


@pytest.mark.parametrize(
    ("name", "answer", "mean", "spread", "tokens"),
    [
        ("l2lp", "i", 3.30, 0.45, 1000),
        ("l2lp", "ɪ", 4.11, 0.45, 1000),
        ("l2lp", "ɛ", 5.20, 0.45, 1000),
        ("l2lp-spanish", "girl", 3.9, 0.48, 200),
        ("l2lp-spanish", "weight", 4.9, 0.48, 200),
    ],
)
def test_the_synthetic_data_are_what_their_files_say(name, answer, mean, spread, tokens):
    found = {float(d.output.split()[-1]): d.count for d in graphot.load(name).data if d.input == answer}
    normal = NormalDist(mean, spread)
    for f1 in (step / 10 for step in range(20, 81)):
        assert found.get(f1, 0) == round(tokens * (normal.cdf(f1 + 0.05) - normal.cdf(f1 - 0.05)))


def test_measured_tokens_in_hertz_fall_into_bins(tmp_path):
    (tmp_path / "tokens.csv").write_text(
        "speaker,Meaning,carrier,F1 (Hz)\na,girl,chVca,391\nb,girl,chVca,393\na,Czech.F,chVca,520\n"
    )
    data = graphot.load("l2lp-spanish", data=tmp_path / "tokens.csv").data
    assert [round(7 * math.asinh(hertz / 650), 1) for hertz in (391, 393, 520)] == [4.0, 4.0, 5.1]
    assert [(d.forms, d.count) for d in data] == [({0: "girl", 3: "chVca 4.0"}, 2), ({0: "Czech.F", 3: "chVca 5.1"}, 1)]


def test_the_ideal_listener_is_limited_by_the_overlap():
    data = graphot.load("l2lp-spanish").data
    assert limits(data, data)[0] == pytest.approx(NormalDist().cdf(0.5 / 0.48), abs=0.005)


def test_both_kinds_of_learner_come_close_to_that_limit(dutch, spanish):
    for run in (dutch, *spanish.values()):
        best, matching = limits(run.record.result.data, run.record.result.data)
        quiet = run.grammar.learn(after=run, steps=0, noise=0, tests=20_000)
        assert best - 0.025 < 1 - quiet.mean_error < best + 0.005
        assert matching - 0.06 < 1 - run.mean_error < matching + 0.02


def test_the_second_language_starts_as_a_copy_of_the_first(dutch, spanish):
    second = spanish["none"]
    for before, after in zip(dutch.learners, second.learners, strict=True):
        start = dict(zip(second.record.result.start.names, after.snapshots[0], strict=True))
        assert [start[name] for name in dutch.record.result.start.names] == before.values.tolist()
        assert (start["*|i| /i/"], start["*⟨girl⟩ |chVca ɛ|"]) == (95, 100)


@pytest.mark.slow
def test_interactive_learners_lose_the_middle_vowel_and_sequential_ones_keep_it(spanish):
    peaks = {}
    for strata, run in spanish.items():
        table = categorization(run, steps=[0, 40_000], carrier="chVca", draws=600)
        peaks[strata] = table.query("category == '/ɪ/' and heard").groupby("step")["share"].max().tolist()
    assert min(peaks["none"][0], *peaks["into Acoustic"]) > 0.6
    assert peaks["none"][1] < 0.35


def test_a_sequential_listener_perceives_without_regard_to_her_lexicon(spanish):
    """That holds too at 2.3 Bark, which only the first language has."""
    run = spanish["into Acoustic"]
    for form in ("chVca 2.3", "chVca 4.2", "chVca 7.5"):
        options = {"start": "Acoustic", "ranking": run.ranking(), "draws": 20_000}
        alone = run.grammar.distribution(form, until="Phonetic", **options)
        assert run.grammar.distribution(form, level="Phonetic", **options) == pytest.approx(alone, abs=0.02)


VOT = """
level Heard [_] of names
level Stop /_/ of names
continuum VOT = -20 to 60 by 20 ms
class Stops = b p
gen Heard => Stop
  must VOT -> any Stops : *[{in}] /{out}/
start *[{v}] /b/ = 100 + (v - 20) / 10
data
  0 => b
  40 => p
"""


def test_curves_follow_the_normal_distribution_for_a_continuum_on_the_first_level():
    table = categorization(graphot.parse(VOT).learn(learners=2, steps=0), draws=40_000)
    voiceless = table.query("category == '/p/'")
    assert list(table["category"].unique()) == ["/b/", "/p/"]
    assert voiceless["value"].tolist() == [-20, 0, 20, 40, 60]
    assert voiceless["heard"].tolist() == [False, True, False, True, False]
    expected = [NormalDist(0, 2 * math.sqrt(2)).cdf(gap) for gap in (-4, -2, 0, 2, 4)]
    assert voiceless["share"].tolist() == pytest.approx(expected, abs=0.01)


def test_the_picture_has_a_panel_for_each_moment_and_a_curve_for_each_category():
    run = graphot.parse(VOT).learn(learners=2, steps=100)
    figure = draw_categorization(run, steps=[0, 12, 25, 50, 1_000], draws=50)
    panels = figure.drawing.axes
    assert [panel.get_title() for panel in panels] == [f"After {step} data" for step in (0, 10, 25, 50, 100)]
    assert {(panel.get_xlabel(), len(panel.lines)) for panel in panels} == {("VOT (ms)", 2)}
    assert b"<svg" in figure.render()


@pytest.mark.slow
def test_mistakes_are_explained(dutch):
    with pytest.raises(graphot.SettingsError, match="continuum"):
        categorization(graphot.load("devoicing").learn(learners=1, steps=1))
    with pytest.raises(graphot.SettingsError, match="own level"):
        categorization(dutch, level="Acoustic")
    with pytest.raises(graphot.NoPathError, match="blVp"):
        categorization(dutch, level="Meaning", carrier="blVp")
