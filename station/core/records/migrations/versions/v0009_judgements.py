"""The premises of reported verdicts; purity limits that follow the species; grades given with the result known."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

from station.core.records.migrations.steps import create_table

revision = "0009"
down_revision = "0008"

_events = sa.table("events", sa.column("id"), sa.column("lot_id"), sa.column("action"), sa.column("recorded_at"))
_grades = sa.table(
    "grades", sa.column("id"), sa.column("lot_id"), sa.column("recorded_at"), sa.column("result_known", sa.Boolean)
)


def upgrade() -> None:
    create_table(
        "judgements",
        sa.Column("lot_id", sa.Integer, sa.ForeignKey("lots.id"), nullable=False, index=True),
        sa.Column("premises", sa.JSON, nullable=False),
        sa.Column("verdicts", sa.JSON, nullable=False),
    )
    op.add_column("purity_tests", sa.Column("follows_species", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("grades", sa.Column("result_known", sa.Boolean, nullable=False, server_default=sa.false()))
    _mark_grades_after_reopening()


def _mark_grades_after_reopening() -> None:
    connection = op.get_bind()
    reopenings = sa.select(_events.c.lot_id, _events.c.recorded_at).where(_events.c.action == "Reopened grading")
    for lot_id, reopened_at in connection.execute(reopenings).all():
        grades = connection.execute(sa.select(_grades.c.id, _grades.c.recorded_at).where(_grades.c.lot_id == lot_id))
        later = [
            {"grade_id": grade_id}
            for grade_id, given_at in grades
            if datetime.fromisoformat(given_at) > datetime.fromisoformat(reopened_at)
        ]
        if later:
            marking = sa.update(_grades).where(_grades.c.id == sa.bindparam("grade_id")).values(result_known=True)
            connection.execute(marking, later)
