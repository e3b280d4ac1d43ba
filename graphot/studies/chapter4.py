"""Learning French gender allomorphy (van Leussen 2020, chapter 4). docs/chapter4.md discusses the figures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphot.api.grammar import Grammar, load
from graphot.api.run import Run
from graphot.engine.noise import generator
from graphot.studies.chapter4_analyses import SIX, census, given_by, name_of
from graphot.studies.study import Measurement, Study, StudyOptions

WEIGHTED, SYMMETRIC = "weighted-uncancelled", "symmetric-all"
RANDOM_SHARES = dict(zip(SIX, ("25%", "7%", "46%", "8%", "2%", "12%"), strict=True))
RANKINGS_A_LEARNER = 200


def _learn(grammar: Grammar, options: StudyOptions, learners: int = 400, **settings: Any) -> Run:
    return grammar.learn(**{"parsing": "rip", "update": WEIGHTED, **options.for_learning(learners), **settings})


def _success(name: str, published: str, run: Run, note: str = "") -> Measurement:
    learners = f"{len(run.learners):,} learners"
    return Measurement(name, published, 100 * run.success_rate, note=f"{learners}; {note}" if note else learners)


def _found(run: Run) -> Counter[frozenset[str]]:
    """A trace of noise reorders only constraints at the same height, which is what makes a grammar variable."""
    start, rng = run.record.result.start, generator(run.settings.seed)
    traces = np.array([[1], [-1]]) * rng.normal(0, 1e-6, len(start.names))  # Each tie is broken both ways.
    return census(run.grammar, start, (learner.values + traces for learner in run.learners if learner.success))


def _share(counts: Counter[frozenset[str]], name: str, total: int) -> float:
    return 100 * counts[frozenset(name.split("~"))] / max(total, 1)


def analyses(options: StudyOptions) -> Iterator[Measurement]:
    for author, published in ("Dell", "Dell"), ("Tranel", "PG"):
        grammar = load(f"bon-{author.lower()}")
        found = "~".join(sorted(given_by(grammar, grammar.ranking())))
        yield Measurement(f"Analysis under {author}'s ranking", published, found or "wrong outputs", "")
    bon = load("bon")
    names = [name_of(analysis.paths) for analysis in bon.solve(all=True)]
    yield Measurement("Analyses that some ranking yields", "6", len(names), "", ", ".join(sorted(names)))
    yield Measurement("The same with *[ə]", "", len(load("bon-schwa").solve(all=True)), "")
    start, rng, total = bon.ranking(), generator(options.seed), (options.learners or 1_000) * RANKINGS_A_LEARNER
    counts = census(bon, start, (rng.random((1, len(start.names))) for _ in range(total)))
    working = total - counts[frozenset()]
    yield Measurement(
        "Random rankings that work", "0.62%", 100 * working / total, note=f"of {total:,}; also given as 0.48%"
    )
    for name, published in RANDOM_SHARES.items():
        yield Measurement(f"Of those, {name}", published, _share(counts, name, working))


def table(options: StudyOptions) -> Iterator[Measurement]:
    weighted = dict(zip(SIX, ("1.7%", "0%", "21%", "0.01%", "0%", "0.9%"), strict=True))
    rows = (
        ("random", 1_000, "100%", RANDOM_SHARES | {"SN~PU": "0%", "SN~SNə": "0%"}),
        (WEIGHTED, 10_000, "24%", weighted | {"SN~PU": "0.16%", "SN~SNə": "0.04%"}),
    )
    for update, learners, total, shares in rows:
        run = _learn(load("bon"), options, learners, update=update)
        counts = _found(run)
        for name, published in shares.items():
            yield Measurement(f"{update}: {name}", published, _share(counts, name, len(run.learners)))
        yield _success(f"{update}: total", total, run)


def learners(options: StudyOptions) -> Iterator[Measurement]:
    bon = load("bon")
    published = {
        "rip": {WEIGHTED: "24%", SYMMETRIC: "0%", "magri": "0%", "edcd": "0%"},
        "rrip": {WEIGHTED: "83%", SYMMETRIC: "39%", "magri": "45%"},
    }
    for parsing, rates in published.items():
        for update, rate in rates.items():
            yield _success(f"{parsing}, {update}", rate, _learn(bon, options, parsing=parsing, update=update))
    for order in ("parse", "values"):
        yield _success(
            f"rrip, magri, order {order}", "", _learn(bon, options, parsing="rrip", update="magri", order=order)
        )


def grip(options: StudyOptions) -> Iterator[Measurement]:
    """The thesis gives no schedule for the temperature, so the default is shown between a faster one and none."""
    bon = load("bon")
    for cooling in (bon.settings.cooling, 0.1, 0):
        for update, rate in {WEIGHTED: "100%", SYMMETRIC: "84%", "magri": "33%", "edcd": "0%"}.items():
            run = _learn(bon, options, 100, parsing="grip", update=update, noise=1e-9, steps=40_000, cooling=cooling)
            yield _success(f"cooling {cooling:g}, {update}", rate, run)
    yield _success(f"noise 2, {WEIGHTED}", "0%", _learn(bon, options, 100, parsing="grip", steps=40_000))


def schwa(options: StudyOptions) -> Iterator[Measurement]:
    grammar = load("bon-schwa")
    run = _learn(grammar, options)
    yield _success(WEIGHTED, "80%", run)
    counts = _found(run)
    for name, published in {
        "SN with feminine schwa": "32%",
        "SN with deleted feminine schwa": "",
        "Dell": "1%",
    }.items():
        yield Measurement(f"Learners who find {name}", published, _share(counts, name, len(run.learners)))
    for update in (SYMMETRIC, "magri", "edcd"):
        yield _success(update, "0%", _learn(grammar, options, update=update))


def weights(options: StudyOptions) -> Iterator[Measurement]:
    """The thesis keeps its evaluation noise under MaxEnt."""
    bon, with_schwa = load("bon"), load("bon-schwa")
    positive = {name_of(analysis.paths) for analysis in bon.solve(all=True, decision="positive-hg")}
    yield Measurement(
        "Analyses that positive weights yield", "", len(positive), "", f"{len(positive & SIX.keys())} are OT's"
    )
    symmetric = {"hg": "78%", "maxent": "78%", "positive-hg": "50%", "linear-ot": "50%", "exponential-hg": ""}
    for decision, rate in symmetric.items():
        rates = {
            (bon, WEIGHTED): "100%",
            (bon, SYMMETRIC): rate,
            (with_schwa, WEIGHTED): "100%",
            (with_schwa, SYMMETRIC): "99%",
        }
        found = Counter[frozenset[str]]()
        for (grammar, update), published in rates.items():
            run = _learn(grammar, options, 200, decision=decision, update=update, noise=2)
            # The thesis excepts exponential HG from its figures, and gives no others.
            yield _success(f"{decision}, {update}, {grammar.name}", published if rate else "", run)
            found += _found(run) if grammar is bon else Counter()
        others = frozenset().union(*found) - SIX.keys()
        note = f"{len(others - positive)} of them impossible with positive weights" if others else ""
        published = {"hg": "3", "maxent": ""}.get(decision, "0")
        yield Measurement(f"{decision}, bon: analyses found beyond OT's six", published, len(others), "", note)


STUDIES = (
    Study("bon-analyses", "§4.2, §4.4.2, §4.4.4: Dell, Tranel, the six analyses, and random rankings", analyses),
    Study("bon-table", "Table 4.1: the analyses that random and weighted-uncancelled learners find", table),
    Study("bon-learners", "§4.4.5: four update rules, with and without resampling", learners),
    Study("bon-grip", "§4.4.5: generalized robust interpretive parsing", grip),
    Study("bon-schwa", "§4.4.6: learning with a constraint against phonetic schwa", schwa),
    Study("bon-weights", "§4.4.7: Harmonic Grammar and its variants", weights),
)
