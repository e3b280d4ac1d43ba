"""The decorators that compile kernels, and the cache that keeps them."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

from graphot.model.cache import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

# Casts within kernels, where both are plain integers. An unsigned index spares the test for a negative one.
signed: Any = np.int64
unsigned: Any = np.uint64


def _kernel_folder() -> Path | None:
    """numba misses an edit to a callee in another file, so the folder is named after all files with kernels."""
    package = Path(__file__).parents[1]
    sources = (path.read_bytes() for layer in ("engine", "learning") for path in sorted(package.glob(f"{layer}/*.py")))
    digest = hashlib.sha256(
        b"".join(source for source in sources if b"engine.jit import" in source or b"@intrinsic" in source)
    )
    digest.update((package / "model" / "settings.py").read_bytes())
    return cache_folder(f"kernels-{digest.hexdigest()[:16]}")


class _Announcer(event.Listener):
    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("graphot"):
            self.said = True
            message = "Compiling the engine for this machine." + (" Later runs will skip this." if _FOLDER else "")
            logging.getLogger("graphot").warning(message)

    def on_end(self, compilation: Any) -> None:
        pass


def _spare_blas() -> None:
    """numba loads scipy's BLAS only to see whether it is there, which costs a fifth of a second and 30 MB."""
    if (blas := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


_spare_blas()
_FOLDER = _kernel_folder()
event.register("numba:compile", _Announcer())


class _KernelCache(FunctionCache):
    """numba's own cache lets a damaged file or a full disk end the program."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def _cache_of(function: Callable[..., Any]) -> Any:
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
    try:
        with suppress(RuntimeError):
            # Where numba cannot write, it turns to folders of its own, which nobody has vetted.
            if _FOLDER and Path((cache := _KernelCache(function)).cache_path).is_relative_to(_FOLDER):
                return cache
        return NullCache()
    finally:
        numba.config.CACHE_DIR = theirs


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    # Without numba's runtime nothing can be allocated, but no time goes into counting references.
    return numba.njit(error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)(function)


def kernel(function: F) -> F:
    """A kernel that Python calls. It releases the interpreter lock, so that threads run side by side."""
    dispatcher = _compiled(function, nogil=True)
    dispatcher._cache = _cache_of(function)
    return dispatcher


def routine(function: F) -> F:
    """A part that only kernels call."""
    return _compiled(function, no_cpython_wrapper=True)


def pasted(function: F) -> F:
    """A part that is never compiled by itself. For one that calls a large routine, that saves compiling both again."""
    return _compiled(function, inline="always")


def inlined(function: F) -> F:
    """A part that is copied into its callers, since passing it a tuple of arrays would cost more than its work."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)
