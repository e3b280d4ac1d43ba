"""Makes a stratum of each group of transparent processes, and ranks its constraints on its lattices.

GEN is left as free, and the constraints as few, as a ranking allows. A group that no ranking gives is parted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np

from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.search import Search
from graphot.analysis.solve.solving import SolveOptions, solve
from graphot.analysis.solve.spaces import space_of
from graphot.compiled.building import compile_data
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.discovery.constraints import faithfulness, markedness, markedness_name, narrower
from graphot.discovery.freedom import Freedom, Member, gen_lines
from graphot.discovery.sounds import Sounds
from graphot.engine.elimination import IGNORED
from graphot.formats.rule_file import block, word
from graphot.model import limits
from graphot.model.errors import LimitError, NoPathError
from graphot.model.files import Files

MOST_PAIRS = 150


@dataclass(frozen=True)
class Stratum:
    """Its members are the processes from the `first` on. `narrower` are its further faithfulness constraints."""

    first: int
    members: tuple[Member, ...]
    narrower: dict[str, str] = field(default_factory=dict)
    tiers: list[list[str]] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.first + len(self.members)

    @property
    def names(self) -> list[str]:
        """Of each member's markedness constraint."""
        names = [markedness_name(own.statement) for own in self.members]
        return [f"{name}-{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]

    def markedness(self) -> dict[str, list[str]]:
        return {
            name: markedness(own.statement, own.freedom > Freedom.FREE)
            for name, own in zip(self.names, self.members, strict=True)
        }

    def faithfulness(self) -> dict[str, str]:
        return self._plain() | self.narrower

    def _plain(self) -> dict[str, str]:
        return dict(faithfulness(own.statement) for own in self.members)

    def widened(self, at_edges: bool = False) -> Stratum:
        """With all narrower constraints that might help. Those on edges are slow to compile."""
        more = {name: test for own in self.members for name, test in narrower(own.statement, at_edges).items()}
        return self.widened_by(more)

    def widened_by(self, more: dict[str, str]) -> Stratum:
        return replace(self, narrower=self.narrower | {name: more[name] for name in more if name not in self._plain()})

    def constraints(self) -> dict[str, list[str]]:
        return self.markedness() | {name: [test] for name, test in self.faithfulness().items()}


class Stratifier:
    """`stages[word][stage]` is each word as it is before each process and after the last, with its boundaries."""

    def __init__(self, sounds: Sounds, stages: Sequence[Sequence[str]], members: Sequence[Member]) -> None:
        self._sounds, self._stages, self._members = sounds, stages, members

    def strata(self, sizes: Sequence[int]) -> list[Stratum]:
        """For groups of these sizes."""
        spans = pairwise(accumulate(sizes, initial=0))
        return [own if own.tiers else self._ranked(own) for span in spans for own in self._of_group(range(*span))]

    def _of_group(self, stages: range) -> list[Stratum]:
        if len(stages) > 1 and (whole := self._pruned(Stratum(stages[0], tuple(self._members[at] for at in stages)))):
            return [whole]
        alone = [self._alone(stage) for stage in stages]
        if whole := self._joined(alone) if len(alone) > 2 else None:
            return [whole]
        strata = alone[:1]
        for own in alone[1:]:
            joined = self._joined([strata[-1], own])
            strata[-1:] = [joined] if joined else [strata[-1], own]
        return strata

    def _alone(self, stage: int) -> Stratum:
        statement, most = self._members[stage]
        free, narrow, in_context = (Stratum(stage, (Member(statement, own),)) for own in Freedom)
        options = {
            Freedom.FREE: (free, free.widened(), free.widened(at_edges=True), narrow.widened(), in_context),
            Freedom.NARROW: (narrow, narrow.widened(), in_context, narrow.widened(at_edges=True)),
            Freedom.IN_CONTEXT: (in_context, in_context.widened(), narrow.widened(at_edges=True)),
        }[most]
        return next(filter(None, map(self._pruned, options)), None) or _unranked(in_context)

    def _joined(self, parts: Sequence[Stratum]) -> Stratum | None:
        """A free change may stand in for another's, unless a narrower constraint or a narrower GEN prevents it."""
        if any(own.tiers for own in parts):
            return None
        members = tuple(member for own in parts for member in own.members)
        plain = Stratum(parts[0].first, members)
        joined = plain.widened_by({name: test for own in parts for name, test in own.narrower.items()})
        narrow = replace(
            joined, members=tuple(own._replace(freedom=max(own.freedom, Freedom.NARROW)) for own in members)
        )
        options = [joined, *([narrow] if narrow != joined else []), narrow.widened()]
        return next(filter(None, map(self._pruned, options)), None)

    def _grammar(self, stratum: Stratum) -> CompiledGrammar:
        """Words that the stratum changes tell most, so those are kept first where there are many."""
        bare = str.maketrans("", "", "+√∅")
        pairs = {own[stratum.first]: own[stratum.end] for own in self._stages}
        changed = [pair for pair in pairs.items() if pair[0] != pair[1]]
        kept = [pair for pair in pairs.items() if pair[0] == pair[1]]
        chosen = [pair for own in (changed, kept) for pair in own[:: len(own) // MOST_PAIRS + 1]]
        spaced = " spaced" * self._sounds.spaced
        constraints = (f"{word(name)} : {test}" for name, tests in stratum.constraints().items() for test in tests)
        lines = [f"level A{spaced}", f"level B{spaced}", *self._sounds.declarations()]
        lines += [*block("gen A => B", gen_lines(stratum.members)), *block("constraints", constraints)]
        grammar = CompiledGrammar.read("stratum", Files({"stratum": "\n".join(lines).encode()}, sealed=True))
        return grammar.using([(before, after.translate(bare).strip() or "∅") for before, after in chosen])

    def _pruned(self, stratum: Stratum) -> Stratum | None:
        """Without the narrower constraints that its ranking does not need. None if no ranking fits."""
        try:
            grammar = self._grammar(stratum)
            evidence = Evidence(grammar.spec, compile_data(grammar.spec, (), "production"), "production", grammar.data)
            space = space_of(starting_ranking(grammar.spec, grammar.spec.settings, evidence.homes))
            found = Search(evidence, space, grammar.spec.settings, limits.SOLVER_SECONDS).first(
                range(len(grammar.data))
            )
        except NoPathError, LimitError:
            return None
        if found is None:
            return None
        ranking, pairs, dropped = space.ranking(found.values), np.arange(len(grammar.data)), set[str]()
        for name in reversed(stratum.narrower):
            without = replace(ranking, strata=np.where(np.array(ranking.names) == name, IGNORED, ranking.strata))
            if evidence.right(without, pairs).all():
                ranking, dropped = without, dropped | {name}
        return replace(stratum, narrower={name: test for name, test in stratum.narrower.items() if name not in dropped})

    def _ranked(self, stratum: Stratum) -> Stratum:
        grammar = self._grammar(stratum)
        solution = solve(Speaker(grammar), grammar.data, SolveOptions(False, None, False, limits.SOLVER_SECONDS, None))
        return replace(stratum, tiers=solution[0].strata) if solution else _unranked(stratum)


def _unranked(stratum: Stratum) -> Stratum:
    """Where no ranking gives all words, markedness is on top, and the words that this gets wrong will be exceptions."""
    return replace(stratum, tiers=[stratum.names, list(stratum.faithfulness())])
