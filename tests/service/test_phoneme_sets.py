import base64
import csv
import io
import re
import zipfile
from collections import Counter

import pympi
import pytest
from praatio import textgrid

from app import scripting
from phonoscope.errors import PhonoscopeError
from tests.helpers import answer, phonoscope, search
from tests.service.listeners import Listener


@pytest.fixture
def leftover(run):
    usable = [f for f in run.clusters if f.group == 3 and f.status != "silence"]
    return sorted(usable, key=lambda finding: -finding.size)


@pytest.fixture
def published(leftover, api):
    first, second, third = leftover[:3]
    phonoscope("eps", "decide", 1, first.id, "accepted", "--name", "ʋ_1", "--note", "<i>odd</i>")
    phonoscope("eps", "decide", 1, second.id, "merged", "--into", first.id)
    phonoscope("eps", "decide", 1, third.id, "rejected")
    phonoscope("eps", "publish", 1, "--name", "A & B")
    return answer(api.get("phoneme-sets/1"))


def decide(api, finding, decision, **more):
    return api.put(f"runs/1/clusters/{finding.id}/decision", json={"decision": decision, **more})


def labels_of(*options):
    printed = phonoscope("eps", "export", "A & B", "tokens.tsv", *options)
    return list(csv.DictReader(io.StringIO(printed), delimiter="\t"))


def test_a_set_holds_the_accepted_and_merged_clusters_and_every_phone(published, leftover):
    member, *phones = published["members"]
    assert (member["name"], member["tokens"]) == ("ʋ_1", leftover[0].size + leftover[1].size)
    assert [each["cluster"] for each in member["evidence"]] == [leftover[0].id, leftover[1].id]
    assert len(member["examples"]) > 1
    assert [each["kind"] for each in phones] == ["categorical"] * 39
    counted = Counter({each["name"]: each["tokens"] for each in published["members"]})
    assert +counted == Counter(row["eps"] for row in labels_of())


def test_publishing_again_makes_a_version_and_leaves_the_first(published, leftover, api):
    answer(decide(api, leftover[0], "accepted", name="renamed"))
    again = answer(api.post("phoneme-sets", json={"run": 1, "name": "A & B"}))
    assert (again["version"], again["members"][0]["name"]) == (2, "renamed")
    assert answer(api.get("phoneme-sets/1")) == published
    assert "ʋ_1" in {row["eps"] for row in labels_of("--version", 1)} - {
        row["eps"] for row in labels_of()
    }


def test_decisions_that_would_break_a_set_are_refused(published, leftover, api):
    first, _, third = leftover[:3]
    for response, cause in [
        (decide(api, first, "rejected"), "is merged into this one"),
        (decide(api, third, "merged", into=leftover[1].id), "accepted cluster"),
        (decide(api, third, "accepted", name="ʋ_1"), "already"),
        (decide(api, third, "accepted", name="AH"), "already"),
        (decide(api, third, "accepted", name="s_S"), "cannot be a phone in a lexicon"),
        (decide(api, third, "accepted", name="spn"), "already"),
        (decide(api, third, "accepted", name="=1"), "starts with a letter"),
        (decide(api, third, "accepted", name="s z"), "cannot be a phone in a lexicon"),
    ]:
        assert cause in response.json()["detail"]


def test_nothing_is_published_before_anything_is_accepted(run):
    with pytest.raises(PhonoscopeError, match="no candidate of this run is accepted"):
        scripting.publish(1, "empty", "tester")


def test_the_review_shows_the_studys_verdict_and_the_labels(leftover, api):
    design = {"pool": 1, "clips_per_role": 1, "practice": False, "headphone_check": False}
    study = answer(
        api.post(
            "studies", json={"name": "s", "run": 1, "clusters": [leftover[0].id], "design": design}
        )
    )
    Listener(api, study).finish(choice="equal")
    typical = search(api, cluster=leftover[0].id)[0]["id"]
    answer(api.post(f"tokens/{typical}/annotations", json={"label": "noise"}))
    (reviewed,) = [each for each in answer(api.get("runs/1/review"))["items"] if each["verdicts"]]
    (result,) = answer(api.get("studies/1/results"))["candidates"]
    assert (reviewed["verdicts"][0]["reason"], reviewed["labels"]) == (
        result["reason"],
        {"noise": 1},
    )
    assert result["reason"] in api.get("http://testserver/runs/1/review").text
    answer(decide(api, leftover[0], "accepted"))
    assert typical not in [
        example.token_id for example in scripting.publish(1, "s", "tester").members[0].examples
    ]


@pytest.mark.either_database
def test_a_set_labels_a_new_corpus_by_the_rule_that_made_it(published, speech, api):
    scripting.import_corpus(speech / "learners", "again", synthetic=True)
    assert (
        "has not been labelled"
        in api.get("phoneme-sets/1/tokens.tsv?corpus=again").json()["detail"]
    )
    phonoscope("eps", "label", "A & B", "again")
    assert labels_of("--corpus", "again") == labels_of()
    assert "takes no other" in api.get("phoneme-sets/1/table4.csv?corpus=again").text


def test_textgrids_and_elan_files_read_back_with_labels_and_moved_boundaries(
    published, api, tmp_path
):
    start = float(labels_of()[0]["start"]) - 0.03
    answer(api.post("tokens/1/annotations", json={"kind": "boundary", "start": start}))
    for name in ("textgrids.zip", "elan.zip"):
        phonoscope("eps", "export", "A & B", name, "--out", tmp_path / name)
        zipfile.ZipFile(tmp_path / name).extractall(tmp_path)
    rows = labels_of()
    assert float(rows[0]["start"]) == pytest.approx(start)
    for name in {row["utterance"] for row in rows}:
        expected = [
            (float(r["start"]), float(r["end"]), r["eps"]) for r in rows if r["utterance"] == name
        ]
        assert (
            list(
                map(
                    tuple,
                    textgrid.openTextgrid(tmp_path / f"{name}.TextGrid", False).getTier("eps"),
                )
            )
            == expected
        )
        elan = pympi.Eaf(tmp_path / f"{name}.eaf")
        assert list(elan.get_tier_names()) == ["words", "phones", "eps"]
        assert elan.get_annotation_data_for_tier("eps") == [
            (round(a * 1000), round(b * 1000), t) for a, b, t in expected
        ]


def test_the_lexicon_has_the_form_that_kaldi_and_mfa_read(published, api):
    lines = [line.split("\t") for line in api.get("phoneme-sets/1/lexicon.txt").text.splitlines()]
    assert all(re.fullmatch(r"1\.000|0\.(?!000)\d{3}", probability) for _, probability, _ in lines)
    assert {word for word, probability, _ in lines if probability == "1.000"} == {
        line[0] for line in lines
    }
    assert len({(word, phones) for word, _, phones in lines}) == len(lines)
    assert (
        {"ʋ_1"}
        < {p for line in lines for p in line[2].split()}
        <= {m["name"] for m in published["members"]}
    )


@pytest.mark.parametrize("name", ["table4.csv", "table4.json", "table4.tex"])
def test_table_4_is_the_same_from_the_command_line_and_rest(published, api, name):
    text = api.get(f"phoneme-sets/1/{name}").text
    assert text == phonoscope("eps", "export", "A & B", name)
    assert all(
        re.search(rf"\b{each['name']}\b", text.replace(r"\_", "_")) for each in published["members"]
    )
    assert (r"A \& B" in text) == name.endswith(".tex")


def test_the_report_carries_its_own_sounds_and_names_no_speaker(published, api):
    report = api.get("phoneme-sets/1/report.html").text
    sounds = re.findall(r'src="data:audio/wav;base64,([^"]+)"', report)
    assert len(sounds) == sum(len(member["examples"]) for member in published["members"])
    assert {base64.b64decode(sound)[:4] for sound in sounds} == {b"RIFF"}
    assert not re.search(r'(src|href)="(?!data:)|synthetic-0|<i>', report)
    assert "(synthetic speech)" in report
