"""MFCCs as in Mao et al., section 5.2: a 25 ms Hamming window every 10 ms."""

import kaldi_native_fbank
import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.audio import Samples

COEFFICIENTS = 13
WITH_DELTAS = 3 * COEFFICIENTS


def mfcc(samples: Samples) -> NDArray[np.float32]:
    """(frames, 13), less the utterance's mean. Frame t is centred on (t + 0.5) x 10 ms."""
    options = kaldi_native_fbank.MfccOptions()
    options.num_ceps = COEFFICIENTS
    options.frame_opts.window_type = "hamming"
    options.frame_opts.dither = 0
    options.frame_opts.snip_edges = False
    extractor = kaldi_native_fbank.OnlineMfcc(options)
    # Kaldi counts in 16-bit steps. It takes them one by one, quicker from a view than an array.
    extractor.accept_waveform(SAMPLE_RATE, (samples * 32768).data)
    extractor.input_finished()
    frames = np.array(
        [extractor.get_frame(t) for t in range(extractor.num_frames_ready)], np.float32
    )
    return np.asarray(frames - frames.mean(axis=0))


def with_deltas(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """(frames, 13) -> Lee et al.'s (frames, 39), with first and second derivatives."""
    first = _slope(features)
    return np.hstack([features, first, _slope(first)])


def _slope(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of the least-squares line through five frames."""
    padded = np.pad(features, ((2, 2), (0, 0)), mode="edge")
    return np.asarray((padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10)
