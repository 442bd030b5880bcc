"""The named instances of a variable font, with distinct style names and traits on CSS's scales.

Older variable fonts use `wght` and `wdth` axes on scales of their own, such as stem widths in
font units, and repeat one style name at several widths.
"""

import struct
from collections import defaultdict
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import uharfbuzz as hb

from fontnet.fonts.freetype_face import FontFace
from fontnet.fonts.name_table import NameId, clean_name
from fontnet.glyphs.model import Traits
from fontnet.glyphs.style_names import NORMAL_WIDTH, parse_weight, parse_width

_WEIGHT_RANGE, _WIDTH_RANGE, _MAX_SLANT = (50, 1000), (25, 300), 60
_MAX_WEIGHT_DISAGREEMENT = 100
"""A `wght` axis is on its own scale if its instances are typically this far from their names."""
_MAX_PRIVATE_WEIGHT = 250
"""It is also if it ends below this, unless its instances' names agree with it."""
_WIDTH_SAMPLE = "HOTno"
_STAT_SINGLE_AXIS_FORMATS = (1, 2, 3)


class Instance(NamedTuple):
    """A static font has one instance, with no coordinates."""

    coordinates: tuple[float, ...]
    declared_style: str
    """As the font names it. Part of the face's id."""
    style: str
    """Distinct among the font's instances."""


def list_instances(font: FontFace) -> list[Instance]:
    """Return the named instances of `font`, or its default instance if it names none."""
    default_style = (
        font.names.get_name(NameId.TYPOGRAPHIC_STYLE, NameId.STYLE)
        or clean_name(font.face.style_name)
        or "Regular"
    )
    locations_by_style: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    entries = []
    for record in font.shaper.face.named_instances if font.shaper else ():
        style = font.names.get_name(record.subfamily_name_id) or default_style
        if (coordinates := tuple(record.design_coords)) not in locations_by_style[style]:
            locations_by_style[style].append(coordinates)
            entries.append((coordinates, style))
    instances = [
        Instance(location, style, _qualify_style(font, style, location, locations_by_style[style]))
        for location, style in entries
    ]
    return instances or [Instance((), default_style, default_style)]


def _qualify_style(
    font: FontFace, style: str, location: tuple[float, ...], same_style: list[tuple[float, ...]]
) -> str:
    """Prefix `style` with what distinguishes `location` from the others of that name."""
    if len(same_style) == 1 or not font.shaper:
        return style
    axes = font.shaper.face.axis_infos
    # The weight is what a style name states, so it is the last resort.
    varying = [axis for axis in axes if len({other[axis.axis_index] for other in same_style}) > 1]
    others = [axis for axis in varying if axis.tag != "wght"]
    if len({tuple(n[axis.axis_index] for axis in others) for n in same_style}) == len(same_style):
        varying = others
    labels = []
    for axis in varying:
        value = location[axis.axis_index]
        if value == axis.default_value:
            continue
        label = _find_stat_name(font, axis.tag, value)
        if not label and axis.tag == "wdth":
            label = _label_width(font, axis, location, same_style)
        labels.append(label or f"{font.names.get_name(axis.name_id) or axis.tag} {value:g}")
    return " ".join([*labels, style])


def _find_stat_name(font: FontFace, axis_tag: str, value: float) -> str:
    """Return the name that the STAT table gives to one value of an axis, or ""."""
    stat = font.tables["STAT"]
    with suppress(struct.error):
        axis_size, _, axes_start, value_count, values_start = struct.unpack_from(">HHIHI", stat, 4)
        for offset in struct.unpack_from(f">{value_count}H", stat, values_start):
            kind, axis, _, name_id, fixed = struct.unpack_from(">4Hi", stat, values_start + offset)
            if (
                kind in _STAT_SINGLE_AXIS_FORMATS
                and stat.startswith(axis_tag.encode(), axes_start + axis * axis_size)
                and abs(fixed / 65536 - value) < 0.001
            ):
                return font.names.get_name(name_id)
    return ""


def _label_width(
    font: FontFace,
    axis: hb.OTVarAxisInfo,
    location: tuple[float, ...],
    same_style: list[tuple[float, ...]],
) -> str:
    """Return "Condensed" or "Expanded", or "" if that would describe two of `same_style`."""
    index = axis.axis_index
    is_above = location[index] > axis.default_value
    values = {other[index] for other in same_style} - {axis.default_value}
    if sum((value > axis.default_value) == is_above for value in values) > 1:
        return ""
    reference = (*location[:index], axis.default_value, *location[index + 1 :])
    is_narrower = _sum_advances(font, location) < _sum_advances(font, reference)
    return "Condensed" if is_narrower else "Expanded"


def _sum_advances(font: FontFace, location: tuple[float, ...]) -> int:
    assert font.shaper
    shaper = hb.Font(font.shaper.face)
    shaper.set_var_coords_design(list(location))
    glyphs = [font.character_map.get(ord(char), 0) for char in _WIDTH_SAMPLE]
    return sum(map(shaper.get_glyph_h_advance, [*filter(None, glyphs)] or range(1, 64)))


def find_private_axes(font: FontFace, instances: list[Instance]) -> set[str]:
    """Return which of the font's `wght` and `wdth` axes are not on CSS's scales."""
    private_axes = set()
    for axis in font.shaper.face.axis_infos if font.shaper else ():
        if axis.tag == "wght":
            errors = [
                abs(instance.coordinates[axis.axis_index] - weight)
                for instance in instances
                if instance.coordinates and (weight := parse_weight(instance.style))
            ]
            ends_low = axis.max_value < _MAX_PRIVATE_WEIGHT
            if median(errors) > _MAX_WEIGHT_DISAGREEMENT if errors else ends_low:
                private_axes.add(axis.tag)
        if axis.tag == "wdth" and (
            axis.min_value < _WIDTH_RANGE[0] or axis.max_value > _WIDTH_RANGE[1]
        ):
            private_axes.add(axis.tag)
    return private_axes


def read_declared_traits(font: FontFace, style: str, private_axes: set[str]) -> Traits:
    """Return the traits that the selected instance, named `style`, declares."""
    if not font.shaper:
        return Traits(monospace=font.face.is_fixed_width)
    weight, width, slant = (
        font.shaper.get_style_value(tag)
        for tag in (hb.StyleTag.WEIGHT, hb.StyleTag.WIDTH, hb.StyleTag.SLANT_ANGLE)
    )
    if "wght" in private_axes:
        weight = parse_weight(style) or 0
    if "wdth" in private_axes:
        width = parse_width(style) or NORMAL_WIDTH
    return Traits(
        round(weight) if _WEIGHT_RANGE[0] <= weight <= _WEIGHT_RANGE[1] else None,
        round(width, 1) if _WIDTH_RANGE[0] <= width <= _WIDTH_RANGE[1] else None,
        round(-slant, 1) + 0.0 if abs(slant) <= _MAX_SLANT else None,
        font.face.is_fixed_width,
    )
