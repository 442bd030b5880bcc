"""Downloading Google Fonts, from a loopback server that imitates GitHub's."""

import errno
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import fontnet
from fontnet.api import downloads
from fontnet.api.downloads import download_google_fonts
from fontnet.api.user_fonts import delete_collection
from fontnet.cli import main
from fontnet.core.cancellation import CancelledError
from fontnet.downloads.family_metadata import parse_text_proto, read_families
from fontnet.downloads.fetch import download_file
from fontnet.web.app import create_app
from tests.support.builds import get_ids_by_family, make_zip, write_file
from tests.support.fonts import make_font, make_letters, make_variable_font

METADATA = r"""
name: "{name}"  # A comment
designer: "Ren\303\251e O\'Neil"
license: "{licence}"
category: "{category}"
fonts {{
  name: "Not the family"
  style: "{style}"
  weight: {weight}
  filename: "{file}"
}}
"""
TAGS = """Oswald,,/Sans/Grotesque,80
Oswald,,/Sans/Humanist,20
Oswald,,/Theme/Blackletter,60
Oswald,,/Quality/Spacing,90
Slabby,"wdth,wght@100,400",/Slab/Clarendon,100
"""


def make_family(directory, name, file, data, category, style="normal", weight=400):
    licence = "APACHE2" if directory.startswith("apache") else "OFL"
    metadata = METADATA.format(
        name=name, licence=licence, category=category, style=style, weight=weight, file=file
    )
    return {f"{directory}/METADATA.pb": metadata.encode(), f"{directory}/{file}": data}


@cache  # A font records when it was made, so two calls may give different bytes.
def make_cached_font(stem, family, version="1.0"):
    return make_font(make_letters(stem), family, version=version)


def make_repository(version="1.0", has_slab=True):
    oswald = make_cached_font(60, "0swald Light", version)
    files = make_family("ofl/oswald", "Oswald", "O.ttf", oswald, "SANS_SERIF", "italic", 300)
    if has_slab:
        files |= make_family(
            "apache/slabby", "Slabby", "S[wght].ttf", make_variable_font(), "SERIF"
        )
    files |= {
        "ofl/oswald/static/Static.ttf": make_font(make_letters(90), "Static"),
        "ofl/oswald/Unlisted.ttf": make_font(make_letters(95), "Unlisted"),
        "ofl/early/Early.ttf": make_cached_font(80, "Early"),
        "lang/tests/Test.ttf": make_font(make_letters(85), "Test data"),
        "tags/all/families.csv": TAGS.encode(),
    }
    return {f"fonts-main/{name}": data for name, data in files.items()}


class ZipHandler(BaseHTTPRequestHandler):
    """Redirects /main.zip to a chunked response, as GitHub does."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.close_connection = True
        body = self.server.body
        if self.path == "/missing":
            self.send_error(404)
            return
        self.send_response(302 if self.path == "/main.zip" else 200)
        if self.path == "/main.zip":
            headers, body = {"Location": "/chunked", "Content-Length": 0}, b""
        elif "chunked" in self.path:
            headers = {"Transfer-Encoding": "chunked"}
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        else:
            headers = {"Content-Length": len(body)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.server.may_respond.wait()
        self.wfile.write(body[: len(body) // 2] if "dropped" in self.path else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), ZipHandler) as server:
        server.body, server.may_respond = make_zip(make_repository()), threading.Event()
        server.may_respond.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(downloads, "GOOGLE_FONTS_URL", f"{server.url}/main.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_respond.set()
        server.shutdown()


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in paths}


def test_the_command_states_the_size_and_builds_from_the_metadata(data_directory, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main(["download", "google-fonts"])
    assert exit_info.value.code == 0
    assert "over 1 GB" in capsys.readouterr().out.splitlines()[0]
    collection = fontnet.Collection(data_directory / "collections/Google Fonts.fontnet")
    faces = {face.name: face for face in collection.faces.values()}
    assert set(faces) == {"Oswald Light Italic", "Slabby Light", "Slabby Black", "Early Regular"}
    oswald, slab, early = (
        faces["Oswald Light Italic"],
        faces["Slabby Black"],
        faces["Early Regular"],
    )
    assert (oswald.designer, oswald.category, oswald.licence) == ("Renée O'Neil", "sans", "OFL-1.1")
    assert (oswald.tags, oswald.traits.weight) == (("/Sans/Grotesque", "/Theme/Blackletter"), 300)
    assert oswald.url == "https://fonts.google.com/specimen/Oswald"
    assert (slab.category, slab.licence) == ("slab", "Apache-2.0")
    assert (early.licence, early.google_fonts_url) == ("OFL-1.1", "")
    assert collection.read_font_file(slab.id).coordinates == (900,)
    assert len(read_files(data_directory / "fonts")) == 3
    delete_collection(collection.path)
    assert read_files(data_directory) == {}


def test_running_it_again_updates_and_old_ids_resolve(server, directory, output, data_directory):
    download_google_fonts(output=output)
    old_ids = get_ids_by_family(fontnet.Collection(output))
    write_file(directory / "mine.ttf", make_font(make_letters(), "Mine"))
    fontnet.build(directory, output)
    _, report = download_google_fonts(output=output)
    assert (report.read, report.unchanged) == (0, 3)

    server.body = make_zip(make_repository("2.0", has_slab=False))
    _, report = download_google_fonts(output=output)
    collection = fontnet.Collection(output)
    assert (report.read, report.unchanged) == (1, 1)
    assert set(get_ids_by_family(collection)) == {"Oswald", "Early", "Mine"}
    assert collection.face(old_ids["Oswald"]).version == "2.0"
    stored_paths = read_files(data_directory / "fonts")
    assert sorted(path.name for path in stored_paths) == ["Early.ttf", "O.ttf"]


def test_fonts_that_are_added_during_an_update_are_kept(directory, output):
    download_google_fonts(output=output)
    write_file(directory / "mine.ttf", make_font(make_letters(), "Mine"))

    def add_font(stage, done, total):
        if stage == "Saving the collection":
            fontnet.build(directory, output)

    download_google_fonts(output=output, progress=add_font)
    assert "Mine" in get_ids_by_family(fontnet.Collection(output))


def test_a_zip_and_a_checkout_give_the_same_faces(server, tmp_path):
    write_file(tmp_path / "main.zip", server.body)
    for name, data in make_repository().items():
        write_file(tmp_path / name, data)
    from_zip, from_checkout = (
        fontnet.Collection(download_google_fonts(tmp_path / name, tmp_path / f"{name}.fontnet")[0])
        for name in ("main.zip", "fonts-main")
    )
    assert len(from_zip.faces) == 4
    assert from_zip.faces == from_checkout.faces


@pytest.mark.parametrize("is_update", [False, True])
def test_a_failed_or_cancelled_run_changes_nothing(server, data_directory, monkeypatch, is_update):
    if is_update:
        download_google_fonts()
    before = read_files(data_directory)
    server.body = make_zip(make_repository("2.0", has_slab=False))
    for path, message in {
        "dropped": "was lost before the download finished",
        "dropped-chunked": "was lost before the download finished",
        "missing": "HTTP 404",
    }.items():
        with pytest.raises(fontnet.FontnetError, match=message):
            download_google_fonts(f"{server.url}/{path}")
        assert read_files(data_directory) == before

    for last_stage in ("Downloading", "Unpacking fonts", "Reading fonts", "Saving the collection"):

        def cancel(stage, done, total, last_stage=last_stage):
            if stage == last_stage and (done or stage.startswith("Saving")):
                raise CancelledError

        with pytest.raises(CancelledError):
            download_google_fonts(progress=cancel)
        assert read_files(data_directory) == before

    def fill_disk(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_disk)
        with pytest.raises(fontnet.FontnetError, match="No space left on device"):
            download_google_fonts()
    for body, message in ((b"<html>", "damaged zip"), (make_zip({"a": b""}), "has no fonts under")):
        server.body = body
        with pytest.raises(fontnet.FontnetError, match=message):
            download_google_fonts()
    assert read_files(data_directory) == before


def test_another_kind_of_file_is_not_overwritten(output):
    output.write_text("My thesis. " * 99)
    with pytest.raises(fontnet.FontnetError, match="is not a fontnet collection"):
        download_google_fonts(output=output)
    assert output.read_text() == "My thesis. " * 99


def test_a_download_is_limited_in_size(server, tmp_path):
    with pytest.raises(fontnet.TooLargeError):
        download_file(f"{server.url}/chunked", tmp_path / "file", max_bytes=100)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("separator", "line_end"), [(";", "\r\n"), ("\t", "\n"), (", ", ",\n")])
def test_tags_that_a_spreadsheet_saved_are_read(directory, separator, line_end):
    for name, data in make_repository().items():
        write_file(directory / name, data)
    expected = read_families(directory)
    tags = TAGS.replace(",", separator).replace("\n", line_end)
    write_file(directory / "fonts-main/tags/all/families.csv", tags.encode())
    assert read_families(directory) == expected
    assert any(family.tags for family in expected)


def test_text_protos_have_nested_messages_escapes_and_adjacent_strings():
    text = 'a: "x # y" "\\x41\\n" # b: 1\nc { d: 1 d: TWO e: { f: "}" } } g: \'é\\"\''
    assert parse_text_proto(text) == {
        "a": ["x # yA\n"],
        "c": [{"d": ["1", "TWO"], "e": [{"f": ["}"]}]}],
        "g": ['é"'],
    }


def wait_until(client, condition):
    deadline = time.monotonic() + 120
    while not condition(status := client.get("downloads/google-fonts").json()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return status


def test_the_server_starts_cancels_and_reports_a_download(small, server):
    with TestClient(create_app(small), "http://localhost/api/") as client:
        status = client.get("downloads/google-fonts").json()
        assert (status["state"], status["installed"]) == ("idle", False)
        assert status["size_text"] == "over 1 GB"
        server.may_respond.clear()
        assert client.put("downloads/google-fonts").json()["state"] == "running"
        assert wait_until(client, lambda s: s["progress"])["progress"]["stage"] == "Downloading"
        client.app.state.registry.download_jobs["google-fonts"].cancel()
        server.may_respond.set()
        status = client.delete("downloads/google-fonts").json()
        assert (status["state"], status["installed"]) == ("cancelled", False)

        client.put("downloads/google-fonts")
        status = wait_until(client, lambda status: status["state"] != "running")
        assert (status["state"], status["installed"]) == ("done", True)
        assert (
            client.get("collection", params={"collection": status["collection"]}).json()["faces"]
            == 4
        )
    with TestClient(create_app(small, writable=False), "http://localhost/api/") as client:
        assert client.put("downloads/google-fonts").status_code == 403
