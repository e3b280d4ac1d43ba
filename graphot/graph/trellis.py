"""The thesis's candidate graph, in which whole forms are nodes (van Leussen 2020, §4.2.3)."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from graphot.engine.costs import best_first
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged
from graphot.engine.tags import FormSymbol, Legend, Mark
from graphot.gen.compiler import Compiler
from graphot.graph.evaluation import Evaluation
from graphot.model import limits
from graphot.model.constraints import Home
from graphot.model.data import Request
from graphot.model.errors import DataError, NoPathError, SettingsError
from graphot.model.levels import Level
from graphot.model.marks import exact, finest_scale, scale_of
from graphot.model.symbols import Form, Symbol

Node = tuple[str, str]


class Link(NamedTuple):
    """An edge, with the marks of one of its derivations."""

    source: Node
    target: Node
    marks: frozenset[tuple[str, float]]


def form_of(node: Node) -> str:
    return re.sub(r" №\d+$", "", str(node[1]))


def trellis_for(
    evaluation: Evaluation, request: Request, compiler: Compiler | None, limit: int, best: int
) -> nx.DiGraph:
    """The whole trellis if it has at most `limit` derivations between forms, or else that of the `best` paths.

    Without a compiler, the candidates are listed.
    """
    if best < 1:
        raise SettingsError(f"A trellis holds at least the one best path, so best cannot be {best}.")
    limits.check_count("best", best)
    few = evaluation.candidates <= limit
    lattice = evaluation.lattice if few else evaluation.front(best)
    trellis = nx.DiGraph(**_description(evaluation), complete=True, listed=compiler is None)
    builder = _TrellisBuilder(evaluation.levels)
    growable = lattice is evaluation.source or few
    if compiler and growable and request.given[0][0] == request.top and builder.grow(compiler, request, lattice, limit):
        return builder.write(trellis)
    trellis.graph["complete"], builder = few, _TrellisBuilder(evaluation.levels, compiler is None)
    builder.add_paths(lattice, lattice.paths() if few else islice(best_first(lattice, evaluation.ranking), best))
    return builder.write(trellis)


def trellis_of(evaluation: Evaluation, lattice: Lattice, paths: Iterable[Sequence[int]], listed: bool) -> nx.DiGraph:
    """The part that holds these paths of a lattice, which is the evaluation's or a part of that."""
    trellis = nx.DiGraph(**_description(evaluation), complete=False, listed=listed)
    builder = _TrellisBuilder(evaluation.levels, listed)
    builder.add_paths(lattice, paths)
    return builder.write(trellis)


def _description(evaluation: Evaluation) -> dict[str, Any]:
    span = evaluation.winners[0].levels
    return {
        "levels": [level.name for level in span],
        "brackets": {level.name: level.brackets for level in span},
        "candidates": evaluation.candidates,
        "outputs": evaluation.levels[evaluation.answer].name if evaluation.adds_up else None,
    }


class _Stop(NamedTuple):
    """A form with all that the rest of a path can depend on."""

    level: int
    form: Form
    history: _Stop | None = None


class _TrellisBuilder:
    """Gathers stops and the derivations between them. A listed candidate's marks all go on its last edge."""

    def __init__(self, levels: Sequence[Level], listed: bool = False) -> None:
        self.levels, self.listed = levels, listed
        self.marks: dict[_Stop, dict[str, float]] = {}
        self.exits: dict[_Stop, dict[Hashable, tuple[_Stop, dict[str, float]]]] = {}
        self.bottom = 0

    def add_paths(self, lattice: Lattice, paths: Iterable[Sequence[int]], start: _Stop | None = None) -> list[_Stop]:
        """Returns where the paths end. Those that go on from a `start` span one sub-GEN."""
        tags, rows, ends = lattice.legend.tags, lattice.tags.rows(), []
        for arcs in paths:
            forms: dict[int, list[Symbol]] = {}
            marks: dict[Home | None, dict[str, float]] = defaultdict(dict)
            made: dict[int, list[Any]] = defaultdict(list)
            for tag in (tags[number] for arc in arcs for number in rows[arc]):
                if isinstance(tag, Mark):
                    own = marks[None if self.listed else tag.home]
                    own[tag.constraint] = exact(own.get(tag.constraint, 0) + tag.times)
                    continue
                made[tag.level].append(tag)
                if isinstance(tag, FormSymbol):
                    forms.setdefault(tag.level, []).extend([tag.symbol] if tag.symbol.text else [])
            source, self.bottom = start, max(forms)
            for level in sorted(forms):
                stop = _Stop(level, tuple(forms[level]), source if self.listed else None)
                self.marks.setdefault(stop, dict(marks[Home(level, False)]))
                if source is not None:
                    whole = self.listed and level == self.bottom
                    violations = dict(marks[None if whole else Home(level, True)])
                    # A derivation recurs in as many paths as there are ways to reach and leave its two forms.
                    identity = tuple(arcs) if start or whole else (*made[level], frozenset(violations.items()))
                    self.exits.setdefault(source, {}).setdefault(identity, (stop, violations))
                source = stop
            ends.append(stop)
        return ends

    def grow(self, compiler: Compiler, request: Request, lattice: Lattice, limit: int) -> bool:
        """Build level by level, which never looks at whole paths. False if the trellis is too large."""
        given = dict(request.given)
        self.add_paths(lattice, islice(lattice.paths(), 1))
        stops = [_Stop(request.top, form) for form in compiler.origins(request.top, given[request.top])]
        self.marks, self.exits = dict.fromkeys(stops, next(iter(self.marks.values()))), {}
        for level in range(request.top + 1, request.bottom + 1):
            steps = []
            for stop in stops:
                if step := compiler.step(level, stop.form):
                    steps.append((stop, step))
                    if (limit := limit - step.count()) < 0:
                        return False
            reached = dict.fromkeys(end for stop, step in steps for end in self.add_paths(step, step.paths(), stop))
            for stop in reached:
                on = self.levels[level]
                if level in given and on.given_as(on.spell(stop.form), [given[level]]) != given[level]:
                    del self.marks[stop]
            stops = [stop for stop in reached if stop in self.marks]
        return True

    def write(self, trellis: nx.DiGraph) -> nx.DiGraph:
        """From the last level up, dead ends go, and stops that look alike and have the same future become one node."""
        nodes: dict[_Stop, Node] = {}
        futures: dict[Node, dict[Hashable, Node]] = defaultdict(dict)
        kept = []
        for stop in sorted(self.marks, key=lambda stop: -stop.level):
            exits = [(nodes[end], marks) for end, marks in self.exits.get(stop, {}).values() if end in nodes]
            if not exits and stop.level < self.bottom:
                continue
            level, form = self.levels[stop.level].name, self.levels[stop.level].spell(stop.form)
            ways = Counter((end, frozenset(marks.items())) for end, marks in exits)
            # Nothing leads to a first form, so merging two would lose the paths of one.
            first = stop.level == next(iter(self.marks)).level
            future = stop if first else (frozenset(self.marks[stop].items()), frozenset(ways.items()))
            if future not in (twins := futures[level, form]):
                twins[future] = level, f"{form} №{len(twins) + 1}" if twins else form
                kept.append((stop, exits))
            nodes[stop] = twins[future]
        for stop, _ in sorted(kept, key=lambda entry: entry[0].level):
            trellis.add_node(nodes[stop], violations=dict(self.marks[stop]))
        for stop, exits in kept:
            for end, marks in exits:
                if trellis.has_edge(nodes[stop], end):
                    trellis.edges[nodes[stop], end].setdefault("alternatives", []).append(marks)
                else:
                    trellis.add_edge(nodes[stop], end, violations=marks)
        return trellis


def _scale(graph: nx.DiGraph) -> int:
    parts = (*graph.nodes.values(), *graph.edges.values())
    rows = (row for part in parts for row in (part.get("violations", {}), *part.get("alternatives", ())))
    marks = {times for row in rows for times in row.values()}
    if any(exact(times) != times for times in marks) or scale_of(marks) > finest_scale(max(map(abs, marks), default=0)):
        raise DataError("The trellis's marks have too many digits together. Round them.")
    return scale_of(marks)


def lattice_of(graph: nx.DiGraph, to: str | None = None) -> tuple[Lattice, tuple[Level, ...]]:
    """A trellis as the engine takes it, with its levels. Paths run from the first level to the last, or `to` a form."""
    if graph.graph.get("derivation"):
        raise SettingsError("This trellis shows a derivation, whose paths do not compete. Evaluate the form itself.")
    if not all(isinstance(node, tuple) and len(node) == 2 for node in graph):
        raise DataError("Each node of a trellis is a pair (level, form).")
    if not nx.is_directed_acyclic_graph(graph):
        raise DataError(f"The trellis has a cycle through {nx.find_cycle(graph)[0][0]}.")
    names = graph.graph.get("levels") or list(
        dict.fromkeys(level for layer in nx.topological_generations(graph) for level, _ in layer)
    )
    if strays := [node for node in graph if node[0] not in names]:
        raise DataError(f"The node {strays[0]} is on none of the trellis's levels, {', '.join(names)}.")
    levels = tuple(Level(name, tuple(graph.graph.get("brackets", {}).get(name, ("", "")))) for name in names)  # type: ignore[arg-type]
    legend, rows = Legend(scale=_scale(graph)), []

    def marks(violations: dict[str, float], home: Home) -> list[int]:
        return [legend.number(Mark(name, exact(times), home)) for name, times in violations.items() if times]

    def arrive(node: Node, violations: dict[str, float]) -> None:
        level = names.index(node[0])
        own = marks(graph.nodes[node].get("violations", {}), Home(level, False))
        form = form_of(node)
        # What tells the further nodes of a form apart rides along as a role.
        symbol = Symbol(form, (str(node[1]).removeprefix(form),))
        rows.append([legend.number(FormSymbol(level, symbol)), *own, *marks(violations, Home(level, True))])

    whole = nx.MultiDiGraph(graph)
    whole.add_edges_from(
        (source, target, {"violations": other})
        for source, target, data in graph.edges(data=True)
        for other in data.get("alternatives", ())
    )
    whole.add_nodes_from([0, 1])
    whole.add_edges_from((0, node) for node in graph if node[0] == names[0])
    whole.add_edges_from(
        (node, 1) for node in graph if node[0] == names[-1] and (to is None or form_of(node) == levels[-1].bare(to))
    )
    useful = nx.descendants(whole, 0) & nx.ancestors(whole, 1)
    if not useful:
        raise NoPathError("No path runs from the first level of the trellis to the last.")
    states = {node: state for state, node in enumerate([0, 1, *(node for node in graph if node in useful)])}
    ends = []
    for source, target, violations in whole.edges(data="violations", default={}):
        if source in states and target in states:
            ends.append((states[source], states[target]))
            arrive(target, violations) if target != 1 else rows.append([])
    sources, targets = np.array(ends).T
    return Lattice.spliced(sources, targets, Ragged.of(rows), legend), levels


def through(graph: nx.DiGraph, forms: Mapping[str, str]) -> nx.DiGraph:
    """A view without the other forms on the levels named."""
    for number, level in enumerate(graph.graph.get("levels", ())):
        if level in forms and (level, forms[level]) not in graph:
            error = NoPathError(f"The trellis has no form {forms[level]} on {level}.")
            error.level = number
            raise error
    return nx.subgraph_view(graph, filter_node=lambda node: node[0] not in forms or forms[node[0]] == form_of(node))


def links_in(graph: nx.DiGraph) -> list[Link]:
    return [
        Link(source, target, frozenset((name, times) for name, times in marks.items() if times))
        for source, target, data in graph.edges(data=True)
        for marks in (data.get("violations", {}), *data.get("alternatives", ()))
    ]


def links_of(lattice: Lattice, levels: Sequence[Level]) -> set[Link]:
    """The links that are left in part of a lattice that `lattice_of` made. Each of its states is at one node."""
    links, at = set(), dict[int, Node | None]({0: None})
    for source, target, row in zip(
        lattice.sources.tolist(), lattice.targets.tolist(), lattice.tags.rows(), strict=True
    ):
        stops: list[tuple[Any, dict[str, float]]] = [(at[source], {})]
        for tag in map(lattice.legend.tags.__getitem__, row):
            if isinstance(tag, FormSymbol):
                stops.append(((levels[tag.level].name, tag.symbol.text + tag.symbol.roles[0]), {}))
            elif isinstance(tag, Mark) and tag.home.mapping:
                stops[-1][1][tag.constraint] = tag.times
        links |= {Link(start, end, frozenset(marks.items())) for (start, _), (end, marks) in pairwise(stops) if start}
        at[target] = stops[-1][0]
    return links
