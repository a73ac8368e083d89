import csv
import io
import zipfile

import numpy as np
import pytest
from sqlalchemy import func, insert, select

from app import store, uploads
from app.assessments.records import Provenance
from app.assessments.tables import CorpusAssessment, TokenScore
from app.corpora import previews
from app.corpora.requests import ImportRequest
from app.corpora.service import samples_of
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.custody import removing
from app.custody.folders import FOLDERS, files_in
from app.custody.locks import files_in_use
from app.database import reading, writing
from app.errors import Conflict
from app.listening.tables import Listener
from app.studies.tables import Clip
from phonoscope import audio
from phonoscope.errors import PhonoscopeError
from tests.helpers import answer, phonoscope, tone_clips, tone_study, write_files
from tests.released.folders import assert_answers_as_recorded, open_first_release
from tests.service import listeners
from tests.service.crawling import crawl

LEARNERS, NATIVES = "synthetic-learners", "synthetic-natives"


@pytest.fixture
def opened(application, tmp_path):
    return open_first_release(application, tmp_path)


def speakers_of(api, corpus=1):
    return answer(api.get(f"corpora/{corpus}/speakers"))["items"]


def rows_of(api, path):
    return list(csv.DictReader(io.StringIO(api.get(path).text), delimiter="\t"))


def votes_of(api):
    return listeners.votes_of(api, {"id": 1})


def everything_stored(home, tmp_path):
    """The rows as a backup has them, each run's names, and all bytes of a SQLite database."""
    phonoscope("backup", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        parts = [archive.read(name) for name in archive.namelist() if name.startswith("tables/")]
    parts += [" ".join(np.load(file)["speakers"]).encode() for file in files_in("runs")]
    return b"".join(parts + [file.read_bytes() for file in home.glob("phonoscope.db*")])


def test_an_erased_speaker_is_nowhere_and_all_the_others_are_as_before(opened, home, tmp_path):
    api, _ = opened
    speaker = speakers_of(api)[2]  # No native has this name.
    name, tables = speaker["name"], ("runs/1/tokens.tsv", "phoneme-sets/1/tokens.tsv")
    before, votes = {path: rows_of(api, path) for path in tables}, votes_of(api)
    with writing() as db:
        own = db.scalars(select(Utterance).filter_by(speaker_id=speaker["id"])).all()
        others = db.scalars(select(Utterance).where(Utterance.speaker_id != speaker["id"])).all()
        sounds = {each.id: samples_of(each)[0] for each in others}
        clips = db.scalars(select(Clip).filter_by(speaker_id=speaker["id"])).all()
        made_by = Provenance(assessor="", versions={}).model_dump()
        db.add(CorpusAssessment(id=1, corpus_id=1, provenance=made_by))
        db.flush()
        scores = select(1, Token.id, 2.0, Token.id < 0).join(Utterance).filter_by(corpus_id=1)
        columns = ("assessment_id", "token_id", "score", "word_mispronounced")
        db.execute(insert(TokenScore).from_select(columns, scores))
        corpus = db.get(Corpus, 1)
        problems = [{"file": f"{name}/bad.wav", "reason": "silent"}, {"file": "a", "reason": "b"}]
        corpus.report = corpus.report | {"problems": problems}
    waiting = write_files(uploads.folder_of("abc"), {f"files/{name}.wav": b"sound"})
    previews.start(ImportRequest(path=waiting, name=LEARNERS, upload="abc"))
    arrays = len(list(files_in("posteriorgrams")))
    assert name.encode() in everything_stored(home, tmp_path)

    with pytest.raises(PhonoscopeError, match="nothing was removed"):
        phonoscope("erase", "speaker", LEARNERS, name)
    assert votes_of(api) == votes
    said = phonoscope("erase", "speaker", LEARNERS, name, "--yes")

    kept = [vote for vote in votes if int(vote["clip"][1:]) not in {clip.id for clip in clips}]
    assert 0 < len(kept) < len(votes)
    assert votes_of(api) == kept
    counted = answer(api.get("studies/1/results"))["votes"]
    for part in (f"{len(votes) - len(kept)} votes", f"counts {counted} votes", "Run 1 loses"):
        assert part in said
    for path in tables:
        assert rows_of(api, path) == [row for row in before[path] if row["speaker"] != name]
    assert name.encode() not in everything_stored(home, tmp_path)
    assert not waiting.exists()
    assert not any(store.path_of("clips", clip.audio).exists() for clip in clips)
    assert not any(each.path.exists() for each in own)
    assert len(list(files_in("posteriorgrams"))) == arrays - len(own)
    report = answer(api.get("corpora/1"))["report"]
    assert (report["speakers"], report["problems"]) == (3, [{"file": "a", "reason": "b"}])
    with reading() as db:
        assert db.scalar(select(func.count(TokenScore.score))) == report["tokens"]
        for key, samples in sounds.items():
            assert np.array_equal(samples_of(db.get(Utterance, key))[0], samples)
        shared = db.scalar(select(Utterance).filter_by(source="shared.flac").limit(1))
        (theirs,) = (each for each in own if each.source == "shared.flac")
        assert not audio.read(shared.path, 16_000, theirs.start, theirs.end).any()
        token = db.scalar(select(Token.id).filter_by(utterance_id=shared.id).limit(1))
    pages = crawl(api, f"/runs/1/tokens/{token}", "/assess/corpora/1", each_kind=1)
    assert "1 speaker was erased" in pages["http://testserver/runs/1"].text
    assert not [address for address, page in pages.items() if name.encode() in page.content]


def test_a_listener_in_mid_batch_goes_on_past_the_erased_clips(opened):
    api, _ = opened
    study = answer(api.get("studies/1"))
    listener = listeners.Listener(api, study).vote(3, choice="equal")
    trials = listener.screen["trials"]
    for speaker in speakers_of(api)[:2]:
        answer(api.delete(f"speakers/{speaker['id']}?confirm=true"))
    screen = listener.send({"step": "resume"})
    assert screen["trials"] < trials
    for index in range(screen["index"], screen["trials"]):
        assert (listener.screen["index"], listener.clip().status_code) == (index, 200)
        listener.vote(choice="neither")
    assert listener.screen["step"] == "done"


def test_the_pages_hold_down_to_the_last_speaker_and_then_no_learner_is_left(opened):
    api, _ = opened
    *first, last = speakers_of(api)
    for speaker in first:
        removing.remove("speakers", speaker["id"])
    clusters = answer(api.get("runs/1"))["clusters"]
    held = {int(row["cluster"]) for row in rows_of(api, "runs/1/tokens.tsv")}
    emptied = [c["id"] for c in clusters if c["evidence"]["tokens"] and c["id"] not in held]
    crawl(api, f"/runs/1/clusters/{emptied[-1]}", each_kind=1)
    said = removing.remove("speakers", last["id"])
    assert "Run 1 holds nobody else, and goes." in said.changes
    assert [answer(api.get(path))["total"] for path in ("runs", "studies")] == [0, 0]
    assert len(list(files_in(*FOLDERS))) == 2 * 6  # The natives' recordings and posteriorgrams.
    crawl(api, each_kind=1)


def test_a_labelled_corpus_keeps_its_labels_in_step(opened):
    api, _ = opened
    path, name = f"phoneme-sets/1/tokens.tsv?corpus={NATIVES}", speakers_of(api, 2)[0]["name"]
    before = rows_of(api, path)
    phonoscope("erase", "speaker", NATIVES, name, "--yes")
    assert rows_of(api, path) == [row for row in before if row["speaker"] != name]


def test_the_same_audio_in_another_corpus_goes_and_so_does_talking_over_others(opened):
    api, _ = opened
    with writing() as db:
        shared = select(Utterance).filter_by(source="shared.flac").order_by(Utterance.start)
        theirs, following, *_ = db.scalars(shared)
        theirs.end += 0.5
        same = {name: getattr(theirs, name) for name in ("source", "recording", "start", "end")}
        alias = Speaker(corpus_id=2, name="alias", attributes={}, formant_ceiling=5000)
        copy = {"name": "copy", "transcript": "", "own_labels": False}
        db.add(Utterance(corpus_id=2, speaker=alias, **copy, **same))
    before = samples_of(following)[0]
    said = str(removing.remove("speakers", theirs.speaker_id))
    assert f"{NATIVES} holds the same audio, and loses 1 utterance" in said
    assert "talks over 1 utterance" in said
    assert "alias" not in [each["name"] for each in speakers_of(api, 2)]
    with reading() as db:
        after = samples_of(db.get(Utterance, following.id))[0]
    assert before[:8000].any()
    assert not after[:8000].any()
    assert np.array_equal(after[8000:], before[8000:])


def test_nobody_is_erased_under_a_job_that_could_store_them_again(opened):
    api, record = opened
    with files_in_use(), pytest.raises(Conflict, match="a job is using"):
        removing.remove("speakers", 1)
    assert_answers_as_recorded(api, record)


def test_a_listener_is_erased_from_every_study(api, home, tmp_path):
    studies = [tone_study(api) for _ in range(2)]
    for study in studies:
        listeners.Listener(api, study, "?PROLIFIC_PID=5f3c9a").finish()
    other = listeners.Listener(api, studies[0], "?PROLIFIC_PID=other").finish()
    with files_in_use():
        said = phonoscope("erase", "listener", "5f3c9a", "--yes")
    assert "Erase listener L1, L2\nGoes: 12 votes, 2 listeners" in said
    assert "Study 1 (Tones) counts 6 votes in place of 12" in said
    assert b"5f3c9a" not in everything_stored(home, tmp_path)
    assert {vote["listener"] for vote in votes_of(api)} == {"L3"}
    assert answer(api.get("studies/2/results"))["withdrawals"] == 1
    with reading() as db:
        assert db.scalars(select(Listener.key)).all() == [other.screen["key"]]


def test_a_verdict_that_would_turn_is_named(api):
    study = tone_study(api, tone_clips(pool=4), clips_per_role=4)
    verdicts = []
    while len(set(verdicts)) < 2:
        listeners.Listener(api, study).finish()
        verdicts.append(answer(api.get("studies/1/results"))["candidates"][0]["verdict"])
        assert len(verdicts) < 12
    (change,) = api.delete(f"listeners/{len(verdicts)}").json()["changes"]
    assert f"s_z turns from {verdicts[-1]} to {verdicts[-2]}" in change
