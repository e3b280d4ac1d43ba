"""Writes and reads what a run leaves behind: its constraints, data, learners and paths."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from itertools import count, groupby, islice, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Table, select

from graphot.engine.ranking import Ranking
from graphot.engine.tags import Note
from graphot.graph.paths import Pass, Path
from graphot.learning.results import Learner, Result
from graphot.learning.summary import ranks
from graphot.model.data import Datum
from graphot.model.levels import Level
from graphot.model.settings import Settings
from graphot.store import schema
from graphot.store.database import insert, to_json
from graphot.store.grammars import forms_from


def write_run(connection: Connection, result: Result, **columns: Any) -> int:
    """A run without its learners."""
    start = result.start
    row = {
        "kind": result.kind,
        "settings": to_json(dataclasses.asdict(result.settings)),
        "fixed": to_json(start.fixed),
        "details": to_json(result.details),
    }
    run = connection.execute(schema.run.insert(), row | columns).lastrowid
    figures = (array.tolist() for array in (start.strata, start.values, start.plasticities))
    insert(connection, schema.run_constraint, zip(repeat(run), count(1), start.names, *figures))
    rows = (
        (run, number, d.input, d.output, d.count, number > len(result.data), to_json(d.forms), to_json(d.extra))
        for number, d in enumerate((*result.data, *result.test), 1)
    )
    insert(connection, schema.datum, rows)
    return run


class LearnerWriter:
    """Adds learners to a stored run. One that is there already is passed over, so a write can be tried again, and two
    processes that resume one run do no harm. It remembers the run's paths, so a failed transaction needs a new one."""

    def __init__(self, run: int, start: Ranking, levels: Sequence[Level]) -> None:
        self.run, self.start, self.levels = run, start, levels
        self.paths: dict[Path, int] = {}

    def write(self, connection: Connection, learners: Sequence[Learner]) -> None:
        numbers, column, paths = [learner.number for learner in learners], schema.learner.c.number, self.paths
        near = column.between(min(numbers, default=0), max(numbers, default=0))
        stored = set(connection.scalars(select(column).filter_by(run=self.run).where(near)))
        if learners := [learner for learner in learners if learner.number not in stored]:
            paths |= _read_paths(connection, self.run, self.levels, after=len(paths))
            known = len(paths)
            parses = [[paths.setdefault(path, len(paths) + 1) for path in learner.paths] for learner in learners]
            insert(connection, schema.path, map(self._path_row, islice(paths.items(), known, None)))
            self._write(connection, learners, parses)

    def _path_row(self, item: tuple[Path, int]) -> tuple[Any, ...]:
        path, number = item
        top = [level.name for level in self.levels].index(path.levels[0].name) + 1
        steps = [(step.level, step.text, step.kind, step.number) for step in path.steps]
        return self.run, number, top, str(path), *map(to_json, (path.forms, path.violations, steps, path.passes))

    def _learner_row(self, learner: Learner) -> tuple[Any, ...]:
        outcome = learner.error, bool(learner.success), int(learner.steps), learner.held_out_error
        return self.run, learner.number, *outcome, learner.distance, learner.held_out_distance

    def _write(self, connection: Connection, learners: Sequence[Learner], parses: list[list[int]]) -> None:
        def each(table: Table, columns: Any) -> None:
            """`columns` gives, for each learner, the columns that follow the run and the learner."""
            pairs = zip(learners, columns, strict=True)
            blocks = (zip(repeat(self.run), repeat(learner.number), *own) for learner, own in pairs)
            insert(connection, table, (row for block in blocks for row in block))

        insert(connection, schema.learner, map(self._learner_row, learners))
        strata = self.start.strata
        each(schema.final_value, ((count(1), x.values.tolist(), ranks(x.values, strata).tolist()) for x in learners))
        each(schema.moment, ((count(1), *x.curve.T.tolist()) for x in learners))
        each(schema.snapshot, (_cells(x.snapshots) for x in learners))
        produced = (x.produced.tolist() or repeat(None) for x in learners)
        each(schema.parse, ((count(1), *own) for own in zip(parses, produced, strict=True)))


def _cells(snapshots: np.ndarray | None) -> list[list[Any]]:
    """The columns constraint, moment and value."""
    if snapshots is None:
        return [[]]
    return [*(np.indices(snapshots.T.shape).reshape(2, -1) + 1).tolist(), snapshots.T.ravel().tolist()]


def read_run(connection: Connection, row: Row[Any]) -> Result:
    """A run without its learners."""
    # A run that names no criterion was judged by its error.
    settings = Settings(**{"criterion": "error"} | json.loads(row.settings))
    constraints = _rows(connection, schema.run_constraint, row.id)
    names, strata, values, plasticities = ([found[at] for found in constraints] for at in range(1, 5))
    fixed = np.array(json.loads(row.fixed), np.int64).reshape(-1, 2)
    # Kernels index with these unchecked.
    if not all(0 <= index < len(names) for index in (*fixed.ravel(), *strata)):
        raise ValueError("a stratum or a fixed ranking is out of range")
    arrays = np.array(values, float), np.array(strata, int), np.array(plasticities, float)
    data: tuple[list[Datum], list[Datum]] = [], []
    for *_, times, held_out, forms, extra in _rows(connection, schema.datum, row.id):
        data[held_out].append(Datum(forms_from(json.loads(forms)), times, json.loads(extra)))
    start = Ranking(tuple(names), *arrays, settings.decision, fixed, settings.noise)
    return Result(row.kind, settings, start, tuple(data[0]), tuple(data[1]), [], json.loads(row.details))


def read_learners(
    connection: Connection, run: int, start: Ranking, levels: Sequence[Level], only: int | None = None
) -> Iterator[Learner]:
    """All of a run's learners, or only the one with that number."""

    def by_learner(table: Table, *columns: str) -> dict[int, np.ndarray]:
        rows = _rows(connection, table, run, "learner", *columns, learner=only)
        return {number: np.array(list(own), float)[:, 1:] for number, own in groupby(rows, itemgetter(0))}

    paths = {number: path for path, number in _read_paths(connection, run, levels, learner=only).items()}
    values, snapshots = by_learner(schema.final_value, "value"), by_learner(schema.snapshot, "value")
    curves = by_learner(schema.moment, "step", "error", "held_out_error")
    parses = by_learner(schema.parse, "path", "produced")
    for number, error, success, steps, held_out_error, *distances in _rows(
        connection, schema.learner, run, number=only
    ):
        chosen, produced = parses.get(number, np.empty((0, 2))).T
        yield Learner(
            number,
            values.get(number, np.empty(0)).reshape(len(start.names)),
            np.nan if error is None else error,
            bool(success),
            steps,
            held_out_error,
            curves.get(number, np.empty((0, 3))),
            snapshots[number].reshape(len(start.names), -1).T if number in snapshots else None,
            [paths[path] for path in chosen.tolist()],
            produced[~np.isnan(produced)].astype(bool),
            *distances,
        )


def _read_paths(
    connection: Connection, run: int, levels: Sequence[Level], after: int = 0, learner: int | None = None
) -> dict[Path, int]:
    column = schema.path.c
    parts = column.forms, column.violations, column.steps, column.passes
    query = select(column.number, column.top, *parts).filter_by(run=run)
    if learner is not None:
        query = query.where(column.number.in_(select(schema.parse.c.path).filter_by(run=run, learner=learner)))
    paths = {}
    for number, top, *texts in connection.execute(query.where(column.number > after).order_by(column.number)):
        forms, violations, steps, passes = json.loads(f"[{','.join(texts)}]")
        span = tuple(levels[top - 1 : top - 1 + len(forms)])
        notes = tuple(_note(*step) for step in steps)
        paths[Path(tuple(forms), violations, notes, span, passes=tuple(Pass(*own) for own in passes))] = number
    return paths


def _rows(connection: Connection, table: Table, run: int, *names: str, **keys: int | None) -> Sequence[Any]:
    """A run's rows in the order of their key, as plain tuples: SQLAlchemy's rows would double the time."""
    query = select(*(table.c[name] for name in names or table.c.keys()[1:])).filter_by(run=run)
    query = query.filter_by(**{name: key for name, key in keys.items() if key is not None})
    with connection.execute(query.order_by(*table.primary_key)) as found:
        return found.cursor.fetchall()


def _note(level: int, text: str, kind: str, number: int) -> Note:
    """A step is stored as people read it in SQL."""
    before, arrow, after = text.partition(" → ")
    return Note(level, kind, before, after if arrow else None, number)
