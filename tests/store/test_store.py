"""Runs go into the database and come out whole."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import networkx as nx
import pynini
import pytest
from places import KEPT_DATABASES, ROOT
from stored import QUICK, assert_same_run

import graphot
from graphot import Store, StoreError
from graphot.store import schema

KEPT = sorted(KEPT_DATABASES.glob("schema-*.db"))

BASE = """
level UF |_|
level SF /_/
class V = i a
class C = b d p t
gen UF => SF
  may d -> t : Ident
  may d -> ∅ : Max
  may d -> t / _ # : Final
constraints on SF
  *d : d
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "a study 100%?.db")


@pytest.fixture(scope="module")
def bon():
    return graphot.load("bon")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("bon", {"held_out": 0.3, "seed": 2**63 - 1}),
        ("bon", {"strata": "serial", "check": 10}),
        ("bon", {"steps": 0}),
        ("devoicing", {"decision": "maxent", "direction": "both"}),
        ("liaison-1a", {"held_out": 0.2}),
        ("liaison-deduced", {}),
        ("pintupi", {}),
    ],
)
def test_a_run_is_loaded_and_repeated_exactly(store, name, settings):
    run = graphot.load(name).learn(**QUICK | settings, learners=3)
    assert_same_run(store.load(store.save(run)), run)
    assert_same_run(store.repeat(), run)
    assert_same_run(store.load(2), run)


@pytest.mark.slow
def test_a_run_needs_none_of_its_files(store, tmp_path):
    folder = tmp_path / "grammar"
    folder.mkdir()
    (folder / "base.ot").write_text(BASE, encoding="utf-8")
    (folder / "mine.ot").write_text("extends base\nfix Max >> Ident\n", encoding="utf-8")
    (folder / "data.tsv").write_text("input\toutput\tcount\tspeaker\nbad\tbat\t3\tA\nbad\tbad\t1\tB\n")
    run = store.learn(graphot.load(folder / "mine.ot", data=folder / "data.tsv"), learners=2, **QUICK)
    shutil.rmtree(folder)
    assert_same_run(store.repeat(), run)
    assert store.query("SELECT json_extract(extra, '$.speaker') FROM data WHERE run = 1").rows == [("A",), ("B",)]
    assert len(run.record.result.start.fixed) == 1


def test_another_programs_grammar_and_a_fit_are_stored(store, tmp_path):
    (tmp_path / "t.txt").write_text("\t\t\tA\tB\n\t\t\tA\tB\nx\ty\t3\t1\t\n\tz\t1\t\t1\n")
    fit = graphot.load(tmp_path / "t.txt").fit(sd=float("inf"), priors={"A": (1, 2)})
    store.save(fit)
    (tmp_path / "t.txt").unlink()
    assert_same_run(store.load(), fit)
    assert store.repeat().weights == store.load(1).weights == fit.weights


@pytest.mark.slow
@pytest.mark.parametrize("tables", [False, True])
def test_a_users_transducer_is_stored(store, tables):
    fst = pynini.union("b", "a", "d", pynini.cross("d", "p")).closure().optimize()
    if tables:
        table = pynini.SymbolTable()
        for text in "\0badp":
            table.add_symbol(text.strip("\0") or "eps", ord(text))
        fst.set_input_symbols(table).set_output_symbols(table)
    run = store.learn(graphot.parse(BASE).with_gen("SF", fst).using([("bad", "bap")]), learners=2, **QUICK)
    assert {path.forms[1] for path in store.load().grammar.evaluate("bad").best(9)} == {"bad", "bap"}
    assert_same_run(store.repeat(), run)


def test_a_loaded_grammar_still_induces_from_new_data(store):
    grammar = graphot.load("liaison-1a")
    store.learn(grammar.using(grammar.data[:3]), learners=1, **QUICK)
    assert store.load().grammar.using(grammar.data).lexicon == grammar.lexicon != store.load().grammar.lexicon


@pytest.mark.slow
def test_runs_share_a_grammar_only_if_it_is_the_same(store):
    for text, output in ((BASE, "bat"), (BASE, "bat"), (BASE + "  *t : t\n", "bat"), (BASE, "ba")):
        store.learn(graphot.parse(text).using([("bad", output)]), learners=1, **QUICK)
    assert store.query("SELECT grammar FROM run ORDER BY id").rows == [(1,), (1,), (2,), (3,)]


def test_saving_twice_stores_once_and_a_parent_comes_along(store, bon):
    first = bon.learn(learners=2, **QUICK)
    second = bon.learn(after=first, **QUICK)
    assert [store.save(second), store.save(first, "early"), store.save(store.load(2))] == [2, 1, 2]
    assert store.query("SELECT run, name, parent FROM runs ORDER BY run").rows == [(1, "early", None), (2, None, 1)]
    assert_same_run(store.repeat(2), second)


def test_the_views_equal_the_data_frames(store, bon):
    run = store.learn(bon, learners=3, held_out=0.3, strata="serial", **QUICK)
    views = {"rankings": run.rankings, "learning_curves": run.curves, "ranking_history": run.history}
    for view, frame in (views | {"optimal_paths": run.paths.drop(columns=bon.levels)}).items():
        columns = list(frame.columns)
        found = store.sql(f"SELECT {', '.join(columns)} FROM {view}").astype(frame.dtypes)
        assert found.sort_values(columns, ignore_index=True).equals(frame.sort_values(columns, ignore_index=True))


@pytest.mark.slow
@pytest.mark.parametrize("steps", [0, 300])
def test_ranks_follow_strata_and_ties(store, bon, steps):
    tiers = store.learn(bon, learners=1, strata="serial", **QUICK | {"steps": steps}).ranking().tiers()
    ranks = {name: 1 + sum(map(len, tiers[:depth])) for depth, tier in enumerate(tiers) for name in tier}
    assert dict(store.query("SELECT constraint_name, rank FROM rankings").rows) == ranks
    pairs = [(a, b) for a in ranks for b in ranks if ranks[a] < ranks[b]]
    assert sorted(store.query("SELECT higher, lower FROM dominates").rows) == sorted(pairs)


def test_a_stored_sub_gen_maps_as_the_grammar_does(store):
    store.learn(graphot.parse(BASE).using([("dad", "dat")]), learners=1, **QUICK)
    fst = store.transducer("sf")
    table = fst.input_symbols()
    outputs = (pynini.accep("d a d <end>", token_type=table) @ fst).paths(output_token_type=table).ostrings()
    expected = [f"{first} a {last} <end>".split() for first in ("d", "t", "") for last in ("d", "t", "t", "")]
    assert sorted(output.split() for output in outputs) == sorted(expected)
    marks = store.query("SELECT DISTINCT key FROM sub_gen_arcs, json_each(violations) ORDER BY 1").rows
    assert marks == [("Final",), ("Ident",), ("Max",)]
    with pytest.raises(StoreError, match="no stored sub-GEN into UF"):
        store.transducer("UF")


def test_a_small_grammars_trellises_are_stored_whole(store):
    grammar = graphot.parse(BASE).using([("bad", "bat")])
    store.learn(grammar, learners=1, **QUICK)
    found, wanted = store.trellis("|bad|"), grammar.trellis("bad")
    assert nx.to_dict_of_dicts(found) == nx.to_dict_of_dicts(wanted)
    assert dict(found.nodes(data=True)) == dict(wanted.nodes(data=True))
    assert grammar.evaluate(found).candidates == 4
    marks = "SELECT form, source IS NULL, constraint_name FROM trellis_violations JOIN trellis_nodes ON node = target"
    assert set(store.query(marks).rows) == {
        ("bad", 1, "*d"),
        ("bat", 0, "Ident"),
        ("bat", 0, "Final"),
        ("ba", 0, "Max"),
    }


def test_a_large_trellis_is_stored_on_request_with_its_true_count(store):
    form = "da" * 45
    store.learn(graphot.parse(BASE).using([(form, form)]), learners=1, **QUICK)
    with pytest.raises(StoreError, match="no stored trellis"):
        store.trellis(form)
    for best in (5, 3):
        store.save_trellis(form, best=best)
    assert store.query("SELECT candidates, complete FROM trellises").rows == [(str(3**45), 0)]
    assert store.query("SELECT count(*) FROM trellis_edges").rows == [(3,)]


def test_names(store, bon):
    store.learn(bon, name="e\u0301; DROP 'x'", learners=1, **QUICK)
    assert store.load("é; DROP 'x'").number == 1
    for name, message in (("é; DROP 'x'", "taken"), ("12", "more than digits"), (" ", "more than digits")):
        with pytest.raises(StoreError, match=message):
            store.learn(bon, name=name, learners=1, **QUICK)
    store.rename(1, "pilot")
    for key, message in (("pilto", "Did you mean 'pilot'"), (2, "no run '2'"), (10**30, "no run")):
        with pytest.raises(StoreError, match=message):
            store.load(key)


@pytest.mark.slow
def test_deleting_leaves_nothing_behind_and_nothing_else_changed(store, bon):
    first = store.learn(bon, learners=2, **QUICK)
    store.learn(bon, after=first, **QUICK)
    other = store.learn(bon, learners=2, seed=1, **QUICK)
    store.save_trellis("good car", 2)
    with pytest.raises(StoreError, match="Run 2 went on from run 1"):
        store.delete(1, 3)
    assert store.delete() == []
    assert store.delete(2, 1) == [1, 2]
    assert_same_run(store.load(), other)
    store.delete(3)
    assert [table for table in schema.metadata.tables if store.query(f"SELECT 1 FROM {table}").rows] == []
    assert store.save(other) == 4


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM run",
        "DELETE FROM runs",
        "DROP VIEW runs",
        "WITH x AS (SELECT 1) UPDATE run SET name = 'x'",
        "SELECT 1; DELETE FROM run",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
    ],
)
def test_queries_change_nothing(store, tmp_path, monkeypatch, query):
    monkeypatch.chdir(tmp_path)
    before = store.database.path.read_bytes()
    with pytest.raises(StoreError):
        store.sql(query)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_mistaken_query_gets_a_hint(store):
    for query, hint in (("SELECT * FROM ranking", "'rankings'"), ("SELECT constraintname FROM rankings", "_name'")):
        with pytest.raises(StoreError, match=hint):
            store.sql(query)


def test_the_migrations_make_the_schema(store):
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    with store.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_every_view_is_documented_with_its_columns(store):
    page = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|.*\| (`.*) \|$", page, re.MULTILINE)
    views = store.query("SELECT name FROM sqlite_master WHERE type = 'view'").rows
    actual = {view: store.query(f"SELECT * FROM {view}").columns for (view,) in views}
    assert {view: re.findall(r"\w+", columns) for view, columns in rows} == actual


def test_a_query_imports_nothing_slow(store):
    script = "import sys, graphot; graphot.Store(sys.argv[1]).query('SELECT * FROM runs'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, store.database.path], text=True).split()
    assert not {"alembic", "numba", "numpy", "pandas", "pynini"} & set(modules)


def test_the_current_schema_has_a_kept_database():
    assert KEPT[-1].name == f"schema-{schema.REVISION}.db"


@pytest.mark.slow
@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_a_kept_database_is_upgraded_and_read_in_full(kept, tmp_path):
    """`make_kept_database.py` wrote it. The reference is what plain SQLite reads from the file as it was kept."""
    store = Store(shutil.copy(kept, tmp_path), create=False)
    with closing(sqlite3.connect(f"{kept.as_uri()}?immutable=1", uri=True)) as old:
        views = {}
        for (view,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            cursor = old.execute(f"SELECT * FROM {view}")
            views[view] = ", ".join(column[0] for column in cursor.description), sorted(cursor, key=repr)
    for view, (columns, rows) in views.items():
        assert rows and sorted(store.query(f"SELECT {columns} FROM {view}").rows, key=repr) == rows, view

    # What passes through Python and into a new database is the same again.
    copy = Store(tmp_path / "copy.db")
    for number in store.runs.run:
        copy.save(store.load(number))
    copied = ("rankings", "learning_curves", "ranking_history", "optimal_paths", "path_violations", "data", "files")
    for view in (*copied, *views.keys() & {"path_steps", "step_violations"}):
        columns, rows = views[view]
        assert sorted(copy.query(f"SELECT {columns} FROM {view}").rows, key=repr) == rows, view

    assert store.load("second").parent.name == "first"
    assert store.load("fit").log_likelihood == json.loads(store.runs.details[2])["log_likelihood"] < 0
    assert store.load("own-gen").grammar.evaluate("bad").candidates == 2
    assert store.load("first").grammar.evaluate(store.trellis("dog", "first")).candidates == 3
    assert store.transducer("SF", "first").num_states() > 1
    assert [len(run.learners) for run in store.resume(jobs=1)] == [2, 2]


def test_a_large_sub_gen_is_built_again_and_not_stored(tmp_path, monkeypatch):
    sizes, rows = [], []
    for most in (100_000, 2):
        monkeypatch.setattr("graphot.store.runs.STORED_ARCS", most)
        store = graphot.Store(tmp_path / f"{most}.db")
        store.learn(graphot.load("devoicing"), learners=1)
        fst = store.transducer("SF")
        sizes.append(sum(map(fst.num_arcs, fst.states())))
        rows.append(len(store.query("SELECT * FROM sub_gen_arcs")[1]))
    assert sizes[0] == sizes[1] == rows[0] > rows[1] == 0
