"""Commands that read and manage stored runs."""

from typing import Annotated

import typer

from graphot.cli.app import app
from graphot.cli.learning import Name, train
from graphot.cli.options import DEFAULT_DB, Csv, Database, FormText, Jobs, Json, Scheduler, open_store
from graphot.cli.output import path_json, print_json, print_table
from graphot.cli.reports import heading, plain, print_comparison, print_rows, print_summary, summary

RunKey = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run's number or name; by default the latest.")]
RunKeys = Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs or experiments.")]
OneLearner = Annotated[int | None, typer.Option("--learner", metavar="N", help="Only this learner.")]

_VIEWS = """SELECT name AS view, (SELECT group_concat(c.name, ', ') FROM pragma_table_info(v.name) c) AS columns
FROM sqlite_master v WHERE type = 'view'"""
_RUNS = """SELECT run, name, experiment, grammar, kind, status, finished_learners AS learners, mean_error,
CASE kind WHEN 'learn' THEN success_rate END AS success_rate, created FROM runs ORDER BY run"""

runs_app = typer.Typer(rich_markup_mode=None)
app.add_typer(runs_app, name="runs")


@app.command()
def sql(
    query: Annotated[str | None, typer.Argument(help="Without one, the views are listed. '-' reads it.")] = None,
    parameters: Annotated[list[str] | None, typer.Argument(metavar="[VALUE]...", help="Text for each '?'.")] = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Ask the results database a read-only question."""
    from graphot.model.files import decode, normal

    if query == "-":
        query = decode(typer.get_binary_stream("stdin").read(), "standard input")
    print_rows(*open_store(db).query(query or _VIEWS, [normal(value) for value in parameters or ()]), json, csv)


@app.command()
def paths(
    run: RunKey = None,
    form: Annotated[str | None, typer.Option("--form", metavar="FORM", help="Only pairs with this form.")] = None,
    learner: OneLearner = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only each pair's commonest paths.")] = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Show the optimal path of each pair, with the share of learners behind each analysis."""
    stored = open_store(db).load(run, learner)
    pairs = [(datum, choices[:top]) for datum, choices in stored.analyses(form, learner)]
    if csv:
        columns = "input", "output", "count", "path", "learners", "share", "produce"
        rows = ((d.input, d.output, d.count, str(c.path), *c[1:]) for d, choices in pairs for c in choices)
        return print_rows(columns, rows, json, csv)
    if json:
        found = [
            {"input": datum.input, "output": datum.output, "count": datum.count}
            | {"paths": [path_json(path, learners=n, share=share, produce=right) for path, n, share, right in choices]}
            for datum, choices in pairs
        ]
        return print_json({"run": stored.number, "levels": stored.grammar.levels, "pairs": found})
    lines = [f"Run {stored.number} of {stored.grammar.name}: learner {learner}" if learner else heading(stored.record)]
    for datum, choices in pairs:
        lines.append(f"\n{datum.input} => {datum.output}" if datum.input else f"\n{datum.output}")
        for path, learners, share, produce in choices:
            wrong = f"  (not produced by {learners - produce:,} of {learners:,})" if produce < learners else ""
            lines.append(f"{share:7.1%}  {path}{wrong}")
    print("\n".join(lines))


@runs_app.callback(invoke_without_command=True)
def runs(context: typer.Context, db: Database = DEFAULT_DB, json: Json = False, csv: Csv = False) -> None:
    """List the stored runs, or show, compare, rename, delete or repeat them."""
    if context.invoked_subcommand:
        # These options mean the same before the subcommand as after it.
        context.default_map = {context.invoked_subcommand: {"db": db, "json": json, "csv": csv}}
    else:
        print_rows(*open_store(db).query(_RUNS), json, csv)


@runs_app.command()
def show(run: RunKey = None, db: Database = DEFAULT_DB, json: Json = False) -> None:
    """Show a run's results, its mean ranking and its settings."""
    from graphot.learning.tables import mean_ranking

    store = open_store(db)
    stored = store.load(run).record
    about = summary(stored)
    if json:
        keys = "constraint", "value", "sd", "rank"
        ranking = [dict(zip(keys, map(plain, row), strict=True)) for row in mean_ranking(stored)]
        return print_json(about | {"ranking": ranking})
    print_summary(store, stored, None)
    print()
    print_table(("setting", "value"), about["settings"].items())


@runs_app.command()
def compare(runs: RunKeys, db: Database = DEFAULT_DB, json: Json = False, csv: Csv = False) -> None:
    """Set runs side by side, with the settings in which they differ."""
    print_comparison([run.record for run in open_store(db).compare(*runs)], json, csv)


@runs_app.command()
def distributions(
    run: RunKey = None,
    learner: OneLearner = None,
    draws: Annotated[int | None, typer.Option(min=1, metavar="N", help="Productions of each input.")] = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Show how often the learners say each output, beside how often the data have it."""
    from graphot.learning.tables import Output, outputs

    rows = outputs(open_store(db).load(run, learner).record, learner, draws)
    if json or csv:
        return print_rows(Output._fields, rows, json, csv)
    shown = (
        (*row[:2], f"{row.observed:7.1%}", f"{row.learned:7.1%}", "held out" if row.held_out else "") for row in rows
    )
    print_table(("input", "output", "observed", "learned", ""), shown)


@runs_app.command()
def rename(
    run: Annotated[str, typer.Argument(help="A run or an experiment.")],
    name: str,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Give a run or an experiment a name."""
    open_store(db).rename(run, name)
    print_json({"name": name}) if json else print(f"{run} is now {name}")


@runs_app.command()
def delete(runs: RunKeys, db: Database = DEFAULT_DB, json: Json = False) -> None:
    """Delete runs or experiments for good."""
    numbers = open_store(db).delete(*runs)
    print_json({"deleted": numbers}) if json else print(f"Deleted run {', '.join(map(str, numbers))}")


@runs_app.command()
def repeat(
    run: RunKey = None,
    name: Name = None,
    db: Database = DEFAULT_DB,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Do a run again from the database alone, and say whether the results are the same."""
    from numpy import array_equal

    from graphot.store.resuming import repeated

    store = open_store(db)
    stored = store.load(run).record
    again = repeated(store.database, stored, name)
    train(store, [again], jobs, scheduler)
    same = all(array_equal(old.values, again.ranking(old.number).values, equal_nan=True) for old in stored.learners)
    if json:
        return print_json(summary(again) | {"same": same})
    print_summary(store, again)
    print(f"\nThe rankings {'are the same as' if same else 'differ from'} those of run {stored.number}.")


@runs_app.command()
def trellis(
    form: FormText,
    run: RunKey = None,
    learner: Annotated[int, typer.Option(metavar="N", help="Whose best paths a large trellis keeps.")] = 1,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most edges of a whole trellis.")] = 10_000,
    best: Annotated[int, typer.Option(min=1, metavar="N", help="The paths kept of a larger one.")] = 20,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Store an input's trellis with a run, for queries to walk."""
    store = open_store(db)
    number = store.save_trellis(form, run, learner, limit, best)
    print_rows(*store.query("SELECT * FROM trellises WHERE trellis = ?", [number]), json)
