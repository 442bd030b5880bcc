"""Adding and removing fonts over HTTP."""

import secrets
import shutil
import threading
import time
from urllib.parse import unquote

import pytest

import fontnet
from fontnet.api import building, text_chars, user_fonts
from fontnet.core.limits import MAX_QUEUED_JOBS
from fontnet.web import uploads
from tests.support import font_formats
from tests.support.fonts import make_box, make_font, make_letters
from tests.support.servers import create_client, wait_until

MINE = {"collection": "Mine é"}
HYPHEN = {"-": [make_box(0, 300, 800, 400)]}


class AcceptAllFilter:
    name, probe_chars = "accept all", ""

    def __call__(self, glyphs):
        return {}


@pytest.fixture(autouse=True)
def _accept_all_glyphs(monkeypatch):
    """The test fonts' letters are too crude for the legibility filter."""
    for module in (building, text_chars, user_fonts):
        monkeypatch.setattr(module, "LegibilityFilter", AcceptAllFilter)


def make_named_font(stem_width):
    return make_font(make_letters(stem_width) | HYPHEN, f"S{stem_width}")


def send_files(client, files):
    """Send (name, content) pairs under a new token, and return the addition's URL."""
    url = f"additions/{secrets.token_hex(8)}"
    for name, content in files:
        assert client.put(f"{url}/files", params={"name": name}, content=content).status_code == 204
    return url


def add_files(client, files, **options):
    url = send_files(client, files)
    assert client.put(url, params=MINE | options).status_code == 202
    wait_until(lambda: client.get(url).json()["state"] != "reading")
    return client.get(url).json()


def get_face_ids(client, **options):
    faces = client.get("faces", params=MINE | options).json()["faces"]
    return {face["name"]: face["id"] for face in faces}


def list_stored_files(data_directory):
    paths = data_directory.rglob("[!.]*.*")
    return sorted(path.name for path in paths if path.suffix not in (".fontnet", ".lock"))


def test_fonts_are_added_extended_and_deleted(client, data_directory):
    files = [(f"{stem}/font.ttf", make_named_font(stem)) for stem in (50, 90)]
    files += [("t/old.pfb", font_formats.make_type_1(make_letters()))]
    files += [("t/old.afm", font_formats.AFM), ("deep/er/bad.otf", b""), ("notes.txt", b"private")]
    status = add_files(client, files)
    assert (status["state"], status["report"]["faces"], status["report"]["read"]) == ("done", 3, 3)
    assert status["report"]["problems"] == [{"file": "bad.otf", "cause": "the file is empty"}]
    assert list_stored_files(data_directory) == ["font.ttf", "font.ttf", "old.afm", "old.pfb"]
    entries = client.get("collections").json()["collections"]
    assert [entry["key"] for entry in entries] == ["", "@bundled", "Mine é"]
    assert client.get("collection").json()["name"] == "small"

    (node,) = client.get("network", params=MINE | {"text": "-"}).json()["nodes"]
    assert len(node["aliases"]) == 1

    assert client.delete("collections", params=MINE).status_code == 204
    assert list_stored_files(data_directory) == []
    assert client.get("network", params=MINE).status_code == 404
    assert client.get("../", params=MINE).status_code == 404


def test_two_uploads_of_one_name_give_two_faces(client):
    add_files(client, [("Regular.ttf", make_named_font(stem)) for stem in (50, 90)])
    assert set(get_face_ids(client)) == {"S50 Regular", "S90 Regular"}


def test_undoing_a_removal_restores_the_face_and_its_font_file(client):
    add_files(client, [(f"{stem}.ttf", make_named_font(stem)) for stem in (50, 90)])
    face_ids = get_face_ids(client)
    params = MINE | {"ids": face_ids["S50 Regular"]}
    assert client.delete("faces", params=params).status_code == 204
    assert set(get_face_ids(client)) == {"S90 Regular"}
    assert client.put("faces", params=params).status_code == 204
    assert get_face_ids(client) == face_ids
    assert client.get("network", params=MINE | {"text": "-"}).json()["left_out"]["lacking"] == 0
    assert client.put("faces", params=MINE | {"ids": 1}).status_code == 404


def test_a_new_collection_cannot_take_a_name_in_use(client):
    add_files(client, [("a.ttf", make_named_font(50))], create=True)
    url = send_files(client, [("b.ttf", make_named_font(90))])
    for name in ("Mine é", "MINE E\N{COMBINING ACUTE ACCENT}", "small"):
        response = client.put(url, params={"collection": name, "create": True})
        assert response.status_code == 422
        assert "already exists" in response.json()["detail"]
    assert set(get_face_ids(client)) == {"S50 Regular"}
    assert client.put(url, params=MINE).status_code == 202
    wait_until(lambda: client.get(url).json()["state"] == "done")
    assert set(get_face_ids(client)) == {"S50 Regular", "S90 Regular"}


def test_abandoned_uploads_block_nobody(client):
    for _ in range(2 * MAX_QUEUED_JOBS):
        send_files(client, [("a.ttf", b"x")])
    assert add_files(client, [("a.ttf", make_named_font(50))])["state"] == "done"


def test_the_nearest_free_fonts_are_the_nearest_in_the_bundle(client, bundled):
    add_files(client, [(f"{stem}.ttf", make_named_font(stem)) for stem in (50, 51)])
    union = MINE | {"among": True}
    summary = client.get("collection", params=union).json()
    assert (summary["faces"], summary["own"]) == (len(bundled.faces) + 2, 2)
    own_ids = get_face_ids(client, among=True, own=True)
    query = union | {"id": own_ids["S50 Regular"]}
    nearest = client.get("nearest", params=query | {"top": 4}).json()["nearest"]
    assert nearest[0]["id"] == own_ids["S51 Regular"]
    free = client.get("nearest", params=query | {"top": 3, "bundled": True}).json()["nearest"]
    assert free == nearest[1:]
    assert client.delete("faces", params=union | {"ids": free[0]["id"]}).status_code == 404


def test_cancelling_returns_after_the_build_stops_and_leaves_no_file(
    client, data_directory, monkeypatch
):
    started, add_uploads = threading.Event(), uploads.add_uploads

    def add_after_cancellation(directory, path, progress, **options):
        started.set()
        client.app.state.registry.upload_jobs.get_job(token)._cancel_event.wait()
        return add_uploads(directory, path, progress, **options)

    monkeypatch.setattr(uploads, "add_uploads", add_after_cancellation)
    url = send_files(client, [("a.ttf", make_named_font(50))])
    token = url.partition("/")[2]
    client.put(url, params=MINE)
    wait_until(started.is_set)
    assert client.get("collections").json()["adding"] == [token]
    client.delete(url)
    status = client.get(url).json()
    assert (status["state"], status["collection"]) == ("cancelled", MINE["collection"])
    assert list_stored_files(data_directory) == []
    assert not list(data_directory.rglob("*.fontnet"))


def test_no_name_escapes_the_data_directory_and_no_response_holds_a_path(
    client, data_directory, tmp_path, monkeypatch
):
    names = ["../../../a.ttf", f"{tmp_path}/b.ttf", "C:\\..\\c.ttf", "..", "nul.ttf", "a\0b"]
    names.append("x" * 900)
    send_files(client, [(name, b"x") for name in names])
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [f.is_relative_to(data_directory / "incoming") for f in files] == [True] * len(names)
    for name in ("../x", "/x", "a\\b", "CON", ".", "@bundled"):
        assert client.put("additions/12345678", params={"collection": name}).status_code == 422
    (tmp_path / "bad.ttf").write_bytes(b"")
    monkeypatch.setattr(building, "find_system_fonts", lambda: [tmp_path / "bad.ttf"])
    status = add_files(client, [], installed=True)
    assert (status["state"], status["report"]["problems"][0]["file"]) == ("failed", "bad.ttf")
    assert tmp_path.name not in str(status)
    assert " --" not in status["error"]


def test_other_machines_see_and_change_collections_only_if_the_server_is_writable(client, small):
    add_files(client, [("a.ttf", make_named_font(50))])
    with create_client(small, "studio", local=False) as visitor:
        assert visitor.get("network", params=MINE).status_code == 404
        assert len(visitor.get("collections").json()["collections"]) == 2
    with create_client(small, "studio", local=False, writable=True) as visitor:
        assert add_files(visitor, [("b.ttf", make_named_font(60))])["report"]["faces"] == 2
        assert visitor.put("additions/12345678?installed=true").status_code == 403
        assert visitor.get("faces", headers={"host": "elsewhere.example"}).status_code == 403


def test_a_map_is_sent_once_and_again_when_it_changes(client):
    add_files(client, [("a.ttf", make_named_font(50))])
    first = client.get("map", params=MINE)
    conditional = {"if-none-match": first.headers["etag"]}
    assert client.get("map", params=MINE, headers=conditional).status_code == 304
    uncompressed = client.get("map", params=MINE, headers={"accept-encoding": "identity"})
    assert uncompressed.json() == first.json()
    add_files(client, [("b.ttf", make_named_font(60))])
    assert len(client.get("map", params=MINE, headers=conditional).json()["ids"]) == 2


def test_a_source_directory_that_was_away_is_read_when_it_returns(tmp_path):
    for stem in (50, 90):
        (tmp_path / f"fonts{stem}").mkdir()
        (tmp_path / f"fonts{stem}/font.ttf").write_bytes(make_named_font(stem))
    fontnet.build(tmp_path.glob("fonts*"), tmp_path / "c.fontnet", keep_all=True)
    (tmp_path / "away").mkdir()
    for stem in (50, 90):
        shutil.move(tmp_path / f"fonts{stem}", tmp_path / "away")
    with create_client(fontnet.Collection(tmp_path / "c.fontnet")) as client:
        assert client.get("network?text=-").status_code == 404
        shutil.move(tmp_path / "away/fonts50", tmp_path)
        response = client.get("export?text=-")
        assert response.json()["left_out"]["lacking"] == 1
        assert "could not be read" in unquote(response.headers["x-warning"])
        shutil.move(tmp_path / "away/fonts90", tmp_path)
        response = client.get("export?text=-")
        assert response.json()["left_out"]["lacking"] == 0
        assert "x-warning" not in response.headers


def test_an_unwritable_data_directory_gives_a_clear_error(data_directory):
    bundled = fontnet.Collection()
    data_directory.write_bytes(b"")  # Unlike a mode, this also stops the superuser.
    with create_client(bundled) as client:
        response = client.put(f"restored/{next(iter(bundled.set_aside))}")
    assert response.status_code == 422
    assert "cannot write" in response.json()["detail"]


def test_another_collection_can_stand_for_the_free_fonts(client, small):
    add_files(client, [(f"{stem}.ttf", make_named_font(stem)) for stem in (50, 90)])
    assert client.put("free-fonts", params={"collection": "Missing"}).status_code == 404
    assert client.put("free-fonts", params=MINE).status_code == 204
    query = {"among": True, "bundled": True, "id": small.network("A").ids[0]}
    with create_client(small) as restarted:
        nearest = restarted.get("nearest", params=query).json()["nearest"]
        assert {face["name"] for face in nearest} == {"S50 Regular", "S90 Regular"}
        entries = restarted.get("collections").json()["collections"]
        assert [entry["key"] for entry in entries if entry["free"]] == [MINE["collection"]]
    with create_client(small, "studio", local=False) as visitor:
        assert visitor.get("collection").json()["free_fonts_name"] == "Bundled fonts"
    client.delete("collections", params=MINE)
    assert client.get("collection").json()["free_fonts_name"] == "Bundled fonts"


def test_duplicate_uploads_are_listed_under_their_directories_on_the_client(client):
    font = make_named_font(80)
    add_files(client, [("Fonts/old/a.ttf", font), ("Fonts/new/a.ttf", font), ("b.ttf", font)])
    (group,) = client.get("duplicates", params=MINE).json()
    assert {file["directory"] for file in group["files"]} == {"old", "new", None}


def test_a_stopping_server_waits_for_its_cancelled_upload_job(small, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def build_until_cancelled(directory, path, progress, system):
        started.set()
        try:
            wait_until(lambda: progress("Reading fonts", 0, 1))
        finally:
            time.sleep(0.2)
            stopped.set()

    monkeypatch.setattr(uploads, "add_uploads", build_until_cancelled)
    with create_client(small) as client:
        client.put(send_files(client, []), params=MINE)
        started.wait()
    assert stopped.is_set()
