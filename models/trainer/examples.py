"""Cuts a training window from a conversation, varies how it is written, and gives each token its targets."""

from dataclasses import dataclass, field
from random import Random

import numpy as np
from numpy.typing import NDArray

from . import stance
from .labelled import Conversation, Span
from .tasks import EVENTS, REQUEST, SECRETS, TOPICS, TYPES
from .tokens import CLOSE, MASK, OPEN, WINDOW, Token, marker, tokenize

QUESTION_TOKENS = 24
HIDE_ROLES = 0.25
PART_SENTENCES = 0.4
LOWER_CASE = 0.3
UPPER_CASE = 0.02
DROP_PUNCTUATION = 0.5
"""Of the lower-cased windows."""
MASK_TOKEN = 0.025

_ENTITY_COLUMNS = [column for column, kind in enumerate(TYPES) if kind not in EVENTS]


@dataclass
class Example:
    ids: list[int]
    styles: list[int]
    inside: NDArray[np.float32]
    begins: NDArray[np.float32]
    known: NDArray[np.float32]
    """Like `inside` and `begins`, tokens by types: 1 where the labels say whether the token is inside."""
    spans: list[tuple[Span, list[int]]] = field(default_factory=list)
    """Each span in the window, with its positions."""
    requests: list[list[list[int]]] = field(default_factory=list)
    """For each turn that holds a request somewhere, the positions of each of its clauses."""
    topics: list[tuple[list[int], int]] = field(default_factory=list)
    agents: list[tuple[list[int], bool]] = field(default_factory=list)


@dataclass(frozen=True)
class _Placed:
    turn: int
    token: Token


def example(
    conversation: Conversation, first_turn: int, absent: frozenset[str], skip_turns: float, random: Random
) -> Example:
    """The window from `first_turn` on, after the end of the turn before, which is context and has no targets."""
    hide_roles = random.random() < HIDE_ROLES
    skipped = _skipped(conversation, first_turn, skip_turns, random) if hide_roles and skip_turns else set()
    window = _window(conversation, first_turn, hide_roles, skipped, random)
    shape = (len(window), len(TYPES))
    made = Example(
        ids=[MASK if at.token.end and random.random() < MASK_TOKEN else at.token.id for at in window],
        styles=[at.token.style("unknown" if hide_roles else conversation.turns[at.turn].role) for at in window],
        inside=np.zeros(shape, np.float32),
        begins=np.zeros(shape, np.float32),
        known=np.zeros(shape, np.float32),
    )
    two_sided = {"agent", "customer"} <= {turn.role for turn in conversation.turns}
    for turn in range(first_turn, window[-1].turn + 1):
        tokens = {position: at.token for position, at in enumerate(window) if at.turn == turn and at.token.end}
        if not tokens:
            continue
        _mark_spans(made, conversation, turn, tokens)
        _mark_request(made, conversation, turn, tokens)
        made.known[np.ix_(list(tokens), [TYPES.index(kind) for kind in sorted(absent)])] = 1
        if hide_roles and two_sided and conversation.turns[turn].role != "unknown":
            made.agents.append((list(tokens), conversation.turns[turn].role == "agent"))
    return made


def _skipped(conversation: Conversation, first_turn: int, chance: float, random: Random) -> set[int]:
    """Turns to leave out, so that the role head cannot count on alternation; never a secret's question."""
    questions = {span.turn - 1 for span in conversation.spans if span.type in (*SECRETS, "reference")}
    later = range(first_turn + 1, len(conversation.turns))
    return {turn for turn in later if turn not in questions and random.random() < chance}


def _window(
    conversation: Conversation, first_turn: int, hide_roles: bool, skipped: set[int], random: Random
) -> list[_Placed]:
    case = random.random()
    lower, upper = case < LOWER_CASE, case > 1 - UPPER_CASE
    unpunctuated = lower and random.random() < DROP_PUNCTUATION
    first_read = max(0, first_turn - 1)
    window = [_Placed(first_read, marker(OPEN))]
    for turn in range(first_read, len(conversation.turns)):
        if turn in skipped:
            continue
        text = conversation.turns[turn].text
        tokens = []
        for token in tokenize(text):
            if not (unpunctuated and _ends_clause(text, token, ".,?!")):
                capital = text[token.start].isalpha() if upper else token.capital and not lower
                tokens.append(token._replace(capital=capital))
            # Recognisers give one speaker's sentences as separate turns.
            if hide_roles and token.end < len(text) and _ends_clause(text, token, ".?!"):
                tokens += [marker(CLOSE)] * (random.random() < PART_SENTENCES)
        if turn < first_turn:
            tokens = tokens[-QUESTION_TOKENS:]
        room = WINDOW - len(window) - 1
        if len(tokens) > room and turn > first_turn:
            break
        window += [_Placed(turn, token) for token in [*tokens[:room], marker(CLOSE)]]
    return window


def _ends_clause(text: str, token: Token, marks: str) -> bool:
    return text[token.start] in marks and not text[token.end : token.end + 1].strip()


def covered(span: Span, tokens: dict[int, Token]) -> list[int]:
    return [position for position, token in tokens.items() if token.start < span.end and span.start < token.end]


def _mark_spans(made: Example, conversation: Conversation, turn: int, tokens: dict[int, Token]) -> None:
    columns = [column for column, kind in enumerate(TYPES) if kind in conversation.labelled and column != REQUEST]
    made.known[np.ix_(list(tokens), columns)] = 1
    spans = [span for span in conversation.spans if span.turn == turn]
    for span in sorted(spans, key=lambda span: span.type != "ignore"):
        if not (positions := covered(span, tokens)):
            continue
        if span.type == "ignore":
            made.known[np.ix_(positions, _ENTITY_COLUMNS)] = 0
            continue
        column = TYPES.index(span.type)
        made.spans.append((span, positions))
        if span.type in EVENTS and span.stance and not stance.is_asserted(span.stance):
            # Such a clause is marked for its stance. Other sets teach that it is no event.
            made.known[positions, column] = 0
            continue
        made.inside[positions, column] = made.known[positions, column] = made.begins[positions[0], column] = 1
        if span.topic in TOPICS:
            made.topics.append((positions, TOPICS.index(span.topic)))


def _mark_request(made: Example, conversation: Conversation, turn: int, tokens: dict[int, Token]) -> None:
    """Requests are labelled by clause, by turn, or not at all."""
    positions = list(tokens)
    topic = conversation.requests.get(turn)
    if topic is None or any(span.turn == turn and span.type == "request" for span in conversation.spans):
        if turn in conversation.requests or conversation.turns[turn].role == "agent":
            made.known[positions, REQUEST] = 1
        return
    text = conversation.turns[turn].text
    clauses: list[list[int]] = [[]]
    for position, token in tokens.items():
        if _ends_clause(text, token, ".,?!"):
            clauses.append([])
        else:
            clauses[-1].append(position)
    made.requests.append([clause for clause in clauses if len(clause) >= 3] or [positions])
    if topic in TOPICS:
        made.topics.append((positions, TOPICS.index(topic)))
