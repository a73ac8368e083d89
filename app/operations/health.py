"""Quick checks of what the service needs. Each returns what it found, or raises why it failed."""

import tempfile
from collections.abc import Callable

from sqlalchemy import func, select

from app import store
from app.database import reading
from app.jobs import broker
from app.jobs.heartbeat import living_workers
from app.settings import settings
from phonoscope.errors import PhonoscopeError

Check = Callable[[], str]


def database() -> str:
    with reading() as db:
        db.scalar(select(func.now()))
        dialect = db.connection().dialect
    return f"{dialect.name} {'.'.join(map(str, dialect.server_version_info or ()))}"


def data_folder() -> str:
    store.require_space()
    with tempfile.TemporaryFile(dir=settings().home):
        return f"{settings().home}, {store.space().free / 1e9:.1f} GB free"


def workers(on_this_machine: bool = False) -> str:
    with reading() as db:
        living = living_workers(db, on_this_machine)
    if not (any(living.values()) if on_this_machine else living["long"]):
        raise PhonoscopeError("no worker is running; `phonoscope serve` starts two")
    return f"{living['long']} for jobs, {living['short']} for short requests"


CHECKS: dict[str, Check] = {
    "database": database,
    "data folder": data_folder,
    "broker": broker.reach,
    "workers": workers,
}


def passes(check: Check) -> bool:
    try:
        check()
    except Exception:
        return False
    return True
