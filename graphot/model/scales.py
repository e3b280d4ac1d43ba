"""Weights that shift with a column of the data, such as the speaker or the style (Coetzee and Kawahara 2013)."""

import math
import re
from typing import NamedTuple

from graphot.model.data import Datum
from graphot.model.errors import DataError, SettingsError, suggestion

_SCALE = re.compile(r"(?P<target>.+?) +(?P<kind>by|times) +(?P<column>.+)")


class Scale(NamedTuple):
    """The constraints that `target` selects all gain a shift: one for each value of the `column` but the first or, if
    that is `numeric`, one that is multiplied by it. `shifts` has them by value; a numeric one is under the column."""

    target: str
    column: str
    numeric: bool
    shifts: dict[str, float]

    @classmethod
    def read(cls, text: str) -> Scale:
        if not (match := _SCALE.fullmatch(text.strip())):
            raise SettingsError(f"A scale is like 'faithfulness by style' or 'Max times frequency', and not '{text}'.")
        return cls(match["target"], match["column"], match["kind"] == "times", {})

    def value_of(self, datum: Datum) -> tuple[str, float]:
        """Which shift a datum has, and how many times."""
        if not (cell := datum.extra.get(self.column)):
            hint = "" if self.column in datum.extra else suggestion(self.column, datum.extra)
            raise DataError(f"This datum has nothing in a column '{self.column}'.{hint}", datum.place)
        if not self.numeric:
            return cell, 1.0
        try:
            number = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise DataError(f"'{cell}' is no number. For categories, write 'by {self.column}'.", datum.place)
        return self.column, number

    def shift_of(self, datum: Datum) -> float:
        value, times = self.value_of(datum)
        if value not in self.shifts:
            raise DataError(f"The fit has met no {self.column} '{value}'.{suggestion(value, self.shifts)}", datum.place)
        return self.shifts[value] * times

    def name(self, value: str) -> str:
        return f"{self.target} times {self.column}" if self.numeric else f"{self.target} by {self.column}: {value}"
