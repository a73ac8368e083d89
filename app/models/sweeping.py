"""The job that makes Table 1. Each cell is kept, so a second sweep computes only what is new."""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import AlignedUtterance, aligned_utterances
from app.database import reading
from app.jobs.work import Publish
from app.models import service
from app.models.catalogue import ModelInfo
from app.models.loading import trained_network
from app.models.mfccs import mfccs_of
from app.models.posteriorgrams import posteriorgrams, require_phones
from app.models.requests import SweepRequest
from app.models.table1 import SweepColumn
from app.models.tables import Sweep
from app.provenance import versions
from phonoscope import __version__
from phonoscope.acoustics.frames import sum_states
from phonoscope.discovery.nbest import NBest, join
from phonoscope.discovery.table1 import dbi_at, sample_frames
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress
from phonoscope.trainable.mfcc import COEFFICIENTS
from phonoscope.trainable.recipe import MFCC_STEP


def sweep(request: SweepRequest, progress: Progress) -> Publish:
    with reading() as db:
        corpus, models = service.sweep_inputs(db, request)
        utterances = aligned_utterances(db, corpus.id)
    seconds = sum(each.utterance.end - each.utterance.start for each in utterances)
    mfccs = cache(partial(mfccs_of, utterances, progress))

    def sample(
        at: int, frames: np.ndarray, step: float = MFCC_STEP, n_best: int = request.n_best
    ) -> NBest:
        return sample_frames(
            frames, request.max_frames * step / seconds, n_best, [request.seed, at]
        )

    def features_of(model: ModelInfo | None) -> dict[str, NBest]:
        if model is None:
            return {
                "MFCC": join(
                    [sample(at, frames, n_best=COEFFICIENTS) for at, frames in enumerate(mfccs())]
                )
            }
        if not model.recipe:
            stored = enumerate(posteriorgrams(utterances, model, progress))
            return {
                "phone-based": join(
                    [sample(at, each.posteriorgram, model.frame_step) for at, each in stored]
                )
            }
        require_phones(utterances, model.phone_set)
        network, features = trained_network(model), mfccs()

        def both(at: int) -> tuple[NBest, NBest]:
            states = network.states(features[at], utterances[at].alignment)
            return sample(at, states), sample(at, sum_states(states))

        by_state, by_phone = zip(
            *in_threads(both, range(len(utterances)), f"Running {model.name}", progress),
            strict=True,
        )
        return {"state-based": join(by_state), "phone-based": join(by_phone)}

    columns = []
    for model in (None, *models):
        features = cache(partial(features_of, model))
        kinds = (
            ["MFCC"]
            if model is None
            else ["state-based", "phone-based"]
            if model.recipe
            else ["phone-based"]
        )
        columns += [_column(request, utterances, model, kind, features, progress) for kind in kinds]

    def publish(db: Session) -> int:
        row = Sweep(
            corpus_id=corpus.id,
            request=request.model_dump(),
            columns=[c.model_dump() for c in columns],
            versions=versions(),
        )
        db.add(row)
        db.flush()
        return row.id

    return publish


def _column(
    request: SweepRequest,
    utterances: Sequence[AlignedUtterance],
    model: ModelInfo | None,
    kind: str,
    features: Callable[[], dict[str, NBest]],
    progress: Progress,
) -> SweepColumn:
    inputs = (
        [each.utterance.id for each in utterances],
        model and model.fingerprint,
        kind,
        __version__,
    )
    cells = []
    for done, k in enumerate(request.ks):
        key = store.key_of(inputs, request.model_dump(exclude={"models", "ks"}), k)
        if not store.path_of("sweeps", key).exists():
            rows = features()[kind]
            progress(f"Clustering {model.name if model else ''} {kind}", done, len(request.ks))
            store.put_as(
                "sweeps",
                key,
                json.dumps([dbi_at(rows, k, request.restarts, request.seed), len(rows)]).encode(),
            )
        cells.append(json.loads(store.path_of("sweeps", key).read_text()))
    pair, share = (model and model.card.worst_wrong_phone) or (None, None)
    return SweepColumn(
        model=model.name if model else "",
        description=model.description if model else f"{COEFFICIENTS} coefficients",
        features=kind,
        frames=cells[0][1],
        dbi=[dbi for dbi, _ in cells],
        wrong_phone=share,
        wrong_phone_pair=pair,
        deaf=bool(model and model.card.is_deaf),
    )
