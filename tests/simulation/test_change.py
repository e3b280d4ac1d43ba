"""Where learners put an alternation, and what generations do to a language."""

import pytest

import graphot
from graphot import iterate
from graphot.api.run import locus

PAIR = ["bɔ̃maʁi", "bɔnɔm"]

# Only the named constraints can be violated to tell the two phrases apart, so each grammar has one analysis.
FORCED = """
extends liaison-1a
lexicon
  ADJ{{good g=M}} = {masculine}
  ADJ{{good g=F}} = bɔn
  N{{husband.g=M}} = maʁi
  N{{man.g=M}} = ɔm
  N{{car.g=F}} = vwatyʁ
gen UF => SF
  {rule}
  erase + #
  syllabify (C) (w) V (C) with maximal onsets
data
  ADJ{{good}}, N{{husband.g=M}}* => bɔ̃maʁi : 3
  ADJ{{good}}, N{{man.g=M}}* => bɔnɔm
attribute g = M {feminine}
settings
  learners 5
  steps 2000
"""


def forced(masculine, rule="", feminine=""):
    return graphot.parse(FORCED.format(masculine=masculine, rule=rule, feminine=feminine)).learn()


@pytest.mark.parametrize(
    ("grammar", "analysis"),
    [
        ({"masculine": "bɔ̃", "feminine": "F"}, "agreement"),
        ({"masculine": "bɔ̃ bɔn"}, "lexicon"),
        ({"masculine": "bɔ̃", "rule": "may ɔ̃ -> ɔn"}, "phonology"),
    ],
)
def test_the_only_possible_locus_is_found(grammar, analysis):
    run = forced(**grammar)
    assert locus(run, PAIR).analyses == {analysis: 1}
    assert locus(run, "bɔnɔm", segments="n").analyses == {analysis: 1}


def test_pairs_count_as_often_as_they_occur():
    found = locus(forced("bɔ̃", "may ɔ̃ -> ɔn"))["SF"]
    assert (found.name, found.learners, found.pairs, found.choices) == ("phonology", 1, 0.25, {"ɔ̃ → ɔn": 0.25})


def test_loci_agree_with_the_forms_of_each_learner():
    run = graphot.load("bon").learn(learners=40, steps=2000, update="random", noise=0)
    heard = [learner.paths[:2] for learner in run.learners if all(learner.produced[:2])]
    gender = [actor.forms[1].split()[0] != husband.forms[1].split()[0] for actor, husband in heard]
    assert 0 < sum(gender) < len(heard)
    found = locus(run, ["good actor", "good husband"])
    assert (found.learners, found["Morphemes"].learners) == (len(heard), pytest.approx(sum(gender) / len(heard)))


@pytest.mark.slow
def test_the_command_chooses_pairs_by_a_column(cli, tmp_path):
    rows = [f"{d.input}\t{d.output}\t{int(d.output in PAIR)}" for d in graphot.load("liaison-1a").data]
    (tmp_path / "data.tsv").write_text("\n".join(["meaning\tform\tgood", *rows]), encoding="utf-8")
    cli("learn", "liaison-1a", "--data", "data.tsv", "--learners", 4, "--steps", 4000)
    found = cli("locus", "--where", "good=1", "--json")
    assert found["pairs"] == 2 and found == cli("locus", "--form", PAIR[0], "--form", PAIR[1], "--json")
    assert "lexicon" in cli("locus")
    assert "good" in cli("locus", "--where", "god=1", status=2)
    assert "two pairs" in cli("locus", "--form", "lɔm", status=2)
    assert "unknown symbol" in cli("locus", "--segments", "x", status=2)


SCALE = """
level Word of names
level Sound [_] of names
continuum Pitch = 0 to 100 by 1
gen Word => Sound
  must {low high} -> any Pitch : *{in} [{out}]
data
  low  => 30
  high => 100
settings
  steps 4000
  noise 0.1
"""


def test_a_learnable_language_is_passed_on_unchanged():
    lineage = iterate(graphot.parse(SCALE), 3, tokens=200)
    assert [generation.kept for generation in lineage.generations] == [1, 1, 1, 1]
    assert [sum(datum.count for datum in run.grammar.data) for run in lineage.runs] == [2, 200, 200]


def test_transmission_noise_has_its_standard_deviation_and_stops_at_the_ends():
    drift = iterate(graphot.parse(SCALE), 1, tokens=20_000, transmission_noise=4).drift.query("generation == 1")
    low, high = drift.itertuples()
    assert (low.mean, low.sd) == pytest.approx((30, 4), abs=0.15)
    # Half of a normal distribution is moved to its middle.
    assert high.mean == pytest.approx(100 - 4 / 2.5066, abs=0.1)


@pytest.mark.slow
def test_each_generation_learns_from_the_last_and_a_seed_repeats_the_chain():
    grammar = graphot.load("liaison-1b")
    one, same, other = (iterate(grammar, 2, chains=2, tokens=300, steps=2000, seed=seed) for seed in (1, 1, 2))
    assert one.runs[1].grammar.data == one.generations[1].speech != grammar.data
    assert one.runs[2].grammar.data == grammar.data
    assert one.table.equals(same.table) and not one.table.equals(other.table)


def test_a_word_that_a_generation_does_not_hear_is_lost():
    lineage = iterate(graphot.load("liaison-1c"), 3, tokens=6, steps=500)
    heard = [{word for datum in g.speech for word in datum.input.split(", ")} for g in lineage.generations]
    assert heard[3] <= heard[2] <= heard[1] < heard[0]


def test_the_command_stores_each_generation(cli):
    found = cli("iterate", "devoicing", "--generations", 2, "--tokens", 100, "--json")
    assert [row["run"] for row in found["generations"]] == [None, 1, 2]
    assert "at last" in cli("iterate", "devoicing", "--generations", 1)
    assert "continuum" in cli("iterate", "devoicing", "--transmission-noise", 1, status=2)
