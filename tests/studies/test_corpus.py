"""The corpus studies, and the options that they use, on a synthetic corpus of a few phrases."""

from pathlib import Path

import pytest

import graphot
from graphot.studies.chapter5_corpus import CANONICAL, ITEMS, LEXICON, PAIRS

ADJECTIVES = {"petit": ("pəti", "pətit"), "grand": ("gʁɑ̃", "gʁɑ̃t")}
NOUNS = {"mari": "maʁi", "chat": "ʃa", "lit": "li", "ami": "ami", "os": "ɔs"}
PHRASES = [
    (f"ADJ{{{adjective}}}, N{{{noun}.g=M}}*", forms[liaising] + form, liaising)
    for adjective, forms in ADJECTIVES.items()
    for noun, form in NOUNS.items()
    for liaising in [int(form[0] in "aɔ")]
]
WORDS = [(f"N{{{noun}.g=M}}*", form, 0) for noun, form in NOUNS.items()]


def write(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(PAIRS, [(meaning, form, 5, liaising) for meaning, form, liaising in PHRASES + WORDS])
    write(ITEMS, [("SSF", "PF", "Liaising", "InData"), *((*row, 1) for row in PHRASES)])
    stems = [("g[M]_ADJ", "∅"), *((f"“{noun}”.g[M]_N", form) for noun, form in NOUNS.items())]
    for name, kept in ((LEXICON, slice(2)), (CANONICAL, slice(1, 2))):
        morphs = [(f"“{adjective}”_ADJ", form) for adjective, forms in ADJECTIVES.items() for form in forms[kept]]
        write(name, [("Key", "Value"), *stems, *morphs])


def measured(study):
    return {figure.name: figure.measured for figure in graphot.replicate(study, learners=2, corpus=".")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "model"),
    [("liaison-2a", "Parallel"), ("liaison-items", "2D"), ("liaison-lean", "Lean"), ("liaison-best", "liaison-best")],
)
def test_a_corpus_without_variation_is_learned_with_its_liaisons(study, model):
    figures = measured(study)
    assert figures[f"{model}: error"] < 5
    assert figures[f"{model}: attested"] == figures[f"{model}: liaising"] > 95


@pytest.mark.slow
def test_a_phrase_that_is_held_out_has_words_that_were_heard():
    figures = measured("liaison-held-out")
    assert figures["liaison-best: error on the training data"] < 5
    assert figures["liaison: all held-out phrases"] == figures["liaison: noun heard only with other modifiers"]
    assert "liaison: noun heard in no phrase" not in figures


def test_a_folder_without_the_corpus_is_named():
    Path(ITEMS).unlink()
    with pytest.raises(graphot.DataError, match=ITEMS):
        measured("liaison-2a")


def test_pairs_to_induce_from_give_morphs_but_are_not_learned(cli):
    write("phrases.tsv", [row[:2] for row in PHRASES[:3]])
    write("words.tsv", [row[:2] for row in WORDS])
    grammar = graphot.load("liaison", "phrases.tsv", induce_from="words.tsv")
    assert len(grammar.data) == 3 and grammar.lexicon["N{os.g=M}"] == ("ɔs",)
    asked = "eval", "liaison", PHRASES[4][0], "--to", PHRASES[4][1], "--data=phrases.tsv"
    assert "No path" in cli(*asked, status=2)
    assert cli(*asked, "--induce-from=words.tsv", "--json")["candidates"]
