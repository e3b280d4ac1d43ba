"""What each sub-GEN makes of a form."""

import random
from dataclasses import replace

from graphot.compiled.grammar import Span
from graphot.compiled.speaker import Speaker
from graphot.derivation.result import Derivation, step_name
from graphot.graph.survey import Survey, Surveys, survey
from graphot.model.errors import NoPathError, SettingsError

MOST_SAMPLED = 10_000


def surveys_of(speaker: Speaker, form: str, span: Span, sample: int, seed: int) -> Surveys:
    """One for each level that the form leads to, up to a level that nothing reaches, or for each step."""
    if not 0 <= sample <= MOST_SAMPLED:
        raise SettingsError(f"A sample has from 0 to {MOST_SAMPLED:,} forms.")
    if speaker.derives(form, span):
        return _of_steps(speaker.derive(form, span), sample, random.Random(seed))
    grammar, levels = speaker.grammar, speaker.grammar.levels
    whole = grammar.request(speaker.with_base(form), span)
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


def _of_steps(derivation: Derivation, sample: int, rng: random.Random) -> Surveys:
    surveys = Surveys()
    for number, (move, step) in enumerate(zip(derivation.routes[0], derivation.steps, strict=True), 1):
        found = survey(step.lattice, step.levels, step.answer, sample, rng)
        name = f"{step_name(number, move.state)}, from {derivation.branching.deriver.spelled(move.state)}"
        surveys.append(found._replace(level=replace(found.level, name=name)))
    return surveys
