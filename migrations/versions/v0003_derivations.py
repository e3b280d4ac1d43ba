"""The steps of derivations, and the figures of fits."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("path", sa.Column("passes", sa.Text(), nullable=False, server_default="[]"))
    for statement in Path(__file__).with_name("views_0003.sql").read_text(encoding="utf-8").split(";\n")[:-1]:
        op.execute(statement)
