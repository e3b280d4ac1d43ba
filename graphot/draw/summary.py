"""What grammars and runs show in a notebook. Nothing here compiles or evaluates, so size makes no difference."""

import numpy as np

from graphot.graph.grid import block, paragraph
from graphot.graph.tabular import html_table
from graphot.learning.results import Result
from graphot.model.constraints import Home
from graphot.model.spec import Spec
from graphot.model.text import some

SHOWN = 8


def grammar_summary(spec: Spec) -> str:
    def at(home: Home) -> str:
        return some(
            [c.name for c in spec.constraints if c.home == home and c.name not in spec.dropped], SHOWN, ",\u2003"
        )

    size = f"{len(spec.levels)} levels, {len(spec.data):,} data"
    size += f", {len(spec.tableaus.forms):,} listed candidates" if spec.tableaus else ""
    levels = (
        (level.name, level.bracketed("…"), at(Home(number, True)), at(Home(number, False)))
        for number, level in enumerate(spec.levels)
    )
    data = (
        (" ".join(spec.levels[level].bracketed(form) for level, form in sorted(d.forms.items())), f"{d.count:g}")
        for d in spec.data[:SHOWN]
    )
    return block(
        paragraph(f"Grammar {spec.name}: {size}"),
        html_table(["Level", "Forms", "Constraints on the mapping into it", "Constraints on it"], levels),
        html_table([f"The first {SHOWN} data" if spec.data[SHOWN:] else "Data", "Count"], data),
    )


def run_summary(heading: str, result: Result) -> str:
    settings, learners, names = result.settings, result.learners, result.start.names
    parts = [paragraph(heading)]
    shown = ("steps", "decision", "update", "parsing", "noise", "plasticity", "decay", "seed")
    parts.append(html_table(shown, [[getattr(settings, name) for name in shown]]))
    if learners:
        values = np.array([learner.values for learner in learners])
        means, spreads = values.mean(axis=0), values.std(axis=0)
        rows = [(names[i], f"{means[i]:.2f}", f"{spreads[i]:.2f}") for i in np.lexsort((-means, result.start.strata))]
        if len(rows) > 3 * SHOWN:
            rows[SHOWN:-SHOWN] = [(f"… {len(rows) - 2 * SHOWN:,} more", "", "")]
        parts.append(html_table(["Constraint", "Mean final value", "SD"], rows))
    return block(*parts)
