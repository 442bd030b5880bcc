import json

from playwright.sync_api import expect

import fontnet


def test_the_largest_clusters_follow_the_slider_without_a_request(open_explorer, bundled):
    explorer = open_explorer()
    page, tiles = explorer.page, explorer.panel.locator(".typical-table .tile")
    explorer.click_menu_item("Largest clusters")
    expect(tiles).to_have_count(15)
    request_count = len(explorer.requests)
    page.focus("#td-range")
    for _ in range(9):
        page.keyboard.press("ArrowRight")
    clusters = fontnet.Study(bundled.network("A")).typicals(float(page.input_value("#td-value")))
    expect(tiles).to_have_text(
        [
            bundled.face(face_id).name
            for cluster in clusters
            for face_id in (cluster.closeness, cluster.eccentricity, cluster.betweenness)
        ]
    )
    assert len(explorer.requests) == request_count


def test_hubs_are_listed_and_clicking_the_curve_sets_the_threshold(open_explorer, bundled):
    explorer, hubs = open_explorer("view=degrees"), bundled.network("A").hubs()
    names = [bundled.face(hub).name for hub in hubs]
    expect(explorer.panel.locator(".row-name")).to_have_text(names)
    assert hubs[0] in explorer.read_label_ids()
    explorer.click_menu_item("How clusters form")
    explorer.page.locator(".chart").click(position={"x": 330, "y": 100})
    assert float(explorer.read_url_parameter("td")) > 1


def test_the_comparison_follows_k(open_explorer):
    explorer = open_explorer("view=comparison")
    explorer.page.get_by_label("Clusters for K-means").fill("3")
    explorer.page.keyboard.press("Enter")
    sizes = explorer.fetch_json("comparison", k=3)["k_means"]["sizes"]
    expect(explorer.panel).to_contain_text(" · ".join(f"{size:,}" for size in sizes))


def test_exports_and_figures_are_saved(open_explorer):
    explorer = open_explorer("td=0.5&view=exports")
    assert json.loads(explorer.download_file("JSON")) == explorer.fetch_json("network", td=0.5)
    with explorer.page.expect_request("**/figure?*td=0.5*name=curve*"):
        assert explorer.download_file("How clusters form: SVG").startswith(b"<svg")
    assert explorer.download_file("The degree histogram: PNG").startswith(b"\x89PNG")
