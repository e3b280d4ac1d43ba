"""Transducers whose arcs carry tags, and the pynini operations on them.

pynini has no place for tags, so they stay in an array and an arc's weight is its number. Composition adds the two
weights of each new arc; in 64-bit floats, with the right operand's scaled up, the sum still tells both numbers.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pynini

from graphot.engine.lattice import Lattice
from graphot.engine.openfst import read_states, write_states
from graphot.engine.product import END, INPUT, OUTPUT, SOURCE, TARGET, Transducer, count_states
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import FormSymbol, Legend, Mark, Tag
from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.grouping import grouped
from graphot.model.levels import Level
from graphot.model.symbols import CHANGED, EDGE, Form, Symbol, SymbolClass

Move = tuple[Sequence[Symbol], Sequence[Symbol], Sequence[Tag], Any]
"""What a transducer reads, writes and tags on its way to another state."""

_SCALE = 1 << 26
_ARC_BYTES = 24
_COUNTS = struct.Struct("<qqq")


class Labels(dict[Symbol, int]):
    """The symbol table. Label 0 is ε and label 1 is the edge that ends every form."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = [EDGE, EDGE]
        self[EDGE] = END

    def __missing__(self, symbol: Symbol) -> int:
        self[symbol] = len(self.symbols)
        self.symbols.append(symbol)
        return self[symbol]


class FstBuilder:
    """Builds machines that share a symbol table and a legend."""

    def __init__(self, levels: Sequence[Level], scale: int = 1) -> None:
        self.labels, self.legend = Labels(), Legend.of(levels, scale)

    def explore[State: Hashable](
        self, start: State, moves: Callable[[State], Iterable[Move]], place: Place | None = None
    ) -> Machine:
        """The transducer whose states are those that `moves` reaches. A move that reads EDGE ends the form."""
        numbers: dict[Hashable, int] = {start: 0}
        queue, arcs, tags, size = [start], list[tuple[int, ...]](), list[tuple[int, ...]](), 2
        label, tag_number = self.labels.__getitem__, self.legend.number
        numbered: dict[int, tuple[tuple[int, ...], object]] = {}
        for state in queue:
            origin = numbers[state]
            for reads, writes, move_tags, following in moves(state):
                ends = bool(reads) and reads[-1] == EDGE
                target = 1 if ends else numbers.setdefault(following, size)
                if target == size:
                    queue.append(following)
                    size += 1
                # Many moves share one list of tags, which is kept so that no other list gets its identity.
                if (known := numbered.get(id(move_tags))) is None:
                    known = numbered[id(move_tags)] = tuple(map(tag_number, move_tags)), move_tags
                tags.append(known[0])
                if len(reads) == len(writes) == 1:
                    arcs.append((origin, label(reads[0]), label(writes[0]), target))
                else:
                    pairs = list(zip_longest(map(label, reads), map(label, writes), fillvalue=0)) or [(0, 0)]
                    if ends and len(pairs) > 1:
                        pairs = [(0 if i == END else i, 0 if o == END else o) for i, o in pairs] + [(END, END)]
                    source = origin
                    for pair in pairs[:-1]:
                        arcs.append((source, *pair, size))
                        tags.append(())
                        source, size = size, size + 1
                    arcs.append((source, *pairs[-1], target))
                if len(arcs) > limits.TRANSDUCER_ARCS:
                    raise LimitError(f"This needs more than {limits.TRANSDUCER_ARCS:,} transducer arcs.", place)
            if len(queue) > limits.TRANSDUCER_STATES + len(self.labels.symbols) * 16:
                raise LimitError(f"This needs more than {limits.TRANSDUCER_STATES:,} transducer states.", place)
        return Machine(np.array(arcs, np.int32).reshape(-1, 4), Ragged.of(tags), self)

    def explore_kinds[State: Hashable](
        self,
        start: State,
        kinds: Mapping[Any, Sequence[Symbol]],
        moves: Callable[[State], Iterable[tuple[Any, Any, Sequence[Tag], Any]]],
        result: Callable[[Any, Any], Iterable[tuple[Symbol | None, Sequence[Tag]]]],
        place: Place | None = None,
    ) -> Machine:
        """As `explore`, but a move is made once for all symbols of one of the `kinds`, or with None for no symbol.

        It has an outcome in place of what it writes, and `result` says what each symbol then becomes. EDGE is a kind.
        """
        cases: dict[tuple[Any, Any], int] = {}

        def abstract(state: State) -> Iterator[Move]:
            for kind, outcome, tags, following in moves(state):
                if kind == EDGE:
                    yield (EDGE,), (EDGE,), tags, None
                else:
                    yield (stand_in(cases.setdefault((kind, outcome), len(cases))),), (), tags, following

        stand_in, sketcher = cache(lambda number: Symbol(str(number + 1))), copy(self)
        sketcher.labels = Labels()
        sketch = sketcher.explore(start, abstract, place)
        rows: list[list[tuple[int, int]]] = [[], [(END, END)]]
        tags: list[list[int]] = [[]]
        for kind, outcome in cases:
            rows.append([])
            for old in (None,) if kind is None else kinds[kind]:
                for new, own in result(old, outcome):
                    rows[-1].append((self.labels[old] if old else 0, self.labels[new] if new else 0))
                    tags.append(list(map(self.legend.number, own)))
        sizes = np.array(list(map(len, rows)))
        counts = sizes[sketch.arcs[:, INPUT]]
        if counts.sum() > limits.TRANSDUCER_ARCS:
            raise LimitError(f"This needs more than {limits.TRANSDUCER_ARCS:,} transducer arcs.", place)
        owners = np.repeat(np.arange(len(sketch)), counts)
        chosen = offsets(sizes)[sketch.arcs[owners, INPUT]] + np.arange(len(owners)) - offsets(counts)[owners]
        arcs = sketch.arcs[owners]
        arcs[:, [INPUT, OUTPUT]] = np.array([pair for row in rows for pair in row])[chosen]
        return Machine(arcs, sketch.tags.paired(owners, Ragged.of(tags), chosen), self).trimmed()

    def labeller[State: Hashable](
        self,
        start: State,
        alphabet: Sequence[Symbol],
        kind_of: Callable[[Symbol], Hashable],
        moves: Callable[[State, Any], Iterable[tuple[tuple[str, ...], Sequence[Tag], Any]]],
        place: Place | None = None,
    ) -> Machine:
        """Copies forms. From a state, and for a kind of symbol or EDGE, a move has roles to add, tags and a state."""
        kinds = grouped(alphabet, lambda symbol: (kind_of(symbol),))

        def all_moves(state: State) -> Iterator[tuple[Any, Any, Sequence[Tag], Any]]:
            yield from ((kind, *move) for kind in kinds for move in moves(state, kind[0]))
            yield from ((EDGE, *move) for move in moves(state, EDGE))

        return self.explore_kinds(start, kinds, all_moves, lambda old, roles: [(old.given(*roles), ())], place)

    def replacer(
        self, alphabet: Sequence[Symbol], results: Callable[[Symbol], Iterable[tuple[Form, list[Tag]]]]
    ) -> Machine:
        """Replaces each symbol, wherever it stands, by one of its `results`."""
        moves: list[Move] = [((symbol,), *result, 0) for symbol in alphabet for result in results(symbol)]
        return self.explore(0, lambda _: [*moves, ((EDGE,), (EDGE,), [], 0)])

    def copier(self, alphabet: Sequence[Symbol]) -> Machine:
        return self.replacer(alphabet, lambda symbol: [((symbol,), [])])

    def untagged(self, arcs: Sequence[tuple[int, int, int, int]] | np.ndarray) -> Machine:
        tags = Ragged(np.zeros(len(arcs) + 1, np.int64), np.empty(0, np.int32))
        return Machine(np.array(arcs, np.int32).reshape(-1, 4), tags, self)

    def spanning(self, spans: Iterable[tuple[int, Symbol, int]], length: int) -> Machine:
        """Accepts the forms whose symbols lead from position 0 to `length`, each from its span's start to its end."""
        arcs = [(start, self.labels[symbol], self.labels[symbol], end) for start, symbol, end in spans]
        return self.untagged([*arcs, (length, END, END, length + 1)])

    def acceptor(self, forms: Iterable[Form]) -> Machine:
        """A tree that accepts these forms."""
        return self._tree(([(label, label) for label in self._labelled(form)] for form in forms), (END, END))

    def listing(self, pairs: Iterable[tuple[Form, Form]]) -> Machine:
        """A tree that maps the first form of each pair to the second."""
        return self._tree((_in_turn(self._labelled(old), self._labelled(new)) for old, new in pairs), (END, END))

    def aligned(self, pairs: Iterable[tuple[Form, Form]]) -> Machine:
        """The same, but it writes as it reads, so that forms with one beginning or one ending can share much more."""
        labelled = (zip_longest(self._labelled(old), self._labelled(new), fillvalue=0) for old, new in pairs)
        return self._tree(map(list, labelled), (END, END))

    def delay(self, forms: Iterable[Form]) -> Machine:
        """Copies these forms, but reads all of one, to its very end, before it writes any of it."""
        return self._tree((_in_turn([*labels, END], labels) for labels in map(self._labelled, forms)), (0, END))

    def _labelled(self, form: Form) -> list[int]:
        return [self.labels[symbol] for symbol in form]

    def _tree(self, paths: Iterable[list[tuple[int, int]]], last: tuple[int, int]) -> Machine:
        """Paths of pairs of labels share their beginnings, and each ends with the `last` pair."""
        nodes: dict[tuple[int, int, int], int] = {}
        for path in paths:
            node = 0
            for read, written in path:
                node = nodes.setdefault((node, read, written), len(nodes) + 2)
            nodes[node, *last] = 1
        return self.untagged([(*arc, child) for arc, child in nodes.items()])


def _in_turn(read: list[int], written: list[int]) -> list[tuple[int, int]]:
    """The pairs of labels that read all of one form, and then write another."""
    return [*((label, 0) for label in read), *((0, label) for label in written)]


@dataclass(frozen=True, eq=False)
class Machine(Transducer):
    """A transducer with the symbols and the legend that its numbers stand for."""

    builder: FstBuilder

    def __len__(self) -> int:
        return len(self.arcs)

    @cached_property
    def _as_left(self) -> pynini.Fst:
        return _fst(self.arcs, np.arange(1.0, len(self) + 1))

    @cached_property
    def _as_right(self) -> pynini.Fst:
        return _fst(self.arcs, np.arange(1.0, len(self) + 1) * _SCALE).arcsort("ilabel")

    @cached_property
    def inverse(self) -> Machine:
        return Machine(self.arcs[:, [SOURCE, OUTPUT, INPUT, TARGET]], self.tags, self.builder)

    @cached_property
    def marks(self) -> list[Mark]:
        """The different ones that its arcs have."""
        return self.builder.legend.marks(self.tags.items)

    def alphabet(self, side: int = OUTPUT) -> tuple[Symbol, ...]:
        return tuple(
            sorted(self.builder.labels.symbols[label] for label in np.unique(self.arcs[:, side]) if label > END)
        )

    def __matmul__(self, other: Machine) -> Machine:
        """Composition. Each pair of paths gives exactly one path, with the tags of both."""
        self._probe(other)
        arcs, weights = _arrays(pynini.compose(self._as_left, other._as_right, compose_filter="sequence"))
        rights, lefts = np.divmod(weights.astype(np.int64), _SCALE)
        return Machine(arcs, self.tags.paired(lefts - 1, other.tags, rights - 1), self.builder)

    @cached_property
    def _uses(self) -> tuple[np.ndarray, np.ndarray]:
        """How many arcs read, and how many write, each label."""
        return np.bincount(self.arcs[:, INPUT], minlength=1), np.bincount(self.arcs[:, OUTPUT], minlength=1)

    def most_arcs(self, other: Machine) -> int:
        """A bound on the size of the composition."""
        writes, reads = self._uses[1], other._uses[0]
        shared = min(len(writes), len(reads))
        return int(writes[1:shared] @ reads[1:shared] + writes[0] * other.states + reads[0] * self.states)

    def _probe(self, other: Machine) -> None:
        """pynini cannot be interrupted, so a composition that might be huge is first tried on growing parts."""
        if (len(self) + self.states) * (len(other) + other.states) <= 4 * limits.LATTICE_ARCS:
            return
        worst = self.most_arcs(other)
        size = max(len(self) * limits.LATTICE_ARCS // max(worst, 1), 1)
        while worst > 4 * limits.LATTICE_ARCS and size < len(self):
            made = pynini.compose(_fst(self.arcs[:size], np.zeros(size)), other._as_right, connect=False)
            if len(made.write_to_string()) > _ARC_BYTES * limits.LATTICE_ARCS:
                raise _too_large()
            size *= 3

    def saying(self, level: int) -> Machine:
        """The same, with a tag for each symbol that it writes, the edge included, so that an empty form is said too."""
        labels, inverse = np.unique(self.arcs[:, OUTPUT], return_inverse=True)
        symbols, number = self.builder.labels.symbols, self.builder.legend.number
        said = Ragged.of([[number(FormSymbol(level, symbols[label]))] if label else [] for label in labels.tolist()])
        return Machine(self.arcs, self.tags.paired(np.arange(len(self)), said, inverse), self.builder)

    def minimized(self) -> Machine:
        """The smallest machine with the same derivations, which stay apart because every choice has a tag."""
        if not len(self):
            return self
        codes: dict[tuple[Any, ...], int] = {}
        keys = zip(self.arcs[:, INPUT].tolist(), self.arcs[:, OUTPUT].tolist(), self.tags.rows(), strict=True)
        coded = np.array([codes.setdefault(key, len(codes) + 2) for key in keys], np.int32)
        ends = self.arcs[self.arcs[:, OUTPUT] == END, TARGET]
        arcs = _minimal(np.column_stack([self.arcs[:, SOURCE], coded, coded, self.arcs[:, TARGET]]), ends)
        examples = np.unique(coded, return_index=True)[1][arcs[:, INPUT] - 2]
        arcs[:, [INPUT, OUTPUT]] = self.arcs[examples][:, [INPUT, OUTPUT]]
        return Machine(arcs, self.tags.taken(examples), self.builder)

    def writing_only(self, allowed: Callable[[Symbol], bool]) -> Machine:
        kept = np.array([symbol == EDGE or allowed(symbol) for symbol in self.builder.labels.symbols])[
            self.arcs[:, OUTPUT]
        ]
        return (
            self if kept.all() else Machine(self.arcs[kept], self.tags.taken(kept.nonzero()[0]), self.builder).trimmed()
        )

    def passing(self, traces: Sequence[Symbol]) -> Machine:
        """The same, but it also copies these symbols. They follow what it inserts, so no path becomes two."""
        if not traces:
            return self
        reading, states = self.arcs[:, INPUT] > 0, self.states
        readers = np.unique(self.arcs[reading, SOURCE])
        inserters = np.intersect1d(readers, self.arcs[~reading, SOURCE])
        twins = np.arange(states)
        twins[inserters] = states + np.arange(len(inserters))
        again = np.flatnonzero(reading & (twins[self.arcs[:, SOURCE]] >= states))
        copies = self.arcs[again]
        copies[:, SOURCE] = twins[copies[:, SOURCE]]
        sources, targets = np.append(readers, twins[inserters]), twins[np.append(readers, inserters)]
        labels = np.repeat([self.builder.labels[trace] for trace in traces], len(sources))
        loops = np.column_stack([np.tile(sources, len(traces)), labels, labels, np.tile(targets, len(traces))])
        tags = self.tags.taken(np.concatenate([np.arange(len(self)), again, np.full(len(loops), -1)]))
        return Machine(np.concatenate([self.arcs, copies, loops]).astype(np.int32), tags, self.builder)

    def changing_once(self, last: bool) -> Machine:
        """The paths with at most one change, and none if the form ends in CHANGED. After a change it does end so,
        unless this is the `last` transducer of its sub-GEN."""
        states, changes, changed = self.states, self.builder.legend.changes(self.tags), self.builder.labels[CHANGED]
        told, ending, final, ends = 0 if last else changed, 2 * states, 2 * states + 1, self.arcs[:, INPUT] == END
        parts, owners = [np.array([[ending, END, END, final]])], [np.array([-1])]
        for before in (0, 1):
            for after in range(before, 2):
                own = np.flatnonzero(changes == after - before)
                arcs, ended = self.arcs[own] + (before * states, 0, 0, after * states), ends[own]
                arcs[ended, 1:] = (0, told, ending) if after else (END, END, final)
                spent = arcs[ended & (after == 0)]
                spent[:, 1:] = changed, told, ending
                parts += [arcs, spent]
                owners += [own, own[ended & (after == 0)]]
        tags = self.tags.taken(np.concatenate(owners))
        return Machine(np.concatenate(parts).astype(np.int32), tags, self.builder).trimmed()

    def trimmed(self) -> Machine:
        """Without the arcs that are on no path."""
        arcs, weights = _arrays(self._as_left.copy().connect())
        return Machine(arcs, self.tags.taken(weights.astype(np.int64) - 1), self.builder)

    def outputs(self) -> Machine:
        """An acceptor with one path, and no tags, for each form that this machine writes."""
        arcs = self.arcs[:, [SOURCE, OUTPUT, OUTPUT, TARGET]]
        return self.builder.untagged(_minimal(arcs, arcs[arcs[:, OUTPUT] == END, TARGET]))

    def lattice(self) -> Lattice:
        """Raises CycleError if there is no end to its paths."""
        return Lattice.spliced(self.arcs[:, SOURCE], self.arcs[:, TARGET], self.tags, self.builder.legend)

    def _written(self, wanted: np.ndarray) -> Lattice:
        """A lattice whose items are not tags, but the labels that the wanted arcs write."""
        rows = Ragged(np.append(0, np.cumsum(wanted)), self.arcs[wanted, OUTPUT])
        return Lattice.spliced(self.arcs[:, SOURCE], self.arcs[:, TARGET], rows, self.builder.legend)

    def forms(self, most: int | None = None) -> list[Form]:
        """What each path writes."""
        lattice, symbols = self._written(self.arcs[:, OUTPUT] > END), self.builder.labels.symbols
        rows = lattice.tags.rows()
        return [tuple(symbols[label] for arc in path for label in rows[arc]) for path in islice(lattice.paths(), most)]

    def writes(self, counting: SymbolClass) -> np.ndarray:
        """Whether each arc writes a symbol of a class."""
        symbols, counted = self.builder.labels.symbols, np.zeros(len(self._uses[1]), bool)
        labels = np.flatnonzero(self._uses[1])
        counted[labels] = [label > END and symbols[label] in counting for label in labels.tolist()]
        return counted[self.arcs[:, OUTPUT]]

    def lengths(self, counting: SymbolClass) -> range:
        """From the fewest to the most symbols of a class that a form has."""
        lattice = self._written(self.writes(counting))
        fewest, most = [0] + [len(self)] * lattice.final, [0] * (lattice.final + 1)
        arcs = lattice.sources, lattice.targets, lattice.tags.sizes()
        shape = [int(column.max()) + 1 for column in arcs]
        different = np.unravel_index(np.unique(np.ravel_multi_index(arcs, shape)), shape)
        for source, target, size in np.column_stack(different).tolist():
            fewest[target] = min(fewest[target], fewest[source] + size)
            most[target] = max(most[target], most[source] + size)
        return range(fewest[-1], most[-1] + 1)


_HEADER = pynini.Fst("log64").write_to_string()[: -_COUNTS.size - 8]
# Only 'expanded' and 'mutable' are claimed; pynini works out the other properties.
_HEADER += struct.pack("<Q", 3)


def _fst(arcs: np.ndarray, weights: np.ndarray, finals: np.ndarray | None = None) -> pynini.Fst:
    """Through pynini's binary format, which is far faster than adding arcs one by one."""
    finals = arcs[arcs[:, OUTPUT] == END, TARGET] if finals is None else finals
    states = count_states(arcs)
    final_weights = np.full(states, np.inf)
    final_weights[finals] = 0.0
    body = np.empty(4 * states + 5 * len(arcs), np.int32)
    arcs = np.ascontiguousarray(arcs, np.int32)
    write_states(arcs, weights.view(np.int32), final_weights.view(np.int32), np.zeros(states, np.int64), body)
    return pynini.Fst.read_from_string(_HEADER + _COUNTS.pack(0, states, 0) + body.tobytes())


def _arrays(fst: pynini.Fst) -> tuple[np.ndarray, np.ndarray]:
    body = np.frombuffer(fst.write_to_string(), np.int32, offset=len(_HEADER) + _COUNTS.size)
    count = (len(body) - 4 * fst.num_states()) // 5
    if count > limits.LATTICE_ARCS:
        raise _too_large()
    arcs, weights = np.empty((count, 4), np.int32), np.empty(count)
    read_states(body.copy(), fst.start(), arcs, weights.view(np.int32))
    return arcs, weights


def _too_large() -> LimitError:
    return LimitError(f"This needs more than {limits.LATTICE_ARCS:,} arcs. {limits.NARROW}")


def _minimal(arcs: np.ndarray, finals: np.ndarray) -> np.ndarray:
    """The minimal deterministic acceptor. In the tropical semiring, paths that coincide leave no weight behind."""
    fst = pynini.arcmap(_fst(arcs, np.zeros(len(arcs)), finals), map_type="to_std").connect().rmepsilon()
    return _arrays(pynini.arcmap(pynini.determinize(fst).minimize(), map_type="to_log64"))[0]
