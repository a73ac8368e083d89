"""An upload reaches nothing outside itself, and is refused when it is over a limit."""

import zipfile

import openpyxl
import pytest

from phonoscope import textfile
from phonoscope.corpus import zips
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.quality import read_utterance
from phonoscope.corpus.scan import open_corpus, scan
from phonoscope.errors import PhonoscopeError
from phonoscope.language.transcript import MAX_CHARACTERS, words_in
from tests.annotation_files import elan
from tests.helpers import tone, write_files, zipped
from tests.library.test_corpus_layouts import reasons

WAV = tone()
LISTS = {
    "manifest": lambda path: {"m.csv": f"file,text\n{path},hello\n"},
    "wav.scp": lambda path: {"wav.scp": f"u {path}", "text": "u hello"},
    "ELAN": lambda path: {"notes.eaf": elan({"text": [(0, 0.1, "hello")]}, f"file://{path}")},
}


@pytest.mark.parametrize("kind", LISTS)
@pytest.mark.parametrize(
    "path", ["{}/private.wav", "../private.wav", "..\\private.wav", "private.wav", "link.wav"]
)
def test_no_path_in_a_list_leads_out_of_the_upload(tmp_path, kind, path):
    write_files(tmp_path, {"private.wav": WAV})
    upload = write_files(tmp_path / "upload", LISTS[kind](path.format(tmp_path)))
    (upload / "link.wav").symlink_to(tmp_path / "private.wav")
    listing = scan(upload, confined=True)
    assert listing.utterances == []
    assert "is missing" in reasons(listing)


@pytest.mark.parametrize("kind", LISTS)
@pytest.mark.parametrize("path", ["/home/ann/class/audio/a.wav", "C:\\class\\audio\\a.wav"])
def test_a_path_on_the_senders_machine_finds_its_file_in_the_upload(tmp_path, kind, path):
    listing = scan(write_files(tmp_path, LISTS[kind](path) | {"audio/a.wav": WAV}), confined=True)
    assert [u.recording for u in listing.utterances] == [tmp_path / "audio" / "a.wav"]


def test_two_paths_on_the_senders_machine_are_not_taken_for_one_file(tmp_path):
    files = {
        "m.csv": "file,text\n/x/ann/a.wav,one\n/x/bo/a.wav,two\n",
        "ann/a.wav": WAV,
        "a.wav": WAV,
    }
    files["m.csv"] += "/x/cy/a.wav,three\n"
    listing = scan(write_files(tmp_path, files), confined=True)
    assert [u.transcript for u in listing.utterances] == ["one"]
    assert "'/x/bo/a.wav'" in reasons(listing)


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "C:/out.txt"])
def test_a_zip_with_a_member_outside_it_is_refused_before_anything_is_written(tmp_path, name):
    write_files(tmp_path, {"c.zip": zipped({"first.txt": "x", name: "x"})})
    (tmp_path / "into").mkdir()
    with pytest.raises(PhonoscopeError, match="would lie outside"):
        zips.unpack(tmp_path / "c.zip", tmp_path / "into")
    assert list(tmp_path.rglob("*.txt")) == []


def test_a_zips_links_and_absolute_names_become_plain_files_inside_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        link = zipfile.ZipInfo("a.wav")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, str(tmp_path / "private.wav"))
        archive.writestr(zipfile.ZipInfo(str(tmp_path / "out.txt")), "x")
    with open_corpus(tmp_path / "c.zip") as listing:
        assert not (listing.root / "a.wav").is_symlink()
        assert len(list(listing.root.rglob("out.txt"))) == 1
    assert not (tmp_path / "out.txt").exists()


def test_an_elan_file_cannot_quote_another_file(tmp_path):
    write_files(tmp_path, {"private.txt": "secret"})
    declared = f'<!DOCTYPE a [<!ENTITY x SYSTEM "file://{tmp_path}/private.txt">]>\n<ANNOTATION_D'
    text = elan({"text": [(0, 0.1, "@")]}).replace("<ANNOTATION_D", declared).replace("@", "&x;")
    listing = scan(write_files(tmp_path / "upload", {"a.wav": WAV, "a.eaf": text}), confined=True)
    assert listing.utterances == []
    assert "cannot be read as an ELAN file" in reasons(listing)


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 1000), ("MAX_MEMBERS", 1)])
def test_a_zip_over_a_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(zips, limit, value)
    write_files(tmp_path, {"c.zip": zipped({"a.txt": "one", "a.wav": WAV})})
    with pytest.raises(PhonoscopeError, match="it holds over"):
        zips.unpack(tmp_path / "c.zip", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["c.zip"]


def test_text_over_a_limit_is_refused_by_name(tmp_path):
    write_files(tmp_path, {"rows.csv": "\n" * (textfile.MAX_ROWS + 1)})
    with (tmp_path / "bytes.ctm").open("wb") as sparse:
        sparse.truncate(textfile.MAX_BYTES + 1)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "file", "far"
    book.save(tmp_path / "cells.xlsx")
    causes = {problem.file: problem.reason for problem in scan(tmp_path).problems}
    assert "limit of 5,000,000 rows" in causes["rows.csv"]
    assert "limit of 512 MiB" in causes["bytes.ctm"]
    assert "over 20,000,000 cells" in causes["cells.xlsx"]
    with pytest.raises(PhonoscopeError, match="limit of 20,000 characters"):
        words_in("[" * (MAX_CHARACTERS + 1))


def test_an_utterance_over_the_limit_is_refused_with_the_way_out(tmp_path):
    write_files(tmp_path, {"a.wav": tone(10, 301, rate=100)})
    with pytest.raises(PhonoscopeError, match="limit is 300 s; mark its utterances"):
        read_utterance(Utterance("a", "s", tmp_path / "a.wav", "one"), 16_000)
