"""Schemathesis against REST and every page, on a server of its own on loopback.

The data is the newest folder in tests/released: synthetic speech and simulated votes.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from app.web.application import create_app
from benchmarks.lab import DATABASES, Lab, new_lab, require

ROOT = Path(__file__).parents[1]
# These remove what the other routes need, so they come last.
DESTRUCTIVE = "^(delete_|confirm_removal|discard|withdraw|change_role|revoke_person)"


def restore_fixture(lab: Lab, scratch: Path) -> None:
    shutil.unpack_archive(max(ROOT.glob("tests/released/*.zip")), scratch)
    there = f"PHONOSCOPE_HOME={scratch / 'home'}", "PHONOSCOPE_DATABASE_URL="
    lab.run("env", *there, "phonoscope", "backup", scratch / "backup.zip")
    lab.run("phonoscope", "restore", scratch / "backup.zip")


def real_values(lab: Lab) -> dict[str, list[object]]:
    """By a parameter's name. Random ids and names would seldom get past "not found"."""
    keys = [each["key"] for each in lab.get("studies/1/listeners")["items"]]
    corpora = [each["name"] for each in lab.get("corpora")["items"]]
    clusters = lab.get("runs/1")["clusters"]
    leftover = [each["id"] for each in clusters if each["group"] == 3]
    names = [each["name"] for each in lab.get("corpora/1/speakers")["items"]]
    return {
        "link": [lab.get("studies/1")["link"].rpartition("/")[2], *keys],
        "key": list(keys),
        "token_id": lab.get("runs/1/queues")["items"][0]["tokens"],
        "number": [each["id"] for each in clusters],
        "cluster": list(leftover),
        "clusters": [[each] for each in leftover],
        "speaker": list(names),
        "run": [1],
        "corpus": list(corpora),
        "corpora": [corpora[:2]],
        "model": ["default"],
    }


def fuzz(database: str, schema: Path, options: list[str], seed: int) -> bool:
    with new_lab(database) as lab, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Nothing but this server is to be reached, by it or by the fuzzer.
        lab.environment |= {"HF_HUB_OFFLINE": "1", "NO_PROXY": "*", "no_proxy": "*"}
        restore_fixture(lab, scratch)
        lab.serve()
        # Jobs stay queued: one with random settings could train for days.
        lab.start("short-worker")
        token = lab.run("phonoscope", "token", "fuzzer", "--role", "admin").stdout.strip()
        environment = lab.environment | {
            "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing_hooks.py")),
            "FUZZING_VALUES": json.dumps(real_values(lab)),
            "FUZZING_STATUSES": str(statuses := scratch / "statuses"),
        }
        command = [
            "schemathesis", "run", str(schema), "--url", lab.address,
            "--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error",
            "--max-redirects", "0", "--request-timeout", "120", "--seed", str(seed),
            "--generation-database", "none", "--suppress-health-check", "all",
            "--warnings", "off", "--no-shrink", *options,
        ]  # fmt: skip
        failures = [
            subprocess.run(
                [*command, f"--{which}-operation-id-regex", DESTRUCTIVE],
                env=environment,
                cwd=scratch,
                stdout=sys.stderr,
            ).returncode
            for which in ("exclude", "include")
        ]
        for line in lab.log("web"):
            if "exc_info" in line:
                print(line["exc_info"][-1500:], file=sys.stderr)
        answers = [line.split(" ", 1) for line in statuses.read_text().splitlines()]
    counts = Counter(f"{status[0]}xx" for status, _ in answers)
    asked = {route for _, route in answers}
    served = {route for status, route in answers if status < "400"}
    print(f"Always refused: {', '.join(sorted(asked - served))}", file=sys.stderr)
    print(
        f"{database}: {len(answers):,} requests to {len(asked)} operations, of which"
        f" {len(served)} succeeded at least once; {dict(sorted(counts.items()))};"
        f" {counts['5xx']} server errors",
        flush=True,
    )
    return not (any(failures) or counts["5xx"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--examples", default="20", help="random requests to each operation")
    parser.add_argument("--phases", default="coverage,fuzzing", help="as schemathesis names them")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    options = ["--max-examples", arguments.examples, "--phases", arguments.phases]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as schema:
        json.dump(create_app(pages_in_schema=True).openapi(), schema)
        schema.flush()
        passed = [fuzz(d, Path(schema.name), options, arguments.seed) for d in arguments.database]
    require(all(passed), "schemathesis met a failure; see above")


if __name__ == "__main__":
    main()
