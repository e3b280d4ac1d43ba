"""Pictures of a trellis: with its winners, during elimination, and with a produced path against a parsed one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import networkx as nx

from graphot.compiled.contest import Contest, Rival, final_form
from graphot.derivation.closest import closest
from graphot.derivation.result import Derivation
from graphot.derivation.trellis import DerivationTrellis
from graphot.draw.figure import BLUE, PALE, RED, Figure
from graphot.draw.sheet import PLAIN, Look, Panel, Sheet
from graphot.engine.costs import best_first, verdict
from graphot.engine.ranking import Ranking
from graphot.graph.evaluation import Evaluation
from graphot.graph.trellis import Link, Node, lattice_of, links_in, links_of, trellis_of
from graphot.model.errors import DataError, GraphotError, NoPathError, SettingsError
from graphot.model.text import counted

EDGES = 60
BEST = 8
MOST_BEST = 100
PANELS = 8
SHOWN_EDGES = 20_000

BEST_OF_STEPS = "Each step shows only its best candidates."

GONE = Look(0, PALE, "#AAAAAA", dashed=True)
STRUCK = Look(1, RED, RED, 1, dashed=True, meaning="eliminated in this step")
PRODUCED = Look(3, RED, width=2, dashed=True, meaning="produced")
CHOSEN = Look(4, BLUE, width=2)
PARSED = CHOSEN._replace(meaning="parsed")
SHARED = Look(5, "black", width=2, meaning="produced and parsed")


class Trellis(nx.DiGraph):
    """Nodes are (level, form). Nodes and edges have `violations`, a dict of marks by constraint.

    Where several derivations link two forms, the edge's `alternatives` lists the marks of the others.
    Where the ways on from a form depend on how it was reached (as with listed candidates, or roles that are not
    written), it has further nodes, named `form №2` and so on.
    `graph` holds the `levels` in order with their `brackets`, the true number of `candidates`, and whether the
    trellis is `complete` or only the part with the best paths.
    """

    def draw(self, best: int | None = None) -> Figure:
        """Its marks, and its optimal paths under the ranking that it was made with. If it is large, the `best` ones.

        >>> graphot.load("bon").trellis("good actor").draw(best=2).save("best.svg")
        """
        return draw_trellis(self, self.graph.get("ranking"), best)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        try:
            picture = self.draw()._repr_mimebundle_() if 0 < self.number_of_edges() <= SHOWN_EDGES else {}
        except GraphotError as error:
            picture = {"text/plain": str(error)}
        return picture | {"text/plain": f"{self!r}\n{picture.get('text/plain', '')}".strip()}

    def __repr__(self) -> str:
        forms = Counter(node[0] for node in self if isinstance(node, tuple))
        sizes = ", ".join(f"{forms[level]:,} {level}" for level in self.graph.get("levels", forms))
        part = "" if self.graph.get("complete", True) else f"; the best of {self.graph['candidates']:,} candidates"
        return f"<Trellis: {sizes or 'no'} forms; {self.number_of_edges():,} edges{part}>"


def _trellis_of(contest: Contest, best: int | None) -> nx.DiGraph:
    """All of a small trellis, or else the part with the `best` paths."""
    return contest.trellis(0 if best else EDGES, checked_best(best))


def _evaluated(trellis: nx.DiGraph, ranking: Ranking) -> Evaluation:
    lattice, levels = lattice_of(trellis)
    # Only all of a form's derivations together tell whether it is the likeliest.
    names, outputs = [level.name for level in levels], trellis.graph.get("outputs")
    if outputs and trellis.graph.get("complete", True):
        return Evaluation(lattice, ranking, levels, names.index(outputs), open_ended=True)
    return Evaluation(lattice, ranking, levels)


def _legible(trellis: nx.DiGraph, ranking: Ranking, best: int | None) -> nx.DiGraph:
    """The trellis, or else the part that holds its best paths."""
    if best is None and len(links_in(trellis)) <= EDGES:
        return trellis
    whole = _evaluated(trellis, ranking)
    part = trellis_of(whole, whole.lattice, islice(best_first(whole.lattice, ranking), checked_best(best)), False)
    part.graph["candidates"] = whole.candidates if trellis.graph.get("complete", True) else trellis.graph["candidates"]
    return part


def checked_best(best: int | None) -> int:
    if best is not None and not 1 <= best <= MOST_BEST:
        raise SettingsError(f"A picture shows from 1 to {MOST_BEST} of the best paths, not {best}.")
    return best or BEST


def _partial(trellis: nx.DiGraph) -> str:
    if trellis.graph.get("complete", True):
        return ""
    return f"Only the part with the best paths is shown, of {trellis.graph['candidates']:,} candidates."


def _ends(links: Iterable[Link], trellis: nx.DiGraph) -> list[Node]:
    return [link.target for link in links if not trellis.out_degree(link.target)]


def draw_trellis(trellis: nx.DiGraph, ranking: Ranking | None, best: int | None = None) -> Figure:
    """Figure 4.3 of van Leussen (2020), with the optimal paths in thick lines if there is a ranking."""
    if not trellis:
        raise DataError("The trellis is empty, so there is nothing to draw.")
    if trellis.graph.get("derivation"):
        return _draw_steps(trellis, ranking or Ranking.of({}))
    try:
        trellis = _legible(trellis, ranking or Ranking.of({}), best)
        shown = _evaluated(trellis, ranking or Ranking.of({}))
        winning = links_of(shown.optimal, shown.levels) if ranking else set()
    except NoPathError:
        # A trellis that is being edited may have no whole path yet.
        if len(links_in(trellis)) > EDGES:
            raise
        winning = set()
    panel = Panel(dict.fromkeys(winning, CHOSEN), _ends(winning, trellis))
    return Sheet(trellis, ranking).figure([panel], _partial(trellis))


def _draw_steps(trellis: nx.DiGraph, ranking: Ranking) -> Figure:
    """Each step has winners of its own."""
    rivals: dict[Node, list[Link]] = {}
    for link in links_in(trellis):
        rivals.setdefault(link.source, []).append(link)
    known = ranking.index.keys()
    marks = {link: {name: n for name, n in link.marks if name in known} for own in rivals.values() for link in own}

    def loses(link: Link) -> bool:
        verdicts = (verdict(marks[link], marks[other], ranking) for other in rivals[link.source])
        return any(found and found.excess > 0 for found in verdicts)

    winning = [link for link in marks if not loses(link)]
    return Sheet(trellis, ranking).figure(
        [Panel(dict.fromkeys(winning, CHOSEN), _ends(winning, trellis))], BEST_OF_STEPS
    )


def draw_derivation(derivation: Derivation, best: int | None) -> Figure:
    """With the steps of its winners in thick lines."""
    made = DerivationTrellis(
        derivation.branching, derivation.input, derivation.routes[:BEST], best and checked_best(best)
    )
    if not derivation.ranking.maxent and derivation.to is None:
        return _draw_steps(made.graph, derivation.ranking)
    taken = [link for route in derivation.routes[:BEST] for link in made.links(route)]
    panel = Panel(dict.fromkeys(taken, CHOSEN), _ends(taken, made.graph))
    return Sheet(made.graph, derivation.ranking).figure([panel], BEST_OF_STEPS)


def draw_derived_parse(derivation: Derivation, rival: Rival, best: int | None) -> Figure:
    """The derivation that is produced, and the closest one to an output."""
    target = closest(derivation.branching, final_form(rival, derivation.winners[0].levels))
    routes = [
        target if target[-1].following in [own[-1].following for own in derivation.routes] else derivation.routes[0],
        target,
    ]
    made = DerivationTrellis(derivation.branching, derivation.input, routes, best and checked_best(best))
    own, parsed = map(made.links, routes)
    looks = dict.fromkeys(own, PRODUCED) | {link: SHARED if link in own else PARSED for link in parsed}
    return Sheet(made.graph, derivation.ranking, key=True).figure([Panel(looks, own[-1][1:2])], BEST_OF_STEPS)


def draw_contest(contest: Contest, best: int | None) -> Figure:
    return draw_trellis(_trellis_of(contest, best), contest.whole.ranking, best)


def draw_elimination(contest: Contest, step: int | None, best: int | None) -> Figure:
    """Figures 4.4 to 4.9: a panel for each round, or for one `step` (0 is the start).

    The trellis holds a winner, so a path in it survives a round there just if it does among all candidates.
    """
    trellis, evaluation = _trellis_of(contest, best), contest.whole
    ranking, rounds = evaluation.ranking, list(evaluation.elimination())
    if step is not None and not 0 <= step <= len(rounds):
        raise SettingsError(f"There is no step {step}: this elimination has steps 0 to {len(rounds)}.")
    trellis = _legible(trellis, ranking, best)
    shown, sheet = _evaluated(trellis, ranking), Sheet(trellis, ranking, key=True)
    alive = [links_of(shown.lattice, shown.levels)]
    after = {name: links_of(r.survivors, shown.levels) for r in shown.elimination() for name in r.constraints}
    captions = [f"At the start: {counted(evaluation.candidates, 'path')}"]
    for number, round_ in enumerate(rounds, 1):
        alive.append(next((after[name] for name in round_.constraints if name in after), alive[-1]))
        names = round_.constraints
        what = ", ".join(names) if len(names) <= 3 else f"{len(names)} constraints together"
        captions.append(f"Step {number}, {what}: {counted(round_.paths, 'path')} left")
    steps = list(range(1, len(alive))) or [0] if step is None else [step]
    if len(steps) > PANELS:
        steps = [n for n in steps if alive[n] != alive[n - 1] or n == len(rounds)][-PANELS:]
    panels = []
    for number in steps:
        now, done = alive[number], number == len(rounds)
        looks = dict.fromkeys(sheet.links, GONE) | dict.fromkeys(alive[max(number - 1, 0)], STRUCK)
        looks |= dict.fromkeys(now, CHOSEN if done else PLAIN)
        panels.append(Panel(looks, _ends(now, trellis) if done else (), captions[number]))
    return sheet.figure(panels, _partial(trellis))


def draw_parse(contest: Contest, rival: Rival, best: int | None) -> Figure:
    """Figure 4.11: the path that a learner produces, the one that she finds for the datum, and what she would move."""
    trellis, production, parse = _trellis_of(contest, best), contest.whole, contest.part(rival)
    right = parse.winners[0] in production.winners
    listed = trellis.graph.get("listed", False)
    pair = [parse if right else production, parse]
    produced, parsed = (trellis_of(one, one.optimal, islice(one.optimal.paths(), 1), listed) for one in pair)
    trellis = _legible(trellis, production.ranking, best)
    whole = nx.compose_all([produced, parsed, trellis])
    own, target = links_in(produced), links_in(parsed)
    sheet = Sheet(whole, production.ranking, [*own, *target], key=True)
    looks = dict.fromkeys(own, PRODUCED) | {link: SHARED if link in own else PARSED for link in target}
    moves = {name: pair[0].winners[0].excess(parse.winners[0], name) for name in sheet.numbers}
    remarks = {name: "↑ rises" if marks > 0 else "↓ falls" for name, marks in moves.items() if marks}
    return sheet.figure([Panel(looks, _ends(own, produced))], _partial(trellis), remarks)
