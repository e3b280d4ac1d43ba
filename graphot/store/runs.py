"""Turns runs and grammars into what the store's tables hold, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, Row, select
from sqlalchemy.exc import NoResultFound

from graphot.compiled.data import parse_request
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import constraints_apart, schedule_under
from graphot.compiled.speaker import Speaker
from graphot.gen.cascade import Cascade
from graphot.gen.compiler import Compiler, compiler_for
from graphot.learning.population import Progress
from graphot.learning.results import Learner
from graphot.learning.run import RunRecord
from graphot.model.data import inputs_of
from graphot.model.errors import LimitError, NoPathError, StoreError
from graphot.model.memory import release_memory
from graphot.store import catalog, grammars, results, schema, transducers
from graphot.store.database import Database, insert, to_json

if TYPE_CHECKING:
    import networkx as nx

STORED_ARCS = 100_000
SMALL_INPUTS = 100
SMALL_CANDIDATES = 5_000
"""Trellises are stored unasked for grammars with no more inputs, and no more candidates in all, than these."""


class Compiled(NamedTuple):
    """What is stored once for all runs of a grammar."""

    sub_gens: dict[int, str]
    trellises: dict[str, nx.DiGraph]


def write_runs(database: Database, runs: list[RunRecord], name: str | None = None, experiment: bool = False) -> None:
    """Store the runs that are new, all or none, after any that they went on from.

    `name` is the experiment's or the one run's.
    """
    if not runs:
        raise StoreError("There are no runs to save.")
    for parent in {run.parent.uuid: run.parent for run in runs if run.parent}.values():
        write_runs(database, [parent])
    sources = {id(run.grammar): source_of(run.grammar) for run in runs}
    rows = {key: grammars.described(source) for key, source in sources.items()}
    with database.reading() as connection:
        new = {rows[id(run.grammar)]["digest"]: run.grammar for run in runs}
        new = {digest: grammar for digest, grammar in new.items() if not grammars.find(connection, digest)}
    # Compiling is slow, so it is done before other writers are shut out.
    compiled = {digest: _compiled(grammar) for digest, grammar in new.items()}
    if compiled:
        release_memory()
    with database.writing() as connection:
        for run in (run for run in runs if not number_of(connection, run)):
            source, row = sources[id(run.grammar)], rows[id(run.grammar)]
            if not (grammar := grammars.find(connection, row["digest"])):
                grammar = grammars.write(connection, source, row)
                _write_compiled(connection, grammar, compiled.get(row["digest"]) or _compiled(run.grammar))
            results.write_run(
                connection,
                run.result,
                uuid=run.uuid,
                grammar=grammar,
                parent=run.parent and number_of(connection, run.parent),
                created=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
                version=version("graphot"),
            )
        numbers = [number_of(connection, run) for run in runs]
        if experiment:
            catalog.gather(connection, numbers, name)
        elif name is not None:
            catalog.rename(connection, numbers[0], name)
        for run, number in zip(runs, numbers, strict=True):
            writer_for(_label(run, catalog.find(connection, number))).write(connection, run.learners)


def complete_stored(database: Database, run: RunRecord, jobs: int | None, scheduler: Any, progress: Progress) -> None:
    """Train a run's missing learners, and store them as they finish."""
    write_runs(database, [run])
    writer = writer_for(run)

    def keep(learners: list[Learner]) -> None:
        try:
            with database.writing() as connection:
                writer.write(connection, learners)
        except KeyboardInterrupt:
            # These learners are finished, so they are kept if the database is free.
            with suppress(StoreError), database.writing(patience=0.5) as connection:
                writer_for(run).write(connection, learners)
            raise

    run.complete(jobs, scheduler, progress, keep)


def read_runs(database: Database, keys: Iterable[catalog.RunKey]) -> list[RunRecord]:
    """These runs, and the runs of these experiments, each once."""
    with database.reading() as connection:
        rows = {row.id: row for key in keys for row in catalog.find_all(connection, key)}
        return [read_run(connection, row) for row in rows.values()]


def source_of(grammar: CompiledGrammar) -> grammars.Source:
    return grammars.Source(grammar.written, grammar.spec, grammar.file, grammar.files)


def number_of(connection: Connection, run: RunRecord) -> int:
    """The run's number in this database, or 0."""
    return connection.scalar(select(schema.run.c.id).filter_by(uuid=run.uuid)) or 0


def writer_for(run: RunRecord) -> results.LearnerWriter:
    assert run.number is not None
    return results.LearnerWriter(run.number, run.result.start, run.grammar.levels)


def _compiled(grammar: CompiledGrammar) -> Compiled:
    sub_gens: dict[int, str] = {}
    if cascade := _cascade(grammar):
        for level in range(cascade.base + 1, len(grammar.levels)):
            with suppress(LimitError):  # A large one is built again when it is asked for.
                sub_gens[level + 1] = to_json(transducers.compiled(cascade.transducer(level, STORED_ARCS)))
    return Compiled(sub_gens, {form: Speaker(grammar).trellis(form) for form in _small_inputs(grammar)})


def _cascade(grammar: CompiledGrammar) -> Cascade | None:
    compiler = compiler_for(grammar.spec, [*map(parse_request, grammar.data)]) if grammar.data else None
    return compiler.cascade if isinstance(compiler, Compiler) else None


def read_sub_gen(connection: Connection, row: Row[Any], name: str) -> Any:
    """The `pynini.Fst` into a level, for a run's data. One that is too large to be stored is built again."""
    level, stored = grammars.sub_gen(connection, row.grammar, name)
    if stored is None:
        cascade = _cascade(read_run(connection, row, 1).grammar)
        if cascade is None or level <= cascade.base:
            raise StoreError(f"The run has no stored sub-GEN into {name}.")
        stored = transducers.compiled(cascade.transducer(level))
    return transducers.rebuilt(stored)


def _small_inputs(grammar: CompiledGrammar) -> list[str]:
    forms = list(dict.fromkeys([*grammar.written.inputs_from("data"), *grammar.written.inputs]))
    room = SMALL_CANDIDATES
    # A derivation's trellises depend on the ranking, and a grammar of one level has none.
    if grammar.written.schedule or not grammar.written.last or not 0 < len(forms) <= SMALL_INPUTS:
        return []
    try:
        compiler = grammar.compiler(*(requests := [*map(grammar.request, forms)]))
        small = all((room := room - compiler.candidates(own).count()) >= 0 for own in requests)
    except LimitError, NoPathError:
        return []
    return forms if small else []


def _write_compiled(connection: Connection, grammar: int, compiled: Compiled) -> None:
    insert(connection, schema.sub_gen, ((grammar, *row) for row in compiled.sub_gens.items()))
    if compiled.trellises:
        from graphot.store import trellises

        for form, trellis in compiled.trellises.items():
            trellises.write(connection, trellis, form, grammar)


def read_run(connection: Connection, row: Row[Any], learner: int | None = None) -> RunRecord:
    """With all of its learners, or with only one."""
    with _sound(row.id):
        result = results.read_run(connection, row)
        source = grammars.read(connection, row.grammar, result.data)
        apart = constraints_apart(source.written, result.settings)
        apart = {name: homes for name, homes in apart.items() if name not in result.start.index}
        known: dict[str, Any] = {"apart": apart, "further_inputs": inputs_of(result.test)}
        known["schedule"] = schedule_under(source.written, result.settings)
        grammar = CompiledGrammar(replace(source.written, **known), source.file, source.files, (), source.given)
        # The lexicon is the one that the learners had, whatever a later version would induce.
        grammar.spec = replace(source.settled, **known)
        result.learners += results.read_learners(connection, row.id, result.start, source.written.levels, learner)
        if row.parent is not None and row.parent >= row.id:
            raise ValueError("it goes on from a later run")
    parent = row.parent and read_run(connection, catalog.find(connection, row.parent), learner)
    return _label(RunRecord(grammar, result, parent), row)


def _label(run: RunRecord, row: Row[Any]) -> RunRecord:
    run.number, run.name, run.experiment, run.uuid = row.id, row.name, row.experiment, row.uuid
    run.version = row.version
    return run


@contextmanager
def _sound(run: int) -> Iterator[None]:
    """Anyone can edit a database with another program."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, NoResultFound) as error:
        raise StoreError(f"Run {run} is damaged, and cannot be read ({error}).") from error
