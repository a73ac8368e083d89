"""Alignment: word boundaries against TIMIT's, and how many learner utterances align."""

from statistics import fmean

from app.corpora.importing import make_aligner
from benchmarks.workspace import Workspace
from phonoscope.alignment import Alignment, word_spans
from phonoscope.corpus.scan import scan
from phonoscope.training.bootstrap import first_alignment


def main() -> None:
    space = Workspace(__doc__)
    timit = space.data / "timit-sample"
    placed = {
        u.name: [line.split() for line in u.recording.with_suffix(".wrd").read_text().splitlines()]
        for u in scan(timit).utterances
    }

    def report(aligner: str, alignments: dict[str, Alignment]) -> None:
        errors = [
            abs(found - int(sample) / 16_000)
            for name, alignment in alignments.items()
            for span, word in zip(word_spans(alignment), placed[name], strict=True)
            for found, sample in zip(span[:2], word[:2], strict=True)
        ]
        print(
            f"{aligner}: {len(alignments)} of {len(placed)} utterances, {len(errors)} word"
            f" boundaries, mean error {fmean(errors) * 1000:.1f} ms"
        )

    listing = scan(space.text_only(timit))
    ours = make_aligner(None, None).align_corpus(listing)
    report("Phonoscope", {each.utterance.name: each.alignment for each in ours})
    report("pocketsphinx", {u.name: a for u in listing.utterances if (a := first_alignment(u))})

    text_phone = space.ocean / "resource" / "text-phone"
    for part in ("train", "test"):
        summary = space.imported(part, space.ocean / part, "--pronunciations", text_phone).json
        print(f"speechocean762/{part}: {summary['utterances']} aligned; {summary['problems']}")


if __name__ == "__main__":
    main()
