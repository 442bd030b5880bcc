import socket

import numpy as np
import pytest

import fontnet
from benchmarks.faulty_build import read_contents
from benchmarks.local_cluster import run_local_cluster
from fontnet.core import disk_cache, executors
from fontnet.network.distance.boundary_runs import extract_runs_from_shapes
from fontnet.network.mst.pruned import compute_pruned_tree, compute_spanning_tree
from tests.support.fonts import make_font, make_letters


def test_dask_gives_the_same_collection_and_tree_though_a_worker_is_killed(
    tmp_path, bundled, monkeypatch
):
    (fonts := tmp_path / "fonts").mkdir()
    for stem in range(40, 60):
        (fonts / f"{stem}.ttf").write_bytes(make_font(make_letters(stem), f"Stem {stem}"))
    (fonts / "bad.ttf").write_bytes(b"no")
    fontnet.build(fonts, tmp_path / "local", keep_all=True)
    glyphs = [extract_runs_from_shapes(bundled.network("A").shapes[0][:900])]
    expected = compute_spanning_tree(glyphs)
    expected_network = fontnet.Collection(tmp_path / "local").network("A").to_dict()
    monkeypatch.setattr(disk_cache, "load_cached_arrays", lambda key: None)

    with run_local_cluster(tmp_path) as (address, processes):
        report = fontnet.build(fonts, tmp_path / "remote", keep_all=True, scheduler=address)

        def kill_worker(stage, done, total):
            if done == 2:
                processes[0].kill()

        with executors.open_executor(address) as executor:
            tree = compute_pruned_tree(glyphs, kill_worker, executor, group_size=1)
        assert [process.poll() is None for process in processes] == [False, True]

    assert all(map(np.array_equal, tree, expected, strict=True))
    assert [message for _, message in report.skipped] == ["not a font"]
    assert read_contents(tmp_path / "remote") == read_contents(tmp_path / "local")
    remote = fontnet.Collection(tmp_path / "remote")
    assert remote.read_stored_network(remote.network("A").cache_key)
    assert remote.network("A").to_dict() == expected_network


def test_a_scheduler_that_does_not_answer_gives_a_clear_error(monkeypatch):
    monkeypatch.setattr(executors, "_CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(fontnet.FontnetError, match="no Dask scheduler answers"),
            executors.open_executor(address),
        ):
            pass


def test_tasks_start_only_a_little_ahead_of_their_consumer():
    tasks = iter(range(10**6))
    assert next(executors.THREAD_EXECUTOR.map(pow, 2, tasks)) == 1
    assert next(tasks) <= 8 * executors.count_cores() + 1
