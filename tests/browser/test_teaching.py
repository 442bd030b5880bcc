"""Drawing a character, its explanation, and teaching."""

import numpy as np
from playwright.sync_api import expect

from tests.support.images import HAN_STROKES, SYMBOL_STROKES


def draw_on_pad(page, strokes, offset=0.0):
    pad = page.locator(".drawing-pad")
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    for stroke in strokes:
        points = (np.array(stroke) / 130 + 0.08 + offset) * box["width"] + (box["x"], box["y"])
        page.mouse.move(*points[0])
        page.mouse.down()
        for point in points[1:]:
            page.mouse.move(*point)
        page.mouse.up()


def test_a_drawn_character_is_explained_stroke_by_stroke(open_explorer):
    explorer = open_explorer("view=draw", has_map=False)
    page, candidates = explorer.page, explorer.panel.locator(".candidate b")
    draw_on_pad(page, [*HAN_STROKES, [(0, 0), (100, 100)]])
    explorer.click_button("Undo")
    explorer.wait_until_loaded()
    expect(page.locator(".explanation")).to_contain_text("7 of 7 strokes found")
    expect(candidates.first).to_have_text("阿")
    expect(page.locator(".stroke-symbol").last).to_have_text("\N{CJK STROKE SG}")
    read_colors = "lines => lines.map((line) => getComputedStyle(line).stroke)"
    image_colors, template_colors = (
        figure.locator(".stroke").evaluate_all(read_colors)
        for figure in page.locator(".match-figures svg").all()
    )
    assert image_colors == template_colors
    assert len(set(image_colors)) == 7
    candidates.nth(1).click()
    expect(explorer.panel).to_contain_text(f"The template of {candidates.nth(1).inner_text()}")


def test_a_symbol_is_taught_corrected_renamed_and_deleted(open_explorer):
    explorer = open_explorer("view=draw", has_map=False)
    page, panel = explorer.page, explorer.panel
    best, label_field = panel.locator(".candidate b").first, page.get_by_label("It is really")

    def list_labels():
        return [example["label"] for example in explorer.fetch_json("examples")]

    label_field.fill("<i>kyte")
    draw_on_pad(page, SYMBOL_STROKES["kite"])
    explorer.wait_until_loaded()
    expect(label_field).to_have_value("<i>kyte")
    explorer.click_button("Teach this")
    expect(panel).to_contain_text("Saved as “<i>kyte”")
    expect(best).to_have_text("<i>kyte")

    page.reload()
    draw_on_pad(page, [np.array(SYMBOL_STROKES["kite"][0]) * (0.9, 1), [(45, 70), (47, 108)]], 0.03)
    explorer.wait_until_loaded()
    expect(best).to_have_text("<i>kyte")
    label_field.fill("kite")
    label_field.press("Enter")
    explorer.click_button("Relabel it")
    expect(panel).to_contain_text("The earlier example is now “kite” too")
    assert list_labels() == ["kite", "kite"]

    explorer.click_menu_item("Taught characters")
    explorer.click_button("Rename kite")
    page.get_by_label("New label").fill("diamond")
    explorer.click_button("Save")
    expect(panel.locator(".example-label").first).to_have_text("diamond")
    assert list_labels() == ["diamond", "diamond"]

    page.get_by_text("2 examples", exact=True).click()
    explorer.get_button("Delete diamond").first.dblclick()
    assert len(list_labels()) == 2
    explorer.click_button("Delete")
    expect(panel).to_contain_text("1 example of 1 label")
    explorer.click_button("Delete diamond")
    explorer.click_button("Delete")
    expect(panel).to_contain_text("Nothing yet")
