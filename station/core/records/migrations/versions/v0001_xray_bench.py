"""Lots, X-ray sheets, grades, germination tests and reports."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0001"
down_revision = None


def upgrade() -> None:
    create_table(
        "lots",
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("code_key", sa.Text, nullable=False, unique=True),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("species", sa.Text, nullable=False),
        sa.Column("cultivar", sa.Text, nullable=False),
        sa.Column("customer", sa.Text, nullable=False),
        sa.Column("sample", sa.Text, nullable=False),
        sa.Column("sampled_on", sa.Date),
        sa.Column("received_on", sa.Date),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("scheme", sa.Text),
        sa.Column("grading_closed", sa.Boolean, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("reported_revision", sa.Integer),
    )
    create_table(
        "events",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "sheets",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("frame", sa.Integer, nullable=False),
        sa.Column("pixels_sha256", sa.Text, nullable=False, index=True),
        sa.Column("field_box", sa.JSON, nullable=False),
        sa.Column("dark_seeds", sa.Boolean, nullable=False),
        sa.Column("tissue_level", sa.Float),
        sa.Column("row_mm", sa.Float),
        sa.Column("column_mm", sa.Float),
        sa.Column("scale_source", sa.Text, nullable=False),
        sa.Column("detector_pitch_mm", sa.Float),
        sa.Column("exposure", sa.Text, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("numbers_fixed", sa.Boolean, nullable=False),
        sa.Column("confirmed_by", sa.Text),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.UniqueConstraint("lot_id", "number"),
    )
    create_table(
        "seeds",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False),
        sa.Column("sheet_id", sa.Integer, sa.ForeignKey("sheets.id"), nullable=False, index=True),
        sa.Column("number", sa.Integer),
        sa.Column("row", sa.Integer),
        sa.Column("column", sa.Integer),
        sa.Column("box_row", sa.Integer),
        sa.Column("box_column", sa.Integer),
        sa.Column("x", sa.Float, nullable=False),
        sa.Column("y", sa.Float, nullable=False),
        sa.Column("outline", sa.JSON, nullable=False),
        sa.Column("density", sa.Float, nullable=False),
        sa.Column("fill", sa.Float, nullable=False),
        sa.Column("cut_by_frame", sa.Boolean, nullable=False),
        sa.Column("removed", sa.Boolean, nullable=False),
        sa.UniqueConstraint("lot_id", "number"),
    )
    create_table(
        "evaluators",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("name_key", sa.Text, nullable=False, unique=True),
    )
    create_table(
        "grades",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("seed_id", sa.Integer, sa.ForeignKey("seeds.id"), nullable=False),
        sa.Column("evaluator_id", sa.Integer, sa.ForeignKey("evaluators.id"), nullable=False),
        sa.Column("grade", sa.Text),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "germination_tests",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("sown_on", sa.Date),
        sa.Column("count_days", sa.JSON, nullable=False),
        sa.Column("sheets", sa.JSON, nullable=False),
        sa.Column("replicates", sa.JSON, nullable=False),
        sa.Column("next_count_on", sa.Date, index=True),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "outcomes",
        sa.Column("test_id", sa.Integer, sa.ForeignKey("germination_tests.id"), nullable=False, index=True),
        sa.Column("seed_id", sa.Integer, sa.ForeignKey("seeds.id"), nullable=False),
        sa.Column("day", sa.Integer),
        sa.Column("outcome", sa.Text),
        sa.Column("viable", sa.Boolean),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "replicate_counts",
        sa.Column("test_id", sa.Integer, sa.ForeignKey("germination_tests.id"), nullable=False, index=True),
        sa.Column("replicate", sa.Text, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("counts", sa.JSON, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    create_table(
        "finished_counts",
        sa.Column("test_id", sa.Integer, sa.ForeignKey("germination_tests.id"), nullable=False, index=True),
        sa.Column("day", sa.Integer, nullable=False),
    )
    create_table(
        "reports",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("identifier", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("digest", sa.JSON, nullable=False),
        sa.Column("files", sa.JSON, nullable=False),
        sa.UniqueConstraint("lot_id", "number"),
    )
