"""Items, sorted into kinds."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any


def grouped[T](items: Iterable[T], kind_of: Callable[[T], Hashable]) -> dict[Any, list[T]]:
    kinds: dict[Any, list[T]] = {}
    for item in items:
        kinds.setdefault(kind_of(item), []).append(item)
    return kinds
