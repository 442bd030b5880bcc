"""What a newcomer sees: the description, the regions, the switches, and the layout on phones."""

import statistics

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.explorer import PHONE

READ_VISIBLE_FRACTION = """() => {
  const { width, height } = document.getElementById("visible-viewport").getBoundingClientRect();
  return (width * height) / (innerWidth * innerHeight);
}"""
IS_UNCLIPPED = """(element) => element.checkVisibility() &&
  element.scrollWidth <= element.clientWidth + 1 &&
  element.scrollHeight <= element.clientHeight + 1"""


def test_the_first_map_is_described_fills_a_wide_window_and_names_its_regions(open_explorer):
    explorer = open_explorer(viewport={"width": 1900, "height": 800})
    expect(explorer.page.locator("#map-intro")).to_contain_text("Each letter is a font")
    assert np.ptp([label["x"] for label in explorer.read_labels()]) > 0.8 * 1900
    regions = explorer.page.locator("#region-labels span")
    categories = {text.split()[-1].lower() for text in regions.all_inner_texts()}
    assert {"sans", "serif"} <= categories
    explorer.click_button("Zoom in")
    expect(regions).to_have_count(0)


def test_the_style_map_is_coloured_and_filtered_by_category(open_explorer):
    explorer = open_explorer()
    explorer.click_button("Style")
    clusters = explorer.fetch_json("clusters", metric="style", td=0.3)["clusters"]
    expect(explorer.page.locator("#td-summary")).to_contain_text(f"{len(clusters):,} clusters")
    expect(explorer.page.locator("#map-intro")).to_contain_text("in style")

    explorer.click_button("Category")
    labels, map_data = explorer.read_labels(), explorer.fetch_json("map", metric="style")
    column = explorer.fetch_json("categories", metric="style")
    category_by_id = dict(
        zip(map_data["ids"], np.take(column["values"], column["indices"]), strict=True)
    )
    pairs = {(category_by_id[label["id"]], label["hue"]) for label in labels}
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) > 4
    explorer.page.locator("#category-legend").get_by_role("button", name="Script").click()
    explorer.page.wait_for_function("() => window.lastFrame.scene.filterMask")
    assert (
        statistics.mode(label["hue"] for label in explorer.read_labels()) == dict(pairs)["script"]
    )
    assert explorer.read_url_parameter("category") == "script"


@pytest.mark.parametrize(
    ("width", "height"), [(360, 740), (844, 390)], ids=["portrait", "landscape"]
)
def test_a_phone_shows_the_counts_the_path_and_the_map(
    open_explorer, face_id_by_name, width, height
):
    explorer = open_explorer(**PHONE | {"viewport": {"width": width, "height": height}})
    page = explorer.page
    assert page.locator("#td-summary").evaluate(IS_UNCLIPPED)
    assert page.evaluate(READ_VISIBLE_FRACTION) > 0.55
    ends = {"from": face_id_by_name("Alegreya Regular"), "font": face_id_by_name("Nunito Bold")}
    explorer.set_url_parameters(**ends)
    expect(page.locator("#strip-title")).to_have_text("Alegreya Regular to Nunito Bold")
    for selector in ("#strip-title", "#strip-length", "#td-summary"):
        assert page.locator(selector).evaluate(IS_UNCLIPPED), selector
    assert page.evaluate(READ_VISIBLE_FRACTION) > 0.45
    explorer.set_url_parameters(view="font")
    expect(explorer.panel).to_be_visible()
    assert page.evaluate(READ_VISIBLE_FRACTION) > (0.3 if width > height else 0.18)


def test_a_slow_request_shows_the_progress_of_compilation(open_explorer):
    explorer, pending_routes = open_explorer(), []
    progress = {"stage": "Compiling the distance kernels", "done": 2, "total": 5}
    explorer.page.route("**/api/warmup", lambda route: route.fulfill(json=[progress]))
    explorer.page.route("**/api/degrees*", lambda route: pending_routes.append(route))
    explorer.click_menu_item("Degrees and hubs")
    status = explorer.page.locator("#warmup-status")
    expect(status).to_contain_text(progress["stage"])
    expect(status.get_by_role("progressbar")).to_have_attribute("value", "2")
    pending_routes[0].continue_()
    expect(status).to_be_hidden()


def test_the_map_is_drawn_before_its_categories_arrive(open_explorer):
    explorer, pending_routes = open_explorer(), []
    explorer.page.route("**/api/categories*", lambda route: pending_routes.append(route))
    explorer.page.reload()
    explorer.page.wait_for_function("() => window.lastFrame?.boxes.length > 100")
    expect(explorer.page.locator("#region-labels span")).to_have_count(0)
    pending_routes[0].continue_()
    expect(explorer.page.locator("#region-labels")).to_contain_text("Serif")


def test_a_phone_enlarges_the_panel_and_keeps_the_pad_beside_its_results(open_explorer):
    explorer = open_explorer("view=filter", **PHONE)
    height = explorer.panel.bounding_box()["height"]
    explorer.click_button("Enlarge the panel")
    assert explorer.panel.bounding_box()["height"] > 1.9 * height

    explorer.page.set_viewport_size({"width": 800, "height": 370})
    explorer.set_url_parameters(view="draw")
    for locator in (explorer.page.locator(".drawing-pad"), explorer.get_button("Teach this")):
        expect(locator).to_be_in_viewport(ratio=1)
