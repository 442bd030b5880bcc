import pytest
from playwright.sync_api import expect

READ_RECTANGLES = "elements => elements.map((element) => element.getBoundingClientRect())"


def test_the_font_panel_shows_neighbours_the_source_and_a_kerned_sample(
    open_explorer, bundled, face_id_by_name
):
    face_id = face_id_by_name("Alegreya Regular")
    explorer = open_explorer(f"view=font&font={face_id}")
    panel = explorer.panel
    for other_families in (False, True):
        panel.get_by_label("Leave out its own family").set_checked(other_families)
        neighbors = bundled.network("A").nearest(face_id, 6, other_families)
        expect(panel.locator(".nearest-fonts .row-name span")).to_have_text(
            [bundled.face(neighbor.id).name for neighbor in neighbors]
        )
    panel.locator(".alphabet").scroll_into_view_if_needed()
    expect(panel.locator(".alphabet path").nth(90)).to_be_attached()
    expect(panel.locator("pre.code")).to_contain_text("family=Alegreya")
    expect(panel.get_by_role("link", name="Google Fonts ↗", exact=True)).to_have_attribute(
        "href", "https://fonts.google.com/specimen/Alegreya"
    )
    expect(panel.locator("dl")).to_contain_text("OFL-1.1")
    expect(panel.get_by_role("img", name="The distance map")).to_be_visible()

    panel.locator(".large-specimen").scroll_into_view_if_needed()
    explorer.page.fill("#sample", "AVp")
    glyphs = panel.locator(".large-specimen path")
    expect(glyphs).to_have_count(3)
    a, v, p = glyphs.evaluate_all(READ_RECTANGLES)
    assert a["bottom"] == pytest.approx(v["bottom"], abs=1)
    assert p["bottom"] > a["bottom"] + 6
    assert v["left"] < a["right"] - 1


def test_search_finds_an_alias(open_explorer):
    explorer = open_explorer()
    node = max(explorer.fetch_json("network")["nodes"], key=lambda node: len(node["aliases"]))
    name = node["aliases"][-1]["name"]
    explorer.page.fill("#search", name)
    explorer.page.get_by_role("option", name=name, exact=True).first.click()
    expect(explorer.panel).to_contain_text(f"{len(node['aliases'])} other fonts")
    assert explorer.read_labels()[0]["id"] == node["id"]


def test_a_shortlist_is_stored_compared_and_exported(open_explorer, face_id_by_name):
    face_id = face_id_by_name("Nunito Bold")
    explorer = open_explorer(f"view=font&font={face_id}")
    stars = explorer.panel.locator(".star")
    stars.nth(0).click()
    stars.nth(1).click()
    stored = explorer.page.evaluate("localStorage['fontnet shortlist: Bundled fonts']")
    assert stored.startswith(f"{face_id},")
    explorer.page.reload()
    explorer.click_menu_item("Shortlist")
    expect(explorer.panel.locator(".shortlist-card")).to_have_count(2)
    expect(explorer.panel).to_contain_text("Distances by “A”")
    assert b"Nunito Bold" in explorer.download_file("Save CSV")
    explorer.page.fill("#sample", "Café永")
    expect(explorer.panel.locator(".missing-note").first).to_contain_text("永")
    sheet = explorer.download_file("Save specimen sheet").decode()
    assert sheet.count("<path") >= 2 * len("Café永")
    assert sheet.count("永") == 2


def test_an_excluded_font_has_its_reason_and_can_be_restored(open_explorer, bundled):
    explorer, network = open_explorer("view=aside"), bundled.network("A")
    face_count = sum(face_id in network for face_id in bundled.faces)
    expect(explorer.panel).to_contain_text("Its capitals do not read as A–Z")
    toggle = explorer.panel.locator(".row .button").first
    for expected in (face_count + 1, face_count):
        toggle.click()
        expect(explorer.page.locator("#map-summary")).to_contain_text(f"from {expected:,} fonts")


def test_search_offers_labelled_substitutes(open_explorer):
    explorer = open_explorer()
    explorer.page.fill("#search", "Helvetica")
    substitutes = explorer.fetch_json("faces", q="Helvetica")["substitutes"]
    options = explorer.page.get_by_role("option").filter(has_text="Free substitute for Helvetica")
    assert substitutes
    expect(options.locator(".row-name span")).to_have_text([face["name"] for face in substitutes])


def test_similar_fonts_lead_the_panel_and_follow_the_sliders_and_the_filter(
    open_explorer, face_id_by_name
):
    face_id = face_id_by_name("Alegreya Regular")
    explorer = open_explorer(f"view=font&font={face_id}")
    panel = explorer.panel

    def expect_matches(**parameters):
        matches = explorer.fetch_json("similar", id=face_id, **parameters)["matches"]
        names = [match["name"] for match in matches]
        expect(panel.locator(".similar-row .row-name span")).to_have_text(names)
        return matches

    matches = expect_matches(top=6)
    expect(panel.locator("section > h3").first).to_have_text("Similar fonts")
    expect(panel.locator(".similar-row").first).to_contain_text(
        ", ".join(matches[0]["differences"]), ignore_case=True
    )
    panel.get_by_label("Weight").fill("1")
    assert expect_matches(top=6, weight_shift=1) != matches
    explorer.click_button("More similar fonts")
    expect_matches(top=18, weight_shift=1)
    explorer.set_url_parameters(category="sans", weight_shift=0)
    matches = expect_matches(top=18, category="sans")

    other_style = next(match for match in matches if len(match["styles"]) > 1)["styles"][-1]
    styles = panel.locator(".family-styles").first
    styles.locator("summary").click()
    styles.get_by_role("button").last.click()
    assert explorer.read_url_parameter("font") == str(other_style["id"])


def test_the_language_and_sample_filters_narrow_the_list(open_explorer):
    explorer = open_explorer("view=filter&sample=Привет")
    mapped_ids = {
        face["id"]
        for node in explorer.fetch_json("network")["nodes"]
        for face in [node, *node["aliases"]]
    }

    def expect_count(**parameters):
        ids = {face["id"] for face in explorer.fetch_json("faces", **parameters)["faces"]}
        assert set() < ids & mapped_ids < mapped_ids
        expect(explorer.panel.locator("section > h3").first).to_have_text(
            f"{len(ids & mapped_ids):,} fonts"
        )

    explorer.page.get_by_label("Covers my sample").check()
    expect_count(covers="Привет")
    explorer.page.get_by_label("Language").select_option("vi_Latn")
    expect_count(covers="Привет", language="vi_Latn")
    expect(explorer.page.locator(".chip")).to_have_text("Vietnamese, covers the sample")
