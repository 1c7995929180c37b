"""The names that other programs rely on: commands, flags, settings, routes, tools, fields and their types."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from tests.console.server import ROOT

from .program import Callmem


def of(callmem: Callmem) -> set[str]:
    """Tests keep the settings' page and the OpenAPI document equal to the code."""
    settings = re.findall(r"^\|.*`(CALLMEM_\w+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    return {
        *commands(callmem, [], set()),
        *(f"setting {name}" for name in settings),
        *routes(json.loads((ROOT / "schemas/openapi.json").read_text())),
        *tools(callmem),
        *migrations(),
        *fields("ingest.requested", json.loads((ROOT / "schemas/ingest-requested.v1.json").read_text())),
    }


def commands(callmem: Callmem, path: list[str], everywhere: set[str]) -> Iterator[str]:
    name, printed = " ".join(["callmem", *path]), callmem.text(*path, "--help")
    flags = {flag for found in re.findall(r"^ {2,6}(?:(-\w), )?(--[\w-]+)", printed, re.MULTILINE) for flag in found}
    yield name
    yield from (f"{name} {flag}" for flag in flags - everywhere if flag)
    listed = printed.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for inner in set(re.findall(r"^  ([a-z-]+)", listed, re.MULTILINE)) - {"help"}:
        yield from commands(callmem, [*path, inner], everywhere | flags)


def routes(document: Any) -> Iterator[str]:
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            yield f"{route} is {operation.get('operationId')}"
            for parameter in operation.get("parameters", []):
                yield from fields(f"{route} {parameter['in']} {parameter['name']}", parameter["schema"])
            successes = {status: it for status, it in operation["responses"].items() if status.startswith("2")}
            for part, body in ({"takes": operation.get("requestBody", {})} | successes).items():
                if body:
                    yield f"{route} {part}"
                for media, content in body.get("content", {}).items():
                    yield from fields(f"{route} {part} {media}", content.get("schema", {}))
    for name, schema in document["components"]["schemas"].items():
        yield from fields(name, schema)


def tools(callmem: Callmem) -> Iterator[str]:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "frozen", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    said = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    for tool in json.loads(callmem.text("mcp", input=said).splitlines()[-1])["result"]["tools"]:
        yield f"tool {tool['name']}"
        for part in ("input", "output"):
            schema = tool.get(f"{part}Schema", {})
            yield from fields(f"tool {tool['name']} {part}", schema)
            for name, inner in schema.get("$defs", {}).items():
                yield from fields(f"tool {tool['name']} {part} {name}", inner)


def migrations() -> Iterator[str]:
    """A released step never changes, which also holds PostgreSQL's tables to those that a release made."""
    for file in ROOT.glob("shared/*/migrations/**/*.sql"):
        yield f"migration {file.relative_to(ROOT)} {hashlib.sha256(file.read_bytes()).hexdigest():.16}"


def fields(place: str, schema: Any) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    types = schema.get("type", [])
    kinds = [*([types] if isinstance(types, str) else types), schema.get("$ref", "").rpartition("/")[2]]
    values = [json.dumps(value) for value in [*schema.get("enum", []), schema.get("const")] if value is not None]
    yield from (f"{place}: {it}" for it in [*kinds, *values] if it not in ("", "null", "object"))
    for name, inner in schema.get("properties", {}).items():
        yield from list(fields(f"{place}.{name}", inner)) or [f"{place}.{name}"]
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        yield from fields(f"{place}[]", inner)
    for alternative in (it for word in ("anyOf", "oneOf", "allOf") for it in schema.get(word, [])):
        yield from fields(place, alternative)
