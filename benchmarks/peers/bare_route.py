"""A FastAPI route that commits one row for each request, and does nothing else."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from psycopg_pool import AsyncConnectionPool
from pydantic import BaseModel

_TABLE = "CREATE TABLE bare_votes (trial TEXT, option TEXT, replays INT, response_ms INT)"
_INSERT = "INSERT INTO bare_votes VALUES (?, ?, ?, ?)"
_URL = os.environ["PHONOSCOPE_DATABASE_URL"]


class Ballot(BaseModel):
    trial: str
    option: str
    replays: int
    response_ms: int


@asynccontextmanager
async def _connected(app: FastAPI) -> AsyncIterator[None]:
    if _URL:
        async with AsyncConnectionPool(_URL, min_size=10, kwargs={"autocommit": True}) as pool:

            async def on_postgresql(statement: str, *values: object) -> Any:
                async with pool.connection() as connection:
                    return await connection.execute(statement.replace("?", "%s"), values)

            app.state.execute = on_postgresql
            await on_postgresql(_TABLE)
            yield
    else:
        # SQLite has one writer, so threads would only add their cost.
        db = sqlite3.connect(Path(os.environ["PHONOSCOPE_HOME"], "bare.db"), isolation_level=None)
        db.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; {_TABLE}")

        async def on_sqlite(statement: str, *values: object) -> Any:
            return db.execute(statement, values)

        app.state.execute = on_sqlite
        yield


app = FastAPI(lifespan=_connected)


@app.post("/listen/{key}/answers")
async def vote(key: str, ballot: Ballot) -> Any:
    await app.state.execute(_INSERT, *ballot.model_dump().values())
    return {"key": key, "trial": ballot.trial, "sounds": []}


@app.get("/health")
async def count() -> Any:
    counted = (await app.state.execute("SELECT count(*) FROM bare_votes")).fetchone()
    return {"votes": (await counted if asyncio.iscoroutine(counted) else counted)[0]}
