"""Sankey diagrams of the paths that a population finds for a datum (van Leussen 2020, Figure 5.15).

Everything is measured in inches. Each form is written in a box of its own, which no band crosses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from graphot.draw.figure import BLUE, GREY, SHADE, Figure, broken, canvas, extent
from graphot.graph.paths import Path
from graphot.learning.run import RunRecord
from graphot.model.errors import DataError, SettingsError, suggestion
from graphot.model.text import counted, printable

SANKEYS = 4
MOST_FORMS = 7
FULL, GAP, BAND, LINE, SIZE = 1.0, 0.1, 0.6, 0.145, 8
OTHERS = "other forms"


class Box(NamedTuple):
    """Its bands take up `share` of the full height, around `middle`, which is measured downwards."""

    text: str
    share: float
    middle: float
    height: float


def _routes(paths: Sequence[Path]) -> Counter[tuple[str, ...]]:
    """How many learners take each route, with the rarest forms of a crowded level taken together."""
    columns = []
    for number, level in enumerate(paths[0].levels):
        forms = [level.bracketed(path.forms[number]) for path in paths]
        counts = Counter(forms)
        kept = dict(counts.most_common(MOST_FORMS - (len(counts) > MOST_FORMS)))
        columns.append([form if form in kept else OTHERS for form in forms])
    return Counter(zip(*columns, strict=True))


def _columns(routes: Counter[tuple[str, ...]]) -> list[dict[str, Box]]:
    """A form is placed near the forms that lead to it, which keeps bands from crossing."""
    columns: list[dict[str, Box]] = []
    for level in range(len(next(iter(routes)))):
        counts, pull = Counter[str](), dict[str, float]()
        for route, count in routes.items():
            counts[route[level]] += count
            above = columns[-1][route[level - 1]].middle if columns else 0
            pull[route[level]] = pull.get(route[level], 0) + count * above
        boxes, top = {}, 0.0
        for form in sorted(counts, key=lambda f: (f == OTHERS, round(pull[f] / counts[f], 6), -counts[f], f)):
            share, lines = counts[form] / routes.total(), broken(printable(form))
            if len(counts) > 1:
                lines[-1] += f"  {share:.0%}" if share >= 0.005 else "  <1%"
            height = max(share * FULL, len(lines) * LINE + 0.04)
            boxes[form] = Box("\n".join(lines), share, top + height / 2, height)
            top += height + GAP
        columns.append({form: box._replace(middle=box.middle - (top - GAP) / 2) for form, box in boxes.items()})
    return columns


def _bands(axes: Any, flows: Counter[tuple[str, str]], sides: Sequence[dict[str, Box]], x: float, y: float) -> None:
    left, right = ({form: y + box.middle - box.share * FULL / 2 for form, box in side.items()} for side in sides)
    along = np.linspace(0, 1, 30)
    for source, target in sorted(flows, key=lambda pair: (sides[0][pair[0]].middle, sides[1][pair[1]].middle)):
        thickness = flows[source, target] / flows.total() * FULL
        edge = left[source] + (right[target] - left[source]) * along**2 * (3 - 2 * along)
        axes.fill_between(x + along * BAND, edge, edge + thickness, color=BLUE, alpha=0.35, linewidth=0.2)
        left[source] += thickness
        right[target] += thickness


def draw_sankey(run: RunRecord, form: str | None, to: str | None, successful: bool) -> Figure:
    """The analyses of the commonest data, among those that have this input and this output."""
    data, levels, kind = run.result.data, run.grammar.levels, "successful learner" if successful else "learner"
    learners = [learner for learner in run.learners if learner.paths and (learner.success or not successful)]
    if not learners:
        raise SettingsError(f"The run has no {kind}s with analyses to draw.")
    numbers = sorted(range(len(data)), key=lambda number: -data[number].count)
    for text, end in ((form, min), (to, max)):
        if text is not None:
            ends = {number: (end(data[number].forms), data[number].forms) for number in numbers}
            spelled = {level: levels[level].canonical(text) for level in {level for level, _ in ends.values()}}
            numbers = [number for number, (level, forms) in ends.items() if forms[level] == spelled[level]]
            if not numbers:
                hint = suggestion(text, {forms[level] for level, forms in ends.values()})
                raise DataError(f"The run has no such datum with '{text}'.{hint}")
    analyses = [[learner.paths[number] for learner in learners] for number in numbers[:SANKEYS]]
    shown = f"; the {SANKEYS} commonest of {len(numbers):,} data" if len(numbers) > SANKEYS else ""
    return _diagrams(analyses, f"Best parses of {counted(len(learners), kind)}{shown}")


def _diagrams(analyses: Sequence[Sequence[Path]], caption: str) -> Figure:
    """A diagram for each datum, from one path for each learner."""
    from matplotlib.patches import Rectangle

    routes = list(map(_routes, analyses))
    diagrams, levels = list(map(_columns, routes)), analyses[0][0].levels
    widths = [
        max(
            extent(text, SIZE)[0]
            for text in (level.name, *(b.text for columns in diagrams for b in columns[n].values()))
        )
        + 0.2
        for n, level in enumerate(levels)
    ]
    lefts = np.cumsum([0, *(width + BAND for width in widths)])
    heights = [2 * max(b.middle + b.height / 2 for boxes in columns for b in boxes.values()) for columns in diagrams]
    tops = np.cumsum([0.3, *(height + 0.3 for height in heights)])
    with canvas(lefts[-1] - BAND, tops[-1]) as axes:
        centred = {"ha": "center", "va": "center", "fontsize": SIZE}
        for level, x, width in zip(levels, lefts, widths, strict=False):
            axes.text(x + width / 2, 0.12, printable(level.name), color=GREY, **centred)
        for counts, columns, top, height in zip(routes, diagrams, tops, heights, strict=False):
            y = top + height / 2
            for boxes, x, width in zip(columns, lefts, widths, strict=False):
                for box in boxes.values():
                    corner = x, y + box.middle - box.height / 2
                    axes.add_patch(Rectangle(corner, width, box.height, fc=SHADE, ec=GREY, lw=0.6, clip_on=False))
                    axes.text(x + width / 2, y + box.middle, box.text, **centred)
            for number, sides in enumerate(pairwise(columns)):
                flows = Counter((route[number], route[number + 1]) for route in counts.elements())
                _bands(axes, flows, sides, lefts[number + 1] - BAND, y)
        axes.text(0, tops[-1] - 0.1, caption, color=GREY, fontsize=SIZE, va="center")
    return Figure(axes.figure)
