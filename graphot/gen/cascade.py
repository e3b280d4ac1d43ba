"""A grammar's transducers, level by level, built for the symbols that can reach them."""

import math
from collections.abc import Sequence
from functools import cache, partial

from graphot.gen.machine import FstBuilder, Machine
from graphot.gen.operators import editing
from graphot.gen.stages import Stage, blaming, composed, fused
from graphot.gen.sub_gen import SubGen
from graphot.model.spec import Spec
from graphot.model.symbols import EDGE, MORPHEME_ROLES, ROOT_SIGN, Symbol, mentions


class Cascade:
    """`seeds` are the symbols of the forms that will be given, by level. `effort` bounds the size of the transducers
    that are composed in advance, which pays only when there are many inputs."""

    def __init__(self, spec: Spec, seeds: dict[int, set[Symbol]], effort: int) -> None:
        self.spec, self.seeds, self.effort, self.builder = spec, seeds, effort, FstBuilder(spec.levels)
        self.base = min(seeds)
        self.steps, self.judges, self.constraints = cache(self._steps), cache(self._judges), cache(self._constraints)
        self.alphabet, self.between = cache(self._alphabet), cache(self._between)
        self.apart, self.into = cache(self._apart), cache(self._into)
        self.sub_gen = cache(partial(SubGen, spec, builder=self.builder))

    def _alphabet(self, level: int) -> tuple[Symbol, ...]:
        made = self.steps(level)[-1].machine if level > self.base else None
        return tuple(sorted({*(made.alphabet() if made else ()), *self.seeds.get(level, ())}))

    def _steps(self, level: int) -> list[Stage]:
        sub_gen, alphabet, stages = self.sub_gen(level), self.alphabet(level - 1), []
        if sub_gen.above.kind == "segments" and self._needs_roots(level, alphabet):
            stages.append(Stage(level, roots := editing.find_roots(sub_gen, alphabet)))
            alphabet = roots.alphabet()
        for step in self.spec.gens[level - 1]:
            for part in step.parts():
                with blaming(step.place):
                    machine = part.build(sub_gen, alphabet)
                stage = Stage(level, machine, step.place, step.word_by_word, refusal=step.refusal)
                stages.append(stage._replace(unfinished=part is not step))
                alphabet = machine.alphabet()
        if not stages:
            stages.append(Stage(level, self.copier(alphabet)))
        last = stages[-1]
        assert last.machine is not None
        machine = last.machine
        if sub_gen.below.kind == "segments":
            # Rules pass on what they do not know, but a name is no segment.
            known = sub_gen.below.inventory.spellings
            machine = machine.writing_only(lambda symbol: symbol.is_boundary or symbol.text in known)
        return [*stages[:-1], last._replace(machine=machine.saying(level))]

    def _needs_roots(self, level: int, alphabet: Sequence[Symbol]) -> bool:
        if any(role in MORPHEME_ROLES for symbol in alphabet for role in symbol.roles):
            return False
        tests = (c.test for c in self.spec.constraints if c.test and c.home.level >= level)
        patterns = [pattern for test in tests for pattern in test.patterns()]
        patterns += [pattern for gen in self.spec.gens[level - 1 :] for step in gen for pattern, _ in step.patterns()]
        return ROOT_SIGN in alphabet or mentions(patterns, MORPHEME_ROLES)

    def copier(self, alphabet: Sequence[Symbol]) -> Machine:
        return self.builder.explore(0, lambda _: [((symbol,), (symbol,), [], 0) for symbol in (*alphabet, EDGE)])

    def _judges(self, level: int) -> list[Stage]:
        """A stage for each of the level's own constraints; those that depend on length come last."""
        sub_gen, alphabet = self.sub_gen(level), self.alphabet(level)
        stages = [stage for c in sub_gen.constraints if c.test for stage in c.test.build(c, sub_gen, alphabet)]
        judges = (stage._replace(judges=True) for stage in stages)
        return sorted(judges, key=lambda stage: stage.machine is None)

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
        return [s for s in stages if not s.judges] + fused((s for s in stages if s.judges), self.effort)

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
