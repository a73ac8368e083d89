import io

import av
import numpy as np
import pytest
import soundfile

from phonoscope import audio, containers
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
