"""How each sheet's file was read. Those already stored were read as their pixels lie."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("sheets", sa.Column("reading", sa.Integer, nullable=False, server_default="1"))
