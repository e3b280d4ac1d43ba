"""The changes that could explain an alternation: of features, towards a neighbour, deletion, insertion and swapping."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from graphot.discovery.contexts import CONSONANTS, LEFT, NEXT, RIGHT, SYMBOL, VOWELS, View, Views
from graphot.model.features import ARTICULATORS, differences

SET, AGREE, BECOME, DELETE, INSERT, SWAP = range(6)
KEPT, GONE = -1, -2
"""In a change's table, for a segment that stays as it is and for one that is deleted."""

# In segments of the lexicon: what it takes to state each kind of change, and each of its features.
COSTS = {SET: 0.3, AGREE: 0.0, BECOME: 1.3, DELETE: 0.8, INSERT: 1.3, SWAP: 1.5}
FEATURE = 0.5

# The same for correcting a wrong form by one edit. A substitution costs more for each feature.
INDEL, SUBSTITUTION, PER_FEATURE, WORST_SUBSTITUTION = 1.7, 0.9, 0.2, 3.0
VOWEL_TO_CONSONANT = 5
"""The least number of features that those count as differing in, however small the chart."""

EXCUSED = 0.3
"""What is left of an edit's cost while a change that makes it is on trial."""

_PLACE = dict.fromkeys(ARTICULATORS, 2.0) | {"dorsal": 1.0, "anterior": 1.0, "distributed": 0.5}
"""How much each feature counts in agreement of place. A palatal is a coronal first, and a dorsal only second."""


class Change(NamedTuple):
    """It sets `features` to `values`, or to those of the segment in the view `source`, or it makes a `segment`.

    An insertion or an agreement that names neither features nor a segment copies its source.
    """

    kind: int
    features: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    segment: int = -1
    source: int = -1


class Changes:
    """The changes that have been thought of. `tables[number, focus, source]` is what each makes of a segment.

    A gap has the row of the edge. `edits[old, new]` is the cost of a correction, where the edge stands for nothing.
    """

    def __init__(self, views: Views) -> None:
        self.views, self.classes, self.sounds = views, views.classes, views.classes.sounds
        self.nothing = size = len(self.sounds)
        self.all: list[Change] = []
        self.tables = np.empty((16, size + 1, size + 3), np.int16)
        self._numbers: dict[tuple[int, int, bytes], int] = {}
        features, segments = self.sounds.inventory.features, self.sounds.segments
        self._values = [{f: features[f][own] for f in self.classes.features if own in features[f]} for own in segments]
        gaps = np.array([[len(differences(one, other)) for other in self._values] for one in self._values])
        gaps = np.maximum(gaps, VOWEL_TO_CONSONANT * np.not_equal.outer(self.sounds.vowels, self.sounds.vowels))
        self.edits = np.full((size + 1, size + 1), INDEL)
        self.edits[:size, :size] = np.minimum(SUBSTITUTION + PER_FEATURE * gaps.reshape(size, size), WORST_SUBSTITUTION)
        np.fill_diagonal(self.edits, 0)
        self._place = tuple(name for name in self.classes.features if name in _PLACE)
        self.number, self._alike = cache(self._number), cache(self._alike_in)
        self.towards, self.excusing = cache(self._towards), cache(self._excusing)

    def cost(self, number: int) -> float:
        change = self.all[number]
        features = 1 if change.features == self._place or not change.features else len(change.features)
        source = self.views[change.source].cost if change.source >= 0 else 0.0
        return COSTS[change.kind] + source + (FEATURE * features if change.kind in (SET, AGREE) else 0.0)

    def is_place(self, features: Sequence[str]) -> bool:
        return len(features) > 1 and features == self._place

    def _alike_in(self, segment: int, features: tuple[str, ...]) -> dict[tuple[str | None, ...], int]:
        """What the rule language makes of a segment for each set of values, where that is one segment."""
        segments = self.sounds.segments
        found = self.sounds.inventory.alike(segments[segment], features).items()
        own = tuple(map(self._values[segment].get, features))
        return {values: segments.index(group[0]) for values, group in found if len(group) == 1 and values != own}

    def _table(self, change: Change) -> np.ndarray:
        size, vowels = self.nothing, self.sounds.vowels
        table = np.full(self.tables.shape[1:], KEPT, np.int16)
        if change.kind == INSERT and change.segment >= 0:
            table[size] = change.segment
        elif change.kind == INSERT:
            table[size, :size] = range(size)
        elif change.kind == DELETE:
            table[:size] = GONE
        for old in range(size):
            peers = [other for other in range(size) if other != old and vowels[other] == vowels[old]]
            if change.kind == SET:
                table[old] = self._alike(old, change.features).get(change.values, KEPT)
            elif change.kind == BECOME and old != change.segment:
                table[old] = change.segment
            elif change.kind == SWAP:
                table[old, :size] = [KEPT if other == old else other for other in range(size)]
            elif change.kind == AGREE and not change.features:
                table[old, peers] = peers
            elif change.kind == AGREE:
                table[old, peers] = [self._agreeing(old, other, change.features) for other in peers]
        return table

    def _agreeing(self, old: int, source: int, features: tuple[str, ...]) -> int:
        """Place is that of the articulators, and as much of the detail as the inventory has."""
        options, wanted = self._alike(old, features), self._values[source]
        if not self.is_place(features):
            return options.get(tuple(map(wanted.get, features)), KEPT) if wanted.keys() & {*features} else KEPT

        def gap(new: int) -> tuple[float, float]:
            differing = differences(self._values[new], wanted)
            return sum(_PLACE[name] for name in features if name in differing), self.edits[old, new]

        articulators = {(name, "+") for name in ARTICULATORS} & wanted.items()
        nearest = min([old, *(new for new in options.values() if articulators & self._values[new].items())], key=gap)
        return KEPT if nearest == old or wanted.get("laryngeal") == "+" else nearest

    def _number(self, change: Change) -> int:
        """Two changes with the same effect are one, as it was first described."""
        table = self._table(change)
        number = self._numbers.setdefault((change.kind == SWAP, change.source, table.tobytes()), len(self.all))
        if number == len(self.all):
            if number == len(self.tables):
                self.tables = np.concatenate([self.tables, np.empty_like(self.tables)])
            self.all.append(change)
            self.tables[number] = table
        return number

    def _sources(self, tier: int) -> list[int]:
        views = (View(SYMBOL, side, (step,)) for step in (NEXT, tier) for side in (RIGHT, LEFT))
        return [self.views.index(view) for view in views if view in self.views]

    def _thinkable(self, old: int, new: int) -> Iterator[Change]:
        if new == self.nothing:
            yield Change(DELETE)
            return
        tier = VOWELS if self.sounds.vowels[new] else CONSONANTS
        if old == self.nothing:
            yield Change(INSERT, segment=new)
            yield from (Change(INSERT, source=source) for source in self._sources(tier)[2:])
            return
        wanted = self._values[new]
        differing = [name for name in self.classes.features if self._values[old].get(name) != wanted.get(name) != None]  # noqa: E711
        groups = [*combinations(differing, 1), *combinations(differing, 2)]
        useful = [own for own in groups if self._alike(old, own).get(tuple(map(wanted.get, own)), KEPT) == new]
        useful = [own for own in useful if len(own) == len(useful[0])]
        for features in [*groups[: len(differing)], *useful]:
            yield Change(SET, features, tuple(wanted[name] for name in features))
        yield Change(BECOME, segment=new)
        if self.sounds.vowels[old] == self.sounds.vowels[new]:
            place = [self._place] if {*differing} & {*self._place} and tier == CONSONANTS else []
            for features in [*place, *groups[: len(differing)], *useful, ()]:
                yield from (Change(AGREE, features, source=source) for source in self._sources(tier))

    def _towards(self, old: int, new: int) -> dict[int, float]:
        """The changes that make one segment more like another, each with the share of the edit that it saves."""
        found: dict[int, float] = {}
        for number in map(self.number, self._thinkable(old, new)):
            results = self.tables[number, old]
            left = self.edits[np.where(results == GONE, self.nothing, results)[results != KEPT], new]
            if len(left) and left.min() < self.edits[old, new]:
                found[number] = float(1 - left.min() / self.edits[old, new])
        return found

    def swap(self) -> int:
        return self.number(Change(SWAP, source=self.views.index(View(SYMBOL, RIGHT, (NEXT,)))))

    def results(self, number: int) -> np.ndarray:
        """Whether a change can turn each segment, or a gap, into each other."""
        olds, sources = np.nonzero(self.tables[number] != KEPT)
        news, found = self.tables[number][olds, sources], np.zeros(self.edits.shape, np.bool_)
        found[olds, np.where(news == GONE, self.nothing, news)] = self.all[number].kind != SWAP
        return found

    def _excusing(self, number: int, focus: int) -> np.ndarray:
        """The costs of edits if the change might apply anywhere to the segments of a `focus`, or in any gap."""
        edits = self.edits.copy()
        for old, new in np.argwhere(self.results(number)).tolist():
            if focus >> old & 1 and self.nothing in (old, new):
                edits[old, new] = EXCUSED
            elif focus >> old & 1:
                edits[old, :-1] = np.minimum(edits[old, :-1], EXCUSED + self.edits[new, :-1])
        return edits
