"""What the readers of tableaus share: from names, candidates and marks to a grammar, and back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from graphot.formats.brackets import shared_brackets
from graphot.model import limits
from graphot.model.constraints import Constraint, Home, sounds_faithful
from graphot.model.data import Datum
from graphot.model.errors import DataError, LimitError, Place
from graphot.model.files import Files
from graphot.model.levels import Level
from graphot.model.marks import exact, finest_scale
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Order, Spec, Tableaus

MOST_ROUNDING = 1e-3


@dataclass
class Listing:
    """A file's tableaus as they were typed.

    Candidate i belongs to `inputs[owners[i]]`, and has `paths[i]` on the further levels and a row of `marks`. Each of
    `attested` is a tableau's number, with a datum that lacks its input. `fixed` holds pairs of indices into `names`,
    higher first.
    """

    file: str
    names: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    paths: list[tuple[str, ...]] = field(default_factory=list)
    marks: Any = field(default_factory=list)
    attested: list[tuple[int, Datum]] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)
    plasticities: list[float] = field(default_factory=list)
    fixed: list[tuple[int, int]] = field(default_factory=list)
    settings: Settings = field(default_factory=Settings)
    level_names: list[str] = field(default_factory=list)
    short_names: list[str] = field(default_factory=list)

    def spec(self) -> Spec:
        levels = self._levels()
        bare = [{form: level.bare(form) for form in forms} for level, forms in zip(levels, self._forms(), strict=True)]
        inputs = unique(bare[0][form] for form in self.inputs)
        names = unique(self.names)
        forms = [
            (inputs[owner], *(bare[level][form] for level, form in enumerate(path, 1)))
            for owner, path in zip(self.owners, self.paths, strict=True)
        ]
        data = [
            replace(datum, forms={0: inputs[owner]} | {n: levels[n].bare(form) for n, form in datum.forms.items()})
            for owner, datum in self.attested
        ]
        shorts = self.short_names or names
        return Spec(
            PurePath(self.file).stem,
            levels,
            tuple(
                Constraint(name, Home(len(levels) - 1, sounds_faithful(name, short)))
                for name, short in zip(names, shorts, strict=True)
            ),
            tableaus=Tableaus(
                forms, np.asarray(self.marks, getattr(self.marks, "dtype", np.int32)).reshape(len(forms), len(names))
            ),
            starts=tuple(map(Assignment, names, self.starts, strict=False)),
            plasticities=tuple(a for a in map(Assignment, names, self.plasticities, strict=False) if a.value != 1),
            fixed=tuple(Order(((names[high],), (names[low],))) for high, low in self.fixed),
            data=tuple(data),
            settings=self.settings,
            short_names={
                short: name
                for name, short in zip(names, shorts, strict=True)
                if short and short not in names and shorts.count(short) == 1
            },
        )

    def data(self, levels: Sequence[Level]) -> list[Datum]:
        """The attested inputs and outputs, for a grammar with these levels."""
        inputs = self.inputs
        if levels[0].kind == "wholes":
            top = self._levels()[0]
            inputs = [top.bracketed(form) for form in unique(map(top.bare, inputs))]
        return [
            replace(datum, forms={0: inputs[owner], len(levels) - 1: datum.forms[max(datum.forms)]})
            for owner, datum in self.attested
        ]

    def _forms(self) -> list[set[str]]:
        return [set(self.inputs), *map(set, zip(*self.paths, strict=False))]

    def _levels(self) -> tuple[Level, ...]:
        if not self.paths:
            raise DataError("This grammar has no candidates.", Place(self.file))
        if len(self.paths[0]) >= limits.LEVELS:
            raise LimitError(f"The candidates are past the limit of {limits.LEVELS} levels.", Place(self.file))
        names = self.level_names or ["Input", *["Hidden"] * (len(self.paths[0]) - 1), "Output"]
        return tuple(map(Level, unique(names, "{}{}"), map(shared_brackets, self._forms()), strict=False))


def unique(names: Iterable[str], numbered: str = "{} ({})") -> list[str]:
    """The names, with each repeat numbered from 2."""
    result = list(names)
    taken = set(result)
    seen: Counter[str] = Counter()
    for index, name in enumerate(result):
        seen[name] += 1
        if seen[name] > 1:
            while numbered.format(name, seen[name]) in taken:
                seen[name] += 1
            result[index] = numbered.format(name, seen[name])
            taken.add(result[index])
    return result


def checked_marks(value: float, place: Place) -> float:
    if abs(value) > limits.MARKS:
        raise LimitError(f"{value:g} violations are past the limit of {limits.MARKS:,}.", place)
    return value if value % 1 else int(value)


def rounded_marks(marks: np.ndarray, place: Place, files: Files) -> np.ndarray:
    """With as many decimals as the engine can keep beside the largest mark."""
    if marks.dtype.kind != "f":
        return marks
    largest = np.abs(marks).max(axis=0, initial=0)
    places = len(str(finest_scale(largest.max(initial=0)))) - 1
    errors = np.abs((rounded := marks.round(places)) - marks).max(axis=0, initial=0)
    if (errors > MOST_ROUNDING * largest).any():
        message = "Some constraints' marks are too small beside the others. Multiply them by a power of ten."
        raise LimitError(message, place)
    if errors.max(initial=0) > 1e-12:
        files.note(f"Marks are rounded to {places} decimals.", place)
    return rounded


Candidate = tuple[tuple[str, ...], list[float]]


def candidates(spec: Spec) -> dict[str, list[Candidate]]:
    """Each input's candidates: their forms on the further levels, and their marks."""
    if spec.tableaus is None:
        raise DataError("Only a grammar whose candidates are listed can be written as tableaus.")
    violations, tableaus = spec.tableaus.violations, dict[str, list[Candidate]]()
    for wrong in violations[abs(violations) > limits.MARKS][:1].tolist():
        checked_marks(wrong, Place(spec.name))
    for forms, marks in zip(spec.tableaus.forms, violations.tolist(), strict=True):
        marks = list(map(exact, marks)) if violations.dtype.kind == "f" else marks
        tableaus.setdefault(forms[0], []).append((forms[1:], marks))
    return tableaus


def values(spec: Spec, assignments: Sequence[Assignment], default: float) -> list[float]:
    """A number for each constraint, from assignments by exact name."""
    given = {item.target: item.value({}) if callable(item.value) else item.value for item in assignments}
    return [given.get(constraint.name, default) for constraint in spec.constraints]
