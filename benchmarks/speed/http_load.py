"""Measure latency while fifty clients browse and upload, and new networks are computed.

    python -m benchmarks.speed.http_load [--seconds 40]

Each client pauses for half a second on average between requests, of which about one in twenty is
an upload. One more client requests the map of one new word after another. The clients and the
server share the machine.
"""

import argparse
import http.client
import random
import string
import threading
import time
from collections import Counter, defaultdict
from urllib.parse import urlsplit

import httpx2
import numpy as np
import psutil

import fontnet
from benchmarks.measurement import describe_machine
from benchmarks.sample_images import encode_image, render_text
from benchmarks.server import start_server

CLIENT_COUNT = 50
MEAN_PAUSE_SECONDS = 0.5
MEMORY_SAMPLE_COUNT = 8
MAP_CALLS = ("map", "shapes", "categories", "typicals", "clusters", "path")
OTHER_CALLS = ("face", "search", "similar", "specimens", "nearest")


class LoadGenerator:
    """Sends requests to one server, and records their latencies and status codes."""

    def __init__(self, url: str) -> None:
        self.host = urlsplit(url).netloc
        self.face_ids = fontnet.Collection().network("A").ids
        self.uploads = [
            httpx2.Request("POST", url, files={"image": encode_image(render_text("A", size))})
            for size in range(200, 600, 20)
        ]
        self.latencies: dict[str, list[float]] = defaultdict(list)
        self.status_counts = Counter[int]()
        self.stop_event = threading.Event()

    def send_request(
        self, connection: http.client.HTTPConnection, call: str, rng: random.Random
    ) -> None:
        first_id, second_id = rng.sample(self.face_ids, 2)
        word = "".join(rng.sample(string.ascii_letters, 3))
        path = {
            "path": f"path?source={first_id}&target={second_id}",
            "clusters": f"clusters?td={rng.randrange(1, 11) / 10}",
            "nearest": f"nearest?id={first_id}",
            "similar": f"similar?id={first_id}",
            "face": f"faces/{first_id}",
            "search": f"faces?q={word[:2]}&top=40",
            "specimens": f"specimens?ids={first_id},{second_id}&text=Hamburg",
            "identify": "identify?text=A",
            "new network": f"map?text={word}",
        }.get(call, call)
        start_time = time.perf_counter()
        if call == "identify":
            upload = rng.choice(self.uploads)
            headers = {"Content-Type": upload.headers["Content-Type"]}
            connection.request("POST", f"/api/{path}", upload.read(), headers)
        else:
            connection.request("GET", f"/api/{path}", headers={"Accept-Encoding": "gzip"})
        response = connection.getresponse()
        response.read()
        self.latencies[call].append(time.perf_counter() - start_time)
        self.status_counts[response.status] += 1

    def run_client(self, seed: int, calls: list[str], mean_pause: float) -> None:
        connection, rng = http.client.HTTPConnection(self.host), random.Random(seed)
        while not self.stop_event.wait(rng.uniform(0, 2 * mean_pause)):
            self.send_request(connection, rng.choice(calls), rng)


def wait_for_warm_up(url: str) -> None:
    """Wait until the server's start-up tasks, which begin after a delay, have ended."""
    time.sleep(2)
    while httpx2.get(f"{url}api/warmup", timeout=None, trust_env=False).json():
        time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40, help="the duration of the load")
    seconds = parser.parse_args().seconds
    calls = [*MAP_CALLS, *OTHER_CALLS] * 2 + ["identify"]
    with start_server() as (process, url):
        load = LoadGenerator(url)
        connection = http.client.HTTPConnection(load.host)
        for call in (*dict.fromkeys(calls), "new network"):
            load.send_request(connection, call, random.Random())
        wait_for_warm_up(url)
        load.latencies.clear()
        load.status_counts.clear()
        server = psutil.Process(process.pid)
        clients = [(seed, calls, MEAN_PAUSE_SECONDS) for seed in range(CLIENT_COUNT)]
        # A random seed, or the disk cache of an earlier run would hold these networks.
        clients.append((random.getrandbits(32), ["new network"], 0.0))
        threads = [threading.Thread(target=load.run_client, args=client) for client in clients]
        for thread in threads:
            thread.start()
        megabytes = []
        for _ in range(MEMORY_SAMPLE_COUNT):
            time.sleep(seconds / MEMORY_SAMPLE_COUNT)
            megabytes.append(round(server.memory_info().rss / 1e6))
        load.stop_event.set()
        for thread in threads:
            thread.join()
    print(f"{CLIENT_COUNT} clients for {seconds:.0f} s; {describe_machine()}")
    print(f"Status codes: {dict(load.status_counts)}. The server's MB over time: {megabytes}")
    map_latencies = [latency for call in MAP_CALLS for latency in load.latencies[call]]
    for call, latencies in {"the map's calls together": map_latencies, **load.latencies}.items():
        median, p95 = 1000 * np.percentile(latencies, [50, 95])
        print(f"  {call}: {len(latencies)} requests, median {median:.0f} ms, 95% {p95:.0f} ms")


if __name__ == "__main__":
    main()
