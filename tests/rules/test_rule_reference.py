"""Every example in the reference passes its own check, and every keyword of the syntax is in the manual."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
from places import ROOT

import graphot

DOCS = ROOT / "docs"
PAGE = "".join(
    (DOCS / f"{name}.md").read_text("utf-8")
    for name in ("rules", "correspondence", "morphemes", "tiers", "derivations")
)
BLOCKS = re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', PAGE, re.MULTILINE | re.DOTALL)
EXAMPLES = [text for language, _, text in BLOCKS if language == "ot"]


@pytest.fixture
def folder(tmp_path):
    for _, title, text in BLOCKS:
        if title:
            (tmp_path / title).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("text", EXAMPLES, ids=lambda text: f"line {PAGE[: PAGE.index(text)].count(chr(10))}")
def test_example_passes_its_check(text, folder):
    (folder / "example.ot").write_text(text, encoding="utf-8")
    report = graphot.load(folder / "example.ot").check()
    assert report.expectations and report.passed, report


def keywords(name):
    """The words in a syntax file's quoted strings, and in the terminals that are phrases."""
    syntax = re.sub(r"(?m)^//.*", "", (files("graphot.rules") / name).read_text("utf-8"))
    phrases = re.findall(r'"([a-z][a-z ]*)"', syntax)
    phrases += re.findall(r"(?m)^(?:FAMILY|SIDE|DOMAIN|_[A-Z_]+|LINKING|BETWEEN|STRICT)\b\S* /(.*)/$", syntax)
    return {word for phrase in phrases for word in re.findall(r"(?<!\\)[a-z]{2,}", re.sub(r"\\[a-z]", " ", phrase))}


def test_every_keyword_is_in_a_tested_example():
    shown = set(re.findall("[a-z]+", re.sub("%.*", "", "".join(EXAMPLES))))
    assert len(keywords("syntax.lark")) > 70
    assert keywords("syntax.lark") - shown == set()


def test_every_keyword_of_the_lexicon_is_documented():
    code = "".join(re.findall(r"(?s)```.*?```|`.*?`", (DOCS / "lexicon.md").read_text("utf-8")))
    assert keywords("lexicon.lark") - set(re.findall("[a-z]+", code)) == set()


def test_the_error_shown_is_the_one_given(folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("final.ot").write_text(EXAMPLES[0].replace("[+voice]", "[+vioce]"), encoding="utf-8")
    with pytest.raises(graphot.RuleError) as caught:
        graphot.load("final.ot")
    assert f"```text\n{caught.value}\n```" in PAGE
