"""A grammar's transducers, level by level, built for the symbols that can reach them."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial

from graphot.engine.product import Transducer
from graphot.gen.constraints.bases import Comparison
from graphot.gen.machine import FstBuilder, Machine
from graphot.gen.operators.copying import PAIRING
from graphot.gen.plan import planned
from graphot.gen.seeds import Seeds
from graphot.gen.stages import Stage, blaming, composed, fused, machines_of
from graphot.gen.sub_gen import SubGen
from graphot.model.spec import Spec
from graphot.model.steps import UNSTATED, Step
from graphot.model.symbols import TRACE, Symbol

FEW_STATES = 12
KEPT = 8


class Parts:
    """What outlasts the seeds: the sub-GENs, and each transducer for the symbols that it was last built for."""

    def __init__(self, spec: Spec, effort: int) -> None:
        self.builder = FstBuilder(spec.levels, spec.scale)
        self.sub_gen = cache(lambda level: SubGen(spec, level, self.builder, planned(spec, level) if level else ()))
        self.fused = lru_cache(KEPT)(partial(fused, effort=effort))
        self.changing_once = lru_cache(4 * KEPT)(Machine.changing_once)
        self.steps: dict[tuple[int, int], tuple[Sequence[Symbol], list[Machine]]] = {}
        self.judges: dict[int, tuple[set[Symbol], list[Stage]]] = {}


class Cascade:
    """`effort` bounds the size of the transducers that are composed in advance, which pays only for many inputs.

    It shares its `parts` with any earlier ones of the same grammar, for other seeds.
    """

    def __init__(self, spec: Spec, seeds: Seeds, effort: int, parts: Parts | None = None) -> None:
        self.spec, self.seeds, self.effort, self.parts = spec, seeds, effort, parts or Parts(spec, effort)
        self.builder, self.sub_gen = self.parts.builder, self.parts.sub_gen
        self.base = min(seeds.symbols)
        self.steps, self.judges, self.constraints = cache(self._steps), cache(self._judges), cache(self._constraints)
        self.alphabet, self.between = cache(self._alphabet), cache(self._between)
        self.apart, self.into = cache(self._apart), cache(self._into)
        self.forms = cache(self._forms)

    def _forms(self, level: int, stages: tuple[Machine, ...] = ()) -> Machine:
        """All forms that the seeds lead to: on a level, or after some transducers of the next sub-GEN."""
        if stages:
            forms = self.forms(level, stages[:-1])
            return (forms @ stages[-1]).outputs() if forms and stages[-1] else self.builder.untagged([])
        given = self.builder.acceptor(sorted(self.seeds.forms.get(level, ())))
        if level <= self.base:
            return given
        made = self.forms(level - 1, (*machines_of(self.steps(level)),))
        both = Transducer.side_by_side([made, given])[0]
        return Machine(both.arcs, both.tags, self.builder).outputs() if made and given else made or given

    def _alphabet(self, level: int) -> tuple[Symbol, ...]:
        made = self.steps(level)[-1].machine if level > self.base else None
        return tuple(sorted({*(made.alphabet() if made else ()), *self.seeds.symbols.get(level, ())}))

    def _steps(self, level: int) -> list[Stage]:
        sub_gen, alphabet, stages = self.sub_gen(level), self.alphabet(level - 1), list[Stage]()
        known = self.parts.steps
        for at, (step, during) in enumerate(sub_gen.stages(lambda: self.forms(level - 1, (*machines_of(stages),)))):
            place = None if step.place == UNSTATED else step.place
            with blaming(place):
                if step.reads_forms or (level, at) not in known or known[level, at][0] != alphabet:
                    known[level, at] = alphabet, _machines(step, during, alphabet)
                for machine in known[level, at][1]:
                    stages.append(
                        Stage(level, machine, place, step.word_by_word, refusal=step.refusal, unfinished=True)
                    )
                    alphabet = machine.alphabet()
            stages[-1:] = [stage._replace(unfinished=False) for stage in stages[-1:]]
        if not stages:
            stages.append(Stage(level, self.builder.copier(alphabet)))
        if sub_gen.serial:
            limited = (self.parts.changing_once(m, at == len(stages)) for at, m in enumerate(machines_of(stages), 1))
            stages = [stage._replace(machine=machine) for stage, machine in zip(stages, limited, strict=True)]
        last = stages[-1]
        assert last.machine is not None
        machine = last.machine
        if sub_gen.below.kind == "segments":
            # Rules pass on what they do not know, but a name is no segment.
            segments = {*sub_gen.below.inventory.spellings, *sub_gen.below.inventory.reduplicants}
            machine = machine.writing_only(lambda symbol: symbol.is_boundary or symbol.text in segments)
        return [*stages[:-1], last._replace(machine=machine.saying(level))]

    def _judges(self, level: int) -> list[Stage]:
        """A stage for each of the level's own constraints; those that depend on length come after the others."""
        sub_gen, alphabet = self.sub_gen(level), self.alphabet(level)
        if level in self.parts.judges and self.parts.judges[level][0].issuperset(alphabet):
            return self.parts.judges[level][1]
        stages = [stage for c in sub_gen.constraints if c.test for stage in c.test.build(c, sub_gen, alphabet)]
        judges = (stage._replace(judges=True) for stage in stages)
        bases = (stage for relation in PAIRING for stage in Comparison(sub_gen, relation).stages(alphabet))
        self.parts.judges[level] = set(alphabet), [*sorted(judges, key=lambda stage: stage.machine is None), *bases]
        return self.parts.judges[level][1]

    def _constraints(self, level: int) -> list[Stage]:
        return fused(self.judges(level), self.effort)

    def _apart(self, level: int) -> list[Stage]:
        """The sub-GEN into a level, and then the level's constraints, with no more composed than must be."""
        return self.rebuilt(level, self.steps(level) + self.judges(level))

    def rebuilt(self, level: int, stages: list[Stage]) -> list[Stage]:
        """Stages into a level, with the marks of the constraints that are made from those of others."""
        sub_gen = self.sub_gen(level)
        for constraint in sub_gen.constraints:
            if constraint.test:
                stages = constraint.test.rebuild(constraint, sub_gen, stages)
        return stages

    def _into(self, level: int) -> list[Stage]:
        stages = self.apart(level)
        return [s for s in stages if not s.judges] + self.parts.fused(tuple(s for s in stages if s.judges))

    def _between(self, top: int, bottom: int) -> list[Stage]:
        return fused((stage for level in range(top + 1, bottom + 1) for stage in self.into(level)), self.effort)

    def whole_steps(self, level: int) -> list[Stage]:
        """One stage for each step, for people to look at."""
        stages: list[Stage] = []
        for stage in self.steps(level):
            if stages and stages[-1].unfinished:
                stage = stage._replace(machine=composed([stages.pop(), stage]))
            stages.append(stage)
        return stages

    def transducer(self, level: int, most: float = math.inf) -> Machine:
        """The whole sub-GEN into a level, unless it needs more than the `most` arcs."""
        with blaming(self.steps(level)[0].place):
            return composed(self.steps(level), most)


def built(step: Step, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
    unseen = [symbol for symbol in alphabet if TRACE in symbol.roles and not step.sees(symbol)]
    return step.build(sub_gen, [symbol for symbol in alphabet if symbol not in unseen]).passing(unseen)


def _machines(step: Step, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Machine]:
    """Those of a step's parts, with what correspondence needs around them, joined to the last where that is small."""
    machines = list(sub_gen.opening(alphabet))
    alphabet = machines[-1].alphabet() if machines else alphabet
    for part in step.parts():
        if part.is_needed(alphabet):
            machines.append(built(part, sub_gen, alphabet))
            alphabet = machines[-1].alphabet()
    for machine in sub_gen.closing(alphabet):
        joins = machines and machines[-1] and machine and (machine.states <= 2 or machines[-1].states <= FEW_STATES)
        machines[-1:] = [machines[-1] @ machine] if joins else [*machines[-1:], machine]
    return machines
