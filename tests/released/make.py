"""Write a small data folder with the installed release, as `<revision>.zip` beside this file.

Run it once for each release that changes the schema: `make fixture`.
The speech is synthesised, and the votes and annotations are simulated.
"""

import json
import os
import random
import shutil
import sqlite3
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import soundfile
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app import scripting
from app.cli.main import cli
from app.database import engine
from app.demo.speech import synthesise_corpus
from app.jobs import short
from app.jobs.broker import celery
from app.scripting import experiment
from app.web.application import create_app
from phonoscope.progress import unreported
from tests.students import TINY, import_students

PASSWORD = "only for this fixture"
RATE = 16_000
# What the release answered, to be asked again of every later one.
ASKED = (
    "corpora corpora/1/speakers corpora/1/annotations corpora/1/agreement corpora/1/disputes jobs"
    " runs runs/1 runs/1/tokens.tsv runs/1/speakers runs/1/queues runs/1/review studies"
    " studies/1/votes?limit=1000 studies/1/clips studies/1/listeners studies/1/results"
    " phoneme-sets phoneme-sets/1/tokens.tsv phoneme-sets/1/tokens.tsv?corpus=synthetic-natives"
    " phoneme-sets/1/lexicon.txt phoneme-sets/1/table4.csv"
    " models/1 sweeps/1 assessments/1 corpus-assessments/1 corpus-assessments/1/scores.tsv"
    " detectors/1 experiments/1 experiments/1/table2.csv previews/1"
)


def as_kaldi_folder(folder):
    """Each speaker's first sentence goes into one recording, which they then share."""
    tables = {"wav.scp": ["shared shared.flac"], "segments": [], "text": [], "utt2spk": []}
    tables["spk2gender"] = [
        f"{s.name} {'mf'[at % 2]}" for at, s in enumerate(sorted(folder.iterdir()))
    ]
    shared = np.zeros(0)
    for file in sorted(folder.glob("*/*.flac")):
        name, samples = file.stem, soundfile.read(file)[0]
        if name.endswith("-01"):
            start, shared = len(shared), np.concatenate([shared, samples])
            tables["segments"].append(f"{name} shared {start / RATE} {len(shared) / RATE}")
            file.unlink()
        else:
            tables["wav.scp"].append(f"{name} {file.relative_to(folder)}")
            tables["segments"].append(f"{name} {name} 0 {len(samples) / RATE}")
        tables["text"].append(f"{name} {file.with_suffix('.txt').read_text().strip()}")
        tables["utt2spk"].append(f"{name} {file.parent.name}")
        file.with_suffix(".txt").unlink()
    soundfile.write(folder / "shared.flac", shared, RATE)
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def command(*words, stdin=None):
    return CliRunner().invoke(cli, words, stdin, catch_exceptions=False).stdout.strip()


def client(application, token):
    made = TestClient(application, "http://testserver/api/v1", headers=bearer(token))
    made.event_hooks["response"] = [lambda response: response.raise_for_status()]
    return made


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def annotate(annotators, cluster, chance):
    first = annotators[0]
    wanted = {"name": "Simulated labels", "search": {"cluster": cluster.id}, "size": 8}
    queue = first.post("runs/1/queues", json=wanted).json()
    pair = {"p1": cluster.peaks[0].phone, "p2": cluster.peaks[1].phone, "queue": queue["id"]}
    for api in annotators:
        for token in queue["tokens"]:
            label = chance.choice(["p1", "between", "between"])
            last = api.post(f"tokens/{token}/annotations", json={"label": label, **pair}).json()
        api.post(f"annotations/{last['id']}/undo")
    first.post("tokens/2/annotations", json={"kind": "comment", "text": "Simulated: “é”, ʃ"})
    (row,) = first.get("runs/1/tokens.tsv").text.splitlines()[2:3]
    end = float(row.split("\t")[7]) + 0.005
    first.post("tokens/2/annotations", json={"kind": "boundary", "end": end})


def vote(application, link, chance, most):
    listener = TestClient(application)
    screen = listener.post(f"{link}/join").json()
    answers = f"/listen/{screen['key']}/answers"
    about = {"step": "about", "first_language": "simulated", "training": "none"}
    screen = listener.post(answers, json=about).json()
    for _ in range(most):
        if screen["step"] == "trial":
            option = chance.choice(["first", "second", "equal", "neither"])
            ballot = {"trial": screen["trial"], "option": option, "replays": 0, "response_ms": 900}
            screen = listener.post(answers, json={"step": "trial", **ballot}).json()
    return screen["key"]


@contextmanager
def short_requests_answered():
    ended = threading.Event()

    def answer_all():
        while not ended.wait(short.POLLING_SECONDS):
            short.answer_next()

    with ThreadPoolExecutor() as pool:
        pool.submit(answer_all)
        try:
            yield
        finally:
            ended.set()


def assess(api, speech):
    """The labels say where another word was synthesised."""
    import worker.tasks  # noqa: F401

    labels = import_students(speech / "students", synthetic=True)
    experiment("training", "test", ["natives"], labels, **TINY)
    scripting.train_detector("simulated", labels, corpus="training", kind="comparison")
    scripting.train("tiny", ["synthetic-natives"], layers=1, units=8, max_epochs=1)
    scripting.assess_corpus("synthetic-learners", phoneme_set="simulated")
    recording = min(speech.glob("natives/*/*.flac"))
    sound, text = recording.read_bytes(), recording.with_suffix(".txt").read_text()
    with short_requests_answered():
        sent = {"recording": ("synthetic.flac", sound)}
        api.post("assessments", data={"text": text, "keep": True}, files=sent)
        api.get("assessments/1/lesson")
    sent = [("files", ("a.flac", sound)), ("files", ("a.txt", text.encode()))]
    job = api.post("previews", data={"name": "waiting", "synthetic": True}, files=sent).json()
    celery().tasks["preview"](job["id"])


def fill(speech):
    chance, application = random.Random(0), create_app()
    synthesise_corpus(speech / "learners", 4, 4, unreported)
    synthesise_corpus(speech / "natives", 2, 3, unreported, seed=1, errors=False)
    as_kaldi_folder(speech / "learners")
    scripting.import_corpus(speech / "learners", "synthetic-learners", synthetic=True)
    scripting.import_corpus(speech / "natives", "synthetic-natives", synthetic=True, native=True)
    run = scripting.discover("synthetic-learners", k=40)
    scripting.sweep("synthetic-learners", ks=[5], restarts=1, max_frames=1000)
    leftover = [f for f in run.clusters if f.group == 3 and "sil" not in f.name]
    cluster = max(leftover, key=lambda finding: finding.evidence.tokens)

    tokens = {name: command("token", name) for name in ("first", "second")}
    command("password", "first", stdin=PASSWORD + "\n")
    api, second = (client(application, token) for token in tokens.values())
    annotate([api, second], cluster, chance)
    design = {"clips_per_role": 3, "pool": 4, "repeats": 1, "headphone_check": False}
    asked = {"name": "Simulated votes", "run": 1, "clusters": [cluster.id], "design": design}
    study = api.post("studies", json=asked | {"practice_corpus": "synthetic-natives"}).json()
    keys = [vote(application, study["link"], chance, most) for most in (99, 99, 99, 4, 99)]
    api.put("studies/1/listeners/3/exclusion", json={"reason": "simulated"})
    TestClient(application).post(f"/listen/{keys[-1]}/withdraw")
    scripting.decide(1, cluster.id, "accepted", "first", note="simulated")
    scripting.publish(1, "simulated", "first")
    scripting.label("simulated", "synthetic-natives")
    assess(api, speech)
    return {
        "tokens": tokens,
        "password": PASSWORD,
        "answers": {path: api.get(path).text for path in ASKED.split()},
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "fixture")
        os.environ["PHONOSCOPE_HOME"] = str(folder / "home")
        os.environ |= {"PHONOSCOPE_DATABASE_URL": "", "PHONOSCOPE_BROKER_URL": ""}
        record = fill(Path(scratch))
        (folder / "record.json").write_text(json.dumps(record))
        engine().dispose()
        with closing(sqlite3.connect(folder / "home" / "phonoscope.db")) as db:
            (revision,) = db.execute("SELECT version_num FROM alembic_version").fetchone()
        print(shutil.make_archive(str(Path(__file__).with_name(revision)), "zip", folder))


if __name__ == "__main__":
    main()
