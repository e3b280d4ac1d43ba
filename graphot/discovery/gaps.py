"""Finds the constraints of a word list: runs of segments that it has far fewer of than the grammar expects."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from graphot.analysis.optimum import Prior, by_rounds
from graphot.analysis.phonotactics import Table
from graphot.discovery.classes import FEATURE, Classes
from graphot.discovery.contexts import LEFT, NEXT, RIGHT, SYMBOL, Context, View, Views
from graphot.discovery.inducer import Inducer, Places
from graphot.discovery.windows import Model, Run, Sample, Windows
from graphot.engine import acceptors
from graphot.model.errors import LimitError

NATS = 3.0
"""What a unit of description is worth in log-likelihood: about the choice of one segment."""

PLACE = 1.5
"""What each place of a constraint costs besides its class, since it multiplies the gaps that chance could leave."""

SD = 1.0
HELD_OUT, FEW_TYPES = 0.2, 500
ACCURACIES = (0.005, 0.1, 0.3)
"""As in Hayes and Wilson (2008), the emptiest gaps come first, and none has over 30% of the words that are expected."""

SHORT = 3
"""Forms of at most this mean length are taken for parts of words, and their counts for numbers of different words."""

IDLE = 0.1
BEAM, CANDIDATES, AT_ONCE = 16, 6, 8
ITERATIONS, LAST_ITERATIONS = 10, 50
MOST_CONSTRAINTS, MOST_TIERS, TRIED_TIERS = 200, 3, 40
ARCS_FOR_A_WORD, ROOM = 150, (1_000_000, 3_000_000)
"""The automaton's arcs. Few words could not show what a larger one has room for."""


class Grammar(NamedTuple):
    constraints: list[Run]
    weights: np.ndarray


class Addition(NamedTuple):
    run: Run
    gain: float
    weight: float


def _gain(observed: float, expected: float) -> tuple[float, float]:
    """Roughly what a constraint adds to the log-likelihood, and the weight at which it does."""
    weight = max(math.log((expected + 1) / (observed + 1)), 0)
    return expected * -math.expm1(-weight) - observed * weight, weight


class GapFinder:
    """`tables` are the constraints that are given, whose weights come first."""

    def __init__(
        self,
        classes: Classes,
        words: Sequence[Sequence[int]],
        tokens: np.ndarray,
        tables: Sequence[Table],
        rng: np.random.Generator,
    ) -> None:
        self.classes, self._tables, self._words = classes, tables, acceptors.padded(words, classes.edge)
        self._lengths, self._tokens = np.array([len(word) for word in words]), tokens
        # In a short list of parts of words, such as onsets, it is the words that are held out.
        by_token = len(words) < FEW_TYPES and not (tokens % 1).any()
        self._held = (
            rng.binomial(tokens.astype(np.int64), HELD_OUT)
            if by_token
            else tokens * (rng.random(len(words)) < HELD_OUT)
        )
        steps = [(LEFT, (NEXT, NEXT)), (LEFT, (NEXT,)), (RIGHT, (NEXT,))]
        self._views = Views(classes, [View(SYMBOL, *own) for own in steps], [classes.everything])
        self._inducer, self._sample = Inducer(self._views), lru_cache(3)(self._sample_of)
        self._tally = lru_cache(2 * (MOST_TIERS + 1))(self._tally_of)

    def _sample_of(self, windows: Windows, part: str) -> Sample:
        tokens = {"all": self._tokens, "held": self._held, "seen": self._tokens - self._held}[part] * 1.0
        return Sample(windows.observed(self._words, tokens), np.bincount(self._lengths, tokens))

    def _tally_of(self, windows: Windows, tier: int, part: str, distant: bool) -> np.ndarray:
        return windows.tallied(tier, self._sample(windows, part).flows, distant)

    def _cost(self, constraint: Run) -> float:
        return NATS * sum(PLACE + self.classes.all[own].cost for own in constraint.classes)

    def _fitted(
        self, windows: Windows, grammar: Grammar, part: str = "seen", iterations: int = ITERATIONS
    ) -> tuple[Model, Grammar]:
        model, size = Model(windows, grammar.constraints, self._sample(windows, part)), len(grammar.weights)
        prior = Prior(np.zeros(size), np.full(size, SD), np.zeros(size), np.full(size, np.inf), np.empty((0, 2), int))
        found = by_rounds(
            model.for_fitting(), model.sample.lengths, prior, grammar.weights, iterations, lambda done: None
        )
        return model, grammar._replace(weights=found.weights)

    def _held_out(self, windows: Windows, grammar: Grammar) -> float:
        sample = self._sample(windows, "held")
        return Model(windows, grammar.constraints, sample).for_fitting()(grammar.weights, sample.lengths)[0]

    def _constraint(self, tier: int, context: Context) -> Run:
        named = dict(context)
        anything = self.classes.numbers[self.classes.everything]
        places = range(min(named), max(named) + 1 + (len(named) == 1 and 0 in named))
        return Run(tier, tuple(named.get(at, anything) for at in places))

    def _candidates(
        self, windows: Windows, tier: int, observed: np.ndarray, expected: np.ndarray, accuracy: float
    ) -> Iterator[Run]:
        """The inducer maximizes a sum over windows: one that is above zero for constraints that are so accurate.
        Another, which forgives more, finds those that are more general."""
        has_triples = (windows.symbols[tier][:, 0] != self.classes.no).any()
        for price in (1 / accuracy, 1 - math.log(accuracy)):
            gains = (expected - observed * price) / NATS
            kept = np.abs(gains) > 1e-4
            places = Places(windows.symbols[tier][kept], gains[kept].clip(min=0), -gains[kept].clip(max=0))
            found = self._inducer.simplest(places, (1, 2), CANDIDATES)
            found += self._inducer.simplest(places, (0, 1, 2), CANDIDATES) if has_triples else []
            found += self._inducer.contexts(places, CANDIDATES, BEAM if has_triples else 2, least=PLACE)
            yield from (self._constraint(tier, own.context) for own in found if own.context)

    def _best(
        self, model: Model, grammar: Grammar, tiers: Sequence[int], accuracy: float, distant: bool = False
    ) -> Addition | None:
        """The constraint that gains most, of those that the held-out words do not speak against."""
        windows, held, best = model.windows, self._sample(model.windows, "held"), None
        flows = model.expected(grammar.weights, model.sample.lengths)[1]
        share = held.lengths.sum() / max(model.sample.lengths.sum(), 1e-9)
        for tier in tiers:
            seen, unseen = (self._tally(windows, tier, part, distant) for part in ("seen", "held"))
            expected = windows.tallied(tier, flows, distant)
            for run in self._candidates(windows, tier, seen, expected, accuracy):
                found, met, due = (own @ windows.covered(run) for own in (seen, unseen, expected))
                gain, weight = _gain(found, due)
                is_gap = found <= accuracy * due and share * due * -math.expm1(-weight) >= weight * met
                if is_gap and run not in grammar.constraints and gain - self._cost(run) > (best.gain if best else 0):
                    best = Addition(run, gain - self._cost(run), weight)
        return best

    def _extended(self, model: Model, grammar: Grammar, tiers: Sequence[int], accuracy: float) -> Grammar:
        """With a few more constraints, each of which is judged under a guess at the weights of those before it."""
        for _ in range(AT_ONCE):
            if not (added := self._best(model, grammar, tiers, accuracy)):
                break
            grammar = Grammar([*grammar.constraints, added.run], np.append(grammar.weights, added.weight))
            model = Model(model.windows, grammar.constraints, model.sample)
        return grammar

    def _worths(self, model: Model, grammar: Grammar) -> np.ndarray:
        """Roughly what would be lost without each induced constraint, less its cost."""
        weights, flows = grammar.weights, model.expected(grammar.weights, model.sample.lengths)[1]
        losses = (model.marks(flows) * np.expm1(weights) - model.observed * weights)[len(model.windows.names) :]
        return losses * model.own_shares(flows) - [self._cost(own) for own in grammar.constraints]

    def _without(self, grammar: Grammar, dropped: np.ndarray) -> Grammar:
        kept = [own for at, own in enumerate(grammar.constraints) if at not in dropped]
        return Grammar(kept, np.delete(grammar.weights, dropped + len(grammar.weights) - len(grammar.constraints)))

    def _grown(self, windows: Windows, grammar: Grammar, tiers: Sequence[int], progress: Callable[[], None]) -> Grammar:
        """Add constraints while that makes the held-out words likelier."""
        model, grammar = self._fitted(windows, grammar)
        best = self._held_out(windows, grammar)
        for accuracy in ACCURACIES:
            while (
                len(grammar.constraints) < MOST_CONSTRAINTS
                and (larger := self._extended(model, grammar, tiers, accuracy)) is not grammar
            ):
                progress()
                fitted, larger = self._fitted(windows, larger)
                if len(idle := np.flatnonzero(larger.weights[len(windows.names) :] < IDLE)):
                    fitted, larger = self._fitted(windows, self._without(larger, idle))
                if (likelihood := self._held_out(windows, larger)) < best + 1:
                    break
                model, grammar, best = fitted, larger, likelihood
        return grammar

    def _windows(self, tiers: Sequence[int], length: int) -> Windows:
        memories = {self.classes.everything: length} | dict.fromkeys(tiers, 1)
        return Windows(self.classes, memories, self._tables, int(np.clip(ARCS_FOR_A_WORD * len(self._words), *ROOM)))

    def _next_tier(self, grammar: Grammar, tiers: Sequence[int]) -> int | None:
        """The class whose members most avoid one another at a distance, of those that the automaton has room for."""
        classes, gains = self.classes, dict[int, float]()
        simple = [own for own in classes.all[1 : classes.inside] if own.cost < 3 * FEATURE and "^" not in own.text]
        options = [
            own for own in sorted(simple, key=lambda own: own.cost) if 1 < own.members.bit_count() < 0.75 * classes.size
        ]
        for option in [own for own in options if own.members not in tiers][:TRIED_TIERS]:
            with suppress(LimitError):
                windows = self._windows([*tiers, option.members], 1)
                model = Model(windows, grammar.constraints, self._sample(windows, "seen"))
                found = self._best(model, grammar, [option.members], 0.1, distant=True)
                gains[option.members] = (found.gain if found else 0.0) - NATS * (PLACE + option.cost)
        # A large tier takes more of the room, and is likelier to gain only by what runs of three will explain.
        for tier in sorted(
            (own for own in gains if gains[own] > 0), key=lambda own: -gains[own] / own.bit_count() ** 0.5
        ):
            with suppress(LimitError):
                self._windows([*tiers, tier], 2)
                return tier
        return None

    def grammar(
        self, given_tiers: Sequence[int] | None, most: int | None, progress: Callable[[], None]
    ) -> tuple[Model, Grammar]:
        """First pairs of neighbours, then tiers, then runs of three. The last fit is on all the words."""
        everything, tiers = self.classes.everything, list(given_tiers or ())
        windows = self._windows(tiers, 1)
        grammar = Grammar([], np.zeros(len(windows.names)))
        if most != 0:
            grammar = local = self._grown(windows, grammar, [everything, *tiers], progress)
            # Runs of three see all of a short word.
            most_tiers = (
                MOST_TIERS if given_tiers is None and np.average(self._lengths, weights=self._tokens) > SHORT else 0
            )
            while len(tiers) < most_tiers and (tier := self._next_tier(grammar, tiers)):
                tiers.append(tier)
                grammar = self._grown(windows := self._windows(tiers, 1), grammar, [everything, *tiers], progress)
            with suppress(LimitError):
                windows = self._windows(tiers, 2)
            # What the tiers were given while runs of three were out of sight must now compete with those.
            grammar = self._grown(windows, local, [everything, *tiers], progress)
        return self._pruned(windows, grammar, len(grammar.constraints) if most is None else most)

    def _pruned(self, windows: Windows, grammar: Grammar, most: int) -> tuple[Model, Grammar]:
        """Drop what is not worth its cost, and then what is worth least until there are no more than the `most`."""
        while True:
            model, grammar = self._fitted(windows, grammar, "all")
            worths = self._worths(model, grammar)
            if not (excess := max(len(worths) - most, int((worths < 0).sum()))):
                return self._fitted(windows, grammar, "all", LAST_ITERATIONS)
            grammar = self._without(grammar, np.argsort(worths, kind="stable")[: (excess + 1) // 2])
