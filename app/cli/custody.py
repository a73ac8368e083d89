"""Commands that keep data safe, and that remove it."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import remark, shown_progress

commands = typer.Typer()


@commands.command()
def backup(file: Path) -> None:
    """Write the database and the stored files to FILE, a zip. The service may go on running."""
    from app.custody.backup import back_up

    with shown_progress() as progress:
        manifest = back_up(file, progress)
    remark(f"Wrote {file}: the database and {manifest.files} files")


@commands.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Lose the data that is here.")] = False,
) -> None:
    """Fill an empty data folder and database from a backup of either kind of database."""
    from app.custody import restoring

    with shown_progress() as progress:
        manifest = restoring.restore(file, progress, replace)
    remark(f"Restored the data as it was at {manifest.made_at:%Y-%m-%d %H:%M} UTC")
