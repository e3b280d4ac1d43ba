"""Praat's text files: a series of numbers, strings and <enumerations>, among words that are skipped."""

import math
import re

from graphot.formats.table import quoted
from graphot.model.errors import DataError, Place

_HEADER = re.compile(r'(?:\s*!.*\n)*\s*(?:File\s+type\s*=\s*)?"ooTextFile[^"\n]*"')
_TOKEN = re.compile(
    r"""(?P<number>[-+]?\.?[0-9][^\s!]*)
      | "(?P<string>(?:[^"]++|"")*+)"
      | (?P<unclosed>")
      | <(?P<enumeration>\w+)>
      | !.*
      | \S+""",
    re.VERBOSE,
)
_ROW = re.compile(r"(?:-?[0-9]{1,5}(?![^\s])[ \t]*+)++")
_REAL = re.compile(r"([^/%_]+)(?:/([^/%_]+)|(%))?")


def is_praat(text: str) -> bool:
    return bool(_HEADER.match(text))


def header(kind: str) -> list[str]:
    return ['File type = "ooTextFile"', f"Object class = {quoted(kind)}", ""]


class Values:
    """Reads the values in order. Each method is told what is expected, so that it can say so."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.text, self.name = text, name
        self._go_to(0)
        self._offset = 0
        self._counted, self._line = 0, first_line

    def _go_to(self, offset: int) -> None:
        self._tokens = (token for token in _TOKEN.finditer(self.text, offset) if token.lastgroup)
        self._ahead = next(self._tokens, None)

    def place(self) -> Place:
        """Of the value read last."""
        self._line += self.text.count("\n", self._counted, self._offset)
        self._counted = self._offset
        before = self.text[max(self._offset - 200, 0) : self._offset].rpartition("\n")[2]
        after = self.text[self._offset : self._offset + 200].partition("\n")[0]
        return Place(self.name, self._line, len(before) + 1, before + after)

    def error(self, message: str) -> DataError:
        return DataError(message, self.place())

    @property
    def ended(self) -> bool:
        return self._ahead is None

    def object_class(self) -> tuple[str, int]:
        """The class and its version, from the file's header."""
        self.string("the file type")
        kind, _, version = self.string("the object class").partition(" ")
        if not re.fullmatch("[0-9]{0,3}", version):
            raise self.error(f"'{version}' is not a version of {kind}.")
        return kind, int(version or 0)

    def string(self, what: str) -> str:
        """Praat breaks long names over two lines for drawing; here a name is one line."""
        return self._take("string", what + " in double quotes").replace('""', '"').replace("\n", " ").strip()

    def enumeration(self, what: str) -> str:
        return self._take("enumeration", what)

    def real(self, what: str) -> float:
        text = self._take("number", what)
        parts = _REAL.fullmatch(text)
        try:
            value = float(parts[1]) / float(parts[2] or (100 if parts[3] else 1)) if parts else math.nan
        except ValueError, ZeroDivisionError:
            value = math.nan
        if not math.isfinite(value):
            hint = " Praat's files have decimal points, not commas." if "," in text else ""
            raise self.error(f"Expected {what}, but '{text[:40]}' is not a number.{hint}")
        return value

    def weight(self, what: str) -> float:
        if (value := self.real(what)) < 0:
            raise self.error(f"Expected {what}, which cannot be negative.")
        return value

    def integer(self, what: str, low: int = 0, high: int = 2**31) -> int:
        value = self.real(what)
        if not (low <= value <= high and value.is_integer()):
            raise self.error(f"Expected {what}, a whole number from {low:,} to {high:,}, but found {value:g}.")
        return int(value)

    def integers(self, count: int, what: str, low: int, high: int) -> list[int]:
        """Most of a large file is rows of small whole numbers, which are read in one go."""
        row = self._ahead and _ROW.match(self.text, self._ahead.start())
        if row and len(values := list(map(int, row[0].split()))) == count and low <= min(values) <= max(values) <= high:
            self._offset = row.start()
            self._go_to(row.end())
            return values
        return [self.integer(what, low, high) for _ in range(count)]

    def end(self, hint: str = "Is a count above too low?") -> None:
        """Praat ignores what follows the declared values, but then data would be lost unnoticed."""
        if self._ahead:
            self._offset = self._ahead.start()
            raise self.error(f"There are more values than were declared. {hint}")

    def _take(self, kind: str, what: str) -> str:
        token = self._ahead
        if token is None:
            raise self.error(f"Expected {what}, but nothing follows.")
        self._offset = token.start()
        if token.lastgroup == "unclosed":
            raise self.error("This quote is never closed.")
        if token.lastgroup != kind:
            raise self.error(f"Expected {what}, but found the {token.lastgroup} {token[0][:40]}.")
        self._ahead = next(self._tokens, None)
        return token[kind]
