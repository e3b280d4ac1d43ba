"""The derivation of a given output that is closest to winning under a ranking."""

from collections.abc import Sequence
from contextlib import suppress

from graphot.derivation.branching import Branching
from graphot.derivation.deriver import State, Successor
from graphot.derivation.network import Networks, Wanted, network_of
from graphot.derivation.ranker import Ranker
from graphot.derivation.tables import StepTable, best_lattice, best_of_each_change, table_of
from graphot.engine.lattice import Lattice
from graphot.engine.ragged import Ragged
from graphot.model.errors import NoPathError

ROWS, CHANGES, FEWEST_STEPS, MOST_STEPS = 20_000, 2_000, 8, 300
RIVALS, FEW = 8, 200


def closest(branching: Branching, output: str) -> list[Successor]:
    """One that wins if there is any, or else the closest of the most direct."""
    ranker, deriver, start = branching.ranker, branching.deriver, branching.start
    wanted, met = Wanted(deriver, output), list[State]()
    if reached := list(filter(wanted.matches, branching.ends)):
        return branching.routes()(max(reached, key=branching.chances.__getitem__) if reached[1:] else reached[0])

    def tables(states: Sequence[State]) -> list[StepTable | None]:
        listed = {state: _best(ranker, state, output) for state in states}
        met.extend(state for state in states if listed[state])
        return [listed[state] for state in states]

    size = min(branching.candidates // len(branching.branches), CHANGES if deriver.schedule.serial else ROWS)
    most = min(max(ROWS // size, FEWEST_STEPS), MOST_STEPS)
    network, networks = network_of(deriver, start, [wanted], tables, 0, most, 3 * most), Networks(deriver)
    if not network.ends:
        is_whole = network.complete and all(deriver.is_serial(s) or ranker.evaluation(s).candidates <= FEW for s in met)
        tried = "" if is_whole else " among the most direct"
        error = NoPathError(f"No derivation{tried} leads to {wanted.level.bracketed(output)}.")
        error.level = deriver.bottom
        raise error
    for state, (table, _) in network.steps.items():
        ranker.meet(state, table.lattice.marks())
    networks.add(network, [0])
    pack, routes = networks.packed(ranker.whole.names)
    return networks.moves(routes.closest(pack, 0, 0, ranker.whole))


def _best(ranker: Ranker, state: State, output: str) -> StepTable | None:
    """A step's candidates or, if they are many, the best ones and the best one that has the output."""
    parts, deriver = [], ranker.deriver
    with suppress(NoPathError):
        evaluation = ranker.evaluation(state)
        if evaluation.candidates <= FEW:
            return table_of(evaluation.lattice, "")
        serial = deriver.is_serial(state)
        parts.append(
            best_of_each_change(evaluation.lattice, state.level) if serial else best_lattice(evaluation, RIVALS)
        )
        if (
            state.whole == state.form
            and evaluation.levels[evaluation.answer].kind == deriver.levels[deriver.bottom].kind
        ):
            parts.append(best_lattice(ranker.evaluation(state, output), 1))
    return table_of(Lattice.flat(Ragged.stacked([part.tags for part in parts]), parts[0].legend), "") if parts else None
