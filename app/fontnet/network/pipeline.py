"""From a tree to all the arrays that its map needs."""

from typing import Any

from numpy.typing import NDArray

from fontnet.network.dendrogram import compute_dendrogram
from fontnet.network.display_order import compute_display_order
from fontnet.network.layout import compute_layout
from fontnet.network.tree import Tree


def compute_map_arrays(tree: Tree) -> dict[str, NDArray[Any]]:
    """Return the fields of `Tree` and `Dendrogram`, `positions`, and the display order as
    `prominence`."""
    positions = compute_layout(tree)
    drawing = {"positions": positions, "prominence": compute_display_order(tree)}
    return tree._asdict() | compute_dendrogram(tree, positions)._asdict() | drawing
