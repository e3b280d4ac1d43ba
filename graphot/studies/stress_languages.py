"""Many languages of one grammar, whose lattices are compiled once for all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphot.api.grammar import Grammar
from graphot.compiled.sources import data_from, data_sets
from graphot.compiled.speaker import Speaker
from graphot.engine.noise import generator
from graphot.learning.learner import Trainer
from graphot.learning.population import population
from graphot.model.data import Datum
from graphot.model.errors import DataError

Language = Sequence[Datum]


def read_languages(grammar: Grammar, file: str) -> list[Language]:
    """The data in a table, grouped by its column `language`."""
    if not (languages := data_sets(grammar.compiled.written, grammar.compiled.files.reading, file, "language")):
        raise DataError(f"There are no languages in {file}.")
    return list(languages.values())


def random_languages(grammar: Grammar, inputs: Sequence[str], count: int, seed: int = 0) -> list[Language]:
    """The different languages that `count` random rankings make of these inputs, leaving out any with variation."""
    rng, start = generator(seed), grammar.ranking()
    evaluations = [Speaker(grammar.compiled).evaluate(form) for form in inputs]
    languages: dict[tuple[tuple[str, str], ...], None] = {}
    for _ in range(count):
        ranking = replace(start, values=rng.permutation(len(start.names)).astype(float))
        winners = (winner for evaluation in evaluations for winner in replace(evaluation, ranking=ranking).winners)
        pairs = tuple(dict.fromkeys((winner.forms[0], winner.forms[-1]) for winner in winners))
        if len(pairs) == len(inputs):
            languages[pairs] = None
    return [data_from(pairs, grammar.compiled.written) for pairs in languages]


class Languages:
    def __init__(self, grammar: Grammar, languages: Sequence[Language]) -> None:
        self.grammar = grammar.using(datum for language in languages for datum in language)
        rows = {tuple(datum.forms.items()): row for row, datum in enumerate(self.grammar.data)}
        compiled = self.grammar.compiled.compiled_data()
        self.compiled = [compiled.part([rows[tuple(datum.forms.items())] for datum in data]) for data in languages]
        self.counts = [np.array([datum.count for datum in data]) for data in languages]

    def success_rates(self, jobs: int | None = None, scheduler: Any = None, **changes: Any) -> Iterator[float]:
        """For each language, the share of its learners who succeed under these settings."""
        settings, start = self.grammar.settings.changed(**changes), Speaker(self.grammar.compiled, **changes).ranking()
        settings.check_for_learning()
        numbers, levels = range(1, settings.learners + 1), self.grammar.compiled.written.levels
        for index, (compiled, counts) in enumerate(zip(self.compiled, self.counts, strict=True)):
            # A phase of its own gives each language its own random streams.
            trainer = Trainer(
                compiled.pack, compiled.agenda, counts, 0, start, settings, phase=index, deferred=compiled.deferred
            )
            batches = population(trainer, compiled, levels, numbers, jobs, scheduler)
            yield float(np.mean([learner.success for batch in batches for learner in batch]))
