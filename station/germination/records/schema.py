"""The germination bench's tables in the database. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Date, Integer, Text, false

from station.core.records.schema import refers, required, stamped_table

germination_tests = stamped_table(
    "germination_tests",
    refers("lot_id", "lots"),
    Column("sown_on", Date),
    required("count_days", JSON),
    required("sheets", JSON),
    required("replicates", JSON),
    Column("next_count_on", Date, index=True),
    required("reason", Text),
    Column("conditions", JSON),
    required("withdrawn", Boolean, server_default=false()),
)

outcomes = stamped_table(
    "outcomes",
    refers("test_id", "germination_tests"),
    refers("seed_id", "seeds", index=False),
    Column("day", Integer),
    Column("outcome", Text),
    Column("viable", Boolean),
    required("reason", Text),
    Column("cut_test", Text),
)

extra_seeds = stamped_table(
    "extra_seeds",
    refers("test_id", "germination_tests"),
    required("number", Integer),
    Column("sheet", Integer),
    Column("day", Integer),
    Column("outcome", Text),
    Column("viable", Boolean),
    Column("cut_test", Text),
    required("reason", Text),
)

replicate_sizes = stamped_table(
    "replicate_sizes",
    refers("test_id", "germination_tests"),
    required("replicate", Text),
    required("seeds", Integer),
    required("reason", Text),
)

replicate_counts = stamped_table(
    "replicate_counts",
    refers("test_id", "germination_tests"),
    required("replicate", Text),
    required("day", Integer),
    required("counts", JSON),
    required("reason", Text),
)

finished_counts = stamped_table(
    "finished_counts",
    refers("test_id", "germination_tests"),
    required("day", Integer),
    Column("box", Text),
    required("withdrawn", Boolean, server_default=false()),
)

germination_edits = stamped_table(
    "germination_edits",
    refers("lot_id", "lots"),
    refers("test_id", "germination_tests", index=False),
    required("kind", Text),
    required("description", Text),
    required("replaced", JSON),
    required("lot_revision", Integer),
    required("is_in_history", Boolean),
)

forecasts = stamped_table(
    "forecasts",
    refers("lot_id", "lots"),
    required("species_key", Text, index=True),
    required("earlier_lots", JSON),
    Column("forecast", JSON),
    required("software", Text),
)
