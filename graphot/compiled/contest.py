"""A form's candidates against the rivals that a user names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from graphot.compiled.derivations import ONLY_DOWNWARDS
from graphot.compiled.grammar import Span
from graphot.compiled.speaker import Speaker
from graphot.derivation.result import StepTableaus
from graphot.engine.costs import verdict
from graphot.graph.evaluation import Evaluation
from graphot.graph.tableau import Tableau
from graphot.model.errors import NoPathError, SettingsError
from graphot.model.levels import Level, find_level

if TYPE_CHECKING:
    import networkx as nx

Rival = str | Mapping[str, str]
"""A form at the far end of the span; `LEVEL=FORM`; or forms by level name."""


def final_form(rival: Rival, levels: Sequence[Level]) -> str:
    """A rival of a derivation, which can only be a form on the last of its levels."""
    given = _forms_of(rival, levels, len(levels) - 1)
    if given.keys() != {len(levels) - 1}:
        raise SettingsError(ONLY_DOWNWARDS)
    return levels[-1].canonical(given[len(levels) - 1])


def _forms_of(rival: Rival, levels: Sequence[Level], far_end: int) -> dict[int, str]:
    if not isinstance(rival, str | Mapping) or not (rival or rival == ""):
        raise SettingsError(f"A candidate is a form, or a dict of forms by level name, and not {rival!r}.")
    if not isinstance(rival, str):
        return {find_level(levels, name): form for name, form in rival.items()}
    name, equals, form = rival.partition("=")
    if equals and name.strip().lower() in (level.name.lower() for level in levels):
        return {find_level(levels, name.strip()): form}
    return {far_end: rival}


def derived_tableaus(
    speaker: Speaker,
    form: str,
    span: Span,
    rivals: Iterable[Rival],
    best: int | None,
    target: Rival | None,
    **layout: bool,
) -> StepTableaus:
    """With a target, they are those of its closest derivation."""
    request = speaker.grammar.request(form, span)
    levels = speaker.grammar.levels[request.top : request.bottom + 1]
    named = [final_form(rival, levels) for rival in ([rivals] if isinstance(rivals, str | Mapping) else rivals)]
    span = span if target is None else span._replace(to=final_form(target, levels))
    return speaker.derive(form, span).tableau(best, named=named, **layout)


class Contest:
    """The evaluation of a form, and of those of its candidates that a user names, under one and the same ranking."""

    def __init__(self, speaker: Speaker, form: str | nx.DiGraph, span: Span) -> None:
        self.speaker, self.span = speaker, span
        self.form = speaker.with_base(form) if isinstance(form, str) else form
        self.whole = speaker.evaluate(self.form, span)
        self.grammar = speaker.grammar

    def forms(self, rival: Rival) -> dict[int, str]:
        return {level: self.whole.levels[level].canonical(form) for level, form in self._given(rival).items()}

    def _given(self, rival: Rival) -> dict[int, str]:
        levels = self.whole.levels
        return _forms_of(rival, levels, self.whole.answer if isinstance(self.form, str) else len(levels) - 1)

    def name(self, rival: Rival) -> str:
        levels = self.whole.levels
        return " ".join(levels[n].bracketed(levels[n].bare(form)) for n, form in sorted(self._given(rival).items()))

    def part(self, rival: Rival) -> Evaluation:
        """The evaluation of the paths that have the rival's forms."""
        levels, given = self.whole.levels, self._given(rival)
        if isinstance(self.form, str):
            request = self.grammar.request(self.form, self.span)
            forms = dict(request.given)
            for level, form in given.items():
                if not request.top <= level <= request.bottom:
                    raise SettingsError(f"The level {levels[level].name} is outside the span.")
                if forms.setdefault(level, levels[level].canonical(form)) != levels[level].canonical(form):
                    raise SettingsError(
                        f"The form on {levels[level].name} is already given. Name one on another level: LEVEL=FORM."
                    )
            lattice = self.grammar.candidates(request.of(request.top, request.bottom, forms))
        else:
            from graphot.graph.trellis import lattice_of, through

            named = {levels[level].name: levels[level].bare(form) for level, form in given.items()}
            lattice, _ = lattice_of(through(self.form, named), self.span.to)
        part = Evaluation(lattice, self.whole.ranking, levels)
        if _is_outsider(self.whole, part):
            raise NoPathError(f"Comprehension searches the known inputs, and none gives {self.name(rival)}.")
        return part

    def tableau(self, rivals: Iterable[Rival], best: int | None, target: Rival | None, **layout: bool) -> Tableau:
        """Each rival, and the target, has its best path."""
        if layout["indices"] and not (isinstance(self.form, str) and self.grammar.written.gens):
            raise SettingsError("Indices need a form and sub-GENs. Listed candidates do not say what corresponds.")
        named = [self.part(rival).best(1)[0] for rival in ([rivals] if isinstance(rivals, str | Mapping) else rivals)]
        parse = None if target is None else self.part(target).best(1)[0]
        return self.whole.tableau(best, named=named, target=parse, **layout)

    def trellis(self, limit: int, best: int) -> nx.DiGraph:
        from graphot.graph.trellis import through

        if isinstance(self.form, str):
            return self.speaker.trellis(self.form, self.span, limit, best)
        last, to = self.whole.levels[-1], self.span.to
        return self.form if to is None else through(self.form, {last.name: last.bare(to)})


def _is_outsider(whole: Evaluation, part: Evaluation) -> bool:
    """Whether `part` shows that it is no part of the `whole`, by beating its winner or by having marks that it lacks.

    That can happen because any input can be parsed, while comprehension searches only the known ones.
    """
    path = part.best(1)[0]
    found = verdict(path.violations, whole.best(1)[0].violations, whole.ranking)
    return bool(found and found.excess < 0) or not path.violations.keys() <= whole.ranking.index.keys()
