"""What a speaker derives under evaluation noise, which is drawn once for a whole derivation."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from graphot.derivation.branching import circle, growth, outgrows
from graphot.derivation.deriver import State
from graphot.derivation.ranker import Ranker
from graphot.engine.speech import chosen_paths
from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.schedule import in_ranking

AT_A_TIME = 100_000
MOST_STEPS = 2_000


def drawn_outputs(ranker: Ranker, start: State, draws: int, rng: np.random.Generator) -> Counter[str]:
    said: Counter[str] = Counter()
    for done in range(0, draws, AT_A_TIME):
        said += _drawn(ranker, start, min(draws - done, AT_A_TIME), rng)
    return said


def _drawn(ranker: Ranker, start: State, draws: int, rng: np.random.Generator) -> Counter[str]:
    """All draws take their steps together. Each state keeps the way by which one of them came."""
    deriver, said, evaluated = ranker.deriver, Counter[str](), set[State]()
    normals: dict[str, np.ndarray] = defaultdict(lambda: rng.standard_normal(draws))
    waiting, ways = {start: [np.arange(draws)]}, {start: [start]}
    while waiting:
        current, waiting, earlier, ways = waiting, {}, ways, {}
        for state, parts in current.items():
            own, way = np.concatenate(parts), earlier[state]
            if deriver.has_ended(state):
                said[deriver.spelled(state)] += len(own)
                continue
            evaluated.add(state)
            if outgrows(state, start, deriver) or len(way) > MOST_STEPS:
                raise (circle if len(set(way)) < len(way) > MOST_STEPS else growth)(deriver, way)
            if len(evaluated) > limits.DERIVED_FORMS:
                raise LimitError(
                    f"Under noise the derivation passes over {len(evaluated) - 1:,} forms. Ask for fewer draws."
                )
            lattice = deriver.candidates(state).whole()
            pack, ranking = ranker.ranking(state, lattice).packed(lattice)
            noise = np.array([normals[in_ranking(name, state.ranking)][own] for name in ranking.names])
            noise = np.ascontiguousarray(noise.reshape(-1, len(own)).T)
            chosen = chosen_paths(pack, replace(ranking, noise=ranker.whole.noise), noise, rng)
            _, firsts, kinds = np.unique(chosen.view(f"V{4 * chosen.shape[1]}").ravel(), True, True)
            for kind, arcs in enumerate(chosen[firsts]):
                following = deriver.move_by(state, lattice.tags.taken(arcs).items, lattice.legend).following
                waiting.setdefault(following, []).append(own[kinds == kind])
                ways.setdefault(following, [*way, following])
    return said
