"""From an hour of recordings to clusters, beside pocketsphinx, transformers and scikit-learn."""

import csv
import io
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from uuid import uuid4

import numpy as np
import torch
from joblib import cpu_count
from sklearn.cluster import KMeans
from transformers import Wav2Vec2ForCTC

from app.corpora.sources import make_aligner
from benchmarks.graded import learners_of
from benchmarks.peers.row import Row, timed
from benchmarks.workspace import Workspace, phonoscope
from phonoscope import audio
from phonoscope.acoustics.frames import FRAME_STEP, SAMPLE_RATE
from phonoscope.corpus.scan import scan
from phonoscope.discovery.units import segment_means
from phonoscope.training.bootstrap import first_alignment

# The middles of a token by two aligners, in seconds.
NEAR = 0.05


def an_hour(space: Workspace) -> list[str]:
    speakers, seconds = [], 0.0
    for utterance in sorted(learners_of(space).utterances, key=lambda each: each.speaker):
        if utterance.speaker not in speakers:
            if seconds >= (100 if space.small else 3600):
                break
            speakers.append(utterance.speaker)
        seconds += audio.measure(utterance.recording)[0]
    return speakers


def rows(space: Workspace) -> Iterator[Row]:
    folder = space.subset(space.ocean / ("train" if space.tuning else "test"), an_hour(space))
    utterances, name = scan(folder).utterances, uuid4().hex
    text_phone = space.ocean / "resource" / "text-phone"
    words = list(map(make_aligner(None, text_phone).words, utterances))
    # Its own head, for letters, stands in for a head for phones, which would cost as little.
    stock = Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h")

    @torch.inference_mode()
    def stock_parts() -> dict[tuple[str, int, int], float]:
        with ProcessPoolExecutor(cpu_count()) as pool:
            alignments = list(pool.map(first_alignment, utterances, words, chunksize=10))
        torch.set_num_threads(cpu_count())
        means, middles = [], {}
        for utterance, tokens in zip(utterances, alignments, strict=True):
            if tokens:
                logits = stock(
                    torch.from_numpy(audio.read(utterance.recording, SAMPLE_RATE))[None]
                ).logits[0]
                means.append(segment_means(logits.softmax(dim=1).numpy(), tokens, FRAME_STEP))
                for t in tokens:
                    middles[utterance.name, t.word_index, t.phone_index] = (t.start + t.end) / 2
        KMeans(100, n_init=10, random_state=0).fit(np.concatenate(means))
        return middles

    def two_commands() -> tuple[float, int]:
        made = phonoscope(
            "import", folder, "--name", name, "--pronunciations", text_phone, "--json"
        )
        return made.json["seconds"], phonoscope("discover", name, "--json").json["run"]

    ours, peer = timed(two_commands), timed(stock_parts)
    seconds, run = ours.result
    exported = io.StringIO(phonoscope("export", "tokens", run).output)
    middles = {
        (row["utterance"], int(row["word_index"]), int(row["phone_index"])): (
            float(row["start"]) + float(row["end"])
        )
        / 2
        for row in csv.DictReader(exported, delimiter="\t")
    }
    near = np.mean([abs(middles.get(at, -1) - own) <= NEAR for at, own in peer.result.items()])
    yield Row(
        f"Recordings to candidates, {seconds / 60:.0f} minutes of learners",
        ours,
        {"pocketsphinx, wav2vec2-base in transformers, scikit-learn": peer},
        target=5,
        agrees=bool(near > 0.75),
        compared=f"{seconds / ours.seconds:.0f} times real time; {near:.0%} of the peer's tokens"
        f" lie within {NEAR * 1000:.0f} ms of ours",
    )
