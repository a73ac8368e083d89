"""Every table, for migrations and for whatever must resolve foreign keys between features."""

from app.accounts import tables as accounts
from app.annotation import tables as annotation
from app.assessments import tables as assessments
from app.corpora import tables as corpora
from app.database import Table
from app.detectors import tables as detectors
from app.experiments import tables as experiments
from app.jobs import tables as jobs
from app.listening import tables as listening
from app.models import tables as models
from app.phoneme_sets import tables as phoneme_sets
from app.runs import tables as runs
from app.studies import tables as studies

__all__ = [
    "Table",
    "accounts",
    "annotation",
    "assessments",
    "corpora",
    "detectors",
    "experiments",
    "jobs",
    "listening",
    "models",
    "phoneme_sets",
    "runs",
    "studies",
]
