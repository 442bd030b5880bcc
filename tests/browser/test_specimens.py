import pytest
from playwright.sync_api import expect

READ_RECTANGLE = "element => element.getBoundingClientRect().toJSON()"
# In one step, because a reflow replaces a specimen's children.
READ_CHILD_RECTANGLES = f"""(parent, selector) =>
  [...parent.querySelectorAll(selector)].map({READ_RECTANGLE})"""


def test_a_missing_character_is_blamed_on_the_font_only_if_the_font_lacks_it(
    open_explorer, face_id_by_name
):
    explorer = open_explorer(f"view=font&font={face_id_by_name('Lato Regular')}&sample=Café, €4!")
    specimen = explorer.panel.locator(".large-specimen")
    expect(specimen.locator("path").nth(7)).to_be_attached()
    expect(specimen.locator(".missing-note")).to_have_count(0)
    explorer.page.fill("#sample", "Łż永")
    expect(specimen.locator(".missing-note")).to_have_text(
        "The font lacks 永 · Only the full font file can show Ł ż"
    )
    expect(explorer.panel).to_contain_text("Get the whole font from")


def test_size_and_paragraph_apply_and_no_ink_leaves_its_box(open_explorer, face_id_by_name):
    explorer = open_explorer(f"view=font&font={face_id_by_name('Miama Nueva Regular')}&sample=Jgy")
    page, specimen = explorer.page, explorer.panel.locator(".large-specimen")
    expect(specimen.locator("path")).to_have_count(3)
    (initial,) = specimen.evaluate(READ_CHILD_RECTANGLES, "svg")
    page.get_by_label("Sample size").fill("56")
    (enlarged,) = specimen.evaluate(READ_CHILD_RECTANGLES, "svg")
    assert enlarged["width"] == pytest.approx(2 * initial["width"], abs=1)
    ink_bottom = max(path["bottom"] for path in specimen.evaluate(READ_CHILD_RECTANGLES, "path"))
    assert ink_bottom <= explorer.get_button("Zoom to it").evaluate(READ_RECTANGLE)["top"]

    explorer.click_button("Paragraph view")
    expect(specimen.locator("path").nth(100)).to_be_attached()
    (paragraph,) = specimen.evaluate(READ_CHILD_RECTANGLES, "svg")
    assert paragraph["height"] > 2 * 15
    assert paragraph["right"] <= explorer.panel.evaluate(READ_RECTANGLE)["right"]
    assert explorer.read_url_parameter("paragraph") == "true"
