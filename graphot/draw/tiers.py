"""Autosegmental diagrams."""

from collections import Counter
from itertools import accumulate, pairwise
from typing import Any

from graphot.draw.figure import GREY, Figure, canvas, extent
from graphot.graph.paths import Path
from graphot.model.errors import SettingsError
from graphot.model.symbols import FLOATING, SIGN, STRESS_ROLES, Form, Symbol
from graphot.model.text import printable
from graphot.model.tiers import Tier

SIZE = 13
GAP, HEIGHT, CLEARANCE = 0.07, 0.55, 0.12


def draw_tiers(path: Path) -> Figure:
    """Each form of a path, with the first tier above its segments, the second below, and further ones in more rows."""
    forms = [(level, form) for level, form in zip(path.levels, path.symbols, strict=True) if level.kind == "segments"]
    if not (tiers := forms[0][0].inventory.tiers if forms else ()):
        raise SettingsError("The grammar has no tiers. Declare one with a line such as 'tier tone = H L on V'.")
    pairs = [tiers[at : at + 2] for at in range(0, len(tiers), 2)]
    rows = [(level.name, _shown(form), pair) for level, form in forms for pair in pairs]
    margin = max(extent(printable(name), 9)[0] for name, _, _ in rows) + 0.3
    edges = [list(accumulate((_width(symbol, pair) for symbol in form), initial=margin)) for _, form, pair in rows]
    tops = list(accumulate(((len(pair) + 0.9) * HEIGHT for _, _, pair in rows), initial=0.0))
    with canvas(max(own[-1] for own in edges) + 0.2, tops[-1]) as axes:
        for (name, form, pair), own, top in zip(rows, edges, tops, strict=False):
            line, centres = top + 1.4 * HEIGHT, [(left + right) / 2 for left, right in pairwise(own)]
            axes.text(0.05, line, printable(name), color=GREY, va="center")
            for symbol, centre in zip(form, centres, strict=True):
                _write(axes, centre, line, "" if FLOATING in symbol.roles else _letter(symbol, pair))
            for tier, way in zip(pair, (-1, 1), strict=False):
                _draw_tier(axes, tier, form, centres, line, way)
        return Figure(axes.figure)


def _shown(form: Form) -> Form:
    return tuple(symbol for symbol in form if symbol.spelling and SIGN not in symbol.roles)


def _letter(symbol: Symbol, tiers: tuple[Tier, ...]) -> str:
    """Without the marks that the lines now show."""
    return symbol.without(*(role for tier in tiers for role in tier.roles), *STRESS_ROLES).spelling


def _width(symbol: Symbol, tiers: tuple[Tier, ...]) -> float:
    above = max(sum(extent(value, SIZE)[0] + 2 * GAP for value in tier.links(symbol).values) for tier in tiers)
    return max(extent(printable(_letter(symbol, tiers)), SIZE)[0] + GAP, above)


def _write(axes: Any, x: float, y: float, text: str, **style: Any) -> None:
    axes.text(x, y + 0.06, printable(text), fontsize=SIZE, ha="center", va="baseline", **style)


def _draw_tier(axes: Any, tier: Tier, form: Form, centres: list[float], line: float, way: int) -> None:
    """An autosegment stands over the middle of its bearers, each of which has a place for each of its own."""
    row, taken = line + way * HEIGHT, Counter[int]()
    for value, at, bearers in tier.autosegments(form):
        places = []
        for bearer in bearers:
            room = extent(value, SIZE)[0] + 2 * GAP
            places.append(centres[bearer] + room * (taken[bearer] - (len(tier.links(form[bearer]).values) - 1) / 2))
            taken[bearer] += 1
        x = (places[0] + places[-1]) / 2 if places else centres[at]
        _write(axes, x, row, value, **({} if bearers else {"bbox": {"boxstyle": "circle,pad=0.15", "fill": False}}))
        for bearer in bearers:
            ends = (x, centres[bearer]), (row - way * CLEARANCE, line + way * CLEARANCE)
            axes.plot(*ends, color="black", linewidth=0.8)
