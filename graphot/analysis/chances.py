"""The probability of each of some data, by whichever way suits the grammar and the decision mechanism."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from graphot.analysis.maxent import Likelihood
from graphot.analysis.partial_order import frequencies
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import shown_in
from graphot.compiled.derivations import outputs_by_input
from graphot.compiled.grammar import WHOLE, CompiledGrammar
from graphot.compiled.speaker import Speaker
from graphot.compiled.trained import ranking_with
from graphot.engine.ranking import Ranking
from graphot.learning.learner import Trainer
from graphot.learning.population import cores
from graphot.model.constraints import Home
from graphot.model.data import Datum
from graphot.model.errors import SettingsError
from graphot.model.grouping import grouped
from graphot.model.selection import select

LIKELIEST, UNLIKELY = 20, 1e-4


@dataclass(frozen=True)
class Chances:
    """With `draws`, they are sampled. The weights have some `shifts`, and are then divided by the `temperature`."""

    speaker: Speaker
    draws: int = 0
    partial_order: bool = False
    temperature: float = 1
    shifts: Sequence[tuple[str, float]] = ()

    def outputs(self, text: str) -> list[str]:
        """The likeliest of an input, or all that are listed."""
        spec = self.speaker.grammar.written
        if spec.tableaus:
            self.speaker.evaluate(text)
            return list(dict.fromkeys(forms[-1] for forms in spec.tableaus.forms if forms[0] == text))
        shares = self._distribution(self._speaker(), text)
        likely = [form for form, share in islice(shares.items(), LIKELIEST) if share >= UNLIKELY]
        return list(shares) if self.partial_order else likely or list(shares)[:1]

    def of(self, rows: Sequence[Datum]) -> list[float]:
        """A row that has no path has no chance."""
        keys = [
            tuple((at, form if at else self.speaker.with_base(form)) for at, form in row.forms.items()) for row in rows
        ]
        data = [Datum(dict(key), place=row.place) for key, row in dict(zip(keys, rows, strict=True)).items()]
        one_by_one = self.partial_order or self.speaker.grammar.written.schedule
        found = self._by_input(data) if one_by_one else self._together(data)
        return [found.get(key, 0.0) for key in keys]

    def _ranking(self, homes: Mapping[str, Home]) -> Ranking:
        spec = self.speaker.grammar.written
        ranking = ranking_with(spec, homes, self.speaker.values, self.speaker.changes)
        values = ranking.values + sum(
            shift * np.isin(ranking.names, select(spec, target, homes)) for target, shift in self.shifts
        )
        is_exponential = ranking.decision == "exponential-maxent"
        return replace(
            ranking, values=values - math.log(self.temperature) if is_exponential else values / self.temperature
        )

    def _speaker(self, data: Sequence[Datum] = ()) -> Speaker:
        if self.temperature == 1 and not self.shifts:
            return self.speaker
        grammar = self._grammar(data) if data else self.speaker.grammar
        seed, strata = self.speaker.settings.seed, self.speaker.changes.get("strata")
        return Speaker(self.speaker.grammar, self._ranking(grammar.homes), seed=seed, strata=strata)

    def _grammar(self, data: Sequence[Datum]) -> CompiledGrammar:
        """The lexicon owes nothing to the data that are predicted."""
        grammar = self.speaker.grammar
        lexicon, inputs = (
            replace(grammar.spec.lexicon, induce=False),
            tuple(grammar.written.inputs_from("data", "further")),
        )
        return grammar.changed(data=tuple(data), lexicon=lexicon, further_inputs=inputs)

    def _distribution(self, speaker: Speaker, text: str) -> dict[str, float]:
        if self.partial_order:
            return frequencies(speaker, text)
        return speaker.distribution(text, WHOLE, None, self.draws or 1)

    def _by_input(self, data: Sequence[Datum]) -> dict[object, float]:
        spec, speaker, found = self.speaker.grammar.written, self._speaker(data), dict[object, float]()
        if any(datum.forms.keys() != {0, spec.last} for datum in data) or speaker.settings.direction == "comprehension":
            raise SettingsError("A derivation, or a partial order, predicts from an input to its final output.")
        level, shown = (
            spec.levels[-1],
            [sign for at, sign in shown_in(spec, [d.forms for d in data]) if at == spec.last],
        )
        wanted = outputs_by_input(speaker.grammar.deriver(spec.last), data) if spec.schedule else {}
        for text, own in grouped(data, lambda datum: datum.input).items():
            shares = self._distribution(speaker, text)
            for at, datum in enumerate(own):
                signs = [sign for sign in shown if not wanted or sign not in wanted[text][at].omitted]
                heard = (
                    share
                    for form, share in shares.items()
                    if level.given_as(form, [datum.output], signs) == datum.output
                )
                found[tuple(datum.forms.items())] = min(math.fsum(heard), 1.0)
        return found

    def _together(self, data: Sequence[Datum]) -> dict[object, float]:
        settings = self.speaker.settings
        direction = "production" if settings.direction == "both" else settings.direction
        grammar = self._grammar(data).with_paths_only(direction)
        if not (data := grammar.data):
            return {}
        evidence = Evidence(grammar.spec, grammar.compiled_data(direction), direction, data)
        ranking, compiled = self._ranking(evidence.homes), evidence.compiled
        if self.draws:
            counts, settings = np.ones(len(compiled.agenda.table)), settings.changed(schedule="")
            trainer = Trainer(compiled.pack, compiled.agenda, counts, 0, ranking, settings, deferred=compiled.deferred)
            chances = evidence.means(trainer.answered(self.draws)[evidence.rows])
        elif ranking.maxent:
            with ThreadPoolExecutor(cores()) as pool:
                chances = np.exp(Likelihood(evidence, pool).logs(np.array([*ranking.weights.values()]))[:, 0])
        else:
            chances = evidence.means(evidence.shares(ranking))
        return {tuple(datum.forms.items()): chance for datum, chance in zip(data, chances.tolist(), strict=True)}
