"""fontnet's tree layout beside TMAP's, on the same tree, if `tmap2` is installed.

python -m benchmarks.speed.layout
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
lazy from tmap.layout import layout_from_edge_list

import fontnet
from benchmarks.fixtures import PAPER_SIZE, load_real_glyphs
from benchmarks.layout_quality import count_crossings, measure_evenness
from benchmarks.measurement import describe_machine, measure_median_seconds
from fontnet.glyphs.codec import decode_shapes
from fontnet.network.layout import compute_layout
from fontnet.network.mst.prim import compute_prim_tree
from fontnet.network.tree import Tree, get_sorted_edges


def compute_tmap_layout(tree: Tree) -> NDArray[np.float64]:
    edges = [*zip(*(column.tolist() for column in get_sorted_edges(tree)), strict=True)]
    x, y, *_ = layout_from_edge_list(len(tree.order), edges, create_mst=False)
    return np.column_stack([x, y]).astype(np.float64)


def main() -> None:
    print(describe_machine())
    glyphs = decode_shapes([glyph.shape for glyph in load_real_glyphs(PAPER_SIZE)])
    real = compute_prim_tree(fontnet.chamfer_matrix(glyphs))
    nodes, rng = np.arange(10 * PAPER_SIZE), np.random.default_rng(0)
    synthetic_parents = {
        "random": np.maximum(nodes - 1 - rng.geometric(0.02, len(nodes)), 0),
        "chain": nodes - 1,
        "star": nodes * 0,
    }
    methods = [compute_layout, compute_tmap_layout] if find_spec("tmap") else [compute_layout]
    cases = [("real", real, method) for method in methods] + [
        (name, Tree(np.where(nodes, parent, -1), rng.random(len(nodes)), nodes), compute_layout)
        for name, parent in synthetic_parents.items()
    ]
    for name, tree, method in cases:
        positions = method(tree)
        seconds = measure_median_seconds(partial(method, tree), 3)
        print(
            f"{method.__name__}, {name} tree of {len(positions):,}: {seconds:.2f} s,"
            f" gap {measure_evenness(positions):.2f}"
        )
        if tree is real:  # Trying every pair of edges takes minutes on the large trees.
            print(f"  {count_crossings(positions, *get_sorted_edges(tree)[:2])} crossings")


if __name__ == "__main__":
    main()
