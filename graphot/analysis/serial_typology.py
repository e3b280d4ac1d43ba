"""The typology of a grammar that derives its forms in steps."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from graphot.analysis.solve.profiles import TooManyError
from graphot.analysis.solve.unfolding import Unfolder, Unfolding, with_unfolder
from graphot.analysis.typology import (
    ASK_FOR_SOME,
    MOST_ANALYSES,
    Contender,
    Outcome,
    Typology,
    languages_of,
    typology_requests,
)
from graphot.compiled.speaker import Speaker
from graphot.derivation.deriver import Successor
from graphot.model.errors import SettingsError
from graphot.model.text import some

TIES = ("together", "apart")
CELLS_FOR_EACH = 4


class _Region(NamedTuple):
    """The rankings that meet some conditions, and for each input so far the winners that a language may then have."""

    conditions: np.ndarray
    options: tuple[list[Contender], ...]


class _Typologist:
    """With `most` cells, it follows only so many, and is then no longer `complete`."""

    def __init__(self, unfolder: Unfolder, apart: bool, most: int | None) -> None:
        self.unfolder, self.deriver, self.apart, self.most = unfolder, unfolder.deriver, apart, most
        self.complete, self.endless = True, dict[str, None]()
        self._kinds: dict[tuple[str, ...], int] = {}
        self._known: dict[object, Contender] = {}

    def parted(self, cells: list[_Region], text: str) -> list[_Region]:
        """By the derivations of one more input. All cells take each step together."""
        start, done = self.deriver.start(0, text), list[_Region]()
        going = [(cell, Unfolding.of(start, cell.conditions)) for cell in cells]
        while going:
            self.unfolder.prepare(unfolding.waiting[0] for _, unfolding in going)
            current, going = going, []
            for cell, before in current:
                options = list(self.unfolder.unfolded(before))
                ended = [own for own in options if not (own.waiting or own.is_trapped)]
                going += [(cell, own) for own in options if own.waiting]
                done += [_Region(own.conditions, (*cell.options, self._options(text, own))) for own in ended]
                if not options or len(ended) < sum(not own.waiting for own in options):
                    self.endless[text] = None
                if len(going) + len(done) > (self.most or MOST_ANALYSES):
                    if not self.most:
                        raise TooManyError(
                            f"By the input {text} there are over {MOST_ANALYSES:,} analyses. {ASK_FOR_SOME}"
                        )
                    self.complete = False
                    break
        return done

    def _options(self, text: str, unfolding: Unfolding) -> list[Contender]:
        routes = {self.deriver.spelled(route[-1].following): route for route in unfolding.routes()}
        groups = [[form] for form in sorted(routes)] if self.apart else [sorted(routes)]
        return [self._contender(text, {form: routes[form] for form in group}) for group in groups]

    def _contender(self, text: str, routes: dict[str, list[Successor]]) -> Contender:
        key = text, *(move.following for route in routes.values() for move in route)
        if key not in self._known:
            kind = self._kinds.setdefault(tuple(routes), len(self._kinds))
            path = self.deriver.path(text, next(iter(routes.values())))
            self._known[key] = Contender(path, tuple(routes), len(routes), 0, kind)
        return self._known[key]


def _outcomes(cells: list[_Region], limit: int | None) -> Iterator[Outcome]:
    if not limit and sum(prod(map(len, cell.options)) for cell in cells) > MOST_ANALYSES:
        raise TooManyError(f"Tied winners make over {MOST_ANALYSES:,} languages. Try `ties` together. {ASK_FOR_SOME}")
    return ((winners, cell.conditions.view) for cell in cells for winners in product(*cell.options))


def serial_typology(
    speaker: Speaker, given: Iterable[str] | None, hidden: bool, limit: int | None, ties: str
) -> Typology:
    """Tied outputs are `together` in one language, or `apart` in one each."""
    spec = speaker.grammar.spec
    if ties not in TIES:
        raise SettingsError(f"ties is one of {', '.join(TIES)}, not '{ties}'.")
    if spec.tableaus:
        raise SettingsError("Tied winners of listed tableaus stay together.")
    forms = [request.given[0][1] for request in typology_requests(speaker.grammar, given, limit)]

    def worked_out(unfolder: Unfolder) -> Typology:
        typologist = _Typologist(unfolder, ties == "apart", limit and max(CELLS_FOR_EACH * limit, MOST_ANALYSES // 50))
        cells = [_Region(unfolder.space.given, ())]
        for text in forms:
            cells = typologist.parted(cells, text)
        if typologist.endless:
            message = "Grammars under which a derivation has no end, or no next step, are left out. That befalls %s."
            logging.getLogger("graphot").warning(message, some(list(typologist.endless), 3))
        found = languages_of(forms, unfolder.space, hidden, _outcomes(cells, limit), limit and limit + 1)
        return Typology(forms, found[:limit], typologist.complete and len(found[:limit]) == len(found))

    return with_unfolder(speaker.ranker(spec.last), worked_out)
