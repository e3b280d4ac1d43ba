"""Simulations 2A to 2D of van Leussen (2020, §5.4), on his files as he publishes them, and two studies beyond his."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from graphot.api.grammar import Grammar, load
from graphot.api.run import Run, locus
from graphot.compiled.sources import data_from
from graphot.engine.noise import generator
from graphot.graph.speech import Speech
from graphot.model.data import Datum
from graphot.model.errors import DataError, NoPathError
from graphot.model.words import read_word
from graphot.studies.study import Measurement, StudyOptions

SOURCE = "the folder src/main/resources/data/inputs of github.com/jwvl/SSEN (branch serialize)."
PAIRS, ITEMS = "PFC_version05.txt", "PFC_pairs_inAndOutOfData.txt"
LEXICON, CANONICAL = "PFC_version04-simpler.lex", "PFC_version04-simpler-canonical.lex"

TABLE_5_9 = {
    "2A": ("liaison", LEXICON, ("90.2 ± 2.6", "95.2 ± 2.1", "71.6 ± 4.8")),
    "2B": ("liaison-2b", LEXICON, ("89.2 ± 8.3", "94.1 ± 8.1", "70.7 ± 8.0")),
    "2C": ("liaison-2c", LEXICON, ("88.6 ± 3.9", "92.6 ± 3.0", "71.3 ± 8.9")),
    "2D": ("liaison-2d", CANONICAL, ("78.9 ± 5.4", "94.5 ± 2.1", "60.6 ± 11.1")),
}
DRAWS = 10_000

Shares = list[Counter[tuple[str, str]]]
"""For each learner, the share of each pair of a meaning and a form in what she says."""


class Corpus:
    """The author's file of pairs holds both the phrases and the words in isolation."""

    def __init__(self, options: StudyOptions) -> None:
        self.folder, self.options = Path(options.needed("corpus", SOURCE)), options
        for name in (PAIRS, ITEMS, LEXICON, CANONICAL):
            if not (self.folder / name).is_file():
                raise DataError(f"There is no {name} in '{self.folder}'. `corpus` names a copy of {SOURCE}")
        spec = load("liaison").compiled.written
        pairs, self.items = (data_from(self.folder / name, spec) for name in (PAIRS, ITEMS))
        self.phrases = [datum for datum in pairs if len(_concepts(datum)) > 1]
        self.words = [datum for datum in pairs if len(_concepts(datum)) == 1]

    def listed(self, name: str, lexicon: str = LEXICON) -> Grammar:
        return load(name, self.phrases, self.folder / lexicon)

    def induced(self, name: str) -> Grammar:
        return load(name, self.phrases, induce_from=self.words)

    def learn(self, grammar: Grammar, **settings: Any) -> Run:
        return grammar.learn(**self.options.for_learning(25), **settings)

    def flagged(self, *columns: str) -> set[tuple[str, str]]:
        return {(item.input, item.output) for item in self.items if all(item.extra.get(c) == "1" for c in columns)}

    def on_liaison(self, title: str, run: Run, published: tuple[str, ...] = ("", "", "")) -> Iterator[Measurement]:
        """A row of Table 5.9, and where the learners have the consonants of the attested liaisons."""
        liaisons = self.flagged("Liaising", "InData")
        meanings = {meaning for meaning, _ in liaisons}
        speech = _speech(run, _frequencies(datum for datum in self.phrases if datum.input in meanings))
        kinds = {"attested": self.flagged("InData"), "acceptable": self.flagged(), "liaising": self.flagged("Liaising")}
        for (kind, pairs), figure in zip(kinds.items(), published, strict=True):
            shares = [100 * sum(share for pair, share in said.items() if pair in pairs) for said in speech]
            yield Measurement(f"{title}: {kind}", figure, fmean(shares), note=f"± {pstdev(shares):.1f}")
        loci = locus(run, {d.output for d in self.phrases if (d.input, d.output) in liaisons}, segments="z t n")
        for name in ("agreement", "lexicon", "phonology"):
            yield Measurement(f"{title}: liaisons with a part for {name}", "", 100 * loci[name].pairs)


def _concepts(datum: Datum) -> tuple[str, ...]:
    return tuple(read_word(word).concept for word in datum.input.split(", "))


def _frequencies(data: Iterable[Datum]) -> Counter[str]:
    frequencies: Counter[str] = Counter()
    for datum in data:
        frequencies.update({datum.input: datum.count})
    return frequencies


def _speech(run: Run, frequencies: Mapping[str, float]) -> Shares:
    """Each meaning gets its share of the draws. For one that has no candidates, nothing is said."""
    grammar, rng, total = run.record.grammar, generator(run.settings.seed), sum(frequencies.values())
    requests = {meaning: grammar.request(meaning) for meaning in frequencies}
    compiler, levels = grammar.compiler(*requests.values()), grammar.levels
    rankings = [run.ranking(learner.number) for learner in run.learners]
    speech: Shares = [Counter() for _ in rankings]
    for meaning, request in requests.items():
        try:
            source, share = Speech(compiler.lattice(request), levels), frequencies[meaning] / total
        except NoPathError:
            continue
        for said, ranking in zip(speech, rankings, strict=True):
            forms = source.forms(levels[-1], ranking, draws := max(round(share * DRAWS), 1), rng)
            said.update({(meaning, form): share * count / draws for form, count in forms.items()})
    return speech


def _error(name: str, published: str, run: Run) -> Measurement:
    note = f"{len(run.errors)} learners, from {min(run.errors):.1%} to {max(run.errors):.1%}"
    return Measurement(name, published, 100 * run.mean_error, note=note)


def serial_and_parallel(options: StudyOptions) -> Iterator[Measurement]:
    corpus = Corpus(options)
    grammar = corpus.listed("liaison")
    yield _error("Parallel: error", "8.9%", run := corpus.learn(grammar))
    yield _error("Serial: error", "over 50%", corpus.learn(corpus.listed("liaison-serial")))
    yield from corpus.on_liaison("Parallel", run, TABLE_5_9["2A"][2])


def table(options: StudyOptions) -> Iterator[Measurement]:
    corpus = Corpus(options)
    for title, (name, lexicon, published) in TABLE_5_9.items():
        run = corpus.learn(corpus.listed(name, lexicon))
        yield _error(f"{title}: error", "8.9%" if title == "2A" else "", run)
        yield from corpus.on_liaison(title, run, published)


def lean(options: StudyOptions) -> Iterator[Measurement]:
    corpus = Corpus(options)
    yield _error("Lean: error", "8.9%", run := corpus.learn(corpus.listed("liaison-lean")))
    yield from corpus.on_liaison("Lean", run, TABLE_5_9["2A"][2])


def best(options: StudyOptions) -> Iterator[Measurement]:
    corpus = Corpus(options)
    yield _error("liaison-best: error", "8.9%", run := corpus.learn(corpus.induced("liaison-best")))
    yield from corpus.on_liaison("liaison-best", run, TABLE_5_9["2A"][2])


def generalization(options: StudyOptions) -> Iterator[Measurement]:
    """A tenth of the meanings is held out, from induction too; the same tenth for both grammars."""
    corpus = Corpus(options)
    for name in ("liaison", "liaison-best"):
        run = corpus.learn(corpus.induced(name), held_out=0.1)
        held, heard = run.record.result.test, {_concepts(datum) for datum in run.record.result.data}
        nouns = {concepts[-1] for concepts in heard}
        kinds: dict[str, Callable[[tuple[str, ...]], bool]] = {
            "all held-out phrases": lambda _: True,
            "noun heard only with other modifiers": lambda own: own not in heard and own[-1] in nouns,  # noqa: B023
            "noun heard in no phrase": lambda own: own[-1] not in nouns,  # noqa: B023
        }
        yield _error(f"{name}: error on the training data", "", run)
        frequencies = _frequencies(held)
        speech = _speech(run, frequencies)
        for kind, fits in kinds.items():
            if data := [datum for datum in held if fits(_concepts(datum))]:
                right = sum(
                    datum.count * said[datum.input, datum.output] * frequencies.total() / frequencies[datum.input]
                    for datum, said in ((datum, said) for datum in data for said in speech)
                )
                tokens = sum(datum.count for datum in data)
                yield Measurement(
                    f"{name}: {kind}", "", 100 - 100 * right / len(speech) / tokens, note=f"{tokens:g} tokens"
                )
