from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.database import STABLE_IDS, CreatedAt, Key, Table

Role = Literal["admin", "researcher", "annotator", "disabled"]
ROLES = get_args(Role)


class Account(Table):
    __tablename__ = "accounts"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]  # see Role
    password_hash: Mapped[str | None]
    created_at: Mapped[CreatedAt]

    @property
    def is_researcher(self) -> bool:
        return self.role in ("admin", "researcher")


class Credential(Table):
    """A secret that stands for an account. Only its hash is kept."""

    __tablename__ = "credentials"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]  # session, token, link or invitation
    label: Mapped[str] = mapped_column(server_default="")  # what a token is for
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"))
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime | None]

    account: Mapped[Account] = relationship()
