"""The PC to which a camera's calibration belongs; and who withdrew a reference capture, and why."""

import sqlalchemy as sa
from alembic import op

from station.core.records.migrations.steps import create_table

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("calibrations", sa.Column("bench", sa.Text))
    create_table(
        "capture_withdrawals",
        sa.Column("capture_id", sa.Integer, sa.ForeignKey("captures.id"), nullable=False, index=True),
        sa.Column("reason", sa.Text, nullable=False),
    )
