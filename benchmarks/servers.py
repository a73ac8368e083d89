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
from contextlib import contextmanager, suppress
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
    """It sorts text by English rules, as most installations do and SQLite does not."""

    def __init__(self, folder: str, durable: bool) -> None:
        if (programs := postgresql_programs()) is None:
            raise FileNotFoundError("PostgreSQL is not installed")
        port, password = free_port(), secrets.token_hex(12)
        self._address = f"postgresql://phonoscope:{password}@127.0.0.1:{port}"
        self._quietly: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        Path(folder, "password").write_text(password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._quietly["user"] = "nobody"
            shutil.chown(folder, "nobody")
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        access = ["--username=phonoscope", "--pwfile=password", "--auth=password"]
        initdb = [str(programs / "initdb"), "--no-sync", *locale, *access, "data"]
        subprocess.run(initdb, check=True, **self._quietly)
        self._command = [str(programs / "postgres"), "-D", "data", "-k", ""]
        self._command += ["-h", "127.0.0.1", "-p", str(port), *([] if durable else ["-F"])]
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> None:
        """Unless it runs. Returns once it answers."""
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                self._command, stderr=subprocess.DEVNULL, **self._quietly
            )
        while True:
            with suppress(psycopg.OperationalError):
                return self.execute("SELECT 1")
            if self._process.poll() is not None:
                raise ChildProcessError("PostgreSQL did not start")
            time.sleep(0.1)

    def stop(self) -> None:
        """At once, as a crash would."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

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
    with tempfile.TemporaryDirectory(prefix="postgresql-", dir=inside) as folder:
        server = PostgreSQL(folder, durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()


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
