"""Stored work survives interruptions, full disks and other writers, and other people's files are left alone."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from subprocess import PIPE

import pytest
from stored import QUICK, assert_same_run

import graphot
from graphot import GraphotError, Store, StoreError
from graphot.learning import population
from graphot.learning.preparation import prepare
from graphot.simulation.grids import planned
from graphot.store import results
from graphot.store.database import Database
from graphot.store.runs import complete_stored, write_runs

pytestmark = pytest.mark.slow

LONG = {"learners": 60, "steps": 4000, "tests": 100}
OPTIONS = ["--jobs=1", *(f"--{name}={value}" for name, value in LONG.items())]

SIGNAL_AT_SECOND_WRITE = """
import signal
from graphot.store.results import LearnerWriter
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start with it ignored.
write, writes = LearnerWriter._write, []
def signalled(*arguments):
    write(*arguments)
    writes.append(1)
    if len(writes) == 2:
        signal.raise_signal({stop})
LearnerWriter._write = signalled
"""


@pytest.fixture(scope="module")
def bon():
    return graphot.load("bon")


@pytest.fixture(scope="module")
def undisturbed(bon):
    return bon.learn(**LONG, jobs=1)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "graphot.db"


@contextmanager
def learning(db, prelude=""):
    """`graphot learn` in a process of its own, with batches so small that the run takes several writes."""
    script = f"from graphot.learning import population; population.DATA_IN_A_BATCH = 1\n{prelude}\n"
    command = [sys.executable, "-c", script + "from graphot.cli import main; main()", "learn", "bon", *OPTIONS]
    with subprocess.Popen(command, cwd=db.parent, text=True, stdout=PIPE, stderr=PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def assert_resumes(db, undisturbed):
    store = Store(db, create=False)
    assert store.query("PRAGMA integrity_check").rows == [("ok",)]
    [(status, kept)] = store.query("SELECT status, finished_learners FROM runs").rows
    assert status == "unfinished" and 0 < kept < LONG["learners"]
    store.resume(jobs=2)
    assert store.query("SELECT status FROM runs").rows == [("finished",)]
    assert_same_run(store.load(), undisturbed)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_with_the_same_results(db, undisturbed, stop):
    with learning(db, SIGNAL_AT_SECOND_WRITE.format(stop=int(stop))) as process:
        _, said = process.communicate()
    if stop == signal.SIGINT:
        assert process.returncode == 130 and "graphot learn --resume 1" in said and "Traceback" not in said
    assert_resumes(db, undisturbed)


def test_a_kill_in_the_middle_of_a_write_is_undone(db, bon):
    run = Store(db).learn(bon, learners=30, **QUICK)
    before = db.read_bytes()
    script = """import os, graphot
with graphot.Store('graphot.db').database.writing() as connection:
    connection.exec_driver_sql('PRAGMA cache_size = 1')
    connection.exec_driver_sql('UPDATE snapshot SET value = 0.5')
    os._exit(1)"""
    subprocess.run([sys.executable, "-c", script], cwd=db.parent)
    assert db.read_bytes() != before and db.with_name("graphot.db-journal").exists()
    assert_same_run(Store(db, create=False).load(), run)


def test_a_full_disk_keeps_the_finished_learners(db, bon, undisturbed):
    whole = Store(db.with_name("whole.db"))
    whole.save(undisturbed)
    room = whole.database.path.stat().st_size * 3 // 4
    with learning(db, f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))") as process:
        _, said = process.communicate()
    assert process.returncode == 2 and "disk is full" in said and "--resume 1" in said and "Traceback" not in said
    assert_resumes(db, undisturbed)


def complete(db, run, progress=lambda done: None):
    complete_stored(Database(db, True), run, 1, None, progress)


def test_ctrl_c_during_a_write_keeps_those_learners(db, bon, undisturbed, monkeypatch):
    insert = results.insert

    def interrupted(connection, table, rows):
        if table.name == "parse":
            monkeypatch.undo()
            raise KeyboardInterrupt
        insert(connection, table, rows)

    run = prepare(bon.compiled, **LONG)
    monkeypatch.setattr(population, "DATA_IN_A_BATCH", 1)
    monkeypatch.setattr(results, "insert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        complete(db, run)
    assert_resumes(db, undisturbed)


def test_ctrl_c_stops_an_endless_query(db):
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    store = Store(db)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
            store.query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
    finally:
        signal.signal(signal.SIGVTALRM, previous)


def test_two_processes_make_and_write_one_database(db, undisturbed):
    with learning(db) as one, learning(db) as other:
        for process in (one, other):
            _, said = process.communicate()
            assert process.returncode == 0, said
    for number in (1, 2):
        assert_same_run(Store(db).load(number), undisturbed)


def test_many_writers_make_one_database_and_resume_one_run(db, bon):
    plans = [prepare(bon.compiled, learners=24, steps=300) for _ in range(4)]
    for plan in plans:
        plan.uuid = plans[0].uuid
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(complete, db), plans))
    assert_same_run(Store(db).load(1), bon.learn(learners=24, steps=300))
    assert 2 not in Store(db)


def test_a_run_that_is_deleted_while_it_learns_stops_with_a_message(db, bon, monkeypatch):
    monkeypatch.setattr(population, "DATA_IN_A_BATCH", 1)
    store = Store(db)
    with pytest.raises(StoreError, match="deleted"):
        complete(db, prepare(bon.compiled, **LONG), lambda done: 1 in store and store.delete(1))


def test_a_grid_resumes_from_the_same_command_only(db, bon, cli):
    runs = planned(bon.compiled, {"noise": [1, 2]}, learners=3, steps=300)
    write_runs(Database(db, True), runs, experiment=True)
    complete(db, runs[0])
    command = "learn", "bon", "--learners=3", "--steps=300", "--grid=noise=1,2", "--resume"
    assert "no unfinished run with this grammar" in cli(*command, "--seed=1", status=2)
    assert "as it was started" in cli("learn", "--resume", "2", "--seed=1", status=2)
    assert [run["run"] for run in cli(*command, "--json")["runs"]] == [1, 2]
    assert_same_run(Store(db).load(2), bon.learn(learners=3, steps=300, noise=2))
    assert "no unfinished run" in cli("learn", "--resume", status=2)


def change(db, script):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript(script)


def newer(db):
    Store(db)
    change(db, "UPDATE alembic_version SET version_num = '9999'")


def left_open(db):
    """Another program's database with a write-ahead log, which any ordinary connection would merge into it."""
    with closing(sqlite3.connect(db.with_name("live"))) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        shutil.copy(db.with_name("live"), db)
        shutil.copy(db.with_name("live-wal"), f"{db}-wal")


def cut_short(db):
    Store(db)
    db.write_bytes(db.read_bytes()[:10_000])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "newer version"),
        (lambda db: change(db, "CREATE TABLE alembic_version (version_num)"), "not a graphot database"),
        (left_open, "not a graphot database"),
        (lambda db: db.write_text("input,output\n"), "not a graphot database"),
        (lambda db: db.write_text("\n"), "not a graphot database"),
        (cut_short, "damaged"),
    ],
)
def test_other_files_are_refused_and_left_untouched(db, cli, make, message):
    make(db)
    before = {file: file.read_bytes() for file in db.parent.iterdir()}
    for command in (("learn", "devoicing"), ("sql", "SELECT 1"), ("runs", "delete", "1")):
        assert message in cli(*command, status=2)
    assert {file: file.read_bytes() for file in db.parent.iterdir()} == before


def test_missing_databases_are_not_made_by_reading(cli, tmp_path):
    for command in (("paths",), ("sql", "SELECT 1"), ("runs",), ("learn", "--resume")):
        assert "no database graphot.db" in cli(*command, status=2)
    assert "folder is missing" in cli("learn", "devoicing", "--db", "no/such.db", status=2)
    assert "not a graphot database" in cli("learn", "devoicing", "--db", ".", status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE run SET settings = 'nonsense'",
        "UPDATE run SET fixed = '[[0, 99]]'",
        "UPDATE run SET parent = 1",
        "DELETE FROM final_value WHERE constraint_number = 1",
        "DELETE FROM path",
        "DELETE FROM grammar",
    ],
)
def test_an_edited_run_is_called_damaged(db, damage):
    Store(db).learn(graphot.load("devoicing"), learners=1, **QUICK)
    change(db, damage)
    with pytest.raises(StoreError, match="Run 1 is damaged"):
        Store(db).load()


def test_a_stored_grammar_does_not_read_the_disk(db, tmp_path):
    (tmp_path / "mine.ot").write_text("extends devoicing\n")
    Store(db).learn(graphot.load(tmp_path / "mine.ot"), learners=1, **QUICK)
    change(db, "DELETE FROM file WHERE name LIKE '%mine.ot'")
    with pytest.raises(GraphotError, match="lacks this file"):
        Store(db).load()
