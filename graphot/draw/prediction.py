"""Observed shares or ratings against what a grammar predicts."""

from collections.abc import Sequence
from statistics import linear_regression

from graphot.draw.figure import BLUE, GREY, PALE, Figure, plot
from graphot.model.errors import DataError
from graphot.model.text import printable

NAMED, FAR, LINE = 5, 0.1, 0.04


def draw_prediction(points: Sequence[tuple[float, float, float, str]]) -> Figure:
    """Each point has a probability, a share, the probability's standard error and a name. The worst are named."""
    if not points:
        raise DataError("These data have no counts, so there is nothing observed to draw.")
    probabilities, shares, errors, _ = zip(*points, strict=True)
    with plot(4.2, 4.2) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=PALE, zorder=0)
        bars = errors if any(errors) else None
        axes.errorbar(probabilities, shares, xerr=bars, fmt="o", color=BLUE, alpha=0.6, markersize=4)
        named: list[tuple[float, float]] = []
        for x, y, _, name in sorted(points, key=lambda point: -abs(point[0] - point[1])):
            if abs(x - y) > FAR and len(named) < NAMED and all(abs(y - v) > LINE or abs(x - u) > 0.8 for u, v in named):
                named.append((x, y))
                side, shift = ("right", -5) if x > 0.5 else ("left", 5)
                axes.annotate(
                    printable(name), (x, y), (shift, 2), textcoords="offset points", ha=side, size=7, color=GREY
                )
        axes.set(xlabel="Predicted", ylabel="Observed", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    return Figure(figure)


def draw_ratings(points: Sequence[tuple[float, float, str]], r: float, temperature: float) -> Figure:
    """Each point has a score, a rating and a word. Those furthest from the line of best fit are named."""
    scores, ratings, _ = zip(*points, strict=True)
    slope, intercept = linear_regression(scores, ratings)
    with plot(4.8, 4.2) as figure:
        axes = figure.subplots()
        axes.axline((scores[0], slope * scores[0] + intercept), slope=slope, color=PALE, zorder=0)
        axes.plot(scores, ratings, "o", color=BLUE, alpha=0.6, markersize=4)
        for x, y, name in sorted(points, key=lambda point: -abs(slope * point[0] + intercept - point[1]))[:NAMED]:
            axes.annotate(printable(name), (x, y), (4, 2), textcoords="offset points", size=7, color=GREY)
        axes.set(xlabel=f"Score, exp(−penalty / {temperature:.3g})", ylabel="Rating", title=f"r = {r:.3f}")
    return Figure(figure)
