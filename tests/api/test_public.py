"""The public names are documented, typed and explicit."""

import ast
import dataclasses
import doctest
import inspect
import re
import subprocess
import sys
from functools import cached_property

import pytest
from places import ROOT

import graphot
from graphot.api.keywords import Changes
from graphot.cli.output import with_flags

PUBLIC = {name: getattr(graphot, name) for name in graphot.__all__}
MEMBERS = {
    f"{name}.{key}": getattr(member, "__func__", member)
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind)
    for key, member in vars(kind).items()
    if not key.startswith("_")
}
FUNCTIONS = {name: found for name, found in (PUBLIC | MEMBERS).items() if inspect.isfunction(found)}
PROPERTIES = {name: found for name, found in MEMBERS.items() if isinstance(found, property | cached_property)}


def test_every_public_name_has_a_docstring_of_its_own():
    # A dataclass without one gets its signature.
    docs = {name: found.__doc__ or "" for name, found in (PUBLIC | FUNCTIONS | PROPERTIES).items()}
    assert [name for name, text in docs.items() if not text or text.startswith(f"{name}(")] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(FUNCTIONS[name].__doc__, {"graphot": graphot}, name, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_a_grammars_methods_name_all_their_keywords():
    for name, method in FUNCTIONS.items():
        kinds = {parameter.kind for parameter in inspect.signature(method).parameters.values()}
        assert not name.startswith("Grammar.") or inspect.Parameter.VAR_KEYWORD not in kinds, name


def test_every_setting_is_a_keyword():
    settings = [setting.name for setting in dataclasses.fields(graphot.Settings)]
    assert list(Changes.__annotations__) == settings
    assert list(inspect.signature(graphot.Grammar.learn).parameters)[-len(settings) :] == settings


def test_a_misspelled_keyword_is_named():
    with pytest.raises(graphot.SettingsError, match=r"'lerners'.*'learners'"):
        graphot.load("bon").learn(lerners=2)


def test_type_checkers_are_told_the_same_names():
    stub = ast.parse((ROOT / "graphot" / "__init__.pyi").read_text("utf-8"))
    told = {name.asname: line.module for line in stub.body if isinstance(line, ast.ImportFrom) for name in line.names}
    assert told == {name: found.__module__ for name, found in PUBLIC.items()}


@pytest.mark.slow
def test_mypy_finds_a_users_mistakes(tmp_path):
    lines = [
        "import graphot",
        'graphot.load("x").learn(steps=5).grammar.evaluate("a").winners[0].forms',
        'graphot.lod("x")',
        'graphot.load("x").evalute()',
        'graphot.load("x").learn(steps="many")',
        'graphot.Store("x").load().grammar.evalute()',
        'graphot.experiment(graphot.load("x"), {}, lerners=2)',
    ]
    (script := tmp_path / "user.py").write_text("\n".join(lines))
    said = subprocess.run([sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True, text=True).stdout
    assert {int(line.split(":")[1]) for line in said.splitlines() if ": error:" in line} == {3, 4, 5, 6, 7}


def test_messages_name_keywords_in_python_and_flags_on_the_command_line(cli):
    with pytest.raises(graphot.LimitError, match="`inputs`, or raise `limit`"):
        graphot.convert("bon", "bon.csv", limit=1)
    assert "--input, or raise --limit" in cli("convert", "bon", "bon.csv", "--limit=1", status=2)


@pytest.mark.slow
def messages():
    for path in (ROOT / "graphot").rglob("*.py"):
        nodes = [] if path.parent.name == "cli" else list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        yield from (str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)


def test_no_message_names_a_flag_and_each_keyword_becomes_one():
    assert [text for text in messages() if re.search(r"(?<!\S)--[a-z]", text)] == []
    assert [text for text in messages() if re.search(r"`[a-z_]+`", with_flags(text))] == []
