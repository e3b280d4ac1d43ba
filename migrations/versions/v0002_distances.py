"""Distances between distributions, and how a grammar's tables were read."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("learner", sa.Column("distance", sa.Float(), nullable=True))
    op.add_column("learner", sa.Column("held_out_distance", sa.Float(), nullable=True))
    op.add_column("grammar", sa.Column("reading", sa.Text(), nullable=False, server_default="{}"))
    # The runs so far took negative marks as written.
    op.execute("UPDATE grammar SET reading = json_object('rewards', json('true'))")
    for statement in Path(__file__).with_name("views_0002.sql").read_text(encoding="utf-8").split(";\n")[:-1]:
        op.execute(statement)
