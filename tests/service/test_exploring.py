import csv
import io
import zipfile
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from sqlalchemy import update

from app import scripting
from app.corpora.tables import Speaker
from app.database import writing
from tests.helpers import answer, busiest_leftover, phonoscope, search


def test_filters_agree_with_the_exported_tokens(run, api):
    rows = list(csv.DictReader(io.StringIO(phonoscope("export", "tokens", 1)), delimiter="\t"))
    for at, row in enumerate(rows):
        row["before"] = (
            rows[at - 1]["phone"] if rows[at - 1]["utterance"] == row["utterance"] else "#"
        )
    cases = [
        ({"word": "Th*, a"}, lambda row: row["word"].startswith("th") or row["word"] == "a"),
        (
            {"phone": "ah", "before": "dh"},
            lambda row: (row["before"], row["phone"]) == ("dh", "ah"),
        ),
        ({"before": "#"}, lambda row: row["before"] == "#"),
        (
            {"speaker": "Synthetic-02", "phone": "N"},
            lambda row: (row["speaker"][-1], row["phone"]) == ("2", "n"),
        ),
        ({"cluster": 7}, lambda row: row["cluster"] == "7"),
    ]
    for filters, fits in cases:
        expected = {(row["utterance"], float(row["start"])) for row in rows if fits(row)}
        assert {(t["utterance"], t["start"]) for t in search(api, **filters)} == expected != set()
    printed = phonoscope("search", 1, "--where", "cluster=7").splitlines()[1:]
    assert [int(line.split()[0]) for line in printed] == [t["id"] for t in search(api, cluster=7)]


def test_a_search_for_a_sound_between_two_phones_tells_who_says_it_and_where(run, api):
    def heights(token):
        return {peak["phone"]: peak["probability"] for peak in token["peaks"]}

    everything = search(api)
    example = max(everything, key=lambda token: token["peaks"][1]["probability"])
    p1, p2, _ = heights(example)
    found = search(api, p1=p1, p2=p2, phone=example["phone"])
    meant = [token for token in everything if token["phone"] == example["phone"]]
    assert found == [t for t in meant if min(heights(t).get(p, 0) for p in (p1, p2)) >= 0.15]
    summary = answer(
        api.get("runs/1/summary", params={"p1": p1, "p2": p2, "phone": example["phone"]})
    )
    said, chances = (Counter(token["speaker"] for token in each) for each in (found, meant))
    assert {f["label"]: (f["tokens"], f["of"]) for f in summary["speakers"]} == {
        s: (said[s], chances[s]) for s in said
    }
    assert {f["label"] for f in summary["words"]} == {token["word"] for token in found}


def test_the_tokens_most_like_one_come_nearest_first(run, api):
    example = max(search(api), key=lambda token: token["peaks"][1]["probability"])

    def distance(token):
        a, b = (
            Counter({p["phone"]: p["probability"] for p in t["peaks"]}) for t in (token, example)
        )
        return sum(abs(a[phone] - b[phone]) for phone in {*a, *b})

    nearest = search(api, like=example["id"], limit=10)
    assert list(map(distance, nearest)) == pytest.approx(
        sorted(map(distance, search(api)))[:10], abs=0.005
    )


def test_a_lasso_lists_the_tokens_that_the_map_draws_there(run, api):
    drawn = answer(api.get("runs/1/map"))
    left = {token for token, x in zip(drawn["id"], drawn["x"], strict=True) if x < 400}
    assert {token["id"] for token in search(api, area="0,0 400,0 400,1000 0,1000")} == left != set()


def test_another_threshold_regroups_without_changing_the_run(run, api):
    usual, lenient = (answer(api.get(f"runs/1/groups{query}")) for query in ("", "?threshold=0.5"))
    assert [(c["group"], c["mapped"]) for c in usual["clusters"]] == [
        (f.group, f.mapped) for f in run.clusters
    ]
    assert set(lenient["unmapped"]) == {p for p, share in usual["unmapped"].items() if share <= 0.5}
    assert len(lenient["unmapped"]) < len(usual["unmapped"])


@pytest.mark.either_database
def test_two_runs_are_matched_cluster_by_cluster(run, api):
    scripting.discover("learners", k=45, seed=1)
    matches = answer(api.get("runs/1/comparison?other=2"))["matches"]
    for side, k in (("first", 50), ("second", 45)):
        assert sorted(m[side]["cluster"] for m in matches if m[side]) == list(range(k))
    both = [m for m in matches if m["first"] and m["second"]]
    assert sum(m["first"]["name"] == m["second"]["name"] for m in both) > 25
    assert len(phonoscope("compare", 1, 2).splitlines()) == len(matches) + 1


def test_learners_are_searched_and_compared_by_their_metadata(run, api):
    with writing() as db:
        for remainder, gender in enumerate("fm"):
            db.execute(
                update(Speaker)
                .where(Speaker.id % 2 == remainder)
                .values(attributes={"gender": gender})
            )
    women = search(api, learners="Gender:F")
    assert len({token["speaker"] for token in women}) == 3
    summary = answer(api.get("runs/1/summary", params={"phone": "ah", "learners": "gender: f"}))
    assert all(word["tokens"] == word["of"] for word in summary["words"])
    groups = {"first": "gender: f", "second": "gender: m"}
    matches = answer(api.get("runs/1/comparison", params=groups))["matches"]
    assert +Counter({m["first"]["cluster"]: m["first"]["tokens"] for m in matches}) == Counter(
        t["cluster"] for t in women
    )
    assert "gender: f; gender: m" in api.get("runs/1/tokens?learners=age").json()["detail"]
    assert api.get("http://testserver/runs/1/compare", params=groups).status_code == 200


def test_a_speakers_profile_counts_their_own_tokens(run, api):
    own = search(api, speaker="synthetic-03")
    profile = answer(api.get("runs/1/speaker?name=synthetic-03"))
    swaps = Counter(
        (t["phone"], t["peaks"][0]["phone"]) for t in own if t["phone"] != t["peaks"][0]["phone"]
    )
    assert profile["tokens"] == len(own)
    assert (
        {(s["phone"], s["heard"]): s["tokens"] for s in profile["swaps"]}
        == {k: n for k, n in swaps.items() if n > 1}
        != {}
    )


def test_every_figure_downloads_as_svg_labelled_synthetic(run, api):
    cluster = f"clusters/{busiest_leftover(run).id}"
    figures = [f"{cluster}/{name}.svg" for name in ("centroid", "axis", "durations", "formants")]
    figures += [f"figures/{name}.svg" for name in ("map", "heat", "ipa")]
    figures += [
        "tokens/5/figure.svg?whole=true",
        "speaker.svg?name=synthetic-01",
        "comparison.svg?other=1",
    ]
    for figure in figures:
        assert (
            "Synthetic speech"
            in ElementTree.fromstring(api.get(f"runs/1/{figure}").content).itertext()
        )


def test_a_row_holds_three_sounds(run, api):
    samples, rate = soundfile.read(
        io.BytesIO(api.get(f"runs/1/clusters/{busiest_leftover(run).id}/rows/0.wav").content)
    )
    assert (np.diff(np.flatnonzero(samples), prepend=0) > 0.25 * rate).sum() == 3


def test_a_token_downloads_with_a_textgrid_that_fits_its_audio(run, api, tmp_path):
    zipfile.ZipFile(io.BytesIO(api.get("runs/1/tokens/5/utterance.zip").content)).extractall(
        tmp_path
    )
    grid = textgrid.openTextgrid(tmp_path / "synthetic-01-01.TextGrid", False)
    assert grid.tierNames == ("words", "phones", "clusters", "labels")
    assert grid.maxTimestamp == pytest.approx(
        soundfile.info(tmp_path / "synthetic-01-01.wav").duration
    )
