import csv
import io
from xml.etree import ElementTree

import pytest

from app import scripting
from app.experiments.requests import ExperimentRequest
from app.experiments.running import run_experiment
from app.jobs.lease import perform
from phonoscope.errors import PhonoscopeError
from tests.helpers import answer, phonoscope
from tests.students import TINY, import_students

pytestmark = pytest.mark.either_database


@pytest.fixture
def labels(tmp_path):
    return import_students(tmp_path)


def test_stopped_experiments_go_on_and_find_planted_errors(labels, home):
    def stop_at_gp(stage, done, total):
        if stage.startswith("GP "):
            raise KeyboardInterrupt

    stages = []
    with pytest.raises(KeyboardInterrupt):
        scripting.experiment("training", "test", ["natives"], labels, stop_at_gp, **TINY)
    report = scripting.experiment(
        "training", "test", ["natives"], labels, lambda stage, *_: stages.append(stage), **TINY
    )
    assert next(stage for stage in stages if " of 10)" in stage).startswith("GP (5 of 10)")
    assert not [stage for stage in stages if stage.startswith("DBN") and "Pre-training" in stage]
    assert not list((home / "checkpoints").iterdir())

    rows = {row.system: row for row in report.rows}
    assert [row.paper_f for row in report.table2] == [0.722, 0.719, 0.727, 0.651, 0.636, 0.7]
    assert rows["MFCC"].f == rows["DBN both/both"].average_precision == 1
    assert rows["DBN both/both"].f >= 0.8  # So small a network's threshold may miss one of three.
    assert [row.share for row in report.sweep("both")] == [0, 50, 100]
    minutes = [row.labelled_minutes for row in report.sweep("native")]
    assert 0 == minutes[0] < minutes[1] < minutes[2] < rows["DBN both/both"].labelled_minutes
    assert (report.test.words, report.test.mispronounced) == (18, 3)
    assert (report.training.synthetic_teachers, report.test.synthetic_teachers) == (4, 2)
    assert "The teachers of 6 utterances are synthetic." in report.departures
    assert "Units: 32, for the paper's 512." in report.departures
    assert ([problem.file for problem in report.problems], report.labelled_elsewhere) == (["g0"], 1)


def test_rest_and_the_command_give_one_result(labels, api, tmp_path):
    quick = TINY | {"max_batches": 2, "shares": "100"}
    fields = {"training": "training", "test": "test", "natives": ["natives"]} | quick
    job = answer(
        api.post("experiments", data=fields, files={"files": ("a.csv", labels.read_bytes())})
    )
    perform(job["id"], lambda stored, said: run_experiment(ExperimentRequest(**stored), said))
    options = [word for pair in quick.items() for word in ("--set", "{}={}".format(*pair))]
    options += ["--native", "natives", "--labels", labels, "--figures", tmp_path / "figures"]
    table = phonoscope("experiment", "training", "test", *options)
    assert api.get("experiments/1/table2.csv").text == table
    assert "stopped after 2 batches" in next(csv.DictReader(io.StringIO(table)))["departures"]
    assert len(answer(api.get("experiments"))["items"][0]["orderings"]) == 15
    for name in ("figure1.svg", "figure2.svg"):
        drawn = api.get(f"experiments/1/{name}").text
        assert drawn == (tmp_path / "figures" / name).read_text()
        assert "Synthetic speech" in ElementTree.fromstring(drawn).itertext()


def test_experiments_that_could_not_be_trusted_are_refused_at_once(labels):
    def refusal(test="test", native="natives"):
        with pytest.raises(PhonoscopeError) as raised:
            scripting.experiment("training", test, [native], labels, lambda *_: pytest.fail("late"))
        return str(raised.value)

    assert "the speaker c is in both" in refusal(test="training")
    assert "test was not imported as native" in refusal(native="test")
    labels.write_text(labels.read_text().replace("True", "False"))
    assert "mispronounced examples from at least 2 speakers" in refusal()
    labels.write_text("utterance,word_index,mispronounced\nc0,0,true\n")
    assert "no utterance of test has labels" in refusal()
