"""Three steps beside the tools that a lab would use for them, in one run on the same cores."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import numpy as np
import torch
from joblib import cpu_count
from sklearn.cluster import KMeans
from transformers import Wav2Vec2Model

import phonoscope
from app.corpora import service as corpora
from app.corpora.importing import make_aligner
from app.database import reading
from app.models import catalogue
from app.models.loading import default_model
from app.models.posteriorgrams import posteriorgrams
from benchmarks.simulated_listeners import P1, P2, simulate
from benchmarks.workspace import Workspace
from phonoscope import audio
from phonoscope.acoustics import encoder
from phonoscope.corpus.scan import scan
from phonoscope.discovery.nbest import keep_best
from phonoscope.listening.tally import tally
from phonoscope.listening.votes import CHOICES, ROLES, Vote
from phonoscope.progress import unreported
from phonoscope.training.bootstrap import first_alignment

Result = TypeVar("Result")
UTTERANCES, RESAMPLES = 150, 1000


def side_by_side(
    work: str, ours: Callable[[], Result], peer: Callable[[], Result]
) -> tuple[Result, Result]:
    started = time.perf_counter()
    mine, between = ours(), time.perf_counter()
    theirs, ended = peer(), time.perf_counter()
    a, b = between - started, ended - between
    print(f"{work}: {a:.2f} s, peer {b:.2f} s, {b / a:.1f}x", flush=True)
    return mine, theirs


def from_recordings(space: Workspace) -> None:
    listing = scan(space.ocean / "test")
    listing.utterances = listing.utterances[:: len(listing.utterances) // UTTERANCES]
    stock = Wav2Vec2Model.from_pretrained(encoder.REPOSITORY, num_hidden_layers=encoder.LAYERS)
    aligner = make_aligner(None, None)
    default_model()
    list(map(aligner.words, listing.utterances))

    @torch.inference_mode()
    def peer() -> int:
        with ProcessPoolExecutor(cpu_count()) as pool:
            aligned = list(pool.map(first_alignment, listing.utterances, chunksize=10))
        torch.set_num_threads(cpu_count())
        for utterance in listing.utterances:
            stock(torch.from_numpy(audio.read(utterance.recording, 16_000))[None])
        return sum(map(bool, aligned))

    counts = side_by_side(
        f"Alignments and posteriorgrams of {len(listing.utterances)} utterances",
        lambda: len(list(aligner.align_corpus(listing))),
        peer,
    )
    print("  Aligned: {} and {}".format(*counts))


def clustering(space: Workspace) -> None:
    name, _ = space.learners()
    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, name).id)
    spoken = posteriorgrams(utterances, catalogue.shipped("default"), unreported)
    frames = np.concatenate([each.posteriorgram for each in spoken], dtype=np.float32)
    filtered = keep_best(frames, 3).dense()
    phonoscope.cluster(frames[:1000])
    ours, theirs = side_by_side(
        f"k-means of {len(frames):,} frames, k = 100, ten starts",
        lambda: phonoscope.cluster(frames).inertia,
        lambda: float(KMeans(100, n_init=10, random_state=0).fit(filtered).inertia_),
    )
    print(f"  Our inertia over scikit-learn's: {ours / theirs:.4f}")


def bootstrap(votes: list[Vote]) -> float:
    """Table 3's intervals by resampling listeners and clips, vectorised. Gives their mean width."""
    listener, candidate, clip, role, choice = map(np.array, zip(*votes, strict=True))
    random, widths = np.random.default_rng(0), []
    for name, part in ((name, part) for name in np.unique(candidate) for part in ROLES):
        own = (candidate == name) & (role == part)
        rows, columns = (np.unique(each[own], return_inverse=True)[1] for each in (listener, clip))
        table = np.zeros((rows.max() + 1, columns.max() + 1, len(CHOICES)))
        table[rows, columns] = choice[own][:, None] == CHOICES
        by_listener, by_clip = (
            random.multinomial(n, np.full(n, 1 / n), RESAMPLES) for n in table.shape[:2]
        )
        counts = np.tensordot(by_listener, table, 1)
        shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        means = np.einsum("rc,rco->ro", by_clip, shares) / table.shape[1]
        widths.append(np.ptp(np.quantile(means, [0.025, 0.975], axis=0), axis=0))
    return float(np.mean(widths))


def tallying() -> None:
    random = np.random.default_rng(0)
    votes = [
        vote
        for name in "abcdefghij"
        for vote in simulate([(0.35, 0.35, 0.1, 0.2)], 334, random, (P1, P2), name)
    ]

    def ours() -> float:
        intervals = [[*role.values()] for each in tally(votes) for role in each.intervals.values()]
        return float(np.ptp(intervals, axis=2).mean())

    widths = side_by_side(
        f"Table 3 of {len(votes):,} simulated votes", ours, lambda: bootstrap(votes)
    )
    print("  Mean width of an interval: {:.3f} and {:.3f}".format(*widths))


if __name__ == "__main__":
    workspace = Workspace(__doc__)
    from_recordings(workspace)
    clustering(workspace)
    tallying()
