"""One task for each kind of job."""

from app.models.external import import_posteriorgrams
from app.models.posteriorgrams import COMPUTING
from app.models.requests import PosteriorgramsRequest, SweepRequest, TrainRequest
from app.models.sweeping import sweep
from app.models.training import train
from app.phoneme_sets.labelling import LabelRequest
from app.phoneme_sets.placing import label_corpus
from app.runs.discovering import run_discovery
from app.runs.requests import RunRequest
from worker import assessing, experimenting, importing  # noqa: F401
from worker.registry import register, register_shards

register_shards(COMPUTING)
register("discover", RunRequest, run_discovery)
register("train", TrainRequest, train)
register("posteriorgrams", PosteriorgramsRequest, import_posteriorgrams)
register("label", LabelRequest, label_corpus)
register("sweep", SweepRequest, sweep)
