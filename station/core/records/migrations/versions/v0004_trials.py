"""Field trials, with their plots, observations and history."""

import sqlalchemy as sa

from station.core.records.migrations.steps import create_table

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    def texts(*names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text, nullable=False) for name in names]

    def trial() -> sa.Column[int]:
        return sa.Column("trial_id", sa.Integer, sa.ForeignKey("trials.id"), nullable=False, index=True)

    create_table(
        "trials",
        *texts("name", "scale"),
        sa.Column("name_key", sa.Text, nullable=False, unique=True),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("higher_is_better", "simulated")),
        sa.Column("checks", sa.JSON, nullable=False),
    )
    create_table("trial_plots", trial(), *texts("genotype", "label", "block", "environment", "location"))
    create_table(
        "trial_observations",
        trial(),
        sa.Column("plot_id", sa.Integer, sa.ForeignKey("trial_plots.id"), nullable=False),
        *texts("trait", "grader", "plant", "source"),
        sa.Column("value", sa.Float),
    )
    create_table("trial_events", trial(), *texts("action", "detail", "reason"))
