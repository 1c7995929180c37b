"""Requests that schemathesis makes from schemas/openapi.json, sound and unsound, against the real server."""

import contextlib
import os
import socket
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from .conftest import serving

EXAMPLES = int(os.environ.get("CALLMEM_TEST_EXAMPLES", "10"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
STORED = {"/v1/customers/": "ann", "/v1/conversations/": "call-ann"}

schema = schemathesis.openapi.from_path(Path(__file__).parents[2] / "schemas/openapi.json")


@dataclass
class Server:
    url: str
    key: str
    # What erases has a tenant of its own, so that the other routes still have calls to work on.
    doomed_key: str
    # The only address that a webhook is ever given.
    sink: str


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with socket.socket() as sink:
        sink.bind(("127.0.0.1", 0))
        for callmem in serving(tmp_path_factory.mktemp("fuzzed")):
            create = ["keys", "create", "--scope", "ingest,read,write,erase,admin", "--tenant"]
            key, doomed_key = (callmem.run(*create, tenant)[0]["key"] for tenant in ["default", "doomed"])
            wait_until_ready(callmem.url)
            yield Server(callmem.url, key, doomed_key, f"http://127.0.0.1:{sink.getsockname()[1]}/")


def wait_until_ready(url: str) -> None:
    for _ in range(1200):
        with contextlib.suppress(HTTPError), urlopen(f"{url}/readyz"):
            return
        time.sleep(0.1)
    pytest.fail("the server did not get ready")


def aim(case: schemathesis.Case, server: Server) -> None:
    """Made-up ids find nothing, so about half of the requests are given ids that are there."""
    body = case.body if isinstance(case.body, dict) else {}
    if isinstance(body.get("url"), str):
        body["url"] = server.sink
    if zlib.crc32(ascii((case.path_parameters, case.query, case.body)).encode()) % 2:
        return
    for prefix, stored in STORED.items():
        if case.path.startswith(prefix + "{id}"):
            case.path_parameters["id"] = stored
    if isinstance(body.get("customer"), str):
        body["customer"] = "bob"


@schema.parametrize()
@settings(
    max_examples=EXAMPLES, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
def test_no_request_is_the_servers_fault(case: schemathesis.Case, server: Server) -> None:
    aim(case, server)
    key = server.doomed_key if case.path.startswith(("/v1/erasures", "/v1/retention")) else server.key
    case.call_and_validate(base_url=server.url, headers={"Authorization": f"Bearer {key}"}, checks=CHECKS, timeout=120)
