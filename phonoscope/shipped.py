"""Where the default model and its native reference lie."""

from pathlib import Path

FOLDER = Path(__file__).parent / "default"
WEIGHTS = FOLDER / "heads.safetensors"
REFERENCE = FOLDER / "reference.npz"
CARD = FOLDER / "card.json"
SPEAKER_SPLIT = FOLDER / "speakers.json"
