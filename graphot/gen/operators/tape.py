"""Every way to associate a tier's autosegments anew, without crossing lines or skipping a bearer (Goldsmith 1976).

The automaton reads autosegments with the bearers that they come from, and places them on the bearers that they go to.
Its state has those in between: read and not yet placed, or placed on a guess and not yet read. It knows no segments.
A value may be followed, after a space, by what tells it from like autosegments of other morphemes.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

from graphot.engine.tags import Tag
from graphot.model import limits
from graphot.model.symbols import EDGE
from graphot.model.tiers import Association, Melody

Event = tuple[str, str]
"""What befalls an autosegment, and its value."""

OTHER = "other"
"""The kind of the symbols that have nothing to do with the tier."""


class Freedom(NamedTuple):
    """The values for which GEN may do each of these."""

    link: Melody = ()
    unlink: Melody = ()
    leftwards: Melody = ()
    rightwards: Melody = ()
    insert: Melody = ()
    delete: Melody = ()
    fuse: Melody = ()


class Bearer(NamedTuple):
    """A kind of symbol: its `links`, and the rows of autosegments that it can have. A floating autosegment and the
    ghost of a deleted bearer can have none. If it is `remade`, another step has changed what it needs."""

    links: Association
    options: tuple[Melody, ...] = ()
    floats: bool = False
    remade: bool = False


class Stretch(NamedTuple):
    """An autosegment of the output, made of the last so many `members` of the input's that were placed.

    Its `phase` is 'old' after a link that it had in the input, 'after' for new links since then, and before any such
    link 'linked', or 'inserted' if it has no members.
    """

    value: str
    members: int
    phase: str


class Tape(NamedTuple):
    """The `queue` is read and not placed or, if the output is `ahead`, the reverse.

    `span` goes on to the next bearer. `shared` is the last value read if the input's next bearer has it too, and is
    `gone` if it was deleted. `next` is 'settling' while it is to be decided whether the first of the queue floats,
    'promised' once it does not, and 'hurried' when floating ones have made way for the next link.
    """

    queue: Melody = ()
    ahead: bool = False
    span: Stretch | None = None
    shared: str = ""
    gone: bool = False
    next: str = ""


class TapeRead(NamedTuple):
    """A `line` of autosegments, of which so many are `read`. `olds` are a bearer's, with their places in the line."""

    line: Melody
    read: int
    olds: tuple[tuple[int | None, str], ...]
    events: tuple[Event, ...]


class Placing(NamedTuple):
    """So many of the `line` are `placed`. `spans` are a bearer's, each with the place after its last member."""

    line: Melody
    placed: int
    spans: tuple[tuple[Stretch, int], ...]
    events: tuple[Event, ...] = ()


class Relinking(NamedTuple):
    """`members` has, for each of a bearer's links, how many of the input's autosegments were placed with it.

    So many of the links that are lost go `unbidden`, with their autosegment or their bearer. A bearer that is `remade`
    needs all its events. One that is `full` gives up its link to an autosegment that spreads to it, and that one's
    autosegment too if it was the `last` link.
    """

    links: Association
    events: tuple[Event, ...]
    members: tuple[int, ...] = ()
    unbidden: int = 0
    remade: bool = False
    full: bool = False
    last: bool = False

    @property
    def changes(self) -> list[bool]:
        """Whether each event is a change of its own. An autosegment comes and goes with its links."""
        free = {"unlink": self.unbidden, "link": sum(kind == "insert" for kind, _ in self.events)}
        if self.full and any(kind == "link" for kind, _ in self.events) and not free["link"]:
            free |= {"unlink": 1, "delete": self.last}
        own = []
        for kind, _ in self.events:
            free[kind] = free.get(kind, 0) - 1
            own.append(free[kind] < 0 and not self.remade and not kind.startswith("leave"))
        return own


class TapeAutomaton:
    """The moves for some kinds of bearers. One that reads nothing has, as its outcome, a value that floats or None."""

    def __init__(self, may: Freedom, bearers: Sequence[Bearer]) -> None:
        self.may, self.bearers = may, bearers
        self._counted: dict[Tape, list[tuple[tuple[Any, Any, list[Tag], Tape], int]]] = {}
        met = sorted({value for kind in bearers for value in kind.links.values})
        # While all links stay where they are, no autosegment is placed before it is read.
        self.early = met if may.link or may.unlink or may.leftwards or may.fuse else []

    def moves(self, at: Tape) -> Iterator[tuple[Any, Any, list[Tag], Tape]]:
        if at.next == "settling":
            yield None, at.queue[0], [], _settled(at._replace(queue=at.queue[1:]))
            yield None, None, [], at._replace(next="promised")
            return
        if at.next != "hurried":
            yield OTHER, None, [], at
            yield from [(EDGE, None, [], at)] if not (at.queue or at.span) else []
        if not at.span and (at.ahead or not at.queue) and len(at.queue) < limits.DISPLACED:
            for value in self.early:
                yield None, value, [], at._replace(queue=(*at.queue, value), ahead=True, next="hurried")
        for kind in self.bearers:
            for reading in self._readings(at, kind):
                yield from ((kind, outcome, [], after) for outcome, after in self._linkings(at, kind, reading))

    def serial_moves(self, at: tuple[Tape, int]) -> Iterator[tuple[Any, Any, list[Tag], tuple[Tape, int]]]:
        """Those that keep within one change, with the number so far. Few states are then reached."""
        tape, made = at
        if tape not in self._counted:
            moves = ((move, sum(move[1].changes) if isinstance(move[1], Relinking) else 0) for move in self.moves(tape))
            self._counted[tape] = [(move, changes) for move, changes in moves if changes <= 1]
        for (kind, outcome, tags, after), changes in self._counted[tape]:
            if made + changes <= 1:
                yield kind, outcome, tags, (after, made + changes)

    def _readings(self, at: Tape, kind: Bearer) -> Iterator[TapeRead]:
        """Each new autosegment is deleted, or else joins the line, unless it was guessed and is there already.

        Of two like ones on a bearer, the second goes first: the other way would be the same candidate again.
        """
        values, start = kind.links.values, 0 if at.ahead else len(at.queue)
        known = kind.links.continued and are_alike(values[0], at.shared)
        new = values[known:]
        for deletions in product(*((False, True) if value in self.may.delete else (False,) for value in new)):
            fates = pairwise(zip(new, deletions, strict=True))
            if not kind.links.continuing and any(
                are_alike(one, other) and gone > too for (one, gone), (other, too) in fates
            ):
                continue
            line, read = at.queue, start
            olds: list[tuple[int | None, str]] = [(None if at.gone else start - 1, at.shared)] if known else []
            for value, deleted in zip(new, deletions, strict=True):
                olds.append((None if deleted else read, value))
                if not deleted:
                    line, read = line if read < len(line) else (*line, value), read + 1
            if all(place is None or line[place] == value for place, value in olds[known:]):
                yield TapeRead(line, read, (*olds,), tuple(("delete", v) for place, v in olds[known:] if place is None))

    def _placings(self, at: Tape, kind: Bearer, made: Placing, wanted: Melody) -> Iterator[Placing]:
        """The ways to give a bearer these further autosegments: from the line, and one inserted after its likes."""
        if not wanted:
            yield made
            return
        value, line, placed = wanted[0], made.line, made.placed
        is_free = value in self.may.insert or (kind.remade and " " not in value)
        may_insert = is_free and all(event != "insert" for event, _ in made.events)
        if (
            may_insert
            and not any(are_alike(value, other) for other in wanted[1:2])
            and not (at.next == "hurried" and not made.spans)
        ):
            spans, events = (*made.spans, (Stretch(value, 0, "insert"), placed)), (*made.events, ("insert", value))
            yield from self._placings(at, kind, Placing(line, placed, spans, events), wanted[1:])
        for longer, size in self._members(line, placed, [value]):
            spans = *made.spans, (Stretch(value, size, ""), placed + size)
            new = Placing(longer, placed + size, spans, made.events + (("fuse", value),) * (size - 1))
            yield from self._placings(at, kind, new, wanted[1:])

    def _members(self, line: Melody, placed: int, values: Sequence[str], size: int = 1) -> Iterator[tuple[Melody, int]]:
        """The line, with any guesses, if its next has one of these values; then with each like one that may fuse."""
        for longer in [line] if placed < len(line) else [(*line, value) for value in self.early]:
            if longer[placed] in values:
                yield longer, size
                if size < limits.DISPLACED:
                    alike = [value for value in self.may.fuse if are_alike(value, values[0])]
                    yield from self._members(longer, placed + 1, alike, size + 1) if alike else ()

    def _linkings(self, at: Tape, kind: Bearer, reading: TapeRead) -> Iterator[tuple[Relinking, Tape]]:
        placed = len(at.queue) if at.ahead else 0
        if not kind.options:
            lost = [*(("unlink", value) for _, value in reading.olds), *_unanchored(kind, reading, set())]
            after = self._after(at, kind, reading, Placing(reading.line, placed, ()), at.span)
            if after and at.next != "hurried":
                happened = *reading.events, *([] if kind.floats else lost)
                yield Relinking(Association(), happened, (), len(reading.olds)), after
            return
        start = Placing(reading.line, placed, ((at.span, placed),) if at.span else ())
        for values in kind.options:
            if (at.span and values[:1] != (at.span.value,)) or (at.next == "hurried" and not values):
                continue
            if start.placed + len(values) - len(start.spans) - reading.read <= limits.DISPLACED + 1:
                for placing in self._placings(at, kind, start, values[len(start.spans) :]):
                    if abs(placing.placed - reading.read) <= limits.DISPLACED:
                        yield from self._linked(at, kind, reading, placing, values)

    def _linked(
        self, at: Tape, kind: Bearer, reading: TapeRead, placing: Placing, values: Melody
    ) -> Iterator[tuple[Relinking, Tape]]:
        """What comes of these links, if GEN allows them: the last goes on to the next bearer, or ends here."""
        events, spans, kept = [*reading.events, *placing.events], [], set[int | None]()
        for stretch, end in placing.spans:
            own = {place for place, _ in reading.olds if place in range(end - stretch.members, end)}
            kept |= own
            events += [] if own else [("link", stretch.value)]
            if not (phase := self._phase(stretch, bool(own))):
                return
            spans.append(stretch._replace(phase=phase))
        for place, value in reading.olds:
            if place not in kept:
                if not (place is None or kind.remade or value in self.may.unlink):
                    return
                events.append(("unlink", value))
        deleted = sum(place is None for place, _ in reading.olds)
        room = max(map(len, kind.options)) == 1, not kind.links.continuing
        for continuing in (False, True) if spans else (False,):
            span, ended = (spans[-1], spans[:-1]) if continuing else (None, spans)
            after = self._after(at, kind, reading, placing, span)
            if not after or not all(map(self._may_end, ended)) or (span and self._is_stuck(span, kind)):
                continue
            shared = ((placing.spans[0], at.span), (placing.spans[-1], span)) if spans else ()
            members = [range(end - own.members, end) if is_shared else () for (own, end), is_shared in shared]
            happened = *events, *_unanchored(kind, reading, kept, *members)
            sizes = tuple(own.members for own in spans[bool(at.span) :])
            yield (
                Relinking(Association(values, bool(at.span), continuing), happened, sizes, deleted, kind.remade, *room),
                after,
            )

    def _phase(self, span: Stretch, is_old: bool) -> str:
        """After one more link; empty if GEN does not allow that. Where it allows everything, one phase will do."""
        may, value = self.may, span.value
        if value in may.link and value in may.leftwards and value in may.rightwards:
            return "old"
        if is_old:
            return "old" if span.phase in ("", "old", "after") or value in may.leftwards else ""
        if span.phase in ("old", "after"):
            return "after"
        if span.phase in ("", "insert"):
            return "inserted" if span.phase else "linked" if value in (*may.link, *may.leftwards) else ""
        return span.phase if value in (*may.leftwards, *may.rightwards) else ""

    def _may_end(self, span: Stretch) -> bool:
        return span.value in {"after": self.may.rightwards, "linked": self.may.link}.get(span.phase, (span.value,))

    def _is_stuck(self, span: Stretch, kind: Bearer) -> bool:
        """Whether it could go on only by spreading, and may not."""
        may = self.may
        return span.value not in (*may.leftwards, *may.rightwards, *may.fuse) and not (
            kind.links.continuing or span.phase == "after"
        )

    def _after(self, at: Tape, kind: Bearer, reading: TapeRead, placing: Placing, span: Stretch | None) -> Tape | None:
        lead = placing.placed - reading.read
        if abs(lead) > limits.DISPLACED:
            return None
        shared, gone = at.shared, at.gone
        if reading.olds:
            shared = reading.olds[-1][1] if kind.links.continuing else ""
            gone = bool(shared) and reading.olds[-1][0] is None
        queue = placing.line[min(reading.read, placing.placed) : max(reading.read, placing.placed)]
        span = span and span._replace(members=min(span.members, max(lead + bool(shared), 0)))
        after = Tape(queue, lead > 0, span, shared, gone)
        return after._replace(next="promised") if at.next == "promised" and not placing.placed else _settled(after)


def are_alike(one: str, other: str) -> bool:
    return one.partition(" ")[0] == other.partition(" ")[0]


def _unanchored(
    kind: Bearer,
    reading: TapeRead,
    kept: set[int | None],
    continued: Container[Any] = (),
    continuing: Container[Any] = (),
) -> Iterator[Event]:
    """The autosegments whose first or last bearer this was and is no longer: it is lost, or they go on past it."""
    for number, (place, value) in enumerate(reading.olds):
        if place is not None:
            if not (number == 0 and kind.links.continued) and (place not in kept or place in continued):
                yield "leave left", value
            if not (number == len(reading.olds) - 1 and kind.links.continuing) and (
                place not in kept or place in continuing
            ):
                yield "leave right", value


def _settled(at: Tape) -> Tape:
    """An autosegment floats as soon as it is read and the one before it has ended, or else not at all."""
    return at._replace(next="settling" if at.queue and not at.ahead and not at.span else "")
