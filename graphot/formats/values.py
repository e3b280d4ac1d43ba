"""Tables that give each constraint a number: starting values, weights and priors."""

import math
import re

from graphot.formats.columns import find_word
from graphot.formats.table import TITLE_ROWS, Row, heading, is_number, read_table
from graphot.model.errors import DataError, Place
from graphot.model.files import Files

NAMES = ("constraint", "name", "constraintname")
VALUES = ("value", "weight", "ranking", "rankingvalue", "start", "rank", "plasticity")
MEANS = ("mean", "mu", "μ")
DEVIATIONS = ("sd", "sigma", "σ", "standarddeviation", "stdev", "stddev", "std")
VARIANCES = ("variance", "var", "sigma2", "sigma²", "σ2", "σ²", "sigmasquared", "sigmasq")
SPREADS = ("spread", *DEVIATIONS, *VARIANCES)


def read_values(files: Files, name: str) -> dict[str, float]:
    """A number for each constraint's name."""
    return {key: numbers[0] for key, numbers in _read(files, name, VALUES)[0].items()}


def read_priors(files: Files, name: str, variances: bool = False) -> dict[str, tuple[float, float]]:
    """A mean and a standard deviation for each constraint's name. `variances` is for a heading that does not say."""
    numbers, heads = _read(files, name, MEANS, SPREADS)
    head = heading(heads[-1])
    if variances and head in DEVIATIONS:
        raise DataError(f"The heading '{heads[-1]}' says that these are not variances.", Place(name))
    variances = variances or bool(re.search(r"var|squar|sq$|[2²]$", head))
    if head and not variances and not re.search("sd|std|dev|sigma|σ|spread", head):
        raise DataError(
            f"Is '{heads[-1]}' a standard deviation or a variance? Head it 'sd' or 'variance'.", Place(name)
        )
    return {key: (mean, math.sqrt(spread) if variances else spread) for key, (mean, spread) in numbers.items()}


def _read(files: Files, name: str, *headings: tuple[str, ...]) -> tuple[dict[str, list[float]], list[str]]:
    """The numbers, and the headings of their columns."""
    table = read_table(files, name)
    rows, width = table.rows, len(headings) + 1
    columns, header = list(range(width)), Row(0, [])
    for row in rows[:TITLE_ROWS]:
        found = [column for words in (NAMES, *headings) if (column := find_word(row, words)) is not None]
        if len(row.cells) > 1 and found and not any(map(is_number, row.cells)):
            others = [column for column in range(len(row.cells)) if column not in found]
            if len(found) + min(len(others), 1) < width or (len(found) < width and len(others) > 1):
                expected = ", ".join(words[0] for words in (NAMES, *headings))
                raise table.error(f"Head the columns {expected}.", row)
            named = [find_word(row, words) for words in (NAMES, *headings)]
            columns, width = [others[0] if column is None else column for column in named], len(row.cells)
            rows, header = table.below(row, columns), row
            break
    numbers: dict[str, list[float]] = {}
    for row in rows:
        table.check_width(row, width)
        key = table.text(row, columns[0])
        given = [table.number(row, column, words[0]) for column, words in zip(columns[1:], headings, strict=True)]
        if not key:
            raise table.error("The constraint's name is missing.", row)
        if numbers.setdefault(key, given) != given:
            raise table.error(f"An earlier row gives '{key}' another number.", row)
        if headings[-1] is SPREADS and given[-1] <= 0:
            raise table.error("A spread must be above zero.", row)
    if not numbers:
        raise DataError("The file lists no constraints.", Place(name))
    return numbers, [header.cell(column) for column in columns]
