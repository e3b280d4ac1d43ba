"""The results database, as users hold it. A query needs neither the compiler nor the engine, so they load late."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from graphot.model import limits
from graphot.model.errors import StoreError
from graphot.store import catalog, schema
from graphot.store.catalog import RunKey
from graphot.store.database import Answer, Database, Parameters

if TYPE_CHECKING:
    import pandas as pd
    import pynini

    from graphot.api.experiment import Experiment, Grid
    from graphot.api.grammar import Grammar
    from graphot.api.run import Run
    from graphot.api.shown_trellis import Trellis
    from graphot.engine.ranking import Ranking
    from graphot.learning.results import Learner


class Store:
    """A SQLite file of runs. A run is asked for by its number or its name; by default it is the latest."""

    def __init__(self, path: str | os.PathLike[str], create: bool = True) -> None:
        self.database = Database(path, create)

    def save(self, run: Run | Sequence[Run], name: str | None = None) -> int:
        """Store a run, with any that it went on from, and return its number. Saving it again adds only what is new.

        Several runs are stored as an experiment, and the number is that of the first.
        """
        from graphot.api import keeping

        runs = list(run) if isinstance(run, Sequence) else [run]
        if not runs:
            raise StoreError("There are no runs to save.")
        for parent in {each.parent.uuid: each.parent for each in runs if each.parent}.values():
            self.save(parent)
        keeping.write_runs(self.database, runs, name, experiment=isinstance(run, Sequence))
        return runs[0].number or 0

    def load(self, run: RunKey = None) -> Run:
        """The whole run. Its grammar is made again from the database alone."""
        return self._with_learner(run, None)

    def _with_learner(self, run: RunKey, learner: int | None) -> Run:
        """A run with only that learner, or for None with all."""
        from graphot.api import keeping

        limits.check_count("learner", learner)
        with self.database.reading() as connection:
            return keeping.read_run(connection, catalog.find(connection, run), learner)

    def ranking(self, run: RunKey = None, learner: int = 1) -> Ranking:
        """One learner's ranking, without reading the others."""
        return self._with_learner(run, learner).ranking(learner)

    def complete(
        self,
        run: Run,
        jobs: int | None = None,
        scheduler: Any = None,
        progress: Callable[[float], None] = lambda done: None,
    ) -> Run:
        """Train a run's missing learners, and store them as they finish."""
        from graphot.api import keeping

        self.save(run)
        writer = keeping.writer_for(run)

        def keep(learners: list[Learner]) -> None:
            try:
                with self.database.writing() as connection:
                    writer.write(connection, learners)
            except KeyboardInterrupt:
                # These learners are finished, so they are kept if the database is free.
                with suppress(StoreError), self.database.writing(patience=0.5) as connection:
                    keeping.writer_for(run).write(connection, learners)
                raise

        return run.complete(jobs, scheduler, progress, keep)

    def learn(
        self, grammar: Grammar, name: str | None = None, jobs: int | None = None, scheduler: Any = None, **options: Any
    ) -> Run:
        """As `Grammar.learn`, but an interruption loses no finished learner."""
        from graphot.api.run import prepare

        self.save(run := prepare(grammar, **options), name)
        return self.complete(run, jobs, scheduler)

    def experiment(
        self,
        grammar: Grammar,
        grid: Grid,
        name: str | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        **options: Any,
    ) -> Experiment:
        """As `graphot.experiment`, but an interruption loses no finished learner."""
        from graphot.api.experiment import planned

        self.save(runs := planned(grammar, grid, **options), name)
        for run in runs:
            self.complete(run, jobs, scheduler)
        return runs

    def resume(self, run: RunKey = None, jobs: int | None = None, scheduler: Any = None) -> Experiment:
        """Complete a run, by default the latest unfinished one, and the rest of its experiment if it is in one."""
        from graphot.api.resuming import named

        runs = named(self, run)
        for each in runs:
            self.complete(each, jobs, scheduler)
        return runs

    def __contains__(self, run: int | str) -> bool:
        """Whether there is a run or an experiment with this number or name."""
        return bool(self.query("SELECT 1 FROM run WHERE ? IN (CAST(id AS TEXT), name, experiment)", [str(run)]).rows)

    def repeat(
        self, run: RunKey = None, name: str | None = None, jobs: int | None = None, scheduler: Any = None
    ) -> Run:
        """Do a run again from the database alone, and store the outcome as a new run."""
        self.save(again := self.load(run).again(), name)
        return self.complete(again, jobs, scheduler)

    def compare(self, *runs: RunKey) -> Experiment:
        """These runs, and the runs of these experiments, side by side."""
        from graphot.api import keeping
        from graphot.api.experiment import Experiment

        with self.database.reading() as connection:
            rows = {row.id: row for key in runs or [None] for row in catalog.find_all(connection, key)}
            return Experiment(keeping.read_run(connection, row) for row in rows.values())

    def rename(self, run: RunKey, name: str) -> None:
        """Name a run, or give an experiment another name."""
        with self.database.writing() as connection:
            catalog.rename(connection, run, name)

    def delete(self, *runs: int | str) -> list[int]:
        """Delete these runs and experiments, all or none, and return the runs' numbers."""
        with self.database.writing() as connection:
            return catalog.delete(connection, runs)

    def query(self, query: str, parameters: Parameters = ()) -> Answer:
        """The `columns` and `rows` of a read-only query. `parameters` fill its `?` or `:name` slots."""
        return self.database.query(query, parameters)

    def sql(self, query: str, parameters: Parameters = ()) -> pd.DataFrame:
        """As `query`, as a DataFrame."""
        import pandas as pd

        columns, rows = self.query(query, parameters)
        return pd.DataFrame(rows, columns=columns)

    @property
    def runs(self) -> pd.DataFrame:
        return self.sql("SELECT * FROM runs ORDER BY run")

    def transducer(self, level: str, run: RunKey = None) -> pynini.Fst:
        """The sub-GEN into a level, as it was compiled for a run's data. Its symbols are in its symbol tables."""
        from graphot.model.levels import Level, find_level
        from graphot.store import transducers

        with self.database.reading() as connection:
            grammar = catalog.find(connection, run).grammar
            names = connection.scalars(select(schema.level.c.name).filter_by(grammar=grammar).order_by("number"))
            number = find_level([Level(name) for name in names], level) + 1
            stored = connection.scalar(select(schema.sub_gen.c.transducer).filter_by(grammar=grammar, level=number))
        if stored is None:
            raise StoreError(f"The run has no stored sub-GEN into {level}.")
        return transducers.rebuilt(json.loads(stored))

    def save_trellis(self, form: str, run: RunKey = None, learner: int = 1, limit: int = 10_000, best: int = 20) -> int:
        """Store an input's trellis, or the part with a learner's `best` paths if it has over `limit` edges."""
        from graphot.store import trellises

        stored = self._with_learner(run, learner)
        trellis = stored.grammar.trellis(form, ranking=stored.ranking(learner), limit=limit, best=best)
        with self.database.writing() as connection:
            row = catalog.find(connection, stored.number)
            return trellises.write(connection, trellis, stored.grammar.request(form).given[0][1], row.grammar, row.id)

    def trellis(self, form: str, run: RunKey = None, learner: int = 1) -> Trellis:
        """A stored trellis, with a learner's ranking."""
        from graphot.api.shown_trellis import Trellis
        from graphot.store import trellises

        stored = self._with_learner(run, learner)
        key = stored.number, stored.grammar.request(form).given[0][1]
        if not (found := self.query("SELECT trellis FROM trellises WHERE run = ? AND input = ?", key).rows):
            raise StoreError(f"Run {stored.number} has no stored trellis of {form}. Store one with save_trellis.")
        trellis = Trellis(ranking=stored.ranking(learner))
        with self.database.reading() as connection:
            trellises.read(connection, found[0][0], trellis)
        return trellis

    def __repr__(self) -> str:
        return f"<Store {self.database.name}: {self.query('SELECT count(*) FROM run').rows[0][0]} runs>"
