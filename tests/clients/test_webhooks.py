"""The official Standard Webhooks library, as a receiver on the loopback interface."""

from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from .conftest import Callmem


def test_a_delivery_verifies_with_its_secret_and_only_unchanged(callmem: Callmem) -> None:
    posts: list[tuple[bytes, dict[str, str]]] = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            posts.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        [added] = callmem.run("webhooks", "add", url, "--event", "conversation.finished")
        callmem.ingest("zoë", ["Hello?", "Sorry, wrong number."])
        server.timeout = 120
        server.handle_request()
        callmem.run("webhooks", "remove", added["id"])

    [(body, headers)] = posts
    event = Webhook(added["secret"]).verify(body, headers)
    assert event["data"] == {"conversation": "call-zoë", "customer": "zoë", "revision": 1, "status": "complete"}
    with pytest.raises(WebhookVerificationError):
        Webhook(added["secret"]).verify(body.replace(b"complete", b"failed"), headers)
