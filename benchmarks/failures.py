"""An unreachable model hub, corrupt recordings and a full disk, while simulated listeners vote.

It fails unless each gives an error that names its cause, the stopped work can be finished
afterwards, and every acknowledged vote is stored once.
"""

import os
import shutil
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.crowd import Crowd, open_study, stored_votes
from benchmarks.lab import Lab, new_lab, parser_for, recordings, require, until
from benchmarks.servers import free_port

_PAUSE_SECONDS = 60
_LARGEST_DISK = 2**30
_RUN = {"corpus": "learners", "k": 10}


def told(occasion: str, message: object, cause: str) -> None:
    require(cause in str(message), f"{occasion}: {message!r} does not say {cause!r}")
    print(f"  {occasion}: {message}")


def retried(lab: Lab, job: Any) -> Any:
    job = lab.ended(lab.post(f"jobs/{job['id']}/retry"))
    require(job["state"] == "done", f"the job failed again: {job['error']}")
    return job


def unreachable_hub(lab: Lab, files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory() as empty:
        lab.start("worker", HF_HUB_CACHE=empty, HF_ENDPOINT=f"http://127.0.0.1:{free_port()}")
        job = lab.ended(lab.upload("learners", files).raise_for_status().json())
        lab.kill("worker")
    told("an import with no hub", job["error"], "could not be downloaded")
    lab.start("worker")
    report = lab.get(f"corpora/{retried(lab, job)['result_id']}")["report"]
    require(2 * report["utterances"] == len(files), f"the retried import lost files: {report}")


def corrupt_recordings(lab: Lab, files: dict[str, bytes]) -> None:
    name = Path(next(iter(files)))
    whole, text = files[str(name)], files[str(name.with_suffix(".txt"))]
    broken = {"empty": b"", "cut": whole[:200], "scrambled": whole[::-1]}
    mixed = files | {f"bad/{kind}{name.suffix}": content for kind, content in broken.items()}
    mixed |= {f"bad/{kind}.txt": text for kind in broken}
    job = lab.ended(lab.upload("mixed", mixed).raise_for_status().json())
    report = lab.get(f"corpora/{job['result_id']}")["report"]
    require(2 * report["utterances"] == len(files), f"sound recordings were lost: {report}")
    reasons = {Path(each["file"]).stem: each["reason"] for each in report["problems"]}
    for kind in broken:
        told(f"the {kind} upload", reasons.get(kind), "audio")

    (stored,) = lab.home.rglob(sha256(whole).hexdigest())
    stored.write_bytes(broken["scrambled"])
    heard = [lab.api.get(f"utterances/{n + 1}.wav") for n in range(report["utterances"])]
    (refused,) = (each for each in heard if not each.is_success)
    told("playing one that rotted on the disk", refused.text, "audio")
    examined = lab.run("phonoscope", "doctor", "--audio", check=False)
    told("the doctor", examined.stdout.partition(" audio ")[2].splitlines()[0].strip(), "damaged")
    stored.write_bytes(whole)


def fill(file: Path, leave: int) -> None:
    with file.open("ab", buffering=0) as ballast, suppress(OSError):
        while (room := shutil.disk_usage(file).free - leave) > 0:
            ballast.write(os.urandom(min(room, 2**20)))


def full_disk(lab: Lab, crowd: Crowd, files: dict[str, bytes]) -> None:
    ballast = lab.home / "ballast"
    fill(ballast, leave=shutil.disk_usage(lab.home).total // 25)  # Less than the reserve.
    told("an upload to a nearly full disk", lab.upload("more", files).text, "disk is full")
    job = lab.ended(lab.post("runs", json=_RUN))
    told("a job on it", job["error"], "disk is full")
    crowd.wait_for(50)
    require(not crowd.refusals, f"votes were refused before the disk was full: {crowd.refusals}")

    crowd.pause = 0

    def keep_full() -> bool:
        fill(ballast, leave=0)
        return crowd.refusals.total() >= 200

    until(keep_full)
    crowd.pause = _PAUSE_SECONDS
    for message in list(crowd.refusals):
        # PostgreSQL shuts down if it cannot write its own log.
        told("a vote with no byte left", message, "database" if lab.postgresql else "disk")
        require(message.startswith("503"), "the listener's page would not send the vote again")
    ballast.unlink()
    if lab.postgresql:
        lab.postgresql.start()
    crowd.wait_for(200)
    retried(lab, job)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--disk", type=Path, required=True, help="a small disk, which is filled")
    arguments = parser.parse_args()
    if shutil.disk_usage(arguments.disk).total > _LARGEST_DISK:
        parser.error("--disk is over 1 GB; mount a small one, such as a tmpfs of 400 MB")
    files = recordings(arguments.data, 6)
    for database in arguments.database:
        print(f"{database}:")
        with new_lab(database, inside=arguments.disk) as lab:
            lab.serve()
            crowd = Crowd(lab.address, open_study(lab), _PAUSE_SECONDS)
            with crowd.voting():
                unreachable_hub(lab, files)
                corrupt_recordings(lab, files)
                full_disk(lab, crowd, files)
            crowd.require_all_once(stored := stored_votes(lab))
            lab.run("phonoscope", "doctor", "--audio")
        print(f"  {len(stored)} votes acknowledged, {crowd.resent} resent; each stored once")


if __name__ == "__main__":
    main()
