"""The share of an import that any worker can do: align, measure, and fill the store."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from app import store
from app.corpora.tables import Utterance
from app.jobs.errands import Task
from app.models import catalogue
from app.models.loading import default_model
from phonoscope.acoustics import formants
from phonoscope.acoustics.aligner import Aligned, Prompt, aligning
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Token
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET, PhoneSet, find_phone_set
from phonoscope.progress import Progress

# Without it, every thread that starts on one long recording would digest and copy it.
_storing = threading.Lock()


@dataclass(frozen=True)
class Item:
    prompt: Prompt
    phone_set: str  # a built-in name, or a file


@dataclass(frozen=True)
class Kept:
    recording: str  # its key in the store
    channel: int | None
    end: float
    tokens: list[Token]
    hertz: list[float]  # (tokens, ceilings, 2), flattened
    flaws: list[str]
    doubt: str


def _align(items: list[Item], progress: Progress) -> list[Kept | str]:
    phone_set = find_phone_set(items[0].phone_set)
    prompts = [item.prompt for item in items]
    align = aligning(prompts, default_model, phone_set)

    def work(prompt: Prompt) -> Kept | str:
        aligned = align(prompt)
        return aligned if isinstance(aligned, str) else _keep(aligned, phone_set)

    return list(in_threads(work, prompts, "Aligning", progress))


def _keep(aligned: Aligned, phone_set: PhoneSet) -> Kept:
    source, tokens = aligned.utterance, [] if aligned.doubt else list(aligned.alignment)
    key = _stored(source.recording)
    if aligned.hearing and tokens and phone_set == ARPABET:
        row = Utterance(recording=key, channel=aligned.channel, start=source.start, end=aligned.end)
        store.put_posteriorgram(
            catalogue.shipped("default").key_for(row, tokens), aligned.hearing.posteriorgram(tokens)
        )
    hertz = formants.under_each_ceiling(aligned.samples, SAMPLE_RATE, tokens, phone_set)
    return Kept(
        key,
        aligned.channel,
        aligned.end,
        tokens,
        hertz.ravel().tolist(),
        list(aligned.flaws),
        aligned.doubt,
    )


def _stored(recording: Path) -> str:
    status = recording.stat()
    with _storing:
        key = _digest(recording, status.st_size, status.st_mtime_ns)
        if store.path_of("recordings", key).exists():
            return key
        return store.put_file("recordings", recording)


@lru_cache(maxsize=64)
def _digest(path: Path, size: int, modified: int) -> str:
    """An hour's recording has a thousand utterances."""
    return store.digest(path)


ALIGNING = Task("align", list[Item], list[Kept | str], _align)
