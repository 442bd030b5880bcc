"""Compiling or loading the kernels and models before the first request needs them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import cv2
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from fontnet.analysis.metrics import compile_network_kernels
from fontnet.api.collection import Collection
from fontnet.api.faces import FaceFilter, search_faces, typeset_specimens
from fontnet.api.images import classify, identify
from fontnet.core.errors import FontnetError
from fontnet.core.jit import count_kernels
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.model import LETTERS_AND_DIGITS, SIZE
from fontnet.identification.thumbnail_index import ThumbnailIndex

_SAMPLE_SHAPE_COUNT = 32


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Calls `on_compiled` after each function that numba compiles."""

    def __init__(self, on_compiled: Callable[[], None]) -> None:
        self._on_compiled = on_compiled

    def on_start(self, _: event.Event) -> None:
        pass

    def on_end(self, _: event.Event) -> None:
        self._on_compiled()


def warm_up(collection: Collection, progress: ProgressCallback = ignore_progress) -> None:
    """Run each feature once on a small input, in the order that a visitor is likely to use them.

    `progress` counts the compiled kernels of the package that each step depends on.
    """
    word, letter = _render_text("Handgloves"), _render_text("A")
    steps: list[tuple[str, str, Callable[[], object]]] = [
        ("identify fonts", "identification", lambda: identify(word, collection)),
        ("compute maps", "network", _compile_network_kernels),
        ("search", "network", lambda: _load_search_indexes(collection)),
        ("identify single letters", "identification", lambda: identify(letter, collection)),
        ("recognize characters", "strokes", lambda: classify(letter, explain=True)),
    ]
    for feature, package, run_step in steps:
        report_progress = partial(_report_kernels, progress, f"Preparing to {feature}", package)
        report_progress()
        with (
            event.install_listener("numba:compile", _CompileListener(report_progress)),
            suppress(FontnetError),  # The collection may have no Latin glyphs.
        ):
            run_step()


def _report_kernels(progress: ProgressCallback, stage: str, package: str) -> None:
    progress(stage, *count_kernels(f"fontnet.{package}"))


def precompute_thumbnails(
    collection: Collection, progress: ProgressCallback = ignore_progress
) -> None:
    """Fill the disk cache with the glyph thumbnails that identification compares."""
    chars = [char for char in LETTERS_AND_DIGITS if char in collection.chars]
    for done_count, char in enumerate(chars):
        progress("Indexing every font's letters", done_count, len(chars))
        collection.get_index(ThumbnailIndex).precompute_thumbnails(char)


def _compile_network_kernels() -> None:
    triangles = (np.tri(SIZE, k=offset, dtype=bool) for offset in range(_SAMPLE_SHAPE_COUNT))
    compile_network_kernels([*map(encode_shape, triangles)])


def _load_search_indexes(collection: Collection) -> None:
    search_faces(collection, "", FaceFilter(), top=1)
    network = collection.network("A")
    for face_id in network.ids[:1]:
        typeset_specimens(collection, [face_id], "A")
        network.nearest(face_id)


def _render_text(text: str) -> NDArray[np.uint8]:
    image = np.full((80, 40 * len(text) + 24), 255, np.uint8)
    cv2.putText(image, text, (12, 54), cv2.FONT_HERSHEY_SIMPLEX, 1.6, color=0, thickness=2)
    return image
