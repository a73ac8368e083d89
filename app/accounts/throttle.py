"""Slowing the guessing of passwords."""

from fastapi import Request
from sqlalchemy.orm import Session

from app.accounts import service
from app.accounts.tables import Account
from app.web.rates import Rate, address_of

# The first is what a guesser meets. As it is by address, he does not lock the owner out.
_FOR_A_NAME_AT_AN_ADDRESS = Rate("10 per 15 minutes", "failed sign-ins")
_FOR_A_NAME = Rate("100 per hour", "failed sign-ins")
_AT_AN_ADDRESS = Rate("100 per 15 minutes", "failed sign-ins")


def with_password(db: Session, request: Request, name: str, password: str) -> Account | None:
    address, key = address_of(request), name.strip().lower()[:100]
    _AT_AN_ADDRESS.require_room(address)
    # Counted before the slow check, or guesses sent all at once would all be checked.
    _FOR_A_NAME_AT_AN_ADDRESS.spend(key, address)
    _FOR_A_NAME.spend(key)
    if (account := service.with_password(db, name, password)) is None:
        _AT_AN_ADDRESS.spend(address)
    else:
        _FOR_A_NAME_AT_AN_ADDRESS.forget(key, address)
        _FOR_A_NAME.forget(key)
    return account
