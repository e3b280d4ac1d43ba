"""Cells from an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from graphot.model import limits
from graphot.model.errors import DataError, GraphotError, LimitError, Place
from graphot.model.files import Files, normal

_ZIP, _OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')


class Date(str):
    """A cell that the spreadsheet holds as a date or a time. What was typed there is lost."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def sheet_rows(files: Files, name: str) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows of the sheet that was asked for, or else of the one visible sheet that holds a table.

    Sheets of notes have a single column.
    """
    content, wanted = files.content(name), files.reading.sheet
    if content.startswith(_OLD_EXCEL):
        raise DataError("This is a workbook in Excel's old format. Save it as .xlsx or as text.", Place(name))
    try:
        sheets = _sheets(content, name, wanted)
    except GraphotError:
        raise
    except Exception as error:  # openpyxl has no root exception, and a damaged file raises nearly anything.
        raise DataError(f"This is not an .xlsx workbook that can be read ({error}).", Place(name)) from None
    filled = {title: max((sum(map(bool, row)) for row in rows), default=0) for title, rows in sheets.items()}
    titles = [title for title in sheets if filled[title] > 1] or [title for title in sheets if filled[title]]
    chosen = [title for title in sheets if wanted is not None and title.casefold() == wanted.casefold()]
    if wanted is not None and not chosen:
        if len(titles) > 1:
            raise DataError(f"There is no sheet '{wanted}'; there are {', '.join(sheets)}.", Place(name))
        files.note(f"There is no sheet '{wanted}', so the only table is read.", Place(name))
    if len(titles := chosen or titles) > 1:
        raise DataError(f"Several sheets hold a table ({', '.join(titles)}). Name one with `sheet`.", Place(name))
    return enumerate(sheets[titles[0]] if titles else [], 1)


def _sheets(content: bytes, name: str, wanted: str | None) -> dict[str, list[list[str]]]:
    import zipfile

    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
        raise LimitError(f"Unpacked, the workbook is past the limit of {limits.FILE_BYTES:,} bytes.", Place(name))
    sheets = {}
    with warnings.catch_warnings(action="ignore"):
        books = (openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False))
        pairs = list(zip(*(book.worksheets for book in books), strict=True))
        named = [pair for pair in pairs if wanted is not None and normal(pair[0].title).casefold() == wanted.casefold()]
        for sheet, typed in named or [pair for pair in pairs if pair[0].sheet_state == "visible"]:
            sheet.reset_dimensions()  # Some programs declare too small a range.
            typed.reset_dimensions()
            rows = zip(sheet.iter_rows(), typed.iter_rows(), strict=True)
            texts = [[_text(*cells, name) for cells in zip(*row, strict=True)] for row in rows]
            # openpyxl tells of merged cells only in the mode that makes an object of every cell in their range.
            for span in _MERGED.findall(archive.read(sheet._worksheet_path)):
                _fill_down(texts, *openpyxl.utils.range_boundaries(span.decode()))
            sheets[normal(sheet.title)] = texts
    return sheets


def _fill_down(rows: list[list[str]], left: int, top: int, _: int, bottom: int) -> None:
    """A merged cell belongs to each of its rows. Rows and columns count from 1."""
    if top <= len(rows) and left <= len(rows[top - 1]):
        for row in filter(any, rows[top:bottom]):
            row += [""] * (left - len(row))
            row[left - 1] = rows[top - 1][left - 1]


def _text(cell: Any, typed: Any, name: str) -> str:
    if typed.data_type == "f" and cell.data_type == "n" and cell.value is None:
        message = f"Cell {typed.coordinate} has a formula but no result. Open the file in a spreadsheet and save it."
        raise DataError(message, Place(name, typed.row))
    if cell.data_type == "e":
        raise DataError(f"Cell {cell.coordinate} holds the error {cell.value}.", Place(name, cell.row))
    if cell.is_date and cell.value is not None:
        return Date(str(cell.value).removesuffix(" 00:00:00"))
    if isinstance(cell.value, float):
        return f"{cell.value:.15g}"
    return "" if cell.value is None else normal(str(cell.value))
