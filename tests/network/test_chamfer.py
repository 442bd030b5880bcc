import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fontnet
from fontnet.glyphs.codec import decode_shapes, encode_shape
from fontnet.network.distance.boundary_runs import (
    extract_boundary_runs,
    extract_runs_from_shapes,
    select_glyphs,
)
from fontnet.network.distance.chamfer import (
    compute_directed_distances,
    compute_text_matrix,
)
from fontnet.network.distance.nearest import find_nearest
from tests.support import reference
from tests.support.fonts import make_random_bitmaps

TOLERANCE = 1.2e-4


def make_single_pixels(*pixels):
    glyphs = np.zeros((len(pixels), 200, 200), bool)
    for glyph, pixel in zip(glyphs, pixels, strict=True):
        glyph[pixel] = True
    return glyphs


def assert_exact(glyphs):
    np.testing.assert_allclose(
        fontnet.chamfer_matrix(glyphs), reference.compute_chamfer_matrix(glyphs), rtol=TOLERANCE
    )


@pytest.mark.parametrize("count", [1, 2, 63, 64, 65, 130])
def test_matches_scipy_whatever_the_last_block_holds(count):
    assert_exact(make_random_bitmaps(count, seed=count))


def test_matches_scipy_on_real_glyphs(bundled):
    assert_exact(decode_shapes([s for char in "Agl" for s in bundled.network(char).shapes[0][:40]]))


def test_matches_scipy_at_the_extremes():
    corners = make_single_pixels((0, 0), (199, 199), (0, 199), (199, 0), (100, 100), (180, 180))
    noise = np.random.default_rng(0).random((2, 200, 200)) < [[[0.5]], [[0.001]]]
    chequer = np.indices((200, 200)).sum(axis=0) % 2 == 0
    assert_exact(np.concatenate([corners, noise, [chequer, ~chequer, np.ones((200, 200), bool)]]))


@given(st.lists(st.tuples(st.integers(0, 199), st.integers(0, 199)), min_size=1, max_size=5))
def test_single_pixels_are_their_euclidean_distance_apart(pixels):
    expected = np.linalg.norm(np.array(pixels)[:, None] - pixels, axis=2)
    np.testing.assert_allclose(
        fontnet.chamfer_matrix(make_single_pixels(*pixels)), expected, rtol=TOLERANCE
    )


@given(st.integers(0, 1000))
def test_is_symmetric_and_unchanged_by_flips(seed):
    glyphs = make_random_bitmaps(5, seed)
    matrix = fontnet.chamfer_matrix(glyphs)
    assert np.array_equal(matrix, matrix.T)
    for flipped in (glyphs[:, ::-1], glyphs[:, :, ::-1], glyphs.transpose(0, 2, 1)):
        assert np.array_equal(fontnet.chamfer_matrix(flipped), matrix)


def test_duplicates_are_exactly_zero_apart():
    assert not fontnet.chamfer_matrix(make_random_bitmaps(1).repeat(3, axis=0)).any()


def test_no_glyphs_give_an_empty_matrix():
    assert fontnet.chamfer_matrix(make_random_bitmaps(0)).shape == (0, 0)


def test_ink_may_be_any_true_byte():
    glyphs = make_random_bitmaps(3)
    nonzero = (glyphs * np.uint8(255)).view(bool)
    assert np.array_equal(fontnet.chamfer_matrix(nonzero), fontnet.chamfer_matrix(glyphs))


@pytest.mark.parametrize(
    ("glyphs", "message"),
    [
        (np.ones((2, 28, 28), bool), r"not \(2, 28, 28\)"),
        (np.full((1, 200, 200), 255, np.uint8), "must be boolean"),
        (np.stack([make_random_bitmaps(1)[0], np.zeros((200, 200), bool)]), "glyph 1 has no ink"),
    ],
)
def test_bad_glyphs_are_rejected_with_a_message(glyphs, message):
    with pytest.raises(fontnet.FontnetError, match=message):
        fontnet.chamfer_matrix(glyphs)


def test_a_text_takes_the_mean_over_its_characters():
    stacks = [make_random_bitmaps(9, seed) for seed in range(3)]
    expected = np.mean([reference.compute_chamfer_matrix(stack) for stack in stacks], axis=0)
    np.testing.assert_allclose(
        compute_text_matrix([extract_boundary_runs(s) for s in stacks]), expected, rtol=TOLERANCE
    )


def test_a_part_is_at_no_distance_from_the_whole_but_not_the_reverse():
    part, other = make_single_pixels((0, 0), (0, 10))
    runs = extract_boundary_runs(np.stack([part, part | other]))
    assert compute_directed_distances(runs).tolist() == [0, 5]


@pytest.mark.parametrize("characters", [1, 3])
@pytest.mark.parametrize("count", [1, 7, 400])
def test_the_pruned_search_equals_the_matrix(characters, count):
    stacks = [make_random_bitmaps(300, seed) for seed in range(characters)]
    runs = [extract_boundary_runs(stack) for stack in stacks]
    row, others = compute_text_matrix(runs)[0], np.arange(1, 300)
    indices, distances = find_nearest(
        [extract_boundary_runs(stack[:1]) for stack in stacks], runs, others, count
    )
    assert np.array_equal(indices, others[np.argsort(row[others], kind="stable")][:count])
    assert np.array_equal(distances, row[indices])


@pytest.mark.parametrize("index", [0, 30, 60])
def test_the_search_of_real_glyphs_and_specks_equals_the_matrix(bundled, index):
    specks = (
        np.random.default_rng(0).random((20, 200, 200)) < np.geomspace(3e-4, 0.9, 20)[:, None, None]
    )
    shapes = [*map(encode_shape, specks[::-1]), *bundled.network("g").shapes[0][:300]]
    runs, others = extract_runs_from_shapes(shapes), np.arange(len(shapes))
    row = compute_text_matrix([runs])[index]
    indices, distances = find_nearest([select_glyphs(runs, np.array([index]))], [runs], others, 320)
    assert np.array_equal(distances, np.sort(row))
    assert np.array_equal(indices, np.argsort(row, kind="stable"))


def test_a_cpu_with_no_wide_vectors_gives_the_same_bits(tmp_path):
    np.save(
        tmp_path / "in.npy",
        glyphs := np.concatenate([make_random_bitmaps(70), make_single_pixels((0, 0))]),
    )
    program = (
        "import fontnet, numpy as n; n.save('out.npy', fontnet.chamfer_matrix(n.load('in.npy')))"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True)
    assert np.array_equal(np.load(tmp_path / "out.npy"), fontnet.chamfer_matrix(glyphs))
