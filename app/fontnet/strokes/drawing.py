"""SVG figures of the stages of matching and of an explanation, for notebooks."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fontnet.core.markup import escape_markup
lazy from fontnet.glyphs.codec import format_shape_path
lazy from fontnet.strokes.explanation import Explanation

_PANEL_SIZE, _CAPTION_HEIGHT = 200, 24
_MARGIN = 0.1
"""Around a panel's lines, as a fraction of their extent."""
_LINE_WIDTH = 3.5
_GOLDEN_ANGLE = 137.5
"""Degrees of hue between consecutive lines, which keeps any few of them distinct."""
_GREY, _INK_COLOR = "#999", "#e6e6e6"


def draw_explanation_svg(explanation: Explanation, ink: bytes | None = None) -> str:
    """Return the strokes that were found beside their template, in corresponding colours.

    Missing strokes are dashed, ligatures are thin, and unexplained ink is grey. `ink` is an
    encoded shape in the explanation's coordinates, which is drawn underneath.
    """
    outline = format_shape_path(ink) if ink else ""
    found = [f'<path d="{outline}" fill="{_INK_COLOR}" fill-rule="evenodd"/>']
    found += [_draw_line(path, _GREY, "unexplained") for path in explanation.unexplained_segments]
    found += [
        _draw_line(path, "#444", "ligature", 'stroke-width="1.2"') for path in explanation.ligatures
    ]
    template, image_paths = [], [*explanation.unexplained_segments, *explanation.ligatures]
    for index, stroke in enumerate(explanation.strokes):
        color, title = _get_color(index), f"{stroke.symbol} {stroke.name}".strip()
        if stroke.image_path:
            image_paths.append(stroke.image_path)
            found.append(_draw_line(stroke.image_path, color, f"{title}: {stroke.score:.0%}"))
        dashes = "" if stroke.image_path else 'stroke-dasharray="2 7"'
        template.append(_draw_line(stroke.template_path, color, title, dashes))
    template_paths = [stroke.template_path for stroke in explanation.strokes]
    return _join_panels(
        [
            _draw_panel("Strokes found", found, image_paths),
            _draw_panel(f"Template of {explanation.label}", template, template_paths),
        ]
    )


def draw_lines_svg(caption: str, paths: Sequence[ArrayLike]) -> str:
    """Return one panel with each of `paths`, N × (x, y), in its own colour."""
    lines = [_draw_line(path, _get_color(index), str(index)) for index, path in enumerate(paths)]
    return _join_panels([_draw_panel(caption, lines, paths)])


def _get_color(index: int) -> str:
    return f"hsl({index * _GOLDEN_ANGLE % 360:.0f}, 70%, 42%)"


def _draw_line(path: ArrayLike, color: str, title: str, attributes: str = "") -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(path))
    return (
        f'<polyline points="{points}" stroke="{color}" vector-effect="non-scaling-stroke" '
        f"{attributes}><title>{escape_markup(title)}</title></polyline>"
    )


def _draw_panel(caption: str, elements: Iterable[str], paths: Sequence[ArrayLike]) -> str:
    """Return `elements` over a caption, scaled so that `paths` fill the panel."""
    points = np.concatenate(paths)
    size = max(np.ptp(points, axis=0).max(), 1) * (1 + 2 * _MARGIN)
    left, top = (points.min(axis=0) + points.max(axis=0) - size) / 2
    return (
        f'<svg width="{_PANEL_SIZE}" height="{_PANEL_SIZE}" '
        f'viewBox="{left:.1f} {top:.1f} {size:.1f} {size:.1f}" fill="none" '
        f'stroke-width="{_LINE_WIDTH}" stroke-linecap="round" stroke-linejoin="round">'
        f'{"".join(elements)}</svg><text x="{_PANEL_SIZE / 2}" y="{_PANEL_SIZE + 12}" '
        f'text-anchor="middle" font-family="sans-serif" font-size="13">'
        f"{escape_markup(caption)}</text>"
    )


def _join_panels(panels: Sequence[str]) -> str:
    groups = "".join(
        f'<g transform="translate({index * _PANEL_SIZE})">{panel}</g>'
        for index, panel in enumerate(panels)
    )
    width, height = len(panels) * _PANEL_SIZE, _PANEL_SIZE + _CAPTION_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}"><rect width="100%" height="100%" fill="white"/>'
        f"{groups}</svg>"
    )
