"""Files that let stopped training go on. They hold tensors and plain values, never code."""

import secrets
from pathlib import Path
from typing import Any

import torch


def save(state: Any, path: Path) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f"{secrets.token_hex(8)}.partial")
    torch.save(state, partial)
    partial.replace(path)


def load(path: Path) -> Any:
    return torch.load(path, map_location="cpu", weights_only=True)
