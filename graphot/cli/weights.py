"""Commands on probabilities: fit, predict and dominance."""

import math
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.learning import Name, axes_of
from graphot.cli.options import (
    DEFAULT_DB,
    Csv,
    Database,
    Jobs,
    Json,
    Question,
    open_store,
    with_grammar,
    with_ranking,
    with_settings,
)
from graphot.cli.output import print_json, progress_bar
from graphot.cli.reports import print_fit, print_tabular

SHOWN_WEIGHTS = 50


@app.command()
@with_grammar
@with_settings("strata", "direction", "seed")
def fit(
    grammar: Any,
    settings: dict[str, Any],
    sd: Annotated[
        float, typer.Option("--sd", metavar="N", help="The prior's standard deviation; inf for none.")
    ] = 10.0,
    mean: Annotated[float, typer.Option("--mean", metavar="N", help="The prior's mean.")] = 0.0,
    priors: Annotated[
        str | None, typer.Option("--priors", metavar="FILE", help="A table of constraint, mean, standard deviation.")
    ] = None,
    variances: Annotated[bool, typer.Option("--variances", help="That table's spreads are variances.")] = False,
    negative: Annotated[bool, typer.Option("--negative", help="Allow weights below zero.")] = False,
    folds: Annotated[int, typer.Option("--folds", metavar="N", help="Cross-validate with this many folds.")] = 0,
    restarts: Annotated[
        int | None,
        typer.Option(
            "--restarts",
            metavar="N",
            help="Further tries, from random weights; by default 4 where that is cheap.",
            show_default=False,
        ),
    ] = None,
    iterations: Annotated[int, typer.Option("--iterations", metavar="N", help="The most for each try.")] = 1_000,
    errors: Annotated[
        bool | None,
        typer.Option(
            "--errors/--no-errors", help="Standard errors; by default where they are cheap.", show_default=False
        ),
    ] = None,
    leave_out: Annotated[bool, typer.Option("--leave-out", help="Test each constraint by a fit without it.")] = False,
    scale: Annotated[
        list[str] | None,
        typer.Option(metavar="'CONSTRAINTS by COLUMN'", help="Shift weights with a column of the data."),
    ] = None,
    grid: Annotated[
        list[str] | None, typer.Option(metavar="sd=A,B", help="Pick sd or mean from these by cross-validation.")
    ] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Data that are only tested on.")] = None,
    name: Name = None,
    jobs: Jobs = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Fit MaxEnt weights to the data, and store them as a run."""

    # A database that cannot be opened is found out before the work is done.
    store = open_store(db, create=True)
    prior = {"sd": sd, "mean": mean, "priors": priors, "variances": variances, "negative": negative}
    more = {"errors": errors, "leave_out": leave_out, "scale": scale or (), "grid": axes_of(grid or []), "test": test}
    with progress_bar("Fitting", 1) as tell:
        run = grammar.fit(
            **prior, **more, folds=folds, restarts=restarts, iterations=iterations, jobs=jobs, progress=tell, **settings
        )
    number = store.save(run, name)
    if json:
        print_json({"run": number, "weights": run.weights, **run.details})
        return
    print_fit(run.record, SHOWN_WEIGHTS)
    print(f"Stored as run {number} in {db}.")


@app.command()
@with_ranking("rank", "strata", "decision", "noise", "seed", data=False)
def predict(
    asked: Question,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Inputs, or words for a grammar of one level.", show_default=False),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Pairs, forms, inputs or tableaus; by default the grammar's data."),
    ] = None,
    temperature: Annotated[float, typer.Option(metavar="N", help="Divides the weights of MaxEnt.")] = 1.0,
    draws: Annotated[int | None, typer.Option(metavar="N", help="For each input, under noise.")] = None,
    partial_order: Annotated[
        bool, typer.Option("--partial-order", help="Count the total orders that the file's rankings allow.")
    ] = False,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw observed or rated against predicted: .svg, .pdf, .png.")
    ] = None,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Show the probabilities of some data beside their observed shares."""
    from graphot.analysis.word_scores import WordScores

    options: dict[str, Any] = {
        "inputs": inputs,
        "temperature": temperature,
        "draws": draws,
        "partial_order": partial_order,
    }
    found = asked.grammar.predict(data, **options | asked.keywords)
    if plot is not None:
        found.draw().save(plot)
    if isinstance(found, WordScores):
        fit = found.correlation and found.correlation._asdict()
        return print_tabular(found, json, csv, log_likelihood=found.log_likelihood, correlation=fit)
    likelihood = found.log_likelihood if math.isfinite(found.log_likelihood) else None
    figures = {
        "log_likelihood": likelihood,
        "error": found.error,
        "impossible": len(found.impossible),
        "draws": found.draws,
    }
    print_tabular(found, json, csv, **figures)


@app.command()
@with_ranking("rank", "strata", "noise")
def dominance(asked: Question, json: Json = False, csv: Csv = False) -> None:
    """Show the probability of each pairwise ranking under noise."""
    found = asked.grammar.dominance(**asked.keywords)
    print_tabular(found, json, csv, noise=found.noise)
