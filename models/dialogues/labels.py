"""Labels travel inside the text as private-use characters, so that edits cannot shift them."""

from typing import NamedTuple

from models.trainer.tasks import STANCE_TAGS, STANCE_TYPES, TOPICS
from models.trainer.tasks import TYPES as _PACK_TYPES

_PLAIN_TYPES = tuple(kind for kind in _PACK_TYPES if kind != "request")
TYPES = (*_PLAIN_TYPES, "request")
LABELS = (*_PLAIN_TYPES, "ignore", "stance", *(f"request.{topic}" for topic in TOPICS))
_TAGS = (*STANCE_TAGS, "named", "qualified", "yes", "no")

OPEN = {label: chr(0xE000 + index) for index, label in enumerate(LABELS)}
TAG = {tag: chr(0xE080 + index) for index, tag in enumerate(_TAGS)}
CLOSE = "\ue0ff"
ANY_MARK = "[\ue000-\ue0ff]"
_LABEL_OF = {mark: label for label, mark in OPEN.items()}
_TAG_OF = {mark: tag for tag, mark in TAG.items()}


class Span(NamedTuple):
    start: int
    end: int
    label: str
    tags: tuple[str, ...] = ()


def unmark(marked: str) -> tuple[str, list[Span]]:
    """Splits marked text into singly spaced plain text and its spans. A `stance` only lends its tags."""
    text = ""
    opened: list[tuple[int, str, list[str]]] = []
    spans = []
    for character in marked:
        if character in _LABEL_OF:
            opened.append((len(text), _LABEL_OF[character], []))
        elif character in _TAG_OF:
            opened[-1][2].append(_TAG_OF[character])
        elif character == CLOSE:
            start, label, tags = opened.pop()
            lent = [tag for _, outer, its in opened if outer == "stance" and label in STANCE_TYPES for tag in its]
            if label != "stance":
                spans.append(Span(start, start + len(text[start:].rstrip(" ,")), label, (*lent, *tags)))
        elif character != " " or text[-1:] not in ("", " "):
            text += character
    if opened:
        raise ValueError(f"a label is still open at the end of the turn {text!r}")
    return text.rstrip(), sorted(spans)
