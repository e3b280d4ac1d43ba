"""What discoveries have found."""

from pathlib import Path

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for statement in Path(__file__).with_name("views_0004.sql").read_text(encoding="utf-8").split(";\n")[:-1]:
        op.execute(statement)
