"""Posteriorgrams made elsewhere: a folder of `.npy` files, an `.npz` or a Kaldi `.ark`."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kaldi_native_io
import numpy as np
from numpy.typing import NDArray

from phonoscope.errors import PhonoscopeError

SUFFIXES = (".npy", ".npz", ".ark")
_SUM_TOLERANCE = 0.02


def read_posteriorgrams(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each utterance's name and array, from one file or from all under a folder."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [
        file for file in found if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")
    ]
    if not files or not path.exists():
        raise PhonoscopeError(
            f"{path.name} is no .npy, .npz or .ark file, nor a folder that holds any"
        )
    for file in files:
        try:
            yield from _read(file)
        except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile) as error:
            raise PhonoscopeError(
                f"{file.name} is damaged, or holds something other than arrays of numbers"
            ) from error


def _read(file: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    if file.suffix.lower() == ".npy":
        yield file.stem, np.asarray(np.load(file, allow_pickle=False))
    elif file.suffix.lower() == ".npz":
        with file.open("rb") as opened, np.lib.npyio.NpzFile(opened, allow_pickle=False) as archive:
            yield from ((name, np.asarray(array)) for name, array in archive.items())
    else:
        # Kaldi runs a name that starts or ends with "|". This one can do neither.
        with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{file.absolute()}") as reader:
            yield from ((name, matrix.copy()) for name, matrix in reader)


def check_posteriorgram(
    name: str, array: NDArray[Any], phones: int, frame_rate: float, seconds: float
) -> None:
    if (
        array.ndim != 2
        or array.shape[1] != phones
        or not len(array)
        or array.dtype.kind not in "fiub"
    ):
        hint = "; transpose it" if array.ndim == 2 and len(array) == phones else ""
        raise PhonoscopeError(
            f"{name}: expected numbers of shape (frames, {phones} phones), found"
            f" {array.shape}{hint}"
        )
    sums = array.sum(axis=1, dtype=np.float64)
    is_wrong = ~(np.abs(sums - 1) <= _SUM_TOLERANCE) | (array < 0).any(axis=1)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        hint = (
            "; these look like logarithms or logits, so apply softmax first"
            if array[row].min() < 0
            else ""
        )
        raise PhonoscopeError(
            f"{name}: row {row} is not probabilities, since it sums to {sums[row]:.3g} and goes"
            f" down to {array[row].min():.3g}{hint}"
        )
    if abs(len(array) / frame_rate - seconds) > 0.1 + 0.02 * seconds:
        raise PhonoscopeError(
            f"{name}: {len(array)} frames at {frame_rate:g} a second last"
            f" {len(array) / frame_rate:.2f} s,"
            f" the audio {seconds:.2f} s; check the frame rate"
        )
