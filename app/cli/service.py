"""Commands that run the service and look after it."""

import json
import os
import sys
from typing import Annotated

import typer

from app.cli.output import AsJson, remark, shown_progress
from phonoscope.errors import PhonoscopeError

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
    if sys.stderr.isatty():  # Anywhere else it is the log, which holds only JSON.
        remark("Waiting for short requests" if short else "Waiting for jobs")
    os.execv(sys.executable, [*_WORKER, "--short"] if short else _WORKER)


@commands.command()
def doctor(
    as_json: AsJson = False,
    audio: Annotated[
        bool, typer.Option("--audio", help="Also read all stored audio, to find damage.")
    ] = False,
    worker: Annotated[
        bool, typer.Option("--worker", help="Only check that a worker on this machine is alive.")
    ] = False,
) -> None:
    """Check the database, data folder, broker, workers and model, and say what to mend."""
    if worker:
        from app.operations.health import workers

        print(workers(on_this_machine=True))
        return
    import app.tables  # noqa: F401
    from app.operations.doctor import examine

    findings = []
    for finding in examine(audio):
        findings.append(finding)
        if not as_json:
            print(f"{finding.verdict:8}{finding.subject:13}{finding.detail}", flush=True)
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings], indent=2))
    if failed := [finding.subject for finding in findings if finding.verdict == "failed"]:
        raise PhonoscopeError(f"these checks failed: {', '.join(failed)}")
