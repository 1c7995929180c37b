"""The built binary, serving. `cargo test` or `cargo build` builds it."""

import json
import os
import re
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BINARY = Path(os.environ.get("CALLMEM_BIN", TARGET / "debug/callmem")).resolve()


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


@dataclass
class Server:
    url: str
    key: str
    """It has every scope."""

    def api(self, method: str, path: str, body: Any = None) -> Any:
        """The answer to a request that must succeed. `body` is bytes, or else is sent as JSON."""
        is_json = not isinstance(body, bytes | None)
        media = "application/json" if is_json else "application/octet-stream"
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": media}
        request = Request(self.url + path, json.dumps(body).encode() if is_json else body, headers, method=method)
        with urlopen(request, timeout=300) as response:
            return json.loads(response.read() or "null")

    def run(self, *args: str) -> list[Any]:
        """The results of a command that must succeed."""
        command = [str(BINARY), *args, "--json", "--server", self.url]
        printed = subprocess.check_output(command, env=_environment() | {"CALLMEM_API_KEY": self.key}, timeout=300)
        return [json.loads(line) for line in printed.splitlines()]

    def call(self, id: str) -> Any:
        """A conversation, once the work on it is done."""
        while True:
            call = self.api("GET", f"/v1/conversations/{quote(id, safe='')}?wait=20&summarized=true")
            if call["status"] not in ("queued", "processing"):
                return call

    def send(self, id: str, *said: str, **details: Any) -> Any:
        """Stores a call in which the agent speaks first, and the two take turns."""
        turns = [{"role": ("agent", "customer")[number % 2], "text": text} for number, text in enumerate(said)]
        call = {"id": id, "customer": id, "started_at": "2026-03-05T10:00:00Z", "turns": turns} | details
        return self.call(self.api("POST", "/v1/conversations", call)["id"])

    def send_example(self, name: str) -> Any:
        return self.call(self.api("POST", "/v1/conversations", (EXAMPLES / name).read_bytes())["id"])

    def new_key(self, *scopes: str, **details: str) -> Any:
        return self.api("POST", "/v1/keys", {"name": "+".join(scopes), "scopes": scopes} | details)


def _environment() -> dict[str, str]:
    """The developer's own settings stay out, but for where the models are."""
    return {name: value for name, value in os.environ.items() if not re.match("CALLMEM_(?!MODELS_)", name)}


@contextmanager
def serving(folder: Path, **settings: str) -> Iterator[Server]:
    key, log = secrets.token_hex(24), folder / "log"
    environment = _environment()
    environment |= {"CALLMEM_DATA": str(folder / "data"), "CALLMEM_ADMIN_KEY": key, "CALLMEM_AUDIO_KEEP": "true"}
    serve = [str(BINARY), "serve", "--listen", "127.0.0.1:0"]
    with log.open("w") as out, subprocess.Popen(serve, env=environment | settings, stderr=out, cwd=ROOT) as server:
        try:
            while not (listening := re.search(r"listening on (\S+)\n", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Server(listening[1], key)
        finally:
            server.kill()
