from app.corpora.aligning import ALIGNING
from app.corpora.importing import import_corpus
from app.corpora.previewing import preview_upload
from app.corpora.requests import ImportRequest, PreviewRequest
from worker.registry import register, register_shards

register("import", ImportRequest, import_corpus)
register("preview", PreviewRequest, preview_upload)
register_shards(ALIGNING)
