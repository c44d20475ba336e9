"""Utility and coverage, to list, sort and compare runs by. Earlier runs have neither."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("utility", "coverage"):
        op.add_column("evaluations", sa.Column(name, sa.Double()))
        sort_key = sa.text(f"coalesce({name}, '-1'::double precision)")
        op.create_index(f"ix_evaluations_by_{name}", "evaluations", ["project_id", sort_key, "id"])
    op.add_column("evaluations", sa.Column("figures", postgresql.JSONB()))
    op.add_column("outcomes", sa.Column("noise", sa.JSON()))
