"""Constraints on a level, as transducers that copy a form and mark it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from graphot.gen.machine import Machine, Move
from graphot.gen.patterns import Matcher
from graphot.gen.stages import Forms, Stage
from graphot.gen.sub_gen import SubGen
from graphot.model.constraints import Constraint, Surroundings, Test
from graphot.model.errors import RuleError
from graphot.model.files import Files
from graphot.model.symbols import ANY_SEGMENT, BOUNDARIES, EDGE, WORD_BREAK, Chain, Maybe, Pattern, Symbol, SymbolClass


@dataclass(frozen=True)
class Ban(Test):
    """One mark wherever a match of the pattern ends. Segments outside the tier are invisible."""

    pattern: Pattern
    tier: SymbolClass = ANY_SEGMENT

    def patterns(self) -> list[Pattern]:
        return [self.pattern, self.tier]

    def check(self, constraint: Constraint, around: Surroundings, files: Files) -> None:
        segments, place = around.level.inventory.segments, constraint.place
        if around.level.kind != "segments" or not place:
            return
        if not _can_match(self.pattern, {*segments, *BOUNDARIES}):
            files.note("This constraint is never violated, since no segment has the values that it names.", place)
        elif not _can_match(self.pattern, {*self.tier.texts(segments), *BOUNDARIES}):
            files.refuse(RuleError("This can never apply: its pattern needs a segment that is not on its tier.", place))

    def build(self, constraint: Constraint, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> list[Stage]:
        matcher = Matcher(self.pattern, alphabet, constraint.place, anywhere=True, tier=self.tier)
        mark = sub_gen.mark(constraint.name, 1, constraint.home)

        def moves(state: int) -> Iterator[Move]:
            for symbol in (*alphabet, EDGE):
                following = matcher.after(state, symbol)
                matched = matcher.sees(symbol) and following in matcher.accepting
                yield (symbol,), (symbol,), mark if matched else [], following

        machine = sub_gen.builder.explore(matcher.after(matcher.start, EDGE), moves, constraint.place)
        return [Stage(sub_gen.level, machine, constraint.place)]


def _can_match(pattern: Pattern, texts: set[str]) -> bool:
    if isinstance(pattern, SymbolClass):
        return any(kind.texts is None or texts.intersection(kind.texts) for kind in pattern.kinds)
    if isinstance(pattern, Maybe):
        return True
    return (all if isinstance(pattern, Chain) else any)(_can_match(part, texts) for part in pattern.parts)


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
