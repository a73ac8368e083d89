import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from app.spreadsheets import to_csv
from benchmarks.simulated_listeners import EQUAL, simulate
from phonoscope.listening.votes import Vote
from tests.helpers import busiest_leftover, phonoscope

pytestmark = pytest.mark.only_on("sqlite")

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def test_the_tutorials_commands_lead_from_recordings_to_table_4(run, speech, tmp_path, monkeypatch):
    """The corpus is already in the data folder, which spares aligning it once more."""
    monkeypatch.chdir(tmp_path)
    Path("recordings").symlink_to(speech / "learners")
    votes = simulate([EQUAL], 30, np.random.default_rng(0))
    Path("votes.csv").write_text(to_csv(Vote._fields, votes))
    accepted, printed = busiest_leftover(run), {}
    for line in re.findall(r"^phonoscope (?!serve)(.*)$", TUTORIAL, re.MULTILINE):
        command, _, file = line.replace(" 17 ", f" {accepted.id} ").partition(" > ")
        words = shlex.split(command)
        printed[file or words[0]] = phonoscope(*words, *["--synthetic"] * (words[0] == "import"))
    assert "non-categorical" in printed["tally"]
    first, *phones = csv.DictReader(printed["table4.csv"].splitlines())
    assert (accepted.name in first.values(), len(phones)) == (True, 39)
    assert accepted.name in Path("report.html").read_text(encoding="utf-8")
