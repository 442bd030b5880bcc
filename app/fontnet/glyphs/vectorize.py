"""Tracing smooth quadratic outlines around the positive part of a scalar field."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from fontTools.pens.svgPathPen import SVGPathPen
from numpy.typing import NDArray

type Contour = list[tuple[float, float, bool]]
"""TrueType's form: x, y, and whether the point is on the curve."""

_UPSAMPLING = 4
_PADDING = 2
_TOLERANCE_PIXELS = 0.65
_MIN_AREA_PIXELS = 1.0
_MIN_SMOOTH_COSINE = np.cos(np.radians(42))
"""A vertex that turns by more than this angle is a corner."""


def trace_field(field: NDArray[np.float32]) -> list[Contour]:
    """Return the contours of `field > 0`, in pixels with y downwards.

    Holes wind in the opposite direction to the contours that contain them.
    """
    padded = np.pad(field, _PADDING, constant_values=-1)
    fine = cv2.resize(padded, None, fx=_UPSAMPLING, fy=_UPSAMPLING, interpolation=cv2.INTER_LINEAR)
    borders, _ = cv2.findContours((fine > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    polygons = (
        cv2.approxPolyDP(border, _TOLERANCE_PIXELS * _UPSAMPLING, True)[::-1, 0]
        for border in borders
        if cv2.contourArea(border) > _MIN_AREA_PIXELS * _UPSAMPLING**2
    )
    return [
        _smooth_polygon((polygon + 0.5) / _UPSAMPLING - _PADDING)
        for polygon in polygons
        if len(polygon) > 2
    ]


def _smooth_polygon(polygon: NDArray[np.float64]) -> Contour:
    """Keep the corners of an N × 2 polygon, and make each other vertex a curve's control point."""
    sides = np.roll(polygon, -1, axis=0) - polygon
    outgoing_lengths = np.linalg.norm(sides, axis=1, keepdims=True)
    incoming_lengths = np.roll(outgoing_lengths, 1, axis=0)
    outgoing = sides / outgoing_lengths
    incoming = np.roll(outgoing, 1, axis=0)
    smooth_mask = (incoming * outgoing).sum(axis=1) > _MIN_SMOOTH_COSINE
    # A curve takes little of a side that is far longer than the other, so stems stay straight.
    radii = np.minimum(outgoing_lengths, incoming_lengths)
    starts = polygon - incoming * np.minimum(radii, incoming_lengths / 2)
    ends = polygon + outgoing * np.minimum(radii, outgoing_lengths / 2)
    contour: Contour = []
    for start, vertex, end, is_smooth in zip(
        starts.tolist(), polygon.tolist(), ends.tolist(), smooth_mask, strict=True
    ):
        if is_smooth and (
            not contour or abs(start[0] - contour[-1][0]) + abs(start[1] - contour[-1][1]) > 1e-6
        ):
            contour.append((start[0], start[1], True))
        contour.append((vertex[0], vertex[1], not is_smooth))
        if is_smooth:
            contour.append((end[0], end[1], True))
    return contour


def draw_contours(contours: Iterable[Contour], pen: Any) -> None:
    """Draw `contours` into a fontTools pen."""
    for first, *points in contours:
        pen.moveTo(first[:2])
        control = None
        for x, y, is_on_curve in points:
            if is_on_curve and control:
                pen.qCurveTo(control, (x, y))
            elif is_on_curve:
                pen.lineTo((x, y))
            control = None if is_on_curve else (x, y)
        pen.closePath()


def format_svg_path(contours: Iterable[Contour]) -> str:
    """Return `contours` as SVG path data, to a tenth of a unit."""
    pen = SVGPathPen(None, ntos="{:.1f}".format)
    draw_contours(contours, pen)
    return str(pen.getCommands())
