"""`fontnet download google-fonts` from a loopback server, then searches in the collection.

python -m benchmarks.speed.google_fonts ZIP
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import psutil

import fontnet
from benchmarks.measurement import describe_machine, measure_median_seconds

POLL_SECONDS = 0.1


def run_download(url: str, work_directory: Path) -> str:
    """Return the time, and the peak resident memory of all the command's processes together."""
    command = [sys.executable, "-m", "fontnet", "download", "google-fonts", "--from", url]
    environment = os.environ | {"FONTNET_DATA": str(work_directory), "no_proxy": "127.0.0.1"}
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            processes = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(item.memory_info().rss for item in processes))
        time.sleep(POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return f"{time.perf_counter() - start_time:.1f} s, peak {peak_bytes / 1e6:.0f} MB"


def main(zip_path: Path, work_directory: Path) -> None:
    print(describe_machine())
    handler = partial(SimpleHTTPRequestHandler, directory=zip_path.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{quote(zip_path.name)}"
        for label in ("First download", "Update with no change"):
            print(f"{label}: {run_download(url, work_directory)}")
        server.shutdown()

    collection = fontnet.Collection(work_directory / "collections/Google Fonts.fontnet")
    for query, wanted in (
        ("rob", None),
        ("", fontnet.Wanted(weight=["bold"], language="de")),
        ("", fontnet.Wanted(covers="Café & Crème")),
    ):
        search = partial(fontnet.find_faces, collection, query, wanted)
        first, warm = (1000 * measure_median_seconds(search, count) for count in (1, 9))
        print(
            f"Search {query or 'with a filter'!r} among {len(collection.faces):,} faces:"
            f" {len(search()):,} matches, {first:.0f} ms at first, then {warm:.1f} ms"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]), Path(directory))
