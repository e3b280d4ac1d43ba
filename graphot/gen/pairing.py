"""Which symbols of a change correspond."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from graphot.model.symbols import Symbol

Places = tuple[int, ...]


class Indices(NamedTuple):
    """The digits that a rule writes after each symbol of its focus and of its result."""

    focus: tuple[str, ...]
    result: tuple[str, ...]


def aligned(
    before: Sequence[Symbol], after: Sequence[Symbol], indices: Indices | None = None
) -> list[tuple[Places, int | None]]:
    """For each place of `after` in turn, those of `before` that correspond to it; for a deleted symbol it is None.

    Symbols with one index correspond. Of the others, a boundary corresponds only to another boundary.
    """
    focus, result = indices or Indices(("",) * len(before), ("",) * len(after))
    sources = {new: tuple(map(focus.index, digits)) for new, digits in enumerate(result) if digits}
    for boundaries in (False, True):
        olds = [at for at, symbol in enumerate(before) if symbol.is_boundary == boundaries and not focus[at]]
        news = [at for at, symbol in enumerate(after) if symbol.is_boundary == boundaries and not result[at]]
        pairs = _matched([before[at].text for at in olds], [after[at].text for at in news], not boundaries)
        sources |= {news[new]: (olds[old],) for old, new in pairs if old is not None and new is not None}
    deleted = [at for at in range(len(before)) if not any(at in own for own in sources.values())]
    links: list[tuple[Places, int | None]] = []
    for new in range(len(after)):
        while deleted and new in sources and deleted[0] < min(sources[new]):
            links.append(((deleted.pop(0),), None))
        links.append((sources.get(new, ()), new))
    return links + [((old,), None) for old in deleted]


def _matched(before: list[str], after: list[str], may_swap: bool) -> list[tuple[int | None, int | None]]:
    """Equal symbols at the two ends, and the others from the left. Any that are left over are deleted or inserted."""
    if may_swap and len(before) == 2 and before != after == before[::-1]:
        return [(1, 0), (0, 1)]
    shortest, head, tail = min(len(before), len(after)), 0, 0
    while head < shortest and before[head] == after[head]:
        head += 1
    while head + tail < shortest and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    old, new = len(before) - tail, len(after) - tail
    return [*zip_longest(range(old), range(new)), *((old + at, new + at) for at in range(tail))]


def closest(one: Sequence[Symbol], other: Sequence[Symbol], vowels: Sequence[str]) -> tuple[int, list[tuple[int, int]]]:
    """The cost of the fewest edits between two strings, and the places that then correspond.

    A vowel and a consonant never do. Of equal ways, the one that matches earlier segments is taken.
    """
    best: dict[tuple[int, int], tuple[int, list[tuple[int, int]]]] = {}
    for a in reversed(range(len(one) + 1)):
        for b in reversed(range(len(other) + 1)):
            ways = []
            if (a + 1, b + 1) in best and (one[a].text in vowels) == (other[b].text in vowels):
                cost, pairs = best[a + 1, b + 1]
                ways.append((cost + (one[a].text != other[b].text), [(a, b), *pairs]))
            ways += [(best[rest][0] + 1, best[rest][1]) for rest in ((a + 1, b), (a, b + 1)) if rest in best]
            best[a, b] = min(ways, key=lambda way: way[0], default=(0, []))
    return best[0, 0]
