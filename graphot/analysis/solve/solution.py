"""What `solve` finds: the analyses of a data set, or data that no grammar gets right together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from graphot.analysis.solve.analysis import Analysis
from graphot.analysis.solve.bias import BIASES
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import LimitError, SettingsError
from graphot.model.levels import Level
from graphot.model.settings import Settings

MOST_ANALYSES = 1_000
MOST_COMPARED = 20
CUT_SHORT = "The search was cut short, so fewer of these data may conflict too."


@dataclass(frozen=True)
class SolveOptions:
    """One analysis is wanted, or `every` one up to a `limit`."""

    every: bool
    limit: int | None
    commonest: bool
    seconds: float
    bias: str | None

    def __post_init__(self) -> None:
        limits.check_count("limit", self.limit)
        if not self.seconds > 0:
            raise SettingsError(f"seconds is above 0, not {self.seconds}.")
        if self.bias not in (None, *BIASES):
            raise SettingsError(f"`bias` is {' or '.join(BIASES)}, not '{self.bias}'.")


@dataclass(frozen=True, repr=False)
class Solution(Sequence[Analysis]):
    """A sequence of analyses. If it is empty, `conflict` has data that cannot all be right, though any fewer can.

    `variable` are the inputs that have several outputs in the data. `complete` is false if a limit cut the list short.
    """

    analyses: list[Analysis]
    levels: tuple[Level, ...]
    decision: str
    conflict: list[Datum] = field(default_factory=list)
    variable: list[str] = field(default_factory=list)
    complete: bool = True

    def __len__(self) -> int:
        return len(self.analyses)

    def __getitem__(self, index: int) -> Analysis:  # type: ignore[override]
        return self.analyses[index]

    def why_none(self) -> str:
        """The data that conflict, in words.

        >>> graphot.load("devoicing").using([("bid", "bit"), ("bid", "bid")]).solve().why_none().splitlines()[0]
        'No ranking fits the data. These 2 cannot be right together:'
        """
        what = "ranking" if self.decision == "ot" else "weighting"
        if len(self.conflict) == 1:
            lines = [f"No {what} fits the data. Each path of this datum is bounded, or ties with a wrong one:"]
        else:
            lines = [f"No {what} fits the data. These {len(self.conflict)} cannot be right together:"]
        for datum in self.conflict:
            forms = " ".join(self.levels[level].bracketed(form) for level, form in sorted(datum.forms.items()))
            lines.append(f"  {forms}" + (f"  ({datum.place})" if datum.place else ""))
        if self.variable:
            inputs = "1 input has" if len(self.variable) == 1 else f"{len(self.variable):,} inputs have"
            lines.append(
                f"The data vary: {inputs} several outputs, which one {what} gives only where candidates have the same "
                "marks. Keep each input's commonest output with `commonest`, or model the variation with fit or learn."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        more = [f"… and {len(self) - 10:,} more"] if len(self) > 10 else []
        return "\n\n".join([*map(repr, self.analyses[:10]), *more]) if self else self.why_none()


def question(datum: Datum, direction: str) -> tuple[str, str]:
    """The form that a datum gives to start from, and the answer that it wants."""
    forms = datum.input or datum.output, datum.output
    return forms[::-1] if direction == "comprehension" else forms


def _answers(data: Sequence[Datum], direction: str) -> list[dict[str, float]]:
    """For each datum, the counts of all the answers that the data give to its question."""
    counts: dict[tuple[int, int, str], dict[str, float]] = {}
    rivals = []
    for datum in data:
        asked, answer = question(datum, direction)
        rivals.append(answers := counts.setdefault((min(datum.forms), max(datum.forms), asked), {}))
        answers[answer] = answers.get(answer, 0) + datum.count
    return rivals


def error_from_variation(data: Sequence[Datum], direction: str) -> tuple[float, float]:
    """The error of a speaker who always gives the commonest answer, and of one who matches the data's frequencies."""
    total, least, matching = sum(datum.count for datum in data), 0.0, 0.0
    for datum, answers in zip(data, _answers(data, direction), strict=True):
        if datum.count:
            tokens = sum(answers.values())
            least += datum.count / total * (1 - max(answers.values()) / tokens)
            matching += datum.count / total * (1 - answers[question(datum, direction)[1]] / tokens)
    return least, matching


def commonest(data: Sequence[Datum], direction: str) -> list[Datum]:
    """The data that have the commonest answer to their question; the first, if several are as common."""
    rivals = _answers(data, direction)
    return [
        d for d, own in zip(data, rivals, strict=True) if question(d, direction)[1] == max(own, key=own.__getitem__)
    ]


def data_to_solve(data: Sequence[Datum], settings: Settings, options: SolveOptions) -> Sequence[Datum]:
    return commonest(data, settings.direction) if options.commonest else data


def with_analyses[T](
    solution: Solution, first: T, every: Iterator[T], made: Callable[[T], Analysis], options: SolveOptions
) -> Solution:
    """With a bias the most restrictive come first, and a single one is the best of the first few."""
    if options.every or options.limit:
        found = up_to(every, options.limit)
        analyses = list(map(made, found[: options.limit]))
        solution = replace(solution, complete=len(analyses) == len(found))
    else:
        analyses = [made(first)]
        with suppress(LimitError):
            analyses.extend(map(made, islice(every, MOST_COMPARED if options.bias else 0)))
    if options.bias:
        analyses.sort(key=lambda analysis: -analysis.restrictiveness)
    return replace(solution, analyses=analyses if options.every or options.limit else analyses[:1])


def up_to[T](analyses: Iterator[T], limit: int | None) -> list[T]:
    """All of them, or one more than the limit."""
    found: list[T] = []
    try:
        found.extend(islice(analyses, (limit or MOST_ANALYSES) + 1))
    except LimitError as error:
        raise LimitError(
            f"{error.message} Or ask for fewer with `limit`: it found {len(found):,}.", error.place
        ) from None
    if not limit and len(found) > MOST_ANALYSES:
        raise LimitError(f"There are over {MOST_ANALYSES:,} analyses. Ask for some with `limit`, which may be higher.")
    return found
