"""Stores what a grammar is made from, so that it can be made again without any other file."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from graphot.gen.constraints.automata import Automaton
from graphot.gen.operators.listing import Transduce
from graphot.lexicon.settling import settled
from graphot.model.data import Datum
from graphot.model.errors import Place
from graphot.model.files import Files, Reading
from graphot.model.levels import Level, find_level
from graphot.model.lexicon import LexiconPlan
from graphot.model.spec import Spec
from graphot.rules.automata import with_table
from graphot.rules.loader import load_spec
from graphot.store import schema, transducers
from graphot.store.database import insert, to_json


class Source(NamedTuple):
    """A grammar as it was `written`, the same `settled` (with its lexicon listed), and the files that it came from."""

    written: Spec
    settled: Spec
    file: str
    files: Files
    given: Collection[str] = ()


def described(source: Source) -> dict[str, str]:
    """The grammar's row. Runs share it if all is equal that sub-GENs and trellises depend on."""
    plan = source.written.lexicon
    given = [
        (level, transducers.described(step.fst))
        for level, gen in enumerate(source.written.gens, 1)
        for step in gen
        if isinstance(step, Transduce)
    ]
    given += [
        (c.home.level, {"name": c.name, "classes": [*c.test.classes], "spelled": c.test.spelled, "rows": c.test.rows})
        for c in source.written.constraints
        if isinstance(c.test, Automaton)
    ]
    row = {
        "name": source.written.name,
        "file": source.file,
        "lexicon": to_json(source.settled.lexicon.entries),
        "attributes": to_json(source.settled.attributes),
        "lexicon_source": to_json([plan.entries, plan.induce, [datum.forms for datum in plan.evidence]]),
        "given_gens": to_json(given),
        "reading": to_json(source.files.reading._asdict()),
    }
    contents = {name: hashlib.sha256(content).hexdigest() for name, content in source.files.contents.items()}
    spec = source.written
    variant = [spec.apart, "parallel"] if spec.schedule.parallel else [spec.apart]
    everything = to_json([row, contents, [datum.forms for datum in spec.data], *variant])
    return row | {"digest": hashlib.sha256(everything.encode(errors="surrogatepass")).hexdigest()}


def find(connection: Connection, digest: str) -> int | None:
    return connection.scalar(select(schema.grammar.c.id).filter_by(digest=digest))


def write(connection: Connection, source: Source, row: dict[str, str]) -> int:
    number = connection.execute(schema.grammar.insert(), row).lastrowid
    insert(connection, schema.file, ((number, *file) for file in source.files.contents.items()))
    insert(connection, schema.level, ((number, at, level.name) for at, level in enumerate(source.written.levels, 1)))
    return number


def read(connection: Connection, number: int, data: tuple[Datum, ...]) -> Source:
    row = connection.execute(select(schema.grammar).filter_by(id=number)).one()
    contents = connection.execute(select(schema.file.c.name, schema.file.c.content).filter_by(grammar=number))
    files = Files(
        {name: bytes(content) for name, content in contents},
        sealed=True,
        reading=Reading(**{"fractions": False} | json.loads(row.reading)),
    )
    spec = load_spec(row.file, files)
    entries, induce, evidence = json.loads(row.lexicon_source)
    evidence = tuple(Datum(forms_from(forms)) for forms in evidence)
    plan = replace(spec.lexicon, entries=_tuples(entries), induce=induce, evidence=evidence)
    written = replace(spec, name=row.name, data=data, lexicon=plan)
    for level, given in json.loads(row.given_gens):
        if "rows" in given:
            written = with_table(written, level=level, **given)
        else:
            gen = (Transduce(Place("the transducer"), transducers.rebuilt(given)),)
            written = replace(written, gens=(*written.gens[: level - 1], gen, *written.gens[level:]))
    lexicon, attributes = _tuples(json.loads(row.lexicon)), _tuples(json.loads(row.attributes))
    listed = replace(written, lexicon=LexiconPlan(lexicon), attributes=attributes)
    own = (plan.entries, induce) == (spec.lexicon.entries, spec.lexicon.induce)
    return Source(written, settled(listed), row.file, files, () if own else ["lexicon"])


def forms_from(stored: dict[str, str]) -> dict[int, str]:
    return {int(level): form for level, form in stored.items()}


def _tuples(lists: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    return {key: tuple(values) for key, values in lists.items()}


def sub_gen(connection: Connection, grammar: int, level: str) -> tuple[int, transducers.Described | None]:
    """A level's index, and the transducer into it if that is stored."""
    names = connection.scalars(select(schema.level.c.name).filter_by(grammar=grammar).order_by("number"))
    number = find_level([Level(name) for name in names], level) + 1
    stored = connection.scalar(select(schema.sub_gen.c.transducer).filter_by(grammar=grammar, level=number))
    return number - 1, stored and json.loads(stored)
