"""Every label here is simulated."""

import csv
import io
from collections import Counter

import pytest
from fastapi.testclient import TestClient

from tests.helpers import answer, busiest_leftover, new_token, phonoscope, search


@pytest.fixture
def second(api):
    headers = {"Authorization": f"Bearer {new_token('second')}"}
    return TestClient(api.app, base_url=api.base_url, headers=headers)


def annotate(client, token, **body):
    return answer(client.post(f"tokens/{token}/annotations", json=body))


def label(client, token, name, p1="v", p2="f", **more):
    return annotate(client, token, label=name, p1=p1, p2=p2, **more)


def ids(api, **filters):
    return sorted(token["id"] for token in search(api, **filters))


def test_no_label_overwrites_anothers_and_undo_brings_back_ones_earlier_label(run, api, second):
    label(api, 1, "between")
    label(second, 1, "noise")
    changed = label(api, 1, "p1")
    assert answer(api.get("corpora/1/disputes"))["items"][0]["labels"] == {
        "tester": "/v/",
        "second": "noise",
    }
    assert second.post(f"annotations/{changed['id']}/undo").status_code == 409
    answer(api.post(f"annotations/{changed['id']}/undo"))
    assert (
        answer(api.get("corpora/1/disputes"))["items"][0]["labels"]["tester"]
        == "between /f/ and /v/"
    )
    rows = list(csv.DictReader(io.StringIO(phonoscope("export", "annotations", "learners"))))
    assert [(row["author"], row["undone"], row["time"][-1]) for row in rows] == [
        ("tester", "false", "Z"), ("second", "false", "Z"), ("tester", "true", "Z"),
    ]  # fmt: skip


def test_agreement_goes_by_meaning_not_by_which_phone_was_p1(run, api, second):
    for token, (mine, theirs) in enumerate(
        [("p1", "p2"), ("between", "between"), ("p1", "p1"), ("p2", "p1")], 1
    ):
        label(api, token, mine)
        label(second, token, theirs, "f", "v")
    label(api, 9, "noise")
    agreement = answer(api.get("corpora/1/agreement"))
    assert agreement["pairs"] == [{"annotators": ["second", "tester"], "tokens": 4, "share": 0.75}]
    assert agreement["alpha"] == pytest.approx(1 - 7 * 2 / (64 - 9 - 9 - 4))
    assert ids(api, label="disputed") == [3]


def test_a_settlement_ends_a_dispute_until_someone_dissents_again(run, api, second):
    label(api, 1, "p1")
    label(second, 1, "p2")
    label(api, 1, "between", kind="settlement")
    assert (ids(api, label="disputed"), ids(api, label="between")) == ([], [1])
    assert answer(api.get("corpora/1/agreement"))["pairs"][0]["share"] == 0
    label(second, 1, "noise")
    assert ids(api, label="disputed") == [1]


def test_tokens_are_found_by_their_annotations(run, api, second):
    annotate(api, 1, label="other", text="[ʋ]")
    annotate(second, 2, label="misaligned")
    annotate(second, 3, kind="comment", text="=1+1 <b>creaky</b>")
    assert [ids(api, label=name) for name in ("any", "other", "commented")] == [[1, 2], [1], [3]]
    assert ids(api, annotator="Second") == [2]
    assert ids(api, label="none", annotator="tester")[:2] == [2, 3]
    assert ",'=1+1 <b>" in api.get("corpora/1/annotations.csv").text
    assert "&lt;b&gt;creaky" in api.get("http://testserver/runs/1/tokens/3").text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"label": "other"}, "in IPA"),
        ({"label": "between", "p1": "v"}, "two different phones"),
        ({"kind": "comment", "text": " "}, "empty"),
        ({"kind": "boundary"}, "neither edge"),
        ({"kind": "boundary", "end": 99}, "must each keep 5 ms"),
    ],
)
def test_an_annotation_that_says_nothing_or_cannot_be_is_refused(run, api, body, cause):
    assert cause in api.post("tokens/2/annotations", json=body).json()["detail"]


def test_each_annotator_keeps_their_own_boundary_and_the_token_is_unchanged(run, api, second):
    token = min(search(api), key=lambda each: each["id"])
    annotate(api, 1, kind="boundary", start=token["start"] - 0.02, end=token["end"])
    moved = annotate(second, 1, kind="boundary", start=token["start"] - 0.04)
    assert (moved["start"], moved["end"]) == (pytest.approx(token["start"] - 0.04), None)
    for client, shift in ((api, 0.02), (second, 0.04)):
        assert (
            f'value="{token["start"] - shift:.3f}"'
            in client.get("http://testserver/runs/1/tokens/1").text
        )
    assert token in search(api)


def test_a_blind_queue_mixes_in_anchors_and_hides_what_could_sway(run, api, second):
    finding = busiest_leftover(run)
    body = {
        "name": "q",
        "search": {"cluster": finding.id},
        "size": 8,
        "blind": True,
        "anchors": True,
    }
    queue = answer(api.post("runs/1/queues", json=body))
    tokens = {token["id"]: token for token in search(api)}
    assert sorted(Counter(tokens[t]["cluster"] for t in queue["tokens"]).values()) == [2, 2, 8]
    first = tokens[queue["tokens"][0]]
    annotate(second, first["id"], label="other", text="ʘʘ")
    telling = [
        "ʘʘ",
        first["speaker"],
        f"“{first['word']}”",
        f">{first['word']}<",
        "/clusters/",
        "pixelated",
    ]
    blind, seeing = (
        api.get(f"http://testserver/{path}").text
        for path in ("queues/1/0", f"runs/1/tokens/{first['id']}")
    )
    assert [(text in blind, text in seeing) for text in telling] == [(False, True)] * 6
    assert str(second.get("http://testserver/queues/1").url).endswith("/queues/1/0")
    annotate(second, first["id"], label="other", text="ʘʘ", queue=1)
    assert str(second.get("http://testserver/queues/1").url).endswith("/queues/1/1")
    assert answer(api.get("runs/1/queues"))["items"][0]["agreement"]["labels"] == {"second": 1}


def test_a_blind_queues_disagreements_and_agreement_are_its_own(run, api, second):
    body = {"name": "q", "search": {"cluster": busiest_leftover(run).id}, "size": 2, "blind": True}
    token, other = answer(api.post("runs/1/queues", json=body))["tokens"]
    for client, name in ((api, "p1"), (second, "p2")):
        label(client, token, name, queue=1)
        label(client, other, "noise", queue=1)
    third = {"Authorization": f"Bearer {new_token('third')}"}
    assert ">Settle<" in api.get("http://testserver/runs/1/labels").text
    assert ">Settle<" not in api.get("http://testserver/runs/1/labels", headers=third).text
    label(second, token, "p1")
    assert answer(api.get("corpora/1/agreement"))["alpha"] == 1
    assert answer(api.get("runs/1/queues"))["items"][0]["agreement"]["alpha"] < 1
    assert "one cluster" in api.post("runs/1/queues", json={"name": "q", "blind": True}).text


def test_each_queue_draws_anew_and_one_by_likeness_takes_the_nearest(run, api):
    def queue(**filters):
        body = {"name": "q", "size": 5, "search": filters}
        return set(answer(api.post("runs/1/queues", json=body))["tokens"])

    assert queue() != queue()
    assert queue(like=7) == {token["id"] for token in search(api, like=7)[:5]}


def test_a_label_is_found_by_its_own_pair_however_that_was_spelt(run, api, second):
    label(api, 1, "p1", "V", "F")
    label(second, 1, "p1")
    assert (ids(api, label="p1"), ids(api, label="disputed")) == ([1], [])
    refused = api.post("tokens/1/annotations", json={"label": "p1", "p1": "zzz", "p2": "f"})
    assert "not in the phone set" in refused.text


def test_a_move_that_no_longer_fits_is_marked(run, api, second):
    token = min(search(api), key=lambda each: each["id"])
    room = annotate(api, 1, kind="boundary", end=token["end"] + 0.02)
    annotate(second, 1, kind="boundary", start=token["end"])
    assert "no longer fits" not in api.get("http://testserver/runs/1/tokens/1").text
    answer(api.post(f"annotations/{room['id']}/undo"))
    assert "no longer fits" in api.get("http://testserver/runs/1/tokens/1").text
