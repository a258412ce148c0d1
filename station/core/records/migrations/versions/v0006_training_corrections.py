"""Corrections of training yams, each with who, when and why."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    create_table(
        "training_corrections",
        sa.Column("training_yam_id", sa.Integer, sa.ForeignKey("training_yams.id"), nullable=False, index=True),
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("after", sa.JSON),
        sa.Column("reason", sa.Text, nullable=False),
    )
