"""Generalized Alignment (McCarthy and Prince 1993). Distances are finite-state only for forms of bounded length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress, product
from typing import Any, NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.operators.edges import FindEdge
from graphot.gen.stages import Forms, Stage
from graphot.gen.sub_gen import SubGen
from graphot.model.constraints import Constraint, Surroundings, Test
from graphot.model.errors import Place, RuleError
from graphot.model.files import Files
from graphot.model.symbols import ANY_SEGMENT, EDGE, WORD_BREAK, Pattern, Symbol, SymbolClass


@dataclass(frozen=True)
class Align(Test):
    """For each target, one mark for each counted symbol between it and that edge of its word."""

    target: SymbolClass
    left: bool
    counting: SymbolClass = ANY_SEGMENT

    can_be_conjoined = False

    def patterns(self) -> list[Pattern]:
        return [self.target, self.counting]

    def violable_unseen(self, violable: set[str]) -> bool:
        return True

    def build(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Stage]:
        by_distance, by_targets = (
            cache(partial(method, constraint, sub_gen, alphabet)) for method in (self._by_distance, self._by_targets)
        )

        def fitted_to(forms: Forms) -> Machine:
            lengths = forms.lengths(self.counting)
            if self.left or len(lengths) == 1:
                return by_distance(lengths)
            return by_targets(forms.lengths(self.target).stop)

        return [Stage(sub_gen.level, None, constraint.place, fitted_to=fitted_to)]

    def _by_targets(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol], stop: int) -> Machine:
        """Towards the right edge, each counted symbol earns a mark for each target before it. That needs no guess."""
        kinds = [(s, s in self.counting, s in self.target and s.text != "(") for s in (*alphabet, EDGE)]

        def moves(targets: int) -> Iterator[Move]:
            marks = sub_gen.mark(constraint.name, targets, constraint.home)
            for symbol, counts, is_target in kinds:
                if symbol in (WORD_BREAK, EDGE):
                    yield (symbol,), (symbol,), [], 0
                elif targets + is_target < stop:
                    yield (symbol,), (symbol,), marks if counts else [], targets + is_target

        return sub_gen.builder.explore(0, moves, constraint.place)

    def _by_distance(
        self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol], lengths: range
    ) -> Machine:
        """Gradient alignment is finite-state only for forms of some lengths. A state is a distance to the edge.

        The distance to the right edge is guessed at the start of a word and counted down; only one guess ends at zero.
        """
        far_bracket, start = (")", 0) if self.left else ("(", None)
        guesses = range(0 if WORD_BREAK in alphabet else lengths.start, lengths.stop)
        kinds = [(s, s in self.counting, s in self.target and s.text != far_bracket) for s in (*alphabet, EDGE)]

        def moves(distance: int | None) -> Iterator[Move]:
            if distance is None:
                yield from (((), (), [], guess) for guess in guesses)
                return
            marks = cache(lambda times: sub_gen.mark(constraint.name, times, constraint.home))
            for symbol, counts, is_target in kinds:
                following = distance + counts if self.left else distance - counts
                if symbol in (WORD_BREAK, EDGE):
                    if self.left or not distance:
                        yield (symbol,), (symbol,), [], start
                elif 0 <= following < lengths.stop:
                    times = min(distance, following) if is_target else 0
                    yield (symbol,), (symbol,), marks(times), following

        return sub_gen.builder.explore(start, moves, constraint.place)


class Distances(NamedTuple):
    """The counted segments `since` the last edge that is aligned with, which is `real` or else the start of the word.
    If it was needed, a guess at the same up to the next one."""

    since: int = 0
    real: bool = False
    until: tuple[int, bool] | None = None


@dataclass(frozen=True)
class AlignEdges(Test):
    """For the `each` edge of a category, one mark for each counted segment between it and the nearest `some` edge in
    its word; unless it is `gradient`, one at most. A word that has none counts whole, and one more."""

    each: FindEdge
    some: FindEdge
    counting: SymbolClass = ANY_SEGMENT
    gradient: bool = True

    @property
    def can_be_conjoined(self) -> bool:
        return not self.gradient

    @property
    def tells_morphemes_apart(self) -> bool:
        return "morpheme" in (self.each.category.kind, self.some.category.kind)

    def patterns(self) -> list[Pattern]:
        return [*self.each.category.patterns(), *self.some.category.patterns(), self.counting]

    def violable_unseen(self, violable: set[str]) -> bool:
        return self.gradient

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        if self.tells_morphemes_apart and not constraint.home.level:
            raise RuleError("Morphemes can be aligned from the second level on.", constraint.place)

    def build(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Stage]:
        builder, stages = sub_gen.builder, []
        mark = cache(lambda times: sub_gen.mark(constraint.name, times, constraint.home))
        for instance in self.each.category.instances(alphabet):
            labelled = instance.labeller(builder, alphabet, self.each.left, self.each.role)
            labelled @= self.some.category.labeller(builder, labelled.alphabet(), self.some.left, self.some.role)
            machine = cache(partial(self._measuring, labelled, mark, constraint.place))
            if self.gradient:
                fitted_to = partial(self._fitted, machine)
                stages.append(Stage(sub_gen.level, None, constraint.place, fitted_to=fitted_to))
            else:
                stages.append(Stage(sub_gen.level, machine(1), constraint.place))
        return stages

    def _fitted(self, machine: Callable[[int], Machine], forms: Forms) -> Machine:
        return machine(forms.lengths(self.counting).stop)

    def _measuring(self, labelled: Machine, mark: Callable[[int], list[Tag]], place: Place | None, far: int) -> Machine:
        """A distance that is `far` stands for any that is no less."""
        each, some, in_words = self.each.role, self.some.role, self.some.category.kind != "phrase"

        def events(symbol: Symbol) -> tuple[str, ...]:
            if symbol in (EDGE, WORD_BREAK):
                return ("end",) if in_words or symbol == EDGE else ()
            edges = [("some", self.some.left)] if some in symbol.roles else []
            edges += [("each", self.each.left) for _ in symbol.tagged(each)]
            counted = ("count",) if symbol in self.counting else ()
            return (*(name for name, left in edges if left), *counted, *(name for name, left in edges if not left))

        def moves(at: Distances, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Tag], Distances]]:
            ways = [(at, 0)]
            for event in ("end",) if kind == EDGE else kind:
                ways = [(after, times + more) for now, times in ways for after, more in self._after(now, event, far)]
            yield from (((), mark(times), after) for after, times in ways)

        builder, symbols = labelled.builder, labelled.alphabet()
        measuring = builder.labeller(Distances(), symbols, events, moves, place)
        return (
            labelled
            @ measuring
            @ builder.replacer(
                symbols, lambda symbol: [((symbol.without(*symbol.tagged(each), *symbol.tagged(some)),), [])]
            )
        )

    def _after(self, at: Distances, event: str, far: int) -> Iterator[tuple[Distances, int]]:
        """The states after an event, each with a number of marks."""
        once = self.some.category.kind in ("word", "phrase")
        if event == "count":
            since = 0 if once and not self.some.left else min(at.since + 1, far)
            if at.until is None or at.until[0]:
                distance, real = at.until or (far, False)
                yield Distances(since, at.real, None if distance == far else (distance - 1, real)), 0
        elif event != "each":
            if at.until in (None, (0, event == "some")):
                yield Distances(0, event == "some"), 0
        elif at.real and (once or not at.since):
            yield at, at.since
        else:
            reals = (True,) if once else (True, False)
            guesses = [*product(range(far), reals), *([] if self.gradient else [(far, True)])]
            for until, real in [at.until] if at.until else guesses:
                distances = [*compress((at.since, until), (at.real, real))]
                yield (
                    at._replace(until=(until, real)),
                    min(distances, default=at.since + until + 1 if self.gradient else 1),
                )
