"""Find the sounds that language learners make between native phonemes."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from phonoscope.discovery.kmeans import Clustering, cluster

__version__ = "0.2.0"
__all__ = ["Clustering", "__version__", "cluster"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which never cluster do not wait for numba.
    if name in ("Clustering", "cluster"):
        from phonoscope.discovery import kmeans

        return getattr(kmeans, name)
    raise AttributeError(f"module 'phonoscope' has no attribute {name!r}")
