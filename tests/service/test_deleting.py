import os
from typing import get_args

import pytest

from app import store, uploads
from app.assessments.tables import Assessment
from app.custody import unused
from app.custody.folders import FOLDERS, files_in
from app.database import writing
from app.detectors.tables import Detector
from app.errors import Conflict
from app.models.tables import Model
from app.runs.tables import Run
from phonoscope.errors import PhonoscopeError
from tests.helpers import answer, phonoscope, write_files
from tests.released.folders import assert_answers_as_recorded, open_first_release
from tests.service.crawling import crawl


@pytest.fixture
def opened(application, tmp_path):
    return open_first_release(application, tmp_path)


def only(record, *starts):
    return {"answers": {p: a for p, a in record["answers"].items() if p.startswith(starts)}}


def test_nothing_goes_unconfirmed_and_the_refusal_says_what_would(opened):
    api, record = opened
    stored = set(files_in(*FOLDERS))
    votes, annotations = (
        answer(api.get(path))["total"] for path in ("studies/1/votes", "corpora/1/annotations")
    )
    for path, part in [
        ("studies/1", f"{votes} votes"),
        ("corpora/1", f"{annotations} annotations"),
        ("runs/1", "1 version of a phoneme set"),
        ("speakers/1", "4 utterances"),
        ("listeners/1", "1 listener"),
    ]:
        refusal = api.delete(path)
        assert refusal.status_code == 409
        assert part in refusal.json()["goes"]
        assert part in api.get(f"http://testserver/remove/{path}").text
        assert api.post(f"http://testserver/remove/{path}").status_code == 422
    with pytest.raises(PhonoscopeError, match="nothing was removed"):
        phonoscope("delete", "study", 1)
    assert_answers_as_recorded(api, record)
    assert set(files_in(*FOLDERS)) == stored


def test_annotations_outlive_their_run_and_votes_their_corpus(opened):
    api, record = opened
    annotations = answer(api.get("corpora/1/annotations"))["total"]
    assert "keeps its clips and votes" in phonoscope("delete", "run", 1, "--yes")
    assert answer(api.get("corpora/1/annotations"))["total"] == annotations
    for corpus in ("synthetic-learners", "synthetic-natives"):
        phonoscope("delete", "corpus", corpus, "--yes")
    assert_answers_as_recorded(api, only(record, "studies/1/votes", "studies/1/results"))
    crawl(api, each_kind=1)
    assert set(files_in(*FOLDERS)) == set(files_in("clips"))
    sent = api.post("http://testserver/remove/studies/1", data={"confirm": "true"})
    assert "done" in sent.text
    assert not list(files_in(*FOLDERS))


def test_clearing_takes_only_what_nothing_names(opened, home):
    api, record = opened
    used = set(files_in(*FOLDERS)) - set(files_in(*unused.CACHES))
    for shelf in get_args(store.Shelf):
        store.put_bytes(shelf, b"nobody's")
    for upload in ("forsaken", "arriving"):
        write_files(uploads.folder_of(upload), {"files/a.wav": b"sound"})
    os.utime(uploads.folder_of("forsaken"), (0, 0))
    with pytest.raises(PhonoscopeError, match="nothing was removed"):
        phonoscope("clear")
    assert "1 file in posteriorgrams" in phonoscope("clear", "--yes")
    assert set(files_in(*FOLDERS)) == used | {home / "uploads/arriving/files/a.wav"}
    assert_answers_as_recorded(api, record)


def test_clearing_refuses_a_database_that_is_not_the_folders():
    key = store.put_bytes("recordings", b"a learner")
    with pytest.raises(Conflict, match="PHONOSCOPE_DATABASE_URL"):
        phonoscope("clear", "--yes")
    assert store.path_of("recordings", key).exists()


def test_a_model_detector_or_recording_takes_its_own_files_and_no_others(opened):
    api, _ = opened
    weights, svm, mixture = (store.put_bytes("models", bytes([at])) for at in range(3))
    student, teacher = (store.put_bytes("assessments", bytes([at])) for at in range(2))
    with writing() as db:
        phones = db.get(Run, 1).posteriorgram_set.phone_set_record
        empty = {"recipe": {}, "card": {}, "versions": {}, "phone_set_record": phones}
        named = {"name": "own", "synthetic": True}
        db.add(Model(kind="dnn", fingerprint=weights, frame_step=0.01, **named, **empty))
        files = {"weights": svm, "mixture": mixture, "report": {}, "provenance": {}}
        db.add(Detector(kind="comparison", unit="word", frames="own", **named, **files))
        files = {"audio": student, "teacher_audio": teacher, "provenance": {}}
        db.add(Assessment(author="first", text="", words=[], warnings=[], **files))
    assert "used by the detector own" in api.delete("models/1?confirm=true").json()["detail"]
    phonoscope("clear", "--yes")
    for kind, which, left in [
        (None, None, {weights, svm, mixture, student, teacher}),
        ("assessment", 1, {weights, svm, mixture}),
        ("detector", "own", {weights}),
        ("model", "own", set()),
    ]:
        if kind:
            phonoscope("delete", kind, which, "--yes")
        assert {file.name for file in files_in("models", "assessments")} == left
