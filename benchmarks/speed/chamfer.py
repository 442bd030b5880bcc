"""`fontnet.chamfer_matrix` beside OpenCV's distance maps and one float32 matrix product.

python -m benchmarks.speed.chamfer [GLYPHS]
"""

import sys

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

import fontnet
from benchmarks.fixtures import PAPER_SIZE, load_real_glyphs
from benchmarks.measurement import describe_machine, measure_median_seconds
from fontnet.core.executors import map_in_threads
from fontnet.glyphs.codec import decode_shapes


def compute_baseline_matrix(glyphs: NDArray[np.bool_]) -> NDArray[np.float32]:
    maps, ink = np.empty(glyphs.shape, np.float32), np.empty(glyphs.shape, np.float32)

    def prepare_glyph(index: int) -> None:
        background = (~glyphs[index]).view(np.uint8)
        cv2.distanceTransform(background, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, dst=maps[index])
        ink[index] = glyphs[index] / np.float32(np.count_nonzero(glyphs[index]))

    list(map_in_threads(prepare_glyph, range(len(glyphs))))
    directed = ink.reshape(len(ink), -1) @ maps.reshape(len(maps), -1).T
    return np.asarray(np.maximum(directed, directed.T))


def compute_float64_matrix(glyphs: NDArray[np.bool_]) -> NDArray[np.float64]:
    maps = np.array([*map_in_threads(lambda glyph: distance_transform_edt(~glyph).ravel(), glyphs)])
    ink = glyphs.reshape(len(glyphs), -1)
    directed = ink @ maps.T / ink.sum(axis=1, keepdims=True)
    return np.asarray(np.maximum(directed, directed.T))


def main(count: int) -> None:
    cv2.setNumThreads(1)  # The baseline gives each core whole glyphs, which is faster.
    glyphs = decode_shapes([glyph.shape for glyph in load_real_glyphs(count)])
    matrix = fontnet.chamfer_matrix(glyphs)
    seconds = measure_median_seconds(lambda: fontnet.chamfer_matrix(glyphs), 5)
    baseline_seconds = measure_median_seconds(lambda: compute_baseline_matrix(glyphs), 3)
    print(f"{len(glyphs):,} glyphs; {describe_machine()}")
    print(
        f"fontnet {seconds:.3f} s, baseline {baseline_seconds:.2f} s:"
        f" {baseline_seconds / seconds:.1f} times as fast"
    )
    exact = compute_float64_matrix(glyphs)
    errors = np.abs(matrix - exact) / np.maximum(exact, np.finfo(float).tiny)
    print(f"worst error of all pairs: {errors.max():.4%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else PAPER_SIZE)
