"""Commands that keep data safe, and that remove it."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from app.cli.output import remark, shown_progress
from phonoscope.errors import PhonoscopeError

if TYPE_CHECKING:
    from app.custody.removing import Kind

commands = typer.Typer()
erase = typer.Typer(help="Erase a person everywhere.", no_args_is_help=True)
commands.add_typer(erase, name="erase")

Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]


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


@erase.command("speaker")
def erase_speaker(corpus: str, name: str, yes: Yes = False) -> None:
    """Remove a speaker's audio and rows everywhere, and say which results change."""
    from app.corpora import service
    from app.database import reading

    with reading() as db:
        found = {s.name: s.id for s in service.speakers_of(db, service.named(db, corpus).id)}
    if name not in found:
        raise PhonoscopeError(f"{corpus} has no speaker {name!r}")
    _remove("speakers", found[name], yes)


@erase.command("listener")
def erase_listener(
    listener: Annotated[str, typer.Argument(help="A code such as L12, or a Prolific id.")],
    yes: Yes = False,
) -> None:
    """Remove a listener and their votes, and say which results change."""
    from sqlalchemy import select

    from app.database import reading
    from app.listening.tables import Listener

    with reading() as db:
        key = db.scalar(select(Listener.id).filter_by(prolific_pid=listener).limit(1))
    if not (key or re.fullmatch(r"[Ll]\d+", listener)):
        raise PhonoscopeError(f"no listener has the code or Prolific id {listener!r}")
    _remove("listeners", key or int(listener[1:]), yes)


@commands.command()
def delete(
    kind: Literal["corpus", "run", "study", "model", "experiment", "detector", "assessment"],
    which: Annotated[str, typer.Argument(help="A corpus's, model's or detector's name, or an id.")],
    yes: Yes = False,
) -> None:
    """Delete a thing and all that hangs on it, after saying what that is."""
    from sqlalchemy import select

    from app.corpora.tables import Corpus
    from app.database import reading
    from app.detectors.tables import Detector
    from app.models.tables import Model

    named: dict[str, type[Corpus | Model | Detector]]
    named = {"corpus": Corpus, "model": Model, "detector": Detector}
    if table := named.get(kind):
        with reading() as db:
            key = db.scalar(select(table.id).where(table.name == which))
    else:
        key = int(which) if which.isdecimal() else None
    if key is None:
        raise PhonoscopeError(f"no {kind} of yours has the {'name' if table else 'id'} {which!r}")
    plural = {"corpus": "corpora", "study": "studies"}.get(kind, f"{kind}s")
    _remove(cast("Kind", plural), key, yes)


@commands.command()
def clear(yes: Yes = False) -> None:
    """Remove the arrays and other stored files that nothing uses. No result changes."""
    from app.custody import unused

    found = unused.clear(confirmed=yes)
    if not found.goes:
        remark("Every stored file is in use")
        return
    print(found)
    if not yes:
        _require_consent()
        unused.clear(confirmed=True)
    remark("Done")


def _remove(kind: Kind, key: int, yes: bool) -> None:
    from app.custody import removing

    print(removing.remove(kind, key) if yes else removing.foresee(kind, key), flush=True)
    if not yes:
        _require_consent()
        removing.remove(kind, key)
    remark("Done")


def _require_consent() -> None:
    if not (sys.stdin.isatty() and typer.confirm("This cannot be undone. Go ahead?", err=True)):
        raise PhonoscopeError("nothing was removed; --yes goes ahead without asking")
