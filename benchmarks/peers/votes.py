"""Committed votes a second from 200 simulated listeners, beside a route that only commits a row."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks.crowd import LISTENERS, Crowd, open_study, stored_votes
from benchmarks.lab import DATABASES, Lab, new_lab, until
from benchmarks.peers.row import Row, Timed, timed
from benchmarks.workspace import Workspace

_BARE = [sys.executable, "-m", "uvicorn", "benchmarks.peers.bare_route:app", "--no-access-log"]


def rushed(lab: Lab, crowd: Crowd, screens: list[Any], votes_each: int) -> Timed[None]:
    """Its CPU time is the web process's."""
    before = lab.cpu_seconds("web")
    took = timed(lambda: crowd.rush(screens, votes_each))
    return replace(took, cpu_seconds=lab.cpu_seconds("web") - before)


def rows(space: Workspace) -> Iterator[Row]:
    # Thirty votes are a batch, so the time includes dealing each listener's next.
    votes_each = 30 if space.small else 90
    votes = LISTENERS * votes_each
    for database in DATABASES:
        with new_lab(database) as lab:
            # The defaults: requests are counted against a limit, and are not logged.
            del lab.environment["PHONOSCOPE_REQUESTS_A_MINUTE"]
            del lab.environment["PHONOSCOPE_LOG_LEVEL"]
            lab.serve()
            crowd = Crowd(lab.address, study := open_study(lab), pause=0)
            screens = crowd.joined()
            ours = rushed(lab, crowd, screens, votes_each)
            crowd.require_all_once(stored := stored_votes(lab))
            lab.kill("web")

            lab.services["web"]["command"] = [*_BARE, "--port", lab.port]
            lab.serve()
            peer = rushed(lab, Crowd(lab.address, study, pause=0), screens, votes_each)
            counts = len(stored), until(lab.health)["votes"]
        rates = (f"{votes / each.seconds:,.0f}" for each in (ours, peer))
        yield Row(
            f"{votes:,} simulated votes from {LISTENERS} listeners, on {database}",
            ours,
            {"a bare FastAPI route": peer},
            target=0.5,
            agrees=counts == (votes, votes),
            compared="{:,} and {:,} stored; {} and {} a second".format(*counts, *rates),
        )
