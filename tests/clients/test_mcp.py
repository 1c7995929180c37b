"""The official MCP client, over each transport."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from .conftest import BINARY, Callmem

TOOLS = {"list_memory", "search_memory", "deep_memory", "get_brief", "get_context", "remember"}
WITH_A_KEY = ["http", "stdio-to-a-server"]


def new_key(callmem: Callmem, *options: str) -> Any:
    return callmem.run("keys", "create", *options)[0]


@asynccontextmanager
async def connect(callmem: Callmem, transport: str, key: str, mode: str = "auto") -> AsyncIterator[Client]:
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=120, trust_env=False) as http:
        args = ["mcp"] if transport == "stdio" else ["mcp", "--server", callmem.url]
        process = StdioServerParameters(
            command=str(BINARY), args=args, env=callmem.environment | {"CALLMEM_API_KEY": key}
        )
        server = streamable_http_client(f"{callmem.url}/mcp", http_client=http) if transport == "http" else process
        async with Client(server, mode=mode) as client:
            yield client


async def answer(client: Client, tool: str, **arguments: Any) -> Any:
    """The client checks it against the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client: Client, tool: str, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return str(result.content)


@pytest.mark.parametrize(
    ("transport", "mode"),
    [("stdio", "auto"), ("http", "auto"), ("http", "legacy"), ("stdio-to-a-server", "legacy")],
)
def test_every_tool_is_listed_and_answers_with_citations(callmem: Callmem, transport: str, mode: str) -> None:
    async def session() -> None:
        async with connect(callmem, transport, new_key(callmem, "--scope", "read,write")["key"], mode) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == TOOLS
            assert all(tool.description and tool.output_schema for tool in tools)
            assert [it.name for it in tools if not (it.annotations and it.annotations.read_only_hint)] == ["remember"]

            [phone] = (await answer(client, "list_memory", customer="ann", key="phone"))["facts"]
            assert (phone["value"], phone["evidence"][0]["conversation"]) == ("+14155550132", "call-ann")
            for tool in ["search_memory", "deep_memory"]:
                [best] = (await answer(client, tool, query="whose boiler is whistling?", k=1))["passages"]
                assert "whistling" in best["text"] and best["citations"][0]["conversation"] == "call-bob"
                assert (await answer(client, tool, query="boiler", customer="bob", since="2026-04-01"))[
                    "passages"
                ] == []
            brief = await answer(client, "get_brief", customer="ann")
            assert "0132" in brief["text"] and brief["citations"][0]["conversation"] == "call-ann"
            context = await answer(client, "get_context", customer="ann", query="what is broken?", budget=300)
            assert "leaking" in context["text"] and context["citations"]

            newcomer = f"{transport}/{mode}"
            note = await answer(client, "remember", customer=newcomer, text="Her email is cy@example.com.")
            [email] = (await answer(client, "list_memory", customer=newcomer))["facts"]
            assert (note["status"], email["evidence"][0]["conversation"]) == ("complete", note["id"])

            assert "no customer" in await refusal(client, "get_brief", customer="nobody")
            assert "k is from 1 to 25" in await refusal(client, "search_memory", query="boiler", k=26)
            assert "budget is from" in await refusal(client, "get_context", query="boiler", budget=10**6)
            assert "customer" in await refusal(client, "list_memory")

    asyncio.run(session())


@pytest.mark.parametrize("transport", WITH_A_KEY)
def test_a_key_that_only_reads_cannot_remember_and_is_audited(callmem: Callmem, transport: str) -> None:
    key = new_key(callmem, "--scope", "read")

    async def session() -> None:
        async with connect(callmem, transport, key["key"]) as client:
            await answer(client, "get_brief", customer="ann")
            assert "`write`" in await refusal(client, "remember", customer="ann", text="She is hard of hearing.")

    asyncio.run(session())
    entries = [entry for entry in callmem.run("audit", "list") if entry["actor"] == key["id"]]
    assert sorted((it["action"], it["outcome"]) for it in entries) == [("correction", "denied"), ("read", "done")]


@pytest.mark.parametrize("transport", WITH_A_KEY)
def test_a_key_for_one_customer_reaches_no_other(callmem: Callmem, transport: str) -> None:
    key = new_key(callmem, "--scope", "read,write", "--customer", "ann")

    async def session() -> None:
        async with connect(callmem, transport, key["key"]) as client:
            for tool in ["search_memory", "deep_memory"]:
                passages = (await answer(client, tool, query="whose boiler is whistling?"))["passages"]
                assert {passage["customer"] for passage in passages} == {"ann"}
            context = (await answer(client, "get_context", query="whose boiler is whistling?"))["text"]
            assert "leaking" in context and "whistling" not in context
            for tool in TOOLS:
                words = {"list_memory": {}, "get_brief": {}, "remember": {"text": "Hi."}}.get(tool, {"query": "boiler"})
                assert "no customer" in await refusal(client, tool, customer="bob", **words)

    asyncio.run(session())


def test_http_needs_a_key_but_no_session_and_takes_any_host(callmem: Callmem) -> None:
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers = {"Accept": "application/json, text/event-stream", "Host": "memory.example.com"}
    with httpx2.Client(base_url=callmem.url, headers=headers, trust_env=False) as http:
        assert http.post("/mcp", json=request).status_code == 401
        http.headers["Authorization"] = f"Bearer {new_key(callmem, '--scope', 'read')['key']}"
        listed = http.post("/mcp", json=request)
        assert len(listed.json()["result"]["tools"]) == len(TOOLS) and "mcp-session-id" not in listed.headers
        assert http.post("/mcp", json=request | {"padding": "a" * 300_000}).status_code == 413
        assert http.get("/mcp").status_code == 405
