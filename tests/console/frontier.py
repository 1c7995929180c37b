"""A frontier tier on loopback, for calls with gaps and for spend."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Frontier(BaseHTTPRequestHandler):
    """A stand-in LLM that refuses until it is let in, and then finds nothing."""

    is_open = False

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tasks = request["response_format"]["json_schema"]["schema"]["properties"]
        choice = {"message": {"content": json.dumps({task: [] for task in tasks})}, "finish_reason": "stop"}
        self.send_response(200 if self.is_open else 400)
        self.end_headers()
        usage = {"prompt_tokens": 100, "completion_tokens": 0}
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())


@contextmanager
def frontier() -> Iterator[dict[str, str]]:
    """Gives the settings that use it."""
    Frontier.is_open = False
    with ThreadingHTTPServer(("127.0.0.1", 0), Frontier) as llm:
        Thread(target=llm.serve_forever, daemon=True).start()
        yield {
            "CALLMEM_LLM_FRONTIER_URL": f"http://127.0.0.1:{llm.server_port}/v1",
            "CALLMEM_LLM_FRONTIER_MODEL": "large",
            "CALLMEM_LLM_PRICES": "{large = {input = 10, output = 10}}",
        }
        llm.shutdown()
