"""Hasse diagrams of the rankings that analyses need, and of T-orders."""

from collections.abc import Mapping, Sequence

from graphot.draw.figure import GREY, PALE, Figure, digraph, label
from graphot.model.errors import LimitError

Edges = Sequence[tuple[str, str]]

MOST_BOXES = 300


def hasse(diagrams: Mapping[str, Edges]) -> Figure:
    """One diagram for each title. A line runs from a constraint down to each one that it must be right above."""
    graph = digraph(ranksep="0.35", nodesep="0.2", pack="true", packmode="array_ut2")
    for number, (title, edges) in enumerate(diagrams.items()):
        names = dict.fromkeys(name for edge in edges for name in edge)
        nodes = {name: f"{number}.{index}" for index, name in enumerate(names)}
        with graph.subgraph(name=f"cluster{number}") as part:
            part.attr(label=label(title), color=PALE if title else "none", labeljust="l")
            for name, node in nodes.items():
                part.node(node, label(name))
            for higher, lower in edges:
                part.edge(nodes[higher], nodes[lower], arrowhead="none")
            if not edges:
                part.node(str(number), "No ranking is necessary", shape="plaintext", fontcolor=GREY)
    return Figure(graph)


def t_order(edges: Edges) -> Figure:
    import networkx as nx

    boxes = nx.condensation(nx.DiGraph(edges))
    if len(boxes) > MOST_BOXES:
        raise LimitError(f"{len(boxes):,} boxes are too many for one picture. Choose fewer inputs.")
    graph, order = digraph(ranksep="0.4", nodesep="0.25"), {name: at for at, edge in enumerate(edges) for name in edge}
    for box, names in boxes.nodes(data="members"):
        graph.node(str(box), label("\n".join(sorted(names, key=order.__getitem__))))
    graph.edges(sorted((str(one), str(other)) for one, other in nx.transitive_reduction(boxes).edges))
    if not edges:
        graph.node("none", "No mapping implies another", shape="plaintext", fontcolor=GREY)
    return Figure(graph)


def hasse_lines(edges: Edges) -> list[str]:
    """The same as text. Constraints that are right above the same others share a line."""
    below: dict[str, list[str]] = {}
    for higher, lower in edges:
        below.setdefault(higher, []).append(lower)
    above: dict[tuple[str, ...], list[str]] = {}
    for higher, lowers in below.items():
        above.setdefault(tuple(lowers), []).append(higher)
    return [f"{', '.join(highers)}  >>  {', '.join(lowers)}" for lowers, highers in above.items()]
