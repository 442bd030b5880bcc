from dataclasses import dataclass, field
from typing import NamedTuple

from fontnet.api.results import ImageResult, to_json_data


class Point(NamedTuple):
    x: int
    y: int


@dataclass
class Result:
    points: list[Point]
    by_id: dict[int, tuple[str, bytes]]
    overlay: bytes = field(repr=False)
    _cache: object


RESULT = Result([Point(1, 2)], {7: ("a", b"\xfb\xff")}, b"x", object())
EXPECTED = {"points": [{"x": 1, "y": 2}], "by_id": {7: ["a", "+/8="]}}


def test_fields_become_keys_and_bytes_become_base64():
    assert to_json_data(RESULT) == EXPECTED


def test_explanation_fields_are_included_on_request():
    assert to_json_data(RESULT, explain=True) == EXPECTED | {"overlay": "eA=="}


def test_the_image_name_joins_the_keys_of_its_result():
    assert to_json_data(ImageResult("a.png", RESULT)) == {"image": "a.png"} | EXPECTED
