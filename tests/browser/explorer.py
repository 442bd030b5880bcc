"""Driving the page, and reading what its canvas shows."""

import base64
import json
import math
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

TIMEOUT_MS = 120_000  # The first use of a kernel compiles it.
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

_RECORD_FRAMES = 'addEventListener("rendered", (event) => (window.lastFrame = event.detail), true)'

_WAIT_FOR_MAP = """async ([text, timeoutMs]) => {
  const deadline = performance.now() + timeoutMs;
  for (let idleFrameCount = 0; idleFrameCount < 3; ) {
    if (performance.now() > deadline) throw new Error("the map did not become idle");
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const [frame, map] = [window.lastFrame, document.getElementById("map")];
    const isLoaded = frame?.isComplete && frame.scene.categories;
    const isReady = isLoaded && (!text || frame.scene.graph.text === text);
    const isIdle = isReady && frame.projection.pixelRatio === devicePixelRatio && !map.__transition;
    idleFrameCount = isIdle && map.ariaBusy !== "true" ? idleFrameCount + 1 : 0;
    if (!isReady) await new Promise((resolve) => setTimeout(resolve, 50));
  }
}"""

_READ_LABELS = """() => {
  const { scene, boxes, projection: { pixelRatio } } = window.lastFrame;
  const mapTop = document.getElementById("map").getBoundingClientRect().top;
  return JSON.stringify(boxes.map(({ node, x, y, width, height }) => ({
    id: scene.graph.ids[node], hue: scene.hues[node], left: x, top: y, width, height,
    x: (x + width / 2) / pixelRatio, y: (y + height / 2) / pixelRatio + mapTop,
  })));
}"""

_DROP_FILES = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of Object.entries(files)) {
    const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
    dataTransfer.items.add(new File([bytes], name));
  }
  dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""

_SET_PARAMETERS = """(parameters) => {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(parameters)) query.set(name, value);
  history.pushState(null, "", `?${query}`);
  dispatchEvent(new PopStateEvent("popstate"));
}"""


class Explorer:
    def __init__(self, page, address, query):
        self.page, self.address, self.errors, self.requests = page, address, [], []
        self.panel = page.locator("#panel")
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", self._record_console_error)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.add_init_script(_RECORD_FRAMES)
        page.goto(f"{address}?{query}")

    def _record_console_error(self, entry):
        if entry.type == "error":
            self.errors.append(f"{entry.text} ({entry.location['url']})")

    def wait_for_map(self, text=None):
        """Wait until the map, of `text` if that is given, is completely drawn and not moving."""
        self.page.evaluate(_WAIT_FOR_MAP, [text, TIMEOUT_MS])

    def wait_until_loaded(self):
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def read_labels(self, text=None):
        """Return the labels on the map: `x` and `y` in page pixels, and a box in device pixels."""
        self.wait_for_map(text)
        return json.loads(self.page.evaluate(_READ_LABELS))

    def read_label_ids(self, text=None):
        return {label["id"] for label in self.read_labels(text)}

    def click_nearest_label(self, x, y):
        """Return the face id of the label that was clicked."""
        label = min(self.read_labels(), key=lambda item: math.dist((item["x"], item["y"]), (x, y)))
        self.page.mouse.click(label["x"], label["y"])
        return label["id"]

    def click_menu_item(self, name):
        self.page.get_by_role("button", name="Explore").click()
        self.page.locator("#menu").get_by_role("button", name=name).click()

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click_button(self, name):
        self.get_button(name).click()

    def download_file(self, button_name):
        with self.page.expect_download() as download:
            self.click_button(button_name)
        return download.value.path().read_bytes()

    def drop_files(self, data_by_name):
        encoded = {name: base64.b64encode(data).decode() for name, data in data_by_name.items()}
        self.page.evaluate(_DROP_FILES, encoded)

    def drop_directory(self, path):
        drag_data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        devtools = self.page.context.new_cdp_session(self.page)
        for event_type in ("dragEnter", "dragOver", "drop"):
            event = {"type": event_type, "x": 300, "y": 300, "data": drag_data}
            devtools.send("Input.dispatchDragEvent", event)

    def upload_image(self, data, mime_type="image/png"):
        file = {"name": "image", "mimeType": mime_type, "buffer": data}
        self.page.set_input_files("#image-input", file)

    def set_url_parameters(self, **parameters):
        """Change the URL without loading the page, as Back and Forward do."""
        self.page.evaluate(_SET_PARAMETERS, parameters)

    def read_url_parameter(self, name):
        self.page.wait_for_timeout(250)  # The page debounces its URL updates.
        return parse_qs(urlsplit(self.page.evaluate("location.href")).query).get(name, [None])[0]

    def fetch_json(self, path, **parameters):
        response = self.page.request.get(f"{self.address}api/{path}", params=parameters)
        assert response.ok, response.text()
        return response.json()

    def expect_errors(self, text):
        """Assert that errors were logged, and that each contains `text`."""
        assert self.errors
        assert all(text in error for error in self.errors), self.errors
        self.errors.clear()
