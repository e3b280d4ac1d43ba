"""The command that runs the published studies."""

from typing import Annotated

import typer

from graphot.cli.app import app
from graphot.cli.options import Jobs, Json, Scheduler
from graphot.cli.output import print_json, print_table, with_flags


@app.command()
def replicate(
    study: Annotated[str | None, typer.Argument(help="Without a name, the studies are listed.")] = None,
    learners: Annotated[int | None, typer.Option(min=1, help="Learners in place of the study's number.")] = None,
    corpus: Annotated[str | None, typer.Option(metavar="DIR", help="The folder with van Leussen's files.")] = None,
    data: Annotated[str | None, typer.Option(metavar="FILE", help="The data that the study asks for.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of all random choices.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Run a published study, and print its figures beside those measured."""
    from graphot import studies

    if study is None:
        about = {name: with_flags(known.about) for name, known in studies.STUDIES.items()}
        return print_json({"studies": about}) if json else print_table(("study", "about"), about.items())
    figures = studies.replicate(
        study, learners=learners, seed=seed, jobs=jobs, scheduler=scheduler, corpus=corpus, data=data
    )
    if json:
        return print_json({"study": study, "figures": [figure._asdict() for figure in figures]})
    rows = []
    for name, published, measured, unit, note in figures:
        shown = (
            measured
            if isinstance(measured, str)
            else f"{measured:,}{unit}"
            if isinstance(measured, int)
            else f"{measured:.3g}{unit}"
        )
        rows.append((name, published, shown, note))
    print_table(("figure", "published", "measured", "note"), rows)
