"""One import by one worker and by two, each worker pinned to a core."""

import os
import time
from typing import Any

from benchmarks.lab import Lab, new_lab, parser_for, recordings, require


def start_workers(lab: Lab, count: int, files: dict[str, bytes]) -> list[str]:
    """Returns their names once each has loaded the model, by importing two of the files."""
    names = [f"worker {number}" for number in range(count)]
    for name, core in zip(names, sorted(os.sched_getaffinity(0)), strict=False):
        lab.start(name, core)
    sample = dict(list(files.items())[:2])
    while any("Job done" not in {line["message"] for line in lab.log(name)} for name in names):
        for job in [lab.upload(f"warm {time.time()}", sample).json() for _ in names]:
            require(lab.ended(job)["state"] == "done", "a small import failed")
    return names


def timed_import(database: str, workers: int, files: dict[str, bytes]) -> tuple[float, Any]:
    with new_lab(database) as lab:
        lab.serve()
        names = start_workers(lab, workers, files)
        before = [lab.cpu_seconds(name) for name in names]
        job, started = lab.upload("learners", files).json(), time.perf_counter()
        corpus = lab.get(f"corpora/{lab.ended(job)['result_id']}")
        seconds = time.perf_counter() - started
        used = [round(lab.cpu_seconds(n) - then, 1) for n, then in zip(names, before, strict=True)]
        print(f"{database}, {workers} working: {seconds:.1f} s; CPU seconds of each: {used}")
        run = lab.ended(lab.post("runs", json={"corpus": "learners", "k": 40}))
        return seconds, (corpus["report"], lab.api.get(f"runs/{run['result_id']}/tokens.tsv").text)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--utterances", type=int, default=512)
    arguments = parser.parse_args()
    files = recordings(arguments.data, arguments.utterances)
    for database in arguments.database:
        (one, alone), (two, together) = (timed_import(database, n, files) for n in (1, 2))
        require(alone == together, "two workers' tokens differ from one's")
        print(f"{database}: two workers are {one / two:.2f} times as fast, with the same tokens")


if __name__ == "__main__":
    main()
