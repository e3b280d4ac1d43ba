"""A grammar's transducers, level by level, built for the symbols that can reach them."""

from collections.abc import Callable, Sequence
from contextlib import contextmanager
from functools import cache, partial, reduce
from typing import Any, NamedTuple

from graphot.gen import editing, listing, markedness, morphology, prosody, rewriting
from graphot.gen.machine import Machine, Workshop
from graphot.gen.site import Site
from graphot.model import operators
from graphot.model.constraints import Align, Ban, Conjunction
from graphot.model.errors import LimitError, Place
from graphot.model.spec import Spec
from graphot.model.symbols import EDGE, MORPHEME_ROLES, ROOT_SIGN, Symbol, mentions

BUILDERS: dict[type, Callable[[Any, Site, Sequence[Symbol]], Machine]] = {
    operators.Rewrite: rewriting.rewrite,
    operators.Edit: editing.edit,
    operators.Erase: editing.erase,
    operators.Listing: listing.listing,
    operators.Transduce: listing.transduce,
    operators.Syllabify: prosody.syllabify,
    operators.ReadSyllables: prosody.read_syllables,
    operators.Foot: prosody.foot,
    operators.Agree: morphology.agree,
    operators.Linearize: morphology.linearize,
    operators.LookUp: morphology.look_up,
}
WORD_BY_WORD = (operators.Agree, operators.Linearize, operators.LookUp)


class Stage(NamedTuple):
    """A transducer on the way to `level`. One that depends on the length of the form is built by `fitted_to`."""

    level: int
    machine: Machine | None
    place: Place | None = None
    word_by_word: bool = False
    fitted_to: Callable[[Machine], Machine] | None = None
    refusal: str = ""


@contextmanager
def blaming(place: Place | None, what: str = "") -> Any:
    """Give a limit that was passed its cause."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{what} {error.message}".strip(), error.place or place) from None


class Cascade:
    """`seeds` are the symbols of the forms that will be given, by level. `effort` bounds the size of the transducers
    that are composed in advance, which pays only when there are many inputs."""

    def __init__(self, spec: Spec, seeds: dict[int, set[Symbol]], effort: int) -> None:
        self.spec, self.seeds, self.effort, self.shop = spec, seeds, effort, Workshop(spec.levels)
        self.base = min(seeds)
        self.steps, self.constraints = cache(self._steps), cache(self._constraints)
        self.alphabet, self.between = cache(self._alphabet), cache(self._between)
        self.into, self.site = cache(self._into), cache(partial(Site, spec, shop=self.shop))

    def _alphabet(self, level: int) -> tuple[Symbol, ...]:
        made = self.steps(level)[-1].machine if level > self.base else None
        return tuple(sorted({*(made.alphabet() if made else ()), *self.seeds.get(level, ())}))

    def _steps(self, level: int) -> list[Stage]:
        site, alphabet, stages = self.site(level), self.alphabet(level - 1), []
        if site.above.kind == "segments" and self._needs_roots(level, alphabet):
            stages.append(Stage(level, roots := editing.find_roots(site, alphabet)))
            alphabet = roots.alphabet()
        for step in self.spec.gens[level - 1]:
            with blaming(step.place):
                machine = BUILDERS[type(step)](step, site, alphabet)
            stages.append(Stage(level, machine, step.place, isinstance(step, WORD_BY_WORD), refusal=step.refusal))
            alphabet = machine.alphabet()
        if not stages:
            stages.append(Stage(level, self.copier(alphabet)))
        last = stages[-1]
        assert last.machine is not None
        machine = last.machine
        if site.below.kind == "segments":
            # Rules pass on what they do not know, but a name is no segment.
            known = site.below.inventory.spellings
            machine = machine.writing_only(lambda symbol: symbol.is_boundary or symbol.text in known)
        return [*stages[:-1], last._replace(machine=machine.saying(level))]

    def _needs_roots(self, level: int, alphabet: Sequence[Symbol]) -> bool:
        if any(role in MORPHEME_ROLES for symbol in alphabet for role in symbol.roles):
            return False
        tests = (c.test for c in self.spec.constraints if c.test and c.home.level >= level)
        patterns = [pattern for test in tests for pattern in test.patterns()]
        patterns += [pattern for gen in self.spec.gens[level - 1 :] for step in gen for pattern, _ in step.patterns()]
        return ROOT_SIGN in alphabet or mentions(patterns, MORPHEME_ROLES)

    def copier(self, alphabet: Sequence[Symbol]) -> Machine:
        return self.shop.explore(0, lambda _: [((symbol,), (symbol,), [], 0) for symbol in (*alphabet, EDGE)])

    def _constraints(self, level: int) -> list[Stage]:
        """The level's own constraints; those that depend on length come last."""
        site, alphabet = self.site(level), self.alphabet(level)
        bans, alignments = [], []
        for constraint in site.constraints:
            if isinstance(test := constraint.test, Ban):
                bans.append(Stage(level, markedness.ban(constraint, test, site, alphabet), constraint.place))
            elif isinstance(test, Align):
                build = cache(partial(markedness.align, constraint, test, site, alphabet))
                alignments.append(Stage(level, None, constraint.place, fitted_to=partial(_fitted, build, test)))
        return self._fused(bans) + alignments

    def _into(self, level: int) -> list[Stage]:
        """The sub-GEN into a level, and then the level's constraints."""
        site, stages = self.site(level), self.steps(level) + self.constraints(level)
        for constraint in site.constraints:
            if isinstance(constraint.test, Conjunction):
                with blaming(constraint.place):
                    whole = reduce(_fuse, [stage.machine for stage in stages if stage.machine is not None])
                conjoined = Stage(level, markedness.conjoin(constraint, constraint.test, site, whole), constraint.place)
                stages = [conjoined, *(stage for stage in stages if stage.fitted_to)]
        return stages

    def _between(self, top: int, bottom: int) -> list[Stage]:
        return self._fused([stage for level in range(top + 1, bottom + 1) for stage in self.into(level)])

    def transducer(self, level: int) -> Machine:
        """The whole sub-GEN into a level."""
        with blaming(self.steps(level)[0].place):
            return reduce(_fuse, [stage.machine for stage in self.steps(level) if stage.machine is not None])

    def _fused(self, stages: list[Stage]) -> list[Stage]:
        """Compose neighbours in advance, as long as the result is sure to be small."""
        fused: list[Stage] = []
        for stage in stages:
            left, right = fused[-1].machine if fused else None, stage.machine
            if left is not None and right is not None:
                simple = fused[-1].word_by_word and (stage.word_by_word or right.states <= 2)
                if simple or (not fused[-1].word_by_word and left.most_arcs(right) <= self.effort):
                    with blaming(stage.place):
                        fused[-1] = stage._replace(machine=_fuse(left, right), word_by_word=simple)
                    continue
            fused.append(stage)
        return fused


def _fitted(build: Callable[[range], Machine], test: Align, forms: Machine) -> Machine:
    return build(forms.lengths(test.counting))


def _fuse(left: Machine, right: Machine) -> Machine:
    return (left @ right).minimized()
