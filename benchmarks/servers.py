"""Real PostgreSQL and Redis servers on loopback, for the tests and the benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def postgresql_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).parent if found else None


class PostgreSQL:
    def __init__(self, port: int, password: str) -> None:
        self._address = f"postgresql://phonoscope:{password}@127.0.0.1:{port}"

    def execute(self, statement: str) -> None:
        with psycopg.connect(f"{self._address}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, copy_of: str = "/template1") -> str:
        """Its URL. `copy_of` is the URL of another."""
        name = f"phonoscope_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return f"{self._address}/{name}"

    def drop(self, url: str) -> None:
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@contextmanager
def postgresql(durable: bool = True, inside: Path | None = None) -> Iterator[PostgreSQL]:
    """It sorts text by English rules, as most installations do and SQLite does not."""
    if (programs := postgresql_programs()) is None:
        raise FileNotFoundError("PostgreSQL is not installed")
    port, password = free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory(prefix="postgresql-", dir=inside) as folder:
        quietly: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        Path(folder, "password").write_text(password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            quietly["user"] = "nobody"
            shutil.chown(folder, "nobody")
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        access = ["--username=phonoscope", "--pwfile=password", "--auth=password"]
        subprocess.run(
            [programs / "initdb", "--no-sync", *locale, *access, "data"], check=True, **quietly
        )
        options = [
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
            *([] if durable else ["-F"]),
        ]
        command = [str(programs / "postgres"), *options]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **quietly) as process:
            try:
                server = PostgreSQL(port, password)
                while not _answers(server):
                    if process.poll() is not None:
                        raise ChildProcessError("PostgreSQL did not start")
                    time.sleep(0.1)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)


def _answers(server: PostgreSQL) -> bool:
    try:
        server.execute("SELECT 1")
    except psycopg.OperationalError:
        return False
    return True


def redis_command(port: int) -> list[str]:
    """It keeps nothing on disk, so a kill loses all that it holds."""
    return ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]


@contextmanager
def redis() -> Iterator[str]:
    """Its URL."""
    port = free_port()
    with subprocess.Popen(redis_command(port), stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout or () if "Ready to accept" in line)
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.kill()
