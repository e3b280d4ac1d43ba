"""Sums over all strings of an alphabet, by a deterministic automaton whose arcs have masses.

`following[state, symbol]` is the next state, from state 0 on. `masses` has one more column, for ending there.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphot.engine.jit import kernel
from graphot.model import limits
from graphot.model.errors import LimitError


class Product(NamedTuple):
    """Two automata in step. Each state is one of the `left` and one of the `right`."""

    following: np.ndarray
    left: np.ndarray
    right: np.ndarray


def product(one: np.ndarray, other: np.ndarray, most: int = limits.ACCEPTOR_ARCS) -> Product:
    """Only the states that can be reached, with at `most` so many arcs."""
    size, rows, refusal = len(other), list[np.ndarray](), f"The constraints together need over {most:,} arcs."
    if len(one) * size > 10 * most:
        raise LimitError(refusal)
    numbers = np.full(len(one) * size, -1, np.int32)
    pairs = new = np.zeros(1, np.int64)
    while len(new):
        if len(pairs) * one.shape[1] > most:
            raise LimitError(f"{refusal} Use fewer tiers or shorter patterns.")
        numbers[new] = np.arange(len(pairs) - len(new), len(pairs))
        rows.append(one[new // size].astype(np.int64) * size + other[new % size])
        new = np.unique(rows[-1][numbers[rows[-1]] < 0])
        pairs = np.concatenate([pairs, new])
    return Product(numbers[np.concatenate(rows)], pairs // size, pairs % size)


def padded(words: Sequence[Sequence[int]], end: int) -> np.ndarray:
    """A row for each word, with the `end` after it and then -1."""
    rows = np.full((len(words), max(map(len, words), default=0) + 1), -1, np.int32)
    for row, word in zip(rows, words, strict=True):
        row[: len(word) + 1] = *word, end
    return rows


def arcs_of(following: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each symbol of some `padded` words, its arc's place among all the masses; else -1."""
    states, arcs, end = np.zeros(len(words), np.int64), np.empty(words.shape, np.int64), following.shape[1]
    for at, symbols in enumerate(words.T):
        arcs[:, at] = np.where(symbols < 0, -1, states * (end + 1) + symbols)
        states = following[states, symbols.clip(0, end - 1)].astype(np.int64)
    return arcs


def forward(following: np.ndarray, masses: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """For the strings of length 0, 1 and so on, the share of their mass in each state, and the log of all of it."""
    shares, scale = np.eye(1, len(following))[0], 0.0
    while True:
        yield shares, scale
        after = np.zeros(len(shares))
        _push(following, masses, shares, after)
        total = max(after.sum(), np.finfo(float).tiny)
        shares, scale = after / total, scale + np.log(total)


def expected(following: np.ndarray, masses: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log mass of the strings of each length, and how often `counts[n]` strings of length n take each arc."""
    steps = [step for step, _ in zip(forward(following, masses), counts, strict=False)]
    ends = np.array([max(shares @ masses[:, -1], np.finfo(float).tiny) for shares, _ in steps])
    flows, later = np.zeros(masses.shape), np.zeros(len(following))
    for length in reversed(range(len(counts))):
        (shares, scale), worth = steps[length], np.zeros(len(following))
        if length + 1 < len(counts):
            _pull(following, masses, shares, later * np.exp(scale - steps[length + 1][1]), worth, flows)
        ending = masses[:, -1] * (counts[length] / ends[length])
        flows[:, -1] += shares * ending
        later = worth + ending
    return np.log(ends) + [scale for _, scale in steps], flows


def drawn(following: np.ndarray, masses: np.ndarray, lengths: np.ndarray, rng: np.random.Generator) -> list[list[int]]:
    """A string of each of these lengths, by its mass among those of that length."""
    worths = [masses[:, -1]]
    for _ in range(lengths.max(initial=0)):
        worth = (masses[:, :-1] * worths[-1][following]).sum(axis=1)
        worths.append(worth / worth.max())
    states, words = np.zeros(len(lengths), np.int64), np.zeros((len(lengths), len(worths)), np.int64)
    for left in range(len(worths) - 1, 0, -1):
        going = np.flatnonzero(lengths >= left)
        odds = (masses[states[going], :-1] * worths[left - 1][following[states[going]]]).cumsum(axis=1)
        symbols = (odds < rng.random((len(going), 1)) * odds[:, -1:]).sum(axis=1)
        words[going, lengths[going] - left], states[going] = symbols, following[states[going], symbols]
    return [word[:length] for word, length in zip(words.tolist(), lengths.tolist(), strict=True)]


@kernel
def _push(following: np.ndarray, masses: np.ndarray, shares: np.ndarray, after: np.ndarray) -> None:
    for state in range(len(shares)):
        share = shares[state]
        for symbol in range(following.shape[1] if share else 0):
            after[following[state, symbol]] += share * masses[state, symbol]


@kernel
def _pull(
    following: np.ndarray,
    masses: np.ndarray,
    shares: np.ndarray,
    later: np.ndarray,
    worth: np.ndarray,
    flows: np.ndarray,
) -> None:
    """From what a unit of mass is worth in each state one symbol `later`, what it is worth now, and each arc's flow."""
    for state in range(len(shares)):
        share, total = shares[state], 0.0
        for symbol in range(following.shape[1] if share else 0):
            gain = masses[state, symbol] * later[following[state, symbol]]
            flows[state, symbol] += share * gain
            total += gain
        worth[state] = total
