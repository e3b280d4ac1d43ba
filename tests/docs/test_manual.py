"""Runs the manual's examples: each page's Python blocks in order, and the commands of its console blocks."""

import re
import shlex
from pathlib import Path

import pytest
import typer
from places import ROOT

import graphot
from graphot.cli.app import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: +title=\"(.+?)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)
# On these pages, what follows a command is exactly what it prints, except where a line is cut short by '…'.
VERBATIM = ("README.md", "tutorial.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli):
    names = {}
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "console":
            for command, shown in re.findall(r"^\$ graphot (.*)\n((?:(?!\$ ).*\n)*)", text.replace("\\\n", ""), re.M):
                printed = cli(*shlex.split(command, comments=True))
                for line in shown.splitlines() if page.name in VERBATIM else ():
                    assert line.partition("…")[0].rstrip() in printed, command


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"`.*?`", "", BLOCK.sub("", page.read_text("utf-8")))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_page_command_and_public_name_is_in_the_manual():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []
    assert [name for name in typer.main.get_command(app).commands if f"graphot {name}" not in manual] == []
    assert [name for name in graphot.__all__ if name not in manual or not getattr(graphot, name)] == []
