"""Every page and REST call that reads, a listener's requests, and most REST calls that write."""

import re
import subprocess
from itertools import product
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
from fastapi.routing import iter_route_contexts
from sqlalchemy import insert

from app.custody import removing
from app.database import get, writing
from app.listening.tables import Listener, Trial, Vote
from app.studies import service as studies
from app.studies.design import Design
from app.studies.tables import Study
from benchmarks.crowd import ABOUT
from benchmarks.wide.caller import KIND, Caller
from benchmarks.wide.functions import NATIVE
from benchmarks.wide.stopwatch import Stopwatch
from benchmarks.workspace import COMMAND
from phonoscope.corpus.scan import scan
from phonoscope.listening.votes import CHOICES


def voted_study(made: dict[str, Any], listeners: int) -> int:
    """A study of the run, in which simulated listeners answer a third of the clips at random."""
    request = studies.StudyRequest(
        name="Simulated",
        run=made["run_id"],
        clusters=made["clusters"],
        design=Design(practice=False, headphone_check=False),
    )
    study_id, random = studies.from_run(request).id, np.random.default_rng(0)
    with writing() as db:
        clips = [clip.id for each in get(db, Study, study_id).candidates for clip in each.clips]
        for number in range(listeners):
            heard = random.permutation(clips)[::3].tolist()
            key = f"simulated-{number}"
            listener = Listener(study_id=study_id, key=key, label=key, seed=0, answered=len(heard))
            db.add(listener)
            db.flush()
            shared = {"listener_id": listener.id, "batch": 0, "repeat": False, "p1_first": True}
            trials = db.scalars(
                insert(Trial).returning(Trial.id),
                [
                    shared | {"key": f"{key}-{at}", "position": at, "clip_id": clip}
                    for at, clip in enumerate(heard)
                ],
            ).all()
            votes = [
                {"trial_id": trial, "choice": CHOICES[at], "replays": 0, "response_ms": 900}
                for trial, at in zip(trials, random.integers(4, size=len(heard)), strict=True)
            ]
            db.execute(insert(Vote), votes)
    return study_id


def _writes(made: dict[str, Any]) -> dict[str, object]:
    """The body for each method and path, in an order that works."""
    return {
        "POST /runs/{run_id}/queues": {"name": "wide"},
        "POST /tokens/{token_id}/annotations": {"kind": "comment", "text": "simulated"},
        "POST /annotations/{annotation_id}/undo": None,
        "PUT /runs/{run_id}/clusters/{number}/decision": {"decision": "accepted"},
        "POST /phoneme-sets": {"run": made["run_id"], "name": "wide"},
        "POST /phoneme-sets/{set_id}/labellings": {"corpus": made["corpus"]},
        "POST /jobs/{job_id}/cancel": None,
        "POST /jobs/{job_id}/retry": None,
        "POST /runs": {"corpus": made["corpus"]},
        "POST /models": {"name": "queued", "corpora": [NATIVE]},
        "POST /sweeps": {"corpus": made["corpus"]},
        "POST /corpus-assessments": {"corpus": made["corpus"]},
        "POST /studies": {
            "name": "wide",
            "run": made["run_id"],
            "clusters": made["clusters"],
            "design": {"practice": False},
        },
        "POST /studies/{study_id}/preview": None,
        "POST /studies/{study_id}/listeners": {"labels": [f"wide-{n}" for n in range(100)]},
        "PUT /studies/{study_id}/listeners/{listener_id}/exclusion": {"reason": "simulated"},
        "DELETE /studies/{study_id}/listeners/{listener_id}/exclusion": None,
        "PUT /studies/{study_id}/state": {"state": "closed"},
    }


def _listen(caller: Caller, study_id: int) -> None:
    """One more listener's way through the study."""
    caller.ask("PUT /api/v1/studies/{study_id}/state", json={"state": "open"}, label="open")
    link = caller.client.get(f"/api/v1/studies/{study_id}").json()["link"].rpartition("/")[2]
    own = {"link": link}
    caller.ask("GET /listen/{link}", own)
    own |= caller.ask("POST /listen/{link}/join", own).json()
    caller.ask("GET /listen/{key}/volume", own)
    caller.ask("GET /listen/{key}/headphones/{index}", {"key": own["key"]})
    own |= caller.ask("POST /listen/{key}/answers", own, "about", json=ABOUT).json()
    caller.ask("GET /listen/{key}/clips/{trial}", own)
    vote = {"step": "trial", "trial": own["trial"], "option": "equal", "replays": 0}
    caller.ask("POST /listen/{key}/answers", own, "vote", json=vote | {"response_ms": 900})
    caller.ask("POST /listen/{key}/withdraw", own)
    caller.ask("POST /listen/{link}/leave", own)


def _assess(caller: Caller, recordings: Path) -> None:
    utterance = scan(recordings).utterances[0]
    sent: dict[str, Any] = {
        "data": {"text": utterance.transcript, "keep": "true"},
        "files": {"recording": (utterance.recording.name, utterance.recording.read_bytes())},
    }
    caller.client.post("/api/v1/assessments", **sent)  # It waits for the worker to start.
    caller.ask("POST /api/v1/assessments", **sent)
    caller.ask("POST /assess", **sent)


def time_all(watch: Stopwatch, made: dict[str, Any]) -> None:
    caller = Caller(watch, made)
    routes = [(str(r.path), r) for r in iter_route_contexts(caller.application.routes)]
    routes = [(path, route) for path, route in routes if "/static/" not in path]
    _listen(caller, made["study_id"])
    for call, body in _writes(made).items():
        caller.ask(call.replace(" ", " /api/v1"), json=body)
    with subprocess.Popen([COMMAND, "worker", "--short"], stderr=subprocess.DEVNULL) as worker:
        try:
            _assess(caller, made["recordings"])
            for path, route in routes:
                if "GET" in (route.methods or ()):
                    _read(caller, path, get_type_hints(route.endpoint))
        finally:
            worker.terminate()
    for kind in get_args(removing.Kind):  # Unconfirmed, each only works out what would go.
        caller.ask(f"DELETE /api/v1/{kind}/{{key}}")
    watch.expect(KIND, [f"{method} {path}" for path, r in routes for method in r.methods or ()])


def _read(caller: Caller, path: str, hints: dict[str, Any]) -> None:
    """Once for each value that a part of the path may take."""
    choices = {name: get_args(hints.get(name)) for name in re.findall(r"\{(\w+)\}", path)}
    choices = {name: each for name, each in choices.items() if each}
    for chosen in product(*choices.values()):
        caller.ask(f"GET {path}", dict(zip(choices, chosen, strict=True)), " ".join(chosen))
