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
Database = Annotated[str, typer.Option("--db", metavar="FILE", help="The results database.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, _option("--jobs", "N", "Cores to use; by default all.")]
Scheduler = Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler.")]
To = Annotated[str | None, _option("--to", "FORM", "The form at the far end of the span: parse the pair.")]
From = Annotated[str | None, _option("--from", "LEVEL", "The level that FORM is on; by default the first.")]
Until = Annotated[str | None, _option("--until", "LEVEL", "The level where the span ends.")]
Via = Annotated[list[str] | None, _option("--via", "LEVEL=FORM", "A form that paths must have on a level.")]
RunName = Annotated[str | None, _option("--run", "RUN", "Take the ranking from this stored run (number or name).")]
LearnerNumber = Annotated[int | None, _option("--learner", "N", "The learner of that run; by default the first.")]

DEFAULT_DB = "graphot.db"


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _folding(into: str, parameters: list[inspect.Parameter], fold: Callable[..., Any]) -> Callable[[Any], Any]:
    """A decorator that shows `parameters` on the command line, and gives the command one argument made from them."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = inspect.signature(command, eval_str=True).parameters
        kept = [p.replace(kind=p.KEYWORD_ONLY) for p in own.values()]
        at = list(own).index(into)

        @functools.wraps(command)
        def folded(**given: Any) -> None:
            taken = {p.name: given[p.name] if p.name in own else given.pop(p.name) for p in parameters}
            command(**given, **{into: fold(**taken)})

        shown = [*kept[:at], *(p for p in parameters if p.name not in own), *kept[at + 1 :]]
        folded.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        folded.__annotations__ = {p.name: p.annotation for p in shown}
        return folded

    return decorate


def with_settings(*names: str) -> Callable[[Any], Any]:
    """Adds an option for these settings, or for all. The command's `settings: dict[str, Any]` gets those given."""
    parameters = []
    for setting in dataclasses.fields(Settings):
        if setting.name in names or not names:
            flag, text = "--" + setting.name.replace("_", "-"), setting.metadata["help"]
            text += f" One of {', '.join(choices)}." if (choices := setting.metadata["choices"]) else ""
            metavar = "NAME" if choices else {str: "ORDER", bool: "yes|no"}.get(setting.type, "N")  # type: ignore[arg-type]
            parameters.append(_parameter(setting.name, Annotated[str | None, _option(flag, metavar, text)]))
    return _folding("settings", parameters, lambda **given: {k: v for k, v in given.items() if v is not None})


def _load(grammar_name: str, **sources: Any) -> Grammar:
    from graphot.api.grammar import load

    return load(grammar_name, **sources)


_READING = [_parameter("sheet", Sheet), _parameter("pool", Pool, False), _parameter("rewards", Rewards, False)]

with_reading = _folding("reading", _READING, dict)
"""Adds --sheet, --pool and --rewards. The command's `reading: dict[str, Any]` gets keywords for `load`."""

_GRAMMAR = [
    _parameter("grammar_name", GrammarName, inspect.Parameter.empty),
    _parameter("data", DataFile),
    _parameter("lexicon", LexiconFile),
    _parameter("induce_from", InduceFrom),
    *_READING,
]

with_grammar = _folding("grammar", _GRAMMAR, _load)
"""Adds GRAMMAR, --data, --lexicon and --induce-from. The command's `grammar: Any` gets the loaded grammar."""


class Ranked(NamedTuple):
    """A grammar, with the ranking of a stored learner if one was named."""

    grammar: Grammar
    ranking: Ranking | None


def ranked_grammar(run: str | None, learner: int | None, db: str, **source: Any) -> Ranked:
    grammar = _load(**source)
    if run is None and learner is None:
        return Ranked(grammar, None)
    from graphot.api.store import Store

    stored = Store(db, create=False).load(run, learner := 1 if learner is None else learner)
    if stored.grammar.levels != grammar.levels:
        raise SettingsError(f"That run is of the grammar {stored.grammar.name}, whose levels are not {grammar.name}'s.")
    return Ranked(grammar, stored.ranking(learner))


_LEARNER = [_parameter("run", RunName), _parameter("learner", LearnerNumber), _parameter("db", Database, DEFAULT_DB)]

with_speaker = _folding("speaker", _GRAMMAR + _LEARNER, ranked_grammar)
"""As `with_grammar`, with --run, --learner and --db too. The command's `speaker: Ranked` gets the result."""


def _span(to: str | None, start: str | None, until: str | None, via: list[str] | None) -> dict[str, Any]:
    if not all("=" in pair for pair in via or ()):
        raise SettingsError("--via takes a level and a form, as in --via UF=bid.")
    return {"to": to, "start": start, "until": until, "via": dict(pair.split("=", 1) for pair in via or ())}


_SPAN = [_parameter("to", To), _parameter("start", From), _parameter("until", Until), _parameter("via", Via)]

with_span = _folding("span", _SPAN, _span)
"""Adds --to, --from, --until and --via. The command's `span: dict[str, Any]` gets keywords for `Grammar.evaluate`."""
