"""Commands that show and explain: tableaus, why a form lost, and pictures."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import (
    DEFAULT_DB,
    Database,
    FormText,
    Json,
    Question,
    open_store,
    parameter,
    parameters_of,
    showing,
    with_grammar,
    with_question,
)
from graphot.cli.output import path_json, print_json, with_flags

draw = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Draw a picture, as SVG, PDF or PNG.")
app.add_typer(draw, name="draw")

RIVAL = "A form at the far end of the span, or LEVEL=FORM."

Picture = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="Ends in .svg, .pdf or .png.")]
Best = Annotated[int | None, typer.Option("--best", metavar="N", help="Show the N best candidates.")]
StepNumber = Annotated[int | None, typer.Option("--step", metavar="N", help="Draw only this step.")]
StoredRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A number or a name; by default the last run.")]


@app.command()
@with_question("noise")
def tableau(
    asked: Question,
    form: FormText,
    candidates: Annotated[list[str] | None, typer.Argument(metavar="[CANDIDATE]...", help=RIVAL)] = None,
    best: Best = None,
    target: Annotated[str | None, typer.Option(metavar="FORM", help="What should win; adds learning arrows.")] = None,
    comparative: Annotated[bool, typer.Option("--comparative", help="W and L in place of marks.")] = False,
    all_constraints: Annotated[bool, typer.Option("--all-constraints", help="Leave no constraint out.")] = False,
    indices: Annotated[bool, typer.Option("--indices", help="Show what corresponds, and what is linked.")] = False,
    format: Annotated[str | None, typer.Option(metavar="NAME", help="text, latex or html.")] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole LaTeX or HTML document.")] = False,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help=".txt, .tex or .html.")] = None,
    json: Json = False,
) -> None:
    """Show a tableau of the best candidates, or of the winner and those named."""
    choices = {"best": best, "target": target, "comparative": comparative, "all_constraints": all_constraints}
    made = asked.grammar.tableau(form, candidates or (), indices=indices, **choices, **asked.keywords)  # type: ignore[arg-type]
    if output is not None:
        from graphot.model.files import refuse_overwriting

        refuse_overwriting(asked.grammar.compiled.sources, output)
        made.save(output, format, standalone)
    if json and isinstance(made, Sequence):
        steps = [{"step": own.caption, **_tableau_json(own)} for own in made]
        print_json({"derivations": list(map(path_json, made.paths)), "tableaus": steps})
    elif json:
        print_json(_tableau_json(made))
    elif output is None:
        print(made.render(format or "text", standalone), end="")


def _tableau_json(made: Any) -> dict[str, Any]:
    rows = [
        path_json(row, optimal=lost is None, target=row == made.target)
        | ({"indexed": made.forms_of(row)} if made.indices else {})
        | {name: values[number] for name, values in made.figures.items()}
        for number, (row, lost) in enumerate(zip(made.rows, made.verdicts, strict=True))
    ]
    return {"candidates": made.candidates, "constraints": made.constraints, "rows": rows}


@app.command("why-not")
@with_question("noise")
def why_not(
    asked: Question,
    form: FormText,
    loser: Annotated[str, typer.Argument(metavar="LOSER", help=RIVAL)],
    json: Json = False,
) -> None:
    """Name the constraint and level that eliminate a form, or the sub-GEN that cannot make it."""
    answer = asked.grammar.why_not(form, loser, **asked.keywords)
    if json:
        paths = {"path": answer.path and path_json(answer.path), "winner": path_json(answer.winner)}
        print_json(vars(answer) | {"constraint": answer.constraint} | paths)
    else:
        print(with_flags(answer))


def picture(command: Callable[..., Any]) -> None:
    """Makes a `draw` command of a function that returns a figure, and adds --output and --json."""

    def saving(output: str, json: bool, **given: Any) -> None:
        command(**given).save(output)
        print_json({"file": output}) if json else typer.echo(f"Wrote {output}.", err=True)

    added = [parameter("output", Picture, f"{command.__name__}.svg"), parameter("json", Json, False)]
    draw.command()(showing(saving, command, [*parameters_of(command), *added]))


@picture
@with_question()
def trellis(asked: Question, form: FormText, best: Best = None) -> Any:
    """The trellis of a form, with its marks and optimal paths."""
    return asked.grammar.draw_trellis(form, best=best, **asked.keywords)


@picture
@with_question()
def elimination(asked: Question, form: FormText, step: StepNumber = None, best: Best = None) -> Any:
    """What is left of the trellis after each constraint."""
    return asked.grammar.draw_elimination(form, step=step, best=best, **asked.keywords)


@picture
@with_question()
def parse(
    asked: Question,
    form: FormText,
    target: Annotated[str, typer.Argument(metavar="TARGET", help=RIVAL)],
    best: Best = None,
) -> Any:
    """The produced path against the best path to a target."""
    return asked.grammar.draw_parse(form, target, best=best, **asked.keywords)


@picture
@with_question()
def tiers(asked: Question, form: FormText) -> Any:
    """The autosegmental diagram of the winner."""
    return asked.grammar.draw_tiers(form, **asked.keywords)


@picture
@with_grammar
def transducer(
    grammar: Any,
    level: Annotated[str, typer.Argument(metavar="LEVEL", help="The level that the sub-GEN leads to.")],
    form: Annotated[str | None, typer.Argument(metavar="[FORM]", help="An input, whose symbols it is for.")] = None,
    step: StepNumber = None,
) -> Any:
    """The transducer of a sub-GEN."""
    return grammar.draw_transducer(level, form, step=step)


@picture
def curves(run: StoredRun = None, db: Database = DEFAULT_DB) -> Any:
    """A run's learning curves, split by success."""
    return open_store(db).load(run).draw_curves()


@picture
def values(
    run: StoredRun = None,
    learner: Annotated[int, typer.Option(metavar="N", help="Whose values.")] = 1,
    constraint: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name, template or group; may be repeated.")
    ] = None,
    db: Database = DEFAULT_DB,
) -> Any:
    """A learner's ranking values over time."""
    return open_store(db).load(run, learner).draw_values(constraint or (), learner=learner)


@picture
def sankey(
    run: StoredRun = None,
    form: Annotated[str | None, typer.Option("--input", metavar="FORM", help="Only data with this input.")] = None,
    to: Annotated[str | None, typer.Option(metavar="FORM", help="Only data with this output.")] = None,
    successful: Annotated[bool, typer.Option("--successful", help="Only learners who succeed.")] = False,
    db: Database = DEFAULT_DB,
) -> Any:
    """A Sankey diagram of the learners' analyses."""
    return open_store(db).load(run).draw_sankey(form, to, successful=successful)


@picture
def categorization(
    run: StoredRun = None,
    level: Annotated[str | None, typer.Option("--level", metavar="LEVEL", help="Where the categories are.")] = None,
    steps: Annotated[
        list[int] | None, typer.Option("--after", metavar="N", min=0, help="After N data; may be repeated.")
    ] = None,
    carrier: Annotated[str | None, typer.Option(metavar="FORM", help="Only stimuli in this carrier word.")] = None,
    db: Database = DEFAULT_DB,
) -> Any:
    """How a run's learners divide a continuum into categories."""
    return open_store(db).load(run).draw_categorization(level=level, steps=steps, carrier=carrier)
