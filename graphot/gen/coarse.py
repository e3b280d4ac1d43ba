"""A smaller cascade with the same marks, in which symbols that no later stage tells apart are one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from graphot.engine.jit import kernel
from graphot.engine.packing import bundled
from graphot.engine.product import END, INPUT, OUTPUT, SOURCE, TARGET
from graphot.engine.ragged import Ragged, offsets
from graphot.gen.machine import Machine
from graphot.gen.stages import Stage

MOST_STATES = 63


def coarsened(head: Machine, stages: Sequence[Stage]) -> tuple[Machine, list[Stage], np.ndarray]:
    """With the input label that stands, in the coarse head, for each arc of the `head`.

    Each path has a coarse one with its marks, and each coarse path stands for at least one.
    """
    stand_ins, steps = np.arange(len(head.builder.labels.symbols)).clip(max=END + 1), []
    for stage in reversed(stages):
        machine = stage.transducer(head)
        arcs, kinds = _kinds(machine, stand_ins)
        stand_ins = _stand_ins(machine.arcs[:, INPUT], kinds, len(stand_ins))
        steps.append((stage, machine, machine.arcs if stage.judges else arcs, kinds * len(stand_ins) + arcs[:, INPUT]))
    arcs, kinds = _kinds(head, stand_ins)
    arcs[:, INPUT] = labels = kinds + END + 1
    coarse_head = before = _part(head, arcs, np.unique(kinds, return_index=True)[1])
    made = []
    for stage, machine, arcs, kinds in reversed(steps):
        firsts = np.sort(np.unique(kinds, return_index=True)[1])
        before = _part(machine, arcs, firsts[np.isin(arcs[firsts, INPUT], np.append(0, before.arcs[:, OUTPUT]))])
        made.append(stage._replace(machine=before))
    return coarse_head, made, labels


def _kinds(machine: Machine, stand_ins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its arcs with the stand-ins for what they write, and a number that arcs share if only their inputs differ."""
    arcs = machine.arcs.copy()
    arcs[:, OUTPUT] = stand_ins[arcs[:, OUTPUT]]
    ends = np.unique(arcs[:, SOURCE].astype(np.int64) * machine.states + arcs[:, TARGET], return_inverse=True)[1]
    bundles = bundled(machine.tags, machine.builder.legend)[0]
    keys = (ends * len(stand_ins) + arcs[:, OUTPUT]) * (int(bundles.max(initial=0)) + 1) + bundles
    return arcs, np.unique(keys, return_inverse=True)[1]


def _stand_ins(labels: np.ndarray, kinds: np.ndarray, count: int) -> np.ndarray:
    """For each label, the first that has arcs of the same kinds."""
    order = np.lexsort((kinds, labels))
    text, ends = kinds[order].tobytes(), kinds.itemsize * np.searchsorted(labels[order], np.arange(count + 1))
    firsts: dict[bytes, int] = {}
    rows = enumerate(pairwise(ends.tolist()))
    return np.array([firsts.setdefault(text[low:high], label) if label > END else label for label, (low, high) in rows])


def _part(machine: Machine, arcs: np.ndarray, kept: np.ndarray) -> Machine:
    """With these `arcs` in place of its own, only those that are `kept`, and no tags but marks."""
    starts, tags = machine.tags.taken(kept)
    is_mark = machine.builder.legend.table()["constraint"][tags] >= 0
    return Machine(arcs[kept], Ragged(offsets(is_mark)[starts], tags[is_mark]), machine.builder)


def growth(head: Machine, judge: Machine) -> float:
    """By about how much the head grows if it is composed with a stage that judges."""
    if (states := judge.states) > MOST_STATES:
        return states
    following = np.zeros((len(head.builder.labels.symbols), states), np.int64)
    following[judge.arcs[:, INPUT], judge.arcs[:, SOURCE]] = 1 << judge.arcs[:, TARGET].astype(np.int64)
    following[0] = 1 << np.arange(states)
    return _pairs(head.arcs, following, np.zeros((2, head.states), np.int64)) / len(head)


@kernel
def _pairs(arcs: np.ndarray, following: np.ndarray, sets: np.ndarray) -> int:
    """Each state of the head gathers the set of the judge's states that it is reached with, and hands on the new."""
    reached, handed = sets[0], sets[1]
    reached[0], pairs, before = 1, 0, -1
    while before < pairs:
        before, arc = pairs, 0
        while arc < len(arcs):
            source = arcs[arc, SOURCE]
            new, handed[source] = reached[source] & ~handed[source], reached[source]
            while arc < len(arcs) and arcs[arc, SOURCE] == source:
                for state in range(following.shape[1] if new else 0):
                    if new >> state & 1:
                        reached[arcs[arc, TARGET]] |= following[arcs[arc, OUTPUT], state]
                        pairs += 1
                arc += 1
    return pairs
