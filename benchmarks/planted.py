"""Plant an in-between sound in real learners' posteriorgrams; does discovery name it?"""

from dataclasses import replace

import numpy as np

from app.corpora import service as corpora
from app.database import reading
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from benchmarks.workspace import Workspace
from phonoscope.acoustics.frames import FRAME_STEP
from phonoscope.discovery.nbest import keep_best
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.reference import read_reference
from phonoscope.discovery.units import gather
from phonoscope.phones import ARPABET
from phonoscope.progress import unreported
from phonoscope.shipped import REFERENCE

TRIALS = 20
SPEAKER_SHARE, TOKEN_SHARE, MIX = 0.2, 0.5, (0.35, 0.65)


def main() -> None:
    space = Workspace(__doc__)
    name, _ = space.learners()
    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, name).id)
    spoken = posteriorgrams(utterances, catalogue.shipped("default"), unreported)
    whole = gather(spoken, ARPABET, FRAME_STEP, "segment", len(ARPABET.phones))
    parameters, random = Parameters(), np.random.default_rng(0)
    natives = read_reference(REFERENCE, "segment", parameters.n_best)

    # Drawn at random from all the phones that occur, so that rare ones get their turn.
    phones, found = np.unique(whole.phone), 0
    for p1 in random.permutation(phones)[:TRIALS]:
        p2 = random.choice(phones[phones != p1])
        count = len(whole.speakers)
        speakers = random.permutation(count)[: round(count * SPEAKER_SHARE)]
        theirs = np.flatnonzero((whole.phone == p1) & np.isin(whole.speaker, speakers))
        planted = random.permutation(theirs)[: round(len(theirs) * TOKEN_SHARE)]
        rows = whole.rows.dense()
        donors = random.choice(np.flatnonzero(whole.phone == p2), len(planted))
        weight = random.uniform(*MIX, (len(planted), 1))
        rows[planted] = (1 - weight) * rows[planted] + weight * rows[donors]

        learners = replace(whole, rows=keep_best(rows, parameters.n_best))
        result = discover(learners, natives, ARPABET, parameters)
        pair = {ARPABET.phones[p1], ARPABET.phones[p2]}
        named = [f for f in result.findings if {peak.phone for peak in f.peaks} == pair]
        # The learners may make this pair by themselves, so the planted tokens must be in it.
        held = np.isin(result.token_clusters[planted], [f.id for f in named if f.candidate]).sum()
        is_found = bool(held > len(planted) / 2)
        found += is_found
        print(
            f"{ARPABET.phones[p1]}_{ARPABET.phones[p2]}: {held} of {len(planted)} planted tokens",
            "found" if is_found else f"missed {[f.status for f in named]}",
        )
    print(f"Found and rightly named: {found} of {TRIALS}")


if __name__ == "__main__":
    main()
