"""Rewrites a conversation as it might also have been said or written down, and moves its labels to match."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from random import Random

from . import numerals
from .labelled import Conversation, Span, Turn
from .tasks import EVENTS

Edit = tuple[int, int, str]
"""A stretch of a turn, and what takes its place."""
Editor = Callable[[str, list[Span]], Iterator[Edit]]
Names = dict[str, list[str]]
"""By type, the values that may stand in for one another, and under `WORDS` some ordinary words."""

NAME_TYPES = ("person_name", "organization", "product", "place")
WORDS = "words"
OTHER_NAMES = 0.3
OTHER_WORDS = 0.2
NUMBERS_ALOUD = 0.12
FILLERS = 0.1
TYPOS = 0.06
LOWER_CASE = 0.38
UPPER_CASE = 0.02
# Of the lower-cased conversations, these lose the marks that end clauses, and these every mark.
UNPUNCTUATED = 0.3
STRIPPED = 0.4

_FILLERS = ("um", "uh", "uh", "er", "like", "you know", "I mean")
_GAP = re.compile(r"(?<= )\w+")
_LONG_WORD = re.compile(r"[A-Za-z]{4,}")
PLAIN_WORD = re.compile(r"(?<= )[a-z]{4,}(?= )")
_CLAUSE_MARKS = re.compile(r"[.,?!;:]+(?= |$)")
_MARKS = re.compile(r"[^\w\s*]+|_")
_LETTER_MEETS_DIGIT = re.compile(r"(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])")


def varied(conversation: Conversation, names: Names, random: Random) -> Conversation:
    editors: list[Editor] = []
    if random.random() < OTHER_NAMES:
        editors.append(partial(_other_names, names, {}, random))
    if random.random() < OTHER_WORDS and names.get(WORDS):
        editors.append(partial(_other_words, names[WORDS], random))
    if random.random() < NUMBERS_ALOUD:
        editors.append(_replacing(numerals.NUMBER, numerals.aloud))
    if random.random() < FILLERS:
        editors.append(partial(_fillers, random))
    if random.random() < TYPOS:
        editors.append(partial(_typos, random))
    for editor in editors:
        conversation = edited(conversation, editor)
    return written_otherwise(conversation, random)


def written_otherwise(conversation: Conversation, random: Random) -> Conversation:
    """The same words, perhaps without their capitals and punctuation."""
    case, marks = random.random(), random.random()
    if case >= LOWER_CASE:
        return _recased(conversation, str.upper) if case > 1 - UPPER_CASE else conversation
    conversation = _recased(conversation, str.lower)
    if marks < UNPUNCTUATED:
        return edited(conversation, _replacing(_CLAUSE_MARKS, lambda _: ""))
    if marks < UNPUNCTUATED + STRIPPED:
        gap, apostrophe = random.choice(("", "", " ")), random.choice(("", "'"))
        conversation = edited(conversation, _replacing(_MARKS, lambda mark: apostrophe if mark[0] == "'" else gap))
        if random.random() < 0.3:
            return edited(conversation, _replacing(_LETTER_MEETS_DIGIT, lambda _: " "))
    return conversation


def edited(conversation: Conversation, editor: Editor) -> Conversation:
    """An edit that would cross a label's edge is not made, and a label left with no text is dropped."""
    turns, spans = [], []
    for index, turn in enumerate(conversation.turns):
        own = [span for span in conversation.spans if span.turn == index]
        edges = [at for span in own for at in (span.start, span.end)]
        edits, text, done = [], "", 0
        for start, end, new in editor(turn.text, own):
            if start >= done and not any(start < at < end for at in edges):
                edits.append((start, end, new))
                text, done = text + turn.text[done:start] + new, end
        turns.append(Turn(turn.role, text + turn.text[done:]))
        moved = (_moved(span, edits) for span in own) if edits else own
        spans += [span for span in moved if turns[-1].text[span.start : span.end].strip()]
    return replace(conversation, turns=turns, spans=spans)


def _moved(span: Span, edits: list[Edit]) -> Span:
    """What is inserted at a span's edge stays outside it."""
    before = sum(len(new) - (end - start) for start, end, new in edits if end <= span.start)
    through = sum(len(new) - (end - start) for start, end, new in edits if start < span.end)
    return Span(span.turn, span.type, span.start + before, span.end + through, span.topic, span.stance)


def _recased(conversation: Conversation, case: Callable[[str], str]) -> Conversation:
    """A turn whose length would change, as with "ß", is left alone."""
    turns = [Turn(t.role, new) if len(new := case(t.text)) == len(t.text) else t for t in conversation.turns]
    return replace(conversation, turns=turns)


def _replacing(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> Editor:
    return lambda text, _: ((*found.span(), new(found)) for found in pattern.finditer(text))


def _other_names(names: Names, chosen: dict[str, str], random: Random, text: str, spans: list[Span]) -> Iterator[Edit]:
    for span in sorted(spans, key=lambda span: span.start):
        if span.type in NAME_TYPES and (others := names.get(span.type)):
            yield span.start, span.end, chosen.setdefault(text[span.start : span.end], random.choice(others))


def _other_words(words: list[str], random: Random, text: str, spans: list[Span]) -> Iterator[Edit]:
    """So that an unfamiliar word does not break a clause in two."""
    values = [span for span in spans if span.type not in EVENTS]
    for word in PLAIN_WORD.finditer(text):
        if random.random() < 0.12 and not any(span.start <= word.start() < span.end for span in values):
            yield *word.span(), random.choice(words)


def _fillers(random: Random, text: str, _: list[Span]) -> Iterator[Edit]:
    for word in _GAP.finditer(text):
        if random.random() < 0.06:
            said = word[0] if word[0].isalpha() and len(word[0]) < 4 else random.choice(_FILLERS)
            yield word.start(), word.start(), said + random.choice((" ", ", "))


def _typos(random: Random, text: str, _: list[Span]) -> Iterator[Edit]:
    for word in _LONG_WORD.finditer(text):
        if random.random() < 0.1:
            at = random.randrange(word.start() + 1, word.end() - 1)
            first, second = text[at], text[at + 1]
            yield at, at + 2, random.choice((second + first, second, first + first + second))
