"""The tables as this release uses them. A change here needs a migration.

Observations, events and reports are only ever added to: the last row on a subject is in force.
Every other change is told in ``events``.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    Float,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()


def _table(name: str, *columns: Any) -> Table:
    """Every row says who recorded it and when, as ISO 8601 local time with its offset."""
    stamp = _required("recorded_at", Text), _required("recorded_by", Text)
    return Table(name, metadata, Column("id", Integer, primary_key=True), *columns, *stamp)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _refers(name: str, table: str, *, index: bool = True) -> Column[Any]:
    return Column(name, ForeignKey(f"{table}.id"), nullable=False, index=index)


lots = _table(
    "lots",
    _required("code", Text),
    _required("code_key", Text, unique=True),
    _required("search_text", Text),
    _required("species", Text),
    _required("cultivar", Text),
    _required("customer", Text),
    _required("sample", Text),
    Column("sampled_on", Date),
    Column("received_on", Date),
    _required("simulated", Boolean, default=False),
    Column("scheme", Text),
    _required("grading_closed", Boolean, default=False),
    _required("revision", Integer, default=0),
    Column("reported_revision", Integer),
)

events = _table(
    "events",
    _refers("lot_id", "lots"),
    _required("action", Text),
    _required("detail", Text),
    _required("reason", Text),
)

sheets = _table(
    "sheets",
    _refers("lot_id", "lots"),
    _required("number", Integer),
    _required("file_name", Text),
    _required("sha256", Text),
    _required("frame", Integer),
    _required("reading", Integer, server_default="1"),
    _required("pixels_sha256", Text, index=True),
    _required("field_box", JSON),
    _required("dark_seeds", Boolean),
    Column("tissue_level", Float),
    Column("row_mm", Float),
    Column("column_mm", Float),
    _required("scale_source", Text),
    Column("detector_pitch_mm", Float),
    _required("exposure", Text),
    _required("method", Text),
    _required("simulated", Boolean),
    _required("numbers_fixed", Boolean, default=False),
    Column("confirmed_by", Text),
    _required("withdrawn", Boolean, default=False),
    UniqueConstraint("lot_id", "number"),
)

seeds = _table(
    "seeds",
    _refers("lot_id", "lots", index=False),
    _refers("sheet_id", "sheets"),
    Column("number", Integer),
    Column("row", Integer),
    Column("column", Integer),
    Column("box_row", Integer),
    Column("box_column", Integer),
    _required("x", Float),
    _required("y", Float),
    _required("outline", JSON),
    _required("density", Float),
    _required("fill", Float),
    _required("cut_by_frame", Boolean),
    _required("removed", Boolean, default=False),
    UniqueConstraint("lot_id", "number"),
)

evaluators = _table("evaluators", _required("name", Text), _required("name_key", Text, unique=True))

grades = _table(
    "grades",
    _refers("lot_id", "lots"),
    _refers("seed_id", "seeds", index=False),
    _refers("evaluator_id", "evaluators", index=False),
    Column("grade", Text),
    _required("source", Text),
    _required("reason", Text),
)

germination_tests = _table(
    "germination_tests",
    _refers("lot_id", "lots"),
    Column("sown_on", Date),
    _required("count_days", JSON),
    _required("sheets", JSON),
    _required("replicates", JSON),
    Column("next_count_on", Date, index=True),
    _required("reason", Text),
)

outcomes = _table(
    "outcomes",
    _refers("test_id", "germination_tests"),
    _refers("seed_id", "seeds", index=False),
    Column("day", Integer),
    Column("outcome", Text),
    Column("viable", Boolean),
    _required("reason", Text),
)

replicate_counts = _table(
    "replicate_counts",
    _refers("test_id", "germination_tests"),
    _required("replicate", Text),
    _required("day", Integer),
    _required("counts", JSON),
    _required("reason", Text),
)

finished_counts = _table("finished_counts", _refers("test_id", "germination_tests"), _required("day", Integer))

calibrations = _table(
    "calibrations",
    _required("camera", Text, index=True),
    _required("sha256", Text),
    Column("bench", Text),
)

captures = _table(
    "captures",
    Column("lot_id", ForeignKey("lots.id"), index=True),
    Column("collection", Text, index=True),
    _required("cultivar", Text),
    _required("origin", Text),
    _required("name", Text),
    _required("taken_on", Text),
    _required("sha256", Text),
    _required("histograms_sha256", Text),
    _required("ellipse", JSON),
    Column("calibration_sha256", Text),
    _required("gains", JSON),
    _required("device", JSON),
    _required("seeds", Integer),
    _required("simulated", Boolean),
    _required("withdrawn", Boolean, default=False),
)

capture_withdrawals = _table("capture_withdrawals", _refers("capture_id", "captures"), _required("reason", Text))

cultivar_models = _table(
    "cultivar_models",
    _required("name", Text),
    _required("name_key", Text, unique=True),
    _required("sha256", Text, unique=True),
    _required("card", JSON),
)

purity_tests = _table(
    "purity_tests",
    _refers("lot_id", "lots"),
    _refers("model_id", "cultivar_models", index=False),
    _required("label", Text),
    _required("limit_percent", Float),
    _required("simulated", Boolean),
)

identifications = _table(
    "identifications",
    _refers("test_id", "purity_tests"),
    _refers("capture_id", "captures", index=False),
    _required("number", Integer),
    Column("cultivar", Text),
    _required("nearest", Text),
    _required("probability", Float),
    Column("thumbnail_sha256", Text),
)

gauge_checks = _table("gauge_checks", _required("gauge", Text, index=True), _required("pins", JSON))

training_yams = _table(
    "training_yams",
    _required("collection", Text, index=True),
    _required("yam", JSON),
    _required("simulated", Boolean),
    _required("withdrawn", Boolean, default=False),
)

training_corrections = _table(
    "training_corrections",
    _refers("training_yam_id", "training_yams"),
    _required("before", JSON),
    Column("after", JSON),
    _required("reason", Text),
)

shape_models = _table("shape_models", _required("name", Text, unique=True), _required("sha256", Text, unique=True))

yams = _table(
    "yams",
    _refers("lot_id", "lots"),
    _required("name", Text),
    _required("measured", JSON),
    _required("plan", JSON),
    _required("run", JSON),
    _required("simulated", Boolean),
)

yam_events = _table(
    "yam_events",
    _refers("lot_id", "lots"),
    Column("yam_id", ForeignKey("yams.id")),
    _required("kind", Text),
    Column("number", Integer),
    Column("value", Float),
    _required("detail", Text),
)

reports = _table(
    "reports",
    _refers("lot_id", "lots"),
    _required("number", Integer),
    _required("identifier", Text),
    _required("reason", Text),
    _required("digest", JSON),
    _required("files", JSON),
    UniqueConstraint("lot_id", "number"),
)

trials = _table(
    "trials",
    _required("name", Text),
    _required("name_key", Text, unique=True),
    _required("scale", Text),
    _required("higher_is_better", Boolean),
    _required("checks", JSON),
    _required("simulated", Boolean),
)

trial_plots = _table(
    "trial_plots",
    _refers("trial_id", "trials"),
    *(_required(name, Text) for name in ("genotype", "label", "block", "environment", "location")),
)

trial_observations = _table(
    "trial_observations",
    _refers("trial_id", "trials"),
    _refers("plot_id", "trial_plots", index=False),
    *(_required(name, Text) for name in ("trait", "grader", "plant", "source")),
    Column("value", Float),
)

trial_events = _table(
    "trial_events", _refers("trial_id", "trials"), *(_required(name, Text) for name in ("action", "detail", "reason"))
)

grade_models = _table("grade_models", _required("species_key", Text, index=True), _required("sha256", Text))

forecasts = _table(
    "forecasts",
    _refers("lot_id", "lots"),
    _required("species_key", Text, index=True),
    _required("earlier_lots", JSON),
    Column("forecast", JSON),
    _required("software", Text),
)
