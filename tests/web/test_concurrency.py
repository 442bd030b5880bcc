"""Queues, limits and cancellation."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import httpx2
import pytest

import fontnet
from fontnet.analysis.font_network import FontNetwork
from fontnet.api import images, warmup
from fontnet.core import jit
from fontnet.core.cancellation import raise_if_cancelled
from fontnet.web import concurrency_limit, job_queue, server
from tests.support.servers import create_client, run_server_in_thread, wait_until

ENDLESS_IDENTIFY = """
import sys, time
from fontnet.api import images
from fontnet.cli import main
from fontnet.core.cancellation import raise_if_cancelled
from fontnet.web import server

def fake_identify(*arguments, **options):
    print("identifying", flush=True)
    while True:
        raise_if_cancelled()
        time.sleep(0.01)

images.identify, server._WARM_UP_DELAY_SECONDS = fake_identify, 3600
main(sys.argv[1:])
"""


class FakeIdentify:
    """Returns at once, except for the image b"slow", for which it runs until it is cancelled."""

    def __init__(self):
        self.started, self.stopped = threading.Event(), threading.Event()

    def __call__(self, image, *arguments, **options):
        if image != b"slow":
            return {"text": "fast"}
        self.started.set()
        try:
            while not self.stopped.wait(0.01):
                raise_if_cancelled()
            return {"text": "slow"}
        finally:
            self.stopped.set()


@pytest.fixture
def fake_identify(monkeypatch):
    monkeypatch.setattr(concurrency_limit, "count_cores", lambda: 2)
    monkeypatch.setattr(concurrency_limit, "_SLOW_SECONDS", 0.1)
    monkeypatch.setattr(images, "identify", fake := FakeIdentify())
    yield fake
    fake.stopped.set()


def test_a_slow_image_does_not_block_the_others(small, fake_identify):
    with create_client(small) as client, ThreadPoolExecutor() as executor:
        slow = executor.submit(client.post, "identify", files={"image": b"slow"})
        wait_until(fake_identify.started.is_set)
        for _ in range(3):
            assert client.post("identify", files={"image": b"x"}).json()["text"] == "fast"
        assert not slow.done()
        fake_identify.stopped.set()
        assert slow.result().json()["text"] == "slow"


def test_work_stops_when_its_client_leaves(small, fake_identify):
    with run_server_in_thread(small) as client:
        client.get("collection")
        with pytest.raises(httpx2.ReadTimeout):
            client.post("identify", files={"image": b"slow"}, timeout=httpx2.Timeout(60, read=1))
        wait_until(fake_identify.stopped.is_set)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to one process")
def test_an_interrupt_stops_a_busy_server(small):
    command = [sys.executable, "-c", ENDLESS_IDENTIFY, small.path, "--no-open", "--port", "0"]
    with (
        ThreadPoolExecutor() as executor,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            url = process.stdout.readline().split()[3] + "api/identify"
            options = {"files": {"image": b"x"}, "timeout": 120, "trust_env": False}
            response = executor.submit(httpx2.post, url, **options)
            announcement = executor.submit(process.stdout.readline)
            wait([response, announcement], return_when=FIRST_COMPLETED)
            assert announcement.result(timeout=0) == "identifying\n"
            process.send_signal(signal.SIGINT)
            assert response.result().json() == {"detail": "the server is stopping"}
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_image_calls_share_one_bounded_queue(client, monkeypatch):
    monkeypatch.setattr(concurrency_limit, "MAX_WAITING_REQUESTS", 0)
    files = {"image": b"x"}
    assert client.post("identify", files=files).status_code == 429
    assert client.post("classify", files=files).status_code == 429
    assert client.put("examples", files=files, data={"label": "x"}).status_code == 429


def test_a_stalled_upload_takes_no_place_in_the_queue(small, fake_identify, monkeypatch):
    monkeypatch.setattr(concurrency_limit, "MAX_WAITING_REQUESTS", 1)
    is_sending, may_finish = threading.Event(), threading.Event()

    def generate_stalled_body():
        yield b'--b\r\nContent-Disposition: form-data; name="image"; filename="x"\r\n\r\nx'
        time.sleep(0.2)
        is_sending.set()
        may_finish.wait()
        yield b"\r\n--b--\r\n"

    headers = {"content-type": "multipart/form-data; boundary=b"}
    with run_server_in_thread(small) as client, ThreadPoolExecutor() as executor:
        client.get("collection")
        stalled = executor.submit(
            client.post, "identify", content=generate_stalled_body(), headers=headers
        )
        try:
            wait_until(is_sending.is_set)
            assert client.post("identify", files={"image": b"x"}).status_code == 200
        finally:
            may_finish.set()
        assert stalled.result().status_code == 200


def test_the_map_is_served_while_jobs_wait_and_a_full_queue_rejects_more(small, monkeypatch):
    monkeypatch.setattr(job_queue, "MAX_QUEUED_JOBS", 2)
    may_finish, load_arrays = threading.Event(), FontNetwork.load_arrays

    def load_when_allowed(network, progress=None):
        if progress:
            progress("Blocked", 0, 1)
            may_finish.wait()
        return load_arrays(network)

    with create_client(fontnet.Collection(small.path)) as client, ThreadPoolExecutor() as executor:
        client.get("map")
        monkeypatch.setattr(FontNetwork, "is_ready", lambda network: network.chars == "A")
        monkeypatch.setattr(FontNetwork, "load_arrays", load_when_allowed)
        try:
            futures = [executor.submit(client.get, f"map?text={text}") for text in "HLH"]
            wait_until(lambda: all(client.get(f"progress?text={text}").json() for text in "HL"))
            rejected = client.get("map?text=HL")
            assert (rejected.status_code, rejected.headers["retry-after"]) == (429, "2")
            assert client.get("map").status_code == 200
        finally:
            may_finish.set()
        assert [future.result().status_code for future in futures] == [200] * 3


def test_warm_up_reports_each_compiled_kernel_and_then_nothing(client, monkeypatch):
    reports = []

    def add_one(value):
        return value + 1

    def compile_kernels():
        add_one.__module__ = "fontnet.network.test"
        reports.extend(client.get("warmup").json())
        jit.kernel(add_one)(1)
        jit.kernel(add_one)(1.0)
        reports.extend(client.get("warmup").json())

    monkeypatch.setattr(jit, "_dispatchers", [])
    monkeypatch.setattr(jit._KernelCache, "load_overload", lambda *arguments: None)
    monkeypatch.setattr(warmup, "_compile_network_kernels", compile_kernels)
    for name in ("identify", "classify", "_load_search_indexes"):
        monkeypatch.setattr(warmup, name, lambda *arguments, **options: None)
    server._run_warm_up_task(client.app.state.registry, warmup.warm_up)
    assert {report["stage"] for report in reports} == {"Preparing to compute maps"}
    assert (reports[0]["done"], reports[1]["total"]) == (0, 2)
    assert reports[1]["done"] >= 1
    assert client.get("warmup").json() == []
