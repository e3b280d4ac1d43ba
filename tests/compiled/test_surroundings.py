"""A cache is never a reason to fail, and numbers and databases that cannot be used get a clear error."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from places import KEPT_DATABASES, ROOT

import graphot
from graphot.compiled import cache
from graphot.model.cache import cache_folder
from graphot.store.database import uri_of

SMALL_KERNEL = (
    "import numpy as n; from graphot.engine.ragged import Ragged as R; print(R.of([[7]]).taken(n.zeros(1)).items)"
)


def run_kernel(folder, before=""):
    environment = os.environ | {"GRAPHOT_CACHE": str(folder)}
    done = subprocess.run(
        [sys.executable, "-c", before + SMALL_KERNEL], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "[7]\n"), done.stderr
    return done.stderr


@pytest.mark.slow
def test_a_damaged_kernel_is_compiled_again(tmp_path):
    assert "Compiling" in run_kernel(tmp_path)
    for ending, size in (("nbi", 0), ("nbc", 40), ("nbi", 30)):
        (file,) = tmp_path.rglob(f"*.{ending}")
        file.write_bytes(file.read_bytes()[:size])
        assert "Compiling" in run_kernel(tmp_path)
    assert run_kernel(tmp_path) == ""


@pytest.mark.slow
def test_a_cache_that_is_full_unusable_or_open_to_others_is_done_without(tmp_path):
    full = "import resource as r, signal as s; s.signal(s.SIGXFSZ, s.SIG_IGN); r.setrlimit(r.RLIMIT_FSIZE, (9, 9)); "
    run_kernel(tmp_path / "full", full)
    (tmp_path / "file").touch()
    assert "Working without the cache" in run_kernel(tmp_path / "file" / "cache")
    run_kernel(shared := tmp_path / "shared")
    (index,) = shared.rglob("*.nbi")
    index.write_bytes(f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode())
    shared.chmod(0o777)
    assert "other users can write to it" in run_kernel(shared) and not (tmp_path / "ran").exists()


def test_the_tests_have_a_cache_of_their_own():
    assert cache_folder("data").parent == ROOT / ".test-cache"


def test_the_oldest_data_make_room_and_what_is_too_large_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHOT_CACHE", str(tmp_path))

    def compile_anew(*words):
        before = set(tmp_path.rglob("*.npz"))
        assert graphot.load("devoicing", [(word, word) for word in words]).check().passed
        for age, file in enumerate(sorted(tmp_path.rglob("*.npz"), key=lambda file: file.stat().st_mtime)):
            os.utime(file, (age, age))
        return set(tmp_path.rglob("*.npz")) - before

    (oldest,), (second,) = compile_anew("bid"), compile_anew("dib")
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * oldest.stat().st_size)
    assert not compile_anew(*("bid" * length for length in range(1, 20))) and oldest.exists() and second.exists()
    (third,) = compile_anew("did")
    assert set(tmp_path.rglob("*.npz")) == {second, third}
    third.write_bytes(third.read_bytes()[:100])
    compile_anew("did")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "solve devoicing --limit",
        "typology devoicing --limit",
        "learn devoicing --epochs",
        "learn devoicing --tests",
        "learn devoicing --jobs",
        "fit devoicing --restarts",
        "fit devoicing --iterations",
        "tableau devoicing bid --best",
        "iterate devoicing --generations",
        "eval devoicing bid --learner",
        "runs distributions --draws",
        "runs trellis bid --limit 1 --best",
    ],
)
@pytest.mark.parametrize("number", [10**12, 10**23])
def test_an_absurd_number_is_refused(command, number, cli):
    cli("learn", "devoicing", "--learners", 1, "--steps", 0)
    assert "Traceback" not in cli(*command.split(), number, status=2)


def test_a_database_on_a_network_share_has_no_host_in_its_uri():
    assert uri_of(PureWindowsPath(r"\\server\share\my runs.db")) == "file:////server/share/my%20runs.db"
    assert uri_of(PureWindowsPath(r"C:\runs.db")) == "file:///C:/runs.db"


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", ["'CREATE TABLE ('", "CAST(x'43524541544520ff' AS TEXT)", "'CREATE TABLE learner (x)'"]
)
def test_a_damaged_schema_is_a_clear_error(damage, cli):
    cli("learn", "devoicing", "--learners", 1, "--steps", 0)
    with closing(sqlite3.connect("graphot.db")) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute(f"UPDATE sqlite_master SET sql = {damage} WHERE name = 'learner'")
    for command in ("runs",), ("runs", "show"), ("learn", "devoicing"):
        assert cli(*command, status=2)


def test_an_old_database_that_cannot_be_written_still_opens(tmp_path, monkeypatch):
    old = (KEPT_DATABASES / "schema-0001.db").read_bytes()
    (tmp_path / "old.db").write_bytes(old)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or tmp_path not in Path(path).parents)
    store = graphot.Store(tmp_path / "old.db")
    assert store.load("first").settings.criterion == "error" and (tmp_path / "old.db").read_bytes() == old
    with pytest.raises(graphot.StoreError, match="read-only"):
        store.rename("first", "other")
