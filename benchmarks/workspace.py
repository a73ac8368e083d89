"""What the benchmarks on real speech share: a data folder, corpora, and the command line."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.scan import scan
from phonoscope.shipped import SPEAKER_SPLIT

COMMAND = str(Path(sys.executable).with_name("phonoscope"))
SPLIT = json.loads(SPEAKER_SPLIT.read_text())


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_gb: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(*command: object) -> Finished:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Finished(output, time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)


def phonoscope(*arguments: object) -> Finished:
    return timed(COMMAND, *arguments)


class Workspace:
    """Parses the arguments, and points Phonoscope at a data folder of the benchmark's own."""

    def __init__(self, description: str | None, steps: Sequence[str] = ()) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="holds speechocean762, librispeech and so on")
        parser.add_argument("--home", type=Path, help="keep imports here, to share them")
        parser.add_argument("--tuning", action="store_true", help="tuning learners, not test/")
        if steps:
            parser.add_argument("--only", nargs="+", choices=steps, help="run these steps alone")
            parser.add_argument("--small", action="store_true", help="try the script quickly")
        arguments = parser.parse_args(namespace=argparse.Namespace(only=steps, small=False))
        self.steps: Sequence[str] = arguments.only
        self.small: bool = arguments.small
        self._scratch = tempfile.TemporaryDirectory(prefix="phonoscope-")
        self.data: Path = arguments.data.resolve()
        self.tuning: bool = arguments.tuning
        self.home: Path = (arguments.home or Path(self._scratch.name)).resolve()
        self.ocean = self.data / "speechocean762"
        os.environ["PHONOSCOPE_HOME"] = str(self.home)

    def imported(self, name: str, path: Path, *options: object) -> Finished:
        """Import once for each data folder, and remember what it cost."""
        record = self.home / f"benchmark-{name}.json"
        if not record.exists():
            finished = phonoscope("import", path, "--name", name, "--json", *options)
            record.write_text(json.dumps(vars(finished)))
        return Finished(**json.loads(record.read_text()))

    def subset(self, source: Path, speakers: list[str]) -> Path:
        """A Kaldi folder of some of a corpus's speakers."""
        return self.kaldi_folder([u for u in scan(source).utterances if u.speaker in speakers])

    def kaldi_folder(self, chosen: list[Utterance]) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch.name))
        for file, column in (
            ("wav.scp", "recording"),
            ("text", "transcript"),
            ("utt2spk", "speaker"),
        ):
            (folder / file).write_text("".join(f"{u.name} {getattr(u, column)}\n" for u in chosen))
        return folder

    def text_only(self, timit: Path) -> Path:
        """TIMIT's recordings with their words, and none of their times."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch.name))
        for words in timit.rglob("*.wrd"):
            stem = folder / words.parent.name / words.stem
            stem.parent.mkdir(exist_ok=True)
            stem.with_suffix(".wav").symlink_to(words.with_suffix(".wav"))
            stem.with_suffix(".txt").write_text(" ".join(words.read_text().split()[2::3]))
        return folder

    def learners(self, text_phone: bool = True) -> tuple[str, Finished]:
        """The learners who trained nothing: their corpus's name, and its import."""
        name = ("tuning" if self.tuning else "test") + ("" if text_phone else "-dictionary")
        path = self.ocean / "test"
        if self.tuning:
            path = self.subset(self.ocean / "train", SPLIT["learner_tuning"])
        options = ("--pronunciations", self.ocean / "resource" / "text-phone") if text_phone else ()
        return name, self.imported(name, path, *options)

    def natives(self, part: str, *options: str) -> str:
        self.imported(part, self.subset(self.data / "librispeech", SPLIT[part]), *options)
        return part


def agreement(pairs: Sequence[set[str]]) -> str:
    overlaps = [len(a & b) / len(a | b) for a, b in combinations(pairs, 2)]
    return f"Jaccard {fmean(overlaps):.2f}, from {min(overlaps):.2f} to {max(overlaps):.2f}"


def candidate_pairs(report: Any) -> set[str]:
    """The unordered phone pairs of a `discover --json` report's candidates."""
    return {
        "_".join(sorted(peak["phone"] for peak in cluster["peaks"]))
        for cluster in report["clusters"]
        if cluster["candidate"]
    }
