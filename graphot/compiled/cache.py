"""Keeps compiled data and induced lexicons on disk, named after everything that they were made from."""

import contextlib
import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from graphot.compiled.building import compile_data
from graphot.compiled.data import Agenda, CompiledData
from graphot.compiled.planning import Need
from graphot.engine.deferred import Deferred
from graphot.engine.packing import Pack
from graphot.engine.product import Product, Transducer
from graphot.engine.ragged import Ragged
from graphot.engine.tags import FormSymbol, Legend, Mark, Note, Tag
from graphot.lexicon.settling import settled
from graphot.model.cache import cache_folder, package_sources
from graphot.model.constraints import Home
from graphot.model.data import Datum
from graphot.model.lexicon import LexiconPlan
from graphot.model.memory import release_memory
from graphot.model.settings import Settings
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


def cached_data(spec: Spec, test: Sequence[Datum], direction: str, need: Need = "best") -> CompiledData:
    path = _path(spec, [datum.forms for datum in test], direction, need)
    if arrays := _read(path):
        return _unpacked(arrays)
    if large := len(spec.data) > 500:
        logging.getLogger("graphot").info("Compiling the lattices of %s data.", f"{len(spec.data):,}")
    compiled = compile_data(spec, test, direction, need)
    tags = [(type(tag).__name__, *tag) for tag in compiled.legend.tags]
    described = [
        compiled.homes,
        tags,
        compiled.legend.run_together,
        compiled.legend.letters,
        compiled.pathless,
        compiled.legend.scale,
    ]
    _write(
        path,
        described,
        *compiled.pack,
        *compiled.agenda,
        *compiled.tags,
        compiled.tag_starts,
        *_arrays(compiled.deferred),
    )
    if large:
        release_memory()
    return compiled


def _unpacked(arrays: list[np.ndarray]) -> CompiledData:
    homes, tags, run_together, letters, pathless, scale = _json(arrays)
    legend = Legend(map(_tag, tags), run_together, scale)
    legend.letters = letters
    rest = iter(arrays[1:])
    pack, agenda, rows = (list(islice(rest, len(kind._fields))) for kind in (Pack, Agenda, Ragged))
    homes = {name: Home(*home) for name, home in homes.items()}
    return CompiledData(
        Pack(*pack), Agenda(*agenda), homes, legend, Ragged(*rows), next(rest), pathless, _deferred(rest)
    )


def _arrays(deferred: Deferred | None) -> list[np.ndarray]:
    if deferred is None:
        return []
    stages = (array for stage in deferred.stages for array in (stage.arcs, *stage.tags))
    return [
        *deferred.product,
        deferred.rows,
        deferred.entries,
        deferred.marks,
        deferred.seats,
        *deferred.spellings,
        *stages,
    ]


def _deferred(arrays: Iterator[np.ndarray]) -> Deferred | None:
    if not (product := list(islice(arrays, len(Product._fields)))):
        return None
    rows, entries, marks, seats, *spellings = islice(arrays, 6)
    stages = [Transducer(arcs, Ragged(*tags)) for arcs, *tags in zip(arrays, arrays, arrays, strict=True)]
    return Deferred(stages, Product(*product), rows, entries, marks, seats, Ragged(*spellings))


def _tag(fields: list[Any]) -> Tag:
    kind, first, second, *rest = fields
    if kind == "FormSymbol":
        return FormSymbol(first, Symbol(second[0], tuple(second[1])))
    return Mark(first, second, Home(*rest[0])) if kind == "Mark" else Note(first, second, *rest)


def _path(spec: Spec, *more: Any) -> Path | None:
    if not (folder := cache_folder("data")):
        return None
    # All of the grammar is in the key, but for what can only rank the candidates or weigh the data.
    plan = replace(spec.lexicon, evidence=())
    unranked = replace(spec, ranks=(), fixed=(), strata=None, starts=(), plasticities=(), settings=Settings())
    rest = replace(unranked, name="", expectations=(), data=(), lexicon=plan)
    forms = [[datum.forms for datum in data] for data in (spec.data, spec.lexicon.evidence)]
    digest = hashlib.sha256(b"".join(package_sources()) + repr((rest, forms, more)).encode())
    return folder / f"{digest.hexdigest()[:32]}.npz"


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
