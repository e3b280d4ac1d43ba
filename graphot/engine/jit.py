"""The decorators that compile kernels, and the cache that keeps them."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, NullCache
from numba.extending import overload

from graphot.model.cache import cache_folder, package_sources

# Casts within kernels, where both are plain integers. An unsigned index spares the test for a negative one.
signed: Any = np.int64
unsigned: Any = np.uint64


def _kernel_folder() -> Path | None:
    """numba misses an edit to a callee in another file, so the folder is named after all files with kernels."""
    sources = [source for source in package_sources() if b"engine.jit import" in source or b"\nDECISIONS = " in source]
    digest = hashlib.sha256(b"".join(sources) + repr(numba.config.BOUNDSCHECK).encode())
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


def kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that Python calls. It releases the interpreter lock, so that threads run side by side."""
    dispatcher = _compiled(function, nogil=True)
    dispatcher._cache = _cache_of(function)
    return dispatcher


def routine[F: Callable[..., Any]](function: F) -> F:
    """A part that only kernels call."""
    return _compiled(function, no_cpython_wrapper=True)


def for_python[F: Callable[..., Any]](part: F) -> F:
    """A routine as a kernel."""
    return kernel(part.py_func)  # type: ignore[attr-defined]


def pasted[F: Callable[..., Any]](function: F) -> F:
    """A part that is never compiled by itself. For one that calls a large routine, that saves compiling both again."""
    return _compiled(function, inline="always")


def inlined[F: Callable[..., Any]](function: F) -> F:
    """A part that is copied into its callers, since passing it a tuple of arrays would cost more than its work."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def by_kind(parts: dict[type, Any]) -> Any:
    """A part that does what the class of its first argument, a named tuple, calls for. Only that one is compiled."""

    def part(*arguments: Any) -> Any:
        raise NotImplementedError("Only kernels can call this.")

    @overload(part, jit_options={"_nrt": False, "forceinline": True, "no_cpython_wrapper": True})
    def choose(*arguments: Any) -> Any:
        chosen = parts[arguments[0].instance_class]

        def call(*arguments: Any) -> Any:
            return chosen(*arguments)

        return call

    return part
