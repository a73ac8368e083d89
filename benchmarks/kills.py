"""200 simulated listeners vote and jobs run, while processes are killed and a backup is taken.

It fails unless every acknowledged vote is stored once, every job's result equals an undisturbed
one's, and the backup restores to the same tallies.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from benchmarks.crowd import LISTENERS, Crowd, open_study, stored_votes
from benchmarks.lab import DATABASES, Lab, new_lab, parser_for, recordings, require, until
from phonoscope.listening.tally import tally
from phonoscope.listening.votes import Vote

WORKERS = ("worker 1", "worker 2")


class Jobs:
    """An import, and then as many discoveries as are asked for."""

    def __init__(self, lab: Lab, files: dict[str, bytes]) -> None:
        self._lab = lab
        self.submitted = [lab.upload("learners", files).raise_for_status().json()]

    def add(self) -> None:
        last = self._lab.ended(self.submitted[-1])
        require(last["state"] == "done", f"a job failed: {last['error']}")
        run = {"corpus": "learners", "unit": "frame", "k": 50, "seed": len(self.submitted)}
        self.submitted.append(self._lab.post("runs", json=run))

    def holder(self) -> str | None:
        """The worker that is in the middle of the last job. If that has ended, one is added."""
        job = self._lab.get(f"jobs/{self.submitted[-1]['id']}")
        if job["state"] not in ("queued", "running"):
            self.add()
        if job["state"] != "running" or job["stage"] == "Starting":
            return None
        if job["kind"] == "import" and not job["done"]:
            return None
        return next(filter(self._lab.holds_a_job, WORKERS), None)

    def results(self) -> list[Any]:
        lab = self._lab
        ended = [lab.ended(job) for job in self.submitted]
        require({job["state"] for job in ended} == {"done"}, f"a job failed: {ended}")
        published = lab.get("corpora")["total"] + lab.get("runs")["total"]
        require(published == len(ended), f"{len(ended)} jobs published {published} results")
        runs = [f"runs/{job['result_id']}" for job in ended[1:]]
        return [lab.get(f"corpora/{ended[0]['result_id']}")["report"]] + [
            (lab.get(run) | {"run": None}, lab.api.get(f"{run}/tokens.tsv").text) for run in runs
        ]


def kill(lab: Lab, crowd: Crowd, jobs: Jobs, victim: str) -> None:
    pause, holder = crowd.pause, until(jobs.holder, pause=0.5)
    if victim == "web":
        crowd.pause = 0  # So that votes are at every stage of their way.
        crowd.wait_for(LISTENERS)
    name = {"holder": holder, "helper": WORKERS[holder == WORKERS[0]]}.get(victim, victim)
    lab.kill(name)
    print(f"Killed {victim} after {len(crowd.acknowledged)} votes", file=sys.stderr)
    crowd.pause = pause
    time.sleep(1)
    lab.start(name)
    until(lab.health)


def back_up(lab: Lab, crowd: Crowd, file: Path) -> set[int]:
    """Gives the votes that were acknowledged before it began."""
    before = set(crowd.acknowledged.copy())
    lab.run("phonoscope", "backup", file)
    return before


def check_backup(file: Path, before: set[int], live: list[Any], database: str) -> int:
    with new_lab(database) as lab:
        lab.run("phonoscope", "restore", file)
        lab.serve()
        restored, results = stored_votes(lab), lab.get("studies/1/results")["candidates"]
    serials = {vote["response_ms"] for vote in restored}
    require(before <= serials, f"the backup lacks {len(before - serials)} earlier votes")
    then = [vote for vote in live if vote["response_ms"] in serials]
    require(restored == then, "the restored votes differ from the server's")
    require(then == live[: len(then)], "the backup is not of one moment")
    votes = [Vote(**{field: vote[field] for field in Vote._fields}) for vote in then]
    expected = to_jsonable_python(tally(votes, [each["name"] for each in results]))
    require(results == expected, "the restored tallies differ from those of the server's votes")
    return len(restored)


def disturbed(
    database: str, files: dict[str, bytes], kills: int, pause: float, backup: Path
) -> list[Any]:
    # SQLite's broker is a file, with no process to kill.
    kinds = ["holder", "web", "redis" if database == "postgresql" else "web", "helper", "web"]
    kinds += ["holder", "redis" if database == "postgresql" else "holder"]
    victims, chance = (kinds * kills)[:kills], random.Random(0)
    with new_lab(database) as lab, ThreadPoolExecutor() as beside:
        lab.environment["PHONOSCOPE_LEASE_SECONDS"] = "5"
        for name in WORKERS:
            lab.start(name)
        lab.serve()
        crowd, jobs = Crowd(lab.address, open_study(lab), pause), Jobs(lab, files)
        with crowd.voting():
            for number, victim in enumerate(victims):
                crowd.wait_for(50)
                if number and not number % len(kinds):
                    jobs.add()  # So that not every kill meets the same job.
                if number == kills // 2:
                    backing_up = beside.submit(back_up, lab, crowd, backup)
                time.sleep(chance.uniform(0, 2))
                kill(lab, crowd, jobs, victim)
            before = backing_up.result()
            crowd.wait_for(50)
        crowd.require_all_once(live := stored_votes(lab))
        require(not crowd.refusals, f"listeners met server errors: {crowd.refusals}")
        jobs.add()  # The workers must still hear the broker.
        results = jobs.results()
        starts = sum(line["message"] == "Job started" for name in WORKERS for line in lab.log(name))
    print(f"{database}: killed {dict(Counter(victims))}")
    print(f"  {len(live)} votes acknowledged, {crowd.resent} of them resent; each is stored once")
    print(f"  {len(results)} jobs were done, in {starts} attempts")
    for target in DATABASES:
        count = check_backup(backup, before, live, target)
        print(f"  its backup restores on {target} to the same tallies, of {count} votes")
    return results


def undisturbed(files: dict[str, bytes], count: int) -> list[Any]:
    with new_lab("sqlite") as lab:
        lab.start("worker")
        lab.serve()
        jobs = Jobs(lab, files)
        for _ in range(count - 1):
            jobs.add()
        return jobs.results()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--utterances", type=int, default=200)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds before each vote")
    arguments = parser.parse_args()
    files = recordings(arguments.data, arguments.utterances)
    with tempfile.TemporaryDirectory() as folder:
        how = files, arguments.kills, arguments.pause, Path(folder, "backup.zip")
        found = {database: disturbed(database, *how) for database in arguments.database}
    expected = undisturbed(files, max(map(len, found.values())))
    for database, results in found.items():
        for number, (result, right) in enumerate(zip(results, expected, strict=False), 1):
            require(result == right, f"{database}: job {number} differs from an undisturbed one")
        print(f"{database}: all {len(results)} results equal those of one undisturbed worker")


if __name__ == "__main__":
    main()
