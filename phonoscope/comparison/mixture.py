"""Gaussian posteriorgrams from a mixture that is stored as plain arrays."""

from dataclasses import asdict, dataclass

import numpy as np
import scipy
from numpy.typing import NDArray
from safetensors.numpy import load, save

from phonoscope.errors import PhonoscopeError

GAUSSIANS = 150  # Lee et al., section 6.2
MOST_FRAMES = 100_000
_FEWEST_FRAMES_EACH = 10


@dataclass(frozen=True)
class Mixture:
    weights: NDArray[np.float64]  # (gaussians,)
    means: NDArray[np.float64]  # (gaussians, features)
    variances: NDArray[np.float64]

    def posteriorgram(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        """(frames, features) -> (frames, gaussians)."""
        pulls = self.means / self.variances
        constants = (np.log(self.variances) + self.means * pulls).sum(axis=1)
        squares = frames**2 @ (1 / self.variances).T
        logs = np.log(self.weights) + frames @ pulls.T - (squares + constants) / 2
        return np.asarray(scipy.special.softmax(logs, axis=1), np.float32)

    def to_bytes(self) -> bytes:
        return save({name: np.ascontiguousarray(array) for name, array in asdict(self).items()})

    @classmethod
    def from_bytes(cls, stored: bytes) -> Mixture:
        return cls(**load(stored))


def fit_mixture(
    frames: NDArray[np.float32], seed: int, gaussians: int = GAUSSIANS, most: int = MOST_FRAMES
) -> Mixture:
    from sklearn.mixture import GaussianMixture

    some = frames[np.random.default_rng(seed).permutation(len(frames))[:most]]
    if len(some) < _FEWEST_FRAMES_EACH * gaussians:
        raise PhonoscopeError(
            f"{gaussians} Gaussians need {_FEWEST_FRAMES_EACH * gaussians:,} frames of native"
            f" speech, and there are {len(some):,}"
        )
    fitted = GaussianMixture(
        gaussians, covariance_type="diag", tol=0.01, reg_covar=0.01, random_state=seed
    ).fit(some.astype(np.float64))
    return Mixture(fitted.weights_, fitted.means_, fitted.covariances_)
