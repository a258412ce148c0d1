"""Gauge checks, training yams, shape models, and the yams of a lot with what happened to them."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_table(
        "gauge_checks",
        sa.Column("gauge", sa.Text, nullable=False, index=True),
        sa.Column("pins", sa.JSON, nullable=False),
    )
    create_table(
        "training_yams",
        sa.Column("collection", sa.Text, nullable=False, index=True),
        sa.Column("yam", sa.JSON, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("simulated", "withdrawn")),
    )
    create_table(
        "shape_models", *(sa.Column(name, sa.Text, nullable=False, unique=True) for name in ("name", "sha256"))
    )
    create_table(
        "yams",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("measured", "plan", "run")),
        sa.Column("simulated", sa.Boolean, nullable=False),
    )
    create_table(
        "yam_events",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("yam_id", sa.Integer, sa.ForeignKey("yams.id")),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("number", sa.Integer),
        sa.Column("value", sa.Float),
        sa.Column("detail", sa.Text, nullable=False),
    )
