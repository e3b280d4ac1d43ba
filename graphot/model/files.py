"""The one place where files are opened and bytes become text."""

import logging
import math
import ntpath
import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from graphot.model import limits
from graphot.model.errors import DataError, GraphotError, Place

BUNDLED = "bundled:"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def normal(text: str) -> str:
    """Composed and decomposed accents are the same text."""
    return unicodedata.normalize("NFC", text)


def decode(content: bytes, name: str) -> str:
    """The text of a file, with accents composed and every line ending in a line feed alone."""
    from charset_normalizer import from_bytes

    # The first encoding that fits counts. The library's own favourite would be wrong: to it, IPA looks like noise.
    matches = from_bytes(
        content, steps=1, chunk_size=8, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    match = min(matches, key=lambda found: ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in str(match):
        raise DataError("This is not a text file in UTF-8, UTF-16 or Windows Latin.", Place(name))
    return normal(str(match)).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """The file appears whole or not at all."""
    place = Place(os.fspath(path))
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise DataError("This is not an ordinary file, so it cannot be replaced.", place)
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with open(draft, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise DataError(f"The file cannot be written: {getattr(error, 'strerror', error)}.", place) from None


def write_keeping_copy(path: str | os.PathLike[str], content: bytes) -> None:
    """For a file that users edit. What it held goes to the first free name that ends in .1.bak, .2.bak and so on."""
    refuse_overwriting((), path)
    if os.path.isfile(path) and (old := Files().content(os.fspath(path))) not in (content, b""):
        copy = next(name for number in count(1) if not os.path.lexists(name := f"{os.fspath(path)}.{number}.bak"))
        write_file(copy, old)
        logging.getLogger("graphot").warning("What %s held before is now in %s.", os.fspath(path), copy)
    write_file(path, content)


def bundled_folder() -> Path:
    from importlib.resources import files

    return Path(str(files("graphot.grammars")))


class Reading(NamedTuple):
    """How tables are read: which `sheet` of a workbook, whether to `pool` the tableaus of one input, and whether marks
    that are all negative are `rewards`. Without `fractions`, as in early rule files, 0.5 begins a name."""

    sheet: str | None = None
    pool: bool = False
    rewards: bool = False
    fractions: bool = True

    def like(self, other: Reading) -> Reading:
        """This sheet, read in whichever ways either asks for."""
        return self._replace(pool=self.pool or other.pool, rewards=self.rewards or other.rewards)


class Files:
    """Reads files and remembers their bytes, so that a stored grammar can be loaded again without them.

    Sealed, it serves only what it holds: someone else's database cannot make us read the disk.
    """

    def __init__(
        self, contents: dict[str, bytes] | None = None, sealed: bool = False, reading: Reading | None = None
    ) -> None:
        self.contents = dict(contents or {})
        self.sealed, self.reading = sealed, reading or Reading()
        self.notes: list[str] = []

    def refuse(self, error: GraphotError) -> None:
        """For a fault that a reader can go on from. A stored grammar must open, whatever is found in it later."""
        if not self.sealed:
            raise error

    def note(self, message: str, place: Place) -> None:
        """Tell the user of something that was left out, or read in one of two ways."""
        if not self.sealed and (text := f"{place}: {message}") not in self.notes:
            self.notes.append(text)
            logging.getLogger("graphot").warning("%s", text)

    def beside(self, file: str, name: str) -> str:
        """The name of a file that another one mentions."""
        if file.startswith(BUNDLED):
            return BUNDLED + name
        if not self.sealed:
            return os.path.normpath(os.path.join(os.path.dirname(file), name))
        # The names may be another system's. Windows' rules take both kinds of slash.
        wanted = ntpath.normpath(ntpath.join(ntpath.dirname(file), name))
        return next((known for known in self.contents if ntpath.normpath(known) == wanted), wanted)

    def exists(self, name: str) -> bool:
        return name in self.contents or (not self.sealed and os.path.isfile(self._path(name)))

    def content(self, name: str) -> bytes:
        if name not in self.contents:
            if not name:
                raise DataError("The name of a file is empty.")
            if self.sealed:
                raise DataError("The stored grammar lacks this file.", Place(name))
            try:
                with open(self._path(name), "rb") as file:
                    content = file.read(limits.FILE_BYTES + 1)
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", error)
                raise DataError(f"The file cannot be read: {reason}.", Place(name)) from None
            if len(content) > limits.FILE_BYTES:
                raise DataError(f"The file is past the limit of {limits.FILE_BYTES:,} bytes.", Place(name))
            self.contents[name] = content
        return self.contents[name]

    def text(self, name: str) -> str:
        return decode(self.content(name), name)

    @staticmethod
    def _path(name: str) -> Path:
        return bundled_folder() / name.removeprefix(BUNDLED) if name.startswith(BUNDLED) else Path(name)


def refuse_overwriting(sources: Iterable[str], target: str | os.PathLike[str]) -> None:
    """Output may replace earlier output, but not what it was made from, and not a database."""
    if not os.path.isfile(target):
        return
    place = Place(os.fspath(target))
    if any(os.path.exists(name) and os.path.samefile(name, target) for name in sources):
        raise DataError("This file is being read, and would be lost. Write to another.", place)
    with suppress(OSError), open(target, "rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            raise DataError("This file is a database, and would be lost. Write to another.", place)
