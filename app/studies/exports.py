"""A study as files: tables, figures, and an archive from which the tally can be repeated."""

import io
import json
import zipfile
from collections.abc import Sequence
from typing import Literal

from sqlalchemy.orm import Session

from app import store
from app.spreadsheets import to_csv
from app.studies.method import method_paragraph
from app.studies.results import VoteRecord, all_votes, results_of
from app.studies.tables import Study
from app.web.pages import render
from phonoscope import __version__
from phonoscope.listening.tally import CandidateTally

ExportName = Literal[
    "results.csv", "votes.csv", "table3.tex", "pies.svg", "bars.svg", "method.txt", "archive.zip"
]

# What a listener typed, and when they listened, could identify them.
_IDENTIFYING = ("first_language", "training", "time")


def export(db: Session, study: Study, name: ExportName) -> str | bytes:
    if name == "votes.csv":
        return _votes_csv(all_votes(db, study.id), list(VoteRecord.model_fields))
    if name == "archive.zip":
        return _archive(db, study)
    results = results_of(db, study)
    if name == "results.csv":
        return table3_csv(results.candidates, results.synthetic)
    if name == "method.txt":
        return method_paragraph(db, study, results) + "\n"
    if name == "table3.tex":
        return render("studies/table3.tex", results=results)
    return render(f"figures/{name}", results=results, study=study, tallies=results.candidates)


def table3_csv(tallies: Sequence[CandidateTally], synthetic: bool) -> str:
    header = (
        "candidate",
        "role",
        "choice",
        "proportion",
        "low",
        "high",
        "votes",
        "clips",
        "listeners",
        "verdict",
        "synthetic",
    )
    rows = (
        (
            each.name,
            role,
            choice,
            share,
            *each.intervals[role][choice],
            each.votes[role],
            each.clips[role],
            each.listeners,
            each.verdict,
            synthetic,
        )
        for each in tallies
        for role, shares in each.proportions.items()
        for choice, share in shares.items()
    )
    return to_csv(header, rows)


def _votes_csv(votes: list[VoteRecord], columns: list[str]) -> str:
    return to_csv(columns, ([getattr(vote, column) for column in columns] for vote in votes))


def _archive(db: Session, study: Study) -> bytes:
    votes = all_votes(db, study.id)
    numbers: dict[str, int] = {}
    for vote in votes:
        vote.listener = f"listener-{numbers.setdefault(vote.listener, len(numbers) + 1)}"
    votes.sort(key=lambda vote: (vote.listener, vote.position))
    clips = [
        (candidate, clip)
        for candidate in study.candidates
        for clip in candidate.clips
        if not (clip.dropped or clip.practice)
    ]
    design = {
        "phonoscope": __version__,
        "synthetic": study.synthetic,
        "design": study.design.model_dump(exclude={"completion_code"}),
        "run": {
            name: study.source[name] for name in ("model", "parameters") if name in study.source
        },
        "candidates": [
            {"name": c.name, "p1": c.p1, "p2": c.p2, "notes": c.notes} for c in study.candidates
        ],
    }
    listed = (
        (c.name, clip.role, f"clips/C{clip.id}.wav", f"C{clip.id}", c.p1["phone"], c.p2["phone"])
        for c, clip in clips
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "votes.csv",
            _votes_csv(
                votes, [name for name in VoteRecord.model_fields if name not in _IDENTIFYING]
            ),
        )
        archive.writestr(
            "clips.csv", to_csv(("candidate", "role", "file", "clip", "p1", "p2"), listed)
        )
        archive.writestr("design.json", json.dumps(design, indent=2, ensure_ascii=False))
        for _, clip in clips:
            archive.write(store.path_of("clips", clip.audio), f"clips/C{clip.id}.wav")
    return buffer.getvalue()
