"""The first schema"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", "label", name=op.f("pk_counters")),
    )
    op.create_table(
        "teams",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("retention_days", sa.Integer(), nullable=True),
        sa.Column("webhook_secret", sa.Text(), nullable=False),
        sa.Column("served_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teams")),
        sa.UniqueConstraint("name", name=op.f("uq_teams_name")),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("has_model", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_workers")),
    )
    op.create_table(
        "audit_events",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("token_id", sa.Uuid(), nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_audit_events_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_events")),
    )
    op.create_index(
        op.f("ix_audit_events_team_id_created_at_id"), "audit_events", ["team_id", "created_at", "id"], unique=False
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("used_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_datasets_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_datasets")),
        sa.UniqueConstraint("team_id", "digest", name=op.f("uq_datasets_team_id_digest")),
        sa.UniqueConstraint("team_id", "name", name=op.f("uq_datasets_team_id_name")),
    )
    op.create_table(
        "projects",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("baseline_id", sa.Uuid(), nullable=True),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_projects_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_projects")),
        sa.UniqueConstraint("team_id", "name", name=op.f("uq_projects_team_id_name")),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_tokens_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tokens")),
        sa.UniqueConstraint("digest", name=op.f("uq_tokens_digest")),
    )
    op.create_table(
        "dataset_chunks",
        sa.Column("dataset_id", sa.Uuid(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_dataset_chunks_dataset_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_dataset_chunks_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dataset_id", "position", name=op.f("pk_dataset_chunks")),
    )
    op.create_table(
        "evaluations",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("project_id", sa.Uuid(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("tags", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("parameters", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("sides", sa.JSON(), nullable=False),
        sa.Column("reference_id", sa.Uuid(), nullable=True),
        sa.Column("synthetic_id", sa.Uuid(), nullable=True),
        sa.Column("holdout_id", sa.Uuid(), nullable=True),
        sa.Column("webhook", sa.Text(), nullable=True),
        sa.Column("idempotency_key", sa.Text(), nullable=True),
        sa.Column("request_digest", sa.LargeBinary(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("score_low", sa.Double(), nullable=True),
        sa.Column("score_high", sa.Double(), nullable=True),
        sa.Column("semantic", sa.Double(), nullable=True),
        sa.Column("structure", sa.Double(), nullable=True),
        sa.Column("findings", postgresql.ARRAY(sa.Text()), nullable=True),
        sa.Column("series", sa.Text(), nullable=True),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["holdout_id"], ["datasets.id"], name=op.f("fk_evaluations_holdout_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_evaluations_project_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reference_id"], ["datasets.id"], name=op.f("fk_evaluations_reference_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["synthetic_id"], ["datasets.id"], name=op.f("fk_evaluations_synthetic_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_evaluations_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_evaluations")),
        sa.UniqueConstraint("team_id", "idempotency_key", name=op.f("uq_evaluations_team_id_idempotency_key")),
    )
    op.create_index(
        "ix_evaluations_by_model",
        "evaluations",
        ["project_id", sa.literal_column("coalesce(model, '')"), "id"],
        unique=False,
    )
    op.create_index("ix_evaluations_by_run", "evaluations", ["project_id", "run", "id"], unique=False)
    op.create_index(
        "ix_evaluations_by_score",
        "evaluations",
        ["project_id", sa.literal_column("coalesce(score, '-1'::double precision)"), "id"],
        unique=False,
    )
    op.create_index(
        "ix_evaluations_by_semantic",
        "evaluations",
        ["project_id", sa.literal_column("coalesce(semantic, '-1'::double precision)"), "id"],
        unique=False,
    )
    op.create_index(
        "ix_evaluations_by_structure",
        "evaluations",
        ["project_id", sa.literal_column("coalesce(structure, '-1'::double precision)"), "id"],
        unique=False,
    )
    op.create_index(op.f("ix_evaluations_holdout_id"), "evaluations", ["holdout_id"], unique=False)
    op.create_index(
        op.f("ix_evaluations_parameters"),
        "evaluations",
        ["parameters"],
        unique=False,
        postgresql_using="gin",
        postgresql_ops={"parameters": "jsonb_path_ops"},
    )
    op.create_index(
        op.f("ix_evaluations_project_id_created_at_id"), "evaluations", ["project_id", "created_at", "id"], unique=False
    )
    op.create_index(
        op.f("ix_evaluations_project_id_series_score"), "evaluations", ["project_id", "series", "score"], unique=False
    )
    op.create_index(
        op.f("ix_evaluations_project_id_status_created_at_id"),
        "evaluations",
        ["project_id", "status", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_evaluations_project_id_verdict_created_at_id"),
        "evaluations",
        ["project_id", "verdict", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_evaluations_reference_id"), "evaluations", ["reference_id"], unique=False)
    op.create_index(op.f("ix_evaluations_synthetic_id"), "evaluations", ["synthetic_id"], unique=False)
    op.create_index(
        op.f("ix_evaluations_tags"),
        "evaluations",
        ["tags"],
        unique=False,
        postgresql_using="gin",
        postgresql_ops={"tags": "jsonb_path_ops"},
    )
    op.create_index(
        op.f("ix_evaluations_team_id_created_at_id"), "evaluations", ["team_id", "created_at", "id"], unique=False
    )
    op.create_index(op.f("ix_evaluations_team_id_score"), "evaluations", ["team_id", "score"], unique=False)
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("token_id", sa.Uuid(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_sign_ins_team_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"], name=op.f("fk_sign_ins_token_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_sign_ins")),
    )
    op.create_table(
        "vectors",
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("dataset_id", sa.Uuid(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_vectors_dataset_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_vectors_team_id"), ondelete="CASCADE"),
        sa.UniqueConstraint("team_id", "engine", "key", name=op.f("uq_vectors_team_id_engine_key")),
    )
    op.create_index(op.f("ix_vectors_dataset_id"), "vectors", ["dataset_id"], unique=False)
    op.create_table(
        "memo_chunks",
        sa.Column("dataset_id", sa.Uuid(), nullable=False),
        sa.Column("maker", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_memo_chunks_dataset_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_memo_chunks_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dataset_id", "maker", "name", "position", name=op.f("pk_memo_chunks")),
    )
    op.create_table(
        "deliveries",
        sa.Column("evaluation_id", sa.Uuid(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["evaluation_id"], ["evaluations.id"], name=op.f("fk_deliveries_evaluation_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_deliveries_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("evaluation_id", name=op.f("pk_deliveries")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("evaluation_id", sa.Uuid(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False
        ),
        sa.Column("due_at", sa.DateTime(timezone=True), server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("shard_count", sa.Integer(), nullable=False),
        sa.Column("is_shard", sa.Boolean(), nullable=False),
        sa.Column("shard", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["evaluation_id"], ["evaluations.id"], name=op.f("fk_jobs_evaluation_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_jobs_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_evaluation_id"), "jobs", ["evaluation_id"], unique=False)
    op.create_index(
        op.f("ix_jobs_team_id_is_shard_created_at"),
        "jobs",
        ["team_id", "is_shard", "created_at"],
        unique=False,
        postgresql_where=sa.text("state = 'queued'"),
    )
    op.create_index(
        op.f("ix_jobs_team_id_lease_until"),
        "jobs",
        ["team_id", "lease_until"],
        unique=False,
        postgresql_where=sa.text("state = 'running'"),
    )
    op.create_table(
        "outcomes",
        sa.Column("evaluation_id", sa.Uuid(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.Column("charts", sa.JSON(), nullable=False),
        sa.Column("replicates", sa.LargeBinary(), nullable=False),
        sa.Column("report", sa.LargeBinary(), nullable=False),
        sa.Column("evidence", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("recipe", sa.LargeBinary(), nullable=False),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["evaluation_id"], ["evaluations.id"], name=op.f("fk_outcomes_evaluation_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_outcomes_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("evaluation_id", name=op.f("pk_outcomes")),
    )
    op.create_index(op.f("ix_outcomes_recipe"), "outcomes", ["recipe"], unique=False)
    op.create_table(
        "statistics",
        sa.Column("evaluation_id", sa.Uuid(), nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("row_count", sa.Integer(), nullable=False),
        sa.Column("column_count", sa.Integer(), nullable=False),
        sa.Column("missing_values", sa.Integer(), nullable=False),
        sa.Column("unique_values", sa.Integer(), nullable=False),
        sa.Column("average_character_count", sa.Double(), nullable=False),
        sa.Column("average_word_count", sa.Double(), nullable=False),
        sa.Column("average_sentence_count", sa.Double(), nullable=False),
        sa.Column("average_words_per_sentence", sa.Double(), nullable=False),
        sa.Column("average_characters_per_word", sa.Double(), nullable=False),
        sa.Column("training_lines_duplicated", sa.Integer(), nullable=True),
        sa.Column("team_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["evaluation_id"], ["evaluations.id"], name=op.f("fk_statistics_evaluation_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_statistics_team_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("evaluation_id", "side", name=op.f("pk_statistics")),
    )
    op.create_index(
        op.f("ix_statistics_team_id_average_character_count"),
        "statistics",
        ["team_id", "average_character_count"],
        unique=False,
    )
    op.create_index(
        op.f("ix_statistics_team_id_average_characters_per_word"),
        "statistics",
        ["team_id", "average_characters_per_word"],
        unique=False,
    )
    op.create_index(
        op.f("ix_statistics_team_id_average_sentence_count"),
        "statistics",
        ["team_id", "average_sentence_count"],
        unique=False,
    )
    op.create_index(
        op.f("ix_statistics_team_id_average_word_count"), "statistics", ["team_id", "average_word_count"], unique=False
    )
    op.create_index(
        op.f("ix_statistics_team_id_average_words_per_sentence"),
        "statistics",
        ["team_id", "average_words_per_sentence"],
        unique=False,
    )
    op.create_index(op.f("ix_statistics_team_id_column_count"), "statistics", ["team_id", "column_count"], unique=False)
    op.create_index(
        op.f("ix_statistics_team_id_missing_values"), "statistics", ["team_id", "missing_values"], unique=False
    )
    op.create_index(op.f("ix_statistics_team_id_row_count"), "statistics", ["team_id", "row_count"], unique=False)
    op.create_index(
        op.f("ix_statistics_team_id_training_lines_duplicated"),
        "statistics",
        ["team_id", "training_lines_duplicated"],
        unique=False,
    )
    op.create_index(
        op.f("ix_statistics_team_id_unique_values"), "statistics", ["team_id", "unique_values"], unique=False
    )
    op.create_foreign_key(
        "fk_projects_baseline_id", "projects", "evaluations", ["baseline_id"], ["id"], ondelete="SET NULL"
    )
    # Compressing would make uploads four times as slow, and vectors and hashes do not shrink.
    for table in ("dataset_chunks", "vectors", "memo_chunks"):
        op.execute(f"ALTER TABLE {table} ALTER content SET STORAGE EXTERNAL")
