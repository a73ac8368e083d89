import io
from collections import Counter

import pytest
import soundfile

from app.database import reading
from app.runs.tables import Run
from phonoscope.listening.pools import anchor_for
from phonoscope.phones import ARPABET
from tests.helpers import answer, busiest_leftover, post_tone_study, tone_clips, tone_study
from tests.service.listeners import ABOUT, Listener, votes_of


def study_of(api, run, **options):
    body = {"name": "s", "run": run.run, "clusters": [busiest_leftover(run).id]} | options
    return answer(api.post("studies", json=body))


def clips_of(api):
    return answer(api.get("studies/1/clips?limit=1000"))["items"]


def test_a_study_draws_each_role_from_its_own_cluster_of_the_learners(api, run):
    (candidate,) = study_of(api, run)["candidates"]
    members = {
        token["id"]: finding
        for finding in run.clusters
        for token in answer(api.get(f"runs/1/tokens?cluster={finding.id}&limit=1000"))["items"]
    }
    clips = clips_of(api)
    sources = {(c["role"], members[c["token_id"]].id) for c in clips if not c["practice"]}
    assert len(sources) == len({cluster for _, cluster in sources}) == 3
    assert dict(sources)["candidate"] == candidate["cluster"]
    for role in ("p1", "p2"):
        anchor, phone = run.clusters[dict(sources)[role]], candidate[role]["phone"]
        is_noted = any(note.startswith(f"/{phone}/ has no Group 1") for note in candidate["notes"])
        assert is_noted == (anchor.mapped != [phone])
    assert [c["label"][:9] for c in clips if c["practice"]] == ["synthetic"] * 2


def test_any_group_3_cluster_makes_a_study_and_names_stay_unique(api, run):
    leftover = [f.id for f in run.clusters if f.group == 3]
    design = {"pool": 1, "clips_per_role": 1, "practice": False}
    names = [c["name"] for c in study_of(api, run, clusters=leftover, design=design)["candidates"]]
    assert len(set(names)) == len(leftover)
    categorical = next(f.id for f in run.clusters if f.group == 1)
    refused = api.post("studies", json={"name": "s", "run": 1, "clusters": [categorical]})
    assert "Group 1" in refused.json()["detail"]


def test_a_phone_with_no_cluster_but_the_candidate_is_anchored_by_its_clearer_tokens(run):
    with reading() as db:
        stored = db.get(Run, 1)
        own = next(f for f in stored.findings if f.mapped == ["s"])
        table, anchor = stored.tokens, anchor_for("s", own, [own], stored.tokens, ARPABET)
    heights, meant = table.peaks.column(ARPABET.column("s")), table.phone == ARPABET.column("s")
    assert anchor.tokens.sum() == meant.sum() // 2
    assert heights[anchor.tokens].min() >= heights[meant & ~anchor.tokens].max()
    assert "clearer half" in anchor.note


def test_practice_comes_from_a_native_corpus_gives_feedback_and_is_no_vote(api, run):
    study = study_of(api, run, practice_corpus="natives", design={"headphone_check": False})
    assert all(clip["token_id"] for clip in clips_of(api) if clip["practice"])
    listener = Listener(api, study)
    feedback = {listener.vote(choice="equal").screen["feedback"] for _ in range(2)}
    assert feedback == {"first", "second"}
    assert votes_of(api, study) == []


def test_another_context_cuts_the_clips_anew(api, run):
    def seconds():
        clip = min((c for c in clips_of(api) if not c["practice"]), key=lambda c: c["token_id"])
        return soundfile.info(
            io.BytesIO(api.get(f"studies/1/clips/{clip['id']}.wav").content)
        ).duration

    study = study_of(api, run, design={"context": "phone"})
    alone = seconds()
    answer(api.put("studies/1/design", json={"context": "margin"}))
    assert seconds() == pytest.approx(alone + 0.16, abs=0.001)
    answer(
        api.put(
            "studies/1/design",
            json={"context": "word", "headphone_check": False, "practice": False},
        )
    )
    place, count = Listener(api, study).screen["target"]
    assert 0 <= place < count


def test_a_draft_admits_nobody_and_a_preview_leaves_no_vote(api, stranger):
    study = tone_study(api, state="draft")
    assert stranger.post(f"{study['link']}/join").status_code == 409
    answers = answer(api.post("studies/1/preview"))["link"] + "/answers"
    stranger.post(answers, json={"step": "consent"})
    trial = answer(stranger.post(answers, json=ABOUT))["trial"]
    ballot = {"step": "trial", "trial": trial, "option": "equal", "replays": 0, "response_ms": 1}
    assert answer(stranger.post(answers, json=ballot))["index"] == 1
    assert votes_of(api, study) == answer(api.get("studies/1/listeners"))["items"] == []
    assert answer(api.get("studies/1"))["frozen_at"] is None


def test_a_dropped_clip_is_never_played_and_the_design_freezes_at_the_first_vote(api):
    study = tone_study(api, tone_clips(pool=3), clips_per_role=3)
    listener = Listener(api, study)
    answer(api.patch("studies/1/clips/1", json={"dropped": True}))
    listener.send({"step": "resume"})
    listener.finish()
    assert Counter(vote["role"] for vote in votes_of(api, study)) == {
        "candidate": 2,
        "p1": 3,
        "p2": 3,
    }
    assert api.patch("studies/1/clips/1", json={"dropped": False}).status_code == 409
    assert api.put("studies/1/design", json={}).status_code == 409


def test_fewer_batches_a_listener_call_for_more_listeners_and_less_time(api):
    clips = tone_clips(["s_z", "f_v", "n_l"], pool=1)
    whole, third = (tone_study(api, clips, clips_per_role=10, batches=n) for n in (3, 1))
    assert (whole["listeners_needed"], third["listeners_needed"]) == (12, 36)
    assert third["minutes"] < whole["minutes"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("s_z,p1,../../x.wav", "row 2: '../../x.wav' is not in the zip"),
        ("s_z,p3,0/p1-0.wav", "role is 'p3'"),
        ("s_z,p1,0/p1-0.wav", "no candidate clip for s_z"),
        ("hiss,p1,0/p1-0.wav", "by its two phones"),
        ("s_S,p1,0/p1-0.wav", "another in SAMPA"),
        ("f_F,p1,0/p1-0.wav", "both phones of f_F"),
    ],
)
def test_a_bad_zip_of_clips_is_refused_with_its_cause(api, home, table, cause):
    refused = post_tone_study(api, tone_clips() | {"clips.csv": f"candidate,role,file\n{table}\n"})
    assert cause in refused.json()["detail"]
    assert not list((home / "uploads").iterdir())


def test_any_row_of_a_candidate_may_give_its_ipa(api):
    rows = "s_S,p1,0/p1-0.wav,\ns_S,p2,0/p2-0.wav,ʃ\ns_S,candidate,0/candidate-0.wav,\n"
    study = tone_study(api, tone_clips() | {"clips.csv": f"candidate,role,file,p2_ipa\n{rows}"})
    assert [study["candidates"][0][role]["ipa"] for role in ("p1", "p2")] == ["s", "ʃ"]
