"""What can be seen from a place in a word: its neighbours, those on a tier, and the boundaries before them.

A context is a set of conditions, each of which says that the symbol in some view is of some class.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from graphot.discovery.classes import Classes
from graphot.engine.jit import inlined

LEFT, RIGHT = -1, 1
NEXT, VOWELS, CONSONANTS = range(3)
"""The first tiers. That of all segments leads to the next one."""

SYMBOL, BOUNDARY, SAME, FOCUS, IN_ROOT, IN_AFFIX = range(6)
"""What a view shows: the symbol at the end of its steps, whether a morpheme ends just before that, or whether it is
the same as the focus; the focus itself, or whether that is in a root or in an affix."""

# A word's cell holds its segment, its place in its morph, that morph's place in the word, and whether it is the root.
SEGMENT_BITS, PLACE, MORPH, ROOT = (1 << 10) - 1, 1 << 10, 1 << 20, 1 << 30

DEPTH = 3
VIEW = np.dtype([("shows", np.int32), ("side", np.int32), ("depth", np.int32), ("steps", np.int32, DEPTH)])

# In segments of the lexicon.
STEP, PASSED_OVER, ON_TIER, ON_RARE_TIER = 0.25, 0.6, 0.3, 0.7
QUESTIONS = {SYMBOL: 0.0, FOCUS: 0.0, BOUNDARY: 0.4, SAME: 0.7, IN_ROOT: 1.0, IN_AFFIX: 1.0}

_PATHS = [
    *((NEXT,) * depth for depth in (1, 2, 3)),
    *((VOWELS,) * depth for depth in (1, 2, 3)),
    (CONSONANTS,),
    (NEXT, VOWELS),
    (VOWELS, NEXT),
    (VOWELS, NEXT, NEXT),
]
_RARE_TIERS = (("strident", "+"), ("hitone", "+"), ("stress", "+"), ("nasal", "+"))


class View(NamedTuple):
    """Each of the `steps` leads, on one `side`, to the nearest segment of a tier."""

    shows: int
    side: int = 0
    steps: tuple[int, ...] = ()

    @property
    def _way(self) -> float:
        """What its steps cost. To pass over a segment of any kind is rare in phonology."""
        tiers = sum(0.0 if step == NEXT else ON_TIER if step <= CONSONANTS else ON_RARE_TIER for step in {*self.steps})
        return STEP * len(self.steps) + PASSED_OVER * self.steps[:-1].count(NEXT) + tiers * min(len({*self.steps}), 1.5)

    @property
    def cost(self) -> float:
        return QUESTIONS[self.shows] + self._way

    def saving(self, other: View) -> float:
        """What two views cost less together, since one is on the way to the other."""
        near, far = sorted((self, other), key=lambda view: (len(view.steps), view.shows))
        if near.shows != SYMBOL or near.side != far.side:
            return 0.0
        if far.shows == SYMBOL:
            return near._way + PASSED_OVER * (near.steps[-1] == NEXT) if near.steps == far.steps[:-1] else 0.0
        return near._way if near.steps == far.steps else 0.0

    def goes_with(self, other: View) -> bool:
        """Whether one pattern can state both."""
        shared = min(len(self.steps), len(other.steps))
        return self != other and (self.side != other.side or self.steps[:shared] == other.steps[:shared])


Condition = tuple[int, int]
"""The numbers of a view and of a class."""

Context = tuple[Condition, ...]


class Sight(NamedTuple):
    """The views as kernels take them. `tiers` says for each tier which segments are on it."""

    views: np.ndarray
    tiers: np.ndarray
    edge: int


class Views(Sequence[View]):
    """All that a context can ask. `tiers` has the members of each tier."""

    def __init__(self, classes: Classes, views: Sequence[View], tiers: Sequence[int]) -> None:
        self.classes, self.tiers, self._views = classes, list(tiers), list(views)
        records = [(own.shows, own.side, len(own.steps), (*own.steps, *[0] * DEPTH)[:DEPTH]) for own in views]
        on_tier = np.array([[tier >> at & 1 for at in range(classes.size)] for tier in tiers], np.bool_)
        self.sight = Sight(np.array(records, VIEW), on_tier, classes.edge)

    @classmethod
    def for_alternations(cls, classes: Classes) -> Views:
        tiers = [classes.everything, classes.vowels, classes.consonants]
        liquids = classes.having("sonorant", "+") & classes.having("consonantal", "+") & ~classes.having("nasal", "+")
        rare = (*(classes.having(*value) for value in _RARE_TIERS), liquids)
        tiers += [tier for tier in dict.fromkeys(rare) if tier.bit_count() > 1 and tier not in tiers]
        paths = [*_PATHS, *((tier,) for tier in range(CONSONANTS + 1, len(tiers)))]
        paths = [path for path in paths if all(step == NEXT or 0 < tiers[step] < classes.everything for step in path)]

        def sided() -> Iterator[View]:
            for side, path in product((RIGHT, LEFT), paths):
                yield View(SYMBOL, side, path)
                yield from [View(BOUNDARY, side, path)] if {*path} == {NEXT} else []
                yield from [View(SAME, side, path)] if path == (NEXT,) else []

        return cls(classes, [View(FOCUS), View(IN_ROOT), View(IN_AFFIX), *sided()], tiers)

    def __len__(self) -> int:
        return len(self._views)

    def __getitem__(self, number: int) -> View:  # type: ignore[override]
        return self._views[number]

    def cost(self, context: Context) -> float:
        saved = sum(self[one].saving(self[other]) for (one, _), (other, _) in combinations(context, 2))
        return sum(self[view].cost + self.classes.all[natural].cost for view, natural in context) - saved


@inlined
def seen(sight: Sight, number: int, word: np.ndarray, size: int, left: int, right: int) -> int:
    """The symbol in a view from between two cells. That is a segment's place, or a gap if they are neighbours.

    A gap is in the morph on its left, as a segment that is inserted there will be.
    """
    view, yes, no = sight.views[number], sight.edge + 1, sight.edge + 2
    here = word[right - 1] if right else word[0] if size else 0
    is_gap = right - left == 1
    if view.shows == FOCUS:
        return no if is_gap else here & SEGMENT_BITS
    if view.shows >= IN_ROOT:
        return yes if not is_gap and (here >= ROOT) == (view.shows == IN_ROOT) else no
    at, before, cell = left if view.side == LEFT else right, here, here
    for step in range(view.depth):
        while 0 <= at < size and not sight.tiers[view.steps[step], word[at] & SEGMENT_BITS]:
            at += view.side
        if not 0 <= at < size:
            return sight.edge if view.shows == SYMBOL and step == view.depth - 1 else no
        before, cell = cell, word[at]
        at += view.side
    if view.shows == SYMBOL:
        return cell & SEGMENT_BITS
    if view.shows == SAME:
        return yes if not is_gap and not (cell ^ here) & SEGMENT_BITS else no
    return yes if cell ^ before >= MORPH else no
