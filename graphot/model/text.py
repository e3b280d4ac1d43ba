"""Small pieces of the text that results show themselves in."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

FONT = "DejaVu Sans"  # It has all of the IPA, and comes with matplotlib.


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in '1 path' and '2,000 paths'."""
    # Decimal writes a whole number of any length, where int refuses one of thousands of digits.
    return f"{Decimal(number):,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int = 10, between: str = ", ") -> str:
    """The first few names, and the number of the others."""
    shown = between.join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def printable(text: str) -> str:
    """Without the control characters that XML and TeX refuse."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f\ufffe\uffff]", " ", text)


def aligned_rows(rows: Sequence[Sequence[str]], ruled: bool = False) -> Iterator[str]:
    """Columns are aligned by their width on screen, where a combining mark has none. No cell is ever cut."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rule = [["─" * width for width in widths]] if ruled else []
    for row in (rows[0], *rule, *rows[1:]):
        yield "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
