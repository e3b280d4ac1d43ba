"""The commands that find a grammar, and that draw words from one."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.learning import Name
from graphot.cli.options import DEFAULT_DB, Csv, Database, Json, Question, Sheet, open_store, with_ranking
from graphot.cli.output import print_json, print_table, progress_bar
from graphot.cli.reports import print_tabular
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import refuse_overwriting


@app.command()
def discover(
    data: Annotated[str, typer.Argument(metavar="WORDS", help="A paradigm table, meanings and forms, or forms.")],
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="The rule file to write.")
    ] = None,
    features: Annotated[
        str | None, typer.Option(metavar="FILE", help="A chart in place of the IPA's features.")
    ] = None,
    grammar: Annotated[str | None, typer.Option(metavar="FILE", help="A GEN and constraints to use.")] = None,
    tier: Annotated[list[str] | None, typer.Option(metavar="CLASS", help="For forms alone, a tier to use.")] = None,
    constraints: Annotated[int | None, typer.Option(metavar="N", help="For forms alone, the most to induce.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="A language for each value of this column.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    sheet: Sheet = None,
    name: Name = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Find the lexicon and the grammar of some words, or their phonotactics, and store that as a run."""
    from graphot.api.discovery import discover_each
    from graphot.api.grammar import load

    given = None if grammar is None else load(grammar)
    sources = [data, *([features] if features else []), *(given.compiled.sources if given else ())]
    if output is not None:
        _check_output(output, sources, db)
    # A database that cannot be opened is found out before the work is done.
    store = open_store(db, create=True)
    if name is not None and name in store:
        raise SettingsError(f"There is a run named '{name}' already.")
    with progress_bar("Discovering", 1) as tell:
        found = discover_each(
            data,
            by,
            features=features,
            grammar=given,
            tier=tier,
            constraints=constraints,
            sheet=sheet,
            seed=seed,
            progress=tell,
        )
    files = dict(zip(found, _files_for(output, list(found)) if output else [None] * len(found), strict=True))
    for part, file in files.items():
        if file:
            refuse_overwriting(sources, file)
            found[part].save(file)
    store.save(found[""] if by is None else list(found.values()), name)
    about: dict[str, Any] = {
        part: {"run": own.number, "file": files[part], **own.details} for part, own in found.items()
    }
    if json:
        error = sum(own.error for own in found.values()) / len(found)
        lexicons = {part: own.lexicon for part, own in found.items()}
        print_json(about[""] if by is None else {"lexicon": lexicons, "error": error, "sets": about})
    elif by is None:
        print(found[""])
        print(f"Stored as run {found[''].number} in {db}" + (f", and written to {output}." if output else "."))
    else:
        rows = ((part, own["run"], f"{1 - own['error']:.1%}", own["file"]) for part, own in about.items())
        print_table((by, "run", "explained", "file"), rows)
        print(f"Stored in {db}. 'graphot runs show RUN' has the report of each.")


@app.command()
@with_ranking("seed", data=False)
def sample(
    asked: Question,
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="The number of words.")] = 20,
    length: Annotated[int | None, typer.Option(metavar="N", help="Their number of segments; by default any.")] = None,
    data: Annotated[str | None, typer.Option(metavar="FILE", help="Words that exist, besides the grammar's.")] = None,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Draw new words from a grammar of one level."""
    print_tabular(asked.grammar.sample(count, length=length, data=data, **asked.keywords), json, csv)


def _check_output(output: str, sources: list[str], db: str) -> None:
    refuse_overwriting(sources, output)
    if os.path.realpath(output) == os.path.realpath(db):
        raise DataError("This is the database too. Write to another file.", Place(output))
    if Path(output).is_dir() or not Path(output).parent.is_dir():
        raise DataError("The file cannot be written: this is a folder, or is in one that is not there.", Place(output))


def _files_for(output: str, parts: list[str]) -> list[str]:
    """Each language's name goes before the ending, with its number if the names would otherwise not all differ."""
    path, names = Path(output), [re.sub(r"\W+", "-", own)[:60] for own in parts]
    if len({own.casefold() for own in names}) < len(names):
        names = [f"{at}-{own}" for at, own in enumerate(names, 1)]
    return [str(path.with_stem(f"{path.stem}-{own}")) if own else output for own in names]
