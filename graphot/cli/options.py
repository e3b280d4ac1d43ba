"""The arguments and options that commands share, each defined once."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from graphot.model.errors import SettingsError
from graphot.model.settings import Settings

if TYPE_CHECKING:
    from graphot.api.grammar import Grammar
    from graphot.api.store import Store
    from graphot.engine.ranking import Ranking


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


GrammarName = Annotated[
    str, typer.Argument(metavar="GRAMMAR", help="A rule file, a bundled grammar or another program's grammar file.")
]
FormText = Annotated[str, typer.Argument(metavar="FORM", help="A form, with or without its level's brackets.")]
DataFile = Annotated[str | None, _option("--data", "FILE", "Data in place of the grammar's own.")]
LexiconFile = Annotated[str | None, _option("--lexicon", "FILE", "A listed lexicon in place of the grammar's own.")]
InduceFrom = Annotated[str | None, _option("--induce-from", "FILE", "More pairs, for lexicon induction only.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet to read, of a workbook that has several.")]
Pool = Annotated[bool, typer.Option("--pool", help="Join the listed tableaus that have one input.")]
Rewards = Annotated[bool, typer.Option("--rewards", help="Take listed marks that are all negative as written.")]
Apriori = Annotated[str | None, _option("--apriori", "FILE", "OTSoft's table of a priori rankings.")]
Database = Annotated[str, typer.Option("--db", metavar="FILE", help="The results database.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Jobs = Annotated[int | None, _option("--jobs", "N", "Cores to use; by default all.")]
Scheduler = Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler.")]
To = Annotated[str | None, _option("--to", "FORM", "The form at the far end of the span: parse the pair.")]
From = Annotated[str | None, _option("--from", "LEVEL", "The level that FORM is on; by default the first.")]
Until = Annotated[str | None, _option("--until", "LEVEL", "The level where the span ends.")]
Via = Annotated[list[str] | None, _option("--via", "LEVEL=FORM", "A form that paths must have on a level.")]
RunName = Annotated[str | None, _option("--run", "RUN", "Take the ranking from this stored run (number or name).")]
LearnerNumber = Annotated[int | None, _option("--learner", "N", "The learner of that run; by default the first.")]

DEFAULT_DB = "graphot.db"


def parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def parameters_of(command: Callable[..., Any]) -> list[inspect.Parameter]:
    return [own.replace(kind=own.KEYWORD_ONLY) for own in inspect.signature(command, eval_str=True).parameters.values()]


def showing(wrapper: Any, command: Callable[..., Any], parameters: list[inspect.Parameter]) -> Any:
    """A wrapper with a command's name and help, in which typer sees these parameters."""
    functools.update_wrapper(wrapper, command)
    wrapper.__signature__ = inspect.Signature(parameters)
    wrapper.__annotations__ = {shown.name: shown.annotation for shown in parameters}
    return wrapper


def folding(into: str, parameters: list[inspect.Parameter], fold: Callable[..., Any]) -> Callable[[Any], Any]:
    """A decorator that shows `parameters` on the command line, and gives the command one argument made from them."""

    def decorate(command: Callable[..., Any]) -> Any:
        kept = parameters_of(command)
        own = [p.name for p in kept]

        def folded(**given: Any) -> Any:
            taken = {p.name: given[p.name] if p.name in own else given.pop(p.name) for p in parameters}
            return command(**given, **{into: fold(**taken)})

        at = own.index(into)
        return showing(folded, command, [*kept[:at], *(p for p in parameters if p.name not in own), *kept[at + 1 :]])

    return decorate


def _settings(*names: str) -> list[inspect.Parameter]:
    parameters = []
    for setting in dataclasses.fields(Settings):
        if setting.name in names or not names:
            flag, text = "--" + setting.name.replace("_", "-"), setting.metadata["help"]
            text += f" One of {', '.join(choices)}." if (choices := setting.metadata["choices"]) else ""
            metavar = "NAME" if choices else {str: "ORDER", bool: "yes|no"}.get(setting.type, "N")  # type: ignore[arg-type]
            parameters.append(parameter(setting.name, Annotated[str | None, _option(flag, metavar, text)]))
    return parameters


def with_settings(*names: str) -> Callable[[Any], Any]:
    """Adds an option for these settings, or for all. The command's `settings: dict[str, Any]` gets those given."""
    return folding("settings", _settings(*names), lambda **given: {k: v for k, v in given.items() if v is not None})


def _load(grammar_name: str, **sources: Any) -> Grammar:
    from graphot.api.grammar import load

    return load(grammar_name, **sources)


_READING = [
    parameter("sheet", Sheet),
    parameter("pool", Pool, False),
    parameter("rewards", Rewards, False),
    parameter("apriori", Apriori),
]

with_reading = folding("reading", _READING, dict)
"""Adds --sheet, --pool, --rewards and --apriori. The command's `reading: dict[str, Any]` gets keywords for `load`."""

_GRAMMAR = [
    parameter("grammar_name", GrammarName, inspect.Parameter.empty),
    parameter("data", DataFile),
    parameter("lexicon", LexiconFile),
    parameter("induce_from", InduceFrom),
    *_READING,
]

with_grammar = folding("grammar", _GRAMMAR, _load)
"""Adds GRAMMAR, --data, --lexicon and --induce-from. The command's `grammar: Any` gets the loaded grammar."""


def ranked_grammar(run: str | None, learner: int | None, db: str, **source: Any) -> tuple[Grammar, Ranking | None]:
    """A grammar, with the ranking of a stored learner if one was named."""
    grammar = _load(**source)
    if run is None and learner is None:
        return grammar, None
    stored = open_store(db).load(run, learner := 1 if learner is None else learner)
    if stored.grammar.levels != grammar.levels:
        raise SettingsError(f"That run is of the grammar {stored.grammar.name}, whose levels are not {grammar.name}'s.")
    return grammar, stored.ranking(learner)


def open_store(db: str, create: bool = False) -> Store:
    from graphot.api.store import Store

    return Store(db, create)


class Question(NamedTuple):
    """A grammar, and the keywords that its methods for evaluating a form have in common."""

    grammar: Grammar
    keywords: dict[str, Any]


def _question(via: list[str] | None, **given: Any) -> Question:
    if not all("=" in pair for pair in via or ()):
        raise SettingsError("--via takes a level and a form, as in --via UF=bid.")
    grammar, ranking = ranked_grammar(**{each.name: given.pop(each.name) for each in _GRAMMAR + _LEARNER})
    return Question(grammar, given | {"via": dict(pair.split("=", 1) for pair in via or ()), "ranking": ranking})


_LEARNER = [parameter("run", RunName), parameter("learner", LearnerNumber), parameter("db", Database, DEFAULT_DB)]
_SPAN = [parameter("to", To), parameter("start", From), parameter("until", Until), parameter("via", Via)]


def _ranked(**given: Any) -> Question:
    grammar, ranking = ranked_grammar(**{each.name: given.pop(each.name, None) for each in _GRAMMAR + _LEARNER})
    return Question(grammar, given | {"ranking": ranking})


def with_ranking(*settings: str, data: bool = True) -> Callable[[Any], Any]:
    """Adds GRAMMAR, --run and some settings. Without `data`, the command has a use of its own for --data."""
    source = [each for each in _GRAMMAR if data or each.name != "data"]
    return folding("asked", source + _LEARNER + _settings(*settings), _ranked)


def with_question(*more: str) -> Callable[[Any], Any]:
    """Adds GRAMMAR and the options of `eval`, with `more` settings. The command's `asked: Question` gets the result."""
    return folding("asked", _GRAMMAR + _LEARNER + _SPAN + _settings("rank", "strata", "decision", *more), _question)
