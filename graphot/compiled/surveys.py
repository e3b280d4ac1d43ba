"""What each sub-GEN makes of a form."""

import random

from graphot.compiled.grammar import CompiledGrammar, Span
from graphot.graph.survey import Survey, Surveys, survey
from graphot.model.errors import NoPathError, SettingsError

MOST_SAMPLED = 10_000


def surveys_of(grammar: CompiledGrammar, form: str, span: Span, sample: int, seed: int) -> Surveys:
    """One for each level that the form leads to, up to a level that nothing reaches."""
    if not 0 <= sample <= MOST_SAMPLED:
        raise SettingsError(f"A sample has from 0 to {MOST_SAMPLED:,} forms.")
    whole, levels = grammar.request(form, span), grammar.levels
    downward, rng, surveys = whole.given[0][0] == whole.top, random.Random(seed), Surveys()
    for level in range(whole.top + 1, whole.bottom + 1) if downward else reversed(range(whole.top, whole.bottom)):
        try:
            lattice = grammar.lattice(whole._replace(bottom=level) if downward else whole._replace(top=level))
        except NoPathError:
            if not surveys:
                raise
            return Surveys([*surveys, Survey(levels[level], 0, 0, [])])
        surveys.append(survey(lattice, levels, level, sample, rng))
    return surveys
