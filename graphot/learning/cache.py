"""Keeps compiled courses and induced lexicons on disk, named after everything that they were made from."""

import contextlib
import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from graphot.engine.packing import Pack
from graphot.engine.ragged import Ragged
from graphot.engine.tags import Legend, Mark, Note, Said, Tag
from graphot.gen.lexicon import settled
from graphot.learning.course import Course, Lessons, compile_course
from graphot.model.cache import cache_folder
from graphot.model.constraints import Home
from graphot.model.data import Datum
from graphot.model.lexicon import LexiconPlan
from graphot.model.memory import release_memory
from graphot.model.operators import Transduce
from graphot.model.spec import Spec
from graphot.model.symbols import Symbol

MOST_BYTES = 2_000_000_000


def settled_spec(spec: Spec) -> Spec:
    if not spec.lexicon.induce:
        return settled(spec)
    path = _path(spec, "lexicon")
    if arrays := _read(path):
        entries, attributes = ({key: tuple(values) for key, values in part.items()} for part in _json(arrays))
        return settled(replace(spec, lexicon=LexiconPlan(entries), attributes=attributes))
    spec = settled(spec)
    _write(path, [spec.lexicon.entries, spec.attributes])
    return spec


def course_for(spec: Spec, test: Sequence[Datum], direction: str) -> Course:
    path = _path(spec, [datum.forms for datum in test], direction)
    if arrays := _read(path):
        return _course(arrays)
    if large := len(spec.data) > 500:
        logging.getLogger("graphot").info("Compiling the lattices of %s data.", f"{len(spec.data):,}")
    course = compile_course(spec, test, direction)
    tags = [(type(tag).__name__, *tag) for tag in course.legend.tags]
    described = [course.homes, tags, course.legend.run_together, course.legend.letters, course.pathless]
    _write(path, described, *course.pack, *course.lessons, *course.tags, course.tag_starts)
    if large:
        release_memory()
    return course


def _course(arrays: list[np.ndarray]) -> Course:
    homes, tags, run_together, letters, pathless = _json(arrays)
    legend = Legend(map(_tag, tags), run_together)
    legend.letters = letters
    rest = iter(arrays[1:])
    pack, lessons, rows = (list(islice(rest, len(kind._fields))) for kind in (Pack, Lessons, Ragged))
    homes = {name: Home(*home) for name, home in homes.items()}
    return Course(Pack(*pack), Lessons(*lessons), homes, legend, Ragged(*rows), next(rest), pathless)


def _tag(fields: list[Any]) -> Tag:
    kind, first, second, *rest = fields
    if kind == "Said":
        return Said(first, Symbol(second[0], tuple(second[1])))
    return Mark(first, second, Home(*rest[0])) if kind == "Mark" else Note(first, second, *rest)


@cache
def _compiler_version() -> bytes:
    package = Path(__file__).parents[1]
    layers = ("model", "engine", "gen", "graph", "learning")
    return b"".join(path.read_bytes() for layer in layers for path in sorted(package.glob(f"{layer}/*.py")))


def _path(spec: Spec, *more: Any) -> Path | None:
    if not (folder := cache_folder("data")):
        return None
    lexicon = replace(spec.lexicon, evidence=()), [datum.forms for datum in (*spec.data, *spec.lexicon.evidence)]
    gens = [[_bytes_of(step) if isinstance(step, Transduce) else step for step in gen] for gen in spec.gens]
    parts = (
        spec.levels,
        spec.constraints,
        gens,
        spec.attributes,
        spec.inputs,
        spec.restore,
        spec.dropped,
        spec.apart,
        spec.further_inputs,
        len(spec.data),
    )
    digest = hashlib.sha256(_compiler_version() + repr((parts, lexicon, more)).encode())
    if spec.tableaus:
        digest.update(repr(spec.tableaus.forms).encode() + spec.tableaus.violations.tobytes())
    return folder / f"{digest.hexdigest()[:32]}.npz"


def _bytes_of(step: Transduce) -> bytes:
    return step.fst.write_to_string()


def _json(arrays: list[np.ndarray]) -> Any:
    return json.loads(arrays[0].tobytes())


def _read(path: Path | None) -> list[np.ndarray] | None:
    if path is None:
        return None
    try:
        with np.load(path, allow_pickle=False) as file:
            os.utime(path)
            return [file[name] for name in file.files]
    except Exception:  # A damaged archive can raise nearly anything.
        return None


def _write(path: Path | None, described: Any, *arrays: np.ndarray) -> None:
    """A cache that cannot be written costs only time. The files used longest ago make room."""
    text = np.frombuffer(json.dumps(described).encode(), np.uint8)
    if path is None or sum(array.nbytes for array in (text, *arrays)) > MOST_BYTES:
        return
    with contextlib.suppress(OSError):
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.savez(Path(folder, path.name), text, *arrays)
            Path(folder, path.name).replace(path)
        room = MOST_BYTES
        for _, size, file in sorted((-f.stat().st_mtime, f.stat().st_size, f) for f in path.parent.glob("*.npz")):
            if size > room:
                file.unlink()
            else:
                room -= size
