import json
import math

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from fontnet.glyphs.codec import decode_shapes
from tests.browser.explorer import PHONE

READ_LABEL_PIXELS = """() => {
  const context = document.getElementById("canvas").getContext("2d");
  const boxes = window.lastFrame.boxes;
  return JSON.stringify(boxes.map(({ x, y, width, height }) =>
    [...context.getImageData(x, y, width, height).data.filter((_, index) => index % 4 === 1)]));
}"""
DRAW_BLACK_ON_WHITE = """async () => {
  const { setState, state } = await import("./static/store/store.js");
  const { Framebuffer } = await import("./static/lib/framebuffer.js");
  Framebuffer.prototype.drawLine = () => {};
  const hues = state.theme.hues.map(() => "black");
  setState({ theme: { ...state.theme, background: "white", singleton: "black", hues } });
}"""


def count_overlaps(labels):
    low = np.array([[label["left"], label["top"]] for label in labels])
    high = low + np.array([[label["width"], label["height"]] for label in labels])
    return ((low[:, None] < high) & (low < high[:, None])).all(axis=2).sum() - len(labels)


def test_two_clicks_show_the_path_between_two_fonts(open_explorer, bundled):
    explorer = open_explorer()
    expect(explorer.panel).to_be_hidden()
    source = explorer.click_nearest_label(400, 300)
    expect(explorer.panel.locator(".font-heading")).to_contain_text(bundled.face(source).family)
    target = explorer.click_nearest_label(600, 550)
    buttons = explorer.page.locator("#strip-steps button")
    names = [bundled.face(node).name for node in bundled.network("A").path(source, target).nodes]
    expect(buttons.last).to_have_attribute("title", names[-1])
    assert buttons.count() < len(names)
    explorer.click_button("Every step")
    assert buttons.evaluate_all("buttons => buttons.map((button) => button.title)") == names


@pytest.mark.parametrize(
    ("query", "options"),
    [("", {}), ("text=Rag", {}), ("collapsed=true", {}), ("", PHONE)],
    ids=["letter", "word", "collapsed", "phone"],
)
def test_labels_never_overlap_and_zooming_in_only_adds(open_explorer, query, options):
    explorer = open_explorer(query, **options)
    if "collapsed" in query:
        explorer.page.wait_for_function("() => window.lastFrame.scene.collapsed")
    before = explorer.read_labels()
    explorer.click_button("Zoom in")
    after = explorer.read_labels()
    after_ids = {label["id"] for label in after}
    assert (count_overlaps(before), count_overlaps(after)) == (0, 0)
    assert after_ids - {label["id"] for label in before}
    center = np.mean([[label["x"], label["y"]] for label in before], axis=0)
    central_ids = {item["id"] for item in before if math.dist(center, (item["x"], item["y"])) < 80}
    assert "collapsed" in query or set() < central_ids <= after_ids


def test_the_map_draws_each_glyph_at_the_screen_resolution(open_explorer, bundled):
    explorer = open_explorer(device_scale_factor=2)
    explorer.page.evaluate(DRAW_BLACK_ON_WHITE)
    labels, glyphs = explorer.read_labels(), bundled.read_char_glyphs("A")
    assert {label["height"] for label in labels} == {36}
    bitmaps = decode_shapes([glyphs[label["id"]].shape for label in labels]).astype(np.float32)
    expected = [cv2.resize(bitmap, (36, 36), interpolation=cv2.INTER_AREA) for bitmap in bitmaps]
    greens = np.reshape(json.loads(explorer.page.evaluate(READ_LABEL_PIXELS)), (-1, 36, 36))
    assert np.abs(1 - greens / 255 - expected).mean(axis=(1, 2)).max() < 0.03


def test_the_collapsed_tree_shows_typical_fonts_and_opens_a_cluster(open_explorer, bundled):
    explorer = open_explorer("td=0.4567&centrality=eccentricity")
    explorer.click_button("Collapse the clusters")
    explorer.page.wait_for_function("() => window.lastFrame.scene.collapsed")
    clusters = bundled.network("A").clusters(0.4567, "eccentricity")
    labels = {label["id"]: label for label in explorer.read_labels()}
    assert set(labels) <= {cluster.typical for cluster in clusters}
    label = labels[clusters[0].typical]
    explorer.click_nearest_label(label["x"], label["y"])
    alias_counts = {
        node["id"]: len(node["aliases"]) for node in explorer.fetch_json("network")["nodes"]
    }
    face_count = sum(1 + alias_counts[member] for member in clusters[0].members)
    expect(explorer.panel).to_contain_text(f"{clusters[0].size:,} shapes from {face_count:,} fonts")
    assert explorer.read_label_ids() <= set(clusters[0].members)

    other_id = clusters[1].typical
    explorer.set_url_parameters(view="font", font=other_id)
    explorer.click_button("Zoom to it")
    assert {other_id} < explorer.read_label_ids()


def test_the_filter_applies_to_the_map_to_collapse_and_to_nearest_fonts(
    open_explorer, face_id_by_name
):
    explorer = open_explorer("td=0.8")
    explorer.click_menu_item("Filter")
    explorer.click_button("Fixed")
    explorer.click_button("Slanted")
    faces = explorer.fetch_json("faces", pitch="monospace", slant="slanted")["faces"]
    node_ids = {
        face["id"]: node["id"]
        for node in explorer.fetch_json("network")["nodes"]
        for face in [node, *node["aliases"]]
    }
    expected_ids = [node_ids[face["id"]] for face in faces if face["id"] in node_ids]
    expect(explorer.panel).to_contain_text(f"{len(expected_ids)} fonts")
    explorer.page.wait_for_load_state("networkidle")
    assert set() < explorer.read_label_ids() <= set(expected_ids)

    explorer.click_button("Collapse the clusters")
    explorer.page.wait_for_function("() => window.lastFrame.scene.collapsed")
    assert set() < explorer.read_label_ids() <= set(expected_ids)

    explorer.set_url_parameters(view="font", font=face_id_by_name("Nunito Bold"))
    names = explorer.panel.locator(".nearest-fonts .row-name span")
    expect(names).to_have_count(6)
    assert set(names.all_inner_texts()) <= {face["name"] for face in faces}


def test_a_new_text_keeps_the_selection_and_the_url_keeps_the_camera(
    open_explorer, face_id_by_name
):
    face_id = face_id_by_name("Nunito Bold")
    explorer = open_explorer(f"view=font&font={face_id}")
    explorer.page.fill("#text", "Rag")
    assert face_id in explorer.read_label_ids("Rag")
    explorer.click_button("Zoom to it")
    before = explorer.read_label_ids()
    assert explorer.read_url_parameter("camera")
    explorer.page.reload()
    expect(explorer.panel).to_contain_text("Nunito Bold")
    assert len(before ^ explorer.read_label_ids("Rag")) <= 2


def test_dismissing_an_error_after_a_reload_shows_the_default_map(open_explorer):
    explorer = open_explorer("text=永", has_map=False)
    expect(explorer.page.get_by_role("alert")).to_contain_text("“永”")
    explorer.click_button("Dismiss")
    assert len(explorer.read_labels("A")) > 100


def test_the_keyboard_alone_selects_fonts(open_explorer):
    explorer = open_explorer()
    page = explorer.page
    page.focus("#map")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    name = page.inner_text("#announcer").split(",")[0]
    expect(page.locator(".font-heading h3")).to_contain_text(name)
    page.keyboard.press("/")
    page.keyboard.type("nunito black")
    page.keyboard.press("Enter")
    expect(page.locator("#strip-title")).to_have_text(f"{name} to Nunito Black")
    page.keyboard.press("Escape")
    expect(explorer.panel).to_be_hidden()


def test_a_tap_selects_a_font_on_a_phone(open_explorer, bundled):
    explorer = open_explorer(**PHONE)
    label = explorer.read_labels()[0]
    explorer.page.touchscreen.tap(label["x"], label["y"])
    expect(explorer.panel).to_contain_text(bundled.face(label["id"]).family)


def test_the_theme_follows_the_system_until_it_is_switched(open_explorer):
    explorer = open_explorer(color_scheme="dark")
    background_red = "d3.rgb(getComputedStyle(document.body).backgroundColor).r"
    assert explorer.page.evaluate(background_red) < 40
    explorer.click_menu_item("Switch light and dark")
    assert explorer.page.evaluate("localStorage['fontnet theme']") == "light"
    explorer.page.reload()
    explorer.wait_for_map()
    assert explorer.page.evaluate(background_red) > 220
