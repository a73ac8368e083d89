"""The speech that the shipped models are made from, divided by speaker."""

import json
from pathlib import Path

from phonoscope import shipped
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.scan import scan


def read_split(data: Path) -> dict[str, list[Utterance]]:
    split = json.loads(shipped.SPEAKER_SPLIT.read_text())
    natives, learners = (
        scan(data / "librispeech").utterances,
        scan(data / "speechocean762" / "train").utterances,
    )
    parts = {
        part: [
            u for u in (natives if part.startswith("native") else learners) if u.speaker in names
        ]
        for part, names in split.items()
    }
    return parts | {
        "learner_training": [u for u in learners if u.speaker not in split["learner_tuning"]]
    }
