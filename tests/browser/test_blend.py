import io

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect

import fontnet


def test_scrubbing_changes_the_shape_and_saves_it_and_a_font(
    open_explorer, bundled, face_id_by_name
):
    source, target = face_id_by_name("Alegreya Regular"), face_id_by_name("Nunito Bold")
    explorer = open_explorer(f"view=between&direct=true&from={source}&font={target}")
    page, pair = explorer.page, fontnet.Pair(bundled, source, target)
    blend = pair.between("A", 0.3)
    page.get_by_label("Position along the path").fill("30")
    expect(page.locator(".blend path")).to_have_attribute("d", blend.to_svg_path())
    assert explorer.download_file("Save SVG") == blend.svg()
    saved, expected = (
        np.asarray(Image.open(io.BytesIO(png)), int)
        for png in (explorer.download_file("Save PNG"), blend.png())
    )
    assert np.abs(saved - expected).max() <= 1
    expect(explorer.panel).to_contain_text(f"the larger: {pair.difference('A').distance:.2f}")

    downloads, pending_routes = [], []
    page.on("download", lambda download: downloads.append(download))
    page.route("**/between.ttf*", lambda route: pending_routes.append(route), times=1)
    explorer.click_button("Save as a font…")
    with page.expect_request("**/between.ttf*"):
        explorer.click_button("Save the font")
    with page.expect_event("requestfailed", lambda request: "between.ttf" in request.url):
        explorer.click_button("Cancel")

    explorer.click_button("Save as a font…")
    expect(page.locator("dialog dd", has_text="OFL-1.1")).to_have_count(2)
    page.get_by_label("Its name").fill("Midway")
    font = TTFont(io.BytesIO(explorer.download_file("Save the font")))
    assert font["name"].getBestFamilyName() == "Midway"
    assert [download.suggested_filename for download in downloads] == ["Midway.ttf"]


def test_a_path_of_two_steps_opens_on_a_blend_and_names_the_selected_alias(open_explorer):
    explorer = open_explorer()
    network = explorer.fetch_json("network")
    neighbors = {node["id"]: [] for node in network["nodes"]}
    for edge in network["edges"]:
        neighbors[edge["source"]].append(edge["target"])
        neighbors[edge["target"]].append(edge["source"])
    alias, source = next(
        (alias, other)
        for node in network["nodes"]
        for alias in node["aliases"]
        for middle in neighbors[node["id"]]
        for other in neighbors[middle]
        if other != node["id"]
    )
    explorer.set_url_parameters(view="font", font=alias["id"], **{"from": source})
    expect(explorer.page.locator("#strip-length")).to_contain_text("2 steps")
    expect(explorer.page.locator("#strip-title strong").last).to_have_text(alias["name"])
    explorer.click_button("Blend")
    parents = explorer.panel.locator(".blend-parents p")
    expect(parents.last).to_have_text(f"50%{alias['name']}")
    expect(explorer.get_button("Save as a font…")).to_be_enabled()

    explorer.page.locator("#strip-steps button").nth(1).click()
    expect(parents.first).to_contain_text("100%")
    expect(explorer.get_button("Save as a font…")).to_be_disabled()
