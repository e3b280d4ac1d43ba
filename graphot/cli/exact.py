"""Commands that give exact answers: solve, typology and fit."""

import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import DEFAULT_DB, Database, DataFile, Jobs, Json, open_store, with_grammar, with_settings
from graphot.cli.output import path_json, print_json, print_table, progress_bar, with_flags
from graphot.model import limits
from graphot.model.errors import SettingsError
from graphot.model.text import counted

SHOWN_WEIGHTS = 50
WIDEST_TABLE = 8


Limit = Annotated[int | None, typer.Option("--limit", metavar="N", help="List at most this many.", show_default=False)]


def _grammar_json(found: Any) -> dict[str, Any]:
    """Of an analysis or a language."""
    return {"strata": found.strata} | ({} if found.weights is None else {"weights": found.weights})


def _print_block(title: str, lines: Iterable[str]) -> None:
    print(title, *(f"  {line}" for line in lines), sep="\n")


@app.command()
@with_grammar
@with_settings("decision", "strata", "direction")
def solve(
    grammar: Any,
    settings: dict[str, Any],
    data: DataFile = None,
    every: Annotated[bool, typer.Option("--all", help="List every analysis, with its necessary rankings.")] = False,
    limit: Limit = None,
    commonest: Annotated[bool, typer.Option("--commonest", help="Keep only each input's commonest output.")] = False,
    by: Annotated[
        str | None, typer.Option("--by", metavar="COLUMN", help="Solve apart for each value in this column of --data.")
    ] = None,
    hasse: Annotated[
        str | None, typer.Option("--hasse", metavar="FILE", help="Draw the necessary rankings: .svg, .pdf, .png, .dot.")
    ] = None,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="N", help="Give up after this long.")
    ] = limits.SOLVER_SECONDS,
    json: Json = False,
) -> None:
    """Find a ranking or weights that fit the data, or data that conflict."""
    options = {"all": every, "limit": limit, "commonest": commonest, "seconds": seconds, **settings}
    if by is not None and data is None:
        raise SettingsError("--by names a column of a data file. Name the file with --data.")
    solutions = {"": grammar.solve(**options)} if by is None else grammar.solve_each(data, by, **options)
    listing = every or limit is not None
    if hasse is not None:
        _draw(solutions, hasse)
    if json:
        sets = {name: _solution_json(found, listing or hasse is not None) for name, found in solutions.items()}
        analyses = [{"set": name} | analysis for name, found in sets.items() for analysis in found["analyses"]]
        summary = {name: found | {"analyses": len(found["analyses"])} for name, found in sets.items()}
        print_json(sets[""] if by is None else {"analyses": analyses, "sets": summary})
    elif by is None:
        _print_solution(solutions[""], listing)
    else:
        _print_sets(solutions, by, listing)


def _draw(solutions: dict[str, Any], file: str) -> None:
    from graphot.draw.hasse import hasse

    diagrams = {
        f"{name}: analysis {number}" if name else f"Analysis {number}": analysis.necessary
        for name, solution in solutions.items()
        for number, analysis in enumerate(solution, 1)
    }
    if diagrams:
        hasse(diagrams).save(file)
    else:
        print(f"There is no analysis to draw, so {file} is not written.", file=sys.stderr)


def _solution_json(solution: Any, necessary: bool) -> dict[str, Any]:
    analyses = [
        _grammar_json(analysis)
        | {"paths": [path_json(path, ties=ties) for path, ties in zip(analysis.paths, analysis.ties, strict=True)]}
        | ({"necessary": analysis.necessary} if necessary else {})
        for analysis in solution
    ]
    conflict = [{"input": datum.input, "output": datum.output} for datum in solution.conflict]
    return {"analyses": analyses, "complete": solution.complete, "conflict": conflict, "variable": solution.variable}


def _print_solution(solution: Any, listing: bool) -> None:
    from graphot.analysis.solve.solution import path_lines
    from graphot.draw.hasse import hasse_lines

    if not solution:
        print(with_flags(solution.why_none()))
        return
    for number, analysis in enumerate(solution, 1):
        _print_block(f"Analysis {number}" if listing else "Paths", path_lines(analysis.paths, analysis.ties))
        if (weights := analysis.weights) is None:
            _print_block("Strata", (f"{n}. {', '.join(names)}" for n, names in enumerate(analysis.strata, 1)))
        else:
            _print_block("Weights", (f"{weights[names[0]]:3.0f}  {', '.join(names)}" for names in analysis.strata))
        if listing:
            _print_block("Necessary", hasse_lines(analysis.necessary) or ["No constraint must be above another."])
            print()
    if listing:
        count = counted(len(solution), "analysis", "analyses")
        print(f"{count} in all." if solution.complete else f"{count}, and there are more.")


def _print_sets(solutions: dict[str, Any], column: str, listing: bool) -> None:
    from graphot.analysis.solve.solution import ranking_line

    for name, solution in solutions.items():
        if solution and not listing:
            print(f"{column} {name}: {ranking_line(solution[0].strata, solution[0].weights)}")
        else:
            print(f"{column} {name}:")
            _print_solution(solution, listing)
    print(f"{sum(map(bool, solutions.values())):,} of {len(solutions):,} data sets have an analysis.")


@app.command()
@with_grammar
@with_settings("decision", "strata", "seed")
def typology(
    grammar: Any,
    settings: dict[str, Any],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="By default the grammar's own.", show_default=False)
    ] = None,
    contenders: Annotated[
        bool, typer.Option("--contenders", help="List each input's candidates that can win, in place of languages.")
    ] = False,
    hidden: Annotated[bool, typer.Option("--hidden", help="Tell languages apart by hidden structure too.")] = False,
    ties: Annotated[
        str, typer.Option(metavar="together|apart", help="Tied outputs make one language, or one each.")
    ] = "together",
    limit: Limit = None,
    json: Json = False,
) -> None:
    """List the languages that some ranking or weighting yields, or each input's contenders."""
    from graphot.analysis.typology import typology_inputs

    if contenders:
        found = {
            form: grammar.typology([form], hidden=True, ties=ties, limit=limit, **settings)
            for form in inputs or typology_inputs(grammar.compiled)
        }
        _show_contenders(found, json)
        return
    languages = grammar.typology(inputs or None, hidden=hidden, ties=ties, limit=limit, **settings)
    if json:
        listed = [
            {"outputs": language.outputs, "analyses": language.analyses}
            | _grammar_json(language)
            | {"paths": [path_json(winner.path, ties=winner.ties) for winner in language.winners.values()]}
            for language in languages
        ]
        print_json({"inputs": languages.inputs, "languages": listed, "complete": languages.complete})
    else:
        _print_languages(languages, hidden, grammar.compiled.levels)


def _show_contenders(found: dict[str, Any], json: bool) -> None:
    winners = {form: [w for language in each for w in language.winners.values()] for form, each in found.items()}
    if json:
        listed = {
            form: [path_json(winner.path, ties=winner.ties, outputs=winner.outputs) for winner in each]
            for form, each in winners.items()
        }
        print_json({"contenders": listed, "complete": all(each.complete for each in found.values())})
        return
    for form, each in winners.items():
        more = "" if found[form].complete else ", and there may be more"
        _print_block(f"{form}: {len(each):,} can win{more}", map(repr, each))


def _print_languages(languages: Any, hidden: bool, levels: Any) -> None:
    from graphot.analysis.solve.solution import ranking_line

    if hidden or len(languages.inputs) > WIDEST_TABLE:
        for number, language in enumerate(languages, 1):
            pairs = (f"{form} => {output}" for form, output in language.outputs.items())
            lines = map(repr, language.winners.values()) if hidden else pairs
            _print_block(f"Language {number}: {ranking_line(language.strata, language.weights)}", lines)
    else:
        rows = (
            [number, *language.outputs.values(), ranking_line(language.strata, language.weights)]
            for number, language in enumerate(languages, 1)
        )
        print_table(["", *map(levels[0].bracketed, languages.inputs), "for example"], rows)
    print(f"{languages.summary}.")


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
    jobs: Jobs = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Fit MaxEnt weights to the data, and store them as a run."""

    # A database that cannot be opened is found out before the work is done.
    store = open_store(db, create=True)
    prior = {"sd": sd, "mean": mean, "priors": priors, "variances": variances, "negative": negative}
    with progress_bar("Fitting", 1) as tell:
        run = grammar.fit(
            **prior, folds=folds, restarts=restarts, iterations=iterations, jobs=jobs, progress=tell, **settings
        )
    number = store.save(run)
    if json:
        print_json({"run": number, "weights": run.weights, **run.details})
        return
    weights, details = sorted(run.weights.items(), key=lambda item: -abs(item[1])), run.details
    print_table(["constraint", "weight"], [(name, f"{weight:8.4f}") for name, weight in weights[:SHOWN_WEIGHTS]])
    if len(weights) > SHOWN_WEIGHTS:
        print(f"… and {len(weights) - SHOWN_WEIGHTS:,} smaller ones, which --json lists.")
    print(f"\nLog-likelihood {run.log_likelihood:.4f}, AIC {details['aic']:.2f}, BIC {details['bic']:.2f}.")
    print(f"Error {run.error:.2%}, on {details['tokens']:,g} tokens.")
    if details["distance"] != run.error:
        print(f"The data vary. The distance from their distribution is {details['distance']:.2%}.")
    if held := details["cross_validation"]:
        print(f"Held out, over {folds} folds: log-likelihood {held['log_likelihood']:.4f}, error {held['error']:.2%}.")
        if "pathless" in held:
            print(f"{held['pathless']:,} held-out data have no path. They count in the error, not in the likelihood.")
    print(f"Stored as run {number} in {db}.")
