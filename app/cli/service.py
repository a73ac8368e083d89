"""Commands that run the service and let people into it."""

import os
import sys
from typing import Annotated

import typer

from app.cli.output import remark, shown_progress

commands = typer.Typer()

Host = Annotated[
    str, typer.Option(help="Address to listen on. The default admits only this machine.")
]
Port = Annotated[int, typer.Option(min=0, max=65535)]
# -P: a folder named "app" or "worker" where the user stands must not be imported.
_WORKER = [sys.executable, "-P", "-m", "worker"]


@commands.command()
def demo(
    serve: Annotated[bool, typer.Option(help="Then open it in the browser.")] = True,
    host: Host = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Make a synthetic corpus, a finished run and an open study."""
    from app import serving
    from app.demo.setup import set_up_demo

    with shown_progress() as progress:
        study = set_up_demo(progress)
    print(
        f"The demo (synthetic speech) is ready: run {study.run_id}, study {study.id}, listeners"
        f" at /listen/{study.link}"
    )
    if serve:
        serving.serve(host, port, _WORKER, open_browser=True)


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    worker: Annotated[bool, typer.Option(help="Start two workers too.")] = True,
) -> None:
    """Start the pages, REST, a worker for jobs and one for short requests."""
    from app import serving

    serving.serve(host, port, _WORKER if worker else None)


@commands.command()
def worker(
    short: Annotated[
        bool, typer.Option("--short", help="Answer short requests only, with the model loaded.")
    ] = False,
) -> None:
    """Start one more worker for background jobs."""
    from app.database import engine

    engine()  # A bad setting fails here, in one line.
    remark("Waiting for short requests" if short else "Waiting for jobs")
    os.execv(sys.executable, [*_WORKER, "--short"] if short else _WORKER)


@commands.command()
def token(name: str) -> None:
    """Print a new API token for the account NAME, which is made if need be."""
    from app.accounts import service as accounts
    from app.database import writing

    with writing() as db:
        secret = accounts.issue(db, accounts.named(db, name), "token")
    print(secret)


@commands.command()
def password(name: str) -> None:
    """Set the password of the account NAME, which is made if need be. Asks, or reads stdin."""
    from app.accounts import service as accounts
    from app.database import writing

    if sys.stdin.isatty():
        chosen = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    with writing() as db:
        accounts.set_password(db, accounts.named(db, name), chosen)
    remark(f"{name} can now sign in")
