"""Queues: a fixed random sample of a search, which every annotator labels in the same order."""

from collections import Counter

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.annotation.standing import Standing
from app.annotation.tables import Queue
from app.database import get, reading, writing
from app.explore.search import Search, matching
from app.names import Name
from app.runs.tables import Run
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import pools


class QueueRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    search: Search = Search()
    size: int = Field(50, ge=1, le=1000, description="Most tokens to draw from the search")
    blind: bool = Field(False, description="Hide the word, speaker, model and others' labels")
    anchors: bool = Field(False, description="With a cluster: add half as many plain P1 and P2")
    seed: int = Field(0, ge=0, lt=2**32)


class QueueRecord(BaseModel):
    id: int
    name: str
    blind: bool
    tokens: list[int]
    labelled: dict[str, int]  # by author


def make(run_id: int, request: QueueRequest) -> Queue:
    search, random = request.search, np.random.default_rng(request.seed)
    with reading() as db:
        run = get(db, Run, run_id)
        table, findings = run.tokens, run.findings
        chosen = matching(db, run, search)
        if not (drawn := pools.draw(table, chosen, request.size, random)):
            raise PhonoscopeError("no token matches, so there is nothing to label")
        pairs = [search.pair or pools.pair_of(finding, run.phone_set) for finding in findings]
        items = [
            [t, *pairs[c]] for t, c in zip(drawn, table.cluster[table.rows_of(drawn)], strict=True)
        ]
        if request.anchors and search.cluster is None:
            raise PhonoscopeError("anchors can be added only to the tokens of one cluster")
        if request.anchors and search.cluster is not None:
            finding, pair = findings[search.cluster], pairs[search.cluster]
            for phone in pair:
                anchor = pools.require_anchor(phone, finding, findings, table, run.phone_set)
                extra = pools.draw(table, anchor.tokens, -(-len(drawn) // 4), random)
                items += [[token_id, *pair] for token_id in extra]
    order = random.permutation(len(items))
    with writing() as db:
        queue = Queue(
            run_id=run_id, name=request.name, blind=request.blind, items=[items[at] for at in order]
        )
        db.add(queue)
    return queue


def describe(queue: Queue, found: dict[int, Standing]) -> QueueRecord:
    ids = queue.token_ids
    labelled = Counter(author for t in ids if t in found for author in found[t].labels)
    return QueueRecord(
        id=queue.id, name=queue.name, blind=queue.blind, tokens=ids, labelled=labelled
    )


def queues_of(db: Session, run: Run, found: dict[int, Standing]) -> list[QueueRecord]:
    queues = db.scalars(select(Queue).filter_by(run_id=run.id).order_by(Queue.id))
    return [describe(queue, found) for queue in queues]


def next_place(queue: Queue, found: dict[int, Standing], author: str, after: int) -> int | None:
    """The next token that the author has not labelled, going round from `after`."""
    ids = queue.token_ids
    places = [*range(after + 1, len(ids)), *range(min(after + 1, len(ids)))]
    return next((at for at in places if author not in found.get(ids[at], Standing()).labels), None)
