"""Running the web server, with its two workers beside it."""

import gc
import socket
import subprocess
import sys
import threading
import webbrowser

import uvicorn

from app.accounts import service as accounts
from app.database import writing
from app.web.application import create_app
from phonoscope.errors import PhonoscopeError

_RESTART_SECONDS = 2
# The workers' imports would compete with the first request.
_HEAD_START_SECONDS = 0.3


def serve(
    host: str, port: int, worker_command: list[str] | None, open_browser: bool = False
) -> None:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise PhonoscopeError(
            f"cannot listen on {host}, port {port}: {error.strerror}; try another --port"
        ) from error
    # asyncio turns Nagle's algorithm off only on its own sockets, and it would add 40 ms to a vote.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
        host, f"[{host}]" if ":" in host else host
    )
    address = f"http://{shown_host}:{listener.getsockname()[1]}"
    application = create_app()
    with writing() as db:
        needs_link = open_browser or not accounts.any_has_password(db)
        link = (
            f"{address}/sign-in/{accounts.issue(db, accounts.first_account(db), 'link')}"
            if needs_link
            else None
        )
    print(f"Phonoscope is at {address}", flush=True)
    if link:
        print(f"Sign in with this link, which works once: {link}", flush=True)
    if link and open_browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    stopping = threading.Event()
    for command in [worker_command, [*worker_command, "--short"]] if worker_command else ():
        threading.Thread(target=_keep_running, args=[command, stopping], daemon=True).start()
    # No access log: it would hold listeners' addresses and links.
    config = uvicorn.Config(
        application, access_log=False, log_level="warning", timeout_graceful_shutdown=5
    )
    # Otherwise the collector walks every imported module now and then, which stalls a request.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        uvicorn.Server(config).run(sockets=[listener])
    finally:
        stopping.set()


def _keep_running(command: list[str], stopping: threading.Event) -> None:
    stopping.wait(_HEAD_START_SECONDS)
    while not stopping.is_set():
        # In a session of its own it does not see Ctrl-C, and ends when this process's pipe closes.
        with subprocess.Popen(
            [*command, "--with-parent"], stdin=subprocess.PIPE, start_new_session=True
        ) as worker:
            status = worker.wait()
        print(f"The worker ended with status {status}; starting another", file=sys.stderr)
        stopping.wait(_RESTART_SECONDS)
