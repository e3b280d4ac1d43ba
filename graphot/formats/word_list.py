"""Words to be scored, with any counts and ratings. The UCLA learner's test files have labels after each word."""

from typing import NamedTuple

from graphot.formats.columns import find_count, find_word
from graphot.formats.paradigms import FORMS, variants
from graphot.formats.table import TITLE_ROWS, is_number, read_table
from graphot.model.errors import DataError, Place
from graphot.model.files import Files

RATINGS = ("rating", "meanrating", "judgment", "judgement", "acceptability", "likertrating", "response", "score")


class Listed(NamedTuple):
    form: str
    tokens: float
    rating: float | None
    place: Place | None


def read_word_list(files: Files, name: str) -> list[Listed]:
    """Without a header, the words are in the first column, and a second of whole numbers has their counts."""
    table = read_table(files, name)
    header = next((row for row in table.rows[:TITLE_ROWS] if find_word(row, FORMS) is not None), None)
    if header:
        form, count, rating = find_word(header, FORMS), find_count(header), find_word(header, RATINGS)
        rows = table.below(header, [form or 0])
    else:
        is_counted = all(len(row.cells) == 2 and row.cells[1].isdecimal() for row in table.rows)
        form, count, rating, rows = 0, 1 if is_counted else None, None, table.rows
    if not rows:
        raise DataError("There are no words in this file.", Place(name))
    words = []
    for row in rows:
        if len(forms := variants(table.text(row, form))) != 1:
            raise table.error("Each row has one word. An empty one is written ∅.", row)
        tokens = table.count(row, count) if count is not None and row.cell(count) else 1.0
        is_rated = rating is not None and (is_number(row.cell(rating)) or bool(variants(row.cell(rating))))
        words.append(
            Listed(forms[0], tokens, table.number(row, rating or 0, "rating") if is_rated else None, table.place(row))
        )
    return words
