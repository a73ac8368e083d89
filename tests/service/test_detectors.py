"""Detectors, on synthetic speech and on a language of tones that no dictionary knows."""

import json
import shutil

import numpy as np
import pytest
from praatio import textgrid
from sqlalchemy import select, update

from app import scripting, store
from app.database import reading, writing
from app.detectors.requests import DetectorRequest
from app.detectors.tables import Detector
from app.detectors.training import train_detector
from app.errors import Conflict
from app.jobs.lease import perform
from phonoscope import audio, shipped
from phonoscope.assessment.learning import Examples, held_out_speakers
from phonoscope.errors import PhonoscopeError
from tests.helpers import answer, phonoscope, write_files, zipped
from tests.service.test_assessing import SILENCE, post, table

RATE = 16_000
PITCHES = {
    "один": (300, 900), "два": (1500, 500), "три": (700, 2200),
    "四": (3000, 4200), "五": (5200, 3500), "六": (6400, 4700), "wrong": (1150, 7300),
}  # fmt: skip
TEXTS = ("один два три", "四 五 六")


def sung(words, tempo=1.0, seed=0):
    time = np.arange(int(0.15 * tempo * RATE)) / RATE
    notes = [0.3 * np.sin(2 * np.pi * pitch * time) for word in words for pitch in PITCHES[word]]
    samples = np.pad(np.concatenate(notes), RATE // 5)
    return audio.wav_bytes(
        samples + np.random.default_rng(seed).normal(0, 3e-3, len(samples)), RATE
    )


@pytest.fixture
def tones(tmp_path):
    files, labels = {}, "utterance,word_index,mispronounced\n"
    (tmp_path / "teachers").mkdir()
    for number, text in enumerate(TEXTS):
        files[f"teachers/t{number}.wav"] = sung(text.split())
        spans = [(0.2 + at * 0.3, 0.2 + (at + 1) * 0.3, w) for at, w in enumerate(text.split())]
        grid = textgrid.Textgrid(0, 1.3)
        grid.addTier(textgrid.IntervalTier("words", spans, 0, 1.3))
        grid.save(str(tmp_path / f"teachers/t{number}.TextGrid"), "long_textgrid", True)
        for speaker in range(8):
            wrong, name = (speaker + number) % 3, f"s{speaker}-{number}"
            said = ["wrong" if at == wrong else word for at, word in enumerate(text.split())]
            files[f"students/s{speaker}/{name}.wav"] = sung(said, 0.9 + speaker / 20, speaker)
            files[f"students/s{speaker}/{name}.txt"] = text
            labels += "".join(f"{name},{at},{at == wrong}\n" for at in range(3))
    return write_files(tmp_path, files | {"labels.csv": labels + "elsewhere,0,true\n"})


@pytest.fixture
def no_recogniser(monkeypatch):
    monkeypatch.setattr("app.models.loading._loaded_default", None)
    monkeypatch.setattr("phonoscope.language.lexicon._dictionary", None)


def zip_of(folder):
    return "files.zip", zipped(
        {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*.*")}
    )


def test_a_comparison_needs_only_a_teacher_with_word_times(tones, no_recogniser, api, short_worker):
    files = {
        "labels": ("labels.csv", (tones / "labels.csv").read_bytes()),
        "files": zip_of(tones / "students"),
        "teachers": zip_of(tones / "teachers"),
    }
    job = answer(api.post("detectors", data={"name": "<tones>", "kind": "comparison"}, files=files))
    perform(job["id"], lambda asked, progress: train_detector(DetectorRequest(**asked), progress))
    report = answer(api.get("detectors/1"))["report"]
    assert report["measured"]["held_out"] == {"speakers": 2, "examples": 12, "mispronounced": 4}
    assert report["measured"]["scores"]["f"] > 0.8
    assert (report["elsewhere"], report["synthetic_teachers"], report["problems"]) == (1, 0, [])
    assert "&lt;tones&gt;" in api.get(f"http://testserver/jobs/{job['id']}").text
    assert "<polyline" in api.get("detectors/1/curve.svg").text

    new = sung(["один", "wrong", "три"], 1.1, seed=99)
    recordings = {"new": new, "other": sung(TEXTS[1].split()), "quiet": SILENCE}
    for name, sound in recordings.items():
        write_files(tones / "new", {f"{name}.wav": sound, f"{name}.txt": TEXTS[0]})
    options = {"detector": "<tones>", "teachers": tones / "teachers"}
    found = scripting.assess(tones / "new", **options)
    ((_, wrong, _),) = (each.words for each in found.utterances)
    assert [word.mispronounced for word in found.utterances[0].words] == [False, True, False]
    assert (wrong.start, wrong.end) == pytest.approx((0.53, 0.86), abs=0.17)
    assert [(each.file, each.reason) for each in found.problems] == [
        ("other.wav", "the audio does not sound like its teacher's text"),
        ("quiet.wav", "the audio is silent or empty"),
    ]

    teacher = {
        "teacher": ("t.wav", (tones / "teachers/t0.wav").read_bytes()),
        "teacher_times": ("t.TextGrid", (tones / "teachers/t0.TextGrid").read_bytes()),
    }
    kept = answer(post(api, new, "", teacher, detector="<tones>", keep=True))
    assert [word["mispronounced"] for word in kept["words"]] == [False, True, False]
    assert kept["provenance"]["teacher"] == "the uploaded recording"
    assert "два*" in api.get("http://testserver/assess/recordings/1/lesson").text
    assert "give a teacher's recording" in post(api, new, TEXTS[0], detector="<tones>").text
    assert "reads another text" in post(api, new, TEXTS[1], teacher, detector="<tones>").text


def test_a_held_out_student_sets_no_limit_and_a_segment_keeps_its_place(tones, no_recogniser):
    options = {"path": tones / "students", "teachers": tones / "teachers", "kind": "comparison"}
    first = scripting.train_detector("first", tones / "labels.csv", **options)
    assert first.report.other_texts_refused == 1
    everyone = [Examples(f"s{at}", None, np.ones(1, bool)) for at in range(8)]
    for speaker in held_out_speakers(everyone, 0.25, seed=0):
        for number in range(2):  # They now read the other text.
            said = sung(TEXTS[1 - number].split())
            write_files(tones, {f"students/{speaker}/{speaker}-{number}.wav": said})
    second = scripting.train_detector("second", tones / "labels.csv", **options)
    assert second.report.other_texts_refused == 0
    with reading() as db:
        assert len(set(db.scalars(select(Detector.max_misfit)))) == 1

    late = np.pad(audio.read(tones / "teachers/t0.wav", RATE), (10 * RATE, 0))
    manifest = f"file,transcript,start,end\nlate.wav,{TEXTS[0]},10,11.3\n"
    write_files(tones / "new", {"late.wav": audio.wav_bytes(late, RATE), "list.csv": manifest})
    found = scripting.assess(tones / "new", detector="first", teachers=tones / "teachers")
    starts = [word.start for word in found.utterances[0].words]
    assert starts == pytest.approx([10.2, 10.5, 10.8], abs=0.03)


def test_a_teacher_without_word_times_is_refused(tones):
    (tones / "teachers/t1.TextGrid").unlink()
    write_files(tones, {"teachers/t1.txt": TEXTS[1]})
    options = {"path": tones / "students", "teachers": tones / "teachers", "kind": "comparison"}
    with pytest.raises(PhonoscopeError, match=r"t1\.wav needs its word times"):
        scripting.train_detector("x", tones / "labels.csv", **options)


@pytest.mark.either_database
def test_a_detector_learns_words_or_phones_from_the_assessor(speech, tmp_path):
    """The third word of each transcript is swapped for one that was not said."""
    words, phones = (f"utterance,word_index,{more}correct\n" for more in ("", "phone_index,"))
    for path in sorted(speech.glob("learners/*/*-01.flac")):
        said = path.with_suffix(".txt").read_text().split()
        folder = write_files(
            tmp_path / "students" / path.parent.name,
            {f"{path.stem}.txt": " ".join([*said[:2], "sheesh", *said[3:]])},
        )
        shutil.copy(path, folder)
        words += "".join(f"{path.stem},{at},{at != 2}\n" for at in range(len(said)))
        phones += "".join(f"{path.stem},{at},0,{at != 2}\n" for at in range(len(said)))
    write_files(tmp_path, {"word.csv": words, "phone.csv": phones})
    recording = folder / path.name
    for unit in ("word", "phone"):
        given = "--labels", tmp_path / f"{unit}.csv", "--path", tmp_path / "students"
        made = json.loads(phonoscope("detector", "train", unit, *given, "--unit", unit, "--json"))
        assert made["fingerprint"] == store.digest(shipped.ASSESSOR)
        measured = made["report"]["measured"]
        assert measured["average_precision"] > 0.3  # Chance is about 0.1.
        assert (measured["default_scores"] is None) == (unit == "phone")
        rows = table(phonoscope("assess", tmp_path / "students", "--detector", unit))
        firsts = [row for row in rows if row["phone_index"] == "0"]
        flagged = np.array([row[f"{unit}_mispronounced"] == "true" for row in firsts])
        swapped = np.array([row["word"] == "sheesh" for row in firsts])
        assert flagged[swapped].mean() > flagged[~swapped].mean() + 0.3
    assert phonoscope("detector", "list").count("held-out speaker") == 2
    with pytest.raises(Conflict, match="already a detector"):
        phonoscope("detector", "train", "word", *given)
    with writing() as db:
        db.execute(update(Detector).values(fingerprint="an earlier model's"))
    with pytest.raises(Conflict, match="train it again"):
        scripting.assess(recording, detector="word")
