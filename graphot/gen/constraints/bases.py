"""Faithfulness to a base: of a reduplicant, or of a derived word.

Comparing a form with its copy is not finite-state: a transducer would have to remember one until it met the other. So
each segment of the second guesses its correspondent, and gives its marks at once. Then a small transducer for each
pair checks the guess. Their product is large, but a search builds only the part that can win.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import partial, reduce
from operator import matmul
from typing import Any, NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.constraints.faithfulness import ORDER
from graphot.gen.machine import Machine
from graphot.gen.operators.copying import PAIRING, UNPAIRED
from graphot.gen.operators.edges import FindEdge
from graphot.gen.scanning import overtaking, scanning
from graphot.gen.stages import Stage
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.faith import Correspondent, Faith, Relation
from graphot.model.grouping import grouped
from graphot.model.symbols import BASE, EDGE, OTHER_WORD, PASSING, REDUPLICANT, TRACE, Symbol, SymbolClass

FIRST, SECOND, PAIR, GUESS = (f"{PASSING}{name}" for name in ("first", "second", "pair ", "guess "))
SIDES = SymbolClass.having(FIRST), SymbolClass.having(SECOND)

INSERTED = 2
"""So many segments after one that is paired can correspond, on both sides, without having been in the input."""

PER_PLACE = INSERTED + 1
ALONE = -1


class Numbering(NamedTuple):
    """The `side` of the last segment, the `pair` that it may be in, and the `highest` of the base so far."""

    side: str = ""
    pair: int = 0
    highest: int = 0


class Claim(NamedTuple):
    """A segment's side, its pair, and what kind of segment the base has there, or that the other side has none."""

    side: str
    pair: int
    kind: int


class Comparison:
    def __init__(self, sub_gen: SubGen, relation: Relation) -> None:
        self.sub_gen, self.builder, self.relation = sub_gen, sub_gen.builder, relation
        self.faith, self.inventory = sub_gen.faith(relation), sub_gen.below.inventory
        steps = [step for gen in sub_gen.spec.gens[: sub_gen.level] for step in gen]
        self.overtaking = overtaking(steps)
        self.loses = any(step.removes for step in steps)
        self.ordered = bool(self.overtaking) and any(test.heeds_order for _, test in self.faith)
        self.kinds: list[Symbol] = []
        self.claims: dict[Symbol, Claim] = {}
        self.place = next((c.place for c in sub_gen.constraints if self.faith and c.name == self.faith[0][0]), None)

    def stages(self, alphabet: Sequence[Symbol]) -> list[Stage]:
        if not self.faith or not any(BASE in s.roles or OTHER_WORD in s.roles for s in alphabet):
            return []
        machines = [self._numbering(alphabet)]
        for _, test in self.faith:
            for step in (step for steps in test.labelling() for step in steps if isinstance(step, FindEdge)):
                category = step.category.among(SIDES[step.second])
                machines.append(category.labeller(self.builder, machines[-1].alphabet(), step.left, step.role))
        machines.append(self._guessing(machines[-1].alphabet()))
        guessed = machines[-1].alphabet()
        for name, test in self.faith:
            for scanner in test.scanners(self.kinds, 2 * self.overtaking if self.ordered else 0):
                mark = partial(self.sub_gen.mark, name)
                machines.append(
                    scanning(self.builder, guessed, scanner, partial(self._correspondent, test), mark, False)
                )
        machines.append(self.builder.replacer(guessed, self._claiming))
        marking = reduce(matmul, machines)
        checks = [self._check(pair, alphabet) for pair in sorted({claim.pair for claim in self.claims.values()})]
        tallies = [self._tally(marking.alphabet())] if self.relation == "reduplicant" else []
        stage = Stage(self.sub_gen.level, None, self.place, judges=True, chained=True)
        telling = (stage._replace(machine=machine, telling=True) for machine in (marking, *tallies))
        return [*telling, *(stage._replace(machine=machine) for machine in checks)]

    def _tally(self, alphabet: Sequence[Symbol]) -> Machine:
        """Both sides have as many paired segments. The checks would see to that, but this is small enough for a search
        to look ahead in: it then knows that what a copy leaves out will have to be paid for in the base."""
        most = len({claim.pair // PER_PLACE for claim in self.claims.values()})

        def kind_of(symbol: Symbol) -> str:
            claim = self.claims.get(symbol)
            return claim.side if claim and claim.kind != ALONE and not claim.pair % PER_PLACE else ""

        def moves(lead: int, side: Any) -> Iterator[tuple[tuple[str, ...], list[Tag], int]]:
            lead += (side == FIRST) - (side == SECOND)
            if abs(lead) <= (0 if side == EDGE else most):
                yield (), [], lead

        return self.builder.labeller(0, alphabet, kind_of, moves)

    def _side(self, symbol: Symbol) -> str:
        if self.relation == "word":
            return FIRST if OTHER_WORD in symbol.roles else "" if symbol.is_boundary else SECOND
        if symbol.is_boundary:
            return ""
        return FIRST if BASE in symbol.roles else SECOND if REDUPLICANT in symbol.roles else ""

    def _numbering(self, alphabet: Sequence[Symbol]) -> Machine:
        """Gives each segment its side and its pair. One that has passed others goes just after the highest of them."""
        kinds = grouped(alphabet, lambda s: (self._side(s), min(s.numbers(PAIRING[self.relation]), default=0)))
        unnumbered = all((side, 0) in kinds for side in (FIRST, SECOND)) or self._splits()

        def moves(at: Numbering) -> Iterator[tuple[Any, Any, list[Tag], Numbering]]:
            yield EDGE, None, [], at
            for side, number in kinds:
                if not side or (self.relation == "word" and side == SECOND and not at.side):
                    yield (side, number), (), [], at
                    continue
                last = at if at.side == side else Numbering(side, 0, at.highest)
                if number == UNPAIRED:
                    yield (side, number), (side,), [], last._replace(pair=INSERTED if unnumbered else 0)
                    continue
                if number and not (unnumbered and last.pair // PER_PLACE == number):
                    pair = number * PER_PLACE
                else:
                    pair = last.pair + 1 if unnumbered and last.pair % PER_PLACE < INSERTED else 0
                roles = [side, *([f"{PAIR}{pair}"] if pair else [])]
                if self.ordered and side == FIRST and pair:
                    roles.append(f"{ORDER}{2 * max(pair, last.highest) + (pair < last.highest)}")
                highest = max(pair, last.highest) if self.ordered and side == FIRST else last.highest
                yield (side, number), (*roles,), [], Numbering(side, (pair or last.pair) if unnumbered else 0, highest)

        def result(symbol: Symbol, roles: tuple[str, ...]) -> list[tuple[Symbol, list[Tag]]]:
            return [((symbol.without(TRACE) if FIRST in roles else symbol).given(*roles), [])]

        return self.builder.explore_kinds(Numbering(), kinds, moves, result)

    def _splits(self) -> bool:
        return any(step.splits for gen in self.sub_gen.spec.gens[: self.sub_gen.level] for step in gen)

    def _guessing(self, alphabet: Sequence[Symbol]) -> Machine:
        """Each segment guesses whether it has a correspondent, and one of the second form also what that is like."""
        numbers: dict[Hashable, int] = {}
        own: dict[Symbol, int] = {}
        options: dict[int, dict[int, None]] = {}
        for symbol in (symbol for symbol in alphabet if FIRST in symbol.roles):
            view = tuple(test.view(symbol, None, self.inventory) for _, test in self.faith)
            own[symbol] = numbers.setdefault(view, len(numbers))
            self.kinds += [symbol] if own[symbol] == len(self.kinds) else []
            options.setdefault(_pair(symbol), {})[own[symbol]] = None
        guesses = sum(len(options.get(_pair(symbol), ())) for symbol in alphabet if SECOND in symbol.roles)
        if guesses > limits.RULE_EXPANSIONS:
            raise LimitError(f"A base and its copy can differ in too many ways. {limits.NARROW}", self.place)
        seconds = {_pair(symbol) for symbol in alphabet if SECOND in symbol.roles}

        def results(symbol: Symbol) -> Iterator[tuple[tuple[Symbol, ...], list[Tag]]]:
            pair = _pair(symbol)
            shared = pair and pair in options and pair in seconds
            if FIRST in symbol.roles:
                yield from [((symbol.given(f"{GUESS}{own[symbol]}"),), [])] if shared else []
                yield (symbol if shared else symbol.without(f"{PAIR}{pair}"),), self._marks((symbol,), symbol, None)
            elif SECOND in symbol.roles:
                for kind in options[pair] if shared else ():
                    yield (symbol.given(f"{GUESS}{kind}"),), self._marks((self.kinds[kind],), symbol, symbol)
                if not shared or self.loses or pair % PER_PLACE:
                    yield (symbol if shared else symbol.without(f"{PAIR}{pair}"),), self._marks((), symbol, symbol)
            else:
                yield (symbol,), []

        return self.builder.replacer(alphabet, results)

    def _marks(self, olds: tuple[Symbol, ...], here: Symbol, new: Symbol | None) -> list[Tag]:
        marks = (
            (name, test.marks((*(test.placed(old, here) for old in olds),), new, self.inventory))
            for name, test in self.faith
        )
        return [tag for name, times in marks for tag in self.sub_gen.mark(name, times or 0)]

    def _correspondent(self, test: Faith, symbol: Symbol) -> Correspondent | None:
        sources = tuple(test.placed(self.kinds[kind], symbol) for kind in symbol.numbers(GUESS))
        if FIRST in symbol.roles:
            return Correspondent(False, (symbol,), bool(sources))
        return Correspondent(True, sources, bool(sources)) if SECOND in symbol.roles else None

    def _claiming(self, symbol: Symbol) -> list[tuple[tuple[Symbol, ...], list[Tag]]]:
        """The symbol as it was, after a trace that says what it has guessed."""
        bare = symbol.lasting().given(TRACE) if OTHER_WORD in symbol.roles else symbol.lasting()
        if not _pair(symbol):
            return [((bare,), [])]
        claim = Claim(
            FIRST if FIRST in symbol.roles else SECOND, _pair(symbol), min(symbol.numbers(GUESS), default=ALONE)
        )
        self.claims[trace := Symbol(repr(claim), (TRACE,))] = claim
        return [((trace, bare), [])]

    def _check(self, pair: int, alphabet: Sequence[Symbol]) -> Machine:
        """Takes out the claims about one pair, if they agree. A state is a claim that the other side has yet to meet.

        Once that side is past the pair, it is too late, and the claim need not be remembered.
        """
        late = math.inf if self.overtaking else pair
        waiting = [trace for trace, claim in self.claims.items() if claim.pair >= pair]

        def kind_of(symbol: Symbol) -> Hashable:
            claim = self.claims.get(symbol)
            return (
                claim
                if claim and claim.pair == pair
                else ("past", claim.side)
                if claim and claim.pair > late
                else ("other",)
            )

        kinds = grouped([*alphabet, *waiting], kind_of)

        def moves(at: Claim | None) -> Iterator[tuple[Any, Any, list[Tag], Any]]:
            unmet = at is not None and at.kind != ALONE
            yield from [] if unmet else [(EDGE, None, [], None)]
            for kind in kinds:
                if isinstance(kind, Claim):
                    if at is None:
                        yield kind, False, [], kind
                    elif at.side == kind.side:
                        yield from [(kind, False, [], at)] if kind.kind == ALONE else []
                    elif unmet and at.kind == kind.kind:
                        yield kind, False, [], None
                elif kind[0] == "past" and at and kind[1] != at.side:
                    yield from [] if unmet else [(kind, True, [], None)]
                else:
                    yield kind, True, [], at

        return self.builder.explore_kinds(None, kinds, moves, lambda symbol, kept: [(symbol if kept else None, [])])


def _pair(symbol: Symbol) -> int:
    return min(symbol.numbers(PAIR), default=0)
