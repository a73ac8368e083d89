"""Data goes to stdout; progress and remarks go to stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any other parameter; see docs/reference.md."),
]

_LOG_SECONDS = 10


def remark(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def given(pairs: list[str] | None, **options: object) -> dict[str, object]:
    """The options that were given, so that each default is stated once, in its request's model."""
    values = {name: value for name, value in options.items() if value is not None}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise PhonoscopeError(f"{pair!r} is not NAME=VALUE")
        values[name.strip().replace("-", "_")] = value.strip()
    return values


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each stage and then one every ten seconds."""
    if not sys.stderr.isatty():
        yield _line_logger()
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            nonlocal task
            if bar.tasks[0].description != escape(stage):
                bar.remove_task(task)
                task = bar.add_task(escape(stage), total=total or None)
            bar.update(task, completed=done)

        yield show


def _line_logger() -> Progress:
    last_stage, last_time = "", 0.0

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _LOG_SECONDS:
            remark(f"{stage}: {done} of {total}" if total > 1 else stage)
            last_stage, last_time = stage, time.monotonic()

    return log
