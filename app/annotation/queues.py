"""Queues: a fixed random sample of a search, which every annotator labels in the same order."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.annotation.standing import Agreement, agreement, standings
from app.annotation.tables import Queue
from app.database import get, reading, writing
from app.explore.listing import in_order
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
    seed: int | None = Field(None, ge=0, lt=2**32, description="By default, new for each queue")


class QueueRecord(BaseModel):
    id: int
    name: str
    blind: bool
    tokens: list[int]
    agreement: Agreement  # of the labels made in this queue


def make(run_id: int, request: QueueRequest) -> Queue:
    search = request.search
    if request.blind and search.cluster is None and not search.pair:
        raise PhonoscopeError(
            "a blind queue needs one cluster, or p1 and p2; else its buttons would show the"
            " model's answer"
        )
    with reading() as db:
        earlier = db.scalar(select(func.count()).where(Queue.run_id == run_id))
        random = np.random.default_rng(earlier if request.seed is None else request.seed)
        run = get(db, Run, run_id)
        table, findings = run.tokens, run.findings
        chosen = matching(db, run, search)
        if search.like is None:
            drawn = pools.draw(table, chosen, request.size, random)
        else:
            drawn = table.id[in_order(run, search, chosen, request.size)].tolist()
        if not drawn:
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
                unused = anchor.tokens & ~np.isin(table.id, [item[0] for item in items])
                extra = pools.draw(table, unused, -(-len(drawn) // 4), random)
                items += [[token_id, *pair] for token_id in extra]
    order = random.permutation(len(items))
    with writing() as db:
        queue = Queue(
            run_id=run_id, name=request.name, blind=request.blind, items=[items[at] for at in order]
        )
        db.add(queue)
    return queue


def describe(db: Session, queue: Queue) -> QueueRecord:
    found = standings(db, get(db, Run, queue.run_id).corpus_id, queue.id)
    return QueueRecord(
        id=queue.id,
        name=queue.name,
        blind=queue.blind,
        tokens=queue.token_ids,
        agreement=agreement(found),
    )


def queues_of(db: Session, run: Run) -> list[QueueRecord]:
    queues = db.scalars(select(Queue).filter_by(run_id=run.id).order_by(Queue.id))
    return [describe(db, queue) for queue in queues]


def awaiting(db: Session, queue: Queue, author: str) -> list[int]:
    """The places of the tokens that the author has not labelled in this queue."""
    found = standings(db, queue.run.corpus_id, queue.id)
    return [
        at
        for at, t in enumerate(queue.token_ids)
        if t not in found or author not in found[t].labels
    ]


def still_blind_to(db: Session, corpus_id: int, author: str) -> set[int]:
    """The tokens that wait for the author in a blind queue."""
    blind = select(Queue).join(Queue.run).where(Run.corpus_id == corpus_id, Queue.blind)
    return {queue.items[at][0] for queue in db.scalars(blind) for at in awaiting(db, queue, author)}
