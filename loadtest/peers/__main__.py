"""Installs the peers, runs them and callmem on the same input and two cores, and prints a table in Markdown.

It exits with 1 if a target is missed. docs/performance.md has the method.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import environment, table

ROOT = Path(__file__).resolve().parents[2]
CORES = 2
PARTS = ["speech", "text", "search"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m loadtest.peers", description=__doc__)
    add = parser.add_argument
    add("recordings", nargs="*", type=Path, help="a .txt file beside one is its reference (default: the example)")
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add("--binaries", type=Path, default=ROOT / "target/release", help="the folder of callmem and callmem-loadtest")
    add("--cache", type=Path, default=environment.DEFAULT_CACHE, help="keeps the peers and the loaded tenants")
    add("--tokens", type=int, default=165_000, help="the length of the long call")
    add("--turns", type=int, default=1_000_000, help="the size of the large tenant")
    add("--rounds", type=int, default=1, help="how often to time callmem on text; the medians are compared")
    arguments = parser.parse_args()
    arguments.recordings = arguments.recordings or [ROOT / "examples/lost-card.mp3"]
    for path in [*arguments.recordings, arguments.binaries / "callmem", arguments.binaries / "callmem-loadtest"]:
        if not path.is_file():
            parser.error(f"{path} is missing" + ("" if path in arguments.recordings else "; see docs/performance.md"))
    if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < CORES:
        parser.error(f"this needs Linux and {CORES} cores")
    return arguments


def measure(arguments: argparse.Namespace, scratch: Path) -> Iterator[table.Row]:
    # These import what only the peers' environment has.
    from . import own, speech, text

    benchmarks = own.Benchmarks(arguments.binaries / "callmem-loadtest", scratch)
    if "speech" in arguments.only:
        yield speech.compare(arguments.recordings, arguments.binaries / "callmem", arguments.cache, scratch)
    if "text" in arguments.only:
        yield from text.compare(*benchmarks.long_call(arguments.tokens, arguments.rounds), arguments.cache)
    if "search" in arguments.only:
        yield from benchmarks.search(arguments.turns, arguments.cache / "tenants")


def main() -> int:
    arguments = parse()
    environment.enter(arguments.cache)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for row in measure(arguments, Path(scratch)):
            print(row.line(), row.note, file=sys.stderr)
            rows.append(row)
    print(table.render(rows))
    return 0 if all(row.holds for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
