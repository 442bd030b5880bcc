import numpy as np
import pytest

from fontnet.strokes.bundled import load_bundled_prefilter, load_bundled_templates
from fontnet.strokes.prefilter import describe_image, estimate_slant
from tests.support.images import HAN_STROKES, SYMBOL_STROKES, draw_strokes


def test_slant_estimate_follows_climbing_horizontals_and_leaning_verticals():
    y, x = np.indices((200, 200), np.float32)
    rise, lean = estimate_slant(np.sin((y + 0.3 * x) / 3))
    assert (rise, lean) == pytest.approx((-0.3, 0), abs=0.04)
    assert estimate_slant(np.sin((x - 0.2 * y) / 3)) == pytest.approx((0, 0.2), abs=0.04)


def test_descriptor_depends_on_the_shape_more_than_on_margin_darkness_and_width():
    thin, thick = (draw_strokes(HAN_STROKES, stroke_width=width) for width in (2, 6))
    descriptor, other = describe_image(thin), describe_image(draw_strokes(SYMBOL_STROKES["kite"]))
    assert describe_image(np.pad(thin / 2, (3, 40))) == pytest.approx(descriptor, abs=1e-3)
    assert 1 - describe_image(thick) @ descriptor < (1 - other @ descriptor) / 3


def test_every_template_label_has_a_prototype():
    assert set(load_bundled_prefilter().labels) == set(load_bundled_templates().labels)


def test_shortlist_is_limited_to_the_script():
    prefilter, coverage = load_bundled_prefilter(), draw_strokes(HAN_STROKES)
    assert "阿" in prefilter.select_labels(coverage, "auto")
    assert not any(map(str.isascii, prefilter.select_labels(coverage, "han", 20_000)))
    assert len(prefilter.select_labels(coverage, "latin", 100)) == 62
