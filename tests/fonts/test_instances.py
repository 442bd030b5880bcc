import pytest
from fontTools.otlLib.builder import buildStatTable
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from fontTools.varLib.featureVars import addFeatureVariations

from fontnet.fonts.reader import read_font
from tests.support.fonts import make_builder, make_letters, save_font


def make_variable_builder(axes, instances):
    """Every advance shrinks towards the maximum of the last axis."""
    builder = make_builder(make_letters(), "Vary")
    tags = [axis[0] for axis in axes]
    builder.setupFvar(
        axes,
        [
            {"stylename": style, "location": dict(zip(tags, values, strict=True))}
            for style, *values in instances
        ],
    )
    variations = {}
    for char, contours in make_letters().items():
        deltas = [(0, 0)] * (4 * len(contours) + 1) + [(-100, 0), (0, 0), (0, 0)]
        variations[f"u{ord(char):04X}"] = [TupleVariation({tags[-1]: (0, 1, 1)}, deltas)]
    builder.setupGvar(variations)
    return builder


def read_faces(builder):
    return [parsed.face for parsed in read_font(save_font(builder), "A", "")]


@pytest.mark.parametrize(
    ("values", "expected"),
    [((58, 90, 151), [300, 400, 700]), ((0.5, 1, 2), [300, 400, 700]), ((310, 420, 690), None)],
)
def test_a_weight_axis_on_its_own_scale_gives_the_weights_that_are_named(values, expected):
    instances = zip(("Light", "Regular", "Bold"), values, strict=True)
    faces = read_faces(make_variable_builder([("wght", *values, "Weight")], instances))
    assert [face.traits.weight for face in faces] == (expected or list(values))


def test_repeated_style_names_are_distinguished_by_width():
    axes = [("wght", 94, 95, 128, "Weight"), ("wdth", 0, 0, 100, "Width")]
    instances = [("Regular", 95, 0), ("Bold", 128, 0), ("Regular", 94, 100), ("Bold", 128, 100)]
    faces = read_faces(make_variable_builder(axes, instances))
    assert [(face.style, face.traits.width) for face in faces] == [
        ("Regular", 100),
        ("Bold", 100),
        ("Condensed Regular", 75),
        ("Condensed Bold", 75),
    ]


def test_repeated_style_names_are_distinguished_by_stat_names_or_axis_values():
    instances = [("Bold", 12), ("Bold", 36), ("Bold", 72)]
    builder = make_variable_builder([("opsz", 12, 12, 72, "Size")], instances)
    values = [{"value": 72, "name": "Display"}]
    buildStatTable(builder.font, [{"tag": "opsz", "name": "Size", "values": values}])
    assert [face.style for face in read_faces(builder)] == ["Bold", "Size 36 Bold", "Display Bold"]


@pytest.mark.parametrize("feature", ["rvrn", "rclt"])
def test_an_instance_has_the_glyphs_that_its_variations_substitute(feature):
    builder = make_variable_builder([("ital", 0, 0, 1, "Italic")], [("Roman", 0), ("Italic", 1)])
    addFeatureVariations(builder.font, [([{"ital": (0.5, 1)}], {"u0041": "u004C"})], feature)
    roman, italic = read_font(save_font(builder), "AL", "")
    assert roman.glyphs["A"] != roman.glyphs["L"]
    assert italic.glyphs["A"] == italic.glyphs["L"]
