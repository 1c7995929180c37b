"""The built binary, with a few calls in it and a server running. `cargo test` or `cargo build` builds it."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

BINARY = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")).resolve() / "debug/callmem"
CALLS = {
    "ann": ["How can I help?", "My boiler is leaking again. You can reach me on 415 555 0132."],
    "bob": ["How can I help?", "My boiler makes a whistling noise. My email is bob@example.com."],
}


@dataclass
class Callmem:
    environment: dict[str, str]
    url: str = ""

    def run(self, *args: str, stdin: str = "") -> list[Any]:
        """The results of a command that must succeed."""
        command = [str(BINARY), *args, "--json"]
        printed = subprocess.check_output(command, env=self.environment, input=stdin, text=True, timeout=300)
        return [json.loads(line) for line in printed.splitlines()]

    def ingest(self, customer: str, said: list[str]) -> None:
        turns = [{"role": role, "text": text} for role, text in zip(["agent", "customer"], said, strict=True)]
        call = {"id": f"call-{customer}", "customer": customer, "started_at": "2026-03-05T10:00:00Z", "turns": turns}
        self.run("ingest", "-", "--notify=all", stdin=json.dumps(call))


@pytest.fixture(scope="package")
def callmem(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callmem]:
    yield from serving(tmp_path_factory.mktemp("callmem"))


def serving(folder: Path) -> Iterator[Callmem]:
    # The developer's own settings stay out, but for where the models are.
    inherited = {name: value for name, value in os.environ.items() if not re.match("CALLMEM_(?!MODELS_)", name)}
    callmem = Callmem(inherited | {"CALLMEM_DATA": str(folder / "data"), "CALLMEM_WEBHOOKS_ALLOW": "127.0.0.1"})
    for customer, said in CALLS.items():
        callmem.ingest(customer, said)

    log, serve = folder / "log", [str(BINARY), "serve", "--listen", "127.0.0.1:0"]
    with log.open("w") as stderr, subprocess.Popen(serve, env=callmem.environment, stderr=stderr) as server:
        try:
            while not (listening := re.search(r"listening on (\S+)\n", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            callmem.url = listening[1]
            yield callmem
        finally:
            server.kill()
