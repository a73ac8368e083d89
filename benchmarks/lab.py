"""A lab's server on loopback: the commands of docker-compose.yml, run without containers."""

import argparse
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import httpx2
import psutil
import yaml

from benchmarks import servers

DATABASES = ("sqlite", "postgresql")
COMPOSE = Path(__file__).parents[1] / "docker-compose.yml"


class Lab:
    """A process is named as its service, with a number after a space if there are several."""

    def __init__(self, home: Path, logs: Path, postgresql: servers.PostgreSQL | None) -> None:
        self.home, self.postgresql, self._logs = home, postgresql, logs
        self.port, redis_port = servers.free_port(), servers.free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._started_at: dict[str, str] = {}

        password = secrets.token_hex(12)
        text = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", COMPOSE.read_text())
        text = re.sub(r"\$\{\w+:\?.*?\}", password, text).replace("8000", str(self.port))
        text = text.replace("0.0.0.0", "127.0.0.1").replace("localhost", "127.0.0.1")
        text = text.replace("@redis:6379", f"@127.0.0.1:{redis_port}")
        self.services = yaml.safe_load(text)["services"]
        self.services["redis"]["command"] += ["--bind", "127.0.0.1", "--port", redis_port]

        self.environment = os.environ | self.services["web"]["environment"]
        self.environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PHONOSCOPE_HOME": str(home),
            "PHONOSCOPE_DATABASE_URL": postgresql.new_database() if postgresql else "",
            # All of the listeners come from one address.
            "PHONOSCOPE_REQUESTS_A_MINUTE": "0",
        }
        if not postgresql:
            self.environment["PHONOSCOPE_BROKER_URL"] = ""

    def start(self, name: str, core: int | None = None, **environment: str) -> None:
        command = self.services[name.split()[0]]["command"]
        self._started_at[name] = datetime.now(UTC).isoformat()
        pinned = [] if core is None else ["taskset", "--cpu-list", core]
        with (self._logs / name).open("ab") as log:
            self.processes[name] = subprocess.Popen(
                list(map(str, [*pinned, *command])),
                env=self.environment | environment,
                stdout=log,
                stderr=log,
            )

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def cpu_seconds(self, name: str) -> float:
        return float(sum(psutil.Process(self.processes[name].pid).cpu_times()[:2]))

    def log(self, name: str) -> list[Any]:
        lines = (self._logs / name).read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if re.match(r"\{.*\}\n", line)]

    def holds_a_job(self, name: str) -> bool:
        """By its log, since it was last started."""
        own = [line for line in self.log(name) if line["time"] > self._started_at[name]]
        return [line["message"] for line in own if "job" in line][-1:] == ["Job started"]

    def run(self, *command: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        words = list(map(str, command))
        ended = subprocess.run(words, env=self.environment, capture_output=True, text=True)
        require(not (check and ended.returncode), f"{words} failed: {ended.stderr}")
        return ended

    def health(self) -> Any:
        """None if nothing answers."""
        with suppress(httpx2.TransportError):
            return self._client.get(f"{self.address}/health").json()
        return None

    def serve(self) -> None:
        self.start("web")
        until(self.health)

    @cached_property
    def _client(self) -> httpx2.Client:
        fresh = httpx2.Limits(max_keepalive_connections=0)  # A kept one would outlive a kill.
        return httpx2.Client(
            base_url=f"{self.address}/api/v1", timeout=300, trust_env=False, limits=fresh
        )

    @cached_property
    def api(self) -> httpx2.Client:
        token = self.run("phonoscope", "token", "benchmark").stdout.strip()
        self._client.headers["Authorization"] = f"Bearer {token}"
        return self._client

    def get(self, path: str) -> Any:
        return self.api.get(path).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        return self.api.post(path, **body).raise_for_status().json()

    def upload(self, name: str, files: dict[str, bytes]) -> httpx2.Response:
        archive = {"files": ("corpus.zip", zipped(files))}
        return self.api.post("corpora", data={"name": name}, files=archive)

    def ended(self, job: Any) -> Any:
        def stopped() -> Any:
            now = self.get(f"jobs/{job['id']}")
            return now["state"] not in ("queued", "running") and now

        return until(stopped)


@contextmanager
def new_lab(database: str, inside: Path | None = None) -> Iterator[Lab]:
    """With PostgreSQL and Redis started, if it uses them. Its data lies in the folder `inside`."""
    with ExitStack() as stack:
        home, logs = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab-", dir=folder)))
            for folder in (inside, None)
        )
        postgresql = None
        if database == "postgresql":
            postgresql = stack.enter_context(servers.postgresql(inside=inside))
        lab = Lab(home, logs, postgresql)
        try:
            if postgresql:
                lab.start("redis")
            yield lab
        except BaseException:
            print(f"The logs are in {shutil.copytree(logs, f'{logs}-failed')}", file=sys.stderr)
            raise
        finally:
            for name in list(lab.processes):
                lab.kill(name)


def zipped(files: dict[str, bytes]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def recordings(data: Path, count: int) -> dict[str, bytes]:
    """Utterances of speechocean762's training speakers, each with a transcript beside it."""
    from phonoscope.corpus.scan import scan

    everything, files = scan(data / "speechocean762" / "train").utterances, {}
    for each in everything[::4][:count] if 4 * count <= len(everything) else everything[:count]:
        files[f"{each.speaker}/{each.name}{each.recording.suffix}"] = each.recording.read_bytes()
        files[f"{each.speaker}/{each.name}.txt"] = each.transcript.encode()
    return files


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds speechocean762")
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    return parser


def until[Found](
    check: Callable[[], Found | None], seconds: float = 1200, pause: float = 0.2
) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := check()):
        require(time.monotonic() < deadline, f"waited {seconds} s in vain")
        time.sleep(pause)
    return found


def require(holds: object, failure: str) -> None:
    if not holds:
        raise AssertionError(failure)
