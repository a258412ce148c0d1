"""Lightbox calibrations, captures, cultivar models and purity tests."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    create_table(
        "calibrations",
        sa.Column("camera", sa.Text, nullable=False, index=True),
        sa.Column("sha256", sa.Text, nullable=False),
    )
    texts = ("cultivar", "origin", "name", "taken_on", "sha256", "histograms_sha256")
    create_table(
        "captures",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), index=True),
        sa.Column("collection", sa.Text, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("ellipse", "gains", "device")),
        sa.Column("calibration_sha256", sa.Text),
        sa.Column("seeds", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("simulated", "withdrawn")),
    )
    create_table(
        "cultivar_models",
        sa.Column("name", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False, unique=True) for name in ("name_key", "sha256")),
        sa.Column("card", sa.JSON, nullable=False),
    )
    create_table(
        "purity_tests",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("model_id", sa.Integer, sa.ForeignKey("cultivar_models.id"), nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("limit_percent", sa.Float, nullable=False),
        sa.Column("simulated", sa.Boolean, nullable=False),
    )
    create_table(
        "identifications",
        sa.Column("test_id", sa.Integer, sa.ForeignKey("purity_tests.id"), nullable=False, index=True),
        sa.Column("capture_id", sa.Integer, sa.ForeignKey("captures.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("cultivar", sa.Text),
        sa.Column("nearest", sa.Text, nullable=False),
        sa.Column("probability", sa.Float, nullable=False),
        sa.Column("thumbnail_sha256", sa.Text),
    )
