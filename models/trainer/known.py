"""The call that a pack must read rightly whenever it is loaded, with a plain example of each of its tasks."""

import logging
from dataclasses import asdict, replace
from typing import Any

from . import labelled, markup, stance
from .decode import Levels, find
from .labelled import Conversation, Span, Turn
from .reader import Reader
from .scoring import matches

SURE_SCORE = 0.8
TRIED_TURNS = 60
EXAMPLES_OF_A_TASK = 2

log = logging.getLogger(__name__)

_CALL = """
A: Good morning, this is [person_name.other: Marcus] at [organization: Summit Bank]. Who am I speaking to?
C: It's [person_name.stated: Helen Brandt]. [request.cancel: I'd like to cancel my booking].
C: It's in [place: Denver] on [date: June 9th] at [time: 6:30 pm], and I paid [money: $35].
A: What is your booking reference? C: [reference.stated.booking: QX-481920].
A: And your date of birth? C: [birth_date: March 3rd, 1971].
A: Your social security number? C: [government_id: 078-05-1120].
A: And the card number? C: [payment_card: 4111 1111 1111 1111].
A: And the security code on the back? C: [security_code: 737].
C: My new address is [address.update: 41 Maple Street, Dayton].
C: My cell number is [phone.stated.mobile: 937-555-0142]. My brother's email is [email.other: ed.brandt@example.com].
C: [preference.stated.no_text: Please never text me].
A: Noted. C: [personal_detail.stated: I'm allergic to peanuts].
A: What is your PIN? C: My PIN is [password: 7302].
C: My [product: Galaxy S24] keeps freezing. [complaint: This service is absolutely terrible].
C: [escalation: I want to speak to a manager]. [erasure_request: Please delete all my personal data].
A: And your bank's sort code? C: The sort code is [bank_account: 20-45-77].
A: [resolution: I've refunded the fee]. [commitment: I'll call you back tomorrow].
"""
CALL = labelled.parse(markup.parse(" ".join(_CALL.split())))


def answers(call: Conversation, reader: Reader, levels: dict[str, Levels]) -> dict[str, Any]:
    """The labels of the call that the pack finds beyond doubt, each with its stance if it reads that rightly."""
    read, spans = reader.read(call.turns), []
    for label in _found(call, reader, levels):
        is_right = reader.reads_stances and stance.decode(read[label.turn], label) == label.stance
        place = {"turn": label.turn, "type": label.type, "start": label.start, "end": label.end}
        spans.append(place | ({"stance": stance.as_record(label.stance)} if is_right else {}))
    for kind in sorted(set(levels) - {span["type"] for span in spans}):
        log.warning("the pack is sure of no plain example of %s, so loading cannot check it; train for longer", kind)
    return {"turns": [asdict(turn) for turn in call.turns], "spans": spans}


def simplest(calls: list[Conversation], reader: Reader, levels: dict[str, Levels]) -> Conversation:
    """A call of the shortest labelled turns that the pack gets right, also when they follow one another."""
    made = replace(CALL, turns=[], spans=[])
    for kind in levels:
        labels = {call.turns[span.turn]: span for call in calls for span in call.spans if span.type == kind}
        by_length = sorted(labels, key=lambda turn: len(turn.text))
        for turn in by_length[:: max(1, len(by_length) // (4 * TRIED_TURNS))][:TRIED_TURNS]:
            longer = _with(made, turn, labels[turn])
            if _found(longer, reader, levels) == longer.spans:
                made = longer
            if sum(span.type == kind for span in made.spans) == EXAMPLES_OF_A_TASK:
                break
    return made


def _with(call: Conversation, turn: Turn, span: Span) -> Conversation:
    return replace(call, turns=[*call.turns, turn], spans=[*call.spans, replace(span, turn=len(call.turns))])


def _found(call: Conversation, reader: Reader, levels: dict[str, Levels]) -> list[Span]:
    sure = [each.span for each in find(reader, call.turns, levels) if each.score >= SURE_SCORE]
    return [label for label in call.spans if any(matches(label, span) for span in sure)]
