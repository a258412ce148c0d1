"""The X-ray bench's tables in the database. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Float, Integer, Text, UniqueConstraint, exists, false

from station.core.records.schema import lots, refers, required, simulates_lot, stamped_table, stored_in

sheets = stamped_table(
    "sheets",
    refers("lot_id", "lots"),
    required("number", Integer),
    required("file_name", Text),
    required("sha256", Text, info=stored_in("images", named_by="file_name")),
    required("frame", Integer),
    required("reading", Integer, server_default="1"),
    required("pixels_sha256", Text, index=True),
    required("field_box", JSON),
    required("dark_seeds", Boolean),
    Column("tissue_level", Float),
    Column("row_mm", Float),
    Column("column_mm", Float),
    required("scale_source", Text),
    Column("detector_pitch_mm", Float),
    required("exposure", Text),
    Column("image_size", JSON),
    Column("region", JSON),
    Column("skipped", JSON),
    required("stated_sample", Text, server_default=""),
    required("method", Text),
    required("simulated", Boolean),
    required("numbers_fixed", Boolean, default=False),
    Column("confirmed_by", Text),
    required("withdrawn", Boolean, default=False),
    UniqueConstraint("lot_id", "number"),
)

seeds = stamped_table(
    "seeds",
    refers("lot_id", "lots", index=False),
    refers("sheet_id", "sheets"),
    Column("number", Integer),
    Column("row", Integer),
    Column("column", Integer),
    Column("box_row", Integer),
    Column("box_column", Integer),
    required("x", Float),
    required("y", Float),
    required("outline", JSON),
    required("density", Float),
    required("fill", Float),
    required("cut_by_frame", Boolean),
    required("removed", Boolean, default=False),
    UniqueConstraint("lot_id", "number"),
)

sheet_edits = stamped_table(
    "sheet_edits",
    refers("sheet_id", "sheets"),
    required("kind", Text),
    required("numbers_fixed", Boolean),
    required("lot_revision", Integer),
    required("change", JSON),
)

evaluators = stamped_table(
    "evaluators",
    required("name", Text),
    required("name_key", Text, unique=True),
    required("mistyped", Boolean, server_default=false()),
)

grades = stamped_table(
    "grades",
    refers("lot_id", "lots"),
    refers("seed_id", "seeds", index=False),
    refers("evaluator_id", "evaluators", index=False),
    Column("grade", Text),
    required("source", Text),
    required("result_known", Boolean, server_default=false()),
    required("reason", Text),
)

grade_models = stamped_table(
    "grade_models", required("species_key", Text, index=True), required("sha256", Text, info=stored_in("models"))
)

simulates_lot(sheets, exists().where(sheets.c.lot_id == lots.c.id, sheets.c.simulated, ~sheets.c.withdrawn))
