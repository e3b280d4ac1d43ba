"""Factorial typology: every way in which the winners of some inputs can go together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphot.analysis.implications import Implications
from graphot.analysis.solve.analysis import path_lines, ranking_line
from graphot.analysis.solve.profiles import TooManyError, contending
from graphot.analysis.solve.space import Space
from graphot.analysis.solve.spaces import space_of
from graphot.compiled.data import homes_in
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.engine.lattice import Lattice
from graphot.engine.noise import generator
from graphot.engine.packing import Packer
from graphot.engine.ranking import Ranking
from graphot.engine.winners import Winners, span
from graphot.graph.form_sets import FormSets
from graphot.graph.paths import Path, read_paths
from graphot.graph.tabular import frame
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import DataError, LimitError
from graphot.model.settings import Settings
from graphot.model.spec import Spec
from graphot.model.symbols import Symbol
from graphot.model.text import counted

if TYPE_CHECKING:
    import pandas as pd

MOST_CONTENDERS = 2_000
MOST_ANALYSES = 50_000
MOST_TIED_FORMS = 1_000
SHOWN_FORMS = 3
MANY_INPUTS = 100
FEW = 100
DRAWS_FOR_EACH = 20
ASK_FOR_SOME = "Ask for some with `limit`."


@dataclass(frozen=True, eq=False, repr=False)
class Contender:
    """A path that can win. `ties` paths have its marks and so win with it; `outputs` are the forms that they end in.

    Of very many forms it has a few, and counts the `more`. Contenders with the same forms have the same `kind`.
    """

    path: Path
    outputs: tuple[str, ...]
    ties: int
    more: int
    kind: int

    @property
    def text(self) -> str:
        """Its outputs, joined by ` ~ `."""
        return " ~ ".join(
            [*(output or "∅" for output in self.outputs), *([f"{self.more:,} more"] if self.more else [])]
        )

    def __repr__(self) -> str:
        return next(path_lines([self.path], [self.ties]))


@dataclass(repr=False)
class Language:
    """The `winners` of each input under one grammar, and the number of `analyses` that have the same outputs.

    That grammar is any one of the `space` that meets the `conditions`.
    """

    winners: dict[str, Contender]
    analyses: int
    space: Space = field(compare=False)
    conditions: Callable[[], np.ndarray] = field(compare=False)

    @property
    def outputs(self) -> dict[str, str]:
        """Tied outputs are joined by ` ~ `."""
        return {form: winner.text for form, winner in self.winners.items()}

    @property
    def paths(self) -> list[Path]:
        """Each input's winner."""
        return [winner.path for winner in self.winners.values()]

    @cached_property
    def ranking(self) -> Ranking:
        """Values that yield the language, for `Grammar.evaluate`."""
        return self.space.plainest(self.conditions())

    @property
    def strata(self) -> list[list[str]]:
        """The constraints of that ranking from the top down."""
        return self.ranking.tiers()

    @property
    def weights(self) -> dict[str, float] | None:
        """Whole numbers that yield the language; None under OT."""
        return self.space.named_weights(self.ranking)

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.winners.values()), ranking_line(self.strata, self.weights)])


@dataclass(frozen=True, repr=False)
class Typology(Sequence[Language]):
    """A sequence of languages. It is not `complete` if a limit cut it short."""

    inputs: list[str]
    languages: list[Language]
    complete: bool

    def __len__(self) -> int:
        return len(self.languages)

    def __getitem__(self, index: int) -> Language:  # type: ignore[override]
        return self.languages[index]

    @property
    def summary(self) -> str:
        """The number of languages, in words."""
        return counted(len(self), "language") + ("" if self.complete else ", and there may be more")

    def implications(self) -> Implications:
        """The T-order. A language has each of its tied outputs.

        >>> len(graphot.load("devoicing").typology(["bid", "did"]).implications())
        6
        """
        if not self.complete or any(own.more for language in self.languages for own in language.winners.values()):
            raise LimitError("Implications need every language and all its outputs, and this typology has only some.")
        winners = (language.winners.items() for language in self.languages)
        return Implications.of([[(text, form) for text, own in each for form in own.outputs] for each in winners])

    @property
    def table(self) -> pd.DataFrame:
        """A row for each language, and a column for each input."""
        return frame(self.inputs, [list(language.outputs.values()) for language in self.languages])

    def __repr__(self) -> str:
        rows = ["  ".join(language.outputs.values()) for language in self.languages[:20]]
        return "\n".join([f"{self.summary}, for {', '.join(self.inputs)}", *rows]) + ("\n…" if len(self) > 20 else "")


Outcome = tuple[tuple[Contender, ...], Callable[[], np.ndarray]]
"""A winner for each input, and a way to get the conditions under which they win."""


class _Cell(NamedTuple):
    """The grammars that make these choices, one for each different contest so far."""

    choices: tuple[int, ...]
    conditions: np.ndarray


class _Inputs:
    """The lattices of some inputs, in one pack that numbers constraints as `space` does."""

    def __init__(self, spec: Spec, settings: Settings, lattices: Sequence[Lattice]) -> None:
        packer, legend = Packer(), lattices[0].legend
        for lattice in lattices:
            packer.add(lattice)
        self.pack = packer.pack()
        start = starting_ranking(spec, settings, homes_in(spec, self.pack.marks(legend)))
        self.spec, self.lattices, self.space = spec, lattices, space_of(start)
        self.pack.renumber(legend, start.names)
        self.winners, self._sets = Winners(self.pack, self.space.size), FormSets()

    def contender(self, number: int, values: np.ndarray) -> Contender:
        lattice, levels = self.lattices[number], self.spec.levels
        optimal = lattice.only(self.space.ranking(values).survivors(self.pack, np.array([number])).items)
        path = next(read_paths(optimal, optimal.paths(), levels))
        kind = self._sets.number(optimal, self.spec.last)
        size, letters = self._sets.sizes[kind], list(map(Symbol, lattice.legend.letters))
        listed = islice(self._sets.forms(kind), size if size <= MOST_TIED_FORMS else SHOWN_FORMS)
        forms = sorted(levels[-1].spell([letters[letter] for letter in form]) for form in listed)
        return Contender(path, tuple(forms), optimal.count(), size - len(forms), kind)

    def outcomes(self, limit: int) -> Iterator[Outcome]:
        """Split the grammars by the winner of one input after another. Cells only ever get more, so it can stop as
        soon as they are too many. Inputs whose contenders differ in the same marks are one contest."""
        cells, contests, columns = [_Cell((), self.space.given)], dict[bytes, int](), []
        for number in range(len(self.lattices)):
            marks = contending(self.pack, number, self.space, max(MOST_CONTENDERS, limit))
            profiles = np.array([self.winners.profile(number, row) for row in marks])
            profiles = np.unique(profiles - profiles.min(axis=0), axis=0)
            if profiles.tobytes() not in contests:
                contests[profiles.tobytes()], most = len(contests), max(MOST_ANALYSES, limit)
                cells = list(islice(chain.from_iterable(self._split(cell, profiles) for cell in cells), most + 1))
                if len(cells) > most:
                    raise TooManyError(f"By input {number + 1} of the typology there are over {most:,} analyses.")
            columns.append(contests[profiles.tobytes()])
        examples: list[dict[int, np.ndarray]] = [{} for _ in contests]
        for cell in cells:
            for contest, choice in enumerate(cell.choices):
                examples[contest].setdefault(choice, cell.conditions)
        values = [{choice: self.space.satisfy(rows) for choice, rows in each.items()} for each in examples]
        contenders = [
            {choice: self.contender(number, own) for choice, own in values[contest].items() if own is not None}
            for number, contest in enumerate(columns)
        ]
        for choices, conditions in cells:
            yield (
                tuple(own[choices[contest]] for own, contest in zip(contenders, columns, strict=True)),
                conditions.view,
            )

    def _split(self, cell: _Cell, profiles: np.ndarray) -> Iterator[_Cell]:
        """Some viable profile wins under every grammar of the cell, so the others need no condition."""
        viable = self.space.viable(profiles, cell.conditions, len(profiles))
        for index in viable.tolist():
            conditions = cell.conditions
            if len(viable) > 1:
                conditions = np.concatenate([conditions, self.space.beats(profiles[index], profiles[viable])])
            yield _Cell((*cell.choices, index), conditions)

    def sample(self, draws: int, seed: int) -> Iterator[Outcome]:
        """The outcomes of random grammars."""
        rng, numbers, known = generator(seed), np.arange(len(self.lattices)), dict[tuple[int, bytes], Contender]()
        for values in (self.space.drawn(rng) for _ in range(draws)):
            self.winners.evaluate(self.space.ranking(values), numbers)
            keys = [(n, self.winners.marks[span(self.pack, n)].tobytes()) for n in range(len(numbers))]
            known |= {key: self.contender(key[0], values) for key in keys if key not in known}
            yield tuple(known[key] for key in keys), partial(self._conditions_of, values)

    def _conditions_of(self, values: np.ndarray) -> np.ndarray:
        """Enough conditions for the plainest solution to have the winners that these values have."""
        space, winners, numbers = self.space, self.winners, np.arange(len(self.lattices))
        winners.evaluate(space.ranking(values), numbers)
        wanted, conditions, count = winners.marks.copy(), space.given, -1
        while count < (count := len(conditions)):
            for trial, constraint in space.trials(space.plainest(conditions), conditions):
                tried = winners.violating(constraint)
                winners.evaluate(space.ranking(trial), tried)
                for number in tried[~winners.match(tried, tried, wanted)]:
                    winner = winners.profile(number, wanted[span(self.pack, number)])
                    conditions = np.concatenate([conditions, space.beats(winner, winners.profile(number)[None])])
        return conditions


def typology(
    grammar: CompiledGrammar, given: Iterable[str] | None, hidden: bool, limit: int | None, settings: Settings
) -> Typology:
    """Languages differ in their outputs or, if `hidden`, in their paths. With a limit, a typology that is too large
    to work out is sampled with random grammars."""
    requests = typology_requests(grammar, given, limit)
    spec, forms = grammar.spec, [request.given[0][1] for request in requests]
    lattices = map(grammar.compiler(*requests).lattice, requests)
    compiled = list(islice(lattices, 3))
    try:
        if limit is None and len(forms) > MANY_INPUTS:
            # A trial with a few inputs shows a hopeless case before all the rest are compiled.
            next(_Inputs(spec, settings, compiled).outcomes(0))
        inputs = _Inputs(spec, settings, [*compiled, *lattices])
        languages = partial(languages_of, forms, inputs.space, hidden)
        # For a few languages of a large typology, a sample is much the quicker way.
        found = languages(inputs.sample(4 * limit, settings.seed), limit + 1) if limit and limit <= FEW else []
        if len(found) <= (limit or 0):
            found = languages(inputs.outcomes(limit or 0), None)
        return Typology(forms, found[:limit], len(found[:limit]) == len(found))
    except TooManyError as error:
        if limit is None:
            raise LimitError(f"{error.message} {ASK_FOR_SOME}") from None
    return Typology(forms, languages(inputs.sample(DRAWS_FOR_EACH * limit, settings.seed), limit), False)


def typology_requests(grammar: CompiledGrammar, given: Iterable[str] | None, limit: int | None) -> list[Request]:
    limits.check_count("limit", limit)
    given = typology_inputs(grammar) if given is None else [given] if isinstance(given, str) else given
    if not (requests := list(dict.fromkeys(map(grammar.request, given)))):
        raise DataError("A typology needs at least one input.")
    return requests


def typology_inputs(grammar: CompiledGrammar) -> list[str]:
    if not (forms := grammar.inputs("data", "listed") or grammar.inputs("expected")):
        raise DataError(f"The grammar {grammar.name} lists no inputs. Name some, or give it `data`.")
    return forms


def languages_of(
    forms: list[str], space: Space, hidden: bool, analyses: Iterator[Outcome], limit: int | None
) -> list[Language]:
    languages: dict[object, Language] = {}
    seen = set()
    for winners, conditions in analyses:
        key = winners if hidden else tuple(winner.kind for winner in winners)
        if key not in languages:
            languages[key] = Language(dict(zip(forms, winners, strict=True)), 0, space, conditions)
        languages[key].analyses += winners not in seen
        seen.add(winners)
        if len(languages) == limit:
            break
    return list(languages.values())
