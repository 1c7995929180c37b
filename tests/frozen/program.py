"""The built binary, in a folder that holds its data folder."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.console.server import BINARY


@dataclass
class Callmem:
    folder: Path

    def text(self, *args: str, input: str | bytes = "", **settings: str) -> str:
        """What a command that must succeed prints."""
        own = {name: value for name, value in os.environ.items() if not re.match("CALLMEM_(?!MODELS_)", name)}
        environment = own | {"CALLMEM_DATA": "data"} | settings
        given = input.encode() if isinstance(input, str) else input
        return subprocess.check_output([BINARY, *args], input=given, cwd=self.folder, env=environment).decode()

    def lines(self, *args: str, input: str | bytes = "", **settings: str) -> list[Any]:
        return [json.loads(line) for line in self.text(*args, "--json", input=input, **settings).splitlines()]

    def write(self, name: str, rows: list[Any]) -> str:
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name
