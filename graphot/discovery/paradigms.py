"""From a language's words to its rule file, which the engine has checked on every word."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from graphot.analysis.chances import Chances
from graphot.analysis.fit import FitOptions, fit
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.speaker import Speaker
from graphot.discovery.changes import SWAP
from graphot.discovery.findings import (
    RARE,
    Alternation,
    Filled,
    Findings,
    ListedAllomorph,
    Unexplained,
    edits_between,
    grammar_of,
    missed,
    said,
    with_findings,
)
from graphot.discovery.freedom import CHOICES, FEW_CHOICES, affordable
from graphot.discovery.hypothesis import segments_in
from graphot.discovery.language import Language
from graphot.discovery.sounds import Sounds
from graphot.discovery.statements import Statement
from graphot.discovery.strata import Stratifier
from graphot.discovery.writing import LISTED, LISTED_WEIGHT, RuleFile
from graphot.formats.paradigms import Words
from graphot.learning.run import RunRecord
from graphot.model.data import Datum
from graphot.model.grouping import grouped
from graphot.model.symbols import EMPTY

MOST_RANKED = 3_000
TIER_WEIGHT = 4.0


def discover_paradigms(
    words: Words, sounds: Sounds, name: str, seed: int, progress: Callable[[float], None]
) -> RunRecord:
    language = Language(words, sounds, seed, lambda done: progress(0.8 * done))
    return _Analyst(language, words, name).run(seed)


class _Analyst:
    def __init__(self, language: Language, words: Words, name: str) -> None:
        self.language, self.name, self.sounds = language, name, language.sounds
        self.meanings = ["+".join(own) for own in language.meanings]
        self.statements = [Statement(language.scorer, own) for own in language.hypothesis.processes]
        self.counts = Counter[tuple[str, str]]()
        for word, form in zip(words.attested, self.sounds.forms, strict=True):
            self.counts["+".join(word.meaning), self.sounds.spell(form)] += word.tokens  # type: ignore[assignment]
        self.variants = grouped(range(language.attested), self.meanings.__getitem__)

    def _data(self, meanings: Sequence[str]) -> list[Datum]:
        forms = ((own, self.sounds.spell(self.language.forms[at])) for own in meanings for at in self.variants[own])
        return [Datum({0: own, 1: self.sounds.overt(form)}, self.counts[own, form]) for own, form in forms]

    def run(self, seed: int) -> RunRecord:
        language, entries = self.language, dict[str, list[str]]()
        for key, morph in language.entries():
            entries.setdefault(str(key), [morph])
        regular = {own for own, numbers in self.variants.items() if all(map(language.is_right, numbers))}
        numbers = [at for at, own in enumerate(self.meanings) if own in regular or at >= language.attested]
        stages = range(len(self.statements) + 1)
        texts = [
            [language.stage_text(at, stage) for stage in stages] for at in numbers[:: len(numbers) // MOST_RANKED + 1]
        ]
        counts = np.bincount([*chain(*language.forms)], minlength=len(self.sounds)) / language.attested
        most = FEW_CHOICES if len(language.groups) > 1 or len(numbers) > MOST_RANKED else CHOICES
        members = affordable(self.statements, np.append(counts, counts.sum() + 1), most)
        strata = Stratifier(self.sounds, texts, members).strata(language.groups)
        remarks = [
            f"{change} / {own.environment()}" for change, own in zip(self._changes, self.statements, strict=True)
        ]
        file = RuleFile(f"An analysis of {self.name}, as graphot discovered it.", self.sounds, entries, strata, remarks)
        if any(len(self.variants[own]) > 1 for own in regular):
            file = replace(file, weights=self._weights(file, [own for own in self.variants if own in regular], seed))
        file, run = self._checked(file, [own for own in self.variants if own not in regular], seed)
        return with_findings(run, self._findings(file, run.grammar))

    def _weights(self, file: RuleFile, meanings: Sequence[str], seed: int) -> dict[str, float]:
        """No ranking gives two forms for one meaning. The fit starts from the ranking for those with all processes."""
        grammar = grammar_of(replace(file, weights={}).text(), self.name, self._data(meanings))
        means = {
            n: (TIER_WEIGHT * at, 10.0) for own in file.tiers() for at, tier in enumerate(own[::-1], 1) for n in tier
        }
        options, settings = (
            FitOptions(10.0, 0.0, False, 0, 0, 1_000, False),
            grammar.written.settings.changed(seed=seed),
        )
        return fit(grammar, options, means, False, None, lambda done: None, settings).ranking().weights

    def _missed(self, file: RuleFile, seed: int) -> tuple[list[str], RunRecord | None]:
        grammar = grammar_of(file.text(), self.name, file.data)
        inputs, run = missed(grammar, seed)
        return [own for own in self.variants if inputs and grammar.levels[0].canonical(own) in inputs], run

    def _checked(self, file: RuleFile, wrong: list[str], seed: int) -> tuple[RuleFile, RunRecord]:
        """Whatever the engine does not derive is listed, and shielded if the constraints would change it even so."""
        while True:
            forms = {own: [self.sounds.spell(self.language.forms[at]) for at in self.variants[own]] for own in wrong}
            file = replace(file, exceptions=forms, data=self._data(wrong))
            if wrong and (changed := self._missed(file, seed)[0]):
                file = replace(file, shielded=file.shielded | {*changed})
                if file.weights is not None:
                    top = {names[f"Keep-{LISTED}"]: LISTED_WEIGHT for names in file.names()}
                    file = replace(file, weights={**file.weights, **top})
            file = replace(file, data=self._data(list(self.variants)))
            still, run = self._missed(file, seed)
            if not (more := [own for own in still if own not in forms]):
                assert run is not None  # GEN always leaves a listed form as it is.
                return file, run
            wrong = [*wrong, *more]

    @cached_property
    def _changed(self) -> np.ndarray:
        """Whether each process changes each attested word."""
        cells = self.language.cells[: self.language.attested]
        return (cells[:, 1:] != cells[:, :-1]).any(axis=2)

    @cached_property
    def _changes(self) -> list[str]:
        """What each process does in the data, such as 'b d → p t'."""
        return [self._change(stage) for stage in range(len(self.statements))]

    def _change(self, stage: int) -> str:
        pairs, segments = set[tuple[str, str]](), self.sounds.segments
        for number in np.flatnonzero(self._changed[:, stage]).tolist():
            before, after = (
                [segments[at] for at in segments_in(own)] for own in self.language.cells[number, stage : stage + 2]
            )
            if self.statements[stage].kind == SWAP:
                at = next(at for at, own in enumerate(before) if own != after[at])
                pairs.add(("".join(before[at : at + 2]), "".join(after[at : at + 2])))
            elif len(before) == len(after):
                pairs |= {pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]}
            else:
                pairs |= {(old or EMPTY, new or EMPTY) for old, new in edits_between(before, after)}
        olds, news = ([pair[side] for pair in sorted(pairs)] for side in (0, 1))
        return " → ".join(" ".join(own if len({*own}) > 1 else own[:1]) for own in (olds, news))

    def _alternations(self, file: RuleFile) -> Iterator[Alternation]:
        language = self.language
        for stratum, names, level in zip(file.strata, file.names(), file.stratum_levels, strict=False):
            for stage, name in enumerate(stratum.names, stratum.first):
                rivals = language.scorer.stages(language.without(stage))[:, stratum.end - 1]
                changed = np.flatnonzero(self._changed[:, stage]).tolist()
                shown = [at for at in changed if self.meanings[at] not in file.exceptions]
                shown.sort(key=lambda at: (self._changed[at].sum(), len(language.forms[at])))
                telling = (
                    at for at in shown if segments_in(rivals[at]) != segments_in(language.cells[at, stratum.end])
                )
                at = next(telling, None)
                example = ("", "") if at is None else (self.meanings[at], self.sounds.spell(segments_in(rivals[at])))
                environment = self.statements[stage].environment()
                yield Alternation(self._changes[stage], environment, names[name], level, len(changed), *example)

    def _findings(self, file: RuleFile, grammar: CompiledGrammar) -> Findings:
        language, overt = self.language, self.sounds.overt
        plain = Speaker(
            grammar_of(replace(file, exceptions={}, data=()).text(), self.name) if file.exceptions else grammar
        )

        def derived(numbers: Sequence[int]) -> list[str]:
            """As the engine has it. That is the search's own result, unless the two differ."""
            rows = [
                Datum({0: self.meanings[at], last: overt(self.sounds.spell(language.derived(at)))}) for at in numbers
            ]
            rows = [Datum({at: grammar.levels[at].canonical(form) for at, form in row.forms.items()}) for row in rows]
            pairs = zip(rows, Chances(plain).of(rows) if rows else [], strict=True)
            return [row.output if chance > 1 - RARE else said(plain, row.input) for row, chance in pairs]

        last = grammar.written.last
        listed, gaps = (
            [at for own in file.exceptions for at in self.variants[own]],
            range(language.attested, len(self.meanings)),
        )
        outputs = dict(zip([*listed, *gaps], derived([*listed, *gaps]), strict=True))
        forms = {at: grammar.levels[last].canonical(overt(self.sounds.spell(language.forms[at]))) for at in listed}
        unexplained = [
            Unexplained(self.meanings[at], forms[at], outputs[at]) for at in sorted(listed) if forms[at] != outputs[at]
        ]
        entries = [(key, overt(morph)) for key, morph in language.entries()]
        return Findings(
            {key.name: morph for key, morph in entries if not key.condition},
            language.attested,
            [
                ListedAllomorph(key.name, f"{key.condition} {key.listed}", morph)
                for key, morph in entries
                if key.condition
            ],
            list(self._alternations(file)),
            unexplained,
            [Filled(self.meanings[at], outputs[at]) for at in gaps],
        )
