import pytest
from playwright.sync_api import Error, expect

RELEASED_QUERY = (
    "text=g&td=0.5&view=filter&font=1&from=2&along=0.25&direct=true&cluster=3&collapsed=true"
    "&centrality=betweenness&k=7&strangers=true&sample=Abc&compare=4&compare=5&camera=1_2_3"
    "&weight=bold&width=wide&slant=slanted&pitch=monospace&licence=MIT"
)


def evaluate_with_store(explorer, body):
    return explorer.page.evaluate(
        f"""async () => {{
          const {{ setState, state, subscribe }} = await import("./static/store/store.js");
          const {{ buildPageUrl, parseUrlState }} = await import("./static/store/url_state.js");
          {body}
        }}"""
    )


def test_the_store_compares_by_value_rejects_unknown_keys_and_keeps_bookmarks(open_explorer):
    explorer = open_explorer()
    notification_count = evaluate_with_store(
        explorer,
        """let count = 0;
        subscribe(["drawingStrokes"], () => count++);
        setState({ drawingStrokes: [[[1, 2]], [[3, 4]]] });
        setState({ drawingStrokes: [[[1, 2]], [[3, 4]]] });
        setState({ drawingStrokes: [[[1, 2], [3, 4]]] });
        return count;""",
    )
    assert notification_count == 3  # On subscribing, and for two different values.
    with pytest.raises(Error, match='"undeclared" is not declared'):
        evaluate_with_store(explorer, "setState({ undeclared: 1 });")

    url = evaluate_with_store(explorer, f"return buildPageUrl(parseUrlState({RELEASED_QUERY!r}));")
    assert sorted(url.partition("?")[2].split("&")) == sorted(RELEASED_QUERY.split("&"))


def test_the_id_of_a_merged_face_selects_the_face_that_replaced_it(open_explorer, bundled):
    network = bundled.network("A")
    face = next(face for face in network.faces if face.alias_ids)
    explorer = open_explorer(f"view=font&font={face.alias_ids[0]}&from={network.ids[-1]}")
    expect(explorer.page.locator("#strip-title strong").last).to_have_text(face.name)
    assert explorer.read_url_parameter("font") == str(face.id)


def test_failed_reads_are_repeated_when_a_stopped_server_returns(open_explorer, face_id_by_name):
    explorer = open_explorer(f"view=font&font={face_id_by_name('Nunito Bold')}")
    page, banner = explorer.page, explorer.page.locator("#connection-status")
    explorer.wait_until_loaded()
    page.route("**/*", lambda route: route.abort("connectionrefused"))
    explorer.panel.locator(".similar-row .row-main").first.click()
    expect(banner).to_be_visible()
    expect(explorer.panel).to_contain_text("not responding")
    expect(page.locator("#notification")).to_be_hidden()
    page.unroute("**/*")
    expect(banner).to_be_hidden()
    expect(page.locator("#strip-title")).to_contain_text("Nunito Bold to")
    expect(explorer.panel.locator(".large-specimen path").first).to_be_visible()
    explorer.expect_errors("ERR_CONNECTION_REFUSED")
