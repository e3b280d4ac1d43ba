"""Grammars with the segments and the GEN of a real language: single words, lexicons and typologies."""

import random
from collections.abc import Iterator
from pathlib import Path

from inputs import CORPUS_OPTIONS, FREE_GEN, LARGE, saved, sparse_tableaus, synthetic_words
from measure import Row, Usage, command, median, seconds
from targets import forget_lattices, praat_rate

import graphot

GRAMMARS = ("modest", "free", "modest-feet", "free-feet", "four-levels")
HIDDEN = "gen SF => PF\n  erase . ( )\nconstraints on PF\n  Final : [+voice -sonorant] #\nconstraints on SF\n"
DEDUCED = "extends liaison\ngen UF => SF\n  may alternate as the lexicon does\n  erase + #\n  syllabify C* V C*"


def _within(name: str, usage: Usage, time: float | None, megabytes: int) -> Row:
    target = f"{time:g} s, " if time else ""
    met = usage.seconds <= (time or usage.seconds) and usage.megabytes <= megabytes
    return Row(name, f"{usage.seconds:.1f} s, {usage.megabytes:,.0f} MB", f"{target}{megabytes:,} MB", met)


def _texts() -> dict[str, str]:
    """The five grammars, and two that had no part in tuning."""
    texts = {name: (LARGE / f"{name}.ot").read_text("utf-8") for name in GRAMMARS}
    lower = texts["free-feet"].replace("class V", "level PF [_]\nclass V").replace("constraints\n", HIDDEN)
    texts["free-feet, with feet hidden"] = lower.replace("  Max :", "constraints on UF => SF\n  Max :").replace(
        "  Parse :", "constraints on SF\n  Parse :"
    )
    return texts | {"30 segments, complex margins": FREE_GEN}


def words() -> Iterator[Row]:
    """A command's time, less that of starting, at its worst under the file's tiers, a total order and weights."""
    rng = random.Random(15)
    command("why-not", LARGE / "four-levels.ot", "abda", "abda")  # The search is compiled at its first use.
    command("tableau", LARGE / "modest-feet.ot", "bandikɔstum")
    start_up = median(lambda: command("eval", "bon", "good actor").seconds)
    for name, text in _texts().items():
        grammar, usages = graphot.parse(text), dict[str, list[Usage]]()
        for kind in ("tiers", "order", "weights"):
            word = synthetic_words(rng, 1, 15)[0]
            values = [f'start "{own}" = {rng.uniform(0.1, 10):.3f}' for own in grammar.constraints if kind != "tiers"]
            lines = [
                text,
                *values,
                "inputs",
                f"  {word}",
                "settings",
                f"  decision {'hg' if kind == 'weights' else 'ot'}",
            ]
            file = saved("word.ot", "\n".join(lines))
            loser = grammar.evaluate(word, rank="faithfulness >> markedness").winners[0].forms[-1]
            for verb, *more in (("eval", word), ("tableau", word), ("why-not", word, loser), ("check",)):
                usages.setdefault(verb, []).append(command(verb, file, *more))
        worst = {verb: max(usage.seconds for usage in own) - start_up for verb, own in usages.items()}
        megabytes = max(usage.megabytes for own in usages.values() for usage in own)
        figure = ", ".join(f"`{verb}` {taken:.1f} s" for verb, taken in worst.items())
        yield Row(
            name, f"{figure}; {megabytes:,.0f} MB", "2 s, 1,000 MB", max(worst.values()) <= 2 and megabytes <= 1_000
        )


def _lexicon(file: Path | str, data: Path | str, name: str, fit_seconds: int, fit_megabytes: int) -> Iterator[Row]:
    options = (file, "--data", data, "--jobs", 1, "--db", "lexicon.db")
    forget_lattices()
    yield _within(f"{name}: compile, and one learner", command("learn", *options, "--learners", 1), 60, 1_000)
    grammar = graphot.load(file, data=data)
    grammar.compiled.compiled_data()

    def learning(steps: int) -> float:
        return seconds(lambda: grammar.learn(learners=4, steps=steps, tests=1, jobs=1))

    # Each learner ends with a pass over all the data, which must not outweigh her learning.
    steps = 10_000 if "free" in name else 100_000
    speed = 4 * (steps - 1_000) / (learning(steps) - learning(1_000))
    yield Row(f"{name}: learning", f"{speed:,.0f} data/s = {speed / praat_rate():.2f} Y", "1 Y", speed >= praat_rate())
    forget_lattices()
    yield _within(f"{name}: `solve`", command("solve", *options[:3], allowed=(0, 1, 2)), 60, 1_000)
    forget_lattices()
    yield _within(f"{name}: `fit`", command("fit", *options), fit_seconds, fit_megabytes)


def lexicons() -> Iterator[Row]:
    tenth = saved("tenth.tsv", "\n".join((LARGE / "words.tsv").read_text("utf-8").splitlines()[:1_001]))
    for verb in ("learn", "fit", "solve"):  # The kernels that build lattices on demand are compiled at their first use.
        command(verb, LARGE / "modest.ot", "--data", tenth)
    for name, *targets in (("modest", 30, 1_000), ("free", 300, 2_000)):
        yield from _lexicon(LARGE / f"{name}.ot", tenth, f"{name}, 1,000 words", *targets)
        yield from _lexicon(LARGE / f"{name}.ot", LARGE / "words.tsv", f"{name}, 10,000 words", *targets)
    other, faithful = graphot.parse(FREE_GEN), "faithfulness >> markedness"
    inputs = synthetic_words(random.Random(1), 100, 4)
    parts = {word: other.evaluate(word, rank=faithful).winners[0].forms[-1] for word in inputs}
    rows = (f"{one}{two}\t{parts[one]}.{parts[two]}" for one in parts for two in parts)
    data = saved("other.tsv", "\n".join(["input\toutput", *rows]))
    yield from _lexicon(saved("other.ot", FREE_GEN), data, "30 segments, 10,000 compounds", 300, 2_000)


def typologies() -> Iterator[Row]:
    head, rest = (LARGE / "free.ot").read_text("utf-8").split("constraints\n")
    inputs = [line.split()[0] for line in (LARGE / "words.tsv").read_text("utf-8").splitlines()[1:6]]
    lines, rng = rest.splitlines()[:-1], random.Random(0)
    markedness, faithfulness = lines[:16], lines[16:]
    for number in range(1, 4):
        kept = [*rng.sample(markedness, 5), faithfulness[0], faithfulness[3], faithfulness[5]]
        kept += rng.sample([line for line in faithfulness if line not in kept], 2)
        usage = command("typology", saved("ten.ot", "\n".join([head, "constraints", *kept])), *inputs)
        yield Row(f"Five words, ten constraints: draw {number}", f"{usage.seconds:.1f} s", "30 s", usage.seconds <= 30)


def deduced() -> Iterator[Row]:
    options = (saved("deduced.ot", DEDUCED), *CORPUS_OPTIONS, "--learners", 1, "--tests", 200)
    yield _within("The corpus with its deduced rules: ready", command("learn", *options, "--steps", 0), None, 2_000)
    yield _within("The same, from the cache: 10,000 data", command("learn", *options, "--steps", 10_000), None, 2_000)


def wide() -> Iterator[Row]:
    command("learn", sparse_tableaus(2, 100, 1_000))  # It compiles the kernels that only tableaus need.
    file = sparse_tableaus(900, 100, 1_000)
    yield _within("90,000 candidates × 1,000 constraints: `eval`", command("eval", file, "in0"), 10, 1_000)
    yield _within("The same: `learn`", command("learn", file, "--learners", 1), 10, 1_000)


COURSE = {
    "indonesian": "məN+kumpulkan",
    "campa": "noN+komakota+aa+i",
    "tagalog": "um+trabasolin",
    "berber": "tfktstnzdmtl",
    "nootka": "RED+tʃimsaːtakʷiħsa",
    "diyari": "RED+ŋandawalkapu",
    "overapplication": "paN+RED+putulakin",
    "mende": "felamakpakali+LHL",
    "shona": "né+bénzíbvunzá",
    "lengthening": "kasnusmerita",
    "nasal-spreading": "məŋawajasanu",
    "japanese": "hantai+ʃin+tate",
    "truncation": "særəlærikæri{Truncated} ~ |særəlærikæri|",
}
COURSE_LEXICONS = {
    "tagalog": ("um+{}", "ptkbdgls", "aeiou"),
    "mende": ("{}+HL", "bdfgklm", "aeiu"),
    "nootka": ("RED+{}", "tkʔmnsw", "aiu"),
}


def course() -> Iterator[Row]:
    """The bundled analyses of a phonology course, each on a synthetic word of twelve segments or more."""
    command("eval", "nootka", "RED+tʃimsata")  # The search is compiled at its first use.
    start_up = median(lambda: command("eval", "bon", "good actor").seconds)
    for name, word in COURSE.items():
        taken = max(median(lambda name=name, word=word: command("eval", name, word).seconds) - start_up, 0)
        call = median(lambda name=name, word=word: seconds(lambda: graphot.load(name).evaluate(word).summary()))
        yield Row(name, f"`eval` {taken:.2f} s; in Python {call:.2f} s", "1 s", taken <= 1)
    rng = random.Random(16)
    for name, (frame, consonants, vowels) in COURSE_LEXICONS.items():
        grammar, syllables = graphot.load(name), [consonant + vowel for consonant in consonants for vowel in vowels]
        inputs = sorted({frame.format("".join(rng.choices(syllables, k=rng.randint(2, 4)))) for _ in range(300)})
        rows = "".join(f"{form},{grammar.evaluate(form).winners[0].forms[-1]}\n" for form in inputs)
        data = saved(f"{name}.csv", f"input,output\n{rows}")
        forget_lattices()
        usage = command(
            "learn", name, "--data", data, "--learners", 1, "--steps", 2_000, "--jobs", 1, "--db", "course.db"
        )
        yield Row(f"{name}: `learn`, {len(inputs)} words", f"{usage.seconds:.1f} s, {usage.megabytes:,.0f} MB")
