"""The view that finds the fonts in an uploaded image."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.explorer import PHONE
from tests.support.fonts import encode_image
from tests.support.images import colorize, draw_strokes, encode_coverage, render_line

LINES = (
    ("Nunito Bold", "Garden party", 90),
    ("Alegreya Bold", "Hidden path", 56),
    ("Nunito Bold", "Sunday afternoon", 44),
)


@pytest.fixture(scope="module")
def poster(bundled, face_id_by_name):
    """The pixels of `LINES`, one under another."""
    rows = [render_line(bundled, face_id_by_name(name), text, size) for name, text, size in LINES]
    width = max(row.shape[1] for row in rows)
    return colorize(np.vstack([np.pad(row, ((0, 0), (0, width - row.shape[1]))) for row in rows]))


def open_poster(open_explorer, poster, image_format="PNG", **options):
    explorer = open_explorer(has_map=False, **options)
    explorer.upload_image(encode_image(poster, image_format), f"image/{image_format.lower()}")
    expect(explorer.panel.locator(".search-summary")).to_have_text("2 fonts in 3 lines")
    return explorer


def get_outline(explorer, text):
    return explorer.page.locator(f".line-outline[aria-label^='{text}']")


def get_corners_around(explorer, text):
    """Return two opposite corners, in page pixels, of a box a little larger than a line."""
    box = get_outline(explorer, text).bounding_box()
    return (box["x"] - 6, box["y"] - 6), (box["x"] + box["width"] + 6, box["y"] + box["height"] + 6)


def read_crop(request):
    return [*map(int, re.search(r"crop=([^&]+)", request.url)[1].split("%2C"))]


def test_each_font_is_listed_once_and_each_line_has_a_box(open_explorer, poster):
    explorer = open_poster(
        open_explorer, poster, "TIFF"
    )  # which the server must convert for display
    panel, field = explorer.panel, explorer.panel.get_by_label("Reads as")
    expect(panel.locator(".font-name")).to_have_text(["Nunito Bold", "Alegreya Bold"])
    expect(panel.locator(".font-card").first.locator(".line-button")).to_have_count(2)
    expect(field).to_have_value("Garden party")
    get_outline(explorer, "Hidden path").click()
    expect(field).to_have_value("Hidden path")
    expect(panel.locator(".font-card.selected .ink-figure path")).to_have_count(10)
    explorer.click_button("Show 6 more")
    expect(panel.locator(".other-matches .row")).to_have_count(9)

    width = get_outline(explorer, "Hidden path").bounding_box()["width"]
    explorer.click_button("Zoom into the image")
    expect(explorer.page.locator(".image-viewport.pannable")).to_be_visible()
    assert get_outline(explorer, "Hidden path").bounding_box()["width"] > 1.5 * width


def test_a_line_is_corrected_after_its_file_has_gone(open_explorer, poster, tmp_path):
    (path := tmp_path / "poster.png").write_bytes(encode_image(poster))
    explorer = open_explorer(has_map=False)
    explorer.page.set_input_files("#image-input", path)
    expect(explorer.panel.locator(".search-summary")).to_have_text("2 fonts in 3 lines")
    path.unlink()
    field = explorer.panel.get_by_label("Reads as")
    with explorer.page.expect_response("**/identify/region*") as response:
        field.fill("Garden partv")
        field.press("Enter")
    assert response.value.json()["text"] == "Garden partv"
    expect(explorer.page.locator(".line-details[aria-busy=false]")).to_be_visible()
    expect(get_outline(explorer, "Garden partv, in Nunito")).to_be_visible()
    expect(explorer.page.locator(".line-outline")).to_have_count(3)


def test_the_primary_line_is_shown_while_the_others_are_still_coming(open_explorer, poster):
    explorer = open_explorer(has_map=False)
    multipart = {"image": {"name": "a", "mimeType": "image/png", "buffer": encode_image(poster)}}
    url = f"{explorer.address}api/identify/lines?explain=true"
    first_row, *other_rows = (
        explorer.page.request.post(url, multipart=multipart).text().splitlines()
    )
    explorer.page.evaluate(
        """() => {
          const realFetch = fetch;
          const body = new ReadableStream({ start: (controller) => (window.stream = controller) });
          window.sendRow = (row) => stream.enqueue(new TextEncoder().encode(`${row}\\n`));
          window.fetch = async (url, options) =>
            url.includes("identify/lines") ? new Response(body) : realFetch(url, options);
        }"""
    )
    explorer.upload_image(encode_image(poster))
    explorer.page.evaluate("sendRow", first_row)
    summary, field = (
        explorer.panel.locator(".search-summary"),
        explorer.page.get_by_label("Reads as"),
    )
    expect(summary).to_have_text("1 font in 1 line so far…")
    expect(field).to_have_value(json.loads(first_row)["text"])
    field.fill("half typed")
    for row in other_rows:
        explorer.page.evaluate("sendRow", row)
    explorer.page.evaluate("stream.close()")
    expect(summary).to_have_text("2 fonts in 3 lines")
    expect(field).to_have_value("half typed")
    expect(field).to_be_focused()


def test_a_box_is_drawn_with_the_mouse_and_with_the_keyboard(open_explorer, poster):
    explorer = open_poster(open_explorer, poster)
    page, field = explorer.page, explorer.panel.get_by_label("Reads as")
    start, end = get_corners_around(explorer, "Hidden path")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    expect(field).to_have_value("Hidden path")
    expect(page.locator(".line-outline")).to_have_count(3)

    explorer.get_button("Draw a box").press("Enter")
    with page.expect_request("**/identify/lines*") as request:
        for key in ("ArrowLeft", *["Shift+ArrowDown"] * 3, "Enter"):
            page.keyboard.press(key)
    x, _, width, height = read_crop(request.value)
    assert x < poster.shape[1] / 4
    assert width == pytest.approx(poster.shape[1] / 2, abs=3)
    assert height > 0.2 * poster.shape[0] + 10
    explorer.wait_until_loaded()


def test_a_phone_shows_the_image_with_its_result_and_a_swipe_draws_only_on_request(
    open_explorer, poster
):
    explorer = open_poster(open_explorer, poster, **PHONE)
    page = explorer.page
    expect(page.locator(".image-viewport > img")).to_be_in_viewport(ratio=1)
    expect(explorer.panel.locator(".font-name").first).to_be_in_viewport(ratio=1)
    session = page.context.new_cdp_session(page)

    def send_swipe(start, end):
        for kind, points in (("Start", [start]), ("Move", [end]), ("End", [])):
            touches = [{"x": x, "y": y} for x, y in points]
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )

    corners = get_corners_around(explorer, "Hidden path")
    send_swipe(*corners)
    explorer.click_button("Draw a box")
    send_swipe(*corners)
    expect(explorer.panel.get_by_label("Reads as")).to_have_value("Hidden path")
    assert sum("crop=" in url for url in explorer.requests) == 1


def test_a_match_is_shown_on_the_map_and_starts_a_path(open_explorer, poster):
    explorer = open_poster(open_explorer, poster)
    page = explorer.page
    explorer.click_button("Show on map")
    expect(page.locator("#query-marker")).to_be_visible()
    expect(page.locator(".image-stage")).to_be_hidden()
    page.get_by_role("button", name="Back to your image").click()
    expect(page.locator(".line-outline")).to_have_count(3)
    explorer.click_button("Start a path")
    expect(page.get_by_text("Now choose any font")).to_be_visible()
    explorer.click_nearest_label(300, 300)
    expect(page.locator("#strip-title")).to_contain_text("Your image to")
    assert sum("identify/lines" in url for url in explorer.requests) == 1


def test_a_letter_keeps_its_fonts_whatever_the_script_and_follows_the_chosen_candidate(
    open_explorer,
):
    explorer = open_explorer("view=draw", has_map=False)
    panel, field = explorer.panel, explorer.panel.get_by_label("Reads as")
    panel.get_by_label("Among").select_option("han")
    svg = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 120">
        <path d="M20 10h55v14H36v28h34v14H36v44H20z" fill="white"/></svg>"""
    explorer.upload_image(svg, "image/svg+xml")
    expect(panel.locator(".candidate")).to_have_count(6)
    explorer.wait_until_loaded()
    expect(field).to_have_value("F")
    expect(panel.locator(".other-matches .row")).to_have_count(3)
    panel.get_by_label("Among").select_option("latin")
    expect(panel.locator(".neighbours li").first).to_contain_text("F")
    runner_up = panel.locator(".candidate b").nth(1)
    runner_up.click()
    expect(field).to_have_value(runner_up.inner_text())
    expect(explorer.page.locator(".line-details[aria-busy=false]")).to_be_visible()
    expect(panel.locator(".line-button")).to_have_attribute("aria-label", runner_up.inner_text())


def test_a_probable_han_character_replaces_a_letter_though_it_is_not_sure(open_explorer):
    def lower_confidence(route):
        result = route.fetch().json() | {"sure": False}
        result["candidates"][0] |= {"char": "七", "score": 0.95}
        route.fulfill(json=result)

    explorer = open_explorer(has_map=False)
    explorer.page.route("**/api/classify*", lower_confidence)
    strokes = [[(5, 50), (105, 28)], [(35, 5), (35, 100), (95, 100), (98, 70)]]
    explorer.upload_image(encode_coverage(draw_strokes(strokes, stroke_width=8)))
    expect(explorer.panel.get_by_label("Reads as")).to_have_value("七")
    expect(explorer.panel).to_contain_text("No font for “七”")
    explorer.expect_errors("404")


def test_an_unusable_image_shows_the_cause(open_explorer):
    explorer = open_explorer(has_map=False)
    explorer.upload_image(encode_coverage(np.zeros((40, 400))))
    expect(explorer.panel.get_by_role("alert").first).to_contain_text(re.compile("blank|No text"))
    explorer.upload_image(b"no")
    expect(explorer.panel.get_by_role("alert")).to_contain_text("Not a PNG")
    expect(explorer.get_button("Choose an image")).to_be_visible()
    explorer.expect_errors("422")


def test_a_directory_of_images_is_browsed_and_survives_a_reload(open_explorer, poster, tmp_path):
    (tmp_path / "shot 2.png").write_bytes(encode_image(poster[: poster.shape[0] // 2]))
    (tmp_path / "shot 10.png").write_bytes(encode_image(poster))
    (tmp_path / "notes.txt").write_text("not an image")
    explorer = open_explorer()  # Chromium discards a drag that arrives before the first frame.
    page, summary = explorer.page, explorer.panel.locator(".search-summary")
    options = page.get_by_label("Open images").locator("option")
    explorer.drop_directory(tmp_path)
    expect(options).to_have_text(["1 of 2 · shot 2.png · Nunito Bold", "2 of 2 · shot 10.png"])
    explorer.wait_until_loaded()
    first_summary = summary.inner_text()
    explorer.click_button("Next image")
    expect(summary).to_have_text("2 fonts in 3 lines")
    page.go_back()
    expect(summary).to_have_text(first_summary)
    assert sum("identify/lines" in url for url in explorer.requests) == 2

    for path in tmp_path.glob("*.png"):
        path.unlink()
    page.reload()
    expect(summary).to_have_text(first_summary)
    expect(options).to_have_count(2)
    closed_url = page.url
    explorer.click_button("Close this image")
    expect(summary).to_have_text("2 fonts in 3 lines")
    page.goto(closed_url)
    expect(options).to_have_count(1)
    expect(explorer.get_button("Choose an image")).to_be_visible()
