"""Disjoint sets in plain Python. SciPy's take half a second to import, and a kernel to compile."""

from collections import defaultdict
from collections.abc import Iterable


def find_root(parents: list[int] | dict[int, int], index: int) -> int:
    """Return the root of the set that holds `index`, halving the path to it.

    `parents[i]` is the parent of element i, and a root is its own parent.
    """
    while (parent := parents[index]) != index:
        grandparent = parents[index] = parents[parent]
        index = grandparent
    return index


def group_connected(pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    """Map each element of a pair to its connected component, which its members share as a list."""
    parents: dict[int, int] = {}
    members: dict[int, list[int]] = defaultdict(list)
    for pair in pairs:
        for element in pair:
            if element not in parents:
                parents[element] = element
                members[element].append(element)
        first_root, second_root = (find_root(parents, element) for element in pair)
        if first_root != second_root:
            parents[second_root] = first_root
            members[first_root] += members.pop(second_root)
    return {element: members[find_root(parents, element)] for element in parents}
