"""Small pieces of the text that results show themselves in."""

from collections.abc import Iterator, Sequence


def aligned_rows(rows: Sequence[Sequence[str]], ruled: bool = False) -> Iterator[str]:
    """Columns are aligned by their width on screen, where a combining mark has none. No cell is ever cut."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rule = [["─" * width for width in widths]] if ruled else []
    for row in (rows[0], *rule, *rows[1:]):
        yield "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
