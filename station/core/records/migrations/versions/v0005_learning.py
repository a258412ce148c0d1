"""Models that suggest grades, and forecasts of germination."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    create_table(
        "grade_models",
        sa.Column("species_key", sa.Text, nullable=False, index=True),
        sa.Column("sha256", sa.Text, nullable=False),
    )
    create_table(
        "forecasts",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("species_key", sa.Text, nullable=False, index=True),
        sa.Column("earlier_lots", sa.JSON, nullable=False),
        sa.Column("forecast", sa.JSON),
        sa.Column("software", sa.Text, nullable=False),
    )
