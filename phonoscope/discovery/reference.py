"""A native reference on disk: posteriorgrams of every token and of a sample of frames, no audio."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonoscope.acoustics.frames import FRAME_STEP, phone_runs
from phonoscope.discovery.nbest import keep_best
from phonoscope.discovery.units import Spoken, Unit, Units, segment_means
from phonoscope.phones import ARPABET

_SAMPLED_FRAMES = 50_000


def write_reference(path: Path, utterances: Sequence[Spoken], seed: int) -> None:
    speakers = sorted({spoken.speaker for spoken in utterances})
    tokens = [(speakers.index(s.speaker), token) for s in utterances for token in s.alignment]
    frames = np.concatenate([spoken.posteriorgram for spoken in utterances])
    runs = [phone_runs(s.alignment, len(s.posteriorgram), FRAME_STEP) for s in utterances]
    frame_speakers = np.repeat(
        [speakers.index(s.speaker) for s in utterances], [len(s.posteriorgram) for s in utterances]
    )
    sample = np.sort(np.random.default_rng(seed).permutation(len(frames))[:_SAMPLED_FRAMES])
    segments = [segment_means(s.posteriorgram, s.alignment, FRAME_STEP) for s in utterances]
    np.savez_compressed(
        path,
        speakers=speakers,
        phones=ARPABET.phones,
        frame_step=FRAME_STEP,
        segment_speaker=np.array([speaker for speaker, _ in tokens], np.int16),
        segment_phone=np.array([ARPABET.column(token.phone) for _, token in tokens], np.int16),
        segment_duration=np.array([token.end - token.start for _, token in tokens], np.float16),
        segment_posteriorgram=np.concatenate(segments).astype(np.float16),
        frame_speaker=frame_speakers[sample].astype(np.int16),
        frame_phone=np.concatenate([phones[place] for phones, place in runs])[sample].astype(
            np.int16
        ),
        frame_posteriorgram=frames[sample].astype(np.float16),
    )


def read_reference(path: Path, unit: Unit, n_best: int) -> Units:
    with np.load(path) as stored:
        return Units(
            rows=keep_best(stored[f"{unit}_posteriorgram"], n_best),
            speaker=stored[f"{unit}_speaker"].astype(np.int32),
            phone=stored[f"{unit}_phone"].astype(np.int32),
            speakers=tuple(stored["speakers"].tolist()),
        )
