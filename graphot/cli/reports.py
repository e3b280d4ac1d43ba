"""How runs and the answers to queries are printed."""

from __future__ import annotations

import csv
import math
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from graphot.cli.output import print_json, print_table
from graphot.model.errors import SettingsError
from graphot.model.text import counted

if TYPE_CHECKING:
    from graphot.api.store import Store
    from graphot.learning.run import RunRecord

SHOWN_CONSTRAINTS = 30


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], json: bool, as_csv: bool = False) -> None:
    if json and as_csv:
        raise SettingsError("Choose --json or --csv, not both.")
    cells = [[plain(cell) for cell in row] for row in rows]
    if json:
        print_json({"columns": columns, "rows": cells})
    elif as_csv:
        from graphot.formats import safe_cell

        safe = ([safe_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (columns, *cells))
        # The writer quotes only the line ends that it uses itself, so it must use both.
        sys.stdout.reconfigure(newline="")  # type: ignore[union-attr]
        csv.writer(sys.stdout).writerows(safe)
    elif columns:
        print_table(columns, cells)


def plain(cell: Any) -> Any:
    """JSON has no bytes and no infinity."""
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return cell.hex()
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def summary(run: RunRecord) -> dict[str, Any]:
    from dataclasses import asdict

    from graphot.learning.summary import figures_of, mean_of

    return {
        "run": run.number,
        "name": run.name,
        "experiment": run.experiment,
        "grammar": run.grammar.name,
        "finished": run.result.finished,
        "errors": [learner.error for learner in run.learners],
        **figures_of(run.learners),
        "held_out_error": mean_of(run.learners, "held_out_error"),
        "mean_distance": mean_of(run.learners, "distance"),
        "held_out_distance": mean_of(run.learners, "held_out_distance"),
        "pathless": run.result.details.get("pathless", []),
        "settings": asdict(run.settings),
    }


def heading(run: RunRecord) -> str:
    name, total = f" ({run.name})" if run.name else "", run.settings.learners
    done = "" if run.result.finished else f"unfinished, {len(run.learners):,} of "
    return f"Run {run.number}{name} of {run.grammar.name}: {done}{counted(total, 'learner')}"


def print_summary(store: Store, run: RunRecord, constraints: int | None = SHOWN_CONSTRAINTS) -> None:
    """The run's figures, and then the top `constraints` of its mean ranking."""
    from graphot.learning.summary import varies
    from graphot.learning.tables import mean_ranking

    print(f"{heading(run)}, in {store.database.name}")
    if not run.learners:
        return
    found = summary(run)
    if varies(run.learners):
        print(f"Mean distance   {found['mean_distance']:.1%} from the distribution of the data, which vary")
    print(f"Mean error      {found['mean_error']:.1%}")
    if found["held_out_error"] is not None:
        pathless = len(found["pathless"])
        why = f" ({pathless:,} of the {len(run.result.test):,} test data have no path)" if pathless else ""
        print(f"Held-out error  {found['held_out_error']:.1%}{why}")
        if found["held_out_distance"] not in (None, found["held_out_error"]):
            print(f"Its distance    {found['held_out_distance']:.1%}")
    print("Success rate    {success_rate:.1%} (95% interval {success_low:.1%} to {success_high:.1%})".format(**found))
    print(_about_variation(run))
    ranking = mean_ranking(run)
    rows = ((name, f"{mean:8.2f}", f"{sd:6.2f}", f"{rank:5.1f}") for name, mean, sd, rank in ranking[:constraints])
    print_table(("constraint", "mean value", "sd", "mean rank"), rows)
    if constraints is not None and len(ranking) > constraints:
        print(f"… and {len(ranking) - constraints:,} more, which 'graphot runs show' lists")


def _about_variation(run: RunRecord) -> str:
    """Where the data themselves cause errors, the figure alone would look like a failure to learn."""
    if run.settings.direction == "both":
        return ""
    from graphot.analysis.solve.solution import error_from_variation

    least, matching = error_from_variation(run.result.data, run.settings.direction)
    if not matching or matching < run.settings.success:
        return ""
    return (
        f"The data vary, so the expected error is at least {least:.1%}, "
        f"and {matching:.1%} for a learner who matches their frequencies.\n"
    )


def print_comparison(runs: list[RunRecord], json: bool, as_csv: bool = False) -> None:
    from graphot.simulation.grids import comparison

    rows = comparison(runs)
    if as_csv:
        return print_rows(list(rows[0]), (list(row.values()) for row in rows), json, as_csv)
    if json:
        return print_json({"runs": [summary(run) for run in runs]})
    shown = []
    for row in rows:
        low, high = row.pop("success_low"), row.pop("success_high")
        rates = [key for key in ("mean_distance", "mean_error", "held_out_error", "success_rate") if key in row]
        percentages = {key: None if (rate := row.pop(key)) is None else f"{rate:.1%}" for key in rates}
        shown.append(row | percentages | {"95% interval": None if low is None else f"{low:.1%} to {high:.1%}"})
    print_table(list(shown[0]), (list(row.values()) for row in shown))
