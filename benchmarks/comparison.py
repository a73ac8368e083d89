"""Lee et al.'s experiments on speechocean762 and LibriSpeech, scaled down for one core."""

from benchmarks.workspace import Workspace, phonoscope

SCALED_DOWN = ("max_batches=2000", "mixture_frames=200000", "shares=0,10,30")


def main() -> None:
    space = Workspace(__doc__)
    natives = space.natives("native_training", "--native")
    text_phone = space.ocean / "resource" / "text-phone"
    space.imported("train", space.ocean / "train", "--pronunciations", text_phone)
    options = [word for setting in SCALED_DOWN for word in ("--set", setting)]
    options += ["--native", natives, "--labels", str(space.ocean / "labels" / "words.tsv")]
    finished = phonoscope("experiment", "train", space.learners()[0], *options, "--json")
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
