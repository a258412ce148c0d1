"""Counting at the bench: a test's conditions, the cut test, seeds lost or extra, boxes done, and undo."""

import sqlalchemy as sa
from alembic import op

from station.core.records.migrations.steps import create_table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("germination_tests", sa.Column("conditions", sa.JSON))
    op.add_column("germination_tests", _withdrawn())
    op.add_column("outcomes", sa.Column("cut_test", sa.Text))
    op.add_column("finished_counts", sa.Column("box", sa.Text))
    op.add_column("finished_counts", _withdrawn())
    create_table(
        "extra_seeds",
        _test_id(),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("sheet", sa.Integer),
        sa.Column("day", sa.Integer),
        sa.Column("outcome", sa.Text),
        sa.Column("viable", sa.Boolean),
        sa.Column("cut_test", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "replicate_sizes",
        _test_id(),
        sa.Column("replicate", sa.Text, nullable=False),
        sa.Column("seeds", sa.Integer, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "germination_edits",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("test_id", sa.Integer, sa.ForeignKey("germination_tests.id"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("replaced", sa.JSON, nullable=False),
        sa.Column("lot_revision", sa.Integer, nullable=False),
        sa.Column("is_in_history", sa.Boolean, nullable=False),
    )


def _test_id() -> sa.Column[int]:
    return sa.Column("test_id", sa.Integer, sa.ForeignKey("germination_tests.id"), nullable=False, index=True)


def _withdrawn() -> sa.Column[bool]:
    return sa.Column("withdrawn", sa.Boolean, nullable=False, server_default=sa.false())
