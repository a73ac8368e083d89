from app.experiments.requests import ExperimentRequest
from app.experiments.running import run_experiment
from worker.registry import register

register("experiment", ExperimentRequest, run_experiment)
