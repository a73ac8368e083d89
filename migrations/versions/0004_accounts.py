"""Tokens have labels, so that their holder knows which to revoke."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("credentials", sa.Column("label", sa.String(), nullable=False, server_default=""))
