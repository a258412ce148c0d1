"""Tray counts kept with their lots; corrected captures; and what judging a lot as a whole needs of each seed."""

import sqlalchemy as sa
from alembic import op

from station.core.records.migrations.steps import create_table

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("captures", sa.Column("tray_print", sa.JSON))
    create_table(
        "capture_corrections",
        sa.Column("capture_id", sa.Integer, sa.ForeignKey("captures.id"), nullable=False, index=True),
        sa.Column("seeds_sha256", sa.Text, nullable=False),
        sa.Column("seeds", sa.Integer, nullable=False),
        sa.Column("is_undo", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.add_column("identifications", sa.Column("correction_id", sa.Integer))
    op.add_column("identifications", sa.Column("unidentified", sa.Text))
    op.add_column("identifications", sa.Column("deviation", sa.JSON))
    op.add_column("identifications", sa.Column("traits", sa.JSON))
    op.add_column("identifications", sa.Column("zoom_profile", sa.JSON))
    create_table(
        "tray_counts",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("seeds_sha256", sa.Text, nullable=False),
        sa.Column("tray_print", sa.JSON, nullable=False),
        sa.Column("seeds", sa.Integer, nullable=False),
        sa.Column("unidentified", sa.Integer, nullable=False),
        sa.Column("sizes_px", sa.JSON, nullable=False),
        sa.Column("mm_per_pixel", sa.Float),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
    )
