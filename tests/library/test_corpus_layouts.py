import io

import numpy as np
import pytest
import soundfile

from phonoscope import audio
from phonoscope.alignment import Token
from phonoscope.corpus.scan import open_corpus, scan
from phonoscope.tiers import write_textgrid
from tests.helpers import tone, write_files, zipped

WAV = tone(seconds=1)


def listed(listing):
    return [(u.name, u.speaker, u.transcript) for u in listing.utterances]


def reasons(listing):
    return " | ".join(f"{problem.file}: {problem.reason}" for problem in listing.problems)


def test_a_subfolder_is_a_speaker_and_repeated_stems_take_its_name(tmp_path):
    files = {"s1/a.wav": WAV, "s1/a.txt": "one", "s2/a.WAV": WAV, "s2/A.LAB": "two"}
    listing = scan(write_files(tmp_path, files | {"s2/b é.wav": WAV, "s2/b é.txt": "three"}))
    assert listed(listing) == [("b é", "s2", "three"), ("s1-a", "s1", "one"), ("s2-a", "s2", "two")]
    assert not listing.problems


def test_a_stray_recording_above_the_speakers_does_not_merge_them(tmp_path):
    names = ("all/wav/s1/a", "all/wav/s2/b", "all/check")
    write_files(tmp_path, {f"{n}.wav": WAV for n in names} | {f"{n}.txt": "one" for n in names})
    assert [u.speaker for u in scan(tmp_path).utterances] == ["s1", "s2", "all"]


def test_every_file_that_is_not_used_is_accounted_for(tmp_path):
    files = {"a.wav": WAV, "a.txt": "one", "b.wav": WAV, "c.txt": "two", "photo.png": "x"}
    listing = scan(write_files(tmp_path, files))
    assert [u.name for u in listing.utterances] == ["a"]
    assert "b.wav: no transcript" in reasons(listing)
    assert "c.txt: no recording" in reasons(listing)
    assert listing.other_files == ["photo.png"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_transcript_reads_the_same_in_any_usual_encoding(tmp_path, encoding):
    write_files(tmp_path, {"a.wav": WAV, "a.txt": "It’s a café\r\n".encode(encoding)})
    assert scan(tmp_path).utterances[0].transcript == "It’s a café"


def test_a_kaldi_folder_finds_audio_from_a_parent_and_keeps_metadata(tmp_path):
    kaldi = {
        "data/test/wav.scp": f"r1 audio/a.wav\nr2 {tmp_path}/audio/a.wav\n",
        "data/test/segments": "u1 r1 0.1 0.5\nu2 r2 0.5 -1\n",
        "data/test/text": "u1 ONE\nu2\tTWO WORDS\nu3 LOST\n",
        "data/test/utt2spk": "u1 s1\nu2 s2\n",
        "data/test/spk2age": "s1 9\n",
    }
    listing = scan(write_files(tmp_path, kaldi | {"audio/a.wav": WAV}) / "data" / "test")
    assert listed(listing) == [("u1", "s1", "ONE"), ("u2", "s2", "TWO WORDS")]
    assert [(u.start, u.end) for u in listing.utterances] == [(0.1, 0.5), (0.5, None)]
    assert listing.speaker_metadata == {"s1": {"age": "9"}}
    assert "u3: no recording" in reasons(listing)


def test_a_wav_scp_command_is_never_run(tmp_path):
    listing = scan(write_files(tmp_path, {"wav.scp": f"u touch {tmp_path}/ran |", "text": "u a"}))
    assert "commands are never run" in reasons(listing)
    assert not (tmp_path / "ran").exists()


def test_a_zip_cannot_name_audio_outside_itself(tmp_path):
    inner = {"wav.scp": f"u {tmp_path}/private.wav", "text": "u a", "__MACOSX/._text": "x"}
    write_files(tmp_path, {"private.wav": WAV, "c.zip": zipped(inner)})
    with open_corpus(tmp_path / "c.zip") as listing:
        assert not listing.utterances
        assert "not found in the upload" in reasons(listing)


def test_librispeech_takes_transcripts_from_the_chapter(tmp_path):
    chapter = {"7/1/7-1.trans.txt": "7-1-0 HELLO\n7-1-1 GONE\n", "7/1/7-1-0.flac": WAV}
    listing = scan(write_files(tmp_path, chapter))
    assert listed(listing) == [("7-1-0", "7", "HELLO")]
    assert "7-1-1" in reasons(listing)


def test_timit_in_sphere_named_wav_keeps_its_own_labels(tmp_path):
    sphere = io.BytesIO()
    soundfile.write(sphere, np.ones(16_000) / 4, 16_000, format="NIST")
    files = {
        "DR1/MXYZ0/SX1.WAV": sphere.getvalue(),
        "DR1/MXYZ0/SX1.TXT": "0 16000 Tea.",
        "DR1/MXYZ0/SX1.WRD": "1600 8000 tea\n",
        "DR1/MXYZ0/SX1.PHN": "0 1600 h#\n1600 2400 tcl\n2400 3200 t\n3200 8000 iy\n8000 16000 h#\n",
    }
    (utterance,) = scan(write_files(tmp_path, files)).utterances
    assert utterance.speaker == "MXYZ0"
    assert utterance.labels == [
        Token(0, "tea", 0, "t", 0.1, 0.2),
        Token(0, "tea", 1, "iy", 0.2, 0.5),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_textgrid_that_we_write_reads_back_as_labels(tmp_path, encoding):
    tokens = [Token(0, 'é "x"', 0, "ey", 0.1, 0.3), Token(1, "to", 0, "t", 0.5, 0.6)]
    path = write_textgrid(write_files(tmp_path, {"a.wav": WAV}), "a", (0, 1), tokens)
    path.write_bytes(path.read_text(encoding="utf-8").encode(encoding))
    assert scan(tmp_path).utterances[0].labels == tokens


def test_an_utterances_name_cannot_steer_its_textgrid_out_of_the_folder(tmp_path):
    path = write_textgrid(tmp_path, "../up", (0, 1), [Token(0, "a", 0, "ah", 0, 1)])
    assert path.parent == tmp_path


def test_any_rate_and_channel_count_gives_the_same_samples(tmp_path):
    wave = np.sin(2 * np.pi * 300 * np.arange(44_100) / 44_100) / 5
    soundfile.write(tmp_path / "a.flac", np.column_stack([2 * wave, 0 * wave]), 44_100)
    expected = np.sin(2 * np.pi * 300 * np.arange(16_000) / 16_000) / 5
    assert np.abs(audio.read(tmp_path / "a.flac", 16_000) - expected)[100:-100].max() < 1e-3


@pytest.mark.parametrize(
    ("folder", "utterances", "speakers"),
    [("speechocean762/test", 1500, 75), ("timit-sample", 60, 6), ("librispeech", 923, 23)],
)
def test_real_corpora_are_listed_whole(shared_data, folder, utterances, speakers):
    listing = scan(shared_data / folder)
    assert not listing.problems
    assert len(listing.utterances) == utterances
    assert len({utterance.speaker for utterance in listing.utterances}) == speakers
