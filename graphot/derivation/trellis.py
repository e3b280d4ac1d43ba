"""A derivation as a trellis: a column for each step, with its winners and their best rivals."""

from collections.abc import Iterable, Sequence

import networkx as nx

from graphot.derivation.branching import Branching
from graphot.derivation.deriver import State, Successor
from graphot.derivation.tables import best_lattice
from graphot.graph.trellis import Link, Node, form_of
from graphot.model.schedule import in_ranking

RIVALS = 3
MOST_STEPS = 60


class DerivationTrellis:
    """Only winners lead on. Under MaxEnt, or of very many ties, only the steps of the `routes` do."""

    def __init__(
        self, branching: Branching, text: str, routes: Sequence[Sequence[Successor]], best: int | None
    ) -> None:
        self._branching, self._deriver, self._best = branching, branching.deriver, best or RIVALS
        first = self._deriver.levels[branching.start.level]
        self._start: Node = first.name, text
        self._nodes: dict[tuple[int, State], Node] = {}
        self.graph = nx.DiGraph(brackets={first.name: first.brackets}, complete=False, derivation=True)
        self.graph.add_node(self._start, violations={})
        self._columns = self._steps(routes)
        for number, states in enumerate(self._columns, 1):
            for state, taken in states.items():
                self._add(number, state, taken)
        self.graph.graph.update(levels=list(self.graph.graph["brackets"]), candidates=branching.candidates)

    def _steps(self, routes: Sequence[Sequence[Successor]]) -> list[dict[State, list[Successor]]]:
        branching, columns = self._branching, list[dict[State, list[Successor]]]()
        if not branching.ranker.whole.maxent and len(branching.branches) <= MOST_STEPS:
            states, seen = [branching.start], {branching.start}
            while states:
                columns.append({state: [own.move for own in branching.branches[state].values()] for state in states})
                following = dict.fromkeys(other for state in states for other in branching.branches[state])
                states = [state for state in following if state in branching.branches and state not in seen]
                seen.update(states)
        for route in routes:
            columns += ({} for _ in range(len(route) - len(columns)))
            for column, move in zip(columns, route, strict=False):
                column.setdefault(move.state, []).append(move)
        return columns

    def _add(self, number: int, state: State, taken: list[Successor]) -> None:
        rivals = best_lattice(self._branching.ranker.evaluation(state), self._best)
        best = [self._deriver.move_by(state, rivals.tags.row(row), rivals.legend) for row in range(len(rivals))]
        for move in (*taken, *best):
            link = self.link(number, move)
            if not self.graph.has_edge(link.source, link.target):
                self.graph.add_node(link.target, violations={})
                self.graph.add_edge(link.source, link.target, violations=dict(link.marks))

    def link(self, number: int, move: Successor) -> Link:
        """The edge of a candidate of some step."""
        path, state = self._deriver.candidate(move), move.state
        if (number, move.following) not in self._nodes:
            rankings = dict.fromkeys(own.ranking for own in self._columns[number - 1])
            column = f"step {number}" + (f" ({', '.join(rankings)})" if any(rankings) else "")
            self.graph.graph["brackets"][column] = path.levels[-1].brackets
            twins = sum(node[0] == column and form_of(node) == path.forms[-1] for node in self._nodes.values())
            self._nodes[number, move.following] = column, path.forms[-1] + (f" №{twins + 1}" if twins else "")
        marks = frozenset((in_ranking(name, state.ranking), times) for name, times in path.violations.items())
        source = self._nodes[number - 1, state] if number > 1 else self._start
        return Link(source, self._nodes[number, move.following], marks)

    def links(self, route: Iterable[Successor]) -> list[Link]:
        edges = (self.link(number, move)[:2] for number, move in enumerate(route, 1))
        return [Link(*ends, frozenset(self.graph.edges[ends]["violations"].items())) for ends in edges]
