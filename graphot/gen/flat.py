"""Lattices for grammars whose candidates are listed."""

from functools import cache

import numpy as np

from graphot.engine.bounding import unbounded_rows
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.tags import FormSymbol, Legend, Mark
from graphot.model.data import Request
from graphot.model.errors import NoPathError, suggestion
from graphot.model.marks import exact
from graphot.model.spec import Spec
from graphot.model.symbols import EDGE


class FlatCompiler:
    """A listed candidate's marks belong to its whole path, so they count whatever the span."""

    def __init__(self, spec: Spec) -> None:
        assert spec.tableaus is not None
        self.spec, self.forms, self.legend = spec, spec.tableaus.forms, Legend.of(spec.levels, spec.scale)
        violations, number = spec.tableaus.violations, self.legend.number
        rows, columns = np.nonzero(violations)
        self._kept = np.array([constraint.name not in spec.dropped for constraint in spec.constraints], bool)
        rows, columns = rows[self._kept[columns]], columns[self._kept[columns]]
        kinds, inverse = np.unique(
            self._parts(violations[rows, columns]) * violations.shape[1] + columns, return_inverse=True
        )
        marks = [divmod(kind, violations.shape[1]) for kind in kinds.tolist()]
        numbers = [
            number(Mark(spec.constraints[column].name, exact(parts / spec.scale), spec.constraints[column].home))
            for parts, column in marks
        ]
        self._marks = Ragged(
            offsets(np.bincount(rows, minlength=len(self.forms))), np.array(numbers, np.int32)[inverse]
        )
        self._rows, self._said = cache(self._rows_on), cache(self._said_on)

    def _parts(self, marks: np.ndarray) -> np.ndarray:
        return (marks if self.spec.scale == 1 else np.rint(marks * self.spec.scale)).astype(np.int64)

    def _rows_on(self, level: int) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, forms in enumerate(self.forms):
            rows.setdefault(forms[level], []).append(row)
        return rows

    def _said_on(self, level: int) -> Ragged:
        forms, said, symbols = np.empty(len(self.forms), np.int32), list[list[int]](), self.spec.levels[level].symbols
        for form, rows in self._rows(level).items():
            forms[rows] = len(said)
            said.append([self.legend.number(FormSymbol(level, symbol)) for symbol in symbols(form) or (EDGE,)])
        return Ragged.of(said).taken(forms)

    def rows(self, request: Request) -> list[int]:
        rows = None
        for level, form in request.given:
            rows = (
                self._rows(level).get(form, []) if rows is None else [r for r in rows if self.forms[r][level] == form]
            )
            if not rows:
                names = " and ".join(self.spec.levels[level].bracketed(text) for level, text in request.given)
                known, hint = list(self._rows(level)), ""
                if form not in known:
                    listed = ", ".join(f"'{text}'" for text in known[:5]) + (", …" if len(known) > 5 else "")
                    hint = (len(known) < 5_000 and suggestion(form, known)) or f" The forms there are {listed}."
                error = NoPathError(
                    f"No candidate has {names}. The last one is lost at level {self.spec.levels[level].name}.{hint}"
                )
                error.level = level
                raise error
        return rows or []

    def candidates(self, request: Request) -> Lattice:
        return self.lattice(request)

    def lattice(self, request: Request) -> Lattice:
        return self._lattice(request, np.array(self.rows(request)))

    def unbounded(self, request: Request) -> Lattice:
        """Without most candidates that another bounds, which lose under any ranking or positive weights."""
        assert self.spec.tableaus is not None
        rows = np.array(self.rows(request))
        marks = self._parts(self.spec.tableaus.violations[rows][:, self._kept]).astype(np.int32)
        return self._lattice(request, rows[unbounded_rows(marks)])

    def _lattice(self, request: Request, rows: np.ndarray) -> Lattice:
        tags = self._marks.taken(rows)
        for level in range(request.top, request.bottom + 1):
            tags = tags.paired(np.arange(len(rows)), self._said(level), rows)
        return Lattice.flat(tags, self.legend)
