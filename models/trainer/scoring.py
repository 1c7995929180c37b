"""Compares the spans that a pack found with the labelled ones."""

from collections import defaultdict
from dataclasses import dataclass, field

from .decode import Found
from .labelled import Conversation, Span

TOPIC = "request.topic"
"""No task can have this name."""


@dataclass
class Tally:
    labelled: int = 0
    right: list[float] = field(default_factory=list)
    """The scores of the spans that match a label."""
    wrong: list[float] = field(default_factory=list)

    def recall(self, threshold: float = 0) -> float:
        return _reaching(self.right, threshold) / max(1, self.labelled)

    def precision(self, threshold: float = 0) -> float:
        right = _reaching(self.right, threshold)
        return right / max(1, right + _reaching(self.wrong, threshold))

    def f2(self, threshold: float) -> float:
        """Counts recall for more than precision."""
        recall, precision = self.recall(threshold), self.precision(threshold)
        return 5 * precision * recall / (4 * precision + recall) if recall else 0


def _reaching(scores: list[float], threshold: float) -> int:
    return sum(score >= threshold for score in scores)


def _shared(a: Span, b: Span) -> int:
    return max(0, min(a.end, b.end) - max(a.start, b.start)) if a.turn == b.turn else 0


def matches(a: Span, b: Span) -> bool:
    return a.type == b.type and 2 * _shared(a, b) >= max(a.end - a.start, b.end - b.start)


def tally(results: list[tuple[Conversation, list[Found]]]) -> dict[str, Tally]:
    """By type, and for `TOPIC` the labelled requests whose turn has a request with the right topic."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    for conversation, found in results:
        unmatched = [span for span in conversation.spans if span.type in conversation.labelled]
        ignored = [span for span in conversation.spans if span.type == "ignore"]
        by_clause = {span.turn for span in unmatched if span.type == "request"}
        by_turn = {turn: topic for turn, topic in conversation.requests.items() if topic and turn not in by_clause}
        for span in unmatched:
            tallies[span.type].labelled += 1
        for each in sorted(found, key=lambda each: -each.score):
            kind, turn = each.span.type, each.span.turn
            unknown = kind == "request" and (turn in by_turn or turn not in {*conversation.requests, *by_clause})
            if kind not in conversation.labelled or unknown:
                continue
            if label := next((span for span in unmatched if matches(span, each.span)), None):
                unmatched.remove(label)
                tallies[kind].right.append(each.score)
            elif not any(_shared(span, each.span) for span in ignored):
                tallies[kind].wrong.append(each.score)
        topics = {(span.turn, span.topic) for span in conversation.spans if span.topic} | set(by_turn.items())
        _tally_topics(tallies[TOPIC], {(turn, topic) for turn, topic in topics if topic != "any"}, found)
    return tallies


def _tally_topics(counted: Tally, labels: set[tuple[int, str]], found: list[Found]) -> None:
    turns = {turn for turn, _ in labels}
    ascending = sorted(found, key=lambda each: each.score)
    best = {(each.span.turn, each.span.topic): each.score for each in ascending if each.span.type == "request"}
    counted.labelled += len(labels)
    for (turn, topic), score in best.items():
        if turn in turns:
            (counted.right if (turn, topic) in labels else counted.wrong).append(score)
