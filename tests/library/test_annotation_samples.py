"""Other tools' files, from ../shared/data/annotation-samples, against other readers of them."""

import re
import shutil
from collections import Counter

import av
import numpy as np
import parselmouth
import pympi
import pytest
import soundfile
from parselmouth.praat import call

from phonoscope import audio
from phonoscope.corpus.elan import read_elan
from phonoscope.corpus.folders import AUDIO_SUFFIXES
from phonoscope.corpus.praat import read_textgrid
from phonoscope.corpus.scan import scan

# The speakers that each TextGrid's tiers name, and its numbers of utterances and phone tokens.
UNNAMED = ["folder"]
TEXTGRIDS = {
    "61-70968-0000": (["61"], 1, 0),
    "acoustic_corpus": (UNNAMED, 1, 203),
    "cold_corpus": (UNNAMED, 1, 215),
    "mfa_michael": (UNNAMED, 1, 18),
    "michaelandsickmichael": (["michael", "sickmichael"], 7, 0),
    "vietnamese": (["talker"], 1, 0),
    "FR001_5": (UNNAMED, 1, 0),
    "fave_stereo": (["Speaker 1", "Speaker's+2?&!#$%()*:;<=>@/\\"], 2, 7),
    "fave_test": (["Gary Salvi", "Interviewer"], 2, 24),
    "maus_test|mfa_test|mfa_test_phones": (UNNAMED, 1, 18),
    "mfa_test_phones_speaker1_speaker2_yes": (["Speaker1", "Speaker2"], 2, 36),
    "pronunc_variants_corpus|tobi|empty_tier|bobby_words.*": (UNNAMED, 1, 0),
    "Mary_John_bell.*": (["John", "Mary"], 4, 0),
    "text-(ISO|UTF).*": (["John", "Mary"], 17, 0),
    "text-linux-iso_latin1": (["a", "b"], 2, 0),
    "test": (["intervals"], 4, 0),
    "all_tiers_have_the_same_name": (["Mary"], 3, 0),
    "bobby_phones.*": (UNNAMED, 1, 12),
    "damon_set_test": (UNNAMED, 1, 16),
    "mary.*": (UNNAMED, 1, 13),
}


@pytest.fixture
def samples(shared_data):
    return shared_data / "annotation-samples"


@pytest.fixture
def paired(tmp_path_factory):
    """Scans a copy of a file, beside generated audio."""

    def listing_of(file, recording=None, seconds=90):
        folder = tmp_path_factory.mktemp("paired") / "folder"
        folder.mkdir()
        shutil.copy(file, folder)
        soundfile.write(folder / f"{recording or file.stem}.wav", np.zeros(seconds * 100), 100)
        listing = scan(folder)
        assert listing.problems == []
        return listing

    return listing_of


def as_praat_reads(path):
    grid = parselmouth.read(str(path))
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if is_points := not call(grid, "Is interval tier", tier):
            unit, queries = "points", ("time of point", "time of point", "label of point")
        else:
            unit = "intervals"
            queries = ("start time of interval", "end time of interval", "label of interval")
        rows = (
            [call(grid, f"Get {query}", tier, at + 1) for query in queries]
            for at in range(call(grid, f"Get number of {unit}", tier))
        )
        labelled = [(start, end, label.strip()) for start, end, label in rows if label.strip()]
        yield call(grid, "Get tier name", tier), is_points, labelled


def test_every_textgrid_has_the_tiers_labels_and_times_that_praat_reads(samples):
    files = sorted(samples.rglob("*.TextGrid"))
    assert len(files) == 42
    for file in files:
        ours = [(tier.name, tier.points, tier.intervals) for tier in read_textgrid(file)]
        assert ours == list(as_praat_reads(file)), file


def test_every_textgrid_gives_its_speakers_utterances_and_tokens(samples, paired):
    for file in samples.rglob("*.TextGrid"):
        (expected,) = (found for name, found in TEXTGRIDS.items() if re.fullmatch(name, file.stem))
        utterances = paired(file).utterances
        tokens = [(u.start, token) for u in utterances for token in u.labels or ()]
        assert (sorted({u.speaker for u in utterances}), len(utterances), len(tokens)) == expected
        spans = {
            (round(start, 6), round(end, 6))
            for _, _, intervals in as_praat_reads(file)
            for start, end, _ in intervals
        }
        assert {(round(at + t.start, 6), round(at + t.end, 6)) for at, t in tokens} <= spans, file


def test_maus_sampa_and_mfa_ipa_become_arpabet(samples, paired):
    for file, word, phones in (
        ("PolyglotDB/maus_test.TextGrid", "aspirin", "ae s p er ih n"),
        ("Montreal-Forced-Aligner/mfa_michael.TextGrid", "aligner", "ah l ay n er"),
    ):
        (utterance,) = paired(samples / file).utterances
        assert " ".join(t.phone for t in utterance.labels if t.word == word) == phones


def test_the_elan_file_has_what_pympi_reads(samples, paired):
    file = samples / "phonfieldwork" / "test.eaf"
    document = pympi.Eaf(file)
    assert {tier.name: tier.intervals for tier in read_elan(file)} == {
        name: [
            (start / 1000, end / 1000, label)
            for start, end, label in sorted(document.get_annotation_data_for_tier(name))
            if label
        ]
        for name in document.get_tier_names()
    }
    assert len(paired(file).utterances) == 8


def test_htk_labels_keep_every_phone_and_time(samples, paired):
    for file in samples.glob("nnmnkwii/*.lab"):
        rows = [line.split() for line in file.read_text().splitlines()]
        phones = [re.sub(r"^\w+\^\w+-(\w+)\+.*", r"\1", label) for _, _, label in rows]
        (utterance,) = paired(file).utterances
        assert [(t.start, t.end, t.phone) for t in utterance.labels] == [
            (int(start) / 1e7, int(end) / 1e7, phone.replace("ax", "ah"))
            for (start, end, _), phone in zip(rows, phones, strict=True)
            if phone not in ("sil", "pau")
        ]


@pytest.mark.parametrize(
    ("file", "recording"),
    [("test.mlf", "AP511_MikeThorpe"), ("test-scores-noises.mlf", "AP513_Steve")],
)
def test_a_master_label_file_places_its_stretches_in_their_recording(
    samples, paired, file, recording
):
    starts, words = [], []
    for line in (samples / "nzilbb-ag" / file).read_text().splitlines():
        if stretch := re.search(r"eaf_([\d.]+)_", line):
            offset = float(stretch[1])
        elif len(row := line.split()) > 2 and row[2].startswith("_"):
            starts.append(offset + int(row[0]) / 1e7)
            words += [each for each in row[3:] if not each.startswith("-")]
    listing = paired(samples / "nzilbb-ag" / file, recording, seconds=420)
    (utterance,) = listing.utterances
    assert listing.warnings == []
    assert utterance.transcript.split() == words
    assert [utterance.start + token.start for token in utterance.labels] == pytest.approx(starts)


def test_a_ctm_file_gives_its_words_with_or_without_scores(samples, paired):
    for name in ("supervision.ctm", "supervision_with_scores.ctm"):
        (utterance,) = paired(samples / "lhotse" / name, "recording-1").utterances
        assert utterance.transcript == "transcript of the first segment"
        assert [word[:2] for word in utterance.timing.words] == [
            (0.1, 0.18), (0.18, 0.2), (0.2, 0.23), (0.23, 0.3), (0.3, 0.4)
        ]  # fmt: skip


def test_a_lab_file_without_times_is_a_transcript(samples, paired):
    files = list(samples.glob("Montreal-Forced-Aligner/*.lab"))
    assert [paired(file).utterances[0].transcript for file in files] == [
        file.read_text(encoding="utf-8").strip() for file in files
    ]


def test_the_kaldi_folder_is_refused_for_its_pipes_and_read_once_it_names_files(samples, tmp_path):
    source = samples / "lhotse" / "mini_librispeech"
    segments = [line.split() for line in (source / "segments").read_text().splitlines()]
    causes = Counter("pipe command" in problem.reason for problem in scan(source).problems)
    assert causes == {True: len(segments)}

    for file in source.iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    soundfile.write(tmp_path / "a.wav", np.zeros(100), 100)
    (tmp_path / "wav.scp").write_text("".join(f"{row[1]} a.wav\n" for row in segments))
    listing = scan(tmp_path)
    assert [(u.name, u.speaker, u.start, u.end) for u in listing.utterances] == [
        (name, name.rpartition("-")[0], float(start), float(end))
        for name, _, start, end in segments
    ]
    assert listing.speaker_metadata["lbi-1462-170142"] == {"gender": "f"}


def test_every_recording_sounds_as_ffmpeg_decodes_it(samples):
    files = [file for file in samples.rglob("*") if file.suffix in AUDIO_SUFFIXES]
    assert len(files) == 19
    for file in files:
        ours, rate = audio.read_channels(file)
        with av.open(str(file)) as container:
            resampler = av.AudioResampler("fltp", rate=rate)
            frames = [
                new for old in (*container.decode(audio=0), None) for new in resampler.resample(old)
            ]
        theirs = np.concatenate([frame.to_ndarray() for frame in frames], axis=1).T
        assert (len(ours) / rate, ours.shape[1]) == (
            pytest.approx(len(theirs) / rate, abs=0.05),
            theirs.shape[1],
        )
        shared = min(len(ours), len(theirs))
        likeness = np.corrcoef(ours[:shared].ravel(), theirs[:shared].ravel())[0, 1]
        assert likeness > 0.9, file
        assert audio.share_present(file) == 1
