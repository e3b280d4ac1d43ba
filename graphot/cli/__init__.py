"""The command line: a thin skin on the Python API. Commands import what they need only when they run."""

import atexit
import gc
import logging
import os
import sys

from graphot.cli import (  # noqa: F401
    authoring,
    change,
    convert,
    discover,
    exact,
    grammars,
    learning,
    pictures,
    replicate,
    runs,
    weights,
)
from graphot.cli.app import app
from graphot.cli.output import FlagFormatter, with_flags
from graphot.model.errors import GraphotError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    sys.set_int_max_str_digits(0)  # A count of candidates can have thousands of digits.
    logger = logging.getLogger("graphot")
    logger.handlers = [logging.StreamHandler()]
    logger.handlers[0].setFormatter(FlagFormatter())
    logger.setLevel(logging.INFO)
    # Learners have the cores, so idle BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so looking through them, also at exit, only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except GraphotError as error:
        print(with_flags(error), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("There is not enough memory for this.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        print(f"{error.filename or 'The output cannot be written'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(2)
