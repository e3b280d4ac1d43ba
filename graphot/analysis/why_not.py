"""Why a form lost.

Elimination drops the last path to a form in the round that drops the best of them, so comparing that one path with
the winner names the constraint, however many candidates there are.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from graphot.compiled.contest import Contest, Rival, final_form
from graphot.derivation.branching import Branching
from graphot.derivation.closest import closest
from graphot.derivation.deriver import Successor
from graphot.derivation.result import Derivation, step_name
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
    In a derivation it is lost at a `step`, which may be that of a `stratum`.
    """

    outcome: Literal["wins", "ties", "loses", "impossible"]
    reason: str
    winner: Path
    path: Path | None = None
    constraints: list[str] = field(default_factory=list)
    level: str | None = None
    sub_gen: str | None = None
    probability: float | None = None
    step: int | None = None
    stratum: str | None = None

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


def why_not_derived(derivation: Derivation, loser: Rival) -> WhyNot:
    """The first step of the form's closest derivation that loses."""
    branching, winner = derivation.branching, derivation.winners[0]
    deriver, level = branching.deriver, winner.levels[-1]
    name = level.bracketed(output := final_form(loser, winner.levels))
    try:
        route = closest(branching, output)
    except NoPathError as error:
        sub_gen = _mapping(deriver.levels, error.level)
        return WhyNot(
            "impossible", f"{name} is not derived. {error.message}", winner, level=level.name, sub_gen=sub_gen
        )
    path = deriver.path(derivation.input, route)
    answer = WhyNot("loses", f"{name} loses at no step, but the winner's derivations add up to more.", winner, path)
    if path.forms[-1] in derivation.winning:
        others = [form for form in derivation.winning if level.given_as(form, [output]) != output]
        reason = f"{name} ties with {some(list(map(level.bracketed, others)))}." if others else f"{name} does win."
        answer = WhyNot("ties" if others else "wins", reason, winner, path)
    else:
        answer = next(_lost_steps(branching, route, answer, name), answer)
    if not derivation.ranking.maxent:
        return answer
    probability = sum(own for form, own in derivation.outputs.items() if level.given_as(form, [output]) == output)
    caveats = "".join(f" ({caveat})" for caveat in derivation.caveats())
    return replace(
        answer, reason=f"{answer.reason}\nIts probability is {probability:.4g}.{caveats}", probability=probability
    )


def _lost_steps(branching: Branching, route: list[Successor], whole: WhyNot, name: str) -> Iterator[WhyNot]:
    for number, move in enumerate(route, 1):
        evaluation, own = branching.ranker.evaluation(move.state), branching.deriver.candidate(move)
        if verdict(own.violations, (best := evaluation.best(1)[0]).violations, evaluation.ranking):
            source, (form, rival) = own.forms[0], (path.levels[-1].bracketed(path.forms[-1]) for path in (own, best))
            lost = _losing(form, evaluation, best, own)
            reason = (
                f"{name} is lost at {step_name(number, move.state)}, where {source} becomes {rival}.\n{lost.reason}"
            )
            stratum = move.state.ranking or None
            yield replace(lost, reason=reason, winner=whole.winner, path=whole.path, step=number, stratum=stratum)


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
