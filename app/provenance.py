"""What made a result, for whoever must report or repeat it."""

from importlib.metadata import version

import phonoscope

_LIBRARIES = (
    "numpy",
    "numba",
    "scikit-learn",
    "torch",
    "transformers",
    "soundfile",
    "soxr",
    "pocketsphinx",
)


def versions() -> dict[str, str]:
    return {"phonoscope": phonoscope.__version__} | {name: version(name) for name in _LIBRARIES}
