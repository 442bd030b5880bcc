"""The exact minimum spanning tree of any number of faces, with no matrix in memory.

1. Similar faces are grouped in windows. The trees of the windows, in two different orders, merge
   into a spanning tree that is nearly minimal.
2. That tree gives every pair a bottleneck (see `kruskal.BottleneckIndex`). Each window is pruned
   against all later faces by two lower bounds. A glyph is no nearer to another than to the union
   of that other with its neighbours, so d(P→union) ≤ d(P→Q) ≤ D(P, Q): one sweep bounds a whole
   window. Light windows come first, because d(heavy→light) is usually the larger direction.
3. The few pairs whose bounds are within their bottlenecks are measured and merged in.

Both bounds hold for the rounded values too, since every step from pixel to mean is monotonic. So
the result is the tree of the full matrix, bit for bit, whatever the orders are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.executors import THREAD_EXECUTOR, Executor
from fontnet.core.jit import kernel
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.network.distance.boundary_runs import BoundaryRuns, select_glyphs
from fontnet.network.distance.chamfer import compute_text_matrix
from fontnet.network.distance.distance_transform import (
    UNITS_PER_PIXEL,
    LaneMasks,
    build_lane_masks,
    merge_lane_masks,
    sum_distances,
)
from fontnet.network.distance.simd import WIDTH
from fontnet.network.mst.kruskal import (
    BottleneckIndex,
    EdgeList,
    build_bottleneck_index,
    merge_edge_lists,
    query_bottleneck,
    root_tree,
)
from fontnet.network.mst.locality_order import compute_dct_descriptors, compute_locality_order
from fontnet.network.mst.prim import compute_prim_tree
from fontnet.network.tree import Tree

_MAX_MATRIX_FACES = 7000
"""Up to this size a matrix takes under 200 MB, and is faster than pruning."""
_SOURCES_PER_TASK = 2**15
_MAX_PENDING_PAIRS = 4 * 10**6
_ORDER_REFINEMENTS = 4


class _PruningContext(NamedTuple):
    characters: list[BoundaryRuns]
    bottlenecks: BottleneckIndex
    group_size: int


def compute_spanning_tree(
    characters: Sequence[BoundaryRuns],
    progress: ProgressCallback = ignore_progress,
    executor: Executor = THREAD_EXECUTOR,
) -> Tree:
    """Return the tree under the mean of D over `characters`, by whichever method is faster."""
    max_matrix_faces = _MAX_MATRIX_FACES if executor is THREAD_EXECUTOR else 1
    if len(characters[0].ink_counts) <= max_matrix_faces:
        return compute_prim_tree(compute_text_matrix(characters, progress))
    return compute_pruned_tree(characters, progress, executor)


def compute_pruned_tree(
    characters: Sequence[BoundaryRuns],
    progress: ProgressCallback = ignore_progress,
    executor: Executor = THREAD_EXECUTOR,
    group_size: int = 16,
) -> Tree:
    """Return the tree of two faces or more, by pruning.

    A window is WIDTH unions of `group_size` faces each, and `group_size` must divide WIDTH.
    """
    count, window_size = len(characters[0].ink_counts), group_size * WIDTH
    descriptors = compute_dct_descriptors(characters)
    order = compute_locality_order(descriptors, group_size, _ORDER_REFINEMENTS)
    order = _sort_windows_by_ink(order, characters, window_size)
    ordered = [select_glyphs(runs, order) for runs in characters]

    second_order = compute_locality_order(descriptors[order], window_size // 2, 0)
    windows = np.split(np.arange(count), range(window_size, count, window_size))
    # These overlap by one face, so that the first tree is connected.
    starts = range(0, count - 1, window_size - 1)
    windows += [second_order[start : start + window_size] for start in starts]
    # Within a window the faces keep their original order, which breaks ties.
    windows = [faces[np.argsort(order[faces])] for faces in windows]
    window_trees = []
    for window_tree in executor.map(_compute_window_tree, ordered, windows):
        window_trees.append(window_tree)
        progress("Joining similar fonts", len(window_trees), len(windows))
    tree = merge_edge_lists(window_trees, order)

    tasks = [
        (window_start, range(start, min(start + _SOURCES_PER_TASK, count)))
        for window_start in range(0, count, window_size)
        for start in range(window_start + window_size, count, _SOURCES_PER_TASK)
    ]
    done = 0
    while done < len(tasks):
        pending: list[NDArray[np.int32]] = []
        context = _PruningContext(ordered, build_bottleneck_index(tree), group_size)
        for pairs in executor.map(_prune_pairs, context, tasks[done:]):
            pending.append(pairs)
            done += 1
            progress("Ruling out distant pairs", done, len(tasks))
            if sum(map(len, pending)) > _MAX_PENDING_PAIRS:
                break  # Merging now bounds memory, and lowers the bottlenecks for the rest.
        if len(candidates := np.concatenate(pending)):
            edges = _measure_pairs(ordered, candidates, window_size, progress, executor)
            tree = merge_edge_lists([tree, edges], order)
    return root_tree(EdgeList(order[tree.first], order[tree.second], tree.weight))


def _sort_windows_by_ink(
    order: NDArray[np.intp], characters: Sequence[BoundaryRuns], window_size: int
) -> NDArray[np.intp]:
    """Reorder the full windows of `order`, lightest first. A partial window stays last."""
    full_length = len(order) // window_size * window_size
    windows = order[:full_length].reshape(-1, window_size)
    ink_counts = np.sum([runs.ink_counts[windows].sum(axis=1) for runs in characters], axis=0)
    sorted_windows = windows[np.argsort(ink_counts, kind="stable")]
    return np.concatenate([sorted_windows.ravel(), order[full_length:]])


def _compute_window_tree(characters: list[BoundaryRuns], faces: NDArray[np.intp]) -> EdgeList:
    """An edge within a window that is not in the window's tree is not in the overall tree."""
    window = [select_glyphs(runs, faces) for runs in characters]
    tree = compute_prim_tree(compute_text_matrix(window, map_blocks=map))
    children = tree.order[1:]
    weights = tree.weight[children].astype(np.float32)
    return EdgeList(faces[children], faces[tree.parent[children]], weights)


def _prune_pairs(context: _PruningContext, task: tuple[int, range]) -> NDArray[np.int32]:
    """Return the (pairs, 2) pairs of later faces and a window's faces that no bound rules out."""
    characters, (positions, table), group_size = context
    window_start, later_faces = task
    sources = np.arange(later_faces.start, later_faces.stop)
    blocks = np.arange(window_start, window_start + group_size * WIDTH).reshape(-1, WIDTH)
    masks = [[build_lane_masks(runs, block) for block in blocks] for runs in characters]

    def check_bounds(
        faces: NDArray[np.intp], targets: list[LaneMasks], lane_faces: NDArray[np.intp]
    ) -> NDArray[np.bool_]:
        total = np.zeros((len(faces), WIDTH), np.float32)
        for runs, target in zip(characters, targets, strict=True):
            selected = select_glyphs(runs, faces)
            _add_means(sum_distances(selected, target), selected.ink_counts, total)
        lane_positions = positions[lane_faces]
        return _compare_with_bottlenecks(
            total / np.float32(len(characters)),
            positions[faces],
            lane_positions.min(axis=1),
            lane_positions.max(axis=1),
            table,
        )

    unions = [merge_lane_masks(block_masks) for block_masks in masks]
    possible_groups = check_bounds(sources, unions, blocks.reshape(WIDTH, group_size))
    pairs = [np.empty((0, 2), np.int32)]
    for index, possible in enumerate(np.split(possible_groups, group_size, axis=1)):
        if len(faces := sources[possible.any(axis=1)]):
            targets = [block_masks[index] for block_masks in masks]
            rows, lanes = check_bounds(faces, targets, blocks[index, :, None]).nonzero()
            pairs.append(np.column_stack([faces[rows], blocks[index, lanes]]).astype(np.int32))
    return np.concatenate(pairs)


def _measure_pairs(
    characters: list[BoundaryRuns],
    pairs: NDArray[np.int32],
    window_size: int,
    progress: ProgressCallback,
    executor: Executor,
) -> EdgeList:
    """Compute D for each pair. Both directions are sorted by target, so each map is made once."""
    directed = np.concatenate([pairs, pairs[:, ::-1]])
    by_target = np.argsort(directed[:, 1], kind="stable")
    directed = directed[by_target]
    tasks = np.split(directed, np.flatnonzero(np.diff(directed[:, 1] // window_size)) + 1)
    total, distances = np.zeros(len(pairs), np.float32), np.empty(len(directed), np.float32)
    for index, runs in enumerate(characters):
        parts = []
        for part in executor.map(_measure_directed_pairs, runs, tasks):
            parts.append(part)
            done = index * len(tasks) + len(parts)
            progress("Measuring close pairs", done, len(characters) * len(tasks))
        distances[by_target] = np.concatenate(parts)
        total += distances.reshape(2, -1).max(axis=0)
    first, second = pairs.T.astype(np.intp)
    return EdgeList(first, second, total / np.float32(len(characters)))


def _measure_directed_pairs(runs: BoundaryRuns, pairs: NDArray[np.int32]) -> NDArray[np.float32]:
    """Return d(source→target) for (source, target) pairs that are sorted by target."""
    targets, starts, lanes = np.unique(pairs[:, 1], return_index=True, return_inverse=True)
    distances = np.empty(len(pairs), np.float32)
    for block, part in enumerate(np.split(np.arange(len(pairs)), starts[WIDTH::WIDTH])):
        sources, rows = np.unique(pairs[part, 0], return_inverse=True)
        block_targets = targets[block * WIDTH : (block + 1) * WIDTH].astype(np.intp)
        sums = sum_distances(select_glyphs(runs, sources), build_lane_masks(runs, block_targets))
        ink_counts = runs.ink_counts[pairs[part, 0]]
        distances[part] = sums[rows, lanes[part] % WIDTH] / (ink_counts * UNITS_PER_PIXEL)
    return distances


@kernel
def _add_means(
    sums: NDArray[np.uint32], ink_counts: NDArray[np.int64], total: NDArray[np.float32]
) -> None:
    for source in range(len(ink_counts)):
        for lane in range(WIDTH):
            mean = sums[source, lane] / (ink_counts[source] * UNITS_PER_PIXEL)
            total[source, lane] += np.float32(mean)


@kernel
def _compare_with_bottlenecks(
    bounds: NDArray[np.float32],
    source_positions: NDArray[np.intp],
    lane_starts: NDArray[np.intp],
    lane_ends: NDArray[np.intp],
    table: NDArray[np.float32],
) -> NDArray[np.bool_]:
    """Return whether each bound is within the bottleneck of its source and a face of its lane.

    Faces are given by their positions in a `BottleneckIndex`, so only a lane's outermost matter.
    """
    block_start, block_end = int(lane_starts.min()), int(lane_ends.max())
    is_within = np.zeros(bounds.shape, np.bool_)
    for row in range(len(bounds)):
        position = source_positions[row]
        block_limit = query_bottleneck(table, min(position, block_start), max(position, block_end))
        for lane in range(WIDTH):
            if bounds[row, lane] <= block_limit:
                start, end = min(position, lane_starts[lane]), max(position, lane_ends[lane])
                is_within[row, lane] = bounds[row, lane] <= query_bottleneck(table, start, end)
    return is_within
