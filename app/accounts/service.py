"""Making accounts, and giving and checking their secrets."""

import hashlib
import secrets
import threading
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import TypeAdapter
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from app.accounts.tables import Account, Credential, Role
from app.database import now, writing
from app.errors import Conflict, NotFound
from app.names import Name
from phonoscope.errors import PhonoscopeError

Kind = Literal["session", "token", "link", "invitation"]

LIFETIMES = {
    "session": timedelta(days=30),
    "link": timedelta(days=1),
    "invitation": timedelta(days=7),
}
SHORTEST_PASSWORD = 10
_hasher = PasswordHasher()
# Each check takes 64 MB, and a flood of sign-ins would otherwise take that in every thread.
_checking = threading.BoundedSemaphore(2)


def find(db: Session, name: str) -> Account | None:
    return db.scalar(select(Account).where(Account.name == name.strip().lower()))


def named(db: Session, name: str, role: Role | None = None) -> Account:
    """The account of this name; made, with no password, if need be. The first is the admin."""
    name = TypeAdapter(Name).validate_python(name).lower()
    if (account := find(db, name)) is None:
        account = Account(name=name, role=role or ("researcher" if _first_admin(db) else "admin"))
        db.add(account)
        db.flush()
    if account.role == "disabled" or role not in (None, account.role):
        raise Conflict(f"{name} has an account whose role is {account.role}; change that first")
    return account


def first_account(db: Session) -> Account:
    return _first_admin(db) or named(db, "admin")


def _first_admin(db: Session) -> Account | None:
    return db.scalar(select(Account).filter_by(role="admin").order_by(Account.id).limit(1))


def any_has_password(db: Session) -> bool:
    return (
        db.scalar(select(Account.id).where(Account.password_hash.is_not(None)).limit(1)) is not None
    )


def hashed(password: str) -> str:
    """Slow on purpose, so call it before a write begins."""
    if len(password) < SHORTEST_PASSWORD:
        raise PhonoscopeError(f"a password needs at least {SHORTEST_PASSWORD} characters")
    return _hasher.hash(password)


def set_password(db: Session, account: Account, password_hash: str) -> None:
    """Also signs the account out of every browser, and spends its links."""
    account.password_hash = password_hash
    db.execute(
        delete(Credential).where(Credential.account_id == account.id, Credential.kind != "token")
    )


def with_password(db: Session, name: str, password: str) -> Account | None:
    account = find(db, name)
    try:
        # An unknown name costs the same time as a wrong password.
        with _checking:
            _hasher.verify((account and account.password_hash) or _decoy_hash(), password)
    except VerificationError:
        return None
    return account if account and account.role != "disabled" else None


def issue(db: Session, account: Account, kind: Kind, label: str = "") -> str:
    secret = secrets.token_hex(24)
    db.execute(delete(Credential).where(Credential.expires_at < now()))
    db.add(
        Credential(
            digest=_digest(secret),
            kind=kind,
            label=label.strip() and TypeAdapter(Name).validate_python(label),
            account_id=account.id,
            expires_at=now() + LIFETIMES[kind] if kind in LIFETIMES else None,
        )
    )
    return secret


def holder(db: Session, secret: str, kind: Kind) -> Account | None:
    is_current = or_(Credential.expires_at.is_(None), Credential.expires_at > now())
    return db.scalar(
        select(Account)
        .join(Credential)
        .where(Credential.digest == _digest(secret), Credential.kind == kind, is_current)
        .where(Account.role != "disabled")
    )


def revoke(db: Session, secret: str) -> None:
    db.execute(delete(Credential).where(Credential.digest == _digest(secret)))


def tokens_of(db: Session, account: Account) -> Sequence[Credential]:
    own = select(Credential).filter_by(account_id=account.id, kind="token")
    return db.scalars(own.order_by(Credential.created_at)).all()


def revoke_token(account: Account, digest: str) -> None:
    with writing() as db:
        own = delete(Credential).filter_by(account_id=account.id, kind="token", digest=digest)
        if not db.scalar(own.returning(Credential.digest)):
            raise NotFound("you have no such token")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())
