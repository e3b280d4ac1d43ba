"""Teaches learners on a Dask cluster. Workers only compute: results come back to the client, which stores them."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import nullcontext, suppress
from typing import Any

from graphot.learning.learner import Batch, Trainer
from graphot.model.errors import SettingsError

QUIET_SECONDS = 3.0
PATIENCE = 60.0
"""Seconds to wait while a scheduler that was named by its address has no workers."""

_OTHER_CODE = "a worker has other graphot code than this machine, and would give other results. Install the same on all"


def on_cluster(trainer: Trainer, batches: Sequence[Sequence[int]], scheduler: Any) -> Generator[Batch]:
    """`scheduler` is an address or a `distributed.Client`."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SettingsError("A cluster needs Dask: install graphot with its extra, as in '.[cluster]'.") from None
    try:
        own = not isinstance(scheduler, Client)
        connection = Client(scheduler, timeout=10, set_as_default=False) if own else nullcontext(scheduler)
    except (OSError, ValueError) as error:
        raise SettingsError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with connection as client:
        futures: list[Any] = []
        try:
            # As the result of a task the lattices go to each worker once, and unlike scattered data they can be made
            # again when the workers that hold them are lost.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                shared = client.submit(_on_same_code(pickle.loads), pickle.dumps(trainer), pure=False)
            teach = _on_same_code(lambda numbers, trainer: trainer.teach(numbers))
            futures += client.map(teach, batches, trainer=shared, pure=False)
            # A client of the user's own may belong to a cluster that is still in a queue.
            yield from _results(client, futures, PATIENCE if own else float("inf"))
        except Exception as error:
            if client.status != "running" or isinstance(error, CancelledError):
                raise SettingsError("The cluster could not finish the run: its scheduler is lost.") from None
            if isinstance(error, KilledWorker | ImportError | OSError):
                raise SettingsError(f"The cluster could not finish the run: {error}.") from None
            raise
        finally:
            for future in futures:
                with suppress(Exception):
                    future.release()


def _results(client: Any, futures: list[Any], patience: float) -> Generator[Batch]:
    from distributed import as_completed

    pending, heard, told = as_completed(futures, loop=client.loop), time.monotonic(), False
    while not pending.is_empty():
        if finished := pending.next_batch(block=False):
            yield [learner for batch in client.gather(finished) for learner in batch]
            heard = time.monotonic()
            continue
        time.sleep(0.01)
        if client.status != "running":
            raise CancelledError
        if time.monotonic() < heard + QUIET_SECONDS:
            continue
        if client.nthreads():
            heard = time.monotonic()
        elif time.monotonic() > heard + patience:
            raise OSError(f"it has had no workers for {patience:g} seconds. Start some with 'dask worker'")
        elif not told:
            logging.getLogger("graphot").warning("The cluster has no workers. Waiting for one.")
            told = True


def _on_same_code(task: Callable[..., Any]) -> Callable[..., Any]:
    """Dask sends inner functions whole, so this check runs even where the worker's graphot lacks it."""

    def digest() -> bytes:
        import hashlib
        from pathlib import Path

        from graphot import model

        package = Path(model.__file__).parents[1]
        files = (file for layer in ("model", "engine", "learning") for file in sorted(package.glob(f"{layer}/*.py")))
        return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).digest()

    ours = digest()

    def checked(*arguments: Any, **keywords: Any) -> Any:
        if digest() != ours:
            raise ImportError(_OTHER_CODE)
        return task(*arguments, **keywords)

    return checked
