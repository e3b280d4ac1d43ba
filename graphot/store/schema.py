"""The tables. Users query the views, which the migrations define and docs/sql.md describes.

A change here needs a migration: see `graphot.migrations`. Constraints, data, paths and nodes are numbered from 1 within
their run or trellis. Columns of the type `Json` hold text, which SQLite's own JSON functions can take apart.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0004"
APPLICATION_ID = int.from_bytes(b"grOT")

Json = Text
metadata = MetaData()


def _column(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _key(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _part_of(owner: str) -> Column[int]:
    return Column(owner, ForeignKey(f"{owner}.id", ondelete="CASCADE"), primary_key=True)


def _packed(name: str, *columns: Any) -> Table:
    """A table of short rows, which are kept in the order of their key and so need no index."""
    return Table(name, metadata, *columns, sqlite_with_rowid=False)


def _of_learner(name: str, *columns: Any) -> Table:
    owner = ForeignKeyConstraint(["run", "learner"], ["learner.run", "learner.number"], ondelete="CASCADE")
    return _packed(name, _key("run"), _key("learner"), *columns, owner)


grammar = Table(
    "grammar",
    metadata,
    _key("id"),
    _column("digest", Text, unique=True),
    _column("name", Text),
    _column("file", Text),
    _column("lexicon", Json),
    _column("attributes", Json),
    _column("lexicon_source", Json),
    _column("given_gens", Json),
    _column("reading", Json, server_default="{}"),
)
file = Table("file", metadata, _part_of("grammar"), _key("name", Text), _column("content", LargeBinary))
level = _packed("level", _part_of("grammar"), _key("number"), _column("name", Text))
sub_gen = Table("sub_gen", metadata, _part_of("grammar"), _key("level"), _column("transducer", Json))

run = Table(
    "run",
    metadata,
    _key("id"),
    _column("uuid", Text, unique=True),
    Column("name", Text, unique=True),
    Column("experiment", Text),
    Column("parent", ForeignKey("run.id")),
    _column("grammar", ForeignKey("grammar.id")),
    _column("kind", Text),
    _column("created", Text),
    _column("version", Text),
    _column("settings", Json),
    _column("fixed", Json),
    _column("details", Json),
    # The number of a deleted run is never given out again.
    sqlite_autoincrement=True,
)
run_constraint = _packed(
    "run_constraint",
    _part_of("run"),
    _key("number"),
    _column("name", Text),
    _column("stratum", Integer),
    Column("start", Float),
    _column("plasticity", Float),
    Index("run_constraint_by_name", "run", "name"),
)
datum = _packed(
    "datum",
    _part_of("run"),
    _key("number"),
    _column("input", Text),
    _column("output", Text),
    _column("count", Float),
    _column("held_out", Boolean),
    _column("forms", Json),
    _column("extra", Json),
)
path = Table(
    "path",
    metadata,
    _part_of("run"),
    _key("number"),
    _column("top", Integer),
    _column("text", Text),
    _column("forms", Json),
    _column("violations", Json),
    _column("steps", Json),
    _column("passes", Json, server_default="[]"),
)

learner = _packed(
    "learner",
    _part_of("run"),
    _key("number"),
    Column("error", Float),
    _column("success", Boolean),
    _column("steps", Integer),
    Column("held_out_error", Float),
    Column("distance", Float),
    Column("held_out_distance", Float),
)
final_value = _of_learner("final_value", _key("constraint_number"), Column("value", Float), _column("rank", Integer))
moment = _of_learner(
    "moment", _key("number"), _column("step", Integer), Column("error", Float), Column("held_out_error", Float)
)
snapshot = _of_learner("snapshot", _key("constraint_number"), _key("moment"), Column("value", Float))
parse = _of_learner("parse", _key("datum"), _column("path", Integer), Column("produced", Boolean))

trellis = Table(
    "trellis",
    metadata,
    _key("id"),
    _column("grammar", ForeignKey("grammar.id", ondelete="CASCADE")),
    # A trellis that was stored on request belongs to one run; the others belong to every run of the grammar.
    Column("run", ForeignKey("run.id", ondelete="CASCADE")),
    _column("input", Text),
    # Counts of paths overflow SQLite's integers.
    _column("candidates", Text),
    _column("complete", Boolean),
    _column("brackets", Json),
)
node = _packed(
    "node", _part_of("trellis"), _key("number"), _column("level", Text), _column("form", Text), _column("marks", Json)
)
edge = _packed("edge", _part_of("trellis"), _key("source"), _key("target"), _key("derivation"), _column("marks", Json))
