from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.database import STABLE_IDS, CreatedAt, Key, Table


class Account(Table):
    __tablename__ = "accounts"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]  # admin or researcher
    password_hash: Mapped[str | None]
    created_at: Mapped[CreatedAt]


class Credential(Table):
    """A secret that stands for an account. Only its hash is kept."""

    __tablename__ = "credentials"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]  # session, token or link
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"))
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime | None]

    account: Mapped[Account] = relationship()
