"""Finds the lexicon and the ranking for a GEN and constraints that are given."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress, islice, product
from typing import NamedTuple

import numpy as np

from graphot.analysis.maxent import AnyLikelihood, DerivedLikelihood, Likelihood
from graphot.analysis.optimum import Prior
from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.solving import SolveOptions, solve
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.discovery.alternants import sounds_on, underlying_options
from graphot.discovery.expectation import Chooser, Readings
from graphot.discovery.findings import (
    Alternation,
    Filled,
    Findings,
    Unexplained,
    edits_between,
    grammar_of,
    missed,
    said,
    with_findings,
)
from graphot.discovery.given_rules import GivenRules
from graphot.discovery.language import Finder, Language
from graphot.discovery.search import Search
from graphot.discovery.spelling import Spelling
from graphot.discovery.writing import weight_lines
from graphot.engine.noise import generator
from graphot.engine.ragged import offsets
from graphot.formats.paradigms import Words
from graphot.formats.rule_file import order_text
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import DataError, LimitError, NoPathError
from graphot.model.grouping import grouped
from graphot.model.symbols import EMPTY

OF_A_WORD = 64
MOST_READINGS = 60_000
RESTARTS, RESTARTED_READINGS = 40, 100_000
SPREAD, SD = 6.0, 10.0
SOLVING = SolveOptions(False, None, False, limits.SOLVER_SECONDS, None)

Pair = tuple[str, str]


class _Outcome(NamedTuple):
    """The option that each morph has, and the lines that rank or weight the constraints."""

    choices: list[int]
    ranking: list[str]
    is_ranked: bool
    fit: float


class _Problem:
    """One language's words, cut, with the underlying forms that are to be tried."""

    def __init__(self, words: Words, rules: GivenRules, seed: int, find: Finder) -> None:
        self.top, self.last = rules.phonology.levels[0], rules.phonology.levels[-1]
        sounds, symbols = sounds_on(self.last, words)
        self.language = language = Language(words, sounds, seed, lambda done: None, find)
        self.options = [
            [self.top.spell(own) for own in forms]
            for forms in underlying_options(language, symbols, self.top.inventory)
        ]
        prefixes = (morph for morph, own in enumerate(self.options) if own != [EMPTY])
        self.spelling = Spelling(language.morphology, language.meanings, prefixes, self.top.spaced)
        self.tokens = Counter[tuple[tuple[str, ...], str]]()
        for word in words.attested:
            self.tokens[word.meaning, self.last.canonical(word.form)] += word.tokens  # type: ignore[assignment]
        most = min(max(MOST_READINGS // len(self.tokens), 2), OF_A_WORD)
        self.readings = [(at, own) for at, (meaning, _) in enumerate(self.tokens) for own in self._ways(meaning, most)]
        words_of = list(self.tokens)
        self.pairs: list[Pair] = [(self.input(words_of[at][0], own), words_of[at][1]) for at, own in self.readings]

    def _ways(self, meaning: tuple[str, ...], most: int) -> list[tuple[int, ...]]:
        """The options for a word's morphs, from those nearest to the first guess on."""
        morphs = self.language.morphology.morphs_of(meaning)[0]
        ways = islice(product(*(range(len(self.options[morph])) for morph in morphs)), 100 * OF_A_WORD)
        return sorted(ways, key=lambda own: (np.count_nonzero(own), sum(own)))[:most]

    def input(self, meaning: tuple[str, ...], choices: Sequence[int]) -> str:
        texts = [
            self.options[m][at] for m, at in zip(self.language.morphology.morphs_of(meaning)[0], choices, strict=True)
        ]
        return self.top.canonical(self.spelling.word(meaning, texts, [own != EMPTY for own in texts]))

    def as_readings(self, numbers: Mapping[Pair, int]) -> Readings:
        sizes, morphology, meanings = (
            [len(own) for own in self.options],
            self.language.morphology,
            [own for own, _ in self.tokens],
        )
        firsts, options = offsets(np.array(sizes)), np.full((len(self.readings), morphology.slots), -1)
        for row, (at, choices) in enumerate(self.readings):
            options[row, : len(choices)] = firsts[morphology.morphs_of(meanings[at])[0]] + choices
        data = np.array([numbers.get(pair, -1) for pair in self.pairs])
        return Readings(np.array([at for at, _ in self.readings]), data, options, np.arange(len(sizes)).repeat(sizes))

    def lexicon(self, choices: Sequence[int]) -> dict[str, str]:
        morphology = self.language.morphology
        texts = [*(own[at] for own, at in zip(self.options, choices, strict=True)), EMPTY]
        parts = {name: morphology.parts[name] for name in (*morphology.roots, *morphology.parts)}
        return {name: self.spelling.entry(name, texts[own.before], texts[own.after]) for name, own in parts.items()}


def discover_with(
    grammar: CompiledGrammar, languages: Mapping[str, Words], seed: int, progress: Callable[[float], None]
) -> dict[str, RunRecord]:
    """A run for each language by its name. They share their lattices."""
    rules, outcomes = GivenRules(grammar), dict[str, tuple[_Problem, _Outcome]]()
    # The cut that looks at no phonology is nearly always right, and far sooner found.
    for find in Search.cut, Search.without_allomorphs:
        open_ones = [name for name in languages if name not in outcomes or not outcomes[name][1].is_ranked]
        problems = {name: _Problem(languages[name], rules, seed, find) for name in open_ones}
        for name, outcome in zip(problems, _outcomes(rules, list(problems.values()), seed), strict=True):
            if name not in outcomes or outcome.is_ranked or outcome.fit > outcomes[name][1].fit:
                outcomes[name] = problems[name], outcome
            progress(sum(own.is_ranked for _, own in outcomes.values()) / len(languages))
    return {name: _run(rules, name, *outcomes[name], seed) for name in languages}


def _outcomes(rules: GivenRules, problems: Sequence[_Problem], seed: int) -> Iterator[_Outcome]:
    if not problems:
        return
    last, pairs = rules.phonology.written.last, dict.fromkeys(pair for own in problems for pair in own.pairs)
    data = tuple(Datum({0: given, last: heard}) for given, heard in pairs)
    grammar = rules.phonology.changed(data=data).with_paths_only()
    if not grammar.data:
        raise NoPathError(f"The GEN of {rules.name} leads to none of the forms, such as {data[0].output}.")
    settings, compiled = grammar.written.settings, grammar.compiled_data("production")
    start, numbers = (
        starting_ranking(grammar.written, settings, compiled.homes),
        {(d.input, d.output): at for at, d in enumerate(grammar.data)},
    )
    size = len(start.names)
    prior = Prior(np.zeros(size), np.full(size, SD), np.zeros(size), np.full(size, np.inf), start.fixed)
    with ThreadPoolExecutor(1) as pool:
        likelihood: AnyLikelihood = (
            DerivedLikelihood(compiled, replace(start, decision="maxent"))
            if compiled.derivations
            else Likelihood(Evidence(grammar.spec, compiled, "production", grammar.data), pool)
        )
        for problem in problems:
            readings = problem.as_readings(numbers)
            chooser = Chooser(readings, likelihood, np.array([*problem.tokens.values()], float), prior)
            yield _best(grammar, chooser, readings, start.names, generator(seed))


def _best(
    grammar: CompiledGrammar, chooser: Chooser, readings: Readings, names: Sequence[str], rng: np.random.Generator
) -> _Outcome:
    """The first lexicon that a ranking fits, or else the likeliest with its weights."""
    tried: dict[bytes, tuple[float, np.ndarray, np.ndarray]] = {}
    speaker, words = Speaker(grammar, decision="ot"), readings.words.max() + 1
    for _ in range(min(max(RESTARTED_READINGS // len(readings.words), 1), RESTARTS)):
        weights, chosen = chooser.fitted(SPREAD * rng.random(len(names)))
        is_new, data = chosen.tobytes() not in tried, readings.data[chooser.rows(chosen)]
        tried[chosen.tobytes()] = chooser.fit_of(weights, chosen), weights, chosen
        if (
            is_new
            and (data >= 0).sum() == words
            and (tiers := _tiers(speaker, [grammar.data[at] for at in np.unique(data)]))
        ):
            return _Outcome(chooser.choices(chosen), ["", f"rank {order_text(tiers)}"], True, 0.0)
    _, weights, chosen = max(tried.values(), key=lambda own: own[0])
    weights = chooser.refitted(chooser.counts(chosen * 1.0, np.ones(len(readings.words))), weights, 1_000)
    lines = weight_lines(dict(zip(names, weights.tolist(), strict=True)))
    return _Outcome(chooser.choices(chosen), lines, False, chooser.fit_of(weights, chosen))


def _tiers(speaker: Speaker, data: Sequence[Datum]) -> list[list[str]] | None:
    try:
        solution = solve(speaker, data, SOLVING)
    except LimitError:
        return None
    return solution[0].strata if solution else None


def _run(rules: GivenRules, name: str, problem: _Problem, outcome: _Outcome, seed: int) -> RunRecord:
    """The forms that GEN cannot reach are left out of its data."""
    lexicon, title = (
        problem.lexicon(outcome.choices),
        f"An analysis of {name}, with the GEN and the constraints of {rules.name}.",
    )
    data = kept = [Datum({0: "+".join(meaning), 1: form}, count) for (meaning, form), count in problem.tokens.items()]
    while True:
        grammar = grammar_of(rules.text(title, lexicon, outcome.ranking, kept), name, kept)
        wrong, run = missed(grammar, seed)
        if run is not None:
            break
        if not (kept := [own for own in kept if grammar.levels[0].canonical(own.input) not in wrong]):
            raise DataError(f"The GEN of {rules.name} leads to none of the forms, such as {data[0].output}.")
    wrong |= {own.input for own in data} - {own.input for own in kept}
    speaker = Speaker(grammar)
    forms, last = Counter(own.input for own in data), grammar.levels[-1]
    doubtful = (
        Unexplained(own.input, last.unparsed(own.output), said(speaker, own.input))
        for own in data
        if own.input in wrong or forms[own.input] > 1
    )
    unexplained = [
        own
        for own in doubtful
        if own.form not in (own.derived.split(" ~ ") if forms[own.meaning] > 1 else [own.derived])
    ]
    gaps = ["+".join(own) for own in problem.language.meanings[problem.language.attested :]]
    filled = [Filled(own, said(speaker, own)) for own in gaps]
    findings = Findings(lexicon, len(data), (), list(_alternations(run)), unexplained, filled)
    return with_findings(run, findings)


def _alternations(run: RunRecord) -> Iterator[Alternation]:
    """Each edit between an underlying form and its output, with the simplest word that has it."""
    levels, learner, edits = run.grammar.levels, run.learners[0], list[tuple[str, int, str, str]]()
    for path in compress(learner.paths, learner.produced):
        before, after = ([s for s in levels[at].read(path.forms[at]) if not s.is_boundary] for at in (1, -1))
        pairs = edits_between(before, after)
        for pair in pairs:
            change = " → ".join(levels[-1].spell([own] if own else []) for own in pair)
            edits.append((change, len(pairs), path.forms[0], levels[-1].spell(before)))
    for change, own in grouped(edits, lambda edit: edit[0]).items():
        _, _, meaning, faithful = min(own, key=lambda edit: (edit[1], len(edit[3])))
        yield Alternation(change, "", "", levels[-1].name, len({edit[2] for edit in own}), meaning, faithful)
