"""A data set compiled for learning: each datum's lattices, and what counts as its right answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphot.engine.deferred import Deferred
from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.engine.ragged import Ragged, offsets
from graphot.engine.routes import Routes
from graphot.engine.tags import Legend, Mark
from graphot.graph.paths import Path
from graphot.model.bases import with_base
from graphot.model.constraints import Home
from graphot.model.data import Datum, Request, Shown
from graphot.model.errors import DataError, GraphotError
from graphot.model.selection import declared, in_strata
from graphot.model.spec import Spec

MOST_READINGS = 1_000

TASK = np.dtype([(name, np.int64) for name in ("parse", "first", "end", "answer", "informed")])
READING = np.dtype([("lattice", np.int64), ("form", np.int64)])


class Agenda(NamedTuple):
    """`table[datum, direction]` says what a learner does with a datum.

    She evaluates the lattice of one of the readings `first` to `end`, and should say the form `answer`. An overt form
    alone may have several readings: the one whose `form` her parse says. A test datum that has none is always wrong.
    A form is the numbers of its letters, and then ~n for each letter n that it leaves out.
    """

    table: np.ndarray
    readings: np.ndarray
    form_starts: np.ndarray
    forms: np.ndarray

    def form(self, number: int) -> np.ndarray:
        return self.forms[self.form_starts[number] : self.form_starts[number + 1]]

    def matches(self, number: int, letters: Sequence[int]) -> bool:
        form = self.form(number).tolist()
        return [letter for letter in letters if ~letter not in form] == [letter for letter in form if letter >= 0]


class Derivations(NamedTuple):
    """Where a grammar derives, each lattice is a step, and a datum's parse is the first of its input's `routes`.

    `path` reads the derivation that some arcs make for a datum.
    """

    routes: Routes
    path: Callable[[int, Sequence[int]], Path]


@dataclass(frozen=True)
class CompiledData:
    """The pack numbers its constraints as `homes` lists them.

    `tags` has a row for each arc of the parse lattices; a datum's begin at its `tag_starts`.
    `pathless` has the reason for each test datum that has no path. Some lattices of rivals may be `deferred`.
    """

    pack: Pack
    agenda: Agenda
    homes: dict[str, Home]
    legend: Legend
    tags: Ragged
    tag_starts: np.ndarray
    pathless: list[str]
    deferred: Deferred | None = None
    derivations: Derivations | None = None

    def parse(self, datum: int) -> Lattice:
        """All paths that fit a datum."""
        number = self.agenda.table["parse"][datum, 0]
        at, end = self.pack.extents[number : number + 2]
        exits = np.diff(self.pack.first_arcs[at["state"] : end["state"]])
        sources = np.repeat(np.arange(len(exits), dtype=np.int32), exits)
        targets = self.pack.arcs["target"][at["arc"] : end["arc"]].astype(np.int32)
        return Lattice(sources, targets, self.tags_of(self.tag_starts[datum] + np.arange(len(targets))), self.legend)

    def tags_of(self, rows: np.ndarray) -> Ragged:
        """Some rows of `tags`, which are kept in smaller numbers than kernels take."""
        firsts = self.tags.starts[rows]
        starts = offsets(self.tags.starts[rows + 1] - firsts)
        places = np.repeat(firsts - starts[:-1], np.diff(starts)) + np.arange(starts[-1])
        return Ragged(starts, self.tags.items[places].astype(np.int32))

    def part(self, data: Sequence[int]) -> CompiledData:
        """The same for some of its data, with the same lattices."""
        agenda = self.agenda._replace(table=self.agenda.table[list(data)])
        return replace(self, agenda=agenda, tag_starts=self.tag_starts[list(data)])

    def attempts(self, direction: int = 0) -> np.ndarray:
        """For each datum, the lattice of all candidates for its first reading."""
        return self.agenda.readings["lattice"][self.agenda.table["first"][:, direction]]


def require_data(spec: Spec) -> None:
    if not spec.data:
        raise DataError(
            f"The grammar {spec.name} has no data. Name a file of them with `data`. {spec.data_hint}".strip()
        )


def tidied(spec: Spec, data: Iterable[Datum]) -> tuple[Datum, ...]:
    """Data in their canonical spelling, with the counts of a repeated datum added up."""
    rows: dict[tuple[tuple[int, str], ...], list[Datum]] = {}
    for datum in (spelled(spec, datum) for datum in data):
        rows.setdefault(tuple(datum.forms.items()), []).append(datum)
    kept = tuple(datum for datum in map(_merged, rows.values()) if datum.count > 0)
    return _with_bases(spec, kept) if spec.levels[0].inventory.bases else kept


def spelled(spec: Spec, datum: Datum) -> Datum:
    try:
        return replace(datum, forms={at: spec.levels[at].canonical(form) for at, form in sorted(datum.forms.items())})
    except GraphotError as error:
        raise type(error)(error.message, datum.place) from None


def _merged(rows: list[Datum]) -> Datum:
    if len(rows) == 1:
        return rows[0]
    parts = tuple(rows) if any(row.extra != rows[0].extra for row in rows) else ()
    return replace(rows[0], count=sum(row.count for row in rows), parts=parts)


def _with_bases(spec: Spec, data: tuple[Datum, ...]) -> tuple[Datum, ...]:
    """A learner has heard the other word, so its output is the one in the data."""
    heard: dict[str, list[str]] = {}
    for datum in (datum for datum in data if datum.input):
        heard.setdefault(datum.input, []).append(datum.output)

    def resolved(datum: Datum) -> Datum:
        try:
            return replace(
                datum,
                forms=datum.forms | {0: with_base(spec.levels[0], datum.forms[0], lambda base: heard.get(base, ()))},
            )
        except DataError as error:
            raise DataError(error.message, datum.place) from None

    return tuple(resolved(datum) if 0 in datum.forms else datum for datum in data)


def parse_request(datum: Datum) -> Request:
    """A datum spans its given levels; an overt form alone spans all levels above it."""
    return Request.of(min(datum.forms) if len(datum.forms) > 1 else 0, max(datum.forms), datum.forms)


def shown_in(spec: Spec, forms: Sequence[Mapping[int, str]]) -> Shown:
    """The boundaries whose lack says something in these examples: some of them have one, or GEN has it as a choice."""
    choices = [text for gen in spec.gens for step in gen for text in step.choices()]
    found = (level.shown([*choices, *(own[at] for own in forms if at in own)]) for at, level in enumerate(spec.levels))
    return tuple((at, sign) for at, signs in enumerate(found) for sign in signs)


def homes_in(spec: Spec, met: Iterable[Mark]) -> dict[str, Home]:
    """The declared constraints in their order, and then the members of families that these marks have, by name."""
    known = declared(spec)
    marked = in_strata(spec, {mark.constraint: mark.home for mark in met})
    members = {name: home for name, home in marked.items() if name not in known}
    return known | dict(sorted(members.items(), key=lambda item: item[::-1]))
