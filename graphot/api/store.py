"""The results database, as users hold it. A query needs neither the compiler nor the engine, so they load late."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from graphot.model import limits
from graphot.model.errors import StoreError
from graphot.model.text import counted
from graphot.store import catalog
from graphot.store.catalog import RunKey
from graphot.store.database import Answer, Database, Parameters

if TYPE_CHECKING:
    import pandas as pd
    import pynini

    from graphot.api.experiments import Experiment
    from graphot.api.grammar import Grammar
    from graphot.api.keywords import Changes
    from graphot.api.run import Run
    from graphot.compiled.sources import Data
    from graphot.draw.trellis import Trellis
    from graphot.engine.ranking import Ranking
    from graphot.learning.run import RunRecord
    from graphot.simulation.grids import SettingsGrid


def _runs(records: Iterable[RunRecord]) -> Experiment:
    from graphot.api.experiments import Experiment
    from graphot.api.grammar import Grammar
    from graphot.api.run import run_of

    return Experiment(run_of(record, Grammar) for record in records)


class Store:
    """A SQLite file of runs. A run is asked for by its number or its name; by default it is the latest."""

    def __init__(self, path: str | os.PathLike[str], create: bool = True) -> None:
        self.database = Database(path, create)

    @property
    def runs(self) -> pd.DataFrame:
        """The view `runs`."""
        return self.sql("SELECT * FROM runs ORDER BY run")

    def save(self, run: Run[Grammar] | Sequence[Run[Grammar]], name: str | None = None) -> int:
        """Store a run, with any that it went on from, and return its number. Saving it again adds only what is new.

        Several runs are stored as an experiment, and the number is that of the first.

        >>> graphot.Store("study.db").save(graphot.load("bon").learn(), "first")
        1
        """
        from graphot.store.runs import write_runs

        records = [each.record for each in run] if isinstance(run, Sequence) else [run.record]
        write_runs(self.database, records, name, experiment=isinstance(run, Sequence))
        return records[0].number or 0

    def load(self, run: RunKey = None, learner: int | None = None) -> Run[Grammar]:
        """A run with all its learners, or with only one. Its grammar is made again from the database alone.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.load("first").errors == run.errors
        True
        """
        from graphot.store.runs import read_run

        limits.check_count("learner", learner)
        with self.database.reading() as connection:
            return _runs([read_run(connection, catalog.find(connection, run), learner)])[0]

    def ranking(self, run: RunKey = None, learner: int = 1) -> Ranking:
        """One learner's ranking, without reading the others.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.ranking("first", 2).weights == run.ranking(2).weights
        True
        """
        return self.load(run, learner).ranking(learner)

    def learn(
        self,
        grammar: Grammar,
        name: str | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        *,
        test: Data | None = None,
        after: Run[Grammar] | None = None,
        **settings: Unpack[Changes],
    ) -> Run[Grammar]:
        """As `Grammar.learn`, but each learner is stored as she finishes, so that an interruption loses none.

        >>> graphot.Store("study.db").learn(graphot.load("bon"), learners=2).number
        1
        """
        from graphot.learning.preparation import prepare

        record = prepare(grammar.compiled, test, after.record if after else None, **settings)
        self.save(_runs([record])[0], name)
        return self._complete([record], jobs, scheduler)[0]

    def experiment(
        self,
        grammar: Grammar,
        grid: SettingsGrid,
        name: str | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        *,
        test: Data | None = None,
        after: Run[Grammar] | None = None,
        **settings: Unpack[Changes],
    ) -> Experiment:
        """As `graphot.experiment`, but an interruption loses no finished learner.

        >>> store = graphot.Store("study.db")
        >>> [run.number for run in store.experiment(graphot.load("bon"), {"noise": [1, 2]}, "noise")]
        [1, 2]
        """
        from graphot.simulation.grids import planned

        records = planned(grammar.compiled, grid, test=test, after=after.record if after else None, **settings)
        self.save(_runs(records), name)
        return self._complete(records, jobs, scheduler)

    def resume(self, run: RunKey = None, jobs: int | None = None, scheduler: Any = None) -> Experiment:
        """Complete a run, by default the latest unfinished one, and the rest of its experiment if it is in one.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> [len(run.learners) for run in store.resume("first")]
        [2]
        """
        from graphot.store.resuming import named

        return self._complete(named(self.database, run), jobs, scheduler)

    def repeat(
        self, run: RunKey = None, name: str | None = None, jobs: int | None = None, scheduler: Any = None
    ) -> Run[Grammar]:
        """Do a run again from the database alone, and store the outcome as a new run.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.repeat("first").errors == run.errors
        True
        """
        from graphot.store.resuming import repeated

        return self._complete([repeated(self.database, self.load(run).record, name)], jobs, scheduler)[0]

    def _complete(self, records: list[RunRecord], jobs: int | None, scheduler: Any) -> Experiment:
        from graphot.store.runs import complete_stored

        for record in records:
            complete_stored(self.database, record, jobs, scheduler, lambda done: None)
        return _runs(records)

    def compare(self, *runs: RunKey) -> Experiment:
        """These runs, and the runs of these experiments, side by side.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> other = store.learn(graphot.load("bon"), "second", learners=2, update="magri")
        >>> store.compare("first", "second").table["update"].tolist()
        ['weighted-uncancelled', 'magri']
        """
        from graphot.store.runs import read_runs

        return _runs(read_runs(self.database, runs or [None]))

    def rename(self, run: RunKey, name: str) -> None:
        """Name a run, or give an experiment another name.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.rename("first", "pilot")
        >>> "pilot" in store
        True
        """
        with self.database.writing() as connection:
            catalog.rename(connection, run, name)

    def delete(self, *runs: int | str) -> list[int]:
        """Delete these runs and experiments, all or none, and return the runs' numbers.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.delete("first")
        [1]
        """
        with self.database.writing() as connection:
            return catalog.delete(connection, runs)

    def query(self, query: str, parameters: Parameters = ()) -> Answer:
        """The `columns` and `rows` of a read-only query. `parameters` fill its `?` or `:name` slots.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.query("SELECT grammar FROM runs WHERE name = ?", ["first"]).rows
        [('bon',)]
        """
        return self.database.query(query, parameters)

    def sql(self, query: str, parameters: Parameters = ()) -> pd.DataFrame:
        """As `query`, as a DataFrame.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.sql("SELECT run, name FROM runs")
           run   name
        0    1  first
        """
        import pandas as pd

        columns, rows = self.query(query, parameters)
        return pd.DataFrame(rows, columns=columns)

    def transducer(self, level: str, run: RunKey = None) -> pynini.Fst:
        """The sub-GEN into a level, as it was compiled for a run's data. Its symbols are in its symbol tables.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.transducer("SF").output_symbols().member("b")
        True
        """
        from graphot.store.runs import read_sub_gen

        with self.database.reading() as connection:
            return read_sub_gen(connection, catalog.find(connection, run), level)

    def save_trellis(self, form: str, run: RunKey = None, learner: int = 1, limit: int = 10_000, best: int = 20) -> int:
        """Store an input's trellis, or the part with a learner's `best` paths if it has over `limit` edges.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> number = store.save_trellis("good actor", limit=5, best=1)
        >>> store.query("SELECT complete FROM trellises WHERE trellis = ?", [number]).rows
        [(0,)]
        """
        from graphot.store import trellises

        stored = self.load(run, learner)
        trellis = stored.grammar.trellis(form, ranking=stored.ranking(learner), limit=limit, best=best)
        with self.database.writing() as connection:
            row, spelled = catalog.find(connection, stored.number), stored.record.grammar.levels[0].canonical(form)
            return trellises.write(connection, trellis, spelled, row.grammar, row.id)

    def trellis(self, form: str, run: RunKey = None, learner: int = 1) -> Trellis:
        """A stored trellis, with a learner's ranking.

        >>> store = graphot.Store("study.db")
        >>> run = store.learn(graphot.load("bon"), "first", learners=2)
        >>> store.trellis("good actor")
        <Trellis: 1 Meaning, 2 Morphemes, 4 UF, 4 SF, 4 PF forms; 42 edges>
        """
        from graphot.draw.trellis import Trellis
        from graphot.store import trellises

        stored = self.load(run, learner)
        key = stored.number, stored.record.grammar.levels[0].canonical(form)
        if not (found := self.query("SELECT trellis FROM trellises WHERE run = ? AND input = ?", key).rows):
            raise StoreError(f"Run {stored.number} has no stored trellis of {form}. Store one with save_trellis.")
        trellis = Trellis(ranking=stored.ranking(learner), derivation=bool(stored.record.grammar.written.schedule))
        with self.database.reading() as connection:
            trellises.read(connection, found[0][0], trellis)
        return trellis

    def __contains__(self, run: int | str) -> bool:
        """Whether there is a run or an experiment with this number or name."""
        return bool(self.query("SELECT 1 FROM run WHERE ? IN (CAST(id AS TEXT), name, experiment)", [str(run)]).rows)

    def __repr__(self) -> str:
        return f"<Store {self.database.name}: {counted(self.query('SELECT count(*) FROM run').rows[0][0], 'run')}>"
