"""The command that writes other programs' files."""

import sys
from typing import Annotated, Any

import typer

from graphot.cli import options
from graphot.cli.app import app
from graphot.cli.output import print_json, with_flags
from graphot.model import limits

_FORMATS = "otgrammar, otmulti, otsoft, maxent, rules, pairdistribution, distributions, tsv or csv"


@app.command()
@options.with_reading
@options.with_settings("rank", "strata", "decision")
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A grammar of any kind, or a file of data.")],
    target: Annotated[str, typer.Argument(metavar="OUT", help="The file to write.")],
    settings: dict[str, Any],
    reading: dict[str, Any],
    format: Annotated[str | None, typer.Option(metavar="NAME", help=f"{_FORMATS}; by default OUT's extension.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="FORM", help="An input to list; by default all it names.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most candidates to list.")] = None,
    data: options.DataFile = None,
    lexicon: options.LexiconFile = None,
    induce_from: options.InduceFrom = None,
    run: options.RunName = None,
    learner: options.LearnerNumber = None,
    db: options.Database = options.DEFAULT_DB,
    json: options.Json = False,
) -> None:
    """Write a grammar or data for Praat, OTSoft or maxent.ot, or as a rule file or a table."""
    from graphot.api import conversion

    given: dict[str, Any] = {"data": data, "lexicon": lexicon, "induce_from": induce_from}
    given |= {"run": run, "learner": learner}
    grammar, ranking = (
        options.ranked_grammar(grammar_name=source, db=db, **given, **reading)
        if any(value is not None for value in given.values())
        else (source, None)
    )
    done = conversion.convert(
        grammar,
        target,
        format,
        inputs=inputs or (),
        ranking=ranking,
        limit=limit or limits.LISTED_CANDIDATES,
        **reading,
        **settings,
    )
    for note in done.notes:
        print(with_flags(note), file=sys.stderr)
    if json:
        return print_json({"file": target, **done._asdict()})
    parts = [f"{count:,} {part}" for part, count in done.counts.items()]
    print(f"Wrote {target} as {done.format}: {', '.join(parts)}.")
