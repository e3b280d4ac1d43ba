"""Stratal and serial grammars: a typology, long words under a free GEN, and a lexicon."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress

from inputs import LARGE, saved, synthetic_words
from measure import Row, command, median, seconds

import graphot


def _serial(text: str) -> str:
    lines = (f"{line} freely" if "syllabify" in line else line for line in text.splitlines())
    return "\n".join(lines).replace("gen UF => SF", "gen UF => SF\n  one change at a time")


def _grammars() -> dict[str, str]:
    """Nothing in `free` chooses among most segments, so a word has thousands of tied winners unless each is ranked."""
    free = (LARGE / "free.ot").read_text("utf-8")
    names, rng = graphot.parse(free).constraints, random.Random(17)
    order = " >> ".join([*rng.sample(names[:16], 16), *rng.sample(names[16:], len(names) - 16)])
    stated, strata = "rank markedness >> faithfulness", "stratum Stem\n  rank {}\nstratum Word\n  rank {}"
    segments = graphot.parse(free).compiled.levels[0].alphabet
    bans = "".join(f"  No-{own} : {own}\n" for own in segments)
    whole = " >> ".join([order, *(f"No-{own}" for own in reversed(segments))])
    return {
        "serial, all segments ranked": _serial(free.replace(stated, f"{bans}rank {whole}")),
        "two strata, all segments ranked": free.replace(stated, bans + strata.format(whole, whole)),
        "serial, two tiers": _serial(free),
        "two strata, two tiers": free.replace(stated, strata.format("faithfulness >> markedness", stated[5:])),
    }


def _evaluated(file: str, word: str) -> tuple[float, int]:
    """The time in Python, with reading the grammar, and the number of steps; 0 if it is refused."""
    began, steps = time.perf_counter(), 0
    with suppress(graphot.LimitError):
        derivation = graphot.load(file).evaluate(word)
        derivation.summary()
        steps = len(derivation.branching.branches)
    return time.perf_counter() - began, steps


def derived() -> Iterator[Row]:
    """A command's time is less that of starting."""
    command("typology", "serial-feet")
    start_up = median(lambda: command("eval", "bon", "good actor").seconds)
    taken = median(lambda: command("typology", "serial-feet").seconds) - start_up
    call = median(lambda: seconds(lambda: graphot.load("serial-feet").typology()))
    yield Row("`typology serial-feet`", f"{taken:.2f} s; in Python {call:.2f} s", "2 s", taken <= 2)
    words = synthetic_words(random.Random(17), 9, 15)
    for name, text in _grammars().items():
        _evaluated(file := saved("derived.ot", text), words[0])  # Kernels are compiled at their first use.
        commands = sorted(command("eval", file, word, allowed=(0, 2)).seconds - start_up for word in words)
        calls, steps = map(sorted, zip(*(_evaluated(file, word) for word in words), strict=True))
        figure = "; in Python ".join(f"median {own[4]:.2f} s, worst {own[-1]:.2f} s" for own in (commands, calls))
        figure += f"; median {steps[4]} steps, at most {steps[-1]}; {steps.count(0)} of 9 refused"
        yield Row(f"`eval` of 15 segments: {name}", figure, "1 s", commands[-1] <= 1)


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
