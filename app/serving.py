"""Running the web server, with its two workers beside it."""

import gc
import logging
import socket
import subprocess
import threading
import webbrowser

import uvicorn
from starlette.types import ASGIApp

from app.accounts import service as accounts
from app.database import reading, writing
from app.operations.logs import start_logging
from app.operations.metrics import Observed
from app.operations.proxy import AtPublicAddress
from app.settings import settings
from app.web.application import create_app
from phonoscope.errors import PhonoscopeError

log = logging.getLogger(__name__)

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
    start_logging("web")
    application: ASGIApp = create_app()
    if public_url := settings().public_url:
        application = AtPublicAddress(application, public_url)
        print(f"Phonoscope is at {public_url}, through {address}", flush=True)
        with reading() as db:
            # A server's output is its log, which is no place for a link that signs in.
            if not accounts.any_has_password(db):
                print("Nobody can sign in yet: run `phonoscope password NAME`", flush=True)
    else:
        _welcome(address, open_browser)

    stopping = threading.Event()
    for command in [worker_command, [*worker_command, "--short"]] if worker_command else ():
        threading.Thread(target=_keep_running, args=[command, stopping], daemon=True).start()
    config = uvicorn.Config(
        Observed(application),
        # Its access log would hold listeners' addresses and links.
        access_log=False,
        log_config=None,
        forwarded_allow_ips=settings().trusted_proxies,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    # Otherwise the collector walks every imported module now and then, which stalls a request.
    gc.freeze()
    try:
        uvicorn.Server(config).run(sockets=[listener])
    finally:
        stopping.set()


def _welcome(address: str, open_browser: bool) -> None:
    link = None
    with writing() as db:
        if open_browser or not accounts.any_has_password(db):
            link = f"{address}/sign-in/{accounts.issue(db, accounts.first_account(db), 'link')}"
    print(f"Phonoscope is at {address}", flush=True)
    if link:
        print(f"Sign in with this link, which works once: {link}", flush=True)
    if link and open_browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _keep_running(command: list[str], stopping: threading.Event) -> None:
    stopping.wait(_HEAD_START_SECONDS)
    while not stopping.is_set():
        # In a session of its own it does not see Ctrl-C, and ends when this process's pipe closes.
        with subprocess.Popen(
            [*command, "--with-parent"], stdin=subprocess.PIPE, start_new_session=True
        ) as worker:
            status = worker.wait()
        log.warning("A worker ended with status %s; starting another", status)
        stopping.wait(_RESTART_SECONDS)
