"""The questions that follow a fit or a ranking: on other people's samples, and on ten times as much."""

from collections.abc import Iterator
from pathlib import Path

from inputs import LARGE, saved
from measure import SHARED, Row, command, median

SAMPLES = SHARED / "data" / "samples"


def _repeated(file: Path, times: int) -> str:
    """OTSoft's tableaus, each so many times under new names."""
    lines = file.read_text("utf-8").splitlines()
    rows = (f"{copy}{line}" if line.split("\t")[0].strip() else line for copy in range(times) for line in lines[2:])
    return saved(f"{times}-{file.name}", "\n".join([*lines[:2], *rows]))


def _words(times: int) -> str:
    return saved(f"{times}.tsv", "\n".join((LARGE / "words.tsv").read_text("utf-8").splitlines()[: 100 * times + 1]))


def _commands(times: int) -> dict[str, tuple[object, ...]]:
    ilokano, wugs = (
        _repeated(SAMPLES / name, times) for name in ("hayes_ilokano_hiatus.txt", "maxentot_hungarian_wug.txt")
    )
    generated = LARGE / "modest.ot", "--data", _words(times)
    return {
        "Ilokano: `solve --arguments`": ("solve", ilokano, "--arguments"),
        "Ilokano: `solve --bias low-faithfulness`": ("solve", ilokano, "--bias", "low-faithfulness"),
        "Ilokano: `typology --implications`": ("typology", ilokano, "--implications"),
        "Ilokano: `predict --partial-order`": ("predict", ilokano, "--partial-order"),
        "Ilokano: `predict` under noise": ("predict", ilokano),
        "Hungarian: `predict`": ("predict", wugs, "--decision", "maxent"),
        "Hungarian: `fit --leave-out`": ("fit", wugs, "--leave-out"),
        "Hungarian: `fit --grid sd=0.1,1,10`": ("fit", wugs, "--grid", "sd=0.1,1,10"),
        "modest, 100 words: `predict`": ("predict", *generated, "--decision", "maxent"),
        "modest, 100 words: `solve --arguments`": ("solve", *generated, "--arguments"),
        "modest, 100 words: `solve --bias biased`": ("solve", *generated, "--bias", "biased"),
    }


def questions() -> Iterator[Row]:
    """Each time is less that of starting. The first, untimed, run compiles kernels and lattices."""
    start_up = median(lambda: command("eval", "bon", "good actor").seconds)

    def taken(arguments: tuple[object, ...]) -> float:
        command(*arguments)
        return max(command(*arguments).seconds - start_up, 0)

    for (name, small), large in zip(_commands(1).items(), _commands(10).values(), strict=True):
        once, tenfold = taken(small), taken(large)
        yield Row(name, f"{once:.1f} s; {tenfold:.1f} s", "2 s; 20 s", once <= 2 and tenfold <= 20)
    for arguments in (("allows", "devoicing", "--length", 5), ("allows", LARGE / "modest.ot", "ban.dik", "bad")):
        once = taken(arguments)
        yield Row(
            " ".join(map(str, (arguments[0], Path(arguments[1]).stem, *arguments[2:]))),
            f"{once:.1f} s",
            "2 s",
            once <= 2,
        )
