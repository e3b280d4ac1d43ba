"""Every command and its Python twin, on a small input and a large one. Lattices are cached, except where compiled."""

from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import CORPUS, CORPUS_OPTIONS, PFC, PHRASE, SAMPLES, stress_language
from measure import Row, command, seconds
from targets import forget_lattices

import graphot

QUERY = "SELECT constraint_name, avg(value) FROM rankings GROUP BY 1 ORDER BY 2 DESC LIMIT 10"


def _twins(name: str, arguments: tuple[object, ...], call: Callable[[], object], cold: bool = False) -> Row:
    """The command's time includes starting Python and loading the grammar; the call's does not."""
    times = []
    for measure in (lambda: command(*arguments).seconds, lambda: seconds(call)):
        forget_lattices() if cold else None
        times.append(measure())
    return Row(name, f"command {times[0]:.2f} s; Python {times[1]:.3f} s")


def _for_grammar(
    label: str, name: str, options: tuple[object, ...], sources: dict[str, Path], form: str
) -> Iterator[Row]:
    grammar, given, db = graphot.load(name, **sources), (name, *options), ("--db", f"{name}.db")
    store, output = graphot.Store(f"{name}-python.db"), grammar.evaluate(form).best(5)[-1].forms[-1]
    yield _twins(f"`check`, with compilation: {label}", ("check", *given), grammar.check, cold=True)
    grammar.compiled.compiled_data()
    for verb, arguments, call in (
        ("eval", (*given, form), lambda: grammar.evaluate(form).winners),
        ("gen", (*given, form), lambda: grammar.gen(form)),
        ("tableau", (*given, form), lambda: grammar.tableau(form).text()),
        ("why-not", (*given, form, output), lambda: grammar.why_not(form, output)),
        ("draw trellis", (*given, form), lambda: grammar.draw_trellis(form).save("trellis.svg")),
        ("learn", (*given, *db), lambda: store.learn(grammar)),
        ("paths", db, lambda: store.load().analyses()),
        ("sql", (QUERY, *db), lambda: store.query(QUERY)),
        ("draw curves", db, lambda: store.load().draw_curves().save("curves.svg")),
        ("locus", db, lambda: graphot.locus(store.load())),
        ("fit", (*given, *db), grammar.fit),
    ):
        yield _twins(f"`{verb}`: {label}", (*verb.split(), *arguments), call)


def small() -> Iterator[Row]:
    yield from _for_grammar("`bon`", "bon", (), {}, "good actor")
    bon, syllables = graphot.load("bon"), graphot.load("syllables")
    yield _twins("`solve --all`: `bon`", ("solve", "bon", "--all"), lambda: bon.solve(all=True))
    yield _twins("`typology`: `syllables`", ("typology", "syllables"), syllables.typology)
    yield _twins("`convert`: `bon`", ("convert", "bon", "a.OTGrammar"), lambda: graphot.convert(bon, "b.OTGrammar"))
    arguments = ("eval", "liaison-1c", "DET{the}, N{man.g=M}*")
    yield _twins("`eval`, with induction: `liaison-1c`", arguments, lambda: graphot.load("liaison-1c").lexicon, True)


def large() -> Iterator[Row]:
    yield from _for_grammar("the corpus", "liaison", CORPUS_OPTIONS, CORPUS, PHRASE)
    induced = {"data": CORPUS["data"], "induce_from": PFC / "words.tsv"}
    arguments = ("eval", "liaison", PHRASE, "--data", induced["data"], "--induce-from", induced["induce_from"])
    yield _twins(
        "`eval`, with induction: the corpus", arguments, lambda: graphot.load("liaison", **induced).lexicon, True
    )
    stress, words = stress_language(), ["L L L", "L H L", "H L L", "H H L L", "L L L L", "L H L L H", "L L L L L"]
    yield _twins(
        "`solve`: a stress language", ("solve", "metrical", "--data", stress), graphot.load("metrical", stress).solve
    )
    metrical = graphot.load("metrical")
    yield _twins(
        "`typology`: 7 words of `metrical`", ("typology", "metrical", *words), lambda: metrical.typology(words)
    )
    file = SAMPLES / "prickett_ts1.csv"
    yield _twins("`convert`: 15,344 candidates", ("convert", file, "a.ot"), lambda: graphot.convert(file, "b.ot"))
