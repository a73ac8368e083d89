"""Discovery on real learners: speed, memory, the experts' marks, seeds and the dictionary."""

import csv
import io
from statistics import fmean
from typing import Any

from benchmarks.workspace import Workspace, agreement, candidate_pairs, phonoscope
from phonoscope.training.marks import MARKED_UNDER, Marks, read_marks

SEEDS = 5


def describe(report: Any, marks: dict[str, Marks]) -> str:
    def is_marked(row: dict[str, str]) -> bool:
        place = int(row["word_index"]), int(row["phone_index"])
        return marks[row["utterance"]].phones[place] < MARKED_UNDER

    exported = phonoscope("export", "tokens", report["run"]).output
    tokens = list(csv.DictReader(io.StringIO(exported), delimiter="\t"))
    inside = [is_marked(row) for row in tokens if row["candidate"] == "true"]
    outside = [is_marked(row) for row in tokens if row["candidate"] == "false"]
    clusters = report["clusters"]
    peaks = {str(c["id"]): [p["phone"] for p in c["peaks"]] for c in clusters if c["candidate"]}
    meant = [is_marked(row) for row in tokens if row["phone"] in peaks.get(row["cluster"], ())]
    return (
        f"{sum(len(set(c['mapped']) - {'sil'}) for c in clusters)} phones map;"
        f" {sum(c['candidate'] for c in clusters)} candidates in"
        f" {len(candidate_pairs(report))} pairs hold {len(inside) / len(tokens):.1%} of tokens;"
        f" marked {fmean(inside):.1%} inside, {fmean(outside):.1%} outside:"
        f" {fmean(inside) / fmean(outside):.2f}x; {len(meant) / len(inside):.0%} of them were meant"
        f" as one of the two phones: {fmean(meant) / fmean(outside):.2f}x"
    )


def main() -> None:
    space = Workspace(__doc__)
    name, imported = space.learners()
    runs = [phonoscope("discover", name, "--seed", seed, "--json") for seed in range(SEEDS)]
    summary, seconds = imported.json, imported.seconds + runs[0].seconds
    print(f"{summary['utterances']} utterances aligned; problems: {summary['problems']}")
    print(
        f"{summary['seconds']:.0f} s of speech: import {imported.seconds:.0f} s, discovery"
        f" {runs[0].seconds:.1f} s, {summary['seconds'] / seconds:.1f}x real time,"
        f" {max(imported.peak_gb, runs[0].peak_gb):.2f} GB"
    )
    marks = read_marks(space.ocean)
    for seed, run in enumerate(runs):
        print(f"Seed {seed}: {describe(run.json, marks)}")

    pairs = [candidate_pairs(run.json) for run in runs]
    print(f"Between seeds: {agreement(pairs)}")

    plain_name, plain_import = space.learners(text_phone=False)
    plain = candidate_pairs(phonoscope("discover", plain_name, "--json").json)
    print(f"Without text-phone: {plain_import.json['utterances']} utterances aligned")
    print("Pairs with both:", *sorted(pairs[0] & plain))
    print("Only with text-phone:", *sorted(pairs[0] - plain))
    print("Only with the built-in dictionary:", *sorted(plain - pairs[0]))


if __name__ == "__main__":
    main()
