"""Importing: time and memory as a corpus grows tenfold, and one long recording with intervals."""

import argparse
import os
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.workspace import phonoscope
from phonoscope import audio
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.scan import scan
from phonoscope.tiers import write_tiers

RATE = 16_000
PROMPTS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds speechocean762")
    parser.add_argument("part", choices=["listing", "growth", "hour"])
    parser.add_argument("--size", type=int, help="utterances, or for `hour` seconds")
    arguments = parser.parse_args()
    work, size = {"listing": (listing, 50_000), "growth": (growth, 1000), "hour": (hour, 3600)}[
        arguments.part
    ]
    learners = scan(arguments.data / "speechocean762" / "train").utterances
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
        work(learners, arguments.size or size, Path(scratch))


def listing(learners: list[Utterance], size: int, scratch: Path) -> None:
    """Every speaker's files have the same names, and come with a manifest and a CTM file."""
    for count in (size // 10, size):
        for speaker in range(count // PROMPTS):
            (folder := scratch / str(count) / f"s{speaker}" / "clips").mkdir(parents=True)
            rows, words = ["file,text"], []
            for at, utterance in enumerate(learners[:PROMPTS]):
                (folder / f"{at}.ogg").symlink_to(utterance.recording)
                rows.append(f'{folder.parent.name}/clips/{at},"{utterance.transcript}"')
                words += [
                    f"{at} 1 {place / 10} 0.1 {word}"
                    for place, word in enumerate(utterance.transcript.split())
                ]
            (folder.parent / "manifest.csv").write_text("\n".join(rows))
            (folder.parent / "words.ctm").write_text("\n".join(words))
        started = time.process_time()
        found = scan(scratch / str(count))
        seconds = time.process_time() - started
        print(f"{len(found.utterances)} listed, {len(found.problems)} not: {seconds:.1f} CPU s")


def growth(learners: list[Utterance], size: int, scratch: Path) -> None:
    for count in (size // 10, size):
        (folder := scratch / str(count)).mkdir()
        for utterance in learners[:count]:
            (folder / f"{utterance.name}.ogg").symlink_to(utterance.recording)
            (folder / f"{utterance.name}.txt").write_text(utterance.transcript)
        _import(f"{count} files", folder)
    _import("the same again", folder)


def hour(learners: list[Utterance], size: int, scratch: Path) -> None:
    (folder := scratch / "hour").mkdir()
    turns = []
    with soundfile.SoundFile(folder / "hour.flac", "w", RATE, 1) as file:
        for utterance in cycle(learners):
            if (start := file.tell() / RATE) >= size:
                break
            file.write(np.clip(audio.read(utterance.recording, RATE), -1, 1))
            turns.append((start, file.tell() / RATE, utterance.transcript))
    write_tiers(folder, "hour", (0, turns[-1][1]), {"utterances": turns})
    _import(f"one recording with {len(turns)} intervals", folder)


def _import(what: str, folder: Path) -> None:
    os.environ["PHONOSCOPE_HOME"] = f"{folder}-home"
    finished = phonoscope("import", folder, "--name", "learners", "--json")
    report = finished.json
    print(
        f"{what}: {report['utterances']} utterances, {report['seconds']:.0f} s of audio,"
        f" {report['tokens']} tokens, in {finished.seconds:.1f} s and {finished.peak_gb:.2f} GB"
    )


if __name__ == "__main__":
    main()
