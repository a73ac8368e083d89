"""The slower checks of `phonoscope doctor`, which follow those of the health endpoint."""

import stat
from collections.abc import Iterator
from datetime import UTC
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import func, select, text

from app import dialects, store
from app.corpora.tables import Utterance
from app.database import now, reading
from app.errors import Unavailable, one_line
from app.jobs.tables import Job
from app.models.loading import default_model
from app.operations import health
from app.settings import settings
from app.studies.tables import Clip
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.errors import PhonoscopeError


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "failed"]
    subject: str
    detail: str


def integrity() -> str:
    with reading() as db:
        if db.connection().dialect.name == "sqlite":
            if (found := db.scalar(text("PRAGMA quick_check"))) != "ok":
                raise PhonoscopeError(f"the database is damaged; restore a backup ({found})")
            return "no damage found"
        for name in ("fsync", "synchronous_commit"):
            if db.scalar(select(func.current_setting(name))) == "off":
                raise PhonoscopeError(f"PostgreSQL's {name} is off, so a crash can lose votes")
        if db.scalar(select(func.current_setting("server_encoding"))) != "UTF8":
            raise PhonoscopeError("the database's encoding must be UTF8")
    return "commits reach the disk"


def clock() -> str:
    with reading() as db:
        if db.connection().dialect.name == "sqlite":
            return "one machine"
        theirs = db.scalars(select(func.clock_timestamp())).one()
        apart = abs((theirs - now().replace(tzinfo=UTC)).total_seconds())
    if apart > settings().lease_seconds / 4:
        raise PhonoscopeError(f"{apart:.0f} s from the database's, so leases end wrongly; use NTP")
    return "agrees with the database's"


def privacy() -> str:
    if settings().home.stat().st_mode & stat.S_IRWXO:
        raise PhonoscopeError(
            f"other users can open the data folder; run chmod o= {settings().home}"
        )
    if settings().public_url.startswith("http:"):
        raise PhonoscopeError(
            "PHONOSCOPE_PUBLIC_URL is not https, so passwords travel in the clear"
        )
    return "the data folder is closed to other users"


def audio(read: bool) -> str:
    with reading() as db:
        recordings = db.scalars(select(Utterance.recording).distinct()).all()
        clips = db.scalars(select(Clip.audio).distinct()).all()
    paths = [store.path_of("recordings", key) for key in recordings]
    paths += [store.path_of("clips", key) for key in clips]
    if missing := [path for path in paths if not path.is_file()]:
        raise PhonoscopeError(
            f"{len(missing)} of {len(paths)} files are missing, such as {missing[0]};"
            " is this the database's own data folder?"
        )
    if read and (damaged := [path for path in paths if store.digest(path) != path.name]):
        raise PhonoscopeError(
            f"{len(damaged)} of {len(paths)} files are damaged, such as {damaged[0]};"
            " copy them from a backup"
        )
    return f"all {len(paths)} recordings and clips are {'whole' if read else 'there'}"


def jobs() -> str:
    with reading() as db:
        failed = db.scalars(select(Job).where(Job.state == "failed").order_by(Job.id)).all()
    if failed:
        raise PhonoscopeError(f"{len(failed)} failed; job {failed[-1].id}: {failed[-1].error}")
    return "none failed"


def model() -> str:
    default_model().hear(np.zeros(SAMPLE_RATE, np.float32))
    return "loads and runs"


# Commands work without workers, and the rest of these stop nothing either.
_ONLY_WARN = ("workers", "privacy", "jobs")


def examine(read_audio: bool = False) -> Iterator[Finding]:
    need_the_database: dict[str, health.Check] = {
        "workers": health.workers,
        "integrity": integrity,
        "clock": clock,
        "audio": lambda: audio(read_audio),
        "jobs": jobs,
    }
    checks = health.CHECKS | need_the_database | {"privacy": privacy, "model": model}
    has_database = True
    for subject, check in checks.items():
        if subject in need_the_database and not has_database:
            continue
        try:
            finding = Finding("ok", subject, check())
        except Exception as error:
            has_database &= subject != "database"
            verdict: Literal["warning", "failed"] = "warning" if subject in _ONLY_WARN else "failed"
            finding = Finding(verdict, subject, _with_cause(error))
        yield finding


def _with_cause(error: Exception) -> str:
    """What the database's driver said is kept from requests, as it names hosts and users."""
    if isinstance(error, Unavailable) and str(error) == dialects.UNREACHABLE and error.__cause__:
        return one_line(error.__cause__)
    return one_line(error)
