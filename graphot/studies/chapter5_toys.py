"""Simulations 1A to 1D of van Leussen (2020, §5.3), and what his program could not run."""

from collections.abc import Iterator
from itertools import product
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from graphot.api.grammar import Grammar, load, parse
from graphot.api.run import Run, locus
from graphot.learning.tables import outputs
from graphot.studies.study import Measurement, StudyOptions

WEIGHTED, HIGH_DOWN = "weighted-uncancelled", "all-up-high-down"

TABLE_5_3 = {
    0.75: (87.7, 88.3, 83.3, 88.7, 87.3, 86.0),
    0.5: (87.3, 86.3, 87.7, 89.0, 88.0, 89.0),
    0.25: (89.7, 87.3, 88.0, 83.3, 90.7, 86.7),
}
TABLE_5_4 = {
    "bɔnəvwatyʁ": "52.55 ± 17.65",
    "bɔnvwatyʁ": "40.41 ± 15.98",
    "bɔ̃maʁi": "93.11 ± 12.43",
    "bɔnɔm": "99.16 ± 3.01",
    "pətitəvwatyʁ": "55.40 ± 15.67",
    "pətitvwatyʁ": "39.49 ± 13.59",
    "pətimaʁi": "92.91 ± 13.92",
    "pətitɔm": "99.6 ± 0.74",
    "lavwatyʁ": "96.49 ± 10.23",
    "ləmaʁi": "99.45 ± 1.89",
    "lɔm": "100 ± 0.00",
}

_RULES = "one rule at each + #\n  may {z t ə} -> ∅\n  may ∅ -> any {z t}\n  may ɔn -> ɔ̃\n  may ɔ̃ -> ɔn"
_AFFIXES = "lexicon\n  ...\n  affixes are ∅\n  affixes with num=PL are ∅ z\n  affixes with g=F are ∅ ə"
# Each changes one thing in simulation 1D towards the author's program.
CHOICES = {
    "maximal onsets": f"gen UF => SF\n  {_RULES}\n  erase + #\n  syllabify (C) (w) V C* with maximal onsets",
    "rules only between words": f"gen UF => SF\n  {_RULES.replace('+ #', '#')}\n  erase + #\n  syllabify C* V C*",
    "no null features": "gen SSF => MSF\n  agree without null features",
    "articulatory constraints": "constraints on PF\n  *[ə] : ə\n  *[VV] : V V\n  *[CC] : C C",
    "the author's affixes": _AFFIXES,
    "steps shared by marks": "settings\n  by-marks yes",
    "weighted-uncancelled": f"settings\n  update {WEIGHTED}",
}


def _success(name: str, published: str, run: Run) -> Measurement:
    note = f"{len(run.learners):,} learners, mean error {run.mean_error:.1%}"
    return Measurement(name, published, 100 * run.success_rate, note=note)


def _learn(grammar: Grammar, options: StudyOptions, **settings: Any) -> Run:
    return grammar.learn(**options.for_learning(100), **settings)


def _lean(grammar: Grammar, options: StudyOptions, **settings: Any) -> Run:
    """A simulation's data, lexicon and settings, with the model of the author's program."""
    lean = load("liaison-lean", grammar.data)
    lean = Grammar(lean.compiled.changed(lexicon=grammar.compiled.written.lexicon))
    return _learn(lean, options, settings=grammar.settings.changed(by_marks=True, **settings))


def _loci(title: str, run: Run, *forms: str) -> Iterator[Measurement]:
    if any(learner.success for learner in run.learners):
        found = locus(run, forms)
        for name in ("agreement", "lexicon", "phonology"):
            yield Measurement(f"{title}: {name}", "", 100 * found[name].learners, note=f"of {found.learners} learners")


def table(options: StudyOptions) -> Iterator[Measurement]:
    grammar, rates = load("liaison-1a"), {WEIGHTED: list[float](), HIGH_DOWN: list[float]()}
    for row, (decay, published) in enumerate(TABLE_5_3.items()):
        for column, (update, plasticity) in enumerate(product(rates, (0.5, 1, 2))):
            # Each cell has its own random streams, so that the means are over independent learners.
            own: dict[str, Any] = options.for_learning(100) | {"seed": 18 * options.seed + 6 * row + column}
            run = grammar.learn(**own, update=update, plasticity=plasticity, decay=decay)
            rates[update].append(100 * run.success_rate)
            yield _success(f"{update}, plasticity {plasticity}, decay {decay}", f"{published[column]}%", run)
    for start, (update, measured) in zip((0, 3), rates.items(), strict=True):
        mean = fmean(cell for row in TABLE_5_3.values() for cell in row[start : start + 3])
        yield Measurement(f"{update}, mean", f"{mean:.1f}%", fmean(measured))
    yield _success(f"Lean model, {WEIGHTED}, plasticity 1, decay 0.5", "86.3%", _lean(grammar, options))
    yield from _loci("bon mari ~ bon homme", _learn(grammar, options), "bɔ̃maʁi", "bɔnɔm")


def random_baseline(options: StudyOptions) -> Iterator[Measurement]:
    """A learner draws a new ranking after each error, so her errors count the rankings that she has tried."""
    for model, learn in ("Full", _learn), ("Lean", _lean):
        run = learn(load("liaison-1a"), options, update="random", noise=0, steps=120_000, check=1_000)
        tried = sum(np.diff(learner.curve[:, 0]) @ learner.curve[1:, 1] for learner in run.learners)
        yield Measurement(f"{model}: rankings tried", "10,000,000", round(tried), "")
        yield Measurement(f"{model}: rankings that give all nine pairs", "0", sum(x.success for x in run.learners), "")


def schwa(options: StudyOptions) -> Iterator[Measurement]:
    grammar = load("liaison-1b")
    for model, run in ("Full", _learn(grammar, options)), ("Lean", _lean(grammar, options)):
        shares = [
            {row.output: 100 * row.learned for row in outputs(run.record, learner.number, 1_000)}
            for learner in run.learners
        ]
        for form, published in TABLE_5_4.items():
            own = [said.get(form, 0.0) for said in shares]
            yield Measurement(f"{model}: [{form}]", published, fmean(own), note=f"± {pstdev(own):.1f}")
        yield Measurement(f"{model}: mean error", "", 100 * run.mean_error, note="matching the variation gives 10.4%")


def allomorphy(options: StudyOptions) -> Iterator[Measurement]:
    grammar = load("liaison-1c")
    yield _success("Success", "88%", run := _learn(grammar, options))
    yield _success("Success, lean model", "88%", _lean(grammar, options))
    yield from _loci("beau mari ~ bel homme", run, "bomaʁi", "bɛlɔm")


def plurals(options: StudyOptions) -> Iterator[Measurement]:
    grammar = load("liaison-1d")
    yield _success("As in the text", "97%", _learn(grammar, options))
    for name, change in CHOICES.items():
        yield _success(f"With {name}", "", _learn(parse(f"extends liaison-1d\n{change}"), options))
    yield _success("Lean model", "97%", _lean(grammar, options))
    affixes = parse(f"extends liaison-1d\n{_AFFIXES}")
    yield _success("Lean model with the author's affixes", "97%", _lean(affixes, options))


def beyond(options: StudyOptions) -> Iterator[Measurement]:
    free = load("liaison-1d-free")
    yield _success("1D with unrestricted affixes", "could not be run", _learn(free, options))
    yield _success("The same, lean model", "could not be run", _lean(free, options))
    deduced = load("liaison-deduced")
    yield _success("1A with deduced rules", "could not be run", run := _learn(deduced, options))
    yield from _loci("Deduced rules, bon mari ~ bon homme", run, "bɔ̃maʁi", "bɔnɔm")
    phrases = load("liaison-phrases")
    yield _success("Phrases of two to four words", "", _learn(phrases, options))
    for words in range(2, 9):
        meaning = ", ".join(["DET{the}", *["ADJ{small}"] * (words - 2), "N{friend.g=M num=PL}*"])
        lattice = phrases.compiled.lattice(phrases.compiled.request(meaning))
        yield Measurement(f"Arcs for {words} words", "", len(lattice), "", f"{lattice.count():.2g} candidates")
