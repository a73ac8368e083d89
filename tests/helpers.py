"""Small files, commands and processes that tests in several folders need."""

import io
import re
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
from typer.testing import CliRunner

from app.accounts import service as accounts
from app.cli.main import cli
from app.database import writing

COMMAND = str(Path(sys.executable).with_name("phonoscope"))
# Pitches by which a simulated listener can tell the roles apart, as a real one would by ear.
PITCHES = {"candidate": 1500, "p1": 500, "p2": 2500}


def tone(pitch=440, seconds=0.2, rate=16_000):
    buffer = io.BytesIO()
    samples = 0.2 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * rate)) / rate)
    soundfile.write(buffer, samples, rate, format="WAV")
    return buffer.getvalue()


def role_by_ear(wav):
    samples, rate = soundfile.read(io.BytesIO(wav))
    pitch = np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)
    return min(PITCHES, key=lambda role: abs(PITCHES[role] - pitch))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tone_clips(candidates=("s_z",), pool=2, seconds=0.05, rate=16_000):
    files, table = {}, "candidate,role,file\n"
    for number, candidate in enumerate(candidates):
        for role, pitch in PITCHES.items():
            for clip in range(pool):
                name = f"{number}/{role}-{clip}.wav"
                files[name] = tone(pitch + clip + 40 * number, seconds, rate)
                table += f'"{candidate}",{role},{name}\n'
    return files | {"clips.csv": table}


def post_tone_study(api, clips=None, **design):
    quick = {"clips_per_role": 2, "practice": False, "headphone_check": False}
    fields = {"name": "Tones", "synthetic": True} | quick | design
    archive = zipped(clips or tone_clips())
    return api.post("studies/from-clips", data=fields, files={"clips": ("clips.zip", archive)})


def tone_study(api, clips=None, **design):
    return answer(post_tone_study(api, clips, **design))


def answer(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def search(api, **filters):
    return answer(api.get("runs/1/tokens", params={"limit": 10_000} | filters))["items"]


def busiest_leftover(report):
    """Of those whose two phones have clusters of their own."""
    mapped = {f.mapped[0] for f in report.clusters if f.group == 1} - {"sil"}
    usable = [f for f in report.clusters if f.group == 3 and {p.phone for p in f.peaks} <= mapped]
    return max(usable, key=lambda finding: finding.size)


def new_token(name="tester"):
    with writing() as db:
        return accounts.issue(db, accounts.named(db, name), "token")


def phonoscope(*arguments, stdin=None):
    """Run a command in this process, which saves loading torch each time. Gives its stdout."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def running(*command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def sign_in_link(server):
    return next(
        found[0] for line in server.stdout if (found := re.search(r"http\S+/sign-in/\S+", line))
    )
