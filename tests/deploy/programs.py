"""Running programs, and waiting for them."""

import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml

ROOT = Path(__file__).parents[2]
CHART = ROOT / "helm" / "callmem"
CALLMEM = ROOT / "target" / "debug" / "callmem"

Document = dict[str, Any]
T = TypeVar("T")


def run(*command: str | Path, **options: Any) -> str:
    """What a command prints. It must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return str(done.stdout)


@contextmanager
def running(command: Sequence[str | Path], log: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(what: str, find: Callable[[], T | None], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def get(port: int, path: str, headers: Mapping[str, str] | None = None) -> bytes | None:
    """The body of a successful answer from loopback."""
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=dict(headers or {}))
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
            return bytes(answer.read())
    except (urllib.error.URLError, ConnectionError):
        return None


def documents(text: str) -> list[Document]:
    return [document for document in yaml.safe_load_all(text) if document]


def render(values: Document) -> list[Document]:
    """The chart's manifests, with `values` over the least that it needs."""
    command = ["helm", "template", "callmem", str(CHART), "--values", str(ROOT / "k8s/values.yaml"), "--values", "-"]
    return documents(run(*command, input=yaml.safe_dump(values)))


def by_component(manifests: list[Document], kind: str) -> dict[str, Document]:
    wanted = (manifest for manifest in manifests if manifest["kind"] == kind)
    return {manifest["metadata"]["labels"]["app.kubernetes.io/component"]: manifest for manifest in wanted}
