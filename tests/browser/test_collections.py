import re
import secrets
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

import fontnet
from tests.browser.fonts import make_legible_font
from tests.support.fonts import HOSTILE_NAME, encode_image
from tests.support.servers import run_server, wait_until


@pytest.fixture(autouse=True)
def api(playwright, address):
    """An HTTP client. The collections that a test creates are deleted afterwards."""
    client = playwright.request.new_context(base_url=f"{address}api/", timeout=0)
    yield client
    for collection in client.get("collections").json()["collections"]:
        if collection["deletable"]:
            client.delete("collections", params={"collection": collection["key"]})
    client.dispose()


def create_collection(api, name, font_count):
    """Create a collection of the fonts "Face 00", "Face 01"…, and return the job's token."""
    token = secrets.token_hex(8)
    for index in range(font_count):
        data = make_legible_font(50 + 2 * index, f"Face {index:02}")
        api.put(f"additions/{token}/files?name={index}.ttf", data=data)
    assert api.put(f"additions/{token}?collection={quote(name)}").ok
    wait_until(lambda: api.get(f"additions/{token}").json()["state"] == "done")
    return token


def test_dropped_fonts_are_mapped_compared_with_free_fonts_and_deleted(open_explorer, tmp_path):
    explorer = open_explorer()
    page, panel = explorer.page, explorer.panel
    explorer.drop_files(
        {
            "no-extension": make_legible_font(60, "Thin"),
            "b.ttf": make_legible_font(120, HOSTILE_NAME),
            "&lt;.otf": b"",
        }
    )
    expect(panel).to_contain_text("Read 2 files, 1 skipped. The collection holds 2 fonts.")
    expect(panel).to_contain_text("&lt;.otfthe file is empty")
    expect(panel).to_contain_text("<img src=x onerror=alert(1)>")
    assert explorer.read_url_parameter("collection") == "My fonts"
    assert len(explorer.read_labels()) == 2

    (tmp_path / "nested").mkdir()
    (tmp_path / "nested/c.ttf").write_bytes(make_legible_font(90, "Middle"))
    explorer.drop_directory(tmp_path)
    expect(panel).to_contain_text("The collection holds 3 fonts.")
    page.fill("#text", "-")
    assert len(explorer.read_labels("-")) == 3
    page.fill("#text", "A")
    explorer.wait_for_map("A")

    panel.get_by_role("button", name="Thin Regular", exact=True).click()
    panel.get_by_role("link", name="Which free font is nearest?").click()
    expect(panel.locator("section", has_text="Nearest free fonts").locator(".row")).to_have_count(6)

    explorer.click_button("My fonts")
    explorer.click_button("Delete My fonts")
    explorer.click_button("Delete")
    expect(page).to_have_title("Bundled fonts · fontnet")
    expect(panel.locator(".drop-zone")).to_be_visible()


def test_a_removal_keeps_the_list_expanded_and_can_be_undone(open_explorer, api):
    create_collection(api, "Many", 33)
    explorer = open_explorer("collection=Many&view=fonts")
    rows, summary = (
        explorer.panel.locator(".row:has(.specimen)"),
        explorer.page.locator("#map-summary"),
    )
    explorer.click_button("Show more of 33")
    explorer.get_button("Remove Face 31 Regular").dblclick(delay=100)
    expect(summary).to_contain_text("from 32 fonts")
    expect(rows).to_have_count(32)
    explorer.click_button("Undo")
    expect(summary).to_contain_text("from 33 fonts")
    expect(rows.nth(31)).to_contain_text("Face 31")

    for index, count in ((0, 32), (1, 31)):
        explorer.click_button(f"Remove Face {index:02} Regular")
        expect(summary).to_contain_text(f"from {count} fonts")
    explorer.page.reload()
    explorer.click_button("Restore Face 00 Regular")
    expect(summary).to_contain_text("from 32 fonts")
    expect(explorer.panel.get_by_role("button", name="Restore")).to_have_count(1)


def test_the_upload_target_rejects_a_used_name_and_forgets_a_deleted_collection(open_explorer, api):
    create_collection(api, "Work", 1)
    explorer = open_explorer("view=fonts")
    explorer.page.get_by_label("The new collection's name").fill("work")
    explorer.drop_files({"a.ttf": make_legible_font(99, "Other")})
    expect(explorer.panel.get_by_role("alert")).to_contain_text("already named “work”")
    assert explorer.fetch_json("collection", collection="Work")["faces"] == 1

    options = explorer.page.get_by_label("Add to").locator("option")
    expect(options).to_have_text(["Work", "A new collection"])
    explorer.click_button("Delete Work")
    explorer.click_button("Delete")
    expect(options).to_have_text(["A new collection"])


def test_cancel_shows_the_fonts_that_were_already_added(open_explorer):
    explorer = open_explorer("view=fonts")
    page, pending_routes = explorer.page, []

    def stall_first_poll(route):
        if route.request.method == "GET" and not pending_routes:
            pending_routes.append(route)
        else:
            route.continue_()

    page.route(re.compile(r"/additions/\w+$"), stall_first_poll)
    expect(explorer.panel.locator(".drop-zone")).to_be_visible()
    explorer.drop_files({"a.ttf": make_legible_font(60, "Kept")})
    wait_until(lambda: len(explorer.fetch_json("collections")["collections"]) == 2)
    wait_until(lambda: not explorer.fetch_json("collections")["adding"])
    explorer.click_button("Cancel")
    expect(page).to_have_title("My fonts · fontnet")
    expect(explorer.panel.locator(".rows .row")).to_contain_text("Kept Regular")


def test_cancel_stops_the_upload_and_a_dropped_image_is_not_taken_for_a_font(open_explorer):
    explorer = open_explorer("view=fonts")
    explorer.page.route("**/files?*", lambda route: None)
    file = {"name": "a.ttf", "mimeType": "font/ttf", "buffer": make_legible_font(60, "Stalled")}
    explorer.page.set_input_files("#font-files", file)
    explorer.click_button("Cancel")
    expect(explorer.panel).to_contain_text("Cancelled.")
    explorer.page.route("**/identify**", lambda route: None)
    explorer.drop_files({"a.png": encode_image(np.tri(99, dtype=bool))})
    expect(explorer.page).to_have_url(re.compile("view=picture"))


def test_a_job_from_another_tab_is_reported_without_switching_collections(open_explorer, api):
    token = create_collection(api, "Other tab", 1)
    explorer = open_explorer()
    listing = api.get("collections").json() | {"adding": [token]}
    explorer.page.route("**/api/collections", lambda route: route.fulfill(json=listing), times=1)
    explorer.click_button("My fonts")
    expect(explorer.panel).to_contain_text("“Other tab” holds 1 font.")
    assert explorer.read_url_parameter("collection") is None


def test_the_shortlist_link_keeps_the_collection_the_text_and_the_filter(open_explorer, api):
    create_collection(api, "Shared", 2)
    explorer = open_explorer(
        "collection=Shared&view=filter&text=-&slant=upright",
        permissions=["clipboard-read", "clipboard-write"],
    )
    for index in range(2):
        explorer.click_button(f"Shortlist Face {index:02} Regular")
    explorer.click_menu_item("Shortlist")
    explorer.click_button("Copy link")
    expect(explorer.get_button("Copied")).to_be_visible()
    link = explorer.page.evaluate("navigator.clipboard.readText()")

    recipient = open_explorer(link.partition("?")[2])
    expect(recipient.panel).to_contain_text("Distances by “-”")
    expect(recipient.panel.locator(".shortlist-card")).to_have_count(2)
    expect(recipient.page.locator("#map-summary")).to_contain_text("in Shared")
    assert recipient.read_url_parameter("slant") == "upright"


def test_duplicate_files_are_listed_with_their_directories(open_explorer, tmp_path):
    for directory, family in (("work", "Twin"), ("backup", "Twin"), ("other", "Twin Copy")):
        (tmp_path / directory).mkdir()
        (tmp_path / directory / "font.ttf").write_bytes(make_legible_font(80, family))
    fontnet.build(tmp_path, tmp_path / "library.fontnet")
    with run_server(tmp_path / "library.fontnet") as address:
        explorer = open_explorer("view=duplicates", address)
        copies = explorer.panel.locator("section", has_text="Identical copies: 1 group")
        expect(copies.locator(".directory")).to_have_count(2)
        directories = copies.locator(".directory").all_inner_texts()
        assert sorted(directories) == [str(tmp_path / "backup"), str(tmp_path / "work")]
        expect(copies).to_contain_text("4 glyphs")

        look_alikes = explorer.panel.locator(".shape-duplicates")
        expect(look_alikes).to_contain_text("2 fonts with the same “A”")
        look_alikes.get_by_role("button", name="Compare", exact=True).click()
        expect(explorer.panel.locator(".shortlist-card")).to_have_count(2)
        explorer.page.close()  # Its pending requests would fail once the server has stopped.


def test_the_google_fonts_download_shows_its_size_and_progress_and_can_be_cancelled(open_explorer):
    explorer = open_explorer()
    job = explorer.fetch_json("downloads/google-fonts")
    progress = {"stage": "Downloading", "done": 300, "total": 1200}
    changes_by_method = {
        "GET": {},
        "PUT": {"state": "running", "progress": progress},
        "DELETE": {"state": "cancelled", "progress": None},
    }

    def simulate_job(route):
        job.update(changes_by_method[route.request.method])
        route.fulfill(json=job)

    explorer.page.route("**/downloads/google-fonts*", simulate_job)
    explorer.click_menu_item("Get all of Google Fonts")
    explorer.click_button("Download all of Google Fonts (over 1 GB)")
    expect(explorer.panel.get_by_role("progressbar")).to_have_attribute("value", "300")
    explorer.click_button("Cancel")
    expect(explorer.panel).to_contain_text("The download was cancelled.")

    explorer.click_button("Download all of Google Fonts (over 1 GB)")
    expect(explorer.get_button("Cancel")).to_be_visible()
    job.update(state="done", installed=True)
    explorer.panel.get_by_role("link", name="Open Google Fonts").wait_for()
