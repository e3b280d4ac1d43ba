"""Local conjunction, which is built from the marks that the level's other transducers give."""

from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import matmul, not_
from typing import NamedTuple

import numpy as np

from graphot.engine.product import END, INPUT, OUTPUT, SOURCE, TARGET
from graphot.engine.ragged import Ragged, offsets
from graphot.gen.machine import Machine
from graphot.gen.stages import Stage, blaming, joined, machines_of
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.constraints import Constraint, Surroundings, Test, matcher
from graphot.model.errors import LimitError, RuleError, suggestion
from graphot.model.files import Files
from graphot.model.symbols import EDGE, SYLLABLE_BREAK, WORD_BREAK, Kind, Pattern, SymbolClass

# Which of the two constraints the current domain has violated. Each state of a transducer becomes one for each.
NEITHER, FIRST, SECOND, BOTH = MEMORIES = range(4)

WORTH_MINIMIZING = 30_000


class Domains(NamedTuple):
    """For each arc: whether it `opens` a domain, `closes` one, or is one `apart` that does not end the one before."""

    opens: np.ndarray
    closes: np.ndarray
    apart: np.ndarray


@dataclass(frozen=True)
class Conjunction(Test):
    """One mark for each segment, syllable or word in which both are violated."""

    first: str
    second: str
    domain: str = "segment"

    rebuilds = True

    def patterns(self) -> list[Pattern]:
        return [SymbolClass((Kind(having=("nucleus",)),))] if self.domain == "syllable" else []

    def problem(self, name: str, around: Surroundings) -> str | None:
        """Dots are enough to show a conjunction its domain."""
        return None if around.dotted and "." in around.stages[-1] else super().problem(name, around)

    def violable_unseen(self, violable: set[str]) -> bool:
        return {self.first, self.second} <= violable

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        """Conjunctions are built in order, so each can use only earlier ones."""
        at, near = around.constraints.index(constraint), []
        for index, other in enumerate(around.constraints):
            built = not other.test or (other.test.can_be_conjoined and (index < at or not other.test.rebuilds))
            if built and other.home.level == constraint.home.level > 0:
                near.append(other.name)
        for name in (self.first, self.second):
            if any(own.name == name and own.test and not own.test.can_be_conjoined for own in around.constraints):
                raise RuleError(
                    f"'{name}' cannot be conjoined, since its marks belong to no one segment.", constraint.place
                )
            if not any(matcher(other).fullmatch(name) for other in near):
                kinds = "a pattern, a faithfulness constraint or an earlier conjunction"
                message = f"'{name}' is not {kinds} of this level.{suggestion(name, near)}"
                raise RuleError(message, constraint.place and constraint.place.pointing_at(name))

    def rebuild(self, constraint: Constraint, sub_gen: SubGen, stages: list[Stage]) -> list[Stage]:
        """The stages that give the two constraints' marks become one, with any steps that follow such a step."""
        marking = [
            stage.machine is not None
            and any(_marks_on_arcs(stage.machine, name, sub_gen).any() for name in (self.first, self.second))
            for stage in stages
        ]
        if not any(marking):
            return stages
        first = marking.index(True)
        needed = [marks or not stage.judges for stage, marks in zip(stages[first:], marking[first:], strict=True)]
        parts = list(compress(stages[first:], needed))
        with blaming(constraint.place):
            whole = reduce(matmul, machines_of(parts))
            whole = whole.minimized() if len(whole) <= WORTH_MINIMIZING else whole
            if len(MEMORIES) * len(whole) > limits.TRANSDUCER_ARCS:
                raise LimitError(f"This needs more than {limits.TRANSDUCER_ARCS:,} transducer arcs.")
        mark = [sub_gen.builder.legend.number(tag) for tag in sub_gen.mark(constraint.name, 1, constraint.home)]
        conjoined = joined(parts, self._remembering(whole, sub_gen, mark))._replace(place=constraint.place)
        return [*stages[:first], conjoined, *compress(stages[first:], map(not_, needed))]

    def _remembering(self, machine: Machine, sub_gen: SubGen, mark: list[int]) -> Machine:
        """A constraint that is conjoined with itself counts as the first on its first mark, and then as the second."""
        first, second = (_marks_on_arcs(machine, name, sub_gen) for name in (self.first, self.second))
        domains, copies, owners, marked = self._domains(machine), [], [], []
        minding = _minding(machine, domains, (first != 0) | (second != 0))
        forgetting = domains.closes | ~minding[machine.arcs[:, TARGET]]
        for memory in MEMORIES:
            before = np.where(domains.opens | domains.apart, NEITHER, memory)
            has_second = second + (before & FIRST) > 1 if self.first == self.second else second > 0
            after = before | np.where(first > 0, FIRST, NEITHER) | np.where(has_second, SECOND, NEITHER)
            kept = np.where(forgetting, NEITHER, np.where(domains.apart, memory, after))
            owners.append(own := np.flatnonzero(minding[machine.arcs[:, SOURCE]] | (memory == NEITHER)))
            arcs = machine.arcs[own]
            arcs[:, SOURCE] = arcs[:, SOURCE] * len(MEMORIES) + memory
            arcs[:, TARGET] = arcs[:, TARGET] * len(MEMORIES) + kept[own]
            copies.append(arcs)
            marked.append(((after == BOTH) & (before != BOTH))[own])
        tags = machine.tags.paired(np.concatenate(owners), Ragged.of([[], mark]), np.concatenate(marked).astype(int))
        return Machine(np.concatenate(copies), tags, sub_gen.builder).trimmed()

    def _domains(self, machine: Machine) -> Domains:
        """A segment's domain lasts until the next segment is written, so it includes what a following edge earns.
        A deleted segment is a domain of its own."""
        symbols, inputs, outputs = machine.builder.labels.symbols, machine.arcs[:, INPUT], machine.arcs[:, OUTPUT]
        if self.domain == "segment":
            is_segment = np.array([not symbol.is_boundary for symbol in symbols])
            return Domains(is_segment[outputs], outputs == END, is_segment[inputs] & (outputs == 0))
        edges, nowhere = (
            (SYLLABLE_BREAK if self.domain == "syllable" else WORD_BREAK, EDGE),
            np.zeros(len(machine), bool),
        )
        return Domains(nowhere, np.array([symbol in edges for symbol in symbols])[outputs] & (outputs > 0), nowhere)


def _minding(machine: Machine, domains: Domains, marked: np.ndarray) -> np.ndarray:
    """For each state, whether a marked arc can still come in the present domain. The others need no memory."""
    minding, count = np.zeros(machine.states, bool), -1
    within = ~domains.opens
    sources, targets = machine.arcs[within, SOURCE], machine.arcs[within, TARGET]
    minding[sources[(marked & ~domains.apart)[within]]] = True
    while count < (count := minding.sum()):
        minding[sources[minding[targets] & ~domains.closes[within]]] = True
    return minding


def _marks_on_arcs(machine: Machine, name: str, sub_gen: SubGen) -> np.ndarray:
    plain, legend = sub_gen.spec.unqualified, sub_gen.builder.legend
    times = np.zeros(len(legend.tags), np.int64)
    for mark in machine.marks:
        times[legend.number(mark)] = mark.times * (mark.home.level == sub_gen.level and plain(mark.constraint) == name)
    return np.diff(offsets(times[machine.tags.items])[machine.tags.starts])
