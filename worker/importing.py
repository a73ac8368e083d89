from app.corpora.importing import import_corpus
from app.corpora.requests import ImportRequest
from worker.registry import register

register("import", ImportRequest, import_corpus)
