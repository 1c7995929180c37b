"""Cuts a training window from a conversation, varies how it is written, and gives each token its targets."""

from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from . import stance
from .labelled import Conversation, Span
from .tasks import EVENTS, SECRETS, TOPICS, Heads
from .tokens import WINDOW, Token, Vocabulary
from .variation import Names, varied

QUESTION_TOKENS = 32
HIDE_ROLES = 0.3
SKIP_TURN = 0.35
"""Where roles are hidden, so that the role head cannot count on alternation."""
ONE_SIDE = 0.1
"""Of those, since a recording may hold one speaker alone."""
PART_SENTENCES = 0.3
MASK_TOKEN = 0.025


@dataclass
class Example:
    ids: list[int]
    styles: list[int]
    inside: NDArray[np.float32]
    begins: NDArray[np.float32]
    known: NDArray[np.float32]
    """Like `inside` and `begins`, tokens by types: 1 where the labels say whether the token is inside."""
    owned: NDArray[np.float32]
    """1 for a token that is neither context nor a marker."""
    spans: list[tuple[Span, list[int]]] = field(default_factory=list)
    """Each span in the window, with its positions."""
    requests: list[list[list[int]]] = field(default_factory=list)
    """For each turn that holds a request somewhere, the positions of each of its clauses."""
    topics: list[tuple[list[int], int]] = field(default_factory=list)
    agents: list[tuple[list[int], bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Examples:
    vocabulary: Vocabulary
    heads: Heads
    names: Names

    def cut(self, conversation: Conversation, first_turn: int, absent: frozenset[str], random: Random) -> Example:
        """The window from `first_turn` on, after the end of the turn before, which is context and has no targets."""
        hide_roles = random.random() < HIDE_ROLES
        two_sided = {"agent", "customer"} <= {turn.role for turn in conversation.turns}
        kept = _kept_turns(conversation, first_turn, SKIP_TURN * (hide_roles and self.heads.roles), random)
        call, first_turn = varied(_excerpt(conversation, kept), self.names, random), kept.index(first_turn)
        window = self._window(call, first_turn, hide_roles, random)
        shape, mask = (len(window), len(self.heads.types)), self.vocabulary.mask
        made = Example(
            ids=[(mask if token.end and random.random() < MASK_TOKEN else token).id for _, token in window],
            styles=[token.style("unknown" if hide_roles else call.turns[turn].role) for turn, token in window],
            inside=np.zeros(shape, np.float32),
            begins=np.zeros(shape, np.float32),
            known=np.zeros(shape, np.float32),
            owned=np.array([turn >= first_turn and token.end > 0 for turn, token in window], np.float32),
        )
        made.known[:] = made.owned[:, None] * [kind in call.labelled - {"request"} for kind in self.heads.types]
        by_turn: dict[int, dict[int, Token]] = {}
        for position in np.flatnonzero(made.owned).tolist():
            turn, token = window[position]
            by_turn.setdefault(turn, {})[position] = token
        for turn, tokens in by_turn.items():
            self._mark_spans(made, call, turn, tokens)
            if self.heads.topics:
                self._mark_request(made, call, turn, tokens)
            if self.heads.roles and hide_roles and two_sided and call.turns[turn].role != "unknown":
                made.agents.append((list(tokens), call.turns[turn].role == "agent"))
        made.known[:, [kind in absent for kind in self.heads.types]] = made.owned[:, None]
        return made

    def _window(self, call: Conversation, first_turn: int, hide_roles: bool, random: Random) -> list[tuple[int, Token]]:
        """Each token with its turn."""
        close = self.vocabulary.close
        window = [(0, self.vocabulary.open)]
        for index, turn in enumerate(call.turns):
            tokens = []
            for token in self.vocabulary.tokenize(turn.text):
                tokens.append(token)
                # Recognisers give one speaker's sentences as separate turns.
                if hide_roles and token.end < len(turn.text) and _ends_clause(turn.text, token, ".?!"):
                    tokens += [close] * (random.random() < PART_SENTENCES)
            room = WINDOW - len(window) - 1
            if index < first_turn:
                tokens = tokens[-QUESTION_TOKENS:]
            elif len(tokens) > room and index > first_turn:
                break
            elif len(tokens) > room:
                # Any part of a long turn may be learnt from, and its ends as often as its middle.
                tokens = tokens[min(max(0, random.randrange(-room, len(tokens))), len(tokens) - room) :]
            window += [(index, token) for token in [*tokens[:room], close]]
        return window

    def _mark_spans(self, made: Example, call: Conversation, turn: int, tokens: dict[int, Token]) -> None:
        spans = [span for span in call.spans if span.turn == turn]
        for span in sorted(spans, key=lambda span: span.type != "ignore"):
            if not (positions := covered(span, tokens)):
                continue
            if span.type == "ignore":
                made.known[positions] *= [kind in EVENTS for kind in self.heads.types]
            elif span.type in self.heads.types:
                column = self.heads.types.index(span.type)
                made.spans.append((span, positions))
                if span.type in EVENTS and span.stance and not stance.is_asserted(span.stance):
                    # Such a clause is marked for its stance. Other sets teach that it is no event.
                    made.known[positions, column] = 0
                    continue
                made.inside[positions, column] = made.known[positions, column] = 1
                made.begins[positions[0], column] = tokens[positions[0]].start <= span.start + 1
                if span.topic in TOPICS:
                    made.topics.append((positions, TOPICS.index(span.topic)))

    def _mark_request(self, made: Example, call: Conversation, turn: int, tokens: dict[int, Token]) -> None:
        """Requests are labelled by clause, by turn, or not at all."""
        positions = list(tokens)
        topic = call.requests.get(turn)
        by_clause = any(span.turn == turn and span.type == "request" for span in call.spans)
        if topic is None or by_clause:
            if by_clause or turn in call.requests or call.turns[turn].role == "agent":
                made.known[positions, self.heads.types.index("request")] = 1
            return
        clauses: list[list[int]] = [[]]
        for position, token in tokens.items():
            if _ends_clause(call.turns[turn].text, token, ".,?!"):
                clauses.append([])
            else:
                clauses[-1].append(position)
        made.requests.append([clause for clause in clauses if len(clause) >= 3] or [positions])
        if topic in TOPICS:
            made.topics.append((positions, TOPICS.index(topic)))


def covered(span: Span, tokens: dict[int, Token]) -> list[int]:
    return [position for position, token in tokens.items() if token.start < span.end and span.start < token.end]


def _kept_turns(conversation: Conversation, first_turn: int, skip: float, random: Random) -> list[int]:
    """The turn before, and enough from the first on to fill a window. A secret's question is never skipped."""
    questions = {span.turn - 1 for span in conversation.spans if span.type in (*SECRETS, "reference")}
    alone = conversation.turns[first_turn].role if skip and random.random() < ONE_SIDE else None
    kept, words = [], 0
    for turn in range(max(0, first_turn - 1), len(conversation.turns)):
        is_heard = conversation.turns[turn].role == alone if alone else random.random() >= skip
        if turn == first_turn or turn in questions or is_heard:
            kept.append(turn)
            words += conversation.turns[turn].text.count(" ") + 2 if turn >= first_turn else 0
        if words > 0.8 * WINDOW:
            break
    return kept


def _excerpt(conversation: Conversation, kept: list[int]) -> Conversation:
    place = {turn: index for index, turn in enumerate(kept)}
    return replace(
        conversation,
        turns=[conversation.turns[turn] for turn in kept],
        spans=[replace(span, turn=place[span.turn]) for span in conversation.spans if span.turn in place],
        requests={place[turn]: topic for turn, topic in conversation.requests.items() if turn in place},
    )


def _ends_clause(text: str, token: Token, marks: str) -> bool:
    return text[token.start] in marks and not text[token.end : token.end + 1].strip()
