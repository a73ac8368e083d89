"""Every page and query of a run of a million tokens.

The corpus is the real one repeated under new speakers' names, and is labelled synthetic. Its
labels are simulated.
"""

import time

import numpy as np
from playwright.sync_api import Page
from sqlalchemy import insert, select

from app import scripting
from app.accounts import service as accounts
from app.annotation.service import meaning
from app.annotation.tables import Annotation
from app.database import get, reading, writing
from app.runs.tables import Run
from benchmarks.serving import signed_in_browser
from benchmarks.tiling import repeat_corpus
from benchmarks.workspace import Workspace

TOKENS, LABELLED, TRIES = 1_000_000, 2500, 20
NAME = "million-synthetic"
# Zooms at every frame for two seconds, and notes the time between frames.
ZOOMING = """async () => {
    const times = [];
    for (let frame = 0; frame < 120; frame += 1) {
        const turn = {deltaY: frame < 60 ? -8 : 8, clientX: 400, clientY: 400};
        document.querySelector("#map").dispatchEvent(new WheelEvent("wheel", turn));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def simulate_labels(token_ids: np.ndarray, random: np.random.Generator) -> None:
    with writing() as db:
        for author in ("simulated-1", "simulated-2"):
            shared = {
                "account_id": accounts.named(db, author).id,
                "kind": "label",
                "text": "",
                "p1": "v",
                "p2": "f",
            }
            labels = random.choice(
                ["p1", "p2", "between"], len(token_ids), p=[0.1, 0.1, 0.8]
            ).tolist()
            rows = [
                shared | {"token_id": token_id, "label": label, "heard": meaning(label, "v", "f")}
                for token_id, label in zip(token_ids.tolist(), labels, strict=True)
            ]
            db.connection().execute(insert(Annotation), rows)


def prepare(name: str, tokens: int, random: np.random.Generator) -> list[int]:
    """The ids of two runs on the repeated corpus. The first has labels and a phoneme set."""
    corpus_id = repeat_corpus(name, NAME, -(-TOKENS // tokens))
    with reading() as db:
        if runs := db.scalars(select(Run.id).filter_by(corpus_id=corpus_id).order_by(Run.id)).all():
            return list(runs)
    reports = [scripting.discover(NAME, restarts=1, resamples=0, seed=seed) for seed in (0, 1)]
    with reading() as db:
        simulate_labels(
            random.choice(get(db, Run, reports[0].run).tokens.id, LABELLED, replace=False), random
        )
    for finding in reports[0].clusters:
        if finding.candidate:
            scripting.decide(reports[0].run, finding.id, "accepted", "simulated-1")
    scripting.publish(reports[0].run, NAME, "simulated-1")
    return [report.run for report in reports]


def paths_of(page: Page, api: str, run: Run, other: int) -> list[str]:
    queue = page.request.post(f"{api}/runs/{run.id}/queues", data={"name": "q"}).json()["id"]
    eps = page.request.get(f"{api}/phoneme-sets").json()["items"][-1]["id"]
    searches = (
        "", "word=th*", "phone=v&p1=v&p2=f", "before=s&after=ih", "speaker={speaker}",
        "like={token}",
        "learners=gender:f&candidates=true", "cluster={cluster}&offset=48", "label=between",
        "label=none", "area=100,100 900,150 800,900 500,500 150,800",
    )  # fmt: skip
    groups = "first=gender:f&second=gender:m"
    pages = f"""map map?area=100,100+900,150+800,900 charts groups?threshold=0.8 speakers labels
        review speaker?name={{speaker}} compare?other={other} compare?{groups} clusters/{{cluster}}
        tokens/{{token}} tokens/{{token}}?whole=true"""
    queries = f"""map groups speakers speaker?name={{speaker}} comparison?other={other} review
        summary comparison?{groups} clusters/{{cluster}} clusters/{{cluster}}/typical.wav
        clusters/{{candidate}}/rows/0.wav tokens/{{token}}/utterance.zip figures/map.svg"""
    return [
        *("/", "/corpora", f"/corpora/{run.corpus_id}", "/runs", f"/runs/{run.id}"),
        *(f"/runs/{run.id}/{path}" for path in pages.split()),
        *(
            f"{base}/runs/{run.id}/tokens?{search}"
            for base in ("", "/api/v1")
            for search in searches
        ),
        *(f"/queues/{queue}", "/phoneme-sets", f"/phoneme-sets/{eps}", f"/api/v1/runs/{run.id}"),
        *(f"/api/v1/runs/{run.id}/{path}" for path in queries.split()),
        *(f"/api/v1/corpora/{run.corpus_id}/{n}" for n in ("annotations", "agreement", "disputes")),
        *("/api/v1/tokens/{token}/word.wav", "/api/v1/tokens/{token}/spectrogram.png"),
    ]


def main() -> None:
    random = np.random.default_rng(0)
    name, imported = Workspace(__doc__).learners()
    first, other = prepare(name, imported.json["tokens"], random)
    with signed_in_browser() as (page, address), reading() as db:
        run = get(db, Run, first)
        options = {
            "token": run.tokens.id,
            "speaker": run.tokens.speakers,
            "cluster": np.unique(run.tokens.cluster),
            "candidate": np.array([each.id for each in run.findings if each.candidate]),
        }
        print(f"{len(run.tokens):,} tokens of {len(run.tokens.speakers)} speakers (synthetic)")
        slowest = []
        for path in paths_of(page, f"{address}/api/v1", run, other):
            waits = []
            for _ in range(TRIES):
                filled = path.format(**{key: random.choice(each) for key, each in options.items()})
                started = time.perf_counter()
                response = page.request.get(address + filled)
                waits.append((time.perf_counter() - started) * 1000)
                assert response.ok, (filled, response.text())
            high = np.percentile(waits, 95, method="inverted_cdf")
            slowest.append((high, path))
            print(
                f"{np.median(waits):4.0f} ms, 95th percentile {high:4.0f} ms,"
                f" first {waits[0]:4.0f} ms  {path}"
            )
        print("Slowest of {}: {:.0f} ms, {}".format(len(slowest), *max(slowest)))

        page.goto(f"{address}/runs/{first}/map")
        drawn = page.get_attribute("#map[data-drawn]", "data-drawn")
        median, high = np.percentile(np.diff(page.evaluate(ZOOMING)), [50, 95])
        print(f"Zooming {drawn} dots: {median:.0f} ms a frame, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main()
