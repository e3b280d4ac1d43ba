"""Finds the constraints that cannot matter: for any input at all, or for the inputs at hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphot.engine.packing import Pack
from graphot.engine.ranking import Ranking
from graphot.gen.cascade import Cascade
from graphot.gen.machine import Machine
from graphot.gen.seeds import Seeds, is_closed
from graphot.model.constraints import matcher
from graphot.model.spec import Spec

_EFFORT = 1_000_000


def violated(pack: Pack, names: Sequence[str]) -> dict[str, bool]:
    """The constraints that have a mark in the pack, each with whether two paths of some lattice differ in it."""
    numbers = pack.columns["constraint"]
    order = np.argsort(numbers, kind="stable")
    owners = np.repeat(np.arange(len(pack.extents) - 1), np.diff(pack.extents["column"]))[order]
    present, firsts = np.unique(numbers[order], return_index=True)
    sizes, level = np.diff(pack.extents["arc"]), Ranking.of(dict.fromkeys(names, 1.0))
    found = {}
    for number, lattices in zip(present.tolist(), np.split(owners, firsts[1:]), strict=False):
        # Alone, a constraint eliminates some arc exactly if it tells two paths apart. One lattice mostly shows it.
        alone = level.only([names[number]])
        parts = (part for part in (lattices[:1], lattices[1:]) if len(part))
        found[names[number]] = any(len(alone.survivors(pack, part).items) < sizes[part].sum() for part in parts)
    return found


def unviolable(spec: Spec, names: set[str]) -> set[str]:
    """Those of the names that no candidate of any string of the first level's segments violates.

    It follows all inputs at once down the transducers. Where that gets large it goes on from all strings of the
    symbols that it has reached, which can only make it find fewer. It finds none in a closed grammar.
    """
    if is_closed(spec):
        return set()
    wanted = [c for c in spec.constraints if any(matcher(c.name).fullmatch(spec.unqualified(name)) for name in names)]
    if not any(constraint.test and constraint.test.rebuilds for constraint in wanted):
        spec = replace(spec, constraints=tuple(wanted))
    cascade = Cascade(spec, Seeds({0: set(spec.levels[0].inventory.spellings.values())}, {}), 0)
    possible = set[str]()

    def collect(machine: Machine) -> None:
        possible.update(spec.unqualified(mark.constraint) for mark in cascade.builder.legend.marks(machine.tags.items))

    def followed(first: Machine, second: Machine) -> Machine:
        if first.states * len(second) + len(first) * second.states > _EFFORT:
            collect(first)
            return second
        return first @ second if first and second else cascade.builder.copier(())

    machine = cascade.builder.copier(cascade.alphabet(0))
    for level in range(len(spec.levels)):
        for stage in cascade.steps(level) if level else ():
            machine = machine if stage.machine is None else followed(machine, stage.machine)
        collect(machine)
        for stage in cascade.constraints(level):
            if stage.machine is not None:
                collect(followed(machine, stage.machine))
    for constraint in spec.constraints:
        if constraint.test and constraint.test.violable_unseen(possible):
            possible.add(constraint.name)
    return {name for name in names if not {name, spec.unqualified(name)} & possible}
