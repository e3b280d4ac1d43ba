"""The underlying forms that a morph could have: its surface forms, mixed place by place and feature by feature."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product

from rapidfuzz.distance import Levenshtein

from graphot.discovery.contexts import MORPH, PLACE, ROOT, SEGMENT_BITS
from graphot.discovery.language import Language
from graphot.discovery.sounds import Sounds
from graphot.formats.paradigms import Word, Words
from graphot.model.errors import DataError
from graphot.model.files import Files
from graphot.model.inventory import Inventory
from graphot.model.levels import Level
from graphot.model.symbols import STRESS_ROLES, Form, Symbol, is_sign

OF_A_ROOT, OF_AN_AFFIX = 16, 8


def sounds_on(level: Level, words: Words) -> tuple[Sounds, list[Symbol]]:
    """The symbols that a grammar reads in the words, as sounds whose roles are further features."""
    forms = [_symbols(level, word) for word in words.attested]
    symbols, inventory = sorted({symbol for form in forms for symbol in form}), level.inventory
    roles, names = sorted({role for symbol in symbols for role in symbol.roles}), dict[Symbol, str]()
    chart = {}
    for number, symbol in enumerate(symbols):
        names[symbol] = f"s{number}s"
        values = {"syllabic": "+" if symbol.text in inventory.vowels else "-"}
        values |= {name: own.get(symbol.text, "0") for name, own in inventory.features.items() if name != "syllabic"}
        chart[names[symbol]] = values | {
            f"role{at}": "+" if own in symbol.roles else "-" for at, own in enumerate(roles)
        }
    named = (
        word._replace(form=" ".join(map(names.__getitem__, form)) or "∅")
        for word, form in zip(words.attested, forms, strict=True)
    )
    return Sounds(list(named), chart, Files(), counterparts=False), symbols


def _symbols(level: Level, word: Word) -> Form:
    try:
        return tuple(symbol for symbol in level.read(word.form) if not symbol.is_boundary and not is_sign(symbol))
    except DataError as error:
        raise word.error(error.message) from None


def underlying_options(language: Language, symbols: Sequence[Symbol], inventory: Inventory) -> list[list[Form]]:
    """For each morph, from the form that the cut gave it to those that differ from that most."""
    hypothesis = language.hypothesis
    morphs = [tuple(symbols[at] for at in hypothesis.morph(morph)) for morph in range(len(language.morphology))]
    # A morph has a place for each segment, and one before, between and after them.
    places = [[{morph[at // 2 :][: at % 2]: None} for at in range(2 * len(morph) + 1)] for morph in morphs]
    for number, form in enumerate(language.forms):
        for morph, place, heard in _alternants(language, number, form):
            places[morph][place][tuple(symbols[at] for at in heard)] = None
    return [
        list(
            islice(
                _mixtures([_blended(own, inventory) for own in options]),
                OF_A_ROOT if morph >= language.morphology.affixes else OF_AN_AFFIX,
            )
        )
        for morph, options in enumerate(places)
    ]


def _alternants(language: Language, number: int, form: Sequence[int]) -> Iterator[tuple[int, int, Sequence[int]]]:
    """What a word has in each place where that is not what its morphs have. A boundary is a place of both."""
    cells = [cell for cell in language.cells[number, 0].tolist() if cell >= 0]
    slots = language.hypothesis.corpus.slots[number].tolist()
    homes = [(slots[cell % ROOT // MORPH], 2 * (cell % MORPH // PLACE) + 1) for cell in cells]
    for own in Levenshtein.opcodes([cell & SEGMENT_BITS for cell in cells], form):
        kind, start, end, first, last = own.tag, own.src_start, own.src_end, own.dest_start, own.dest_end
        if kind == "insert":
            beside = [
                (homes[at][0], homes[at][1] + side)
                for at, side in ((start - 1, 1), (start, -1))
                if 0 <= at < len(cells)
            ]
            yield from ((morph, place, form[first:last]) for morph, place in beside)
        elif kind != "equal":
            yield from ((*homes[at], form[first + at - start :][: kind == "replace"]) for at in range(start, end))


def _blended(heard: Iterable[Form], inventory: Inventory) -> list[Form]:
    """With the segments that have each feature, their stress and their other roles from one of the alternants."""
    found = dict.fromkeys(heard)
    for (one,), (other,) in combinations([own for own in found if len(own) == 1], 2):
        if (one.text in inventory.vowels) != (other.text in inventory.vowels):
            continue
        stresses = [[role for role in own.roles if role in STRESS_ROLES] for own in (one, other)]
        rests = [own.without(*STRESS_ROLES) for own in (one, other)]
        for text, rest, stress in product(inventory.fusions(one.text, other.text), rests, stresses):
            found[(Symbol(text, rest.roles).given(*stress),)] = None
    return list(found)


def _mixtures(places: Sequence[Sequence[Form]]) -> Iterator[Form]:
    seen, varying = set[Form](), [at for at, own in enumerate(places) if len(own) > 1]
    for count in range(len(varying) + 1):
        for chosen in combinations(varying, count):
            for parts in product(*(own[1:] if at in chosen else own[:1] for at, own in enumerate(places))):
                if (form := tuple(symbol for part in parts for symbol in part)) not in seen:
                    seen.add(form)
                    yield form
