"""A grammar of one level: every string of its segments is a candidate, and MaxEnt gives each a probability."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphot.engine import acceptors
from graphot.engine.product import END, INPUT, SOURCE, TARGET
from graphot.gen.constraints.markedness import Ban
from graphot.gen.machine import FstBuilder
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import DataError, LimitError, RuleError
from graphot.model.levels import Level
from graphot.model.spec import Spec
from graphot.model.symbols import EDGE, Symbol, classes_in

PRECISION = 1e-17
MOST_STEPS = 5_000
MOST_TRIES = 200

_UNHEARD = re.compile("[-‐‑–=+.ˈˌ]")


class Table(NamedTuple):
    """A constraint's automaton, with the marks of each arc and then of ending in each state."""

    name: str
    following: np.ndarray
    marks: np.ndarray

    @property
    def is_of_length(self) -> bool:
        """Whether it tells no segments apart."""
        return bool((self.following == self.following[:, :1]).all() and (self.marks[:, :-1] == self.marks[:, :1]).all())

    def counts(self, words: np.ndarray) -> np.ndarray:
        return np.append(self.marks, 0)[acceptors.arcs_of(self.following, words)].sum(axis=1)


def tables_of(spec: Spec) -> Iterator[Table]:
    """From the transducers that the constraints have in any other grammar."""
    level, builder = spec.levels[0], FstBuilder(spec.levels)
    alphabet, sub_gen = [Symbol(text) for text in level.inventory.segments], SubGen(spec, 0, builder)
    known = {*level.inventory.segments, "#", EDGE.text}
    for constraint in (own for own in spec.constraints if own.test and own.name not in spec.dropped):
        test = constraint.test
        classes = [own for pattern in test.patterns() for own in classes_in(pattern)] if isinstance(test, Ban) else None
        if classes is None or any(own.roles or not {*own.texts()} <= known for own in classes):
            raise RuleError("A grammar of one level takes patterns of segments and #, on any tier.", constraint.place)
        assert isinstance(test, Ban)
        machine = test.build(constraint, sub_gen, alphabet)[0].machine
        assert machine is not None
        columns = {builder.labels[symbol]: at for at, symbol in enumerate(alphabet)} | {END: len(alphabet)}
        states = np.unique(machine.arcs[:, SOURCE])
        rows, at = (
            np.searchsorted(states, machine.arcs[:, SOURCE]),
            [columns[own] for own in machine.arcs[:, INPUT].tolist()],
        )
        following, marks = np.zeros((2, len(states), len(alphabet) + 1), np.int32)
        following[rows, at], marks[rows, at] = np.searchsorted(states, machine.arcs[:, TARGET]), machine.tags.sizes()
        yield Table(constraint.name, following[:, :-1].copy(), marks)


def segments_of(level: Level, text: str) -> list[int]:
    """Spaces, boundaries and marks of stress do not count, unless they are part of a segment."""
    segments = level.inventory.segments
    text = _UNHEARD.sub(lambda sign: sign[0] if any(sign[0] in own for own in segments) else "", level.bare(text))
    form = [symbol.text for piece in text.split() for symbol in level.inventory.split(piece)]
    if odd := next((own for own in form if own not in segments), None):
        raise DataError(f"'{text}' has '{odd}', but a grammar of one level scores single words.")
    if len(form) > limits.FORM_SYMBOLS:
        raise LimitError(f"'{text[:30]}…' is past the limit of {limits.FORM_SYMBOLS:,} symbols in a form.")
    return [segments.index(own) for own in form]


def _joined(tables: Sequence[Table], weights: Mapping[str, float], size: int) -> tuple[np.ndarray, np.ndarray]:
    """One automaton for all, and the cost of each arc. The small ones come first, while the product is small."""
    following, costs = np.zeros((1, size), np.int32), np.zeros((1, size + 1))
    for table in sorted(tables, key=lambda own: len(own.following)):
        following, left, right = acceptors.product(following, table.following)
        costs = costs[left] + weights[table.name] * table.marks[right]
    return following, costs


class Phonotactics:
    """The constraints on length are kept apart, since their states would multiply those of all the others."""

    def __init__(self, spec: Spec, weights: Mapping[str, float]) -> None:
        self.level, self.weights, self.size = spec.levels[0], weights, len(spec.levels[0].inventory.segments)
        if self.level.kind != "segments" or not self.level.inventory.plain:
            raise RuleError(f"{spec.name} has one level, so its forms must be plain strings of segments.")
        tables = list(tables_of(spec))
        self.tables = [own for own in tables if not own.is_of_length]
        self.following, costs = _joined(self.tables, weights, self.size)
        # Each word has one arc more than it has segments, so this shift can be made up for by length.
        self._shift = float(costs.min())
        self.masses = np.exp(self._shift - costs)
        self._clock, self._clock_costs = _joined([own for own in tables if own.is_of_length], weights, self.size)

    def _length_costs(self) -> Iterator[float]:
        state, passed = 0, 0.0
        while True:
            yield passed + self._clock_costs[state, -1]
            state, passed = self._clock[state, 0], passed + self._clock_costs[state, 0]

    @cached_property
    def by_length(self) -> np.ndarray:
        """The log mass of all strings of each length, up to where the rest no longer changes their sum."""
        logs, total, small = list[float](), -math.inf, 0
        steps = zip(
            range(MOST_STEPS), acceptors.forward(self.following, self.masses), self._length_costs(), strict=False
        )
        for length, (shares, scale), cost in steps:
            ending = max(shares @ self.masses[:, -1], np.finfo(float).tiny)
            logs.append(math.log(ending) + scale - cost - (length + 1) * self._shift)
            total = np.logaddexp(total, logs[-1])
            small = small + 1 if logs[-1] < total + math.log(PRECISION) and length > len(self._clock) else 0
            if small > limits.DISCOVERED_LENGTH:
                return np.array(logs)
            if (
                length > 10 * (len(self._clock) + limits.DISCOVERED_LENGTH)
                and logs[-1] + logs[-2] >= logs[-3] + logs[-4]
            ):
                break
        raise LimitError(
            "Under these weights, longer and longer words have no less probability, so they cannot sum to one. "
            "Give more weight to a constraint on each segment, such as '*Segment : segment'."
        )

    def scored(self, words: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Each word's log-probability; its penalty, which leaves its length out; and the marks that make that up."""
        rows, marks = acceptors.padded(words, self.size), dict[str, np.ndarray]()
        for table in self.tables:
            marks[table.name] = marks.get(table.name, 0) + table.counts(rows)
        penalties = sum((self.weights[name] * own for name, own in marks.items()), np.zeros(len(words)))
        costs = np.fromiter(self._length_costs(), float, rows.shape[1])[[len(word) for word in words]]
        return -penalties - costs - np.logaddexp.reduce(self.by_length), penalties, marks

    def sample(
        self, count: int, length: int | None, known: Collection[tuple[int, ...]], rng: np.random.Generator
    ) -> list[tuple[int, ...]]:
        """Different words that are not `known`, each drawn by its probability. Fewer, if new ones are too unlikely."""
        chances, found = np.exp(self.by_length - np.logaddexp.reduce(self.by_length)), dict[tuple[int, ...], None]()
        size = min(max(2 * count, 1_000), 100_000)
        for _ in range(MOST_TRIES):
            lengths = rng.choice(len(chances), size, p=chances) if length is None else np.full(size, length)
            words = map(tuple, acceptors.drawn(self.following, self.masses, lengths, rng))
            found |= dict.fromkeys(word for word in words if word and word not in known)
            if len(found) >= count:
                break
        return list(found)[:count]
