"""graphot beside Praat, on the same files."""

from collections.abc import Iterator
from pathlib import Path

from inputs import SAMPLES, random_tableaus
from measure import Row, command, median, praat, rate
from targets import learning_rate

import graphot

READ = 'grammar = Read from file: "g.OTGrammar"\n'
LEARN = READ + 'Read from file: "d.PairDistribution"\nplusObject: grammar\n'
LEARN += 'Learn: 2.0, "Symmetric all", 1.0, {}, 1, 1.0, 0.1, "yes", 1'


def tableaus() -> Iterator[Row]:
    samples = ("hayes_tiny.txt", "hayes_ilokano_hiatus.txt", "gouskova_russian_preps.txt", "maxentot_hungarian_wug.txt")
    synthetic = [random_tableaus(*size) for size in ((20, 10, 12), (100, 100, 30), (30, 2_000, 20))]
    for file in [*(SAMPLES / name for name in samples if SAMPLES.exists()), *synthetic]:
        graphot.convert(file, "g.OTGrammar")
        graphot.convert(file, "d.PairDistribution")
        grammar = graphot.load("g.OTGrammar", data="d.PairDistribution")
        candidates = len(grammar.compiled.spec.tableaus.forms)  # type: ignore[union-attr]
        steps = 400_000 if candidates < 1_000 else 50_000
        theirs = rate(lambda n: praat(LEARN.format(n)).cpu, steps)
        ours = learning_rate(grammar, 800_000 if candidates < 10_000 else 2 * steps, update="symmetric-all")
        name = f"Learning `{Path(file).name}`, {candidates:,} candidates"
        figure, times = (
            f"{ours:,.0f} data/s; Praat {theirs:,.0f}: {ours / theirs:.1f} ×",
            5 if candidates < 1_000 else 10,
        )
        yield Row(name, figure, f"{times} ×", ours >= times * theirs)
    ours = median(lambda: command("eval", "g.OTGrammar", "in0").seconds)
    theirs = median(lambda: praat(READ + 'Input to output: "in0", 0').seconds)
    yield Row("Starting, reading the last of those and one evaluation", f"{ours:.2f} s; Praat {theirs:.2f} s")
