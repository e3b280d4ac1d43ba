"""Pictures of a sub-GEN's transducer."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphot.compiled.grammar import CompiledGrammar
from graphot.draw.figure import GREY, RED, SHADE, Figure, digraph, label, markup
from graphot.engine.product import END
from graphot.engine.tags import Mark
from graphot.gen.cascade import Cascade
from graphot.gen.composer import Composer
from graphot.gen.machine import Machine
from graphot.gen.seeds import is_closed, searched_inputs, seeds_for
from graphot.model.errors import LimitError, SettingsError
from graphot.model.levels import Level, find_level
from graphot.model.symbols import EMPTY, Symbol

WHOLE = 40
DATA_FOR_TRANSDUCER = 20
MOST_EDGES = 400
MOST_LINES = 16
LONG = 16


class Edge(NamedTuple):
    source: int
    target: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    marks: tuple[str, ...]


Edges = dict[tuple[int, int], list[Edge]]


def _edges(machine: Machine) -> Edges:
    """The moves between each two states. A run of arcs that nothing joins or leaves is one move."""
    symbols, tags = machine.builder.labels.symbols, machine.builder.legend.tags

    def said(label: int) -> tuple[str, ...]:
        return (symbols[label].spelling,) if label > END else ()

    moves = []
    for (source, reads, writes, target), row in zip(machine.arcs.tolist(), machine.tags.rows(), strict=True):
        marks = (tag for tag in map(tags.__getitem__, row) if isinstance(tag, Mark))
        names = tuple(mark.constraint if mark.times == 1 else f"{mark.constraint}×{mark.times}" for mark in marks)
        moves.append(Edge(source, -1 if writes == END else target, said(reads), said(writes), names))
    moves = list(dict.fromkeys(moves))
    entries, exits = Counter(move.target for move in moves), Counter(move.source for move in moves)
    onward = {move.source: move for move in moves if move.source and entries[move.source] == exits[move.source] == 1}
    edges: Edges = {}
    for move in (move for move in moves if move.source not in onward):
        while after := onward.get(move.target):
            move = Edge(move.source, after.target, *(a + b for a, b in zip(move[2:], after[2:], strict=True)))
        edges.setdefault((move.source, move.target), []).append(move)
    return edges


def _label(moves: Sequence[Edge], above: Level, below: Level) -> str:
    """Symbols that are copied share a line; every change has its own."""

    def spelled(symbols: tuple[str, ...], level: Level) -> str:
        return ("" if level.kind == "segments" and not level.spaced else " ").join(symbols) or EMPTY

    copied: dict[tuple[str, ...], list[str]] = {}
    for move in (move for move in moves if move.reads == move.writes):
        copied.setdefault(move.marks, []).append(spelled(move.reads, above))
    entries = [(textwrap.fill("  ".join(symbols), 28, break_long_words=False), m) for m, symbols in copied.items()]
    entries += [
        (f"{spelled(move.reads, above)} : {spelled(move.writes, below)}", move.marks)
        for move in moves
        if move.reads != move.writes
    ]
    lines = [
        markup(text) + (f'  <font color="{RED}">{markup(textwrap.fill(", ".join(marks), 60))}</font>' if marks else "")
        for text, marks in entries
    ]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"… {len(lines) - MOST_LINES + 1:,} more"]
    return f"<{'<br/>'.join(lines)}>"


def draw_transducer(grammar: CompiledGrammar, level: str, form: str | None, step: int | None) -> Figure:
    """The sub-GEN into a level, or one step of it, for the symbols of an input or else of the data."""
    spec = grammar.spec
    if spec.tableaus:
        raise SettingsError(f"The candidates of {spec.name} are listed, so it has no transducers.")
    if not (index := find_level(spec.levels, level.rpartition("=>")[2].strip())):
        raise SettingsError(f"No sub-GEN leads to {level}, which is the first level.")
    inputs = searched_inputs(spec) if form is None else [form]
    inputs = inputs[:1] if len(inputs) > DATA_FOR_TRANSDUCER else inputs
    seeds = seeds_for(spec, [grammar.request(text) for text in inputs])
    if form is None and spec.levels[0].kind == "segments" and not is_closed(spec):
        seeds.symbols.setdefault(0, set()).update(map(Symbol, spec.levels[0].inventory.segments))
    if not seeds.symbols:
        raise SettingsError("A transducer is built for the symbols of an input, and there are no data: name one.")
    return _sub_gen(Composer(spec, seeds).cascade, index, step)


def _sub_gen(cascade: Cascade, level: int, step: int | None) -> Figure:
    """The sub-GEN into a level; or its steps one under another, where their composition would be illegible."""
    above, below = cascade.spec.levels[level - 1 : level + 1]
    stages, title = cascade.whole_steps(level), f"{above.name} => {below.name}"
    if step is not None and not 1 <= step <= len(stages):
        raise SettingsError(f"There is no step {step}: the sub-GEN {title} has steps 1 to {len(stages)}.")
    panels = {title: _edges(cascade.transducer(level).minimized())} if step is None else {}
    if step is not None or (len(panels[title]) > WHOLE and stages[1:]):
        panels = {
            f"{title}, step {number}" + (f"\n{_source(stage.place.text)}" if stage.place else ""): _edges(machine)
            for number, stage in enumerate(stages, 1)
            if step in (None, number) and stage.machine is not None and (machine := stage.machine.minimized())
        }
    if (size := sum(map(len, panels.values()))) > MOST_EDGES:
        raise LimitError(
            f"The transducer of {title} has {size:,} edges, and a picture has room for {MOST_EDGES}. "
            "Name a short form, to see only what its symbols need, or ask for one step."
        )
    long = any(len({source for source, _ in edges}) > LONG for edges in panels.values())
    graph = digraph(rankdir="TB" if long else "LR", nodesep="0.15", ranksep="0.2")
    graph.node_attr.update(shape="circle", style="", width="0.3", margin="0", fontsize="9")
    for number, (caption, edges) in list(enumerate(panels.items()))[:: 1 if long else -1]:
        graph.node(f"{number}", label(caption), shape="plaintext", fontsize="11", margin="0.05")
        graph.edge(f"{number}", f"{number}_0")
        _draw(graph, f"{number}_", edges, above, below)
    return Figure(graph)


def _draw(graph: Any, prefix: str, edges: Edges, above: Level, below: Level) -> None:
    """A label is a box on its edge, so that no line runs through it. A form may end in a double circle."""
    finals = {source for (source, target), moves in edges.items() if target < 0 and not any(any(m[2:]) for m in moves)}
    edges = {pair: moves for pair, moves in edges.items() if pair[1] >= 0 or pair[0] not in finals}
    for index, state in enumerate(dict.fromkeys([0, *(state for pair in edges for state in pair)])):
        shape = "doublecircle" if state < 0 or state in finals else "circle"
        graph.node(f"{prefix}{state}", str(index), shape=shape)
    for (source, target), moves in edges.items():
        box = f"{prefix}{source}_{target}"
        style = {"shape": "box", "style": "filled,rounded", "color": SHADE, "margin": "0.06,0.04", "height": "0.2"}
        graph.node(box, _label(moves, above, below), **style)
        graph.edge(f"{prefix}{source}", box, color=GREY, arrowhead="none")
        graph.edge(box, f"{prefix}{target}", color=GREY)


def _source(line: str) -> str:
    return textwrap.shorten(line, 36, placeholder=" …")
