"""Time every feature through every interface that offers it, cold and warm.

    python -m benchmarks.speed.end_to_end [--only REGEX] [--baseline APP] [--first-run] [FONTS...]

Cold is a new process, or the first such request to a server or in a page, with kernels and networks
in the disk cache. Warm is the median of three more. The whole table takes several minutes; `--only`
selects rows by name.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil
from playwright.sync_api import Page, sync_playwright

import fontnet
from benchmarks import sample_images
from benchmarks.fixtures import copy_font_sample
from benchmarks.measurement import describe_machine, measure_median_seconds
from benchmarks.server import run_server
from fontnet.core.paths import get_cache_directory

_WARM_RUN_COUNT = 3
_SYMBOL_COUNT = 4
_WARM_UP_START_SECONDS = 3
_FIRST_RUN_COMMANDS = ("export -o x.json --text g", "identify word.png", "classify han.png")
_PYTHON_PROGRAM = """
import statistics, time
start_time = time.perf_counter()
import fontnet
{setup}
durations = []
for _ in range(4):
    {call}
    durations.append(time.perf_counter() - start_time)
    start_time = time.perf_counter()
print([durations[0], statistics.median(durations[1:])])
"""


class Feature(NamedTuple):
    name: str
    command: str
    python_call: str
    api_path: str = ""
    image_file: str = ""
    """Posted to `api_path`, and uploaded in the page."""
    page_query: str = ""


class ProcessResult(NamedTuple):
    seconds: float
    peak_megabytes: float
    stdout: str


def list_features() -> Iterator[Feature]:
    for file in ("letter.png", "word.png", "poster.png", "photograph.jpg"):
        call = f"fontnet.identify('{file}', bundle)"
        yield Feature(f"identify {file}", f"identify {file}", call, "identify", file)
    for file in ("han.png", "letter.png", "large.jpg"):
        call = f"fontnet.classify('{file}')"
        yield Feature(f"classify {file}", f"classify {file}", call, "classify", file)
    for count in (4, 200):
        yield Feature(
            f"learn {count}",
            f"learn {count}.tsv -o {count}.json",
            f"fontnet.learn('{count}.tsv', '{count}.json')",
        )
        yield Feature(
            f"classify by {count} examples",
            f"classify 0.png --examples {count}.json",
            f"fontnet.classify('0.png', examples='{count}.json')",
        )
    yield Feature("evaluate 200", "evaluate 200.tsv", "fontnet.evaluate('200.tsv')")
    for count in (30, 300):
        call = f"fontnet.build('{count}', f'{{time.time()}}.fontnet')"
        yield Feature(f"build {count} files", f"build {count} -o {{time}}.fontnet", call)
    for extension in ("json", "svg", "npy"):
        yield Feature(
            f"export {extension}",
            f"export -o x.{extension}",
            f"fontnet.export('x.{extension}', bundle)",
            f"export?format={extension}",
        )
    face_id = fontnet.find_faces(fontnet.Collection(), "lato regular")[0].id
    yield Feature(
        "similar",
        f"similar {face_id}",
        f"fontnet.find_similar({face_id}, bundle)",
        f"similar?id={face_id}",
        page_query=f"view=font&font={face_id}",
    )
    yield Feature(
        "export by style",
        "export --metric style -o x.json",
        "fontnet.export('x.json', bundle, metric='style')",
        "export?metric=style",
    )
    yield Feature(
        "figure",
        "figure clusters -o x.png",
        "fontnet.draw_figure('clusters', bundle, output='x.png')",
        "figure?name=clusters&format=png",
    )
    yield Feature(
        "tables", "tables", "fontnet.tables(bundle)", "comparison", page_query="view=comparison"
    )


def write_inputs(directory: Path, font_directories: list[str]) -> None:
    han_image = sample_images.render_strokes(sample_images.HAN_STROKES, seed=9)
    han_image.save(directory / "han.png")
    han_image.resize((3500, 3500)).save(directory / "large.jpg")
    sample_images.render_text("k", 90).save(directory / "letter.png")
    sample_images.render_text("Harbour", 70).save(directory / "word.png")
    sample_images.render_poster().save(directory / "poster.png")
    sample_images.render_photograph().save(directory / "photograph.jpg", quality=90)
    rows = []
    for index in range(200):
        symbol = sample_images.make_symbol(index % _SYMBOL_COUNT)
        sample_images.render_strokes(symbol, index).save(directory / f"{index}.png")
        rows.append(f"{index}.png\tsymbol {index % _SYMBOL_COUNT}\n")
    for count in (4, 200):
        (directory / f"{count}.tsv").write_text("".join(rows[:count]), "utf-8")
        fontnet.learn(directory / f"{count}.tsv", directory / f"{count}.json")
    for count in (30, 300):
        copy_font_sample(font_directories, count, directory / str(count))


def run_python(arguments: list[str], environment: dict[str, str]) -> ProcessResult:
    """Run the interpreter, sampling its memory. Raises CalledProcessError if it fails."""
    start_time, peak_bytes = time.perf_counter(), 0
    with tempfile.TemporaryFile() as stdout:
        process = psutil.Popen(
            [sys.executable, *arguments], stdout=stdout, stderr=subprocess.DEVNULL, env=environment
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start_time
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, arguments)
        stdout.seek(0)
        return ProcessResult(seconds, peak_bytes / 1e6, stdout.read().decode())


def run_command(command: str, environment: dict[str, str]) -> ProcessResult:
    return run_python(["-m", "fontnet", *command.format(time=time.time()).split()], environment)


def time_command_and_call(feature: Feature, environment: dict[str, str]) -> str:
    """Return the table cells for the command's time and memory, and the Python call's times."""
    try:
        run_command(feature.command, environment)  # Fills the disk cache.
    except subprocess.CalledProcessError:
        return "fails | |"
    command = run_command(feature.command, environment)
    setup = "bundle = fontnet.Collection()" if "bundle" in feature.python_call else ""
    program = _PYTHON_PROGRAM.format(setup=setup, call=feature.python_call)
    cold, warm = json.loads(run_python(["-c", program], environment).stdout)
    return f"{command.seconds:.2f} | {command.peak_megabytes:.0f} | {cold:.2f} / {warm:.3f}"


def time_cold_and_warm(job: Callable[[], object]) -> str:
    cold = measure_median_seconds(job, 1)
    return f"{cold:.2f} / {measure_median_seconds(job, _WARM_RUN_COUNT):.3f}"


def send_request(client: httpx2.Client, feature: Feature) -> None:
    if feature.image_file:
        files = {"image": Path(feature.image_file).read_bytes()}
        client.post(feature.api_path, files=files).raise_for_status()
    else:
        client.get(feature.api_path).raise_for_status()


def show_in_page(page: Page, url: str, feature: Feature) -> None:
    """Open the feature's view or upload its image, and wait until nothing is loading."""
    if feature.page_query:
        page.goto(f"{url}?{feature.page_query}")
    else:
        with page.expect_request("**/api/identify/lines*"):
            page.set_input_files("#image-input", feature.image_file)
    page.wait_for_function(
        "() => document.querySelector('#panel [aria-busy=false]')"
        " && !document.querySelector('#panel [aria-busy=true]')"
    )


def print_served_times(features: list[Feature]) -> None:
    print("\n| Feature | HTTP | Page |\n|---|---|---|")
    with (
        sync_playwright() as playwright,
        run_server() as url,
        httpx2.Client(base_url=f"{url}api", timeout=600, trust_env=False) as client,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        time.sleep(_WARM_UP_START_SECONDS)
        while client.get("warmup").json():
            time.sleep(0.5)
        for feature in filter(lambda feature: feature.api_path, features):
            http_times = time_cold_and_warm(partial(send_request, client, feature))
            is_in_page = feature.page_query or feature.api_path == "identify"
            page_times = is_in_page and time_cold_and_warm(
                partial(show_in_page, page, url, feature)
            )
            print(f"| {feature.name} | {http_times} | {page_times or ''} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", nargs="*", help="directories to build from; default: installed")
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    parser.add_argument("--baseline", type=Path, help="the app directory of a version to compare")
    parser.add_argument("--first-run", action="store_true", help="time only runs with no cache")
    options = parser.parse_args()
    font_directories = [str(Path(directory).resolve()) for directory in options.fonts]
    app_directories = {"": Path(fontnet.__file__).parents[1]}
    if options.baseline:
        app_directories[" (baseline)"] = options.baseline.resolve()
    features = [feature for feature in list_features() if re.search(options.only, feature.name)]

    print(f"{describe_machine()}. Seconds, as cold / warm.")
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        os.environ["FONTNET_DATA"] = str(Path(directory, "data"))
        os.environ["PYTHONPATH"] = str(app_directories[""])
        write_inputs(Path(directory), font_directories)
        environments = {
            suffix: os.environ | {"PYTHONPATH": str(app_directory)}
            for suffix, app_directory in app_directories.items()
        }
        if options.baseline:  # Sharing a cache, each version would evict the other's kernels.
            environments[" (baseline)"]["FONTNET_CACHE"] = str(get_cache_directory() / "baseline")
        if options.first_run:
            for command, (suffix, environment) in product(
                _FIRST_RUN_COMMANDS, environments.items()
            ):
                empty_cache = {"FONTNET_CACHE": tempfile.mkdtemp(dir=directory)}
                seconds = run_command(command, environment | empty_cache).seconds
                print(f"First ever {command}{suffix}: {seconds:.1f}", flush=True)
            return
        print(f"--help: {run_command('--help', environments['']).seconds:.2f}")
        print("\n| Feature | Command | Its peak MB | Python |\n|---|---|---|---|")
        for feature, (suffix, environment) in product(features, environments.items()):
            cells = time_command_and_call(feature, environment)
            print(f"| {feature.name}{suffix} | {cells} |", flush=True)
        if any(feature.api_path for feature in features):
            print_served_times(features)


if __name__ == "__main__":
    main()
