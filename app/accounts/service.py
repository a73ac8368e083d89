"""Making accounts, and giving and checking their secrets."""

import hashlib
import secrets
from datetime import timedelta
from functools import cache
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import TypeAdapter
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from app.accounts.tables import Account, Credential
from app.database import now
from app.names import Name
from phonoscope.errors import PhonoscopeError

Kind = Literal["session", "token", "link"]

LIFETIMES = {"session": timedelta(days=30), "link": timedelta(days=1)}
SHORTEST_PASSWORD = 10
_hasher = PasswordHasher()


def named(db: Session, name: str) -> Account:
    """The account of this name; made, with no password, if need be. The first is the admin."""
    name = TypeAdapter(Name).validate_python(name).lower()
    account = db.scalar(select(Account).where(Account.name == name))
    if account is None:
        account = Account(
            name=name, role="researcher" if db.scalar(select(Account.id).limit(1)) else "admin"
        )
        db.add(account)
        db.flush()
    return account


def first_account(db: Session) -> Account:
    return db.scalar(select(Account).order_by(Account.id).limit(1)) or named(db, "admin")


def any_has_password(db: Session) -> bool:
    return (
        db.scalar(select(Account.id).where(Account.password_hash.is_not(None)).limit(1)) is not None
    )


def set_password(db: Session, account: Account, password: str) -> None:
    """Also signs the account out of every browser."""
    if len(password) < SHORTEST_PASSWORD:
        raise PhonoscopeError(f"a password needs at least {SHORTEST_PASSWORD} characters")
    account.password_hash = _hasher.hash(password)
    db.execute(
        delete(Credential).where(Credential.account_id == account.id, Credential.kind != "token")
    )


def with_password(db: Session, name: str, password: str) -> Account | None:
    account = db.scalar(select(Account).where(Account.name == name.strip().lower()))
    try:
        # An unknown name costs the same time as a wrong password.
        _hasher.verify((account and account.password_hash) or _decoy_hash(), password)
    except VerificationError:
        return None
    return account


def issue(db: Session, account: Account, kind: Kind) -> str:
    secret = secrets.token_hex(24)
    expires_at = now() + LIFETIMES[kind] if kind in LIFETIMES else None
    db.execute(delete(Credential).where(Credential.expires_at < now()))
    db.add(
        Credential(digest=_digest(secret), kind=kind, account_id=account.id, expires_at=expires_at)
    )
    return secret


def holder(db: Session, secret: str, kind: Kind) -> Account | None:
    is_current = or_(Credential.expires_at.is_(None), Credential.expires_at > now())
    return db.scalar(
        select(Account)
        .join(Credential)
        .where(Credential.digest == _digest(secret), Credential.kind == kind, is_current)
    )


def revoke(db: Session, secret: str) -> None:
    db.execute(delete(Credential).where(Credential.digest == _digest(secret)))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())
