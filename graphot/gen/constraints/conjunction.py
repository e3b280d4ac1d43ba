"""Local conjunction, which is built from the marks that the level's other transducers give."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphot.engine.ragged import Ragged
from graphot.engine.tags import Mark
from graphot.gen.machine import END, INPUT, OUTPUT, SOURCE, TARGET, Machine
from graphot.gen.stages import Stage, blaming, composed
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.constraints import Constraint, Surroundings, Test, matcher
from graphot.model.errors import LimitError, RuleError, suggestion
from graphot.model.files import Files
from graphot.model.symbols import EDGE, SYLLABLE_BREAK, WORD_BREAK, Kind, Pattern, SymbolClass

# Which of the two constraints the current domain has violated. Each state of a transducer becomes one for each.
NEITHER, FIRST, SECOND, BOTH = MEMORIES = range(4)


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
            if not any(matcher(other).fullmatch(name) for other in near):
                kinds = "a pattern, a faithfulness constraint or an earlier conjunction"
                message = f"'{name}' is not {kinds} of this level.{suggestion(name, near)}"
                raise RuleError(message, constraint.place and constraint.place.pointing_at(name))

    def rebuild(self, constraint: Constraint, sub_gen: SubGen, stages: list[Stage]) -> list[Stage]:
        with blaming(constraint.place):
            whole = composed(stages)
            if len(MEMORIES) * len(whole) > limits.TRANSDUCER_ARCS:
                raise LimitError(f"This needs more than {limits.TRANSDUCER_ARCS:,} transducer arcs.")
        mark = [sub_gen.builder.legend.number(tag) for tag in sub_gen.mark(constraint.name, 1, constraint.home)]
        conjoined = Stage(sub_gen.level, self._remembering(whole, sub_gen, mark), constraint.place)
        return [conjoined, *(stage for stage in stages if stage.fitted_to)]

    def _remembering(self, machine: Machine, sub_gen: SubGen, mark: list[int]) -> Machine:
        """A constraint that is conjoined with itself counts as the first on its first mark, and then as the second."""
        first, second = (_marks_on_arcs(machine, name, sub_gen) for name in (self.first, self.second))
        domains, copies, marked = self._domains(machine), [], []
        for memory in MEMORIES:
            before = np.where(domains.opens | domains.apart, NEITHER, memory)
            has_second = second + (before & FIRST) > 1 if self.first == self.second else second > 0
            after = before | np.where(first > 0, FIRST, NEITHER) | np.where(has_second, SECOND, NEITHER)
            kept = np.where(domains.closes, NEITHER, np.where(domains.apart, memory, after))
            arcs = machine.arcs.copy()
            arcs[:, SOURCE] = arcs[:, SOURCE] * len(MEMORIES) + memory
            arcs[:, TARGET] = arcs[:, TARGET] * len(MEMORIES) + kept
            copies.append(arcs)
            marked.append((after == BOTH) & (before != BOTH))
        owners, added = np.tile(np.arange(len(machine)), len(MEMORIES)), np.concatenate(marked).astype(int)
        tags = machine.tags.paired(owners, Ragged.of([[], mark]), added)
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


def _marks_on_arcs(machine: Machine, name: str, sub_gen: SubGen) -> np.ndarray:
    plain, tags = sub_gen.spec.unqualified, sub_gen.builder.legend.tags
    times = np.array([t.times if isinstance(t, Mark) and plain(t.constraint) == name else 0 for t in tags], float)
    owners = np.repeat(np.arange(len(machine)), machine.tags.sizes())
    return np.bincount(owners, times[machine.tags.items], len(machine))
