"""Assessments of recordings and corpora, and users' detectors."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "assessments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("gender", sa.String(), nullable=True),
        sa.Column("audio", sa.String(), nullable=False),
        sa.Column("teacher_audio", sa.String(), nullable=True),
        sa.Column("teacher", sa.JSON(), nullable=True),
        sa.Column("words", sa.JSON(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("provenance", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assessments")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "corpus_assessments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("provenance", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _cascading("corpus_assessments", "corpus_id", "corpora"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_corpus_assessments")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "token_scores",
        sa.Column("assessment_id", sa.Integer(), nullable=False),
        sa.Column("token_id", sa.Integer(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("heard_as", sa.String(), nullable=True),
        sa.Column("word_mispronounced", sa.Boolean(), nullable=False),
        _cascading("token_scores", "assessment_id", "corpus_assessments"),
        _cascading("token_scores", "token_id", "tokens"),
        sa.PrimaryKeyConstraint("assessment_id", "token_id", name=op.f("pk_token_scores")),
    )
    op.create_index(op.f("ix_token_scores_token_id"), "token_scores", ["token_id"])
    op.create_table(
        "detectors",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("unit", sa.String(), nullable=False),
        sa.Column("frames", sa.String(), nullable=True),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("weights", sa.String(), nullable=False),
        sa.Column("mixture", sa.String(), nullable=True),
        sa.Column("max_misfit", sa.Double(), nullable=True),
        sa.Column("synthetic", sa.Boolean(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("provenance", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_detectors")),
        sa.UniqueConstraint("name", name=op.f("uq_detectors_name")),
        sqlite_autoincrement=True,
    )


def _cascading(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{parent}.id"], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE"
    )
