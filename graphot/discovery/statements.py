"""A process as sets of segments: what it changes, into what, and between which neighbours."""

from functools import cached_property

import numpy as np

from graphot.discovery.changes import AGREE, BECOME, GONE, INSERT, KEPT, SWAP
from graphot.discovery.classes import bits, members_of
from graphot.discovery.contexts import FOCUS, IN_AFFIX, IN_ROOT, LEFT, RIGHT
from graphot.discovery.hypothesis import Process, Scorer
from graphot.discovery.patterns import Sides, side_text, sides_of, with_conditions, with_first


class Statement:
    """`source` is the side of any neighbour that it agrees with or copies. `role` limits it to roots or affixes,
    and `spared` are the segments that it could change but does not."""

    def __init__(self, scorer: Scorer, process: Process) -> None:
        self.views, self.classes = views, classes = scorer.views, scorer.views.classes
        self.change, self._table = scorer.changes.all[process.change], scorer.changes.tables[process.change]
        self.is_place, self.kind = scorer.changes.is_place(self.change.features), self.change.kind
        shown = {views[view].shows: classes.all[natural].members for view, natural in process.context}
        self.role = "root" if IN_ROOT in shown else "affix" if IN_AFFIX in shown else ""
        self._allowed = shown.get(FOCUS, classes.everything)
        self.spared = bits(np.flatnonzero((self._table[:-1] != KEPT).any(axis=1)).tolist()) & ~self._allowed
        self.source = views[self.change.source].side if self.change.source >= 0 else 0
        read = [(self.change.source, classes.numbers[classes.everything])] if self.source else []
        self.sides = sides_of(views, (*read, *process.context))

    @cached_property
    def results(self) -> dict[tuple[int, int], int]:
        """What it makes of each focus, or of the edge that stands for a gap, beside each source."""
        sources = list(members_of(self.sides[self.source][0].members)) if self.source else [0]
        olds = [self.classes.edge] if self.kind == INSERT else members_of(self._allowed)
        return {(old, at): int(self._table[old, at]) for old in olds for at in sources if self._table[old, at] != KEPT}

    @cached_property
    def focus(self) -> int:
        return bits(old for old, _ in self.results)

    @cached_property
    def made(self) -> int:
        return bits(new for new in self.results.values() if new != GONE)

    @cached_property
    def major_class(self) -> int:
        """The vowels or the consonants if it changes only those, or else all segments."""
        classes = self.classes
        return next((own for own in (classes.vowels, classes.consonants) if not self.focus & ~own), classes.everything)

    @cached_property
    def features(self) -> tuple[str, ...]:
        """Those that it changes. If it makes one segment, the first that sets that apart from all the others."""
        if self.kind != BECOME:
            return self.change.features
        having = self.classes.having
        for name in self.classes.features:
            if any(not self.focus & ~having(name, old) and self.made & having(name, new) for old, new in ("+-", "-+")):
                return (name,)
        return ()

    @property
    def topic(self) -> str:
        """Its features, as a name has them."""
        return "place" if self.is_place else ",".join(self.features)

    def in_role(self, text: str) -> str:
        return with_conditions(text, self.role) if self.role else text

    def with_source(self, condition: str) -> Sides:
        """Its sides, with a further condition on the neighbour that it agrees with."""
        sources = self.sides[self.source][0].members & self.major_class
        return with_first(self.sides, self.source, sources, with_conditions(self.classes.text(sources), condition))

    def beside_focus(self, sides: Sides) -> Sides:
        """The neighbour that a segment changes places with is part of a rule's focus."""
        return sides | {RIGHT: sides[RIGHT][1:]} if self.kind == SWAP else sides

    def environment(self) -> str:
        """Where it applies, for a reader."""
        sides = self.with_source(f"α{self.topic}" if self.topic else "copied") if self.kind == AGREE else self.sides
        for side in (side for side, slots in self.sides.items() if slots and slots[0].same):
            sides = with_first(sides, side, 0, "[identical]")
        left, right = (side_text(self.views, self.beside_focus(sides)[side], side) for side in (LEFT, RIGHT))
        return f"{left} _ {right}".strip() + {"root": ", in a root", "affix": ", in an affix", "": ""}[self.role]
