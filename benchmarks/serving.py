"""A server and a browser, for the benchmarks that time pages."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from benchmarks.workspace import COMMAND


@contextmanager
def signed_in_browser() -> Iterator[tuple[Page, str]]:
    """A page that is signed in to a new server on loopback, and that server's address."""
    command = [COMMAND, "serve", "--port", "0", "--no-worker"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            links = (re.search(r"(http\S+)/sign-in/\S+", line) for line in server.stdout or ())
            link = next(filter(None, links))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(link[0])
            yield page, link[1]
        finally:
            server.kill()
