"""Fit the prototypes that name strokes, and check them and the stroke types against KanjiVG.

    python -m scripts.data.build_stroke_prototypes WORK_DIRECTORY

Run it after `build_stroke_templates`. A bundled stroke takes the Unicode stroke symbols of the
KanjiVG stroke with the same index and position. One common character in five is held out.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from fontnet.strokes.bundled import load_bundled_templates
from fontnet.strokes.geometry import compute_lengths
from fontnet.strokes.stroke_names import (
    NAME_BY_SYMBOL,
    PROTOTYPES_PATH,
    describe_strokes,
    name_stroke,
)
from fontnet.strokes.stroke_types import STROKE_TYPES, find_accepting_types
from fontnet.strokes.templates import TEMPLATE_SIZE, Stroke, Template, approximate_stroke
from scripts.data.kanjivg import fetch_kanjivg, read_strokes

CHINESE_STROKES = {
    "㇀": "河2 江2 海2 没2 法2 治2 活2 清2 深2 流2 消2 油2 注2 波2 洗2 湖2",
    "㇊": "计1 认1 说1 话1 语1 记1 识1 请1",
    "㇌": "队0 阿0 阳0 院0 陈0 那4 都8 部8",
    "㇍": "朵1 没4 沿4 投4 铅6",
    "㇅": "凹1",
    "㇎": "凸3",
    "㇞": "专2 传4 转6",
    "㇠": "乙0 艺3 亿2 忆3 吃5 乞2",
    "㇡": "乃0 奶3 仍2 扬3 场3 汤3 秀5",
    "㇋": "及1 级4 建6 延4 过4 这5",
    "㇈": "飞0 风1 九1 几1",
}
"""Model-labelled strokes, as a character and a stroke index, with no counterpart in KanjiVG."""
_MAX_END_DISTANCE = 0.15
"""Between the ends of corresponding strokes, in character sizes."""
_MAX_CHORD_ANGLE = 20
"""In degrees. Beyond it the two standards differ: the dot of 亠 is a vertical in Japan."""
_MAX_DOT_LENGTH = 0.36
_HOLDOUT_PERIOD = 5
_PROTOTYPES_PER_ROOT_SAMPLE = 0.8
_MIN_PROTOTYPE_COUNT = 6


class LabelledStroke(NamedTuple):
    char: str
    stroke: Stroke
    symbols: str
    """Any of these is correct."""


def label_strokes(directory: Path, template: Template) -> Iterator[LabelledStroke]:
    try:
        references = read_strokes(directory, template.label)
    except FileNotFoundError:
        return
    if len(references) != len(template.strokes):
        return
    points = np.concatenate([reference.points for reference in references])
    origin, size = points.min(axis=0), np.ptp(points, axis=0).max()
    for reference, stroke in zip(references, template.strokes, strict=True):
        offsets = (reference.points[[0, -1]] - origin) / size - stroke[[0, -1]] / TEMPLATE_SIZE
        # KanjiVG does not distinguish the upright left sweep consistently.
        symbols = reference.symbols.replace("\N{CJK STROKE SP}", "\N{CJK STROKE P}")
        chords = [complex(*(path[-1] - path[0])) for path in (reference.points, stroke)]
        is_parallel = abs(np.angle(chords[0] / chords[1], deg=True)) < _MAX_CHORD_ANGLE
        if symbols and is_parallel and abs(offsets).max() < _MAX_END_DISTANCE:
            yield LabelledStroke(template.label, stroke, symbols)


def _is_written_as_dot(stroke: Stroke, symbol: str) -> bool:
    """Return whether a stroke that is a sweep or a bend in Japan is a dot in the template."""
    length = compute_lengths(np.diff(stroke, axis=0)).sum() / TEMPLATE_SIZE
    return symbol in "㇏㇟㇄" and bool(length < _MAX_DOT_LENGTH)


def fit_prototypes(strokes: list[LabelledStroke]) -> None:
    strokes_by_symbol = defaultdict(list)
    for _, stroke, symbols in strokes:
        if symbols in NAME_BY_SYMBOL and not _is_written_as_dot(stroke, symbols):
            strokes_by_symbol[symbols].append(stroke)
    prototypes, labels = [], list[str]()
    for symbol, group in strokes_by_symbol.items():
        descriptors = describe_strokes(np.concatenate(group), np.cumsum([0, *map(len, group)]))
        count = round(_PROTOTYPES_PER_ROOT_SAMPLE * len(group) ** 0.5)
        count = max(count, min(len(group) // 2, _MIN_PROTOTYPE_COUNT))
        centroids, clusters = kmeans2(descriptors, count, minit="++", rng=0)
        # A cluster of one or two among many strokes is usually a mislabelled stroke.
        is_supported = np.bincount(clusters, minlength=count) >= min(5, 1 + len(group) // 20)
        prototypes.append(centroids[is_supported])
        labels += symbol * len(prototypes[-1])
    descriptors = np.concatenate(prototypes).astype(np.float16)
    np.savez_compressed(PROTOTYPES_PATH, descriptors=descriptors, symbols=labels)


def print_agreement(strokes: list[LabelledStroke]) -> None:
    errors, accepted_count = Counter[str](), 0
    for _, stroke, symbols in strokes:
        if (symbol := name_stroke(stroke).symbol or "?") not in symbols:
            errors[f"{symbols} as {symbol}"] += 1
        type_mask = find_accepting_types(approximate_stroke(stroke))
        accepted_count += any(
            type_mask >> bit & 1 and set(kind.symbols) & set(symbols)
            for bit, kind in enumerate(STROKE_TYPES)
        )
    print(f"{len(strokes):,} strokes of {len({char for char, *_ in strokes})} held-out characters")
    print(f"  accepted by the stroke type of their symbol: {accepted_count / len(strokes):.1%}")
    print(f"  named correctly: {1 - errors.total() / len(strokes):.1%}; {errors.most_common(8)}")


def main(work_directory: Path) -> None:
    directory, template_set = fetch_kanjivg(work_directory), load_bundled_templates()
    templates = {
        label: template_set.get_template(index)
        for index, label in enumerate(template_set.labels)
        if not label.isascii()
    }
    common = [char for char in templates if b"\xb0" <= char.encode("gb2312", "ignore") < b"\xd8"]
    held_out = set(common[::_HOLDOUT_PERIOD])
    strokes = [item for char in common for item in label_strokes(directory, templates[char])]
    extra = [
        LabelledStroke(entry[0], templates[entry[0]].strokes[int(entry[1:])], symbol)
        for symbol, entries in CHINESE_STROKES.items()
        for entry in entries.split()
    ]
    fit_prototypes([item for item in strokes if item.char not in held_out] + extra)
    print_agreement([item for item in strokes if item.char in held_out])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
