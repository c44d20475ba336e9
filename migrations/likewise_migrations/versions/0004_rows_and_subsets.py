"""Each run's row table, and the jobs and files of cleaning and selecting. Earlier runs have no rows."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0004"
down_revision = "0003"


def _owner(name: str, **options: Any) -> sa.Column[Any]:
    link = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Uuid(), link, **{"nullable": False, **options})


def upgrade() -> None:
    op.create_table(
        "row_blocks",
        _owner("evaluation", primary_key=True),
        sa.Column("side", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("figures", sa.LargeBinary(), nullable=False),
        sa.Column("texts", sa.LargeBinary(), nullable=False),
        _owner("team"),
    )
    op.create_table(
        "row_bitmaps",
        _owner("evaluation", primary_key=True),
        sa.Column("side", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("row_count", sa.Integer(), nullable=False),
        sa.Column("bits", sa.LargeBinary(), nullable=False),
        _owner("team"),
    )
    op.create_table(
        "subsets",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _owner("evaluation"),
        sa.Column("count", sa.Integer()),
        sa.Column("drop", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.Column("size", sa.BigInteger()),
        sa.Column("rows_kept", sa.Integer()),
        sa.Column("outcome", sa.JSON()),
        sa.Column("scored_id", sa.Uuid(), sa.ForeignKey("evaluations.id", ondelete="SET NULL")),
        _owner("team"),
        sa.UniqueConstraint("team_id", "idempotency_key"),
    )
    op.create_index("ix_subsets_evaluation_id_created_at_id", "subsets", ["evaluation_id", "created_at", "id"])
    op.create_index("ix_subsets_scored_id", "subsets", ["scored_id"])
    op.create_table(
        "subset_chunks",
        _owner("subset", primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        _owner("team"),
    )
    op.add_column("jobs", _owner("subset", nullable=True))
    op.create_index("ix_jobs_subset_id", "jobs", ["subset_id"])
    op.alter_column("jobs", "evaluation_id", nullable=True)
    op.create_check_constraint("ck_jobs_one_owner", "jobs", "num_nonnulls(evaluation_id, subset_id) = 1")
