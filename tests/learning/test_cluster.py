"""A real scheduler and worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest

import graphot
from graphot.learning import cluster as graphot_cluster

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")

SETTINGS = {"learners": 60, "steps": 100_000, "seed": 5}


def local_cluster(workers):
    options = {"n_workers": workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    return distributed.LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"})


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


def assert_same(run, other):
    assert run.errors == other.errors
    assert np.array_equal([x.values for x in run.learners], [x.values for x in other.learners])
    assert [x.paths for x in run.learners] == [x.paths for x in other.learners]


def test_a_killed_worker_costs_nothing_but_time(cluster):
    grammar = graphot.load("bon")
    local = grammar.learn(**SETTINGS)
    with distributed.Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())
    killed_at = []

    def kill_all_once(done):
        if done >= 3 and not killed_at:
            killed_at.append(done)
            for victim in victims:
                os.kill(victim, signal.SIGKILL)

    remote = grammar.learn(**SETTINGS, scheduler=cluster.scheduler_address, progress=kill_all_once)
    assert killed_at[0] < SETTINGS["learners"]
    assert_same(remote, local)


def test_a_grid_runs_on_a_cluster_from_the_command_line(cluster, cli):
    command = ("learn", "bon", "--learners", 4, "--steps", 500, "--grid", "noise=1,2", "--json")
    assert cli(*command, "--db", "a.db", "--scheduler", cluster.scheduler_address) == cli(*command, "--db", "b.db")


def test_a_bad_address_is_named(cli):
    assert "No Dask scheduler answers at nonsense://" in cli("learn", "bon", "--scheduler", "nonsense://", status=2)


def test_a_cluster_without_workers_says_so(monkeypatch, caplog):
    monkeypatch.setattr(graphot_cluster, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(graphot_cluster, "PATIENCE", 1)
    with local_cluster(0) as empty, pytest.raises(graphot.SettingsError, match="no workers for 1 seconds"):
        graphot.load("devoicing").learn(scheduler=empty.scheduler_address)
    assert "Waiting for one" in caplog.text


def test_a_lost_scheduler_is_named():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-m", "distributed.cli.dask_scheduler", *options]) as scheduler:
        try:
            address = f"tcp://127.0.0.1:{port}"
            distributed.Client(address, timeout=60, set_as_default=False).close()
            threading.Timer(2, scheduler.kill).start()
            with pytest.raises(graphot.SettingsError, match="its scheduler is lost"):
                graphot.load("devoicing").learn(scheduler=address)
        finally:
            scheduler.kill()


def test_a_worker_with_other_code_is_refused(tmp_path):
    def use_other_code(folder):
        from graphot import model

        model.__file__ = folder + "/model/__init__.py"

    with local_cluster(1) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        client.run(use_other_code, str(tmp_path))
        with pytest.raises(graphot.SettingsError, match="a worker has other graphot code"):
            graphot.load("devoicing").learn(scheduler=client)
