"""Puts the processes into as few strata as will do, and ranks each stratum's constraints on its lattices.

A process joins the stratum of those before it if one ranking then gives the same outputs. Where one makes another
opaque, none does, and a new stratum begins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.evidence import Evidence
from graphot.analysis.solve.search import Search
from graphot.analysis.solve.solving import SolveOptions, solve
from graphot.analysis.solve.spaces import space_of
from graphot.compiled.building import compile_data
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.compiled.speaker import Speaker
from graphot.discovery.changes import AGREE, SET
from graphot.discovery.sounds import Sounds
from graphot.discovery.statements import Freedom, Statement
from graphot.engine.elimination import IGNORED
from graphot.formats.rule_file import block, word
from graphot.model import limits
from graphot.model.errors import LimitError, NoPathError
from graphot.model.files import Files

MOST_PAIRS = 400


class Member(NamedTuple):
    statement: Statement
    freedom: Freedom


@dataclass(frozen=True)
class Stratum:
    """Its members are the processes from the `first` on. `dropped` are narrower constraints that it does without."""

    first: int
    members: tuple[Member, ...]
    dropped: frozenset[str] = frozenset()
    tiers: list[list[str]] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.first + len(self.members)

    @property
    def names(self) -> list[str]:
        """Of each member's markedness constraint."""
        names = [own.statement.name for own in self.members]
        return [f"{name}-{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]

    def markedness(self) -> dict[str, list[str]]:
        return {name: own.statement.patterns(own.freedom) for name, own in zip(self.names, self.members, strict=True)}

    def faithfulness(self) -> tuple[dict[str, str], dict[str, str]]:
        """The plain constraints, and the narrower ones."""
        plain, narrower = dict[str, str](), dict[str, str]()
        for own, more in (member.statement.faithfulness() for member in self.members):
            plain, narrower = plain | own, narrower | more
        return plain, {name: test for name, test in narrower.items() if name not in {*plain, *self.dropped}}

    def constraints(self) -> dict[str, list[str]]:
        return self.markedness() | {name: [test] for own in self.faithfulness() for name, test in own.items()}

    def gen(self) -> list[str]:
        """A change follows `then` if it may apply to what an earlier one has made, or looks at a context."""
        lines: list[str] = []
        made, changing = 0, dict[str, int]()
        for statement, freedom in self.members:
            own = [line for line in statement.gen(freedom) if freedom == Freedom.IN_CONTEXT or line not in lines]
            if own and statement.kind in (SET, AGREE) and own[0].startswith("may change"):
                if (at := changing.setdefault(scope := statement.scope(), len(lines))) < len(lines):
                    features = [
                        *lines[at].removeprefix("may change ").partition(" in ")[0].split(", "),
                        *statement.features,
                    ]
                    lines[at], own = (
                        f"may change {', '.join(dict.fromkeys(features))}" + (f" in {scope}" if scope else ""),
                        [],
                    )
            if (
                own
                and lines
                and (
                    made & statement.focus
                    or freedom == Freedom.IN_CONTEXT
                    or _is_rule(own[0])
                    and _is_rule(lines[-1])
                    and "/" in lines[-1]
                )
            ):
                own, made = ["then", *own], 0
                changing = {key: at + (at == len(lines)) for key, at in changing.items()}
            lines, made = lines + own, made | statement.made
        return lines


def _is_rule(line: str) -> bool:
    return "->" in line


class Stratifier:
    """`stages[word][stage]` is each word as it is before each process and after the last, with its boundaries."""

    def __init__(self, sounds: Sounds, stages: Sequence[Sequence[str]]) -> None:
        self._sounds, self._stages = sounds, stages

    def strata(self, statements: Sequence[Statement]) -> list[Stratum]:
        whole = Stratum(0, tuple(Member(own, Freedom.FREE) for own in statements))
        if statements and (found := self._pruned(whole)):
            return [self._ranked(found)]
        strata: list[Stratum] = []
        for stage, statement in enumerate(statements):
            free = Member(statement, Freedom.FREE)
            if strata and (found := self._pruned(Stratum(strata[-1].first, (*strata[-1].members, free)))):
                strata[-1] = found
                continue
            options = [Stratum(stage, (Member(statement, freedom),)) for freedom in Freedom]
            alone = next(filter(None, map(self._pruned, options)), None)
            joined = (
                next(filter(None, map(self._pruned, _joins(strata[-1], alone))), None) if strata and alone else None
            )
            strata[len(strata) - bool(joined) :] = [joined or alone or _unranked(options[-1])]
        return [own if own.tiers else self._ranked(own) for own in strata]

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
        lines += [*block("gen A => B", stratum.gen()), *block("constraints", constraints)]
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
        except (NoPathError, LimitError):
            return None
        if found is None:
            return None
        ranking, pairs, dropped = space.ranking(found.values), np.arange(len(grammar.data)), set[str]()
        for name in reversed(stratum.faithfulness()[1]):
            without = replace(ranking, strata=np.where(np.array(ranking.names) == name, IGNORED, ranking.strata))
            if evidence.right(without, pairs).all():
                ranking, dropped = without, dropped | {name}
        return replace(stratum, dropped=frozenset(dropped))

    def _ranked(self, stratum: Stratum) -> Stratum:
        grammar = self._grammar(stratum)
        solution = solve(Speaker(grammar), grammar.data, SolveOptions(False, None, False, limits.SOLVER_SECONDS, None))
        return replace(stratum, tiers=solution[0].strata) if solution else _unranked(stratum)


def _joins(stratum: Stratum, alone: Stratum) -> Iterator[Stratum]:
    """With the least freedom that the new member needs, and then with no free change left that could stand in for one."""
    members = (*stratum.members, *alone.members)
    narrowed = tuple(own._replace(freedom=max(own.freedom, Freedom.NARROW)) for own in members)
    for own in dict.fromkeys((members, narrowed)):
        if own[-1].freedom > Freedom.FREE:
            yield Stratum(stratum.first, own)


def _unranked(stratum: Stratum) -> Stratum:
    """Where no ranking gives all words, markedness is on top, and the words that this gets wrong will be exceptions."""
    plain, narrower = stratum.faithfulness()
    return replace(stratum, dropped=stratum.dropped | {*narrower}, tiers=[stratum.names, list(plain)])
