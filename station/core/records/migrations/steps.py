"""What migrations share. Released ones rely on it, so its behaviour never changes."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def create_table(name: str, *columns: Any) -> None:
    stamp = (sa.Column(column, sa.Text, nullable=False) for column in ("recorded_at", "recorded_by"))
    op.create_table(name, sa.Column("id", sa.Integer, primary_key=True), *columns, *stamp)
