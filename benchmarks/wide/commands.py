"""Every command, as a process of its own. Those that remove things come last."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from app.cli.main import cli
from app.database import get, reading
from app.studies import exports
from app.studies.tables import Study
from benchmarks.wide.functions import BRIEF, HEARD, NATIVE, OTHERS, SET
from benchmarks.wide.stopwatch import Stopwatch
from benchmarks.workspace import COMMAND

_BRIEFLY = " ".join(f"--set {name}={value}" for name, value in BRIEF.items())
_LINES = f"""
--help
doctor --json
accounts
token wide-admin --role admin
invite wide-guest
password wide-guest
role wide-guest annotator
revoke wide-guest
import {{recordings}} --name wide-again --synthetic
align {{recordings}} --out aligned
assess {{recordings}}
patterns {HEARD}
detector list
detector train wide-again --labels labels.csv --corpus {HEARD}
experiment {HEARD} {OTHERS} --native {NATIVE} --labels labels.csv {_BRIEFLY} --set seed=1
train wide-apm --corpus {NATIVE} --layers 1 --units 64 --set max_epochs=1
posteriorgrams {HEARD} arrays --model wide-again --phones arpabet --frame-rate 50
discover {{corpus}} --k 90
sweep {{corpus}} --model default --k 90
search {{run_id}} --where phone=ah
compare {{run_id}} {{other}}
export tokens {{run_id}}
export textgrids {{run_id}} --out textgrids
export annotations {{corpus}}
tally votes.csv
eps decide {{run_id}} {{number}} accepted
eps publish {{run_id}} --name {SET}
eps label {SET} {HEARD}
eps export {SET} table4.csv
backup backup.zip
erase listener L1 --yes
erase speaker {{corpus}} {{speaker}} --yes
delete run {{other}} --yes
clear --yes
restore backup.zip --replace
demo --no-serve
"""


def _names(group: Any, words: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _names(command, f"{name} ")
        else:
            yield words + name


def time_all(watch: Stopwatch, made: dict[str, Any], scratch: Path) -> None:
    with reading() as db:
        votes = exports.export(db, get(db, Study, made["study_id"]), "votes.csv")
    (scratch / "votes.csv").write_bytes(votes.encode() if isinstance(votes, str) else votes)
    for line in _LINES.strip().splitlines():
        words = [word.format_map(made) for word in shlex.split(line)]
        with watch.timing("commands", line):
            ended = subprocess.run(
                [COMMAND, *words], input=b"a simulated password\n", capture_output=True, cwd=scratch
            )
            assert not ended.returncode, ended.stderr[-250:]
    watch.expect("commands", _names(get_command(cli)))
