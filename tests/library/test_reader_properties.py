"""Whatever a file holds, it is read as it was written, or else reported."""

import csv
import io
import random
import tempfile
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from phonoscope.corpus.ctm import read_ctm
from phonoscope.corpus.elan import read_elan
from phonoscope.corpus.htk import read_mlf
from phonoscope.corpus.praat import read_textgrid
from phonoscope.corpus.quality import read_utterance
from phonoscope.corpus.scan import open_corpus, scan
from phonoscope.errors import PhonoscopeError
from tests.annotation_files import binary_textgrid, ctm, elan, htk, mlf, textgrid, workbook
from tests.helpers import write_files, zipped
from tests.library.test_annotation_formats import MANIFESTS, PLAIN, WAV, WORDS, phones
from tests.library.test_audio import SWEEP, encoded, saved

DAMAGES = 40
LABELS = st.text("ab é\"'!<>[]=&,;.019ʃ😀", min_size=1, max_size=8).filter(lambda t: t == t.strip())
BARE_LABELS = st.text("abcxyzé'", min_size=4, max_size=8)


@st.composite
def intervals(draw, labels=LABELS):
    edges = sorted(draw(st.sets(st.integers(1, 300), min_size=2, max_size=8)))
    return [(start / 100, end / 100, draw(labels)) for start, end in pairwise(edges)]


TIERS = st.dictionaries(
    st.text("abé-", min_size=1, max_size=5), intervals(), min_size=1, max_size=3
)


@contextmanager
def folder_of(files):
    with tempfile.TemporaryDirectory() as scratch:
        yield write_files(Path(scratch), files)


def named(tiers):
    return {tier.name: tier.intervals for tier in tiers}


@given(TIERS, st.sampled_from(["text", "short text", "binary"]))
def test_a_textgrid_that_praat_saves_reads_back(tiers, form):
    with folder_of({"a.TextGrid": textgrid(tiers)}) as folder:
        grid = parselmouth.read(str(folder / "a.TextGrid"))
        call(grid, f"Save as {form} file", str(folder / "b.TextGrid"))
        assert named(read_textgrid(folder / "b.TextGrid")) == tiers


@given(TIERS)
def test_an_elan_file_reads_back(tiers):
    with folder_of({"a.eaf": elan(tiers)}) as folder:
        assert named(read_elan(folder / "a.eaf")) == tiers


@given(intervals(BARE_LABELS))
def test_ctm_and_master_label_files_read_back(words):
    with folder_of({"a.ctm": ctm("r", words), "a.mlf": mlf({"r": words})}) as folder:
        for read in (read_ctm(folder / "a.ctm"), read_mlf(folder / "a.mlf")):
            assert [tier.intervals for tier in read["r"]] == [words]


@given(intervals(), st.sampled_from(",;\tx"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_manifest_reads_back(turns, separator, encoding):
    turns = [(start, end, f"w{text}".replace("=", "") + "w") for start, end, text in turns]
    rows = [["file", "start", "end", "text"], *(["a.wav", *turn] for turn in turns)]
    if separator == "x":
        table = {"m.xlsx": workbook(rows)}
    else:
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        table = {"m.csv": text.getvalue().encode(encoding)}
    with folder_of({"a.wav": WAV} | table) as folder:
        assert [(u.start, u.end, u.transcript) for u in scan(folder).utterances] == turns


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.TextGrid", textgrid(PLAIN).strip().encode()),
        ("a.TextGrid", binary_textgrid(PLAIN)),
        ("a.eaf", elan(PLAIN).strip().encode()),
        ("a.mlf", mlf({"a": phones()}).strip().encode()),
    ],
    ids=["text", "binary", "ELAN", "MLF"],
)
def test_a_file_that_was_cut_short_is_never_taken_for_whole(tmp_path, name, content):
    for length in range(len(content) - 1, -1, -max(len(content) // 100, 1)):
        listing = scan(write_files(tmp_path, {"a.wav": WAV, name: content[:length]}))
        assert not listing.utterances, length
        assert listing.problems


KALDI = {"wav.scp": "r a.wav\n", "text": "u one\n", "segments": "u r 0.5 1.5\n", "utt2spk": "u s\n"}
TIMIT = {"a.phn": "0 100 h#\n100 200 tcl\n200 300 t\n300 400 iy\n", "a.wrd": "100 400 tea\n"}
# The first file of each is the one that is damaged.
SOUND_CORPORA = {
    "TextGrid": {"a.TextGrid": textgrid({"text": [(0, 1, "she sat")]} | PLAIN)},
    "binary TextGrid": {"a.TextGrid": binary_textgrid(PLAIN)},
    "ELAN": {"a.eaf": elan(PLAIN, "a.wav")},
    "HTK": {"a.lab": htk(phones())},
    "MLF": {"a.mlf": mlf({"a": phones("sh|she iy s|sat ae t")}).replace("|", " ")},
    "CTM": {"a.ctm": ctm("a", phones()) + ctm("a", WORDS, 2)},
    "TIMIT": TIMIT,
    **{name: {name: KALDI[name]} | KALDI for name in ("segments", "wav.scp")},
    **{name: {name: content} for name, content in MANIFESTS.items()},
    "zip": {"c.zip": zipped({"a.wav": WAV[:100], "a.txt": "one"})},
    "M4A": {"a.wav": encoded("ipod", "aac"), "a.txt": "one"},
    "WebM": {"a.wav": encoded("webm", "libopus"), "a.txt": "one"},
    **{
        kind: {"a.wav": saved(SWEEP[:4800], kind), "a.txt": "one"}
        for kind in ("WAV", "FLAC", "MP3", "OGG", "NIST")
    },
}
ODDITIES = [
    b"",
    b"-",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e308",
    b"9" * 400,
    b"9" * 5000,
    b'"',
    b"\n",
    b" ",
]


def damaged(content, seed):
    chance = random.Random(seed)
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.randint(1, 3)):
        # Headers lie at the start.
        at = chance.randrange(min(len(content), chance.choice([100, len(content)])) + 1)
        new = chance.choice([chance.choice(ODDITIES), chance.randbytes(chance.choice([1, 4]))])
        content[at : at + chance.choice([0, 1, len(new), 8])] = new
    return content


def assert_is_read_or_reported(path):
    with open_corpus(path, confined=True) as listing:
        assert listing.utterances or listing.problems or path.suffix == ".zip"
        for utterance in listing.utterances:
            assert 0 <= utterance.start <= (utterance.end or 1e308) < float("inf")
            times = [time for token in utterance.labels or () for time in token[-2:]]
            assert times == pytest.approx(sorted(times), abs=1e-5)
            with suppress(PhonoscopeError):
                read_utterance(utterance, 1000)


@pytest.mark.parametrize("kind", SOUND_CORPORA)
def test_a_damaged_file_is_read_or_reported_and_never_crashes(tmp_path, kind):
    write_files(tmp_path, {"a.wav": WAV} | SOUND_CORPORA[kind])
    name, content = next(iter(SOUND_CORPORA[kind].items()))
    for seed in range(DAMAGES):
        write_files(tmp_path, {name: damaged(content, seed)})
        with suppress(*[PhonoscopeError] * (kind == "zip")):
            assert_is_read_or_reported(tmp_path / name if kind == "zip" else tmp_path)
