"""One token on a time axis: waveform, spectrogram, tiers and posteriorgram."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.accounts.tables import Account
from app.annotation.service import as_seen_by
from app.annotation.standing import Standing, standings
from app.corpora.service import AlignedUtterance, samples_of, utterance_of
from app.corpora.tables import Token
from app.database import get
from app.models import catalogue
from app.runs import service as runs
from app.runs.tables import Run
from phonoscope import audio, tiers
from phonoscope.acoustics.frames import to_frame
from phonoscope.alignment import Interval, word_spans
from phonoscope.discovery.findings import Finding
from phonoscope.exploring import pictures

COLUMNS = 900
_AROUND_THE_WORD, _AROUND_THE_PHONE = 0.2, 0.08
_MOST_PHONES, _LEAST_HEIGHT = 14, 0.15


@dataclass(frozen=True)
class Picture:
    """Times count from the start of the utterance."""

    token: Token
    finding: Finding
    blind: bool
    whole: bool
    window: tuple[float, float]
    spans: dict[str, tuple[float, float]]  # of the phone, its word and its utterance
    outline: str  # the waveform, as the points of a polygon from -100 to 100 high
    spectrogram: bytes
    words: list[Interval]
    phones: list[tuple[Interval, int]]  # each with its token's id
    heard: list[str]  # the posteriorgram's rows
    posteriorgram: bytes
    frames: tuple[float, float]  # the stretch that the posteriorgram covers


def picture_of(
    db: Session, run: Run, token_id: int, viewer: Account, whole: bool = False, blind: bool = False
) -> Picture:
    row = runs.row_of(run, token_id)
    token = get(db, Token, token_id)
    aligned, length = utterance_of(db, token), token.utterance.end - token.utterance.start
    alignment = as_seen_by(db, aligned, viewer)
    words, own = list(word_spans(alignment)), alignment[aligned.token_ids.index(token_id)]
    word = words[own.word_index]
    start, end = max(word[0] - _AROUND_THE_WORD, 0), min(word[1] + _AROUND_THE_WORD, length)
    start, end = (0, length) if whole else (start, end)
    samples, _ = samples_of(token.utterance, pictures.RATE, start, end)
    lows, highs = pictures.envelope(samples, COLUMNS)
    corners = [*enumerate(highs), *reversed(list(enumerate(lows)))]

    step = run.posteriorgram_set.frame_step
    rows = np.zeros((0, 1), np.float32) if blind else _posteriorgram(db, run, aligned)
    first, stop = np.minimum(to_frame(np.array([start, end]), step), len(rows))
    heights = rows[first:stop].max(axis=0, initial=0)
    shown = [c for c in np.argsort(-heights)[:_MOST_PHONES] if heights[c] >= _LEAST_HEIGHT]
    # In the order in which they are heard, so that the picture reads down and to the right.
    shown.sort(key=lambda column: int(rows[first:stop, column].argmax()))
    return Picture(
        token=token,
        finding=runs.finding(run, int(run.tokens.cluster[row])),
        blind=blind,
        whole=whole,
        window=(start, end),
        spans={"phone": (own.start, own.end), "word": word[:2], "utterance": (0, length)},
        outline=" ".join(f"{x},{-100 * y:.0f}" for x, y in corners),
        spectrogram=pictures.png(pictures.spectrogram(samples, COLUMNS)),
        words=[each for each in words if each[1] > start and each[0] < end],
        phones=[
            ((each.start, each.end, each.phone), each_id)
            for each, each_id in zip(alignment, aligned.token_ids, strict=True)
            if each.end > start and each.start < end
        ],
        heard=[run.phone_set.phones[column] for column in shown],
        posteriorgram=pictures.png(rows[first:stop, shown].T) if shown else b"",
        frames=(first * step, stop * step),
    )


def _posteriorgram(db: Session, run: Run, aligned: AlignedUtterance) -> np.ndarray:
    # A later release may ship other weights under the same name.
    model = replace(catalogue.named(db, run.model), fingerprint=run.posteriorgram_set.fingerprint)
    key = model.key_for(aligned.utterance, aligned.alignment)
    return np.asarray(np.load(store.path_of("posteriorgrams", key)), np.float32)


def thumbnail(token: Token) -> bytes:
    """The phone's spectrogram, with a paler margin on either side."""
    start, end = max(token.start - _AROUND_THE_PHONE, 0), token.end + _AROUND_THE_PHONE
    samples, rate = samples_of(token.utterance, pictures.RATE, start, end)
    darkness = pictures.spectrogram(samples, 160)
    times = start + np.linspace(0, len(samples) / rate, 160)
    return pictures.png(darkness * np.where((token.start <= times) & (times <= token.end), 1, 0.35))


def write_with_textgrid(
    db: Session, run: Run, token_id: int, viewer: Account, folder: Path
) -> None:
    """The token's utterance as a WAV file, and a TextGrid that fits it."""
    runs.row_of(run, token_id)
    aligned = utterance_of(db, get(db, Token, token_id))
    table, utterance, found = run.tokens, aligned.utterance, standings(db, run.corpus_id)
    findings = run.findings
    tiers.file_for(folder, utterance.name, ".wav").write_bytes(
        audio.wav_bytes(*samples_of(utterance))
    )
    tiers.write_textgrid(
        folder,
        utterance.name,
        (0, utterance.end - utterance.start),
        as_seen_by(db, aligned, viewer),
        clusters=[findings[c].name for c in table.cluster[table.rows_of(aligned.token_ids)]],
        labels=[found.get(each, Standing()).outcome or "" for each in aligned.token_ids],
    )
