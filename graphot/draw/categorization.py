"""Categorization curves: how often each category is heard along a continuum, in one panel for each moment."""

from __future__ import annotations

import math
from itertools import product
from typing import TYPE_CHECKING

from graphot.draw.figure import COLOURS, PALE, Figure, plot
from graphot.model.errors import LimitError
from graphot.model.levels import Continuum
from graphot.model.text import printable

if TYPE_CHECKING:
    import pandas as pd

STYLES = [{"color": colour, "linestyle": line} for line, colour in product(("solid", "dashed"), COLOURS)]
PANELS_IN_A_ROW = 4


def categorization_curves(shares: pd.DataFrame, scale: Continuum) -> Figure:
    """`shares` has the columns `step`, `value`, `category`, `share` and `heard`; the values lie on `scale`.

    Values beyond those heard are shaded.
    """
    values, heard = shares["value"], shares["value"][shares["heard"]]
    categories, moments = list(shares["category"].unique()), shares.groupby("step")
    if len(categories) > len(STYLES):
        raise LimitError(f"{len(categories)} curves are too many for one picture. Choose a carrier, or another level.")
    rows, columns = math.ceil(len(moments) / PANELS_IN_A_ROW), min(len(moments), PANELS_IN_A_ROW)
    with plot(1.4 + 2.3 * columns, 2.4 * rows) as figure:
        panels = figure.subplots(rows, columns, sharey=True, squeeze=False)
        for panel, (step, part) in zip(panels.flat, moments, strict=False):
            curves = part.pivot(index="value", columns="category", values="share")[categories] * 100
            lines = [panel.plot(curves[name], **style)[0] for name, style in zip(categories, STYLES, strict=False)]
            panel.set(
                title=f"After {step:,} data",
                xlabel=printable(f"{scale.name} ({scale.unit})" if scale.unit else scale.name),
                ylim=(-2, 102),
            )
            for span in ((values.min(), heard.min()), (heard.max(), values.max())):
                panel.axvspan(*span, color=PALE, alpha=0.4, linewidth=0)
            panel.margins(x=0)
        for panel in panels.flat[len(moments) :]:
            panel.remove()
        for panel in panels[:, 0]:
            panel.set_ylabel("Responses (%)")
        figure.legend(lines, map(printable, categories), loc="outside right center")
    return Figure(figure)
