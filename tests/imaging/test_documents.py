import base64

import numpy as np
import pytest
from PIL import Image

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.imaging import documents
from fontnet.imaging.decode import load_image
from tests.support.fonts import encode_image, make_font, make_letters

BAR = '<path d="M10 10h20v30h-20z"/>'


def make_svg(content, attributes='width="200" height="50"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{content}</svg>'.encode()


def find_ink_box(image):
    """Return left, top, right and bottom of the dark pixels, in the source's coordinates."""
    y, x = np.nonzero(image.pixels.max(axis=2) < 128)
    corners = np.array([[x.min(), y.min()], [x.max() + 1, y.max() + 1]])
    return image.to_source(corners).round().ravel().tolist()


@pytest.mark.parametrize(
    "data",
    [
        make_svg(BAR),
        make_svg(BAR, 'viewBox="0 0 200 50"'),
        make_svg(BAR, 'width="150pt" height="37.5pt" viewBox="0 0 200 50"'),
        make_svg(f'<defs><g id="bar">{BAR}</g></defs><use href="#bar"/>'),
        ('<?xml version="1.0" encoding="UTF-16"?>' + make_svg(BAR).decode()).encode("utf-16"),
        f'<svg width="200" height="50">{BAR}</svg>'.encode(),
    ],
    ids=["pixels", "view box", "points", "use", "UTF-16", "no namespace"],
)
def test_svg_is_drawn_enlarged_and_keeps_its_own_coordinates(data):
    image = load_image(data)
    assert (image.size, image.pixels.shape) == ((200, 50), (512, 2048, 3))
    assert find_ink_box(image) == [10, 10, 30, 40]


def test_svg_draws_embedded_images_but_reads_no_file(tmp_path):
    png = encode_image(np.ones((8, 8), bool))
    (tmp_path / "secret.png").write_bytes(png)
    embedded = "data:image/png;base64," + base64.b64encode(png).decode()
    image = load_image(
        make_svg(
            f'<image x="10" y="10" width="30" height="30" href="{embedded}"/>'
            f'<image x="100" width="50" height="50" href="{tmp_path / "secret.png"}"/>'
        )
    )
    assert find_ink_box(image) == [10, 10, 40, 40]


def test_svg_text_is_drawn_in_its_embedded_font():
    font = base64.b64encode(make_font(make_letters())).decode()
    style = f"@font-face {{ font-family: 'Own'; src: url(data:font/ttf;base64,{font}) }}"
    text = '<text x="50" y="40" font-size="40" font-family="Own">A</text>'
    left, _, right, bottom = find_ink_box(load_image(make_svg(f"<style>{style}</style>{text}")))
    assert (50 <= left < right <= 90, bottom) == (True, 40)


def test_the_first_page_of_a_pdf_is_drawn():
    page = Image.new("L", (256, 128), 255)
    page.paste(0, (32, 16, 64, 96))
    data = encode_image(page, "PDF", save_all=True, append_images=[Image.new("L", (9, 9))])
    image = load_image(data)
    assert image.size == (2048, 1024)
    assert find_ink_box(image) == pytest.approx([256, 128, 512, 768], abs=2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.4", "damaged PDF file"),
        (b"<svg><path></svg>", "damaged SVG file"),
        (make_svg('<text y="30" font-family="Absent">A</text>'), "text is set in Absent, which"),
        (b"<?xml version='1.0'?><html/>", "not a PNG"),
    ],
)
def test_an_unusable_document_is_rejected_with_the_cause(data, message):
    with pytest.raises(FontnetError, match=message):
        load_image(data)


def test_a_document_that_is_too_slow_to_draw_is_rejected(monkeypatch):
    monkeypatch.setattr(documents, "_TIMEOUT_SECONDS", 0.3)
    noise = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="20"/></filter>'
    with pytest.raises(TooLargeError, match=r"takes over 0\.3 s"):
        load_image(make_svg(noise + '<rect width="200" height="50" filter="url(#f)"/>' * 100))
