"""The map's own rasterizers, against the browser's canvas."""

import numpy as np
import pytest

SIZE = 48
PRELUDE = f"""
  const {{ rasterizePolygons }} = await import("./static/lib/coverage.js");
  const {{ Framebuffer, packColor }} = await import("./static/lib/framebuffer.js");
  const {{ flattenPathData }} = await import("./static/lib/svg_path.js");
  const size = {SIZE};
  const context = new OffscreenCanvas(size, size).getContext("2d");
  const readChannel = ({{ data }}, channel) => [...data.filter((_, i) => i % 4 === channel)];
  const readReference = () => readChannel(context.getImageData(0, 0, size, size), 3);
"""
FILL_PATH = """
  context.fill(new Path2D(value));
  const placement = { scale: 1, offsetX: 0, offsetY: 0 };
  return [[...rasterizePolygons(flattenPathData(value), size, size, placement)], readReference()];
"""
DRAW_LINE = """
  const [x0, y0, x1, y1, lineWidth] = value;
  const framebuffer = new Framebuffer(size, size);
  framebuffer.drawLine(x0, y0, x1, y1, lineWidth, packColor("white"), 1);
  context.lineWidth = lineWidth;
  context.stroke(new Path2D(`M${x0} ${y0} ${x1} ${y1}`));
  return [readChannel(framebuffer.imageData, 1), readReference()];
"""
PATHS = [
    "M4 4V44H44V4ZM12.5 12.5H30.2V35H12.5Z",
    "M3.3 40Q24 -20 45 41.5Q24 20 3.3 40Z",
    "M5 24C5 0 43 0 43 24C43 48 5 48 5 24Z",
    "M0 47 48 45.5 30.1 0.4 29.7 30Z",
    "M4 20H44V28H4ZM20 4H28V44H20Z",
]


@pytest.fixture(scope="module")
def measure_error(browser, address):
    """A function that returns the summed difference from the canvas, relative to the drawn area."""
    with browser.new_page() as page:
        page.goto(f"{address}docs")
        page.add_script_tag(url="static/vendor/d3.min.js")

        def compare_coverage(script, value):
            source = f"async (value) => {{ {PRELUDE} {script} }}"
            actual, expected = np.array(page.evaluate(source, value))
            return np.abs(actual - expected).sum() / expected.sum()

        yield compare_coverage


@pytest.mark.parametrize("path_data", PATHS)
def test_a_path_is_filled_as_a_canvas_fills_it(measure_error, path_data):
    assert measure_error(FILL_PATH, path_data) < 0.04


def test_a_line_is_drawn_and_clipped_as_a_canvas_does_it(measure_error):
    rng = np.random.default_rng(0)
    for angle in rng.uniform(0, 2 * np.pi, 12):
        middle = rng.uniform(8, SIZE - 8, 2)
        offset = rng.uniform(100, 5000) * np.array([np.cos(angle), np.sin(angle)])
        line = [*middle - offset, *middle + offset, rng.uniform(2, 6)]
        assert measure_error(DRAW_LINE, [*map(float, line)]) < 0.08, line
