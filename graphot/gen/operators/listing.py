"""Sub-GENs that the user gives whole: listed mappings, and transducers built with pynini."""

import codecs
import hashlib
import math
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pynini

from graphot.engine.tags import Tag
from graphot.gen.machine import Machine, Move
from graphot.gen.sub_gen import SubGen
from graphot.model import limits
from graphot.model.errors import LimitError, Place, RuleError
from graphot.model.files import normal
from graphot.model.levels import Level
from graphot.model.steps import Marks, Step
from graphot.model.symbols import EDGE, EMPTY, WORD_BREAK, Form, Symbol, is_sign


class FstState(NamedTuple):
    """A state of a user's FST. `unread` is the rest of an input symbol, `held` is output that may yet turn out to be
    part of a symbol, and `partial` is the first bytes of a letter."""

    state: int
    unread: bytes = b""
    held: str = ""
    partial: bytes = b""


def _symbols(text: str, level: Level) -> Form:
    if text in ("", " "):
        return (WORD_BREAK,) if text else ()
    return tuple(level.inventory.split(normal(text))) if level.kind == "segments" else (Symbol(normal(text)),)


@dataclass(frozen=True)
class ListedMappings(Step):
    """Whole forms, each with a form that it maps to."""

    rows: tuple[tuple[str, str, Marks, Place], ...]

    rewrites_whole = True

    def inputs(self) -> list[str]:
        return [row[0] for row in self.rows]

    def outputs(self) -> list[tuple[str, Place]]:
        return [(form, place) for _, form, _, place in self.rows]

    def marks(self) -> list[tuple[str, Place]]:
        return [(name, place) for _, _, marks, place in self.rows for name, _ in marks]

    def joined(self, other: Step) -> Step | None:
        return replace(self, rows=self.rows + other.rows) if isinstance(other, ListedMappings) else None

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """Reads a whole form, by its spelling, before it writes anything."""
        spelled: dict[str, list[Symbol]] = {}
        for symbol in alphabet:
            spelled.setdefault(symbol.spelling, []).append(symbol)
        children: list[dict[str, int]] = [{}]
        results: dict[int, list[tuple[Form, list[Tag]]]] = {}
        # A row that is there twice is one candidate.
        rows = {(*row[:2], frozenset(row[2])): number for number, row in reversed(list(enumerate(self.rows)))}
        for number in sorted(rows.values()):
            before, after, marks, _ = self.rows[number]
            spellings, node = [symbol.spelling for symbol in sub_gen.above.read(before) if not is_sign(symbol)], 0
            if all(spelling in spelled for spelling in spellings):
                for spelling in spellings:
                    node = children[node].setdefault(spelling, len(children))
                    if node == len(children):
                        children.append({})
                tags = sub_gen.mapping(before, after, marks, "list", number)
                results.setdefault(node, []).append((sub_gen.below.read(after), tags))

        def moves(node: int) -> Iterator[Move]:
            yield from (((s,), (), [], child) for spelling, child in children[node].items() for s in spelled[spelling])
            yield from (((EDGE,), (*form, EDGE), tags, None) for form, tags in results.get(node, ()))

        return sub_gen.builder.explore(0, moves, self.place)


@dataclass(frozen=True)
class Transduce(Step):
    """A `pynini.Fst` that a user built."""

    fst: Any

    rewrites_whole = True

    def __repr__(self) -> str:
        return f"Transduce({hashlib.sha256(self.fst.write_to_string()).hexdigest()})"

    def build(self, sub_gen: SubGen, alphabet: Sequence[Symbol]) -> Machine:
        """Labels are looked up in its symbol tables, or else are pynini's bytes or code points. Weights are ignored.

        Without symbol tables, a symbol of several letters is read and written as that sequence.
        """
        if not isinstance(self.fst, pynini.Fst):
            raise RuleError("A sub-GEN from Python is a pynini.Fst.", self.place)
        fst = pynini.arcmap(self.fst, map_type="rmweight").rmepsilon()
        if fst.start() < 0:
            raise RuleError("The transducer is empty.", self.place)
        tables = self.fst.input_symbols(), self.fst.output_symbols()
        arcs = [[(arc.ilabel, arc.olabel, arc.nextstate) for arc in fst.arcs(state)] for state in fst.states()]
        labels = {arc[side] for exits in arcs for arc in exits for side in (0, 1) if not tables[side]}
        # UTF-8's continuation bytes are control codes and signs as code points, which no form is made of.
        encoding = (
            "latin-1" if max(labels, default=0) < 256 and any(128 <= label < 192 for label in labels) else "utf-8"
        )

        def text(label: int, table: Any) -> bytes:
            if table and label:
                return normal(table.find(label)).encode()
            if label > sys.maxunicode or label in range(0xD800, 0xE000):
                raise RuleError(f"The label {label} is no letter, and no symbol table names it.", self.place)
            return chr(label).encode(encoding) if label else b""

        below = sub_gen.below
        spellings = {symbol: symbol.spelling.encode() for symbol in alphabet}
        beginnings = {known[:size] for known in below.inventory.spellings for size in range(1, len(known) + 1)}

        def joins(held: str, new: str) -> bool:
            """Whether output that is held back and more of it belong to one symbol."""
            if not new or tables[1]:
                return not new
            if below.kind != "segments":
                return below.kind == "wholes" or not {held, new} & {" ", "#", "+"}
            return normal(held + new) in beginnings or bool(unicodedata.combining(new))

        def moves(at: FstState) -> Iterator[Move]:
            if len(at.held) > limits.FORM_SYMBOLS:
                raise LimitError("The transducer writes a symbol without end. Give it symbol tables.", self.place)
            if not (at.unread or at.partial) and math.isfinite(float(fst.final(at.state))):
                yield (EDGE,), (*_symbols(at.held, below), EDGE), [], None
            for ilabel, olabel, target in arcs[at.state]:
                old, output = text(ilabel, tables[0]), text(olabel, tables[1])
                new, size = codecs.utf_8_decode(at.partial + output, "replace")
                written, held = ((), at.held + new) if joins(at.held, new) else (_symbols(at.held, below), new)
                following = FstState(target, at.unread[len(old) :], held, (at.partial + output)[size:])
                before, after = (side.decode(errors="backslashreplace") or EMPTY for side in (old, output))
                tags = sub_gen.note("transducer", before, after) if old != output else []
                if at.unread.startswith(old):
                    yield (), written, tags, following
                elif not at.unread:
                    for symbol, spelling in spellings.items():
                        if spelling == old or (not tables[0] and spelling.startswith(old)):
                            yield (symbol,), written, tags, following._replace(unread=spelling[len(old) :])

        return sub_gen.builder.explore(FstState(fst.start()), moves, self.place).minimized()
