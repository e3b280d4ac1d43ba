"""Constraints on a level, as transducers that copy a form and mark it."""

from collections.abc import Iterator, Sequence

import numpy as np

from graphot.engine.ragged import Ragged
from graphot.engine.tags import Mark
from graphot.gen.machine import END, INPUT, OUTPUT, SOURCE, TARGET, Machine, Move
from graphot.gen.patterns import Matcher
from graphot.gen.site import Site
from graphot.model import limits
from graphot.model.constraints import Align, Ban, Conjunction, Constraint
from graphot.model.errors import LimitError
from graphot.model.symbols import EDGE, SYLLABLE_BREAK, WORD_BREAK, Symbol


def ban(constraint: Constraint, test: Ban, site: Site, alphabet: Sequence[Symbol]) -> Machine:
    matcher = Matcher(test.pattern, alphabet, constraint.place, anywhere=True, tier=test.tier)
    mark = site.mark(constraint.name, 1, constraint.home)

    def moves(state: int) -> Iterator[Move]:
        for symbol in (*alphabet, EDGE):
            following = matcher.after(state, symbol)
            yield (
                (symbol,),
                (symbol,),
                mark if matcher.sees(symbol) and following in matcher.accepting else [],
                following,
            )

    return site.shop.explore(matcher.after(matcher.start, EDGE), moves, constraint.place)


def align(constraint: Constraint, test: Align, site: Site, alphabet: Sequence[Symbol], lengths: range) -> Machine:
    """Gradient alignment is not finite-state, but for forms of some lengths it is: a state is a distance to the edge.

    The distance to the right edge is guessed at the start of a word and counted down; only one guess ends at zero.
    """
    far_bracket = ")" if test.left else "("
    start = 0 if test.left else -1

    def moves(distance: int) -> Iterator[Move]:
        if distance < 0:
            yield from (
                ((), (), [], guess) for guess in range(0 if WORD_BREAK in alphabet else lengths.start, lengths.stop)
            )
            return
        for symbol in (*alphabet, EDGE):
            counts = symbol in test.counting
            following = distance + counts if test.left else distance - counts
            if symbol in (WORD_BREAK, EDGE):
                yield from [((symbol,), (symbol,), [], start)] * (test.left or not distance)
            elif 0 <= following < lengths.stop:
                aligned = symbol in test.target and symbol.text != far_bracket
                marks = site.mark(constraint.name, min(distance, following) * aligned, constraint.home)
                yield (symbol,), (symbol,), marks, following

    return site.shop.explore(start, moves, constraint.place)


def conjoin(constraint: Constraint, test: Conjunction, site: Site, machine: Machine) -> Machine:
    """Each state becomes four, for which of the two constraints the current domain has violated. A constraint that is
    conjoined with itself counts as the first on its first mark, and as the second on its next.

    A segment's domain lasts until the next segment is written, so it includes what a following edge earns.
    A deleted segment is a domain of its own, which does not end the one before it.
    """
    tags, symbols = site.shop.legend.tags, site.shop.labels.symbols
    count, inputs, outputs = len(machine), machine.arcs[:, INPUT], machine.arcs[:, OUTPUT]
    if 4 * count > limits.TRANSDUCER_ARCS:
        raise LimitError(f"This needs more than {limits.TRANSDUCER_ARCS:,} transducer arcs.", constraint.place)
    owners = np.repeat(np.arange(count), machine.tags.sizes())

    def marks_of(name: str) -> np.ndarray:
        plain = site.spec.unqualified
        times = np.array([t.times if isinstance(t, Mark) and plain(t.constraint) == name else 0 for t in tags], float)
        return np.bincount(owners, times[machine.tags.items], count)

    first, second = marks_of(test.first), marks_of(test.second)
    nowhere, is_segment = np.zeros(count, bool), np.array([not symbol.is_boundary for symbol in symbols])
    if test.domain == "segment":
        opens, closes, apart = is_segment[outputs], outputs == END, is_segment[inputs] & (outputs == 0)
    else:
        edges = (SYLLABLE_BREAK if test.domain == "syllable" else WORD_BREAK, EDGE)
        opens, closes, apart = nowhere, np.array([s in edges for s in symbols])[outputs] & (outputs > 0), nowhere
    mark = Ragged.of([[site.shop.legend.number(tag) for tag in site.mark(constraint.name, 1, constraint.home)]])
    copies, marked = [], []
    for seen in range(4):
        before = np.where(opens | apart, 0, seen)
        after = before | (first > 0) | 2 * (second + (before & 1) > 1 if test.first == test.second else second > 0)
        arcs = machine.arcs.copy()
        arcs[:, SOURCE] = arcs[:, SOURCE] * 4 + seen
        arcs[:, TARGET] = arcs[:, TARGET] * 4 + np.where(closes, 0, np.where(apart, seen, after))
        copies.append(arcs)
        marked.append(np.where((after == 3) & (before != 3), 0, -1))
    both = machine.tags.paired(np.tile(np.arange(count), 4), mark, np.concatenate(marked))
    return Machine(np.concatenate(copies), both, site.shop).trimmed()
