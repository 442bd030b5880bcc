"""Who may call the server, and how large a request may be."""

import pytest

from fontnet.web import security
from tests.support.servers import create_client


def test_an_oversized_upload_is_rejected_with_or_without_a_content_length(client, monkeypatch):
    monkeypatch.setattr(security, "MAX_IMAGE_BYTES", 10**6)
    assert client.post("identify", files={"image": bytes(2 * 10**6)}).status_code == 413
    head = b'--b\r\nContent-Disposition: form-data; name="image"; filename="x"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=b"}
    chunks = iter([head, bytes(10**6), bytes(10**6)])
    assert client.post("identify", content=chunks, headers=headers).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status_code"),
    [
        ({"host": "elsewhere.example"}, 403),
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://localhost"}, 200),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
    ],
)
def test_another_site_can_link_to_the_server_but_not_call_it(client, headers, status_code):
    assert client.get("collection", headers=headers).status_code == status_code


def test_a_server_that_other_machines_can_reach_is_read_only(small, endpoints):
    original_bytes = small.path.read_bytes()
    with create_client(small, "studio", local=False) as visitor:
        assert visitor.get("collection").status_code == 200
        assert visitor.get("network?text=Ж").status_code == 404
        for response in (
            visitor.put(f"restored/{endpoints['source']}"),
            visitor.put("additions/12345678/files?name=a"),
            visitor.delete("faces", params={"ids": endpoints["source"]}),
        ):
            assert response.status_code == 403
            assert response.json() == {"detail": "this server is read-only"}
    assert small.path.read_bytes() == original_bytes
