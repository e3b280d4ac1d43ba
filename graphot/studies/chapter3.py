"""Dutch listeners who learn Spanish vowels (van Leussen 2020, chapter 3), on synthetic data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphot.api.grammar import Grammar, load
from graphot.api.run import Run, categorization
from graphot.engine.noise import generator
from graphot.model.data import Datum
from graphot.studies.study import Measurement, Study, StudyOptions

HELD_OUT = 0.1
KINDS = {"Interactive": "none", "Sequential": "into Acoustic"}
PUBLISHED_MIDDLE = {"Interactive": ("disused", ""), "Sequential": ("diminished", "kept at 4.5-5.1")}
MIDDLE_VOWEL = "/ɪ/"


class Phase(NamedTuple):
    """A language, with a share of its tokens held out."""

    whole: Grammar
    training: Grammar
    test: list[Datum]

    @classmethod
    def of(cls, name: str, seed: int) -> Phase:
        """The setting `held-out` would keep whole F1 values from the learners, so tokens are drawn here."""
        whole = load(name)
        held = generator(seed).binomial([round(datum.count) for datum in whole.data], HELD_OUT).tolist()
        pairs = list(zip(whole.data, held, strict=True))
        training = [replace(datum, count=datum.count - count) for datum, count in pairs]
        return cls(whole, whole.using(training), [replace(datum, count=count) for datum, count in pairs if count])

    def learn(self, **options: Any) -> Run:
        return self.training.learn(test=self.test, **options)

    def scores(self, name: str, published: str, run: Run, options: StudyOptions) -> Iterator[Measurement]:
        best, matching = limits(self.whole.data, self.test)
        quiet = self.learn(after=run, steps=0, noise=0, **options.for_learning(len(run.learners)))
        yield Measurement(
            f"{name} correct, without noise", published, _correct(quiet), note=f"ideal listener: {best:.1%}"
        )
        yield Measurement(f"{name} correct, with noise", "", _correct(run), note=f"matching the odds: {matching:.1%}")


def limits(data: Sequence[Datum], test: Sequence[Datum]) -> tuple[float, float]:
    """The scores on `test` of a listener who gives the commonest answer in `data`, and of one who matches its odds."""
    answers: dict[str, Counter[str]] = {}
    for datum in data:
        answers.setdefault(datum.output, Counter())[datum.input] += round(datum.count)
    best = [answers[datum.output].most_common(1)[0][0] == datum.input for datum in test]
    odds = [answers[datum.output][datum.input] / answers[datum.output].total() for datum in test]
    weights = [datum.count for datum in test]
    return float(np.average(best, weights=weights)), float(np.average(odds, weights=weights))


def _correct(run: Run) -> float:
    return 100 * (1 - float(np.mean([learner.held_out_error or 0.0 for learner in run.learners])))


def _levels_off(run: Run) -> int:
    """The first moment at which the held-out error is within two points of its last value."""
    steps, _, errors = np.mean([learner.curve for learner in run.learners], axis=0).T
    return round(steps[np.argmax(errors <= errors[-1] + 0.02)])


def _middle_vowel(kind: str, run: Run) -> Iterator[Measurement]:
    table = categorization(run, steps=[run.settings.steps]).query("heard")
    shares = table.pivot(index="value", columns="category", values="share")
    tokens: dict[float, float] = dict.fromkeys(shares.index, 0.0)
    for datum in run.record.result.data:
        tokens[float(datum.output.split()[-1])] += datum.count
    share = float(np.average(shares[MIDDLE_VOWEL], weights=list(tokens.values())))
    wins = shares.index[shares.idxmax(axis=1) == MIDDLE_VOWEL]
    how_much, where = PUBLISHED_MIDDLE[kind]
    yield Measurement(f"{kind}: Spanish tokens heard as {MIDDLE_VOWEL}", how_much, 100 * share)
    found = f"{wins.min()}-{wins.max()}" if len(wins) else "nowhere"
    yield Measurement(f"{kind}: {MIDDLE_VOWEL} is the commonest response (Bark)", where, found, "")


def l2lp(options: StudyOptions) -> Iterator[Measurement]:
    dutch, spanish = Phase.of("l2lp", options.seed), Phase.of("l2lp-spanish", options.seed)
    # The first phase involves one mapping only, so it is the same for both kinds of learner.
    first = dutch.learn(**options.for_learning(50))
    yield from dutch.scores("Dutch (synthetic):", "about 80%", first, options)
    for kind, strata in KINDS.items():
        second = spanish.learn(after=first, strata=strata, **options.for_learning(50))
        yield from spanish.scores(f"{kind}: Spanish (synthetic)", "about 85%", second, options)
        yield Measurement(f"{kind}: levels off after", "about 8,000", _levels_off(second), " data", "within two points")
        yield from _middle_vowel(kind, second)


STUDIES = (Study("l2lp", "Chapter 3: Dutch listeners learn Spanish i and e, on synthetic data.", l2lp),)
