import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import event
from sqlalchemy.orm import Session

from app.listening import batches
from app.studies import service as studies
from phonoscope.listening import huggins
from tests.helpers import answer, role_by_ear, tone_clips, tone_study
from tests.service.listeners import ABOUT, Listener, votes_of


def test_the_default_batch_is_the_papers_thirty_clips_in_random_order(api):
    study = tone_study(api, tone_clips(pool=12), clips_per_role="")
    Listener(api, study).finish()
    roles = [vote["role"] for vote in votes_of(api, study)]
    assert Counter(roles) == {"candidate": 10, "p1": 10, "p2": 10}
    assert sum(a != b for a, b in zip(roles, roles[1:], strict=False)) > 5  # noqa: RUF007


def test_a_resent_vote_counts_once_even_when_sent_at_the_same_time(api):
    study = tone_study(api)
    listener = Listener(api, study)
    ballot = listener.ballot()
    with ThreadPoolExecutor(6) as pool:
        screens = list(pool.map(listener.send, [ballot] * 6))
    listener.send(ballot | {"option": "neither"})
    assert {screen["index"] for screen in screens} == {1}
    (vote,) = votes_of(api, study)
    assert vote["choice"] != "neither"


def test_a_vote_that_fails_to_commit_is_not_acknowledged(api):
    def full_disk(_):
        raise OSError("disk full")

    study = tone_study(api)
    listener = Listener(api, study)
    ballot = listener.ballot()
    event.listen(Session, "before_commit", full_disk)
    try:
        with pytest.raises(OSError, match="disk full"):
            listener.send(ballot)
    finally:
        event.remove(Session, "before_commit", full_disk)
    assert listener.send({"step": "resume"})["trial"] == ballot["trial"]
    assert votes_of(api, study) == []


def test_sides_are_counterbalanced_and_the_meaning_is_stored(api):
    study = tone_study(api)
    for _ in range(4):
        Listener(api, study).finish()
    votes = votes_of(api, study)
    assert Counter(vote["p1_first"] for vote in votes) == {True: 12, False: 12}
    assert {(v["role"], v["choice"]) for v in votes} == {
        ("p1", "p1"),
        ("p2", "p2"),
        ("candidate", "equal"),
    }


@pytest.mark.either_database
def test_clips_and_candidates_fill_evenly_though_some_leave_early(api, monkeypatch):
    monkeypatch.setattr(batches, "RESERVATION", timedelta(0))
    study = tone_study(api, tone_clips(["s_z", "f_v"], pool=4), batches=1)
    for number in range(16):
        Listener(api, study).vote(2 if number % 3 == 0 else 6)
    counts = Counter(vote["clip"] for vote in votes_of(api, study))
    assert len(counts) == 24
    assert max(counts.values()) - min(counts.values()) <= 2


def test_listeners_who_start_together_get_different_clips(api):
    study = tone_study(api, tone_clips(pool=4))
    for listener in [Listener(api, study), Listener(api, study)]:
        listener.finish()
    assert set(Counter(vote["clip"] for vote in votes_of(api, study)).values()) == {1}


@pytest.mark.either_database
def test_nothing_that_a_listener_receives_tells_a_clips_role(api):
    study = tone_study(api, tone_clips(pool=3), clips_per_role=3, repeats=2)
    received, keys, orders = set(), [], set()
    for _ in range(4):
        listener, seen, order = Listener(api, study), set(), []
        while listener.screen["step"] == "trial":
            clip, screen = listener.clip(), dict(listener.screen)
            keys.append(screen.pop("trial"))
            order.append(role_by_ear(clip.content))
            for random_or_positional in ("next", "index"):
                del screen[random_or_positional]
            seen.add(json.dumps(screen))
            received.add((tuple(clip.headers.items()), clip.content[:44], len(keys[-1])))
            listener.vote()
        assert len(seen) == 1
        orders.add(tuple(order))
    assert len(received) == 1
    assert len(set(keys)) == len(keys) == 44  # Not even the same clip has the same address twice.
    assert len(orders) > 1


def test_a_listener_reaches_only_their_own_clips(api):
    study = tone_study(api)
    one, other = Listener(api, study), Listener(api, study)
    assert one.client.get(f"{one.base}/clips/{other.screen['trial']}").status_code == 404
    one.send(other.ballot())
    assert votes_of(api, study) == []


def test_prolific_participants_resume_by_id_and_see_the_code_only_at_the_end(api):
    study, query = (
        tone_study(api, completion_code="C0DE"),
        "?PROLIFIC_PID=p1&STUDY_ID=s&SESSION_ID=x",
    )
    first = Listener(api, study, query).vote(5)
    assert "C0DE" not in json.dumps(first.screen) + first.client.get(first.base).text
    elsewhere = Listener(api, study, query).vote()
    assert elsewhere.screen["completion_code"] == "C0DE"
    (record,) = answer(api.get("studies/1/listeners"))["items"]
    assert (record["prolific_pid"], record["prolific"]) == (
        "p1",
        {"STUDY_ID": "s", "SESSION_ID": "x"},
    )


def test_with_the_open_link_off_only_personal_links_work(api, stranger):
    assert tone_study(api, open_link=False)["link"] is None
    with studies.reading() as db:
        hidden = db.get(studies.Study, 1).link
    assert stranger.post(f"/listen/{hidden}/join").status_code == 404
    (invitation,) = answer(api.post("studies/1/listeners", json={"labels": ["one"]}))
    consent = stranger.post(f"{invitation['link']}/answers", json={"step": "consent"})
    assert answer(consent)["step"] == "about"


def test_a_closed_study_keeps_the_vote_in_hand_and_resumes_when_opened(api):
    study = tone_study(api)
    listener = Listener(api, study).vote()
    ballot, following = listener.ballot(), listener.screen["next"]
    answer(api.put("studies/1/state", json={"state": "closed"}))
    assert listener.send(ballot)["step"] == "closed"
    assert listener.client.get(f"{listener.base}/clips/{following}").status_code == 404
    answer(api.put("studies/1/state", json={"state": "open"}))
    assert listener.send({"step": "resume"})["index"] == len(votes_of(api, study)) == 2


def test_the_link_and_the_completion_code_can_change_after_the_first_vote(api):
    study = tone_study(api)
    listener = Listener(api, study).vote()
    changed = study["design"] | {"open_link": False, "completion_code": "LATE"}
    answer(api.put("studies/1/design", json=changed))
    assert listener.client.post(f"{study['link']}/join").status_code == 404
    assert listener.finish().screen["completion_code"] == "LATE"


def test_the_next_person_at_a_shared_computer_is_a_new_listener(api):
    study = tone_study(api)
    first = Listener(api, study).finish()
    assert first.screen["key"] in first.client.get(study["link"]).text
    assert first.screen["key"] not in first.client.post(f"{study['link']}/leave").text
    assert first.client.post("/listen/%19/leave", follow_redirects=False).status_code == 303
    assert answer(first.client.post(f"{study['link']}/join"))["key"] != first.screen["key"]
    assert len(answer(api.get("studies/1/listeners"))["items"]) == 2


@pytest.mark.parametrize(("offset", "outcome", "trials"), [(0, "passed", 6), (1, "failed", 12)])
def test_the_headphone_check_flags_but_does_not_stop_a_listener(
    api, monkeypatch, offset, outcome, trials
):
    monkeypatch.setattr(huggins, "target", lambda seed, trial: 0)
    listener = Listener(api, tone_study(api, headphone_check=True))
    for index in range(trials):
        assert listener.screen["step"] == "headphones"
        listener.send({"step": "headphones", "index": index, "interval": offset})
    assert listener.screen["step"] == "trial"
    assert answer(api.get("studies/1/listeners"))["items"][0]["headphones"] == outcome


@pytest.mark.only_on("sqlite")
def test_withdrawing_erases_a_listener_from_the_disk_and_no_address_is_stored(api, home):
    study = tone_study(api)
    leaving = Listener(api, study, "?PROLIFIC_PID=secretpid", ABOUT | {"first_language": "Klingon"})
    Listener(api, study).finish()
    answer(leaving.vote(3).client.post(f"{leaving.base}/withdraw"))
    stored = b"".join(file.read_bytes() for file in home.glob("phonoscope.db*"))
    assert b"Welsh" in stored
    assert not any(trace in stored for trace in (b"Klingon", b"secretpid", b"testclient"))
    results = answer(api.get("studies/1/results"))
    assert (results["votes"], results["withdrawals"]) == (6, 1)
