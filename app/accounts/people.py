"""What an admin does to accounts: invite, change a role, and shut out."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.accounts import service
from app.accounts.tables import Account, Credential, Role
from app.database import writing
from app.errors import Conflict, NotFound


def everyone(db: Session) -> Sequence[Account]:
    return db.scalars(select(Account).order_by(Account.name)).all()


def existing(db: Session, name: str) -> Account:
    if (account := service.find(db, name)) is None:
        raise NotFound(f"there is no account named {name!r}")
    return account


def invite(name: str, role: Role | None) -> tuple[Account, str]:
    """Gives the secret of a link that sets the password, which also serves one who forgot it."""
    with writing() as db:
        account = service.named(db, name, role)
        db.execute(delete(Credential).filter_by(account_id=account.id, kind="invitation"))
        return account, service.issue(db, account, "invitation")


def set_role(name: str, role: Role) -> Account:
    """Annotations keep their author, so an account is disabled and never deleted."""
    with writing() as db:
        account = existing(db, name)
        admins = db.scalars(select(Account.id).filter_by(role="admin")).all()
        if role != "admin" and list(admins) == [account.id]:
            raise Conflict(f"{account.name} is the only admin; make another first")
        account.role = role
        if role == "disabled":
            db.execute(delete(Credential).filter_by(account_id=account.id))
    return account


def revoke_all(name: str) -> None:
    """Its tokens, sign-ins and unused links. Its password stays."""
    with writing() as db:
        db.execute(delete(Credential).filter_by(account_id=existing(db, name).id))
