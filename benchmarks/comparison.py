"""Lee et al.'s experiments on speechocean762 and LibriSpeech, scaled down for one core."""

import shutil

from benchmarks.workspace import SPLIT, Workspace, phonoscope
from phonoscope.assessment.judgements import Labels
from phonoscope.assessment.labels import read_labels
from phonoscope.corpus.scan import scan

SCALED_DOWN = ("max_batches=1000", "mixture_frames=50000", "shares=0,10,30")
# Each utterance with an error is kept, so about a fifth of the words are wrong, as in the paper.
ONE_FAULTLESS_IN = 8


def natives(space: Workspace) -> str:
    """Every other utterance, which is about as much as so few batches can hold."""
    utterances = scan(space.data / "librispeech").utterances
    chosen = [each for each in utterances if each.speaker in SPLIT["native_training"]][::2]
    space.imported("native-sample", space.kaldi_folder(chosen), "--native")
    return "native-sample"


def learners(space: Workspace, part: str, labels: Labels) -> str:
    utterances = scan(space.ocean / part).utterances
    faulty = {
        name for name, words in labels.items() if any(w.mispronounced for w in words.values())
    }
    faultless = [each for each in utterances if each.name not in faulty]
    folder = space.kaldi_folder(
        [each for each in utterances if each.name in faulty] + faultless[::ONE_FAULTLESS_IN]
    )
    shutil.copyfile(space.ocean / part / "spk2gender", folder / "spk2gender")
    name = f"{part}-sample"
    space.imported(name, folder, "--pronunciations", space.ocean / "resource" / "text-phone")
    return name


def main() -> None:
    space = Workspace(__doc__)
    words = space.ocean / "labels" / "words.tsv"
    corpora = [learners(space, part, read_labels(words)) for part in ("train", "test")]
    options = [word for setting in SCALED_DOWN for word in ("--set", setting)]
    options += ["--native", natives(space), "--labels", str(words)]
    finished = phonoscope("experiment", *corpora, *options, "--figures", space.home, "--json")
    report = finished.json
    print(f"{finished.seconds:.0f} s, {finished.peak_gb:.1f} GB.", *report["departures"])
    for part in ("natives", "training", "test"):
        print(part, report[part])
    print("| System | Epochs | Paper's F | F | 95 % | Precision | Recall | Best F | AP |")
    for row in report["rows"]:
        epochs = f"{row['pretraining_epochs']:.1f}, {row['epochs']:.1f}" if row["epochs"] else ""
        paper = f"{row['paper_f']:.3f}" if row["paper_f"] else ""
        rest = (f"{row[n]:.3f}" for n in ("precision", "recall", "best_f", "average_precision"))
        interval = "{:.2f} to {:.2f}".format(*row["f_interval"])
        print("", row["system"], epochs, paper, f"{row['f']:.3f}", interval, *rest, "", sep=" | ")
    for each in report["orderings"]:
        print(
            "{first} over {second}: {verdict}, {difference:+.3f}".format(**each),
            "({:+.3f} to {:+.3f});".format(*each["interval"]),
            "McNemar {only_first} to {only_second}, p = {p:.2g}".format(**each),
        )


if __name__ == "__main__":
    main()
