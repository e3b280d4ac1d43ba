"""Commands that show and explain: tableaus, why a form lost, and pictures."""

from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import (
    DEFAULT_DB,
    Database,
    FormText,
    Json,
    Ranked,
    with_grammar,
    with_settings,
    with_span,
    with_speaker,
)
from graphot.cli.output import path_json, print_json, with_flags

draw = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Draw a picture, as SVG, PDF or PNG.")
app.add_typer(draw, name="draw")

RIVAL = "A form at the far end of the span, or LEVEL=FORM."

Picture = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="Ends in .svg, .pdf or .png.")]
Best = Annotated[int | None, typer.Option("--best", metavar="N", help="Show the N best candidates.")]
StepNumber = Annotated[int | None, typer.Option("--step", metavar="N", help="Draw only this step.")]
StoredRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A number or a name; by default the last run.")]


def evaluating(command: Any) -> Any:
    """The options of `eval`."""
    return with_speaker(with_span(with_settings("rank", "strata", "decision", "noise")(command)))


def drawing(command: Any) -> Any:
    return with_speaker(with_span(with_settings("rank", "strata", "decision")(command)))


@app.command()
@evaluating
def tableau(
    speaker: Ranked,
    form: FormText,
    span: dict[str, Any],
    settings: dict[str, Any],
    candidates: Annotated[list[str] | None, typer.Argument(metavar="[CANDIDATE]...", help=RIVAL)] = None,
    best: Best = None,
    target: Annotated[str | None, typer.Option(metavar="FORM", help="What should win; adds learning arrows.")] = None,
    comparative: Annotated[bool, typer.Option("--comparative", help="W and L in place of marks.")] = False,
    all_constraints: Annotated[bool, typer.Option("--all-constraints", help="Leave no constraint out.")] = False,
    format: Annotated[str | None, typer.Option(metavar="NAME", help="text, latex or html.")] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole LaTeX or HTML document.")] = False,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help=".txt, .tex or .html.")] = None,
    json: Json = False,
) -> None:
    """Show a tableau of the best candidates, or of the winner and those named."""
    choices = {"best": best, "target": target, "comparative": comparative, "all_constraints": all_constraints}
    made = speaker.grammar.tableau(form, candidates or (), **choices, **span, ranking=speaker.ranking, **settings)  # type: ignore[arg-type]
    if output is not None:
        from graphot.model.files import refuse_overwriting

        refuse_overwriting(speaker.grammar.compiled.sources, output)
        made.save(output, format, standalone)
    if json:
        rows = [
            path_json(row, optimal=lost is None, target=row == made.target)
            | {name: values[number] for name, values in made.figures.items()}
            for number, (row, lost) in enumerate(zip(made.rows, made.verdicts, strict=True))
        ]
        print_json({"candidates": made.candidates, "constraints": made.constraints, "rows": rows})
    elif output is None:
        print(made.render(format or "text", standalone), end="")


@app.command("why-not")
@evaluating
def why_not(
    speaker: Ranked,
    form: FormText,
    loser: Annotated[str, typer.Argument(metavar="LOSER", help=RIVAL)],
    span: dict[str, Any],
    settings: dict[str, Any],
    json: Json = False,
) -> None:
    """Name the constraint and level that eliminate a form, or the sub-GEN that cannot make it."""
    answer = speaker.grammar.why_not(form, loser, **span, ranking=speaker.ranking, **settings)
    if json:
        paths = {"path": answer.path and path_json(answer.path), "winner": path_json(answer.winner)}
        print_json(vars(answer) | {"constraint": answer.constraint} | paths)
    else:
        print(with_flags(answer))


def save(figure: Any, output: str, json: bool) -> None:
    figure.save(output)
    print_json({"file": output}) if json else typer.echo(f"Wrote {output}.", err=True)


@draw.command()
@drawing
def trellis(
    speaker: Ranked,
    form: FormText,
    span: dict[str, Any],
    settings: dict[str, Any],
    best: Best = None,
    output: Picture = "trellis.svg",
    json: Json = False,
) -> None:
    """The trellis of a form, with its marks and optimal paths."""
    save(speaker.grammar.draw_trellis(form, best=best, **span, ranking=speaker.ranking, **settings), output, json)


@draw.command()
@drawing
def elimination(
    speaker: Ranked,
    form: FormText,
    span: dict[str, Any],
    settings: dict[str, Any],
    step: StepNumber = None,
    best: Best = None,
    output: Picture = "elimination.svg",
    json: Json = False,
) -> None:
    """What is left of the trellis after each constraint."""
    figure = speaker.grammar.draw_elimination(form, step=step, best=best, **span, ranking=speaker.ranking, **settings)
    save(figure, output, json)


@draw.command()
@drawing
def parse(
    speaker: Ranked,
    form: FormText,
    target: Annotated[str, typer.Argument(metavar="TARGET", help=RIVAL)],
    span: dict[str, Any],
    settings: dict[str, Any],
    best: Best = None,
    output: Picture = "parse.svg",
    json: Json = False,
) -> None:
    """The produced path against the best path to a target."""
    figure = speaker.grammar.draw_parse(form, target, best=best, **span, ranking=speaker.ranking, **settings)
    save(figure, output, json)


@draw.command()
@with_grammar
def transducer(
    grammar: Any,
    level: Annotated[str, typer.Argument(metavar="LEVEL", help="The level that the sub-GEN leads to.")],
    form: Annotated[str | None, typer.Argument(metavar="[FORM]", help="An input, whose symbols it is for.")] = None,
    step: StepNumber = None,
    output: Picture = "transducer.svg",
    json: Json = False,
) -> None:
    """The transducer of a sub-GEN."""
    save(grammar.draw_transducer(level, form, step=step), output, json)


def _stored(run: str | None, db: str, learner: int | None = None) -> Any:
    from graphot.api.store import Store

    return Store(db, create=False).load(run, learner)


@draw.command()
def curves(
    run: StoredRun = None, db: Database = DEFAULT_DB, output: Picture = "curves.svg", json: Json = False
) -> None:
    """A run's learning curves, split by success."""
    save(_stored(run, db).draw_curves(), output, json)


@draw.command()
def values(
    run: StoredRun = None,
    learner: Annotated[int, typer.Option(metavar="N", help="Whose values.")] = 1,
    constraint: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name, template or group; may be repeated.")
    ] = None,
    db: Database = DEFAULT_DB,
    output: Picture = "values.svg",
    json: Json = False,
) -> None:
    """A learner's ranking values over time."""
    save(_stored(run, db, learner).draw_values(constraint or (), learner=learner), output, json)


@draw.command()
def sankey(
    run: StoredRun = None,
    form: Annotated[str | None, typer.Option("--input", metavar="FORM", help="Only data with this input.")] = None,
    to: Annotated[str | None, typer.Option(metavar="FORM", help="Only data with this output.")] = None,
    successful: Annotated[bool, typer.Option("--successful", help="Only learners who succeed.")] = False,
    db: Database = DEFAULT_DB,
    output: Picture = "sankey.svg",
    json: Json = False,
) -> None:
    """A Sankey diagram of the learners' analyses."""
    save(_stored(run, db).draw_sankey(form, to, successful=successful), output, json)


@draw.command()
def categorization(
    run: StoredRun = None,
    level: Annotated[str | None, typer.Option("--level", metavar="LEVEL", help="Where the categories are.")] = None,
    steps: Annotated[
        list[int] | None, typer.Option("--after", metavar="N", min=0, help="After N data; may be repeated.")
    ] = None,
    carrier: Annotated[str | None, typer.Option(metavar="FORM", help="Only stimuli in this carrier word.")] = None,
    db: Database = DEFAULT_DB,
    output: Picture = "categorization.svg",
    json: Json = False,
) -> None:
    """How a run's learners divide a continuum into categories."""
    save(_stored(run, db).draw_categorization(level=level, steps=steps, carrier=carrier), output, json)
