"""What the quicker encoder costs: the shipped one beside the stock one in float32."""

from dataclasses import asdict

import numpy as np

from app.corpora.sources import make_aligner
from benchmarks.graded import learners_of
from benchmarks.peers.posteriorgrams import stock_ear
from benchmarks.workspace import Workspace, agreement, candidate_pairs
from phonoscope.acoustics.aligner import Aligned, Prompt, aligning
from phonoscope.acoustics.frames import FRAME_STEP
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.reference import read_reference
from phonoscope.discovery.units import LearnerUnits, Spoken, gather
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET
from phonoscope.progress import unreported
from phonoscope.shipped import REFERENCE
from phonoscope.training.marks import MARKED_UNDER, read_marks

PARTS = 10


def hear_both(space: Workspace) -> tuple[dict[str, LearnerUnits], list[float]]:
    """Each encoder's tokens, between the same edges, and the experts' score of each."""
    aligner = make_aligner(None, space.ocean / "resource" / "text-phone")
    prompts, stock = aligner.prompts(learners_of(space)), stock_ear()
    align, marks = aligning(prompts, aligner.load_model, ARPABET), read_marks(space.ocean)

    def work(prompt: Prompt) -> list[Spoken]:
        each = align(prompt)
        if not (isinstance(each, Aligned) and each.hearing) or each.doubt:
            return []
        return [
            Spoken(each.utterance.speaker, each.alignment, hearing.posteriorgram(each.alignment))
            for hearing in (stock(each.samples), each.hearing)
        ]

    results = in_threads(work, prompts, "Hearing", unreported)
    heard = {p.utterance.name: both for p, both in zip(prompts, results, strict=True) if both}
    units = {
        name: gather((both[at] for both in heard.values()), ARPABET, FRAME_STEP, "segment", 3)
        for at, name in enumerate(("stock", "shipped"))
    }
    return units, [
        marks[name].phones[token.word_index, token.phone_index]
        for name, both in heard.items()
        for token in both[0].alignment
    ]


def describe(units: LearnerUnits, scores: list[float]) -> str:
    """A discovery's figures turn on a few clusters. Each here lacks a tenth of the speakers."""
    own = units.rows.dense()[np.arange(len(scores)), units.phone]
    natives = read_reference(REFERENCE, "segment", 3)
    pairs, ratios = [], []
    for part in range(PARTS):
        kept = np.flatnonzero(units.speaker % PARTS != part)
        found = discover(units.take(kept), natives, ARPABET, Parameters())
        pairs.append(candidate_pairs({"clusters": list(map(asdict, found.findings))}))
        inside = np.isin(found.token_clusters, [f.id for f in found.findings if f.candidate])
        is_marked = np.less(scores, MARKED_UNDER)[kept]
        ratios.append(is_marked[inside].mean() / is_marked[~inside].mean())
    return (
        f"own posterior and experts' score correlate at {np.corrcoef(own, scores)[0, 1]:.3f};"
        f" {_spread([len(each) for each in pairs])} pairs, marked {_spread(ratios)} times as often;"
        f" {agreement(pairs)}; always: {', '.join(sorted(set.intersection(*pairs)))}"
    )


def _spread(values: list[float]) -> str:
    return f"{np.mean(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def main() -> None:
    units, scores = hear_both(Workspace(__doc__))
    moved = np.abs(units["stock"].rows.dense() - units["shipped"].rows.dense()).max(axis=1) > 0.1
    print(f"Of {len(scores):,} tokens, {moved.mean():.1%} have a posterior that moves over 0.1")
    for name, each in units.items():
        print(f"{name}: {describe(each, scores)}")


if __name__ == "__main__":
    main()
