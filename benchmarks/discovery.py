"""`discover`, on other people's problems and on synthetic languages. All is judged through the written rule file."""

import csv
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from measure import SHARED, Row, command, seconds

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

DATA = SHARED / "data"
CONSONANTS = "p t k q b d g f v θ ð s z ʃ ʒ x ɣ h m n ɲ ŋ l r j w t͡s t͡ʃ d͡ʒ ʔ pʰ tʰ kʰ c ɟ"


def _rows(path: Path) -> list[dict[str, str]]:
    text = unicodedata.normalize("NFC", path.read_text("utf-8"))
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def _warm() -> None:
    import graphot

    graphot.discover({"a": "tak", "a+pl": "tage", "b": "rat", "b+pl": "rade", "c": "sok", "c+pl": "soke"})
    graphot.discover(["pa", "ta", "pata"] * 30).predict()


def _problem(path: Path) -> dict[str, float]:
    """The whole table is timed as a command. Then some of its cells are blanked."""
    import pandas as pd

    import graphot

    keys = {
        row["stem"]: row["underlying"].split()
        for row in _rows(path.parents[1] / "stems.tsv")
        if row["problem"] == path.stem
    }
    taken = command("discover", path, "-o", "out.ot").seconds
    found, rows = graphot.Store("graphot.db").load(), _rows(path)
    lexicon = graphot.load("out.ot").lexicon
    cells = [
        (row["stem"], row["column"]) for row in _rows(path.parents[1] / "wug-cells.tsv") if row["problem"] == path.stem
    ]
    table = pd.DataFrame(rows).set_index("stem")
    hidden = [(f"{stem}+{column}", table.loc[stem, column]) for stem, column in cells]
    for cell in cells:
        table.loc[cell] = ""
    grammar = graphot.parse(graphot.discover(table.reset_index()).rules) if cells else None
    right = sum({own.forms[-1] for own in grammar.evaluate(meaning).winners} == {form} for meaning, form in hidden)
    stems = mean(lexicon[stem][0] in key for stem, key in keys.items())
    print(
        f"{path.stem}: stems {stems:.0%}, forms {1 - found.error:.0%}, cells {right}/{len(cells)}, {taken:.1f} s",
        file=sys.stderr,
    )
    return {"stems": stems, "forms": 1 - found.error, "right": right, "cells": len(cells), "seconds": taken}


def paradigms() -> Iterator[Row]:
    """Every third problem, in the order of their names, was set aside while the method was made."""
    _warm()
    results = [_problem(path) for path in sorted((DATA / "paradigms" / "problems").glob("*.tsv"))]
    parts = {
        "All": results,
        "Tuned on": [own for at, own in enumerate(results) if at % 3 < 2],
        "Set aside": results[2::3],
    }
    for name, part in parts.items():
        stems, forms, times = ([own[key] for own in part] for key in ("stems", "forms", "seconds"))
        right, cells = (sum(own[key] for own in part) for key in ("right", "cells"))
        yield Row(f"{name}: stems right", f"{mean(stems):.1%}", "87%", mean(stems) >= 0.87)
        yield Row(
            f"{name}: all stems right",
            f"{stems.count(1)} of {len(part)}",
            "26 of 36",
            stems.count(1) / len(part) >= 26 / 36,
        )
        yield Row(f"{name}: forms explained", f"{mean(forms):.1%}", "98%", mean(forms) >= 0.98)
        yield Row(f"{name}: blanked cells", f"{right} of {cells} = {right / cells:.1%}", "87%", right / cells >= 0.87)
        yield Row(
            f"{name}: time",
            f"median {median(times):.1f} s, at most {max(times):.1f} s",
            "5 s; 60 s",
            median(times) <= 5 and max(times) <= 60,
        )


def lexicons_found() -> Iterator[Row]:
    import graphot

    _warm()
    found = {}
    graphot.discover({"a": "paˈka", "a+b": "ˈpakaka"}, grammar="stress-length")
    taken = seconds(
        lambda: found.update(graphot.discover_each(DATA / "paradigms" / "paka.tsv", grammar="stress-length"))
    )
    ranked = sum(own.error == 0 and own.settings.decision == "ot" for own in found.values())
    yield Row("Tesar's 24 languages", f"{ranked} ranked, in {taken:.1f} s", "all, in 2 s", ranked == 24 and taken <= 2)
    usage = command("discover", DATA / "turkish" / "words.tsv", "-o", "turkish.ot")
    right = 1 - graphot.load("turkish.ot").predict(DATA / "turkish" / "test.tsv").error
    figure = f"{right:.1%} of the unseen words, in {usage.seconds:.0f} s and {usage.megabytes:.0f} MB"
    yield Row(
        "Turkish", figure, "98%, in 120 s and 2 GB", right >= 0.98 and usage.seconds <= 120 and usage.megabytes <= 2_000
    )


def random_lexicons() -> Iterator[Row]:
    from random_languages import language

    import graphot

    for ranked, name in (True, "Random rankings"), (False, "Three random rules"):
        languages = [language(seed, ranked) for seed in range(1_000, 1_020)]
        found = [graphot.discover(own.words) for own in languages]
        stems = mean(own.recovered(one.lexicon) for own, one in zip(languages, found, strict=True))
        yield Row(
            f"{name}, 20 languages",
            f"{stems:.1%} of the stems, {1 - mean(one.error for one in found):.1%} of the forms",
        )


def phonotactics() -> Iterator[Row]:
    from random_languages import PLANTED, word_list

    import graphot

    _warm()
    folder, found = DATA / "phonotactics", []
    for seed in range(10):
        taken = seconds(
            lambda seed=seed: found.append(
                graphot.discover(folder / "onsets.tsv", features=folder / "onset-features.txt", seed=seed)
            )
        )
    fits = [graphot.parse(own.rules).predict(folder / "scholes.tsv").correlation for own in found]
    for at, (name, target) in enumerate((("r", 0.946), ("ρ", 0.89))):
        values = [own[at] for own in fits]
        yield Row(
            f"Onsets: {name}",
            f"{values[0]:.3f}; over ten seeds {min(values):.3f} to {max(values):.3f}",
            str(target),
            values[0] >= target,
        )
    yield Row("Onsets: time in Python", f"{taken:.1f} s", "2 s", taken <= 2)
    usage = command(
        "discover", folder / "shona-words.txt", "--features", folder / "shona-features.txt", "-o", "shona.ot"
    )
    yield Row("Shona: the command", f"{usage.seconds:.1f} s", "20 s", usage.seconds <= 20)
    yield Row(
        "Shona: scoring 10,002 words",
        f"{command('predict', 'shona.ot', '--data', folder / 'shona-nonce.txt').seconds:.1f} s",
    )
    good, bad = word_list(1_000, list(PLANTED), 21_000, CONSONANTS.split())
    Path("words.txt").write_text("\n".join(good[:20_000]), "utf-8")
    usage, grammar = command("discover", "words.txt", "-o", "large.ot"), graphot.load("large.ot")
    yield Row(
        "20,000 synthetic words, 40 segments",
        f"{usage.seconds:.0f} s, {usage.megabytes:.0f} MB",
        "120 s, 2 GB",
        usage.seconds <= 120 and usage.megabytes <= 2_000,
    )
    usual = sorted(row.penalty for row in grammar.predict(good[20_000:]))[900]
    for name, words in zip(PLANTED, bad, strict=True):
        share = mean(row.penalty > usual for row in grammar.predict(words[:1_000]))
        yield Row(f"Planted there: {name}", f"{share:.0%} of its violators score below 90% of good words")
