import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

# Kernels find their cache on import, so this comes first. It outlasts a run, as compiling them is slow.
os.environ["GRAPHOT_CACHE"] = str(Path(__file__).parents[1] / ".test-cache")

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the folder ../shared, which holds other people's data, is absent")
    return SHARED / "data"


@pytest.fixture
def praat(tmp_path):
    """Runs a Praat script in the test's folder and returns what it prints."""
    if not shutil.which("praat"):
        pytest.skip("Praat is not installed")

    def run(script):
        (tmp_path / "script.praat").write_text(script, encoding="utf-8")
        done = subprocess.run(["praat", "--run", "--utf8", tmp_path / "script.praat"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in the test's folder. It returns standard output, as an object after --json, or
    standard error if the `status` expected is not 0."""
    from graphot.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["graphot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == status, err
        return err if status else json.loads(out) if "--json" in arguments else out

    return run
