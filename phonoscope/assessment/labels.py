"""Finding a user's files of labels, and reading each in its format."""

import tempfile
from pathlib import Path

from phonoscope.assessment.judgements import Labels, Ledger
from phonoscope.assessment.label_formats import (
    read_annotation,
    read_scores,
    read_table,
    utterance_of,
)
from phonoscope.corpus.listing import Problem
from phonoscope.corpus.zips import is_zip, unpack_within
from phonoscope.errors import PhonoscopeError


def read_labels(path: Path, left_out: list[Problem] | None = None) -> Labels:
    """Read a table, a scores.json, a TextGrid, or a folder or zip of them.

    With `left_out`, a faulty TextGrid is noted there, and costs only its own utterance.
    """
    if not path.exists():
        raise PhonoscopeError(f"{path} does not exist")
    if is_zip(path):
        with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
            return read_labels(unpack_within(path, Path(scratch)), left_out)
    ledger, faulty = Ledger(), []
    for file in _files_in(path) if path.is_dir() else [path]:
        suffix = file.suffix.lower()
        if suffix != ".textgrid":
            (read_scores if suffix == ".json" else read_table)(ledger, file)
            continue
        try:
            read_annotation(ledger, file)
        except PhonoscopeError as error:
            faulty.append(Problem(utterance_of(file), str(error)))
    if faulty and (left_out is None or not ledger.labels):
        raise PhonoscopeError(f"the labels of {faulty[0].file}: {faulty[0].reason}")
    if not ledger.labels:
        raise PhonoscopeError(f"{path.name} holds no labels")
    if left_out is not None:
        left_out += faulty
    return ledger.finished()


def _files_in(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    # L2-ARCTIC's textgrid/ folders hold forced alignments, in which nothing is ever wrong.
    if annotations := [file for file in files if file.parent.name.lower() == "annotation"]:
        files = annotations
    suffixes = (".textgrid", ".json", ".tsv", ".csv", ".xlsx", ".xls", ".ods")
    return [file for file in files if file.suffix.lower() in suffixes]
