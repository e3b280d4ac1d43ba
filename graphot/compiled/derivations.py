"""Compiles a data set for a grammar that derives its forms in steps."""

import logging
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from graphot.compiled.data import READING, TASK, Agenda, CompiledData, Derivations, homes_in, require_data, shown_in
from graphot.derivation.deriver import Deriver
from graphot.derivation.network import Network, Networks, Wanted, network_of
from graphot.engine.ragged import Ragged
from graphot.engine.tags import Legend
from graphot.graph.paths import Path
from graphot.model.data import Datum
from graphot.model.errors import DataError, GraphotError, LimitError, NoPathError, SettingsError
from graphot.model.spec import Spec
from graphot.model.text import counted, some

ONLY_DOWNWARDS = (
    "A derivation runs from an input to its final output, with all between them hidden. "
    "With `strata` parallel, the grammar is evaluated at once and in either direction."
)

STEPS_IN_ALL, MOST_STEPS = 8_000, 1_000
AT_A_TIME = 100


def outputs_by_input(deriver: Deriver, data: Sequence[Datum], direction: str = "production") -> dict[str, list[Wanted]]:
    spec = deriver.spec
    if direction != "production":
        raise SettingsError(ONLY_DOWNWARDS)
    if odd := next((datum for datum in data if datum.forms.keys() != {0, spec.last}), None):
        raise DataError(f"{ONLY_DOWNWARDS} So a datum has just those two forms.", odd.place)
    shown = [sign for level, sign in shown_in(spec, [datum.forms for datum in data]) if level == spec.last]
    outputs: dict[str, dict[str, None]] = {}
    for datum in data:
        outputs.setdefault(datum.input, {})[datum.output] = None
    return {text: [wanted_of(deriver, text, output, shown) for output in own] for text, own in outputs.items()}


def wanted_of(deriver: Deriver, text: str, output: str, shown: Container[str]) -> Wanted:
    """An output that cannot lack the boundaries that others have `shown` has left them out."""
    strict, lenient = Wanted(deriver, output, shown), Wanted(deriver, output)
    with suppress(LimitError):
        if strict.omitted != lenient.omitted and not network_for(deriver, text, [strict], True).ends:
            return lenient
    return strict


def network_for(
    deriver: Deriver, text: str, wanted: Sequence[Wanted], unbounded: bool, fewest: int = 0, most: int = 0
) -> Network:
    tables = partial(deriver.tables, unbounded=unbounded)
    return network_of(deriver, deriver.start(0, text), wanted, tables, fewest, most)


def underivable(spec: Spec, text: str, output: str, network: Network, unbounded: bool) -> NoPathError:
    forms = f"from {spec.levels[0].bracketed(text)} to {spec.levels[-1].bracketed(output)}"
    tried, steps = "" if network.complete else " among the most direct", " by steps that can win" if unbounded else ""
    return NoPathError(f"No derivation{tried} leads {forms}{steps}.")


def compile_derivations(spec: Spec, test: Sequence[Datum], direction: str, unbounded: bool) -> CompiledData:
    """A datum that no derivation leads to is always wrong. With `unbounded`, only steps that can win are kept.

    A new deriver numbers the candidates, so that a seed gives the same whatever was evaluated before.
    """
    require_data(spec)
    data, deriver = (*spec.data, *test), Deriver(spec, spec.last)
    outputs, networks = outputs_by_input(deriver, data, direction), Networks(deriver)
    texts, fewest = list(outputs), STEPS_IN_ALL // len(outputs)
    rows: dict[str, list[int]] = {}
    for row, datum in enumerate(data):
        rows.setdefault(datum.input, []).append(row)
    tasks, readings, forms = np.zeros((len(data), 1), TASK), list[tuple[int, int]](), 0
    failures, partial_inputs = dict[int, NoPathError](), list[str]()
    for at, (text, wanted) in enumerate(outputs.items()):
        if unbounded and at % AT_A_TIME == 0:
            deriver.tables([deriver.start(0, own) for own in texts[at : at + AT_A_TIME]], True)
        try:
            network = network_for(deriver, text, wanted, unbounded, fewest, MOST_STEPS)
        except GraphotError as error:
            error.place = error.place or data[rows[text][0]].place
            raise
        partial_inputs += [] if network.complete else [text]
        first = networks.add(network, range(forms, forms + len(wanted))) if network.ends else 0
        for row in rows[text]:
            answer = [own.text for own in wanted].index(data[row].output)
            is_reached = answer in network.ends.values()
            tasks[row] = first, len(readings), len(readings) + is_reached, forms + answer, False
            if not is_reached:
                failures[row] = underivable(spec, text, data[row].output, network, unbounded)
                failures[row].place = data[row].place
        readings.append((first, 0))
        forms += len(wanted)
    _report([error for row, error in failures.items() if row < len(spec.data)], len(spec.data), partial_inputs)
    homes = homes_in(spec, networks.marks.values())
    pack, routes = networks.packed(list(homes))
    agenda = Agenda(tasks, np.array(readings, READING), *Ragged.of([[form] for form in range(forms)]))

    def path(row: int, arcs: Sequence[int]) -> Path:
        if not len(arcs):
            return Path((data[row].input,), {}, (), spec.levels[:1])
        return deriver.path(data[row].input, networks.moves(arcs))

    pathless = [error.message for row, error in failures.items() if row >= len(spec.data)]
    return CompiledData(
        pack,
        agenda,
        homes,
        Legend(),
        Ragged.of([]),
        np.zeros(len(data), np.int64),
        pathless,
        None,
        Derivations(routes, path),
    )


def _report(failures: list[NoPathError], count: int, partial_inputs: list[str]) -> None:
    if len(failures) == count:
        raise failures[0]
    logger = logging.getLogger("graphot")
    if failures:
        reasons = "".join(f"\n  {error.message}" for error in failures[:3])
        logger.warning(
            "%s of the %s data cannot be derived, and count as errors:%s", f"{len(failures):,}", f"{count:,}", reasons
        )
    if partial_inputs:
        message = "Only the most direct derivations are kept for %s (%s). Others count as errors."
        logger.warning(message, counted(len(partial_inputs), "input"), some(partial_inputs, 3))
