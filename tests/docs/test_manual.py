"""Runs the manual's examples: each page's Python blocks in order, and the commands of its console blocks."""

import re
import shlex
from pathlib import Path

import pytest
import typer
from places import ROOT

import graphot
from graphot.cli.app import app

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: +title=\"(.+?)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)
# On these pages, what follows a command is exactly what it prints, except where a line is cut short by '…'.
VERBATIM = ("README.md", "tutorial.md", "discovery.md")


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


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


def commands_in(group, words="graphot"):
    for name, command in group.commands.items():
        yield f"{words} {name}", command
        if hasattr(command, "commands"):
            yield from commands_in(command, f"{words} {name}")


def test_every_command_and_option_is_in_the_manual():
    manual, missing = "\n".join(page.read_text("utf-8") for page in PAGES), []
    for words, command in commands_in(typer.main.get_command(app)):
        if not re.search(rf"(graphot |`){words.removeprefix('graphot ')}(?![\w-])", manual):
            missing.append(words)
        for option in (option for option in command.params if option.opts[0].startswith("-")):
            setting = hasattr(graphot.Settings, option.name) and f"| `{option.name.replace('_', '-')}` |" in manual
            if not setting and not any(re.search(rf"{flag}(?![\w-])", manual) for flag in option.opts):
                missing.append(f"{words} {option.opts[0]}")
    assert missing == []


def test_the_python_page_lists_exactly_the_public_names():
    table = (ROOT / "docs" / "python.md").read_text("utf-8")
    listed = {name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)`", cell)}
    assert listed | {"GraphotError"} == set(graphot.__all__)
