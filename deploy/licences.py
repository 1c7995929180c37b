"""Reads `cargo metadata` on standard input, and prints the licence texts of the crates in the root package's binary."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LICENCE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
NOT_COMPILED = {"benches", "examples", "test_data", "tests"}
RULE = "=" * 80

Json = dict[str, Any]


def compiled_in(metadata: Json) -> list[Json]:
    """Other people's crates, less those that only build or test the binary."""
    packages = {package["id"]: package for package in metadata["packages"]}
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    reached: dict[str, Json] = {}
    waiting = [metadata["resolve"]["root"]]
    while waiting:
        package = packages[waiting.pop()]
        if package["id"] not in reached and not any("proc-macro" in target["kind"] for target in package["targets"]):
            reached[package["id"]] = package
            waiting += [it["pkg"] for it in edges[package["id"]] if any(not use["kind"] for use in it["dep_kinds"])]
    return [reached[key] for key in sorted(reached) if reached[key]["source"]]


def licence_files(package: Json) -> Iterator[Path]:
    """At any depth, since a crate may bundle a C library."""
    folder = Path(package["manifest_path"]).parent
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        is_named = any(map(LICENCE.match, parts)) and file.suffix != ".rs" and NOT_COMPILED.isdisjoint(parts)
        if file.is_file() and (is_named or file == folder / (package["license_file"] or "")):
            yield file


def gathered(metadata: Json) -> str:
    """Each text once, under the crates that have it."""
    owners: dict[str, list[str]] = defaultdict(list)
    for package in compiled_in(metadata):
        name = f"{package['name']} {package['version']}"
        files = list(licence_files(package))
        for file in files:
            owners[file.read_text(encoding="utf-8", errors="replace").strip()].append(f"{name}: {file.name}")
        if not files:
            authors = ", ".join(package["authors"]) or "its contributors"
            owners[f"Published without a licence file, under {package['license']}, by {authors}."].append(name)
    return "".join("\n".join([RULE, *names, RULE, "", text, "", ""]) for text, names in owners.items())


if __name__ == "__main__":
    sys.stdout.buffer.write(gathered(json.load(sys.stdin.buffer)).encode())
