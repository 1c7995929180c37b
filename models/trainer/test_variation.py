import re
from random import Random

import pytest

from models.trainer import known, numerals
from models.trainer.variation import varied, written_otherwise


def said(call):
    return [call.turns[span.turn].text[span.start : span.end] for span in call.spans]


def test_labels_keep_their_letters_when_case_and_punctuation_go():
    def letters(call):
        return [re.sub(r"[\W_]", "", text.lower()) for text in said(call)]

    calls = [written_otherwise(known.CALL, Random(seed)) for seed in range(60)]
    assert all(letters(call) == letters(known.CALL) for call in calls)
    assert {"6:30 pm", "630 pm", "6 30 pm"} <= {text for call in calls for text in said(call)}


def test_labels_follow_other_names_and_numbers_in_words():
    calls = [varied(known.CALL, {"person_name": ["Ng Wei"]}, Random(seed)) for seed in range(200)]
    assert all([span.type for span in call.spans] == [span.type for span in known.CALL.spans] for call in calls)
    assert {"Ng Wei", "thirty-five dollars", "June ninth"} <= {text for call in calls for text in said(call)}


@pytest.mark.parametrize(
    ("written", "aloud"),
    [
        ("$1,250.05", "one thousand two hundred fifty dollars oh five"),
        ("at 6:30 or 7:00.", "at six thirty or seven."),
        ("the 22nd or 30th", "the twenty-second or thirtieth"),
        ("4821, 07", "four eight two one, zero seven"),
        (
            "S24 ed1@a.com 1234567890123",
            "S24 ed1@a.com one two three four five six seven eight nine zero one two three",
        ),
    ],
)
def test_numbers_are_said(written, aloud):
    assert numerals.NUMBER.sub(numerals.aloud, written) == aloud
