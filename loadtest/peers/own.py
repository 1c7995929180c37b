"""The benchmarks of callmem-loadtest, which compare callmem with its own models and with itself."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .table import Row


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_most: float = math.inf
    at_least: float = -math.inf

    @property
    def holds(self) -> bool:
        return self.at_least <= self.value <= self.at_most


Figures = dict[str, Figure]


def warm(folder: Path) -> None:
    """Brings what an earlier run loaded into the system's cache, where it would be after loading."""
    for path in folder.glob("**/*.db"):
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


@dataclass(frozen=True)
class Benchmarks:
    program: Path
    scratch: Path

    def run(self, name: str, *options: object) -> Figures:
        file = self.scratch / f"{name}.json"
        # It exits with 1 for a missed limit too, so the file tells whether it finished.
        subprocess.run([self.program, name, "--figures", file, *map(str, options)], stdout=sys.stderr, check=False)
        if not file.exists():
            sys.exit(f"`callmem-loadtest {name}` failed")
        return {figure["name"]: Figure(**figure) for figure in json.loads(file.read_text())}

    def long_call(self, tokens: int, rounds: int) -> tuple[Figures, dict[str, Any]]:
        """With the call's `turns`, and each command's `records`."""
        saved = self.scratch / "call.json"
        sizes = ["--tokens", tokens, "--rounds", rounds]
        figures = self.run("long-call", *sizes, "--without", "replay,tenfold", "--save", saved)
        return figures, json.loads(saved.read_text())

    def search(self, turns: int, folder: Path) -> Iterator[Row]:
        warm(folder)
        figures = self.run("growth", "--turns", turns, "--folder", folder)
        growth, kept = figures["the large tenant over the small"], figures["the small tenant's hits in the large"]
        yield Row(
            work=f"One customer's search among {turns:,} turns, p95",
            against=f"Among {turns // 10:,}",
            ours=f"{figures['the large tenant, p95 in ms'].value:.1f} ms",
            theirs=f"{figures['the small tenant, p95 in ms'].value:.1f} ms",
            ratio=f"{growth.value:.2f} times the time",
            target=f"At most {growth.at_most}",
            quality=f"{kept.value:.3f} of the hits are the same",
            holds=growth.holds and kept.holds,
        )
        command, alike = figures["the search command, p95 in s"], figures["commands with the server's hits"]
        yield Row(
            work="The `search` command from start to exit, p95",
            against="",
            ours=f"{command.value:.2f} s",
            theirs="",
            ratio="",
            target=f"Under {command.at_most} s",
            quality=f"{alike.value:.2f} of the answers are the server's",
            holds=command.holds and alike.holds,
        )
