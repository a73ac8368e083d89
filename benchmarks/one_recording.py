"""A 5 s recording, from request to answer, on a warm server: idle, and during an import.

The recordings are learners' from speechocean762's train/, sent as a browser sends them.
"""

import io
import re
import subprocess
import time
from itertools import islice
from pathlib import Path

import av
import httpx2
import numpy as np

from benchmarks.workspace import COMMAND, Workspace, phonoscope
from phonoscope import audio
from phonoscope.corpus.scan import scan

SECONDS = 5
RECORDINGS, FEW_RECORDINGS = 40, 3
WARMING = 2
# As many as one upload of loose files may hold, with their transcripts.
IMPORTED, FEW_IMPORTED = 440, 60
RATE = 48_000


def as_webm(path: Path) -> bytes:
    samples, buffer = audio.read(path, RATE), io.BytesIO()
    frame = av.AudioFrame.from_ndarray(
        np.pad(samples, (0, SECONDS * RATE - len(samples)), "reflect")[None], "flt", "mono"
    )
    frame.sample_rate = RATE
    with av.open(buffer, "w", "webm") as container:
        stream = container.add_stream("libopus", RATE, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def report(title: str, api: httpx2.Client, recordings: list[tuple[bytes, str]]) -> None:
    waits = []
    for sound, text in recordings:
        started = time.perf_counter()
        files = {"recording": ("recording.webm", sound)}
        # A refusal takes less time than scores do, so it is not counted.
        if api.post("assessments", data={"text": text}, files=files).is_success:
            waits.append(1000 * (time.perf_counter() - started))
    if not waits:
        raise SystemExit(f"{title}: every recording was refused")
    median, high = np.percentile(waits, [50, 95])
    print(
        f"{title}: {len(waits)} of {len(recordings)} scored, median {median:.0f} ms,"
        f" 95th percentile {high:.0f} ms, slowest {max(waits):.0f} ms",
        flush=True,
    )


def start_import(api: httpx2.Client, files: dict[str, bytes]) -> str:
    """The address of a job that has begun to align."""
    sent = api.post(
        "corpora",
        data={"name": f"load-{time.time():.0f}"},
        files=[("files", each) for each in files.items()],
    )
    job = f"jobs/{sent.raise_for_status().json()['id']}"
    while (found := api.get(job).json())["state"] in ("queued", "running") and not found["done"]:
        time.sleep(0.5)
    return job


def main() -> None:
    space = Workspace(__doc__, ("idle", "busy"))
    count, imported = (FEW_RECORDINGS, FEW_IMPORTED) if space.small else (RECORDINGS, IMPORTED)
    utterances = scan(space.ocean / "train").utterances
    fitting = (u for u in utterances if SECONDS - 0.2 < audio.measure(u.recording)[0] <= SECONDS)
    recordings = [(as_webm(u.recording), u.transcript) for u in islice(fitting, WARMING + count)]
    load = {}
    for each in utterances[:imported]:
        load[f"{each.speaker}/{each.recording.name}"] = each.recording.read_bytes()
        load[f"{each.speaker}/{each.recording.stem}.txt"] = each.transcript.encode()
    headers = {"Authorization": f"Bearer {phonoscope('token', 'benchmark').output.strip()}"}
    with subprocess.Popen(
        [COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            found = next(
                filter(None, (re.search(r"http\S+", line) for line in server.stdout or ()))
            )
            with httpx2.Client(
                base_url=f"{found[0]}/api/v1", headers=headers, timeout=400, trust_env=False
            ) as api:
                report("Warming up", api, recordings[:WARMING])
                if "idle" in space.steps:
                    report("Idle", api, recordings[WARMING:])
                if "busy" in space.steps:
                    job = start_import(api, load)
                    report("During an import", api, recordings[WARMING:])
                    if api.get(job).json()["state"] != "running":
                        raise SystemExit("the import had ended before the last request")
                    api.post(f"{job}/cancel").raise_for_status()
        finally:
            server.kill()


if __name__ == "__main__":
    main()
