"""The trials' tables in the database. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Float, Text

from station.core.records.schema import refers, required, stamped_table

trials = stamped_table(
    "trials",
    required("name", Text),
    required("name_key", Text, unique=True),
    required("scale", Text),
    required("higher_is_better", Boolean),
    required("checks", JSON),
    required("simulated", Boolean),
)

trial_plots = stamped_table(
    "trial_plots",
    refers("trial_id", "trials"),
    *(required(name, Text) for name in ("genotype", "label", "block", "environment", "location")),
)

trial_observations = stamped_table(
    "trial_observations",
    refers("trial_id", "trials"),
    refers("plot_id", "trial_plots", index=False),
    *(required(name, Text) for name in ("trait", "grader", "plant", "source")),
    Column("value", Float),
)

trial_events = stamped_table(
    "trial_events", refers("trial_id", "trials"), *(required(name, Text) for name in ("action", "detail", "reason"))
)
