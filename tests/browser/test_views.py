"""Properties of every view."""

import pytest
from playwright.sync_api import expect

import fontnet
from tests.support.fonts import HOSTILE_NAME, make_font, make_letters
from tests.support.servers import run_server

VIEWS = [
    *("font", "between", "cluster", "clusters", "curve", "degrees", "duplicates"),
    *("comparison", "aside", "filter", "shortlist", "fonts", "picture", "exports"),
]
FIND_UNLABELLED_CONTROLS = """() => [...document.querySelectorAll("button, input, select, a")]
  .filter((control) => control.checkVisibility())
  .filter((control) => !(control.ariaLabel || control.textContent.trim() || control.labels?.length))
  .map((control) => control.outerHTML)"""
FITS_WIDTH = "element => element.scrollWidth <= element.clientWidth + 1"


def iterate_views(explorer):
    """Open each view, and yield its name when it has loaded."""
    for view in VIEWS:
        explorer.set_url_parameters(view=view)
        expect(explorer.panel).to_be_visible()
        explorer.wait_until_loaded()
        yield view


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_view_loads_fits_and_labels_its_controls(
    open_explorer, face_id_by_name, width, scheme
):
    first, second = face_id_by_name("Alegreya Regular"), face_id_by_name("Nunito Bold")
    query = f"from={first}&font={second}&cluster={first}&compare={first}&compare={second}"
    viewport = {"width": width, "height": 760}
    explorer = open_explorer(f"{query}&weight=bold", viewport=viewport, color_scheme=scheme)
    page = explorer.page
    for view in iterate_views(explorer):
        assert page.locator(".message-box.error").count() == 0, view
        assert page.evaluate(FIND_UNLABELLED_CONTROLS) == [], view
        for selector in ("#panel-body", ".toolbar", ".threshold-bar"):
            assert page.eval_on_selector(selector, FITS_WIDTH), (view, selector)
        if view not in ("fonts", "picture", "exports"):
            url = explorer.address + page.get_attribute(".json-link a", "href")
            assert page.request.get(url).ok, view


def test_a_name_is_text_in_every_view(open_explorer, small):
    face, other = (fontnet.find_faces(small, query)[0] for query in ("onerror", "W3"))
    with run_server(small.path) as address:
        query = f"from={other.id}&font={face.id}&cluster={face.id}&compare={face.id}&td=9"
        explorer = open_explorer(query, address)
        for view in iterate_views(explorer):
            assert explorer.page.locator("img[src=x], a[href^=javascript]").count() == 0
            assert view != "font" or HOSTILE_NAME in explorer.panel.text_content()
        explorer.page.close()  # Its pending requests would fail once the server has stopped.


def test_every_view_of_a_network_of_one_node_or_none_shows_something(open_explorer, tmp_path):
    for char in "AL":
        (tmp_path / f"{char}.ttf").write_bytes(make_font({char: make_letters()[char]}, char))
    fontnet.build(tmp_path, tmp_path / "tiny.fontnet", keep_all=True)
    with run_server(tmp_path / "tiny.fontnet") as address:
        for text, node_count in (("A", 1), ("AL", 0)):
            explorer = open_explorer(f"text={text}", address)
            assert len(explorer.read_labels()) == node_count
            for view in iterate_views(explorer):
                assert explorer.page.inner_text("#panel-body").strip(), view
            explorer.page.close()
