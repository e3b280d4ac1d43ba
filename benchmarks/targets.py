"""The headline figures, each beside its target."""

import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from inputs import CORPUS, CORPUS_OPTIONS, FREE_GEN, FREE_WORD, LANGUAGES, stress_language
from measure import Row, command, median, process, rate, seconds, yardstick

import graphot
from graphot.model.cache import cache_folder
from graphot.model.settings import DECISIONS, PARSINGS

praat_rate = cache(yardstick)


def learning_rate(grammar: graphot.Grammar, steps: int, **settings: object) -> float:
    """On one core, from the starting state on."""
    grammar.learn(learners=1, steps=1)
    return rate(lambda n: seconds(lambda: grammar.learn(learners=2, steps=n // 2, jobs=1, **settings)), steps)


def forget_lattices() -> None:
    shutil.rmtree(cache_folder("data"), ignore_errors=True)


def _time(name: str, taken: float, target: float) -> Row:
    return Row(name, f"{taken:.2f} s", f"{target:g} s", taken <= target)


def _speed(name: str, data: float, target: float | None = None) -> Row:
    times = data / praat_rate()
    return Row(name, f"{data:,.0f} data/s = {times:.1f} Y", f"{target} Y" if target else "", target and times >= target)  # type: ignore[arg-type]


def start_up() -> Iterator[Row]:
    first = command("learn", "bon", "--learners", 1, "--db", "first.db", cache=Path("empty cache"))
    yield _time("First use: `learn bon`, compiling the kernels", first.seconds, 10)
    yield _time("`graphot --help`", median(lambda: command("--help").seconds, 5), 0.3)
    yield _time("`eval bon`", median(lambda: command("eval", "bon", "good actor").seconds, 5), 1.5)


def corpus() -> Iterator[Row]:
    yield Row("Y, Praat's rate on its stress grammar", f"{praat_rate():,.0f} data/s")

    def compilation() -> float:
        forget_lattices()
        return seconds(graphot.load("liaison", **CORPUS).compiled.compiled_data)

    yield _time("Corpus: compilation", median(compilation), 4)
    forget_lattices()
    whole = command("learn", "liaison", *CORPUS_OPTIONS, "--learners", 25, "--db", "corpus.db")
    yield Row("Corpus: compile, train 25 learners and store them", f"{whole.seconds:.1f} s")
    yield Row("Corpus: peak memory of that", f"{whole.megabytes:.0f} MB", "350 MB", whole.megabytes < 350)
    grammar = graphot.load("liaison", **CORPUS)
    ranked = learning_rate(grammar, 200_000)
    yield _speed("Corpus: learning on one core", ranked, 10)
    for decision in DECISIONS[1:]:
        ratio = ranked / learning_rate(grammar, 200_000, decision=decision)
        yield Row(f"Corpus: time under `{decision}`, against `ot`", f"{ratio:.2f} ×", "3 ×", ratio <= 3)
    for parsing in ("rip", "grip"):
        yield _speed(f"Corpus: learning with `{parsing}`", learning_rate(grammar, 100_000, parsing=parsing))
    yield _speed("Corpus: the first 1,000 data with `eip`", learning_rate(grammar, 2_000, parsing="eip"), 1)
    fit = command("fit", "liaison", *CORPUS_OPTIONS, "--db", "corpus.db")
    yield _time("Corpus: `fit`, after compilation", fit.seconds, 30)


def stress() -> Iterator[Row]:
    grammar = graphot.load("metrical", data=stress_language())
    for parsing in PARSINGS:
        # As long a run as the yardstick's, since the first data cost the most.
        speed = learning_rate(grammar, 122_000, parsing=parsing, update="symmetric-all")
        yield _speed(f"`metrical`: learning on one core with `{parsing}`", speed, 100 if parsing == "rip" else None)
    word = "L H L " * 10
    first, again = (seconds(lambda: grammar.evaluate(word).winners) for _ in range(2))
    yield Row("`metrical`: a word of 30 syllables; then another", f"{first * 1000:.0f} ms; {again * 1000:.0f} ms")
    taken = command("solve", "metrical", "--data", LANGUAGES, "--by", "language").seconds
    yield _time("`solve` for all 124 stress languages", taken, 60)


def populations() -> Iterator[Row]:
    taken = [command("learn", "bon", "--learners", 10_000, "--jobs", n, "--db", f"{n}.db").seconds for n in (2, 1)]
    yield _time("10,000 learners of `bon` on two cores, stored", taken[0], 30)
    yield Row("Two cores against one", f"{taken[1] / taken[0]:.2f} ×", "1.8 ×", taken[1] / taken[0] >= 1.8)
    spin = "import multiprocessing as m; m.Pool({}).map(sum, [range(60_000_000)] * 2)"
    one, two = (median(lambda n=n: process(sys.executable, "-c", spin.format(n)).seconds) for n in (1, 2))  # type: ignore[misc]
    yield Row("The same for two bare Python loops, as a ceiling", f"{one / two:.2f} ×")


def analyses() -> Iterator[Row]:
    graphot.load("bon-schwa").solve()
    yield _time("`solve bon --all`, after start-up", seconds(lambda: graphot.load("bon").solve(all=True)), 1)
    grammar = graphot.parse(FREE_GEN)
    taken = seconds(lambda: grammar.evaluate(FREE_WORD).winners)
    yield _time("12 segments, freely changed, deleted and inserted among 30", taken, 1)
