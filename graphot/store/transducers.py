"""Transducers as JSON. OpenFst's own format is not used, because reading it can load a library that the file names.

An arc is [source, target, input, output, violations], where ε is empty text. `tables` says of the input and the output
side whether symbols are names, or single code points.
"""

import math
from typing import Any

import pynini

from graphot.engine.product import END, OUTPUT, TARGET
from graphot.engine.tags import Mark
from graphot.gen.machine import Machine
from graphot.model.marks import exact
from graphot.model.symbols import Symbol

Described = dict[str, Any]

EDGE_NAME = "<end>"


def described(fst: pynini.Fst) -> Described:
    """A user's transducer. Its weights play no part in a grammar, so they are not kept."""
    tables = fst.input_symbols(), fst.output_symbols()

    def text(label: int, table: Any) -> str:
        return "" if not label else table.find(label) if table else chr(label)

    return {
        "start": fst.start(),
        "finals": [state for state in fst.states() if math.isfinite(float(fst.final(state)))],
        "tables": [bool(table) for table in tables],
        "arcs": [
            [state, arc.nextstate, text(arc.ilabel, tables[0]), text(arc.olabel, tables[1]), {}]
            for state in fst.states()
            for arc in fst.arcs(state)
        ],
    }


def compiled(machine: Machine) -> Described:
    """A sub-GEN as the compiler made it, with the marks on its arcs."""
    names = ["", EDGE_NAME, *map(_name, machine.builder.labels.symbols[END + 1 :])]
    arcs = []
    for (source, old, new, target), row in zip(machine.arcs.tolist(), machine.tags.rows(), strict=True):
        violations: dict[str, float] = {}
        for tag in map(machine.builder.legend.tags.__getitem__, row):
            if isinstance(tag, Mark):
                violations[tag.constraint] = exact(violations.get(tag.constraint, 0) + tag.times)
        arcs.append([source, target, names[old], names[new], violations])
    finals = sorted(set(machine.arcs[machine.arcs[:, OUTPUT] == END, TARGET].tolist()))
    return {"start": 0, "finals": finals, "tables": [True, True], "arcs": arcs}


def _name(symbol: Symbol) -> str:
    return f"{symbol.text}[{' '.join(symbol.roles)}]" if symbol.roles or not symbol.text else symbol.text


def rebuilt(transducer: Described) -> pynini.Fst:
    fst, table = pynini.Fst(), pynini.SymbolTable()
    table.add_symbol("<epsilon>")
    start, finals, arcs = transducer["start"], transducer["finals"], transducer["arcs"]
    named = {start, *finals, *(state for arc in arcs for state in arc[:2])}
    states = {state: fst.add_state() for state in sorted(named)}
    one = pynini.Weight.one(fst.weight_type())
    for source, target, *texts, _ in arcs:
        old, new = (
            0 if not text else table.add_symbol(text) if has_table else ord(text)
            for text, has_table in zip(texts, transducer["tables"], strict=True)
        )
        fst.add_arc(states[source], pynini.Arc(old, new, one, states[target]))
    for state in finals:
        fst.set_final(states[state])
    fst.set_input_symbols(table if transducer["tables"][0] else None)
    fst.set_output_symbols(table if transducer["tables"][1] else None)
    return fst.set_start(states[start])
