"""Stopwatches: for a command in a process of its own, for a Python call, and for Praat."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Container
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A child's peak memory starts at its parent's, so each command is started by a small process.
WATCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
taken = time.perf_counter() - began
print(os.waitstatus_to_exitcode(status), taken, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Row(NamedTuple):
    """`target` is in words; `met` is None where there is none."""

    name: str
    figure: str
    target: str = ""
    met: bool | None = None


class Usage(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def process(*command: object, cache: Path | None = None, allowed: Container[int] = (0,)) -> Usage:
    environment = os.environ | ({"GRAPHOT_CACHE": str(cache)} if cache else {})
    watcher = [sys.executable, "-S", "-c", WATCHER, *map(str, command)]
    done = subprocess.run(watcher, capture_output=True, text=True, env=environment, check=True)
    status, *figures = map(float, done.stdout.split())
    if status not in allowed:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Usage(*figures)


def command(*arguments: object, cache: Path | None = None, allowed: Container[int] = (0,)) -> Usage:
    return process(sys.executable, "-m", "graphot", *arguments, cache=cache, allowed=allowed)


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def median(measure: Callable[[], float], times: int = 3) -> float:
    return sorted(measure() for _ in range(times))[times // 2]


def praat(script: str) -> Usage:
    Path("script.praat").write_text(script, encoding="utf-8")
    return process("praat", "--run", "script.praat")


def rate(run: Callable[[int], float], steps: int) -> float:
    """Data a second, from a long run less a short one, which takes out loading and testing."""
    short = steps // 50
    return (steps - short) / median(lambda: run(steps) - run(short))


def yardstick() -> float:
    """Y: the data that Praat learns in a second on its own stress grammar."""
    return float(subprocess.check_output([sys.executable, SHARED / "yardstick.py"]))
