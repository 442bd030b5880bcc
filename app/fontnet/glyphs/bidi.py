"""The Unicode Bidirectional Algorithm (UAX #9) for plain text.

Explicit embeddings, overrides and isolates are treated as invisible characters. The comments give
the numbers of the standard's rules. Shaping needs each character's level, which neither HarfBuzz
nor python-bidi gives: the latter returns only the reordered string.
"""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

_IGNORED_TYPES = frozenset(("BN", "LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"))
_STRONG_DIRECTIONS = {"L": "L", "R": "R", "EN": "R", "AN": "R"}
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}


def is_right_to_left(paragraph: str) -> bool:
    """Return whether the first letter of `paragraph` is of a right-to-left script (P2, P3)."""
    types = map(unicodedata.bidirectional, paragraph)
    return next((kind for kind in types if kind in ("L", "R", "AL")), "L") != "L"


def resolve_levels(paragraph: str) -> list[int]:
    """Return the embedding level of each character. Odd levels run from right to left."""
    base = "R" if is_right_to_left(paragraph) else "L"
    types = _resolve_weak_types([unicodedata.bidirectional(c) or "L" for c in paragraph], base)
    _resolve_brackets(paragraph, types, base)
    # N1, N2: neutrals take the direction that surrounds them, or else the paragraph's.
    directions = [base, *(_STRONG_DIRECTIONS.get(kind, "") for kind in types), base]
    start = 0
    for direction, run in groupby(directions):
        stop = start + len([*run])
        if not direction:
            resolved = directions[stop] if directions[start - 1] == directions[stop] else base
            types[start - 1 : stop - 1] = [resolved] * (stop - start)
        start = stop
    # I1, I2
    levels = {"L": 0 if base == "L" else 2, "R": 1, "EN": 2, "AN": 2}
    return [levels[kind] for kind in types]


def _resolve_weak_types(types: list[str], base: str) -> list[str]:
    last_strong, strong_before = base, []
    for index, kind in enumerate(types):
        if kind == "NSM" or kind in _IGNORED_TYPES:  # W1
            types[index] = types[index - 1] if index else base
        elif kind in ("L", "R", "AL"):
            last_strong = kind
        elif kind == "EN" and last_strong == "AL":  # W2
            types[index] = "AN"
        strong_before.append(last_strong)
    for index in range(1, len(types) - 1):  # W4
        before, kind, after = types[index - 1 : index + 2]
        if before == after and (kind, before) in (("ES", "EN"), ("CS", "EN"), ("CS", "AN")):
            types[index] = before
    for indices, step in ((range(1, len(types)), -1), (range(len(types) - 2, -1, -1), 1)):  # W5
        for index in indices:
            if types[index] == "ET" and types[index + step] == "EN":
                types[index] = "EN"
    # W3, W7
    return [
        "R" if kind == "AL" else "L" if (kind, strong) == ("EN", "L") else kind
        for kind, strong in zip(types, strong_before, strict=True)
    ]


def _resolve_brackets(paragraph: str, types: list[str], base: str) -> None:
    """Give both brackets of each pair one direction (N0)."""
    stack: list[int] = []
    pairs = []
    for index, char in enumerate(paragraph):
        if char in _OPENING_BRACKETS.values():
            stack.append(index)
        elif openers := [i for i in stack if paragraph[i] == _OPENING_BRACKETS.get(char)]:
            pairs.append((openers[-1], index))
            del stack[stack.index(openers[-1]) :]
    for start, stop in sorted(pairs):
        inside = {_STRONG_DIRECTIONS.get(kind) for kind in types[start:stop]} - {None}
        if inside:
            before = filter(None, map(_STRONG_DIRECTIONS.get, reversed(types[:start])))
            types[start] = types[stop] = base if base in inside else next(before, base)


def reorder_runs(levels: Sequence[int]) -> list[int]:
    """Return the indices of a line's runs from left to right, given their levels (L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        groups = groupby(order, lambda index, level=level: levels[index] >= level)  # type: ignore[misc]
        order = [i for is_nested, run in groups for i in [*run][:: -1 if is_nested else 1]]
    return order
