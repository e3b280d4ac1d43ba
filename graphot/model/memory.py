"""The machine's memory."""

import ctypes
import gc
import math
import os
import sys


def release_memory() -> None:
    """Transducers are many small blocks, which the C library keeps for itself and Python's objects cannot reuse."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def installed_bytes() -> float:
    """The machine's memory, where the system tells it."""
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else math.inf
