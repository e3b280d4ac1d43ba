"""Cuts phrases into words, by how well the other phrases support each cut.

A word's support for a stretch of sound is the number of other phrases in which it has that stretch. Cuts and support
depend on each other, so they are estimated in turn. Leaving a phrase's own vote out keeps a word that occurs once from
confirming whatever it was given.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

Phrase = tuple[Sequence[str], str]
"""The names of a phrase's words, and its form with one character for each segment."""

Cuts = list[dict[str, float]]
"""For each word, its possible stretches. Each has the odds of the best cut that gives it, against the best of all."""

ROUNDS = 4
UNSUPPORTED = 0.01


def likely_cuts(phrases: Sequence[Phrase]) -> list[Cuts]:
    votes: list[Cuts] = [[{} for _ in words] for words, _ in phrases]
    for _ in range(ROUNDS + 1):
        support: dict[tuple[str, str], float] = defaultdict(float)
        for (words, _), own in zip(phrases, votes, strict=True):
            for word, shares in zip(words, own, strict=True):
                for stretch, share in shares.items():
                    support[word, stretch] += share
        cuts = [_cuts(words, form, support, own) for (words, form), own in zip(phrases, votes, strict=True)]
        votes = [[_shares(odds) for odds in phrase] for phrase in cuts]
    return cuts


def _shares(odds: dict[str, float]) -> dict[str, float]:
    total = sum(odds.values())
    return {stretch: value / total for stretch, value in odds.items()}


def _cuts(words: Sequence[str], form: str, support: dict[tuple[str, str], float], own: Cuts) -> Cuts:
    def score(index: int, stretch: str) -> float:
        return math.log(support.get((words[index], stretch), 0) - own[index].get(stretch, 0) + UNSUPPORTED)

    arcs = [_arcs(index, len(words), form, score) for index in range(len(words))]
    before: list[dict[int, float]] = [{0: 0.0}]
    for options in arcs:
        reached: dict[int, float] = {}
        before.append(reached)
        for start, end, value in options:
            reached[end] = max(reached.get(end, -math.inf), before[-2][start] + value)
    best, after, cuts = before[-1][len(form)], {len(form): 0.0}, []
    for options, earlier in zip(arcs[::-1], before[-2::-1], strict=True):
        odds: dict[str, float] = {}
        remaining: dict[int, float] = {}
        for start, end, value in options:
            remaining[start] = max(remaining.get(start, -math.inf), rest := value + after[end])
            odds[form[start:end]] = max(odds.get(form[start:end], 0), math.exp(earlier[start] + rest - best))
        cuts.append(odds)
        after = remaining
    return cuts[::-1]


def _arcs(index: int, count: int, form: str, score: Callable[[int, str], float]) -> list[tuple[int, int, float]]:
    """Where a word can start and end. It is empty only if the form has fewer segments than words."""
    least = int(len(form) >= count)
    last = len(form) - least * (count - 1 - index)
    return [
        (start, end, score(index, form[start:end]))
        for start in (range(least * index, last - least + 1) if index else [0])
        for end in (range(start + least, last + 1) if index < count - 1 else [last])
    ]
