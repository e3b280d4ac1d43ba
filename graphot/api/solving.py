"""Solutions and typologies, from what users give."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphot import formats
from graphot.analysis import solution
from graphot.analysis import typology as typologies
from graphot.analysis.evidence import Evidence
from graphot.analysis.space import space_of
from graphot.api.grammar import Grammar
from graphot.api.inputs import Data, data_from
from graphot.graph.paths import distinct_forms
from graphot.learning.course import MOST_READINGS
from graphot.learning.start import starting_ranking
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import DataError, Place, SettingsError, suggestion
from graphot.model.files import Files

if TYPE_CHECKING:
    from graphot.draw.figure import Figure


class Analysis(solution.Analysis):
    def hasse(self) -> Figure:
        """The Hasse diagram of the necessary rankings."""
        from graphot.draw.hasse import hasse

        return hasse({"": self.necessary})


def solve(
    grammar: Grammar,
    data: Sequence[Datum],
    every: bool,
    limit: int | None,
    commonest: bool,
    seconds: float,
    **changes: Any,
) -> solution.Solution[Analysis]:
    """`data` are among the grammar's."""
    settings = grammar.settings.changed(**changes)
    limits.check_count("limit", limit)
    if not seconds > 0:
        raise SettingsError(f"seconds is above 0, not {seconds}.")
    data = solution.commonest(data, settings.direction) if commonest else data
    evidence = Evidence(grammar.spec, grammar.course(settings.direction), settings.direction, data)
    space = space_of(starting_ranking(grammar.written, settings, evidence.homes))
    return solution.solve(evidence, space, settings, every or limit is not None, limit, seconds, Analysis)


def data_sets(
    grammar: Grammar, data: str | os.PathLike[str] | Mapping[str, Data], column: str
) -> dict[str, tuple[Datum, ...]]:
    if not isinstance(data, Mapping):
        file, rows = os.fspath(data), dict[str, list[Datum]]()
        for datum in formats.read_data(Files(reading=grammar.files.reading), file, grammar.written.levels):
            if column not in datum.extra:
                hint = suggestion(column, datum.extra)
                raise DataError(f"Besides forms and counts, there is no column '{column}'.{hint}", Place(file))
            rows.setdefault(datum.extra[column], []).append(datum)
        data = rows
    sets = {name: data_from(own, grammar.written, grammar.files.reading) for name, own in data.items()}
    if empty := [name for name, own in sets.items() if not own]:
        raise DataError(f"The data set '{empty[0]}' is empty.")
    return sets


def typology(
    grammar: Grammar, inputs: Iterable[str] | None, hidden: bool, limit: int | None, **changes: Any
) -> typologies.Typology:
    settings = grammar.settings.changed(**changes)
    limits.check_count("limit", limit)
    forms = own_inputs(grammar) if inputs is None else [inputs] if isinstance(inputs, str) else inputs
    requests = list(dict.fromkeys(map(grammar.request, forms)))
    if not requests:
        raise DataError("A typology needs at least one input.")
    lattices = map(grammar.compiler(*requests).lattice, requests)
    return typologies.typology(grammar.spec, settings, [r.given[0][1] for r in requests], lattices, hidden, limit)


def own_inputs(grammar: Grammar) -> list[str]:
    """Those of the data, which are the readings of overt forms alone; then those that the grammar lists."""
    spec, forms = grammar.written, []
    for number, datum in enumerate(spec.data):
        if 0 in datum.forms:
            forms.append(datum.forms[0])
        elif len(datum.forms) == 1:
            forms += map(spec.levels[0].spell, distinct_forms(grammar.course().parse(number), 0, MOST_READINGS))
    listed = [path[0] for path in spec.tableaus.forms] if spec.tableaus else spec.inputs
    if not (forms := [*forms, *listed] or [expected.input for expected in spec.expectations]):
        raise DataError(f"The grammar {spec.name} lists no inputs. Name some after it, or give it --data.")
    return list(dict.fromkeys(forms))
