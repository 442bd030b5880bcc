"""Start-up time, the time to map a new character, and frame times, in headless Chromium.

python -m benchmarks.speed.browser [--nodes N] [--frames-only]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.fixtures import PAPER_SIZE, write_collection
from benchmarks.measurement import describe_machine
from benchmarks.server import run_server

OFFLINE_FLAGS = ["--disable-background-networking"]
# Without vsync, the time between frames is the whole of a frame's work, rasterization included.
UNTHROTTLED_FLAGS = ["--disable-frame-rate-limit", "--disable-gpu-vsync"]

WARM_UP_SCRIPT = "import fontnet, fontnet.api.warmup as w; w.warm_up(fontnet.Collection())"

RECORD_FRAMES = 'addEventListener("rendered", (event) => (window.lastFrame = event.detail), true)'

WAIT_FOR_MAP = """async (text) => {
  while (window.lastFrame?.scene.graph.text !== text)
    await new Promise((resolve) => setTimeout(resolve, 5));
}"""

WAIT_FOR_WARM_UP = """async () => {
  do await new Promise((resolve) => setTimeout(resolve, 2000));
  while ((await (await fetch("api/warmup")).json()).length || !lastFrame.scene.categories);
}"""

MEASURE_FRAME_TIMES = """async (gestureName) => {
  const FRAME_COUNT = 240;
  const [map, range] = ["map", "td-range"].map((id) => document.getElementById(id));
  const dispatchMouse = (type, clientX, clientY) =>
    map.dispatchEvent(new MouseEvent(type, { clientX, clientY, view: window, bubbles: true }));
  const gestures = {
    threshold(frame) {
      range.value = (range.max * frame) / FRAME_COUNT;
      range.dispatchEvent(new Event("input"));
    },
    pan(frame) {
      if (frame === 0) dispatchMouse("mousedown", 700, 450);
      const [dx, dy] = [400 * Math.sin(frame / 38.2), 250 * Math.sin(frame / 19.1)];
      dispatchMouse("mousemove", 700 + dx, 450 + dy);
      if (frame === FRAME_COUNT - 1) dispatchMouse("mouseup", 700, 450);
    },
    zoom(frame) {
      const options = { deltaY: frame < 150 ? -14 : 14, clientX: 640, clientY: 400, bubbles: true };
      map.dispatchEvent(new WheelEvent("wheel", options));
    },
  };
  const timesMs = [];
  for (let frame = 0; frame < FRAME_COUNT; frame++) {
    const startTime = performance.now();
    gestures[gestureName](frame);
    await new Promise(requestAnimationFrame);
    timesMs.push(performance.now() - startTime);
  }
  return timesMs;
}"""


@contextmanager
def open_explorer(
    browser: Browser, environment: dict[str, str], *arguments: object, pixel_ratio: int = 1
) -> Iterator[tuple[Page, float]]:
    """Start a server and open its map. Yield the page and the seconds to its first frame."""
    with browser.new_page(
        viewport={"width": 1440, "height": 900}, device_scale_factor=pixel_ratio
    ) as page:
        page.add_init_script(RECORD_FRAMES)
        start_time = time.perf_counter()
        with run_server(*arguments, env=environment) as address:
            page.goto(address)
            page.evaluate(WAIT_FOR_MAP, "A")
            yield page, time.perf_counter() - start_time


def measure_new_character(page: Page, char: str) -> float:
    start_time = time.perf_counter()
    page.fill("#text", char)
    page.press("#text", "Enter")
    page.evaluate(WAIT_FOR_MAP, char)
    return time.perf_counter() - start_time


def report_start_times(browser: Browser) -> None:
    """The first start has an empty cache, and the second finds every kernel compiled."""
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"FONTNET_CACHE": cache_directory}
        for run_name, chars in (("first", "Qk"), ("second", "gRse5")):
            with open_explorer(browser, environment) as (page, seconds):
                byte_count = page.evaluate(
                    "d3.sum(performance.getEntries(), (e) => e.transferSize)"
                )
                print(f"{run_name} start: {seconds:.2f} s to the map, {byte_count / 1000:.0f} kB")
                if run_name == "second":
                    page.evaluate(WAIT_FOR_WARM_UP)
                times = [f"{char} {measure_new_character(page, char):.2f}" for char in chars]
                print(f"  seconds for a new character: {', '.join(times)}")
                print(f"  for a cached one: {measure_new_character(page, 'A'):.2f}")
            subprocess.run([sys.executable, "-c", WARM_UP_SCRIPT], env=environment, check=True)


def report_frame_times(browser: Browser, node_count: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "synthetic.fontnet")
        write_collection(path, node_count)
        for pixel_ratio in (1, 2):
            with open_explorer(browser, {**os.environ}, path, pixel_ratio=pixel_ratio) as (page, _):
                page.evaluate(WAIT_FOR_WARM_UP)
                for gesture in ("threshold", "pan", "zoom"):
                    times_ms = page.evaluate(MEASURE_FRAME_TIMES, gesture)
                    median, p95, maximum = np.percentile(times_ms, [50, 95, 100])
                    print(
                        f"{node_count:,} nodes, pixel ratio {pixel_ratio}, {gesture}: median"
                        f" {median:.1f} ms, 95th percentile {p95:.1f} ms, maximum {maximum:.1f} ms"
                    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=PAPER_SIZE)
    parser.add_argument("--frames-only", action="store_true")
    options = parser.parse_args()
    print(describe_machine())
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        launch = playwright.chromium.launch
        if not options.frames_only:
            report_start_times(launch(executable_path=path, args=OFFLINE_FLAGS))
        browser = launch(executable_path=path, args=OFFLINE_FLAGS + UNTHROTTLED_FLAGS)
        report_frame_times(browser, options.nodes)


if __name__ == "__main__":
    main()
