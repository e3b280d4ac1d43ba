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
    from graphot.graph.tabular import Tabular
    from graphot.learning.run import RunRecord

SHOWN_CONSTRAINTS = 30
_HEADINGS = {"low": "95% from", "high": "to", "chi_square": "χ² without"}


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


def print_tabular(result: Tabular[Any], json: bool, as_csv: bool, **figures: Any) -> None:
    if as_csv:
        print_rows(*result._cells(), json, as_csv)
    elif json:
        print_json({"rows": [row._asdict() for row in result], **figures})
    else:
        print(result)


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

    from graphot.analysis.richness import generosity
    from graphot.learning.summary import figures_of, mean_of
    from graphot.simulation.grids import OF_FITS

    about = {"run": run.number, "name": run.name, "experiment": run.experiment, "grammar": run.grammar.name}
    settings = asdict(run.settings)
    if run.result.kind == "fit":
        settings = {name: value for name, value in settings.items() if name in OF_FITS}
        figures = {"finished": True, "mean_error": run.learners[0].error, "weights": run.ranking().weights}
        return about | figures | run.result.details | {"settings": settings}
    if run.result.kind == "discover":
        figures = {"finished": True, "mean_error": run.learners[0].error}
        return about | figures | run.result.details | {"settings": {"seed": run.settings.seed}}
    return about | {
        "finished": run.result.finished,
        "errors": [learner.error for learner in run.learners],
        **figures_of(run.learners),
        "held_out_error": mean_of(run.learners, "held_out_error"),
        "mean_distance": mean_of(run.learners, "distance"),
        "held_out_distance": mean_of(run.learners, "held_out_distance"),
        "pathless": run.result.details.get("pathless", []),
        "generosity": more._asdict() if (more := generosity(run)) else None,
        "settings": settings,
    }


def heading(run: RunRecord) -> str:
    name, total = f" ({run.name})" if run.name else "", run.settings.learners
    if what := {"fit": "a fit", "discover": "a discovery"}.get(run.result.kind):
        return f"Run {run.number}{name} of {run.grammar.name}: {what}"
    done = "" if run.result.finished else f"unfinished, {len(run.learners):,} of "
    return f"Run {run.number}{name} of {run.grammar.name}: {done}{counted(total, 'learner')}"


def print_summary(store: Store, run: RunRecord, constraints: int | None = SHOWN_CONSTRAINTS) -> None:
    """The run's figures, and then the top `constraints` of its mean ranking."""
    from graphot.learning.summary import varies
    from graphot.learning.tables import mean_ranking

    print(f"{heading(run)}, in {store.database.name}")
    if not run.learners:
        return
    if run.result.kind == "fit":
        return print_fit(run, constraints)
    if run.result.kind == "discover":
        from graphot.discovery.report import as_text

        return print(f"\n{as_text(run)}")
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
    if more := found["generosity"]:
        print(
            "Besides the {heard:,} forms of up to {length} segments that she heard, the first learner allows "
            "{others:,}. There are {strings:,} such strings; 'graphot allows' lists hers.".format(**more)
        )
    print(_about_variation(run))
    ranking = mean_ranking(run)
    rows = ((name, f"{mean:8.2f}", f"{sd:6.2f}", f"{rank:5.1f}") for name, mean, sd, rank in ranking[:constraints])
    print_table(("constraint", "mean value", "sd", "mean rank"), rows)
    if constraints is not None and len(ranking) > constraints:
        print(f"… and {len(ranking) - constraints:,} more, which 'graphot runs show' lists")


def _figure(column: str, cell: Any) -> Any:
    """Four decimals, unless that would hide a slope that is small because its column is large."""
    if not isinstance(cell, float):
        return cell
    return format(cell, "8.2g" if column == "p" else "8.2e" if 1e-12 < abs(cell) < 1e-3 else "8.4f")


def print_fit(run: RunRecord, most: int | None) -> None:
    """The `most` heaviest weights, and the figures."""
    from graphot.analysis.inference import Estimates, estimates_of

    details, rows = run.result.details, sorted(estimates_of(run), key=lambda row: -abs(row.weight))
    columns, cells = Estimates(rows[:most])._cells()
    shown = ([_figure(name, cell) for name, cell in zip(columns, row, strict=True)] for row in cells)
    print_table([_HEADINGS.get(name, name) for name in columns], shown)
    if most and rows[most:]:
        print(f"… and {len(rows) - most:,} smaller ones, which 'graphot runs show' lists.")
    criteria = (
        f"{name} {details[name.lower()]:.2f}"
        for name in ("AIC", "AICc", "BIC")
        if details.get(name.lower()) is not None
    )
    print(f"\nLog-likelihood {details['log_likelihood']:.4f}, {', '.join(criteria)}.")
    print(f"Error {details['error']:.2%}, on {details['tokens']:,g} tokens.")
    if (distance := details.get("distance", details["error"])) != details["error"]:
        print(f"The data vary. The distance from their distribution is {distance:.2%}.")
    options = details["options"]
    if held := details["cross_validation"]:
        folds = options["folds"]
        print(f"Held out, over {folds} folds: log-likelihood {held['log_likelihood']:.4f}, error {held['error']:.2%}.")
        if "pathless" in held:
            print(f"{held['pathless']:,} held-out data have no path. They count in the error, not in the likelihood.")
    if grid := details.get("grid"):
        chosen = options["mean"], options["sd"]
        cells = [
            (
                own["mean"],
                own["sd"] or "inf",
                own["log_likelihood"],
                f"{own['error']:.2%}",
                "chosen" * ((own["mean"], own["sd"]) == chosen),
            )
            for own in grid
        ]
        print_table(("mean", "sd", "held-out log-likelihood", "error", ""), cells)
    if (test := details.get("test")) and test["tokens"]:
        likelihood = (
            f"{test['impossible']:,} are impossible"
            if test["impossible"]
            else f"log-likelihood {test['log_likelihood']:.4f}"
        )
        print(f"Test data: {likelihood}, error {test['error']:.2%}, on {test['tokens']:,g} tokens.")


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
    are_fits = all(run.result.kind == "fit" for run in runs)
    if json:
        return print_json(
            {"runs": [summary(run) | (row if are_fits else {}) for run, row in zip(runs, rows, strict=True)]}
        )
    if are_fits:
        columns = [key for key in rows[0] if any(row[key] is not None for row in rows)]
        return print_table(columns, ([row[key] for key in columns] for row in rows))
    shown = []
    for row in rows:
        low, high = row.pop("success_low"), row.pop("success_high")
        rates = [key for key in ("mean_distance", "mean_error", "held_out_error", "success_rate") if key in row]
        percentages = {key: None if (rate := row.pop(key)) is None else f"{rate:.1%}" for key in rates}
        shown.append(row | percentages | {"95% interval": None if low is None else f"{low:.1%} to {high:.1%}"})
    print_table(list(shown[0]), (list(row.values()) for row in shown))
