"""Runs the benchmarks and prints Markdown tables: `python benchmarks/run.py [PART ...]`.

Run it on an idle machine. It works in a temporary folder, with a cache of its own.
"""

import os
import shutil
import sys
import tempfile

from measure import SHARED, command

# Each part is a function in a module, and may need Praat, other people's data, or both.
PARTS = {
    "start_up": ("targets", ""),
    "corpus": ("targets", "praat data"),
    "stress": ("targets", "praat data"),
    "populations": ("targets", ""),
    "analyses": ("targets", ""),
    "tableaus": ("peers", "praat"),
    "words": ("real_size", "data"),
    "course": ("real_size", ""),
    "lexicons": ("real_size", "praat data"),
    "typologies": ("real_size", "data"),
    "deduced": ("real_size", "data"),
    "wide": ("real_size", ""),
    "derived": ("derivations", "data"),
    "derived_lexicons": ("derivations", "data"),
    "questions": ("questions", "data"),
    "paradigms": ("discovery", "data"),
    "lexicons_found": ("discovery", "data"),
    "random_lexicons": ("discovery", ""),
    "phonotactics": ("discovery", "data"),
    "small": ("commands", ""),
    "large": ("commands", "data"),
    "levels": ("scaling", ""),
    "lengths": ("scaling", ""),
    "data": ("scaling", "data"),
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(PARTS):
        sys.exit(f"There is no part {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    absent = {"praat": not shutil.which("praat"), "data": not SHARED.is_dir()}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["GRAPHOT_CACHE"] = os.path.join(folder, "cache")
        for warming in ("learn", "fit", "solve", "typology", "check"):
            command(warming, "devoicing")
        for name in names or PARTS:
            module, needs = PARTS[name]
            if missing := [need for need in needs.split() if absent[need]]:
                print(f"\n{name}: skipped, for want of {' and '.join(missing)}")
                continue
            print(f"\n| {name} | Measured | Target |\n|---|---|---|")
            for row in getattr(__import__(module), name)():
                print(f"| {row.name} | {row.figure} | {row.target}{', missed' * (row.met is False)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
