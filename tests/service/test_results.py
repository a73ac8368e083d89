import csv
import io
import json
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest

from tests.helpers import answer, phonoscope, post_tone_study, tone_clips, tone_study
from tests.service.listeners import ABOUT, Listener

HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>'


@pytest.fixture
def study(api):
    """Simulated votes: L1 and L2 finish, L3 leaves early, L4 flags a clip and then guesses fast."""
    study = tone_study(api, name="50% & <b>_more_</b> \\input{x}", repeats=1)
    Listener(api, study).finish()
    Listener(api, study, about=ABOUT | {"first_language": " welsh "}).finish()
    Listener(api, study, "?PROLIFIC_PID=pid3", ABOUT | {"first_language": HOSTILE}).vote(2)
    Listener(api, study).vote(choice="unusable").finish(choice="neither", response_ms=50)
    return study


def results(api):
    return answer(api.get("studies/1/results"))


def test_monitoring_shows_each_listeners_quality(api, study):
    good, _, early, hasty = answer(api.get("studies/1/listeners"))["items"]
    assert (good["anchor_accuracy"], good["consistency"], good["too_fast"]) == (1, 1, 0)
    assert (early["state"], early["votes"]) == ("started", 2)
    assert (hasty["anchor_accuracy"], hasty["too_fast"]) == (0, pytest.approx(6 / 7))


def test_each_clips_votes_are_counted_without_repeats_or_the_excluded(api, study):
    answer(api.put("studies/1/listeners/2/exclusion", json={"reason": "a pilot"}))
    expected = Counter(
        (vote["clip"], vote["choice"] or "unusable")
        for vote in answer(api.get("studies/1/votes"))["items"]
        if not (vote["repeat"] or vote["excluded"])
    )
    clips = answer(api.get("studies/1/clips"))["items"]
    assert {(c["code"], name): n for c in clips for name, n in c["votes"].items()} == expected
    assert expected.total() == 14


def test_exclusion_needs_a_reason_is_reported_and_can_be_reversed(api, study):
    before = results(api)
    assert (before["votes"], before["unfinished"]) == (19, 1)
    assert before["set_aside"] == {"repeat": 3, "unusable": 1}
    assert api.put("studies/1/listeners/4/exclusion", json={"reason": " "}).status_code == 422
    answer(api.put("studies/1/listeners/4/exclusion", json={"reason": "too fast"}))
    after = results(api)
    assert after["exclusions"] == [{"listener": "L4", "reason": "too fast"}]
    assert after["candidates"][0]["proportions"]["candidate"]["equal"] == 1
    assert "We excluded 1 further listener (too fast)" in api.get("studies/1/method.txt").text
    assert answer(api.get("studies/1/votes?limit=5&offset=20"))["total"] == 23
    answer(api.delete("studies/1/listeners/4/exclusion"))
    assert results(api) == before


def test_results_split_by_first_language_however_it_was_typed(api, study):
    assert [group["listeners"] for group in results(api)["by_first_language"]] == [1, 3]


def test_the_archive_is_anonymous_and_tallies_to_the_same_figures(api, study, tmp_path):
    answer(api.put("studies/1/listeners/1/exclusion", json={"reason": "a pilot"}))
    content = api.get("studies/1/archive.zip").content
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    tallied = json.loads(phonoscope("tally", tmp_path / "votes.csv", "--json"))
    assert tallied["candidates"] == results(api)["candidates"]
    assert tallied["synthetic"]
    texts = "".join(path.read_text() for path in tmp_path.glob("*.*"))
    assert not any(trace in texts for trace in ("Welsh", "pid3", study["link"][-10:]))
    listed = list(csv.DictReader((tmp_path / "clips.csv").open()))
    assert [(tmp_path / row["file"]).is_file() for row in listed] == [True] * 6


def test_every_vote_comes_out_as_tidy_csv_with_no_formula(api, study, tmp_path):
    (tmp_path / "votes.csv").write_bytes(api.get("studies/1/votes.csv").content)
    rows = list(csv.DictReader((tmp_path / "votes.csv").open()))
    assert list(rows[0])[:5] == ["listener", "candidate", "clip", "role", "choice"]
    assert {row["first_language"] for row in rows} == {"Welsh", "welsh", "'" + HOSTILE}
    assert f"s_z: {results(api)['candidates'][0]['verdict']}." in phonoscope(
        "tally", tmp_path / "votes.csv"
    )


def test_table_3_comes_out_as_csv_latex_and_svg(api, study):
    shares = results(api)["candidates"][0]["proportions"]
    rows = list(csv.DictReader(io.StringIO(api.get("studies/1/results.csv").text)))
    assert [float(row["proportion"]) for row in rows] == [
        s for role in shares.values() for s in role.values()
    ]
    latex = api.get("studies/1/table3.tex").text
    assert r"50\% \& \textless{}b\textgreater{}\_more\_" in latex
    assert r"\input" not in latex
    assert rf"/s\_z/ & 0.0 (0--" in latex  # noqa: F541
    for figure in ("pies.svg", "bars.svg"):
        texts = list(ElementTree.fromstring(api.get(f"studies/1/{figure}").content).itertext())
        assert {"P1 /s/", "s_z", "P2 /z/", "Synthetic speech"} <= set(texts)


@pytest.mark.parametrize("tab", ["", "/results", "/clips", "/design"])
def test_typed_text_is_never_markup_on_a_page(api, study, tab):
    page = api.get(f"http://testserver/studies/1{tab}")
    assert page.status_code == 200
    assert "&lt;b&gt;" in page.text
    assert "<script>alert" not in page.text.lower()


def test_a_study_with_no_votes_exports_and_says_so(api):
    post_tone_study(api, tone_clips(["s_z", "f_v"]))
    assert [each["reason"] for each in results(api)["candidates"]] == ["It has no votes yet."] * 2
    for name in ("results.csv", "votes.csv", "table3.tex", "pies.svg", "bars.svg", "method.txt"):
        assert api.get(f"studies/1/{name}").status_code == 200
