"""Help for the author of a grammar."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING, Any, cast

from graphot.model.errors import NoPathError, SettingsError

if TYPE_CHECKING:
    from graphot.analysis.checking import Report
    from graphot.api.grammar import Grammar
    from graphot.graph.survey import Surveys
    from graphot.rules.chart import FeatureChart


class AuthoringHelp:
    """The part of Grammar that checks it and shows what its sub-GENs make."""

    def check(self, **settings: Any) -> Report:
        """Sizes, data without a path, failed expectations and warnings. Settings such as `rank` override the file's."""
        from graphot.analysis.checking import check

        grammar = cast("Grammar", self)
        return check(grammar.under(**settings).spec, grammar.settings.changed(**settings), grammar.files.notes)

    def features(self, query: str | None = None) -> FeatureChart:
        """The values of all segments, or of those that a segment, a class or a bundle stands for."""
        from graphot.rules.chart import chart_for

        spec = cast("Grammar", self).written
        return chart_for(spec.levels[0].inventory, spec.classes, query)

    def gen(
        self, form: str, *, start: str | None = None, until: str | None = None, sample: int = 10, seed: int = 0
    ) -> Surveys:
        """For each level that the form leads to, the number of candidates so far and a sample of their forms.

        It stops at a level that nothing reaches.
        """
        from graphot.graph.survey import Survey, Surveys, survey

        if not 0 <= sample <= 10_000:
            raise SettingsError("A sample has from 0 to 10,000 forms.")
        grammar = cast("Grammar", self)
        whole, levels = grammar.request(form, start=start, until=until), grammar.written.levels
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
