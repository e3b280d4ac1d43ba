"""Commands for the author of a grammar."""

import sys
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import FormText, From, Json, Until, with_grammar, with_settings
from graphot.cli.output import print_json
from graphot.model.errors import DataError, GraphotError


@app.command()
@with_grammar
@with_settings("rank", "strata", "decision")
def check(grammar: Any, settings: dict[str, Any], json: Json = False) -> None:
    """Compile a grammar, test its data and expected winners, and warn of constraints that cannot matter."""
    report = grammar.check(**settings)
    if json:
        problems = {key: list(map(_problem, getattr(report, key))) for key in ("unparsable", "unmet")}
        pressing = [pressure._asdict() for pressure in report.pressing]
        print_json(
            vars(report)
            | problems
            | {"pressing": pressing, "unranked": [own._asdict() for own in report.unranked], "passed": report.passed}
        )
    else:
        print(*report.summary(), sep="\n", flush=True)
    if not report.passed:
        print(*report.unparsable, *report.unmet, sep="\n", file=sys.stderr)
        raise typer.Exit(2)


def _problem(error: GraphotError) -> dict[str, Any]:
    place = error.place
    return {"message": error.message, "file": place and place.file, "line": place and place.line}


# A bundle that is typed without quotes has words such as -back].
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def features(
    grammar: Annotated[str, typer.Argument(metavar="GRAMMAR", help="A grammar, or else segments of the IPA.")],
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[WHAT]...", help="Segments, a class, or a bundle such as [+high].")
    ] = None,
    json: Json = False,
) -> None:
    """Show a grammar's feature chart, the values of a segment, or the members of a bundle."""
    from graphot.model.files import Files
    from graphot.rules.chart import chart_for, ipa_chart
    from graphot.rules.extension import locate

    try:
        file = locate(grammar, files := Files())
    except DataError:
        if not (chart := ipa_chart([*grammar.split(), *(query or ())])):
            raise
    else:
        from graphot.rules.loader import load_spec

        spec = load_spec(file, files)
        chart = chart_for(spec.levels[0].inventory, spec.classes, " ".join(query) if query else None)
    print_json(vars(chart)) if json else print(chart)


@app.command()
@with_grammar
@with_settings("strata")
def gen(
    grammar: Any,
    settings: dict[str, Any],
    form: FormText,
    start: From = None,
    until: Until = None,
    sample: Annotated[int, typer.Option(metavar="N", help="Forms to show on each level.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives another sample.")] = 0,
    json: Json = False,
) -> None:
    """Show what each sub-GEN makes of a form: the count, then a sample."""
    surveys = grammar.gen(form, start=start, until=until, sample=sample, seed=seed, **settings)
    if json:
        levels = [found._asdict() | {"level": found.level.name} for found in surveys]
        print_json({"candidates": surveys[-1].candidates, "levels": levels})
    else:
        print(surveys)
