import csv
import io
import json
import shutil
import subprocess
import sys
from itertools import groupby

import pytest
from praatio import textgrid

from app import scripting
from app.cli import service as service_commands
from app.demo import setup
from phonoscope.errors import PhonoscopeError
from tests.helpers import COMMAND, answer, phonoscope, write_files


@pytest.fixture
def folder(speech, tmp_path):
    return shutil.copytree(speech / "natives" / "synthetic-01", tmp_path / "speaker")


def tokens_of(run):
    return list(csv.DictReader(io.StringIO(phonoscope("export", "tokens", run)), delimiter="\t"))


@pytest.mark.either_database
def test_import_reports_what_it_used_and_what_it_could_not(folder):
    text = (folder / "synthetic-01-01.txt").read_text()
    write_files(folder, {"lonely.wav": b"", "synthetic-01-01.txt": text.replace(".", "h.")})
    report = json.loads(phonoscope("import", folder, "--name", "one", "--json"))
    assert (report["utterances"], report["speakers"]) == (5, 1)
    assert 10 < report["seconds"] < 40
    assert [problem["file"] for problem in report["problems"]] == ["lonely.wav"]
    assert list(report["unknown_words"]) == [text.split()[-1].replace(".", "h")]


@pytest.mark.either_database
def test_align_follows_the_given_pronunciations_and_lexicon(folder, tmp_path):
    words = (folder / "synthetic-01-01.txt").read_text().lower().strip(".\n").split()
    write_files(tmp_path, {"lexicon": f"{words[0]} ZH OY1 ZH"})
    phonoscope(
        "align",
        folder / "synthetic-01-01.flac",
        "--out",
        tmp_path / "a",
        "--lexicon",
        tmp_path / "lexicon",
    )
    grid = textgrid.openTextgrid(tmp_path / "a" / "synthetic-01-01.TextGrid", False)
    assert [entry.label for entry in grid.getTier("words")] == words
    phones = grid.getTier("phones")
    assert [entry.label for entry in phones][:3] == ["zh", "oy", "zh"]

    lines = [
        f"synthetic-01-01.{index} "
        + " ".join(p.label for p in phones if word.start <= p.start < word.end)
        for index, word in enumerate(grid.getTier("words"))
    ]
    write_files(tmp_path, {"given": "\n".join(lines)})
    phonoscope("align", folder, "--out", tmp_path / "b", "--pronunciations", tmp_path / "given")
    assert len(list((tmp_path / "b").iterdir())) == 5
    assert textgrid.openTextgrid(tmp_path / "b" / "synthetic-01-01.TextGrid", False) == grid


@pytest.mark.either_database
def test_the_same_seed_gives_the_same_run_through_every_interface(run, api):
    printed = json.loads(phonoscope("discover", "learners", "--k", 50, "--json"))
    assert printed == run.model_dump(mode="json") | {"run": 2} == answer(api.get("runs/2"))
    assert {"id", "name", "group", "candidate", "size", "peaks"} <= set(printed["clusters"][0])
    assert scripting.discover("learners", k=50, seed=1).clusters != run.clusters


@pytest.mark.either_database
def test_frames_a_native_corpus_and_any_parameter_can_be_chosen(run):
    options = ["--unit", "frame", "--native", "natives", "--k", 45, "--set", "restarts=2"]
    report = json.loads(phonoscope("discover", "learners", *options, "--json"))
    assert (report["native"], report["parameters"]["restarts"]) == ("natives", 2)
    assert len(tokens_of(2)) == len(tokens_of(1)) < sum(c["size"] for c in report["clusters"]) / 3
    assert any(cluster["name"] == "sil" for cluster in report["clusters"])


def test_tokens_and_textgrids_agree(run, tmp_path):
    rows = tokens_of(run.run)
    columns = (
        "utterance speaker word_index word phone_index phone start end cluster name group candidate"
    )
    assert list(rows[0])[:12] == columns.split()
    assert len(rows) == sum(finding.size for finding in run.clusters)
    phonoscope("export", "textgrids", run.run, "--out", tmp_path)
    for name, own in groupby(rows, key=lambda row: row["utterance"]):
        grid = textgrid.openTextgrid(tmp_path / f"{name}.TextGrid", False)
        assert grid.tierNames == ("words", "phones", "clusters")
        assert [tuple(e) for e in grid.getTier("clusters")] == [
            (float(row["start"]), float(row["end"]), row["name"]) for row in own
        ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "acoustic"}, "name a native corpus"),
        ({"native": "learners"}, "cannot be the native"),
    ],
)
def test_a_run_with_the_wrong_reference_is_refused(run, options, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        scripting.discover("learners", **options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["discover", "nobody"], "no corpus named 'nobody'"),
        (["discover", "x", "--k", "1"], "k: Input should be greater"),
        (["import", "missing", "--name", "x"], "does not exist"),
        (["export", "tokens", "9"], "no run 9"),
        (["tally", "missing.csv"], "missing.csv"),
    ],
)
@pytest.mark.either_database
def test_a_failure_is_one_line_and_a_status(arguments, cause):
    result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


@pytest.mark.either_database
def test_the_demo_makes_a_run_and_an_open_study_once_and_labels_them(api, monkeypatch):
    monkeypatch.setattr(setup, "_SPEAKERS", 4)
    monkeypatch.setattr(setup, "_SENTENCES", 4)
    assert phonoscope("demo", "--no-serve") == phonoscope("demo", "--no-serve")
    (study,) = answer(api.get("studies"))["items"]
    assert (study["state"], study["synthetic"], len(study["candidates"])) == ("open", True, 3)
    for page in ("/runs/1", "/runs/1/clusters/0", "/corpora/1", "/studies/1", study["link"]):
        assert "synthetic speech" in api.get(api.base_url.join(page)).text


@pytest.mark.only_on("sqlite")
def test_the_web_process_starts_without_the_libraries_that_are_slow_to_import():
    code = "import sys, app.serving; app.serving.create_app().openapi(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"fastapi", "torch", "numba", "onnxruntime"}.intersection(loaded) == {"fastapi"}


@pytest.mark.only_on("sqlite")
def test_the_server_listens_on_loopback_unless_told(monkeypatch):
    hosts = []
    monkeypatch.setattr("app.serving.serve", lambda host, *_: hosts.append(host))
    service_commands.serve()
    assert hosts == ["127.0.0.1"]
