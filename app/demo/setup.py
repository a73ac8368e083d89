"""Making the demo through the same steps as a user's own corpus. A step that is done is skipped."""

import tempfile
from pathlib import Path

from sqlalchemy import select

from app import scripting
from app.corpora.tables import Corpus
from app.database import get, reading
from app.demo.speech import synthesise_corpus
from app.runs.tables import Run
from app.studies import service as studies
from app.studies.tables import Study
from phonoscope.progress import Progress

CORPUS = "demo-synthetic"
_SPEAKERS, _SENTENCES, _TESTED = 16, 20, 3


def set_up_demo(progress: Progress) -> Study:
    is_demo = Corpus.name == CORPUS
    with reading() as db:
        has_corpus = db.scalar(select(Corpus.id).where(is_demo))
        run_id = db.scalar(select(Run.id).join(Run.corpus).where(is_demo).order_by(Run.id).limit(1))
        if run_id and (
            study := db.scalar(
                select(Study).where(Study.run_id == run_id).order_by(Study.id).limit(1)
            )
        ):
            return study
    if not has_corpus:
        with tempfile.TemporaryDirectory(prefix="phonoscope-") as folder:
            synthesise_corpus(Path(folder), _SPEAKERS, _SENTENCES, progress)
            scripting.import_corpus(folder, CORPUS, progress, synthetic=True)
    run_id = run_id or scripting.discover(CORPUS, progress).run
    with reading() as db:
        leftover = [finding for finding in get(db, Run, run_id).findings if finding.group == 3]
    # Candidates first; then whichever clusters have the clearest two peaks and can fill a batch.
    leftover.sort(
        key=lambda f: (
            not f.candidate,
            f.evidence.tokens < 10,
            f.status == "silence",
            -f.peaks[1].probability,
        )
    )
    progress("Cutting clips", 0, 0)
    return studies.from_run(
        studies.StudyRequest(
            name="Demo (synthetic speech)", run=run_id, clusters=[f.id for f in leftover[:_TESTED]]
        )
    )
