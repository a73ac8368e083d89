"""Where a speaker can be heard, and taking them out of recordings that others share."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import aligned_utterances
from app.corpora.tables import Speaker, Utterance
from app.custody.plans import Edit
from app.custody.unused import models_heard
from app.settings import settings
from app.web.formats import count
from phonoscope import audio

_BLOCK_SECONDS = 300
# Neighbours may overlap by a rounding error.
_SLACK_SECONDS = 0.01


@dataclass(frozen=True)
class Voice:
    utterances: list[Utterance]  # the speaker's, and the same audio in other corpora
    neighbours: list[Utterance]  # others' in the same recordings
    # By a neighbour's id, the stretches where the speaker talks over it.
    overlaps: dict[int, list[tuple[float, float]]]

    def changes(self) -> list[str]:
        shared = count(len({each.recording for each in self.neighbours}), "recording")
        return [
            *[f"In {shared} shared with others, only the others' utterances stay."]
            * bool(self.neighbours),
            *[
                f"The speaker talks over {count(len(self.overlaps), 'utterance')} of others. Those"
                " stretches are silenced, and clips from them go."
            ]
            * bool(self.overlaps),
        ]


def voice_of(db: Session, speaker: Speaker) -> Voice:
    recordings = select(Utterance.recording).filter_by(speaker_id=speaker.id)
    beside = select(Utterance).where(Utterance.recording.in_(recordings)).order_by(Utterance.id)
    theirs, neighbours, overlaps = [], [], {}
    for rows in _by_recording(list(db.scalars(beside))).values():
        own = [row for row in rows if row.speaker_id == speaker.id]
        for row in rows:
            if row.speaker_id == speaker.id or any(_is_copy(row, each) for each in own):
                theirs.append(row)
                continue
            neighbours.append(row)
            if spans := [span for each in own if (span := _in_common(row, each))]:
                overlaps[row.id] = spans
    return Voice(theirs, neighbours, overlaps)


def _by_recording(utterances: list[Utterance]) -> dict[str, list[Utterance]]:
    grouped = defaultdict(list)
    for each in utterances:
        grouped[each.recording].append(each)
    return grouped


def _in_common(a: Utterance, b: Utterance) -> tuple[float, float] | None:
    start, end = max(a.start, b.start), min(a.end, b.end)
    is_heard = a.channel == b.channel or None in (a.channel, b.channel)
    return (start, end) if is_heard and end - start > _SLACK_SECONDS else None


def _is_copy(row: Utterance, own: Utterance) -> bool:
    """Whether another corpus has this utterance, and not someone who talks at the same time."""
    if row.corpus_id == own.corpus_id or not (span := _in_common(row, own)):
        return False
    longer = max(row.end - row.start, own.end - own.start)
    return row.speaker.name == own.speaker.name or span[1] - span[0] > 0.9 * longer


def silence(db: Session, voice: Voice) -> Edit:
    """Stores each shared recording anew. The neighbours' posteriorgrams follow it to its key."""
    keys = {
        recording: _store_only(rows, voice)
        for recording, rows in _by_recording(voice.neighbours).items()
    }
    neighbours = {each.id for each in voice.neighbours}
    for corpus_id in {each.corpus_id for each in voice.neighbours}:
        models = models_heard(db, corpus_id)
        for each in aligned_utterances(db, corpus_id):
            if (old := each.utterance).id not in neighbours:
                continue
            place = {name: getattr(old, name) for name in ("id", "channel", "start", "end")}
            new = Utterance(recording=keys[old.recording], **place)
            for model in models:
                path = store.path_of("posteriorgrams", model.key_for(old, each.alignment))
                if path.exists():
                    key = model.key_for(new, each.alignment)
                    store.put_as("posteriorgrams", key, path.read_bytes())

    def edit(writer: Session) -> None:
        for then, now in keys.items():
            writer.execute(update(Utterance).filter_by(recording=then).values(recording=now))

    return edit


def _store_only(kept: list[Utterance], voice: Voice) -> str:
    """What lies between utterances goes too, since the speaker may be heard there."""
    source = kept[0].path
    seconds, rate = audio.measure(source)
    channels = audio.read_channels(source, 0, _SLACK_SECONDS)[0].shape[1]
    store.require_space(2 * 4 * channels * audio.to_samples(seconds, rate))
    spans = [(each.start, each.end, each.channel, True) for each in kept]
    spans += [(*span, e.channel, False) for e in kept for span in voice.overlaps.get(e.id, ())]
    with tempfile.TemporaryDirectory(prefix="erasing-", dir=settings().home) as scratch:
        target = Path(scratch, "recording")
        # Floats, so that the others' samples stay exactly as they were read.
        with soundfile.SoundFile(target, "w", rate, channels, "FLOAT", format="RF64") as file:
            for start in range(0, int(seconds) + 1, _BLOCK_SECONDS):
                block, _ = audio.read_channels(source, start, start + _BLOCK_SECONDS)
                stays = np.zeros(block.shape, bool)
                for *span, channel, is_kept in spans:
                    first, last = (max(audio.to_samples(t, rate) - start * rate, 0) for t in span)
                    stays[first:last, slice(None) if channel is None else channel] = is_kept
                file.write(np.where(stays, block, 0))
        return store.put_file("recordings", target)
