"""Fetching model files from the Hugging Face hub."""

from pathlib import Path

import huggingface_hub
from huggingface_hub import constants

from phonoscope.errors import PhonoscopeError


def fetch(repository: str, filename: str) -> Path:
    """The file's place in the hub's cache. Only a first use needs the network, and shows a bar."""
    cached = huggingface_hub.try_to_load_from_cache(repository, filename)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, filename))
    except Exception as error:  # A download that breaks off raises its HTTP library's own errors.
        raise PhonoscopeError(
            f"{filename} of {repository} could not be downloaded from {constants.ENDPOINT}"
            f" ({type(error.__cause__ or error).__name__})"
        ) from error
