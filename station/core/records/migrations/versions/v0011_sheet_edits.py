"""A sheet's size, region, passed-over objects and stated sample; its edits, to undo them; mistyped evaluators."""

import sqlalchemy as sa
from alembic import op

from station.core.records.migrations.steps import create_table

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("sheets", sa.Column("image_size", sa.JSON))
    op.add_column("sheets", sa.Column("region", sa.JSON))
    op.add_column("sheets", sa.Column("skipped", sa.JSON))
    op.add_column("sheets", sa.Column("stated_sample", sa.Text, nullable=False, server_default=""))
    op.add_column("evaluators", sa.Column("mistyped", sa.Boolean, nullable=False, server_default=sa.false()))
    create_table(
        "sheet_edits",
        sa.Column("sheet_id", sa.Integer, sa.ForeignKey("sheets.id"), nullable=False, index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("numbers_fixed", sa.Boolean, nullable=False),
        sa.Column("lot_revision", sa.Integer, nullable=False),
        sa.Column("change", sa.JSON, nullable=False),
    )
