"""What a cascade of transducers must be built for, to serve some requests."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graphot.gen.plan import reads_forms
from graphot.model.data import Request
from graphot.model.spec import Spec
from graphot.model.symbols import MORPHEME_BREAK, WORD_BREAK, Form, Symbol


class Seeds(NamedTuple):
    """The `symbols` on each level where reading starts and, for a grammar whose steps need them, the `forms`."""

    symbols: dict[int, set[Symbol]]
    forms: dict[int, set[Form]]

    def cover(self, other: Seeds) -> bool:
        def covers(mine: dict[int, set[Any]], theirs: dict[int, set[Any]]) -> bool:
            return mine.keys() == theirs.keys() and all(own <= mine[level] for level, own in theirs.items())

        return covers(self.symbols, other.symbols) and covers(self.forms, other.forms)


def is_closed(spec: Spec) -> bool:
    """Whether only its known inputs can be searched, and not any string of its segments."""
    return not spec.levels[0].inventory.plain or reads_forms(spec)


def seeds_for(spec: Spec, requests: Sequence[Request]) -> Seeds:
    seeds, whole = Seeds({}, {}), reads_forms(spec)

    def add(level: int, texts: Iterable[str | Form]) -> None:
        forms = [spec.levels[level].read(text) if isinstance(text, str) else text for text in texts]
        seeds.symbols.setdefault(level, set()).update(*forms)
        if whole:
            seeds.forms.setdefault(level, set()).update(forms)

    opened = set()
    for request in requests:
        first, text = request.given[0]
        if first > request.top:
            opened.add(above := max(request.top - 1, 0))
            if request.top and spec.levels[above].kind == spec.levels[first].kind == "names":
                # Rules pass on the names that they do not know, so an unknown word can still be perceived.
                bins = scale.bins if (scale := spec.levels[first].continuum) else ()
                names = (symbol for symbol in spec.levels[first].read(text) if symbol.text not in bins)
                seeds.symbols.setdefault(above, set()).update(names)
        if request.symbols is not None:
            add(first, [request.symbols])
        elif (source := structure_source(spec, first)) is not None:
            opened.add(source)
        else:
            add(first, [text])
    if opened and is_closed(spec):
        add(0, searched_inputs(spec))
        return seeds
    for level in opened:
        if spec.levels[level].kind == "segments":
            segments = map(Symbol, spec.levels[level].alphabet)
            seeds.symbols.setdefault(level, set()).update(segments, (MORPHEME_BREAK, WORD_BREAK) if level else ())
        if spec.levels[level].kind != "segments" or level == 0:
            add(0, spec.known_inputs())
    return seeds


def searched_inputs(spec: Spec) -> list[str]:
    """The known inputs or, for a grammar that can search no others and has none, those that it expects winners for."""
    return spec.known_inputs() or (spec.inputs_from("expected") if is_closed(spec) else [])


def structure_source(spec: Spec, level: int) -> int | None:
    """The level above the sub-GEN that built this level's syllables or feet, whose roles a typed form does not show."""
    for above in reversed(range(level)):
        for step in reversed(spec.gens[above]):
            if step.places and not step.has_own_turn:
                return above
            if step.hides_prosody:
                return None
    return None
