"""Constraints on corresponding symbols. The steps that change a symbol ask them."""

from dataclasses import dataclass

from graphot.model.constraints import Faith, Surroundings
from graphot.model.levels import Inventory
from graphot.model.symbols import ANY_SEGMENT, BOUNDARIES, Pattern, Symbol, SymbolClass


class Max(Faith):
    looks_ahead = False

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is not None and new is None and old in self.scope


class Dep(Faith):
    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is None and new is not None and new in self.scope


class Linearity(Faith):
    looks_ahead = False

    def violated_by_swap(self, first: Symbol, second: Symbol) -> bool:
        return first in self.scope or second in self.scope


@dataclass(frozen=True)
class Ident(Faith):
    """A change in one of the `features`, or without any, into another segment."""

    features: tuple[str, ...] = ()

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        if old is None or new is None or old not in self.scope:
            return False
        charts = [inventory.features[feature] for feature in self.features]
        return any(chart.get(old.text) != chart.get(new.text) for chart in charts) if charts else old.text != new.text

    def problem(self, name: str, around: Surroundings) -> str | None:
        if all(kind.texts and {*kind.texts} <= {*BOUNDARIES} for kind in self.scope.kinds):
            return "'ident' compares segments, and this names only boundaries. The segments of a foot are 'footed'"
        return super().problem(name, around)


@dataclass(frozen=True)
class Change(Faith):
    """A symbol of the scope that corresponds to one of `to`."""

    to: SymbolClass = ANY_SEGMENT

    counts_stress = True

    def violated_by(self, old: Symbol | None, new: Symbol | None, inventory: Inventory) -> bool:
        return old is not None and new is not None and old in self.scope and new in self.to

    def patterns(self) -> list[Pattern]:
        return [self.scope, self.to]
