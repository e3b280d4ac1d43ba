"""What a speaker with a given ranking says, under its evaluation noise."""

from collections import Counter

import numpy as np

from graphot.engine.elimination import DecisionRule, Workspace
from graphot.engine.jit import kernel
from graphot.engine.lattice import Lattice
from graphot.engine.noise import gaussian, stream
from graphot.engine.packing import Pack
from graphot.engine.ranking import Ranking
from graphot.engine.sampling import choose, distribute, temperature_of


def drawn_paths(lattice: Lattice, ranking: Ranking, draws: int, rng: np.random.Generator) -> Counter[tuple[int, ...]]:
    """How often each sequence of arcs is chosen."""
    pack, local = ranking.packed(lattice)
    work, records, state = Workspace.sized_for(pack), local.records(), stream(int(rng.integers(2**63)))
    counts: Counter[tuple[int, ...]] = Counter()
    batch = max(min(1_000_000 // len(lattice), 100_000), 1)
    for start in range(0, draws, batch):
        out = np.full((min(batch, draws - start), lattice.final), -1, np.int32)
        _speak(pack, records, local.rule, float(ranking.noise or 0), np.empty((0, 0)), work, state, out)
        for row, count in Counter(out.view(f"V{out.shape[1] * 4}").ravel().tolist()).items():
            counts[tuple(arc for arc in np.frombuffer(row, np.int32).tolist() if arc >= 0)] += count
    return counts


def chosen_paths(pack: Pack, ranking: Ranking, normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same for given noise, a row of `normals` for each draw. Each gets a row of arcs, filled up with -1."""
    out = np.full((len(normals), len(pack.first_arcs) - 1), -1, np.int32)
    state, noise = stream(int(rng.integers(2**63))), float(ranking.noise or 0)
    _speak(pack, ranking.records(), ranking.rule, noise, normals, Workspace.sized_for(pack), state, out)
    return out


@kernel
def _speak(
    pack: Pack,
    constraints: np.ndarray,
    rule: DecisionRule,
    noise: float,
    normals: np.ndarray,
    work: Workspace,
    rng: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` with the arcs of a path through the pack's one lattice, under fresh or given noise."""
    temperature = temperature_of(rule)
    for row in range(len(out)):
        for index in range(len(constraints) if noise else 0):
            normal = normals[row, index] if len(normals) else gaussian(rng)
            constraints[index].disharmony = constraints[index].value + noise * normal
        alive, mass = distribute(pack, 0, constraints, rule, temperature, work)
        for step in range(choose(pack.arcs, alive, work, rng) if mass or temperature else alive):
            out[row, step] = work.alive[step]
