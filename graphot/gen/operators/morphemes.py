"""What segments know of their morphemes, and affixes that move."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod
from typing import Any, NamedTuple

from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen, faith_in
from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.notation import BASE_SIGN
from graphot.model.steps import Step
from graphot.model.symbols import (
    ANY_SEGMENT,
    CHANGED,
    EDGE,
    FLOATING,
    MORPHEME_BREAK,
    MORPHEME_CLASS,
    MORPHEME_NUMBER,
    MORPHEME_ROLES,
    OTHER_WORD,
    REDUPLICANT,
    ROOT_SIGN,
    SIGN,
    TRACE,
    WORD_BREAK,
    Form,
    Pattern,
    Symbol,
    SymbolClass,
)

LISTED_ROOT = f"{MORPHEME_CLASS}root"
LISTED_AFFIX = {MORPHEME_CLASS + name for name in ("affix", "prefix", "suffix")}


@dataclass(frozen=True)
class DropSigns(Step):
    """Removes what only says how a form is to be read, and another word once nothing more is compared with it."""

    def sees(self, trace: Symbol) -> bool:
        return SIGN in trace.roles or OTHER_WORD in trace.roles

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return any(map(self.sees, alphabet))

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        compared = any(
            faith_in(sub_gen.spec, level, "word") for level in range(sub_gen.level, len(sub_gen.spec.levels))
        )

        def is_kept(symbol: Symbol) -> bool:
            return not self.sees(symbol) or (compared and (BASE_SIGN in symbol.text or OTHER_WORD in symbol.roles))

        return sub_gen.builder.replacer(alphabet, lambda symbol: [((symbol,) if is_kept(symbol) else (), [])])


class InWord(NamedTuple):
    """Whether the word says which its root is, and the kind of morpheme that is being read: '' before its first."""

    marked: bool
    kind: str = ""


@dataclass(frozen=True)
class FindRoots(Step):
    """A word's roots are those that begin with √ or are listed as roots, or else its first morpheme that is not listed
    as an affix. With `sides`, affixes are also told into prefixes and suffixes."""

    wanted: bool
    sides: bool

    def sees(self, trace: Symbol) -> bool:
        return FLOATING in trace.roles

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        known = any(role in MORPHEME_ROLES for symbol in alphabet for role in symbol.roles)
        return not known and (self.wanted or ROOT_SIGN in alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        can_mark = any(symbol == ROOT_SIGN or LISTED_ROOT in symbol.roles for symbol in alphabet)

        def moves(at: InWord | None) -> Iterator[Move]:
            if at is None:
                yield from (((), (), [], InWord(marked)) for marked in (False, True)[: 1 + can_mark])
                return
            if not at.marked or at.kind in ("root", "suffix"):
                yield from (((edge,), (edge,), [], None) for edge in (WORD_BREAK, EDGE) if edge in (*alphabet, EDGE))
            for symbol in alphabet:
                if symbol == ROOT_SIGN or LISTED_ROOT in symbol.roles:
                    if at.marked:
                        written = () if symbol == ROOT_SIGN else (symbol.given("root"),)
                        yield (symbol,), written, [], InWord(True, "root")
                elif symbol == MORPHEME_BREAK:
                    kind = "" if at.kind == "prefix" or (at.marked and not at.kind) else "suffix"
                    yield (symbol,), (symbol,), [], InWord(at.marked, kind)
                elif symbol.is_boundary and FLOATING not in symbol.roles:
                    yield from [((symbol,), (symbol,), [], at)] if symbol != WORD_BREAK else []
                else:
                    kind = at.kind or ("prefix" if at.marked or LISTED_AFFIX.intersection(symbol.roles) else "root")
                    roles = ("root",) if kind == "root" else ("affix", kind)[: 1 + self.sides]
                    yield (symbol,), (symbol.given(*roles),), [], InWord(at.marked, kind)

        return sub_gen.builder.explore(None, moves)


@dataclass(frozen=True)
class Number(Step):
    """Gives each segment the role `sign` with its number from 1 or, for MORPHEME_NUMBER, that of its morpheme.

    That role also lists the morpheme's own roles, since a fused segment has those of two.
    """

    sign: str

    reads_forms = True

    def is_needed(self, alphabet: Sequence[Symbol]) -> bool:
        return not any(symbol.tagged(self.sign) for symbol in alphabet)

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        forms, by_morpheme = sub_gen.forms(), self.sign == MORPHEME_NUMBER
        counted = SymbolClass.of("+", "#") if by_morpheme else ANY_SEGMENT
        stop = forms.lengths(counted).stop if forms else 1

        def kind_of(symbol: Symbol) -> tuple[bool, str | None]:
            """Whether it counts, and what follows the number in its role, if it gets one."""
            if by_morpheme:
                return symbol in counted, None if symbol.is_boundary else " ".join(("", *symbol.morpheme))
            return (False, None) if symbol.is_boundary or REDUPLICANT in symbol.roles else (True, "")

        def moves(before: int, kind: Any) -> Iterator[tuple[tuple[str, ...], list[Any], int]]:
            counts, rest = (False, None) if kind == EDGE else kind
            if before + counts < stop:
                yield () if rest is None else (f"{self.sign}{before + 1}{rest}",), [], before + counts

        machine = sub_gen.builder.labeller(0, alphabet, kind_of, moves, self.place)
        return machine.writing_only({*(forms @ machine).alphabet()}.__contains__) if forms and machine else machine


@dataclass(frozen=True)
class WholeForms(Step):
    """A step that no transducer can take for all forms at once, and that is listed for those that reach it."""

    reads_forms = has_own_turn = True

    @abstractmethod
    def results(self, form: Form, sub_gen: SubGen) -> Iterable[Form]: ...

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        forms = sub_gen.forms().forms(limits.WHOLE_FORMS + 1) if sub_gen.forms() else []
        if len(forms) > limits.WHOLE_FORMS:
            raise LimitError(f"More than {limits.WHOLE_FORMS:,} forms reach this step. Put it in an earlier sub-GEN.")
        return self.listed(sub_gen, ((form, result) for form in forms for result in self.results(form, sub_gen)))

    def listed(self, sub_gen: SubGen, pairs: Iterable[tuple[Form, Form]]) -> Machine:
        return sub_gen.builder.listing(pairs).minimized()


def parts_of(form: Sequence[Symbol], boundary: Symbol) -> list[Form]:
    ends = [-1, *(at for at, symbol in enumerate(form) if symbol == boundary), len(form)]
    return [tuple(form[start + 1 : end]) for start, end in pairwise(ends)]


def joined_by(boundary: Symbol, parts: Iterable[Form]) -> Form:
    return tuple(symbol for part in parts for symbol in (boundary, *part))[1:]


@dataclass(frozen=True)
class MoveAffix(WholeForms):
    """A morpheme of the `scope` may stand anywhere in its word, inside another too, but not inside one that moves."""

    scope: SymbolClass

    edits = True
    removes = False

    def patterns(self) -> list[tuple[Pattern, Place]]:
        return [(self.scope, self.place), (SymbolClass.of("+"), self.place)]

    def joined(self, other: Step) -> Step | None:
        return (
            MoveAffix(self.place, SymbolClass.union([self.scope, other.scope]))
            if isinstance(other, MoveAffix)
            else None
        )

    def listed(self, sub_gen: SubGen, pairs: Iterable[tuple[Form, Form]]) -> Machine:
        """One change at a time, a move must be noted. A sign at the end of its result stands in for the note."""
        if not sub_gen.serial:
            return super().listed(sub_gen, pairs)
        signed = super().listed(sub_gen, ((old, new if new == old else (*new, CHANGED)) for old, new in pairs))
        note = sub_gen.note("move", "move an affix")
        return signed @ sub_gen.builder.replacer(
            signed.alphabet(), lambda s: [((), note) if s == CHANGED else ((s,), [])]
        )

    def results(self, form: Form, sub_gen: SubGen) -> Iterable[Form]:
        if sub_gen.serial:
            return dict.fromkeys([form, *self._single_moves(parts_of(form, WORD_BREAK))])
        words = [self._orders(word) for word in parts_of(form, WORD_BREAK)]
        if prod(map(len, words)) > limits.WHOLE_FORMS:
            raise _too_many()
        return (joined_by(WORD_BREAK, choice) for choice in product(*words))

    def _single_moves(self, words: list[Form]) -> Iterator[Form]:
        for number, word in enumerate(words):
            morphs = parts_of(word, MORPHEME_BREAK)
            for at in (at for at, morph in enumerate(morphs) if self._moves(morph)):
                for order in self._placed(morphs[at], _rejoined((*morphs[:at], *morphs[at + 1 :]))):
                    moved = joined_by(MORPHEME_BREAK, order)
                    yield joined_by(WORD_BREAK, [*words[:number], moved, *words[number + 1 :]])

    def _moves(self, morph: Form) -> bool:
        return any(
            symbol.without(TRACE) in self.scope
            for symbol in morph
            if not symbol.is_boundary or FLOATING in symbol.roles
        )

    def _orders(self, word: Form) -> list[Form]:
        morphs = parts_of(word, MORPHEME_BREAK)
        orders: list[tuple[Form, ...]] = [_rejoined(morph for morph in morphs if not self._moves(morph))]
        for affix in filter(self._moves, morphs):
            orders = list(dict.fromkeys(new for order in orders for new in self._placed(affix, order)))
            if len(orders) > limits.WHOLE_FORMS:
                raise _too_many()
        return [joined_by(MORPHEME_BREAK, order) for order in orders]

    def _placed(self, affix: Form, order: tuple[Form, ...]) -> Iterator[tuple[Form, ...]]:
        yield *order, affix
        for number, morph in enumerate(order):
            yield *order[:number], affix, *order[number:]
            segments = [at for at, symbol in enumerate(morph) if not symbol.is_boundary]
            for at in () if self._moves(morph) else segments[1:]:
                yield *order[:number], morph[:at], affix, morph[at:], *order[number + 1 :]


def _rejoined(morphs: Iterable[Form]) -> tuple[Form, ...]:
    """The two parts of a morpheme that an earlier step has put an infix in are one again without it."""
    made: list[Form] = []
    for morph in morphs:
        before, own = (
            {role for symbol in form for role in symbol.tagged(MORPHEME_NUMBER)}
            for form in (made[-1] if made else (), morph)
        )
        made[-1:] = [made[-1] + morph] if before & own else [*made[-1:], morph]
    return tuple(made)


def _too_many() -> LimitError:
    return LimitError(f"The affixes can stand in more than {limits.WHOLE_FORMS:,} ways.")
