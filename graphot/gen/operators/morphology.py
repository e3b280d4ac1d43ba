"""Agreement, linearization and lexical look-up (van Leussen 2020, §5.2.4). Each works one word at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen
from graphot.model.errors import DataError, LimitError
from graphot.model.steps import Step
from graphot.model.symbols import EDGE, MORPHEME_BREAK, Symbol
from graphot.model.words import Word, read_word

MOST_FEATURES = 8
CONCEPT = "concept"


class Agreement(NamedTuple):
    word: Word
    disagreeing: list[str]
    unexpressed: list[str]


def agreements(symbol: Symbol, attributes: dict[str, tuple[str, ...]], null: bool) -> Iterator[Agreement]:
    """A dependent takes each of its head's attributes with any value, or with none."""
    word = read_word(symbol.text)
    head = {a: value for a, value in (role.split("=") for role in symbol.roles) if a not in dict(word.features)}
    if len(head) + len(word.selected) > MOST_FEATURES:
        raise LimitError(f"{word} would have more than {MOST_FEATURES} features.")
    nothing = [""] if null else []
    choices = [[*dict.fromkeys([value, *attributes.get(name, ())]), *nothing] for name, value in head.items()]
    for values in product(*choices):
        taken = dict(zip(head, values, strict=True))
        selected = tuple(sorted([*word.selected, *((name, value) for name, value in taken.items() if value)]))
        disagreeing = [name for name, value in taken.items() if value not in ("", head[name])]
        yield Agreement(word._replace(selected=selected), disagreeing, [name for name in taken if not taken[name]])


def first_morphemes(rest: Word) -> Iterator[tuple[Word, Word | None]]:
    """Each morpheme that what is left of a word can begin with, and what is left after it."""
    if len(rest.selected) > MOST_FEATURES:
        raise LimitError(f"{rest} has more than {MOST_FEATURES} features.")
    stem, affix = Word(rest.pos, rest.concept, rest.fixed), Word(rest.pos)
    for size in range(len(rest.selected) + 1):
        for taken in combinations(rest.selected, size):
            left = tuple(feature for feature in rest.selected if feature not in taken)
            if stem != affix:
                yield stem._replace(selected=taken), affix._replace(selected=left) if left else None
            if taken:
                after = stem._replace(selected=left)
                yield affix._replace(selected=taken), after if after != affix else None


def _passing(alphabet: Sequence[Symbol]) -> list[Move]:
    return [((symbol,), (symbol,), [], None) for symbol in (*alphabet, EDGE) if symbol.is_boundary]


@dataclass(frozen=True)
class Agree(Step):
    null: bool = True

    word_by_word = reads_words = True
    families = ("disagreement", "unexpressed")

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        moves = _passing(alphabet)
        for symbol in alphabet:
            for word, disagreeing, unexpressed in (
                () if symbol.is_boundary else agreements(symbol, sub_gen.spec.attributes, self.null)
            ):
                tags = sub_gen.note("agreement", symbol.text, str(word)) if disagreeing or unexpressed else []
                for kind, names in (("disagreement", disagreeing), ("unexpressed", unexpressed)):
                    tags += [tag for name in names for tag in sub_gen.family(kind, pos=word.pos, attribute=name)]
                moves.append(((symbol,), (Symbol(str(word)),), tags, None))
        return sub_gen.builder.explore(None, lambda _: moves, self.place)


@dataclass(frozen=True)
class Linearize(Step):
    word_by_word = reads_words = True
    families = ("fused", "order")

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        boundaries = _passing(alphabet)

        def moves(at: tuple[Word | None, tuple[str, ...], bool] | None) -> Iterator[Move]:
            if at is None:
                yield from boundaries
                yield from (((s,), (), [], (read_word(s.text), (), False)) for s in alphabet if not s.is_boundary)
                return
            rest, earlier, needs_break = at
            if rest is None:  # Only a boundary can follow, so composition need not try every word here.
                yield from boundaries
                return
            if needs_break:
                yield (), (MORPHEME_BREAK,), [], (rest, earlier, False)
                return
            for morpheme, left in first_morphemes(rest):
                names = ([CONCEPT] if morpheme.concept else []) + [attribute for attribute, _ in morpheme.features]
                tags = [
                    tag for a, b in product(earlier, names) for tag in sub_gen.family("order", pos=rest.pos, a=a, b=b)
                ]
                for name in names if len(names) > 1 else ():
                    tags += sub_gen.family("fused", pos=rest.pos, attribute=name)
                yield (
                    (),
                    (Symbol(str(morpheme)),),
                    tags,
                    (left, tuple(sorted((*earlier, *names))) if left else (), True),
                )

        return sub_gen.builder.explore(None, moves, self.place)


@dataclass(frozen=True)
class LookUp(Step):
    word_by_word = rewrites_whole = looks_up = True

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """A morph is written after its entry is tagged, so that entries with one morph can share what follows."""

        def moves(owed: tuple[Symbol, ...] | None) -> Iterator[Move]:
            if owed:
                yield (), owed, [], None
                return
            yield from _passing(alphabet)
            for symbol in alphabet:
                for morph in sub_gen.spec.lexicon.entries.get(symbol.text, ()):
                    try:
                        form = sub_gen.below.read(morph)
                    except DataError as error:
                        raise DataError(f"In the lexicon's entry for {symbol.text}: {error.message}") from None
                    yield (symbol,), (), sub_gen.mapping(symbol.text, morph, (), "lexicon"), form or None

        return sub_gen.builder.explore(None, moves, self.place)
