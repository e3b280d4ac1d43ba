"""Looks up whole words, for a lexicon whose entries depend on their neighbours or stand around their stems."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine
from graphot.gen.operators.morphemes import joined_by
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.lexicon import AFTER, ALONE, BEFORE, WITH, Key, sides_of
from graphot.model.steps import Step
from graphot.model.symbols import MORPHEME_BREAK, ROOT_SIGN, WORD_BREAK, Form, Symbol


class _Entry(NamedTuple):
    """One morph of a key. It has a part `before` its stem only if it is written with a place for that."""

    key: Key
    morph: str
    before: Form | None
    after: Form


class _Part(NamedTuple):
    """What an entry puts on one side of its stem. The `unit` is the entry's number in the word."""

    unit: int
    is_before: bool


@dataclass(frozen=True)
class SpellOut(Step):
    rewrites_whole = looks_up = reads_forms = True

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """The forms are listed with a stand-in for each morph, which a second transducer spells and tags."""
        forms = sub_gen.forms().forms(limits.WHOLE_FORMS + 1) if sub_gen.forms() else []
        if len(forms) > limits.WHOLE_FORMS:
            raise LimitError(f"More than {limits.WHOLE_FORMS:,} forms reach this lexicon.", self.place)
        speller = _Speller(sub_gen)
        listed = sub_gen.builder.aligned((form, result) for form in forms for result in speller.results(form))
        if not listed:
            return listed
        return listed.minimized() @ sub_gen.builder.replacer(
            listed.alphabet(), lambda s: [speller.spelled.get(s, ((s,), []))]
        )


class _Speller:
    """`spelled` has the segments and tags that each stand-in is for."""

    def __init__(self, sub_gen: SubGen) -> None:
        self._sub_gen, self.spelled = sub_gen, dict[Symbol, tuple[Form, list[Tag]]]()
        self._keys = sub_gen.spec.lexicon.by_name
        self._entries, self._stand_in = cache(self._entries_of), cache(self._new_stand_in)

    def _entries_of(self, name: str) -> list[_Entry]:
        below = self._sub_gen.below
        sides = ((key, morph, *sides_of(morph, below)) for key, own in self._keys[name].items() for morph in own)
        return [_Entry(key, morph, None if a is None else below.read(a), below.read(b)) for key, morph, a, b in sides]

    def _new_stand_in(self, entry: _Entry, is_before: bool) -> Symbol:
        tags = [] if is_before else self._sub_gen.mapping(entry.key.name, entry.morph, (), "lexicon")
        self.spelled[symbol := Symbol(f"\0{len(self.spelled)}")] = (
            (entry.before or ()) if is_before else entry.after,
            tags,
        )
        return symbol

    def results(self, form: Form) -> Iterator[Form]:
        if (words := self._words(form)) is not None:
            yield from (joined_by(WORD_BREAK, own) for own in product(*map(self._ways, words)))

    def _words(self, form: Form) -> list[list[str]] | None:
        """The names in each word, each the longest that the lexicon has. None if a morpheme has no entry."""
        words, start = list[list[str]]([[]]), 0
        while start < len(form):
            for end in range(len(form), start, -1):
                keys = self._keys.get(name := self._sub_gen.above.spell(form[start:end]), ())
                is_whole = not words[-1] and form[end : end + 1] in ((), (WORD_BREAK,))
                if any(is_whole or key.condition != ALONE for key in keys):
                    words[-1].append(name)
                    break
            else:
                if not form[start].is_boundary:
                    return None
                end = start + 1
                words += [[]] if form[start] == WORD_BREAK else []
            start = end
        return words

    def _options(self, name: str, word: list[str]) -> list[_Entry]:
        """The entries for the word alone, or else for its other morphemes, or else all that name no morphemes."""
        entries = self._entries(name)
        alone = [own for own in entries if own.key.condition == ALONE and len(word) == 1]
        joined = [own for own in entries if own.key.condition == WITH and any(map(own.key.lists, word))]
        return alone or joined or [own for own in entries if own.key.condition not in (ALONE, WITH)]

    def _ways(self, word: list[str]) -> Iterator[Form]:
        options = [self._options(name, word) for name in word]
        for chosen in product(*options):
            parts = _in_order(chosen)
            if all(_is_due(unit, chosen, parts, own) for unit, own in enumerate(options)):
                yield self._written(chosen, parts)

    def _written(self, chosen: Sequence[_Entry], parts: list[_Part]) -> Form:
        """An empty side of an affix that stands around its stem leaves no boundary."""
        written, begun, root = list[Symbol](), False, _root_of(chosen)
        for part in parts:
            if _segments(chosen, part) or chosen[part.unit].before is None:
                written += [MORPHEME_BREAK, *([ROOT_SIGN] if part.unit == root else ())] if begun else []
                begun = True
            written.append(self._stand_in(chosen[part.unit], part.is_before))
        return tuple(written)


def _root_of(chosen: Sequence[_Entry]) -> int:
    return next((unit for unit, entry in enumerate(chosen) if entry.before is None), len(chosen))


def _in_order(chosen: Sequence[_Entry]) -> list[_Part]:
    """The affixes wrap the root from the inside out, first those that precede it in the meaning."""
    root = _root_of(chosen)
    outwards = [*range(root - 1, -1, -1), *range(root + 1, len(chosen))]
    before = [_Part(unit, True) for unit in reversed(outwards) if chosen[unit].before is not None]
    return before + [_Part(unit, False) for unit in (root, *outwards) if unit < len(chosen)]


def _segments(chosen: Sequence[_Entry], part: _Part) -> list[str]:
    entry = chosen[part.unit]
    return [s.text for s in (entry.before or () if part.is_before else entry.after) if not s.is_boundary]


def _is_due(unit: int, chosen: Sequence[_Entry], parts: list[_Part], options: list[_Entry]) -> bool:
    """Whether the chosen entry is the first whose neighbour is there or, if there is none, the plain one."""
    if all(own.key.condition not in (AFTER, BEFORE) for own in options):
        return True
    places = [at for at, part in enumerate(parts) if part.unit == unit]
    beside = {
        AFTER: [*chain.from_iterable(_segments(chosen, part) for part in parts[: places[-1]])][-1:],
        BEFORE: [*chain.from_iterable(_segments(chosen, part) for part in parts[places[0] + 1 :])][:1],
    }
    fitting = (own.key for own in options if any(map(own.key.lists, beside.get(own.key.condition, ()))))
    return chosen[unit].key == next(fitting, Key(chosen[unit].key.name))
