"""Reads labelled conversations: JSON Lines, plain or gzipped, or marked-up text."""

import gzip
import json
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import markup
from .tasks import STANCE_TAGS, TOPICS, TYPES

ROLES = ("unknown", "agent", "customer")
HELD_OUT_ONE_IN = 25


@dataclass(frozen=True)
class Turn:
    role: str
    text: str


@dataclass(frozen=True)
class Span:
    turn: int
    type: str
    start: int
    end: int
    topic: str | None = None
    stance: tuple[str, ...] = ()
    """Tags that say how it was said, or none if that is not known."""


@dataclass(frozen=True)
class Conversation:
    id: str
    turns: list[Turn]
    labelled: frozenset[str]
    """The types that are known to be absent wherever they are not marked."""
    spans: list[Span]
    requests: dict[int, str | None]
    """By turn: a topic, "any", or None for no request. Turns that are not listed are unknown."""

    @property
    def held_out(self) -> bool:
        """Kept from training, to choose thresholds on."""
        return zlib.crc32(self.id.encode()) % HELD_OUT_ONE_IN == 0


Sets = dict[str, list[Conversation]]


def find_sets(folders: list[Path]) -> dict[str, Path]:
    """The labelled files in the folders, by their names without extensions."""
    sets: dict[str, Path] = {}
    for folder in folders:
        files = sorted(file for pattern in ("*.jsonl", "*.jsonl.gz", "*.txt") for file in folder.glob(pattern))
        if not files:
            raise ValueError(f"{folder} holds no .jsonl, .jsonl.gz or .txt file")
        for file in files:
            if (other := sets.setdefault(file.name.split(".")[0], file)) != file:
                raise ValueError(f"{file} and {other} name the same set; rename one")
    return sets


def read(path: Path, types: tuple[str, ...] = TYPES) -> list[Conversation]:
    conversations = []
    marked_up = path.suffix == ".txt"
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and not line.startswith(";"):
                    conversations.append(parse(markup.parse(line) if marked_up else json.loads(line), types))
            except KeyError as field:
                raise ValueError(f"{path}, line {number}: no field {field}") from None
            except (AttributeError, TypeError):
                raise ValueError(f"{path}, line {number}: a field has the wrong shape") from None
            except ValueError as problem:
                raise ValueError(f"{path}, line {number}: {problem}") from None
    if marked_up:
        used = frozenset(span.type for each in conversations for span in each.spans) - {"ignore"}
        return [_fully_labelled(each, used) for each in conversations]
    return conversations


def _fully_labelled(conversation: Conversation, types: frozenset[str]) -> Conversation:
    """A type that a marked-up file uses anywhere is marked everywhere in it."""
    turns = range(len(conversation.turns) if "request" in types else 0)
    return replace(conversation, labelled=types, requests=dict.fromkeys(turns))


def parse(row: dict[str, Any], types: tuple[str, ...] = TYPES) -> Conversation:
    turns = [Turn(turn.get("role", "unknown"), turn["text"]) for turn in row["turns"]]
    spans = [
        Span(s["turn"], s["type"], s["start"], s["end"], s.get("topic"), tuple(s.get("stance", ())))
        for s in row["spans"]
    ]
    requests = {request["turn"]: request["topic"] for request in row.get("requests", [])}
    _expect("role", {turn.role for turn in turns}, ROLES)
    _expect("type", {span.type for span in spans} | set(row["labelled"]), (*TYPES, *types, "ignore"))
    _expect("topic", {span.topic for span in spans} | set(requests.values()), (*TOPICS, "any", None))
    _expect("stance", {tag for span in spans for tag in span.stance}, STANCE_TAGS)
    for span in spans:
        if not (0 <= span.turn < len(turns) and 0 <= span.start < span.end <= len(turns[span.turn].text)):
            raise ValueError(f"a {span.type} span lies outside turn {span.turn}")
    return Conversation(str(row["id"]), turns, frozenset(row["labelled"]), spans, requests)


def _expect(what: str, found: set[Any], known: tuple[str | None, ...]) -> None:
    if unknown := found - set(known):
        raise ValueError(f"unknown {what} {min(map(str, unknown))!r}")
