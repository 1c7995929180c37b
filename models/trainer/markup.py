"""A conversation on one line, labelled in place: `A: Your PIN? C: It's [password: 4821].`"""

import re
from typing import Any

_ROLES = {"A": "agent", "C": "customer"}
_SPEAKER = re.compile(r"(?:^| )([AC]): ")
_MARK = re.compile(r"(\[[\w.]+: |\])")


def parse(line: str) -> dict[str, Any]:
    """The line as a row of a JSON Lines file. Tags follow a type: `[request.refund: ...]`, `[phone.other: ...]`."""
    before, *parts = _SPEAKER.split(line.strip())
    if before:
        raise ValueError("a line must start with 'A: ' or 'C: '")
    turns, spans = [], []
    for turn, (speaker, marked) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        text = ""
        opened = []
        for part in _MARK.split(marked):
            if not _MARK.fullmatch(part):
                text += part
            elif part != "]":
                kind, *tags = part[1:-2].split(".")
                tagged = {"topic": ".".join(tags) or None} if kind == "request" else {"stance": tags}
                opened.append({"turn": turn, "type": kind, **tagged, "start": len(text)})
            elif opened:
                spans.append({**opened.pop(), "end": len(text)})
            else:
                raise ValueError("a ']' closes no label")
        if opened:
            raise ValueError("a label is still open at the end of its turn")
        turns.append({"role": _ROLES[speaker], "text": text})
    return {"id": line.strip(), "turns": turns, "spans": spans, "labelled": []}
