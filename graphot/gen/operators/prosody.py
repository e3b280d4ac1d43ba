"""Syllabification and footing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.operators.gradual import (
    FREED,
    CountFeet,
    CountSyllables,
    RecallFeet,
    RecallSyllables,
    may_stray,
    position_of,
)
from graphot.gen.patterns import DEAD, Matcher
from graphot.gen.sub_gen import SubGen
from graphot.model.inventory import Inventory
from graphot.model.steps import ANYWHERE, Step
from graphot.model.structure import Structure
from graphot.model.symbols import (
    BRACKET_ROLES,
    EDGE,
    FOOT_ROLES,
    POSITIONS,
    STRESS_ROLES,
    STRESSES,
    SYLLABIC,
    SYLLABLE_BREAK,
    SYLLABLE_ROLES,
    UNSYLLABIFIED,
    WORD_BREAK,
    Chain,
    Pattern,
    Symbol,
    SymbolClass,
    classes_in,
    is_peak,
)

LONGEST_MARGIN = 12
PARSED_ROLES = tuple(role for role in SYLLABLE_ROLES if role != UNSYLLABIFIED)


class Margin(NamedTuple):
    """In an onset, among offglides, in a coda or among strays.

    `rivals` are longer onsets that began in the last coda; `fresh` is just after a break.
    """

    role: str
    state: int
    length: int = 0
    rivals: frozenset[int] = frozenset()
    fresh: bool = False
    empty: bool = False
    after_strays: bool = False


def _placings(segments: Sequence[Symbol], inventory: Inventory) -> dict[str, list[tuple[Symbol, Symbol]]]:
    """For each position in a syllable, the segments before and after they are put there."""

    def placed(symbol: Symbol, position: str) -> Symbol:
        shown = position == "nucleus" and inventory.ipa and inventory.vowels and symbol.text not in inventory.vowels
        return symbol.without(*SYLLABLE_ROLES, SYLLABIC).given(*POSITIONS[position], *([SYLLABIC] if shown else []))

    return {position: [(symbol, placed(symbol, position)) for symbol in segments] for position in POSITIONS}


class Footing(NamedTuple):
    """`plan` lists the syllables still owed, each 'unfooted', 'weak', or the digit of its stress.

    `accent` says whether a main stress outside feet was 'kept' or 'lost'. Where words that share a syllable are footed
    apart, `peak` says whether the 'word' or this 'syllable' has had a nucleus, and `edge` whether a word's edge is
    'owed' before the next one or has 'passed' since.
    """

    phase: str
    plan: tuple[str, ...] = ()
    has_main: bool = False
    in_main: bool = False
    has_foot: bool = False
    accent: str = ""
    peak: str = ""
    edge: str = ""


@dataclass(frozen=True)
class ReadSyllables(Step):
    """Gives roles to the segments of syllables that are typed with dots. `dots_words` adds one between words."""

    nucleus: SymbolClass
    dots_words: bool = False

    places = SYLLABLE_ROLES

    @property
    def refusal(self) -> str:
        return (
            f"{self.place.brief} needs syllables that no step has built yet. "
            "Type them with dots and one nucleus each, or put 'syllabify' first"
        )

    def leaves(self, before: Structure) -> Structure:
        return before.given(PARSED_ROLES).given(["nucleus", "offglide"], self.nucleus.texts())

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """Between two dots is one nucleus with any other segments, or nothing. Between words, a dot is optional."""
        placings = _placings([symbol for symbol in alphabet if not symbol.is_boundary], sub_gen.below.inventory)
        following = {
            "empty": ("onset", "nucleus"),
            "onset": ("onset", "nucleus"),
            "nucleus": ("offglide", "coda"),
            "offglide": ("offglide", "coda"),
            "coda": ("coda",),
        }

        def moves(position: str) -> Iterator[Move]:
            for symbol in alphabet:
                if symbol.is_boundary and symbol != SYLLABLE_BREAK:
                    yield (
                        (symbol,),
                        (symbol,),
                        [],
                        "coda" if symbol == WORD_BREAK and "coda" in following[position] else position,
                    )
            for role in following[position]:
                for symbol, placed in placings[role]:
                    if (symbol in self.nucleus or SYLLABIC in symbol.roles) == ("nucleus" in placed.roles):
                        yield (symbol,), (placed,), [], role
            if position != "onset":
                yield (EDGE,), (EDGE,), [], None
                if SYLLABLE_BREAK in alphabet:
                    yield (SYLLABLE_BREAK,), (SYLLABLE_BREAK,), [], "empty"
            if "coda" in following[position] and WORD_BREAK in alphabet:
                yield (WORD_BREAK,), (WORD_BREAK, SYLLABLE_BREAK) if self.dots_words else (WORD_BREAK,), [], "onset"

        return sub_gen.builder.explore("empty", moves, self.place)


@dataclass(frozen=True)
class Prosodify(Step):
    """If it is `gradual`, each piece of structure that it builds is a change, and so is any `removal`."""

    gradual: bool = field(default=False, kw_only=True)
    removal: bool = field(default=True, kw_only=True)

    @property
    def is_gradual(self) -> bool:
        return self.gradual

    def at_once(self) -> Step:
        return replace(self, gradual=False) if self.gradual else self


@dataclass(frozen=True)
class Syllabify(Prosodify):
    """`offglides` is what a nucleus may have after its first segment."""

    onset: Pattern
    nucleus: SymbolClass
    coda: Pattern
    maximal_onsets: bool = False
    offglides: Chain = ANYWHERE

    places = SYLLABLE_ROLES
    cuts_syllables = True
    families = ("onset length", "coda length")

    @property
    def refusal(self) -> str:
        return f"no form can be cut into the syllables of line {self.place.line}"

    def parts(self) -> tuple[Step, ...]:
        return (
            (RecallSyllables(self.place, self.removal), self, CountSyllables(self.place)) if self.gradual else (self,)
        )

    def leaves(self, before: Structure) -> Structure:
        after = before.given([*(SYLLABLE_ROLES if self.gradual else PARSED_ROLES), "."])
        parts = {"onset": self.onset, "nucleus": self.nucleus, "offglide": self.offglides, "coda": self.coda}
        for role, pattern in parts.items():
            members = SymbolClass.union(classes_in(pattern))
            after = after.given(
                [role], None if any(kind.texts is None for kind in members.kinds) else members.texts() or None
            )
        return after

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """Every way to cut a form into syllables that fit the template. A form that has none gets no path.

        If that is gradual, segments may stray between the syllables, except for those that must stay in one.
        """
        segments = [symbol for symbol in alphabet if not symbol.is_boundary]
        placings = _placings([symbol for symbol in segments if FREED not in symbol.roles], sub_gen.below.inventory)
        strays = [symbol for symbol in segments if self.gradual and may_stray(symbol)]
        straying = Margin(UNSYLLABIFIED, 0)
        moras = sub_gen.below.inventory.moras
        moraic = {symbol for symbol in segments if moras and moras.links(symbol).values}
        placings["onset"] = [pair for pair in placings["onset"] if pair[0] not in moraic]
        parts = {"onset": self.onset, "offglide": self.offglides, "coda": self.coda}
        matchers = {role: Matcher(pattern, segments, self.place) for role, pattern in parts.items()}
        onset = matchers["onset"]
        counted = {role: LONGEST_MARGIN if sub_gen.has_family(f"{role} length") else 0 for role in matchers}
        coda = Margin("coda", matchers["coda"].start)
        rhyme = Margin("offglide", matchers["offglide"].start) if self.offglides.parts else coda

        def closing(at: Margin) -> list[Tag]:
            return sub_gen.family(
                f"{at.role} length", n=f"{at.length}+" if at.length == LONGEST_MARGIN else str(at.length)
            )

        def moves(at: Margin) -> Iterator[Move]:
            for symbol in alphabet:
                if symbol.is_boundary and not at.fresh:
                    yield (symbol,), (() if symbol == SYLLABLE_BREAK else (symbol,)), [], at
            if at.empty:
                yield (EDGE,), (EDGE,), [], None
            if at == straying or at.fresh or at.empty:
                for symbol in () if at.after_strays else strays:
                    yield (symbol,), (symbol.without(*SYLLABLE_ROLES, SYLLABIC).given(UNSYLLABIFIED),), [], straying
            if at == straying:
                yield (EDGE,), (EDGE,), [], None
                yield (), (SYLLABLE_BREAK,), [], Margin("onset", onset.start, fresh=True, after_strays=True)
                return
            yield from growing(at)
            if at.role == "offglide":
                yield from growing(coda)

        def growing(at: Margin) -> Iterator[Move]:
            for symbol, placed in placings[at.role]:
                if (state := matchers[at.role].after(at.state, symbol)) != DEAD:
                    started = {onset.start} if self.maximal_onsets and at.role == "coda" else set()
                    rivals = frozenset(
                        onset.after(rival, symbol) for rival in at.rivals | started if symbol not in moraic
                    ) - {DEAD}
                    yield (symbol,), (placed,), [], Margin(at.role, state, min(at.length + 1, counted[at.role]), rivals)
            if at.state not in matchers[at.role].accepting:
                return
            if at.role == "coda":
                yield (EDGE,), (EDGE,), closing(at), None
                yield (), (SYLLABLE_BREAK,), closing(at), Margin("onset", onset.start, 0, at.rivals, fresh=True)
            elif at.role == "onset" and not at.rivals & onset.accepting:
                for symbol, placed in placings["nucleus"]:
                    if symbol in self.nucleus:
                        yield (symbol,), (placed,), closing(at), rhyme

        return sub_gen.builder.explore(Margin("onset", onset.start, empty=True), moves, self.place)


@dataclass(frozen=True)
class Foot(Prosodify):
    """`digits` are those of the stresses that it gives."""

    digits: str = "12"

    corresponds = True
    places = (*FOOT_ROLES, *STRESS_ROLES)

    def parts(self) -> tuple[Step, ...]:
        recalling = RecallFeet(self.place, self.gradual)
        return (recalling, self, CountFeet(self.place, self.removal)) if self.gradual else (recalling, self)

    def leaves(self, before: Structure) -> Structure:
        stresses = [role for digit in self.digits for role in STRESSES[digit]]
        after = before.without(STRESS_ROLES).given([*FOOT_ROLES, *BRACKET_ROLES, "(", ")"])
        return after.given(stresses, before.present.get("nucleus"))

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """Every way to group syllables into feet of one or two, with exactly one main foot in each word.

        In a syllabified form the nucleus bears the stress; in any other, each segment stands for a syllable.
        Two words that share a syllable are footed as one, but in strata the syllable is of its nucleus's word. If
        footing is gradual, a word need have no foot yet, and a syllable keeps a stress that it has from no foot; a
        main one only until there is a main foot.
        """
        dotted = any(map(position_of, alphabet))
        segments = [symbol for symbol in alphabet if not symbol.is_boundary]
        others = [symbol for symbol in alphabet if symbol.is_boundary and not (dotted and symbol == SYLLABLE_BREAK)]
        between = (SYLLABLE_BREAK,) if dotted else ()

        apart = dotted and WORD_BREAK in others and bool(sub_gen.spec.schedule.strata)

        # A later step may remove what tells two footings apart.
        hidden = sub_gen.spec.gens[sub_gen.level - 1][-1].place != self.place

        def bracket(text: str, main: bool) -> tuple[Symbol]:
            return (Symbol(text, ("foot", "main-foot") if main else ("foot",)),)

        def read(at: Footing) -> Iterator[Move]:
            for symbol in segments:
                roles: tuple[str, ...] = ("unfooted" if at.plan[0] == "unfooted" else "footed",)
                if ("footed" in roles and UNSYLLABIFIED in symbol.roles) or (at.edge == "owed" and is_peak(symbol)):
                    continue
                inside = at._replace(phase="inside", peak="syllable" if apart and is_peak(symbol) else at.peak)
                stress: tuple[str, ...] = STRESSES.get(at.plan[0], ()) if not dotted or is_peak(symbol) else ()
                ways = [(stress, inside)]
                if self.gradual and "unfooted" in roles and "footed" not in symbol.roles:
                    own = tuple(role for role in symbol.roles if role in STRESS_ROLES)
                    if "main" not in own:
                        ways = [(own, inside)]
                    else:
                        fates = {"kept": own, "lost": stress}
                        ways = [(fates[f], inside._replace(accent=f)) for f in fates if at.accent in ("", f)]
                for stress, following in ways:
                    for written, marks in sub_gen.pair(symbol, symbol.without(*self.places).given(*roles, *stress)):
                        yield (symbol,), written, marks, following

        def sharing(at: Footing) -> Footing | None:
            """After the edge of a word, inside a syllable."""
            if apart and at.peak == "word":
                return None
            return at._replace(phase="shared", edge="passed" if at.peak else "")

        def passing(at: Footing, next_word: Footing | None) -> Iterator[Move]:
            for symbol in others:
                if following := next_word if symbol == WORD_BREAK else at:
                    yield (symbol,), (symbol,), [], following

        def moves(at: Footing) -> Iterator[Move]:
            if at.phase == "start":
                yield from passing(at, at)
                yield (), (), [], at._replace(phase="before")
            elif at.phase == "before" and not at.plan:
                yield (), (), [], at._replace(plan=("unfooted",))
                for digit in self.digits.replace("1", "") if at.has_main else self.digits:
                    main = digit == "1"
                    for plan in ((digit,), (digit, "weak"), ("weak", digit)):
                        note = sub_gen.note("foot", f"({' '.join(plan)})") if hidden else []
                        following = at._replace(
                            plan=plan, has_main=at.has_main or main, in_main=main, has_foot=self.gradual
                        )
                        yield (), bracket("(", main), note, following
            elif at.phase == "before":
                yield from read(at)
            elif at.phase == "shared":
                yield from (*read(at), *passing(at, at))
            elif at.phase == "inside":
                if dotted:
                    yield from (*read(at), *passing(at, sharing(at)))
                closes = at.plan[1:] == () and at.plan[0] != "unfooted"
                following = at._replace(phase="after", plan=at.plan[1:], in_main=at.in_main and not closes)
                yield (), bracket(")", at.in_main) if closes else (), [], following
            elif at.phase == "after":
                if at.edge == "owed":
                    return
                if not at.edge:
                    yield between, between, [], at._replace(phase="before", peak=at.peak and "word")
                yield from () if dotted else passing(at, None)
                needs_main = "1" in self.digits and (at.has_foot or not self.gradual)
                if (at.has_main or not needs_main) and not at.plan and at.accent != ("lost", "kept")[at.has_main]:
                    if at.peak:
                        yield between, between, [], Footing("before", edge="" if at.edge else "owed")
                    yield (EDGE,), (EDGE,), [], None
                    if WORD_BREAK in others:
                        yield (WORD_BREAK,), (WORD_BREAK,), [], Footing("ended")
            else:
                yield from passing(at, at)
                yield between, between, [], Footing("before")
                yield (EDGE,), (EDGE,), [], None

        return sub_gen.builder.explore(Footing("start"), moves, self.place)
