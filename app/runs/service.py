"""Starting runs and looking into them."""

from collections.abc import Sequence

from sqlalchemy import Row, func, select
from sqlalchemy.orm import Session

from app.corpora import service as corpora
from app.corpora.tables import Corpus
from app.database import reading
from app.errors import NotFound
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.models import catalogue
from app.runs.requests import RunReport, RunRequest
from app.runs.tables import Cluster, Run
from phonoscope.discovery.findings import Finding
from phonoscope.errors import PhonoscopeError


def inputs_of(
    db: Session, request: RunRequest
) -> tuple[Corpus, Corpus | None, catalogue.ModelInfo]:
    corpus, model = corpora.named(db, request.corpus), catalogue.named(db, request.model)
    native = corpora.named(db, request.native) if request.native else None
    if native is None and model.name != "default":
        raise PhonoscopeError(
            "the shipped native reference fits only the default model; name a native corpus for"
            f" {model.name}"
        )
    if native and not native.native:
        raise PhonoscopeError(
            f"{native.name} was imported as learners' speech, so it cannot be the native reference"
        )
    for each in filter(None, (corpus, native)):
        catalogue.require_available(db, each, model)
    return corpus, native, model


def submit(request: RunRequest) -> Job:
    with reading() as db:
        inputs_of(db, request)
    return jobs.submit("discover", f"Discover in {request.corpus}", request)


def with_candidate_counts(db: Session, corpus_id: int | None = None) -> Sequence[Row[Run, int]]:
    candidates = (
        select(func.count()).where(Cluster.run_id == Run.id, Cluster.candidate).scalar_subquery()
    )
    query = select(Run, candidates).order_by(Run.id.desc())
    return db.execute(query if corpus_id is None else query.where(Run.corpus_id == corpus_id)).all()


def finding(run: Run, number: int) -> Finding:
    findings = run.findings
    if not 0 <= number < len(findings):
        raise NotFound(f"run {run.id} has no cluster {number}")
    return findings[number]


def row_of(run: Run, token_id: int) -> int:
    rows = run.tokens.rows_of([token_id if 0 <= token_id < 2**63 else -1])
    if not len(rows):
        raise NotFound(f"run {run.id} has no token {token_id}")
    return int(rows[0])


def speaker_code(run: Run, name: str) -> int:
    names = run.tokens.speakers.tolist()
    codes = {each.lower(): code for code, each in enumerate(names)}
    if name not in names and name.lower() not in codes:
        raise NotFound(f"{run.corpus.name} has no speaker {name!r}")
    return int(names.index(name)) if name in names else codes[name.lower()]


def in_reading_order(findings: Sequence[Finding]) -> list[Finding]:
    """Candidates by rank, then the rest by name."""
    return sorted(
        findings, key=lambda each: (each.rank or len(findings) + 1, each.name, -each.size)
    )


def report(run: Run) -> RunReport:
    return RunReport(
        run=run.id,
        corpus=run.corpus.name,
        native=run.native.name if run.native else None,
        model=run.model,
        synthetic=run.synthetic,
        parameters=run.parameters,
        provenance=run.provenance,
        phones=list(run.phone_set.phones),
        dbi=run.dbi,
        clusters=run.findings,
        substitutions=run.substitutions,
    )
