"""An OpenAI-compatible server that answers callmem's requests from labels.

Where a type is not labelled it cannot know: it confirms what it is asked about, finds nothing, and gives no value.
"""

import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from models.trainer.labelled import Span

from .labelled import Call, overlaps

HEADING = re.compile(r"(\w+)([?=])(?: [AC?])?")
QUESTION = re.compile(r"(\d+) (?:.* / )?(.*)\[(.*)\](.*)")
LINE = re.compile(r"(\d+) [AC?]: (.*)")


class StandIn:
    def __init__(self, calls: list[Call]) -> None:
        self.requests: list[tuple[str, list[str]]] = []
        """The model that each was for, with its prompt, data and schema."""
        # A request does not say which call it is about, so the same words get the labels of all their turns.
        self._spans: dict[str, list[Span]] = defaultdict(list)
        self._labelled: dict[str, set[str]] = defaultdict(set)
        for call in calls:
            for turn, labelled in zip(call.turns, call.labelled, strict=True):
                self._labelled[turn["text"]] |= labelled
            for span in call.spans:
                self._spans[call.turns[span.turn]["text"]].append(Span(0, span.type, span.start, span.end))
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        prompt, data = (message["content"] for message in request["messages"])
        schema = request["response_format"]["json_schema"]["schema"]
        self.requests.append((request["model"], [prompt, data, json.dumps(schema, separators=(",", ":"))]))
        if request["model"] == "budget":
            answers, kind, question = [], "", ""
            for line in data.splitlines():
                if heading := HEADING.fullmatch(line):
                    kind, question = heading.groups()
                elif asked := QUESTION.fullmatch(line):
                    answers.append({"id": int(asked[1]), "is": self._settle(kind, question, *asked.groups()[1:])})
            return {"answers": answers}
        if request["model"] == "frontier":
            lines = [(int(it[1]), it[2]) for it in map(LINE.fullmatch, data.splitlines()) if it]
            return {task: [it for line in lines for it in self._quotes(task, *line)] for task in schema["required"]}
        return {}

    def _settle(self, kind: str, question: str, before: str, words: str, after: str) -> str | None:
        if question == "=":
            return None
        snippet = before + words + after
        texts = [text for text, labelled in self._labelled.items() if kind in labelled and snippet in text]
        for text in texts:
            start = text.index(snippet) + len(before)
            asked = Span(0, kind, start, start + len(words))
            if any(span.type in (kind, "ignore") and overlaps(span, asked) for span in self._spans[text]):
                return words
        return None if texts else words

    def _quotes(self, kind: str, line: int, text: str) -> list[dict[str, Any]]:
        places = sorted({(span.start, span.end) for span in self._spans[text] if span.type == kind})
        return [{"line": line, "quote": text[start:end], "right_after": text[:start][-30:]} for start, end in places]


def _handler(llm: StandIn) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            answer = llm.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            message = {"role": "assistant", "content": json.dumps(answer)}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object, **__: object) -> None:
            pass

    return Handler
