"""Native speakers who trained nothing: false candidates, and the wrong-phone test."""

from app.corpora import service as corpora
from app.database import reading
from app.models.loading import default_model
from benchmarks.workspace import Workspace, candidate_pairs, phonoscope
from phonoscope.acoustics.frames import FRAME_STEP, SAMPLE_RATE
from phonoscope.acoustics.probe import wrong_phone_test
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET
from phonoscope.progress import unreported

SEEDS = 5


def main() -> None:
    space = Workspace(__doc__)
    unused = space.natives("native_unused")
    space.imported("timit", space.data / "timit-sample")
    space.imported("timit-from-text", space.text_only(space.data / "timit-sample"))
    for name in (unused, "timit", "timit-from-text"):
        reports = [phonoscope("discover", name, "--seed", s, "--json").json for s in range(SEEDS)]
        counts = [sum(cluster["candidate"] for cluster in r["clusters"]) for r in reports]
        pairs = sorted(set().union(*map(candidate_pairs, reports)))
        print(f"{name} as learners: candidates for each seed {counts}", *pairs)

    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, unused).id)
    model = default_model()
    heard = in_threads(
        lambda each: (
            model.hear(corpora.samples_of(each.utterance, SAMPLE_RATE)[0]).posteriorgram,
            each.alignment,
        ),
        utterances,
        "Hearing",
        unreported,
    )
    for pair, share in wrong_phone_test(heard, ARPABET, FRAME_STEP).items():
        print(f"{pair}: {share:.1%}")


if __name__ == "__main__":
    main()
