"""Which processes can share a stratum: those whose reasons can all still be seen in its output."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphot.discovery.contexts import SEGMENT_BITS
from graphot.discovery.hypothesis import Hypothesis, Process, Scorer


class _Orders:
    def __init__(self, scorer: Scorer, hypothesis: Hypothesis) -> None:
        self._scorer, self._hypothesis = scorer, hypothesis

    def outputs(self, processes: Sequence[Process]) -> np.ndarray:
        return self._scorer.stages(replace(self._hypothesis, processes=tuple(processes)))[:, -1] & SEGMENT_BITS

    def is_transparent(self, earlier: Sequence[Process], stratum: Sequence[Process]) -> bool:
        """No process could apply to the output, and each could to the output that would have come without it."""
        whole = self.outputs([*earlier, *stratum])
        for own in stratum:
            others = [*earlier, *(other for other in stratum if other is not own)]
            without = self.outputs(others)
            is_counterfed = (self.outputs([*earlier, *stratum, own]) != whole).any()
            is_counterbled = (
                (without != whole).any(axis=1) & (self.outputs([*others, own]) == without).all(axis=1)
            ).any()
            if is_counterfed or is_counterbled:
                return False
        return True


def transparent_groups(scorer: Scorer, hypothesis: Hypothesis) -> list[list[Process]]:
    """The processes in an order that gives the same words, each in the earliest group that it is transparent in."""
    orders, waiting = _Orders(scorer, hypothesis), list(hypothesis.processes)
    wanted, done, groups = orders.outputs(waiting), list[Process](), list[list[Process]]()
    while waiting:
        group: list[Process] = []
        for process in list(waiting):
            later = [own for own in waiting if own is not process]
            is_free = np.array_equal(orders.outputs([*done, *group, process, *later]), wanted)
            if not group or (is_free and orders.is_transparent(done, [*group, process])):
                group, waiting = [*group, process], later
        groups.append(group)
        done += group
    return groups
