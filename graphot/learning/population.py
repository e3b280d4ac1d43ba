"""Runs a population of learners, on this machine's cores or on a Dask cluster."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from graphot.compiled.data import CompiledData
from graphot.engine.ragged import Ragged, offsets
from graphot.graph.paths import Path, read_tags
from graphot.learning.cluster import on_cluster
from graphot.learning.learner import Batch, Trainer, new_memory
from graphot.learning.results import Learner
from graphot.model import limits
from graphot.model.levels import Level

Progress = Callable[[float], None]
"""Is told the number of learners done, in which one that is under way counts in part."""

DATA_IN_A_BATCH = 400_000
# A cluster can grow during a run, so its work is cut for many cores.
CLUSTER_CORES = 256


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def population(
    trainer: Trainer,
    compiled: CompiledData,
    levels: Sequence[Level],
    numbers: Sequence[int],
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress = lambda done: None,
) -> Generator[list[Learner]]:
    """The learners with these numbers, a few at a time as they finish. Closing the iterator stops the rest."""
    limits.check_count("jobs", jobs, limits.JOBS)
    jobs = jobs or (CLUSTER_CORES if scheduler else cores())
    size = max(min(DATA_IN_A_BATCH // (trainer.settings.steps + 2_000), len(numbers) // (4 * jobs)), 1)
    batches = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    reader = ParseReader(compiled, levels)
    done = 0

    def report(under_way: float) -> None:
        progress(done + under_way)

    source = on_cluster(trainer, batches, scheduler) if scheduler else _on_threads(trainer, batches, jobs, report)
    with closing(source):
        for batch in source:
            yield [replace(learner, paths=reader.paths(parses)) for learner, parses in batch]
            done += len(batch)
            progress(done)


class ParseReader:
    """Turns the arcs of parses into paths. Learners who have the same path share one object."""

    def __init__(self, compiled: CompiledData, levels: Sequence[Level]) -> None:
        self.compiled, self.levels = compiled, levels
        self.known: dict[tuple[int, bytes], Path] = {}

    def paths(self, parses: np.ndarray) -> list[Path]:
        """`parses` has a row of arcs for each datum, filled up with -1."""
        rows = parses.view(f"V{parses.shape[1] * parses.itemsize}").ravel().tolist()
        keys = [(datum, row.rstrip(b"\xff")) for datum, row in enumerate(rows)]
        new = [key for key in keys if key not in self.known]
        if derivations := self.compiled.derivations:
            self.known |= {key: derivations.path(key[0], parses[key[0]][parses[key[0]] >= 0]) for key in new}
        elif new:
            data = np.array([datum for datum, _ in new])
            used = parses[data] >= 0
            starts, tags = self.compiled.tags_of((parses[data] + self.compiled.tag_starts[data, None])[used])
            rows = Ragged(starts[offsets(used.sum(axis=1))], tags).rows()
            self.known |= {
                key: read_tags(row, self.compiled.legend, self.levels) for key, row in zip(new, rows, strict=True)
            }
        return [self.known[key] for key in keys]


def _on_threads(trainer: Trainer, batches: list[Sequence[int]], jobs: int, report: Progress) -> Generator[Batch]:
    """The kernel releases the interpreter lock, so threads use every core and share one copy of the lattices."""
    # The first call may have to compile, which Ctrl-C can interrupt only in this thread.
    replace(trainer, settings=trainer.settings.changed(steps=0, tests=1)).teach([1], _stopped())
    waiting = iter(batches)
    running: dict[Future[Batch], np.ndarray] = {}
    with ThreadPoolExecutor(jobs) as pool:
        try:
            while True:
                # Work is queued well ahead, so that the cores stay busy while results are stored.
                while len(running) < 16 * jobs and (batch := next(waiting, None)) is not None:
                    memory = new_memory()
                    running[pool.submit(trainer.teach, batch, memory)] = memory
                if not running:
                    return
                finished, _ = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
                for future in finished:
                    del running[future]
                if finished:
                    yield [learner for future in finished for learner in future.result()]
                report(sum(int(memory["steps"][0]) for memory in running.values()) / max(trainer.settings.steps, 1))
        finally:
            for future, memory in running.items():
                future.cancel()
                memory["stop"] = 1


def _stopped() -> np.ndarray:
    memory = new_memory()
    memory["stop"] = 1
    return memory
