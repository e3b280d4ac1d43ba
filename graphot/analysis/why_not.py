"""Why a form lost.

Elimination drops the last path to a form in the round that drops the best of them, so comparing that one path with
the winner names the constraint, however many candidates there are.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from graphot.compiled.contest import Contest, Rival
from graphot.engine.costs import verdict
from graphot.graph.evaluation import Evaluation
from graphot.graph.paths import Path
from graphot.model.errors import NoPathError
from graphot.model.levels import Level
from graphot.model.text import some


@dataclass(frozen=True, repr=False)
class WhyNot:
    """`path` is the best path that has the form, if there is one.

    Where the form loses, `constraints` are those that eliminate it, the weightiest first, and `level` is where the
    first of them gives its marks. Where it is impossible, `level` is the one that no sub-GEN could take it to.
    `sub_gen` names the mapping into that level, if the cause lies there. Under MaxEnt, `probability` is that of all
    paths that have the form, and it can lose although no constraint prefers the winner's best path to its own.
    """

    outcome: Literal["wins", "ties", "loses", "impossible"]
    reason: str
    winner: Path
    path: Path | None = None
    constraints: list[str] = field(default_factory=list)
    level: str | None = None
    sub_gen: str | None = None
    probability: float | None = None

    @property
    def constraint(self) -> str | None:
        """The first of the `constraints`, if there is one."""
        return self.constraints[0] if self.constraints else None

    def __repr__(self) -> str:
        lines = [self.reason]
        if self.path:
            lines.append(f"  its best path: {self.path}")
        if self.outcome in ("loses", "impossible"):
            lines.append(f"  the winner:    {self.winner}")
        return "\n".join(lines)


def why_not(contest: Contest, loser: Rival) -> WhyNot:
    name, whole = contest.name(loser), contest.whole
    try:
        return _compared(name, whole, contest.part(loser), contest.forms(loser))
    except NoPathError as error:
        sub_gen = None if contest.grammar.written.tableaus or not error.level else _mapping(whole.levels, error.level)
        reason, level = f"{name} is not a candidate. {error.message}", whole.levels[error.level].name
        return WhyNot("impossible", reason, whole.contestants(1)[0], level=level, sub_gen=sub_gen)


def _compared(name: str, whole: Evaluation, part: Evaluation, forms: Mapping[int, str]) -> WhyNot:
    """`part` has those paths of `whole` that have the `forms`, under the same ranking."""
    winner, path = whole.contestants(1)[0], part.best(1)[0]
    if not whole.adds_up:
        tied = verdict(path.violations, winner.violations, whole.ranking) is None
        return _winning(name, whole, winner, path, part.ties) if tied else _losing(name, whole, winner, path)
    probability, output = whole.probability(forms), winner.form_on(whole.levels[whole.answer])
    if winning := replace(whole, source=whole.optimal, open_ended=False).having(forms):
        answer = _winning(name, whole, winner, winning.best(1)[0], winning.candidates)
        chances = f"Its probability is {probability:.4g}."
    else:
        answer = _losing(name, whole, winner, path)
        rival = whole.levels[whole.answer].bracketed(output)
        chances = f"Its probability is {probability:.4g}, and that of {rival} is {whole.outputs[output]:.4g}."
    caveats = "".join(f" ({caveat})" for caveat in whole.caveats())
    return replace(answer, reason=f"{answer.reason}\n{chances}{caveats}", probability=probability)


def _winning(name: str, whole: Evaluation, winner: Path, path: Path, ties: int) -> WhyNot:
    if ties >= whole.ties:
        return WhyNot("wins", f"{name} does win.", winner, path)
    return WhyNot("ties", f"{name} ties: it has {ties:,} of the {whole.ties:,} optimal paths.", winner, path)


def _losing(name: str, whole: Evaluation, winner: Path, path: Path) -> WhyNot:
    ranking, weights = whole.ranking, whole.ranking.weights
    found = verdict(path.violations, winner.violations, ranking)
    if found is None or found.excess < 0:
        reason = f"{name} has a path that costs no more than the winner's, but the winner's paths add up to more."
        return WhyNot("loses", reason, winner, path)
    names = (name for tier in ranking.pools({*path.violations, *winner.violations}) for name in tier)
    harm = {constraint: weights[constraint] * path.excess(winner, constraint) for constraint in names}
    against = sorted((c for c in found.tier if harm[c] > 0), key=lambda c: -harm[c])
    home = next(mark.home for mark in whole.source.marks() if mark.constraint == against[0])
    level, sub_gen = whole.levels[home.level].name, _mapping(whole.levels, home.level) if home.mapping else None
    where = f"in {sub_gen}" if sub_gen else f"on {level}"
    marks = f"{path.violations.get(against[0], 0)} against the winner's {winner.violations.get(against[0], 0)}"
    if ranking.decision == "ot":
        reason = f"{name} is eliminated by {against[0]}, {where} (marks: {marks})."
        reason += f" Tied with it, and also against this form: {some(against[1:], 5)}." if against[1:] else ""
    else:
        reason = f"{name} costs {found.excess:.4g} more than the winner, most of all through {against[0]}, {where} "
        reason += f"(marks: {marks}; weight {weights[against[0]]:.4g})."
    friends = [c for c in harm if harm[c] < 0]
    reason += f"\nIn its favour: {some(friends, 5)}." if friends else "\nNo constraint prefers its best path."
    return WhyNot("loses", reason, winner, path, against, level, sub_gen)


def _mapping(levels: Sequence[Level], level: int) -> str:
    return f"{levels[level - 1].name} => {levels[level].name}"
