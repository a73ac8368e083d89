import io
import struct

import av
import numpy as np
import pytest
import soundfile

from phonoscope import audio, containers
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.quality import read_utterance
from phonoscope.errors import PhonoscopeError

RATE = 48000
TIME = np.arange(RATE) / RATE
SWEEP = (0.4 * np.sin(2 * np.pi * (200 + 400 * TIME) * TIME)).astype(np.float32)


def encoded(container, codec, **options):
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container, options=options) as output:
        stream = output.add_stream(codec, rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(SWEEP[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def assert_is_the_sweep(path):
    assert audio.measure(path) == (pytest.approx(1, abs=0.03), RATE)
    stretch = audio.read(path, RATE, 0.5, 0.75)
    assert np.corrcoef(stretch, SWEEP[RATE // 2 : 3 * RATE // 4])[0, 1] > 0.98
    assert stretch.std() == pytest.approx(SWEEP.std(), rel=0.1)


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [("ipod", "aac", {}), ("ipod", "alac", {}), ("webm", "libopus", {"live": "1"})],
)
def test_m4a_and_a_browsers_webm_are_read_in_time_without_an_extension(
    tmp_path, container, codec, options
):
    (tmp_path / "stored").write_bytes(encoded(container, codec, **options))
    assert_is_the_sweep(tmp_path / "stored")


@pytest.mark.parametrize(
    "kind",
    [
        *(f"WAV/{s}" for s in ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "GSM610")),
        *("WAV/IMA_ADPCM", "FLAC/PCM_24", "MP3/MPEG_LAYER_III", "OGG/VORBIS", "OGG/OPUS"),
        "NIST/PCM_16",
    ],
)
def test_every_sample_format_gives_the_same_stretch(tmp_path, kind):
    container, subtype = kind.split("/")
    soundfile.write(tmp_path / "stored", SWEEP, RATE, subtype, format=container)
    assert_is_the_sweep(tmp_path / "stored")


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("a.m4a", "ffconcat version 1.0\nfile other.m4a\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.m4a\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, name, script):
    (tmp_path / "other.m4a").write_bytes(encoded("ipod", "aac"))
    (tmp_path / name).write_text(script)
    with pytest.raises(PhonoscopeError, match="is not WAV"):
        audio.read(tmp_path / name, RATE)


def test_decoding_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_DECODED_BYTES", 1000)
    (tmp_path / "a.webm").write_bytes(encoded("webm", "libopus"))
    with pytest.raises(PhonoscopeError, match="decodes to over"):
        audio.measure(tmp_path / "a.webm")


def saved(samples, container="WAV", subtype=None):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, RATE, subtype, format=container)
    return buffer.getvalue()


def heard(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    return read_utterance(Utterance("a", "s", tmp_path / "a", ""), RATE)


@pytest.mark.parametrize("start", [np.zeros(RATE), np.random.default_rng(0).normal(0, 0.2, RATE)])
def test_an_mp3_that_states_no_length_is_read_whole(tmp_path, start):
    content = saved(np.concatenate([start, np.tile(SWEEP, 3)]), "MP3")
    without_header = content[content.index(content[:2], 200) :]
    latin_tag = b"TAG" + "Leçon".encode("latin-1").ljust(125, b"\0")
    assert heard(tmp_path, without_header + latin_tag).end == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("container", ["WAV", "AIFF", "FLAC", "MP3"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, container):
    content = saved(np.tile(SWEEP, 2), container)
    with pytest.raises(PhonoscopeError, match="damaged"):
        heard(tmp_path, content[: len(content) // 2])


def test_an_ogg_file_with_a_hole_is_not_read_with_its_times_shifted(tmp_path):
    content = bytearray(saved(np.tile(SWEEP, 8), "OGG"))
    content[len(content) // 2] ^= 0xFF
    with pytest.raises(PhonoscopeError, match="cannot be decoded"):
        heard(tmp_path, content)


@pytest.mark.parametrize("size", [0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_file_written_to_a_pipe_is_whole(tmp_path, size):
    content = saved(SWEEP)
    assert heard(tmp_path, content[:40] + struct.pack("<I", size) + content[44:]).end == 1


@pytest.mark.parametrize(
    ("samples", "flaw"),
    [
        (SWEEP, ""),
        (SWEEP / np.abs(SWEEP).max() * np.hanning(RATE) ** 200, ""),
        (np.clip(4 * SWEEP, -1, 1), "clipped"),
        (np.clip(4 * SWEEP, -1, 1) / 3, "clipped"),
        (SWEEP / 300, "nearly silent"),
    ],
    ids=["sound", "normalised", "clipped", "clipped and turned down", "faint"],
)
def test_clipping_and_near_silence_are_pointed_out(tmp_path, samples, flaw):
    assert [flaw in each for each in heard(tmp_path, saved(samples)).flaws] == [True] * bool(flaw)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    with pytest.raises(PhonoscopeError, match="not numbers"):
        heard(tmp_path, saved(np.append(SWEEP, np.nan), subtype="FLOAT"))
