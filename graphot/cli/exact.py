"""Commands that give exact answers: solve, typology and allows."""

import sys
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import (
    Csv,
    DataFile,
    Json,
    Question,
    with_grammar,
    with_ranking,
    with_settings,
)
from graphot.cli.output import path_json, print_json, print_table, with_flags
from graphot.cli.reports import print_tabular
from graphot.model import limits
from graphot.model.errors import SettingsError
from graphot.model.text import counted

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
    bias: Annotated[
        str | None,
        typer.Option(metavar="biased|low-faithfulness", help="Keep faithfulness low, for a restrictive ranking."),
    ] = None,
    arguments: Annotated[
        bool, typer.Option("--arguments", help="Show what the data prove about the ranking, and how.")
    ] = False,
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
    options = {"all": every, "limit": limit, "commonest": commonest, "bias": bias, "seconds": seconds, **settings}
    if by is not None and data is None:
        raise SettingsError("--by names a column of a data file. Name the file with --data.")
    solutions = {"": grammar.solve(**options)} if by is None else grammar.solve_each(data, by, **options)
    listing = every or limit is not None
    if hasse is not None:
        _draw(solutions, hasse)
    if json:
        sets = {
            name: _solution_json(found, listing or hasse is not None, arguments) for name, found in solutions.items()
        }
        analyses = [{"set": name} | analysis for name, found in sets.items() for analysis in found["analyses"]]
        summary = {name: found | {"analyses": len(found["analyses"])} for name, found in sets.items()}
        print_json(sets[""] if by is None else {"analyses": analyses, "sets": summary})
    elif by is None:
        _print_solution(solutions[""], listing, arguments)
    else:
        _print_sets(solutions, by, listing, arguments)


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


def _solution_json(solution: Any, necessary: bool, arguments: bool) -> dict[str, Any]:
    analyses = [
        _grammar_json(analysis)
        | {"paths": [path_json(path, ties=ties) for path, ties in zip(analysis.paths, analysis.ties, strict=True)]}
        | ({"necessary": analysis.necessary} if necessary else {})
        | (_arguments_json(analysis.arguments) if arguments else {})
        for analysis in solution
    ]
    conflict = [{"input": datum.input, "output": datum.output} for datum in solution.conflict]
    return {"analyses": analyses, "complete": solution.complete, "conflict": conflict, "variable": solution.variable}


def _arguments_json(arguments: Any) -> dict[str, Any]:
    def proof(own: Any) -> dict[str, Any]:
        return own._asdict() | {
            "winner": own.winner and path_json(own.winner),
            "loser": own.loser and path_json(own.loser),
        }

    return {
        "arguments": [own._asdict() | {"proof": list(map(proof, own.proof))} for own in arguments],
        "unnecessary": arguments.unnecessary,
    }


def _argument_lines(arguments: Any) -> Iterator[str]:
    for argument in arguments:
        yield str(argument)
        for winner, loser, for_winner, for_loser in argument.proof:
            preferences = f"{', '.join(for_winner)} against {', '.join(for_loser)}"
            yield f"    {winner}  beats  {loser}  ({preferences})" if winner else f"    fixed  ({preferences})"
    yield from arguments._remarks()


def _print_solution(solution: Any, listing: bool, arguments: bool) -> None:
    from graphot.analysis.solve.analysis import path_lines, ranking_line
    from graphot.draw.hasse import hasse_lines

    if not solution:
        print(with_flags(solution.why_none()))
        return
    for number, analysis in enumerate(solution, 1):
        proofs = list(_argument_lines(analysis.arguments)) if arguments else []
        if listing:
            print(f"Analysis {number}")
        if (weights := analysis.weights) is None:
            _print_block("Strata", (f"{n}. {', '.join(names)}" for n, names in enumerate(analysis.strata, 1)))
            _print_block("For --rank", [ranking_line(analysis.strata, None)])
        else:
            _print_block("Weights", (f"{weights[names[0]]:3.0f}  {', '.join(names)}" for names in analysis.strata))
        if listing:
            _print_block("Necessary", hasse_lines(analysis.necessary) or ["No constraint must be above another."])
        if proofs:
            _print_block("Arguments", proofs)
        _print_block("Paths", path_lines(analysis.paths, analysis.ties))
        if listing:
            print()
    if listing:
        count = counted(len(solution), "analysis", "analyses")
        print(f"{count} in all." if solution.complete else f"{count}, and there are more.")


def _print_sets(solutions: dict[str, Any], column: str, listing: bool, arguments: bool) -> None:
    from graphot.analysis.solve.analysis import ranking_line

    for name, solution in solutions.items():
        if solution and not listing and not arguments:
            print(f"{column} {name}: {ranking_line(solution[0].strata, solution[0].weights)}")
        else:
            print(f"{column} {name}:")
            _print_solution(solution, listing, arguments)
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
    implications: Annotated[
        bool, typer.Option("--implications", help="List the T-order, in place of languages.")
    ] = False,
    picture: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw the T-order: .svg, .pdf, .png, .dot.")
    ] = None,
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
    if implications or picture is not None:
        _show_implications(languages.implications(), picture, json)
    elif json:
        listed = [
            {"outputs": language.outputs, "analyses": language.analyses}
            | _grammar_json(language)
            | {"paths": [path_json(winner.path, ties=winner.ties) for winner in language.winners.values()]}
            for language in languages
        ]
        print_json({"inputs": languages.inputs, "languages": listed, "complete": languages.complete})
    else:
        _print_languages(languages, hidden, grammar.compiled.levels)


def _show_implications(found: Any, picture: str | None, json: bool) -> None:
    if picture is not None:
        found.draw().save(picture)
    pairs = [{"if": row[:2], "then": row[2:]} for row in found]
    print_json({"implications": pairs, "universal": found.universal}) if json else print(found)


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
    from graphot.analysis.solve.analysis import ranking_line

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
@with_ranking("rank", "strata", "decision")
def allows(
    asked: Question,
    forms: Annotated[
        list[str] | None, typer.Argument(metavar="[FORM]...", help="Overt forms.", show_default=False)
    ] = None,
    length: Annotated[int | None, typer.Option(metavar="N", help="List all forms of up to so many segments.")] = None,
    json: Json = False,
    csv: Csv = False,
) -> None:
    """Say whether any input gives a form, or list the short forms that some input gives."""
    found = asked.grammar.allows(forms, length=length, **asked.keywords)
    print_tabular(found, json, csv, length=found.length, input_length=found.input_length)
