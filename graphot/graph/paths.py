"""Reading candidates off a lattice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from sys import intern
from typing import NamedTuple

from graphot.engine.lattice import Lattice
from graphot.engine.tags import FormSymbol, Legend, Mark, Note
from graphot.model.errors import LimitError
from graphot.model.levels import Level
from graphot.model.marks import exact
from graphot.model.symbols import Form, Symbol


class Pass(NamedTuple):
    """One step of a derivation: an evaluation that leads to a `level`, under the ranking of a `stratum` if any."""

    level: str
    stratum: str
    input: str
    output: str
    violations: dict[str, float]


@dataclass(frozen=True, slots=True)
class Path:
    """One candidate: a form on each level of a span, its marks, and the choices (`steps`) that link its forms.

    `symbols` has the same forms with the roles of their segments, for a path that was not read from a database.
    A derivation has the marks of all its `passes` together.
    """

    forms: tuple[str, ...]
    violations: dict[str, float] = field(hash=False)
    steps: tuple[Note, ...] = field(default=(), repr=False)
    levels: tuple[Level, ...] = field(default=(), repr=False, compare=False)
    symbols: tuple[Form, ...] = field(default=(), repr=False, compare=False)
    passes: tuple[Pass, ...] = field(default=(), repr=False, hash=False)

    def form_on(self, level: Level) -> str:
        """Its form on one of its `levels`.

        >>> path = graphot.load("devoicing").evaluate("bid").winners[0]
        >>> path.form_on(path.levels[-1])
        'bit'
        """
        return self.forms[[own.name for own in self.levels].index(level.name)]

    def excess(self, other: Path, constraint: str) -> float:
        """How many more marks it has than another path.

        >>> first, second = graphot.load("devoicing").evaluate("bid").best(2)
        >>> second.excess(first, "Ident(voi)")
        1
        """
        return exact(self.violations.get(constraint, 0) - other.violations.get(constraint, 0))

    def __str__(self) -> str:
        if not self.passes:
            return " ".join(level.bracketed(form) for level, form in zip(self.levels, self.forms, strict=True))
        pieces = []
        for level, form in zip(self.levels, self.forms, strict=True):
            # Of a phrase, the steps on single words are left out.
            outputs = [
                own.output for own in self.passes if own.level == level.name and ("#" in own.output) >= ("#" in form)
            ]
            pieces += [*[output for output, _ in groupby([*outputs, form])][:-1], level.bracketed(form)]
        return " → ".join(pieces)


def read_tags(tags: Iterable[int], legend: Legend, levels: Sequence[Level]) -> Path:
    """`levels` are all of the grammar's; the path has those that its tags say something on."""
    symbols: dict[int, list[Symbol]] = {}
    violations: dict[str, float] = {}
    steps: list[Note] = []
    for tag in map(legend.tags.__getitem__, tags):
        if type(tag) is FormSymbol:
            symbols.setdefault(tag.level, []).append(tag.symbol)
        elif type(tag) is Mark:
            violations[tag.constraint] = violations.get(tag.constraint, 0) + tag.times
        elif type(tag) is Note:
            steps.append(tag)
    span = sorted(symbols)
    said = tuple(tuple([symbol for symbol in symbols[level] if symbol.text]) for level in span)
    forms = tuple(intern(levels[level].spell(form)) for level, form in zip(span, said, strict=True))
    violations = {name: marks for name, times in violations.items() if (marks := exact(times))}
    steps.sort(key=lambda step: step.level)
    return Path(forms, violations, tuple(steps), tuple(levels[level] for level in span), said)


def read_paths(lattice: Lattice, paths: Iterable[Sequence[int]], levels: Sequence[Level]) -> Iterator[Path]:
    """The candidates that these sequences of arcs stand for."""
    for arcs in paths:
        yield read_tags((tag for arc in arcs for tag in lattice.tags.row(arc).tolist()), lattice.legend, levels)


def distinct_forms(lattice: Lattice, level: int, limit: int) -> list[Form]:
    """The forms that a lattice's paths have on a level, if there are at most `limit`."""
    tags = lattice.legend.tags
    reached: list[dict[Form, None]] = [{} for _ in range(lattice.final + 1)]
    reached[0][()] = None
    for source, target, row in zip(
        lattice.sources.tolist(), lattice.targets.tolist(), lattice.tags.rows(), strict=True
    ):
        said = (tag for tag in map(tags.__getitem__, row) if isinstance(tag, FormSymbol) and tag.level == level)
        piece = tuple(tag.symbol for tag in said if tag.symbol.text)
        reached[target] |= dict.fromkeys(form + piece for form in reached[source])
        if len(reached[target]) > limit:
            raise LimitError(f"There are more than {limit:,} different forms.")
    return list(reached[-1])
