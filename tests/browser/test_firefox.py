"""A smoke test in a second browser engine."""

import os

from tests.browser.firefox import run_firefox
from tests.browser.fonts import make_legible_font
from tests.support.images import encode_coverage, render_line
from tests.support.servers import run_server, wait_until

COUNT_DRAWN_PIXELS = """(({ width, height } = document.getElementById("canvas")) =>
  document.getElementById("canvas").getContext("2d").getImageData(0, 0, width, height)
    .data.filter((value, index) => index % 4 === 3 && value > 0).length)()"""


def test_the_map_an_upload_and_adding_fonts(find_browser, bundled, face_id_by_name, tmp_path):
    executable = find_browser("FIREFOX", "firefox-esr", "firefox")
    face_id = face_id_by_name("Nunito Bold")
    (tmp_path / "word.png").write_bytes(
        encode_coverage(render_line(bundled, face_id, "Garden", 90))
    )
    (tmp_path / "font.ttf").write_bytes(make_legible_font(80, "Added"))
    with (
        run_server(env=os.environ | {"FONTNET_DATA": str(tmp_path / "data")}) as address,
        run_firefox(executable, tmp_path / "profile") as firefox,
    ):
        firefox.open_url(f"{address}?view=font&font={face_id}")
        firefox.wait_for_text(
            "#td-summary", f"{len(bundled.network('A').clusters(0.3)):,} clusters"
        )
        wait_until(lambda: firefox.evaluate_script(COUNT_DRAWN_PIXELS) > 10_000)
        wait_until(lambda: firefox.evaluate_script("!!document.querySelector('.similar-row path')"))

        firefox.click_element("#panel-close")
        firefox.type_text("#image-input", tmp_path / "word.png")
        firefox.wait_for_text("#panel-body", "Nunito Bold")

        firefox.click_element(".toolbar nav > [data-view=fonts]")
        firefox.wait_for_text(".drop-zone", "Choose files")
        firefox.type_text("#font-files", tmp_path / "font.ttf")
        firefox.wait_for_text("#map-summary", "1 shape from 1 font in My fonts")
