"""Where the default model, its native reference and the assessor lie."""

from pathlib import Path

FOLDER = Path(__file__).parent / "default"
FRONT_END = FOLDER / "front_end.safetensors"
WEIGHTS = FOLDER / "heads.safetensors"
REFERENCE = FOLDER / "reference.npz"
CARD = FOLDER / "card.json"
ASSESSOR = FOLDER / "assessor.safetensors"
SPEAKER_SPLIT = FOLDER / "speakers.json"
