"""What a sub-GEN makes of a form: how much, and a sample."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphot.engine.lattice import Lattice
from graphot.graph.paths import distinct_forms, read_paths
from graphot.model.errors import LimitError
from graphot.model.levels import Level
from graphot.model.text import counted

MOST_FORMS = 2_000


class Survey(NamedTuple):
    """The `candidates` that reach a level, and how many different `forms` they have there (None: over MOST_FORMS)."""

    level: Level
    candidates: int
    forms: int | None
    sample: list[str]

    def __repr__(self) -> str:
        forms = f"over {MOST_FORMS:,} forms" if self.forms is None else counted(self.forms, "form")
        counts = f"{counted(self.candidates, 'candidate')}, {forms}"
        more = ["…"] if self.sample and self.forms != len(self.sample) else []
        return "\n  ".join([f"{self.level.name}: {counts}", *map(self.level.bracketed, self.sample), *more])


class Surveys(list[Survey]):
    def __repr__(self) -> str:
        return "\n".join(map(repr, self))


def survey(lattice: Lattice, levels: Sequence[Level], level: int, size: int, rng: random.Random) -> Survey:
    """The sample is drawn from the forms if they can be listed, and otherwise from the candidates."""
    try:
        forms = sorted(set(map(levels[level].spell, distinct_forms(lattice, level, MOST_FORMS))))
    except LimitError:
        paths = read_paths(lattice, _drawn(lattice, size, rng), levels)
        sample = {path.forms[path.levels.index(levels[level])] for path in paths}
        return Survey(levels[level], lattice.count(), None, sorted(sample))
    return Survey(levels[level], lattice.count(), len(forms), sorted(rng.sample(forms, min(size, len(forms)))))


def _drawn(lattice: Lattice, count: int, rng: random.Random) -> Iterator[list[int]]:
    """Paths, each as likely as any other: an arc is chosen by the exact number of ways to go on from it."""
    exits, targets = lattice.exits(), lattice.targets.tolist()
    onward = [0] * lattice.final + [1]
    for state in reversed(range(lattice.final)):
        onward[state] = sum(onward[targets[arc]] for arc in exits[state])
    for _ in range(count):
        number, state, arcs = rng.randrange(onward[0]), 0, []
        while state != lattice.final:
            arc = exits[state].start
            while number >= onward[targets[arc]]:
                number -= onward[targets[arc]]
                arc += 1
            arcs.append(arc)
            state = targets[arc]
        yield arcs
