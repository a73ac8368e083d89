"""Commands that let people in, and shut them out."""

import sys
from typing import Annotated, Literal

import typer

from app.cli.output import remark

commands = typer.Typer()

NewRole = Annotated[
    Literal["admin", "researcher", "annotator"] | None,
    typer.Option(help="Of a new account. By default the first is an admin, the rest researchers."),
]


@commands.command()
def token(
    name: str,
    role: NewRole = None,
    label: Annotated[str, typer.Option(help="What it is for, shown on the account's page.")] = "",
) -> None:
    """Print a new API token for the account NAME, which is made if need be."""
    from app.accounts import service
    from app.database import writing

    with writing() as db:
        secret = service.issue(db, service.named(db, name, role), "token", label)
    print(secret)


@commands.command()
def password(name: str, role: NewRole = None) -> None:
    """Set the password of the account NAME, which is made if need be. Asks, or reads stdin."""
    from app.accounts import service
    from app.database import writing

    if sys.stdin.isatty():
        chosen = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    hashed = service.hashed(chosen)
    with writing() as db:
        service.set_password(db, service.named(db, name, role), hashed)
    remark(f"{name} can now sign in")


@commands.command()
def invite(
    name: str,
    role: NewRole = None,
    address: Annotated[
        str, typer.Option(help="Where they reach the service; by default, PHONOSCOPE_PUBLIC_URL.")
    ] = "",
) -> None:
    """Print a link at which NAME chooses a password. It works once, within a week."""
    from app.accounts import people
    from app.settings import settings

    address = address or settings().public_url or "http://127.0.0.1:8000"
    account, secret = people.invite(name, role)
    remark(f"Send this to {account.name} ({account.role}) alone:")
    print(f"{address.rstrip('/')}/invitations/{secret}")


@commands.command()
def accounts() -> None:
    """List the accounts, as TSV."""
    from app.accounts import people, service
    from app.database import reading
    from app.spreadsheets import to_csv

    with reading() as db:
        rows = [
            (each.name, each.role, bool(each.password_hash), len(service.tokens_of(db, each)))
            for each in people.everyone(db)
        ]
    print(to_csv(["name", "role", "has_password", "tokens"], rows, delimiter="\t"), end="")


@commands.command()
def role(name: str, role: Literal["admin", "researcher", "annotator", "disabled"]) -> None:
    """Change the role of the account NAME. A disabled account loses its tokens and sign-ins."""
    from app.accounts import people

    remark(f"{people.set_role(name, role).name} is now: {role}")


@commands.command()
def revoke(name: str) -> None:
    """Revoke every token, sign-in and invitation of the account NAME."""
    from app.accounts import people

    people.revoke_all(name)
    remark(f"Only a password now lets {name} in")
