import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from sqlalchemy import select

from app import scripting
from app.corpora.growth import keep_what_is_new
from app.corpora.importing import import_corpus
from app.corpora.previewing import preview_upload
from app.corpora.requests import ImportRequest, PreviewRequest
from app.corpora.tables import Token, Utterance
from app.custody import removing
from app.database import reading
from app.errors import Conflict
from app.jobs.lease import perform
from phonoscope.corpus.scan import scan
from phonoscope.errors import PhonoscopeError
from tests.annotation_files import textgrid
from tests.helpers import answer, phonoscope, tone, write_files, zipped

RATE = 16_000


@pytest.fixture
def said(speech):
    """Sentences, each as its file's bytes and its transcript."""
    files = sorted((speech / "natives" / "synthetic-01").glob("*.flac"))
    return [(file.read_bytes(), file.with_suffix(".txt").read_text().strip()) for file in files]


def pair(name, sentence):
    return {f"{name}.flac": sentence[0], f"{name}.txt": sentence[1]}


def stored():
    with reading() as db:
        columns = Token.id, Utterance.name, Token.phone, Utterance.start + Token.start
        return db.execute(select(*columns).join(Utterance).order_by(Token.id)).all()


def causes(found):
    return {each.file: each.reason for each in found}


def finished(api, job):
    request, work = {
        "preview": (PreviewRequest, preview_upload),
        "import": (ImportRequest, import_corpus),
    }[job["kind"]]
    perform(job["id"], lambda asked, progress: work(request(**asked), progress))
    return answer(api.get(f"jobs/{job['id']}"))


def test_importing_again_adds_only_what_is_new(said, tmp_path):
    write_files(tmp_path, pair("ann/a", said[0]))
    scripting.import_corpus(tmp_path, "class")
    first = stored()
    again = scripting.import_corpus(tmp_path, "class")
    assert (again.added, again.already_imported, stored()) == (0, 1, first)

    # With a second file of that stem, the first would be named ann-a.
    write_files(tmp_path, pair("bo/a", said[1]) | {"people.csv": "speaker,age\nann,9\nbo,10\n"})
    grown = scripting.import_corpus(tmp_path, "class")
    assert (grown.added, grown.utterances, grown.speakers, grown.problems) == (1, 2, 2, [])
    assert stored()[: len(first)] == first
    assert {row.name for row in stored()[len(first) :]} == {"bo-a"}

    both = stored()
    write_files(tmp_path, {"ann/a.txt": "other words", "bo/a.flac": said[2][0]})
    changed = causes(scripting.import_corpus(tmp_path, "class").problems)
    assert "with other words" in changed["ann/a.flac"]
    assert "other audio under that name" in changed["bo/a.flac"]
    assert stored() == both


def test_importing_again_tells_new_audio_from_an_erasure(tmp_path):
    def import_with(pitch):
        tiers = {"Ann - phones": [(0.1, 0.4, "s")], "Bo - phones": [(0.6, 0.9, "z")]}
        files = {"a.wav": tone(pitch, 1), "a.TextGrid": textgrid(tiers)}
        listing = scan(write_files(tmp_path, files))
        return keep_what_is_new(listing, ImportRequest(path=tmp_path, name="x")), listing

    import_with(440)
    scripting.import_corpus(tmp_path, "x")
    removing.remove("speakers", 2)
    growth, listing = import_with(440)
    assert (growth.unchanged, listing.problems) == (1, [])
    growth, listing = import_with(880)
    assert growth.unchanged == 0
    assert "other audio under that name" in listing.problems[0].reason


def test_importing_again_under_another_speaker_says_who_keeps_the_audio(tmp_path):
    files = {"a.wav": tone(440, 1), "a.TextGrid": textgrid({"phones": [(0.1, 0.4, "s")]})}
    scripting.import_corpus(write_files(tmp_path / "all", files), "x")
    again = scripting.import_corpus(write_files(tmp_path / "ann", files), "x")
    assert (again.added, again.already_imported) == (0, 1)
    assert "of ann under the speaker all" in again.problems[0].reason


def test_native_speech_cannot_be_added_to_learners(said, tmp_path):
    scripting.import_corpus(write_files(tmp_path / "a", pair("a", said[0])), "class")
    with pytest.raises(Conflict, match="not marked as native"):
        scripting.import_corpus(
            write_files(tmp_path / "b", pair("b", said[1])), "class", native=True
        )


def test_a_corrupt_recording_is_named_and_costs_nothing_else(said, tmp_path):
    scripting.import_corpus(write_files(tmp_path / "first", pair("a", said[0])), "class")
    before, (sound, text) = stored(), said[1]
    later = write_files(tmp_path / "later", pair("b", (sound[: len(sound) // 2], text)))
    with pytest.raises(PhonoscopeError, match=r"b\.flac: the audio is damaged"):
        scripting.import_corpus(later, "class")
    assert stored() == before

    mended = scripting.import_corpus(write_files(later, pair("b", said[1])), "class")
    assert (mended.added, mended.problems) == (1, [])
    assert stored()[: len(before)] == before


def test_an_hour_with_intervals_is_aligned_where_they_lie(speech, said, tmp_path):
    samples, _ = soundfile.read(speech / "natives" / "synthetic-01" / "synthetic-01-01.flac")
    with soundfile.SoundFile(tmp_path / "hour.wav", "w", RATE, 1, "ULAW") as file:
        for seconds in (0, 3594):
            while file.tell() < seconds * RATE:
                file.write(np.zeros(min(seconds * RATE - file.tell(), 2**20), np.int16))
            file.write(np.pad(samples, (0, 6 * RATE - len(samples))))
    turns = [(0, 6, said[0][1]), (1000, 1002, "not said"), (3594, 3600, said[0][1])]
    report = scripting.import_corpus(
        write_files(tmp_path, {"hour.TextGrid": textgrid({"Ann": turns})}), "hour"
    )
    assert (report.utterances, report.problems) == (3, [])
    assert "hour-01000000: the audio is silent" in report.warnings[0].reason
    early, late = (
        [(phone, round(time - at, 3)) for _, _, phone, time in stored() if at <= time < at + 6]
        for at in (0, 3594)
    )
    assert early == late
    assert len(early) == report.tokens / 2 > 20


def test_a_preview_points_out_flaws_and_stores_nothing(speech, said, tmp_path, home):
    write_files(tmp_path, pair("loud", said[0]) | pair("other", (said[1][0], said[2][1])))
    write_files(tmp_path, pair("silent", (tone(0), "hello")) | pair("damaged", (b"fLaC", "hello")))
    samples, _ = soundfile.read(tmp_path / "loud.flac")
    soundfile.write(tmp_path / "loud.flac", np.clip(5 * samples, -1, 1), RATE)
    found = json.loads(phonoscope("import", tmp_path, "--name", "x", "--preview", "--json"))
    remarks = {each["file"]: each["reason"] for each in found["problems"] + found["warnings"]}
    expected = {
        "loud": "clipped",
        "other": "does not sound like",
        "silent": "silent",
        "damaged": "damaged",
    }
    assert [name for name, cause in expected.items() if cause not in remarks[f"{name}.flac"]] == []
    assert found["utterances"] == 1
    assert stored() == []
    assert not (home / "recordings").exists()


def test_an_upload_is_previewed_then_imported_with_the_chosen_tiers(api, said, home):
    tiers = {"A": [(0.1, 0.9, "as")], "B": [(0.1, 0.5, "AE1"), (0.5, 0.9, "Z")]}
    archive = zipped({"ann/a.flac": said[0][0], "ann/a.TextGrid": textgrid(tiers)})
    job = answer(api.post("previews", data={"name": "x"}, files={"files": ("c.zip", archive)}))
    preview = f"previews/{finished(api, job)['result_id']}"
    assert list(answer(api.get(preview))["findings"]["speakers"]) == ["A", "B"]
    assert api.post(f"{preview}/import", json={"tiers": {"A": "verbs"}}).status_code == 422

    job = answer(api.post(f"{preview}/import", json={"tiers": {"A": "words", "B": "phones"}}))
    assert finished(api, job)["state"] == "done"
    assert [row[1:] for row in stored()] == [("a", "ae", 0.1), ("a", "z", 0.5)]
    assert api.get(preview).status_code == 404
    assert list((home / "uploads").iterdir()) == []


def test_an_upload_cannot_import_the_servers_own_files(api, said, tmp_path):
    write_files(tmp_path, pair("private", said[0]))
    table = f"file,text\n{tmp_path}/private.flac,{said[0][1]}\n"
    job = answer(api.post("corpora", data={"name": "x"}, files={"files": ("m.csv", table)}))
    assert "is missing" in finished(api, job)["error"]
    assert stored() == []


def test_an_upload_leaves_room_for_votes(api, monkeypatch):
    archive = zipped({"a.wav": bytes(2000)})
    job = answer(api.post("corpora", data={"name": "x"}, files={"files": ("c.zip", archive)}))
    disk = SimpleNamespace(total=10**11, free=200 * 2**20 + 1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: disk)
    assert "the disk has room for" in finished(api, job)["error"]
    assert api.post("corpora", content=archive).status_code == 503  # Unread, or it would be 422.


def test_a_discarded_upload_leaves_no_file(api, home):
    job = answer(api.post("previews", data={"name": "x"}, files={"files": ("c.zip", b"PK")}))
    assert "c.zip cannot be unpacked" in finished(api, job)["error"]
    answer(api.delete("previews/1"))
    assert list((home / "uploads").iterdir()) == []


def test_kaldi_segments_that_do_not_match_their_audio_are_kept_without_tokens(said, tmp_path):
    kaldi = {"wav.scp": "r a.flac", "segments": "u r 0 2", "text": "u she sells sea shells"}
    report = scripting.import_corpus(write_files(tmp_path, kaldi | {"a.flac": said[0][0]}), "x")
    assert (report.utterances, report.tokens, report.problems) == (1, 0, [])
    assert "kept without tokens" in report.warnings[0].reason
