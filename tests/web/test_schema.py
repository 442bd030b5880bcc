"""Every operation against its OpenAPI description: a valid request, then generated ones."""

import os
import shutil
from typing import get_args

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import fontnet
from fontnet.api import building
from fontnet.glyphs.codec import decode_shape
from fontnet.web import registry
from fontnet.web.download_jobs import DownloadJob, DownloadName
from tests.support.fonts import encode_image, make_font, make_letters
from tests.support.servers import run_server_in_thread, wait_until

EXAMPLE_COUNT = int(os.environ.get("FONTNET_EXAMPLES", "6"))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
TOKEN = "5eed1234"
WHOLE_IMAGE = "0,0,200,0,200,200,0,200"


@pytest.fixture
def client(small, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "find_system_fonts", list)
    # A real download would leave this machine.
    offline_jobs = {
        name: DownloadJob(lambda progress: None, lambda: False, "0 MB")
        for name in get_args(DownloadName)
    }
    monkeypatch.setattr(registry, "create_download_jobs", lambda: offline_jobs)
    with run_server_in_thread(fontnet.Collection(shutil.copy(small.path, tmp_path))) as client:
        yield client


@pytest.fixture
def operations(client):
    schema = schemathesis.openapi.from_url(str(client.base_url.join("/openapi.json")))
    return {result.ok().label: result.ok() for result in schema.get_all_operations()}


@pytest.fixture
def valid_values(small):
    """A valid value for each parameter that a request cannot succeed without."""
    ids = small.network("A").ids
    values = {"source": ids[0], "target": ids[5], "id": ids[1], "face_id": ids[2], "ids": ids[3]}
    return values | {"text": "HL", "char": "H", "token": TOKEN, "polygon": WHOLE_IMAGE}


def test_every_operation_succeeds_and_conforms(client, operations, valid_values, small, tmp_path):
    succeeded = set()

    def call_operation(label, params=None, **options):
        operation = operations[label]
        values = valid_values | (params or {})
        query = {p.name: values[p.name] for p in operation.query if p.name in values}
        url = client.base_url.join(operation.path.format(**values | {"name": "google-fonts"}))
        response = client.request(operation.method, url, params=query, **options)
        assert response.is_success, (label, response.text)
        response.request.read()
        operation.validate_response(response)
        if label != "GET /api/duplicates":  # which gives directories on loopback
            assert tmp_path.name.encode() not in response.content, label
            assert small.path.parent.name.encode() not in response.content, label
        succeeded.add(label)
        return response

    files = {"image": encode_image(decode_shape(small.network("H").shapes[0][0]))}
    mine = {"collection": "Mine", "name": "a.ttf"}
    call_operation("PUT /api/additions/{token}/files", mine, content=make_font(make_letters()))
    call_operation("PUT /api/additions/{token}", mine)
    wait_until(lambda: call_operation("GET /api/additions/{token}").json()["state"] == "done")
    call_operation("DELETE /api/additions/{token}")
    call_operation("PUT /api/free-fonts", mine)
    call_operation("DELETE /api/collections", mine)
    call_operation("PUT /api/examples", files=files, data={"label": "x"})
    for label in operations:
        if label.startswith("GET"):
            call_operation(label)
        elif label.startswith("POST"):
            for explain in (False, True):
                call_operation(label, {"explain": explain, "text": "H"}, files=files)
    call_operation("PATCH /api/examples", {"label": "x", "new_label": "y"})
    example = call_operation("GET /api/examples").json()[0]
    params = {"example_id": example["id"], "label": "z"}
    example = call_operation("PATCH /api/examples/{example_id}", params).json()
    call_operation("DELETE /api/examples/{example_id}", {"example_id": example["id"]})
    for label in (
        "PUT /api/restored/{face_id}",
        "DELETE /api/restored/{face_id}",
        "DELETE /api/faces",
        "PUT /api/faces",
        "PUT /api/downloads/{name}",
        "DELETE /api/downloads/{name}",
    ):
        call_operation(label)
    assert succeeded == operations.keys()


def test_no_generated_request_fails_the_server_or_breaks_the_schema(
    operations, valid_values, tmp_path
):
    # Generated ids and names are nearly always unknown, and would never get past a 404.
    overrides = valid_values | {"collection": ""}
    for operation in sorted(operations.values(), key=lambda op: op.method.upper() == "DELETE"):
        cases = st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))

        @settings(
            max_examples=EXAMPLE_COUNT,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        @given(cases, st.booleans())
        def check_case(case, is_unmodified):
            case.query = {**(case.query or {}), "among": False}
            if not is_unmodified:
                names = {parameter.name for parameter in case.operation.query}
                case.query |= {name: overrides[name] for name in names & overrides.keys()}
                if "face_id" in case.path_parameters:
                    case.path_parameters["face_id"] = overrides["face_id"]
            response = case.call(timeout=120)
            case.validate_response(response, checks=CHECKS)
            assert tmp_path.name.encode() not in response.content

        check_case()
