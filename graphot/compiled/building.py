"""Compiles a data set."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

import numpy as np

from graphot.compiled.data import (
    MOST_READINGS,
    READING,
    TASK,
    Agenda,
    CompiledData,
    homes_in,
    parse_request,
    require_data,
    shown_in,
)
from graphot.compiled.planning import Need, check_size, defers, sample_of
from graphot.engine.deferred import STORED, Deferred
from graphot.engine.lattice import CycleError, Lattice
from graphot.engine.packing import Pack, Packer
from graphot.engine.product import Transducer
from graphot.engine.ragged import Ragged
from graphot.engine.ranking import Ranking
from graphot.engine.winners import Winners, span
from graphot.gen.batch import RequestBatch
from graphot.gen.compiler import MANY_REQUESTS, Compiler, compiler_for
from graphot.gen.composer import LEXICAL
from graphot.gen.flat import FlatCompiler
from graphot.graph.paths import distinct_forms
from graphot.model.constraints import Home
from graphot.model.data import Datum, Request
from graphot.model.errors import DataError, GraphotError, NoPathError
from graphot.model.spec import Spec
from graphot.model.symbols import Form, Symbol


def compile_data(
    spec: Spec,
    test: Sequence[Datum],
    direction: str,
    need: Need = "best",
    failures: list[GraphotError] | None = None,
) -> CompiledData:
    """The grammar's data and then the test data. A datum without a path is an error, unless `failures` collects it."""
    require_data(spec)
    data = (*spec.data, *test)
    directions = ("production", "comprehension") if direction == "both" else (direction,)
    shown = shown_in(spec, [datum.forms for datum in data])
    requests = [parse_request(datum)._replace(shown=shown) for datum in data]
    attempts = [_attempt(request, way) for request in requests for way in directions[-1:] if way != "production"]
    builder = _DataBuilder(spec, compiler_for(spec, requests + attempts), need)
    if "production" in directions:
        builder.plan([_attempt(request, "production") for request in requests if len(request.given) > 1])
    tasks = np.zeros((len(data), len(directions)), TASK)
    tag_starts, pathless = np.zeros(len(data), np.int64), []
    for index, parse in builder.parses(requests):
        try:
            if not parse:
                requests[index], parse = _parsed(builder.compiler, requests[index])
            # Only the parse of an overt form alone is ever asked what it says.
            number = builder.packer.add(parse, 0) if len(requests[index].given) == 1 else builder.packer.add(parse)
            tasks[index] = [(number, *builder.task(requests[index], parse, number, way)) for way in directions]
            tag_starts[index] = builder.keep(parse.tags)
        except GraphotError as error:
            error.place = error.place or data[index].place
            if isinstance(error, NoPathError) and index >= len(spec.data):
                pathless.append(error.message)
                continue
            if failures is None:
                raise
            failures.append(error)
    return builder.finished(tasks, tag_starts, pathless)


def _parsed(compiler: Compiler | FlatCompiler, request: Request) -> tuple[Request, Lattice]:
    """A datum that cannot lack the boundaries that others show has left them out."""
    if request.shown:
        with suppress(NoPathError):
            return request, compiler.lattice(request)
    return request._replace(shown=()), compiler.lattice(request._replace(shown=()))


def _attempt(request: Request, direction: str) -> Request:
    if direction == "production":
        return Request(request.top, request.bottom, request.given[:1])
    return request._replace(given=request.given[-1:])


class _DataBuilder:
    def __init__(self, spec: Spec, compiler: Compiler | FlatCompiler, need: Need) -> None:
        self.spec, self.compiler, self.need = spec, compiler, need
        self.packer, self.starts, self.tags = Packer(), array("I", [0]), array("H")
        self.numbers: dict[Request, int] = {}
        self.readings: list[tuple[int, int]] = []
        self.forms: list[tuple[int, ...]] = []
        self.answers: dict[Request, dict[str, int]] = {}
        self.batch: RequestBatch | None = None
        self.deferred: dict[int, tuple[int, int]] = {}

    def plan(self, attempts: Sequence[Request]) -> None:
        """Only the attempts of the commonest span can be deferred."""
        if isinstance(self.compiler, Compiler) and attempts:
            span = Counter(request[:2] for request in attempts).most_common(1)[0][0]
            attempts = [request for request in dict.fromkeys(attempts) if request[:2] == span]
            if defers(self.compiler, attempts, self.need):
                with suppress(CycleError):  # Candidates without end are reported with their datum.
                    batch = RequestBatch(self.compiler, *span, [request.given[0][1] for request in attempts])
                    self._product, self.batch = batch.product, batch

    def _in_batch(self, request: Request) -> bool:
        return self.batch is not None and self.batch.serves(request)

    def parses(self, requests: Sequence[Request]) -> Iterator[tuple[int, Lattice | None]]:
        """Each request's number, with its lattice if the batch has one.

        Of many first forms a sample comes first, and tells whether there is room for the rest.
        """
        firsts = list({request.given[0]: request for request in requests}.values())
        sample = {request.given[0] for request in sample_of(firsts)} if len(firsts) > MANY_REQUESTS else set()
        order = sorted(range(len(requests)), key=requests.__getitem__)
        if sample:
            yield from self._parses(requests, [index for index in order if requests[index].given[0] in sample])
            size = self.packer.size + len(self.tags) * self.tags.itemsize + len(self.starts) * self.starts.itemsize
            check_size(self.compiler, requests, size * len(firsts) / len(sample))
        yield from self._parses(requests, [index for index in order if requests[index].given[0] not in sample])

    def _parses(self, requests: Sequence[Request], order: list[int]) -> Iterator[tuple[int, Lattice | None]]:
        groups: dict[tuple[int, ...], list[int]] = {}
        for index in order:
            levels = tuple(level for level, _ in requests[index].given)
            groups.setdefault(levels if self._in_batch(requests[index]) else (), []).append(index)
        for levels, indices in groups.items():
            lattices = self.batch.lattices([requests[index] for index in indices]) if self.batch and levels else ()
            yield from zip_longest(indices, lattices)

    def keep(self, tags: Ragged) -> int:
        """Store a parse's tags, and return the number of their first row."""
        first = len(self.starts) - 1
        if len(self.compiler.legend.tags) > 1 << 8 * self.tags.itemsize:
            self.tags = array("I", self.tags)
        self.starts.frombytes((tags.starts[1:] + len(self.tags)).astype(self.starts.typecode).tobytes())
        self.tags.frombytes(tags.items.astype(self.tags.typecode).tobytes())
        return first

    def form(self, level: int, form: Form, omitted: Sequence[Symbol] = ()) -> int:
        spell = self.compiler.legend.spell
        self.forms.append(spell(level, form) + tuple(sorted({~n for n in spell(level, omitted)}) if omitted else ()))
        return len(self.forms) - 1

    def task(self, request: Request, parse: Lattice, number: int, direction: str) -> tuple[int, int, int, bool]:
        first, levels = len(self.readings), self.spec.levels
        if len(request.given) == 1:
            inputs = distinct_forms(parse, 0, MOST_READINGS)
            options = [
                (Request.of(0, request.bottom, {0: levels[0].spell(form)}), self.form(0, form)) for form in inputs
            ]
            direction = "production"
        else:
            options = [(_attempt(request, direction), 0)]
        level, answer = request.given[-1 if direction == "production" else 0]
        if level == 0 and self.spec.inputs and answer not in self.spec.inputs:
            raise NoPathError(f"Comprehension searches only the 'inputs', which lack {levels[0].bracketed(answer)}.")
        for attempt, form in options:
            if attempt not in self.numbers:
                self.numbers[attempt] = self._rivals(attempt, level, number if len(request.given) > 1 else None)
            self.readings.append((self.numbers[attempt], form))
        shown = request.shown + tuple((level, sign) for sign in LEXICAL if direction != "production")
        omitted = self.compiler.omitted(level, answer, shown) if level and isinstance(self.compiler, Compiler) else ()
        number = self.form(level, levels[level].read(answer), omitted)
        if len(request.given) == 2 and direction == "production":
            self._check_apart(options[0][0], levels[level].bracketed(answer), number)
        return first, len(self.readings), number, len(request.given) > 2

    def _check_apart(self, attempt: Request, answer: str, number: int) -> None:
        """Two outputs of an input that one candidate can match would pass for variation."""
        known = self.answers.setdefault(attempt, {})
        for other, earlier in (entry for entry in known.items() if entry[0] != answer):
            pair = self.forms[number], self.forms[earlier]
            open_letters = {~letter for form in pair for letter in form if letter < 0}
            if open_letters and len({tuple(n for n in form if n >= 0 and n not in open_letters) for form in pair}) == 1:
                raise DataError(f"The outputs {other} and {answer} may be the same form. Write their boundaries alike.")
        known[answer] = number

    def _rivals(self, attempt: Request, answer: int, parse: int | None) -> int:
        """Add the lattice of an attempt, of which the lattice `parse` is a part, and return its number."""
        if self.batch and parse is not None and self.batch.serves(attempt):
            form = attempt.given[0][1]
            number = self.packer.append(Pack.standing_in(self.batch.columns(form)))
            self.deferred[number] = self.batch.entries[form], parse
            return number
        lattice = self.compiler.lattice(attempt)
        if self.need == "unbounded" and isinstance(self.compiler, FlatCompiler):
            return self.packer.append(Pack.of(self.compiler.unbounded(attempt), answer, lattice))
        return self.packer.add(lattice, answer)

    def finished(self, tasks: np.ndarray, tag_starts: np.ndarray, pathless: list[str]) -> CompiledData:
        legend = self.compiler.legend
        if not self.packer:
            self.packer.add(Lattice.flat(Ragged.of([[]]), legend))
        pack = self.packer.pack()
        homes = homes_in(self.spec, pack.marks(legend))
        pack.renumber(legend, homes)
        agenda = Agenda(tasks, np.array(self.readings, READING), *Ragged.of(self.forms))
        tags = Ragged(*(np.frombuffer(part, part.typecode) for part in (self.starts, self.tags)))
        return CompiledData(pack, agenda, homes, legend, tags, tag_starts, pathless, self._deferred(pack, homes))

    def _deferred(self, pack: Pack, homes: dict[str, Home]) -> Deferred | None:
        """The path that is known of each is its parse with the fewest marks."""
        if not (self.batch and self.deferred):
            return None
        lattices, (entries, parses) = list(self.deferred), np.array(list(self.deferred.values())).T.copy()
        rows, winners, product = np.full(len(pack.log_counts), STORED), Winners(pack, len(homes)), self._product
        rows[lattices] = range(len(lattices))
        winners.evaluate(Ranking.of(dict.fromkeys(homes, 1.0)), parses)
        for lattice, parse in zip(lattices, parses, strict=True):
            winners.marks[span(pack, lattice)] = winners.profile(parse)[pack.columns["constraint"][span(pack, lattice)]]
        names = list(self.compiler.legend.constraints)
        columns = {names[number]: column for column, number in enumerate(product.columns["constraint"].tolist())}
        seats = np.array([columns.get(name, 0) for name in homes], int)
        stages = [Transducer(stage.arcs, stage.tags) for stage in self.batch.stages]
        return Deferred(stages, product, rows, entries, winners.marks, seats, self.batch.spellings)
