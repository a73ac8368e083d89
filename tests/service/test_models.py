import csv
import io
import json
from xml.etree import ElementTree

import kaldi_native_io
import numpy as np
import pytest

from app import scripting
from app.models import sweeping
from phonoscope.alignment import Token
from phonoscope.errors import PhonoscopeError
from phonoscope.tiers import write_textgrid
from tests.helpers import answer, phonoscope, tone, write_files

TINY = [
    "--corpus",
    "natives",
    "--corpus",
    "learners",
    "--layers",
    1,
    "--units",
    32,
    "--set",
    "max_epochs=2",
]


@pytest.mark.either_database
def test_a_trained_model_has_a_card_and_curves_and_discovers(run, api, home):
    card = json.loads(phonoscope("train", "mine", *TINY, "--json"))
    assert [(use["corpus"], len(use["held_out"])) for use in card["data"]] == [
        ("natives", 1),
        ("learners", 1),
    ]
    assert "t told d" in card["wrong_phone"]
    assert "held-out speakers" in "".join(
        ElementTree.fromstring(api.get("models/1/curves.svg").content).itertext()
    )
    assert not list((home / "checkpoints").iterdir())
    report = scripting.discover("learners", model="mine", native="natives", k=20)
    assert sum(f.size for f in report.clusters) == sum(f.size for f in run.clusters)


@pytest.mark.either_database
def test_a_dbn_discovers(run):
    phonoscope("train", "deep", *TINY, "--set", "kind=dbn", "--set", "pretraining_epochs=1")
    report = scripting.discover("learners", model="deep", native="natives", k=10)
    assert sum(f.size for f in report.clusters) == sum(f.size for f in run.clusters)


@pytest.mark.either_database
def test_table_1_covers_every_feature_and_computes_no_cell_twice(run, api, monkeypatch, tmp_path):
    phonoscope("train", "mine", "--kind", "lstm", *TINY)
    options = ["--model", "mine", "--model", "default", "--k", 10, "--set", "restarts=1"]
    first = phonoscope("sweep", "learners", *options, "--plot", tmp_path / "plot.svg")
    rows = csv.DictReader(io.StringIO(first))
    assert [(row["model"], row["features"], bool(row["wrong_phone"])) for row in rows] == [
        ("", "MFCC", False),
        ("mine", "state-based", True),
        ("mine", "phone-based", True),
        ("default", "phone-based", True),
    ]
    assert "Synthetic speech" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    computed = []
    monkeypatch.setattr(sweeping, "dbi_at", lambda rows, k, *_: computed.append(k) or 9.0)
    assert set(first.splitlines()) < set(
        phonoscope("sweep", "learners", *options, "--k", 11).splitlines()
    )
    assert computed == [11] * 4
    assert answer(api.get("sweeps/1"))["best"] == "default, phone-based"


@pytest.fixture
def foreign(tmp_path):
    """Two corpora of another language, labelled in IPA, and a posteriorgram that fits them."""
    write_files(tmp_path, {"phones.txt": "ø\ny\nsil\n"})
    for corpus in ("learners", "natives"):
        folder = write_files(tmp_path / corpus, {"a.wav": tone(seconds=1), "b.wav": tone(300, 1)})
        for name in "ab":
            write_textgrid(
                folder,
                name,
                (0, 1),
                [Token(0, "øy", 0, "ø", 0, 0.5), Token(0, "øy", 1, "y", 0.5, 1)],
            )
        scripting.import_corpus(
            folder, corpus, native=corpus == "natives", phone_set=str(tmp_path / "phones.txt")
        )
    return np.eye(3, dtype=np.float32)[:2].repeat(25, axis=0)


def bring(corpus, path, frame_rate=50):
    return scripting.import_posteriorgrams(
        corpus, path, "theirs", path.parent / "phones.txt", frame_rate
    )


@pytest.mark.parametrize("kind", ["npy", "npz", "ark"])
def test_posteriorgrams_made_elsewhere_work_on_any_language(foreign, tmp_path, api, kind):
    path, arrays = tmp_path / f"theirs.{kind}", dict.fromkeys(["a", "b", "stray"], foreign)
    if kind == "npz":
        np.savez(path, **arrays)
    elif kind == "ark":
        with kaldi_native_io.FloatMatrixWriter(f"ark:{path}") as writer:
            for name, array in arrays.items():
                writer.write(name, array)
    else:
        path = tmp_path / "theirs"
        path.mkdir()
        for name, array in arrays.items():
            np.save(path / name, array)
    assert bring("learners", path) == bring("natives", path) == ["stray"]
    report = scripting.discover("learners", model="theirs", native="natives", k=2)
    assert sorted((finding.name, finding.size) for finding in report.clusters) == [
        ("y", 2),
        ("ø", 2),
    ]
    for page in ("runs/1", "runs/1/clusters/0", "models/1"):
        assert api.get(f"http://testserver/{page}").status_code == 200


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (np.transpose, r"b: expected numbers of shape \(frames, 3 phones\).*transpose it"),
        (lambda rows: np.log(rows + 1e-9), "b: row 0 is not probabilities.*softmax"),
        (lambda rows: rows * np.nan, "not probabilities"),
        (lambda rows: rows[::2], "check the frame rate"),
        (lambda rows: np.array([{}], object), "other than arrays of numbers"),
    ],
)
def test_wrong_posteriorgrams_get_a_clear_error(foreign, tmp_path, spoil, cause):
    np.savez(tmp_path / "theirs.npz", a=foreign, b=spoil(foreign))
    with pytest.raises(PhonoscopeError, match=cause):
        bring("learners", tmp_path / "theirs.npz")


def test_a_checkpoint_is_not_used_once_its_corpus_has_grown(foreign, tmp_path, monkeypatch):
    checkpoints = []

    def interrupted(_lessons, _recipe, _phones, checkpoint, _progress):
        checkpoints.append(checkpoint)
        raise KeyboardInterrupt

    def attempt():
        with pytest.raises(KeyboardInterrupt):
            scripting.train("mine", ["natives"], kind="dnn")

    monkeypatch.setattr("phonoscope.trainable.training.train", interrupted)
    attempt()
    attempt()
    folder = write_files(tmp_path / "natives", {"c.wav": tone(500, 1)})
    write_textgrid(folder, "c", (0, 1), [Token(0, "y", 0, "y", 0, 1)])
    scripting.import_corpus(folder, "natives", native=True, phone_set=str(tmp_path / "phones.txt"))
    attempt()
    assert checkpoints[0] == checkpoints[1] != checkpoints[2]
