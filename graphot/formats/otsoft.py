"""Writes tableaus for OTSoft and maxent.ot. `tableau_table` reads them."""

from collections.abc import Iterator

from graphot.formats.brackets import bracketed, join_candidate
from graphot.formats.listing import Candidate, candidates
from graphot.formats.table import delimited, safe_cell, spell_number
from graphot.model.errors import DataError
from graphot.model.spec import Spec


def write_otsoft(spec: Spec, notes: list[str]) -> list[str]:
    names = ["", "", "", *(constraint.name for constraint in spec.constraints)]
    shorts = {name: short for short, name in spec.short_names.items()}
    rows = [names, [shorts.get(name, name) for name in names], *_rows(spec, notes)]
    # OTSoft knows no quoting, but a cell that starts with a quote needs it to be read back.
    if any(cell.startswith('"') for row in rows for cell in row):
        notes.append("Cells that start with a quote are put in quotes, which OTSoft itself will show.")
        return delimited(rows, "\t")
    if wrong := next((cell for row in rows for cell in row if "\t" in cell), None):
        raise DataError(f"OTSoft cannot hold the tab in '{wrong}'.")
    return ["\t".join(row) for row in rows]


def write_maxent(spec: Spec, notes: list[str]) -> list[str]:
    rows = [
        ["Input", "Output", "Frequency", *(constraint.name for constraint in spec.constraints)],
        *_rows(spec, notes, repeating=True),
    ]
    return delimited([[safe_cell(cell) for cell in row] for row in rows], ",")


def _rows(spec: Spec, notes: list[str], repeating: bool = False) -> Iterator[list[str]]:
    if not spec.constraints:
        raise DataError("A tableau needs at least one constraint.")
    tableaus = candidates(spec)
    counts = _frequencies(spec, tableaus, notes)
    if spec.tableaus and spec.tableaus.violations.min(initial=0) < 0 == spec.tableaus.violations.max(initial=0):
        notes.append("All marks are negative, so they will be read back as penalties, unless with `rewards`.")
    for form, tableau in tableaus.items():
        for index, (path, marks) in enumerate(tableau):
            top, *rest = bracketed(spec.levels, (form, *path))
            if not top or not rest[-1]:
                raise DataError(f"A blank cell cannot stand for the empty form in the tableau of '{top}'. Use ∅.")
            frequency = spell_number(counts.get((form, index), 0))
            yield ["" if index and not repeating else top, join_candidate(rest), frequency, *map(str, marks)]


def _frequencies(spec: Spec, tableaus: dict[str, list[Candidate]], notes: list[str]) -> dict[tuple[str, int], float]:
    """A frequency is one candidate's, so a datum is kept only if it picks out one."""
    counts: dict[tuple[str, int], float] = {}
    lost = 0
    for datum in spec.data:
        given = {level: spec.levels[level].bare(form) for level, form in datum.forms.items()}
        form = given.pop(0, None)
        tableau = tableaus.get(form, []) if form is not None else []
        fits = [index for index, (path, _) in enumerate(tableau) if all(path[n - 1] == given[n] for n in given)]
        if form is not None and len(fits) == 1:
            counts[form, fits[0]] = counts.get((form, fits[0]), 0) + datum.count
        else:
            lost += 1
    if lost:
        notes.append(f"Left out: {lost} of the {len(spec.data)} data, which fit no candidate or several.")
    return counts
