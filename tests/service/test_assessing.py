"""All speech here is synthesised. No test depends on one model's exact scores."""

import csv
import io
import json
import shutil
from collections import Counter

import av
import numpy as np
import pytest
from sqlalchemy import delete, update
from typer.testing import CliRunner

from app import scripting
from app.cli.main import cli
from app.corpora.tables import Speaker
from app.database import writing
from phonoscope import audio
from phonoscope.alignment import Token
from phonoscope.errors import PhonoscopeError
from phonoscope.tiers import write_textgrid
from tests.helpers import answer, phonoscope, tone, write_files

OTHER_TEXT = "Quickly zip up your yellow jacket, George, because winter is coming to Chicago"
SILENCE = audio.wav_bytes(np.zeros(16_000, np.float32), 16_000)
HISS = audio.wav_bytes(np.random.default_rng(0).normal(0, 2e-3, 32_000), 16_000)


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def reading_in(speech, corpus, speaker=1):
    path = speech / corpus / f"synthetic-0{speaker}" / f"synthetic-0{speaker}-01.flac"
    return path, path.with_suffix(".txt").read_text().strip()


def as_m4a(path):
    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp4") as container:
        stream = container.add_stream("aac", 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(audio.read(path, 48_000)[None], "fltp", "mono")
        frame.sample_rate = 48_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def post(api, recording, text, files=(), **fields):
    files = {"recording": ("r.m4a", recording), **dict(files)}
    return api.post("assessments", data={"text": text, **fields}, files=files)


def files_of(home):
    return [
        f for name in ("assessments", "uploads") for f in (home / name).rglob("*") if f.is_file()
    ]


@pytest.mark.either_database
def test_the_command_scores_what_it_can_and_says_why_not_the_rest(speech, tmp_path, home):
    path, text = reading_in(speech, "natives")
    sound = path.read_bytes()
    write_files(tmp_path, {"own.flac": sound, "other.flac": sound, "quiet.wav": SILENCE})
    write_files(tmp_path, {"own.txt": text, "other.txt": OTHER_TEXT, "quiet.txt": text})
    result = CliRunner().invoke(cli, ["assess", str(tmp_path)], catch_exceptions=False)
    rows = table(result.stdout)
    assert " ".join(rows[0]) == (
        "utterance word_index word phone_index phone score heard_as word_mispronounced"
    )
    assert {row["utterance"] for row in rows} == {"own"}
    assert [r["word"] for r in rows if r["phone_index"] == "0"] == text.lower()[:-1].split()
    assert all(0 <= float(row["score"]) <= 2 for row in rows)
    assert np.mean([row["heard_as"] == row["phone"] for row in rows]) > 0.7
    assert "other.flac: the audio does not sound like its transcript" in result.stderr
    assert "quiet.wav: the audio is silent" in result.stderr
    assert not list(home.iterdir())
    with pytest.raises(PhonoscopeError, match="silent"):
        phonoscope("assess", tmp_path / "quiet.wav", "--text", text)


@pytest.mark.either_database
def test_speech_that_the_text_lacks_is_remarked_on(speech, tmp_path):
    path, text = reading_in(speech, "natives")
    after = audio.read(reading_in(speech, "natives", 2)[0], 16_000)[-32_000:]
    longer = np.concatenate([audio.read(path, 16_000), np.zeros(8_000, np.float32), after])
    write_files(tmp_path, {"longer.wav": audio.wav_bytes(longer, 16_000), "longer.txt": text})
    write_files(tmp_path, {"whole.flac": path.read_bytes(), "whole.txt": text})
    remarks = [each for each in scripting.assess(tmp_path).warnings if "not in" in each.reason]
    assert [each.file for each in remarks] == ["longer.wav"]


@pytest.mark.either_database
def test_a_segments_times_count_from_the_start_of_its_recording(speech, tmp_path):
    path, text = reading_in(speech, "natives")
    samples = np.pad(audio.read(path, 16_000), (160_000, 0))
    manifest = f"file\ttranscript\tstart\tend\nlate.wav\t{text}\t10\t{len(samples) / 16_000}\n"
    write_files(tmp_path, {"late.wav": audio.wav_bytes(samples, 16_000), "list.tsv": manifest})
    (late,), (alone,) = (
        scripting.assess(tmp_path).utterances,
        scripting.assess(path, text=text).utterances,
    )
    assert [w.end - 10 for w in late.words] == pytest.approx([w.end for w in alone.words], abs=0.1)


@pytest.mark.either_database
def test_a_phone_is_scored_against_what_was_meant_whatever_the_files_labels_say(speech, tmp_path):
    path, text = reading_in(speech, "natives")
    (right,) = scripting.assess(path, text=text).utterances
    said = [
        Token(w.word_index, w.word, p.phone_index, p.phone, p.start, p.end)
        for w in right.words
        for p in w.phones
    ]
    shutil.copy(path, tmp_path / "u.flac")
    write_textgrid(tmp_path, "u", (0, audio.measure(path)[0]), said)
    at = max(
        range(len(said)), key=lambda i: (said[i].phone in ("s", "f"), said[i].end - said[i].start)
    )
    meant = [token._replace(phone="m") if token is said[at] else token for token in said]
    lines = (
        f"u.{index} " + " ".join(t.phone for t in meant if t.word_index == index)
        for index in range(len(right.words))
    )
    write_files(tmp_path, {"text-phone": "\n".join(lines)})
    options = "--pronunciations", tmp_path / "text-phone", "--json"
    (wrong,) = json.loads(phonoscope("assess", tmp_path / "u.flac", *options))["utterances"]
    phones = [phone for word in wrong["words"] for phone in word["phones"]]
    assert (phones[at]["phone"], phones[at]["heard_as"] != "m") == ("m", True)
    assert phones[at]["score"] < np.median([phone["score"] for phone in phones])


def test_rest_answers_at_once_and_keeps_nothing_unasked(speech, api, short_worker, home):
    path, text = reading_in(speech, "natives")
    first = text.split()[0]
    found = answer(post(api, as_m4a(path), text.replace(first, f"{first}h", 1)))
    assert found["id"] is None
    assert len(found["words"]) == len(text.split())
    assert f"the dictionary lacks '{first.lower()}h'" in found["warnings"][0]
    for recording, typed, cause in [
        (SILENCE, text, "silent"),
        (HISS, "she", "silent"),
        (path.read_bytes(), OTHER_TEXT, "does not sound like"),
        (tone(seconds=62, rate=8000), text, "the limit is 60 s"),
        (b"no sound", text, "cannot be read"),
        (SILENCE, " ", "type the text"),
    ]:
        refused = post(api, recording, typed, keep=True)
        assert (refused.status_code, cause in refused.json()["detail"]) == (422, True), cause
    assert (files_of(home), answer(api.get("assessments"))["total"]) == ([], 0)


@pytest.mark.either_database
def test_a_teacher_is_a_native_of_the_same_gender_or_else_synthetic(
    speech, run, api, short_worker, tmp_path, home
):
    path, text = reading_in(speech, "learners")
    for name in ("ann", "bob"):
        write_files(
            tmp_path, {f"{name}/{name}.flac": path.read_bytes(), f"{name}/{name}.txt": text}
        )

    def lesson(**fields):
        kept = answer(post(api, path.read_bytes(), text.upper(), keep=True, **fields))
        return answer(api.get(f"assessments/{kept['id']}/lesson"))

    made = lesson(gender="m")
    assert (made["synthetic"], made["utterance_id"]) == (True, None)
    assert "Synthetic teacher" in api.get("assessments/1/matrix.svg").text
    assert api.get("assessments/1/teacher.wav").content.startswith(b"RIFF")

    scripting.import_corpus(tmp_path, "teachers", native=True)
    with writing() as db:
        db.execute(update(Speaker).filter_by(name="bob").values(attributes={"gender": "M"}))
    native = lesson(gender="m")
    assert (native["teacher"], native["synthetic"]) == ("bob of teachers", False)
    student, teacher = np.array(native["path"]).T
    assert np.median(np.abs(student - teacher)) < 0.03  # It is the same recording.

    own = lesson(files={"teacher": ("t.flac", path.read_bytes())})
    assert own["teacher"] == "the uploaded recording"
    assert len(files_of(home)) == 5


@pytest.mark.either_database
def test_a_corpus_gets_patterns_in_which_a_sets_members_are_heard(speech, run, api, tmp_path):
    with writing() as db:
        db.execute(update(Speaker).filter_by(name="synthetic-01").values(name="=<b>1"))
    leftover = [f for f in run.clusters if f.group == 3 and f.status != "silence"]
    scripting.decide(1, max(leftover, key=lambda f: f.size).id, "accepted", "me", name="n_l")
    scripting.publish(1, "ours", "me")
    labelled = table(scripting.export_set("ours", "tokens.tsv").decode())
    in_member = [row for row in labelled if row["eps"] == "n_l"]
    speaker = Counter(row["speaker"] for row in in_member).most_common(1)[0][0]
    kept = {speaker.lstrip("'"), "=<b>1"}
    with writing() as db:  # Two speakers are enough.
        db.execute(delete(Speaker).where(Speaker.name.not_in(kept)))

    printed = table(phonoscope("patterns", "learners", "--phoneme-set", "ours"))
    scores = table(api.get("corpus-assessments/1/scores.tsv").text)
    errors = Counter((r["phone"], r["heard_as"]) for r in scores if r["phone"] != r["heard_as"])
    group = {(r["phone"], r["heard_as"]): int(r["tokens"]) for r in printed if not r["speaker"]}
    assert group == errors
    assert sum(int(row["tokens"]) for row in printed if row["speaker"]) == errors.total()
    assert "'=<b>1" in {row["speaker"] for row in printed}

    def place(row):
        return row["utterance"], row["word_index"], row["phone_index"]

    # Told the corpus's own phones, files get the members that their import got.
    phones = {}
    for row in labelled:
        phones.setdefault(f"{row['utterance']}.{row['word_index']}", []).append(row["phone"])
    given = tmp_path / "text-phone"
    given.write_text("".join(f"{word} {' '.join(own)}\n" for word, own in phones.items()))
    options = "--phoneme-set", "ours", "--pronunciations", given
    from_files = table(phonoscope("assess", speech / "learners", *options))
    for rows in (scores, from_files):
        expected = set(map(place, in_member)) & {place(row) for row in rows if row["heard_as"]}
        assert expected
        assert {place(row) for row in rows if row["heard_as"] == "n_l"} == expected

    pages = {
        "all": api.get("http://testserver/assess/corpora/1"),
        "list": api.get("http://testserver/assess/corpora"),
        "one": api.get("http://testserver/assess/corpora/1", params={"speaker": "=<b>1"}),
        "figure": api.get("corpus-assessments/1/patterns.svg"),
    }
    assert all(page.is_success and "<b>1<" not in page.text for page in pages.values())
    with writing() as db:
        db.execute(delete(Speaker).filter_by(name="=<b>1"))
    assert len(answer(api.get("corpus-assessments/1"))["speakers"]) == len(kept) - 1


def test_a_corpus_is_refused_before_it_is_queued(run, api):
    assert api.post("corpus-assessments", json={"corpus": "none"}).status_code == 404
    asked = {"corpus": "learners", "phoneme_set": "none"}
    assert api.post("corpus-assessments", json=asked).status_code == 404
    assert answer(api.post("corpus-assessments", json={"corpus": "learners"}))["id"] == 1
