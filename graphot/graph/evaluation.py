"""The outcome of evaluating a lattice under a ranking."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple, cast

from graphot.engine.costs import best_first, verdict
from graphot.engine.lattice import Lattice
from graphot.engine.noise import generator
from graphot.engine.outputs import SAME, Outputs, letters_in, spelling
from graphot.engine.packing import Pack
from graphot.engine.ragged import Ragged
from graphot.engine.ranking import Ranking
from graphot.gen.unbuilt import Unbuilt
from graphot.graph.paths import Path, read_paths
from graphot.graph.speech import Speech, tally
from graphot.graph.tableau import Chances, Tableau
from graphot.model.errors import SettingsError
from graphot.model.levels import Level
from graphot.model.symbols import Symbol
from graphot.model.text import counted

MOST_WINNERS = 100
MOST_FORMS = 10_000
DRAWS = 100_000
RARE = 1e-12
SHOWN = 10
WHOLE_TABLEAU = 20
MOST_ROWS = 10_000


class Distribution(NamedTuple):
    """Forms with their probabilities, from the highest down. Unless `proven`, a likelier one may be missing."""

    forms: dict[str, float]
    proven: bool = True


class Round(NamedTuple):
    """The constraints that were just handled, and what is left of the lattice."""

    constraints: tuple[str, ...]
    survivors: Lattice

    @property
    def paths(self) -> int:
        return self.survivors.count()


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`levels` are all of the grammar's, and `answer` is the one at the far end of the span, which has the outputs.

    Under MaxEnt, if the request leaves that level `open_ended`, the paths of each output add up, and the winners are
    the best paths of the likeliest. Probabilities are exact without noise, and otherwise come from draws.
    """

    source: Lattice | Unbuilt
    ranking: Ranking
    levels: tuple[Level, ...]
    answer: int = -1
    open_ended: bool = False
    seed: int = 0
    draws: int = DRAWS

    def __post_init__(self) -> None:
        object.__setattr__(self, "answer", self.answer % len(self.levels))

    @cached_property
    def lattice(self) -> Lattice:
        """All candidates. Of very many, only what needs them all asks for this."""
        return self.source.whole()

    def front(self, count: int) -> Lattice:
        """A part of the lattice that holds at least the `count` best paths, and all that tie with those.

        >>> graphot.load("devoicing").evaluate("bid").front(2).count() >= 2
        True
        """
        if count > max(self._fronts, default=0):
            self._fronts[count] = self.source.front(self.ranking, count)
        return self._fronts[max(self._fronts)]

    @cached_property
    def _fronts(self) -> dict[int, Lattice]:
        return {}

    @cached_property
    def _possible(self) -> Lattice:
        """The part that holds all that she might say without noise."""
        return self.lattice if self.ranking.maxent else self.front(1)

    @property
    def adds_up(self) -> bool:
        """Whether outputs compete with the sum of their paths."""
        return self.open_ended and self.ranking.maxent

    @cached_property
    def optimal(self) -> Lattice:
        """The part of the lattice that holds exactly the winners."""
        if not self.adds_up or not self._likeliest or self._too_many_tie:
            return self._cheapest
        return Lattice.union([self._saying(form)._cheapest for form in self._likeliest])

    @cached_property
    def _cheapest(self) -> Lattice:
        return self.ranking.winners(self.front(1))

    @cached_property
    def _cheapest_path(self) -> Path:
        return next(read_paths(self._cheapest, self._cheapest.paths(), self.levels))

    @cached_property
    def _outputs(self) -> Distribution:
        return self.distribution(self.answer, MOST_WINNERS)

    @property
    def outputs(self) -> dict[str, float]:
        """The likeliest outputs, a hundred at most, each with the probability of all its paths together."""
        return self._outputs.forms

    @cached_property
    def _likeliest(self) -> list[str]:
        top = max(self.outputs.values(), default=0)
        return [form for form, probability in self.outputs.items() if probability >= top * (1 - SAME)]

    @cached_property
    def _too_many_tie(self) -> bool:
        """Whether the tied outputs are too many to list, but are simply those of the cheapest paths."""
        if len(self._likeliest) < MOST_WINNERS or self.ranking.noise:
            return False
        return max(self.outputs.values()) <= math.exp(-self._log_mass) * (1 + SAME)

    @property
    def certain(self) -> bool:
        """False if so many outputs are about as likely that the winners could not all be told."""
        if not self.adds_up or self._too_many_tie:
            return True
        return self._outputs.proven and 0 < len(self._likeliest) < MOST_WINNERS

    def distribution(self, level: int, most: int = MOST_FORMS) -> Distribution:
        """The `most` likeliest forms on a level.

        >>> weights = {"Max": 2, "*VoicedCoda": 2, "Ident(voi)": 1}
        >>> evaluation = graphot.load("devoicing").evaluate("bid", decision="maxent", ranking=weights)
        >>> list(evaluation.distribution(1, most=1).forms)
        ['bit']
        """
        if self.ranking.noise:
            counts = tally(self._drawn, self.levels[level])
            return Distribution({form: count / self.draws for form, count in counts.most_common(most)})
        pack, local = self.ranking.packed(self._possible, level)
        outputs = Outputs(pack, 0, local)
        found, proven = outputs.likeliest(most, RARE * math.exp(-outputs.log_mass))
        letters, spell = list(map(Symbol, self.source.legend.letters)), self.levels[level].spell
        return Distribution({spell([letters[number] for number in form]): chance for form, chance in found}, proven)

    @cached_property
    def _drawn(self) -> list[tuple[Path, int]]:
        return Speech(self.lattice, self.levels).paths(self.ranking, self.draws, generator(self.seed))

    @cached_property
    def _log_mass(self) -> float:
        pack, local = self.ranking.packed(self._possible)
        return Outputs(pack, 0, local).log_mass

    @cached_property
    def _said(self) -> Callable[[int], Ragged]:
        lattice = self.lattice
        return cache(lambda level: letters_in(Pack.of(lattice, level), 0))

    def _saying(self, output: str) -> Evaluation:
        return cast(Evaluation, self.having({self.answer: output}, self.source.legend.letters))

    def having(self, forms: Mapping[int, str], shown: Container[str] = ()) -> Evaluation | None:
        """The evaluation of only those paths that have these forms, by level number, if there are any.

        A form without boundaries of some kind matches any, except for the boundaries that are `shown`.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> evaluation.having({1: "bi"}).winners[0].violations
        {'Max': 1}
        """
        part = self
        for level, form in forms.items():
            said, letters = part._said(level), self.lattice.legend.spell(level, self.levels[level].symbols(form))
            numbers, signs = self.lattice.legend.letters, self.levels[level].omitted(form, shown)
            if omitted := [numbers[sign] for sign in signs if sign in numbers]:
                said = said.without(omitted)
            if (lattice := spelling(part.lattice, said, letters)) is None:
                return None
            part = replace(part, source=lattice, open_ended=part.open_ended and level != self.answer)
        return part

    def probability(self, forms: Mapping[int, str], shown: Container[str] = ()) -> float:
        """The probability of all paths that have these forms, as `having` takes them.

        >>> weights = {"Max": 2, "*VoicedCoda": 2, "Ident(voi)": 1}
        >>> evaluation = graphot.load("devoicing").evaluate("bid", decision="maxent", ranking=weights)
        >>> round(evaluation.probability({1: "bit"}), 3)
        0.421
        """
        if self.ranking.noise:
            wanted = [(self.levels[level], form) for level, form in forms.items()]
            fitting = (
                n for path, n in self._drawn if all(on.given_as(path.form_on(on), [f], shown) == f for on, f in wanted)
            )
            return sum(fitting) / self.draws
        part = (self if self.ranking.maxent else replace(self, source=self._possible)).having(forms, shown)
        return 0.0 if part is None else self.probability_of(part._cheapest_path, part._log_mass)

    def probability_of(self, path: Path, log_mass: float = 0.0) -> float:
        """The probability of one path, or without noise of paths that have so much more mass than it.

        >>> weights = {"Max": 2, "*VoicedCoda": 2, "Ident(voi)": 1}
        >>> evaluation = graphot.load("devoicing").evaluate("bid", decision="maxent", ranking=weights)
        >>> round(evaluation.probability_of(evaluation.winners[0]), 3)
        0.421
        """
        if self.ranking.noise:
            return sum(count for drawn, count in self._drawn if drawn == path) / self.draws
        lost = verdict(path.violations, self._cheapest_path.violations, self.ranking)
        if lost and not self.ranking.maxent:
            return 0.0
        return math.exp(min(log_mass - self._log_mass - (lost.excess if lost else 0), 0))

    @cached_property
    def candidates(self) -> int:
        """The number of paths."""
        return self.source.count()

    @cached_property
    def ties(self) -> int:
        """The number of optimal paths."""
        return self.optimal.count()

    @cached_property
    def winners(self) -> list[Path]:
        """The optimal paths; the first hundred, if more than that tie."""
        return list(read_paths(self.optimal, islice(self.optimal.paths(), MOST_WINNERS), self.levels))

    def best(self, count: int) -> list[Path]:
        """The most harmonic paths, in order.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> [path.forms[-1] for path in evaluation.best(3)]
        ['bit', 'pit', 'bid']
        """
        front = self.front(max(count, 1))
        return list(read_paths(front, islice(best_first(front, self.ranking), count), self.levels))

    def contestants(self, count: int) -> list[Path]:
        """The `best` paths or, where paths add up, the best path of each of the likeliest outputs.

        >>> weights = {"Max": 2, "*VoicedCoda": 2, "Ident(voi)": 1}
        >>> evaluation = graphot.load("devoicing").evaluate("bid", decision="maxent", ranking=weights)
        >>> print(evaluation.contestants(1)[0])
        |bid| /bit/
        """
        if not self.adds_up:
            return self.best(count)
        forms = list(self.outputs if count <= MOST_WINNERS else self.distribution(self.answer, count).forms)[:count]
        paths = {form: self._saying(form).best(1)[0] for form in forms}
        # Outputs that are too rare to be found follow in the order of their best paths.
        rest = read_paths(self.lattice, islice(best_first(self.lattice, self.ranking), 100 * count), self.levels)
        while len(paths) < count and (path := next(rest, None)):
            paths.setdefault(path.form_on(self.levels[self.answer]), path)
        return list(paths.values())

    def elimination(self) -> Iterator[Round]:
        """The procedure of van Leussen (2020, §4.3.2): one constraint a round, until one path is left.

        Tied constraints share a round, and so does a whole stratum of weighted ones.

        >>> evaluation = graphot.load("devoicing").evaluate("bid")
        >>> [(step.constraints, step.paths) for step in evaluation.elimination()]
        [(('Max',), 4), (('*VoicedCoda',), 2), (('Ident(voi)',), 1)]
        """
        survivors = self.lattice
        for names in self.ranking.pools({mark.constraint for mark in self.lattice.marks()}):
            if len(survivors) == survivors.final:
                return
            survivors = self.ranking.only(names).winners(survivors)
            yield Round(tuple(names), survivors)

    def tableau(
        self,
        best: int | None = None,
        *,
        named: Sequence[Path] = (),
        target: Path | None = None,
        comparative: bool = False,
        all_constraints: bool = False,
        indices: bool = False,
    ) -> Tableau:
        """The `best` candidates, by default all of up to twenty or else ten; then those `named`, and the `target`.

        >>> graphot.load("devoicing").evaluate("bid").tableau(2).rows[0].forms
        ('bid', 'bit')
        """
        if best is None:
            best = 1 if named else WHOLE_TABLEAU if self.candidates <= WHOLE_TABLEAU else SHOWN
        if not 1 <= best <= MOST_ROWS:
            raise SettingsError(f"A tableau shows from 1 to {MOST_ROWS:,} of the best candidates, not {best}.")
        rows = self.contestants(best)
        rows += [path for path in dict.fromkeys([*named, target]) if path and path not in rows]
        chances = self._chances(rows) if self.ranking.maxent else Chances({})
        layout = comparative, all_constraints, indices
        return Tableau(rows, self.ranking, self.candidates, self.ties, chances, target, *layout)

    def _chances(self, rows: Sequence[Path]) -> Chances:
        own = list(map(self.probability_of, rows))
        if not self.adds_up:
            return Chances({"p": own}, None, self.caveats())
        outputs, exact = [row.form_on(self.levels[self.answer]) for row in rows], self.source.legend.letters
        parts = (self.having({self.answer: output}, exact) for output in outputs)
        paths: list[float] = [part.candidates if part else 0 for part in parts]
        figures = {"own p": own, "paths": paths} if max(paths) > 1 else {}
        figures["p"] = [self.probability({self.answer: output}, exact) for output in outputs]
        return Chances(figures, [row in self.winners for row in rows], self.caveats())

    def summary(self, marks: bool = False) -> str:
        """The first winners, each with its marks from the highest constraint down if they are wanted.

        >>> print(graphot.load("devoicing").evaluate("bid").summary(marks=True))
        ☞ |bid| /bit/
          violates Ident(voi)
        of 6 candidates
        """
        lines, order = [], [name for tier in self.ranking.tiers() for name in tier]
        alike: dict[Path, int] = Counter(replace(winner, steps=()) for winner in self.winners[:SHOWN])
        for winner, ways in alike.items():
            lines.append(f"☞ {winner}" + (f", in {ways} ways" if ways > 1 else ""))
            counts = ((name, winner.violations[name]) for name in order if marks and name in winner.violations)
            if listed := ", ".join(name if times == 1 else f"{name} ×{times}" for name, times in counts):
                lines.append(f"  violates {listed}")
        if self.ties > SHOWN:
            lines.append(f"… and {Decimal(self.ties - SHOWN):,} more that tie")
        if self.adds_up:
            bracketed = self.levels[self.answer].bracketed
            lines += [f"{chance:10.4g}  {bracketed(form)}" for form, chance in islice(self.outputs.items(), SHOWN)]
            lines += self.caveats()
        return "\n".join([*lines, f"of {counted(self.candidates, 'candidate')}"])

    def caveats(self) -> list[str]:
        """What a reader of the probabilities should know.

        >>> graphot.load("devoicing").evaluate("bid", decision="maxent", noise=1).caveats()
        ['probabilities are from 100,000 draws under noise 1']
        """
        notes = []
        if self.ranking.maxent and self.ranking.noise:
            notes.append(f"probabilities are from {self.draws:,} draws under noise {self.ranking.noise:g}")
        if not self.certain:
            notes.append("too many outputs are about as likely to be sure that none left out is as likely as these")
        return notes

    def _repr_html_(self) -> str:
        return self.tableau().html()

    def __repr__(self) -> str:
        return self.summary()
