"""Moves a call's labels onto what a recogniser made of it."""

import re
from bisect import bisect_left
from difflib import SequenceMatcher
from typing import Any

from models.trainer.tasks import EVENTS

_WORD = re.compile(r"[$£€]?\w+(?:'\w+)?")
LEAST_LIKENESS = 0.5


class Alignment:
    """Between the words of two versions of one text."""

    def __init__(self, said: str, heard: str) -> None:
        self._said, self._heard = list(_WORD.finditer(said)), list(_WORD.finditer(heard))
        before, after = ([word[0].lower() for word in each] for each in (self._said, self._heard))
        self._blocks = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()

    def find(self, start: int, end: int) -> tuple[int, int, bool] | None:
        """Where a stretch of what was said lies in what was heard, and whether both of its edges are certain."""
        first, after = (bisect_left(self._said, at, key=lambda word: word.start()) for at in (start, end))
        (first, sure_start), (after, sure_end) = self._edge(first, closing=False), self._edge(after, closing=True)
        if first >= after:
            return None
        return self._heard[first].start(), self._heard[after - 1].end(), sure_start and sure_end

    def _edge(self, at: int, closing: bool) -> tuple[int, bool]:
        for kind, first, after, heard_first, heard_after in self._blocks:
            if first <= at - closing < after:
                said, heard = after - first, heard_after - heard_first
                is_sure = kind == "equal" or at in (first, after) or said == heard
                return heard_first + round((at - first) * heard / said), is_sure
        return len(self._heard), False


def relabel(call: dict[str, Any], heard: str) -> dict[str, Any] | None:
    """The call in the recogniser's words, or None if they cannot be cut into its turns."""
    texts = [turn["text"] for turn in call["turns"]]
    whole, starts, at = Alignment(" ".join(texts), heard), [], 0
    for text in texts:
        if not (place := whole.find(at, at + len(text))):
            return None
        starts.append(place[0])
        at += len(text) + 1
    cut = [heard[start:end].strip() for start, end in zip(starts, [*starts[1:], len(heard)], strict=True)]
    if SequenceMatcher(None, " ".join(texts).lower(), heard.lower(), autojunk=False).ratio() < LEAST_LIKENESS:
        return None
    spans = []
    for span in call["spans"]:
        if place := Alignment(texts[span["turn"]], cut[span["turn"]]).find(span["start"], span["end"]):
            start, end, is_sure = place
            kept = span if is_sure or span["type"] in EVENTS else {"turn": span["turn"], "type": "ignore"}
            spans.append(kept | {"start": start, "end": end})
    turns = [turn | {"text": text} for turn, text in zip(call["turns"], cut, strict=True)]
    return call | {"id": f"heard-{call['id']}", "turns": turns, "spans": spans}
