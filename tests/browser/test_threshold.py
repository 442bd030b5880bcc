from playwright.sync_api import expect

PLAY = "Play the threshold upwards"


def format_summary(network, td):
    clusters = network.clusters(td)
    return f"{len(clusters):,} clusters, largest {clusters[0].size:,}"


def drag_slider(page, start, end):
    """Press at the fraction `start` of the track and move to `end`, without releasing."""
    track = page.locator("#td-range").bounding_box()
    page.mouse.move(track["x"] + start * track["width"], track["y"] + 16)
    page.mouse.down()
    page.mouse.move(track["x"] + end * track["width"], track["y"] + 16, steps=12)


def test_dragging_recolours_clusters_without_a_request(open_explorer, bundled):
    explorer, network = open_explorer(), bundled.network("A")
    page = explorer.page
    expect(page.locator("#td-summary")).to_have_text(format_summary(network, 0.3))
    before, request_count = explorer.read_labels(), len(explorer.requests)
    drag_slider(page, 0.5, 0.82)
    after, td = explorer.read_labels(), float(page.input_value("#td-value"))
    assert len(explorer.requests) == request_count
    page.mouse.up()
    expect(page.locator("#td-summary")).to_have_text(format_summary(network, td))
    largest = set(network.clusters(0.3)[0].members)
    assert len({label["hue"] for label in before + after if label["id"] in largest}) == 1
    assert sum(item["hue"] == 0 for item in after) > 2 * sum(item["hue"] == 0 for item in before)


def test_play_starts_at_the_first_click_after_a_drag_or_typing(open_explorer, bundled):
    explorer = open_explorer()
    page = explorer.page
    drag_slider(page, 0.5, 0.4)
    page.mouse.up()
    explorer.get_button(PLAY).click(delay=50)
    assert explorer.get_button("Pause").count() == 1
    explorer.click_button("Pause")

    page.fill("#td-value", "2,4321")
    explorer.get_button(PLAY).click(delay=50)
    expect(page.locator("#td-summary")).to_contain_text("1 cluster,")
    page.go_back()
    expect(page.locator("#td-value")).to_have_value("2.4321")
    expect(page.locator("#td-summary")).to_have_text(format_summary(bundled.network("A"), 2.4321))


def test_a_series_of_arrow_keys_makes_one_history_entry(open_explorer):
    explorer = open_explorer()
    page = explorer.page
    history_length = page.evaluate("history.length")
    page.focus("#td-range")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    assert float(explorer.read_url_parameter("td")) == float(page.input_value("#td-value")) > 0.3
    assert page.evaluate("history.length") == history_length + 1
    page.go_back()
    expect(page.locator("#td-value")).to_have_value("0.3")


def test_the_cluster_panel_follows_a_moving_threshold(open_explorer, bundled):
    network = bundled.network("A")
    member = network.clusters(0.3)[0].typical
    explorer = open_explorer(f"view=cluster&cluster={member}")
    explorer.click_button(PLAY)
    explorer.page.wait_for_function("() => document.getElementById('td-value').value > 0.35")
    td, heading = explorer.page.evaluate(
        """[document.getElementById("td-value").value,
            document.querySelector(".cluster-heading").textContent]"""
    )
    (size,) = (cluster.size for cluster in network.clusters(float(td)) if member in cluster.members)
    assert heading.startswith(f"{size:,} shapes")
    assert heading.endswith(f" {td}")
