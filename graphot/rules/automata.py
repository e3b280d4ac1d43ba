"""Turns a state machine or a pynini transducer into a constraint's table, by trying it on every symbol."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import product
from numbers import Integral
from typing import Any

import pynini

from graphot.gen.constraints.automata import Automaton, Transition
from graphot.model import limits
from graphot.model.constraints import FIELD, Constraint, Home
from graphot.model.errors import LimitError, Place, RuleError
from graphot.model.files import Files, normal
from graphot.model.spec import Spec
from graphot.model.symbols import BOUNDARIES, EDGE, STRESS_ROLES, Symbol, SymbolClass
from graphot.rules.lines import Line
from graphot.rules.patterns import Scope
from graphot.rules.structure import with_structure

MOST_ROWS = 1_000_000
MARK = "*"

StateMachine = Callable[[Any, Any], tuple[Hashable, int]]


class _NewClassError(BaseException):
    """A machine has asked about a class that its table has no column for yet. No `except Exception` catches it."""


class SymbolRead(str):
    """What a state machine reads: the text of a segment or a boundary. A form ends with one more '#'."""

    _memberships: dict[str, bool]

    def matches(self, pattern: str) -> bool:
        """Whether it is in a class, written as in a rule file: `V`, `coda` or `[+voice -sonorant]`."""
        if pattern not in self._memberships:
            raise _NewClassError(pattern)
        return self._memberships[pattern]


def with_constraint(spec: Spec, name: str, level: int, machine: Any, start: Hashable) -> Spec:
    place = _place(name)
    if not isinstance(name, str) or not name.strip() or FIELD.search(name):
        raise RuleError("A constraint's name is text, with no {fields}.", place)
    if spec.tableaus or spec.levels[level].kind != "segments":
        raise RuleError("A constraint from Python judges a level of segments, in a grammar with sub-GENs.", place)
    if isinstance(machine, pynini.Fst):
        known = {symbol.spelling: symbol for symbol in spec.levels[level].inventory.readings.values()}
        rows = _tabulated(_reader_of(machine, known, place), 0, [(text, ()) for text in (*known, "")], None, place)
        return with_table(spec, name, level, [], True, rows)
    if not callable(machine):
        raise RuleError("A constraint from Python is a function of a state and a symbol, or a pynini.Fst.", place)
    if not _is_hashable(start):
        raise RuleError(f"A state is hashable, such as a number or a tuple, unlike {start!r}.", place)
    asked: list[str] = []
    while True:
        try:
            symbols = _symbols(spec, level, _classes(spec, level, asked, place).values())
            return with_table(spec, name, level, asked, False, _tabulated(machine, start, symbols, asked, place))
        except _NewClassError as error:
            asked.append(error.args[0])


def with_table(spec: Spec, name: str, level: int, classes: list[str], spelled: bool, rows: Iterable[Any]) -> Spec:
    """The grammar with the constraint, in place of any of that name."""
    place = _place(name)
    table = tuple(Transition(state, text, tuple(memberships), *rest) for state, text, memberships, *rest in rows)
    test = Automaton(_classes(spec, level, classes, place), spelled, table)
    name, others = normal(name), (c for c in spec.constraints if c.name != normal(name))
    spec = replace(spec, constraints=(*others, Constraint(name, Home(level, False), test, place)))
    return with_structure(spec, Files())


def _is_hashable(state: Any) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def _place(name: str) -> Place:
    return Place(f"the constraint {name}")


def _classes(spec: Spec, level: int, patterns: list[str], place: Place) -> dict[str, SymbolClass]:
    lines = {text: Line(normal(str(text)).strip(), place._replace(text=str(text))) for text in patterns}
    return {
        text: Scope(spec.levels[level], spec.classes, line).one(line.parse("pattern")) for text, line in lines.items()
    }


def _symbols(spec: Spec, level: int, classes: Iterable[SymbolClass]) -> list[tuple[str, tuple[bool, ...]]]:
    """Each text, with every way that it may be in the classes or not."""
    inventory, own = spec.levels[level].inventory, list(classes)
    floating = [tier.floating(value).text for tier in inventory.tiers for value in tier.values]
    symbols: list[tuple[str, tuple[bool, ...]]] = []
    for text in (*inventory.segments, *BOUNDARIES, *floating, EDGE.text):
        options = []
        for found in own:
            possible = any(kind.texts is None or text in kind.texts for kind in found.kinds)
            options.append(
                (False, True) if found.roles and possible else (Symbol(text) in found and text not in floating,)
            )
        if len(symbols) + math.prod(map(len, options)) > MOST_ROWS:
            raise LimitError("The constraint asks about too many positions.")
        symbols += [(text, memberships) for memberships in product(*options)]
    return symbols


def _tabulated(
    step: StateMachine,
    start: Hashable,
    symbols: list[tuple[str, tuple[bool, ...]]],
    asked: list[str] | None,
    place: Place,
) -> list[Transition]:
    """A function that has `asked` about classes reads the end of a form as a word boundary."""
    numbers, states, rows = {start: 0}, [start], list[Transition]()
    for state in states:
        for text, memberships in symbols:
            symbol = SymbolRead(text if text or asked is None else "#")
            symbol._memberships = dict(zip(asked or (), memberships, strict=True))
            result = step(state, symbol)
            if not (isinstance(result, tuple) and len(result) == 2 and _is_hashable(result[0])):
                raise RuleError(f"It should return a hashable state and a number of marks, not {result!r}.", place)
            following, marks = result
            if not isinstance(marks, Integral) or abs(marks) > limits.MARKS:
                raise RuleError(f"Marks are whole numbers up to {limits.MARKS:,}, unlike {marks!r}.", place)
            if text and numbers.setdefault(following, len(states)) == len(states):
                states.append(following)
            rows.append(Transition(numbers[state], text, memberships, numbers[following] if text else 0, int(marks)))
        if len(rows) > MOST_ROWS or len(states) > limits.TRANSDUCER_STATES:
            raise LimitError("The constraint has too many states. One that counts needs a bound.", place)
    return rows


def _reader_of(fst: pynini.Fst, symbols: dict[str, Symbol], place: Place) -> StateMachine:
    """A form's marks are the least that a path has in weight and in stars written. A state is the `fst`'s states that
    have been reached, each with the marks that it has beyond the least.

    Boundaries that it never reads are passed over, and so are stress, tone and length.
    """
    inputs, outputs = fst.input_symbols(), fst.output_symbols()

    def marks(weight: Any, label: int = 0) -> int:
        if (number := float(weight)) != round(number) or number < 0:
            raise RuleError(f"Its weights count marks, so they are whole and not negative, unlike {number:g}.", place)
        return round(number) + (label != 0 and (outputs.find(label) == MARK if outputs else label == ord(MARK)))

    arcs: dict[tuple[int, Any], list[tuple[int, int]]] = {}
    for state in fst.states():
        for arc in fst.arcs(state):
            label = normal(inputs.find(arc.ilabel)) if inputs and arc.ilabel else arc.ilabel
            arcs.setdefault((state, label), []).append((arc.nextstate, marks(arc.weight, arc.olabel)))
    known = {label for _, label in arcs}

    def after(costs: dict[int, int], label: Any) -> dict[int, int]:
        reached: dict[int, int] = {}
        waiting = (
            [(t, cost + more) for s, cost in costs.items() for t, more in arcs.get((s, label), ())]
            if label
            else [*costs.items()]
        )
        while waiting:
            state, cost = waiting.pop()
            if cost < reached.get(state, math.inf):
                reached[state] = cost
                waiting += [(target, cost + more) for target, more in arcs.get((state, 0), ())]
        return reached

    def step(at: Any, text: str) -> tuple[Hashable, int]:
        costs = dict(at) if at else after({fst.start(): 0}, 0)
        if not text:
            ends = [cost + marks(fst.final(s)) for s, cost in costs.items() if math.isfinite(float(fst.final(s)))]
            if not ends:
                raise RuleError("It must accept every form, since a constraint removes no candidate.", place)
            return None, min(ends)
        spellings = str(text), symbols[text].without(*STRESS_ROLES).spelling, symbols[text].text
        ways: list[list[Any]] = [
            way for s in spellings for way in ([[s]] if inputs else [[*map(ord, s)], [*s.encode()]])
        ]
        if not (labels := next((way for way in ways if known.issuperset(way)), None)):
            if not symbols[text].is_boundary:
                raise RuleError(f"It must accept every form, but it cannot read '{text}'.", place)
            return at, 0
        for label in labels:
            costs = after(costs, label)
        if not costs:
            raise RuleError(f"It must accept every form, but not all can go on with '{text}'.", place)
        least = min(costs.values())
        return tuple(sorted((state, cost - least) for state, cost in costs.items())), least

    if fst.start() < 0:
        raise RuleError("The transducer is empty.", place)
    return step
