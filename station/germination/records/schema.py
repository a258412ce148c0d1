"""The germination bench's tables in the database. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Date, Integer, Text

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
)

outcomes = stamped_table(
    "outcomes",
    refers("test_id", "germination_tests"),
    refers("seed_id", "seeds", index=False),
    Column("day", Integer),
    Column("outcome", Text),
    Column("viable", Boolean),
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

finished_counts = stamped_table("finished_counts", refers("test_id", "germination_tests"), required("day", Integer))

forecasts = stamped_table(
    "forecasts",
    refers("lot_id", "lots"),
    required("species_key", Text, index=True),
    required("earlier_lots", JSON),
    Column("forecast", JSON),
    required("software", Text),
)
