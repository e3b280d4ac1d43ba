"""Where compiled kernels and lattices are kept. All of it can be deleted at any time, and none of it is needed."""

import logging
import os
import stat
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def package_sources() -> list[bytes]:
    """What is cached is named after the code that made it."""
    return [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]


def cache_folder(part: str) -> Path | None:
    """A folder of the cache that only this user can reach, or None if there can be none.

    Kernels are stored as pickles and index their arrays unchecked, so whoever can write here can run code.
    """
    root = Path(os.environ.get("GRAPHOT_CACHE") or user_cache_path("graphot"))
    folder = root / part
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        if not _is_own(root, stat.S_IWGRP | stat.S_IWOTH):
            return _go_without(root, "other users can write to it. Delete it, or name another in GRAPHOT_CACHE")
        folder.mkdir(0o700, exist_ok=True)
        if not _is_own(folder, stat.S_IRWXG | stat.S_IRWXO):
            return _go_without(folder, "other users can reach its files. Delete it")
        if not os.access(folder, os.W_OK):
            return _go_without(folder, "it cannot be written. Name another in GRAPHOT_CACHE")
    except OSError as error:
        return _go_without(root, f"{error.strerror}. Name another in GRAPHOT_CACHE")
    return folder


def _is_own(folder: Path, forbidden: int) -> bool:
    if not hasattr(os, "getuid"):
        return True  # Windows has no such modes, and keeps a user's folders private by itself.
    status = folder.stat()
    return status.st_uid == os.getuid() and not status.st_mode & forbidden


@cache
def _go_without(folder: Path, reason: str) -> None:
    logging.getLogger("graphot").warning("Working without the cache %s: %s.", folder, reason)
