"""Every page and REST call that reads, and the REST calls that write without a worker."""

import re
from itertools import product
from typing import Any, get_args, get_type_hints

import numpy as np
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient
from sqlalchemy import insert

from app.accounts import service as accounts
from app.database import get, writing
from app.listening.tables import Listener, Trial, Vote
from app.studies import service as studies
from app.studies.design import Design
from app.studies.tables import Study
from app.web.application import create_app
from benchmarks.wide.functions import NATIVE
from benchmarks.wide.stopwatch import Absent, Stopwatch
from phonoscope.listening.votes import CHOICES

_QUERIES = {
    "speaker|speaker.svg": "name={speaker}",
    "compare|comparison|comparison.tsv|comparison.svg": "other={other}",
    "studies/new": "run={run_id}&cluster={number}",
}
# Any other id in a path is 1, and any other place in a list is 0.
_FIRSTS = {"row": 0, "at": 0, "place": 0, "name": "default"}


def voted_study(made: dict[str, Any], listeners: int) -> int:
    """A study of the run, in which simulated listeners answer a third of the clips at random."""
    request = studies.StudyRequest(
        name="Simulated",
        run=made["run_id"],
        clusters=made["clusters"],
        design=Design(practice=False),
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


def time_all(watch: Stopwatch, made: dict[str, Any]) -> None:
    with writing() as db:
        token = accounts.issue(db, accounts.named(db, "simulated"), "token")
    application = create_app()
    client = TestClient(application, headers={"Authorization": f"Bearer {token}"})
    client.get("/")
    routes = [(str(r.path), r) for r in iter_route_contexts(application.routes)]
    routes = [(path, route) for path, route in routes if "/static/" not in path]

    def ask(method: str, path: str, body: object = None, **chosen: str) -> None:
        values = dict.fromkeys(re.findall(r"\{(\w+)\}", path), 1) | _FIRSTS | made | chosen
        query = next((q for end, q in _QUERIES.items() if re.search(f"/({end})$", path)), "")
        name = " ".join([method, path, *chosen.values()])
        with watch.timing("pages and REST calls", name):
            response = client.request(method, f"{path}?{query}".format_map(values), json=body)
            if response.status_code == 404:
                raise Absent
            assert response.is_success, (response.status_code, response.text)

    for call, body in _writes(made).items():
        method, path = call.split()
        ask(method, f"/api/v1{path}", body)
    for path, route in routes:
        if "GET" in (route.methods or ()):
            hints = get_type_hints(route.endpoint)
            choices = {n: get_args(hints.get(n)) for n in re.findall(r"\{(\w+)\}", path)}
            choices = {name: each for name, each in choices.items() if each}
            for chosen in product(*choices.values()):
                ask("GET", path, **dict(zip(choices, chosen, strict=True)))
    every = [f"{method} {path}" for path, route in routes for method in route.methods or ()]
    watch.expect("pages and REST calls", every)
