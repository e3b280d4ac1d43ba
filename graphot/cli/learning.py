"""Commands that train learners."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import (
    DEFAULT_DB,
    Database,
    DataFile,
    InduceFrom,
    Jobs,
    Json,
    LexiconFile,
    Scheduler,
    open_store,
    with_reading,
    with_settings,
)
from graphot.cli.output import print_json, progress_bar
from graphot.cli.reports import print_comparison, print_summary, summary
from graphot.model import limits
from graphot.model.errors import SettingsError, StoreError

if TYPE_CHECKING:
    from graphot.api.store import Store
    from graphot.learning.run import RunRecord

Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="A name for the run, or for a grid's runs.")]
_GRAMMAR = "A rule file, a bundled grammar or another program's grammar file. After --resume, it may be a run."
_GRID = "A run for each of these values, as in noise=1,2. Give it once for each setting."
_RESUME = "Complete an unfinished run, by default the latest."


@app.command()
@with_reading
@with_settings()
def learn(
    settings: dict[str, Any],
    reading: dict[str, Any],
    grammar: Annotated[str | None, typer.Argument(metavar="GRAMMAR", help=_GRAMMAR)] = None,
    data: DataFile = None,
    lexicon: LexiconFile = None,
    induce_from: InduceFrom = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Data that are only tested on.")] = None,
    after: Annotated[str | None, typer.Option(metavar="RUN", help="Go on from this stored run's learners.")] = None,
    grid: Annotated[list[str] | None, typer.Option(metavar="SETTING=A,B", help=_GRID)] = None,
    name: Name = None,
    resume: Annotated[bool, typer.Option("--resume", help=_RESUME)] = False,
    db: Database = DEFAULT_DB,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Train a population of learners and store the run."""
    if grammar is None and not resume:
        raise SettingsError("Name a grammar, as in 'graphot learn bon'.")
    limits.check_count("jobs", jobs, limits.JOBS)
    from graphot.api.grammar import load
    from graphot.simulation.grids import planned
    from graphot.store import resuming
    from graphot.store.runs import write_runs

    def plan() -> list[RunRecord]:
        parent = None if after is None else open_store(db).load(after).record
        loaded = load(str(grammar), data, lexicon, induce_from, **reading)
        return planned(loaded.compiled, axes_of(grid or []), test=test, after=parent, **settings)

    if not resume:
        runs = plan()
        store = open_store(db, create=True)
        write_runs(store.database, runs, name, experiment=bool(grid))
    elif grammar is None or grammar in (store := open_store(db)):
        if settings or data or lexicon or induce_from or test or after or grid or name:
            raise SettingsError("A run is resumed as it was started, so it takes no settings, files, grid or name.")
        store = open_store(db)
        runs = resuming.named(store.database, grammar)
    else:
        runs = resuming.begun(store.database, plan())
    train(store, runs, jobs, scheduler)
    if len(runs) > 1 or grid:
        if not json:
            print(f"{runs[0].experiment}: {len(runs)} runs of {runs[0].grammar.name}, in {db}")
        return print_comparison(runs, json)
    print_json(summary(runs[0])) if json else print_summary(store, runs[0])


def train(store: Store, runs: Sequence[RunRecord], jobs: int | None, scheduler: str | None) -> None:
    """Complete stored runs under one progress bar. Whatever stops them, say how to go on."""
    from graphot.store.runs import complete_stored

    try:
        total = sum(run.settings.learners - len(run.learners) for run in runs)
        with progress_bar("Learning", max(total, 1)) as tell:
            before = 0
            for run in runs:
                missing = run.settings.learners - len(run.learners)
                complete_stored(store.database, run, jobs, scheduler, lambda done, at=before: tell(at + done))  # type: ignore[misc]
                before += missing
    except (KeyboardInterrupt, StoreError) as stop:
        run = next((run for run in runs if not run.result.finished), runs[-1])
        db = "" if store.database.name == DEFAULT_DB else f" --db {shlex.quote(store.database.name)}"
        advice = f"Finished learners are kept. 'graphot learn --resume {run.number}{db}' completes the run."
        if isinstance(stop, StoreError):
            raise StoreError(f"{stop} {advice}") from None
        print(f"Stopped. {advice}", file=sys.stderr)
        raise typer.Exit(130) from None


def axes_of(options: list[str]) -> dict[str, list[str]]:
    """An order may have commas of its own, so orders are parted by semicolons."""
    axes: dict[str, list[str]] = {}
    for option in options:
        setting, equals, values = option.partition("=")
        if not equals:
            raise SettingsError(f"--grid takes a setting and its values, as in --grid noise=1,2, not '{option}'.")
        parts = values.split(";" if ";" in values or ">>" in values or "≫" in values else ",")
        axes.setdefault(setting.strip(), []).extend(part.strip() for part in parts)
    return axes
