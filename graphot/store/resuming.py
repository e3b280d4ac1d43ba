"""Finds the stored runs that a user means to complete or to repeat."""

from dataclasses import replace
from typing import Any

from graphot.analysis.fit import refit
from graphot.learning.run import RunRecord
from graphot.model.errors import StoreError
from graphot.store import catalog, grammars
from graphot.store.database import Database
from graphot.store.runs import read_runs, source_of, write_runs

_UNFINISHED = "SELECT max(run) FROM runs WHERE status = 'unfinished' GROUP BY coalesce(experiment, run) ORDER BY 1 DESC"


def named(database: Database, key: catalog.RunKey) -> list[RunRecord]:
    """A run, by default the latest unfinished one, with the rest of its experiment."""
    if key is None and not (key := next(iter(_unfinished(database)), None)):
        raise StoreError(f"{database.name} has no unfinished run.")
    with database.reading() as connection:
        row = catalog.find_all(connection, key)[0]
    runs = read_runs(database, [row.experiment or row.id])
    runs[0].check_version()
    return runs


def begun(database: Database, plan: list[RunRecord]) -> list[RunRecord]:
    """The latest unfinished runs that were started from this very plan."""
    wanted = [_identity(run) for run in plan]
    for number in _unfinished(database):
        runs = named(database, number)
        if [_identity(run) for run in runs] == wanted:
            return runs
    raise StoreError(
        f"{database.name} has no unfinished run with this grammar, these data and these settings."
        " Without a grammar, `resume` completes the latest as it was started."
    )


def repeated(database: Database, run: RunRecord, name: str | None) -> RunRecord:
    """A new stored run like this one, which gives the same results when it is completed. A fit is redone at once."""
    if run.result.kind == "discover":
        raise StoreError(f"To repeat a discovery, discover its words again with the seed {run.settings.seed}.")
    again = (
        refit(run) if run.result.kind == "fit" else RunRecord(run.grammar, replace(run.result, learners=[]), run.parent)
    )
    write_runs(database, [again], name)
    return again


def _unfinished(database: Database) -> list[int]:
    """One run of each experiment, the latest first."""
    return [number for (number,) in database.query(_UNFINISHED).rows]


def _identity(run: RunRecord) -> tuple[Any, ...]:
    digest = grammars.described(source_of(run.grammar))["digest"]
    return digest, run.settings, run.result.data, run.result.test, run.parent and run.parent.uuid
