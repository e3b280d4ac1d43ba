"""Shows the features that a grammar's segments have."""

from dataclasses import dataclass

from graphot.model.errors import Place, SettingsError
from graphot.model.files import normal
from graphot.model.inventory import Inventory
from graphot.model.levels import Level
from graphot.model.symbols import SymbolClass
from graphot.model.text import aligned_rows
from graphot.rules.ipa import chart_of, describe
from graphot.rules.lines import Line
from graphot.rules.patterns import Scope


@dataclass(frozen=True, repr=False)
class FeatureChart:
    """`segments` has each segment's value for each of the `features`; 0 is none."""

    features: list[str]
    segments: dict[str, dict[str, str]]

    def rows(self) -> list[list[str]]:
        """A heading of segments, and a row for each feature. Of several segments, only a feature that one has.

        >>> graphot.load("assimilation").features("n").rows()[:2]
        [['', 'n'], ['place', 'coronal']]
        """
        values = {name: [own[name] for own in self.segments.values()] for name in self.features}
        shown = (name for name, row in values.items() if len(row) == 1 or {*row} - {"-", "0"})
        return [["", *self.segments], *([name, *values[name]] for name in shown)]

    def __repr__(self) -> str:
        return "\n".join(aligned_rows(self.rows())) if self.segments else "No segment has these values."


def segments_in_class(inventory: Inventory, classes: dict[str, SymbolClass], query: str) -> tuple[str, ...]:
    """Those that a pattern of one segment matches."""
    line = Line(text := normal(query).strip(), Place("the query", 0, 0, text))
    scope = Scope(Level("", kind="segments", inventory=inventory), classes, line)
    members = SymbolClass.union(scope.string(line.parse("pattern"))).texts(inventory.segments)
    return tuple(segment for segment in inventory.segments if segment in members)


def chart_for(inventory: Inventory, classes: dict[str, SymbolClass], query: str | None) -> FeatureChart:
    """Of all segments, or of those that a pattern of one segment matches."""
    if not inventory.features:
        raise SettingsError("The grammar has no features. Add a 'features' chart, or 'features from ipa'.")
    segments = inventory.segments if query is None else segments_in_class(inventory, classes, query)
    values = {s: {name: known.get(s, "0") for name, known in inventory.features.items()} for s in segments}
    return FeatureChart(list(inventory.features), values)


def ipa_chart(segments: list[str]) -> FeatureChart | None:
    """None unless all are segments of the IPA."""
    descriptions = {segment: describe(segment) for segment in map(normal, segments)}
    if not (segments and all(descriptions.values())):
        return None
    chart = chart_of(descriptions)
    return FeatureChart(list(chart), {s: {name: values[s] for name, values in chart.items()} for s in descriptions})
