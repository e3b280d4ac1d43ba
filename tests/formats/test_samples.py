"""Other people's files, read where they lie: they are not ours to distribute."""

import pytest
from places import ROOT

import graphot
from graphot import convert
from graphot.formats import read_data, read_grammar, read_lexicon, write_grammar
from graphot.model.errors import DataError
from graphot.model.files import Files
from graphot.model.levels import Continuum, Level

DATA = ROOT.parent / "shared" / "data"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not DATA.is_dir(), reason="the sample files are not beside the repository"),
]

LEVELS = (Level("Input"), Level("Output"))
# Levels, inputs, candidates, constraints and data.
GRAMMARS = {
    "gouskova_chukchee.OTGrammar": (2, 9, 22, 7, 0),
    "gouskova_russian_preps.txt": (2, 26, 52, 8, 49),
    "gouskova_sa_shi_ragged.txt": (2, 4, 8, 3, 4),
    "hayes_ilokano_hiatus.txt": (2, 3, 23, 10, 3),
    "hayes_tiny.txt": (2, 3, 8, 4, 3),
    "jarosz_pater2008.OTGrammar": (2, 4, 8, 5, 0),
    "maxentot_hungarian_wug.txt": (2, 1703, 3406, 10, 1703),
    "maxentot_sample.csv": (2, 2, 4, 2, 3),
    "phoment_tiny_padded.txt": (2, 3, 8, 4, 3),
    "prickett_ts1.csv": (3, 62, 15_344, 12, 62),
    "staubs_hidden.txt": (3, 2, 8, 3, 2),
    "utf16be.OTGrammar": (2, 1, 2, 2, 0),
    "vanleussen_french.OTMulti": (4, 16, 298, 56, 0),
    "wolof.OTGrammar": (2, 36, 144, 5, 0),
}


def sample(name):
    return read_grammar(Files(), str(DATA / "samples" / name))


def content(spec):
    names = [constraint.name for constraint in spec.constraints]
    return names, spec.tableaus.forms, spec.tableaus.violations.tolist()


@pytest.mark.parametrize("name", GRAMMARS)
def test_grammars(name):
    spec = sample(name)
    names, forms, _ = content(spec)
    assert (len(spec.levels), len({f[0] for f in forms}), len(forms), len(set(names)), len(spec.data)) == GRAMMARS[name]


@pytest.mark.parametrize("name", GRAMMARS)
@pytest.mark.parametrize("format", ["otgrammar", "otmulti", "otsoft"])
def test_round_trips(tmp_path, name, format):
    write_grammar(spec := sample(name), path := tmp_path / "copy", format)
    assert content(read_grammar(Files(), str(path))) == content(spec)


def test_padding_changes_nothing():
    assert content(sample("phoment_tiny_padded.txt")) == content(sample("hayes_tiny.txt"))


def test_a_wrong_count_is_refused():
    with pytest.raises(DataError, match=r"line 6.*declares 9 constraints, but 11"):
        sample("jou_ilokano_handedited.txt")


@pytest.mark.parametrize(
    ("name", "rows", "tokens"),
    [
        ("samples/gouskova_chukchee.PairDistribution", 9, 9),
        ("samples/npa.Distributions", 4, 2000),
        ("samples/prickett_ts1.csv", 62, 62),
        ("pfc/phrases.tsv", 2260, 5335),
        ("pfc/liaison-items.tsv", 296, 296),
        ("pfc/original/semStringsPluralB.txt", 24, 2400),
        ("stress/ts124.tsv", 124 * 62, 124 * 62),
    ],
)
def test_data(name, rows, tokens):
    data = read_data(Files(), str(DATA / name), LEVELS)
    assert (len(data), sum(datum.count for datum in data)) == (rows, tokens)


def test_a_listeners_pairs_start_from_the_sound():
    levels = (Level("Word", ("<", ">")), Level("Sound", ("[", "]"), continuum=Continuum("F1", 2, 8, 0.1, "Bark")))
    data = read_data(Files(), str(DATA / "samples/vanleussen_dutch.PairDistribution"), levels)
    assert (len(data), data[0].forms) == (71, {0: "<pit>", 1: "[pVt 4.10Bark]"})


@pytest.mark.parametrize("variant", ["", "-canonical"])
def test_the_authors_lexicons_have_the_morphemes_of_their_transcriptions(variant):
    original = read_lexicon(Files(), str(DATA / f"pfc/original/PFC_version04-simpler{variant}.lex"))
    transcribed = read_lexicon(Files(), str(DATA / f"pfc/lexicon{variant}.tsv"))
    assert {key: len(morphs) for key, morphs in original.items()} == {k: len(m) for k, m in transcribed.items()}


@pytest.mark.parametrize("name", GRAMMARS)
def test_each_sample_is_evaluated_and_learned(cli, tmp_path, name):
    """A grammar that has no data is to learn its own winners, from equal values."""
    path = DATA / "samples" / name
    grammar = graphot.load(path)
    forms = grammar.compiled.spec.tableaus.forms
    result = cli("eval", path, "--json", "--", forms[0][0])
    assert result["candidates"] == sum(candidate[0] == forms[0][0] for candidate in forms)
    assert result["winners"]
    assert all(tuple(winner["forms"]) in forms for winner in result["winners"])
    if not grammar.data:
        pairs = [(form, grammar.evaluate(form).winners[0].forms[-1]) for form in dict.fromkeys(f[0] for f in forms)]
        grammar = grammar.using(pairs)
        options = {"rank": "all"}
    else:
        options = {}
    before, after = (grammar.learn(learners=2, steps=steps, tests=3_000, **options) for steps in (0, 3_000))
    assert after.mean_error < before.mean_error


def test_a_grammar_learns_from_its_pair_distribution():
    grammar = graphot.load(*(DATA / f"samples/gouskova_chukchee.{kind}" for kind in ("OTGrammar", "PairDistribution")))
    assert grammar.learn(learners=2).mean_error < 0.05


@pytest.mark.parametrize("name", [name for name in GRAMMARS if name != "prickett_ts1.csv"])
def test_round_trips_through_a_rule_file(tmp_path, name):
    grammar = graphot.load(DATA / "samples" / name)
    convert(grammar, path := tmp_path / "copy.ot")
    again = graphot.load(path)
    assert (content(again.compiled.spec), again.data, again.settings) == (
        content(grammar.compiled.spec),
        grammar.data,
        grammar.settings,
    )
    assert again.ranking().values.tolist() == grammar.ranking().values.tolist()
