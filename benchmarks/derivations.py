"""Stratal and serial grammars: a typology, long words under a free GEN, and a lexicon."""

import random
from collections.abc import Iterator

from inputs import FREE_GEN, LARGE, saved, synthetic_words
from measure import Row, command, median, seconds

import graphot


def _serial(text: str) -> str:
    lines = (f"{line} freely" if "syllabify" in line else line for line in text.splitlines())
    return "\n".join(lines).replace("gen UF => SF", "gen UF => SF\n  one change at a time")


def derived() -> Iterator[Row]:
    """A command's time is less that of starting. In Python it includes reading the grammar."""
    stratal = f"{FREE_GEN}stratum Stem\nstratum Word\n  rank NoCoda >> Ident"
    grammars = {"serial": saved("serial.ot", _serial(FREE_GEN)), "two strata": saved("stratal.ot", stratal)}
    for file in grammars.values():  # Their kernels are compiled at the first use.
        command("eval", file, "abstrikdunel")
    command("typology", "serial-feet")
    start_up = median(lambda: command("eval", "bon", "good actor").seconds)
    taken = median(lambda: command("typology", "serial-feet").seconds) - start_up
    call = median(lambda: seconds(lambda: graphot.load("serial-feet").typology()))
    yield Row("`typology serial-feet`", f"{taken:.2f} s; in Python {call:.2f} s", "2 s", taken <= 2)
    words = synthetic_words(random.Random(17), 15, 15)
    for name, file in grammars.items():
        commands = sorted(command("eval", file, word).seconds - start_up for word in words)
        calls = sorted(
            seconds(lambda file=file, word=word: graphot.load(file).evaluate(word).summary()) for word in words
        )
        figure = "; in Python ".join(f"median {own[7]:.2f} s, worst {own[-1]:.2f} s" for own in (commands, calls))
        yield Row(f"`eval` of 15 segments, {name}", figure, "1 s", commands[-1] <= 1)


def derived_lexicons() -> Iterator[Row]:
    file = saved("modest.ot", _serial((LARGE / "modest.ot").read_text("utf-8")))
    lines = (LARGE / "words.tsv").read_text("utf-8").splitlines()
    for count in (1_000, 10_000):
        data = saved("words.tsv", "\n".join(lines[: count + 1]))
        for verb, *options in (("solve",), ("learn", "--learners", 1, "--jobs", 1)):
            usage = command(verb, file, "--data", data, *options, allowed=(0, 1))
            met = usage.seconds <= 60 and usage.megabytes <= 1_000
            figure = f"{usage.seconds:.1f} s, {usage.megabytes:,.0f} MB"
            yield Row(f"modest, serial, {count:,} words: `{verb}`", figure, "60 s, 1,000 MB", met)
