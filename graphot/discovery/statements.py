"""A process in the terms of OT: a change that GEN allows, a markedness constraint, and faithfulness constraints."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from graphot.discovery.changes import AGREE, BECOME, DELETE, GONE, INSERT, KEPT, SET, SWAP
from graphot.discovery.classes import valued
from graphot.discovery.contexts import FOCUS, IN_AFFIX, IN_ROOT, LEFT, RIGHT
from graphot.discovery.hypothesis import Process, Scorer
from graphot.discovery.patterns import (
    Sides,
    covering,
    members_of,
    name_of,
    pattern_text,
    side_text,
    sides_of,
    with_conditions,
    with_first,
)
from graphot.gen.machine import grouped
from graphot.model.symbols import EMPTY

IN_MORPHEMES = {"Root": "in root", "Affix": "in affix"}
AT_EDGES = {"Initial": "at the start of morpheme", "Final": "at the end of morpheme"}


class Freedom(IntEnum):
    """How much GEN may do: any change of this kind, the very change anywhere, or that only in its context."""

    FREE, NARROW, IN_CONTEXT = range(3)


class Statement:
    def __init__(self, scorer: Scorer, process: Process) -> None:
        self.process, self.views, self.classes = process, scorer.views, scorer.views.classes
        self.change, self.table = scorer.changes.all[process.change], scorer.changes.tables[process.change]
        self.is_place, self.kind = scorer.changes.is_place(self.change.features), self.change.kind
        shown = {self.views[view].shows: self.classes.all[natural].members for view, natural in process.context}
        self.role = "root" if IN_ROOT in shown else "affix" if IN_AFFIX in shown else ""
        self.excluded = self.classes.everything & ~shown.get(FOCUS, -1)
        self.source = self.views[self.change.source].side if self.change.source >= 0 else 0
        read = [(self.change.source, self.classes.numbers[self.classes.everything])] if self.source else []
        self.sides = sides_of(self.views, (*read, *process.context))
        if self.source:
            self.sides = with_first(
                self.sides, self.source, self.sides[self.source][0].members & self.classes.everything
            )

    @cached_property
    def results(self) -> dict[tuple[int, int], int]:
        """What it makes of each focus, or of the edge that stands for a gap, beside each source."""
        sources = list(members_of(self.sides[self.source][0].members)) if self.source else [0]
        olds = [self.classes.edge] if self.kind == INSERT else members_of(self.classes.everything & ~self.excluded)
        return {(old, at): int(self.table[old, at]) for old in olds for at in sources if self.table[old, at] != KEPT}

    @cached_property
    def focus(self) -> int:
        return sum({1 << old for old, _ in self.results})

    @cached_property
    def made(self) -> int:
        return sum({1 << new for new in self.results.values() if new != GONE})

    def _major_class(self, members: int) -> int:
        classes = self.classes
        return next(own for own in (classes.vowels, classes.consonants, -1) if not members & ~own) & classes.everything

    def _focus_text(self, members: int, others: int, exact: bool = False) -> str:
        """Unless it is `exact`, it may have segments that the change leaves alone, but none that it makes or is kept from."""
        if self.kind == INSERT:
            return ""
        changeable = sum(1 << at for at in np.flatnonzero((self.table[:-1] != KEPT).any(axis=1)).tolist())
        others |= changeable & self.excluded | self.classes.everything & ~(
            members if exact else self._major_class(members)
        )
        text = covering(self.views, members, others)
        return with_conditions(text, self.role) if self.role else text

    def _cases(self) -> Iterator[tuple[int, Sides]]:
        """The foci and contexts that together make up where it applies."""
        cases = [(self.focus, self.sides)]
        if self.kind == AGREE:
            by_source = grouped(self.results, lambda pair: pair[1])
            groups = grouped(by_source, lambda source: sum(1 << old for old, _ in by_source[source]))
            cases = [
                (olds, with_first(self.sides, self.source, sum(1 << at for at in own))) for olds, own in groups.items()
            ]
        for focus, sides in cases:
            alike = [side for side, slots in sides.items() if slots and slots[0].same]
            for members in [1 << at for at in members_of(focus)] if alike else [focus]:
                if all(sides[side][0].members & members for side in alike):
                    yield members, sides | {side: with_first(sides, side, members)[side] for side in alike}

    def patterns(self, freedom: Freedom) -> list[str]:
        """The lines of its markedness constraint."""
        is_vowel, exact = not self.focus & ~self.classes.vowels, freedom > Freedom.FREE
        if self.kind == AGREE and self.change.features and not self.is_place and not exact:
            sources = self.sides[self.source][0].members & self._major_class(self.focus)
            focus, source = self._focus_text(self.focus, 0), self.classes.text(sources)
            sides = (
                with_first(self.sides, self.source, sources, with_conditions(source, f"-α{f}"))
                for f in self.change.features
            )
            pairs = zip(sides, self.change.features, strict=True)
            return [pattern_text(self.views, own, with_conditions(focus, f"α{name}"), is_vowel) for own, name in pairs]
        made = 0 if self.kind == SWAP else self.made
        return [
            pattern_text(
                self.views, sides, self._focus_text(focus, (made | self.focus) & ~focus, exact), is_vowel, exact
            )
            for focus, sides in self._cases()
        ]

    @property
    def _what(self) -> str:
        return "place" if self.is_place else ",".join(self.change.features)

    @cached_property
    def name(self) -> str:
        if self.kind == AGREE:
            return f"Agree({self._what})" if self._what else "Agree"
        if any(slot.same for slots in self.sides.values() for slot in slots):
            return "*Geminate"
        return name_of(self.views, self.patterns(Freedom.FREE)[0])

    @cached_property
    def features(self) -> tuple[str, ...]:
        """Those that it changes. A change to one segment has the first in which that differs from all that become it."""
        if self.kind != BECOME:
            return self.change.features
        differing = (
            f
            for f in self.classes.features
            for value in "+-"
            if not self.focus & ~self.classes.having(f, value)
            and self.made & self.classes.having(f, "+-".replace(value, ""))
        )
        return (*differing,)[:1]

    def choices(self, freedom: Freedom, counts: np.ndarray) -> float:
        """In bits, what GEN has to choose in a word that has so many of each segment, and of gaps, on average."""
        if freedom == Freedom.IN_CONTEXT:
            return 0.0
        if self.kind == INSERT:
            return float(counts[-1] * np.log2(1 + self.made.bit_count()))
        if freedom == Freedom.FREE and (self.change.features or self.kind in (DELETE, SWAP)):
            return float(counts[list(members_of(self._major_class(self.focus)))].sum() * (1 + self.is_place))
        results = grouped({(old, new) for (old, _), new in self.results.items()}, lambda pair: pair[0])
        return float(sum(counts[old] * np.log2(1 + len(own)) for old, own in sorted(results.items())))

    def scope(self) -> str:
        """The major class that it applies to."""
        return (
            "" if (members := self._major_class(self.focus)) == self.classes.everything else self.classes.text(members)
        )

    def gen(self, freedom: Freedom) -> list[str]:
        """Its lines in the sub-GEN."""
        if freedom == Freedom.IN_CONTEXT:
            spreads = self.source and self.sides[self.source][0].members & self.focus
            if (self.kind == INSERT and self.source) or (self.kind == AGREE and not spreads):
                return self._by_source()
            return [f"{line} / {self._where()}" for line in self._rules()]
        if self.kind == INSERT:
            return [f"may insert {' '.join(map(self.classes.literal, members_of(self.made)))}"]
        if freedom == Freedom.NARROW or self.kind == BECOME or (self.kind == AGREE and not self.change.features):
            return self._rules(in_role=False)
        if self.kind in (DELETE, SWAP):
            return [f"may delete {self.scope()}".strip() if self.kind == DELETE else "may swap"]
        return [changing([self])]

    def _rules(self, in_role: bool = True) -> list[str]:
        def text(members: int) -> str:
            own = EMPTY if self.kind == INSERT else self.classes.text(members)
            return with_conditions(own, self.role) if self.role and in_role else own

        if self.kind == SET:
            return [
                f"may {text(self.focus)} -> [{' '.join(map(valued, self.change.features, self.change.values, strict=True))}]"
            ]
        if self.kind == SWAP:
            other = self.classes.text(self.sides[RIGHT][0].members)
            return [
                f"may {text(self.focus)}₁ {between}{other}₂ -> {other}₂ {between}{text(self.focus)}₁"
                for between in ("", "+ ")
            ]
        made = {
            old: sum({1 << new for (own, _), new in self.results.items() if own == old and new != GONE})
            for old in members_of(self.focus)
        }
        if self.kind == AGREE and all(own.bit_count() > 1 for own in made.values()):
            made = {old: own | 1 << old for old, own in made.items()}
        groups = grouped(made, made.__getitem__)
        results = {own: "any " * (own.bit_count() > 1) + self.classes.listed(own) if own else EMPTY for own in groups}
        return [f"may {text(sum(1 << old for old in olds))} -> {results[own]}" for own, olds in groups.items()]

    def _where(self, sides: Sides | None = None, feeds_itself: bool = True) -> str:
        """GEN reads its context before any change, so that must also fit what the process itself will change."""
        texts = {}
        for side, slots in (sides or self.sides).items():
            slots = slots[1:] if self.kind == SWAP and side == RIGHT else slots
            if feeds_itself and self.kind in (SET, AGREE, BECOME):
                slots = [slot._replace(members=slot.members | self._becoming(slot.members)) for slot in slots]
            texts[side] = side_text(self.views, slots, side, feeds_itself and any(slot.boundary for slot in slots))
            if feeds_itself and self.kind == DELETE and slots and not any(slot.boundary for slot in slots):
                texts[side] = " ".join([f"{self.classes.text(self.focus)}*", texts[side]][::side])
        return f"{texts[LEFT]} _ {texts[RIGHT]}".strip()

    def _becoming(self, members: int) -> int:
        return sum({1 << old for (old, _), new in self.results.items() if members >> new & 1})

    def _by_source(self) -> list[str]:
        """A rule for each result, beside the segments that it is the result for."""
        lines = []
        for new, pairs in sorted(grouped(self.results, self.results.__getitem__).items()):
            by_old = grouped(pairs, lambda pair: pair[0])
            for sources, olds in grouped(by_old, lambda old: sum(1 << at for _, at in by_old[old])).items():
                focus = EMPTY if self.kind == INSERT else self.classes.text(sum(1 << old for old in olds))
                where = self._where(with_first(self.sides, self.source, sources))
                lines.append(
                    f"may {with_conditions(focus, self.role) if self.role else focus} -> {self.classes.literal(new)} / {where}"
                )
        return lines

    @cached_property
    def faithfulness(self) -> tuple[str, str]:
        """The name and the definition of the constraint against its change."""
        if self.kind in (INSERT, DELETE, SWAP):
            return {INSERT: ("Dep", "dep"), DELETE: ("Max", "max"), SWAP: ("Linearity", "linearity")}[self.kind]
        what = self._what or ",".join(self.features)
        return (f"Ident({what})", f"ident {', '.join(self.features)}") if what else ("Ident", "ident")

    def narrower(self, at_edges: bool) -> dict[str, str]:
        """Faithfulness constraints that may keep the change in its place, from the most usual down."""
        (name, test), classes = self.faithfulness, self.classes
        if self.kind == INSERT:
            own = {"Dep-Root": "dep in root", "Dep-Edge": "dep in [-root]"}
            return own | ({"Contiguity": "output contiguity in morpheme"} if at_edges else {})
        beside = (slot.members & classes.everything for slots in self.sides.values() for slot in slots[:1])
        sets = [classes.vowels, classes.consonants, *(classes.having(f, "-") for f in ("sonorant", "nasal")), *beside]
        sets += [classes.having(f, value) for f in self.features[:1] for value in "+-"] + [self.focus, self.made]
        texts = (classes.text(own) for own in sets if own in classes.numbers and own != classes.everything)
        places = (
            IN_MORPHEMES | (AT_EDGES if at_edges and self.kind != SWAP else {}) | {own: f"in {own}" for own in texts}
        )
        plain = {"Ident": "ident"} if name.startswith("Ident(") else {}
        return plain | {f"{name}-{where}": f"{test} {own}" for where, own in places.items()}

    def environment(self) -> str:
        """Where it applies, as a rule has that."""
        sides = self.sides
        if self.kind == AGREE:
            sources = sides[self.source][0].members & self._major_class(self.focus)
            text = self.classes.text(sources)
            sides = with_first(
                sides, self.source, sources, with_conditions(text, f"α{self._what}") if self._what else f"{text}₁"
            )
        for side in (side for side, slots in sides.items() if slots and slots[0].same):
            sides = with_first(sides, side, 0, "the same")
        return self._where(sides, feeds_itself=False) + (
            f", in {'a root' if self.role == 'root' else 'an affix'}" if self.role else ""
        )


def changing(statements: Sequence[Statement]) -> str:
    """The line that frees the features of some processes with one scope."""
    features, scope = dict.fromkeys(name for own in statements for name in own.features), statements[0].scope()
    return f"may change {', '.join(features)}" + (f" in {scope}" if scope else "")
