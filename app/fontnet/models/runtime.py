"""Inference on ONNX models through `cv2.dnn`, and the functions that interpret their logits."""

import queue
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.errors import FontnetError

type FloatArray = NDArray[np.float32]


class OnnxModel:
    """An ONNX graph with one input and one output. Any number of threads may call `run`.

    A `cv2.dnn.Net` stores its input and activations, so each concurrent call needs its own. They
    are pooled, and the pool grows to the highest number of concurrent calls.

    Raises
    ------
    FontnetError
        If `path` cannot be read or is not an ONNX model.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle_nets: queue.SimpleQueue[cv2.dnn.Net] = queue.SimpleQueue()
        self._idle_nets.put(self._load_net())

    def run(self, batch: FloatArray) -> FloatArray:
        """Return the graph's output for `batch`, of shape (N, channels, height, width)."""
        try:
            net = self._idle_nets.get_nowait()
        except queue.Empty:
            net = self._load_net()
        net.setInput(np.ascontiguousarray(batch, np.float32))
        # Copied, because the net may reuse its output buffer in the next call.
        output = np.array(net.forward(), np.float32)
        self._idle_nets.put(net)
        return output

    def _load_net(self) -> cv2.dnn.Net:
        try:
            # From memory, because OpenCV cannot open non-ASCII paths on Windows.
            return cv2.dnn.readNetFromONNX(np.fromfile(self._path, np.uint8))
        except OSError as error:
            raise FontnetError(f"cannot read the model {self._path}: {error.strerror}") from error
        except cv2.error as error:
            raise FontnetError(f"{self._path} is not an ONNX model, or is damaged") from error


def log_softmax(logits: NDArray[Any]) -> FloatArray:
    """Return log probabilities along the last axis. Importing SciPy's version takes 0.1 s."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def sigmoid(log_odds: float) -> float:
    """Return the probability for `log_odds`, which may be infinite."""
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


def find_top_indices(values: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Return the indices of the `count` largest of `values`, in descending order of value."""
    indices = np.argpartition(-values, min(count, len(values) - 1))[:count]
    return indices[np.argsort(-values[indices], kind="stable")]
