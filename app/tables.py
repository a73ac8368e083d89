"""Every table, for migrations and for whatever must resolve foreign keys between features."""

from app.accounts import tables as accounts
from app.corpora import tables as corpora
from app.database import Table
from app.jobs import tables as jobs
from app.listening import tables as listening
from app.models import tables as models
from app.runs import tables as runs
from app.studies import tables as studies

__all__ = ["Table", "accounts", "corpora", "jobs", "listening", "models", "runs", "studies"]
