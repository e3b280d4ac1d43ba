"""Commands on where learners put an alternation, and on what generations of learners do to a language."""

from typing import Annotated, Any

import typer

from graphot.cli.app import app
from graphot.cli.options import DEFAULT_DB, Database, Jobs, Json, open_store, with_grammar, with_settings
from graphot.cli.output import print_json, print_table, progress_bar
from graphot.cli.runs import RunKey
from graphot.model.errors import SettingsError

SHOWN_CHOICES = 3
SHOWN_INPUTS = 20


@app.command()
def locus(
    run: RunKey = None,
    form: Annotated[
        list[str] | None, typer.Option("--form", metavar="FORM", help="Take the pairs with this form. Repeatable.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Take the pairs with this value in the data.")
    ] = None,
    segments: Annotated[str, typer.Option(metavar="'z t n'", help="The segments that alternate.")] = "",
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Show on which mapping a run's learners put an alternation."""
    from graphot.api.run import locus

    conditions = dict(condition.partition("=")[::2] for condition in where or ())
    if not all("=" in condition for condition in where or ()) or len(conditions) < len(where or ()):
        raise SettingsError("--where takes a column of the data and one value for it, as in --where liaison=1.")
    found = locus(open_store(db).load(run), form or (), conditions, segments)
    if json:
        return print_json(vars(found) | {"loci": [locus._asdict() for locus in found.loci]})
    print(f"Learners: {found.learners:,}. Pairs: {found.pairs:,}.\n")
    rows = [
        (name, level, f"{learners:.0%}", f"{pairs:.0%}", "; ".join(list(choices)[:SHOWN_CHOICES]))
        for name, level, learners, pairs, choices in found.loci
    ]
    print_table(("locus", "into", "learners", "pairs", "commonest choices"), rows)
    print()
    print_table(("analysis", "learners"), ((name, f"{share:.0%}") for name, share in found.analyses.items()))


@app.command()
@with_grammar
@with_settings()
def iterate(
    grammar: Any,
    settings: dict[str, Any],
    generations: Annotated[int, typer.Option(min=1, metavar="N", help="Generations in a chain.")] = 10,
    chains: Annotated[int, typer.Option(min=1, metavar="N", help="Independent chains.")] = 1,
    tokens: Annotated[int, typer.Option(min=1, metavar="N", help="Forms that a generation says.")] = 10_000,
    transmission_noise: Annotated[
        float, typer.Option(min=0, metavar="SD", help="Noise on a continuum's values, in its unit.")
    ] = 0.0,
    jobs: Jobs = None,
    db: Database = DEFAULT_DB,
    json: Json = False,
) -> None:
    """Pass a language down generations of learners, by default one in each, and store their runs."""
    from graphot.api.experiments import iterate

    store = open_store(db, create=True)
    with progress_bar("Generations", generations * chains) as progress:
        settings |= {"chains": chains, "tokens": tokens, "transmission_noise": transmission_noise}
        lineage = iterate(grammar, generations, jobs=jobs, progress=progress, **settings)
    store.save(lineage.runs)
    rows: list[dict[str, Any]] = [
        {"chain": g.chain, "generation": g.number, "error": g.error, "kept": g.kept, "run": g.run and g.run.number}
        for g in lineage.generations
    ]
    usages = lineage.usages
    if json:
        return print_json({"generations": rows, "usages": [usage._asdict() for usage in usages]})
    print_table(
        ("chain", "generation", "run", "error", "kept"),
        ((r["chain"], r["generation"], r["run"], f"{r['error']:.1%}", f"{r['kept']:.1%}") for r in rows if r["run"]),
    )
    first = {usage.input: usage for usage in usages if not usage.generation}
    last = [usage for usage in usages if usage.generation == generations]
    last.sort(key=lambda u: sum(min(n, first[u.input].outputs.get(form, 0)) for form, n in u.outputs.items()))
    print(f"\nThe {SHOWN_INPUTS} inputs that changed most:" if len(last) > SHOWN_INPUTS else "")
    changes = ((u.chain, u.input, _described(first[u.input]), _described(u)) for u in last[:SHOWN_INPUTS])
    print_table(("chain", "input", "at first", "at last"), changes)


def _described(usage: Any) -> str:
    if usage.mean is not None:
        return f"{usage.mean:.4g} ± {usage.sd:.2g}"
    return ", ".join(f"{form} {share:.0%}" for form, share in list(usage.outputs.items())[:SHOWN_CHOICES])
